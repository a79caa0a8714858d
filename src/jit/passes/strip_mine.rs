//! Takes the poll out of a cheap counted loop, by running the loop in strips with a poll before each.
//!
//! ```text
//! for (i = first; i < limit; i += step) { poll; body }
//!
//! i = first;
//! do { poll; end = min(limit, i + n * step); for (; i < end; i += step) body } while (i < limit);
//! ```
//!
//! `n` times the body's cost is within `POLL_BUDGET`. Every other loop polls in each iteration, but for one so short
//! that it needs no poll at all.

use super::counter::Counter;
use crate::jit::ir::cfg::{Cfg, Loop};
use crate::jit::ir::table::POLL_BUDGET;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use rjit_runtime::code::{BinaryOp, Conversion};

/// A whole loop that costs no more is as good as straight code.
const SHORT: i64 = 1024;
/// With fewer iterations to a strip, the body is so costly that its poll does not show.
const SHORTEST_STRIP: u32 = 256;
/// A strip of a multiple of this leaves no remainder when it is unrolled or vectorised.
const ROUND: u32 = 96;

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let mut changed = false;
    for found in Cfg::new(graph).loops() {
        changed |= remove_poll(graph, tuning, &found).is_some();
    }
    graph.resolve_aliases();
    changed
}

fn remove_poll(graph: &mut Graph, tuning: &Tuning, found: &Loop) -> Option<()> {
    let (counter, proof) = Counter::proven(graph, found)?;
    let poll = *graph[found.header].nodes.first().filter(|&&first| graph[first].op == Op::Poll)?;
    let cost = graph.cost_of(&found.blocks);
    let iterations = match most_iterations(graph, counter) {
        Some(most) if most.saturating_mul(cost.into()) <= SHORT => most as u32,
        _ => {
            let length = POLL_BUDGET / cost;
            // The header runs once more for each strip, and an allocation there would not be the same object.
            let is_repeatable =
                |value: Value| graph[value].placement() < Placement::Effect && !graph[value].op.is_allocation();
            if length < SHORTEST_STRIP
                || counter.usual_iterations(graph) < tuning.fewest_stripped
                || !graph.nodes_in(&[found.header]).all(is_repeatable)
            {
                return None;
            }
            let length = (length / ROUND * ROUND).min(tuning.longest_strip);
            graph[proof].args[1] = add_outer_loop(graph, found, counter, poll, length);
            // An inclusive end adds one.
            length + 1
        }
    };
    graph.remove(poll);
    graph.append(found.header, Op::Bounded(iterations), Type::Void, &[]);
    Some(())
}

/// As far as the stamps of the first value and the limit tell. The counter moves by at least one.
fn most_iterations(graph: &Graph, counter: Counter) -> Option<i64> {
    let first = graph[counter.first].stamp;
    let limit = graph[counter.limit].stamp;
    let (low, high) = if counter.course.rises() { (first.low, limit.high) } else { (limit.low, first.high) };
    let step = graph.integer(counter.step).map_or(1, i64::abs);
    Some((i64::from(high) - i64::from(low)).max(0).checked_div(step)? + 1)
}

/// Gives the inner loop's new limit.
fn add_outer_loop(graph: &mut Graph, found: &Loop, counter: Counter, poll: Value, length: u32) -> Value {
    let header = found.header;
    let params = graph[found.header].params.clone();
    let entries = graph[found.preheader].frequency;
    let exits = graph[counter.exit].frequency;
    let [outer, strip_ended, again] = [entries, exits, exits / 100.0].map(|frequency| graph.new_block(frequency));
    let carried: Vec<Value> = params.iter().map(|&it| graph.new_param(outer, graph[it].ty, graph[it].stamp)).collect();
    graph[found.preheader].end = End::Jump(outer, graph[found.preheader].end.args().to_vec());

    // The poll was the header's first node, so its state has nothing of the loop but the parameters.
    Renaming::new(&params, &carried).copy(graph, outer, poll);
    let end = strip_end(graph, outer, counter, carried[counter.index], length);
    graph[outer].end = End::Jump(header, carried);

    // Within a strip the old condition holds too, but the casts that it anchored must now stay where they are.
    if let Some(arm) = graph.arm(counter.body) {
        for value in graph.nodes_in(&Cfg::new(graph).order).collect::<Vec<Value>>() {
            if graph[value].args.contains(&arm) {
                graph.pin(value);
            }
        }
        graph.remove(arm);
    }
    graph[header].end = End::Branch(counter.course.condition(counter.value, end), [counter.body, strip_ended]);
    graph[strip_ended].end = End::Branch(counter.course.condition(counter.value, counter.limit), [again, counter.exit]);
    graph[again].end = End::Jump(outer, params);
    end
}

/// The limit, or the counter's value after `length` more steps if that comes first.
fn strip_end(graph: &mut Graph, block: Block, counter: Counter, start: Value, length: u32) -> Value {
    let (nearer, farther, farthest_back) = if counter.course.rises() {
        (Numeric::Min, Numeric::Max, i32::MIN)
    } else {
        (Numeric::Max, Numeric::Min, i32::MAX)
    };
    let moves_ahead = graph.integer(counter.step).is_some_and(|step| (step > 0) == counter.course.rises());
    let length = graph.long(length.into());
    let farthest_back = graph.long(farthest_back.into());
    let mut emit = |op: Op, args: &[Value]| graph.pure(block, op, Type::Long, args);
    let [start, step, limit] = [start, counter.step, counter.limit].map(|it| emit(Op::Convert(Conversion::I2L), &[it]));
    let span = emit(Op::Binary(BinaryOp::Mul), &[step, length]);
    let mut end = emit(Op::Binary(BinaryOp::Add), &[start, span]);
    // The step's sign is only proven if the loop runs at all. If not, the end must still fit an `int`.
    if !moves_ahead {
        end = emit(Op::Numeric(farther), &[end, farthest_back]);
    }
    end = emit(Op::Numeric(nearer), &[end, limit]);
    graph.pure(block, Op::Convert(Conversion::L2I), Type::Int, &[end])
}
