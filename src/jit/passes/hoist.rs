//! Moves what does not change in a loop to just before it.
//!
//! A node may move once all its operands have. Those include the casts that make it legal, and through them their
//! guards, so it passes no check that it needs. An arm's anchor never moves, and so holds all that depends on its branch.

use super::loops::Entry;
use crate::jit::ir::memory::{Address, Versions};
use crate::jit::ir::*;
use crate::jit::vm::Reason;

pub fn run(entry: &mut Entry, versions: &Versions) {
    for &block in &entry.found.blocks {
        if !entry.is_frequent(block) {
            continue;
        }
        for value in std::mem::take(&mut entry.graph[block].nodes) {
            let has_moved = entry.graph[value].args.iter().all(|&arg| entry.is_invariant(arg))
                && try_to_move(entry, versions, block, value);
            if !has_moved {
                entry.graph[block].nodes.push(value);
            }
        }
    }
}

fn try_to_move(entry: &mut Entry, versions: &Versions, block: Block, value: Value) -> bool {
    let op = entry.graph[value].op;
    match op {
        // Failing early only sends the interpreter round the loop. A guard that has given up would do so for good.
        Op::Guard(_, reason) if reason != Reason::Rare => entry.graph[value].state = Some(entry.state),
        Op::Load(..) | Op::LoadElement(..) => {
            let is_invariant = |&address: &Address| versions.is_invariant(entry.graph, entry.found.header, address);
            let Some(address) = Address::of(entry.graph, value).filter(is_invariant) else { return false };
            if let Some(claim) = entry.graph.claim(address, value, entry.graph[value].position) {
                entry.graph[block].nodes.push(claim);
            }
        }
        Op::Vouched => {
            if !test_before_loop(entry, value) {
                return false;
            }
        }
        _ if entry.graph[value].placement() == Placement::Free => {}
        _ => return false,
    }
    entry.adopt(value);
    true
}

/// What is vouched for holds only where it stands, so to move it is tested, and becomes an ordinary cast.
fn test_before_loop(entry: &mut Entry, vouched: Value) -> bool {
    let Node { stamp, ref args, ty, .. } = entry.graph[vouched];
    let (object, known) = (args[0], entry.graph[args[0]].stamp);
    let Some(bound) = stamp.bound.filter(|_| ty == Type::Ref && entry.site.failures() == 0) else { return false };
    if !stamp.follows_from(known, Stamp::within(bound)) {
        return false;
    }
    let on_null = if known.is_non_zero() { OnNull::Excluded } else { OnNull::Passes };
    let passes = entry.graph.append(entry.found.preheader, Op::InstanceOf(bound, on_null), Type::Int, &[object]);
    let condition = Condition::new(Test::NotEqual, passes, entry.graph.int(0));
    let guard = entry.guard(condition, entry.site);
    entry.graph[vouched].op = Op::Cast;
    entry.graph[vouched].args.push(guard);
    true
}
