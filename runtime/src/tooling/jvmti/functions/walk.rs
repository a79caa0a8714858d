//! A walk over the heap with the world stopped, during which an agent may change tags.

use crate::model::{Class, Obj};
use crate::thread::{Thread, World};
use crate::tooling::jvmti::collections;
use crate::tooling::jvmti::environment::Environment;
use crate::tooling::jvmti::references::{self, FieldIndexes, Link};
use crate::tooling::jvmti::tag_table::TagTable;
use rustc_hash::FxHashSet;

/// What follows the report of a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Follow,
    Skip,
    Abort,
}

pub struct Walk<'w> {
    pub world: &'w World<'w, 'static>,
    pub tags: &'w mut TagTable,
    pub fields: FieldIndexes,
}

pub trait Visitor<'w> {
    /// A root has no referrer.
    fn reference(&mut self, walk: &mut Walk<'w>, link: Link<'w>, referrer: Option<Obj<'w>>, object: Obj<'w>) -> Next;

    /// Follows the references of an object that has been reached.
    fn contents(&mut self, _: &mut Walk<'w>, _: Obj<'w>) -> Next {
        Next::Follow
    }
}

pub fn with_walk(t: &mut Thread<'static>, env: &Environment, action: impl for<'w> FnOnce(&mut Walk<'w>)) {
    collections::start_sweeper(t);
    t.stop_the_world(|world| action(&mut Walk { world, tags: &mut env.tags.lock(), fields: FieldIndexes::default() }));
}

impl<'w> Walk<'w> {
    pub fn class_tag(&self, class: &Class) -> i64 {
        self.world.current.root(class.mirror).map_or(0, |mirror| self.tags.get(mirror))
    }

    /// Lets `callback` change the object's tag.
    pub fn with_tag<T>(&mut self, object: Obj, callback: impl FnOnce(&mut Walk<'w>, *mut i64) -> T) -> T {
        let mut tag = self.tags.get(object);
        let result = callback(self, &raw mut tag);
        self.tags.set(object, tag);
        result
    }

    /// From the object, or else from the roots.
    pub fn follow(&mut self, start: Option<Obj<'w>>, visitor: &mut impl Visitor<'w>) {
        let mut reached: FxHashSet<usize> = start.iter().map(|object| object.address()).collect();
        let mut pending = vec![start];
        while let Some(referrer) = pending.pop() {
            let t = self.world.current;
            let links = match referrer {
                Some(object) => self.fields.links_from(t, object),
                None => references::roots(self.world),
            };
            for (link, object) in links {
                match visitor.reference(self, link, referrer, object) {
                    Next::Abort => return,
                    Next::Follow if reached.insert(object.address()) => pending.push(Some(object)),
                    Next::Follow | Next::Skip => {}
                }
            }
            if referrer.is_some_and(|object| visitor.contents(self, object) == Next::Abort) {
                return;
            }
        }
    }
}
