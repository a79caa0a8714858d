//! A pause as a `GcInfo`, and as a notification.

use super::beans::{self, Manager};
use crate::classfile::BasicType;
use crate::heap::journal::Record;
use crate::heap::{Pool, Usages, strings};
use crate::jdk::home;
use crate::jdk::natives::system;
use crate::library::{self, collector, errors, extended_collector};
use crate::thread::{Handle, Result, Thread, Value};
use crate::tooling::memory_names;
use crate::upcalls::{self, boxing};
use std::time::Instant;

/// What a `GcInfo` has beside its usual attributes: the number of threads.
pub const EXTRA_ATTRIBUTES: i32 = 1;

pub fn describe_extra_attribute(t: &mut Thread, names: Handle, types: Handle, descriptions: Handle) -> Result<()> {
    if [names, types, descriptions].iter().any(|&array| t.obj(array).length() == 0) {
        return Err(t.throw(&errors::ILLEGAL_ARGUMENT, "no room for the attribute"));
    }
    t.obj(types).write_elements(0, &[u16::from(b'I')]);
    for (array, text) in [(names, "GcThreadCount"), (descriptions, "The threads that have shared the copying")] {
        let text = strings::from_rust(t, text)?;
        t.set_element(array, 0, text);
    }
    Ok(())
}

pub fn new<'s>(t: &mut Thread<'s>, builder: Handle, record: &Record) -> Result<Handle<'s>> {
    let millis = |at: Instant| Value::from(at.saturating_duration_since(*home::STARTED).as_millis() as i64);
    let (before, after) = (new_usages(t, &record.before)?, new_usages(t, &record.after)?);
    let threads = boxing::wrap(t, BasicType::Int, (record.threads as i32).into())?;
    let extras = upcalls::array_of(t, &library::object::CLASS, [threads])?;
    let (id, start, end) = ((record.number as i64).into(), millis(record.start), millis(record.end));
    let arguments = [builder.into(), id, start, end, before.into(), after.into(), extras.into()];
    upcalls::construct(t, &library::gc_info::CONSTRUCTOR, &arguments)
}

fn new_usages<'s>(t: &mut Thread<'s>, usages: &Usages) -> Result<Handle<'s>> {
    upcalls::make_array(t, &library::memory_usage::CLASS, Pool::ALL, |t, it| beans::new_usage(t, usages[it]).map(Some))
}

/// Calls the listeners of the pause's collector.
pub fn announce(t: &mut Thread, record: &Record) -> Result<()> {
    let (get_builder, notify) = match extended_collector::CLASS.exists() {
        true => (&extended_collector::GET_GC_INFO_BUILDER, &extended_collector::CREATE_GC_NOTIFICATION),
        false => (&collector::GET_GC_INFO_BUILDER, &collector::CREATE_GC_NOTIFICATION),
    };
    let bean = beans::of_manager(t, Manager::Collector(record.kind))?;
    let builder = upcalls::call_virtual(t, bean, get_builder, &[])?.reference();
    let info = new(t, t.non_null(builder)?, record)?;
    let mut arguments =
        vec![Value::from(system::since_epoch().saturating_sub(record.end.elapsed()).as_millis() as i64)];
    for text in [memory_names::collector(record.kind), memory_names::action(record.kind), record.cause.name()] {
        arguments.push(strings::from_rust(t, text)?.into());
    }
    arguments.push(info.into());
    upcalls::call_virtual(t, bean, notify, &arguments).map(drop)
}
