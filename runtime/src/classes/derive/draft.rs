//! A run-time class in the making.

use crate::cache::Key;
use crate::heap;
use crate::model::*;
use crate::thread::{Result, Thread};
use rustc_hash::FxHashSet;
use std::ops::{Deref, DerefMut};

/// Where a class belongs.
#[derive(Clone, Copy)]
pub struct Home {
    pub owner: &'static Owner,
    pub loader: &'static Loader,
    pub module: &'static Module,
}

/// How a subtype test finds a class among another's supertypes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    /// In the display, if that is long enough.
    Primary,
    Secondary,
}

/// A class whose address is settled, so that its members can point to it, but which is not there yet.
pub struct Draft {
    class: Class,
    address: usize,
    /// The block that was set aside for its methods.
    pub method_block: Option<std::ops::Range<usize>>,
}

impl Deref for Draft {
    type Target = Class;

    fn deref(&self) -> &Class {
        &self.class
    }
}

impl DerefMut for Draft {
    fn deref_mut(&mut self) -> &mut Class {
        &mut self.class
    }
}

impl Draft {
    pub fn new(
        t: &Thread,
        key: Option<Key>,
        Home { owner, loader, module }: Home,
        superclass: Option<&'static Class>,
        interfaces: Box<[&'static Class]>,
        vtable_length: u32,
    ) -> Result<Draft> {
        let (block, method_block) = key.and_then(places::claim).map(|place| (place.class, place.methods)).unzip();
        let address = metaspace::allocate_at(block, Class::block_size(vtable_length))
            .ok_or_else(|| heap::out_of_memory(t, heap::METASPACE_FULL))?;
        let class = Class { vtable_length, superclass, interfaces, key, ..Class::blank(owner, loader, module) };
        Ok(Draft { class, address, method_block })
    }

    /// Only to be stored, and asked for its id, until `finish`.
    pub fn future(&self) -> &'static Class {
        // SAFETY: the block is ours, and nothing reads it before `finish` fills it.
        unsafe { Class::from_id(self.address as u32) }
    }

    /// `entries` are the vtable slots that the class's own methods fill.
    pub fn finish(self, entries: &[(u32, usize)]) -> &'static Class {
        let parent = self.superclass;
        let rank = if self.is_interface() { Rank::Secondary } else { Rank::Primary };
        let interfaces: Vec<&Class> = self.interfaces.iter().copied().flat_map(with_secondary_supers).collect();
        self.finish_below(parent, &interfaces, rank, entries)
    }

    /// `parent` precedes the class in the display, and `others` are all its supertypes that `parent` may lack.
    pub fn finish_below(
        mut self,
        parent: Option<&'static Class>,
        others: &[&'static Class],
        rank: Rank,
        entries: &[(u32, usize)],
    ) -> &'static Class {
        self.display = parent.map_or([0; _], |parent| parent.display);
        let depth = parent.map_or(0, |parent| usize::from(parent.depth) + 1);
        self.depth = if rank == Rank::Secondary { DISPLAY_SIZE } else { depth.min(DISPLAY_SIZE) } as u8;
        if usize::from(self.depth) < DISPLAY_SIZE {
            self.class.display[depth] = self.address as u32;
        }
        let mut seen = FxHashSet::default();
        let all = others.iter().copied().chain(parent.into_iter().flat_map(with_secondary_supers));
        let mut secondary_supers = Vec::new();
        for class in all.filter(|class| usize::from(class.depth) == DISPLAY_SIZE) {
            if seen.insert(class.id()) {
                secondary_supers.push(class);
            }
        }
        self.secondary_supers = secondary_supers.into();
        let class = self.future();
        // SAFETY: the block has room for the class and its vtable.
        let vtable = unsafe {
            let vtable = (self.address + Class::VTABLE_OFFSET) as *mut u32;
            (self.address as *mut Class).write(self.class);
            std::slice::from_raw_parts_mut(vtable, class.vtable_length as usize)
        };
        let inherited = class.superclass.map_or(&[][..], Class::vtable);
        vtable[..inherited.len()].copy_from_slice(inherited);
        for &(index, method) in entries {
            vtable[index as usize] = class.methods.all()[method].id();
        }
        class.owner.classes.lock().push(class);
        keys::register(class);
        class
    }
}

fn with_secondary_supers(class: &'static Class) -> impl Iterator<Item = &'static Class> {
    std::iter::once(class).chain(class.secondary_supers.iter().copied())
}
