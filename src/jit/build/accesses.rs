//! Fields and elements.

use super::builder::{Builder, Built};
use super::facts::FactKey;
use crate::jit::ir::memory::Address;
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Field, Finality};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};

impl Builder<'_, '_> {
    /// Gives what memory is known to hold, or else a new load, whose stamp `declare` may then sharpen.
    fn load(&mut self, op: Op, address: Address, declare: impl FnOnce(&mut Self, Value) -> Stamp) -> Value {
        let ty = address.slot.ty().into();
        let args = self.operands(op, ty, &address.operands());
        let address = Address { object: args[0], ..address };
        let version = self.memory.reaching(&self.graph, self.path.memory, address);
        let key = FactKey::Load(address.key(&self.graph), version);
        let stored = self.memory.value_in(&mut self.graph, version, address);
        let Some(known) = stored.or_else(|| self.facts.find(self.path.block, &key)) else {
            let load = self.append(op, ty, &args);
            self.graph[load].stamp = self.graph[load].stamp.and(declare(self, load));
            self.facts.note(self.path.block, key, load);
            return load;
        };
        if self.graph.checks != Checks::None {
            let args: Values = address.operands().into_iter().chain([known]).collect();
            // The verifier cannot see that a loop constructs no older object, so that is only tested at run time.
            if self.memory.has_open_loop_between(version, self.path.memory) {
                self.believe(Belief::Holds(address.slot, address.order), &args);
            } else {
                self.append(Op::Claim(address.slot, address.order), Type::Void, &args);
            }
        }
        // The value has the load's stamp here, but perhaps not where it was made, so it gets a cast of its own.
        let stamp = infer::stamp(&self.graph, op, ty, &args).and(declare(self, known));
        let cast = self.vouch(known, stamp);
        self.plain(cast)
    }

    /// The object is not null.
    pub(super) fn get_field(&mut self, field: Field, object: Value) -> Value {
        let ty = field.ty().into();
        if let Some(known) = self.as_constant(object).and_then(|holder| self.vm.field_value(holder, field)) {
            let value = self.known_value(known, ty);
            if field.is_stable() {
                self.facts.stable.insert(value);
            }
            return value;
        }
        if field.holder().wrapped_type().is_some()
            && let Some(unboxed) = self.facts.find(self.path.block, &FactKey::Unboxed(object))
        {
            self.believe(Belief::Holds(Slot::Field(field), Order::Final), &[object, unboxed]);
            return unboxed;
        }
        let declare = |builder: &mut Self, value: Value| match ty {
            Type::Ref => builder.declared(value, field.holder(), field.descriptor()),
            _ => Stamp::ANY,
        };
        if field.is_volatile() || field.is_referent() {
            let load = self.effect(Op::Load(field, Order::Ordered), ty, &[object]);
            self.graph[load].stamp = self.graph[load].stamp.and(declare(self, load));
            return load;
        }
        let order = if self.vm.finality(field) == Finality::Final { Order::Final } else { Order::Plain };
        self.load(Op::Load(field, order), Address { slot: Slot::Field(field), order, object, index: None }, declare)
    }

    /// The object is not null.
    pub(super) fn put_field(&mut self, field: Field, object: Value, value: Value) {
        let order = if field.is_volatile() { Order::Volatile } else { Order::Plain };
        let value = self.narrow(field.ty(), value);
        self.effect(Op::Store(field, order), Type::Void, &[object, value]);
    }

    /// What a field or element of this type holds after `value` is stored.
    fn narrow(&mut self, ty: BasicType, value: Value) -> Value {
        match ty {
            BasicType::Boolean => {
                let one = self.graph.int(1);
                self.pure(Op::Binary(BinaryOp::And), Type::Int, &[value, one])
            }
            BasicType::Byte => self.pure(Op::Convert(Conversion::I2B), Type::Int, &[value]),
            BasicType::Char => self.pure(Op::Convert(Conversion::I2C), Type::Int, &[value]),
            BasicType::Short => self.pure(Op::Convert(Conversion::I2S), Type::Int, &[value]),
            _ => value,
        }
    }

    pub(super) fn array_length(&mut self, array: Value) -> Built<Value> {
        self.check_not_null(array)?;
        if let Some(length) = self.as_constant(array).and_then(|constant| self.vm.length(constant)) {
            self.graph.constant_lengths.insert(self.graph.root(array), length);
            return Ok(self.graph.int(length));
        }
        Ok(self.pure(Op::ArrayLength, Type::Int, &[array]))
    }

    /// Checks the access, and gives the array and the index as it needs them.
    fn check_element(&mut self, element: BasicType, array: Value, index: Value) -> Built<(Value, Value)> {
        self.check_not_null(array)?;
        // The type of an element follows from that of the array, so that must be the best known.
        let needed = Bound::array_of(element);
        let bound = self.stamp(array).bound.filter(|known| element == BasicType::Reference && known.implies(needed));
        let checked = self.meeting(array, Stamp::object(bound.unwrap_or(needed)));
        Ok((checked, self.check_index(array, index)?))
    }

    pub(super) fn array_load(&mut self, element: BasicType, array: Value, index: Value) -> Built<Value> {
        let (object, index) = self.check_element(element, array, index)?;
        if let Some(value) = self.stable_element(element, array, index) {
            return Ok(value);
        }
        let address = Address { slot: Slot::Element(element), order: Order::Plain, object, index: Some(index) };
        let value = self.load(Op::LoadElement(element, 0), address, |_, _| Stamp::ANY);
        if let Some(inner) =
            self.facts.likely.get(&array).and_then(|class| class.component()).filter(|it| it.is_array())
        {
            self.facts.likely.insert(value, inner);
        }
        Ok(value)
    }

    fn stable_element(&mut self, element: BasicType, array: Value, index: Value) -> Option<Value> {
        let constant = self.as_constant(array).filter(|_| self.facts.stable.contains(&array))?;
        let index = usize::try_from(self.graph.integer(index)?).ok()?;
        if !Bound::array_of(element).admits(constant.class) {
            return None;
        }
        let known = self.vm.stable_element(constant, element, index)?;
        let value = self.known_value(known, element.into());
        if constant.class.component().is_some_and(Class::is_array) {
            self.facts.stable.insert(value);
        }
        Some(value)
    }

    pub(super) fn array_store(&mut self, element: BasicType, array: Value, index: Value, value: Value) -> Built {
        let (_, index) = self.check_element(element, array, index)?;
        let stored = match element {
            BasicType::Reference => {
                self.check_store(array, value)?;
                value
            }
            BasicType::Byte if !self.graph[value].stamp.implies(Stamp::BOOLEAN) => {
                let Condition { test, args: [class, boolean] } =
                    self.has_class(array, Class::array_of(BasicType::Boolean));
                let args = [class, boolean, self.narrow(BasicType::Boolean, value), self.narrow(element, value)];
                self.pure(Op::Select(test), Type::Int, &args)
            }
            _ => self.narrow(element, value),
        };
        self.effect(Op::StoreElement(element, 0), Type::Void, &[array, index, stored]);
        Ok(())
    }

    fn check_store(&mut self, array: Value, value: Value) -> Built {
        // What was in an array fits it.
        let source = &self.graph[value];
        let was_in_it = matches!(source.op, Op::LoadElement(..)) && self.graph.root(source.args[0]) == array;
        if was_in_it || self.graph.integer(value).is_some() {
            return Ok(());
        }
        if self.stamp(array).exact_class().is_none() && self.may_speculate(ExitReason::OtherArrayClass) {
            let likely = self.likely_class(array).unwrap_or(Class::array_of(BasicType::Reference));
            let condition = self.has_class(array, likely);
            self.guard(condition, ExitReason::OtherArrayClass)?;
        }
        let fits = match self.stamp(array).exact_class().and_then(Class::component) {
            Some(component) => self.instance_test(value, component, OnNull::Passes),
            None => {
                let class = self.class_within(array, Bound::Array);
                let component = self.pure(Op::ComponentOf, Type::Class, &[class]);
                self.dynamic_instance_test(value, component, OnNull::Passes)?
            }
        };
        let condition = !self.is_zero(fits);
        self.check(condition, ExitReason::FailedCast, Helper::ThrowArrayStore, &[value])
    }
}
