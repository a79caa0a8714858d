//! Thread groups.

use super::threads::allocate_name;
use crate::jni::JObject;
use crate::library::{self, thread_group};
use crate::model::Obj;
use crate::services::java_threads;
use crate::thread::{Handle, Thread, java_thread};
use crate::tooling::jvmti::abi::{Answer, Error, Out};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::ids;
use std::ffi::c_char;

#[derive(Clone, Copy)]
#[repr(C)]
struct GroupInfo {
    parent: JObject,
    name: *mut c_char,
    max_priority: i32,
    is_daemon: bool,
}

pub static FUNCTIONS: &[Function] = &[
    function!(GetTopThreadGroups = 13, LIVE, Can::NOTHING, |t, call, count: Out<i32>, out: Out<*mut JObject>| {
        let system = t.get(java_threads::main_group()).and_then(|main| main.get_ref(&thread_group::PARENT));
        call.give_all(t, &count, &out, system)
    }),
    function!(GetThreadGroupInfo = 14, LIVE, Can::NOTHING, |t, call, given: JObject, info: Out<GroupInfo>| {
        let group = t.obj(group(t, given)?);
        info.set(GroupInfo {
            parent: call.export(t, group.get_ref(&thread_group::PARENT)),
            name: allocate_name(group.get_ref(&thread_group::NAME))?,
            max_priority: group.get(&thread_group::MAX_PRIORITY),
            is_daemon: group.get(&thread_group::DAEMON),
        })
    }),
    function!(
        GetThreadGroupChildren = 15,
        LIVE,
        Can::NOTHING,
        |t,
         call,
         given: JObject,
         thread_count: Out<i32>,
         threads: Out<*mut JObject>,
         count: Out<i32>,
         groups: Out<*mut JObject>| {
            let group = group(t, given)?;
            let all = java_threads::all(t);
            let members = all.into_iter().map(|thread| t.obj(thread));
            let members = members.filter(|&thread| java_thread::group(thread) == Some(t.obj(group)));
            call.give_all(t, &thread_count, &threads, members)?;
            call.give_all(t, &count, &groups, subgroups(t.obj(group)))
        }
    ),
];

fn group<'s>(t: &Thread<'s>, group: JObject) -> Answer<Handle<'s>> {
    ids::instance(t, group, &thread_group::CLASS, Error::InvalidThreadGroup)
}

/// The library's arrays are read without its lock, which a suspended thread may hold. Their unused places are null.
fn subgroups(group: Obj<'_>) -> Vec<Obj<'_>> {
    fn elements(array: Option<Obj<'_>>) -> impl Iterator<Item = Obj<'_>> {
        array.into_iter().flat_map(|array| (0..array.length()).filter_map(move |index| array.element(index)))
    }
    let weak = thread_group::WEAK_GROUPS.exists().then(|| group.get_ref(&thread_group::WEAK_GROUPS)).flatten();
    let weak = elements(weak).filter_map(|reference| reference.get_ref(&library::reference::REFERENT));
    elements(group.get_ref(&thread_group::GROUPS)).chain(weak).collect()
}
