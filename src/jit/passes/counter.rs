//! Recognises the counter of a loop.

use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::*;
use rjit_runtime::code::BinaryOp;

/// A parameter that moves by `step`, and is tested against `limit` in every iteration. Both come from before the loop.
#[derive(Clone, Copy)]
pub struct Counter {
    pub value: Value,
    /// Its place among the header's parameters.
    pub index: usize,
    pub first: Value,
    pub step: Value,
    pub limit: Value,
    pub course: Course,
    /// The targets of the test, inside and outside the loop.
    pub body: Block,
    pub exit: Block,
}

impl Course {
    pub fn rises(self) -> bool {
        matches!(self, Course::Below | Course::UpTo)
    }

    /// Whether the body runs for the limit itself.
    pub fn is_inclusive(self) -> bool {
        matches!(self, Course::UpTo | Course::DownTo)
    }

    /// What holds while the loop goes on.
    pub fn condition(self, counter: Value, limit: Value) -> Condition {
        match self {
            Course::Below => Condition::new(Test::Less, counter, limit),
            Course::UpTo => Condition::new(Test::NotLess, limit, counter),
            Course::Above => Condition::new(Test::Less, limit, counter),
            Course::DownTo => Condition::new(Test::NotLess, counter, limit),
        }
    }
}

impl Counter {
    pub fn find(graph: &mut Graph, cfg: &Cfg, found: &Loop) -> Option<Counter> {
        let runs_always = |&&block: &&Block| found.latches.iter().all(|&latch| cfg.dominates(block, latch));
        found.blocks.iter().filter(runs_always).find_map(|&test| Counter::tested_in(graph, found, test))
    }

    /// A counter that is tested in the header, with the `Counted` node that says that it does not wrap.
    pub fn proven(graph: &mut Graph, found: &Loop) -> Option<(Counter, Value)> {
        let counter = Counter::tested_in(graph, found, found.header)?;
        let is_proof = |&&value: &&Value| {
            graph[value].op == Op::Counted(counter.course) && *graph[value].args == [counter.value, counter.limit]
        };
        Some((counter, *graph[found.header].nodes.iter().find(is_proof)?))
    }

    fn tested_in(graph: &mut Graph, found: &Loop, test: Block) -> Option<Counter> {
        let End::Branch(condition, [then, otherwise]) = graph[test].end else { return None };
        let (goes_on, body, exit) = match [then, otherwise].map(|target| found.blocks.contains(&target)) {
            [true, false] => (condition, then, otherwise),
            [false, true] => (!condition, otherwise, then),
            _ => return None,
        };
        let params = &graph[found.header].params;
        let [left, right] = goes_on.args;
        let (value, limit) = if params.contains(&left) { (left, right) } else { (right, left) };
        let index = params.iter().position(|&param| param == value && graph[param].ty == Type::Int)?;
        let courses = [Course::Below, Course::UpTo, Course::Above, Course::DownTo];
        let course = courses.into_iter().find(|course| course.condition(value, limit) == goes_on)?;
        let passed = |from: Block| graph[from].end.args()[index];
        let first = passed(found.preheader);
        let next = passed(found.latches[0]);
        if found.latches.iter().any(|&latch| passed(latch) != next) {
            return None;
        }
        let step = match (graph[next].op, graph[next].args.as_slice()) {
            (Op::Binary(BinaryOp::Add), &[from, step]) if from == value => step,
            (Op::Binary(BinaryOp::Sub), &[from, step]) if from == value => graph.int(-graph.integer(step)? as i32),
            _ => return None,
        };
        let is_inside = |value: Value| {
            found
                .blocks
                .iter()
                .any(|&block| graph[block].params.contains(&value) || graph[block].nodes.contains(&value))
        };
        let counter = Counter { value, index, first, step, limit, course, body, exit };
        (!is_inside(limit) && !is_inside(step)).then_some(counter)
    }

    /// The iterations for each time that the test ends the loop, as far as the profile tells.
    pub fn usual_iterations(&self, graph: &Graph) -> f32 {
        graph[self.body].frequency / graph[self.exit].frequency.max(f32::MIN_POSITIVE)
    }
}
