//! The invocation interface: the `JavaVM`, through which C code attaches its own threads.

use super::boundary::{JObject, Out, Status, Text};
use super::table::{Table, entries, index};
use crate::arch::float_mode;
use crate::classfile::mutf8;
use crate::library::jdk;
use crate::services::exit;
use crate::services::java_threads::{self, Role};
use crate::thread::{Attached, JNI_FUNCTIONS, Thread, ThreadState};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

const DETACHED: Status = Status(-2);
const WRONG_VERSION: Status = Status(-3);

static JAVA_VM: LazyLock<usize> = LazyLock::new(|| {
    let mut table = Table::new();
    entries!(table, index!(InvokeInterface::DestroyJavaVM), destroy, attach::<false>, detach, get_env, attach::<true>);
    table.publish()
});

/// Makes a `jvmtiEnv`, if that version is supported. Boot installs it.
pub static NEW_TOOL_ENVIRONMENT: OnceLock<fn(i32) -> Option<usize>> = OnceLock::new();

pub fn java_vm() -> usize {
    std::ptr::from_ref::<usize>(&JAVA_VM) as usize
}

/// Whether the process has a VM that is booting or running.
pub fn has_vm() -> bool {
    JNI_FUNCTIONS.load(Ordering::Relaxed) != 0 && !exit::is_destroyed()
}

/// Whether any JDK has this version of JNI.
pub fn is_known(version: i32) -> bool {
    matches!((version >> 16, version & 0xffff), (1, 1 | 2 | 4 | 6 | 8) | (9 | 10 | 19..=21 | 24, 0))
}

pub fn is_supported(version: i32) -> bool {
    version <= jdk().jni_version && is_known(version)
}

/// Ends the VM, on a thread that is not attached. It is unset where the launcher owns the VM, so that no library can end it.
pub static DESTROY: OnceLock<fn()> = OnceLock::new();

extern "C" fn destroy(vm: usize) -> Status {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    let Some(&destroy) = DESTROY.get() else { return Status(-1) };
    if exit::is_vm_gone() || detach(vm).0 != 0 || HAS_BEGUN.swap(true, Ordering::SeqCst) {
        return Status(-1);
    }
    float_mode::called_from_c(destroy);
    Status(0)
}

#[repr(C)]
struct AttachArguments {
    version: i32,
    name: Text,
    group: JObject,
}

extern "C" fn attach<const DAEMON: bool>(vm: usize, env: Out<usize>, arguments: Option<&AttachArguments>) -> Status {
    if exit::is_vm_gone() {
        return Status(-1);
    }
    if ThreadState::current().is_none() {
        let arguments = arguments.filter(|arguments| is_supported(arguments.version));
        let name = arguments.and_then(|arguments| arguments.name.bytes()).map(mutf8::to_string);
        let group = arguments.and_then(|arguments| arguments.group);
        let role = if DAEMON { Role::Daemon } else { Role::User };
        let Some(attached) = float_mode::called_from_c(|| java_threads::attach(name.as_deref(), group, role)) else {
            return Status(-1);
        };
        attached.leave_native();
    }
    get_env(vm, env, jdk().jni_version)
}

extern "C" fn detach(_: usize) -> Status {
    let Some(state) = ThreadState::current() else { return Status(0) };
    // A destructor may be waiting to join this thread.
    if exit::is_vm_gone() || state.is_held_for_exit() {
        return Status(-1);
    }
    // SAFETY: the state is this thread's.
    if state.is_running() || unsafe { Thread::running_for_c(state, |t| t.has_frames()) } {
        return Status(-1);
    }
    // SAFETY: it is native, and has no frames.
    float_mode::called_from_c(|| java_threads::end(unsafe { Attached::resume(state) }));
    Status(0)
}

extern "C" fn get_env(_: usize, env: Out<usize>, version: i32) -> Status {
    const INTERFACE_MASK: i32 = 0x7000_0000;
    const JVMTI: i32 = 0x3000_0000;
    if let Some(create) = NEW_TOOL_ENVIRONMENT.get().filter(|_| version & INTERFACE_MASK == JVMTI) {
        let address = create(version);
        env.set(address.unwrap_or(0));
        return if address.is_some() { Status(0) } else { WRONG_VERSION };
    }
    let (address, status) = match ThreadState::current().filter(|_| !exit::is_vm_gone()) {
        None => (0, DETACHED),
        Some(_) if !is_supported(version) => (0, WRONG_VERSION),
        Some(state) => (std::ptr::from_ref(state) as usize, Status(0)),
    };
    env.set(address);
    status
}
