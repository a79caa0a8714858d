//! The report's sections on the heap and on allocation.

use super::allocations::{Allocations, Site};
use super::censuses::LARGEST_HEAP;
use super::charts::{self, share};
use super::record::Record;
use crate::tools::census::{Branch, Census};
use crate::tools::text::{grouped, printable, size};
use maud::{Markup, html};
use std::time::Duration;

const SHOWN_CLASSES: usize = 15;
const SHOWN_SITES: usize = 30;

pub fn heap(record: &Record, census: Option<&Census>, total: Duration) -> Markup {
    html! {
        @if record.occupancy.is_empty() { p { "There was no collection." } } @else { (charts::occupancy(record, total)) }
        @if let Some(Census { at, live, classes, roots }) = census {
            p {
                "The fullest census, after " (format!("{:.2?}", at.duration_since(record.start))) ", found "
                (grouped(live.objects)) " live objects of " (size(live.bytes)) "."
            }
            table.figures {
                tr { th { "Share" } th { "Size" } th { "Objects" } th { "Class" } }
                @for (class, tally) in classes.iter().take(SHOWN_CLASSES) {
                    tr.row {
                        td { (share(tally.bytes as f64 / live.bytes as f64)) }
                        td { (size(tally.bytes)) } td { (grouped(tally.objects)) } td { (printable(class)) }
                    }
                }
            }
            p { "These references hold them, each with the size of all that it leads to:" }
            (chains(roots, live.bytes))
        } @else {
            p { "No census was taken: the VM failed, or the heap held more than " (size(LARGEST_HEAP as u64)) "." }
        }
    }
}

fn chains(branches: &[Branch], live: u64) -> Markup {
    html! {
        @for Branch { text, held, branches } in branches {
            @let line = html! { b { (size(*held)) } " " (printable(text)) };
            @if branches.is_empty() { div.link { (line) } }
            @else { details.link open[*held >= live / 10] { summary { (line) } (chains(branches, live)) } }
        }
    }
}

pub fn allocation(Allocations { samples, bytes, sites }: &Allocations) -> Markup {
    let mut sites: Vec<_> = sites.iter().collect();
    sites.sort_by(|a, b| b.1.bytes.total_cmp(&a.1.bytes).then(a.0.cmp(b.0)));
    html! {
        p { "About " (size(*bytes as u64)) " were allocated, going by " (samples) " samples." }
        table.figures hidden[sites.is_empty()] {
            tr { th { "Share" } th { "Size" } th { "Objects" } th { "Class and site" } }
            @for (Site { class, place, caller }, estimate) in sites.into_iter().take(SHOWN_SITES) {
                tr.row {
                    td { (share(estimate.bytes / bytes)) }
                    td { (size(estimate.bytes as u64)) } td { (grouped(estimate.objects.round() as u64)) }
                    td {
                        b { (printable(class)) } " at " (printable(place))
                        @if let Some(caller) = caller { ", for " (printable(caller)) }
                    }
                }
            }
        }
    }
}
