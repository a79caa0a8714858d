//! `System.arraycopy` and `Object.clone`, where the classes are known.

use super::builder::{Builder, Built, Returned};
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Method};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::BinaryOp;
use rjit_runtime::library::LibraryRoutine;
use rjit_runtime::model::layout::{SLICE_BYTES, size_shift};

/// An object with more fields is copied by a routine.
const MOST_FIELDS: usize = 12;

impl Builder<'_, '_> {
    pub(super) fn array_copy(&mut self, method: Method, args: &[Value]) -> Returned {
        let &[from, start, to, at, count] = args else { return self.call_out(method, args) };
        let [source, target] = [from, to].map(|array| self.stamp(array).class().map(Class::element_type));
        let element = source.filter(|&element| element != BasicType::Void && source == target);
        let Some(element) = element.filter(|_| self.may_speculate(ExitReason::Intrinsic)) else {
            return self.try_routine(LibraryRoutine::ArrayCopy, method, args);
        };
        for array in [from, to] {
            self.guard_non_zero(array, ExitReason::Intrinsic)?;
        }
        if element == BasicType::Reference {
            self.guard_elements_fit(from, to)?;
        }
        let most = self.graph.int((SLICE_BYTES >> size_shift(element)) as i32);
        self.guard(Condition::new(Test::Below, count, most), ExitReason::Intrinsic)?;
        let starts = self.pure(Op::Binary(BinaryOp::Or), Type::Int, &[start, at]);
        let zero = self.graph.int(0);
        self.guard(Condition::new(Test::NotLess, starts, zero), ExitReason::Intrinsic)?;
        for (array, first) in [(from, start), (to, at)] {
            // Neither is negative, so this does not wrap.
            let length = self.array_length(array)?;
            let last = self.pure(Op::Binary(BinaryOp::Sub), Type::Int, &[length, count]);
            self.guard(Condition::new(Test::NotLess, last, first), ExitReason::Intrinsic)?;
        }
        let element = if element == BasicType::Boolean { BasicType::Byte } else { element };
        self.effect(Op::CopyElements(element), Type::Void, &[to, at, from, start, count]);
        Ok(None)
    }

    /// Both are arrays of references, and not null.
    fn guard_elements_fit(&mut self, from: Value, to: Value) -> Built {
        if self.stamp(to).exact_class().is_some_and(|class| self.stamp(from).is_within(Bound::subtype(class))) {
            return Ok(());
        }
        let [source, target] = [from, to].map(|array| self.class_of(array));
        self.guard(Condition::new(Test::Equal, source, target), ExitReason::Intrinsic)
    }

    /// The object is not null.
    pub(super) fn clone_object(&mut self, method: Method, original: Value) -> Returned {
        let stamp = self.stamp(original);
        let fields = stamp.exact_class().and_then(|class| Some((class, class.cloned_fields()?)));
        // An instance may exist before its class is initialised.
        let is_simple =
            |(class, fields): &(Class, Vec<_>)| fields.len() <= MOST_FIELDS && self.vm.is_initialised(*class);
        let Some((class, fields)) = fields.filter(is_simple) else {
            let copy = self.try_routine(LibraryRoutine::Clone, method, &[original])?;
            return Ok(copy.map(|copy| self.vouch(copy, stamp)));
        };
        let copy = self.new_object(class)?;
        for field in fields {
            let value = self.get_field(field, original);
            self.effect(Op::Store(field, Order::Plain), Type::Void, &[copy, value]);
        }
        self.effect(Op::Fence(Fence::Stores), Type::Void, &[]);
        Ok(Some(copy))
    }
}
