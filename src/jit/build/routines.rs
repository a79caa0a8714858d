//! Calls of the routines that stand for library methods, and of those methods where a routine declines.

use super::builder::{Builder, Returned};
use crate::jit::ir::routine_table::{Conduct, Declines, row};
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Method};
use rjit_runtime::classfile::{BasicType, descriptor};
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::library::{Intrinsic, LibraryRoutine};

impl Builder<'_, '_> {
    fn call_routine(&mut self, routine: LibraryRoutine, method: Method, args: &[Value]) -> Value {
        let ty = if method.result() == BasicType::Reference { Type::Ref } else { Type::Long };
        self.effect(Op::CallRoutine(Routine::Library(routine)), ty, args)
    }

    fn has_declined(&mut self, reply: Value) -> Condition {
        if self.graph[reply].ty == Type::Ref {
            self.is_zero(reply)
        } else {
            Condition::new(Test::Less, reply, self.graph.long(0))
        }
    }

    /// The method's result, from a reply that has one.
    fn result_in(&mut self, reply: Value, method: Method) -> Option<Value> {
        match method.result() {
            BasicType::Void => None,
            BasicType::Reference => {
                let stamp = self.declared(reply, method.holder(), descriptor::result(method.descriptor()));
                self.vouch(reply, stamp);
                Some(reply)
            }
            _ => Some(self.pure(Op::Convert(Conversion::L2I), Type::Int, &[reply])),
        }
    }

    /// Where the routine declines, the method itself runs.
    pub(super) fn try_routine(&mut self, routine: LibraryRoutine, method: Method, args: &[Value]) -> Returned {
        let row = row(routine);
        let reply = self.call_routine(routine, method, args);
        let has_declined = self.has_declined(reply);
        // An exit may repeat a routine that writes nothing, and spares the code a call that might.
        let may_exit = row.conduct != Conduct::Writes && self.may_speculate(ExitReason::Intrinsic);
        match row.declines {
            Declines::Never => {}
            Declines::Seldom if may_exit => self.guard(!has_declined, ExitReason::Intrinsic)?,
            Declines::Seldom | Declines::Often | Declines::OrSlices => {
                let by_method = |builder: &mut Self| builder.call_out(method, args);
                let by_helper = |builder: &mut Self| {
                    let result = builder.call_helper(Helper::Sliced(routine), method.result().into(), args)?;
                    Ok((method.result() != BasicType::Void).then_some(result))
                };
                let otherwise = |builder: &mut Self| {
                    if row.declines != Declines::OrSlices {
                        return by_method(builder);
                    }
                    let is_long = Condition::new(Test::Equal, reply, builder.graph.long(Routine::TOO_LONG));
                    builder.either(is_long, 0.5, by_helper, by_method)
                };
                return self.either(has_declined, 0.005, otherwise, |builder| Ok(builder.result_in(reply, method)));
            }
        }
        Ok(self.result_in(reply, method))
    }

    /// At the start of the root. Its callers may stay interpreted for long, if each call does much.
    pub(super) fn try_own_routine(&mut self, method: Method) {
        let Some(Intrinsic::Routine(routine)) = method.intrinsic() else { return };
        // A frame that a debugger has read must leave through an exit, and the sliced routine has none.
        if self.vm.is_debuggable() {
            return;
        }
        let args = self.graph[ENTRY].params.clone();
        // The collector does not update an argument that the method's own code never reads.
        let flow = self.scope().flow.clone();
        let is_read = |index: u16| flow.analysis.is_live(self.scope().pc, rjit_runtime::code::Reg(index));
        let are_fresh = (0..).zip(&args).all(|(index, &arg)| self.graph[arg].ty != Type::Ref || is_read(index));
        if row(routine).declines != Declines::OrSlices || !are_fresh || !self.vm.is_unaltered(method) {
            return;
        }
        let reply = self.call_routine(routine, method, &args);
        let has_declined = self.has_declined(reply);
        let declined = self.fork(!has_declined, 0.5);
        self.graph[self.path.block].end = End::Return(self.result_in(reply, method));
        self.path = declined;
        let is_long = Condition::new(Test::Equal, reply, self.graph.long(Routine::TOO_LONG));
        let declined = self.fork(is_long, 0.01);
        let ty = Type::from(method.result());
        let result = self.stateful(Op::CallHelper(Helper::Sliced(routine), Unwind::Returned), ty, &args);
        self.graph[self.path.block].end = End::Return((ty != Type::Void).then_some(result));
        self.path = declined;
    }

    /// Most strings that differ do so in length.
    pub(super) fn bytes_equal(&mut self, method: Method, args: &[Value]) -> Returned {
        let lengths = Condition::new(Test::Equal, self.array_length(args[0])?, self.array_length(args[1])?);
        let compare = |builder: &mut Self| builder.try_routine(LibraryRoutine::BytesEqual, method, args);
        self.either(lengths, 0.5, compare, |builder| Ok(Some(builder.graph.int(0))))
    }

    /// The method makes the array for the product if it is given none. The routine cannot.
    pub(super) fn multiply(&mut self, method: Method, args: &[Value]) -> Returned {
        let &[a, a_length, b, b_length, given] = args else { return self.call_out(method, args) };
        let is_missing = self.is_zero(given);
        let make = |builder: &mut Self| {
            let length = builder.pure(Op::Binary(BinaryOp::Add), Type::Int, &[a_length, b_length]);
            builder.new_array(Class::array_of(BasicType::Int), length).map(Some)
        };
        let product = self.either(is_missing, 0.9, make, |_| Ok(Some(given)))?.unwrap_or(given);
        self.try_routine(LibraryRoutine::Multiply, method, &[a, a_length, b, b_length, product])
    }
}
