//! `-javaagent`: starting agents, and showing them each class file before it is defined.

use super::properties::platform_string;
use crate::heap::{self, strings};
use crate::jni::Ref;
use crate::lifecycle::define::{Request, TRANSFORM, Transformed};
use crate::lifecycle::{boot_path, library, load, modules, redefine, resolve};
use crate::model::{Class, Root, Strength, known};
use crate::thread::{Handle, Result, Thread, Value};
use parking_lot::RwLock;
use std::borrow::Cow;
use std::path::Path;

const INSTRUMENTATION: &str = "sun/instrument/InstrumentationImpl";

/// The `Instrumentation` of each agent.
static AGENTS: RwLock<Vec<Root>> = RwLock::new(Vec::new());

pub fn start(t: &mut Thread, jar: &Path, options: Option<&str>) -> Result<()> {
    const FILE: &str = "java/util/jar/JarFile";
    let path = platform_string(t, jar.as_os_str())?;
    let file = library::construct(t, FILE, "(Ljava/lang/String;)V", &[path.into()])?;
    let manifest = library::call(t, file, (FILE, "getManifest", "()Ljava/util/jar/Manifest;"), &[])?.reference();
    let get_attributes = ("java/util/jar/Manifest", "getMainAttributes", "()Ljava/util/jar/Attributes;");
    let attributes = manifest
        .map(|manifest| library::call(t, manifest, get_attributes, &[]))
        .transpose()?
        .and_then(Value::reference);
    let attribute = |t: &mut Thread, name: &str| -> Result<Option<String>> {
        let (get, name) = (
            ("java/util/jar/Attributes", "getValue", "(Ljava/lang/String;)Ljava/lang/String;"),
            strings::from_rust(t, name)?,
        );
        let value = attributes.map(|attributes| library::call(t, attributes, get, &[name.into()])).transpose()?;
        Ok(t.get(value.and_then(Value::reference)).map(strings::to_rust))
    };
    let missing = |t: &Thread| {
        t.throw(
            "java/lang/IllegalArgumentException",
            format!("Failed to find Premain-Class manifest attribute in {}", jar.display()),
        )
    };
    let class = attribute(t, "Premain-Class")?.ok_or_else(|| missing(t))?;
    for entry in attribute(t, "Boot-Class-Path")?.unwrap_or_default().split_whitespace() {
        boot_path::add(&jar.with_file_name(entry), None);
    }
    append_to_class_path(t, path)?;

    let (descriptor, count) = if known::jdk() >= 21 { ("(JZZZ)V", 4) } else { ("(JZZ)V", 3) };
    let mut can = |name: &str| Ok(attribute(t, name)?.is_some_and(|value| value.trim().eq_ignore_ascii_case("true")));
    let (redefines, retransforms) = (can("Can-Redefine-Classes")?, can("Can-Retransform-Classes")?);
    // The library hands its first argument back to the natives, which need to know no more than this.
    let arguments = [i64::from(retransforms).into(), redefines.into(), false.into(), false.into()];
    let agent = library::construct(t, INSTRUMENTATION, descriptor, &arguments[..count])?;
    AGENTS.write().push(Root::new(Strength::Strong, Some(t.obj(agent))));
    TRANSFORM.get_or_init(|| |t, request, bytes| transform(t, request, bytes, Occasion::Load));
    let arguments = [
        Some(strings::from_rust(t, class.trim())?).into(),
        options.map(|text| strings::from_rust(t, text)).transpose()?.into(),
    ];
    library::call(
        t,
        agent,
        (INSTRUMENTATION, "loadClassAndCallPremain", "(Ljava/lang/String;Ljava/lang/String;)V"),
        &arguments,
    )
    .map(drop)
}

pub fn append_to_class_path(t: &mut Thread, path: Ref) -> Result<()> {
    let loader =
        library::call_static(t, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", &[])?;
    let loader = t.non_null(loader.reference())?;
    let append =
        library::method(t, t.class_of(loader), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V")?;
    t.call(append, &[loader.into(), path.into()]).map(drop)
}

#[derive(Clone, Copy)]
enum Occasion {
    Load,
    Redefinition(Handle),
    Retransformation(Handle),
}

/// Replaces all the classes or none. A class without new bytes is retransformed.
pub fn redefine(t: &mut Thread, classes: Vec<(Handle, Option<Vec<u8>>)>) -> Result<()> {
    let mut definitions = Vec::new();
    for (mirror, bytes) in classes {
        let class = t.mirrored(mirror);
        if !redefine::is_modifiable(class) {
            let error = library::construct(t, "java/lang/instrument/UnmodifiableClassException", "()V", &[])?;
            return Err(t.rethrow(error));
        }
        let latest = resolve::definition(class).latest();
        let occasion =
            if bytes.is_some() { Occasion::Redefinition(mirror) } else { Occasion::Retransformation(mirror) };
        let bytes = bytes.unwrap_or_else(|| latest.untransformed.as_deref().unwrap_or(&latest.bytes).to_vec());
        let protection_domain = t.field(mirror, crate::field!("java/lang/Class", "protectionDomain"));
        let request = Request { name: Some(&class.name), protection_domain, ..Request::new(class.loader) };
        let transformed = transform(t, &request, bytes.into(), occasion)?;
        definitions.push(redefine::prepare(t, class, transformed)?);
    }
    t.stop_the_world(|world| definitions.into_iter().for_each(|definition| redefine::install(world, definition)));
    Ok(())
}

/// Transformers that can retransform come last. The classes that a transformer itself loads pass unseen.
fn transform(t: &mut Thread, request: &Request, bytes: Cow<'static, [u8]>, occasion: Occasion) -> Result<Transformed> {
    let mut current = Transformed { bytes, untransformed: None };
    if t.transforming.replace(true) {
        return Ok(current);
    }
    let (rounds, class): (&[bool], Ref) = match occasion {
        Occasion::Load => (&[false, true], None),
        Occasion::Redefinition(class) => (&[false, true], Some(class)),
        Occasion::Retransformation(class) => (&[true], Some(class)),
    };
    let agents = AGENTS.read().clone();
    let result = rounds.iter().flat_map(|&round| agents.iter().map(move |&agent| (round, agent))).try_for_each(
        |(again, agent)| {
            if let Some(changed) =
                t.scope(|t| offer(t, Handle::of_root(agent), request, &current.bytes, class, again))?
            {
                let before = std::mem::replace(&mut current.bytes, changed.into());
                current.untransformed = current.untransformed.take().or(again.then(|| before.into()));
            }
            Ok(())
        },
    );
    t.transforming.set(false);
    result.map(|()| current)
}

fn offer(
    t: &mut Thread,
    agent: Handle,
    request: &Request,
    bytes: &[u8],
    class: Ref,
    again: bool,
) -> Result<Option<Vec<u8>>> {
    let module = modules::of_package(request.loader, Class::package_of(request.name.unwrap_or_default()));
    let is_named = module.name.is_some();
    let name = request.name.map(|name| strings::from_mutf8(t, name)).transpose()?;
    let (module, loader) = (t.nullable(t.root(module.object)), load::object_of(t, request.loader));
    let arguments =
        [module, loader, name, class, request.protection_domain, Some(heap::array_from(t, bytes)?)].map(Value::from);
    let rest = "Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B";
    let descriptor = format!("({}{rest}", if known::jdk() == 8 { "" } else { "Ljava/lang/Module;" });
    let arguments = [&arguments[usize::from(known::jdk() == 8)..], &[again.into()]].concat();
    let changed = library::call(t, agent, (INSTRUMENTATION, "transform", &descriptor), &arguments)?.reference();
    if known::jdk() > 8 && changed.is_some() && is_named {
        // The new code may call the agent's.
        library::call_static(
            t,
            "jdk/internal/module/Modules",
            "transformedByAgent",
            "(Ljava/lang/Module;)V",
            &[module.into()],
        )?;
    }
    Ok(t.get(changed).map(|array| array.as_slice().to_vec()))
}
