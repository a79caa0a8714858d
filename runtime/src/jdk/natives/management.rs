//! `java.lang.management`. The heap shows as one pool with two collectors, and the metaspace as another, of
//! which the classes themselves are a part.

use super::binding::native;
use super::{flags, stack, system, threads};
use crate::classes::change::unload;
use crate::classes::load;
use crate::heap::{self, strings};
use crate::installed::COMPILE_NANOS;
use crate::jdk::{home, properties};
use crate::library::{self, jdk};
use crate::model::event::{Collection, CollectionCause};
use crate::model::{Loader, Owner, layout, metaspace};
use crate::options::options;
use crate::services::java_threads::{self, PEAK, STARTED};
use crate::thread::{Handle, NativeFn, Ref, Result, Thread, ThreadState, Value};
use crate::tooling::snapshots::{self, Detail, Locks, Snapshot};
use crate::upcalls;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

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
            Ok(Value::from(upcalls::make_array(t, &library::memory_pool_bean::CLASS, names, |t, name| pool(t, name))?)
                .bits(t))
        },
        ("MemoryImpl" | "MemoryPoolImpl", "getMemoryManagers0") => {
            native!(|t| upcalls::make_array(t, &library::memory_manager_bean::CLASS, COLLECTORS, collector)?)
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
        "getVersion0" => native!(|t| strings::from_rust(t, jdk().management_version)?),
        "initOptionalSupportFields" => |t, method, _| {
            let absent: [&[u8]; 3] =
                [b"threadContentionMonitoringSupport", b"gcNotificationSupport", b"remoteDiagnosticCommandsSupport"];
            for field in method
                .class
                .fields
                .iter()
                .filter(|field| field.name.ends_with(b"Support") && !absent.contains(&field.name))
            {
                t.mirror_obj(method.class).field(field).set_primitive(1);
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
            native!(|t| upcalls::make_array(t, &library::string::CLASS, &options().input_arguments, |t, text| {
                properties::platform_string(t, text)
            })?)
        }
        "getStartupTime" => {
            native!(|_| system::since_epoch().saturating_sub(home::STARTED.elapsed()).as_millis() as i64)
        }
        "getUptime0" => native!(|_| home::STARTED.elapsed().as_millis() as i64),
        "getAvailableProcessors" => native!(|_| options().processors as i32),
        "getTotalCompileTime" => native!(|_| COMPILE_NANOS.load(Relaxed) as i64 / 1_000_000),
        "getTotalThreadCount" => native!(|_| STARTED.load(Relaxed) as i64),
        "getLiveThreadCount" => native!(|t| java_threads::all(t).len() as i32),
        "getPeakThreadCount" => native!(|_| PEAK.load(Relaxed) as i32),
        "getDaemonThreadCount" => native!(|t| {
            java_threads::all(t)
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
        "resetPeakThreadCount0" => native!(|t| PEAK.store(java_threads::all(t).len() as u32, Relaxed)),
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
        "findDeadlockedThreads0" => native!(|t| deadlocked(t, Locks::MonitorsAndSynchronizers)?),
        "findMonitorDeadlockedThreads0" => native!(|t| deadlocked(t, Locks::Monitors)?),
        "getThreadInfo1" => native!(|t, ids: Handle, depth: i32, results: Handle| {
            let infos = thread_infos(t, Some(ids), detail(depth, false), &[])?;
            (0..t.obj(infos).length()).for_each(|index| t.obj(results).set_element(index, t.obj(infos).element(index)));
        }),
        "dumpThreads0" => |t, method, arguments| {
            let [monitors, synchronizers] = [1, 2].map(|index| arguments.bits(index) as u8 != 0);
            let depth = if method.argument_count > 3 { arguments.bits(3) as i32 } else { -1 };
            let locks = if synchronizers { all_synchronizers(t) } else { Vec::new() };
            Ok(Value::from(thread_infos(t, arguments.get(0), detail(depth, monitors), &locks)?).bits(t))
        },
        _ => return None,
    })
}

fn pool<'s>(t: &mut Thread<'s>, name: &str) -> Result<Ref<'s>> {
    let arguments = [strings::from_rust(t, name)?.into(), (name == HEAP_POOL).into(), (-1i64).into(), (-1i64).into()];
    Ok(upcalls::call_static(t, &library::management_factory::CREATE_MEMORY_POOL, &arguments)?.reference())
}

fn collector<'s>(t: &mut Thread<'s>, name: &str) -> Result<Ref<'s>> {
    // Its module may not be in the runtime.
    let extended = &library::extended_collector::CREATE_GARBAGE_COLLECTOR;
    let is_extended = load::find(t, Loader::bootstrap(), extended.class.name().as_bytes())?.is_some();
    let create = if is_extended { extended } else { &library::management_factory::CREATE_GARBAGE_COLLECTOR };
    let arguments = [strings::from_rust(t, name)?.into(), Value::NULL];
    Ok(upcalls::call_static(t, create, &arguments)?.reference())
}

fn is_heap(t: &Thread, pool: Handle) -> bool {
    t.obj(pool).get(&library::memory_pool::IS_HEAP)
}

fn collections(t: &Thread, collector: Handle) -> (u64, std::time::Duration) {
    let name = t.obj(collector).get_ref(&library::memory_manager::NAME).map(strings::to_rust);
    heap::statistics().collections[usize::from(name.as_deref() == Some(COLLECTORS[1]))]
}

fn heap_usage<'s>(t: &mut Thread<'s>, used: fn(&heap::Statistics) -> usize) -> Result<Handle<'s>> {
    let statistics = heap::statistics();
    let used = used(&statistics);
    let max = heap::max_size();
    new_usage(t, options().initial_heap, used, statistics.capacity.max(used), Some(max))
}

fn metaspace_usage<'s>(t: &mut Thread<'s>) -> Result<Handle<'s>> {
    let usage = metaspace::usage();
    new_usage(t, 0, usage.total, usage.total + usage.free, options().max_metaspace)
}

/// `used` chooses the figure, if the pool is the heap.
fn pool_usage<'s>(t: &mut Thread<'s>, pool: Handle, used: fn(&heap::Statistics) -> usize) -> Result<Handle<'s>> {
    let name = t.obj(pool).get_ref(&library::memory_pool::NAME).map(strings::to_rust);
    match name.as_deref() {
        Some(HEAP_POOL) => heap_usage(t, used),
        Some(CLASS_POOL) => {
            let used = metaspace::usage().classes;
            new_usage(t, 0, used, used, options().max_class_space.or(Some(layout::METASPACE.len())))
        }
        _ => metaspace_usage(t),
    }
}

/// A space may be a little over its limit, which a `MemoryUsage` cannot say.
fn new_usage<'s>(
    t: &mut Thread<'s>,
    initial: usize,
    used: usize,
    committed: usize,
    max: Option<usize>,
) -> Result<Handle<'s>> {
    let within = |size: usize| size.min(max.unwrap_or(size)) as i64;
    let sizes = [initial as i64, within(used), within(committed), max.map_or(-1, |max| max as i64)];
    upcalls::construct(t, &library::memory_usage::CONSTRUCTOR, &sizes.map(Value::from))
}

/// The id 0 stands for the current thread. A thread that is not alive gives -1.
fn measure(t: &mut Thread, id: i64, figure: fn(&ThreadState) -> i64) -> i64 {
    if id == 0 {
        return figure(t);
    }
    t.with_threads(|threads| {
        let has_id = |thread: &&ThreadState| threads.current.carrier_of(thread).map(snapshots::id_of) == Some(id);
        threads.iter().find(has_id).map_or(-1, figure)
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
        (0, libc::timespec { tv_sec: 0, tv_nsec: 0 }, thread.os_thread().unwrap_or(0));
    // SAFETY: a registered thread has not ended. Linux keeps a clock's kind in its low bits, where 1 is user time.
    let read = os_thread != 0
        && unsafe {
            libc::pthread_getcpuclockid(os_thread as _, &mut clock) == 0
                && libc::clock_gettime(if WITH_SYSTEM { clock } else { clock & !3 | 1 }, &mut time) == 0
        };
    if read { time.tv_sec * 1_000_000_000 + time.tv_nsec } else { 0 }
}

fn deadlocked<'s>(t: &mut Thread<'s>, locks: Locks) -> Result<Ref<'s>> {
    let threads = snapshots::of_all(t, Detail::NO_STACK);
    let stuck = snapshots::deadlocks(t, &threads, locks).concat();
    if stuck.is_empty() {
        return Ok(None);
    }
    upcalls::array_of(t, &library::thread::CLASS, stuck.iter().map(|&index| threads[index].thread)).map(Some)
}

/// Every lock of `java.util.concurrent` that is alive.
fn all_synchronizers<'s>(t: &mut Thread<'s>) -> Vec<Handle<'s>> {
    let Some(class) = library::ownable_synchronizer::CLASS.loaded() else { return Vec::new() };
    heap::collect(t, Collection::Full, CollectionCause::Explicit);
    heap::old_instances(t, class)
}

/// A negative depth has no limit.
fn detail(depth: i32, monitors: bool) -> Detail {
    Detail { depth: usize::try_from(depth).unwrap_or(usize::MAX), monitors }
}

/// A `ThreadInfo[]` for the ids, or for all threads. Each shows those of `locks` that it owns.
fn thread_infos<'s>(t: &mut Thread<'s>, ids: Ref, detail: Detail, locks: &[Handle]) -> Result<Handle<'s>> {
    let ids: Option<Vec<i64>> = t.get(ids).map(|ids| ids.as_slice().to_vec());
    let threads = match &ids {
        Some(ids) => snapshots::of_ids(t, ids, detail),
        None => snapshots::of_all(t, detail),
    };
    let by_id: FxHashMap<i64, &Snapshot> = threads.iter().map(|thread| (thread.id, thread)).collect();
    let ids = ids.unwrap_or_else(|| threads.iter().map(|thread| thread.id).collect());
    upcalls::make_array(t, &library::thread_info::CLASS, ids, |t, id| {
        by_id.get(&id).map(|thread| thread_info(t, thread, locks)).transpose()
    })
}

fn thread_info<'s>(t: &mut Thread<'s>, thread: &Snapshot, locks: &[Handle]) -> Result<Handle<'s>> {
    let trace = stack::new_elements(t, &thread.frames)?;
    let held = thread.monitors.iter().filter(|(_, at)| *at < thread.frames.len());
    let (monitors, depths): (Vec<Handle>, Vec<i32>) = held.map(|&(monitor, at)| (monitor, at as i32)).unzip();
    let owner = &library::ownable_synchronizer::EXCLUSIVE_OWNER_THREAD;
    let is_owned = |lock: &Handle| t.obj(*lock).get_ref(owner) == Some(t.obj(thread.thread));
    let owned: Vec<Handle> = locks.iter().copied().filter(is_owned).collect();
    let monitors = upcalls::array_of(t, &library::object::CLASS, monitors)?;
    let depths = heap::array_from(t, &depths)?;
    let owned = upcalls::array_of(t, &library::object::CLASS, owned)?;
    let [blocked, waited, unmeasured] = [thread.times_blocked as i64, thread.times_waited as i64, -1].map(Value::from);
    let arguments = [
        [thread.thread.into(), (thread.status as i32).into(), thread.blocker.into(), thread.owner.into()],
        [blocked, unmeasured, waited, unmeasured],
        [trace, monitors, depths, owned].map(Value::from),
    ];
    upcalls::construct(t, &library::thread_info::CONSTRUCTOR, &arguments.concat())
}
