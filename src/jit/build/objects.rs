//! Fields, arrays, allocation and type tests.

use super::facts::Info;
use super::{Builder, Built, Stop, test};
use crate::jit::conditions::{Fact, Origin};
use crate::jit::helpers;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::lifecycle::boxing;
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::{Class, ClassFlags, Field, Offset, Shape, known};
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

/// How many loads a path remembers.
const REMEMBERED: usize = 24;

/// Whether the field never changes once its object has been constructed, or its class initialised.
fn is_constant(field: &Field) -> bool {
    let class = field.class;
    let is = |name: &[u8]| class.loader.is_bootstrap() && class.name.starts_with(name);
    if field.is_static() {
        // `System.setOut` and its like change final fields.
        let is_stream = is(b"java/lang/System") && matches!(field.name, b"in" | b"out" | b"err");
        return field.is_final() && !(is_stream || field.exposed.load(Relaxed) || class.reassigns_static_finals());
    }
    let trusted = is(b"java/lang/invoke/") && field.name != b"form" && field.name != b"target"
        || is(b"java/util/concurrent/atomic/");
    field.is_trusted_final()
        || field.is_final() && (trusted || class == known::classes().string || boxing::wrapped_type(class).is_some())
}

impl Builder<'_> {
    /// Lets only the initialising thread use a class until that is done.
    pub(super) fn check_initialised(&mut self, class: &'static Class) -> Built {
        let entered = |scope: &super::Scope| scope.body.method.is_static() && scope.body.method.class == class;
        if self.scopes.iter().any(entered) || self.record.initialised(class) {
            return Ok(());
        }
        // Whether this thread may go on does not change while it runs this code, so the answer can be shared.
        let args = [self.class_id(class)];
        let answer = self.pure(Op::CallRoutine(&helpers::INITIALISATION_STATE), Type::Int, &args);
        let [initialised, ours] =
            [helpers::INITIALISED, helpers::BEING_INITIALISED_HERE].map(|state| self.graph.int(state));
        self.guard(!test(Test::Equal, answer, initialised), Reason::ClassInitialised)?;
        self.guard(test(Test::Equal, answer, ours), Reason::Rare)
    }

    /// What a constant object holds in a field, or else an element, unless it is better loaded.
    fn value_constant(&mut self, holder: Value, Place { ty, offset }: Place, field: Option<&Field>) -> Option<Value> {
        let (object, name) = (self.as_object(holder)?, self.name_of(holder));
        if ty == BasicType::Reference {
            return Some(self.object_constant(object.get_ref(offset), |_| Origin::Slot(name, offset)));
        }
        let bits = Some(object.get_bits(offset, ty)).filter(|&bits| self.record.may_fold(field, bits))?;
        self.record.note(|_| Fact::Number(name, offset, ty, bits));
        Some(self.graph.constant(ty.into(), bits))
    }

    pub(super) fn load(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if let Some((.., value)) = self.path.memory.iter().find(|(known, of, _)| *known == op && **of == *args) {
            return *value;
        }
        let value = self.effect(op, ty, args, None);
        self.remember(op, args, value);
        value
    }

    fn remember(&mut self, load: Op, args: &[Value], value: Value) {
        if self.path.memory.len() == REMEMBERED {
            self.path.memory.remove(0);
        }
        self.path.memory.push((load, args.into(), value));
    }

    /// Notes a store, which may have changed what any load of the same kind gives.
    fn stored(&mut self, load: Op, args: &[Value], value: Value) {
        let distinct = |other: Value| fold::decide(&self.graph, test(Test::Equal, args[0], other)) == Some(false);
        self.path.memory.retain(|(known, of, _)| *known != load || distinct(of[0]));
        self.remember(load, args, value);
    }

    pub(super) fn get_field(&mut self, field: &'static Field, object: Value) -> Value {
        let (place, ty) = (Place { ty: field.ty, offset: field.offset }, field.ty.into());
        let is_settled =
            !field.is_static() || (field.stable || field.is_final()) && self.record.initialised(field.class);
        let (constant, stable) = (is_settled && is_constant(field), is_settled && field.stable);
        if constant && field.is_static() {
            self.keep(field.class);
            self.assume(Assumption::Unexposed(field));
        }
        if let Some(holder) =
            self.as_object(object).filter(|holder| field.is_static() || holder.class().is_subtype_of(field.class))
            && (constant && !stable || stable && (field.is_final() || holder.get_bits(field.offset, field.ty) != 0))
            && let Some(value) = self.value_constant(object, place, Some(field))
        {
            self.facts.declare(value, Info { stable, ..Info::default() });
            return value;
        }
        let immutable = Op::Load(place, Order::Immutable);
        // A constructor may have let its object out, so any reference can name it before the field is stored.
        let constructs =
            |scope: &super::Scope| scope.body.method.is_constructor() && scope.body.method.class == field.class;
        let under_construction = self.scopes[0].body.method.is_constructor()
            || self.scopes.iter().any(constructs)
            || matches!(self.graph[object].op, Op::New(_));
        let first_new_node = self.graph.nodes.len();
        let is_referent = field.name == b"referent" && field.class.loader.is_bootstrap();
        let value = match self.facts.shared(self.path.block, immutable, &[object]) {
            Some(value) => value,
            None if field.is_volatile() || is_referent => {
                // Reading again after an exit does no harm.
                let checkpoint = self.path.checkpoint;
                let value = self.effect(Op::Load(place, Order::Ordered), ty, &[object], None);
                self.path.checkpoint = checkpoint;
                value
            }
            None if constant && !under_construction => self.pure(immutable, ty, &[object]),
            None => self.load(Op::Load(place, Order::Plain), ty, &[object]),
        };
        if ty == Type::Ref && matches!(self.graph[value].op, Op::Load(..)) {
            let info = self.trust(field.class, Info::of_descriptor(field.class, field.descriptor));
            // An older value, forwarded from a store or a load, need only have the field's type on this path.
            if value.index() >= first_new_node {
                self.facts.declare(value, info);
            } else {
                self.facts.learn(self.path.block, value, info);
            }
        }
        value
    }

    /// What a field or element of this type holds after `value` is stored.
    fn narrow(&mut self, ty: BasicType, value: Value) -> Value {
        let conversion = match ty {
            BasicType::Boolean => {
                let one = self.graph.int(1);
                return self.pure(Op::Binary(BinaryOp::And), Type::Int, &[value, one]);
            }
            BasicType::Byte => Conversion::I2B,
            BasicType::Char => Conversion::I2C,
            BasicType::Short => Conversion::I2S,
            _ => return value,
        };
        if self.graph[value].op == Op::Convert(conversion) {
            value
        } else {
            self.pure(Op::Convert(conversion), Type::Int, &[value])
        }
    }

    pub(super) fn put_field(&mut self, field: &'static Field, object: Value, value: Value) -> Built {
        let (place, value) = (Place { ty: field.ty, offset: field.offset }, self.narrow(field.ty, value));
        self.effect(
            Op::Store(place, if field.is_volatile() { Order::Volatile } else { Order::Plain }),
            Type::Void,
            &[object, value],
            None,
        );
        if !field.is_volatile() {
            self.stored(Op::Load(place, Order::Plain), &[object], value);
        }
        // What a lambda has captured stays known across loops and calls.
        let captured = field.class.flags.hidden && field.is_final() && matches!(self.graph[object].op, Op::New(_));
        if captured && !self.facts.share(self.path.block, Op::Load(place, Order::Immutable), &[object], value) {
            return Err(Stop::Refused("it assigns a final field twice"));
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, array: Value) -> Built<Value> {
        self.check_not_null(array)?;
        Ok(match self.as_object(array) {
            Some(constant) => {
                let name = self.name_of(array);
                self.record.note(|_| Fact::Length(name, constant.length() as u32));
                self.graph.int(constant.length() as i32)
            }
            None => self.pure(Op::ArrayLength, Type::Int, &[array]),
        })
    }

    fn check_index(&mut self, array: Value, index: Value) -> Built {
        let length = self.array_length(array)?;
        self.check(
            test(Test::Below, index, length),
            Reason::RangeCheck,
            &helpers::THROW_OUT_OF_BOUNDS,
            &[index, length],
        )
    }

    pub(super) fn array_load(&mut self, element: BasicType, array: Value, index: Value) -> Built<Value> {
        self.check_index(array, index)?;
        let info = self.info(array);
        if let (true, Some(constant), Some(index @ ..0x10_0000)) =
            (info.stable, self.as_object(array), self.graph.integer(index))
        {
            let offset = Offset(constant.class().instance_size + ((index as u32) << constant.class().element_shift));
            if constant.get_bits(offset, element) != 0
                && let Some(value) = self.value_constant(array, Place { ty: element, offset }, None)
            {
                if self.as_object(value).is_some_and(|inner| {
                    inner.class().is_array() && constant.class().component.is_some_and(Class::is_array)
                }) {
                    self.facts.declare(value, Info { stable: true, ..Info::default() });
                }
                return Ok(value);
            }
        }
        let value = self.load(Op::LoadElement(element), element.into(), &[array, index]);
        if element == BasicType::Reference {
            let component = |class: Option<&Class>| class.and_then(|class| class.component);
            let known = component(info.class)
                .map_or_else(|| Info { declared: component(info.declared), ..Info::default() }, Info::checked);
            self.facts.learn(self.path.block, value, known);
            self.facts.declare(value, Info { declared: known.declared, ..Info::default() });
        }
        Ok(value)
    }

    pub(super) fn array_store(&mut self, element: BasicType, array: Value, index: Value, mut value: Value) -> Built {
        self.check_index(array, index)?;
        if element == BasicType::Reference {
            self.check_store(array, value)?;
        } else if element == BasicType::Byte && !fold::is_boolean(&self.graph, value) {
            let is_boolean = self.has_class(array, known::array_class(BasicType::Boolean));
            let choices = [self.narrow(BasicType::Boolean, value), self.narrow(element, value)];
            value = self.select(is_boolean, choices[0], choices[1]);
        } else {
            value = self.narrow(element, value);
        }
        self.effect(Op::StoreElement(element), Type::Void, &[array, index, value], None);
        self.stored(Op::LoadElement(element), &[array, index], value);
        Ok(())
    }

    pub(super) fn select(&mut self, condition: Condition, then: Value, otherwise: Value) -> Value {
        let Condition { test, args: [left, right], expected } = fold::canonical(&self.graph, condition);
        self.pure(Op::Select(test, expected), self.graph[then].ty, &[left, right, then, otherwise])
    }

    fn check_store(&mut self, array: Value, value: Value) -> Built {
        let from_same_array =
            self.graph[value].op == Op::LoadElement(BasicType::Reference) && self.graph[value].args[0] == array;
        if self.graph.integer(value).is_some() || from_same_array {
            return Ok(());
        }
        let info = self.info(array);
        let likely = info.declared.filter(|class| class.is_array()).unwrap_or(known::classes().object_array);
        if !info.exact && self.may_speculate(Reason::OtherArrayClass) {
            let condition = self.has_class(array, likely);
            self.guard(condition, Reason::OtherArrayClass)?;
        }
        let fits = match self.info(array) {
            Info { class: Some(&Class { component: Some(component), .. }), exact: true, .. } => {
                self.instance_test(value, component, true)
            }
            _ => {
                let (class, one, is_null) = (self.class_of(array), self.graph.int(1), self.is_zero(value));
                let component = self.metadata(class, BasicType::Int, offset_of!(Class, component));
                let test = |builder: &mut Self| {
                    let args = [builder.class_of(value), component];
                    Ok(Some(builder.pure(Op::IsSubtype, Type::Int, &args)))
                };
                self.either(is_null, 0.1, |_| Ok(Some(one)), test)?.unwrap_or(one)
            }
        };
        let condition = !self.is_zero(fits);
        self.check(condition, Reason::FailedCast, &helpers::THROW_ARRAY_STORE, &[value])
    }

    /// A part of the class whose id is `class`. A reference to a class reads as its id.
    pub(super) fn metadata(&mut self, class: Value, ty: BasicType, offset: usize) -> Value {
        self.pure(Op::Metadata(Place { ty, offset: Offset(offset as u32) }), Type::Int, &[class])
    }

    pub(super) fn new_object(&mut self, class: &'static Class) -> Built<Value> {
        self.check_initialised(class)?;
        self.keep(class);
        let object = self.stateful(Op::New(class), Type::Ref, &[]);
        self.facts.declare(object, Info::exactly(class));
        Ok(object)
    }

    pub(super) fn new_array(&mut self, class: &'static Class, length: Value) -> Built<Value> {
        let zero = self.graph.int(0);
        self.guard(!test(Test::Less, length, zero), Reason::Rare)?;
        self.keep(class);
        let array = self.stateful(Op::NewArray(class), Type::Ref, &[length]);
        self.facts.declare(array, Info::exactly(class));
        Ok(array)
    }

    pub(super) fn register_finalizer(&mut self, object: Value) -> Built {
        let register =
            |builder: &mut Self| builder.call_helper(&helpers::REGISTER_FINALIZER, Type::Void, &[object]).map(|_| None);
        match self.info(object) {
            Info { class: Some(class), exact: true, .. } if class.flags.has_finalizer => register(self).map(drop),
            Info { exact: true, .. } => Ok(()),
            _ => {
                let class = self.class_of(object);
                let flag = self.metadata(
                    class,
                    BasicType::Boolean,
                    offset_of!(Class, flags) + offset_of!(ClassFlags, has_finalizer),
                );
                let condition = !self.is_zero(flag);
                self.either(condition, 0.001, register, |_| Ok(None)).map(drop)
            }
        }
    }

    /// 1 if the object is an instance of `class`, else 0.
    pub(super) fn instance_test(&mut self, object: Value, class: &'static Class, for_null: bool) -> Value {
        let info = self.info(object);
        match info.is_instance(class) {
            Some(answer) if info.non_null || answer == for_null => self.graph.int(answer.into()),
            Some(_) => {
                let args = self.is_zero(object).args;
                self.pure(Op::Test(Test::Equal, for_null), Type::Int, &args)
            }
            None => {
                self.keep(class);
                self.pure(Op::InstanceOf(class, (!info.non_null).then_some(for_null)), Type::Int, &[object])
            }
        }
    }

    /// Narrows the object to what a cast has seen, and gives the class named; none if it has only ever seen null.
    fn follow_cast_profile(&mut self, object: Value) -> Built<Option<&'static Class>> {
        let (body, pc, is_null) = (self.scope().body, self.scope().pc, self.is_zero(object));
        let Some(class) = self.named_class() else { return self.guard(is_null, Reason::Unlinked).map(|()| None) };
        if self.info(object).is_instance(class).is_some() || self.graph.integer(object).is_some() {
            return Ok(Some(class));
        }
        if !body.cast_saw_null(pc) && self.may_speculate(Reason::NullInCast) {
            self.guard(!is_null, Reason::NullInCast)?;
        }
        if let Some((seen, false)) = body.cast_profile(pc)
            && (self.info(object).non_null
                && self.info(object).is_instance(seen).is_none()
                && seen.shape != Shape::PrimitiveArray)
            && self.may_speculate(Reason::OtherClassInCast)
        {
            let condition = self.has_class(object, seen);
            self.guard(condition, Reason::OtherClassInCast)?;
        }
        Ok(Some(class))
    }

    fn check_cast_to(&mut self, object: Value, class: &'static Class) -> Built {
        let (answer, id) = (self.instance_test(object, class, true), self.class_id(class));
        let condition = !self.is_zero(answer);
        self.check(condition, Reason::FailedCast, &helpers::THROW_CLASS_CAST, &[object, id])
    }

    pub(super) fn check_cast(&mut self, object: Value) -> Built {
        self.follow_cast_profile(object)?.map_or(Ok(()), |class| self.check_cast_to(object, class))
    }

    pub(super) fn instance_of(&mut self, object: Value) -> Built<Value> {
        Ok(match self.follow_cast_profile(object)? {
            Some(class) => self.instance_test(object, class, false),
            None => self.graph.int(0),
        })
    }
}
