//! One thread's part in a nursery collection: it copies what is reachable, depth first.
//!
//! A copied object's first eight bytes become the address of the copy, whose upper half is too small for a class id. Where
//! threads race, each makes a copy and the first to swap that word wins.
//!
//! The collection sees every reference that has been stored since the last one. So it also tells the marking in progress of
//! the old objects that they lead to, and the evacuation of where they lie.

use super::cards::{self, MarkedCards};
use super::evacuation::{Place, Sighting};
use super::old_space::OldSpace;
use super::promotion::{Cursor, Placement, Promoted, Promoter};
use super::references::{self, Tracer};
use super::scan::{self, object_at};
use super::sieve;
use super::tables::{BlockKind, Tables, block_of, card_size};
use super::work::Pool;
use crate::arch;
use crate::model::layout::{METASPACE, OLD_SPACE, SURVIVORS};
use crate::model::{Class, Compressed, Obj, Offset, Owner, RootWord, Shape, Slot};
use crate::thread::RootVisitor;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// What a thread takes of the survivor space at a time.
const SURVIVOR_BUFFER: usize = 8 << 10;
/// Work is counted in bytes copied. A card takes about as long as this many.
const CARD_WORK: usize = 128;

/// Who shades the objects of a marked card that holds nothing but an array's elements.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ArrayCards {
    #[default]
    Shade,
    /// The marker will, once, however often the card is marked until then.
    Defer,
}

/// What all threads of the collection share.
pub struct Plan<'o> {
    pub old: Mutex<&'o mut OldSpace>,
    pub tables: Tables,
    pub placement: Placement,
    /// Where the eden's objects go while there is room. All else in the nursery is condemned.
    pub survivors: Range<usize>,
    pub survivors_top: AtomicUsize,
    pub condemned_groups_end: u16,
    pub is_marking: bool,
    pub array_cards: ArrayCards,
    /// Whether any block is not ordinary.
    pub has_unusual_blocks: bool,
    pub cards: MarkedCards,
    pub pool: Pool<usize>,
    /// After how much work a thread looks whether others have none.
    pub sharing_period: usize,
}

/// What the marking in progress, and its evacuation, must learn.
#[derive(Default)]
pub struct Findings {
    /// Old objects that are reachable, and were not marked.
    pub shaded: Vec<Compressed>,
    pub owners: Vec<&'static Owner>,
    /// Marked references whose old referents are not.
    pub references: Vec<usize>,
    pub deferred_cards: Vec<usize>,
    pub sightings: Vec<Sighting>,
}

#[derive(Default)]
pub struct Harvest {
    pub promoted: Promoted,
    /// The old slots that still refer to something young. Their cards are marked at the end, since a thread may be clearing them.
    pub remembered: Vec<usize>,
    /// The references whose referents are condemned.
    pub discovered: Vec<usize>,
    /// The bytes that have been copied, and those of them for the second time.
    pub copied: usize,
    pub survived_again: usize,
    pub findings: Findings,
}

/// When and how the first thread calls the others.
pub struct Call<'a> {
    pub after_work: usize,
    pub action: &'a dyn Fn(),
}

pub struct Copier<'a, 'o> {
    plan: &'a Plan<'o>,
    tables: Tables,
    /// Copies whose slots have not been updated.
    grey: Vec<usize>,
    survivors: Cursor,
    /// Objects below it try the survivor space. It is zero once that is full.
    ages_below: usize,
    promoter: Promoter<'a, 'o>,
    /// Whether other threads may be copying.
    is_shared: bool,
    has_unusual_blocks: bool,
    /// Whether the slots being updated belong to something that the marking will not scan.
    is_shading: bool,
    /// Old objects to shade. Their marks are read a little later, once they are in the cache.
    met: Vec<Compressed>,
    work: usize,
    cards_scanned: usize,
    next_look: usize,
    call: Option<Call<'a>>,
    pub harvest: Harvest,
}

/// # Safety
/// An object lies at `address`, or did before the running collection copied it.
#[inline(always)]
pub unsafe fn first_word<'t>(address: usize) -> &'t AtomicU64 {
    // SAFETY: by the contract.
    unsafe { AtomicU64::from_ptr(address as *mut u64) }
}

#[inline(always)]
fn forwarding(first_word: u64) -> Option<usize> {
    (first_word >> u32::BITS < METASPACE.start as u64).then_some(first_word as usize)
}

impl<'a, 'o> Copier<'a, 'o> {
    /// It is alone until it has made its `call`.
    pub fn leader(plan: &'a Plan<'o>, call: Option<Call<'a>>) -> Self {
        Copier { is_shared: false, call, ..Copier::helper(plan) }
    }

    pub fn helper(plan: &'a Plan<'o>) -> Self {
        Copier {
            plan,
            tables: plan.tables,
            grey: Vec::with_capacity(1024),
            survivors: Cursor::default(),
            ages_below: SURVIVORS[0],
            promoter: Promoter::new(&plan.old, plan.tables, plan.placement),
            is_shared: true,
            has_unusual_blocks: plan.has_unusual_blocks,
            is_shading: plan.is_marking,
            met: Vec::new(),
            work: 0,
            cards_scanned: 0,
            next_look: plan.sharing_period,
            call: None,
            harvest: Harvest::default(),
        }
    }

    pub fn finish(mut self) -> Harvest {
        self.shade_met();
        let copied = self.work - self.cards_scanned * CARD_WORK;
        Harvest { promoted: self.promoter.finish(), copied, ..self.harvest }
    }

    /// Scans cards and copies until no thread has anything left. Afterwards this one is alone.
    pub fn work_with_others(&mut self) {
        let mut cards = Vec::new();
        loop {
            self.drain();
            self.plan.cards.take_some(&mut cards);
            if cards.is_empty() {
                break;
            }
            self.scan_cards(&cards);
        }
        while let Some(batch) = self.plan.pool.take() {
            self.grey.extend(batch);
            self.drain();
        }
        self.call = None;
        self.is_shared = false;
    }

    pub fn drain(&mut self) {
        while let Some(address) = self.grey.pop() {
            // SAFETY: only copies are pushed.
            self.scan(unsafe { object_at(address) });
            if self.work >= self.next_look {
                self.look_around();
            }
        }
    }

    #[cold]
    fn look_around(&mut self) {
        self.next_look = self.work + self.plan.sharing_period;
        self.shade_met();
        if let Some(call) = self.call.take_if(|call| self.work >= call.after_work) {
            self.is_shared = true;
            (call.action)();
        }
        if self.is_shared && self.grey.len() > 1 && self.plan.pool.is_wanted() {
            // The oldest entries are likely to lead to the most.
            let given = self.grey.len() / 2;
            self.plan.pool.give(self.grey.drain(..given).collect());
        }
    }

    fn shade_met(&mut self) {
        let marks = self.tables.marks;
        self.harvest.findings.shaded.extend(self.met.drain(..).filter(|object| !marks.is_set(object.address())));
    }

    /// For an address below the old space.
    #[inline(always)]
    fn is_condemned(&self, address: usize) -> bool {
        address != 0 && !self.plan.survivors.contains(&address)
    }

    #[inline(never)]
    fn evacuate(&mut self, address: usize) -> usize {
        // SAFETY: a condemned address is an object's.
        let first_word = unsafe { first_word(address) };
        let header = first_word.load(Relaxed);
        if let Some(target) = forwarding(header) {
            return target;
        }
        // SAFETY: the upper half was the class, and the words that give the size are not overwritten.
        let (class, size) = unsafe {
            let class = Class::from_id((header >> u32::BITS) as u32);
            (class, object_at(address).size_as(class))
        };
        let target = self.place(address, size);
        // SAFETY: both blocks have `size` bytes, a multiple of 8, and do not overlap.
        unsafe { copy_words(address as *const u64, target as *mut u64, size / 8) };
        // No order is needed: a thread that reads the address stores it, and does not look at the copy.
        if !self.is_shared {
            first_word.store(target as u64, Relaxed);
        } else if let Err(winner) = first_word.compare_exchange(header, target as u64, Relaxed, Relaxed) {
            self.give_back(target, size);
            return winner as usize;
        }
        self.work += size;
        if class.shape != Shape::PrimitiveArray {
            self.grey.push(target);
        }
        target
    }

    #[inline(always)]
    fn place(&mut self, address: usize, size: usize) -> usize {
        if address < self.ages_below {
            if let Some(target) = self.survivors.take(size).or_else(|| self.place_in_new_buffer(size)) {
                return target;
            }
        } else if (SURVIVORS[0]..OLD_SPACE).contains(&address) {
            self.harvest.survived_again += size;
        }
        self.promoter.allocate(size)
    }

    #[cold]
    fn place_in_new_buffer(&mut self, size: usize) -> Option<usize> {
        let is_small = size <= SURVIVOR_BUFFER / 8;
        let length = if is_small { SURVIVOR_BUFFER } else { size };
        let fitting = |top: usize| Some(top + length).filter(|&top| top <= self.plan.survivors.end);
        let start = self.plan.survivors_top.fetch_update(Relaxed, Relaxed, fitting).ok();
        match start {
            Some(start) if is_small => self.survivors = Cursor::new(start + size..start + length),
            None if is_small => self.ages_below = 0,
            _ => {}
        }
        start
    }

    #[cold]
    fn give_back(&mut self, target: usize, size: usize) {
        self.survivors.give_back(target, size);
        self.promoter.give_back(target, size);
    }

    /// Keeps the object, if the address is not 0, and gives where it is now.
    #[inline(always)]
    fn follow(&mut self, address: usize) -> usize {
        if address >= OLD_SPACE {
            self.follow_old(address)
        } else if self.is_condemned(address) {
            self.evacuate(address)
        } else {
            address
        }
    }

    #[inline(always)]
    fn follow_old(&mut self, address: usize) -> usize {
        if self.is_shading {
            self.met.push(Compressed::from_address(address));
            self.tables.marks.prefetch(address);
        }
        let is_unusual = self.has_unusual_blocks && self.tables.kind(address) != BlockKind::Ordinary;
        if is_unusual { self.follow_unusual(address) } else { address }
    }

    #[inline(never)]
    fn follow_unusual(&mut self, address: usize) -> usize {
        match self.tables.kind(address) {
            BlockKind::YoungArray if address == block_of(address).start => {
                self.tables.set_kind(address, BlockKind::ReachedArray);
                address
            }
            BlockKind::Evacuating(group) if group.0 < self.plan.condemned_groups_end => self.evacuate(address),
            _ => address,
        }
    }

    /// Returns what the slot holds afterwards.
    #[inline(always)]
    fn update(&mut self, slot: Slot) -> usize {
        let address = slot.peek().address();
        let target = self.follow(address);
        if target != address {
            // SAFETY: the copy is there, and `update_old` remembers the slots that need it.
            unsafe { slot.poke(Compressed::from_address(target)) };
        }
        target
    }

    /// For a slot that lies in the old space.
    #[inline(always)]
    fn update_old(&mut self, slot: Slot) {
        let target = self.update(slot);
        if self.needs_another_visit(target, Place::Slot(slot.address())) {
            self.harvest.remembered.push(slot.address());
        }
    }

    /// Tells whether the next collection must see the word too.
    pub fn update_word(&mut self, word: RootWord) -> bool {
        let target = self.follow(word.load(Relaxed));
        // SAFETY: that is where the object is now.
        unsafe { word.relocate(target) };
        self.needs_another_visit(target, Place::Word(word))
    }

    /// As `update_word`, but it clears the word if its object is in the nursery and has not been reached.
    pub fn update_weak_word(&mut self, word: RootWord) -> bool {
        if self.reached(word.load(Relaxed)).is_none() {
            word.clear();
        }
        self.update_word(word)
    }

    /// Whether the next collection may move or free the target. If a later one will, the place is noted for that.
    #[inline(always)]
    fn needs_another_visit(&mut self, target: usize, place: Place) -> bool {
        if target < OLD_SPACE {
            return target != 0;
        }
        if !self.has_unusual_blocks {
            return false;
        }
        match self.tables.kind(target) {
            BlockKind::Ordinary => false,
            BlockKind::YoungArray | BlockKind::ReachedArray => true,
            BlockKind::Evacuating(group) => {
                self.harvest.findings.sightings.push(Sighting { group, place });
                false
            }
        }
    }

    #[inline(always)]
    fn scan(&mut self, copy: Obj) {
        let class = copy.class();
        let is_old = copy.address() >= OLD_SPACE;
        for &offset in &class.reference_offsets {
            // SAFETY: the class lists its instances' references.
            let slot = unsafe { copy.slot_at(Offset(offset)) };
            if is_old {
                self.update_old(slot);
            } else {
                self.update(slot);
            }
        }
        if class.shape != Shape::Plain {
            self.update_run(scan::slot_run(copy, class));
        }
        if let Some(referent) = scan::referent(copy) {
            self.discover(copy, referent);
        }
        if self.is_shading {
            scan::for_each_owner(copy, |owner| self.shade_owner(owner));
        }
    }

    /// For slots side by side. Few of those on a card need anything, and a branch on each would be hard to predict.
    fn update_run(&mut self, run: Range<usize>) {
        for start in run.clone().step_by(sieve::MOST_SLOTS * Slot::SIZE) {
            let count = sieve::MOST_SLOTS.min((run.end - start) / Slot::SIZE);
            // SAFETY: the run is of slots that only this thread visits, and none is written while the slice is in use.
            let values = unsafe { std::slice::from_raw_parts(start as *const Compressed, count) };
            if self.is_shading {
                sieve::append_old(values, &mut self.met);
            }
            let chosen = if self.has_unusual_blocks {
                sieve::young_or_unusual(values, &self.tables)
            } else {
                sieve::young(values)
            };
            chosen.indices().for_each(|index| arch::prefetch(values[index].address()));
            for index in chosen.indices() {
                // SAFETY: as above.
                let slot = unsafe { Slot::at(start + index * Slot::SIZE) };
                if start >= OLD_SPACE {
                    self.update_old(slot);
                } else {
                    self.update(slot);
                }
            }
        }
    }

    #[inline(always)]
    fn shade_owner(&mut self, owner: &'static Owner) {
        if !owner.is_alive() && self.harvest.findings.owners.last() != Some(&owner) {
            self.harvest.findings.owners.push(owner);
        }
    }

    #[inline(never)]
    fn discover(&mut self, reference: Obj, referent: Slot) {
        let target = referent.peek().address();
        let is_old = reference.address() >= OLD_SPACE;
        let may_be_cleared = references::may_be_cleared(reference);
        if may_be_cleared && target < OLD_SPACE && self.is_condemned(target) {
            self.harvest.discovered.push(reference.address());
            // It may join the pending list, by a store that comes too late for this collection to see.
            if is_old && self.plan.is_marking {
                self.harvest.findings.shaded.push(Compressed::from_address(reference.address()));
            }
        } else if !is_old {
            self.update(referent);
        } else if may_be_cleared && self.is_shading && target >= OLD_SPACE {
            if !self.tables.marks.is_set(target) {
                self.harvest.findings.references.push(reference.address());
            }
            self.is_shading = false;
            self.update_old(referent);
            self.is_shading = true;
        } else {
            self.update_old(referent);
        }
    }

    fn scan_cards(&mut self, cards: &[usize]) {
        const AHEAD: usize = 3;
        const CACHE_LINE: usize = 64;
        let tables = self.tables;
        let prefetch = |card: usize| {
            tables.prefetch_card(card);
            // The first object usually starts a little before the card.
            (card - CACHE_LINE..card + card_size().min(8 * CACHE_LINE)).step_by(CACHE_LINE).for_each(arch::prefetch);
        };
        cards.iter().take(AHEAD).copied().for_each(prefetch);
        for (index, &card) in cards.iter().enumerate() {
            if let Some(&later) = cards.get(index + AHEAD) {
                prefetch(later);
            }
            self.scan_card(cards::extent(card));
            self.work += CARD_WORK;
            self.cards_scanned += 1;
            if self.work >= self.next_look {
                self.look_around();
            }
            self.drain();
        }
    }

    fn scan_card(&mut self, card: Range<usize>) {
        let tables = self.tables;
        let visit = |object: Obj| {
            // The marking will scan one that it has not reached yet, unless that is dead.
            self.is_shading = self.plan.is_marking && tables.marks.is_set(object.address());
            let class = object.class();
            for address in class.reference_offsets.iter().map(|&offset| object.address() + offset as usize) {
                if card.contains(&address) {
                    // SAFETY: the class lists its instances' references.
                    self.update_old(unsafe { Slot::at(address) });
                }
            }
            if class.shape == Shape::Plain || class.shape == Shape::PrimitiveArray {
                return;
            }
            let run = scan::slot_run(object, class);
            let part = run.start.max(card.start)..run.end.min(card.end);
            // Nothing frees a marked array before the marking ends, unless it is young.
            let is_deferred = self.is_shading && self.plan.array_cards == ArrayCards::Defer && part == card;
            if is_deferred && !matches!(tables.kind(object.address()), BlockKind::YoungArray | BlockKind::ReachedArray)
            {
                self.harvest.findings.deferred_cards.push(card.start);
                self.is_shading = false;
            }
            self.update_run(part);
            if let Some(referent) = scan::referent(object).filter(|slot| card.contains(&slot.address())) {
                self.discover(object, referent);
            }
        };
        // SAFETY: the world is stopped, and what is condemned has left `Tables::live`.
        unsafe { tables.for_each_object(card.clone(), visit) };
        self.is_shading = self.plan.is_marking;
    }
}

/// # Safety
/// As for `copy_nonoverlapping`, with `count` at least 1.
#[inline(always)]
unsafe fn copy_words(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: by the contract. Small objects are copied as two overlapping halves, which needs no call or loop.
    unsafe {
        match count {
            1 => *to = *from,
            2..=4 => [0, count - 2].into_iter().for_each(|at| to.add(at).copy_from_nonoverlapping(from.add(at), 2)),
            5..=8 => [0, count - 4].into_iter().for_each(|at| to.add(at).copy_from_nonoverlapping(from.add(at), 4)),
            _ => to.copy_from_nonoverlapping(from, count),
        }
    }
}

impl RootVisitor for Copier<'_, '_> {
    #[inline]
    fn reference(&mut self, word: &mut usize) {
        *word = self.follow(*word);
    }
}

impl Tracer for Copier<'_, '_> {
    fn reached(&self, address: usize) -> Option<usize> {
        if address >= OLD_SPACE || !self.is_condemned(address) {
            return Some(address);
        }
        // SAFETY: a referent is an object.
        forwarding(unsafe { first_word(address) }.load(Relaxed))
    }

    fn keep(&mut self, address: usize) -> usize {
        self.evacuate(address)
    }
}
