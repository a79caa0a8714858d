//! The three functions by which a program that has loaded rjit as `libjvm.so` gets its VM.

use std::ffi::{CStr, OsStr, OsString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, mem, ptr, slice};

use rjit_runtime::arch::hooks::{self, Hooks, Print};
use rjit_runtime::arch::own_file;
use rjit_runtime::jni::library::Library;
use rjit_runtime::jni::{Out, Text, invocation};
use rjit_runtime::options::Options;
use rjit_runtime::services::{exit, java_threads};
use rjit_runtime::thread::ThreadState;

use super::arguments::{self, Arguments, Stop, Unknown};
use super::compile_commands;
use super::invocation::Persona;
use super::jdk::Jdk;
use super::messages::{self, warn};
use super::{equip, flags, launch, resources, warn_of_unsupported};
use crate::tools;

const OK: c_int = 0;
const FAILED: c_int = -1;
const WRONG_VERSION: c_int = -3;
const EXISTS: c_int = -5;
const INVALID: c_int = -6;

const VERSION_1_1: i32 = 0x1_0001;
const VERSION_1_2: i32 = 0x1_0002;

/// A process has one VM in its life. Options that are refused do not count.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// `JavaVMInitArgs`.
#[repr(C)]
struct InitArguments {
    version: i32,
    count: i32,
    options: *const VmOption,
    ignores_unknown: u8,
}

/// `JavaVMOption`.
#[repr(C)]
struct VmOption {
    text: Text,
    function: *const c_void,
}

/// The start of JNI 1.1's arguments, through which the JDK's launchers ask how large a stack to give `main`.
#[repr(C)]
struct FirstInitArguments {
    version: i32,
    properties: *const c_void,
    checks_source: i32,
    native_stack_size: i32,
    java_stack_size: i32,
}

/// The function of this name in the `libjvm.so` that the process had first, if that is another file. A library that opens
/// the VM by its path may get a second copy, which stands in for the first.
///
/// # Safety
/// `F` is the function's type.
unsafe fn in_first_vm<F>(name: &CStr) -> Option<F> {
    let address = Library::first_vm()?.find(name).filter(|&address| !own_file::contains(address))?;
    // SAFETY: by the contract.
    Some(unsafe { mem::transmute_copy(&address) })
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(vms: Out<usize>, capacity: i32, count: Out<i32>) -> c_int {
    type This = extern "C" fn(Out<usize>, i32, Out<i32>) -> c_int;
    // SAFETY: that is its type.
    if let Some(first) = unsafe { in_first_vm::<This>(c"JNI_GetCreatedJavaVMs") } {
        return first(vms, capacity, count);
    }
    let exists = invocation::has_vm();
    if exists && capacity > 0 {
        vms.set(invocation::java_vm());
    }
    count.set(exists.into());
    OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_GetDefaultJavaVMInitArgs(arguments: *mut i32) -> c_int {
    if arguments.is_null() {
        return INVALID;
    }
    // SAFETY: both kinds of arguments start with the version, which says which kind they are.
    unsafe {
        if *arguments == VERSION_1_1 {
            let first = arguments.cast::<FirstInitArguments>();
            (*first).version = VERSION_1_2;
            (*first).java_stack_size = java_threads::machine_stack_size(resources::DEFAULT_STACK) as i32;
            return FAILED;
        }
        if invocation::is_known(*arguments) { OK } else { FAILED }
    }
}

#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM(vm: Out<usize>, env: Out<usize>, arguments: Option<&InitArguments>) -> c_int {
    type This = extern "C" fn(Out<usize>, Out<usize>, Option<&InitArguments>) -> c_int;
    // SAFETY: that is its type.
    if let Some(first) = unsafe { in_first_vm::<This>(c"JNI_CreateJavaVM") } {
        return first(vm, env, arguments);
    }
    if exit::is_vm_gone() {
        return FAILED;
    }
    if invocation::has_vm() || IS_TAKEN.swap(true, Ordering::SeqCst) {
        return EXISTS;
    }
    let parsed = arguments.ok_or(INVALID).and_then(parse).inspect_err(|_| IS_TAKEN.store(false, Ordering::SeqCst));
    let started = parsed.and_then(|(arguments, jdk, options)| {
        start(&arguments, &jdk, options).inspect_err(|_| exit::disown()).map_err(refuse)
    });
    match started {
        Ok(main) => {
            vm.set(invocation::java_vm());
            env.set(ptr::from_ref(main).expose_provenance());
            OK
        }
        Err(status) => status,
    }
}

fn refuse(message: String) -> c_int {
    // A launcher adds these lines itself.
    let cause = message.strip_suffix(&messages::vm_not_created("")).unwrap_or(&message);
    if !cause.is_empty() {
        warn(cause);
    }
    FAILED
}

/// Installs the hooks among the options, and gives the others.
fn take_hooks(given: &InitArguments) -> Result<Vec<OsString>, c_int> {
    let options = match usize::try_from(given.count) {
        Ok(0) => &[],
        // SAFETY: the host has said how many there are.
        Ok(count) if !given.options.is_null() => unsafe { slice::from_raw_parts(given.options, count) },
        _ => return Err(INVALID),
    };
    let (mut words, mut found) = (Vec::new(), Hooks::default());
    // SAFETY: JNI gives each hook its type.
    unsafe {
        for &VmOption { text, function } in options {
            match text.bytes().ok_or(INVALID)? {
                b"exit" => found.exit = mem::transmute::<*const c_void, Option<extern "C" fn(c_int)>>(function),
                b"abort" => found.abort = mem::transmute::<*const c_void, Option<extern "C" fn()>>(function),
                b"vfprintf" => found.print = mem::transmute::<*const c_void, Option<Print>>(function),
                word => words.push(OsStr::from_bytes(word).to_owned()),
            }
        }
        hooks::install(found);
    }
    Ok(words)
}

/// Changes nothing that a second try would mind.
fn parse(given: &InitArguments) -> Result<(Arguments, Jdk, Options), c_int> {
    if given.version == VERSION_1_1 || !invocation::is_known(given.version) {
        return Err(WRONG_VERSION);
    }
    let environment = |name: &str| env::var_os(name);
    let unknown = if given.ignores_unknown == 0 { Unknown::Refused } else { Unknown::Ignored };
    let scanned = arguments::scan_hosts(take_hooks(given)?, unknown, &environment).map_err(refuse)?;
    let jdk = Jdk::find_for_library(scanned.java_home(), &environment).map_err(refuse)?;
    if given.version > jdk.library.jni_version {
        return Err(WRONG_VERSION);
    }
    let arguments = scanned.finish(&jdk.built_in_options()).map_err(|stop| match stop {
        Stop::Refused(message) => refuse(message),
        Stop::Help => FAILED,
    })?;
    let options = launch::options(&arguments, &jdk, Persona::Library, &environment).map_err(refuse)?;
    Ok((arguments, jdk, options))
}

fn start(arguments: &Arguments, jdk: &Jdk, mut options: Options) -> Result<&'static ThreadState, String> {
    let cli = &arguments.cli;
    tools::log::start(&cli.log, arguments.flags.for_gc_log(cli), jdk.library)?;
    flags::report::print(&arguments.flags, &options);
    let commands = compile_commands::gather(&arguments.flags, &options);
    warn_of_unsupported(arguments);
    equip(arguments, jdk, &mut options, commands, &|name| env::var_os(name))?;
    rjit_runtime::jdk::create(options)
}
