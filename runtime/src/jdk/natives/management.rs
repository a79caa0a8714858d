//! `java.lang.management`. The heap shows as one pool with two collectors, and the metaspace as another, of
//! which the classes themselves are a part.

use super::super::thread_dump::{self, SYNCHRONIZER, Snapshot};
use super::super::{boot, properties};
use super::{flags, native, stack, system, threads};
use crate::field;
use crate::heap::{self, strings};
use crate::jni::Ref;
use crate::lifecycle::threads::{PEAK, STARTED, THREAD};
use crate::lifecycle::{library, load, unload};
use crate::model::event::{Collection, CollectionCause};
use crate::model::{Loader, Owner, known, layout, metaspace};
use crate::thread::installed::COMPILE_NANOS;
use crate::thread::{Handle, NativeFn, Result, Thread, ThreadState, Value};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const INFO: &str = "java/lang/management/ThreadInfo";
/// By `Collection`.
const COLLECTORS: [&str; 2] = ["rjit Nursery", "rjit Full"];
const HEAP_POOL: &str = "rjit Heap";
const CLASS_POOL: &str = "Compressed Class Space";
const POOLS: [&str; 3] = [HEAP_POOL, "Metaspace", CLASS_POOL];

static CPU_TIME_ENABLED: AtomicBool = AtomicBool::new(true);
static ALLOCATION_ENABLED: AtomicBool = AtomicBool::new(true);

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    let class = class.strip_prefix("sun/management/").or(class.strip_prefix("com/sun/management/internal/"))?;
    Some(match (class, name) {
        // There are no details of single collections: the answer is zero, null or nothing.
        ("GcInfoBuilder", "getNumGcExtAttributes" | "fillGcAttributeInfo" | "getLastGcInfo0")
        | ("GarbageCollectorImpl" | "GarbageCollectorExtImpl", "setNotificationEnabled") => native!(|_| ()),
        ("Flag", _) => return flags::find(name),
        ("VMManagementImpl", _) => return find_for_vm(name),
        ("ThreadImpl", _) => return find_for_threads(name),
        ("MemoryImpl" | "MemoryManagerImpl", "getMemoryPools0") => |t, method, _| {
            let names = if method.is_static() { &POOLS[..] } else { &POOLS[..1] };
            Ok(Value::from(library::array_of(t, "java/lang/management/MemoryPoolMXBean", names, |t, name| {
                pool(t, name)
            })?)
            .bits(t))
        },
        ("MemoryImpl" | "MemoryPoolImpl", "getMemoryManagers0") => {
            native!(|t| library::array_of(t, "java/lang/management/MemoryManagerMXBean", COLLECTORS, collector)?)
        }
        ("MemoryImpl", "getMemoryUsage0") => native!(|t, _: Ref, is_heap: bool| if is_heap {
            heap_usage(t, |heap| heap.used)?
        } else {
            metaspace_usage(t)?
        }),
        ("MemoryPoolImpl", "getUsage0") => native!(|t, this: Handle| pool_usage(t, this, |heap| heap.used)?),
        ("MemoryPoolImpl", "getPeakUsage0") => {
            native!(|t, this: Handle| pool_usage(t, this, |heap| heap.peak.max(heap.used))?)
        }
        ("MemoryPoolImpl", "getCollectionUsage0") => {
            native!(|t, this: Handle| is_heap(t, this)
                .then(|| heap_usage(t, |heap| heap.after_collection))
                .transpose()?)
        }
        ("MemoryPoolImpl", "resetPeakUsage0") => native!(|_| heap::reset_peak()),
        ("GarbageCollectorImpl", "getCollectionCount") => native!(|t, this: Handle| collections(t, this).0 as i64),
        ("GarbageCollectorImpl", "getCollectionTime") => {
            native!(|t, this: Handle| collections(t, this).1.as_millis() as i64)
        }
        _ => return None,
    })
}

fn find_for_vm(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getVersion0" => native!(|t| strings::from_rust(
            t,
            match known::jdk() {
                8 => "1.2",
                17 => "3.0",
                _ => "4.0",
            }
        )?),
        "initOptionalSupportFields" => |t, method, _| {
            let absent: [&[u8]; 3] =
                [b"threadContentionMonitoringSupport", b"gcNotificationSupport", b"remoteDiagnosticCommandsSupport"];
            for field in method
                .class
                .fields
                .iter()
                .filter(|field| field.name.ends_with(b"Support") && !absent.contains(&field.name))
            {
                t.mirror_obj(method.class).set(field.offset, 1u8);
            }
            Ok(0)
        },
        "isThreadCpuTimeEnabled" => native!(|_| CPU_TIME_ENABLED.load(Relaxed)),
        "isThreadAllocatedMemoryEnabled" => native!(|_| ALLOCATION_ENABLED.load(Relaxed)),
        "isThreadContentionMonitoringEnabled" | "getVerboseClass" | "getVerboseGC" => native!(|_| false),
        "getTotalClassCount" => native!(|_| {
            let loaded = Owner::all_classes().iter().filter(|class| class.definition.is_some()).count();
            loaded as i64 + unload::UNLOADED_CLASSES.load(Relaxed) as i64
        }),
        "getUnloadedClassCount" => native!(|_| unload::UNLOADED_CLASSES.load(Relaxed) as i64),
        "getProcessId" => native!(|_| std::process::id() as i32),
        "getVmArguments0" => {
            native!(|t| library::array_of(t, "java/lang/String", &known::options().input_arguments, |t, text| {
                properties::platform_string(t, text)
            })?)
        }
        "getStartupTime" => {
            native!(|_| system::since_epoch().saturating_sub(boot::STARTED.elapsed()).as_millis() as i64)
        }
        "getUptime0" => native!(|_| boot::STARTED.elapsed().as_millis() as i64),
        "getAvailableProcessors" => native!(|_| known::options().processors as i32),
        "getTotalCompileTime" => native!(|_| COMPILE_NANOS.load(Relaxed) as i64 / 1_000_000),
        "getTotalThreadCount" => native!(|_| STARTED.load(Relaxed) as i64),
        "getLiveThreadCount" => native!(|t| threads::all(t).len() as i32),
        "getPeakThreadCount" => native!(|_| PEAK.load(Relaxed) as i32),
        "getDaemonThreadCount" => native!(|t| {
            threads::all(t)
                .iter()
                .filter_map(|&thread| ThreadState::of(t.obj(thread)))
                .filter(|thread| thread.daemon.load(Relaxed))
                .count() as i32
        }),
        _ => return None,
    })
}

fn find_for_threads(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getThreads" => return threads::find(name),
        "resetPeakThreadCount0" => native!(|t| PEAK.store(threads::all(t).len() as u32, Relaxed)),
        "setThreadCpuTimeEnabled0" => native!(|_, on: bool| CPU_TIME_ENABLED.store(on, Relaxed)),
        "setThreadAllocatedMemoryEnabled0" => native!(|_, on: bool| ALLOCATION_ENABLED.store(on, Relaxed)),
        "getThreadTotalCpuTime0" => native!(|t, id: i64| measure(t, id, cpu_time::<true>)),
        "getThreadUserCpuTime0" => native!(|t, id: i64| measure(t, id, cpu_time::<false>)),
        "getThreadAllocatedMemory0" => native!(|t, id: i64| measure(t, id, allocated)),
        "getThreadTotalCpuTime1" => {
            native!(|t, ids: Handle, results: Handle| measure_each(t, ids, results, cpu_time::<true>))
        }
        "getThreadUserCpuTime1" => {
            native!(|t, ids: Handle, results: Handle| measure_each(t, ids, results, cpu_time::<false>))
        }
        "getThreadAllocatedMemory1" => {
            native!(|t, ids: Handle, results: Handle| measure_each(t, ids, results, allocated))
        }
        "findDeadlockedThreads0" => native!(|t| deadlocked(t, false)?),
        "findMonitorDeadlockedThreads0" => native!(|t| deadlocked(t, true)?),
        "getThreadInfo1" => native!(|t, ids: Handle, depth: i32, results: Handle| {
            let infos = describe(t, Some(ids), [false, false], depth)?;
            (0..t.obj(infos).length()).for_each(|index| t.obj(results).set_element(index, t.obj(infos).element(index)));
        }),
        "dumpThreads0" => |t, method, arguments| {
            let depth = if method.argument_count > 3 { arguments.bits(3) as i32 } else { -1 };
            Ok(Value::from(describe(t, arguments.get(0), [1, 2].map(|index| arguments.bits(index) as u8 != 0), depth)?)
                .bits(t))
        },
        _ => return None,
    })
}

fn factory() -> &'static str {
    if known::jdk() == 8 { "sun/management/ManagementFactory" } else { "sun/management/ManagementFactoryHelper" }
}

fn pool(t: &mut Thread, name: &str) -> Result<Ref> {
    let arguments = [strings::from_rust(t, name)?.into(), (name == HEAP_POOL).into(), (-1i64).into(), (-1i64).into()];
    let descriptor = "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;";
    Ok(library::call_static(t, factory(), "createMemoryPool", descriptor, &arguments)?.reference())
}

fn collector(t: &mut Thread, name: &str) -> Result<Ref> {
    const EXTENDED: &str = "com/sun/management/internal/GarbageCollectorExtImpl";
    let factory = if load::find(t, Loader::bootstrap(), EXTENDED.as_bytes())?.is_some() { EXTENDED } else { factory() };
    let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
    let arguments = [strings::from_rust(t, name)?.into(), Value::NULL];
    Ok(library::call_static(t, factory, "createGarbageCollector", descriptor, &arguments)?.reference())
}

fn is_heap(t: &Thread, pool: Handle) -> bool {
    t.obj(pool).get::<u8>(field!("sun/management/MemoryPoolImpl", "isHeap")) != 0
}

fn collections(t: &Thread, collector: Handle) -> (u64, std::time::Duration) {
    let name = t.obj(collector).get_ref(field!("sun/management/MemoryManagerImpl", "name")).map(strings::to_rust);
    heap::statistics().collections[usize::from(name.as_deref() == Some(COLLECTORS[1]))]
}

fn heap_usage(t: &mut Thread, used: fn(&heap::Statistics) -> usize) -> Result<Handle> {
    let statistics = heap::statistics();
    let used = used(&statistics);
    let max = heap::max_size();
    new_usage(t, known::options().initial_heap, used, statistics.capacity.max(used), Some(max))
}

fn metaspace_usage(t: &mut Thread) -> Result<Handle> {
    let usage = metaspace::usage();
    new_usage(t, 0, usage.total, usage.total + usage.free, known::options().max_metaspace)
}

/// `used` chooses the figure, if the pool is the heap.
fn pool_usage(t: &mut Thread, pool: Handle, used: fn(&heap::Statistics) -> usize) -> Result<Handle> {
    let name = t.obj(pool).get_ref(field!("sun/management/MemoryPoolImpl", "name")).map(strings::to_rust);
    match name.as_deref() {
        Some(HEAP_POOL) => heap_usage(t, used),
        Some(CLASS_POOL) => {
            let used = metaspace::usage().classes;
            new_usage(t, 0, used, used, known::options().max_class_space.or(Some(layout::METASPACE.len())))
        }
        _ => metaspace_usage(t),
    }
}

/// A space may be a little over its limit, which a `MemoryUsage` cannot say.
fn new_usage(t: &mut Thread, initial: usize, used: usize, committed: usize, max: Option<usize>) -> Result<Handle> {
    let within = |size: usize| size.min(max.unwrap_or(size)) as i64;
    let sizes = [initial as i64, within(used), within(committed), max.map_or(-1, |max| max as i64)];
    library::construct(t, "java/lang/management/MemoryUsage", "(JJJJ)V", &sizes.map(Value::from))
}

/// The id 0 stands for the current thread. A thread that is not alive gives -1.
fn measure(t: &mut Thread, id: i64, figure: fn(&ThreadState) -> i64) -> i64 {
    if id == 0 {
        return figure(t);
    }
    t.with_threads(|t, threads| {
        threads
            .iter()
            .find(|thread| t.load(&thread.carrier).map(thread_dump::id_of) == Some(id))
            .map_or(-1, |thread| figure(thread))
    })
}

fn measure_each(t: &mut Thread, ids: Handle, results: Handle, figure: fn(&ThreadState) -> i64) {
    let figures: Vec<i64> =
        t.obj(ids).as_slice::<i64>().to_vec().into_iter().map(|id| measure(t, id, figure)).collect();
    t.obj(results).write_elements(0, &figures);
}

fn allocated(thread: &ThreadState) -> i64 {
    thread.allocated.load(Relaxed) as i64
}

fn cpu_time<const WITH_SYSTEM: bool>(thread: &ThreadState) -> i64 {
    let (mut clock, mut time, os_thread) =
        (0, libc::timespec { tv_sec: 0, tv_nsec: 0 }, thread.os_thread.load(Relaxed));
    // SAFETY: a registered thread has not ended. Linux keeps a clock's kind in its low bits, where 1 is user time.
    let read = os_thread != 0
        && unsafe {
            libc::pthread_getcpuclockid(os_thread as _, &mut clock) == 0
                && libc::clock_gettime(if WITH_SYSTEM { clock } else { clock & !3 | 1 }, &mut time) == 0
        };
    if read { time.tv_sec * 1_000_000_000 + time.tv_nsec } else { 0 }
}

fn deadlocked(t: &mut Thread, monitors_only: bool) -> Result<Ref> {
    let threads = thread_dump::take(t);
    let stuck = thread_dump::deadlocks(t, &threads, monitors_only).concat();
    (!stuck.is_empty())
        .then(|| library::array_of(t, THREAD, stuck, |_, index| Ok(Some(threads[index].thread))))
        .transpose()
}

/// A `ThreadInfo[]` for the ids, or for all threads. A negative depth has no limit.
fn describe(t: &mut Thread, ids: Ref, [monitors, synchronizers]: [bool; 2], depth: i32) -> Result<Handle> {
    let mut locks = Vec::new();
    if let Some(class) = known::loaded_class(SYNCHRONIZER).filter(|_| synchronizers) {
        heap::collect(t, Collection::Full, CollectionCause::Explicit);
        locks = heap::old_instances(t, class);
    }
    let threads = thread_dump::take(t);
    let chosen: Vec<Option<&Snapshot>> = match t.get(ids) {
        Some(ids) => ids.as_slice::<i64>().iter().map(|&id| threads.iter().find(|thread| thread.id == id)).collect(),
        None => threads.iter().map(Some).collect(),
    };
    library::array_of(t, INFO, chosen, |t, thread| {
        thread.map(|thread| info(t, thread, monitors, &locks, depth as u32 as usize)).transpose()
    })
}

fn info(t: &mut Thread, thread: &Snapshot, with_monitors: bool, locks: &[Handle], depth: usize) -> Result<Handle> {
    let objects = |t: &mut Thread, objects: Vec<Handle>| {
        library::array_of(t, "java/lang/Object", objects, |_, object| Ok(Some(object)))
    };
    let frames = &thread.frames[..thread.frames.len().min(depth)];
    let trace = library::array_of(t, stack::ELEMENT, frames, |t, &frame| stack::new_element(t, frame).map(Some))?;
    let held = thread.monitors.iter().filter(|(_, at)| with_monitors && *at < frames.len());
    let (monitors, depths): (Vec<Handle>, Vec<i32>) = held.map(|&(monitor, at)| (monitor, at as i32)).unzip();
    let is_owned = |lock: &Handle| {
        t.obj(*lock).get_ref(field!(SYNCHRONIZER, "exclusiveOwnerThread")) == Some(t.obj(thread.thread))
    };
    let owned = locks.iter().copied().filter(is_owned).collect();
    let [blocked, waited, unmeasured] = [thread.times_blocked as i64, thread.times_waited as i64, -1].map(Value::from);
    let arguments = [
        [thread.thread.into(), thread.status.into(), thread.blocker.into(), thread.owner.into()],
        [blocked, unmeasured, waited, unmeasured],
        [trace, objects(t, monitors)?, heap::array_from(t, &depths)?, objects(t, owned)?].map(Value::from),
    ];
    let descriptor = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    library::construct(t, INFO, descriptor, &arguments.concat())
}
