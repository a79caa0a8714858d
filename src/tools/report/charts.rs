//! The timeline, the chart of the heap and the flame graph.

use super::record::{Occupancy, Record, Span};
use super::samples::{Samples, Tier};
use crate::tools::text::size;
use maud::{Markup, html};
use std::time::Duration;

/// The timeline has this many columns however long the run, which keeps the page small.
const COLUMNS: usize = 300;
/// Narrower frames are left out.
const NARROWEST: f64 = 0.002;

pub fn timeline(record: &Record, total: Duration) -> Markup {
    let loads = record.classes.iter().map(|class| (class.name.as_str(), class.at, Duration::ZERO));
    let parts = |span: &'_ Span| (span.end, span.length);
    let spans = |spans: &mut dyn Iterator<Item = &Span>| {
        let all: Vec<_> = spans.map(|span| (span.name.clone(), parts(span))).collect();
        lane(all.iter().map(|(name, (end, length))| (name.as_str(), *end, *length)), total)
    };
    let lanes = [
        ("Loading", lane(loads, total)),
        ("Initialisers", spans(&mut record.initialisers.iter().map(|(span, _)| span))),
        ("Compilation", spans(&mut record.compilations.iter())),
        ("Collection pauses", spans(&mut record.pauses.iter())),
        ("Concurrent collection", spans(&mut record.concurrent_work.iter())),
    ];
    html! {
        table.timeline {
            @for (name, lane) in lanes { tr { th { (name) } td { (lane) } } }
            (axis(total))
        }
    }
}

fn axis(total: Duration) -> Markup {
    html! { tr { th {} td { div.axis { @for quarter in 0..=4 { span { (format!("{:.1?}", total * quarter / 4)) } } } } } }
}

fn column_of(at: Duration, total: Duration) -> usize {
    ((at.div_duration_f64(total) * COLUMNS as f64) as usize).min(COLUMNS - 1)
}

/// The most that the heap held in each column, and the most that a collection left there.
pub fn occupancy(record: &Record, total: Duration) -> Markup {
    let mut columns = [(0, 0); COLUMNS];
    for (index, &Occupancy { at, before, after }) in record.occupancy.iter().enumerate() {
        let start = column_of(at, total);
        let end = record.occupancy.get(index + 1).map_or(COLUMNS, |next| column_of(next.at, total));
        columns[start].0 = columns[start].0.max(before);
        columns[start..end.max(start + 1)].iter_mut().for_each(|(_, left)| *left = after.max(*left));
    }
    let most = columns.iter().map(|&(before, after)| before.max(after)).max().unwrap_or(0).max(1);
    html! {
        table.timeline {
            tr {
                th { "Up to " (size(most as u64)) ", " span.before { "before" } " and " span.after { "after" } " collections" }
                td { svg.occupancy viewBox={ "0 0 " (COLUMNS) " 100" } preserveAspectRatio="none" {
                    @for (x, (before, after)) in columns.into_iter().enumerate() {
                        @for (class, bytes) in [("before", before), ("after", after)].into_iter().filter(|it| it.1 > 0) {
                            @let height = (100 * bytes).div_ceil(most);
                            rect class=(class) x=(x) y=(100 - height) width="1" height=(height) { title { (size(bytes as u64)) } }
                        }
                    }
                } }
            }
            (axis(total))
        }
    }
}

/// A percentage on a bar of that length.
pub fn share(fraction: f64) -> Markup {
    let percent = format!("{:.1}%", 100.0 * fraction);
    html! { span.share style={ "background:linear-gradient(to right,#9fd3a8 " (percent) ",#f3f3f3 0)" } { (percent) } }
}

/// Each column is as high as the number of events that touch it, and names the longest.
fn lane<'a>(events: impl Iterator<Item = (&'a str, Duration, Duration)>, total: Duration) -> Markup {
    let column = |at: Duration| column_of(at, total);
    let mut columns = [(0, Duration::ZERO, ""); COLUMNS];
    for (name, end, length) in events {
        for (count, longest, named) in &mut columns[column(end.saturating_sub(length))..=column(end)] {
            *count += 1;
            if length >= *longest {
                *longest = length;
                *named = name;
            }
        }
    }
    let most = columns.iter().map(|(count, ..)| *count).max().unwrap_or(0);
    html! {
        svg viewBox={ "0 0 " (COLUMNS) " 10" } preserveAspectRatio="none" {
            @for (x, (count, length, name)) in columns.iter().enumerate().filter(|(_, (count, ..))| *count > 0) {
                @let height = 2 + 8 * count / most;
                rect x=(x) y=(10 - height) width="1" height=(height) {
                    title { (name) @if !length.is_zero() { (format!(", {length:.1?}")) } @if *count > 1 { " and " (count - 1) " more" } }
                }
            }
        }
    }
}

/// The callees of a node, each above its own callees.
pub fn flames(samples: &Samples, parent: usize) -> Markup {
    let total = f64::from(samples.nodes[0].count);
    let within = f64::from(samples.nodes[parent].count);
    let mut children = samples.nodes[parent].children.clone();
    children.retain(|&child| f64::from(samples.nodes[child].count) >= NARROWEST * total);
    children.sort_by_key(|&child| &samples.names[samples.nodes[child].name]);
    html! {
        @for child in children {
            @let node = &samples.nodes[child];
            @let (name, count) = (&samples.names[node.name], f64::from(node.count));
            @let tier = match node.tier { Tier::Interpreted => "interpreted", Tier::Compiled => "compiled", Tier::Native => "native" };
            div.call style=(format!("width:{:.2}%", (1e4 * count / within).floor() / 100.0)) {
                p class=(tier) title=(format!("{name}: {tier}, {:.1}%", 100.0 * count / total)) { (short(name)) }
                (flames(samples, child))
            }
        }
    }
}

/// Without the package.
fn short(method: &str) -> &str {
    method.rmatch_indices('.').nth(1).map_or(method, |(dot, _)| &method[dot + 1..])
}
