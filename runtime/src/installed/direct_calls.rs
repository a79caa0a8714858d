//! Keeping direct calls aimed at the code that their callees have now.
//!
//! A site leads to the door of some code of its callee, or to the detour of its own code. Either is right at any time,
//! since retired code has its door closed. So a site that cannot be changed while threads run may wait for a pause.

use crate::arch::{self, direct_call};
use crate::model::Method;
use crate::model::compiled::{CompiledCode, DirectCall};
use crate::thread::World;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
struct Site {
    caller: &'static CompiledCode,
    address: usize,
}

struct Sites {
    /// The code that calls each method, once each.
    by_callee: FxHashMap<u32, Vec<&'static CompiledCode>>,
    /// The callees with sites that wait for a pause.
    behind: FxHashSet<u32>,
}

/// No safepoint passes under this lock.
static SITES: Mutex<Sites> = Mutex::new(Sites {
    by_callee: FxHashMap::with_hasher(FxBuildHasher),
    behind: FxHashSet::with_hasher(FxBuildHasher),
});

fn header(code: &CompiledCode) -> usize {
    code.range.start - direct_call::HEADER_SIZE
}

/// Where calls enter the code.
pub(super) fn door(code: &CompiledCode) -> usize {
    header(code) + direct_call::DOOR
}

fn sites_in<'a>(callers: Option<&'a Vec<&'static CompiledCode>>, callee: u32) -> impl Iterator<Item = Site> + 'a {
    callers.into_iter().flatten().flat_map(move |&caller| {
        let first = caller.direct_calls.partition_point(|call| call.method < callee);
        let calls = caller.direct_calls[first..].iter().take_while(move |call| call.method == callee);
        calls.map(move |call| Site::of(caller, call))
    })
}

impl Site {
    fn of(caller: &'static CompiledCode, call: &DirectCall) -> Site {
        Site { caller, address: caller.range.start + call.site_offset as usize }
    }

    /// # Safety
    /// It calls `callee`, and may be changed now.
    unsafe fn aim_at(self, callee: &Method) {
        for target in callee.compiled().map(door).into_iter().chain([header(self.caller)]) {
            // SAFETY: by the contract, and both targets serve the callee.
            if unsafe { direct_call::aim(self.address, target) } {
                return;
            }
        }
    }
}

/// For code that no thread has entered yet.
pub(super) fn add(caller: &'static CompiledCode) {
    let mut sites = SITES.lock();
    assert!(caller.direct_calls.is_sorted_by_key(|call| call.method));
    for calls in caller.direct_calls.chunk_by(|a, b| a.method == b.method) {
        sites.by_callee.entry(calls[0].method).or_insert_with(|| Vec::with_capacity(1)).push(caller);
    }
    for call in &caller.direct_calls {
        let site = Site::of(caller, call);
        // The method gets this code next, and no thread can enter it before.
        if call.method == caller.body.method.id() && caller.osr.is_none() {
            // SAFETY: as above.
            _ = unsafe { direct_call::aim(site.address, door(caller)) };
        } else {
            // SAFETY: the code keeps its callees loaded.
            unsafe { site.aim_at(Method::from_id(call.method)) };
        }
    }
}

/// For code that is no longer its method's entry.
pub(super) fn turn_away(code: &CompiledCode) {
    // SAFETY: all code has a header.
    unsafe { direct_call::close_door(header(code)) };
}

/// The method's code has changed.
pub(super) fn follow(callee: &Method) {
    let Sites { by_callee, behind } = &mut *SITES.lock();
    for site in sites_in(by_callee.get(&callee.id()), callee.id()) {
        if direct_call::can_change_while_running(site.address) {
            // SAFETY: just checked.
            unsafe { site.aim_at(callee) };
        } else {
            behind.insert(callee.id());
        }
    }
}

/// Aims the sites that have waited for a pause.
pub fn catch_up(_: &World) {
    let Sites { by_callee, behind } = &mut *SITES.lock();
    for callee in behind.drain() {
        let sites = sites_in(by_callee.get(&callee), callee);
        for site in sites.filter(|site| !direct_call::can_change_while_running(site.address)) {
            // SAFETY: the world is stopped, and a callee with sites is loaded.
            unsafe { site.aim_at(Method::from_id(callee)) };
        }
    }
}

/// From now on no thread reaches retired code through a site.
pub(super) fn settle(world: &World) {
    catch_up(world);
    // Where the cores cannot be interrupted, each thread refetches as it goes on.
    _ = arch::publish_code(std::ptr::null(), 0);
    arch::refetch_code();
}

/// Forgets the sites of code that is about to be freed.
pub(super) fn remove(dead: &[&'static CompiledCode]) {
    let callees: FxHashSet<u32> = dead.iter().flat_map(|code| &code.direct_calls).map(|call| call.method).collect();
    let dead: FxHashSet<&CompiledCode> = dead.iter().copied().collect();
    let by_callee = &mut SITES.lock().by_callee;
    for callee in callees {
        let Some(callers) = by_callee.get_mut(&callee) else { continue };
        callers.retain(|caller| !dead.contains(caller));
        if callers.is_empty() {
            by_callee.remove(&callee);
        }
    }
}
