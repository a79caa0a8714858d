//! The life of compiled code: installed, retired, invalidated and freed.
//!
//! Only doors and the targets of direct calls are ever patched. An invalidated frame learns of it from the status of the call that
//! it is in: an exit stub adds the bit, and a compiled callee returns through a stub that does.

mod compiler;
mod direct_calls;
pub mod relinking;
pub mod traps;

pub use compiler::{CALL_STEP, COMPILE_NANOS, COMPILER, Compiler, HOT_NATIVE};
pub use direct_calls::catch_up as aim_direct_calls;

use crate::arch::{self, Publication};
use crate::library;
use crate::model::compiled::{self, Assumption, BY_ADDRESS, CompiledCode, Dependents, Subject};
use crate::model::{Obj, Regime, altered, totals};
use crate::thread::{Thread, World, call};
use parking_lot::MutexGuard;
use std::ops::Range;
use std::sync::atomic::Ordering;

impl Assumption {
    /// Only for a running thread, or with the world stopped.
    pub fn holds(&self) -> bool {
        match *self {
            Self::NoOverride(method) => !method.overridden.load(Ordering::Acquire),
            Self::Current(body) => body.method.body() == Some(body) && !body.is_watched.load(Ordering::Relaxed),
            Self::Unaltered(method) => !altered::contains(method),
            Self::SoleConcrete { of, concrete } => of.sole_concrete_subtype() == Some(concrete),
            Self::Unexposed(field) => !field.is_exposed(),
            Self::CallSiteTarget { site, target, .. } => {
                // SAFETY: no collection runs, by the contract.
                let [site, target] =
                    [site, target].map(|root| unsafe { Obj::from_address(root.word().load(Ordering::Acquire)) });
                site.is_some_and(|site| site.get_ref(&library::call_site::TARGET) == target)
            }
        }
    }
}

/// Makes freshly written machine code safe to run on every core.
pub fn publish(t: &mut Thread, code: &Range<usize>) {
    if arch::publish_code(code.start as *const u8, code.len()) == Publication::AwaitsRefetch {
        // A thread refetches whenever it starts running again.
        t.stop_the_world(|_| arch::refetch_code());
    }
}

/// Makes calls use the published code, unless one of its assumptions has failed meanwhile.
pub fn install(_: &Thread, code: CompiledCode) -> Option<&'static CompiledCode> {
    let mut dependents = compiled::dependents();
    if code.regime != Regime::current() || !code.assumptions.iter().all(|assumption| assumption.holds()) {
        totals::OUTDATED.add(1);
        return None;
    }
    totals::count_installation(code.body, code.osr);
    let code: &'static CompiledCode = Box::leak(Box::new(code));
    for assumption in &code.assumptions {
        dependents.entry(assumption.subject()).or_default().push(code);
    }
    BY_ADDRESS.write().insert(code.range.start, code);
    direct_calls::add(code);
    let method = code.body.method;
    match code.osr {
        Some(header) => code.body.notes.lock().osr.push((header, code)),
        None => {
            let earlier = method.compiled();
            method.compiled.store(std::ptr::from_ref(code).cast_mut(), Ordering::Release);
            method.entry.store(direct_calls::door(code), Ordering::Release);
            method.interpreted.store(std::ptr::null_mut(), Ordering::Release);
            if let Some(earlier) = earlier {
                earlier.retired.store(true, Ordering::Relaxed);
                direct_calls::turn_away(earlier);
            }
            direct_calls::follow(method);
        }
    }
    Some(code)
}

/// Stops new calls from entering the code. Its frames carry on. Returns whether it was in use until now.
pub fn retire(code: &CompiledCode) -> bool {
    retire_locked(code, &compiled::dependents())
}

fn retire_locked(code: &CompiledCode, _: &Dependents) -> bool {
    if code.retired.swap(true, Ordering::Relaxed) {
        return false;
    }
    let method = code.body.method;
    if code.osr.is_some() {
        code.body.notes.lock().osr.retain(|(_, other)| *other != code);
    } else {
        method.compiled.store(std::ptr::null_mut(), Ordering::Release);
        method.entry.store(call::interpreter_entry(), Ordering::Release);
        method.interpreted.store(method.body.load(Ordering::Relaxed), Ordering::Release);
        direct_calls::turn_away(code);
        direct_calls::follow(method);
    }
    if let Some(compiler) = COMPILER.get() {
        compiler.retired(code);
    }
    true
}

/// Follows a change to these subjects, which was made under the lock on the dependents, and invalidates what it breaks.
pub fn changed(t: &mut Thread, dependents: MutexGuard<Dependents>, subjects: &[Subject]) {
    let is_relied_on = has_dependents(&dependents, subjects);
    drop(dependents);
    if is_relied_on {
        t.stop_the_world(|world| invalidate(world, subjects));
    }
}

/// Whether any code assumes something of these subjects.
pub fn has_dependents(dependents: &Dependents, subjects: &[Subject]) -> bool {
    subjects.iter().any(|subject| dependents.contains_key(subject))
}

/// Invalidates the code whose assumptions about `subjects` no longer hold.
pub fn invalidate(world: &World, subjects: &[Subject]) {
    let mut dependents = compiled::dependents();
    let candidates = subjects.iter().filter_map(|subject| dependents.get(subject)).flatten().copied();
    let broken: Vec<_> = candidates.filter(|code| !code.assumptions.iter().all(|fact| fact.holds())).collect();
    give_up(world, &broken, &mut dependents);
}

/// Begins a regime, and invalidates all code, which was compiled without it.
pub fn impose(t: &mut Thread, regime: Regime) {
    if regime.holds() {
        return;
    }
    t.stop_the_world(|world| {
        regime.begin();
        let mut dependents = compiled::dependents();
        dependents.clear();
        let all: Vec<_> = BY_ADDRESS.read().values().copied().collect();
        give_up(world, &all, &mut dependents);
    });
}

fn give_up(world: &World, broken: &[&'static CompiledCode], dependents: &mut Dependents) {
    for code in broken {
        code.invalidated.store(true, Ordering::Relaxed);
        retire_locked(code, dependents);
        forget(code, dependents);
    }
    if !broken.is_empty() {
        direct_calls::settle(world);
        world.stacks.iter().for_each(|stack| stack.mark_invalidated_frames());
    }
}

fn forget(code: &CompiledCode, dependents: &mut Dependents) {
    for subject in code.assumptions.iter().map(|assumption| assumption.subject()) {
        if let Some(list) = dependents.get_mut(&subject) {
            list.retain(|other| *other != code);
            if list.is_empty() {
                dependents.remove(&subject);
            }
        }
    }
}

/// Empties the inline caches, since the ids of unloaded classes will be used again.
pub fn forget_receivers(_: &World) {
    for cache in BY_ADDRESS.read().values().flat_map(|code| code.inline_caches()) {
        cache.store(0, Ordering::Relaxed);
    }
}

/// Ends a marking: frees the code that is retired or names something dead, unless it is on a stack.
pub fn sweep(world: &World) {
    let mut dependents = compiled::dependents();
    let is_dead = |code: &CompiledCode| {
        if code.on_stack.swap(false, Ordering::Relaxed) {
            return false;
        }
        if code.classes.iter().any(|class| !class.owner.is_alive()) || code.constants.iter().any(|root| root.is_null())
        {
            retire_locked(code, &dependents);
        }
        code.retired.load(Ordering::Relaxed)
    };
    let dead: Vec<_> = BY_ADDRESS.write().extract_if(.., |_, code| is_dead(code)).map(|(_, code)| code).collect();
    relinking::age();
    if dead.is_empty() {
        return;
    }
    compiled::forget_recent();
    direct_calls::remove(&dead);
    direct_calls::settle(world);
    for code in dead {
        forget(code, &mut dependents);
        // SAFETY: `install` leaked it, and nothing refers to it any more.
        drop(unsafe { Box::from_raw(std::ptr::from_ref::<CompiledCode>(code).cast_mut()) });
    }
}
