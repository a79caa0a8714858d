//! The links of a chain of references, in words.

use super::inspect;
use super::text::grouped;
use rjit_runtime::classfile::{descriptor, mutf8};
use rjit_runtime::model::{Class, Obj, Slot, layout};
use rjit_runtime::tooling::paths::Link;
use rjit_runtime::tooling::retention::Group;
use rjit_runtime::tooling::roots::Holder;

const SHOWN_LINKS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Number {
    One,
    Several(u64),
}

/// As Java source has it, unless it is hidden.
pub fn type_name(class: &Class) -> String {
    if class.is_array() { descriptor::external(&class.name) } else { class.to_string() }
}

/// A line for each link, but for the middle of a long chain.
pub fn describe_path(path: &[(Link, Obj)]) -> Vec<String> {
    let links = path.iter().filter_map(|&(link, object)| describe(link, object, Number::One));
    let mut lines: Vec<String> = links.map(|line| format!("  {line}")).collect();
    if lines.len() > SHOWN_LINKS {
        let hidden = SHOWN_LINKS / 2..lines.len() - SHOWN_LINKS / 2;
        lines.splice(hidden.clone(), [format!("  ({} more links)", hidden.len())]);
    }
    lines
}

/// None for a class that is never unloaded, whose static fields speak for themselves.
pub fn describe_group(group: &Group) -> Option<String> {
    let count = group.members.objects;
    let text = describe(group.link, group.object, if count == 1 { Number::One } else { Number::Several(count) })?;
    Some(if group.is_recursive { text + ", which lead to one another" } else { text })
}

fn describe(link: Link, object: Obj, number: Number) -> Option<String> {
    let thread = |thread: Obj| {
        let which = if number == Number::One { "thread" } else { "threads such as" };
        format!("{which} \"{}\"", inspect::name_of_thread(thread))
    };
    let holder = match link {
        Link::Root(Holder::SystemClass | Holder::Other) if object.as_mirror().is_some() => return None,
        Link::Root(Holder::SystemClass | Holder::Other) => "a constant, or the VM itself".into(),
        Link::Root(Holder::JniGlobal) => "a global reference of JNI".into(),
        Link::Root(Holder::Thread(_)) => thread(object),
        Link::Root(Holder::Frame { place, .. } | Holder::BesideFrames(place)) => {
            let frame = place.frame.map(|frame| format!(", at {}", inspect::location(&frame)));
            format!("the stack of {}{}", thread(place.thread), frame.unwrap_or_default())
        }
        Link::Metadata(holder) if holder.as_mirror().is_some() => "a constant of that class".into(),
        Link::Metadata(holder) if object.as_mirror() == Some(holder.class()) => "its class".into(),
        Link::Metadata(_) => "that loader's classes and their constants".into(),
        Link::Slot(array, _) if array.class().is_array() && number != Number::One => "elements".into(),
        Link::Slot(array, offset) if array.class().is_array() => {
            format!("element {}", (offset.0 - array.class().instance_size) as usize / Slot::SIZE)
        }
        Link::Slot(mirror, offset)
            if offset.0 >= layout::MIRROR_STATICS
                && let Some(class) = mirror.as_mirror() =>
        {
            format!("static field {}", class.fields.iter().find(|field| field.is_static() && field.offset == offset)?)
        }
        Link::Slot(holder, offset) => {
            let name = mutf8::to_string(inspect::fields(holder.class()).find(|field| field.offset == offset)?.name);
            holder.as_mirror().map_or_else(|| format!("field {name}"), |class| format!("field {name} of class {class}"))
        }
    };
    let held = match (object.as_mirror(), number) {
        (Some(class), Number::One) => format!("class {}", type_name(class)),
        (Some(class), Number::Several(count)) => format!("{} classes such as {}", grouped(count), type_name(class)),
        (None, Number::One) => format!("a {}", type_name(object.class())),
        (None, Number::Several(count)) => format!("{} of {}", grouped(count), type_name(object.class())),
    };
    Some(format!("{holder} -> {held}"))
}
