//! Turns a branch that only chooses between values into a `Select`, where it would be hard to predict.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

/// Below this share for either arm, the branch predicts well enough.
const UNPREDICTABLE: f32 = 0.2;

pub fn run(graph: &mut Graph) -> bool {
    let mut changed = false;
    for block in Cfg::new(graph).order {
        let End::Branch(Condition { test, args: [left, right], expected }, arms) = graph[block].end else { continue };
        let (End::Jump(join, then), End::Jump(other, otherwise)) =
            (graph[arms[0]].end.clone(), graph[arms[1]].end.clone())
        else {
            continue;
        };
        let work: Vec<Value> = arms.iter().flat_map(|&arm| graph[arm].nodes.iter().copied()).collect();
        let differing = || then.iter().zip(&otherwise).filter(|(a, b)| a != b);
        let is_cheap =
            |&value: &Value| graph[value].op.is_always_safe() && matches!(graph[value].ty, Type::Int | Type::Long);
        let is_constant =
            work.is_empty() && differing().all(|(&a, &b)| graph.integer(a).is_some() && graph.integer(b).is_some());
        let (first, second) = (graph[arms[0]].frequency, graph[arms[1]].frequency);
        let pays = is_constant || first.min(second) > UNPREDICTABLE * (first + second);
        let floats = differing().any(|(&a, _)| matches!(graph[a].ty, Type::Float | Type::Double));
        if join != other || work.len() > 3 || !work.iter().all(is_cheap) || differing().count() > 2 || floats || !pays {
            continue;
        }
        graph[block].nodes.extend(work);
        let mut choose = |(&a, &b): (&Value, &Value)| match (graph[a].ty, graph.integer(a), graph.integer(b)) {
            _ if a == b => a,
            (Type::Int, Some(first @ (0 | 1)), Some(0 | 1)) => {
                graph.append(block, Op::Test(test, expected == (first == 1)), Type::Int, &[left, right], None)
            }
            (ty, ..) => graph.append(block, Op::Select(test, expected), ty, &[left, right, a, b], None),
        };
        let chosen = then.iter().zip(&otherwise).map(&mut choose).collect();
        graph[block].end = End::Jump(join, chosen);
        changed = true;
    }
    changed
}
