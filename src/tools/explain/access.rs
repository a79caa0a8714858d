//! Packages that a module does not open or export. The library's message tells which, or names a class of it.

use super::explanations::explain;
use super::surfacing::Failure;
use crate::tools::inspect;
use crate::tools::text::dotted;
use parking_lot::Mutex;
use rjit_runtime::classes::namespace::modules;
use rjit_runtime::library::system;
use rjit_runtime::model::{Class, Loader, Owner};
use rjit_runtime::thread::Thread;
use std::collections::BTreeSet;

const UNNAMED: &str = "ALL-UNNAMED";

/// Each message stops the program once, however often it is logged.
static EXAMINED: Mutex<BTreeSet<(&str, String)>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Copy, Debug, PartialEq)]
enum Need {
    Opens,
    Exports,
}

#[derive(Debug, PartialEq)]
struct Refusal<'a> {
    module: &'a str,
    need: Need,
    package: &'a str,
    target: &'a str,
}

impl Refusal<'_> {
    /// Reflection ends a message with `module M does not "opens P" to module T`, and the others with `does not open P`.
    fn in_message(message: &str) -> Option<Refusal<'_>> {
        let (before, after) = message.rsplit_once(" does not ")?;
        let module = before.rsplit_once("module ")?.1;
        let words: Vec<&str> = after.split(' ').map(|word| word.trim_matches('"')).collect();
        let need = match *words.first()? {
            "opens" | "open" => Need::Opens,
            "exports" | "export" => Need::Exports,
            _ => return None,
        };
        let (package, target) = match words[1..] {
            [package, "to", "unnamed", "module", ..] => (package, UNNAMED),
            [package, "to", "module", target] => (package, target),
            _ => return None,
        };
        Some(Refusal { module, need, package, target })
    }
}

/// The class that a `Lookup` refused, and the module that asked. Its message does not say why.
fn in_lookup_message(message: &str) -> Option<(&str, &str)> {
    let (reason, rest) = message.split_once(": ")?;
    let (subject, asker) = rest.split_once(", from ")?;
    let class = match reason {
        "symbolic reference class is not accessible" | "access violation" => subject.split_once(' ')?.1,
        "access to public member failed" => subject.split(['(', '[', '/']).next()?.rsplit_once('.')?.0,
        _ => return None,
    };
    let module = asker.split_once(" (")?.1.split_once(')')?.0;
    Some((class, module.strip_prefix("module ").unwrap_or(UNNAMED)))
}

fn in_module<'c>(classes: &'c [&'static Class], name: &'c str) -> impl Iterator<Item = &'static Class> + 'c {
    classes.iter().copied().filter(move |class| class.module.name.as_deref() == Some(name))
}

/// The class, if exporting its package to `target` would make it accessible.
fn unexported(classes: &[&'static Class], name: &str, target: &str) -> Option<&'static Class> {
    let to = match target {
        UNNAMED => &Loader::bootstrap().unnamed_module,
        _ => in_module(classes, target).next()?.module,
    };
    let name = name.replace('.', "/");
    let mut namesakes = classes.iter().copied().filter(|class| *class.name == *name.as_bytes());
    namesakes.find(|class| class.is_public() && !modules::is_exported(class, to))
}

/// Options reach only the modules of the boot layer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Boot,
    Other,
    /// The module was made for proxies.
    Absent,
}

fn layer_of(t: &Thread, classes: &[&'static Class], module: &str) -> Layer {
    let boot = system::CLASS.loaded().and_then(|class| t.mirror_obj(class).static_slot(&system::BOOT_LAYER).load());
    let of_class = |class: &Class| match t.root(class.module.object).and_then(|it| inspect::reference(it, "layer")) {
        None => Layer::Absent,
        layer if layer == boot => Layer::Boot,
        Some(_) => Layer::Other,
    };
    match module {
        // java.base is older than its layer, and has no record of it.
        UNNAMED | "java.base" => Layer::Boot,
        // Only another layer's classes can have been unloaded since.
        _ => in_module(classes, module).map(of_class).min().unwrap_or(Layer::Other),
    }
}

pub fn refused(t: &mut Thread, exception: &'static str, failure: &Failure) {
    let (stated, of_lookup) = (Refusal::in_message(&failure.message), in_lookup_message(&failure.message));
    if stated.is_none() && of_lookup.is_none() || !EXAMINED.lock().insert((exception, failure.message.clone())) {
        return;
    }
    t.stop_the_world(|world| {
        let classes = Owner::all_classes();
        let give = |refusal: Refusal| {
            let layers = [refusal.module, refusal.target].map(|module| layer_of(world.current, &classes, module));
            advise(exception, failure, refusal, layers);
        };
        if let Some(refusal) = stated {
            give(refusal);
        } else if let Some((name, target)) = of_lookup
            && let Some(class) = unexported(&classes, name, target)
            && let Some(module) = &class.module.name
        {
            give(Refusal { module, need: Need::Exports, package: &dotted(class.package()), target });
        }
    });
}

/// `layers` are those of the module and of the target.
fn advise(exception: &str, failure: &Failure, refusal: Refusal, layers: [Layer; 2]) {
    let Refusal { module, need, package, target } = refusal;
    // Opening a package exports it too, so reflection needs only the one option.
    let opens = need == Need::Opens || exception == "InaccessibleObjectException";
    let (option, attribute) = if opens { ("--add-opens", "Add-Opens") } else { ("--add-exports", "Add-Exports") };
    let verb = if need == Need::Opens { "open" } else { "export" };
    let whom = if target == UNNAMED { "the class path".into() } else { format!("module {target}") };
    explain(format!("{exception}: module {module} does not {verb} {package} to {whom}"), || {
        let mut lines = failure.origin();
        let outside = |module| format!("No option helps, since module {module} is not in the boot layer.");
        match layers {
            [Layer::Boot, Layer::Boot] => {
                lines.push("Put this before the main class or -jar:".into());
                lines.push(format!("  {option} {module}/{package}={target}"));
                lines.push(format!("In JAVA_TOOL_OPTIONS it is {option}={module}/{package}={target}."));
                if target == UNNAMED {
                    lines.push(format!(
                        "The manifest of the main jar can have it as \"{attribute}: {module}/{package}\"."
                    ));
                }
            }
            [Layer::Boot, _] => lines.extend([
                outside(target),
                format!("Code to which {package} is open can pass that on to it with Module.addOpens."),
            ]),
            [Layer::Other, _] => {
                let method = if opens { "addOpens" } else { "addExports" };
                let remedy = format!("The code that defines its layer can call ModuleLayer.Controller.{method}.");
                lines.extend([outside(module), remedy]);
            }
            [Layer::Absent, _] => lines.extend([
                outside(module),
                "It was made at run time, and only its own code could call Module.addOpens.".into(),
                "Use a proxy through its interfaces, or Proxy.getInvocationHandler.".into(),
            ]),
        }
        lines
    });
}

#[test]
fn each_wording_is_understood() {
    let parts = |message| Refusal::in_message(message).map(|it| (it.module, it.need, it.package, it.target));
    let reflective = "Unable to make field int p.C.f accessible: module m.n does not \"opens p\" to unnamed module @1f";
    assert_eq!(parts(reflective), Some(("m.n", Need::Opens, "p", UNNAMED)));
    assert_eq!(parts("module m does not open p.q to module app"), Some(("m", Need::Opens, "p.q", "app")));
    let linked =
        "class A (in module a) cannot access class p.C (in module m) because module m does not export p to module a";
    assert_eq!(parts(linked), Some(("m", Need::Exports, "p", "a")));
    assert_eq!(parts("class A cannot access class p.C because module a does not read module m"), None);
}
