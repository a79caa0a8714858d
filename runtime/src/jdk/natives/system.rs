//! `Object`, `System`, `Runtime`, and the library's small questions to the VM.

use super::binding::{Native, native};
use crate::arch::clock::{NANOS_PER_SECOND, read_nanos};
use crate::arch::temporary;
use crate::heap::{self, strings};
use crate::jdk::{properties, signals};
use crate::library::{self, errors};
use crate::model::event::Requester;
use crate::model::layout::size_shift;
use crate::options::options;
use crate::services::{exit, throws};
use crate::thread::monitor::{self, Notify};
use crate::thread::{Handle, Ref, Result, Thread};
use crate::upcalls;
use std::time::{Duration, SystemTime};

/// Of the compiler's vectors.
const VECTOR_BYTES: i32 = 16;

pub static NATIVES: &[Native] = &[
    native!(object::GET_CLASS, |t, this: Handle| t.mirror(t.class_of(this))),
    native!(object::HASH_CODE | system::IDENTITY_HASH_CODE, |t, object: Ref| {
        t.get(object).map_or(0, |object| t.identity_hash(object)) as i32
    }),
    native!(object::CLONE, |t, this: Handle| clone(t, this)?),
    native!(object::NOTIFY, |t, this: Handle| monitor::notify(t, t.obj(this), Notify::One)?),
    native!(object::NOTIFY_ALL, |t, this: Handle| monitor::notify(t, t.obj(this), Notify::All)?),
    native!(object::WAIT, |t, this: Handle, millis: i64| {
        let limit = if millis == 0 { None } else { Some(Duration::from_millis(timeout(t, millis)?)) };
        monitor::wait(t, this, limit)?
    }),
    native!(string::INTERN, |t, this: Handle| strings::intern(t, this)),
    native!(string_utf16::IS_BIG_ENDIAN, |_| cfg!(target_endian = "big")),
    native!(strict_math::SQRT, |_, value: f64| value.sqrt()),
    native!(system::CURRENT_TIME_MILLIS, |_| current_time_millis()),
    native!(system::NANO_TIME | perf::HIGH_RES_COUNTER, |_| nano_time()),
    native!(runtime::GC, |t| {
        if !options().disable_explicit_gc {
            heap::collect_on_request(t, Requester::Program);
        }
    }),
    native!(runtime::MAX_MEMORY, |_| heap::max_size() as i64),
    native!(runtime::TOTAL_MEMORY, |_| heap::statistics().capacity as i64),
    native!(runtime::FREE_MEMORY, |_| {
        let statistics = heap::statistics();
        statistics.capacity.saturating_sub(statistics.used) as i64
    }),
    native!(atomic_long::VM_SUPPORTS_CS8, |_| true),
    native!(vm::GET_RUNTIME_ARGUMENTS | vm_management::GET_VM_ARGUMENTS, |t| {
        let arguments = &options().input_arguments;
        upcalls::make_array(t, &library::string::CLASS, arguments, |t, text| properties::platform_string(t, text))?
    }),
    native!(gc_latency::MAX_OBJECT_INSPECTION_AGE, |_| {
        heap::statistics().last_marking.map_or(0, |last| last.elapsed().as_millis() as i64)
    }),
    native!(preview_features::IS_PREVIEW_ENABLED, |_| options().enable_preview),
    native!(vm_support::GET_VM_TEMPORARY_DIRECTORY, |t| strings::from_rust(t, temporary::FOLDER)?),
    native!(vm_support::INIT_AGENT_PROPERTIES, |t, table: Handle| add_agent_properties(t, table)?),
    native!(vector_support::GET_MAX_LANE_COUNT, |t, element: Handle| VECTOR_BYTES
        >> size_shift(t.mirrored(element).basic_type)),
    native!(vector_support::GET_CPU_FEATURES, |t| strings::from_rust(t, "")?),
    native!(signal::FIND_SIGNAL, |t, name: Handle| signals::number(&strings::to_rust(t.obj(name)))),
    native!(signal::HANDLE, |_, signal: i32, handler: i64| signals::register(signal, handler)),
    native!(signal::RAISE, |_, signal: i32| signals::raise(signal)),
    native!(perf::HIGH_RES_FREQUENCY, |_| NANOS_PER_SECOND),
    native!(float::FLOAT_TO_RAW_INT_BITS, |_, value: f32| value.to_bits() as i32),
    native!(float::INT_BITS_TO_FLOAT, |_, bits: i32| f32::from_bits(bits as u32)),
    native!(double::DOUBLE_TO_RAW_LONG_BITS, |_, value: f64| value.to_bits() as i64),
    native!(double::LONG_BITS_TO_DOUBLE, |_, bits: i64| f64::from_bits(bits as u64)),
    native!(shutdown::HALT, |_, status: i32| halt(status)),
    native!(raw_properties::VM_PROPERTIES, |t| vm_properties(t)?),
    native!(vm::GET_NANO_TIME_ADJUSTMENT, |_, seconds: i64| nanos_since(seconds).unwrap_or(-1)),
];

fn halt(status: i32) {
    exit::halt(status)
}

/// Keys and values in turn, and then a pair of nulls.
fn vm_properties<'s>(t: &mut Thread<'s>) -> Result<Handle<'s>> {
    let mut texts: Vec<_> = properties::all().into_iter().flat_map(|(key, value)| [Some(key), Some(value)]).collect();
    texts.extend([None, None]);
    upcalls::make_array(t, &library::string::CLASS, texts, |t, text| match text {
        Some(text) => properties::platform_string(t, &text),
        None => Ok(None),
    })
}

/// What a tool that attaches is told of the command line.
fn add_agent_properties<'h>(t: &mut Thread, table: Handle<'h>) -> Result<Handle<'h>> {
    for (key, value) in [
        ("sun.java.command", properties::given("sun.java.command")),
        ("sun.jvm.args", properties::vm_arguments()),
        ("sun.jvm.flags", String::new()),
    ] {
        let pair = [strings::from_rust(t, key)?.into(), strings::from_rust(t, &value)?.into()];
        upcalls::call_virtual(t, table, &library::hashtable::PUT, &pair)?;
    }
    Ok(table)
}

/// None if that second of the epoch is too far from now.
fn nanos_since(second: i64) -> Option<i64> {
    const FARTHEST_SECONDS: u64 = u32::MAX as u64;
    let now = since_epoch();
    let seconds = (now.as_secs() as i64).checked_sub(second)?;
    (seconds.unsigned_abs() <= FARTHEST_SECONDS).then(|| seconds * NANOS_PER_SECOND + i64::from(now.subsec_nanos()))
}

pub fn timeout(t: &Thread, value: i64) -> Result<u64> {
    u64::try_from(value).map_err(|_| t.throw(&errors::ILLEGAL_ARGUMENT, "timeout value is negative"))
}

fn clone<'s>(t: &mut Thread<'s>, original: Handle) -> Result<Handle<'s>> {
    let class = t.class_of(original);
    if !class.flags.cloneable || class.shape.is_special() {
        return Err(t.throw(&errors::CLONE_NOT_SUPPORTED, class.to_string()));
    }
    let copy = heap::clone(t, original)?;
    if class.flags.has_finalizer {
        throws::register_finalizer(t, copy)?;
    }
    Ok(copy)
}

pub fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn current_time_millis() -> i64 {
    since_epoch().as_millis() as i64
}

pub fn nano_time() -> i64 {
    read_nanos(libc::CLOCK_MONOTONIC)
}
