//! Replaces the range checks of a counted loop with tests of its first and last index, made in 64 bits before it.
//!
//! If the counter moves towards its limit and does not wrap, then in the loop's body it lies between its first value and
//! the last that passes the test. An index that is the counter plus or minus something fixed lies between its values
//! for those two, and if both are in the array, so is each between.

use super::counter::Counter;
use super::loops::Entry;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::{Reason, Site};
use rjit_runtime::code::{BinaryOp, Conversion};

/// How an index follows from the counter.
#[derive(Clone, Copy)]
enum Index {
    CounterPlus(Value),
    CounterMinus(Value),
    MinusCounter(Value),
}

struct Range<'a, 'g> {
    entry: &'a mut Entry<'g>,
    counter: Counter,
    /// The least and the greatest value of the counter in the body. The body never runs if they are out of order.
    ends: [Value; 2],
    last: Value,
    is_proven: bool,
}

pub fn run(entry: &mut Entry, cfg: &Cfg, is_innermost: bool) {
    let Some(counter) = Counter::find(entry.graph, cfg, entry.found) else { return };
    let mut range = Range::new(entry, counter);
    for &block in range.entry.found.blocks.iter().filter(|&&block| cfg.dominates(counter.body, block)) {
        if range.entry.is_frequent(block) {
            range.entry.graph[block].nodes.clone().into_iter().for_each(|value| range.replace_check(value));
        }
    }
    // Strip mining and unrolling need the proof too.
    if !range.is_proven && is_innermost && range.entry.site.failures() == 0 {
        range.require(Vec::new(), range.entry.site);
    }
    if range.is_proven && is_innermost {
        let args = [counter.value, counter.limit];
        entry.graph.append(entry.found.header, Op::Counted(counter.course), Type::Void, &args);
    }
}

impl<'a, 'g> Range<'a, 'g> {
    fn new(entry: &'a mut Entry<'g>, counter: Counter) -> Range<'a, 'g> {
        let toward = if counter.course.rises() { 1 } else { -1 };
        let short = entry.graph.long(if counter.course.is_inclusive() { 0 } else { toward });
        let [first, limit] = [counter.first, counter.limit].map(|value| entry.widen(value));
        let last = entry.apply(BinaryOp::Sub, limit, short);
        let ends = if counter.course.rises() { [first, last] } else { [last, first] };
        // A counter that takes each value in turn reaches an exclusive limit before it can wrap.
        let is_proven = !counter.course.is_inclusive() && entry.graph.integer(counter.step) == Some(toward);
        Range { entry, counter, ends, last, is_proven }
    }

    fn index(&mut self, index: Value) -> Option<Index> {
        let (node, counter) = (&self.entry.graph[index], self.counter.value);
        let (form, offset): (fn(Value) -> Index, Value) = match (node.op, node.args.as_slice()) {
            _ if index == counter => (Index::CounterPlus, self.entry.graph.int(0)),
            (Op::Binary(BinaryOp::Add), &[left, right]) if left == counter => (Index::CounterPlus, right),
            (Op::Binary(BinaryOp::Add), &[left, right]) if right == counter => (Index::CounterPlus, left),
            (Op::Binary(BinaryOp::Sub), &[left, right]) if left == counter => (Index::CounterMinus, right),
            (Op::Binary(BinaryOp::Sub), &[left, right]) if right == counter => (Index::MinusCounter, left),
            _ => return None,
        };
        self.entry.is_invariant(offset).then(|| form(self.entry.widen(offset)))
    }

    fn replace_check(&mut self, guard: Value) {
        let node = &self.entry.graph[guard];
        let (Op::Guard(Test::Below, _), &[index, length]) = (node.op, node.args.as_slice()) else { return };
        let site = Site { position: node.position, reason: Reason::HoistedRangeCheck };
        if self.entry.graph[index].ty != Type::Int || !self.entry.is_invariant(length) || site.failures() > 0 {
            return;
        }
        let Some(index) = self.index(index) else { return };
        let ([least, greatest], entry) = (self.ends, &mut *self.entry);
        let [low, high] = match index {
            Index::CounterPlus(offset) => [least, greatest].map(|end| entry.apply(BinaryOp::Add, end, offset)),
            Index::CounterMinus(offset) => [least, greatest].map(|end| entry.apply(BinaryOp::Sub, end, offset)),
            Index::MinusCounter(offset) => [greatest, least].map(|end| entry.apply(BinaryOp::Sub, offset, end)),
        };
        let (zero, one) = (entry.graph.long(0), entry.graph.long(1));
        let pairs = vec![(zero, low), (entry.apply(BinaryOp::Add, high, one), entry.widen(length))];
        self.require(pairs, site);
        self.entry.graph.drop_guard(guard);
    }

    /// Exits unless the body never runs, or each pair is in order and the counter moves properly.
    fn require(&mut self, mut pairs: Vec<(Value, Value)>, site: Site) {
        let entry = &mut *self.entry;
        let [zero, one, minus_one, min, max] = [0, 1, -1, i32::MIN, i32::MAX].map(|n| entry.graph.long(n.into()));
        if !self.is_proven {
            let step = entry.widen(self.counter.step);
            let beyond = entry.apply(BinaryOp::Add, self.last, step);
            let rises = self.counter.course.rises();
            pairs.extend(if rises { [(one, step), (beyond, max)] } else { [(step, minus_one), (min, beyond)] });
            self.is_proven = true;
        }
        // A pair that is out of order leaves a negative difference, whose sign survives the `Or`.
        let mut signs = zero;
        for (low, high) in pairs {
            let room = entry.apply(BinaryOp::Sub, high, low);
            signs = entry.apply(BinaryOp::Or, signs, room);
        }
        let signs = entry.emit(Op::Select(Test::Less), Type::Long, &[self.ends[1], self.ends[0], zero, signs]);
        entry.guard(Condition::new(Test::NotLess, signs, zero), site);
    }
}

impl Entry<'_> {
    fn widen(&mut self, value: Value) -> Value {
        self.emit(Op::Convert(Conversion::I2L), Type::Long, &[value])
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), Type::Long, &[left, right])
    }
}
