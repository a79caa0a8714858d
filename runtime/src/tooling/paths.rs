//! Why objects are alive: a search in breadth from the roots, which reaches each by a shortest chain of references.

use super::roots::{self, Holder};
use crate::heap::{self, ObjectSet, Packed};
use crate::library;
use crate::model::{Obj, Offset, Shape};
use crate::thread::{Thread, World};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub enum Link<'t> {
    Root(Holder<'t>),
    Slot(Obj<'t>, Offset),
    /// From an instance to its class, or from a class to what it has resolved.
    Metadata(Obj<'t>),
}

/// How far a search goes. It follows these in order, since a field is a likelier leak than a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Classes, threads and JNI's global references.
    Globals,
    Stacks,
    /// What soft references hold, and what awaits its finalizer.
    Referents,
}

struct Search<'w, T, F> {
    reached: ObjectSet<'w>,
    pending: VecDeque<(Packed<'w>, T)>,
    references: Vec<(Packed<'w>, T)>,
    visit: F,
}

impl<'w, T: Copy, F: FnMut(T, Link<'w>, Obj<'w>) -> T> Search<'w, T, F> {
    fn reach(&mut self, of_holder: T, link: Link<'w>, object: Option<Obj<'w>>) {
        if let Some(object) = object.filter(|&object| self.reached.insert(object)) {
            self.pending.push_back((object.into(), (self.visit)(of_holder, link, object)));
        }
    }

    fn drain(&mut self, t: &'w Thread) {
        while let Some((packed, mark)) = self.pending.pop_front() {
            let object = packed.get();
            let class = object.class();
            heap::for_each_slot(object, |slot| {
                self.reach(mark, Link::Slot(object, slot.offset_in(object)), slot.load())
            });
            if !class.owner.permanent {
                self.reach(mark, Link::Metadata(object), t.root(class.mirror));
            }
            // A loader's own object stands for its classes, and a hidden class that may die before it for itself.
            let hidden = object.as_mirror().filter(|class| class.flags.hidden).map(|class| class.owner);
            if let Some(owner) =
                hidden.filter(|owner| owner.loader.get().is_none()).or(object.as_loader().map(|it| it.owner))
            {
                for &root in owner.roots.lock().iter() {
                    self.reach(mark, Link::Metadata(object), t.root(root));
                }
            }
            if matches!(class.shape, Shape::SoftReference | Shape::FinalReference) {
                self.references.push((packed, mark));
            }
        }
    }
}

/// Shows `visit` each object once, with what holds it and the mark that `visit` gave the holder. A root's is `of_roots`.
pub fn search<'w, T: Copy>(
    world: &World<'w, '_>,
    extent: Extent,
    of_roots: T,
    visit: impl FnMut(T, Link<'w>, Obj<'w>) -> T,
) {
    let mut search = Search { reached: ObjectSet::default(), pending: VecDeque::new(), references: Vec::new(), visit };
    let rank = |holder: Holder| match holder {
        Holder::Frame { .. } => 1,
        // These are mostly copies of what a frame has.
        Holder::BesideFrames(_) => 2,
        _ => 0,
    };
    let roots = roots::all(world);
    for wanted in 0..=if extent == Extent::Globals { 0 } else { 2 } {
        for &(holder, object) in roots.iter().filter(|&&(holder, _)| rank(holder) == wanted) {
            search.reach(of_roots, Link::Root(holder), Some(object));
        }
        search.drain(world.current);
    }
    while extent == Extent::Referents && !search.references.is_empty() {
        for (reference, mark) in std::mem::take(&mut search.references) {
            let slot = reference.get().slot(&library::reference::REFERENT);
            search.reach(mark, Link::Slot(reference.get(), slot.offset_in(reference.get())), slot.load());
        }
        search.drain(world.current);
    }
}

/// Which objects lie on the chains to the targets, by their places in the order of a search. That takes four bytes for
/// each object, where its link would take ten times as much.
fn places_on_chains<'w>(world: &World<'w, '_>, targets: &[Obj<'w>], extent: Extent) -> FxHashSet<usize> {
    let targets: FxHashSet<Packed> = targets.iter().map(|&target| target.into()).collect();
    let (mut holders, mut pending) = (Vec::new(), Vec::new());
    search(world, extent, u32::MAX, |holder, _, object| {
        let place = holders.len();
        holders.push(holder);
        pending.extend(targets.contains(&object.into()).then_some(place));
        u32::try_from(place).unwrap_or(u32::MAX)
    });
    let mut places = FxHashSet::default();
    while let Some(place) = pending.pop() {
        if places.insert(place) && holders[place] != u32::MAX {
            pending.push(holders[place] as usize);
        }
    }
    places
}

/// For each target that is reachable, the objects from the root to it, each with what holds it.
pub fn find<'w>(world: &World<'w, '_>, targets: &[Obj<'w>], extent: Extent) -> Vec<Vec<(Link<'w>, Obj<'w>)>> {
    let wanted = places_on_chains(world, targets, extent);
    if wanted.is_empty() {
        return Vec::new();
    }
    let mut places = 0..;
    let mut of_roots = FxHashMap::default();
    let mut holders = FxHashMap::<Packed, (Packed, Option<Offset>)>::default();
    search(world, extent, (), |(), link, object| match link {
        _ if !places.next().is_some_and(|place| wanted.contains(&place)) => {}
        Link::Root(holder) => _ = of_roots.insert(Packed::from(object), holder),
        Link::Slot(holder, offset) => _ = holders.insert(object.into(), (holder.into(), Some(offset))),
        Link::Metadata(holder) => _ = holders.insert(object.into(), (holder.into(), None)),
    });
    let step = |object: Obj<'w>| match holders.get(&object.into()) {
        Some(&(holder, Some(offset))) => Some((Link::Slot(holder.get(), offset), object)),
        Some(&(holder, None)) => Some((Link::Metadata(holder.get()), object)),
        None => Some((Link::Root(*of_roots.get(&object.into())?), object)),
    };
    let path = |&target: &Obj<'w>| {
        let holder = |(link, _): &(Link<'w>, Obj<'w>)| match *link {
            Link::Slot(holder, _) | Link::Metadata(holder) => step(holder),
            Link::Root(_) => None,
        };
        let mut path: Vec<_> = std::iter::successors(step(target), holder).collect();
        path.reverse();
        Some(path).filter(|path| !path.is_empty())
    };
    targets.iter().filter_map(path).collect()
}
