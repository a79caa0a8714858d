//! Bringing the class library up, in the order that it expects.

use super::{crash, natives, snapshot};
use crate::heap::{self, references};
use crate::jni::{self, library::Library};
use crate::lifecycle::{arrays, boot_path, library, threads, throws, unload};
use crate::model::{known, places};
use crate::thread::{self, Result, Thread, call, monitor};
use crate::{arch, cache, field, interpreter};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

const SYSTEM: &str = "java/lang/System";

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn library_folder() -> PathBuf {
    let lib = known::options().java_home.join("lib");
    if known::jdk() == 8 { lib.join(if cfg!(target_arch = "x86_64") { "amd64" } else { "aarch64" }) } else { lib }
}

/// All that needs no Java thread.
pub fn prepare() -> std::result::Result<(), String> {
    LazyLock::force(&STARTED);
    arch::memory::tune_allocator();
    let options = known::options();
    heap::reserve(options.max_heap, options.initial_heap)
        .map_err(|error| format!("could not reserve {} KB for the heap: {error}", options.max_heap >> 10))?;
    cache::program().inspect(|entry| places::set_aside(entry));
    boot_path::open()?;
    call::INTERPRETER_ENTRY.get_or_init(interpreter::entry_address);
    call::BIND_NATIVE.get_or_init(|| |t, method| natives::find(method).map_or_else(|| jni::call::bind(t, method), Ok));
    thread::MATERIALISE.get_or_init(|| {
        |t, pending, cause| {
            crash::out_of_memory::notice(t, &pending);
            throws::materialise(t, pending, cause)
        }
    });
    heap::UNLOAD.get_or_init(|| unload::unload);
    jni::install();
    if known::jdk() == 8 {
        Library::open(&library_folder().join("libverify.so"))?;
    }
    let libjava = Library::open(&library_folder().join("libjava.so"))
        .map_err(|error| format!("cannot load the JDK's libjava (rjit supports JDK 8, 17, 21 and 25): {error}"))?;
    jni::call::LIBJAVA.get_or_init(|| libjava);
    Ok(())
}

/// Returns false if the library has reported a failure itself.
pub fn initialise_library(t: &mut Thread) -> Result<bool> {
    arrays::load_essentials(t)?;
    for name in ["java/lang/String", SYSTEM, "java/lang/Class", "java/lang/ThreadGroup"] {
        library::class(t, name)?;
    }
    threads::attach_main(t)?;
    if known::jdk() > 8 {
        library::class(t, "java/lang/Module")?;
        describe_machine(t)?;
    }
    library::class(t, "java/lang/reflect/Method")?;
    throws::prepare(t)?;
    references::start_clock();
    library::class(t, references::SOFT_REFERENCE)?;
    library::class(t, "java/lang/ref/Finalizer")?;
    if known::jdk() == 8 {
        library::call_static(t, SYSTEM, "initializeSystemClass", "()V", &[])?;
        arch::os_thread::spawn("rjit references", threads::machine_stack_size(0), hand_over_references)
            .map_err(|_| threads::cannot_start(t))?;
        return library::call_static(
            t,
            "java/lang/ClassLoader",
            "getSystemClassLoader",
            "()Ljava/lang/ClassLoader;",
            &[],
        )
        .map(|_| true);
    }
    library::call_static(t, SYSTEM, "initPhase1", "()V", &[])?;
    if known::jdk() >= 21 {
        // Reflection runs on method handles here, and their classes only initialise in this order.
        for name in ["MethodHandle", "MemberName", "MethodHandleNatives"] {
            library::class(t, &format!("java/lang/invoke/{name}"))?;
        }
    }
    let entry = snapshot::entry();
    let restored = entry.as_ref().map_or(Ok(false), |entry| t.scope(|t| snapshot::restore(t, entry)))?;
    if library::call_static(t, SYSTEM, "initPhase2", "(ZZ)I", &[false.into(), false.into()])?.bits(t) != 0 {
        return Ok(false);
    }
    entry.filter(|_| !restored).and_then(|entry| snapshot::save(t, &entry));
    // The program's identity hashes must not depend on how many were drawn for the modules.
    t.seed_hashes(u32::MAX);
    library::call_static(t, SYSTEM, "initPhase3", "()V", &[]).map(|_| true)
}

fn describe_machine(t: &mut Thread) -> Result<()> {
    const CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
    let class = library::class(t, CONSTANTS)?;
    let statics = t.mirror_obj(class);
    statics.set(field!(CONSTANTS, "ADDRESS_SIZE0"), size_of::<usize>() as i32);
    statics.set(field!(CONSTANTS, "PAGE_SIZE"), arch::memory::page_size() as i32);
    statics.set(field!(CONSTANTS, "UNALIGNED_ACCESS"), 1u8);
    Ok(())
}

/// JDK 8 expects cleared references in a static field, under a lock that a collection cannot take.
fn hand_over_references() {
    const REFERENCE: &str = "java/lang/ref/Reference";
    let Ok(state) = thread::ThreadState::register(thread::default_stack_size(), None) else { return };
    let (mut t, class) = (Thread::attach(state), known::loaded_class(REFERENCE).expect("loaded with Finalizer"));
    loop {
        references::await_pending(&mut t);
        let handed = t.scope(|t| {
            let lock = t.non_null(t.field(t.mirror(class), field!(REFERENCE, "lock")))?;
            monitor::synchronized(t, lock, |t| {
                let (statics, next) = (t.mirror_obj(class), field!(REFERENCE, "discovered"));
                let first = t.get(references::take_pending(t));
                if let Some(last) = std::iter::successors(first, |reference| reference.get_ref(next)).last() {
                    last.set_ref(next, statics.get_ref(field!(REFERENCE, "pending")));
                    statics.set_ref(field!(REFERENCE, "pending"), first);
                }
                monitor::notify(t, t.obj(lock), true)
            })
        });
        handed.unwrap_or_else(|throw| t.discard(throw));
    }
}
