//! Throwing and catching. Only handlers that the interpreter has entered are compiled.

use super::facts::Info;
use super::{Builder, Built, Stop};
use crate::jit::conditions::Fact;
use crate::jit::helpers;
use crate::jit::ir::*;
use rjit_runtime::model::known;
use rjit_runtime::thread::helper::Helper;

impl Builder<'_> {
    fn unwind(&self) -> Unwind {
        let handlers = || {
            self.scopes.iter().flat_map(|scope| {
                scope.flow.code.handlers_at(scope.pc).map(|handler| scope.flow.is_entered(handler.target))
            })
        };
        match handlers().max() {
            None => Unwind::Propagate,
            Some(false) => Unwind::Exit,
            Some(true) => Unwind::Caught,
        }
    }

    /// A call that is all that remains of the instruction.
    pub(super) fn call_node(&mut self, op: impl FnOnce(Unwind) -> Op, ty: Type, args: &[Value]) -> Built<Value> {
        let (unwind, state) = (self.unwind(), self.state_during(self.scopes.len() - 1));
        let call = self.effect(op(unwind), ty, args, Some(state));
        if unwind == Unwind::Caught {
            let threw = self.effect(Op::Threw, Type::Int, &[call], None);
            let condition = !self.is_zero(threw);
            let returned = self.fork(condition, 0.01);
            let exception = self.effect(Op::TakeException, Type::Ref, &[], None);
            self.facts.declare(exception, Info { non_null: true, ..Info::checked(known::classes().throwable) });
            self.dispatch(exception)?;
            self.path = returned;
        }
        Ok(call)
    }

    pub(super) fn call_helper(&mut self, helper: &'static Helper, ty: Type, args: &[Value]) -> Built<Value> {
        self.call_node(|unwind| Op::CallHelper(helper, unwind), ty, args)
    }

    /// Sends the path to the handler of an exception thrown here.
    pub(super) fn dispatch(&mut self, exception: Value) -> Built {
        self.path.checkpoint = None;
        for depth in (0..self.scopes.len()).rev() {
            let (flow, body, pc) = (self.scopes[depth].flow.clone(), self.scopes[depth].body, self.scopes[depth].pc);
            if depth + 1 < self.scopes.len() {
                self.path.registers.clone_from(&self.scopes[depth].suspended);
            }
            for handler in flow.code.handlers_at(pc) {
                let class = handler
                    .class
                    .map_or(Some(known::classes().throwable), |index| body.definition.resolved.class(index));
                if let Some((index, class)) = handler.class.zip(class) {
                    self.record.note(|names| Fact::Catches(names.body(body), index.0, names.class(class)));
                }
                let condition = match class {
                    Some(class) => {
                        Some(self.instance_test(exception, class, false)).map(|answer| !self.is_zero(answer))
                    }
                    None => None,
                };
                let outcome = condition.map_or(Some(true), |condition| self.decide(condition));
                if outcome == Some(false) {
                    continue;
                }
                let rest = condition.filter(|_| outcome.is_none()).map(|condition| self.fork(condition, 0.7));
                if class.is_none() || !flow.is_entered(handler.target) {
                    let site = Site { body, pc, reason: Reason::UnusedHandler };
                    let site = if site.failures() > 4 { Site { reason: Reason::Rare, ..site } } else { site };
                    self.graph[self.path.block].end =
                        End::Exit { state: self.state_during(depth), site, exception: Some(exception) };
                } else {
                    self.path.registers[usize::from(flow.code.registers)] = Some(exception);
                    self.arrive(depth, flow.target(pc, handler.target))?;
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

    /// A check that throws through `helper`. Until it has failed, it is a guard.
    pub(super) fn check(
        &mut self,
        condition: Condition,
        reason: Reason,
        helper: &'static Helper,
        args: &[Value],
    ) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        let outcome = self.decide(condition);
        if outcome == Some(true) || self.may_speculate(reason) {
            return self.guard(condition, reason);
        }
        let passed = outcome.is_none().then(|| self.fork(!condition, 0.01));
        // The helper always throws; an exit stands where it would return.
        let checkpoint = self.checkpoint();
        self.call_helper(helper, Type::Void, args)?;
        self.graph[self.path.block].end =
            End::Exit { state: checkpoint, site: self.site(Reason::Rare), exception: None };
        self.path = passed.ok_or(Stop::Ended)?;
        Ok(())
    }

    pub(super) fn check_not_null(&mut self, object: Value) -> Built {
        let condition = !self.is_zero(object);
        self.check(condition, Reason::NullCheck, &helpers::THROW_NULL_POINTER, &[])
    }
}
