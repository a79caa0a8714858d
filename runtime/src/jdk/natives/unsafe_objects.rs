//! What `Unsafe` asks of classes, objects and threads.

use super::binding::{Native, native};
use super::system;
use crate::classes::change::static_finals;
use crate::classes::initialise::initialise;
use crate::classfile::mutf8;
use crate::heap::strings;
use crate::library::errors;
use crate::services::reflection;
use crate::thread::{Handle, Ref, Result, Thread, ThreadState, monitor};
use std::time::Duration;

pub static NATIVES: &[Native] = &[
    native!(unsafe_access::OBJECT_FIELD_OFFSET | unsafe_access::STATIC_FIELD_OFFSET, |t, _: Ref, field: Handle| {
        let field = reflection::field_of(t, field)?;
        static_finals::expose(t, field);
        i64::from(field.offset.0)
    }),
    native!(unsafe_access::OBJECT_FIELD_OFFSET_BY_NAME, |t, _: Ref, class: Handle, name: Handle| {
        let name = strings::to_mutf8(t.obj(name));
        let field = t.mirrored(class).fields.iter().find(|field| field.name == name);
        i64::from(field.ok_or_else(|| t.throw(&errors::INTERNAL_ERROR, mutf8::to_string(&name)))?.offset.0)
    }),
    native!(unsafe_access::STATIC_FIELD_BASE, |t, _: Ref, field: Handle| {
        t.mirror(reflection::field_of(t, field)?.class)
    }),
    native!(unsafe_access::ARRAY_BASE_OFFSET, |t, _: Ref, class: Handle| t.mirrored(class).instance_size as i32),
    native!(unsafe_access::ARRAY_INDEX_SCALE, |t, _: Ref, class: Handle| 1i32 << t.mirrored(class).element_shift),
    native!(unsafe_access::SHOULD_BE_INITIALIZED, |t, _: Ref, class: Handle| !t.mirrored(class).is_initialised()),
    native!(unsafe_access::ENSURE_CLASS_INITIALIZED, |t, _: Ref, class: Handle| initialise(t, t.mirrored(class))?),
    native!(unsafe_access::ALLOCATE_INSTANCE, |t, _: Ref, class: Handle| {
        reflection::instantiate(t, t.mirrored(class))?
    }),
    native!(unsafe_access::MONITOR_ENTER, |t, _: Ref, object: Handle| monitor::enter_from_jni(t, object)),
    native!(unsafe_access::GET_LOAD_AVERAGE, |t, _: Ref, array: Handle, count: i32| {
        const PERIODS: usize = 3;
        let mut loads = [0.0; PERIODS];
        // SAFETY: the array has room for that many.
        let count = unsafe { libc::getloadavg(loads.as_mut_ptr(), count.clamp(0, PERIODS as i32)) };
        t.obj(array).write_elements(0, &loads[..(count.max(0) as usize).min(t.obj(array).length())]);
        count
    }),
    native!(unsafe_access::MONITOR_EXIT, |t, _: Ref, object: Handle| {
        let was_owner = monitor::exit_from_jni(t, t.obj(object));
        if !was_owner {
            return Err(monitor::not_owner(t));
        }
    }),
    native!(unsafe_access::THROW_EXCEPTION, |t, _: Ref, exception: Handle| throw(t, exception)?),
    native!(unsafe_access::UNPARK, |t, _: Ref, thread: Ref| {
        if let Some(thread) = t.get(thread).and_then(ThreadState::of) {
            thread.unpark();
        }
    }),
    native!(unsafe_access::PARK, |t, _: Ref, is_absolute: bool, time: i64| {
        t.park(if is_absolute { Some(time_until(time)) } else { time_limit(time) })
    }),
];

fn throw(t: &mut Thread, exception: Handle) -> Result<()> {
    Err(t.rethrow(exception))
}

fn time_until(epoch_millis: i64) -> Duration {
    Duration::from_millis(epoch_millis.max(0) as u64).saturating_sub(system::since_epoch())
}

/// Zero is no limit.
fn time_limit(nanos: i64) -> Option<Duration> {
    (nanos != 0).then(|| Duration::from_nanos(nanos.max(0) as u64))
}
