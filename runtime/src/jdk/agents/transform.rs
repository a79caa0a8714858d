//! Showing class files to the agents' transformers, as classes load and when they are redefined.

use super::{Agent, INSTRUMENTATION, Transformers};
use crate::classfile::{self, ParseOptions};
use crate::heap::{self, strings};
use crate::interpreter;
use crate::jni::Ref;
use crate::lifecycle::define::{Request, Transformed};
use crate::lifecycle::{library, load, modules, redefine, resolve};
use crate::model::{Class, altered, known};
use crate::thread::{Handle, Result, Thread, Value};
use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

const BOTH: &[Transformers] = &[Transformers::Ordinary, Transformers::Retransforming];

pub(super) fn on_load(t: &mut Thread, request: &Request, bytes: Cow<'static, [u8]>) -> Result<Transformed> {
    let (transformed, original) = transform(t, request, None, bytes, BOTH);
    if let Some(original) = original.filter(|_| request.loader.is_bootstrap()) {
        let options = ParseOptions { name: None, jdk: known::jdk(), preview: true, trusted: false };
        // Defining the class reports a malformed file.
        if let [Ok(old), Ok(new)] = [&original, &transformed.bytes].map(|bytes| classfile::parse(bytes, &options)) {
            altered::note(&old, &new);
        }
    }
    Ok(transformed)
}

/// Replaces all the classes or none. A class without new bytes is retransformed.
pub fn redefine(t: &mut Thread, classes: Vec<(Handle, Option<Vec<u8>>)>) -> Result<()> {
    if !classes.iter().all(|(mirror, _)| redefine::is_modifiable(t.mirrored(*mirror))) {
        let error = library::construct(t, "java/lang/instrument/UnmodifiableClassException", "()V", &[])?;
        return Err(t.rethrow(error));
    }
    let mut definitions = Vec::new();
    for (mirror, bytes) in classes {
        let class = t.mirrored(mirror);
        let latest = resolve::definition(class).latest();
        let rounds = if bytes.is_some() { BOTH } else { &[Transformers::Retransforming] };
        let bytes = bytes.unwrap_or_else(|| latest.untransformed.as_deref().unwrap_or(&latest.bytes).to_vec());
        let protection_domain = t.field(mirror, crate::field!("java/lang/Class", "protectionDomain"));
        let request = Request { name: Some(&class.name), protection_domain, ..Request::new(class.loader) };
        let (transformed, _) = transform(t, &request, Some(mirror), bytes.into(), rounds);
        definitions.push(redefine::prepare(t, class, transformed)?);
    }
    t.stop_the_world(|world| {
        let earlier = altered::count();
        redefine::install(world, definitions);
        if altered::count() != earlier {
            interpreter::drop_altered_shortcuts(world);
        }
    });
    Ok(())
}

/// Also gives the original bytes, if any transformer has replaced them.
fn transform(
    t: &mut Thread,
    request: &Request,
    redefined: Ref,
    bytes: Cow<'static, [u8]>,
    rounds: &[Transformers],
) -> (Transformed, Option<Cow<'static, [u8]>>) {
    let (mut current, mut original) = (Transformed { bytes, untransformed: None }, None);
    for &kind in rounds {
        for agent in super::all() {
            let Some(changed) = agent.offer(t, kind, request, redefined, &current.bytes) else { continue };
            let before = std::mem::replace(&mut current.bytes, changed.into());
            if kind == Transformers::Retransforming && current.untransformed.is_none() {
                current.untransformed = Some(Box::from(&*before));
            }
            original.get_or_insert(before);
        }
    }
    (current, original)
}

impl Agent {
    /// An agent does not see the classes that its own transformers load, though the other agents do.
    fn offer(
        &self,
        t: &mut Thread,
        kind: Transformers,
        request: &Request,
        redefined: Ref,
        bytes: &[u8],
    ) -> Option<Vec<u8>> {
        let instrumentation = Handle::of_root(*self.instrumentation.get()?);
        let thread = t.id.load(Relaxed);
        if !self.has_transformers[kind as usize].load(Relaxed) || self.transforming.lock().contains(&thread) {
            return None;
        }
        self.transforming.lock().push(thread);
        let result = t.scope(|t| call_transformers(t, instrumentation, kind, request, redefined, bytes));
        self.transforming.lock().retain(|&other| other != thread);
        // A failure means no change, as a transformer's own exception does.
        result.map_err(|throw| t.discard(throw)).ok()?
    }
}

fn call_transformers(
    t: &mut Thread,
    instrumentation: Handle,
    kind: Transformers,
    request: &Request,
    redefined: Ref,
    bytes: &[u8],
) -> Result<Option<Vec<u8>>> {
    let module = modules::of_package(request.loader, Class::package_of(request.name.unwrap_or_default()));
    let is_named = module.name.is_some();
    let name = request.name.map(|name| strings::from_mutf8(t, name)).transpose()?;
    let (module, loader) = (t.nullable(t.root(module.object)), load::object_of(t, request.loader));
    let bytes = Some(heap::array_from(t, bytes)?);
    let mut arguments = [loader, name, redefined, request.protection_domain, bytes].map(Value::from).to_vec();
    arguments.push((kind == Transformers::Retransforming).into());
    let mut descriptor =
        "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B".to_owned();
    if known::jdk() > 8 {
        arguments.insert(0, module.into());
        descriptor.insert_str(1, "Ljava/lang/Module;");
    }
    let result = library::call(t, instrumentation, (INSTRUMENTATION, "transform", &descriptor), &arguments)?;
    let changed = t.get(result.reference()).map(|array| array.as_slice().to_vec()).filter(|bytes| !bytes.is_empty());
    if known::jdk() > 8 && changed.is_some() && is_named {
        // The new code may call the agent's.
        let descriptor = "(Ljava/lang/Module;)V";
        library::call_static(t, "jdk/internal/module/Modules", "transformedByAgent", descriptor, &[module.into()])?;
    }
    Ok(changed)
}
