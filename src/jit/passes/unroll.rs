//! Puts a faster loop in front of a small counted one, which is left to finish the last iterations.
//!
//! The faster loop runs several copies of the body for each test of the counter, on vectors where that is possible.

use super::range_checks::Counter;
use super::vectorise::Vectoriser;
use crate::jit::ir::cfg::Loop;
use crate::jit::ir::*;
use rjit_runtime::code::{BinaryOp, Conversion};
use rustc_hash::FxHashMap;

/// The nodes that the copies may have in all.
const BUDGET: usize = 72;
const MOST_COPIES: usize = 4;
/// A loop whose profile shows fewer iterations would mostly run its remainder.
const FEWEST_ITERATIONS: f32 = 10.0;

/// An innermost loop of a test and one block, whose counter rises without wrapping.
pub struct Simple<'a> {
    pub found: &'a Loop,
    pub counter: Counter,
    pub params: Vec<Value>,
    pub nodes: Vec<Value>,
    /// What the body passes to the next iteration.
    pub next: Vec<Value>,
}

impl Simple<'_> {
    pub fn is_invariant(&self, value: Value) -> bool {
        !self.params.contains(&value) && !self.nodes.contains(&value)
    }

    /// Whether the index is the counter plus something that does not change.
    pub fn follows_counter(&self, graph: &Graph, index: Value) -> bool {
        let follows = |part, rest| self.follows_counter(graph, part) && self.is_invariant(rest);
        match (graph[index].op, graph[index].args.as_slice()) {
            _ if self.is_invariant(index) => false,
            (Op::Binary(BinaryOp::Add), &[left, right]) => follows(left, right) || follows(right, left),
            (Op::Binary(BinaryOp::Sub), &[left, right]) => follows(left, right),
            _ => index == self.counter.value,
        }
    }
}

/// From the values of the loop to those of one copy.
#[derive(Default)]
pub struct Copy(pub FxHashMap<Value, Value>);

impl Copy {
    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn state(&self, graph: &mut Graph, state: StateId) -> StateId {
        let mut copy = graph[state].clone();
        copy.registers.iter_mut().for_each(|(_, value)| *value = self.of(*value));
        copy.fields.iter_mut().for_each(|field| field.value = self.of(field.value));
        copy.caller = copy.caller.map(|caller| self.state(graph, caller));
        graph.new_state(copy)
    }

    pub fn node(&mut self, graph: &mut Graph, block: Block, value: Value) -> Value {
        let Node { op, ty, args, state } = graph[value].clone();
        let args: Values = args.iter().map(|&arg| self.of(arg)).collect();
        let state = state.map(|state| self.state(graph, state));
        let copy = graph.append(block, op, ty, &args, state);
        self.0.insert(value, copy);
        copy
    }
}

pub fn run(graph: &mut Graph, found: &Loop, counter: Counter) -> Option<()> {
    let &[header, body] = found.blocks.as_slice() else { return None };
    let (End::Branch(_, arms), End::Jump(_, next)) = (&graph[header].end, &graph[body].end) else { return None };
    let leaves = arms.iter().find(|&&arm| arm != body).map_or(0.0, |&arm| graph[arm].frequency);
    let (params, nodes, next) = (graph[header].params.clone(), graph[body].nodes.clone(), next.clone());
    let copies = (BUDGET / nodes.len().max(1)).min(MOST_COPIES);
    let is_plain = |&value: &Value| !graph[value].op.is_safepoint() && !graph[value].op.clobbers_memory();
    if !graph[header].nodes.is_empty()
        || !counter.rises
        || !nodes.iter().all(is_plain)
        || graph[body].frequency < FEWEST_ITERATIONS * leaves
    {
        return None;
    }
    let simple = Simple { found, counter, params, nodes, next };
    if let Some(vectoriser) = Vectoriser::new(graph, &simple) {
        vectoriser.build(graph, copies.clamp(1, 2));
    } else if copies > 1 {
        let (limit, first) = (early_limit(graph, &simple, copies), graph[found.preheader].end.args().to_vec());
        let front = Front::new(graph, &simple, first, limit);
        let next = unroll(graph, &simple, &front, copies);
        front.close(graph, &simple, next.clone(), next);
    }
    Some(())
}

/// While the counter is below this, so many more iterations are sure to run.
pub fn early_limit(graph: &mut Graph, simple: &Simple, iterations: usize) -> Value {
    let Counter { limit, step, inclusive, .. } = simple.counter;
    let [rest, extra, min, max] =
        [iterations as i64 - 1, inclusive.into(), i32::MIN.into(), i32::MAX.into()].map(|n| graph.long(n));
    let mut emit = |op, args: &[Value]| graph.pure(simple.found.preheader, op, Type::Long, args);
    let [limit, step] = [limit, step].map(|value| emit(Op::Convert(Conversion::I2L), &[value]));
    let (end, span) =
        (emit(Op::Binary(BinaryOp::Add), &[limit, extra]), emit(Op::Binary(BinaryOp::Mul), &[step, rest]));
    let early = emit(Op::Binary(BinaryOp::Sub), &[end, span]);
    // The step is only known to be positive if the loop runs at all.
    let bounds = [(Intrinsic::Min, end), (Intrinsic::Min, max), (Intrinsic::Max, min)];
    let early = bounds.into_iter().fold(early, |early, (clamp, bound)| emit(Op::Intrinsic(clamp), &[early, bound]));
    graph.pure(simple.found.preheader, Op::Convert(Conversion::L2I), Type::Int, &[early])
}

/// The faster loop. It tests the counter before it starts, and then at the end of its one block.
pub struct Front {
    pub params: Vec<Value>,
    pub body: Block,
    /// Runs after the last iteration.
    pub after: Block,
    limit: Value,
}

impl Front {
    pub fn new(graph: &mut Graph, simple: &Simple, first: Vec<Value>, limit: Value) -> Front {
        let (before, header) = (simple.found.preheader, simple.found.header);
        let (outer, inner) = (graph[before].frequency, graph[header].frequency);
        let [enter, skip, body, after] = [outer, outer / 2.0, inner, outer].map(|frequency| graph.new_block(frequency));
        let params = first.iter().map(|&value| graph.new_param(body, graph[value].ty)).collect();
        let condition = Condition { test: Test::Less, args: [simple.counter.first, limit], expected: true };
        graph[skip].end = std::mem::replace(&mut graph[before].end, End::Branch(condition, [enter, skip]));
        graph[enter].end = End::Jump(body, first);
        Front { params, body, after, limit }
    }

    /// `next` goes to the next iteration, and `done` to the loop that finishes.
    pub fn close(self, graph: &mut Graph, simple: &Simple, next: Vec<Value>, done: Vec<Value>) {
        let counter = simple.params.iter().zip(&next).find(|(param, _)| **param == simple.counter.value);
        let counter = *counter.expect("the counter is a parameter").1;
        let again = graph.new_block(graph[self.body].frequency);
        graph[self.body].end = End::Branch(
            Condition { test: Test::Less, args: [counter, self.limit], expected: true },
            [again, self.after],
        );
        graph[again].end = End::Jump(self.body, next);
        graph[self.after].end = End::Jump(simple.found.header, done);
    }
}

fn unroll(graph: &mut Graph, simple: &Simple, front: &Front, copies: usize) -> Vec<Value> {
    let (mut carried, mut first) = (front.params.clone(), Copy::default());
    let step = graph.integer(simple.counter.step).filter(|&step| step < 1 << 10);
    for round in 0..copies {
        let mut copy = Copy(simple.params.iter().copied().zip(carried).collect());
        for &value in &simple.nodes {
            let node = copy.node(graph, front.body, value);
            // Both indexes are within an array, so they differ by exactly the steps.
            if let (Op::LoadElement(_) | Op::StoreElement(_), Some(step), 1..) = (graph[value].op, step, round)
                && simple.follows_counter(graph, graph[value].args[1])
            {
                let beyond = graph.int(step as i32 * round as i32);
                graph[node].args[1] = first.of(graph[value].args[1]);
                graph[node].args.push(beyond);
            }
        }
        carried = simple.next.iter().map(|&value| copy.of(value)).collect();
        if round == 0 {
            first = copy;
        }
    }
    carried
}
