//! Replaces the range checks of a counted loop with tests of its first and last index, made in 64 bits before it.
//!
//! If the counter moves towards its limit and does not wrap, then in the loop's body it lies between its first value
//! and the last that passes the test. An index that is the counter plus or minus something fixed lies between its
//! values for those two, and if both are in the array, so is each between.

use super::before_loop::BeforeLoop;
use super::counter::Counter;
use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::*;
use crate::jit::vm::{ExitReason, Speculation};
use rjit_runtime::code::{BinaryOp, Conversion};

/// How an index follows from the counter.
#[derive(Clone, Copy)]
enum IndexForm {
    CounterPlus(Value),
    CounterMinus(Value),
    MinusCounter(Value),
}

struct CounterRange<'a, 'g> {
    before: &'a mut BeforeLoop<'g>,
    counter: Counter,
    /// The least and the greatest value of the counter in the body. The body never runs if they are out of order.
    ends: [Value; 2],
    last: Value,
    is_proven: bool,
}

pub fn run(before: &mut BeforeLoop, cfg: &Cfg, loops: &[Loop]) {
    let Some(counter) = Counter::find(before.graph, cfg, before.found) else { return };
    let mut range = CounterRange::new(before, counter);
    for &block in range.before.found.blocks.iter().filter(|&&block| cfg.dominates(counter.body, block)) {
        if range.before.is_frequent(block) {
            for value in range.before.graph[block].nodes.clone() {
                range.replace_check(value);
            }
        }
    }
    let is_innermost = range.before.found.is_innermost(loops);
    // Strip mining and unrolling need the proof too.
    if !range.is_proven && is_innermost && range.before.speculation.failures() == 0 {
        range.require(Vec::new(), range.before.speculation);
    }
    if range.is_proven && is_innermost {
        let args = [counter.value, counter.limit];
        before.graph.append(before.found.header, Op::Counted(counter.course), Type::Void, &args);
    }
}

impl<'a, 'g> CounterRange<'a, 'g> {
    fn new(before: &'a mut BeforeLoop<'g>, counter: Counter) -> CounterRange<'a, 'g> {
        let toward = if counter.course.rises() { 1 } else { -1 };
        let short = before.graph.long(if counter.course.is_inclusive() { 0 } else { toward });
        let [first, limit] = [counter.first, counter.limit].map(|value| before.widen(value));
        let last = before.apply(BinaryOp::Sub, limit, short);
        let ends = if counter.course.rises() { [first, last] } else { [last, first] };
        // A counter that takes each value in turn reaches an exclusive limit before it can wrap.
        let is_proven = !counter.course.is_inclusive() && before.graph.integer(counter.step) == Some(toward);
        CounterRange { before, counter, ends, last, is_proven }
    }

    fn index(&mut self, index: Value) -> Option<IndexForm> {
        let node = &self.before.graph[index];
        let counter = self.counter.value;
        let (form, offset): (fn(Value) -> IndexForm, Value) = match (node.op, node.args.as_slice()) {
            _ if index == counter => (IndexForm::CounterPlus, self.before.graph.int(0)),
            (Op::Binary(BinaryOp::Add), &[left, right]) if left == counter => (IndexForm::CounterPlus, right),
            (Op::Binary(BinaryOp::Add), &[left, right]) if right == counter => (IndexForm::CounterPlus, left),
            (Op::Binary(BinaryOp::Sub), &[left, right]) if left == counter => (IndexForm::CounterMinus, right),
            (Op::Binary(BinaryOp::Sub), &[left, right]) if right == counter => (IndexForm::MinusCounter, left),
            _ => return None,
        };
        self.before.is_invariant(offset).then(|| form(self.before.widen(offset)))
    }

    fn replace_check(&mut self, guard: Value) {
        let node = &self.before.graph[guard];
        let (Op::Guard(Test::Below, _), &[index, length]) = (node.op, node.args.as_slice()) else { return };
        let speculation = Speculation { position: node.position, reason: ExitReason::HoistedRangeCheck };
        if self.before.graph[index].ty != Type::Int || !self.before.is_invariant(length) || speculation.failures() > 0 {
            return;
        }
        let Some(index) = self.index(index) else { return };
        let [least, greatest] = self.ends;
        let before = &mut *self.before;
        let [low, high] = match index {
            IndexForm::CounterPlus(offset) => [least, greatest].map(|end| before.apply(BinaryOp::Add, end, offset)),
            IndexForm::CounterMinus(offset) => [least, greatest].map(|end| before.apply(BinaryOp::Sub, end, offset)),
            IndexForm::MinusCounter(offset) => [greatest, least].map(|end| before.apply(BinaryOp::Sub, offset, end)),
        };
        let zero = before.graph.long(0);
        let one = before.graph.long(1);
        let pairs = vec![(zero, low), (before.apply(BinaryOp::Add, high, one), before.widen(length))];
        self.require(pairs, speculation);
        self.before.graph.drop_guard(guard);
    }

    /// Exits unless the body never runs, or each pair is in order and the counter moves properly.
    fn require(&mut self, mut pairs: Vec<(Value, Value)>, speculation: Speculation) {
        let before = &mut *self.before;
        let [zero, one, minus_one, min, max] = [0, 1, -1, i32::MIN, i32::MAX].map(|n| before.graph.long(n.into()));
        if !self.is_proven {
            let step = before.widen(self.counter.step);
            let beyond = before.apply(BinaryOp::Add, self.last, step);
            let rises = self.counter.course.rises();
            pairs.extend(if rises { [(one, step), (beyond, max)] } else { [(step, minus_one), (min, beyond)] });
            self.is_proven = true;
        }
        // A pair that is out of order leaves a negative difference, whose sign survives the `Or`.
        let mut signs = zero;
        for (low, high) in pairs {
            let room = before.apply(BinaryOp::Sub, high, low);
            signs = before.apply(BinaryOp::Or, signs, room);
        }
        let signs = before.emit(Op::Select(Test::Less), Type::Long, &[self.ends[1], self.ends[0], zero, signs]);
        before.guard(Condition::new(Test::NotLess, signs, zero), speculation);
    }
}

impl BeforeLoop<'_> {
    fn widen(&mut self, value: Value) -> Value {
        self.emit(Op::Convert(Conversion::I2L), Type::Long, &[value])
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), Type::Long, &[left, right])
    }
}
