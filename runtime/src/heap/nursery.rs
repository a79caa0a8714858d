//! The nursery collection: it copies what the stacks, the changed roots and the marked cards lead to, on several threads if
//! there is enough to copy.

use super::cards::{self, MarkedCards};
use super::copier::{self, ArrayCards, Call, Copier, Findings, Harvest, Plan};
use super::evacuation::Condemned;
use super::gang;
use super::mutators::Mutators;
use super::promotion::{Cursor, Placement};
use super::references::{self, Revived};
use super::scan::object_at;
use super::spaces::{Spaces, Stress, survivor_size};
use super::tables::BlockKind;
use super::work::Pool;
use crate::model::event::PausePhases;
use crate::model::layout::{OLD_SPACE, SURVIVORS};
use crate::model::{Global, Root, Slot, Strength};
use parking_lot::Mutex;
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// The bytes that one thread copies before it wakes the others, and before it first starts them.
const WORK_BEFORE_WAKING: usize = 96 << 10;
const WORK_BEFORE_STARTING: usize = 1 << 20;
const SHARING_PERIOD: usize = 4 << 10;

/// Which of the objects that survive go to the old space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promotion {
    /// Those that have survived before, and those for which the survivor space has no room.
    ByAge,
    All,
}

/// Whether the collection counts towards the age of the large arrays that survive it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ArrayAge {
    #[default]
    Advances,
    Stays,
}

/// What the old space needs of the collection.
#[derive(Default)]
pub struct Errand {
    pub has_groups: bool,
    pub condemned: Condemned,
    pub array_cards: ArrayCards,
    pub array_age: ArrayAge,
}

pub struct Outcome {
    pub findings: Vec<Findings>,
    /// The bytes that have been copied, and those of them that the last collection had copied too.
    pub copied: usize,
    pub survived_again: usize,
    pub phases: PausePhases,
}

/// A young array that stays where it is, by being forwarded to itself.
struct Pinned {
    range: Range<usize>,
    first_word: u64,
}

/// Empties the eden, but for what is pinned. The caller opens it again.
///
/// # Safety
/// The world is stopped, and no thread has a buffer.
pub unsafe fn collect(mutators: &impl Mutators, spaces: &mut Spaces, promotion: Promotion, errand: Errand) -> Outcome {
    spaces.direct = Cursor::default();
    // SAFETY: the arrays are alive, and nothing has been copied yet.
    let pinned: Vec<Pinned> =
        mutators.pinned().into_iter().filter(|&array| array < OLD_SPACE).map(|array| unsafe { pin(array) }).collect();
    let survivors = survivor_space(spaces, promotion);
    let settings = spaces.settings;
    let is_marking = spaces.old.born_marked.is_some();
    let is_stressed = settings.stress == Stress::On;
    let plan = Plan {
        tables: spaces.old.tables,
        placement: if errand.condemned.ranges.is_empty() { Placement::InHoles } else { Placement::InFreeBlocks },
        survivors_top: survivors.start.into(),
        survivors,
        condemned_groups_end: errand.condemned.groups_end,
        is_marking,
        array_cards: errand.array_cards,
        has_unusual_blocks: errand.has_groups || !spaces.young_arrays.is_empty(),
        // SAFETY: the world is stopped, and no card of the old space is marked before all threads are done.
        cards: unsafe { MarkedCards::new(spaces.old.extent()) },
        pool: Pool::with_leader(),
        sharing_period: if is_stressed { SHARING_PERIOD / 16 } else { SHARING_PERIOD },
        old: Mutex::new(&mut spaces.old),
    };
    let work_before_call = match settings.stress {
        _ if settings.threads == 1 => None,
        Stress::On => Some(SHARING_PERIOD),
        Stress::Off => Some(if gang::has_started() { WORK_BEFORE_WAKING } else { WORK_BEFORE_STARTING }),
    };
    let (harvests, phases) = copy(mutators, &plan, &errand.condemned, settings.threads, work_before_call);
    spaces.survivors = plan.survivors.start..plan.survivors_top.into_inner();
    for array in &pinned {
        // SAFETY: the array has stayed.
        unsafe { copier::first_word(array.range.start) }.store(array.first_word, Relaxed);
    }
    spaces.obstacles = pinned.into_iter().map(|array| array.range).collect();
    harvests.iter().for_each(|harvest| harvest.promoted.enter(&mut spaces.old));
    for harvest in &harvests {
        harvest.promoted.offer_rest(&mut spaces.old);
        // SAFETY: they are slots of the old space.
        harvest.remembered.iter().for_each(|&slot| unsafe { Slot::at(slot) }.remember());
    }
    errand.condemned.free(&mut spaces.old);
    age_young_arrays(spaces, errand.array_age);
    let copied = harvests.iter().map(|harvest| harvest.copied).sum();
    let survived_again = harvests.iter().map(|harvest| harvest.survived_again).sum();
    Outcome { findings: harvests.into_iter().map(|harvest| harvest.findings).collect(), copied, survived_again, phases }
}

/// # Safety
/// An array lies at `address`.
unsafe fn pin(address: usize) -> Pinned {
    // SAFETY: by the contract. C code uses only the elements.
    unsafe {
        let range = address..address + object_at(address).size();
        Pinned { range, first_word: copier::first_word(address).swap(address as u64, Relaxed) }
    }
}

/// The one that the last collection emptied. It has no room if a pinned array has been left there.
fn survivor_space(spaces: &Spaces, promotion: Promotion) -> Range<usize> {
    let start = SURVIVORS[usize::from(spaces.survivors.start == SURVIVORS[0])];
    let space = start..start + survivor_size(spaces.eden_size);
    let is_blocked = spaces.obstacles.iter().any(|obstacle| space.contains(&obstacle.start));
    if promotion == Promotion::All || is_blocked { start..start } else { space }
}

fn copy(
    mutators: &impl Mutators,
    plan: &Plan,
    condemned: &Condemned,
    threads: usize,
    work_before_call: Option<usize>,
) -> (Vec<Harvest>, PausePhases) {
    let start = Instant::now();
    let of_helpers = Mutex::new(Vec::new());
    let help = || {
        if plan.pool.join() {
            let mut copier = Copier::helper(plan);
            copier.work_with_others();
            let harvest = copier.finish();
            of_helpers.lock().push(harvest);
        }
    };
    let called = Cell::new(None);
    let mut phases = PausePhases::default();
    // SAFETY: it is dropped.
    let helpers = unsafe { gang::Helpers::new(threads - 1, &help) };
    let action = || {
        called.set(Some(start.elapsed()));
        helpers.call();
    };
    let mut copier = Copier::leader(plan, work_before_call.map(|after_work| Call { after_work, action: &action }));
    mutators.visit_stacks(&mut copier);
    update_roots(&mut copier, condemned);
    phases.roots = start.elapsed();
    copier.work_with_others();
    helpers.dismiss();
    let copied = start.elapsed();
    phases.copying = copied - phases.roots;
    phases.copying_alone = called.get().unwrap_or(copied) - phases.roots;
    let mut harvests = std::mem::take(&mut *of_helpers.lock());
    phases.threads = 1 + harvests.len();
    let discovered = harvests.iter_mut().flat_map(|harvest| harvest.discovered.drain(..)).collect();
    process_references(&mut copier, discovered);
    phases.references = start.elapsed() - copied;
    harvests.push(copier.finish());
    (harvests, phases)
}

fn update_roots(copier: &mut Copier, condemned: &Condemned) {
    let mut marked = Vec::new();
    for range in Root::used_ranges() {
        // SAFETY: the world is stopped, and no other thread has been called.
        unsafe { cards::take_marked(range.clone(), &mut marked) };
        for card in marked.drain(..).map(cards::extent) {
            for root in (card.start..card.end.min(range.end)).step_by(size_of::<usize>()).filter_map(Root::from_address)
            {
                if copier.update_word(root.word()) {
                    root.remember();
                }
            }
        }
    }
    Global::retain_listed(Strength::Strong, |word| copier.update_word(word));
    // Only a marking clears a weak reference to the old space.
    Global::retain_listed(Strength::Weak, |word| word.load(Relaxed) < OLD_SPACE || copier.update_word(word));
    // A word that has been given another object since is among those above.
    for &word in &condemned.words {
        if word.load(Relaxed) >= OLD_SPACE {
            copier.update_word(word);
        }
    }
}

fn process_references(copier: &mut Copier, mut discovered: Vec<usize>) {
    loop {
        copier.drain();
        discovered.append(&mut copier.harvest.discovered);
        if references::clear_weak_and_finalize(copier, &mut discovered) == Revived::None {
            break;
        }
    }
    references::clear_phantom(copier, &mut discovered);
    Global::retain_listed(Strength::Weak, |word| copier.update_weak_word(word));
}

/// Frees those that have not been reached, and tenures those that have been for the second time.
fn age_young_arrays(spaces: &mut Spaces, age: ArrayAge) {
    let old = &mut spaces.old;
    spaces.new_array_bytes = 0;
    spaces.young_arrays.retain_mut(|array| {
        let is_reached = old.tables.kind(array.range.start) == BlockKind::ReachedArray;
        let stays_young = is_reached && (!array.has_survived || age == ArrayAge::Stays);
        array.has_survived |= age == ArrayAge::Advances;
        old.tables.set_kind(array.range.start, if stays_young { BlockKind::YoungArray } else { BlockKind::Ordinary });
        if !is_reached {
            old.remove(array.range.clone());
            old.sweep(array.range.clone());
        }
        stays_young
    });
}
