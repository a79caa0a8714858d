//! Moves what does not change in a loop to just before it.
//!
//! A node may move once all its operands have. Those include the casts that make it legal, and through them their
//! guards, so it passes no check that it needs. An arm's anchor never moves, and so holds all that depends on its
//! branch.

use super::before_loop::BeforeLoop;
use crate::jit::ir::memory::{Address, Versions};
use crate::jit::ir::*;
use crate::jit::vm::ExitReason;

pub fn run(before: &mut BeforeLoop, versions: &Versions) {
    for &block in &before.found.blocks {
        if !before.is_frequent(block) {
            continue;
        }
        for value in std::mem::take(&mut before.graph[block].nodes) {
            if !before.graph[value].args.iter().all(|&arg| before.is_invariant(arg)) {
                before.graph[block].nodes.push(value);
                continue;
            }
            let has_moved = try_to_move(before, versions, block, value);
            if !has_moved {
                before.graph[block].nodes.push(value);
            }
        }
    }
}

fn try_to_move(before: &mut BeforeLoop, versions: &Versions, block: Block, value: Value) -> bool {
    let op = before.graph[value].op;
    match op {
        // Failing early only sends the interpreter round the loop. A guard that has given up would do so for good.
        Op::Guard(_, ExitReason::Rare) => return false,
        Op::Guard(test, reason) => {
            // It no longer stands where it would throw.
            let reason = if reason == ExitReason::NullPointer { ExitReason::NullCheck } else { reason };
            before.graph[value].op = Op::Guard(test, reason);
            before.graph[value].state = Some(before.state);
        }
        Op::Load(..) | Op::LoadElement(..) => {
            let is_invariant = |&address: &Address| versions.is_invariant(before.graph, before.found.header, address);
            let Some(address) = Address::of(before.graph, value).filter(is_invariant) else { return false };
            if let Some(claim) = before.graph.claim(address, value, before.graph[value].position) {
                before.graph[block].nodes.push(claim);
            }
        }
        Op::Vouched => {
            if !test_before_loop(before, value) {
                return false;
            }
        }
        _ if before.graph[value].placement() == Placement::Free => {}
        _ => return false,
    }
    before.adopt(value);
    true
}

/// What is vouched for holds only where it stands, so to move it is tested, and becomes an ordinary cast.
fn test_before_loop(before: &mut BeforeLoop, vouched: Value) -> bool {
    let Node { stamp, ref args, ty, .. } = before.graph[vouched];
    let object = args[0];
    let known = before.graph[args[0]].stamp;
    let Some(bound) = stamp.bound.filter(|_| ty == Type::Ref && before.speculation.failures() == 0) else {
        return false;
    };
    if !stamp.follows_from(known, Stamp::within(bound)) {
        return false;
    }
    let on_null = if known.is_non_zero() { OnNull::Excluded } else { OnNull::Passes };
    let passes = before.graph.append(before.found.preheader, Op::InstanceOf(bound, on_null), Type::Int, &[object]);
    let condition = Condition::new(Test::NotEqual, passes, before.graph.int(0));
    let guard = before.guard(condition, before.speculation);
    before.graph[vouched].op = Op::Cast;
    before.graph[vouched].args.push(guard);
    true
}
