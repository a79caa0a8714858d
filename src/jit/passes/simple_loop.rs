//! The loops that `unroll` and `vectorise` take, and the faster loop that either puts in front of one.

use super::counter::Counter;
use crate::jit::ir::cfg::Loop;
use crate::jit::ir::*;
use rjit_runtime::code::{BinaryOp, Conversion};

/// An innermost loop of a test and one block, without a poll, whose counter rises and does not wrap.
pub struct SimpleLoop<'a> {
    pub found: &'a Loop,
    pub counter: Counter,
    pub params: Vec<Value>,
    pub nodes: Vec<Value>,
    /// What the body passes to the next iteration.
    pub next: Vec<Value>,
    most_iterations: u32,
}

impl<'a> SimpleLoop<'a> {
    pub fn new(graph: &mut Graph, found: &'a Loop) -> Option<SimpleLoop<'a>> {
        let &[header, body] = found.blocks.as_slice() else { return None };
        let (counter, _) = Counter::proven(graph, found).filter(|(counter, _)| counter.course.rises())?;
        let End::Jump(_, next) = &graph[body].end else { return None };
        let mut most_iterations = None;
        for &value in &graph[header].nodes {
            match graph[value].op {
                Op::Bounded(most) => most_iterations = Some(most),
                Op::Counted(_) | Op::Believe(_) => {}
                _ => return None,
            }
        }
        let is_plain = |node: &Node| {
            let is_barrier = matches!(node.access(), Access::Barrier | Access::Constructs(_));
            node.op != Op::Arm && node.control() != Control::Safepoint && !is_barrier
        };
        let params = graph[header].params.clone();
        let nodes = graph[body].nodes.clone();
        let simple =
            SimpleLoop { found, counter, params, nodes, next: next.clone(), most_iterations: most_iterations? };
        simple.nodes.iter().all(|&value| is_plain(&graph[value])).then_some(simple)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.params.contains(&value) && !self.nodes.contains(&value)
    }

    /// Whether the index is the counter plus something that does not change.
    pub fn follows_counter(&self, graph: &Graph, index: Value) -> bool {
        let follows = |part: Value, rest: Value| self.is_invariant(rest) && self.follows_counter(graph, part);
        match (graph[index].op, graph[index].args.as_slice()) {
            _ if self.is_invariant(index) => false,
            (Op::VouchedIndex, &[index, length]) => follows(index, length),
            (Op::Index, &[index, ..]) => self.follows_counter(graph, index),
            (Op::Binary(BinaryOp::Add), &[left, right]) => follows(left, right) || follows(right, left),
            (Op::Binary(BinaryOp::Sub), &[left, right]) => follows(left, right),
            _ => index == self.counter.value,
        }
    }
}

/// While the counter is below this, so many more iterations are sure to run.
pub fn early_limit(graph: &mut Graph, simple: &SimpleLoop, iterations: usize) -> Value {
    let Counter { limit, step, course, .. } = simple.counter;
    let is_step_known = graph.integer(step).is_some_and(|step| step > 0);
    let [rest, extra, min, max] =
        [iterations as i64 - 1, course.is_inclusive().into(), i32::MIN.into(), i32::MAX.into()].map(|n| graph.long(n));
    let mut emit = |op: Op, args: &[Value]| graph.pure(simple.found.preheader, op, Type::Long, args);
    let [limit, step] = [limit, step].map(|value| emit(Op::Convert(Conversion::I2L), &[value]));
    let end = emit(Op::Binary(BinaryOp::Add), &[limit, extra]);
    let span = emit(Op::Binary(BinaryOp::Mul), &[step, rest]);
    let mut early = emit(Op::Binary(BinaryOp::Sub), &[end, span]);
    // The step is only proven positive if the loop runs at all.
    if !is_step_known {
        early = emit(Op::Numeric(Numeric::Min), &[early, end]);
        early = emit(Op::Numeric(Numeric::Min), &[early, max]);
    }
    early = emit(Op::Numeric(Numeric::Max), &[early, min]);
    graph.pure(simple.found.preheader, Op::Convert(Conversion::L2I), Type::Int, &[early])
}

/// The faster loop. It tests the counter before it starts, and then at the end of its one block.
pub struct Front {
    pub params: Vec<Value>,
    pub body: Block,
    /// Runs after the last iteration.
    pub after: Block,
    rest: Block,
    limit: Value,
}

impl Front {
    /// Each of its iterations stands for `stride` of the loop's.
    pub fn new(graph: &mut Graph, simple: &SimpleLoop, first: Vec<Value>, limit: Value, stride: usize) -> Front {
        let before = simple.found.preheader;
        let header = simple.found.header;
        let outer = graph[before].frequency;
        let inner = graph[header].frequency;
        let [enter, skip, body, after] = [outer, outer / 2.0, inner, outer].map(|frequency| graph.new_block(frequency));
        let mut params = Vec::new();
        for (&value, &param) in first.iter().zip(&simple.params) {
            let ty = graph[value].ty;
            params.push(graph.new_param(body, ty, if ty == graph[param].ty { graph[param].stamp } else { Stamp::ANY }));
        }
        graph.append(body, Op::Bounded(simple.most_iterations / stride as u32), Type::Void, &[]);
        // The loop that finishes keeps one way in.
        let rest = graph.new_block(outer);
        let carried = simple.params.iter().map(|&it| graph.new_param(rest, graph[it].ty, graph[it].stamp)).collect();
        graph[rest].end = End::Jump(header, carried);
        graph[skip].end = End::Jump(rest, graph[before].end.args().to_vec());
        graph[before].end = End::Branch(Condition::new(Test::Less, simple.counter.first, limit), [enter, skip]);
        graph[enter].end = End::Jump(body, first);
        Front { params, body, after, rest, limit }
    }

    /// `next` goes to the next iteration, and `done` to the loop that finishes.
    pub fn close(self, graph: &mut Graph, simple: &SimpleLoop, next: Vec<Value>, done: Vec<Value>) {
        let again = graph.new_block(graph[self.body].frequency);
        let goes_on = Condition::new(Test::Less, next[simple.counter.index], self.limit);
        graph[self.body].end = End::Branch(goes_on, [again, self.after]);
        graph[again].end = End::Jump(self.body, next);
        graph[self.after].end = End::Jump(self.rest, done);
    }
}
