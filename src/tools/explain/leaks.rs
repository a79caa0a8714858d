//! Loaders that have been closed but cannot be collected.

use super::explanations::explain;
use crate::tools::{links, loaders};
use parking_lot::Mutex;
use rjit_runtime::model::{ModuleId, Obj};
use rjit_runtime::thread::World;
use rjit_runtime::tooling::paths::{self, Extent};

/// A program that leaks many loaders leaks them in few ways.
const MOST_EXPLAINED: usize = 10;

static EXAMINED: Mutex<Vec<ModuleId>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Marking,
    Exit,
}

pub fn search(world: &World, moment: Moment) {
    let t = world.current;
    let mut examined = EXAMINED.lock();
    let mut closed = loaders::all();
    closed.retain(|loader| examined.len() < MOST_EXPLAINED && !examined.contains(&loader.id) && loader.is_closed(t));
    let targets: Vec<Obj> = closed.iter().filter_map(|loader| loader.object(t)).collect();
    if targets.is_empty() {
        return;
    }
    // What a stack holds at exit is no leak.
    let extent = if moment == Moment::Exit { Extent::Globals } else { Extent::Stacks };
    for path in paths::find(world, &targets, extent).into_iter().take(MOST_EXPLAINED) {
        let Some(loader) = closed.iter().find(|loader| loader.object(t) == path.last().map(|(_, last)| *last)) else {
            continue;
        };
        examined.push(loader.id);
        explain(format!("loader {} was closed, but is still reachable", loader.name), || {
            let mut lines = links::describe_path(&path);
            let when = match moment {
                Moment::Exit => "At exit",
                Moment::Marking => "After a collection of the whole heap",
            };
            lines.insert(0, format!("{when}, this chain of references holds it:"));
            lines.push("Clear one of these references, and the loader and its classes can be unloaded.".into());
            lines
        });
    }
}
