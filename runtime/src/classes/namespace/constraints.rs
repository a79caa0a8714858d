//! Initiating loaders and loading constraints (JVMS §5.3.4).

use super::violations;
use crate::classfile::{descriptor, mutf8};
use crate::model::event::{self, Event};
use crate::model::{Class, Loader, known};
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Loaders that must agree on a name, and the class that one of them has given it.
struct Constraint {
    loaders: Vec<&'static Loader>,
    class: Option<&'static Class>,
}

type Table = FxHashMap<Box<[u8]>, Vec<Constraint>>;

/// Also held to change a loader's namespace, so that a check and its record are one step.
static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

/// What becomes of a class whose name its loader has already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duplicate {
    Refused,
    /// Another thread has loaded it at the same time, and that one counts.
    Yields,
}

/// Records `loader` as an initiating loader of `class`, and returns the class that the name now has.
pub fn record(
    t: &Thread,
    loader: &'static Loader,
    class: &'static Class,
    duplicate: Duplicate,
) -> Result<&'static Class> {
    let mut table = TABLE.lock();
    if let Some(earlier) = loader.find_loaded(&class.name) {
        if duplicate == Duplicate::Refused || earlier != class && class.loader != loader {
            event::emit(|| Event::NameClash { classes: [earlier, class] });
            return Err(violations::duplicate(t, loader, class));
        }
        return Ok(earlier);
    }
    let constraints = table.get_mut(&*class.name).into_iter().flatten();
    if let Some(constraint) = constraints.into_iter().find(|constraint| constraint.loaders.contains(&loader)) {
        let other = *constraint.class.get_or_insert(class);
        if other != class {
            event::emit(|| Event::NameClash { classes: [other, class] });
            return Err(violations::on_loading(t, loader, class, other));
        }
    }
    if class.loader == loader {
        class.owner.list(class);
    }
    if loader.is_bootstrap() {
        known::bind(class);
    }
    loader.classes.write().insert((*class.name).into(), class);
    if class.owner != loader.owner && !class.owner.permanent {
        loader.owner.root(t.root(class.mirror));
    }
    Ok(class)
}

fn agree(classes: [&Class; 2]) -> bool {
    if classes[0] != classes[1] {
        event::emit(|| Event::NameClash { classes });
    }
    classes[0] == classes[1]
}

fn impose(name: &[u8], pair: [&'static Loader; 2]) -> bool {
    let mut table = TABLE.lock();
    let loaded = pair.map(|loader| loader.find_loaded(name));
    if let [Some(first), Some(second)] = loaded {
        return agree([first, second]);
    }
    let constraints = table.entry(name.into()).or_insert_with(|| Vec::with_capacity(1));
    let touches = |constraint: &Constraint| pair.iter().any(|loader| constraint.loaders.contains(loader));
    let constrained = constraints.iter().filter(|constraint| touches(constraint)).map(|constraint| constraint.class);
    let classes: Vec<&Class> = constrained.chain(loaded).flatten().collect();
    if classes.windows(2).any(|pair| !agree([pair[0], pair[1]])) {
        return false;
    }
    let mut loaders = Vec::new();
    for mut constraint in constraints.extract_if(.., |constraint| touches(constraint)) {
        loaders.append(&mut constraint.loaders);
    }
    for loader in pair {
        if !loaders.contains(&loader) {
            loaders.push(loader);
        }
    }
    constraints.push(Constraint { loaders, class: classes.first().copied() });
    true
}

/// Makes the loaders of two classes agree on each class in a field or method descriptor. Gives a class on which they
/// already differ.
pub fn impose_on_descriptor(signature: &[u8], first: &Class, second: &Class) -> Option<String> {
    if first.loader == second.loader {
        return None;
    }
    let differs = |ty: &&[u8]| element_name(ty).is_some_and(|name| !impose(name, [first.loader, second.loader]));
    types(signature).find(differs).and_then(descriptor::class_name).map(mutf8::to_string)
}

/// Whether the loaders of two classes can no longer differ on any class in a descriptor.
pub fn are_met(signature: &[u8], first: &Class, second: &Class) -> bool {
    let is_settled = |name: &[u8]| {
        first.loader.find_loaded(name).is_some_and(|class| second.loader.find_loaded(name) == Some(class))
    };
    // Only the JDK's own loaders define classes in `java`, and never the same one.
    first.loader == second.loader
        || types(signature).filter_map(element_name).all(|name| name.starts_with(b"java/") || is_settled(name))
}

fn types(signature: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_method = signature.first() == Some(&b'(');
    let parameters = is_method.then(|| descriptor::parameters(signature)).into_iter().flatten();
    parameters.chain([if is_method { descriptor::result(signature) } else { signature }])
}

fn element_name(ty: &[u8]) -> Option<&[u8]> {
    descriptor::class_name(&ty[descriptor::dimensions(ty)..])
}

pub fn forget_dead() {
    TABLE.lock().retain(|_, constraints| {
        constraints.retain_mut(|constraint| {
            constraint.loaders.retain(|loader| loader.owner.is_alive());
            constraint.class.take_if(|class| !class.owner.is_alive());
            constraint.loaders.len() > 1
        });
        !constraints.is_empty()
    });
}
