//! The beans of memory. The heap shows as one pool with several collectors, and the metaspace as another, of which the
//! classes themselves are a part.

use crate::classes::load;
use crate::heap::{self, strings};
use crate::jdk::natives::binding::{Native, native};
use crate::library;
use crate::model::event::Collection;
use crate::model::{Loader, layout, metaspace};
use crate::options::options;
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::upcalls;

/// Each with its kind of pause. The time of the cycles is not that of pauses, and monitors know so from the name's last word.
const COLLECTORS: [(&str, Option<Collection>); 4] = [
    ("rjit Nursery", Some(Collection::Nursery)),
    ("rjit Full", Some(Collection::Full)),
    ("rjit Remark", Some(Collection::Remark)),
    ("rjit Concurrent Cycles", None),
];
const HEAP_POOL: &str = "rjit Heap";
const CLASS_POOL: &str = "Compressed Class Space";
const POOLS: [&str; 3] = [HEAP_POOL, "Metaspace", CLASS_POOL];
/// As a threshold or a limit.
const UNDEFINED: i64 = -1;

pub static NATIVES: &[Native] = &[
    native!(memory_bean::GET_MEMORY_POOLS, |t| upcalls::make_array(t, &library::memory_pool_bean::CLASS, POOLS, pool)?),
    native!(memory_manager::GET_MEMORY_POOLS, |t| {
        upcalls::make_array(t, &library::memory_pool_bean::CLASS, [HEAP_POOL], pool)?
    }),
    // There are no details of single collections: the answer is zero, null or nothing.
    native!(
        gc_info_builder::GET_NUM_GC_EXT_ATTRIBUTES
            | gc_info_builder::FILL_GC_ATTRIBUTE_INFO
            | gc_info_builder::GET_LAST_GC_INFO
            | collector::SET_NOTIFICATION_ENABLED
            | extended_collector::SET_NOTIFICATION_ENABLED,
        |_| ()
    ),
    native!(memory_bean::GET_MEMORY_MANAGERS | memory_pool::GET_MEMORY_MANAGERS, |t| {
        upcalls::make_array(t, &library::memory_manager_bean::CLASS, COLLECTORS.map(|(name, _)| name), collector)?
    }),
    native!(memory_bean::GET_MEMORY_USAGE, |t, _: Ref, is_heap: bool| {
        if is_heap { heap_usage(t, |heap| heap.used)? } else { metaspace_usage(t)? }
    }),
    native!(memory_pool::GET_USAGE, |t, this: Handle| pool_usage(t, this, |heap| heap.used)?),
    native!(memory_pool::GET_PEAK_USAGE, |t, this: Handle| pool_usage(t, this, |heap| heap.peak.max(heap.used))?),
    native!(memory_pool::GET_COLLECTION_USAGE, |t, this: Handle| {
        if is_heap(t, this) { Some(heap_usage(t, |heap| heap.after_collection)?) } else { None }
    }),
    native!(memory_pool::RESET_PEAK_USAGE, |_| heap::reset_peak()),
    native!(collector::GET_COLLECTION_COUNT, |t, this: Handle| collections(t, this).count as i64),
    native!(collector::GET_COLLECTION_TIME, |t, this: Handle| collections(t, this).time.as_millis() as i64),
];

fn pool<'s>(t: &mut Thread<'s>, name: &str) -> Result<Ref<'s>> {
    let arguments =
        [strings::from_rust(t, name)?.into(), (name == HEAP_POOL).into(), UNDEFINED.into(), UNDEFINED.into()];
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

fn collections(t: &Thread, collector: Handle) -> heap::Tally {
    let name = t.obj(collector).get_ref(&library::memory_manager::NAME).map(strings::to_rust);
    let statistics = heap::statistics();
    let kind = COLLECTORS.into_iter().find(|&(own, _)| name.as_deref() == Some(own)).and_then(|(_, kind)| kind);
    kind.map_or(statistics.cycles, |kind| statistics.pauses(kind))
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
            new_usage(t, 0, used, used, options().max_class_space.or(Some(layout::METASPACE_MEMORY.size())))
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
    let sizes = [initial as i64, within(used), within(committed), max.map_or(UNDEFINED, |max| max as i64)];
    upcalls::construct(t, &library::memory_usage::CONSTRUCTOR, &sizes.map(Value::from))
}
