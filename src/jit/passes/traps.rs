//! Leaves null checks to the accesses, which trap. Their states then need no values, since they only serve a stack trace.
//!
//! That is for a guard whose reason is `NullPointer`: it stands where its instruction does, and no frame has a handler, so
//! its failure ends the compiled frame. It comes after all that moves guards, or that allocates by their states.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::ExitReason;
use cranelift_entity::SecondaryMap;

/// Cranelift has so many codes to tell traps apart. The guards that run most often get them.
pub const MOST_TRAPS: usize = 240;

pub fn run(graph: &mut Graph) -> bool {
    let mut blocks = Cfg::new(graph).order;
    blocks.sort_by(|&a, &b| graph[b].frequency.total_cmp(&graph[a].frequency));
    let mut trimmed = graph.by_state(None);
    let mut count = 0;
    for guard in graph.nodes_in(&blocks).collect::<Vec<Value>>() {
        let Node { op: Op::Guard(test, ExitReason::NullPointer), state: Some(state), ref args, .. } = graph[guard]
        else {
            continue;
        };
        let is_null_check =
            test == Test::NotEqual && graph[args[0]].ty == Type::Ref && graph.integer(args[1]).is_some();
        if is_null_check && count < MOST_TRAPS {
            graph[guard].state = Some(trim(graph, state, &mut trimmed));
            count += 1;
        } else {
            graph[guard].op = Op::Guard(test, ExitReason::NullCheck);
        }
    }
    count > 0
}

/// The same frames without their values, which is enough for a stack trace.
fn trim(graph: &mut Graph, state: StateId, trimmed: &mut SecondaryMap<StateId, Option<StateId>>) -> StateId {
    if let Some(known) = trimmed[state] {
        return known;
    }
    let State { position, caller, .. } = graph[state];
    let caller = caller.map(|caller| trim(graph, caller, trimmed));
    let bare = graph.new_state(State { position, caller, registers: Vec::new(), fields: Vec::new() });
    trimmed[state] = Some(bare);
    bare
}
