//! Replaces the range checks of a counted loop with tests of its first and last index, made in 64 bits before it.

use super::hoist::Hoister;
use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::*;
use rjit_runtime::code::{BinaryOp, Conversion};

/// A poll costs a larger loop next to nothing.
const MOST_NODES_WITHOUT_POLL: usize = 72;

/// A parameter that moves by `step` towards `limit`, and is tested in every iteration.
#[derive(Clone, Copy)]
pub struct Counter {
    pub value: Value,
    pub first: Value,
    pub step: Value,
    pub limit: Value,
    pub rises: bool,
    /// Whether the body runs for the limit itself.
    pub inclusive: bool,
    /// Where the test has passed.
    body: Block,
}

impl Counter {
    /// The same counter, once later passes have merged values and blocks.
    pub fn find_again(self, graph: &Graph, found: &Loop) -> Option<Counter> {
        let End::Branch(Condition { args, .. }, _) = graph[found.header].end else { return None };
        let [first, step, limit] = [self.first, self.step, self.limit].map(|value| graph.resolve(value));
        let index = graph[found.header].params.iter().position(|&param| param == self.value)?;
        let next = &graph[*graph[*found.latches.first()?].end.args().get(index)?];
        let is_intact = args.contains(&self.value)
            && args.contains(&limit)
            && (graph.is_floating(step) || next.args.contains(&step));
        (is_intact && graph[found.preheader].end.args()[index] == first).then_some(Counter {
            first,
            step,
            limit,
            ..self
        })
    }
}

fn find_counter(hoister: &mut Hoister, cfg: &Cfg) -> Option<Counter> {
    let found = hoister.found;
    let tests = found.blocks.iter().filter(|&&block| found.latches.iter().all(|&latch| cfg.dominates(block, latch)));
    tests.into_iter().find_map(|&block| {
        let graph = &*hoister.graph;
        let End::Branch(Condition { test: Test::Less, args, expected }, targets) = graph[block].end else {
            return None;
        };
        let stays = targets.map(|target| found.blocks.contains(&target));
        let (body, holds) = (targets[usize::from(stays[1])], expected == stays[0]);
        let side =
            args.iter().position(|arg| graph[found.header].params.contains(arg) && graph[*arg].ty == Type::Int)?;
        let (value, limit) = (args[side], args[1 - side]);
        let index = graph[found.header].params.iter().position(|&param| param == value)?;
        let (first, next) = (graph[found.preheader].end.args()[index], graph[found.latches[0]].end.args()[index]);
        let agree = found.latches.iter().all(|&latch| graph[latch].end.args()[index] == next);
        let step = match (graph[next].op, graph[next].args.as_slice()) {
            (Op::Binary(BinaryOp::Add), &[from, step]) if from == value => step,
            (Op::Binary(BinaryOp::Sub), &[from, step]) if from == value => {
                hoister.graph.int(-hoister.graph.integer(step)? as i32)
            }
            _ => return None,
        };
        let counter = Counter { value, first, step, limit, rises: holds == (side == 0), inclusive: !holds, body };
        (stays[0] != stays[1] && agree && hoister.is_invariant(limit) && hoister.is_invariant(step)).then_some(counter)
    })
}

impl Hoister<'_> {
    fn wide(&mut self, value: Value) -> Value {
        self.emit(Op::Convert(Conversion::I2L), Type::Long, &[value])
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), Type::Long, &[left, right])
    }

    /// Exits unless the loop's range is empty or each `(low, high)` is in order.
    fn require(&mut self, range: [Value; 2], pairs: &[(Value, Value)], site: Site) {
        let zero = self.graph.long(0);
        let signs = pairs.iter().fold(zero, |signs, &(low, high)| {
            let room = self.apply(BinaryOp::Sub, high, low);
            self.apply(BinaryOp::Or, signs, room)
        });
        let signs = self.emit(Op::Select(Test::Less, true), Type::Long, &[range[1], range[0], zero, signs]);
        self.emit(Op::Guard(Test::Less, false, site), Type::Void, &[signs, zero]);
    }
}

/// Whether an iteration takes only nanoseconds. A callee need not poll, and may take any time.
fn is_cheap(hoister: &Hoister) -> bool {
    let graph = &*hoister.graph;
    let ops = || hoister.found.blocks.iter().flat_map(|&block| &graph[block].nodes).map(|&value| graph[value].op);
    ops().filter(|&op| op != Op::Removed).count() <= MOST_NODES_WITHOUT_POLL
        && !ops().any(|op| op.is_call() || matches!(op, Op::CallMath(_) | Op::CallRoutine(_)))
}

/// Gives the counter if it is known to move the right way without wrapping.
pub fn run(hoister: &mut Hoister, cfg: &Cfg, innermost: bool) -> Option<Counter> {
    let counter = find_counter(hoister, cfg)?;
    let toward = if counter.rises { 1 } else { -1 };
    let (first, limit, step) = (hoister.wide(counter.first), hoister.wide(counter.limit), hoister.wide(counter.step));
    let [zero, one, short, min, max] =
        [0, 1, toward * i64::from(!counter.inclusive), i32::MIN.into(), i32::MAX.into()].map(|n| hoister.graph.long(n));
    let last = hoister.apply(BinaryOp::Sub, limit, short);
    let range = if counter.rises { [first, last] } else { [last, first] };
    let moves_properly = |hoister: &mut Hoister| {
        let (beyond, minus_one) = (hoister.apply(BinaryOp::Add, last, step), hoister.graph.long(-1));
        if counter.rises { [(one, step), (beyond, max)] } else { [(step, minus_one), (min, beyond)] }
    };
    let mut finite = !counter.inclusive && hoister.graph.integer(counter.step) == Some(toward);
    for &block in hoister.found.blocks.iter().filter(|&&block| cfg.dominates(counter.body, block)) {
        for guard in hoister.graph[block].nodes.clone() {
            let node = &hoister.graph[guard];
            let (Op::Guard(Test::Below, true, site), &[index, length]) = (node.op, node.args.as_slice()) else {
                continue;
            };
            let site = Site { reason: Reason::HoistedRangeCheck, ..site };
            let (op, offset, reversed) = match (hoister.graph[index].op, hoister.graph[index].args.as_slice()) {
                _ if index == counter.value => (BinaryOp::Add, hoister.graph.int(0), false),
                (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[left, right]) if left == counter.value => {
                    (op, right, false)
                }
                (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[left, right]) if right == counter.value => {
                    (op, left, op == BinaryOp::Sub)
                }
                _ => continue,
            };
            if !hoister.is_frequent(block)
                || !hoister.is_invariant(length)
                || !hoister.is_invariant(offset)
                || site.failures() > 0
            {
                continue;
            }
            let (offset, length) = (hoister.wide(offset), hoister.wide(length));
            let [low, high] = match reversed {
                true => [range[1], range[0]].map(|end| hoister.apply(op, offset, end)),
                false => range.map(|end| hoister.apply(op, end, offset)),
            };
            let mut pairs = vec![(zero, low), (hoister.apply(BinaryOp::Add, high, one), length)];
            if !std::mem::replace(&mut finite, true) {
                pairs.extend(moves_properly(hoister));
            }
            hoister.require(range, &pairs, site);
            hoister.graph[guard].op = Op::Removed;
        }
    }
    if !finite && innermost && hoister.site.failures() == 0 {
        let pairs = moves_properly(hoister);
        hoister.require(range, &pairs, hoister.site);
        finite = true;
    }
    let poll =
        hoister.graph[hoister.found.header].nodes.iter().copied().find(|&value| hoister.graph[value].op == Op::Poll);
    if let Some(poll) = poll.filter(|_| finite && innermost && is_cheap(hoister)) {
        hoister.graph[poll].op = Op::Removed;
    }
    finite.then_some(counter)
}
