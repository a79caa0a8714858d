//! Loaders that have been closed but cannot be collected.

use super::explanations::explain;
use crate::tools::{inspect, loaders};
use parking_lot::Mutex;
use rjit_runtime::classfile::mutf8;
use rjit_runtime::heap::paths::{self, Link};
use rjit_runtime::model::{ModuleId, Obj, Shape, layout};
use rjit_runtime::thread::World;

/// A program that leaks many loaders leaks them in few ways.
const MOST_EXPLAINED: usize = 10;
const SHOWN_LINKS: usize = 24;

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
    let stacks = if moment == Moment::Exit { paths::Stacks::None } else { paths::Stacks::All };
    for path in paths::find(world, &targets, stacks).into_iter().take(MOST_EXPLAINED) {
        let Some(loader) = closed.iter().find(|loader| loader.object(t) == path.last().map(|(_, last)| *last)) else {
            continue;
        };
        examined.push(loader.id);
        explain(format!("loader {} was closed, but is still reachable", loader.name), || {
            let mut lines: Vec<String> = path.iter().filter_map(|&(link, object)| describe(link, object)).collect();
            if lines.len() > SHOWN_LINKS {
                let hidden = SHOWN_LINKS / 2..lines.len() - SHOWN_LINKS / 2;
                lines.splice(hidden.clone(), [format!("  ({} more links)", hidden.len())]);
            }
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

fn describe(link: Link, object: Obj) -> Option<String> {
    let is_class = |object: Obj| object.class().shape == Shape::Mirror;
    let holder = match link {
        Link::Global if is_class(object) => return None,
        Link::Global => "a constant or a global reference of JNI".into(),
        Link::Thread(thread) => {
            let part = if thread == object { "" } else { "the stack of " };
            format!("{part}thread \"{}\"", inspect::name_of_thread(thread))
        }
        Link::Metadata(holder) => if is_class(holder) { "a constant of that class" } else { "its class" }.into(),
        Link::Slot(array, offset) if array.class().is_array() => {
            format!("element {}", (offset.0 - array.class().instance_size) / 4)
        }
        Link::Slot(mirror, offset) if is_class(mirror) && offset.0 >= layout::MIRROR_STATICS => {
            let field = mirror.mirrored().fields.iter().find(|field| field.is_static() && field.offset == offset)?;
            format!("static field {field}")
        }
        Link::Slot(holder, offset) => {
            format!(
                "field {}",
                mutf8::to_string(inspect::fields(holder.class()).find(|field| field.offset == offset)?.name)
            )
        }
    };
    let held = if is_class(object) { format!("class {}", object.mirrored()) } else { format!("a {}", object.class()) };
    Some(format!("  {holder} -> {held}"))
}
