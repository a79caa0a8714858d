//! Removes what nothing needs.

use super::simplify::retain_params;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let mut param_of = vec![None; graph.nodes.len()];
    let mut pending = Vec::new();
    let calls =
        cfg.order.iter().flat_map(|&block| &graph[block].nodes).any(|&value| matches!(graph[value].op, Op::Call(_)));
    for &block in &cfg.order {
        let data = &graph[block];
        data.params.iter().enumerate().for_each(|(index, param)| param_of[param.index()] = Some((block, index)));
        // A method that calls nothing fits in the reserve.
        let stays = |op: Op| matches!(op.effect(), Effect::Control | Effect::Writes) && (calls || op != Op::CheckStack);
        pending.extend(data.nodes.iter().filter(|&&value| stays(graph[value].op)));
        if !matches!(data.end, End::Jump(..)) {
            pending.extend(data.end.args().iter().copied().chain(graph.state_values(data.end.state())));
        }
    }
    let (mut live, mut seen_states) = (vec![false; graph.nodes.len()], vec![false; graph.states.len()]);
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value.index()], true) {
            continue;
        }
        let state = graph[value].state.filter(|state| !std::mem::replace(&mut seen_states[state.index()], true));
        pending.extend(graph[value].args.iter().copied().chain(graph.state_values(state)));
        if let Some((block, index)) = param_of[value.index()] {
            pending.extend(cfg.predecessors[block.index()].iter().map(|&from| graph[from].end.args()[index]));
        }
    }
    for &block in &cfg.order {
        graph[block].nodes.retain(|value| live[value.index()]);
        let keep: Vec<bool> = graph[block].params.iter().map(|param| block == ENTRY || live[param.index()]).collect();
        retain_params(graph, &cfg, block, &keep);
    }
    true
}

/// In code that cannot be invalidated, a call only needs its state's values if it leaves exceptions to the interpreter.
pub fn trim_states(graph: &mut Graph) -> bool {
    let mut trimmed = vec![None; graph.states.len()];
    for index in 0..graph.nodes.len() {
        let Node { op, state: Some(state), .. } = graph.nodes[index] else { continue };
        if matches!(op, Op::Call(unwind) | Op::CallHelper(_, unwind) if unwind != Unwind::Exit) || op == Op::CheckStack
        {
            graph.nodes[index].state = Some(trim(graph, state, &mut trimmed));
        }
    }
    true
}

fn trim(graph: &mut Graph, state: StateId, trimmed: &mut [Option<StateId>]) -> StateId {
    if let Some(known) = trimmed[state.index()] {
        return known;
    }
    let State { body, pc, caller, .. } = graph[state];
    let caller = caller.map(|caller| trim(graph, caller, trimmed));
    *trimmed[state.index()].insert(graph.new_state(State {
        body,
        pc,
        caller,
        registers: Vec::new(),
        fields: Vec::new(),
    }))
}
