//! Handles by name, for the text of a graph.

use super::handles::{Body, Class, Field, Method};
use rjit_runtime::classes::link::link;
use rjit_runtime::classes::load;
use rjit_runtime::interpreter;
use rjit_runtime::model::{self, Loader};
use rjit_runtime::thread::Thread;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::cell::RefCell;

thread_local! {
    /// What names can stand for. Serde's derived parsers take no context.
    static CLASSES: RefCell<Vec<&'static model::Class>> = const { RefCell::new(Vec::new()) };

}

/// Makes the class, or the member of one, that has this name known to this thread's parsers. It ignores other names.
pub fn declare(t: &mut Thread, loader: &'static Loader, name: &str) {
    let name = name.split('(').next().unwrap_or(name);
    let holder = name.rsplit_once('.').map(|(holder, _)| holder);
    for name in std::iter::once(name).chain(holder) {
        let loaded = load::load(t, loader, name.replace('.', "/").as_bytes());
        match loaded.and_then(|class| link(t, class).map(|()| class)) {
            Ok(class) => declare_class(t, class),
            Err(throw) => t.discard(throw),
        }
    }
}

fn declare_class(t: &mut Thread, class: &'static model::Class) {
    for method in class.methods.all().iter().filter(|method| !method.is_native() && !method.is_abstract()) {
        if let Err(throw) = interpreter::prepare(t, method) {
            t.discard(throw);
        }
    }
    CLASSES.with_borrow_mut(|classes| classes.push(class));
}

fn find<T: ToString, I: Iterator<Item = T>>(name: &str, members: impl Fn(&'static model::Class) -> I) -> Option<T> {
    CLASSES.with_borrow(|classes| classes.iter().flat_map(|class| members(class)).find(|it| it.to_string() == name))
}

macro_rules! by_name {
    ($($handle:ident: $what:literal among $members:expr;)*) => {$(
        impl Serialize for $handle {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $handle {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<$handle, D::Error> {
                let name = String::deserialize(deserializer)?;
                find(&name, $members).ok_or_else(|| de::Error::custom(format!("there is no {} {name}", $what)))
            }
        }
    )*};
}

by_name! {
    Class: "class" among |class| std::iter::once(Class(class));
    Field: "field" among |class| class.fields.iter().map(Field);
    Method: "method" among |class| class.methods.all().iter().map(Method);
}

/// The register code of a declared method.
pub fn body(method: Method) -> Option<Body> {
    method.0.body().map(Body)
}
