//! Showing class files to agents, as classes load and when they are redefined.

use super::abi::{Answer, Error, require};
use super::callbacks::{self, Argument};
use super::capabilities::Can;
use super::environment::{Environment, Phase};
use super::watches;
use crate::classes::change::redefine::{self, Refusal};
use crate::classes::derive::Request;
use crate::classes::load::hooks::{Provenance, Transformed};
use crate::classes::namespace::{loaders, modules};
use crate::classfile::{self, ParseOptions};
use crate::invoke::spin;
use crate::library::{self, jdk};
use crate::model::{Class, altered};
use crate::thread::notices::Topic;
use crate::thread::{Ref, Result, Thread};
use crate::{interpreter, upcalls};
use std::borrow::Cow;
use std::cell::Cell;

/// The agents that cannot retransform see a file first, and only once.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    Once,
    Repeated,
}

const BOTH: &[Round] = &[Round::Once, Round::Repeated];

pub fn on_load(t: &mut Thread, request: &Request, bytes: Cow<'static, [u8]>) -> Result<Transformed> {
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
pub fn redefine(t: &mut Thread, classes: Vec<(&'static Class, Option<Vec<u8>>)>) -> Answer {
    require(classes.iter().all(|(class, _)| redefine::is_modifiable(class)), Error::UnmodifiableClass)?;
    let mut definitions = Vec::new();
    for (class, bytes) in classes {
        let mirror = t.mirror(class);
        let latest = class.first_definition().latest();
        let rounds = if bytes.is_some() { BOTH } else { &[Round::Repeated] };
        let bytes = bytes.unwrap_or_else(|| latest.untransformed.as_deref().unwrap_or(&latest.bytes).to_vec());
        let protection_domain = t.field(mirror, &library::class::PROTECTION_DOMAIN);
        let request = Request { name: Some(&class.name), protection_domain, ..Request::new(class.loader) };
        let (transformed, _) = transform(t, &request, Some(mirror), bytes.into(), rounds);
        definitions.push(redefine::prepare(t, class, transformed).map_err(error_for)?);
    }
    t.stop_the_world(|world| {
        let earlier = altered::count();
        definitions.iter().for_each(|definition| watches::clear_breakpoints(definition.class));
        redefine::install(world, definitions);
        spin::drop_altered_builders(world);
        if altered::count() != earlier {
            interpreter::drop_altered_shortcuts(world);
        }
    });
    Ok(())
}

fn error_for(refusal: Refusal) -> Error {
    match refusal {
        Refusal::OutOfMemory => Error::OutOfMemory,
        Refusal::UnsupportedVersion => Error::UnsupportedVersion,
        Refusal::Malformed => Error::InvalidClassFormat,
        Refusal::OtherName => Error::NamesDontMatch,
        Refusal::Unverifiable => Error::FailsVerification,
        Refusal::Hierarchy => Error::UnsupportedRedefinitionHierarchyChanged,
        Refusal::ClassModifiers => Error::UnsupportedRedefinitionClassModifiersChanged,
        Refusal::ClassAttribute => Error::UnsupportedRedefinitionClassAttributeChanged,
        Refusal::Fields => Error::UnsupportedRedefinitionSchemaChanged,
        Refusal::MethodDeleted => Error::UnsupportedRedefinitionMethodDeleted,
        Refusal::MethodAdded => Error::UnsupportedRedefinitionMethodAdded,
        Refusal::MethodModifiers => Error::UnsupportedRedefinitionMethodModifiersChanged,
    }
}

/// Also gives the original bytes, if any agent has replaced them.
fn transform(
    t: &mut Thread,
    request: &Request,
    redefined: Ref,
    bytes: Cow<'static, [u8]>,
    rounds: &[Round],
) -> (Transformed, Option<Cow<'static, [u8]>>) {
    let mut current = Transformed { bytes, provenance: Provenance::AsFound, untransformed: None };
    let mut original = None;
    for &round in rounds {
        let is_in_round = |agent: &&Environment| agent.can(Can::RETRANSFORM_CLASSES) == (round == Round::Repeated);
        for environment in Environment::all().into_iter().filter(is_in_round) {
            let Some(changed) = offer(t, environment, request, redefined, &current.bytes) else { continue };
            let before = std::mem::replace(&mut current.bytes, changed.into());
            if round == Round::Repeated && current.untransformed.is_none() {
                current.untransformed = Some(Box::from(&*before));
            }
            current.provenance = Provenance::FromAgent;
            original.get_or_insert(before);
        }
    }
    if original.is_some() {
        let_module_read_agents(t, request);
    }
    (current, original)
}

fn offer(
    t: &mut Thread,
    environment: &Environment,
    request: &Request,
    redefined: Ref,
    bytes: &[u8],
) -> Option<Vec<u8>> {
    let may_come_early = environment.can(Can::EARLY_CLASS_HOOK_EVENTS) || !jdk().has_modules;
    if environment.phase() == Phase::Primordial && !may_come_early {
        return None;
    }
    let name = request.name.map(|name| [name, &[0]].concat());
    let new_length = Cell::new(0_i32);
    let new_bytes = Cell::new(std::ptr::null_mut::<u8>());
    t.scope(|t| {
        let arguments = [
            Argument::Jni,
            Argument::Object(redefined),
            Argument::Object(loaders::object_of(t, request.loader)),
            Argument::address_of(name.as_ref().map_or(std::ptr::null(), Vec::as_ptr)),
            Argument::Object(request.protection_domain),
            Argument::Word(bytes.len() as u64),
            Argument::address_of(bytes.as_ptr()),
            Argument::address_of(new_length.as_ptr()),
            Argument::address_of(new_bytes.as_ptr()),
        ];
        callbacks::post_to(t, environment, Topic::ClassFileLoadHook, &arguments);
    });
    let block = std::ptr::NonNull::new(new_bytes.get())?.as_ptr();
    // SAFETY: the agent has had the block from `Allocate`, has filled so much of it, and gives it up.
    unsafe {
        let changed = std::slice::from_raw_parts(block, new_length.get().max(0) as usize).to_vec();
        libc::free(block.cast());
        Some(changed)
    }
}

/// The new code may call an agent's.
fn let_module_read_agents(t: &mut Thread, request: &Request) {
    let module = modules::of_package(request.loader, Class::package_of(request.name.unwrap_or_default()));
    if jdk().has_modules && module.name.is_some() && Phase::current() == Phase::Live {
        t.scope(|t| {
            let module = t.nullable(t.root(module.object));
            let added = upcalls::call_static(t, &library::modules::TRANSFORMED_BY_AGENT, &[module.into()]);
            t.ok_or_discard(added);
        });
    }
}
