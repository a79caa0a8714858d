//! Partial escape analysis: an object is the values of its parts for as long as nothing else can have it, and is allocated
//! only on the paths where it escapes. An exit makes it after all.
//!
//! While nothing else can have an object, no other access touches its parts, it equals no other value, and no other thread
//! sees the order of its accesses or its lock. An access that has the object itself as its operand names a part of its class,
//! by the access's contract. One that comes through a cast counts as an escape.
//!
//! A parameter is such an object too, if each jump hands it one that nothing uses afterwards. Vectors have no identity, so
//! any will do for those. The objects that jumps join are a *web*, which is replaced whole or not at all.

mod placing;
mod rewrite;
mod uses;

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use placing::Placings;
use std::collections::{BTreeMap, BTreeSet};
use uses::{Candidate, Candidates, Form};

/// The allocations that are left must run less often than this, next to those that were there.
const MOST_LEFT: f32 = 0.7;
/// The places at which one object may be allocated.
const MOST_PLACES: usize = 6;

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let mut candidates = uses::find(graph, &cfg);
    let (placings, webs) = loop {
        let placings: Placings = candidates
            .iter()
            .filter_map(|(&value, candidate)| Some((value, placing::find(graph, &cfg, candidate, &candidates)?)))
            .collect();
        let is_sound =
            |value: Value| placings.contains_key(&value) && is_fed(graph, &cfg, value, &candidates, &placings);
        let mut unfit: Vec<Value> = candidates.keys().copied().filter(|&value| !is_sound(value)).collect();
        if unfit.is_empty() {
            let (webs, others): (Vec<_>, Vec<_>) =
                webs(&candidates).into_iter().partition(|web| pays(graph, web, &candidates, &placings));
            // Without their parameters, the allocations may still pay on their own.
            unfit.extend(others.into_iter().flatten().filter(|&value| graph[value].op == Op::Param));
            if unfit.is_empty() {
                break (placings, webs);
            }
        }
        for value in unfit {
            candidates.remove(&value);
        }
    };
    // An object that another holds has its uses changed when that one is replaced, so it waits for the next round.
    let chosen: BTreeSet<Value> = webs.iter().flatten().copied().collect();
    let is_held = |value: &Value| candidates[value].holders.iter().any(|holder| chosen.contains(holder));
    let mut changed = false;
    for web in webs.iter().filter(|web| !web.iter().any(is_held)) {
        rewrite::replace(graph, &cfg, web, &candidates, &placings);
        changed = true;
    }
    graph.resolve_aliases();
    changed
}

/// Whether every jump hands a parameter an object that is still virtual, and that has no other name from then on.
fn is_fed(graph: &Graph, cfg: &Cfg, value: Value, candidates: &Candidates, placings: &Placings) -> bool {
    let Candidate { form, home, .. } = candidates[&value];
    let Some(index) = graph[home].params.iter().position(|&param| param == value) else { return true };
    let hands_over = |from: &Block| {
        let args = graph[*from].end.args();
        let Some(placing) = placings.get(&args[index]) else { return false };
        !placing.is_real_at_end(*from)
            && !placing.is_live_on_entry(home)
            && args.iter().filter(|&&arg| arg == args[index]).count() == 1
    };
    matches!(form, Form::Vector(_)) || cfg.predecessors[home].iter().all(hands_over)
}

fn webs(candidates: &Candidates) -> Vec<Vec<Value>> {
    let mut neighbours: BTreeMap<Value, Vec<Value>> = candidates.keys().map(|&value| (value, Vec::new())).collect();
    for (&value, candidate) in candidates {
        for &(_, param) in candidate.passes.iter().filter(|(_, param)| candidates.contains_key(param)) {
            neighbours.entry(value).or_default().push(param);
            neighbours.entry(param).or_default().push(value);
        }
    }
    let mut webs = Vec::new();
    while let Some((first, mut pending)) = neighbours.pop_first() {
        let mut web = vec![first];
        while let Some(next) = pending.pop() {
            if let Some(more) = neighbours.remove(&next) {
                web.push(next);
                pending.extend(more);
            }
        }
        webs.push(web);
    }
    webs
}

fn pays(graph: &Graph, web: &[Value], candidates: &Candidates, placings: &Placings) -> bool {
    let allocations = web.iter().filter(|&&value| graph[value].op != Op::Param);
    let before: f32 = allocations.clone().map(|value| graph[candidates[value].home].frequency).sum();
    let places = || web.iter().flat_map(|value| placings[value].places());
    // A lock that is not taken could not be handed on.
    let has_locks = web.iter().any(|value| candidates[value].has_locks);
    match places().count() {
        0 => allocations.count() > 0 && (!has_locks || web.len() == 1),
        count => {
            let after: f32 = places().map(|block| graph[block].frequency).sum();
            !has_locks && count <= MOST_PLACES * web.len() && after < MOST_LEFT * before
        }
    }
}
