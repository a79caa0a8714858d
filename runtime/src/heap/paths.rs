//! Why an object is alive: a shortest chain of strong references from a root.

use super::scan::{self, expand};
use crate::model::{Global, Obj, Offset, Root, Shape, Strength};
use crate::thread::frames::RootVisitor;
use crate::thread::safepoint::World;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub enum Link<'t> {
    /// A class that is never unloaded, a constant of one, or a global reference of JNI.
    Global,
    /// The thread itself, or its stack.
    Thread(Obj<'t>),
    Slot(Obj<'t>, Offset),
    /// From an instance to its class, or from a class to what it has resolved.
    Metadata(Obj<'t>),
}

struct Slots(Vec<usize>);

impl RootVisitor for Slots {
    fn slot(&mut self, slot: *mut usize) {
        // SAFETY: by the trait's contract.
        self.0.push(unsafe { *slot });
    }
}

/// For each target that is reachable, the objects from the root to it, each with what holds it.
pub fn find<'w>(world: &'w World, targets: &[Obj<'w>], with_stacks: bool) -> Vec<Vec<(Link<'w>, Obj<'w>)>> {
    // SAFETY: these are the contents of reference slots, and the world is stopped.
    let at = |address: usize| unsafe { Obj::from_address(address) };
    let t = world.current;
    let (mut links, mut pending) = (FxHashMap::default(), VecDeque::new());
    let mut reach = |pending: &mut VecDeque<Obj<'w>>, object: Option<Obj<'w>>, link| {
        if let Some(object) = object {
            links.entry(object.address()).or_insert_with(|| (pending.push_back(object), link).1);
        }
    };
    Root::for_each(|root, strength| {
        reach(&mut pending, t.root(root).filter(|_| strength == Strength::Strong), Link::Global)
    });
    Global::for_each(Strength::Strong, |global| reach(&mut pending, t.global(global), Link::Global));
    let threads = || world.threads.iter().filter_map(|thread| Some((thread, t.load(&thread.carrier)?)));
    threads().for_each(|(_, object)| reach(&mut pending, Some(object), Link::Thread(object)));
    // Stacks come last, since a field is the likelier leak.
    for stacks in [false, true] {
        for (thread, object) in threads().filter(|_| stacks && with_stacks) {
            let mut slots = Slots(Vec::new());
            thread.visit_roots(&mut slots);
            slots.0.into_iter().for_each(|address| reach(&mut pending, at(address), Link::Thread(object)));
        }
        while let Some(object) = pending.pop_front() {
            let class = object.class();
            scan::for_each_reference(object, class, |slot| {
                let link = Link::Slot(object, Offset((slot as usize - object.address()) as u32));
                // SAFETY: the slot is the object's.
                reach(&mut pending, at(expand(unsafe { *slot })), link);
            });
            if !class.owner.permanent {
                reach(&mut pending, t.root(class.mirror), Link::Metadata(object));
            }
            if class.shape == Shape::Mirror && object.get::<u32>(crate::model::layout::MIRROR_CLASS) != 0 {
                let owner = object.mirrored().owner;
                let roots = if object.mirrored().flags.hidden { owner.roots.lock().clone() } else { Vec::new() };
                roots.into_iter().for_each(|root| reach(&mut pending, t.root(root), Link::Metadata(object)));
            }
        }
    }
    let step = |object: Obj<'w>| Some((*links.get(&object.address())?, object));
    let path = |&target: &Obj<'w>| {
        let holder = |(link, _): &(Link<'w>, Obj<'w>)| match *link {
            Link::Slot(holder, _) | Link::Metadata(holder) => step(holder),
            Link::Global | Link::Thread(_) => None,
        };
        let mut path: Vec<_> = std::iter::successors(step(target), holder).collect();
        path.reverse();
        Some(path).filter(|path| !path.is_empty())
    };
    targets.iter().filter_map(path).collect()
}
