//! The lines about the collector. Only one that says `Pause`, or on JDK 8 has a cause, stands for a stop of the program.

use super::request::Style;
use rjit_runtime::model::event::{Collection, CollectionCause, ConcurrentPhase, PausePhases};
use std::time::Duration;

fn millis(time: Duration) -> String {
    format!("{:.3}ms", time.as_secs_f64() * 1e3)
}

/// The sizes are those of the heap before and after, and its capacity.
pub fn pause(
    style: Style,
    number: u32,
    kind: Collection,
    cause: CollectionCause,
    sizes: [usize; 3],
    time: Duration,
) -> String {
    let cause = cause.name();
    let (unit, shift) = if style == Style::Jdk8 { ('K', 10) } else { ('M', 20) };
    let [before, after, capacity] = sizes.map(|size| size >> shift);
    let sizes = format!("{before}{unit}->{after}{unit}({capacity}{unit})");
    let (old_name, name) = match kind {
        Collection::Nursery => ("GC", "Young"),
        Collection::Remark => ("GC remark", "Remark"),
        Collection::Full => ("Full GC", "Full"),
    };
    match style {
        Style::Jdk8 => format!("[{old_name} ({cause})  {sizes}, {:.7} secs]", time.as_secs_f64()),
        Style::Unified => format!("GC({number}) Pause {name} ({cause}) {sizes} {}", millis(time)),
    }
}

pub fn concurrent(style: Style, number: u32, phase: ConcurrentPhase, time: Duration) -> String {
    let (old_name, name) = match phase {
        ConcurrentPhase::Mark => ("mark", "Mark"),
        ConcurrentPhase::Sweep => ("cleanup", "Sweep"),
    };
    match style {
        Style::Jdk8 => format!("[GC concurrent-{old_name}-end, {:.7} secs]", time.as_secs_f64()),
        Style::Unified => format!("GC({number}) Concurrent {name} {}", millis(time)),
    }
}

pub fn phases(number: u32, phases: &PausePhases, pause: Duration) -> String {
    let PausePhases { stopping, roots, copying, copying_alone, threads, references, old_space } = *phases;
    let other = pause.saturating_sub(stopping + roots + copying + references + old_space);
    let [stopping, roots, copying, alone, references, old_space, other] =
        [stopping, roots, copying, copying_alone, references, old_space, other].map(millis);
    format!(
        "GC({number}) Stopping {stopping}, Roots {roots}, Copying {copying} (alone {alone}, threads {threads}), \
         References {references}, Old Space {old_space}, Other {other}"
    )
}
