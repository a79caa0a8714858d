//! Compiled code that outlives its run.
//!
//! A method has a few saved *versions*, from different moments of earlier runs: a later one covers more paths, and so
//! needs more classes and linked sites. While the method is interpreted, its thread tries them now and then, the
//! fullest first, and installs the first whose premises all hold. A version that is given up is not tried again in this
//! run. If none fits by the time that the method is hot, it is compiled as usual, which adds a version.

mod check;

use super::code_heap::CodeBlock;
use super::exits::{Exits, Tables};
use super::lower::Lowered;
use super::machine_code::{MachineCode, Tier};
use super::vm::Dependencies;
use super::vm::premises::{BodyRef, ClassRef, Premise, Premises, Recorder, first_method};
use check::Bindings;
use cranelift_entity::EntityRef;
use parking_lot::Mutex;
use rjit_runtime::arch::{self, Publication};
use rjit_runtime::cache::{Entry, Key, Kind};
use rjit_runtime::code::Pc;
use rjit_runtime::installed;
use rjit_runtime::model::compiled::{CompiledCode, DirectCall, SavedRegister};
use rjit_runtime::model::event::{self, Event, Inlining};
use rjit_runtime::model::frame_maps::FrameMaps;
use rjit_runtime::model::{Body, keys, places};
use rjit_runtime::thread::Thread;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::time::Instant;

const MOST_VERSIONS: u32 = 8;

/// The start of a version's record.
#[derive(Serialize, Deserialize)]
struct Header {
    osr: Option<Pc>,
    /// Higher is tried first.
    rank: usize,
    premises: Premises,
}

/// The rest. Bodies and classes are named by their positions in the premises.
#[derive(Serialize, Deserialize)]
struct Machine<'a> {
    #[serde(with = "serde_bytes")]
    code: &'a [u8],
    frames: Cow<'a, FrameMaps>,
    bodies: Vec<BodyRef>,
    direct_calls: Cow<'a, [DirectCall]>,
    saved_registers: Cow<'a, [SavedRegister]>,
    inline_caches: u32,
    is_last_tier: bool,
    exits: Cow<'a, Exits>,
    exit_classes: Vec<ClassRef>,
}

struct Version {
    number: u32,
    header: Header,
    machine: Vec<u8>,
}

/// What this run has done with a method's versions.
#[derive(Default)]
struct Progress {
    /// Those still to be tried, by rank. They are read when first needed, and forgotten while the method has code.
    waiting: Option<Vec<Version>>,
    /// A bit for each version that has been installed.
    spent: u32,
    /// The highest rank of the code that it has had. New code is better informed, and ranks above.
    rank: usize,
}

fn progress(body: &Body) -> &Mutex<Progress> {
    body.history.get_or_init(|| Box::new(Mutex::new(Progress::default()))).downcast_ref().expect("only we set it")
}

/// The versions are read again if the method is called often enough.
pub fn forget_waiting(body: &Body) {
    if let Some(mut progress) = body.history.if_used().and_then(|_| progress(body).try_lock()) {
        progress.waiting = None;
    }
}

fn version_key(method: Key, number: u32) -> Key {
    method.numbered(0, number)
}

fn read_versions(entry: &Entry, method: Key, spent: u32) -> Vec<Version> {
    let read = |number: u32| {
        let bytes = entry.get(Kind::Code, version_key(method, number))?;
        let (header, machine) = postcard::take_from_bytes(&bytes).ok()?;
        Some(Version { number, header, machine: machine.to_vec() })
    };
    let mut versions: Vec<Version> =
        (0..MOST_VERSIONS).filter(|number| spent >> number & 1 == 0).filter_map(read).collect();
    versions.sort_by_key(|version| std::cmp::Reverse(version.header.rank));
    versions
}

/// Installs an earlier run's code for this way into a method, if some fits.
pub fn restore(t: &mut Thread, entry: &Entry, body: &'static Body, osr: Option<Pc>) -> Option<&'static CompiledCode> {
    let method = keys::of_body(body).filter(|_| entry.was_found())?;
    // Safepoints pass under this lock, so only a native thread may wait for it.
    let mut guard = progress(body).try_lock()?;
    let Progress { waiting, spent, rank } = &mut *guard;
    let versions = waiting.get_or_insert_with(|| t.natively(|| read_versions(entry, method, *spent)));
    let mut restored = None;
    for version in versions.iter().filter(|version| version.header.osr == osr) {
        if let Some(code) = t.scope(|t| install(t, body, version)) {
            restored = Some((version, code));
            break;
        }
    }
    let (version, code) = restored?;
    entry.keep(Kind::Code, version_key(method, version.number));
    *spent |= 1 << version.number;
    *rank = version.header.rank.max(*rank);
    *waiting = None;
    Some(code)
}

fn install(
    t: &mut Thread,
    body: &'static Body,
    Version { header, machine, .. }: &Version,
) -> Option<&'static CompiledCode> {
    let start = event::listening().then(Instant::now);
    let Bindings { classes, bodies, objects, assumptions, regime } = check::check(t, &header.premises)?;
    let machine: Machine = postcard::from_bytes(machine).ok()?;
    let memory = CodeBlock::copy_of(machine.code)?;
    // The other way to publish takes a safepoint, so there the method is compiled anew.
    if arch::publish_code(memory.with_header().start as *const u8, memory.with_header().len()) != Publication::Complete
    {
        return None;
    }
    let tier = if machine.is_last_tier { Tier::Last } else { Tier::First };
    let tables = Tables {
        exits: machine.exits.into_owned(),
        classes: machine.exit_classes.iter().map(|class| classes[class.index()]).collect(),
        views: Box::default(),
        beliefs: Box::default(),
    };
    let code = MachineCode {
        memory,
        frames: machine.frames.into_owned(),
        bodies: machine.bodies.iter().map(|body| bodies[body.index()]).collect(),
        direct_calls: machine.direct_calls.into(),
        saved_registers: machine.saved_registers.into(),
        inline_caches: machine.inline_caches,
        tables,
    };
    let mut dependencies = Dependencies {
        constants: Vec::new(),
        classes: classes.iter().copied().filter(|class| !class.owner.permanent).collect(),
        assumptions,
        regime,
        inlining: Vec::new(),
    };
    for (root, object) in objects {
        dependencies.constants.push(root.claim(t.obj(object))?);
    }
    let code = installed::install(t, code.into_compiled(body, header.osr, tier, dependencies))?;
    if let Some(start) = start {
        let inlined = header.premises.bodies.iter().zip(bodies).skip(1);
        let inlining: Vec<Inlining> = inlined
            .map(|(&(_, depth), body)| Inlining { depth: usize::from(depth) - 1, method: body.method, refusal: None })
            .collect();
        let osr = header.osr.map(|pc| body.bci(pc));
        let code_size = code.range.len();
        let time = start.elapsed();
        event::emit(|| Event::Compiled {
            method: body.method,
            osr,
            cached: true,
            purpose: None,
            code_size,
            time,
            inlining: &inlining,
        });
    }
    Some(code)
}

/// Adds fresh code to the cache, in place of the version that has gone unused for longest. The thread is native,
/// and its handles keep the code's classes loaded.
pub fn save(
    entry: &Entry,
    body: &'static Body,
    osr: Option<Pc>,
    mut names: Recorder,
    lowered: &Lowered,
    tier: &Tier,
) -> Option<()> {
    for &class in &lowered.named {
        names.note(|names| Premise::Placed {
            class: names.class(class),
            id: class.id(),
            first_method: first_method(class),
        });
    }
    // The counters of a survey belong to this run.
    if !lowered.is_self_contained || matches!(tier, Tier::Surveying(_)) {
        return None;
    }
    let MachineCode { memory, frames, bodies, direct_calls, saved_registers, inline_caches, tables } = &lowered.code;
    let Tables { exits, classes, .. } = tables;
    let machine = Machine {
        code: memory.bytes(),
        frames: Cow::Borrowed(frames),
        bodies: bodies.iter().map(|body| names.body(body)).collect(),
        direct_calls: Cow::Borrowed(direct_calls),
        saved_registers: Cow::Borrowed(saved_registers),
        inline_caches: *inline_caches,
        is_last_tier: matches!(tier, Tier::Last),
        exits: Cow::Borrowed(exits),
        exit_classes: classes.iter().map(|class| names.class(class)).collect(),
    };
    let premises = names.finish()?;
    let method = keys::of_body(body)?;
    let age = |number: u32| entry.age(Kind::Code, version_key(method, number)).unwrap_or(u8::MAX);
    let number = (0..MOST_VERSIONS).rev().max_by_key(|&number| age(number)).filter(|&number| age(number) > 0)?;
    let rank = {
        let mut progress = progress(body).lock();
        progress.waiting = None;
        progress.spent |= 1 << number;
        progress.rank = premises.all.len().max(progress.rank + 1);
        progress.rank
    };
    for class in &lowered.named {
        places::pin(class);
    }
    entry.put(Kind::Code, version_key(method, number), &(Header { osr, rank, premises }, machine));
    Some(())
}
