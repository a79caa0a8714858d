//! Which references are live across each safepoint, and so where each must be kept.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A reference that crosses calls at least this often for each time that it is defined stays in the frame.
const OFTEN: f32 = 0.4;
/// A copy of a number costs no load, so it pays once it spares as many stores as it makes.
const NEARLY_ALWAYS: f32 = 0.9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// It crosses no safepoint.
    Register,
    /// It is saved and loaded again around each safepoint that it crosses, all of which are rare.
    Variable,
    /// It is stored once, in this word, and loaded at each use.
    Frame(u32),
    /// A number that stays in a register, and is also stored once, in this word, for the views of many calls.
    Copied(u32),
}

pub struct Liveness {
    pub across: FxHashMap<Value, Vec<Value>>,
    pub homes: SecondaryMap<Value, Home>,
    pub frame_words: u32,
}

impl Liveness {
    pub fn new(graph: &Graph, cfg: &Cfg) -> Liveness {
        let mut liveness =
            Liveness { across: FxHashMap::default(), homes: graph.by_value(Home::Register), frame_words: 0 };
        let nodes = || cfg.order.iter().flat_map(|&block| graph[block].nodes.iter().map(move |&value| (block, value)));
        if !nodes().any(|(_, value)| graph[value].control() == Control::Safepoint) {
            return liveness;
        }
        let mut live_in = graph.by_block(BTreeSet::new());
        let has_loops = cfg.order.iter().any(|&block| cfg.is_reached_from_below(block));
        loop {
            let mut has_grown = false;
            for &block in cfg.order.iter().rev() {
                has_grown |= liveness.visit(graph, block, &mut live_in);
            }
            if !has_grown || !has_loops {
                break;
            }
        }

        let mut calls = graph.by_value(0.0);
        for (block, safepoint) in nodes() {
            for &value in liveness.across.get(&safepoint).into_iter().flatten() {
                liveness.homes[value] = Home::Variable;
                calls[value] += if graph[safepoint].op.is_call() { graph[block].frequency } else { 0.0 };
            }
        }
        for &block in &cfg.order {
            for &value in graph[block].params.iter().chain(&graph[block].nodes) {
                if calls[value] > OFTEN * graph[block].frequency {
                    liveness.homes[value] = Home::Frame(liveness.frame_words);
                    liveness.frame_words += 1;
                }
            }
        }
        liveness
    }

    /// For debuggable code, whose calls would otherwise each store all the numbers of their states.
    pub fn copy_shown_numbers(&mut self, graph: &Graph, cfg: &Cfg) {
        let mut calls = graph.by_value(0.0);
        for &block in &cfg.order {
            for call in graph[block].nodes.iter().map(|&value| &graph[value]).filter(|node| node.op.is_call()) {
                graph.state_values(call.state).for_each(|value| calls[value] += graph[block].frequency);
            }
        }
        for &block in &cfg.order {
            for &value in graph[block].params.iter().chain(&graph[block].nodes) {
                let is_number = matches!(graph[value].ty, Type::Int | Type::Long | Type::Float | Type::Double);
                if is_number && !graph.is_floating(value) && calls[value] > NEARLY_ALWAYS * graph[block].frequency {
                    self.homes[value] = Home::Copied(self.frame_words);
                    self.frame_words += 1;
                }
            }
        }
    }

    /// Returns whether more is live on entry than was known.
    fn visit(&mut self, graph: &Graph, block: Block, live_in: &mut SecondaryMap<Block, BTreeSet<Value>>) -> bool {
        let moves = |value: &Value| graph[*value].ty == Type::Ref && !graph.is_floating(*value);
        let end = &graph[block].end;
        let mut live: BTreeSet<Value> = end.successors().iter().flat_map(|&next| &live_in[next]).copied().collect();
        live.extend(end.args().iter().copied().chain(graph.state_values(end.state())).filter(moves));
        for &value in graph[block].nodes.iter().rev() {
            let node = &graph[value];
            live.remove(&value);
            // An exit follows the safepoint, so its state is live across it.
            live.extend(graph.state_values(node.state).filter(moves));
            if node.control() == Control::Safepoint {
                self.across.insert(value, live.iter().copied().collect());
            }
            // These two name a node, and not its result.
            if !matches!(node.op, Op::Threw | Op::MarkCard) {
                live.extend(node.args.iter().copied().filter(moves));
            }
        }
        for param in &graph[block].params {
            live.remove(param);
        }
        let has_grown = live.len() != live_in[block].len();
        live_in[block] = live;
        has_grown
    }
}
