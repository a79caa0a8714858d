//! Folds, shares equal operations, drops repeated checks and needless parameters, and joins straight runs of blocks.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::Speculation;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub fn run(graph: &mut Graph) -> bool {
    loop {
        let cfg = Cfg::new(graph);
        let mut may_find_more = true;
        while may_find_more {
            may_find_more = remove_trivial_params(graph, &cfg);
        }
        sharpen_params(graph, &cfg);
        let mut sweep = Sweep::new(graph, &cfg);
        for &block in &cfg.order {
            sweep.block(block);
        }
        let has_cut_edges = sweep.has_cut_edges;
        graph.resolve_aliases();
        if !has_cut_edges {
            join_blocks(graph, &cfg);
            return true;
        }
    }
}

/// A parameter that is passed only one value, and perhaps itself, is that value.
fn remove_trivial_params(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order[1..] {
        let mut keep = Vec::new();
        for (index, param) in graph[block].params.clone().into_iter().enumerate() {
            let passed = cfg.predecessors[block].iter().map(|&from| graph.resolve(graph[from].end.args()[index]));
            let mut others = passed.filter(|&value| value != param);
            let only = others.next().filter(|&first| others.all(|value| value == first));
            if let Some(only) = only {
                graph.alias(param, only);
            }
            keep.push(only.is_none());
        }
        if keep.contains(&false) {
            graph.retain_params(cfg, block, &keep);
            changed = true;
        }
    }
    changed
}

/// Gives each reference parameter what is known of all that it is passed. A loop's is first taken to get nothing but its first
/// value, and then whatever the iterations add, until they add nothing.
fn sharpen_params(graph: &mut Graph, cfg: &Cfg) {
    let mut params = Vec::new();
    let mut found: FxHashMap<Value, Option<Stamp>> = FxHashMap::default();
    for &block in &cfg.order[1..] {
        for (index, &param) in graph[block].params.iter().enumerate().filter(|&(_, &it)| graph[it].ty == Type::Ref) {
            params.push((block, index, param));
            found.insert(param, None);
        }
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(block, index, param) in &params {
            let passed = cfg.predecessors[block].iter().map(|&from| graph.resolve(graph[from].end.args()[index]));
            let stamps = passed.filter_map(|value| found.get(&value).copied().unwrap_or(Some(graph[value].stamp)));
            let known = graph[param].stamp;
            let stamp = found[&param].into_iter().chain(stamps).reduce(Stamp::or);
            // A stamp keeps one bound, and the users may need the one that it has.
            let stamp = stamp.map(|stamp| if stamp.implies(known) { stamp } else { known });
            has_changed |= found.insert(param, stamp) != Some(stamp);
        }
    }
    for (param, stamp) in found {
        graph[param].stamp = stamp.unwrap_or(graph[param].stamp);
    }
}

/// Each entry holds from its place in its block on, and in the blocks that this dominates.
type Scoped<T> = SmallVec<[(Block, T); 1]>;

/// One visit of the blocks, in an order in which a node comes after those that dominate it.
struct Sweep<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    /// By their operations and the roots of their operands.
    shared: FxHashMap<(Op, Values), Scoped<Value>>,
    /// The conditions that hold, with their anchors if they still have any.
    holding: FxHashMap<Condition, Scoped<Option<Value>>>,
    anchors: FxHashMap<Value, Condition>,
    has_cut_edges: bool,
}

enum Decision {
    Unknown,
    Fails,
    /// With the anchor of an earlier test of the same.
    Holds(Option<Value>),
}

impl<'a> Sweep<'a> {
    fn new(graph: &'a mut Graph, cfg: &'a Cfg) -> Sweep<'a> {
        Sweep {
            graph,
            cfg,
            shared: FxHashMap::default(),
            holding: FxHashMap::default(),
            anchors: FxHashMap::default(),
            has_cut_edges: false,
        }
    }

    fn block(&mut self, block: Block) {
        for index in 0..self.graph[block].nodes.len() {
            let value = self.graph[block].nodes[index];
            self.graph.resolve_operands(value);
            match self.graph[value].op {
                Op::Guard(..) => {
                    if let Some(exit) = self.guard(block, value) {
                        // What follows never runs, and may not even make sense.
                        self.graph[block].nodes.truncate(index);
                        self.graph[block].end = exit;
                        self.has_cut_edges = true;
                        return;
                    }
                }
                Op::Cast | Op::Vouched | Op::Index => self.cast(value),
                _ => self.operation(block, value),
            }
        }
        if let End::Branch(condition, targets) = self.graph[block].end {
            self.branch(block, condition, targets);
        }
    }

    fn decide(&self, block: Block, condition: Condition) -> Decision {
        let earlier = |condition: Condition| {
            let places = self.holding.get(&self.graph.key(condition))?;
            places.iter().find(|(home, _)| self.cfg.dominates(*home, block)).map(|(_, anchor)| *anchor)
        };
        match (fold::decide(self.graph, condition), earlier(condition)) {
            (Answer::Always, _) => Decision::Holds(None),
            (_, Some(anchor)) => Decision::Holds(anchor),
            (Answer::Never, _) => Decision::Fails,
            (Answer::Unknown, None) if earlier(!condition).is_some() => Decision::Fails,
            (Answer::Unknown, None) => Decision::Unknown,
        }
    }

    fn note(&mut self, block: Block, condition: Condition, anchor: Option<Value>) {
        self.holding.entry(self.graph.key(condition)).or_default().push((block, anchor));
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, condition);
        }
    }

    /// Gives the exit that the guard always takes, if it does.
    fn guard(&mut self, block: Block, guard: Value) -> Option<End> {
        let Node { op: Op::Guard(_, reason), state: Some(state), position, .. } = self.graph[guard] else {
            return None;
        };
        let condition = fold::canonical(self.graph, self.graph.condition_of(guard)?);
        self.graph[guard].op = Op::Guard(condition.test, reason);
        self.graph[guard].args = condition.args.into_iter().collect();
        match self.decide(block, condition) {
            Decision::Unknown => self.note(block, condition, Some(guard)),
            Decision::Holds(Some(earlier)) => self.graph.alias(guard, earlier),
            Decision::Holds(None) => self.graph.drop_guard(guard),
            Decision::Fails => {
                return Some(End::Exit { state, speculation: Speculation { position, reason }, exception: None });
            }
        }
        None
    }

    fn branch(&mut self, block: Block, condition: Condition, [then, otherwise]: [Block; 2]) {
        let resolved = Condition { args: condition.args.map(|arg| self.graph.resolve(arg)), ..condition };
        let condition = fold::canonical(self.graph, resolved);
        for (condition, target) in [(condition, then), (!condition, otherwise)] {
            let Decision::Holds(earlier) = self.decide(block, condition) else { continue };
            match (self.graph.arm(target), earlier) {
                (Some(arm), Some(earlier)) => self.graph.alias(arm, earlier),
                (Some(arm), None) => self.graph.remove(arm),
                (None, _) => {}
            }
            if self.graph.checks == Checks::Beliefs {
                let position = self.graph[condition.args[0]].position;
                let belief = Op::Believe(Belief::Passes(condition.test));
                let belief = self.graph.append(block, belief, Type::Void, &condition.args);
                self.graph[belief].position = position;
            }
            self.graph[block].end = End::Jump(target, Vec::new());
            self.has_cut_edges = true;
            return;
        }
        self.graph[block].end = End::Branch(condition, [then, otherwise]);
        self.note(then, condition, self.graph.arm(then));
        self.note(otherwise, !condition, self.graph.arm(otherwise));
    }

    fn cast(&mut self, cast: Value) {
        let Node { op, stamp, ref args, .. } = self.graph[cast];
        let input = args[0];
        let anchor = args[args.len() - 1];
        if op != Op::Index && self.graph[input].stamp.implies(stamp) {
            self.graph.alias(cast, input);
            return;
        }
        // Its check was found needless, or has been rewritten. Either way it has passed here.
        let condition = self.anchors.get(&anchor);
        if op != Op::Vouched && !condition.is_some_and(|&condition| infer::justifies(self.graph, condition, cast)) {
            self.graph.pin(cast);
        }
        self.sharpen(cast);
    }

    /// Adds what now follows from the operands. That holds wherever they exist, and so wherever the node does.
    fn sharpen(&mut self, value: Value) {
        let Node { op, ty, stamp, ref args, .. } = self.graph[value];
        let sharper = infer::stamp(self.graph, op, ty, args).and(stamp);
        if sharper.implies(stamp) {
            self.graph[value].stamp = sharper;
        }
    }

    fn operation(&mut self, block: Block, value: Value) {
        let node = &self.graph[value];
        let op = node.op;
        let ty = node.ty;
        let args = node.args.clone();
        if matches!(op, Op::LoadElement(..)) {
            self.sharpen(value);
        }
        if self.graph[value].placement() != Placement::Free {
            return;
        }
        if let Some(folded) = fold::fold(self.graph, op, ty, &args) {
            self.graph.replace(value, folded);
            return;
        }
        self.sharpen(value);
        // A free operation gives the same for the same operands, whichever casts they came through.
        let graph = &*self.graph;
        let equals = self.shared.entry((op, args.iter().map(|&arg| graph.root(arg)).collect())).or_default();
        let serves = |&&(home, equal): &&(Block, Value)| {
            graph[equal].ty == ty && graph[equal].stamp.implies(graph[value].stamp) && self.cfg.dominates(home, block)
        };
        match equals.iter().find(serves) {
            Some(&(_, equal)) => self.graph.alias(value, equal),
            None => equals.push((block, value)),
        }
    }
}

/// A block with one predecessor has no parameters left.
fn join_blocks(graph: &mut Graph, cfg: &Cfg) {
    for &block in &cfg.order {
        while let End::Jump(next, _) = graph[block].end
            && cfg.predecessors[next].len() == 1
        {
            let mut nodes = std::mem::take(&mut graph[next].nodes);
            graph[block].nodes.append(&mut nodes);
            graph[block].end = std::mem::replace(&mut graph[next].end, End::Open);
        }
    }
}
