//! Guards, exits, and the checks that the specification asks for.

use super::{Builder, Built, Stop};
use crate::jit::ir::*;
use crate::jit::vm::{Reason, Site};

/// An exit that has happened more often is not worth compiling again for.
const MOST_FAILURES: usize = 2;

impl Builder<'_, '_> {
    pub(super) fn is_zero(&mut self, value: Value) -> Condition {
        Condition::new(Test::Equal, self.plain(value), self.graph.constant(self.graph[value].ty, 0))
    }

    pub(super) fn may_speculate(&self, reason: Reason) -> bool {
        self.site(reason).failures() == 0
    }

    fn exit_site(&self, reason: Reason) -> Site {
        self.site(if self.site(reason).failures() > MOST_FAILURES { Reason::Rare } else { reason })
    }

    pub(super) fn exit(&mut self, reason: Reason) -> Stop {
        let (state, site) = (self.checkpoint(), self.exit_site(reason));
        self.graph[self.path.block].end = End::Exit { state, site, exception: None };
        Stop::Ended
    }

    pub(super) fn guard(&mut self, condition: Condition, reason: Reason) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        match self.decide(condition) {
            Some(true) => {}
            Some(false) => return Err(self.exit(reason)),
            None => {
                let (state, site) = (self.checkpoint(), self.exit_site(reason));
                let guard = self.graph.guard(self.path.block, condition, site, state);
                self.learn(guard, condition);
            }
        }
        Ok(())
    }

    pub(super) fn guard_non_zero(&mut self, value: Value, reason: Reason) -> Built {
        let condition = !self.is_zero(value);
        self.guard(condition, reason)
    }

    /// A check that throws through `helper`. Until it has failed, it is a guard.
    pub(super) fn check(&mut self, condition: Condition, reason: Reason, helper: Helper, args: &[Value]) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        let outcome = self.decide(condition);
        if outcome == Some(true) {
            return Ok(());
        }
        if self.may_speculate(reason) {
            return self.guard(condition, reason);
        }
        let passed = if outcome.is_none() { Some(self.fork(!condition, 0.01)) } else { None };
        // The helper always throws; an exit stands where it would return.
        let checkpoint = self.checkpoint();
        self.call_helper(helper, Type::Void, args)?;
        let site = self.site(Reason::Rare);
        self.graph[self.path.block].end = End::Exit { state: checkpoint, site, exception: None };
        self.path = passed.ok_or(Stop::Ended)?;
        Ok(())
    }

    pub(super) fn check_not_null(&mut self, object: Value) -> Built {
        let condition = !self.is_zero(object);
        self.check(condition, Reason::NullCheck, Helper::ThrowNullPointer, &[])
    }

    /// Gives the divisor as a division needs it.
    pub(super) fn check_divisor(&mut self, divisor: Value) -> Built<Value> {
        let condition = !self.is_zero(divisor);
        self.check(condition, Reason::DivisionByZero, Helper::ThrowDivisionByZero, &[])?;
        Ok(self.checked(condition))
    }

    /// Gives the index as an access to the array needs it.
    pub(super) fn check_index(&mut self, array: Value, index: Value) -> Built<Value> {
        let length = self.array_length(array)?;
        let condition = Condition::new(Test::Below, index, length);
        self.check(condition, Reason::RangeCheck, Helper::ThrowOutOfBounds, &[index, length])?;
        if infer::is_index_of(&self.graph, index, array) {
            return Ok(index);
        }
        Ok(match self.anchor_of(condition) {
            Some(anchor) => self.pure(Op::Index, Type::Int, &[index, length, anchor]),
            None => self.effect(Op::VouchedIndex, Type::Int, &[index, length]),
        })
    }
}
