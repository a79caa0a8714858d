//! The counters of the heap, the classes, the compiler and the threads, under the names that `jstat` looks for.

use super::format::{Counter, Units, Variability};
use super::table::Counters;
use crate::heap::{self, Pool, Usage, journal};
use crate::installed::COMPILE_NANOS;
use crate::model::event::CollectionCause;
use crate::model::layout::METASPACE_MEMORY;
use crate::model::totals::{self, Compilation};
use crate::services::java_threads;
use crate::tooling::memory_names;
use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A tick is a nanosecond.
pub const TICKS_PER_SECOND: i64 = 1_000_000_000;
/// An object is copied within the nursery once, and then promoted.
const TENURING_THRESHOLD: u64 = 1;
/// With the zero that ends it.
const TEXT_SIZE: usize = 160;

/// Where each value lies, in the order in which they are read. Only the first reading allocates, so the later ones are
/// safe in a process that has run out of C memory.
pub struct Readings(Vec<Option<usize>>);

impl Readings {
    pub const NONE: Readings = Readings(Vec::new());

    /// Any thread may do it. During a pause, which has the heap locked, the figures of the memory stay as they are.
    pub fn take(&mut self, counters: &Counters, uptime: Duration) {
        let mut reading = Reading { counters, addresses: &mut self.0, next: 0 };
        let pause = journal::in_progress();
        reading.number("sun.os.hrt.ticks", Units::Ticks, uptime.as_nanos() as u64);
        reading.cause("sun.gc.cause", pause);
        reading.classes();
        reading.compiler();
        reading.threads();
        if pause.is_none() {
            reading.memory();
        }
    }
}

struct Reading<'a> {
    counters: &'a Counters,
    addresses: &'a mut Vec<Option<usize>>,
    next: usize,
}

impl Reading<'_> {
    /// None if there was no room for the counter.
    fn next_address(&mut self, make: impl FnOnce() -> Counter) -> Option<usize> {
        if self.next == self.addresses.len() {
            self.addresses.push(self.counters.add(&make()));
        }
        self.next += 1;
        self.addresses[self.next - 1]
    }

    fn number(&mut self, name: impl Display, units: Units, value: u64) {
        let rises = matches!(units, Units::Events | Units::Ticks);
        let variability = if rises { Variability::Rising } else { Variability::Variable };
        let value = value as i64;
        if let Some(address) = self.next_address(|| Counter::number(&name.to_string(), units, variability, value)) {
            self.counters.set_number(address, value);
        }
    }

    fn text(&mut self, name: impl Display, text: &str) {
        let (mut bytes, length) = ([0; TEXT_SIZE], text.floor_char_boundary(TEXT_SIZE - 1));
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        let make = || Counter::buffer(&name.to_string(), Variability::Variable, bytes.into());
        if let Some(address) = self.next_address(make) {
            self.counters.set_bytes(address, &bytes);
        }
    }

    fn cause(&mut self, name: &str, cause: Option<CollectionCause>) {
        self.text(name, cause.map_or("No GC", CollectionCause::name));
    }

    fn size(&mut self, space: &str, name: &str, size: usize) {
        self.number(format_args!("sun.gc.{space}.{name}"), Units::Bytes, size as u64);
    }

    fn capacities(&mut self, space: &str, sizes: [usize; 3]) {
        for (name, size) in ["minCapacity", "capacity", "maxCapacity"].into_iter().zip(sizes) {
            self.size(space, name, size);
        }
    }

    fn space(&mut self, space: &str, usage: Usage, max: usize) {
        self.size(space, "used", usage.used);
        self.capacities(space, [usage.initial, usage.committed, max]);
    }

    fn memory(&mut self) {
        let (statistics, pools, most) = (heap::statistics(), heap::usages(), heap::max_size());
        let nursery = statistics.nursery;
        let [eden, survivors, old] = Pool::OF_HEAP.map(|pool| pools[pool]);
        let young = [
            eden.initial + 2 * survivors.initial,
            eden.committed + 2 * survivors.committed,
            nursery.largest_eden + 2 * nursery.largest_survivor_space,
        ];
        self.capacities("generation.0", young);
        self.space("generation.0.space.0", eden, nursery.largest_eden);
        for (index, space) in ["generation.0.space.1", "generation.0.space.2"].into_iter().enumerate() {
            let used = if index == nursery.survivor_space { survivors.used } else { 0 };
            self.space(space, Usage { used, ..survivors }, nursery.largest_survivor_space);
        }
        self.capacities("generation.1", [old.initial, old.committed, most]);
        self.space("generation.1.space.0", old, most);
        for (space, usage) in [("metaspace", pools[Pool::Metaspace]), ("compressedclassspace", pools[Pool::Classes])] {
            self.space(space, usage, usage.max.unwrap_or(METASPACE_MEMORY.size()));
        }
        self.size("policy", "desiredSurvivorSize", survivors.committed);
        self.number("sun.gc.policy.maxTenuringThreshold", Units::None, TENURING_THRESHOLD);
        let threshold = if nursery.keeps_survivors { TENURING_THRESHOLD } else { 0 };
        self.number("sun.gc.policy.tenuringThreshold", Units::None, threshold);
        for (index, kind) in memory_names::COLLECTORS.into_iter().enumerate() {
            let pauses = statistics.pauses(kind);
            self.text(format_args!("sun.gc.collector.{index}.name"), memory_names::collector(kind));
            self.number(format_args!("sun.gc.collector.{index}.invocations"), Units::Events, pauses.count);
            self.number(format_args!("sun.gc.collector.{index}.time"), Units::Ticks, pauses.time.as_nanos() as u64);
        }
        self.cause("sun.gc.lastCause", journal::last_cause());
    }

    /// No class is shared with another process.
    fn classes(&mut self) {
        for (own, shared, total) in
            [("loaded", "sharedLoaded", &totals::LOADED), ("unloaded", "sharedUnloaded", &totals::UNLOADED)]
        {
            for (kind, count, bytes) in [(own, total.count.get(), total.bytes.get()), (shared, 0, 0)] {
                self.number(format_args!("java.cls.{kind}Classes"), Units::Events, count);
                self.number(format_args!("sun.cls.{kind}Bytes"), Units::Bytes, bytes);
            }
        }
        self.number("sun.cls.time", Units::Ticks, totals::DEFINING_NANOS.get());
    }

    fn compiler(&mut self) {
        self.number("sun.ci.totalCompiles", Units::Events, totals::INSTALLED.get());
        self.number("sun.ci.totalInvalidates", Units::Events, totals::OUTDATED.get());
        self.number("java.ci.totalTime", Units::Ticks, COMPILE_NANOS.load(Relaxed));
        self.number("sun.ci.totalBailouts", Units::Events, totals::REFUSED.get());
        let [refused, last] = [&totals::LAST_REFUSED, &totals::LAST_INSTALLED].map(|it| it.lock().clone());
        self.compilation("lastFailed", &refused);
        self.compilation("last", &last);
        self.number("sun.ci.lastSize", Units::Bytes, last.bytecode_size as u64);
    }

    fn compilation(&mut self, which: &str, Compilation { method, kind, .. }: &Compilation) {
        self.number(format_args!("sun.ci.{which}Type"), Units::None, *kind);
        self.text(format_args!("sun.ci.{which}Method"), method.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    }

    fn threads(&mut self) {
        self.number("java.threads.started", Units::Events, java_threads::STARTED.load(Relaxed));
        self.number("java.threads.live", Units::None, java_threads::ALIVE.load(Relaxed).into());
        self.number("java.threads.livePeak", Units::None, java_threads::PEAK.load(Relaxed).into());
        self.number("java.threads.daemon", Units::None, java_threads::daemon_count().into());
    }
}
