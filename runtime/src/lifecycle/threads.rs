//! Starting, attaching and ending the threads behind `java.lang.Thread`.

use super::library;
use crate::arch::{futex, limits, memory::Mapping, os_thread, region::Taker, signal};
use crate::heap::{self, strings};
use crate::model::event::{self, Event};
use crate::model::{Root, Strength, known};
use crate::thread::{self, Handle, Result, STACK_RESERVE, Status, Thread, ThreadState, Throw, monitor};
use crate::{field, thread_field};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

pub const THREAD: &str = "java/lang/Thread";
const GROUP: &str = "java/lang/ThreadGroup";
const NORMAL_PRIORITY: i32 = 5;
const SMALLEST_STACK: usize = 128 << 10;
const LARGEST_STACK: usize = 1 << 30;

static NON_DAEMONS: AtomicU32 = AtomicU32::new(0);
static MAIN_GROUP: OnceLock<Root> = OnceLock::new();
static ALIVE: AtomicU32 = AtomicU32::new(0);
pub static PEAK: AtomicU32 = AtomicU32::new(0);
pub static STARTED: AtomicU64 = AtomicU64::new(0);

/// The machine stack for a thread with `stack_size` bytes of frames. A call that crosses between the interpreter and
/// compiled or native code takes more of it than `java` does.
pub fn machine_stack_size(stack_size: usize) -> usize {
    2 * stack_size + STACK_RESERVE
}

/// Makes the thread groups and the main thread's object.
pub fn attach_main(t: &mut Thread) -> Result<()> {
    let system = library::construct(t, GROUP, "()V", &[])?;
    let name = strings::from_rust(t, "main")?;
    let main =
        library::construct(t, GROUP, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &[system.into(), name.into()])?;
    MAIN_GROUP.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(main))));
    create_object(t, Some("main"), main, false)
}

pub fn system_group(t: &Thread) -> Option<Handle> {
    t.field(Handle::of_root(*MAIN_GROUP.get()?), field!(GROUP, "parent"))
}

fn bind(t: &Thread, state: &'static ThreadState, object: Handle, daemon: bool) {
    state.object.set(t.obj(object).address());
    state.carrier.set(t.obj(object).address());
    state.daemon.store(daemon, Ordering::Relaxed);
    t.obj(object).set(field!(THREAD, "eetop"), std::ptr::from_ref(state) as u64);
    NON_DAEMONS.fetch_add(u32::from(!daemon), Ordering::SeqCst);
    PEAK.fetch_max(ALIVE.fetch_add(1, Ordering::Relaxed) + 1, Ordering::Relaxed);
    STARTED.fetch_add(1, Ordering::Relaxed);
}

fn create_object(t: &mut Thread, name: Option<&str>, group: Handle, daemon: bool) -> Result<()> {
    let object = library::allocate(t, THREAD)?;
    bind(t, t.state(), object, daemon);
    // The constructor copies the priority of the current thread, which is this one.
    thread_field!(t.obj(object), "priority").inspect(|(holder, offset)| holder.set(*offset, NORMAL_PRIORITY));
    let (descriptor, name) = match name {
        Some(name) => ("(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", Some(strings::from_rust(t, name)?)),
        None => ("(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V", None),
    };
    library::run_constructor(t, object, descriptor, &[group.into(), name.into()])?;
    thread_field!(t.obj(object), "daemon").inspect(|(holder, offset)| holder.set(*offset, u8::from(daemon)));
    t.set_status(Status::Runnable);
    Ok(())
}

/// Makes the calling OS thread a Java thread, in the main group unless another is given.
pub fn attach(name: Option<&str>, group: Option<Handle>, daemon: bool) -> Option<Thread> {
    let group = group.or(MAIN_GROUP.get().copied().map(Handle::of_root))?;
    signal::unblock(&signal::FAULTS);
    let mut t = Thread::attach(ThreadState::register(thread::default_stack_size(), None).ok()?);
    let created = t.scope(|t| {
        create_object(t, name, group, daemon)?;
        if known::jdk() < 21 {
            let object = t.nullable(t.load(&t.object));
            library::call(t, group, (GROUP, "add", "(Ljava/lang/Thread;)V"), &[object.into()])?;
        }
        Ok(())
    });
    match created {
        Ok(()) => Some(t),
        Err(throw) => {
            t.discard(throw);
            end(t);
            None
        }
    }
}

/// `Thread.start0`.
pub fn start(t: &mut Thread, object: Handle) -> Result<()> {
    if ThreadState::of(t.obj(object)).is_some() {
        return Err(t.throw_bare("java/lang/IllegalThreadStateException"));
    }
    let asked = thread_field!(t.obj(object), "stackSize").map_or(0, |(holder, offset)| holder.get::<i64>(offset));
    let size =
        if asked > 0 { (asked as usize).clamp(SMALLEST_STACK, LARGEST_STACK) } else { thread::default_stack_size() };
    let daemon = thread_field!(t.obj(object), "daemon").is_some_and(|(holder, offset)| holder.get::<u8>(offset) != 0);
    let name = t.obj(object).get_ref(field!(THREAD, "name")).map(strings::to_rust).unwrap_or_default();
    let _held_back = hold_back_memory().map_err(|_| cannot_start(t))?;
    let state = ThreadState::register(size, Some(t)).map_err(|_| cannot_start(t))?;
    bind(t, state, object, daemon);
    Status::Runnable.set(Some(t.obj(object)));
    os_thread::spawn(&name, machine_stack_size(size), move || run(Thread::attach(state))).map_err(|_| {
        t.obj(object).set(field!(THREAD, "eetop"), 0u64);
        thread_field!(t.obj(object), "threadStatus").inspect(|(holder, offset)| holder.set(*offset, 0));
        ALIVE.fetch_sub(1, Ordering::Relaxed);
        uncount(state);
        t.natively(|| state.unregister());
        cannot_start(t)
    })
}

/// Under `ulimit -v` or `-d`, the heap, classes and `malloc` draw on the same memory as stacks. A program that is refused
/// a thread needs some of each to go on.
fn hold_back_memory() -> std::io::Result<Option<Mapping>> {
    // The library's own threads and a shutdown hook start wherever they fit.
    const FEW_THREADS: u32 = 16;
    if ALIVE.load(Ordering::Relaxed) < FEW_THREADS {
        return Ok(None);
    }
    let hold_back = |_| {
        heap::map_ahead();
        Taker::Thread.hold_back()
    };
    limits::mappable_memory().map(hold_back).transpose()
}

pub fn cannot_start(t: &Thread) -> Throw {
    let message = match known::jdk() {
        8 => "unable to create new native thread",
        _ => "unable to create native thread: possibly out of memory or process/resource limits reached",
    };
    heap::out_of_memory(t, message)
}

/// Notes that a thread no longer keeps the VM alive. The one that waits for this may be counted itself.
fn uncount(thread: &ThreadState) {
    if !thread.daemon.load(Ordering::Relaxed) && NON_DAEMONS.fetch_sub(1, Ordering::SeqCst) <= 2 {
        futex::wake_all(&NON_DAEMONS);
    }
}

fn run(mut t: Thread) {
    t.scope(|t| {
        let object = t.non_null(t.nullable(t.load(&t.object)));
        if let Err(throw) = object.and_then(|object| library::call(t, object, (THREAD, "run", "()V"), &[])) {
            t.materialise(throw);
        }
    });
    end(t);
}

/// Reports the exception that the thread still holds, if any, lets joiners go, and detaches.
pub fn end(mut t: Thread) {
    if let Some(object) = t.nullable(t.load(&t.carrier)) {
        if let Err(throw) = t.check_access_fault().and(t.check_exception()) {
            let exception = t.catch(throw);
            report_uncaught(&mut t, object, exception);
        }
        library::call(&mut t, object, (THREAD, "exit", "()V"), &[]).map_or_else(|throw| t.discard(throw), drop);
        monitor::exit_all_from_jni(&t);
        ALIVE.fetch_sub(1, Ordering::Relaxed);
        let announce = |t: &mut Thread| {
            t.set_status(Status::Terminated);
            t.obj(object).set(field!(THREAD, "eetop"), 0u64);
            monitor::notify(t, t.obj(object), true)
        };
        monitor::synchronized(&mut t, object, announce).unwrap_or_else(|throw| t.discard(throw));
        uncount(&t);
    }
    t.detach();
}

fn report_uncaught(t: &mut Thread, object: Handle, exception: Handle) {
    event::emit(|| Event::Uncaught { throwable: t.obj(exception) });
    let dispatch = (THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
    if let Err(throw) = library::call(t, object, dispatch, &[exception.into()]) {
        let second = t.catch(throw);
        let name = t.obj(object).get_ref(field!(THREAD, "name")).map(strings::to_rust).unwrap_or_default();
        eprintln!("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{name}\"", t.class_of(second));
    }
}

/// Attaches the calling thread under this name, and waits until it is the last that is no daemon.
pub fn await_last_non_daemon(name: &str) -> Option<Thread> {
    let await_count = |left: u32| {
        while let count = NON_DAEMONS.load(Ordering::SeqCst)
            && count > left
        {
            futex::wait(&NON_DAEMONS, count, None);
        }
    };
    if let Some(mut t) = attach(Some(name), None, false) {
        t.natively(|| await_count(1));
        return Some(t);
    }
    // The heap is full, and may have room once the others have ended.
    await_count(0);
    attach(Some(name), None, false)
}
