//! Members that are not there, and classes that share a name.

use super::explanations::explain;
use crate::tools::sources::{self, Place};
use crate::tools::{inspect, loaders};
use rjit_runtime::classfile::{descriptor as types, mutf8};
use rjit_runtime::model::{Class, Method, lookup};
use rjit_runtime::thread::Thread;

/// Those of the loaders and their parents, in the order of delegation.
fn places(t: &Thread, classes: [&Class; 2]) -> Vec<Place> {
    let chain = |class: &Class| std::iter::successors(Some(loaders::seen(t, class.loader)), |seen| seen.parent.clone());
    let names = classes.into_iter().flat_map(chain).flat_map(|loader| loader.places(t));
    names.filter_map(|name| Place::open(name.clone(), name.as_ref()).ok()).collect()
}

fn origin(class: &Class) -> String {
    format!("{class} came from {}, through loader {}.", loaders::source(class), class.loader.name_and_id)
}

fn user(t: &Thread) -> Option<String> {
    inspect::culprit(t.frames()).map(|frame| format!("It is used at {}.", inspect::location(&frame)))
}

fn remedy(
    t: &Thread,
    from: &Class,
    class: &'static Class,
    name: &[u8],
    descriptor: &[u8],
    otherwise: String,
) -> Vec<String> {
    let places = places(t, [class, from]);
    let Some((place, holder)) = sources::shadowed(&places, class, name, descriptor) else {
        return vec![origin(class), "No other copy on the class path has the member.".into(), otherwise];
    };
    let used = loaders::source(holder);
    let wanted = &place.name;
    vec![
        origin(holder),
        format!("That copy shadows the one in {wanted}, which has the member."),
        format!("Remove {used} from the class path, or put {wanted} before it."),
    ]
}

pub fn unresolved(t: &Thread, from: &Class, class: &'static Class, name: &[u8], descriptor: &[u8]) {
    let title = if descriptor.starts_with(b"(") {
        // Constructors are not inherited.
        if lookup::method(class, name, descriptor).is_some_and(|found| name != b"<init>" || found.class == class) {
            return;
        }
        format!("NoSuchMethodError for {}", Method::external_name_of(class, name, descriptor))
    } else {
        if lookup::field(class, name, descriptor).is_some() {
            return;
        }
        format!("NoSuchFieldError for {} {class}.{}", types::external(descriptor), mutf8::to_string(name))
    };
    explain(title, || {
        let advice = format!(
            "Compile {from}, from {}, against this version, or use the version that it was compiled for.",
            loaders::source(from)
        );
        let mut lines = remedy(t, from, class, name, descriptor, advice);
        let similar = class.methods.all().iter().filter(|method| method.name() == name).take(3);
        lines.splice(1..1, similar.map(|method| format!("It has {} instead.", method.external_name())));
        user(t).into_iter().chain(lines).collect()
    });
}

pub fn unimplemented(t: &Thread, receiver: &Class, method: &Method) {
    let receiver = t.mirror_obj(receiver).mirrored();
    explain(format!("AbstractMethodError: {receiver} does not implement {}", method.external_name()), || {
        let advice = format!("Use a version of {receiver} that was compiled against this {}.", method.class);
        let remedy = remedy(t, method.class, receiver, method.name(), method.descriptor(), advice);
        user(t).into_iter().chain([origin(method.class)]).chain(remedy).collect()
    });
}

pub fn cast_failed(t: &Thread, from: &Class, to: &Class) {
    let from = t.mirror_obj(from.element_class()).mirrored();
    let to = to.element_class();
    if let Some(twin) =
        from.ancestry().chain(from.superinterfaces()).find(|class| class.name == to.name && *class != to)
    {
        namesakes(t, "ClassCastException", [twin, to]);
    }
}

pub fn namesakes(t: &Thread, error: &str, [first, second]: [&Class; 2]) {
    explain(format!("{error} between two classes named {first}"), || {
        let advice = if first.loader == second.loader {
            "The loader defined the name twice. Call findLoadedClass first, under getClassLoadingLock."
        } else {
            "A class is its name and its loader, so these differ. Let one loader that both delegate to supply it."
        };
        let lines = [format!("One {}", origin(first)), format!("The other {}", origin(second)), advice.into()];
        user(t).into_iter().chain(lines).collect()
    });
}
