//! The VM's copy of the module graph (JVMS §5.3.6), which the library builds through `java.lang.Module`.

use super::loaders;
use crate::classes::describe;
use crate::classfile::mutf8;
use crate::heap::strings;
use crate::library::{self, errors, jdk};
use crate::model::{Class, Exports, Loader, Module, Owner, Package};
use crate::thread::{Handle, Result, Thread};
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

/// Its classes are loaded before the library can describe it.
static JAVA_BASE: LazyLock<Module> =
    LazyLock::new(|| Module::new(Some("java.base".into()), Loader::bootstrap().owner.root(None)));

pub fn java_base_is_defined() -> bool {
    !JAVA_BASE.object.is_null()
}

pub fn of_boot_package(package: &[u8]) -> Option<&'static Module> {
    Loader::bootstrap().packages.read().get(package).map(|package| package.module)
}

pub fn of_package(loader: &'static Loader, package: &[u8]) -> &'static Module {
    if loader.is_bootstrap() && jdk().has_modules && !java_base_is_defined() {
        return &JAVA_BASE;
    }
    loader.packages.read().get(package).map_or(&loader.unnamed_module, |package| package.module)
}

/// As [`of_package`], for a class that is being defined. A package that falls to the unnamed module stays there.
pub fn claim_package(loader: &'static Loader, package: &[u8]) -> &'static Module {
    // The bootstrap loader's modules are only ever the image's, and its table says which packages those have.
    if loader.is_bootstrap() || !jdk().has_modules || loader.packages.read().contains_key(package) {
        return of_package(loader, package);
    }
    let unnamed = Package { module: &loader.unnamed_module, exports: Exports::default() };
    loader.packages.write().entry(package.into()).or_insert(unnamed).module
}

fn loader_of(t: &Thread, module: Handle) -> &'static Loader {
    loaders::loader_of(t, t.field(module, &library::module::LOADER))
}

pub fn of_object(t: &Thread, object: Handle) -> &'static Module {
    // SAFETY: the field holds null or the module, which lives as long as its loader.
    let named = unsafe { (t.obj(object).get_trusted(&library::module::VM_MODULE) as *const Module).as_ref() };
    named.unwrap_or_else(|| &loader_of(t, object).unnamed_module)
}

pub struct Description {
    pub open: bool,
    pub version: Option<String>,
    pub location: Option<String>,
    /// In internal form.
    pub packages: Vec<Vec<u8>>,
}

pub fn define(t: &Thread, object: Handle, description: Description) -> Result<()> {
    let illegal = |message: String| t.throw(&errors::ILLEGAL_ARGUMENT, message);
    let name = t.obj(object).get_ref(&library::module::NAME).map(strings::to_rust);
    let name = name.ok_or_else(|| illegal("Module name cannot be null".into()))?;
    let loader = loader_of(t, object);
    if name == "java.base" && !loader.is_bootstrap() {
        return Err(illegal("Class loader must be the boot class loader".into()));
    }
    let is_prohibited = |package: &&Vec<u8>| *package == b"java" || package.starts_with(b"java/");
    let may_define_java = loader.is_bootstrap() || loader.platform;
    if let Some(package) = description.packages.iter().find(is_prohibited).filter(|_| !may_define_java) {
        let (loader, package) = (&loader.name_and_id, describe::dotted(package));
        let message =
            format!("Class loader (instance of): {loader} tried to define prohibited package name: {package}");
        return Err(illegal(message));
    }
    let mut packages = loader.packages.write();
    let mut modules = loader.modules.lock();
    let conflict = |message: String| Err(t.throw(&errors::ILLEGAL_STATE, message));
    if modules.iter().any(|module| module.name.as_ref() == Some(&name)) {
        return conflict(format!("Module {name} is already defined"));
    }
    if let Some((package, known)) = description.packages.iter().find_map(|name| packages.get_key_value(name.as_slice()))
    {
        let holder = match &known.module.name {
            Some(other) => format!("another module, {other},"),
            None => "the unnamed module".into(),
        };
        let package = mutf8::to_string(package);
        return conflict(format!(
            "Package {package} for module {name} is already in {holder} defined to the class loader"
        ));
    }
    let module: &'static Module = if name == "java.base" && loader.is_bootstrap() {
        &JAVA_BASE
    } else {
        Box::leak(Box::new(Module { open: description.open, ..Module::new(Some(name), loader.owner.root(None)) }))
    };
    if let Some(version) = description.version {
        module.version.get_or_init(|| version);
    }
    if let Some(location) = description.location {
        module.location.get_or_init(|| location);
    }
    let entry = |name: Vec<u8>| (name.into(), Package { module, exports: Exports::default() });
    packages.extend(description.packages.into_iter().map(entry));
    modules.push(module);
    // SAFETY: the module lasts as long as its loader, which the object refers to.
    unsafe { t.obj(object).set_trusted(&library::module::VM_MODULE, std::ptr::from_ref(module) as u64) };
    set_object(t, module, object);
    Ok(())
}

/// Also tells the mirrors of the bootstrap classes that were loaded before their module had an object.
pub fn set_object(t: &Thread, module: &'static Module, object: Handle) {
    module.object.set(Some(t.obj(object)));
    if *module == *JAVA_BASE || *module == Loader::bootstrap().unnamed_module {
        for class in Owner::all_classes().into_iter().filter(|class| class.module == module) {
            t.mirror_obj(class).set_ref(&library::class::MODULE, Some(t.obj(object)));
        }
    }
}

/// Changes who may use a package.
pub fn export(t: &Thread, from: Handle, package: &[u8], change: impl FnOnce(&mut Exports)) -> Result<()> {
    let module = of_object(t, from);
    let Some(name) = module.name.as_ref().filter(|_| !module.open) else { return Ok(()) };
    match loader_of(t, from).packages.write().get_mut(package).filter(|package| package.module == module) {
        Some(package) => change(&mut package.exports),
        None => {
            let message = format!("Package {} not found in from_module {name}", mutf8::to_string(package));
            return Err(t.throw(&errors::ILLEGAL_ARGUMENT, message));
        }
    }
    Ok(())
}

pub fn reads(from: &Module, to: &Module) -> bool {
    from.name.is_none()
        || *to == *JAVA_BASE
        || to.name.is_none() && from.reads_all_unnamed.load(Ordering::Relaxed)
        || from.reads.lock().contains(&to.id)
}

pub fn is_exported(class: &Class, to: &Module) -> bool {
    let allows = |Package { exports, .. }: &Package| {
        exports.to_all || exports.to_all_unnamed && to.name.is_none() || exports.to.contains(&to.id)
    };
    class.module.name.is_none()
        || class.module.open
        || class.loader.packages.read().get(class.package()).is_none_or(allows)
}
