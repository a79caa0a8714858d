//! A *survey* is a second profile of a method that has stayed hot, which compiled code gathers for a while.
//!
//! The interpreter's profile is of a method's first calls, from all its callers. A survey is recent, and counts each inlined
//! method apart for each chain of calls that leads to it, its *context*. Like any profile, it only steers guesses.

use super::handles::{Body, Class, Method};
use super::linkage::Receiver;
use super::queries::Vm;
use parking_lot::Mutex;
use rjit_runtime::code::Pc;
use rjit_runtime::model;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// How many classes a call tells apart. Its table has the id and the count of each, and then the count of all others.
const CLASSES: usize = 4;
const TABLE: usize = 2 * CLASSES + 1;

/// A hash of the calls from the surveyed method down.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Context(u64);

impl Context {
    pub fn calling(self, at: Pc, callee: Body) -> Context {
        Context(FxBuildHasher.hash_one((self, at, callee)))
    }
}

/// What is counted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Entry,
    /// From a branch or a switch to one of its targets.
    Edge(Pc, Pc),
    Call(Pc),
    Receivers(Pc),
}

/// Where the counters of each site lie.
#[derive(Default)]
pub struct Plan {
    places: FxHashMap<(Context, Site), u32>,
    length: u32,
}

impl Plan {
    pub fn place(&mut self, context: Context, site: Site) -> u32 {
        *self.places.entry((context, site)).or_insert_with(|| {
            let place = self.length;
            self.length += if matches!(site, Site::Receivers(_)) { TABLE as u32 } else { 1 };
            place
        })
    }
}

pub struct Survey {
    plan: Plan,
    counters: Box<[AtomicU32]>,
    /// How often its method has been compiled by it.
    pub uses: AtomicU32,
}

/// No safepoint passes under this lock.
static ALL: Mutex<Vec<Weak<Survey>>> = Mutex::new(Vec::new());

impl Survey {
    /// For a running thread.
    pub fn new(plan: Plan) -> Arc<Survey> {
        let counters = (0..plan.length).map(|_| AtomicU32::new(0)).collect();
        let survey = Arc::new(Survey { plan, counters, uses: 0.into() });
        let mut all = ALL.lock();
        all.retain(|survey| survey.strong_count() > 0);
        all.push(Arc::downgrade(&survey));
        survey
    }

    /// The one that has been finished for the body.
    pub fn of(body: &model::Body) -> Option<Arc<Survey>> {
        body.notes.lock().survey.clone()?.downcast().ok()
    }

    pub fn address(&self) -> usize {
        self.counters.as_ptr().addr()
    }

    /// None if the code had no such site.
    pub fn count(&self, context: Context, site: Site) -> Option<u32> {
        Some(self.counters[*self.plan.places.get(&(context, site))? as usize].load(Relaxed))
    }

    fn table(&self, place: u32) -> (&[[AtomicU32; 2]], &AtomicU32) {
        let (entries, others) = self.counters[place as usize..][..TABLE].as_chunks();
        (entries, &others[0])
    }
}

/// Called by compiled code. Like the interpreter's, these counts may lose some to a race.
pub extern "C" fn count_class(table: &[AtomicU32; TABLE], class: u32) {
    let (entries, others) = table.as_chunks::<2>();
    // Unloading may have cleared an entry before the class's own.
    let holding = |wanted: u32| entries.iter().find(|[id, _]| id.load(Relaxed) == wanted);
    let entry = holding(class).or_else(|| holding(0));
    if let Some([id, _]) = entry.filter(|[id, _]| id.load(Relaxed) == 0) {
        id.store(class, Relaxed);
    }
    model::body::bump(entry.map_or(&others[0], |[_, count]| count));
}

/// Called with the world stopped, before dead classes are freed.
pub fn forget_dead_classes() {
    for survey in ALL.lock().iter().filter_map(Weak::upgrade) {
        let tables = survey.plan.places.iter().filter(|((_, site), _)| matches!(site, Site::Receivers(_)));
        for (entries, others) in tables.map(|(_, &place)| survey.table(place)) {
            for [id, count] in entries {
                // SAFETY: it was loaded when it was counted, and would have been forgotten since.
                if id.load(Relaxed) != 0 && !unsafe { model::Class::from_id(id.load(Relaxed)) }.owner.is_alive() {
                    id.store(0, Relaxed);
                    others.fetch_add(count.swap(0, Relaxed), Relaxed);
                }
            }
        }
    }
}

impl Vm<'_> {
    pub fn survey_of(&self, body: Body) -> Option<Arc<Survey>> {
        Survey::of(body.0)
    }

    /// As `seen_receivers`, of those that have the method and are subtypes of `bound`.
    pub fn surveyed_receivers(
        &self,
        survey: &Survey,
        (context, pc): (Context, Pc),
        method: Method,
        bound: Class,
    ) -> Option<(Vec<Receiver>, u32)> {
        let (entries, others) = survey.table(*survey.plan.places.get(&(context, Site::Receivers(pc)))?);
        let mut others = others.load(Relaxed);
        let mut seen: Vec<Receiver> = Vec::new();
        for (id, count) in entries.iter().map(|[id, count]| (id.load(Relaxed), count.load(Relaxed))) {
            // SAFETY: unloading clears the entries of dead classes.
            let class = (id != 0).then(|| self.hold(unsafe { model::Class::from_id(id) }));
            let fits = |class: &Class| class.is_subtype_of(method.holder()) && class.is_subtype_of(bound);
            match class.filter(fits).and_then(|class| Some((class, class.select(method)?))) {
                Some((class, target)) if count > 0 => seen.push(Receiver { class, target, count }),
                _ => others = others.saturating_add(count),
            }
        }
        seen.sort_by_key(|receiver| std::cmp::Reverse(receiver.count));
        Some((seen, others))
    }
}
