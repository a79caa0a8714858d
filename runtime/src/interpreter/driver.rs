//! The loop around the handlers, which does what may throw, block or collect.

use super::handlers::{HANDLERS, Opcode};
use super::machine::{Paused, Step, Stop};
use super::observed::{CacheEntry, CastProfile};
use super::{calls, debugging, encode, linking};
use crate::arch::{self, Outcome};
use crate::classes::{resolve, select};
use crate::classfile::CpIndex;
use crate::code::InvokeKind;
use crate::heap;
use crate::installed::{CALL_STEP, COMPILER};
use crate::invoke::member_names;
use crate::library::errors;
use crate::model::body::{CallSite, Dispatch, FrameHeader, Op, bump};
use crate::model::{Body, Class, Method, Obj, Regime, lookup};
use crate::services::foreign::Downcall;
use crate::services::throws;
use crate::thread::debugged::Demands;
use crate::thread::notices::Notice;
use crate::thread::{Handle, Result, Thread, monitor};
use smallvec::SmallVec;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// What to do once a stop has been dealt with.
enum Then {
    Run(Paused),
    RunAs(Opcode),
    Call(&'static Method),
    /// Compiled code has finished the frame's work.
    Leave(Outcome),
}

/// # Safety
/// `op` belongs to the thread's innermost interpreter frame.
pub unsafe fn machine(t: &Thread, op: *const Op) -> Paused {
    // SAFETY: by the contract.
    unsafe { Paused::new(op, t.frame(), t.state(), HANDLERS.as_ptr().cast()) }
}

/// Runs until the base frame is reached, and leaves that as the thread's innermost.
pub fn drive(t: &mut Thread, mut step: Step) -> Outcome {
    loop {
        // SAFETY: a stop saves the frame.
        let m = unsafe { machine(t, step.op()) };
        step = match step.stop() {
            Stop::Next => run(t, m),
            Stop::Done => return Outcome { value: m.get(0), status: 0 },
            Stop::Threw if t.is_freezing() => return freeze(t, m),
            Stop::Threw => match unwind(t, m) {
                Some(step) => step,
                None => return Outcome { value: 0, status: Outcome::THREW },
            },
            stop => {
                m.save_with_operands();
                match t.scope(|t| serve(t, m, stop)) {
                    Ok(Then::Run(m)) => run(t, m),
                    Ok(Then::RunAs(_) | Then::Call(_)) if t.demands().contains(Demands::EXIT) => run(t, m),
                    Ok(Then::RunAs(opcode)) => m.resume(t).run_as(opcode as u16),
                    Ok(Then::Call(method)) => calls::call(m.resume(t), method),
                    Ok(Then::Leave(outcome)) if outcome.status & Outcome::REBUILT != 0 => rebuilt(outcome),
                    Ok(Then::Leave(outcome)) if outcome.status & Outcome::UNWINDING != 0 => m.pop().stop(Stop::Threw),
                    Ok(Then::Leave(outcome)) => m.pop().resume(t).result(outcome.value),
                    Err(throw) => {
                        t.materialise(throw);
                        // A frame that could not be entered has no handlers.
                        if stop == Stop::Entered { m.pop() } else { m }.stop(Stop::Threw)
                    }
                }
            }
        };
    }
}

#[inline(always)]
fn run(t: &mut Thread, m: Paused) -> Step {
    if t.demands().contains(Demands::EXIT) && !m.is_base() {
        m.save_with_operands();
        return debugging::take_exit(t, m);
    }
    m.resume(t).run_as(m.op().opcode.load(Acquire))
}

/// Where to carry on once `entry::rebuild` has pushed frames.
fn rebuilt(outcome: Outcome) -> Step {
    Step::new(outcome.value as *const Op, if outcome.status & Outcome::THREW != 0 { Stop::Threw } else { Stop::Next })
}

fn freeze(t: &Thread, mut m: Paused) -> Outcome {
    while !m.is_base() {
        // SAFETY: those are the frame's registers.
        unsafe { t.freeze_frame(m.body(), m.body().pc_of(m.op()), |register| m.get(register.0)) };
        m = m.pop();
    }
    m.save();
    Outcome { value: 0, status: Outcome::FROZEN }
}

/// Pops frames until one handles the thread's exception, and gives where to go on.
fn unwind(t: &mut Thread, mut m: Paused) -> Option<Step> {
    let is_debugged = Regime::DEBUGGING.holds();
    loop {
        m.save();
        if m.is_base() {
            return None;
        }
        if is_debugged {
            if t.is_repeating() {
                return Some(debugging::repeat_call(t, m));
            }
            debugging::arrived(t, m);
        }
        // A handler may lie before what throws, and so make a loop without a jump.
        if t.poll_requested() {
            t.poll();
            t.heed_agent();
        }
        if is_debugged && t.demands().contains(Demands::EXIT) {
            return Some(debugging::take_exit(t, m));
        }
        let body = m.body();
        let pc = body.pc_of(m.op());
        for handler in body.parts.handlers().iter().filter(|handler| handler.start <= pc && pc < handler.end) {
            let is_caught = match handler.class {
                None => true,
                Some(index) => {
                    let Some(class) = caught_class(t, body, index) else { continue };
                    t.exception().is_some_and(|exception| exception.class().is_subtype_of(class))
                }
            };
            if is_caught {
                let handler = m.offset(handler.target.0 as isize - pc.0 as isize);
                if is_debugged {
                    debugging::caught(t, handler);
                }
                return Some(handler.stop(Stop::Next));
            }
        }
        if is_debugged {
            t.post(Notice::MethodExit(None));
            if t.demands().contains(Demands::EXIT) {
                return Some(debugging::take_exit(t, m));
            }
        }
        m = m.pop();
    }
}

/// The class that a handler catches. An error in resolving it replaces the thread's exception.
fn caught_class(t: &mut Thread, body: &Body, index: CpIndex) -> Option<&'static Class> {
    body.definition.resolved.class(index).or_else(|| {
        t.scope(|t| {
            let exception = t.catch(t.thrown());
            match resolve::class(t, body.definition, index) {
                Ok(class) => {
                    t.set_exception(Some(t.obj(exception)));
                    Some(class)
                }
                Err(throw) => {
                    t.materialise(throw);
                    None
                }
            }
        })
    })
}

fn handle<'s>(t: &Thread<'s>, m: Paused, register: u16) -> Result<Handle<'s>> {
    t.non_null(t.nullable(m.object(t, register)))
}

fn last_argument<'t>(t: &'t Thread, m: Paused) -> Option<Obj<'t>> {
    let site = calls::site(m);
    m.object(t, m.body().parts.lists().get((site.list as usize + usize::from(site.argument_count)).wrapping_sub(1))?.0)
}

fn call_foreign(t: &mut Thread, m: Paused) -> Result<u64> {
    let site = calls::site(m);
    let downcall = Downcall::of(last_argument(t, m).ok_or_else(|| t.null_pointer())?);
    let registers = &m.body().parts.lists()[site.list as usize..][..usize::from(site.argument_count) - 1];
    let values: SmallVec<[u64; 16]> = registers.iter().map(|register| m.get(register.0)).collect();
    bump(&site.count);
    // SAFETY: the values are fresh, and the library has matched them to the function.
    Ok(unsafe { downcall.invoke(t, &values) })
}

fn serve(t: &mut Thread, m: Paused, stop: Stop) -> Result<Then> {
    let op = m.op();
    let body = m.body();
    match stop {
        Stop::NullPointer => return Err(t.null_pointer()),
        Stop::DivisionByZero => return Err(throws::division_by_zero(t)),
        Stop::OutOfBounds => {
            return Err(throws::index_out_of_bounds(t, m.c(), m.object(t, op.b).map_or(0, Obj::length)));
        }
        Stop::NotOwner => return Err(t.throw_bare(&errors::ILLEGAL_MONITOR_STATE)),
        Stop::Link if debugging::steps_into_linking(t, m) => {
            return linking::link(t, body, body.pc_of(op)).map(Then::RunAs);
        }
        Stop::Link => return t.hiding_steps(|t| linking::link(t, body, body.pc_of(op))).map(Then::RunAs),
        Stop::Call if calls::site(m).dispatch.load(Relaxed) == Dispatch::LinkToNative as u8 => {
            m.set(op.a, call_foreign(t, m)?);
        }
        Stop::Call => return select_callee(t, m).map(Then::Call),
        Stop::Entered => return entered(t, m),
        Stop::Looped => return Ok(looped(t, m)),
        Stop::Allocate => {
            let object = allocate(t, m)?;
            m.set(op.a, t.obj(object).address() as u64);
        }
        Stop::Cast => cast(t, m)?,
        Stop::StoreCheck => {
            let (array, value) = (t.obj(handle(t, m, op.b)?), t.obj(handle(t, m, op.a)?));
            if !array.class().component.is_some_and(|component| lookup::is_subtype(value.class(), component)) {
                return Err(throws::array_store(t, value.class()));
            }
            array.set_element(m.c::<u32>() as usize, Some(value));
        }
        Stop::Lock => monitor::enter_or_unmount(t, handle(t, m, op.a)?)?,
        Stop::Rare => match encode::mark(op) {
            Some(mark) => debugging::at_mark(t, m, mark)?,
            None => throws::register_finalizer(t, handle(t, m, op.a)?)?,
        },
        Stop::Next | Stop::Done | Stop::Threw => unreachable!("the loop serves these"),
    }
    Ok(Then::Run(m.offset(1)))
}

fn class(m: Paused) -> &'static Class {
    // SAFETY: linking stored the id.
    unsafe { Class::from_id(m.low()) }
}

fn allocate<'s>(t: &mut Thread<'s>, m: Paused) -> Result<Handle<'s>> {
    match encode::opcode(m.op()) {
        Opcode::LinkNew | Opcode::New => heap::new_object(t, class(m)),
        Opcode::NewMultiArray => {
            let registers = &m.body().parts.lists()[m.high() as usize..][..usize::from(m.op().b)];
            let lengths: Vec<i32> = registers.iter().map(|register| m.get(register.0)).collect();
            heap::new_multi_array(t, class(m), &lengths)
        }
        _ => heap::new_array(t, class(m), heap::array_length(t, m.b())?),
    }
}

fn cast(t: &Thread, m: Paused) -> Result<()> {
    let actual = t.class_of(handle(t, m, m.op().b)?);
    let passed = lookup::is_subtype(actual, class(m));
    let seen = CastProfile(m.high()).after(actual, || passed);
    m.op().high.store(seen.0, Relaxed);
    if encode::opcode(m.op()) == Opcode::InstanceOf {
        m.set(m.op().a, u32::from(passed));
    } else if !passed {
        return Err(throws::class_cast(t, actual, class(m)));
    }
    Ok(())
}

fn select_callee(t: &Thread, m: Paused) -> Result<&'static Method> {
    let site = calls::site(m);
    let linkage = site.linkage().expect("only a linked site is called");
    let receiver = m.object(t, m.op().b).ok_or_else(|| t.null_pointer())?.class();
    if let Some(interface) = linkage.interface.filter(|interface| !lookup::is_subtype(receiver, interface)) {
        if linking::is_invokespecial(m.body(), m.body().pc_of(m.op())) {
            let message =
                format!("Receiver class {receiver} must be the current class or a subtype of interface {interface}");
            return Err(t.throw(&errors::ILLEGAL_ACCESS_ERROR, message));
        }
        return Err(select::not_implemented(t, receiver, interface));
    }
    let resolved = match linkage.dispatch {
        Dispatch::Virtual | Dispatch::Interface => {
            let of_interface = m.body().definition.file.pool.is_interface_method(site.index);
            let kind = if of_interface { InvokeKind::Interface } else { InvokeKind::Virtual };
            let selected = select::select_for(t, receiver, linkage.method, kind)?;
            bump(cache(site, CacheEntry::new(receiver, selected)));
            return Ok(selected);
        }
        Dispatch::Direct => Some(linkage.method),
        _ => last_argument(t, m).and_then(member_names::target),
    };
    bump(&site.count);
    let resolved = resolved.ok_or_else(|| t.null_pointer())?;
    if linkage.dispatch == Dispatch::Direct { Ok(resolved) } else { select::select(t, receiver, resolved) }
}

/// Puts the entry in the first free place of the site's inline cache. Gives its counter, or that of all others.
fn cache(site: &CallSite, entry: CacheEntry) -> &AtomicU32 {
    for (place, count) in site.receivers.iter().zip(&site.receiver_counts) {
        let claimed = place.compare_exchange(CacheEntry::EMPTY.0, entry.0, Relaxed, Relaxed);
        if claimed.is_ok() {
            return count;
        }
    }
    &site.count
}

fn entered(t: &mut Thread, m: Paused) -> Result<Then> {
    if t.is_past_frame_limit(m.frame()) || t.is_past_stack_limit() {
        t.limit_reached()?;
        t.heed_agent();
        if t.must_interpret() {
            return Ok(Then::Run(m));
        }
    }
    let body = m.body();
    let calls = body.calls.load(Relaxed);
    if let Some(compiler) = COMPILER.get().filter(|_| calls == 1 || calls.is_multiple_of(CALL_STEP)) {
        compiler.called(t, body);
    }
    let method = body.method;
    // The method may have been redefined meanwhile. Past the limit, the door of the code would send the call back here.
    if method.compiled().is_none_or(|code| code.body != body) || t.is_past_stack_limit() {
        return Ok(Then::Run(m));
    }
    // The frame gives way to the compiled code, which takes its arguments before anything overwrites them.
    // SAFETY: the registers hold the arguments.
    let call = || unsafe { t.call_entry(method, m.frame(), method.argument_count.into()) };
    Ok(Then::Leave(call_in_place(m, call)))
}

fn looped(t: &mut Thread, m: Paused) -> Then {
    if t.poll_requested() {
        t.poll();
        t.heed_agent();
        // The stop stands for no step of iterations, so the loop is no hotter for it.
        return Then::Run(m);
    }
    let body = m.body();
    bump(&body.back_edges);
    let code = COMPILER.get().and_then(|compiler| compiler.looped(t, body, body.pc_of(m.op())));
    let Some(code) = code.filter(|_| !t.is_past_stack_limit()) else { return Then::Run(m) };
    let mut arguments = [0; arch::REGISTER_ARGUMENTS];
    arguments[0] = m.frame() as u64;
    let thread = std::ptr::from_ref(t.state()) as usize;
    // SAFETY: the code reads the registers before it reaches a safepoint.
    let call =
        || unsafe { arch::call_java(code.range.start, body.method.id() as usize, arguments.as_ptr(), 1, thread) };
    Then::Leave(call_in_place(m, call))
}

/// Pops the frame and runs compiled code instead.
fn call_in_place(m: Paused, call: impl FnOnce() -> Outcome) -> Outcome {
    let caller = m.pop();
    caller.save();
    let outcome = call();
    // Frames pushed meanwhile have overwritten the link to the caller.
    // SAFETY: the header lies just above the caller's frame.
    unsafe { (*FrameHeader::of(m.frame())).caller = caller.frame() };
    outcome
}
