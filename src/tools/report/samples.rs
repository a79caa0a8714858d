//! Samples of the threads that are running Java code, as a tree of calls.

use parking_lot::Mutex;
use rjit_runtime::model::Method;
use rjit_runtime::thread::{Stack, Thread};
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Duration;

pub const PERIOD: Duration = Duration::from_millis(10);
/// A deeper stack is shown from its base to this depth.
const DEPTH: usize = 150;
const MOST_NODES: usize = 1_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Tier {
    #[default]
    Interpreted,
    Compiled,
    Native,
}

#[derive(Default)]
pub struct Node {
    /// An index into `names`.
    pub name: usize,
    pub tier: Tier,
    pub count: u32,
    pub children: Vec<usize>,
}

/// The samples of one method.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// Those in which it was the innermost, and of these the ones in compiled code.
    pub own: u32,
    pub compiled: u32,
    pub on_stack: u32,
}

#[derive(Default)]
pub struct Samples {
    /// The root comes first.
    pub nodes: Vec<Node>,
    pub names: Vec<String>,
    /// By name.
    counts: Vec<Counts>,
    /// Overloads share their name.
    name_of_text: FxHashMap<String, usize>,
    name_of_method: FxHashMap<u32, usize>,
    children: FxHashMap<(usize, usize, Tier), usize>,
}

pub fn take(t: &mut Thread, samples: &Mutex<Samples>) {
    let sampler = t.state();
    t.with_threads(|threads| {
        // The others wait, or are in C code.
        let busy: Vec<_> = threads.iter().filter(|&thread| thread != sampler && thread.is_running()).collect();
        for thread in busy {
            threads.handshake(thread, |stack| samples.lock().add(stack));
        }
    });
}

impl Samples {
    /// The ids of unloaded methods are used again.
    pub fn forget_ids(&mut self) {
        self.name_of_method.clear();
    }

    pub fn by_method(&self) -> FxHashMap<&str, Counts> {
        self.names.iter().map(String::as_str).zip(self.counts.iter().copied()).collect()
    }

    fn name_of(&mut self, method: &Method) -> usize {
        if let Some(&known) = self.name_of_method.get(&method.id()) {
            return known;
        }
        let name = *self.name_of_text.entry(method.to_string()).or_insert_with_key(|text| {
            self.names.push(text.clone());
            self.counts.push(Counts::default());
            self.names.len() - 1
        });
        self.name_of_method.insert(method.id(), name);
        name
    }

    fn add(&mut self, thread: Stack) {
        let mut stack = Vec::new();
        for (frame, compiled) in thread.frames_with_tier() {
            let name = self.name_of(frame.method);
            stack.push((
                name,
                if compiled { Tier::Compiled } else { frame.bci.map_or(Tier::Native, |_| Tier::Interpreted) },
            ));
        }
        self.count(&stack);
    }

    /// The innermost frame comes first.
    fn count(&mut self, stack: &[(usize, Tier)]) {
        let Some(&(innermost, tier)) = stack.first() else { return };
        self.counts[innermost].own += 1;
        self.counts[innermost].compiled += u32::from(tier == Tier::Compiled);
        let distinct: FxHashSet<usize> = stack.iter().map(|&(name, _)| name).collect();
        distinct.into_iter().for_each(|name| self.counts[name].on_stack += 1);
        self.nodes.resize_with(self.nodes.len().max(1), Node::default);
        self.nodes[0].count += 1;
        let mut parent = 0;
        for &(name, tier) in stack.iter().rev().take(DEPTH) {
            let next = self.nodes.len();
            // In a full tree, the rest of the stack counts for its caller.
            if next >= MOST_NODES && !self.children.contains_key(&(parent, name, tier)) {
                break;
            }
            let child = *self.children.entry((parent, name, tier)).or_insert(next);
            if child == next {
                self.nodes.push(Node { name, tier, ..Node::default() });
                self.nodes[parent].children.push(child);
            }
            self.nodes[child].count += 1;
            parent = child;
        }
    }
}

#[test]
fn a_full_tree_still_counts_methods() {
    let mut samples = Samples { counts: vec![Counts::default(); 2], ..Samples::default() };
    samples.count(&[(0, Tier::Interpreted)]);
    samples.nodes.resize_with(MOST_NODES, Node::default);
    samples.count(&[(1, Tier::Compiled), (0, Tier::Interpreted)]);
    assert_eq!([samples.counts[1].own, samples.counts[1].compiled, samples.counts[0].on_stack], [1, 1, 2]);
    assert_eq!((samples.nodes.len(), samples.nodes[0].count, samples.nodes[1].count), (MOST_NODES, 2, 2));
}
