//! Initialisers that have failed, or that wait for each other.

use super::explanations::explain;
use crate::tools::inspect;
use parking_lot::Mutex;
use rjit_runtime::model::{Class, ClassState, Obj};
use rjit_runtime::services::backtrace;
use rjit_runtime::thread::frames::Frame;
use rjit_runtime::thread::{Status, Thread};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// How long an initialiser may block with others waiting for it before that is worth a word.
const PATIENCE: Duration = Duration::from_secs(3);

/// By class id.
static FAILURES: Mutex<BTreeMap<u32, Vec<String>>> = Mutex::new(BTreeMap::new());
/// By thread id.
static WAITS: Mutex<BTreeMap<u64, Wait>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Wait {
    thread: String,
    class: &'static Class,
    place: String,
    initialiser: u64,
    since: Instant,
}

impl Wait {
    fn describe(&self, initialiser: &str) -> String {
        let Wait { thread, class, place, .. } = self;
        format!("Thread \"{thread}\" waits at {place} for {class}, which thread \"{initialiser}\" is initialising.")
    }
}

fn forget_ended(waits: &mut BTreeMap<u64, Wait>) {
    waits.retain(|_, wait| wait.class.state() == ClassState::BeingInitialised);
}

pub fn unloaded(class: &Class) {
    WAITS.lock().retain(|_, wait| wait.class != class);
    FAILURES.lock().remove(&class.id());
}

pub fn ended(t: &Thread, class: &Class, failure: Option<Obj>) {
    if let Some(failure) = failure {
        let mut lines =
            vec![format!("Its static initialiser failed earlier, on thread \"{}\", with", inspect::thread_name(t))];
        for cause in inspect::causes(failure) {
            let frames = backtrace::frames(backtrace::of(cause));
            lines.push(format!("  {}", inspect::describe_throwable(cause)));
            if let Some(frame) = inspect::culprit(frames.into_iter()) {
                lines.push(format!("    at {}", inspect::location(&frame)));
            }
        }
        lines.push("A class is never initialised twice, so mend that first failure.".into());
        FAILURES.lock().insert(class.id(), lines);
    }
}

pub fn erroneous(class: &Class) {
    if let Some(lines) = FAILURES.lock().get(&class.id()) {
        explain(format!("NoClassDefFoundError: {class} could not be initialised"), || lines.clone());
    }
}

pub fn awaited(t: &Thread, class: &'static Class, initialiser: u64) {
    let place = inspect::culprit(t.frames()).map(|frame| inspect::location(&frame)).unwrap_or_default();
    let id = t.id();
    let mut waits = WAITS.lock();
    // A wait that is over would close a circle that never was.
    forget_ended(&mut waits);
    let wait = Wait { thread: inspect::thread_name(t), class, place, initialiser, since: Instant::now() };
    let since =
        waits.get(&id).filter(|earlier| earlier.class == wait.class).map_or(wait.since, |earlier| earlier.since);
    waits.insert(id, Wait { since, ..wait });
    let chain: Vec<&Wait> =
        std::iter::successors(waits.get(&id), |wait| waits.get(&wait.initialiser)).take(waits.len()).collect();
    let Some(last) = chain.iter().position(|wait| wait.initialiser == id) else { return };
    let mut classes: Vec<String> = chain[..=last].iter().map(|wait| wait.class.to_string()).collect();
    classes.sort();
    explain(format!("deadlock in the initialisation of {}", classes.join(" and ")), || {
        let lines = chain[..=last].iter().map(|wait| wait.describe(&waits[&wait.initialiser].thread));
        lines
            .chain([
                "Break the circle between the static initialisers, or use one of the classes before the threads start."
                    .into(),
            ])
            .collect()
    });
}

/// An initialiser may also wait for a thread or a lock, which the VM cannot tell from a long wait.
pub fn look_for_stuck_threads(t: &mut Thread) {
    forget_ended(&mut WAITS.lock());
    let waits = WAITS.lock().clone();
    // The handles keep the classes loaded.
    for wait in waits.values() {
        t.mirror(wait.class);
    }
    for wait in waits.values().filter(|wait| wait.since.elapsed() > PATIENCE && !waits.contains_key(&wait.initialiser))
    {
        t.with_threads(|threads| {
            let initialiser = threads.iter().find(|thread| thread.id() == wait.initialiser)?;
            let frames: Vec<Frame> = threads.handshake(initialiser, |stack| stack.frames().collect())?;
            let object = threads.current.carrier_of(initialiser)?;
            let is_within = frames.iter().any(|frame| frame.method.name() == b"<clinit>");
            let is_stuck = matches!(Status::of(object), Status::Waiting | Status::Parked | Status::Blocked);
            if !is_within || !is_stuck {
                return None;
            }
            let place = inspect::location(&inspect::culprit(frames.into_iter())?);
            explain(format!("probable deadlock in the initialisation of {}", wait.class), || {
                vec![
                    wait.describe(&inspect::name_of_thread(object)),
                    format!("That thread is itself waiting, at {place}."),
                    "A static initialiser must not wait for threads that use its class, as its own lambdas do.".into(),
                ]
            });
            Some(())
        });
    }
}
