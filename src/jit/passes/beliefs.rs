//! For `--check-beliefs`: tests each stamp where its value is made, and each array access before it is.
//!
//! The beliefs that leave no trace in the graph were given nodes when they were acted on: `Passes` for a removed check,
//! and `Holds` for a removed load.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::size_shift;

pub fn run(graph: &mut Graph) -> bool {
    for block in Cfg::new(graph).order {
        let mut nodes = std::mem::take(&mut graph[block].nodes).into_iter().peekable();
        if let Some(arm) = nodes.next_if(|&first| graph[first].op == Op::Arm) {
            graph[block].nodes.push(arm);
        }
        for param in graph[block].params.clone() {
            test_stamp(graph, block, param);
        }
        while let Some(value) = nodes.next() {
            test_access(graph, block, value);
            graph[block].nodes.push(value);
            if let Some(barrier) = nodes.next_if(|&next| graph[next].op == Op::MarkCard) {
                graph[block].nodes.push(barrier);
            }
            test_stamp(graph, block, value);
        }
    }
    true
}

fn believe(graph: &mut Graph, block: Block, about: Value, belief: Belief, args: &[Value]) {
    let node = graph.append(block, Op::Believe(belief), Type::Void, args);
    graph[node].position = graph[about].position;
}

fn test_stamp(graph: &mut Graph, block: Block, value: Value) {
    let Node { op, ty, stamp, ref args, .. } = graph[value];
    // An allocation sets its class itself, a class id has its object's bound, and a cast repeats its operand's stamp.
    let tested = match op {
        Op::New(_) | Op::NewArray(_) | Op::ClassOf => return,
        _ if op.is_cast() => graph[args[0]].stamp,
        _ => Stamp::ANY,
    };
    let mut beliefs = Vec::new();
    if stamp.zero == Zero::Never && !tested.is_non_zero() {
        beliefs.push(Belief::NonZero);
    }
    if stamp.zero == Zero::Always && ty == Type::Ref {
        beliefs.push(Belief::Null);
    }
    if let Some(bound) = stamp.bound.filter(|&bound| ty == Type::Ref && !tested.is_within(bound)) {
        beliefs.push(Belief::Within(bound));
    }
    // `test_access` does more for an index.
    if stamp.has_range() && !matches!(op, Op::Index | Op::VouchedIndex) {
        beliefs.push(Belief::Range(stamp.low, stamp.high));
    }
    for belief in beliefs {
        believe(graph, block, value, belief, &[value]);
    }
}

fn test_access(graph: &mut Graph, block: Block, access: Value) {
    let Node { op, ty, args, .. } = graph[access].clone();
    let (Op::LoadElement(element, beyond) | Op::StoreElement(element, beyond)) = op else { return };
    let is_vector = matches!(args.get(2).map_or(ty, |&stored| graph[stored].ty), Type::Vector(_));
    let other_lanes = if is_vector { (16 >> size_shift(element)) - 1 } else { 0 };
    believe(graph, block, access, Belief::HasElements(beyond + other_lanes), &args[..2]);
    if let (BasicType::Reference, Some(&stored)) = (element, args.get(2)) {
        believe(graph, block, access, Belief::Storable, &[args[0], stored]);
    }
}
