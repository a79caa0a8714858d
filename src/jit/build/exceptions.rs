//! Throwing and catching. Only handlers that the interpreter has entered are compiled.

use super::builder::{Builder, Built};
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Position, Speculation};
use rjit_runtime::code::{Instr, Pc};
use rjit_runtime::library::KnownClass;

/// A handler's exit that has happened more often is not worth compiling again for.
const MOST_FAILURES: usize = 4;

impl Builder<'_, '_> {
    pub(super) fn unwind(&self) -> Unwind {
        if self.vm.are_exceptions_watched() {
            return Unwind::Exit;
        }
        let mut unwind = Unwind::Propagate;
        for scope in &self.scopes {
            for handler in scope.flow.code.handlers_at(scope.pc) {
                if scope.flow.is_entered(handler.target) {
                    return Unwind::Caught;
                }
                unwind = Unwind::Exit;
            }
        }
        // An exception has come this way. If it was for none of the handlers, the code lets the next one pass.
        if unwind == Unwind::Exit && !self.may_speculate(ExitReason::UnusedHandler) { Unwind::Caught } else { unwind }
    }

    /// Sends the path to the handler of an exception that the VM would throw here, if that handler never looks at it. Tells
    /// whether it has.
    pub(super) fn skip_to_handler(&mut self, thrown: &KnownClass) -> Built<bool> {
        let Some((depth, handler)) = self.vm.plain_exception(thrown).and_then(|class| self.handler_for(class)) else {
            return Ok(false);
        };
        let flow = self.scopes[depth].flow.clone();
        let Instr::Catch { dst } = flow.code.instrs[handler.index()] else { return Ok(false) };
        if !flow.is_entered(handler) || flow.analysis.is_live(handler.next(), dst) {
            return Ok(false);
        }
        if depth + 1 < self.scopes.len() {
            self.path.registers.clone_from(&self.scopes[depth].suspended);
        }
        self.path.checkpoint = None;
        self.path.registers[usize::from(flow.code.registers)] = Some(self.graph.null());
        self.arrive(depth, flow.target(self.scopes[depth].pc, handler))?;
        Ok(true)
    }

    /// With the depth of its scope. None also if a class that is not resolved comes first.
    fn handler_for(&mut self, thrown: Class) -> Option<(usize, Pc)> {
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            for handler in scope.flow.code.handlers_at(scope.pc) {
                let caught = match handler.class {
                    Some(index) => self.vm.caught_class(scope.body, index)?,
                    None => Class::throwable(),
                };
                if thrown.is_subtype_of(caught) {
                    return Some((depth, handler.target));
                }
            }
        }
        None
    }

    /// A call that is all that remains of the instruction.
    pub(super) fn call_node(&mut self, op: impl FnOnce(Unwind) -> Op, ty: Type, args: &[Value]) -> Built<Value> {
        let unwind = self.unwind();
        self.offer_checkpoint();
        let call = self.completing(op(unwind), ty, args);
        if unwind == Unwind::Caught {
            let threw = self.effect(Op::Threw, Type::Int, &[call]);
            let condition = !self.is_zero(threw);
            let returned = self.fork(condition, 0.01);
            let exception = self.effect(Op::TakeException, Type::Ref, &[]);
            self.dispatch(exception)?;
            self.path = returned;
        }
        Ok(call)
    }

    pub(super) fn call_helper(&mut self, helper: Helper, ty: Type, args: &[Value]) -> Built<Value> {
        self.call_node(|unwind| Op::CallHelper(helper, unwind), ty, args)
    }

    /// Sends the path to the handler of an exception thrown here.
    pub(super) fn dispatch(&mut self, exception: Value) -> Built {
        self.path.checkpoint = None;
        for depth in (0..self.scopes.len()).rev() {
            let flow = self.scopes[depth].flow.clone();
            let position = self.scopes[depth].position();
            if depth + 1 < self.scopes.len() {
                self.path.registers.clone_from(&self.scopes[depth].suspended);
            }
            for handler in flow.code.handlers_at(position.pc) {
                let class = match handler.class {
                    Some(index) => self.vm.caught_class(position.body, index),
                    None => Some(Class::throwable()),
                };
                let Some(class) = class else {
                    self.leave_to_unwind(depth, position, exception);
                    return Ok(());
                };
                let matches = self.instance_test(exception, class, OnNull::Fails);
                let condition = !self.is_zero(matches);
                let rest = match self.decide(condition) {
                    Answer::Never => continue,
                    Answer::Always => None,
                    Answer::Unknown => Some(self.fork(condition, 0.7)),
                };
                if flow.is_entered(handler.target) {
                    self.path.registers[usize::from(flow.code.registers)] = Some(exception);
                    self.arrive(depth, flow.target(position.pc, handler.target))?;
                } else {
                    self.leave_to_unwind(depth, position, exception);
                }
                match rest {
                    Some(rest) => self.path = rest,
                    None => return Ok(()),
                }
            }
        }
        self.graph[self.path.block].end = End::Throw(exception);
        Ok(())
    }

    /// Lets the interpreter find the handler, from the frame at `depth` outwards.
    fn leave_to_unwind(&mut self, depth: usize, position: Position, exception: Value) {
        let mut speculation = Speculation { position, reason: ExitReason::UnusedHandler };
        if speculation.failures() > MOST_FAILURES {
            speculation.reason = ExitReason::Rare;
        }
        let state = self.state_during(depth);
        self.graph[self.path.block].end = End::Exit { state, speculation, exception: Some(exception) };
    }
}
