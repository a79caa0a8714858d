//! Puts a faster loop in front of a small counted one, which is left to finish the last iterations.
//!
//! The faster loop runs several copies of the body for each test of the counter, on vectors where that is possible. It
//! only runs while all those iterations are sure to, so it does just what they would have done.

use super::simple_loop::{Front, SimpleLoop, early_limit};
use super::vectorise::Vectoriser;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;

/// A larger step might put an element's distance from the first copy's beyond a 32-bit offset.
const LONGEST_STEP: i64 = 1 << 10;

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let mut changed = false;
    for found in Cfg::new(graph).loops() {
        let Some(simple) = SimpleLoop::new(graph, &found) else { continue };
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
            let limit = early_limit(graph, &simple, copies);
            let first = graph[found.preheader].end.args().to_vec();
            let front = Front::new(graph, &simple, first, limit, copies);
            let next = unroll(graph, &simple, &front, copies);
            front.close(graph, &simple, next.clone(), next);
            changed = true;
        }
    }
    changed
}

/// Gives what the last copy passes on.
fn unroll(graph: &mut Graph, simple: &SimpleLoop, front: &Front, copies: usize) -> Vec<Value> {
    let mut carried = front.params.clone();
    let mut first = Renaming::default();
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
            let array = graph[value].args[0];
            let index = graph[value].args[1];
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
