//! Showing class files to the agents' transformers, as classes load and when they are redefined.

use super::agent::{self, Agent, Transformers};
use crate::classes::change::redefine;
use crate::classes::derive::Request;
use crate::classes::load::hooks::Transformed;
use crate::classes::namespace::{loaders, modules};
use crate::classfile::{self, ParseOptions};
use crate::heap::{self, strings};
use crate::invoke::spin;
use crate::library::{self, errors, jdk};
use crate::model::{Class, altered};
use crate::thread::{Handle, Ref, Result, Thread, Value};
use crate::{interpreter, upcalls};
use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

const BOTH: &[Transformers] = &[Transformers::Ordinary, Transformers::Retransforming];

pub(super) fn on_load(t: &mut Thread, request: &Request, bytes: Cow<'static, [u8]>) -> Result<Transformed> {
    let (transformed, original) = transform(t, request, None, bytes, BOTH);
    if let Some(original) = original.filter(|_| request.loader.is_bootstrap()) {
        let options = ParseOptions { name: None, jdk: jdk(), preview: true, trusted: false };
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
        return Err(t.throw_bare(&errors::UNMODIFIABLE_CLASS));
    }
    let mut definitions = Vec::new();
    for (mirror, bytes) in classes {
        let class = t.mirrored(mirror);
        let latest = class.first_definition().latest();
        let rounds = if bytes.is_some() { BOTH } else { &[Transformers::Retransforming] };
        let bytes = bytes.unwrap_or_else(|| latest.untransformed.as_deref().unwrap_or(&latest.bytes).to_vec());
        let protection_domain = t.field(mirror, &library::class::PROTECTION_DOMAIN);
        let request = Request { name: Some(&class.name), protection_domain, ..Request::new(class.loader) };
        let (transformed, _) = transform(t, &request, Some(mirror), bytes.into(), rounds);
        definitions.push(redefine::prepare(t, class, transformed)?);
    }
    t.stop_the_world(|world| {
        let earlier = altered::count();
        redefine::install(world, definitions);
        spin::drop_altered_builders(world);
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
    let mut current = Transformed { bytes, untransformed: None };
    let mut original = None;
    for &kind in rounds {
        for agent in agent::all() {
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
        let thread = t.id();
        if !self.has_transformers[kind as usize].load(Relaxed) || self.transforming.lock().contains(&thread) {
            return None;
        }
        self.transforming.lock().push(thread);
        let result = t.scope(|t| call_transformers(t, instrumentation, kind, request, redefined, bytes));
        self.transforming.lock().retain(|&other| other != thread);
        // A failure means no change, as a transformer's own exception does.
        t.ok_or_discard(result)?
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
    let module = t.nullable(t.root(module.object));
    let loader = loaders::object_of(t, request.loader);
    let bytes = Some(heap::array_from(t, bytes)?);
    let mut arguments = [loader, name, redefined, request.protection_domain, bytes].map(Value::from).to_vec();
    arguments.push((kind == Transformers::Retransforming).into());
    if jdk().has_modules {
        arguments.insert(0, module.into());
    }
    let result = upcalls::call_virtual(t, instrumentation, &library::instrumentation::TRANSFORM, &arguments)?;
    let changed = t.get(result.reference()).map(|array| array.as_slice().to_vec()).filter(|bytes| !bytes.is_empty());
    if jdk().has_modules && changed.is_some() && is_named {
        // The new code may call the agent's.
        upcalls::call_static(t, &library::modules::TRANSFORMED_BY_AGENT, &[module.into()])?;
    }
    Ok(changed)
}
