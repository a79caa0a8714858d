//! Removes what nothing needs.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let mut param_of = graph.by_value(None);
    let mut pending = Vec::new();
    for &block in &cfg.order {
        let data = &graph[block];
        for (index, &param) in data.params.iter().enumerate() {
            param_of[param] = Some((block, index));
        }
        for &value in &data.nodes {
            if graph[value].placement() >= Placement::Kept || is_to_be_tested(graph, value) {
                pending.push(value);
            }
        }
        if !matches!(data.end, End::Jump(..)) {
            pending.extend(data.end.args().iter().copied().chain(graph.state_values(data.end.state())));
        }
    }
    let mut live = graph.by_value(false);
    let mut seen_states = graph.by_state(false);
    while let Some(value) = pending.pop() {
        if live[value] {
            continue;
        }
        live[value] = true;
        pending.extend(&graph[value].args);
        if let Some(state) = graph[value].state.filter(|&state| !seen_states[state]) {
            seen_states[state] = true;
            pending.extend(graph.state_values(Some(state)));
        }
        if let Some((block, index)) = param_of[value] {
            pending.extend(cfg.predecessors[block].iter().map(|&from| graph[from].end.args()[index]));
        }
    }
    for &block in &cfg.order {
        graph[block].nodes.retain(|&value| live[value]);
        let keep: Vec<bool> = graph[block].params.iter().map(|&param| block == ENTRY || live[param]).collect();
        graph.retain_params(&cfg, block, &keep);
    }
    true
}

/// A stamp that came from outside the graph may have decided a check, even if nothing uses its value any more.
fn is_to_be_tested(graph: &Graph, value: Value) -> bool {
    let Node { op, stamp, .. } = graph[value];
    graph.checks == Checks::Beliefs
        && (op == Op::Vouched
            || matches!(op, Op::Load(..) | Op::LoadElement(..) | Op::Register(_)) && stamp.bound.is_some())
}
