//! Breakpoints and watched fields.

use crate::classfile::{Bci, opcode};
use crate::jni::JObject;
use crate::model::Field;
use crate::thread::Thread;
use crate::thread::notices::Topic;
use crate::tooling::jvmti::abi::{Answer, Error, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::Environment;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::ids::{self, MethodId};
use crate::tooling::jvmti::watches;

#[derive(Clone, Copy)]
enum Change {
    Set,
    Clear,
}

pub static FUNCTIONS: &[Function] = &[
    function!(SetBreakpoint = 38, LIVE, Can::BREAKPOINT_EVENTS, |t, call, method: MethodId, location: i64| {
        change_breakpoint(t, call.env, method, location, Change::Set)
    }),
    function!(ClearBreakpoint = 39, LIVE, Can::BREAKPOINT_EVENTS, |t, call, method: MethodId, location: i64| {
        change_breakpoint(t, call.env, method, location, Change::Clear)
    }),
    function!(SetFieldAccessWatch = 41, LIVE, Can::FIELD_ACCESS_EVENTS, |t, call, class: JObject, field: usize| {
        watch_field(t, call.env, (ids::field(t, class, field)?, Topic::FieldAccess), Change::Set)
    }),
    function!(ClearFieldAccessWatch = 42, LIVE, Can::FIELD_ACCESS_EVENTS, |t, call, class: JObject, field: usize| {
        watch_field(t, call.env, (ids::field(t, class, field)?, Topic::FieldAccess), Change::Clear)
    }),
    function!(
        SetFieldModificationWatch = 43,
        LIVE,
        Can::FIELD_MODIFICATION_EVENTS,
        |t, call, class: JObject, field: usize| {
            watch_field(t, call.env, (ids::field(t, class, field)?, Topic::FieldModification), Change::Set)
        }
    ),
    function!(
        ClearFieldModificationWatch = 44,
        LIVE,
        Can::FIELD_MODIFICATION_EVENTS,
        |t, call, class: JObject, field: usize| {
            watch_field(t, call.env, (ids::field(t, class, field)?, Topic::FieldModification), Change::Clear)
        }
    ),
];

fn apply<T: PartialEq>(list: &mut Vec<T>, item: T, change: Change) -> Answer {
    match (change, list.iter().position(|other| *other == item)) {
        (Change::Set, None) => list.push(item),
        (Change::Set, Some(_)) => return Err(Error::Duplicate),
        (Change::Clear, Some(index)) => _ = list.swap_remove(index),
        (Change::Clear, None) => return Err(Error::NotFound),
    }
    Ok(())
}

fn change_breakpoint(t: &mut Thread, env: &Environment, method: MethodId, location: i64, change: Change) -> Answer {
    let version = method.resolve(t)?;
    let bytecode = version.code().map_err(|_| Error::InvalidLocation)?.bytecode;
    let starts = std::iter::successors(Some(0), |&at| Some(at + opcode::length_at(bytecode, at)?));
    let is_start = starts.take_while(|&at| at < bytecode.len()).any(|at| at as i64 == location);
    require(is_start && !version.is_obsolete(), Error::InvalidLocation)?;
    apply(&mut env.watched.lock().breakpoints, (version.method.id(), Bci(location as u16)), change)?;
    watches::refresh_with_callers(t, version.method);
    Ok(())
}

fn watch_field(t: &mut Thread, env: &Environment, watch: (&'static Field, Topic), change: Change) -> Answer {
    apply(&mut env.watched.lock().fields, watch, change)?;
    watches::refresh_all(t);
    Ok(())
}
