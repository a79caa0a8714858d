//! Bringing the class library up, in the order that it expects.

use super::diagnostics::jmx;
use super::{agents, attach, crash, home, natives, snapshot};
use crate::classes::change::unload;
use crate::classes::load::{self, hooks};
use crate::classes::namespace::boot_path;
use crate::heap::{self, references};
use crate::invoke::spin::saved_forms;
use crate::jni::library::Library;
use crate::library::{self, jdk, reference, system, unsafe_constants};
use crate::model::places;
use crate::options::options;
use crate::services::{exit, java_threads, throws};
use crate::thread::monitor::{self, Notify};
use crate::thread::{self, Registered, Result, Thread, call};
use crate::tooling::jvmti;
use crate::{arch, cache, interpreter, jni, upcalls};
use std::sync::LazyLock;

/// All that needs no Java thread.
pub fn prepare() -> std::result::Result<(), String> {
    LazyLock::force(&home::STARTED);
    let options = options();
    // SAFETY: nothing has been loaded, and no other thread of the VM runs.
    unsafe { heap::reserve(heap::Settings::of(options)) }
        .map_err(|error| format!("could not reserve {} KB for the heap: {error}", options.max_heap >> 10))?;
    if let Some(entry) = cache::program() {
        places::set_aside(entry);
    }
    boot_path::open()?;
    call::INTERPRETER_ENTRY.get_or_init(interpreter::entry_address);
    call::BIND_NATIVE.get_or_init(|| natives::bind);
    thread::MATERIALISE.get_or_init(|| {
        |t, pending, cause| {
            crash::out_of_memory::tell_agents(t, &pending);
            crash::out_of_memory::notice(t, &pending);
            throws::materialise(t, pending, cause)
        }
    });
    heap::UNLOAD.get_or_init(|| unload::unload);
    hooks::DIVERT.get_or_init(|| saved_forms::divert);
    jni::install();
    agents::install();
    if jdk().links_to_libverify {
        Library::open(&home::library_folder().join("libverify.so"))?;
    }
    let libjava = Library::open(&home::library_folder().join("libjava.so"))
        .map_err(|error| format!("cannot load the JDK's libjava: {error}"))?;
    jni::call::LIBJAVA.get_or_init(|| libjava);
    Ok(())
}

/// How booting has ended, short of an exception.
#[derive(PartialEq, Eq)]
pub enum Booted {
    Ready,
    /// The library has reported the failure itself.
    Failed,
}

pub fn initialise_library(t: &mut Thread) -> Result<Booted> {
    agents::load(t);
    load::load_essentials(t)?;
    for class in [&library::string::CLASS, &system::CLASS, &library::class::CLASS, &library::thread_group::CLASS] {
        upcalls::class(t, class)?;
    }
    java_threads::attach_main(t)?;
    jvmti::announce_early_start(t);
    if jdk().has_modules {
        upcalls::class(t, &library::module::CLASS)?;
    }
    if unsafe_constants::CLASS.exists() {
        describe_machine(t)?;
    }
    upcalls::class(t, &library::method::CLASS)?;
    throws::prepare(t)?;
    references::start_clock();
    upcalls::class(t, &library::soft_reference::CLASS)?;
    upcalls::class(t, &library::finalizer::CLASS)?;
    let booted = if jdk().has_modules { run_phases(t) } else { initialise_system_class(t) }?;
    if booted == Booted::Ready {
        // A `premain` may attach to its own VM, and a debugger may hold the start for long.
        attach::begin_serving();
        agents::start(t);
        if options().management_agent {
            start_management_agent(t)?;
        }
    }
    Ok(booted)
}

/// A service that cannot be monitored as it should be does not start.
fn start_management_agent(t: &mut Thread) -> Result<()> {
    match jmx::call(t, &library::management_agent::START, &[]) {
        // The agent has said what is wrong with its settings.
        Err(throw) if library::management_agent::CLASS.id().is_some() => {
            t.discard(throw);
            exit::halt(1)
        }
        outcome => outcome.map(drop),
    }
}

fn initialise_system_class(t: &mut Thread) -> Result<Booted> {
    upcalls::call_static(t, &system::INITIALIZE_SYSTEM_CLASS, &[])?;
    arch::os_thread::spawn("rjit references", java_threads::machine_stack_size(0), hand_over_references)
        .map_err(|_| java_threads::cannot_start(t))?;
    upcalls::system_class_loader(t)?;
    Ok(Booted::Ready)
}

fn run_phases(t: &mut Thread) -> Result<Booted> {
    upcalls::call_static(t, &system::INIT_PHASE_1, &[])?;
    if jdk().reflects_through_handles {
        // Their classes only initialise in this order.
        for class in
            [&library::method_handle::CLASS, &library::member_name::CLASS, &library::method_handle_natives::CLASS]
        {
            upcalls::class(t, class)?;
        }
    }
    let entry = snapshot::entry();
    let is_restored = match &entry {
        Some(entry) => t.scope(|t| snapshot::restore(t, entry))?,
        None => false,
    };
    let [print_to_stderr, print_stack_trace] = [false.into(); 2];
    let status = upcalls::call_static(t, &system::INIT_PHASE_2, &[print_to_stderr, print_stack_trace])?;
    if status.bits(t) != 0 {
        return Ok(Booted::Failed);
    }
    if let Some(entry) = entry.filter(|_| !is_restored) {
        snapshot::save(t, &entry);
    }
    // The program's identity hashes must not depend on how many were drawn for the modules.
    t.seed_hashes(u32::MAX);
    jvmti::announce_start(t);
    upcalls::call_static(t, &system::INIT_PHASE_3, &[])?;
    Ok(Booted::Ready)
}

fn describe_machine(t: &mut Thread) -> Result<()> {
    let class = upcalls::class(t, &unsafe_constants::CLASS)?;
    let statics = t.mirror_obj(class);
    statics.set_static(&unsafe_constants::ADDRESS_SIZE, size_of::<usize>() as i32);
    statics.set_static(&unsafe_constants::PAGE_SIZE, arch::memory::page_size() as i32);
    statics.set_static(&unsafe_constants::UNALIGNED_ACCESS, true);
    Ok(())
}

/// JDK 8 expects cleared references in a static field, under a lock that a collection cannot take.
fn hand_over_references() {
    let Ok(registered) = Registered::new(options().stack_size, None) else { return };
    let mut attached = registered.attach();
    loop {
        attached.scope(|t| {
            references::await_pending(t);
            let handed = hand_over_pending(t);
            t.ok_or_discard(handed);
        });
    }
}

fn hand_over_pending(t: &mut Thread) -> Result<()> {
    let class = reference::CLASS.loaded().expect("loaded with Finalizer");
    let lock = t.non_null(t.nullable(t.mirror_obj(class).static_slot(&reference::LOCK).load()))?;
    monitor::synchronized(t, lock, |t| {
        let pending = t.mirror_obj(class).static_slot(&reference::PENDING);
        let first = t.get(references::take_pending(t));
        if let Some(last) = std::iter::successors(first, |it| it.get_ref(&reference::DISCOVERED)).last() {
            last.set_ref(&reference::DISCOVERED, pending.load());
            pending.store(first);
        }
        monitor::notify(t, t.obj(lock), Notify::All)
    })
}
