//! The VM's memory in the parts that monitors tell apart.

use super::pacing::FIRST_GOAL;
use super::spaces::{FIRST_EDEN, Settings, Spaces, survivor_size};
use crate::model::layout::METASPACE_MEMORY;
use crate::model::{metaspace, totals};
use crate::options::options;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Code,
    Metaspace,
    /// The part of the metaspace that holds the classes without their methods.
    Classes,
    Eden,
    Survivors,
    Old,
}

impl Pool {
    pub const ALL: [Pool; 6] = [Pool::Code, Pool::Metaspace, Pool::Classes, Pool::Eden, Pool::Survivors, Pool::Old];
    pub const OF_HEAP: [Pool; 3] = [Pool::Eden, Pool::Survivors, Pool::Old];
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Usage {
    pub initial: usize,
    pub used: usize,
    pub committed: usize,
    /// None for a pool without a limit of its own.
    pub max: Option<usize>,
}

impl Usage {
    /// A space may be a little over its limit, which monitors do not expect.
    pub fn new(initial: usize, used: usize, committed: usize, max: Option<usize>) -> Usage {
        let within = |size: usize| size.min(max.unwrap_or(size));
        Usage { initial, used: within(used), committed: within(committed.max(used)), max }
    }
}

impl Settings {
    /// What the heap starts with, whether that was asked for or not.
    pub fn first_capacity(&self) -> usize {
        if self.initial_size > 0 { self.initial_size } else { (FIRST_GOAL + FIRST_EDEN).min(self.max_size) }
    }
}

#[derive(Clone, Copy)]
pub struct Usages([Usage; Pool::ALL.len()]);

impl Index<Pool> for Usages {
    type Output = Usage;

    fn index(&self, pool: Pool) -> &Usage {
        &self.0[pool as usize]
    }
}

impl IndexMut<Pool> for Usages {
    fn index_mut(&mut self, pool: Pool) -> &mut Usage {
        &mut self.0[pool as usize]
    }
}

impl Usages {
    pub(super) const NONE: Usages = Usages([Usage { initial: 0, used: 0, committed: 0, max: None }; _]);

    /// The old space is to grow to `goal`. It has whatever of the heap's capacity the nursery leaves.
    pub(super) fn of(spaces: &Spaces, goal: usize) -> Usages {
        let Spaces { first_eden, eden_size, settings, .. } = *spaces;
        let eden = Usage::new(first_eden, spaces.eden_used(), eden_size, None);
        let survivors = Usage::new(survivor_size(first_eden), spaces.survivors.len(), survivor_size(eden_size), None);
        let old = Usage::new(
            settings.first_capacity().saturating_sub(eden.initial + survivors.initial),
            spaces.old.used,
            spaces.capacity(goal).saturating_sub(eden.committed + survivors.committed),
            Some(settings.max_size),
        );
        let (options, metadata) = (options(), metaspace::usage());
        let [code_used, code_committed] = [&totals::CODE_USED, &totals::CODE_COMMITTED].map(|it| it.get() as usize);
        let most_for_classes = options.max_class_space.or(Some(METASPACE_MEMORY.size()));
        Usages(Pool::ALL.map(|pool| match pool {
            Pool::Code => Usage::new(0, code_used, code_committed, options.max_code_size),
            Pool::Metaspace => Usage::new(0, metadata.total, metadata.total + metadata.free, options.max_metaspace),
            Pool::Classes => Usage::new(0, metadata.classes, metadata.classes, most_for_classes),
            Pool::Eden => eden,
            Pool::Survivors => survivors,
            Pool::Old => old,
        }))
    }

    /// Keeps the larger of each figure.
    pub(super) fn raise_to(&mut self, other: &Usages) {
        for (peak, &now) in self.0.iter_mut().zip(&other.0) {
            *peak = Usage { used: peak.used.max(now.used), committed: peak.committed.max(now.committed), ..now };
        }
    }
}
