//! The timeline and the flame graph.

use super::record::{Record, Span};
use super::samples::{Samples, Tier};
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
            tr { th {} td { div.axis { @for quarter in 0..=4 { span { (format!("{:.1?}", total * quarter / 4)) } } } } }
        }
    }
}

/// Each column is as high as the number of events that touch it, and names the longest.
fn lane<'a>(events: impl Iterator<Item = (&'a str, Duration, Duration)>, total: Duration) -> Markup {
    let column = |at: Duration| ((at.div_duration_f64(total) * COLUMNS as f64) as usize).min(COLUMNS - 1);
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
