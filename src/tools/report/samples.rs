//! Samples of the threads that are running Java code, as a tree of calls.

use parking_lot::Mutex;
use rjit_runtime::model::Method;
use rjit_runtime::thread::{Stack, Thread};
use rustc_hash::FxHashMap;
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

#[derive(Default)]
pub struct Samples {
    /// The root comes first.
    pub nodes: Vec<Node>,
    pub names: Vec<String>,
    /// By name: the samples in which it was the innermost method.
    pub own_counts: Vec<u32>,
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

    fn name_of(&mut self, method: &Method) -> usize {
        if let Some(&known) = self.name_of_method.get(&method.id()) {
            return known;
        }
        let name = self.names.len();
        self.names.push(method.to_string());
        self.own_counts.push(0);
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
        let Some(&(innermost, _)) = stack.first().filter(|_| self.nodes.len() < MOST_NODES) else { return };
        self.own_counts[innermost] += 1;
        self.nodes.resize_with(self.nodes.len().max(1), Node::default);
        self.nodes[0].count += 1;
        let mut parent = 0;
        for &(name, tier) in stack.iter().rev().take(DEPTH) {
            let next = self.nodes.len();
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
