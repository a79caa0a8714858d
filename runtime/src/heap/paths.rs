//! Why an object is alive: a shortest chain of strong references from a root.

use super::scan;
use crate::model::{Obj, Offset, Strength};
use crate::thread::{RootVisitor, Thread, World};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::atomic::Ordering::Relaxed;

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

/// Which threads' stacks count as roots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stacks {
    All,
    None,
}

struct Addresses(Vec<usize>);

impl RootVisitor for Addresses {
    fn reference(&mut self, word: &mut usize) {
        self.0.push(*word);
    }
}

/// A search in breadth.
#[derive(Default)]
struct Search<'w> {
    /// By the address of each object reached.
    links: FxHashMap<usize, Link<'w>>,
    pending: VecDeque<Obj<'w>>,
}

impl<'w> Search<'w> {
    fn reach(&mut self, object: Option<Obj<'w>>, link: Link<'w>) {
        let Some(object) = object else { return };
        if let Entry::Vacant(entry) = self.links.entry(object.address()) {
            entry.insert(link);
            self.pending.push_back(object);
        }
    }

    fn drain(&mut self, t: &'w Thread) {
        while let Some(object) = self.pending.pop_front() {
            scan::for_each_slot(object, |slot| self.reach(slot.load(), Link::Slot(object, slot.offset_in(object))));
            if !object.class().owner.permanent {
                self.reach(t.root(object.class().mirror), Link::Metadata(object));
            }
            if let Some(hidden) = object.as_mirror().filter(|class| class.flags.hidden) {
                for &root in hidden.owner.roots.lock().iter() {
                    self.reach(t.root(root), Link::Metadata(object));
                }
            }
        }
    }
}

/// For each target that is reachable, the objects from the root to it, each with what holds it.
pub fn find<'w>(world: &World<'w, '_>, targets: &[Obj<'w>], stacks: Stacks) -> Vec<Vec<(Link<'w>, Obj<'w>)>> {
    let t = world.current;
    let mut search = Search::default();
    scan::for_each_word(|word, strength| {
        if strength == Strength::Strong {
            // SAFETY: it is what a root holds, and the world is stopped.
            search.reach(unsafe { Obj::from_address(word.load(Relaxed)) }, Link::Global);
        }
    });
    let threads = || world.stacks.iter().filter_map(|stack| Some((stack, t.carrier_of(stack)?)));
    threads().for_each(|(_, thread)| search.reach(Some(thread), Link::Thread(thread)));
    search.drain(t);
    // Stacks come last, since a field is the likelier leak.
    if stacks == Stacks::All {
        for (stack, thread) in threads() {
            let mut addresses = Addresses(Vec::new());
            stack.visit_roots(&mut addresses);
            for address in addresses.0 {
                // SAFETY: it is what a root holds, and the world is stopped.
                search.reach(unsafe { Obj::from_address(address) }, Link::Thread(thread));
            }
        }
        search.drain(t);
    }
    let links = search.links;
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
