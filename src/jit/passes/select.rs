//! Turns a branch that only chooses between values into a `Select`, where it would be hard to predict.
//!
//! Both arms then run. That is sound for free operations: one that needs the branch's condition has the arm's anchor
//! among its operands' operands, and an anchor is not free.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;

const MOST_WORK: usize = 3;
const MOST_CHOICES: usize = 2;
/// Of one operation that may run in vain.
const HIGHEST_COST: u32 = 2;

pub fn run(graph: &mut Graph, tuning: &Tuning) -> bool {
    let mut changed = false;
    for block in Cfg::new(graph).order {
        changed |= convert(graph, tuning, block).is_some();
    }
    changed
}

fn convert(graph: &mut Graph, tuning: &Tuning, block: Block) -> Option<()> {
    let End::Branch(condition, arms) = graph[block].end else { return None };
    let [End::Jump(join, then), End::Jump(other, otherwise)] = arms.map(|arm| graph[arm].end.clone()) else {
        return None;
    };
    // What is believed in one arm need not hold in the other, so it goes untested.
    let is_work = |op: Op| !op.is_self_check() && op != Op::Checkpoint;
    let work: Vec<Value> = graph.nodes_in(&arms).filter(|&value| is_work(graph[value].op)).collect();
    let choices = || then.iter().zip(&otherwise).filter(|(a, b)| a != b);
    let is_cheap = |&value: &Value| {
        let node = &graph[value];
        node.placement() == Placement::Free && node.cost() <= HIGHEST_COST && matches!(node.ty, Type::Int | Type::Long)
    };
    let is_possible = join == other
        && work.len() <= MOST_WORK
        && work.iter().all(is_cheap)
        && choices().count() <= MOST_CHOICES
        && choices().all(|(&a, _)| !graph[a].ty.is_float() && !matches!(graph[a].ty, Type::Vector(_)));
    let is_constant =
        work.is_empty() && choices().all(|(&a, &b)| graph.integer(a).is_some() && graph.integer(b).is_some());
    let [first, second] = arms.map(|arm| graph[arm].frequency);
    if !is_possible || !is_constant && first.min(second) <= tuning.unpredictable * (first + second) {
        return None;
    }
    graph[block].nodes.extend(work);
    let mut chosen = Vec::new();
    for ((param, &a), &b) in graph[join].params.clone().into_iter().zip(&then).zip(&otherwise) {
        chosen.push(choose(graph, block, condition, [a, b], graph[param].stamp));
    }
    graph[block].end = End::Jump(join, chosen);
    Some(())
}

/// Both values have the stamp.
fn choose(graph: &mut Graph, block: Block, condition: Condition, [a, b]: [Value; 2], stamp: Stamp) -> Value {
    let [left, right] = condition.args;
    match (graph[a].ty, graph[a].op, graph[b].op) {
        _ if a == b => a,
        (Type::Int, Op::Const(1), Op::Const(0)) => {
            graph.append(block, Op::Test(condition.test), Type::Int, &[left, right])
        }
        (Type::Int, Op::Const(0), Op::Const(1)) => {
            graph.append(block, Op::Test(!condition.test), Type::Int, &[left, right])
        }
        (ty, ..) => {
            let select = graph.append(block, Op::Select(condition.test), ty, &[left, right, a, b]);
            graph[select].stamp = stamp;
            select
        }
    }
}
