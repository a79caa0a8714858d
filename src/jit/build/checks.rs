//! Guards, exits, and the checks that the specification asks for.

use super::builder::{Builder, Built, Stop};
use crate::jit::ir::*;
use crate::jit::vm::{ExitReason, Speculation};
use rjit_runtime::library::{KnownClass, errors};

/// An exit that has happened more often is not worth compiling again for.
const MOST_FAILURES: usize = 2;

impl Builder<'_, '_> {
    pub(super) fn is_zero(&mut self, value: Value) -> Condition {
        Condition::new(Test::Equal, self.plain(value), self.graph.constant(self.graph[value].ty, 0))
    }

    pub(super) fn may_speculate(&self, reason: ExitReason) -> bool {
        self.speculation(reason).failures() == 0
    }

    fn exit_speculation(&self, reason: ExitReason) -> Speculation {
        self.speculation(if self.speculation(reason).failures() > MOST_FAILURES { ExitReason::Rare } else { reason })
    }

    pub(super) fn exit(&mut self, reason: ExitReason) -> Stop {
        let state = self.checkpoint();
        let speculation = self.exit_speculation(reason);
        self.graph[self.path.block].end = End::Exit { state, speculation, exception: None };
        Stop::Ended
    }

    pub(super) fn guard(&mut self, condition: Condition, reason: ExitReason) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        match self.decide(condition) {
            Answer::Always => {}
            Answer::Never => return Err(self.exit(reason)),
            Answer::Unknown => {
                let state = if reason == ExitReason::NullPointer { self.state_before() } else { self.checkpoint() };
                let speculation = self.exit_speculation(reason);
                let guard = self.graph.guard(self.path.block, condition, speculation, state);
                self.learn(guard, condition);
            }
        }
        Ok(())
    }

    pub(super) fn guard_non_zero(&mut self, value: Value, reason: ExitReason) -> Built {
        let condition = !self.is_zero(value);
        self.guard(condition, reason)
    }

    /// A check that throws through `helper`. Until it has failed, it is a guard.
    pub(super) fn check(&mut self, condition: Condition, reason: ExitReason, helper: Helper, args: &[Value]) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        let outcome = self.decide(condition);
        if outcome == Answer::Always {
            return Ok(());
        }
        if self.may_speculate(reason) {
            let can_trap = reason == ExitReason::NullCheck && self.tuning.traps && self.unwind() == Unwind::Propagate;
            return self.guard(condition, if can_trap { ExitReason::NullPointer } else { reason });
        }
        let passed = if outcome == Answer::Unknown { Some(self.fork(!condition, 0.01)) } else { None };
        let is_handled = thrown_by(helper).map_or(Ok(false), |thrown| self.skip_to_handler(thrown))?;
        if !is_handled {
            // The helper always throws; an exit stands where it would return.
            let checkpoint = self.checkpoint();
            self.call_helper(helper, Type::Void, args)?;
            let speculation = self.speculation(ExitReason::Rare);
            self.graph[self.path.block].end = End::Exit { state: checkpoint, speculation, exception: None };
        }
        self.path = passed.ok_or(Stop::Ended)?;
        Ok(())
    }

    pub(super) fn check_not_null(&mut self, object: Value) -> Built {
        let condition = !self.is_zero(object);
        self.check(condition, ExitReason::NullCheck, Helper::ThrowNullPointer, &[])
    }

    /// Gives the divisor as a division needs it.
    pub(super) fn check_divisor(&mut self, divisor: Value) -> Built<Value> {
        let condition = !self.is_zero(divisor);
        self.check(condition, ExitReason::DivisionByZero, Helper::ThrowDivisionByZero, &[])?;
        Ok(self.checked(condition))
    }

    /// Gives the index as an access to the array needs it.
    pub(super) fn check_index(&mut self, array: Value, index: Value) -> Built<Value> {
        let length = self.array_length(array)?;
        let condition = Condition::new(Test::Below, index, length);
        self.check(condition, ExitReason::RangeCheck, Helper::ThrowOutOfBounds, &[index, length])?;
        if infer::is_index_of(&self.graph, index, array) {
            return Ok(index);
        }
        Ok(match self.anchor_of(condition) {
            Some(anchor) => self.pure(Op::Index, Type::Int, &[index, length, anchor]),
            None => self.effect(Op::VouchedIndex, Type::Int, &[index, length]),
        })
    }
}

fn thrown_by(helper: Helper) -> Option<&'static KnownClass> {
    Some(match helper {
        Helper::ThrowNullPointer => &errors::NULL_POINTER,
        Helper::ThrowDivisionByZero => &errors::ARITHMETIC,
        Helper::ThrowOutOfBounds => &errors::ARRAY_INDEX_OUT_OF_BOUNDS,
        Helper::ThrowClassCast => &errors::CLASS_CAST,
        Helper::ThrowArrayStore => &errors::ARRAY_STORE,
        _ => return None,
    })
}
