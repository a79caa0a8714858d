//! `-javaagent`: starting agents, and showing them each class file before it is defined.

use super::properties::platform_string;
use crate::heap::{self, strings};
use crate::jni::Ref;
use crate::lifecycle::define::{Request, TRANSFORM};
use crate::lifecycle::{boot_path, library, load, modules};
use crate::model::{Class, Root, Strength, known};
use crate::thread::{Handle, Result, Thread, Value};
use parking_lot::RwLock;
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
    let agent = library::construct(t, INSTRUMENTATION, descriptor, &[Value::Bits(0); 4][..count])?;
    AGENTS.write().push(Root::new(Strength::Strong, Some(t.obj(agent))));
    TRANSFORM.get_or_init(|| transform);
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

/// The classes that a transformer itself loads pass unseen.
fn transform(t: &mut Thread, request: &Request, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    if t.transforming.replace(true) {
        return Ok(None);
    }
    let agents = AGENTS.read().clone();
    let result = t.scope(|t| {
        agents.into_iter().try_fold(None, |changed: Option<Vec<u8>>, agent| {
            Ok(offer(t, Handle::of_root(agent), request, changed.as_deref().unwrap_or(bytes))?.or(changed))
        })
    });
    t.transforming.set(false);
    result
}

fn offer(t: &mut Thread, agent: Handle, request: &Request, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let module = modules::of_package(request.loader, Class::package_of(request.name.unwrap_or_default()));
    let name = request.name.map(|name| strings::from_mutf8(t, name)).transpose()?;
    let (module, loader) = (t.nullable(t.root(module.object)), load::object_of(t, request.loader));
    let arguments =
        [module, loader, name, None, request.protection_domain, Some(heap::array_from(t, bytes)?)].map(Value::from);
    let rest = "Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B";
    let descriptor = format!("({}{rest}", if known::jdk() == 8 { "" } else { "Ljava/lang/Module;" });
    let arguments = [&arguments[usize::from(known::jdk() == 8)..], &[false.into()]].concat();
    let changed = library::call(t, agent, (INSTRUMENTATION, "transform", &descriptor), &arguments)?.reference();
    Ok(t.get(changed).map(|array| array.as_slice().to_vec()))
}
