//! Starting, attaching and ending the threads behind `java.lang.Thread`.

use crate::arch::memory::Mapping;
use crate::arch::region::Taker;
use crate::arch::{futex, limits, os_thread, signal};
use crate::classes::describe;
use crate::heap::{self, strings};
use crate::library::{self, errors, jdk, thread_group};
use crate::model::event::{self, Event};
use crate::model::{Root, Strength};
use crate::options::options;
use crate::thread::monitor::{self, Notify};
use crate::thread::notices::Notice;
use crate::thread::{
    Attached, Handle, Ref, Registered, Result, STACK_RESERVE, Status, Thread, ThreadState, Throw, java_thread,
};
use crate::upcalls;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

const NORMAL_PRIORITY: i32 = 5;
const SMALLEST_STACK: usize = 128 << 10;
const LARGEST_STACK: usize = 1 << 30;

static NON_DAEMONS: AtomicU32 = AtomicU32::new(0);
static SYSTEM_GROUP: OnceLock<Root> = OnceLock::new();
static MAIN_GROUP: OnceLock<Root> = OnceLock::new();
pub static ALIVE: AtomicU32 = AtomicU32::new(0);
pub static PEAK: AtomicU32 = AtomicU32::new(0);
pub static STARTED: AtomicU64 = AtomicU64::new(0);

/// The machine stack for a thread with `stack_size` bytes of frames. A call that crosses between the interpreter and
/// compiled or native code takes more of it than `java` does.
pub fn machine_stack_size(stack_size: usize) -> usize {
    2 * stack_size + STACK_RESERVE
}

/// Whether a thread keeps the VM alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Daemon,
}

/// Makes the thread groups and the main thread's object.
pub fn attach_main(t: &mut Thread) -> Result<()> {
    let system = upcalls::construct(t, &thread_group::SYSTEM, &[])?;
    let name = strings::from_rust(t, "main")?;
    let main = upcalls::construct(t, &thread_group::CHILD, &[system.into(), name.into()])?;
    SYSTEM_GROUP.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(system))));
    MAIN_GROUP.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(main))));
    create_object(t, Some("main"), main, Role::User)
}

fn bind(t: &Thread, state: &'static ThreadState, object: Handle, role: Role) {
    t.give_object(state, t.obj(object));
    state.daemon.store(role == Role::Daemon, Ordering::Relaxed);
    java_thread::set_state(t.obj(object), Some(state));
    NON_DAEMONS.fetch_add(u32::from(role == Role::User), Ordering::SeqCst);
    let alive = ALIVE.fetch_add(1, Ordering::Relaxed) + 1;
    PEAK.fetch_max(alive, Ordering::Relaxed);
    STARTED.fetch_add(1, Ordering::Relaxed);
}

fn create_object(t: &mut Thread, name: Option<&str>, group: Handle, role: Role) -> Result<()> {
    let object = upcalls::allocate(t, &library::thread::CLASS)?;
    bind(t, t.state(), object, role);
    // The constructor copies the priority of the current thread, which is this one.
    java_thread::PRIORITY.set(t.obj(object), NORMAL_PRIORITY);
    let (constructor, name) = match name {
        Some(name) => (&library::thread::NAMED, Some(strings::from_rust(t, name)?)),
        None => (&library::thread::UNNAMED, None),
    };
    upcalls::run_constructor(t, object, constructor.descriptor(), &[group.into(), name.into()])?;
    java_thread::DAEMON.set(t.obj(object), role == Role::Daemon);
    t.set_status(Status::Runnable);
    Ok(())
}

/// Makes the calling OS thread a Java thread, in the main group unless another is given.
pub fn attach(name: Option<&str>, group: Ref, role: Role) -> Option<Attached> {
    let group = group.or(main_group())?;
    signal::unblock(&signal::FAULTS);
    let mut attached = Registered::new(options().stack_size, None).ok()?.attach();
    let created = attached.scope(|t| {
        let created = create_object(t, name, group, role).and_then(|()| join_group(t, group));
        t.ok_or_discard(created)
    });
    if created.is_none() {
        end(attached);
        return None;
    }
    attached.scope(|t| t.post(Notice::ThreadStart));
    Some(attached)
}

/// Later JDKs keep no list of a group's threads.
fn join_group(t: &mut Thread, group: Handle) -> Result<()> {
    if thread_group::ADD.exists() {
        upcalls::call_virtual(t, group, &thread_group::ADD, &[t.local(t.current()).into()])?;
    }
    Ok(())
}

/// `Thread.start0`.
pub fn start(t: &mut Thread, object: Handle) -> Result<()> {
    start_with(t, object, |t| upcalls::call_virtual(t, t.local(t.current()), &library::thread::RUN, &[]).map(drop))
}

/// As `start`, with `work` in place of the method `run`.
pub fn start_with(
    t: &mut Thread,
    object: Handle,
    work: impl FnOnce(&mut Thread) -> Result<()> + Send + 'static,
) -> Result<()> {
    if ThreadState::of(t.obj(object)).is_some() {
        return Err(t.throw_bare(&errors::ILLEGAL_THREAD_STATE));
    }
    let size = match java_thread::STACK_SIZE.get(t.obj(object)) {
        asked @ 1.. => (asked as usize).clamp(SMALLEST_STACK, LARGEST_STACK),
        _ => options().stack_size,
    };
    let role = if java_thread::DAEMON.get(t.obj(object)) { Role::Daemon } else { Role::User };
    let name = describe::thread_name(t.obj(object));
    let _held_back = hold_back_memory().map_err(|_| cannot_start(t))?;
    let registered = Registered::new(size, Some(t)).map_err(|_| cannot_start(t))?;
    bind(t, registered.state(), object, role);
    Status::Runnable.set(Some(t.obj(object)));
    if t.natively(|| os_thread::spawn(&name, machine_stack_size(size), move || run(registered.attach(), work))).is_ok()
    {
        return Ok(());
    }
    java_thread::set_state(t.obj(object), None);
    Status::New.set(Some(t.obj(object)));
    ALIVE.fetch_sub(1, Ordering::Relaxed);
    uncount(role);
    Err(cannot_start(t))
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

/// The message of `cannot_start`.
pub fn refusal() -> &'static str {
    if jdk().has_terse_errors {
        "unable to create new native thread"
    } else {
        "unable to create native thread: possibly out of memory or process/resource limits reached"
    }
}

pub fn cannot_start(t: &Thread) -> Throw {
    heap::out_of_memory(t, refusal())
}

/// Notes that a thread no longer keeps the VM alive. The one that waits for this may be counted itself.
fn uncount(role: Role) {
    if role == Role::Daemon {
        return;
    }
    let left = NON_DAEMONS.fetch_sub(1, Ordering::SeqCst) - 1;
    if left <= 1 {
        futex::wake_all(&NON_DAEMONS);
    }
}

fn run(mut attached: Attached, work: impl FnOnce(&mut Thread) -> Result<()>) {
    attached.scope(|t| {
        t.post(Notice::ThreadStart);
        if let Err(throw) = work(t) {
            t.materialise(throw);
        }
    });
    end(attached);
}

/// Reports the exception that the thread still holds, if any, lets joiners go, and detaches.
pub fn end(mut attached: Attached) {
    attached.scope(|t| {
        if let Some(object) = t.nullable(t.carrier()) {
            terminate(t, object);
        }
    });
    attached.detach();
}

fn terminate(t: &mut Thread, object: Handle) {
    if let Err(throw) = t.check_access_fault().and(t.check_exception()) {
        let exception = t.catch(throw);
        report_uncaught(t, object, exception);
    }
    let exited = upcalls::call_virtual(t, object, &library::thread::EXIT, &[]);
    t.ok_or_discard(exited);
    t.post(Notice::ThreadEnd);
    monitor::exit_all_from_jni(t);
    ALIVE.fetch_sub(1, Ordering::Relaxed);
    let announced = monitor::synchronized(t, object, |t| {
        t.set_status(Status::Terminated);
        java_thread::set_state(t.obj(object), None);
        monitor::notify(t, t.obj(object), Notify::All)
    });
    t.ok_or_discard(announced);
    uncount(if t.daemon.load(Ordering::Relaxed) { Role::Daemon } else { Role::User });
}

fn report_uncaught(t: &mut Thread, object: Handle, exception: Handle) {
    event::emit(|| Event::Uncaught { throwable: t.obj(exception) });
    let dispatch = &library::thread::DISPATCH_UNCAUGHT_EXCEPTION;
    if let Err(throw) = upcalls::call_virtual(t, object, dispatch, &[exception.into()]) {
        let second = t.catch(throw);
        let name = describe::thread_name(t.obj(object));
        eprintln!("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{name}\"", t.class_of(second));
    }
}

/// Attaches the calling thread under this name, and waits until it is the last that is no daemon.
pub fn await_last_non_daemon(name: &str) -> Option<Attached> {
    let await_count = |left: u32| {
        while let count = NON_DAEMONS.load(Ordering::SeqCst)
            && count > left
        {
            futex::wait(&NON_DAEMONS, count, None);
        }
    };
    if let Some(mut attached) = attach(Some(name), None, Role::User) {
        attached.scope(|t| t.at_rest(|| await_count(1)));
        return Some(attached);
    }
    // The heap is full, and may have room once the others have ended.
    await_count(0);
    attach(Some(name), None, Role::User)
}

pub fn daemon_count() -> u32 {
    ALIVE.load(Ordering::Relaxed).saturating_sub(NON_DAEMONS.load(Ordering::Relaxed))
}

pub fn system_group() -> Option<Handle<'static>> {
    SYSTEM_GROUP.get().copied().map(Handle::of_root)
}

pub fn main_group() -> Option<Handle<'static>> {
    MAIN_GROUP.get().copied().map(Handle::of_root)
}

/// The platform threads that are alive.
pub fn all<'s>(t: &mut Thread<'s>) -> Vec<Handle<'s>> {
    t.with_threads(|threads| {
        let t = threads.current;
        let objects = threads.iter().filter_map(|thread| t.carrier_of(thread));
        objects.filter(|&object| ThreadState::of(object).is_some()).map(|object| t.local(object)).collect()
    })
}
