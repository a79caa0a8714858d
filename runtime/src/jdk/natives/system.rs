//! `Object`, `System`, `Runtime`, references, and the library's small questions to the VM.

use super::arrays;
use super::binding::native;
use crate::heap::{self, references, strings};
use crate::jdk::{properties, signals};
use crate::jni::general::new_direct_buffer;
use crate::library::{self, errors};
use crate::model::event::{Collection, CollectionCause};
use crate::options::options;
use crate::services::{exit, throws};
use crate::thread::monitor::{self, Notify};
use crate::thread::{Handle, NativeFn, Ref, Result, Thread};
use crate::upcalls;
use std::time::{Duration, SystemTime};

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class.strip_prefix("java/lang/").unwrap_or(class), name) {
        ("Object", "getClass") => native!(|t, this: Handle| t.mirror(t.class_of(this))),
        ("Object", "hashCode") | ("System", "identityHashCode") => {
            native!(|t, object: Ref| t.get(object).map_or(0, |object| t.identity_hash(object)) as i32)
        }
        ("Object", "clone") => native!(|t, this: Handle| clone(t, this)?),
        ("Object", "notify") => native!(|t, this: Handle| monitor::notify(t, t.obj(this), Notify::One)?),
        ("Object", "notifyAll") => native!(|t, this: Handle| monitor::notify(t, t.obj(this), Notify::All)?),
        ("Object", "wait" | "wait0") => native!(|t, this: Handle, millis: i64| {
            let timeout = Duration::from_millis(timeout(t, millis)?);
            monitor::wait(t, this, Some(timeout).filter(|timeout| !timeout.is_zero()))?
        }),
        ("String", "intern") => native!(|t, this: Handle| strings::intern(t, this)),
        ("StringUTF16", "isBigEndian") => native!(|_| cfg!(target_endian = "big")),
        ("Float", "floatToRawIntBits" | "intBitsToFloat") => native!(|_, bits: i32| bits),
        ("Double", "doubleToRawLongBits" | "longBitsToDouble") => native!(|_, bits: i64| bits),
        ("StrictMath", "sqrt") => native!(|_, value: f64| value.sqrt()),
        ("System", "arraycopy") => native!(|t, from: Handle, start: i32, to: Handle, at: i32, count: i32| {
            arrays::copy(t, from, start, to, at, count)?
        }),
        ("System", "currentTimeMillis") => native!(|_| since_epoch().as_millis() as i64),
        ("System", "nanoTime") | ("Perf", "highResCounter") => native!(|_| nano_time()),
        ("Runtime", "gc") => native!(|t| if !options().disable_explicit_gc {
            heap::collect(t, Collection::Full, CollectionCause::Explicit);
        }),
        ("Runtime", "maxMemory") => native!(|_| heap::max_size() as i64),
        ("Runtime", "totalMemory") => native!(|_| heap::statistics().capacity as i64),
        ("Runtime", "freeMemory") => native!(|_| {
            let statistics = heap::statistics();
            statistics.capacity.saturating_sub(statistics.used) as i64
        }),
        ("Shutdown", "halt0") => |_, _, arguments| exit::halt(arguments.bits(0) as i32),
        ("ref/Reference", "getAndClearReferencePendingList") => native!(|t| references::take_pending(t)),
        ("ref/Reference", "hasReferencePendingList") => native!(|_| references::has_pending()),
        ("ref/Reference", "waitForReferencePendingList") => native!(|t| references::await_pending(t)),
        ("ref/Reference" | "ref/PhantomReference", "refersTo0") => {
            native!(|t, this: Handle, object: Ref| t.obj(this).get_ref(&library::reference::REFERENT) == t.get(object))
        }
        ("ref/Reference" | "ref/PhantomReference", "clear0") => {
            native!(|t, this: Handle| t.set_field(this, &library::reference::REFERENT, None))
        }
        ("ref/Finalizer", "isFinalizationEnabled") => native!(|_| !options().disable_finalization),
        ("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8") => native!(|_| true),
        ("jdk/internal/util/SystemProps$Raw", "vmProperties") => native!(|t| {
            let mut texts: Vec<_> =
                properties::all().into_iter().flat_map(|(key, value)| [Some(key), Some(value)]).collect();
            texts.extend([None, None]);
            upcalls::make_array(t, &library::string::CLASS, texts, |t, text| match text {
                Some(text) => properties::platform_string(t, &text),
                None => Ok(None),
            })?
        }),
        ("VM", "getRuntimeArguments") => native!(|t| {
            let arguments = &options().input_arguments;
            upcalls::make_array(t, &library::string::CLASS, arguments, |t, text| properties::platform_string(t, text))?
        }),
        ("VM", "getNanoTimeAdjustment") => native!(|_, seconds: i64| {
            let (now, limit) = (since_epoch(), 1 << 32);
            let ahead = (now.as_secs() as i64).checked_sub(seconds).filter(|ahead| (1 - limit..limit).contains(ahead));
            ahead.map_or(-1, |ahead| ahead * 1_000_000_000 + i64::from(now.subsec_nanos()))
        }),
        ("GC", "maxObjectInspectionAge") => {
            native!(|_| heap::statistics().last_full.map_or(0, |last| last.elapsed().as_millis() as i64))
        }
        ("PreviewFeatures", "isPreviewEnabled") => native!(|_| options().enable_preview),
        ("jdk/internal/vm/VMSupport" | "VMSupport", "getVMTemporaryDirectory") => {
            native!(|t| strings::from_rust(t, "/tmp")?)
        }
        ("jdk/internal/vm/VMSupport" | "VMSupport", "initAgentProperties") => native!(|_, properties: Ref| properties),
        ("jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount") => native!(|_| -1),
        ("jdk/internal/vm/vector/VectorSupport", "getCPUFeatures") => native!(|t| strings::from_rust(t, "")?),
        // JDK 8's hints to a JIT, which every VM ignores.
        ("Compiler", _) => native!(|_| ()),
        ("Signal", "findSignal" | "findSignal0") => {
            native!(|t, name: Handle| signals::number(&strings::to_rust(t.obj(name))))
        }
        ("Signal", "handle0") => native!(|_, signal: i32, handler: i64| signals::register(signal, handler)),
        ("Signal", "raise0") => native!(|_, signal: i32| signals::raise(signal)),
        ("Perf", "highResFrequency") => native!(|_| 1_000_000_000i64),
        ("Perf", "createLong") => native!(|t, _: Ref, _: Ref, _: i32, _: i32, value: i64| {
            new_direct_buffer(t, Box::into_raw(Box::new(value)) as i64, 8)?
        }),
        // These are about a class archive, whose fields `snapshot` fills unasked, and event recording, which is not there:
        // the answer is nothing, false or zero.
        ("CDS", _)
        | ("VM", "initialize" | "initializeFromArchive")
        | ("Shutdown", "beforeHalt")
        | ("ref/Finalizer", "reportComplete")
        | ("Runtime", "traceInstructions" | "traceMethodCalls")
        | ("URLClassPath", "getLookupCacheURLs") => native!(|_| ()),
        _ => return None,
    })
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

pub fn nano_time() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
