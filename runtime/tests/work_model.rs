//! Model checks of the collector's protocols: loom runs each in every order that the memory model allows.

use loom::sync::Arc;
use loom::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use loom::sync::atomic::{AtomicBool, AtomicUsize, fence};
use loom::thread;

/// The real pool, on loom's types.
#[path = "../src/heap/work.rs"]
mod work;

mod sync {
    pub use loom::hint::spin_loop;
    pub use loom::sync::atomic::{AtomicUsize, Ordering};
    pub use loom::sync::{Condvar, Mutex, MutexGuard};

    pub const SPINS: usize = 1;
}

fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(test);
}

/// Works as a copier does. An item stands for a tree of that height.
fn drain(pool: &work::Pool<u32>, mut stack: Vec<u32>, done: &AtomicUsize) {
    loop {
        while let Some(height) = stack.pop() {
            done.fetch_add(1, Relaxed);
            if height > 0 {
                stack.extend([height - 1; 2]);
            }
            if stack.len() > 1 && pool.is_wanted() {
                pool.give(vec![stack.remove(0)]);
            }
        }
        let Some(batch) = pool.take() else { return };
        stack = batch;
    }
}

/// Loom itself fails a run in which a thread sleeps for ever.
fn share_a_tree(height: u32, helpers: usize) {
    let pool = Arc::new(work::Pool::with_leader());
    let done = Arc::new(AtomicUsize::new(0));
    let help = |_| {
        let (pool, done) = (pool.clone(), done.clone());
        thread::spawn(move || {
            if pool.join() {
                drain(&pool, Vec::new(), &done);
            }
        })
    };
    let helpers: Vec<_> = (0..helpers).map(help).collect();
    drain(&pool, vec![height], &done);
    assert_eq!(done.load(Relaxed), (2 << height) - 1, "the leader went on before all was done");
    helpers.into_iter().for_each(|helper| helper.join().unwrap());
}

#[test]
fn the_leader_goes_on_once_one_helper_has_finished() {
    model(3, || share_a_tree(2, 1));
}

#[test]
fn the_leader_goes_on_once_two_helpers_have_finished() {
    model(2, || share_a_tree(1, 2));
}

/// Two old objects with one slot each, on cards of one block, and an object that the marker has not reached.
#[derive(Default)]
struct Heap {
    holds_it: [AtomicBool; 2],
    cards: [AtomicBool; 2],
    summary: AtomicBool,
}

impl Heap {
    /// As `model/objects/barrier.rs` and compiled code, with no order at all.
    fn store(&self, holder: usize, holds_it: bool) {
        self.holds_it[holder].store(holds_it, Relaxed);
        // Compiled code has no barrier for a store of null.
        if holds_it && !self.cards[holder].load(Relaxed) {
            self.cards[holder].store(true, Relaxed);
            self.summary.store(true, Relaxed);
        }
    }
}

/// Joining a thread stands for the safepoint, which orders all that it has done before the pause.
#[test]
fn a_reference_that_moves_behind_the_marker_is_found_by_the_pause() {
    for (from, to) in [(0, 1), (1, 0)] {
        model(3, move || {
            let heap = Arc::new(Heap::default());
            heap.holds_it[from].store(true, Relaxed);
            let mutate = |_| {
                let heap = heap.clone();
                thread::spawn(move || {
                    if heap.holds_it[from].load(Relaxed) {
                        heap.store(to, true);
                        heap.store(from, false);
                    }
                })
            };
            let mutators: Vec<_> = (0..2).map(mutate).collect();
            let is_marked = heap.holds_it.iter().any(|slot| slot.load(Relaxed));
            mutators.into_iter().for_each(|mutator| mutator.join().unwrap());
            let is_on_marked_card =
                |holder: usize| heap.cards[holder].load(Relaxed) && heap.holds_it[holder].load(Relaxed);
            assert!(is_marked || heap.summary.load(Relaxed) && (0..2).any(is_on_marked_card));
        });
    }
}

/// The acquiring load stands for the marker's load of the mark at an address that it has computed from the reference.
#[test]
fn the_marker_never_takes_a_new_old_object_for_unmarked() {
    model(3, || {
        let [mark, slot] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
        let allocator = thread::spawn({
            let (mark, slot) = (mark.clone(), slot.clone());
            move || {
                mark.store(true, Relaxed);
                fence(Release);
                slot.store(true, Relaxed);
            }
        });
        assert!(!slot.load(Acquire) || mark.load(Relaxed));
        allocator.join().unwrap();
    });
}

/// The marker holds the address of a young array that has been freed, and a thread makes another there.
#[test]
fn the_marker_never_scans_memory_that_is_being_reused() {
    model(3, || {
        let [mark, live] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
        let allocator = thread::spawn({
            let (mark, live) = (mark.clone(), live.clone());
            move || {
                mark.store(true, Relaxed);
                fence(Release);
                live.store(true, Relaxed);
            }
        });
        if live.load(Relaxed) {
            fence(Acquire);
            assert!(mark.load(Relaxed));
        }
        allocator.join().unwrap();
    });
}
