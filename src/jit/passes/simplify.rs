//! Folds, shares equal operations, drops repeated checks and needless parameters, and joins straight runs of blocks.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Definitions = SmallVec<[(Block, Value); 1]>;

pub fn run(graph: &mut Graph) -> bool {
    loop {
        let cfg = Cfg::new(graph);
        while remove_trivial_params(graph, &cfg) {}
        let branches_folded = share(graph, &cfg);
        graph.resolve_aliases();
        if !branches_folded {
            join_blocks(graph, &cfg);
            return true;
        }
    }
}

/// Drops the parameters for which `keep` is false, with the arguments passed for them.
pub fn retain_params(graph: &mut Graph, cfg: &Cfg, block: Block, keep: &[bool]) {
    let retain = |values: &mut Vec<Value>| {
        let mut keep = keep.iter();
        values.retain(|_| keep.next() == Some(&true));
    };
    retain(&mut graph[block].params);
    for &from in &cfg.predecessors[block.index()] {
        if let End::Jump(_, args) = &mut graph[from].end {
            retain(args);
        }
    }
}

fn remove_trivial_params(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order[1..] {
        let mut keep = Vec::new();
        for (index, param) in graph[block].params.clone().into_iter().enumerate() {
            let passed =
                cfg.predecessors[block.index()].iter().map(|&from| graph.resolve(graph[from].end.args()[index]));
            let mut others = passed.filter(|&value| value != param);
            let only = others.next().filter(|&first| others.all(|value| value == first));
            only.inspect(|&only| graph.alias(param, only));
            keep.push(only.is_none());
        }
        if keep.contains(&false) {
            retain_params(graph, cfg, block, &keep);
            changed = true;
        }
    }
    changed
}

/// Returns whether a branch was decided.
fn share(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut known: FxHashMap<(Op, Values), Definitions> = FxHashMap::default();
    let mut holding: FxHashMap<Condition, SmallVec<[Block; 1]>> = FxHashMap::default();
    let decide =
        |graph: &Graph, holding: &FxHashMap<Condition, SmallVec<[Block; 1]>>, block: Block, condition: Condition| {
            let holds = |condition| {
                holding.get(&condition).is_some_and(|homes| homes.iter().any(|&home| cfg.dominates(home, block)))
            };
            fold::decide(graph, condition).or(holds(condition).then_some(true)).or(holds(!condition).then_some(false))
        };
    let mut folded = false;
    for &block in &cfg.order {
        for value in graph[block].nodes.clone() {
            let args: Values = graph[value].args.iter().map(|&arg| graph.resolve(arg)).collect();
            graph[value].args.clone_from(&args);
            let Node { op, ty, .. } = graph[value];
            if let (Op::Guard(.., site), Some(condition)) = (op, graph.condition_of(value)) {
                let condition = fold::canonical(graph, condition);
                let redundant = decide(graph, &holding, block, condition) == Some(true);
                graph[value].op =
                    if redundant { Op::Removed } else { Op::Guard(condition.test, condition.expected, site) };
                graph[value].args = condition.args.into_iter().collect();
                holding.entry(condition).or_default().push(block);
            } else if op.effect() == Effect::None && !matches!(op, Op::Alias | Op::Removed) {
                let earlier = known.entry((op, args.clone())).or_default();
                let shared = || earlier.iter().find(|(home, _)| cfg.dominates(*home, block)).map(|(_, value)| *value);
                match fold::fold(graph, op, ty, &args).or_else(shared) {
                    Some(same) => graph.alias(value, same),
                    None => earlier.push((block, value)),
                }
            }
        }
        if let End::Branch(condition, targets) = graph[block].end {
            let condition =
                fold::canonical(graph, Condition { args: condition.args.map(|arg| graph.resolve(arg)), ..condition });
            let outcome = decide(graph, &holding, block, condition);
            folded |= outcome.is_some();
            graph[block].end = outcome
                .map_or(End::Branch(condition, targets), |holds| End::Jump(targets[usize::from(!holds)], Vec::new()));
            holding.entry(condition).or_default().push(targets[0]);
            holding.entry(!condition).or_default().push(targets[1]);
        }
    }
    folded
}

fn join_blocks(graph: &mut Graph, cfg: &Cfg) {
    for &block in &cfg.order {
        while let End::Jump(next, _) = graph[block].end
            && cfg.predecessors[next.index()].len() == 1
        {
            let (mut nodes, end) =
                (std::mem::take(&mut graph[next].nodes), std::mem::replace(&mut graph[next].end, End::Open));
            graph[block].nodes.append(&mut nodes);
            graph[block].end = end;
        }
    }
}
