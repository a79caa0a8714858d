//! The beans of memory: the pools, their managers and the collectors.

use super::beans::{self, Manager};
use super::thresholds::Threshold;
use super::{gc_info, notifier};
use crate::heap::{self, Pool, Tally, Usage, journal};
use crate::jdk::natives::binding::{Native, native};
use crate::library;
use crate::thread::{Handle, Ref, Result, Thread};
use crate::tooling::verbose::Verbose;
use crate::upcalls;

pub static NATIVES: &[Native] = &[
    native!(memory_bean::GET_MEMORY_POOLS, |t| pools(t, &Pool::ALL)?),
    native!(memory_bean::GET_MEMORY_MANAGERS, |t| managers(t, |_| true)?),
    native!(memory_bean::GET_MEMORY_USAGE, |t, _: Ref, is_heap: bool| {
        beans::new_usage(t, if is_heap { of_heap() } else { beside_heap() })?
    }),
    native!(memory_bean::SET_VERBOSE_GC, |_, _: Ref, is_on: bool| Verbose::Collections.set(is_on)),
    native!(memory_manager::GET_MEMORY_POOLS, |t, this: Handle| pools(t, beans::manager(t, this)?.pools())?),
    native!(memory_pool::GET_MEMORY_MANAGERS, |t, this: Handle| {
        let pool = beans::pool(t, this)?;
        managers(t, |manager| manager.pools().contains(&pool))?
    }),
    native!(memory_pool::GET_USAGE, |t, this: Handle| beans::new_usage(t, heap::usages()[beans::pool(t, this)?])?),
    native!(memory_pool::GET_PEAK_USAGE, |t, this: Handle| {
        beans::new_usage(t, journal::peak(beans::pool(t, this)?, &heap::usages()))?
    }),
    native!(memory_pool::RESET_PEAK_USAGE, |t, this: Handle| {
        journal::reset_peak(beans::pool(t, this)?, &heap::usages())
    }),
    native!(memory_pool::GET_COLLECTION_USAGE, |t, this: Handle| {
        after_collection(beans::pool(t, this)?).map(|usage| beans::new_usage(t, usage)).transpose()?
    }),
    // The notifier takes the sensors from the pool's fields.
    native!(memory_pool::SET_POOL_USAGE_SENSOR | memory_pool::SET_POOL_COLLECTION_SENSOR, |_| ()),
    native!(memory_pool::SET_USAGE_THRESHOLD, |t, this: Handle, _earlier: i64, bytes: i64| {
        notifier::set_threshold(t, beans::pool(t, this)?, Threshold::Usage, bytes)?
    }),
    native!(memory_pool::SET_COLLECTION_THRESHOLD, |t, this: Handle, _earlier: i64, bytes: i64| {
        notifier::set_threshold(t, beans::pool(t, this)?, Threshold::CollectionUsage, bytes)?
    }),
    native!(collector::GET_COLLECTION_COUNT, |t, this: Handle| pauses(t, this)?.count as i64),
    native!(collector::GET_COLLECTION_TIME, |t, this: Handle| pauses(t, this)?.time.as_millis() as i64),
    native!(
        collector::SET_NOTIFICATION_ENABLED | extended_collector::SET_NOTIFICATION_ENABLED,
        |t, _: Ref, collector: Handle, is_on: bool| notifier::set_listening(t, beans::collector(t, collector)?, is_on)?
    ),
    native!(gc_info_builder::GET_NUM_GC_EXT_ATTRIBUTES, |_| gc_info::EXTRA_ATTRIBUTES),
    native!(
        gc_info_builder::FILL_GC_ATTRIBUTE_INFO,
        |t, _: Ref, _collector: Ref, _count: i32, names: Handle, types: Handle, descriptions: Handle| {
            gc_info::describe_extra_attribute(t, names, types, descriptions)?
        }
    ),
    native!(gc_info_builder::GET_LAST_GC_INFO, |t, this: Handle, collector: Handle| {
        journal::last(beans::collector(t, collector)?).map(|record| gc_info::new(t, this, &record)).transpose()?
    }),
];

fn pools<'s>(t: &mut Thread<'s>, pools: &[Pool]) -> Result<Handle<'s>> {
    upcalls::make_array(t, &library::memory_pool_bean::CLASS, pools, |t, &pool| Ok(Some(beans::of_pool(t, pool)?)))
}

fn managers<'s>(t: &mut Thread<'s>, is_wanted: impl Fn(&Manager) -> bool) -> Result<Handle<'s>> {
    let wanted: Vec<Manager> = Manager::ALL.into_iter().filter(is_wanted).collect();
    upcalls::make_array(t, &library::memory_manager_bean::CLASS, wanted, |t, it| Ok(Some(beans::of_manager(t, it)?)))
}

fn pauses(t: &Thread, collector: Handle) -> Result<Tally> {
    Ok(heap::statistics().pauses(beans::collector(t, collector)?))
}

fn of_heap() -> Usage {
    let statistics = heap::statistics();
    Usage::new(statistics.first_capacity, statistics.used, statistics.capacity, Some(heap::max_size()))
}

/// The classes' pool lies within the metaspace, and is not counted again.
fn beside_heap() -> Usage {
    let usages = heap::usages();
    let (code, metaspace) = (usages[Pool::Code], usages[Pool::Metaspace]);
    let max = code.max.zip(metaspace.max).and_then(|(code, metaspace)| code.checked_add(metaspace));
    Usage::new(0, code.used + metaspace.used, code.committed + metaspace.committed, max)
}

/// None outside the heap. Before the first collection nothing has been left.
fn after_collection(pool: Pool) -> Option<Usage> {
    let before_any = || Usage { used: 0, committed: 0, ..heap::usages()[pool] };
    Pool::OF_HEAP.contains(&pool).then(|| journal::collected(pool).unwrap_or_else(before_any))
}
