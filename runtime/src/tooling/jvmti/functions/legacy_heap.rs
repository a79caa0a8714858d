//! The heap functions of JVMTI 1.0.

use super::walk::{Next, Visitor, Walk, with_walk};
use crate::heap::{self, Garbage};
use crate::jni::JObject;
use crate::model::{Class, Obj};
use crate::thread::Thread;
use crate::tooling::jvmti::abi::{Answer, Error, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::Environment;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::ids::{self, MethodId};
use crate::tooling::jvmti::references::Link;

const ABORT: i32 = 0;
const CONTINUE: i32 = 1;

type OnObject = Option<extern "C" fn(i64, i64, *mut i64, usize) -> i32>;
type OnRoot = Option<extern "C" fn(i32, i64, i64, *mut i64, usize) -> i32>;
type OnLocal = Option<extern "C" fn(i32, i64, i64, *mut i64, i64, i32, MethodId, i32, usize) -> i32>;
type OnReference = Option<extern "C" fn(i32, i64, i64, *mut i64, i64, i32, usize) -> i32>;

pub static FUNCTIONS: &[Function] = &[
    function!(
        IterateOverHeap = 111,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, filter: i32, callback: OnObject, data: usize| { iterate(t, call.env, None, filter, callback, data) }
    ),
    function!(
        IterateOverInstancesOfClass = 112,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, class: JObject, filter: i32, callback: OnObject, data: usize| {
            iterate(t, call.env, Some(ids::class(t, class)?), filter, callback, data)
        }
    ),
    function!(
        IterateOverReachableObjects = 110,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, root: OnRoot, local: OnLocal, reference: OnReference, data: usize| {
            with_walk(t, call.env, |walk| walk.follow(None, &mut Report { root, local, reference, data }));
            Ok(())
        }
    ),
    function!(
        IterateOverObjectsReachableFromObject = 109,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, start: JObject, reference: OnReference, data: usize| {
            let start = Some(ids::object(t, start)?);
            require(reference.is_some(), Error::NullPointer)?;
            let mut report = Report { root: None, local: None, reference, data };
            with_walk(t, call.env, |walk| walk.follow(walk.world.current.get(start), &mut report));
            Ok(())
        }
    ),
];

/// The filter has a bit for tagged objects, and one for the others.
fn iterate(
    t: &mut Thread<'static>,
    env: &Environment,
    class: Option<&Class>,
    filter: i32,
    callback: OnObject,
    data: usize,
) -> Answer {
    require((1..=3).contains(&filter), Error::IllegalArgument)?;
    let callback = callback.ok_or(Error::NullPointer)?;
    with_walk(t, env, |walk| {
        for object in heap::all_objects(walk.world, Garbage::LeftOut).iter() {
            let bit = if walk.tags.get(object) != 0 { 1 } else { 2 };
            if filter & bit != 0 && class.is_none_or(|class| object.class().is_subtype_of(class)) {
                let class_tag = walk.class_tag(object.class());
                if walk.with_tag(object, |_, tag| callback(class_tag, object.size() as i64, tag, data)) == ABORT {
                    return;
                }
            }
        }
    });
    Ok(())
}

struct Report {
    root: OnRoot,
    local: OnLocal,
    reference: OnReference,
    data: usize,
}

impl<'w> Visitor<'w> for Report {
    fn reference(&mut self, walk: &mut Walk<'w>, link: Link<'w>, referrer: Option<Obj<'w>>, object: Obj<'w>) -> Next {
        /// The kinds of roots count from 1 here.
        const BEFORE_ROOTS: i32 = 20;
        let (class_tag, size, data) = (walk.class_tag(object.class()), object.size() as i64, self.data);
        let root_kind = link.kind() - BEFORE_ROOTS;
        // A superclass is told as the class of a class.
        let kind = if let Link::Superclass = link { Link::Class } else { link }.kind();
        let control = walk.with_tag(object, |walk, tag| match (referrer, link) {
            (Some(referrer), _) => {
                let index = link.index().unwrap_or(-1);
                self.reference
                    .map(|callback| callback(kind, class_tag, size, tag, walk.tags.get(referrer), index, data))
            }
            (None, Link::StackLocal { place, .. } | Link::JniLocal(place)) => {
                let slot = if let Link::StackLocal { slot, .. } = link { slot } else { -1 };
                let thread_tag = walk.tags.get(place.thread);
                self.local
                    .map(|it| it(root_kind, class_tag, size, tag, thread_tag, place.depth, place.method, slot, data))
            }
            (None, _) => self.root.map(|callback| callback(root_kind, class_tag, size, tag, data)),
        });
        match control.unwrap_or(CONTINUE) {
            ABORT => Next::Abort,
            CONTINUE if self.reference.is_some() => Next::Follow,
            _ => Next::Skip,
        }
    }
}
