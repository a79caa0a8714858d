//! Tags, and walks over the heap.

use super::walk::{Next, Visitor, Walk, with_walk};
use crate::classfile::BasicType;
use crate::heap::{self, Characters};
use crate::jni::JObject;
use crate::library;
use crate::model::event::Requester;
use crate::model::{Class, Obj, Offset, Shape};
use crate::tooling::jvmti::abi::{Error, In, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, STARTED, function};
use crate::tooling::jvmti::references::Link;
use crate::tooling::jvmti::{collections, ids};
use rustc_hash::FxHashSet;

const VISIT_OBJECTS: i32 = 0x100;
const VISIT_ABORT: i32 = 0x8000;

/// A `jvmtiHeapReferenceInfo`, by its words.
type Info = [u64; 8];

/// The start of `jvmtiHeapCallbacks`. Each takes the agent's data last.
#[derive(Clone, Copy)]
#[repr(C)]
struct Callbacks {
    object: Option<extern "C" fn(i64, i64, *mut i64, i32, usize) -> i32>,
    reference: Option<extern "C" fn(i32, Option<&Info>, i64, i64, i64, *mut i64, *mut i64, i32, usize) -> i32>,
    field: Option<extern "C" fn(i32, &Info, i64, *mut i64, u64, i32, usize) -> i32>,
    array: Option<extern "C" fn(i64, i64, *mut i64, i32, i32, *const u8, usize) -> i32>,
    string: Option<extern "C" fn(i64, i64, *mut i64, *const u16, i32, usize) -> i32>,
}

pub static FUNCTIONS: &[Function] = &[
    function!(GetTag = 106, STARTED, Can::TAG_OBJECTS, |t, call, object: JObject, tag: Out<i64>| {
        tag.set(call.env.tags.lock().get(t.obj(ids::object(t, object)?)))
    }),
    function!(SetTag = 107, STARTED, Can::TAG_OBJECTS, |t, call, object: JObject, tag: i64| {
        let object = ids::object(t, object)?;
        collections::start_sweeper(t);
        call.env.tags.lock().set(t.obj(object), tag);
        Ok(())
    }),
    function!(
        GetObjectsWithTags = 114,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, length: i32, wanted: In<i64>, count: Out<i32>, objects: Out<*mut JObject>, tags: Out<*mut i64>| {
            let wanted: FxHashSet<i64> = wanted.all(length)?.iter().copied().collect();
            require(!wanted.contains(&0), Error::IllegalArgument)?;
            let found: (Vec<Obj>, Vec<i64>) =
                call.env.tags.lock().all(t).filter(|(_, tag)| wanted.contains(tag)).unzip();
            count.set(found.0.len() as i32)?;
            if objects.is_wanted() {
                call.give_all(t, &count, &objects, found.0)?;
            }
            if tags.is_wanted() { tags.set(abi::allocate_copy(&found.1)?) } else { Ok(()) }
        }
    ),
    function!(ForceGarbageCollection = 108, LIVE, Can::NOTHING, |t, _| {
        heap::collect_fully(t, Requester::Agent);
        Ok(())
    }),
    function!(
        FollowReferences = 115,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, filter: i32, class: JObject, start: JObject, callbacks: In<Callbacks>, data: usize| {
            let class = class.map(|_| ids::class(t, class)).transpose()?;
            let start = start.map(|_| ids::object(t, start)).transpose()?;
            let mut report = Report { filter, class, callbacks: *callbacks.one()?, data };
            with_walk(t, call.env, |walk| walk.follow(walk.world.current.get(start), &mut report));
            Ok(())
        }
    ),
    function!(
        IterateThroughHeap = 116,
        LIVE,
        Can::TAG_OBJECTS,
        |t, call, filter: i32, class: JObject, callbacks: In<Callbacks>, data: usize| {
            let class = class.map(|_| ids::class(t, class)).transpose()?;
            let report = Report { filter, class, callbacks: *callbacks.one()?, data };
            with_walk(t, call.env, |walk| {
                heap::all_objects(walk.world, heap::Garbage::LeftOut)
                    .iter()
                    .try_for_each(|object| report.object(walk, object));
            });
            Ok(())
        }
    ),
];

struct Report {
    /// Its bits leave out what is tagged, what is not, and likewise by the class's tag.
    filter: i32,
    class: Option<&'static Class>,
    callbacks: Callbacks,
    data: usize,
}

/// None if the agent has asked to abort.
fn go_on(control: i32) -> Option<()> {
    (control & VISIT_ABORT == 0).then_some(())
}

fn length(object: Obj) -> i32 {
    if object.class().is_array() { object.length() as i32 } else { -1 }
}

impl Report {
    fn shows(&self, walk: &Walk, object: Obj) -> bool {
        let of_object = if walk.tags.get(object) != 0 { 0x4 } else { 0x8 };
        let of_class = if walk.class_tag(object.class()) != 0 { 0x10 } else { 0x20 };
        self.class.is_none_or(|class| class == object.class()) && self.filter & (of_object | of_class) == 0
    }

    fn object(&self, walk: &mut Walk, object: Obj) -> Option<()> {
        if !self.shows(walk, object) {
            return Some(());
        }
        if let Some(callback) = self.callbacks.object {
            let (class_tag, size) = (walk.class_tag(object.class()), object.size() as i64);
            go_on(walk.with_tag(object, |_, tag| callback(class_tag, size, tag, length(object), self.data)))?;
        }
        self.primitives(walk, object)
    }

    fn primitives(&self, walk: &mut Walk, object: Obj) -> Option<()> {
        let class = object.class();
        let (class_tag, size) = (walk.class_tag(class), object.size() as i64);
        if let Some(callback) = self.callbacks.field {
            for (index, field) in
                walk.fields.held_by(object).filter(|(_, it)| it.ty != BasicType::Reference && !it.injected)
            {
                let link = if field.is_static() { Link::StaticField(index) } else { Link::Field(index) };
                let (info, value, letter) = (info(walk, link)?, object.field(field).bits(), field.descriptor[0].into());
                go_on(walk.with_tag(object, |_, tag| {
                    callback(link.kind(), &info, class_tag, tag, value, letter, self.data)
                }))?;
            }
        }
        if let Some(callback) = self.callbacks.array.filter(|_| class.shape == Shape::PrimitiveArray) {
            let (letter, elements) = (class.name[1].into(), object.pointer::<u8>(Offset(class.instance_size)));
            go_on(walk.with_tag(object, |_, tag| {
                callback(class_tag, size, tag, length(object), letter, elements, self.data)
            }))?;
        }
        // A string's constructor may have yet to give it characters.
        let is_string = class.is(&library::string::CLASS) && object.get_ref(&library::string::VALUE).is_some();
        if let Some(callback) = self.callbacks.string.filter(|_| is_string) {
            let text = Characters::of(object).to_utf16();
            go_on(walk.with_tag(object, |_, tag| {
                callback(class_tag, size, tag, text.as_ptr(), text.len() as i32, self.data)
            }))?;
        }
        Some(())
    }
}

fn info(walk: &Walk, link: Link) -> Option<Info> {
    let (place, slot) = match link {
        Link::StackLocal { place, slot } => (place, slot),
        Link::JniLocal(place) => (place, 0),
        _ => return link.index().map(|index| [index as u64, 0, 0, 0, 0, 0, 0, 0]),
    };
    let [tag, id] = [walk.tags.get(place.thread), place.thread.get(&library::thread::TID)].map(|number| number as u64);
    Some([tag, id, place.depth as u64, place.method.0, place.location as u64, slot as u64, 0, 0])
}

impl<'w> Visitor<'w> for Report {
    fn reference(&mut self, walk: &mut Walk<'w>, link: Link<'w>, referrer: Option<Obj<'w>>, object: Obj<'w>) -> Next {
        let Some(callback) = self.callbacks.reference.filter(|_| self.shows(walk, object)) else { return Next::Follow };
        let (info, size) = (info(walk, link), object.size() as i64);
        let [class_tag, referrer_class_tag] =
            [Some(object), referrer].map(|it| it.map_or(0, |it| walk.class_tag(it.class())));
        let control = walk.with_tag(object, |walk, tag| {
            let report = |other| {
                callback(
                    link.kind(),
                    info.as_ref(),
                    class_tag,
                    referrer_class_tag,
                    size,
                    tag,
                    other,
                    length(object),
                    self.data,
                )
            };
            match referrer {
                None => report(std::ptr::null_mut()),
                Some(referrer) if referrer == object => report(tag),
                Some(referrer) => walk.with_tag(referrer, |_, other| report(other)),
            }
        });
        match go_on(control) {
            None => Next::Abort,
            Some(()) if control & VISIT_OBJECTS != 0 => Next::Follow,
            Some(()) => Next::Skip,
        }
    }

    fn contents(&mut self, walk: &mut Walk<'w>, object: Obj<'w>) -> Next {
        let has_aborted = self.shows(walk, object) && self.primitives(walk, object).is_none();
        if has_aborted { Next::Abort } else { Next::Follow }
    }
}
