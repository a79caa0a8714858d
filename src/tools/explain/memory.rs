//! `OutOfMemoryError`s. Those that the VM raises are looked at before any frame has let go of what it holds.

use super::explanations::explain;
use super::surfacing::Failure;
use crate::tools::census::{self, Branch};
use crate::tools::text::{counted, grouped, size};
use crate::tools::{inspect, links};
use parking_lot::Mutex;
use rjit_runtime::model::{Class, Obj, Owner};
use rjit_runtime::services::java_threads;
use rjit_runtime::thread::{Thread, World};
use rjit_runtime::tooling::retention::Retention;
use rjit_runtime::{heap, library};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const SHOWN_ROWS: usize = 5;
const SHOWN_LINKS: usize = 40;
/// For each title. An error that is handled must not use up the explanation of the one that is fatal.
const MOST_CASES: usize = 4;
/// A look at the heap is slow, and a program may handle errors at one site without end.
const LOOKS_PER_SITE: usize = 4;

/// What is known of the errors with one title.
#[derive(Default)]
struct History {
    /// The site and the heaviest root of each that was explained.
    cases: Vec<(Option<String>, Option<String>)>,
    looks: BTreeMap<Option<String>, usize>,
}

static HISTORIES: Mutex<BTreeMap<String, History>> = Mutex::new(BTreeMap::new());

struct Causes {
    /// The first link of the heaviest chain.
    root: Option<String>,
    lines: Vec<String>,
}

impl Causes {
    fn without_root(lines: Vec<String>) -> Causes {
        Causes { root: None, lines }
    }
}

/// `site` is in the program's own code. Without one, only another root is news: reporting an error may raise the next.
fn explain_if_new(
    t: &mut Thread,
    title: &str,
    site: Option<String>,
    opening: Vec<String>,
    causes: fn(&World) -> Causes,
) {
    {
        let mut histories = HISTORIES.lock();
        let History { cases, looks } = histories.entry(title.into()).or_default();
        let looks = looks.entry(site.clone()).or_default();
        if cases.len() >= MOST_CASES || *looks >= LOOKS_PER_SITE {
            return;
        }
        *looks += 1;
    }
    t.stop_the_world(|world| {
        let Causes { root, lines } = causes(world);
        // What the root leads to has a count, which varies.
        let root = root.and_then(|link| Some(link.split_once(" -> ")?.0.to_owned()));
        let mut histories = HISTORIES.lock();
        let cases = &mut histories.entry(title.into()).or_default().cases;
        let is_known = cases.iter().any(|case| case.1 == root && (site.is_none() || case.0 == site));
        if !is_known && cases.len() < MOST_CASES {
            cases.push((site, root));
            let title = if cases.len() == 1 { title.into() } else { format!("{title} (case {})", cases.len()) };
            explain(title, || [opening, lines].concat());
        }
    });
}

thread_local! {
    /// The type and the size of the last object that the heap had no room for.
    static REFUSED: Cell<Option<(String, u64)>> = const { Cell::new(None) };
}

pub fn refused(class: &Class, bytes: usize) {
    // C code may call Java from a thread's destructors.
    _ = REFUSED.try_with(|last| last.set(Some((links::type_name(class), bytes as u64))));
}

pub fn ran_out(t: &mut Thread, message: &str) {
    let request = REFUSED.try_with(Cell::take).ok().flatten().filter(|_| message == heap::HEAP_FULL);
    // A program may try a huge array on purpose, which must not use up the explanation of a leak.
    let is_huge = request.as_ref().is_some_and(|&(_, bytes)| bytes > heap::max_size() as u64);
    let title = format!("OutOfMemoryError: {message}{}", if is_huge { ", for one huge array" } else { "" });
    let causes: fn(&World) -> Causes = match message {
        _ if is_huge => |_| {
            let limit = size(heap::max_size() as u64);
            Causes::without_root(vec![format!(
                "That is more than the whole heap of {limit}. Check the length, or raise -Xmx."
            )])
        },
        heap::HEAP_FULL => full_heap,
        heap::METASPACE_FULL | heap::CLASS_SPACE_FULL => too_many_classes,
        heap::ARRAY_TOO_LONG => |_| {
            let most = grouped(heap::MAX_ARRAY_LENGTH as u64);
            Causes::without_root(vec![format!(
                "No array has more than {most} elements, whatever -Xmx says. Check the length, or split the data."
            )])
        },
        _ if message == java_threads::refusal() => too_many_threads,
        _ => return,
    };
    let wish = request.map_or("ran out".into(), |(class, bytes)| format!("wanted {} for a {class}", size(bytes)));
    let culprit = inspect::culprit(t.frames());
    let place = culprit.map(|frame| format!(", at {}", inspect::location(&frame)));
    let site = place.clone().filter(|_| culprit.is_some_and(|frame| !frame.method.class.loader.is_bootstrap()));
    let first = format!("Thread \"{}\" {wish}{}.", inspect::thread_name(t), place.unwrap_or_default());
    explain_if_new(t, &title, site, vec![first], causes);
}

fn full_heap(world: &World) -> Causes {
    let census = census::take(world);
    let (live, limit) = (census.live.bytes, heap::max_size() as u64);
    let mut lines =
        vec![format!("Live objects take {} of the heap's {}. These classes take the most:", size(live), size(limit))];
    for (class, tally) in census.classes.iter().take(SHOWN_ROWS).filter(|(_, tally)| tally.bytes * 100 >= live) {
        lines.push(format!("{:>10}  {} of {class}", size(tally.bytes), grouped(tally.objects)));
    }
    lines.push("These references hold them, each with the size of all that it leads to:".into());
    let least = (live / 10).min(census.roots.first().map_or(0, |heaviest| heaviest.held / 2));
    let mut chains = Vec::new();
    add_chains(&census.roots, least, 0, &mut chains);
    if chains.len() > SHOWN_LINKS {
        let more = format!("            ({} more links)", chains.len() - SHOWN_LINKS);
        chains.splice(SHOWN_LINKS.., [more]);
    }
    lines.extend(chains);
    lines
        .push("If the program does not need all that, clear or bound one of these references. Else raise -Xmx.".into());
    Causes { root: census.roots.first().map(|heaviest| heaviest.text.clone()), lines }
}

/// A chain goes straight down. Where it forks, each arm starts with a dash.
fn add_chains(branches: &[Branch], least: u64, depth: usize, lines: &mut Vec<String>) {
    let heavy = &branches[..branches.partition_point(|branch| branch.held >= least)];
    let forks = heavy.len() > 1;
    for Branch { text, held, branches } in heavy {
        lines.push(format!("{:>10}  {}{}{text}", size(*held), "  ".repeat(depth), if forks { "- " } else { "" }));
        add_chains(branches, least, depth + usize::from(forks), lines);
    }
}

/// The loaders of one class.
#[derive(Default)]
struct Family {
    loaders: usize,
    classes: usize,
    latest_class: Option<&'static Class>,
}

fn too_many_classes(world: &World) -> Causes {
    let mut families = FxHashMap::<Option<&Class>, Family>::default();
    let mut met = heap::ObjectSet::default();
    let classes: Vec<&Class> = Owner::all_classes().into_iter().filter(|class| class.definition.is_some()).collect();
    for &class in &classes {
        let loader = class.loader.object.and_then(|root| world.current.root(root));
        let family = families.entry(loader.map(Obj::class)).or_default();
        family.loaders += usize::from(loader.is_some_and(|loader| met.insert(loader)));
        family.classes += 1;
        family.latest_class = Some(class);
    }
    let mut families: Vec<_> = families.into_iter().collect();
    families.sort_by_key(|(_, family)| Reverse(family.classes));
    let mut lines = vec![format!("{} classes are loaded. These loaders have the most:", grouped(classes.len() as u64))];
    for (kind, Family { loaders, classes, latest_class }) in families.iter().take(SHOWN_ROWS) {
        let who = kind.map_or("the bootstrap loader".into(), |kind| format!("{} of {kind}", grouped(*loaders as u64)));
        let example = latest_class.map(Class::to_string).unwrap_or_default();
        lines.push(format!("  {who}: {}, such as {example}", counted(*classes, "class")));
    }
    let numerous = families.iter().filter(|(_, family)| family.loaders > 2).max_by_key(|(_, family)| family.loaders);
    let mut root = None;
    if let Some(&(Some(kind), _)) = numerous {
        let heading = format!("This chain of references holds the most of {kind}, and so their classes:");
        root = add_chain_to_most(world, |class| class == kind, heading, &mut lines);
    }
    lines.push("Let go of loaders that are no longer used, or raise the limit, such as -XX:MaxMetaspaceSize.".into());
    Causes { root, lines }
}

/// Adds the chain that holds the most instances of the classes that are meant, if there is one, and gives its first link.
fn add_chain_to_most(
    world: &World,
    is_meant: impl Fn(&Class) -> bool,
    heading: String,
    lines: &mut Vec<String>,
) -> Option<String> {
    let groups = Retention::of(world).groups;
    let most =
        groups.iter().filter(|group| is_meant(group.object.class())).max_by_key(|group| group.members.objects)?;
    let chain = std::iter::successors(Some(most), |group| Some(&groups[group.holder?]));
    let mut chain: Vec<String> = chain.filter_map(links::describe_group).collect();
    lines.push(heading);
    lines.extend(chain.iter().rev().map(|link| format!("  {link}")));
    chain.pop()
}

fn too_many_threads(world: &World) -> Causes {
    let mut pools = FxHashMap::<String, usize>::default();
    for thread in world.stacks.iter().filter_map(|stack| world.current.carrier_of(stack)) {
        let name: Vec<char> = inspect::name_of_thread(thread).chars().collect();
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        *pools.entry(runs.map(|run| if run[0].is_ascii_digit() { '#' } else { run[0] }).collect()).or_default() += 1;
    }
    let mut lines =
        vec![format!("The program has {}. The commonest names are:", counted(pools.values().sum(), "thread"))];
    let mut pools: Vec<_> = pools.into_iter().map(|(name, count)| (Reverse(count), name)).collect();
    pools.sort();
    lines.extend(pools.iter().take(SHOWN_ROWS).map(|(Reverse(count), name)| format!("{count:>8}  {name}")));
    lines.push(
        "Start fewer, lower -Xss, or raise the limit on processes or memory: ulimit -u, ulimit -v, pids.max.".into(),
    );
    Causes::without_root(lines)
}

/// The library raises this one, so the stack that wanted the buffer has moved on.
pub fn lacks_direct_memory(t: &mut Thread, failure: &Failure) {
    const TITLE: &str = "OutOfMemoryError: direct buffer memory";
    if failure.message.to_lowercase().contains("direct buffer memory") {
        explain_if_new(t, TITLE, failure.place.clone(), failure.origin(), direct_buffers);
    }
}

fn direct_buffers(world: &World) -> Causes {
    let heading = "Of the buffers that are still alive, this chain of references holds the most:".into();
    let mut lines = Vec::new();
    let root = add_chain_to_most(world, |class| class.is(&library::direct_byte_buffer::CLASS), heading, &mut lines);
    lines.push("Their memory is freed when they are collected. Keep fewer, or raise -XX:MaxDirectMemorySize.".into());
    Causes { root, lines }
}
