//! What keeps the heap full: the shortest chains of references, merged where they pass the same fields and classes.
//!
//! So a million entries of one map make one *group*, as do their keys. An object that several others refer to counts
//! for the one nearest to a root. Dominators would tell which objects die together, but take several words for each.

use super::paths::{self, Extent, Link};
use super::roots::Holder;
use crate::model::layout::MIRROR_STATICS;
use crate::model::{Class, Obj};
use crate::thread::World;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// How many steps one search may add to the chains. What lies beyond counts only towards the bytes that a group holds.
const STEPS_PER_SEARCH: usize = 100_000;
/// If much lay beyond, another search goes on from the groups that hold at least a thousandth of the heap.
const MOST_SEARCHES: usize = 5;
const LONGEST_CHAIN: usize = 100;
/// How often a chain takes the same step before it is seen as a recursive structure, and goes back.
const MOST_REPEATS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub objects: u64,
    pub bytes: u64,
}

impl Tally {
    fn add(&mut self, object: Obj) {
        self.objects += 1;
        self.bytes += object.size() as u64;
    }
}

pub struct Group<'w> {
    /// It comes earlier among the groups. A root has none.
    pub holder: Option<usize>,
    /// The first member.
    pub link: Link<'w>,
    pub object: Obj<'w>,
    pub members: Tally,
    /// The bytes of the members, and of all that was reached through them.
    pub held: u64,
    /// Some members were reached through others, as in a list or a tree.
    pub is_recursive: bool,
    step: Step,
    may_grow: bool,
}

#[derive(Default)]
pub struct Retention<'w> {
    pub groups: Vec<Group<'w>>,
    pub classes: FxHashMap<&'static Class, Tally>,
    /// By the holder's group.
    next: FxHashMap<(Mark, Step), Mark>,
    most_steps: usize,
    bytes_beyond: u64,
}

/// What the members of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    way: Way,
    class: u32,
    /// The mirror of a class that is never unloaded is alone in its group. The others may be what leaks.
    mirrored: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Global,
    Thread,
    /// With the method's id.
    Frame(Option<u32>),
    Field(u32),
    /// With a hash of the class's name, since several loaders may have it.
    Static(u64, u32),
    Element,
    Metadata,
}

/// An index into the groups.
type Mark = u32;
/// Set for an object that is no member of the group, and only reached through it.
const BEYOND: Mark = 1 << 31;
const OF_ROOTS: Mark = BEYOND - 1;

impl Step {
    fn of(link: Link, object: Obj) -> Step {
        let way = match link {
            Link::Root(Holder::JniGlobal | Holder::SystemClass | Holder::Other) => Way::Global,
            Link::Root(Holder::Thread(_)) => Way::Thread,
            Link::Root(Holder::Frame { place, .. } | Holder::BesideFrames(place)) => {
                Way::Frame(place.frame.map(|frame| frame.method.id()))
            }
            Link::Slot(holder, _) if holder.class().is_array() => Way::Element,
            Link::Slot(holder, offset)
                if offset.0 >= MIRROR_STATICS
                    && let Some(class) = holder.as_mirror() =>
            {
                Way::Static(FxBuildHasher.hash_one(class.declared_name()), offset.0)
            }
            Link::Slot(_, offset) => Way::Field(offset.0),
            Link::Metadata(_) => Way::Metadata,
        };
        Step {
            way,
            class: object.class().id(),
            mirrored: object.as_mirror().filter(|class| class.owner.permanent).map(Class::id),
        }
    }
}

impl<'w> Retention<'w> {
    pub fn of(world: &World<'w, '_>) -> Retention<'w> {
        let mut retention = Retention::default();
        retention.search(world);
        let live: u64 = retention.classes.values().map(|tally| tally.bytes).sum();
        for _ in 1..MOST_SEARCHES {
            if retention.next.len() < retention.most_steps || retention.bytes_beyond < live / 20 {
                break;
            }
            for group in &mut retention.groups {
                group.may_grow = group.held >= live / 1000;
                (group.members, group.held) = (Tally::default(), 0);
            }
            retention.search(world);
        }
        retention
    }

    fn search(&mut self, world: &World<'w, '_>) {
        self.classes.clear();
        self.bytes_beyond = 0;
        self.most_steps = self.next.len() + STEPS_PER_SEARCH;
        paths::search(world, Extent::Referents, OF_ROOTS, |holder, link, object| self.add(holder, link, object));
        for index in (0..self.groups.len()).rev() {
            let Group { holder, held, .. } = self.groups[index];
            if let Some(holder) = holder {
                self.groups[holder].held += held;
            }
        }
    }

    fn add(&mut self, holder: Mark, link: Link<'w>, object: Obj<'w>) -> Mark {
        self.classes.entry(object.class()).or_default().add(object);
        let step = Step::of(link, object);
        let known = self.next.get(&(holder, step)).copied();
        let mark = known.or_else(|| self.choose_group(holder, step, link, object)).unwrap_or(holder | BEYOND);
        let group = &mut self.groups[(mark & !BEYOND) as usize];
        group.held += object.size() as u64;
        if mark & BEYOND == 0 {
            group.members.add(object);
        } else {
            self.bytes_beyond += object.size() as u64;
        }
        mark
    }

    fn choose_group(&mut self, mark: Mark, step: Step, link: Link<'w>, object: Obj<'w>) -> Option<Mark> {
        let holder = (mark != OF_ROOTS).then_some(mark as usize);
        let is_full = self.next.len() >= self.most_steps;
        if holder.is_some_and(|holder| is_full || mark & BEYOND != 0 || !self.groups[holder].may_grow) {
            return None;
        }
        let chain = std::iter::successors(holder, |&index| self.groups[index].holder);
        let is_own_kind = |&index: &usize| {
            let own = self.groups[index].step;
            matches!(step.way, Way::Field(_)) && (own.class, own.mirrored) == (step.class, step.mirrored)
        };
        let mut repeats = chain.clone().filter(|&index| self.groups[index].step == step);
        let repeated = repeats.next().filter(|_| repeats.count() + 1 >= MOST_REPEATS);
        let index = match holder.filter(is_own_kind).or(repeated) {
            Some(earlier) => {
                self.groups[earlier].is_recursive = true;
                earlier
            }
            None if chain.count() >= LONGEST_CHAIN => return None,
            None => {
                let members = Tally::default();
                self.groups.push(Group {
                    holder,
                    link,
                    object,
                    members,
                    held: 0,
                    is_recursive: false,
                    step,
                    may_grow: true,
                });
                self.groups.len() - 1
            }
        };
        self.next.insert((mark, step), index as Mark);
        Some(index as Mark)
    }
}
