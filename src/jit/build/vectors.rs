//! The Vector API. Its classes pass each operation to a method of `VectorSupport`, with the operation's number, the classes
//! and the length. Where those are constants, and the vectors have at most 128 bits, the call becomes the CPU's operation on
//! the payloads. The result is boxed, and escape analysis removes the boxes. Otherwise the library computes lane by lane.

use super::builder::{Builder, Built, Stop};
use super::intrinsics::Expansion;
use super::lanes::{self, integral};
use crate::jit::ir::*;
use crate::jit::vm::{ExitReason, Method};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::library::{VectorMethod, VectorOperation, jdk, vector, vector_mask, vector_test};
use rjit_runtime::model::layout::size_shift;

/// A class of vector or mask, and what its lanes are in the CPU's vector.
#[derive(Clone, Copy)]
struct Species {
    boxed: VectorClass,
    lanes: BasicType,
}

impl Species {
    fn is_mask(self) -> bool {
        self.boxed.element == BasicType::Boolean
    }

    fn bytes(self) -> u8 {
        self.boxed.length << size_shift(self.lanes)
    }
}

/// Why an expansion ends. One that is declined has had no effect.
enum Failure {
    Declined,
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stopped(stop)
    }
}

type Expanded<T = Value> = Result<T, Failure>;

fn known<T>(value: Option<T>) -> Expanded<T> {
    value.ok_or(Failure::Declined)
}

/// The arguments that have not been taken yet.
struct Arguments<'a>(std::slice::Iter<'a, Value>);

impl Arguments<'_> {
    fn next(&mut self) -> Expanded {
        known(self.0.next().copied())
    }

    /// For a mask or its class, which the first versions of the API did not pass.
    fn next_if_masked(&mut self) -> Expanded<Option<Value>> {
        jdk().masks_vector_operations.then(|| self.next()).transpose()
    }
}

impl Builder<'_, '_> {
    pub(super) fn vector_method(&mut self, which: VectorMethod, method: Method, args: &[Value]) -> Built<Expansion> {
        let arguments = &mut Arguments(args.iter());
        let result = match which {
            VectorMethod::Rebox => arguments.next(),
            VectorMethod::Broadcast => self.broadcast(arguments),
            VectorMethod::Load => self.load_vector(arguments),
            VectorMethod::Store => self.store_vector(arguments),
            VectorMethod::Unary => self.compute(arguments, 1),
            VectorMethod::Binary => self.compute(arguments, 2),
            VectorMethod::Ternary => self.compute(arguments, 3),
            VectorMethod::Shift => self.shift_lanes(arguments),
            VectorMethod::Reduce => self.reduce_lanes(arguments),
            VectorMethod::Extract => self.extract(arguments),
            VectorMethod::Compare => self.compare_lanes(arguments),
            VectorMethod::Blend => self.blend(arguments),
            VectorMethod::Convert => self.convert_lanes(arguments),
            VectorMethod::TestMask => self.test_mask(arguments),
            VectorMethod::ReduceMask => self.query_mask(arguments, method.result()),
        };
        match result {
            Ok(value) => Ok(Expansion::Done((method.result() != BasicType::Void).then_some(value))),
            Err(Failure::Declined) => Ok(Expansion::Declined),
            Err(Failure::Stopped(stop)) => Err(stop),
        }
    }

    fn number(&self, arguments: &mut Arguments) -> Expanded<i64> {
        known(self.graph.integer(arguments.next()?))
    }

    fn operation(&self, arguments: &mut Arguments) -> Expanded<VectorOperation> {
        known(VectorOperation::numbered(self.number(arguments)?))
    }

    /// Takes the class of the elements and the length, which follow the classes of vectors.
    fn species(&mut self, class: Value, arguments: &mut Arguments) -> Expanded<Species> {
        let element = known(self.as_class(arguments.next()?).filter(|class| class.is_primitive()))?.basic_type();
        let length = known(u8::try_from(self.number(arguments)?).ok())?;
        let species = self.species_of(class, element, length)?;
        if matches!(u32::from(length) << size_shift(element), 8 | 16) { Ok(species) } else { Err(Failure::Declined) }
    }

    fn species_of(&mut self, class: Value, element: BasicType, length: u8) -> Expanded<Species> {
        let class = known(self.as_class(class).filter(|&class| self.vm.is_initialised(class)))?;
        if class.is_a(&vector_mask::CLASS) {
            Ok(Species { boxed: VectorClass { class, element: BasicType::Boolean, length }, lanes: integral(element) })
        } else if class.is_a(&vector::CLASS) {
            Ok(Species { boxed: VectorClass { class, element, length }, lanes: element })
        } else {
            Err(Failure::Declined)
        }
    }

    fn plain_species(&mut self, arguments: &mut Arguments) -> Expanded<Species> {
        let class = arguments.next()?;
        self.species(class, arguments)
    }

    /// Also gives the class of its masks, if the call has one.
    fn masked_species(&mut self, arguments: &mut Arguments) -> Expanded<(Species, Option<Value>)> {
        let (class, mask_class) = (arguments.next()?, arguments.next_if_masked()?);
        Ok((self.species(class, arguments)?, mask_class))
    }

    fn unbox(&mut self, object: Value, species: Species) -> Expanded {
        let class = species.boxed.class;
        if !self.stamp(object).implies(Stamp::object(Bound::Exact(class))) {
            if !self.may_speculate(ExitReason::Intrinsic) {
                return Err(Failure::Declined);
            }
            self.guard_non_zero(object, ExitReason::Intrinsic)?;
            let condition = self.has_class(object, class);
            self.guard(condition, ExitReason::Intrinsic)?;
        }
        let payload = self.pure(Op::Payload(species.boxed), species.boxed.payload(), &[object]);
        Ok(if species.is_mask() { self.lanewise(Lanewise::FromBooleans, species.lanes, &[payload]) } else { payload })
    }

    fn boxed(&mut self, mut lanes: Value, species: Species) -> Value {
        if species.is_mask() {
            lanes = self.lanewise(Lanewise::ToBooleans, BasicType::Byte, &[lanes]);
        }
        self.allocate(Op::NewVector(species.boxed), &[lanes])
    }

    /// Takes the mask of an operation on these vectors. The library passes null as a constant where there is none.
    fn mask(&mut self, arguments: &mut Arguments, of: Species, class: Option<Value>) -> Expanded<Option<Value>> {
        let mask = arguments.next_if_masked()?.filter(|&mask| self.graph.integer(mask).is_none());
        let Some(mask) = mask else { return Ok(None) };
        let species = self.species_of(known(class)?, of.lanes, of.boxed.length)?;
        self.unbox(mask, species).map(Some)
    }

    fn unless_masked(&mut self, mask: Option<Value>, lanes: Value, otherwise: Value, species: Species) -> Value {
        mask.map_or(lanes, |mask| self.lanewise(Lanewise::Blend, species.lanes, &[mask, lanes, otherwise]))
    }

    fn broadcast(&mut self, arguments: &mut Arguments) -> Expanded {
        let species = self.plain_species(arguments)?;
        let bits = arguments.next()?;
        // In the other mode, each bit is a lane of a mask.
        if jdk().masks_vector_operations && self.number(arguments)? != 0 {
            return Err(Failure::Declined);
        }
        let lanes = self.splat_bits(bits, species.lanes);
        Ok(self.boxed(lanes, species))
    }

    /// Takes the species of a load or store, and its object and offset. The library has checked the range.
    fn place(&mut self, arguments: &mut Arguments) -> Expanded<(Species, [Value; 2])> {
        let species = known(Some(self.plain_species(arguments)?).filter(|species| !species.is_mask()))?;
        let place = [arguments.next()?, arguments.next()?];
        self.graph.may_fault |= !self.stamp(place[0]).is_non_zero();
        Ok((species, place))
    }

    fn load_vector(&mut self, arguments: &mut Arguments) -> Expanded {
        let (species, place) = self.place(arguments)?;
        let lanes = if species.boxed.is_whole() {
            self.effect(Op::RawLoad(BasicType::Long, Order::Plain), Type::Vector(species.lanes), &place)
        } else {
            let half = self.effect(Op::RawLoad(BasicType::Long, Order::Plain), Type::Long, &place);
            let twice = self.append(Op::Splat, Type::Vector(BasicType::Long), &[half]);
            self.lanewise(Lanewise::Bitcast, species.lanes, &[twice])
        };
        Ok(self.boxed(lanes, species))
    }

    fn store_vector(&mut self, arguments: &mut Arguments) -> Expanded {
        let (species, [base, offset]) = self.place(arguments)?;
        // A flag may come first.
        let object = known(arguments.0.find(|&&argument| self.graph[argument].ty == Type::Ref))?;
        let mut lanes = self.unbox(*object, species)?;
        if !species.boxed.is_whole() {
            let halves = self.lanewise(Lanewise::Bitcast, BasicType::Long, &[lanes]);
            lanes = self.pure(Op::Lane(0), Type::Long, &[halves]);
        }
        Ok(self.effect(Op::RawStore(BasicType::Long, Order::Plain), Type::Void, &[base, offset, lanes]))
    }

    fn compute(&mut self, arguments: &mut Arguments, count: usize) -> Expanded {
        let operation = self.operation(arguments)?;
        let (species, mask_class) = self.masked_species(arguments)?;
        let op = known(lanes::arithmetic(operation, species.lanes))?;
        let operands: Values = (0..count).map(|_| self.unbox(arguments.next()?, species)).collect::<Expanded<_>>()?;
        let mask = self.mask(arguments, species, mask_class)?;
        let lanes = self.pure(op, Type::Vector(species.lanes), &operands);
        let lanes = self.unless_masked(mask, lanes, operands[0], species);
        Ok(self.boxed(lanes, species))
    }

    fn shift_lanes(&mut self, arguments: &mut Arguments) -> Expanded {
        let op = known(lanes::shift(self.operation(arguments)?))?;
        let (species, mask_class) = self.masked_species(arguments)?;
        let operands = [self.unbox(arguments.next()?, species)?, arguments.next()?];
        let mask = self.mask(arguments, species, mask_class)?;
        let lanes = self.pure(op, Type::Vector(species.lanes), &operands);
        let lanes = self.unless_masked(mask, lanes, operands[0], species);
        Ok(self.boxed(lanes, species))
    }

    fn reduce_lanes(&mut self, arguments: &mut Arguments) -> Expanded {
        let operation = self.operation(arguments)?;
        let (species, mask_class) = self.masked_species(arguments)?;
        let op = known(lanes::arithmetic(operation, species.lanes))?;
        let identity = known(lanes::identity(operation, species.lanes))?;
        let lanes = self.unbox(arguments.next()?, species)?;
        let mask = self.mask(arguments, species, mask_class)?;
        let bits = self.graph.long(identity);
        let neutral = self.splat_bits(bits, species.lanes);
        let lanes = self.unless_masked(mask, lanes, neutral, species);
        Ok(self.reduce(op, identity, lanes, species.lanes, species.boxed.length))
    }

    fn extract(&mut self, arguments: &mut Arguments) -> Expanded {
        let species = known(Some(self.plain_species(arguments)?).filter(|species| !species.is_mask()))?;
        let object = arguments.next()?;
        let index = known(u8::try_from(self.number(arguments)?).ok().filter(|&index| index < species.boxed.length))?;
        let lanes = self.unbox(object, species)?;
        let lane = self.pure(Op::Lane(index), species.lanes.into(), &[lanes]);
        Ok(self.lane_bits(lane, species.lanes))
    }

    /// Takes the class of the vectors and that of their masks, and what follows those.
    fn species_and_masks(&mut self, arguments: &mut Arguments) -> Expanded<(Species, Value, Species)> {
        let (class, mask_class) = (arguments.next()?, arguments.next()?);
        let species = self.species(class, arguments)?;
        Ok((species, mask_class, self.species_of(mask_class, species.lanes, species.boxed.length)?))
    }

    fn compare_lanes(&mut self, arguments: &mut Arguments) -> Expanded {
        let number = self.number(arguments)?;
        let (species, mask_class, masks) = self.species_and_masks(arguments)?;
        let (test, order) = known(lanes::comparison(number, species.lanes))?;
        let operands = [self.unbox(arguments.next()?, species)?, self.unbox(arguments.next()?, species)?];
        let mut lanes = self.lanewise(Lanewise::Test(test), masks.lanes, &order.map(|index| operands[index]));
        if let Some(mask) = self.mask(arguments, species, Some(mask_class))? {
            lanes = self.pure(Op::Binary(BinaryOp::And), Type::Vector(masks.lanes), &[lanes, mask]);
        }
        Ok(self.boxed(lanes, masks))
    }

    fn blend(&mut self, arguments: &mut Arguments) -> Expanded {
        let (species, _, masks) = self.species_and_masks(arguments)?;
        let [elsewhere, chosen] = [self.unbox(arguments.next()?, species)?, self.unbox(arguments.next()?, species)?];
        let mask = self.unbox(arguments.next()?, masks)?;
        let lanes = self.unless_masked(Some(mask), chosen, elsewhere, species);
        Ok(self.boxed(lanes, species))
    }

    /// Lanes that the operand has none for are zero.
    fn convert_lanes(&mut self, arguments: &mut Arguments) -> Expanded {
        let operation = self.operation(arguments)?;
        let (from, to) = (self.plain_species(arguments)?, self.plain_species(arguments)?);
        let are_masks = from.is_mask() && to.is_mask() && from.boxed.length == to.boxed.length;
        let steps = match operation {
            VectorOperation::Cast if are_masks => lanes::cast_steps(from.lanes, to.lanes, Lanewise::Widen),
            _ if from.is_mask() || to.is_mask() => None,
            VectorOperation::Cast => lanes::cast_steps(from.lanes, to.lanes, Lanewise::Widen),
            VectorOperation::UnsignedCast => lanes::cast_steps(from.lanes, to.lanes, Lanewise::WidenUnsigned),
            VectorOperation::Reinterpret => Some(vec![(Lanewise::Bitcast, to.lanes)]),
            _ => None,
        };
        let steps = known(steps)?;
        let mut lanes = self.unbox(arguments.next()?, from)?;
        for (step, element) in steps {
            lanes = self.lanewise(step, element, &[lanes]);
        }
        let is_reinterpreted = operation == VectorOperation::Reinterpret;
        let filled = if is_reinterpreted { from.bytes() } else { from.boxed.length << size_shift(to.lanes) };
        if filled < to.bytes() {
            lanes = self.lanewise(Lanewise::KeepBytes(filled), to.lanes, &[lanes]);
        }
        Ok(self.boxed(lanes, to))
    }

    /// Takes a mask's species and the mask, and gives its bits and how many those are.
    fn take_mask_bits(&mut self, arguments: &mut Arguments) -> Expanded<(Value, u8)> {
        let species = known(Some(self.plain_species(arguments)?).filter(|species| species.is_mask()))?;
        let mask = self.unbox(arguments.next()?, species)?;
        Ok((self.mask_bits(mask, species.boxed.length), species.boxed.length))
    }

    fn test_mask(&mut self, arguments: &mut Arguments) -> Expanded {
        let number = self.number(arguments)?;
        let (bits, length) = self.take_mask_bits(arguments)?;
        let (test, other) = match number {
            vector_test::NOT_EQUAL => (Test::NotEqual, 0),
            vector_test::OVERFLOW => (Test::Equal, (1 << length) - 1),
            _ => return Err(Failure::Declined),
        };
        let args = [bits, self.graph.int(other)];
        Ok(self.pure(Op::Test(test), Type::Int, &args))
    }

    fn query_mask(&mut self, arguments: &mut Arguments, result: BasicType) -> Expanded {
        let operation = self.operation(arguments)?;
        let (bits, length) = self.take_mask_bits(arguments)?;
        let answer = known(self.reduce_mask(operation, bits, length))?;
        Ok(if result == BasicType::Long {
            self.pure(Op::Convert(Conversion::I2L), Type::Long, &[answer])
        } else {
            answer
        })
    }
}
