//! Puts a faster loop in front of a small counted one, which is left to finish the last iterations.
//!
//! The faster loop runs several copies of the body for each test of the counter, on vectors where that is possible. It
//! only runs while all those iterations are sure to, so it does just what they would have done.

use super::counter::Counter;
use super::vectorise::Vectoriser;
use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use rjit_runtime::code::{BinaryOp, Conversion};

/// A larger step might put an element's distance from the first copy's beyond a 32-bit offset.
const LONGEST_STEP: i64 = 1 << 10;

/// An innermost loop of a test and one block, without a poll, whose counter rises and does not wrap.
pub struct Simple<'a> {
    pub found: &'a Loop,
    pub counter: Counter,
    pub params: Vec<Value>,
    pub nodes: Vec<Value>,
    /// What the body passes to the next iteration.
    pub next: Vec<Value>,
    most_iterations: u32,
}

impl<'a> Simple<'a> {
    fn new(graph: &mut Graph, found: &'a Loop) -> Option<Simple<'a>> {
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
        let (params, nodes) = (graph[header].params.clone(), graph[body].nodes.clone());
        let simple = Simple { found, counter, params, nodes, next: next.clone(), most_iterations: most_iterations? };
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

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let mut changed = false;
    for found in Cfg::new(graph).loops() {
        let Some(simple) = Simple::new(graph, &found) else { continue };
        // A loop with few iterations would mostly run its remainder.
        if simple.counter.usual_iterations(graph) < tuning.fewest_unrolled {
            continue;
        }
        let size = simple.nodes.iter().filter(|&&value| graph[value].cost() > 0).count();
        let copies = (tuning.unrolling_budget / size.max(1)).min(tuning.most_copies);
        if let Some(vectoriser) = Vectoriser::new(graph, &simple) {
            vectoriser.build(graph, (copies / 2).max(copies.clamp(1, 2)));
            changed = true;
        } else if copies > 1 {
            let (limit, first) = (early_limit(graph, &simple, copies), graph[found.preheader].end.args().to_vec());
            let front = Front::new(graph, &simple, first, limit, copies);
            let next = unroll(graph, &simple, &front, copies);
            front.close(graph, &simple, next.clone(), next);
            changed = true;
        }
    }
    changed
}

/// While the counter is below this, so many more iterations are sure to run.
pub fn early_limit(graph: &mut Graph, simple: &Simple, iterations: usize) -> Value {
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
        early = emit(Op::Intrinsic(Intrinsic::Min), &[early, end]);
        early = emit(Op::Intrinsic(Intrinsic::Min), &[early, max]);
    }
    early = emit(Op::Intrinsic(Intrinsic::Max), &[early, min]);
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
    pub fn new(graph: &mut Graph, simple: &Simple, first: Vec<Value>, limit: Value, stride: usize) -> Front {
        let (before, header) = (simple.found.preheader, simple.found.header);
        let (outer, inner) = (graph[before].frequency, graph[header].frequency);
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
    pub fn close(self, graph: &mut Graph, simple: &Simple, next: Vec<Value>, done: Vec<Value>) {
        let again = graph.new_block(graph[self.body].frequency);
        let goes_on = Condition::new(Test::Less, next[simple.counter.index], self.limit);
        graph[self.body].end = End::Branch(goes_on, [again, self.after]);
        graph[again].end = End::Jump(self.body, next);
        graph[self.after].end = End::Jump(self.rest, done);
    }
}

/// Gives what the last copy passes on.
fn unroll(graph: &mut Graph, simple: &Simple, front: &Front, copies: usize) -> Vec<Value> {
    let (mut carried, mut first) = (front.params.clone(), Renaming::default());
    let step = graph.integer(simple.counter.step).filter(|step| (1..LONGEST_STEP).contains(step));
    for round in 0..copies as u32 {
        let mut renaming = Renaming::new(&simple.params, &carried);
        for &value in &simple.nodes {
            let copy = renaming.copy(graph, front.body, value);
            let Some(step) = step.filter(|_| round > 0) else { continue };
            let beyond = match graph[value].op {
                Op::LoadElement(ty, _) => Op::LoadElement(ty, step as u32 * round),
                Op::StoreElement(ty, _) => Op::StoreElement(ty, step as u32 * round),
                _ => continue,
            };
            // Both indexes are within the same array, so neither has wrapped, and they differ by exactly the steps.
            let (array, index) = (graph[value].args[0], graph[value].args[1]);
            if simple.is_invariant(array) && simple.follows_counter(graph, index) {
                graph[copy].op = beyond;
                graph[copy].args[1] = first.of(index);
            }
        }
        carried = simple.next.iter().map(|&value| renaming.of(value)).collect();
        if round == 0 {
            first = renaming;
        }
    }
    carried
}
