//! The report's HTML. `maud` escapes every value, so users' text stays text.

use super::record::{Loaded, MOST_EVENTS, Record};
use super::samples::{Counts, PERIOD, Samples};
use super::{charts, memory};
use crate::tools::census;
use crate::tools::explain::Explanation;
use crate::tools::loaders::Seen;
use crate::tools::text::{counted, printable};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rjit_runtime::model::ModuleId;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

const SHOWN_METHODS: usize = 15;
const SHOWN_INITIALISERS: usize = 20;
/// Methods beyond the hottest are listed without their inlining.
const DETAILED_METHODS: usize = 300;
const DEEPEST_LOADER: usize = 100;

pub fn render(record: &Record, samples: &Samples, explanations: &[Explanation], status: i32) -> String {
    let total = record.start.elapsed();
    let time =
        |spans: &[super::record::Span]| format!("{:.1?}", spans.iter().map(|span| span.length).sum::<Duration>());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                title { "rjit: " (record.program) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (record.program) }
                p {
                    (format!("Ended with status {status} after {total:.2?}. "))
                    (record.classes.len()) " classes loaded, " (record.unloaded) " unloaded. "
                    (record.compilations.len()) " compilations took " (time(&record.compilations)) ". "
                    (record.pauses.len()) " collection pauses took " (time(&record.pauses)) ", the longest "
                    (format!("{:.1?}", record.pauses.iter().map(|pause| pause.length).max().unwrap_or_default())) ". "
                    "The collector worked beside the program for " (time(&record.concurrent_work)) "."
                    @if [record.classes.len(), record.compilations.len(), record.pauses.len()].contains(&MOST_EVENTS) {
                        " Only the first " (MOST_EVENTS) " events of each kind are shown."
                    }
                    @if !explanations.is_empty() { " " b { "See below for " (counted(explanations.len(), "explanation")) "." } }
                }
                input #search type="search" placeholder="Search classes, sources and methods" aria-label="Search";
                ul #results {}
                h2 { "Hot methods" }
                (hot_methods(samples))
                h2 { "Explanations" }
                @if explanations.is_empty() { p { "There was no failure to explain." } }
                @for Explanation { title, lines } in explanations {
                    div.explanation { b { (printable(title)) } pre { @for line in lines { (printable(line)) "\n" } } }
                }
                h2 { "Timeline" }
                (charts::timeline(record, total))
                h2 { "Flame graph" }
                p { @for tier in ["interpreted", "compiled", "native"] { span class=(tier) { (tier) } " " } }
                div.flames { @if !samples.nodes.is_empty() { (charts::flames(samples, 0)) } }
                h2 { "Heap" }
                (memory::heap(record, census::fullest().as_deref(), total))
                h2 { "Allocation by site" }
                (memory::allocation(&record.allocations))
                h2 { "Slowest initialisers" }
                (initialisers(record))
                h2 { "Loaders" }
                (loaders(record))
                h2 { "Compiled methods" }
                (methods(record, samples))
                script { (PreEscaped(include_str!("search.js"))) }
            }
        }
    };
    page.into_string()
}

fn hot_methods(samples: &Samples) -> Markup {
    let total = samples.nodes.first().map_or(0, |root| root.count);
    let mut hottest: Vec<_> = samples.by_method().into_iter().filter(|(_, counts)| counts.own > 0).collect();
    hottest.sort_by_key(|&(name, counts)| (Reverse(counts.own), name));
    let share = |count: u32| charts::share(f64::from(count) / f64::from(total));
    html! {
        p { (total) (format!(" samples of running threads, {PERIOD:?} apart.")) }
        table.figures hidden[hottest.is_empty()] {
            tr { th { "In it" } th { "With its callees" } th { "Compiled" } th { "Method" } }
            @for (name, Counts { own, compiled, on_stack }) in hottest.into_iter().take(SHOWN_METHODS) {
                tr.row { td { (share(own)) } td { (share(on_stack)) } td { (100 * u64::from(compiled) / u64::from(own)) "%" } td { (printable(name)) } }
            }
        }
    }
}

fn initialisers(record: &Record) -> Markup {
    let mut slowest: Vec<_> = record.initialisers.iter().collect();
    slowest.sort_by_key(|(_, own)| Reverse(*own));
    html! {
        table {
            tr { th { "Class" } th { "Own time" } th { "With those it triggered" } }
            @for (span, own) in slowest.into_iter().take(SHOWN_INITIALISERS) {
                tr { td { (span.name) } td { (format!("{own:.1?}")) } td { (format!("{:.1?}", span.length)) } }
            }
        }
    }
}

#[derive(Default)]
struct Branch<'a> {
    children: Vec<&'a Seen>,
    by_source: BTreeMap<&'a str, Vec<&'a Loaded>>,
}

fn loaders(record: &Record) -> Markup {
    let mut tree = FxHashMap::<ModuleId, Branch>::default();
    let mut root = None;
    for class in &record.classes {
        let ancestry = std::iter::successors(Some(&*class.loader), |loader| loader.parent.as_deref());
        let unknown: Vec<&Seen> = ancestry.take_while(|loader| !tree.contains_key(&loader.id)).collect();
        for loader in unknown {
            tree.entry(loader.id).or_default();
            match &loader.parent {
                Some(parent) => tree.entry(parent.id).or_default().children.push(loader),
                None => root = Some(loader),
            }
        }
        tree.entry(class.loader.id).or_default().by_source.entry(&class.source).or_default().push(class);
    }
    html! { @if let Some(root) = root { (branch(&tree, root, 0)) } }
}

fn branch(tree: &FxHashMap<ModuleId, Branch>, loader: &Seen, depth: usize) -> Markup {
    let Branch { children, by_source } = &tree[&loader.id];
    let (generated, sources): (Vec<_>, Vec<_>) =
        by_source.iter().partition(|(source, _)| source.starts_with("generated for "));
    let generated: Vec<&Loaded> = generated.into_iter().flat_map(|(_, classes)| classes.iter().copied()).collect();
    let sources = sources.into_iter().chain((!generated.is_empty()).then_some((&"generated at run time", &generated)));
    html! {
        details.loader open[depth < 3 && children.len() < 50] {
            summary { b { (loader.name) } ", " (by_source.values().map(Vec::len).sum::<usize>()) " classes" }
            @for (source, classes) in sources {
                details.source {
                    summary { (printable(source)) " (" (classes.len()) ")" }
                    pre { @for class in classes { (printable(&class.name)) "\n" } }
                }
            }
            @for child in children.iter().filter(|_| depth < DEEPEST_LOADER) { (branch(tree, child, depth + 1)) }
        }
    }
}

fn methods(record: &Record, samples: &Samples) -> Markup {
    let counts = samples.by_method();
    let mut methods: Vec<_> = record
        .methods
        .iter()
        .map(|(name, history)| (counts.get(&**name).map_or(0, |counts| counts.own), name, history))
        .collect();
    methods.sort_by_key(|(count, _, history)| Reverse((*count, history.inlining.len())));
    html! {
        @if methods.is_empty() { p { "No method was compiled." } }
        @for (rank, (count, name, history)) in methods.into_iter().enumerate() {
            details.method {
                summary { (printable(name)) " (" (count) " samples)" }
                pre {
                    @for event in &history.events { (printable(event)) "\n" }
                    @for (depth, callee, refusal) in history.inlining.iter().filter(|_| rank < DETAILED_METHODS) {
                        ("  ".repeat(depth + 1)) (printable(callee))
                        @if let Some(reason) = refusal { " is called: " (reason) "\n" } @else { " is inlined\n" }
                    }
                }
            }
        }
    }
}
