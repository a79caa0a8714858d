//! What the heap holds and why, in words that outlast the objects.

use super::links;
use parking_lot::Mutex;
use rjit_runtime::thread::World;
use rjit_runtime::tooling::retention::{Retention, Tally};
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

const KEPT_CLASSES: usize = 30;
/// Groups that hold a smaller share of the heap are left out.
const FINEST_SHARE: u64 = 200;

pub struct Census {
    pub at: Instant,
    pub live: Tally,
    /// The largest first.
    pub classes: Vec<(String, Tally)>,
    /// The heaviest first, here and below.
    pub roots: Vec<Branch>,
}

/// A link in a chain of references.
pub struct Branch {
    pub text: String,
    /// The bytes of the objects that it leads to, near or far.
    pub held: u64,
    pub branches: Vec<Branch>,
}

static FULLEST: Mutex<Option<Arc<Census>>> = Mutex::new(None);

/// Of all that have been taken, the one with the most bytes.
pub fn fullest() -> Option<Arc<Census>> {
    FULLEST.lock().clone()
}

pub fn take(world: &World) -> Arc<Census> {
    let retention = Retention::of(world);
    let mut classes: Vec<_> = retention.classes.iter().map(|(&class, &tally)| (class, tally)).collect();
    let sum = |of: fn(&Tally) -> u64| retention.classes.values().map(of).sum();
    let live = Tally { objects: sum(|tally| tally.objects), bytes: sum(|tally| tally.bytes) };
    classes.sort_by_key(|(class, tally)| (Reverse(tally.bytes), &class.name));
    let classes = classes.into_iter().take(KEPT_CLASSES).map(|(class, tally)| (links::type_name(class), tally));
    let groups = retention.groups.iter().enumerate();
    let mut heavy: Vec<_> =
        groups.filter(|(_, group)| group.held * FINEST_SHARE >= live.bytes).map(|it| it.0).collect();
    heavy.sort_by_key(|&index| Reverse(retention.groups[index].held));
    let roots = branches(&retention, &heavy, None);
    let census = Arc::new(Census { at: Instant::now(), live, classes: classes.collect(), roots });
    let mut fullest = FULLEST.lock();
    if fullest.as_ref().is_none_or(|earlier| earlier.live.bytes < live.bytes) {
        *fullest = Some(census.clone());
    }
    census
}

fn branches(retention: &Retention, heavy: &[usize], holder: Option<usize>) -> Vec<Branch> {
    let mut found = Vec::new();
    for &index in heavy.iter().filter(|&&index| retention.groups[index].holder == holder) {
        let group = &retention.groups[index];
        let below = branches(retention, heavy, Some(index));
        match links::describe_group(group) {
            Some(text) => found.push(Branch { text, held: group.held, branches: below }),
            None => found.extend(below),
        }
    }
    found.sort_by_key(|branch| Reverse(branch.held));
    found
}
