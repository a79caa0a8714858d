//! The optimisations that follow building, a file each.

mod dead_code;
mod escape;
mod hoist;
mod range_checks;
mod select;
mod simplify;
mod unroll;
mod vectorise;

use super::ir::cfg::Cfg;
use super::ir::{Graph, Op};
use range_checks::Counter;
use std::cell::RefCell;

/// `after` sees the graph after each pass. Code that rests on no assumption is never invalidated.
pub fn optimise(graph: &mut Graph, may_be_invalidated: bool, mut after: impl FnMut(&str, &Graph)) {
    let mut run = |name: &str, pass: &dyn Fn(&mut Graph) -> bool| {
        let changed = pass(graph);
        after(name, graph);
        changed
    };
    if !may_be_invalidated {
        run("trim states", &dead_code::trim_states);
    }
    run("simplify", &simplify::run);
    if run("select", &select::run) {
        run("simplify", &simplify::run);
    }
    run("dead code", &dead_code::run);
    for _ in 0..4 {
        if !run("escape", &escape::run) {
            break;
        }
        run("simplify", &simplify::run);
        run("dead code", &dead_code::run);
    }
    let counters = RefCell::new(Vec::new());
    if run("loops", &|graph| optimise_loops(graph, &mut counters.borrow_mut())) {
        run("simplify", &simplify::run);
        run("dead code", &dead_code::run);
    }
    if run("unroll", &|graph| unroll_loops(graph, &counters.borrow())) {
        run("dead code", &dead_code::run);
    }
}

fn unroll_loops(graph: &mut Graph, counters: &[Counter]) -> bool {
    let loops = if counters.is_empty() { Vec::new() } else { Cfg::new(graph).loops() };
    let mut unroll = |found| {
        let counter = counters.iter().find_map(|counter| counter.find_again(graph, found))?;
        unroll::run(graph, found, counter)
    };
    loops.iter().filter_map(&mut unroll).count() > 0
}

/// Notes the counters that cannot wrap.
fn optimise_loops(graph: &mut Graph, counters: &mut Vec<Counter>) -> bool {
    let cfg = Cfg::new(graph);
    let loops = cfg.loops();
    for found in &loops {
        if let Some(mut hoister) = hoist::Hoister::new(graph, found) {
            hoister.hoist_invariants();
            let innermost =
                loops.iter().all(|other| other.header == found.header || !found.blocks.contains(&other.header));
            counters.extend(range_checks::run(&mut hoister, &cfg, innermost));
        }
    }
    graph.nodes.iter_mut().filter(|node| matches!(node.op, Op::LoopEntry(_))).for_each(|node| node.op = Op::Removed);
    graph.resolve_aliases();
    !loops.is_empty()
}

/// Turns the method's additions into subtractions.
pub fn plant_fault(graph: &mut Graph) {
    use rjit_runtime::code::BinaryOp::{Add, Sub};
    graph.nodes.iter_mut().filter(|node| node.op == Op::Binary(Add)).for_each(|node| node.op = Op::Binary(Sub));
}
