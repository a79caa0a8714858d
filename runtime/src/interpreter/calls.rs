//! The handlers of calls. Registers `b` and `c` hold the first two arguments.

use super::machine::{Machine, Registers, Step, Stop};
use super::observed::CacheEntry;
use crate::arch::Outcome;
use crate::installed::CALL_STEP;
use crate::invoke::member_names;
use crate::model::body::{CallSite, bump};
use crate::model::{Body, Class, Method, Obj, Root};
use crate::thread::{Thread, ThreadState};
use smallvec::SmallVec;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// So many are copied whole, which is quicker than counting them.
const FEW_ARGUMENTS: usize = 8;

#[inline(always)]
pub fn site<Holder: Copy>(m: Registers<Holder>) -> &'static CallSite {
    // SAFETY: the cell of an invoke holds the address of its site.
    unsafe { &*(m.op().cell() as *const CallSite) }
}

#[inline(always)]
fn method(id: u32) -> &'static Method {
    // SAFETY: sites, vtables and dispatch caches hold the ids of loaded methods.
    unsafe { Method::from_id(id) }
}

/// Where the callee's frame will be.
#[inline(always)]
fn outgoing(m: Machine) -> *mut u64 {
    m.frame().wrapping_byte_add(site(m).frame_size as usize)
}

#[inline(always)]
fn pass_arguments(m: Machine) {
    let site = site(m);
    let to = outgoing(m);
    // SAFETY: the reserve beyond the limit has room for any frame. Unused operands name register 0.
    unsafe {
        *to = m.b();
        *to.add(1) = m.c();
        if site.argument_count > 2 {
            *to.add(2) = m.get(site.more_arguments[0]);
            *to.add(3) = m.get(site.more_arguments[1]);
            for index in 4..usize::from(site.argument_count) {
                to.add(index).write_volatile(m.get(m.body().parts.lists().get_unchecked(site.list as usize + index).0));
            }
        }
    }
}

#[inline(always)]
pub fn enter(m: Machine, body: &'static Body) -> Step {
    let calls = bump(&body.calls);
    if calls.is_multiple_of(CALL_STEP) || m.thread().is_past_frame_limit(m.frame()) {
        std::hint::cold_path();
        return m.stop(Stop::Entered);
    }
    m.run()
}

/// Runs `method` on the arguments that lie in the outgoing frame.
#[inline(always)]
fn transfer(m: Machine, method: &'static Method) -> Step {
    // SAFETY: a body lives as long as its method.
    if let Some(body) = unsafe { method.interpreted.load(Acquire).as_ref() } {
        return enter(m.push(body, site(m).frame_size as usize), body);
    }
    m.save();
    let outcome = call_out(m.thread().state(), method, outgoing(m));
    if outcome.status & Outcome::UNWINDING != 0 { m.stop(Stop::Threw) } else { m.result(outcome.value) }
}

/// Calls a method that is compiled, native, or not translated yet.
#[inline(never)]
extern "C" fn call_out(thread: &'static ThreadState, method: &'static Method, arguments: *mut u64) -> Outcome {
    let count = usize::from(method.argument_count);
    // SAFETY: the handler's thread is running, and the outgoing frame holds the arguments.
    unsafe {
        let mut t = Thread::from_state(thread);
        if !method.is_native() {
            return t.call_entry(method, arguments, count);
        }
        // The native method may call Java, whose frames would overwrite the outgoing one.
        if count <= FEW_ARGUMENTS {
            let mut copy = arguments.cast::<[u64; FEW_ARGUMENTS]>().read();
            return t.call_native(method, copy.as_mut_ptr());
        }
        t.call_native(
            method,
            SmallVec::<[u64; 16]>::from_slice(std::slice::from_raw_parts(arguments, count)).as_mut_ptr(),
        )
    }
}

#[inline(always)]
pub fn call(m: Machine, method: &'static Method) -> Step {
    pass_arguments(m);
    transfer(m, method)
}

#[inline(always)]
pub fn invoke_static(m: Machine) -> Step {
    bump(&site(m).count);
    call(m, method(site(m).method.load(Relaxed)))
}

#[inline(always)]
pub fn invoke_direct(m: Machine) -> Step {
    if m.object(m.op().b).is_none() { m.stop(Stop::NullPointer) } else { invoke_static(m) }
}

/// The receiver profile doubles as an inline cache. `otherwise` serves once it is full.
#[inline(always)]
fn invoke_cached(m: Machine, otherwise: impl FnOnce(&'static Class, &CallSite) -> Option<u32>) -> Step {
    let site = site(m);
    let Some(receiver) = m.object(m.op().b) else { return m.stop(Stop::NullPointer) };
    let class = receiver.class();
    let first = CacheEntry(site.receivers[0].load(Relaxed));
    let (counter, selected) = if first.class_id() == class.id() {
        (&site.receiver_counts[0], first.method_id())
    } else {
        match CacheEntry(site.receivers[1].load(Relaxed)) {
            second if second.class_id() == class.id() => (&site.receiver_counts[1], second.method_id()),
            CacheEntry::EMPTY => return m.stop(Stop::Call),
            _ => match otherwise(class, site).filter(|_| implements(class, site)) {
                Some(selected) => (&site.count, selected),
                None => return m.stop(Stop::Call),
            },
        }
    };
    bump(counter);
    call(m, method(selected))
}

#[inline(always)]
fn implements(class: &Class, site: &CallSite) -> bool {
    let interface = site.extra.load(Relaxed);
    interface == 0 || class.dispatch.get(interface) == Some(1)
}

#[inline(always)]
pub fn invoke_virtual(m: Machine) -> Step {
    invoke_cached(m, |class, site| {
        let selected = *class.vtable().get(method(site.method.load(Relaxed)).vtable_index as usize)?;
        (!method(selected).is_abstract()).then_some(selected)
    })
}

#[inline(always)]
pub fn invoke_interface(m: Machine) -> Step {
    invoke_cached(m, |class, site| class.dispatch.get(site.method.load(Relaxed)))
}

#[inline(always)]
pub fn invoke_adapter(m: Machine) -> Step {
    let site = site(m);
    bump(&site.count);
    pass_arguments(m);
    if let Some(appendix) = Root::from_address(site.extra.load(Relaxed) as usize) {
        // SAFETY: as in `pass_arguments`.
        unsafe { *outgoing(m).add(site.argument_count.into()) = appendix.word().load(Relaxed) as u64 };
    }
    transfer(m, method(site.method.load(Relaxed)))
}

#[inline(always)]
pub fn invoke_basic(m: Machine) -> Step {
    bump(&site(m).count);
    match m.object(m.op().b).and_then(member_names::basic_target) {
        Some(target) => call(m, target),
        None => m.stop(Stop::NullPointer),
    }
}

/// `linkToStatic` and `linkToSpecial`.
#[inline(always)]
pub fn link_to(m: Machine) -> Step {
    bump(&site(m).count);
    pass_arguments(m);
    // SAFETY: the last argument has just been passed, and is a `MemberName`.
    let member = unsafe { Obj::from_address(*outgoing(m).add(usize::from(site(m).argument_count) - 1) as usize) };
    match member.and_then(member_names::target) {
        Some(target) if target.is_static() || m.object(m.op().b).is_some() => transfer(m, target),
        _ => m.stop(Stop::NullPointer),
    }
}
