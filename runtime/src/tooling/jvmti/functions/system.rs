//! Environments, capabilities, memory, properties, class paths and clocks.

use crate::arch::clock;
use crate::archive;
use crate::classes::namespace::boot_path;
use crate::jni::Text;
use crate::jni::table::NativeInterface;
use crate::library::{self, jdk};
use crate::model::{Regime, lookup};
use crate::options::options;
use crate::thread::{JNI_FUNCTIONS, Thread};
use crate::tooling::jvmti::abi::{Answer, Error, In, Out, require, without_exception};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::{Environment, Phase};
use crate::tooling::jvmti::function::{ALWAYS, Function, LOADING, LOADING_OR_LIVE, STARTED, function, plain};
use crate::tooling::jvmti::host::{self, host};
use crate::tooling::jvmti::records::{self, records};
use crate::tooling::jvmti::watches;
use crate::tooling::verbose::Verbose;
use crate::{installed, upcalls};
use std::collections::BTreeSet;
use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

/// A `jvmtiCapabilities`, which is aligned like an `int`.
type Capabilities = [u32; 4];
type JniTable = [usize; size_of::<NativeInterface>() / size_of::<usize>()];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct TimerInfo {
    max_value: i64,
    may_skip_forward: bool,
    may_skip_backward: bool,
    kind: i32,
    reserved: [i64; 2],
}

pub const CPU_TIMER: TimerInfo =
    TimerInfo { max_value: -1, may_skip_forward: false, may_skip_backward: false, kind: 31, reserved: [0; _] };
const ELAPSED_TIMER: TimerInfo = TimerInfo { kind: 32, ..CPU_TIMER };

pub static FUNCTIONS: &[Function] = &[
    plain!(Allocate = 46, ALWAYS, Can::NOTHING, |_, size: i64, block: Out<*mut u8>| {
        require(block.is_wanted(), Error::NullPointer)?;
        block.set(abi::allocate(usize::try_from(size).map_err(|_| Error::IllegalArgument)?)?)
    }),
    plain!(Deallocate = 47, ALWAYS, Can::NOTHING, |_, block: usize| {
        // SAFETY: the agent gives back what it has had from `allocate`.
        unsafe { libc::free(block as *mut _) };
        Ok(())
    }),
    plain!(GetVersionNumber = 88, ALWAYS, Can::NOTHING, |_, version: Out<i32>| version.set(jdk().jvmti_version)),
    plain!(GetPhase = 133, ALWAYS, Can::NOTHING, |env, phase: Out<i32>| phase.set(match env.phase() {
        Phase::OnLoad => 1,
        Phase::Primordial | Phase::EarlyStart => 2,
        Phase::Start => 6,
        Phase::Live => 4,
        Phase::Dead => 8,
    })),
    plain!(GetErrorName = 128, ALWAYS, Can::NOTHING, |_, code: i32, name: Out<*mut c_char>| {
        name.set_text(abi::error_name(code).ok_or(Error::IllegalArgument)?.as_bytes())
    }),
    plain!(GetJLocationFormat = 129, ALWAYS, Can::NOTHING, |_, format: Out<i32>| {
        const BYTECODE_INDEX: i32 = 1;
        format.set(BYTECODE_INDEX)
    }),
    plain!(GetEnvironmentLocalStorage = 147, ALWAYS, Can::NOTHING, |env, data: Out<usize>| {
        data.set(env.storage.load(Relaxed))
    }),
    plain!(SetEnvironmentLocalStorage = 148, ALWAYS, Can::NOTHING, |env, data: usize| {
        env.storage.store(data, Relaxed);
        Ok(())
    }),
    function!(DisposeEnvironment = 127, ALWAYS, Can::NOTHING, |t, call| {
        dispose(t, call.env);
        Ok(())
    }),
    plain!(GetCapabilities = 89, ALWAYS, Can::NOTHING, |env, out: Out<Capabilities>| out
        .set(encode(env.capabilities()))),
    plain!(GetPotentialCapabilities = 140, LOADING_OR_LIVE, Can::NOTHING, |env, out: Out<Capabilities>| {
        out.set(encode(potential(env)))
    }),
    function!(AddCapabilities = 142, LOADING_OR_LIVE, Can::NOTHING, |t, call, wanted: In<Capabilities>| {
        add_capabilities(t, call.env, decode(wanted)?)
    }),
    plain!(RelinquishCapabilities = 143, LOADING_OR_LIVE, Can::NOTHING, |env, unwanted: In<Capabilities>| {
        env.set_capabilities(env.capabilities() - decode(unwanted)?);
        Ok(())
    }),
    plain!(
        GetSystemProperties = 130,
        LOADING_OR_LIVE,
        Can::NOTHING,
        |_, count: Out<i32>, out: Out<*mut *mut c_char>| {
            let keys: BTreeSet<_> = (host().properties)().into_iter().map(|(key, _)| key).collect();
            out.set_all(&count, &keys.iter().map(|key| abi::allocate_text(key.as_bytes())).collect::<Answer<Vec<_>>>()?)
        }
    ),
    plain!(GetSystemProperty = 131, LOADING_OR_LIVE, Can::NOTHING, |_, key: Text, value: Out<*mut c_char>| {
        value.set_text(host::property(os_text(key)?).ok_or(Error::NotAvailable)?.as_bytes())
    }),
    plain!(SetSystemProperty = 132, LOADING, Can::NOTHING, |_, key: Text, value: Text| {
        let key = os_text(key)?;
        require(host::property(key).is_some() && !(host().is_fixed_property)(key), Error::NotAvailable)?;
        // Null only asks whether it can be set.
        os_text(value).into_iter().for_each(|value| host::set_property(key, value.into()));
        Ok(())
    }),
    function!(AddToBootstrapClassLoaderSearch = 149, LOADING_OR_LIVE, Can::NOTHING, |t, call, path: Text| {
        let path = os_text(path)?;
        if call.env.phase() == Phase::OnLoad {
            host::append_to_path(
                if jdk().has_modules { "jdk.boot.class.path.append" } else { "sun.boot.class.path" },
                path,
            );
        } else {
            require_jar(t, path)?;
        }
        t.natively(|| boot_path::add(Path::new(path), None));
        Ok(())
    }),
    function!(AddToSystemClassLoaderSearch = 151, LOADING_OR_LIVE, Can::NOTHING, |t, call, path: Text| {
        if call.env.phase() == Phase::Live {
            return append_to_class_path(t, os_text(path)?);
        }
        host::append_to_path("java.class.path", os_text(path)?);
        Ok(())
    }),
    plain!(GetTimerInfo = 138, ALWAYS, Can::NOTHING, |_, info: Out<TimerInfo>| info.set(ELAPSED_TIMER)),
    plain!(GetTime = 139, ALWAYS, Can::NOTHING, |_, nanos: Out<i64>| nanos
        .set(clock::read_nanos(libc::CLOCK_MONOTONIC))),
    plain!(GetAvailableProcessors = 144, ALWAYS, Can::NOTHING, |_, count: Out<i32>| count
        .set(options().processors as i32)),
    plain!(SetVerboseFlag = 150, ALWAYS, Can::NOTHING, |_, flag: i32, is_on: u8| {
        match flag {
            1 => Verbose::Collections.set(is_on != 0),
            2 => Verbose::Classes.set(is_on != 0),
            // There is no log of JNI, nor of other things.
            0 | 4 => require(is_on == 0, Error::NotAvailable)?,
            _ => return Err(Error::IllegalArgument),
        }
        Ok(())
    }),
    plain!(GetExtensionFunctions = 124, LOADING_OR_LIVE, Can::NOTHING, |_, count: Out<i32>, all: Out<*mut u8>| {
        all.set_all(&count, &[])
    }),
    plain!(GetExtensionEvents = 125, LOADING_OR_LIVE, Can::NOTHING, |_, count: Out<i32>, all: Out<*mut u8>| {
        all.set_all(&count, &[])
    }),
    plain!(SetExtensionEventCallback = 126, LOADING_OR_LIVE, Can::NOTHING, |_| Err(Error::IllegalArgument)),
    function!(GetJNIFunctionTable = 121, STARTED, Can::NOTHING, |_, _, table: Out<*mut JniTable>| {
        // SAFETY: the table is never freed, and only changes while the world is stopped.
        table.set(abi::allocate_copy(&[unsafe { *(JNI_FUNCTIONS.load(Relaxed) as *const JniTable) }])?)
    }),
    function!(SetJNIFunctionTable = 120, STARTED, Can::NOTHING, |t, _, table: In<usize>| {
        let entries = table.all(jdk().jni_functions.into())?;
        let table = JNI_FUNCTIONS.load(Relaxed) as *mut usize;
        t.stop_the_world(|_| {
            // SAFETY: no JDK's table is longer than ours. C code that runs meanwhile finds each word old or new.
            (0..).zip(entries).for_each(|(index, &entry)| unsafe { table.add(index).write_volatile(entry) })
        });
        Ok(())
    }),
];

fn os_text<'a>(text: Text) -> Answer<&'a OsStr> {
    text.bytes().map(OsStr::from_bytes).ok_or(Error::NullPointer)
}

fn encode(capabilities: Can) -> Capabilities {
    [capabilities.bits() as u32, (capabilities.bits() >> 32) as u32, 0, 0]
}

fn decode(capabilities: In<Capabilities>) -> Answer<Can> {
    let &[low, high, ..] = capabilities.one()?;
    Ok(Can::from_bits_retain(u64::from(low) | u64::from(high) << 32))
}

fn potential(env: &Environment) -> Can {
    let mut potential = Can::supported();
    if env.phase() != Phase::OnLoad {
        potential -= Can::EARLY_VMSTART | Can::EARLY_CLASS_HOOK_EVENTS;
        if !Regime::DEBUGGING.holds() {
            potential -= Can::DEBUG;
        }
    }
    potential | env.capabilities()
}

fn add_capabilities(t: &mut Thread, env: &Environment, wanted: Can) -> Answer {
    require(potential(env).contains(wanted), Error::NotAvailable)?;
    if wanted.intersects(Can::DEBUG) {
        installed::impose(t, Regime::DEBUGGING | Regime::REDEFINITION);
    }
    if wanted.intersects(Can::REDEFINE_CLASSES | Can::RETRANSFORM_CLASSES) {
        installed::impose(t, Regime::REDEFINITION);
    }
    env.set_capabilities(env.capabilities() | wanted);
    Ok(())
}

fn dispose(t: &mut Thread, env: &Environment) {
    env.dispose();
    env.tags.lock().clear();
    records().forget_agent(env);
    records().publish_wanted();
    super::members::publish_prefixes();
    if Regime::DEBUGGING.holds() {
        records::apply_all_demands(t);
        watches::refresh_all(t);
    }
}

fn require_jar(t: &mut Thread, path: &OsStr) -> Answer {
    require(t.natively(|| archive::is_zip(Path::new(path))), Error::IllegalArgument)
}

fn append_to_class_path(t: &mut Thread, path: &OsStr) -> Answer {
    require_jar(t, path)?;
    let loader = upcalls::system_class_loader(t);
    let loader = without_exception(t, loader)?.ok_or(Error::Internal)?;
    // Any system class loader may have a method like the built-in one's.
    let [_, name, descriptor] = library::application_class_loader::APPEND_TO_CLASS_PATH.parts();
    let append = lookup::method(t.class_of(loader), name, descriptor).filter(|method| !method.is_static());
    let append = append.ok_or(Error::ClassLoaderUnsupported)?;
    let appended = (host().platform_string)(t, path).and_then(|path| t.call(append, &[loader.into(), path.into()]));
    without_exception(t, appended).map(drop)
}
