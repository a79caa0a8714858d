//! Deriving a class from a class file (JVMS §5.3.5), with the checks of its metadata.

use super::describe::dotted;
use super::layout::Layout;
use super::mirror::{self, Draft};
use super::supertypes::{self, load_interface, without_circles};
use super::{constraints, library, load, modules, resolve, verified, vtable};
use crate::cache::{self, Key};
use crate::classfile::{self, ClassFile, FormatErrorKind, ParseOptions, access as flags, mutf8};
use crate::heap;
use crate::model::event::{self, Event};
use crate::model::*;
use crate::options::Verification;
use crate::thread::{Handle, Result, Thread, Throw, call, monitor};
use std::borrow::Cow;

/// A class that no loader finds by name.
#[derive(Clone, Copy)]
pub struct Hidden {
    /// The class whose nest it joins, or on JDK 8 whose rights it has.
    pub host: Option<&'static Class>,
    /// It lives as long as its loader.
    pub strong: bool,
    /// Annotations meant for the VM count.
    pub privileged: bool,
}

/// A class that the VM has written, whose format and code need no checking.
#[derive(Clone, Copy)]
pub struct Generated {
    /// It may also use what it has no access to.
    pub unchecked: bool,
}

pub struct Request<'a> {
    pub loader: &'static Loader,
    /// The name that the class must have; for a hidden class, the name that it gets.
    pub name: Option<&'a [u8]>,
    pub source: Source,
    pub protection_domain: Option<Handle>,
    pub class_data: Option<Handle>,
    pub hidden: Option<Hidden>,
    pub generated: Option<Generated>,
    /// If another thread defines the class first, take that one.
    pub tolerate_race: bool,
}

impl Request<'_> {
    pub fn new(loader: &'static Loader) -> Self {
        let (protection_domain, class_data, source) = (None, None, Source::Unknown);
        Request {
            loader,
            name: None,
            source,
            protection_domain,
            class_data,
            hidden: None,
            generated: None,
            tolerate_race: false,
        }
    }
}

/// A class file as agents have left it.
pub struct Transformed {
    pub bytes: Cow<'static, [u8]>,
    pub untransformed: Option<Box<[u8]>>,
}

pub type Transform = fn(&mut Thread, &Request, Cow<'static, [u8]>) -> Result<Transformed>;

/// Lets agents replace a class file. The first agent installs it.
pub static TRANSFORM: std::sync::OnceLock<Transform> = std::sync::OnceLock::new();

pub fn needs_verification(loader: &Loader) -> bool {
    match known::options().verification {
        Verification::None => false,
        Verification::Remote => !loader.is_bootstrap(),
        Verification::All => true,
    }
}

/// The caller keeps the loader alive. A local handle keeps the new class alive.
pub fn define(t: &mut Thread, bytes: Cow<'static, [u8]>, request: Request) -> Result<&'static Class> {
    let loader = request.loader;
    match load::object_of(t, loader).filter(|_| !loader.parallel_capable && request.hidden.is_none()) {
        Some(object) => monitor::synchronized(t, object, |t| derive(t, bytes, request)),
        None => derive(t, bytes, request),
    }
}

fn derive(t: &mut Thread, bytes: Cow<'static, [u8]>, request: Request) -> Result<&'static Class> {
    let loader = request.loader;
    let Transformed { bytes, untransformed } = match TRANSFORM.get().filter(|_| request.hidden.is_none()) {
        Some(transform) => transform(t, &request, bytes)?,
        None => Transformed { bytes, untransformed: None },
    };
    let content = cache::program().map(|_| content_key(&bytes, &request));
    // SAFETY: `Definition` keeps the bytes, which do not move, for as long as what is parsed from them.
    let file = parse(t, unsafe { &*std::ptr::from_ref::<[u8]>(&bytes) }, content, &request)?;
    let name = request.name.filter(|_| request.hidden.is_some()).unwrap_or(file.name);
    let (superclass, interfaces) = match request.hidden {
        // No other class can name it.
        Some(_) => supertypes::load(t, &file, loader)?,
        None => without_circles(t, loader, file.name, |t| supertypes::load(t, &file, loader))?,
    };
    let module = modules::claim_package(loader, Class::package_of(name));
    let plan = vtable::plan(&file, loader, superclass).map_err(|method| overrides_final(t, &file, method))?;
    let privileged = loader.is_bootstrap() || loader.platform || request.hidden.is_some_and(|hidden| hidden.privileged);
    let layout = Layout::of(&file, superclass, loader.is_bootstrap(), privileged);
    let mut flags =
        ClassFlags { hidden: request.hidden.is_some(), privileged, ..flags_of(&file, superclass, &interfaces) };
    flags.generated = request.generated.is_some();
    flags.accessor |= request.generated.is_some_and(|generated| generated.unchecked);
    let mortal = !loader.owner.permanent || request.hidden.is_some_and(|hidden| !hidden.strong);
    if mortal {
        heap::note_metadata(t, bytes.len() + 2048);
    }
    let copied = if let Cow::Owned(copy) = &bytes { copy.len() } else { 0 };
    let charge = metaspace::Charge::new(Class::block_size(plan.length), copied);
    // The library's own classes are only so many, and handling the error takes some of them.
    if mortal || !loader.is_bootstrap() {
        heap::check_metaspace(t)?;
    }
    let object = mirror::allocate(t, layout.mirror_size, layout.static_references)?;

    let owner = if request.hidden.is_some_and(|hidden| !hidden.strong) { Owner::new(false) } else { loader.owner };
    let key = content.and_then(|content| keys::for_class(content, loader, flags, superclass, &interfaces));
    let mut draft = Draft::new(t, key, (owner, loader, module), superclass, interfaces, plan.length)?;
    let class = draft.future();
    draft.name = match request.hidden {
        Some(_) if known::jdk() == 8 => [name, format!("+{}", class.id()).as_bytes()].concat().into(),
        Some(_) => [name, format!("+{:#018x}", class.id()).as_bytes()].concat().into(),
        None => file.name.into(),
    };
    draft.charge = charge;
    draft.shape = shape_of(&file, loader, superclass);
    (draft.access, draft.flags) = (file.access, flags);
    (draft.fields_end, draft.instance_size) = (layout.fields_end, layout.fields_end.next_multiple_of(8));
    (draft.static_references, draft.mirror_size) = (layout.static_references, layout.mirror_size);
    draft.fields = layout.fields_of(class);
    draft.reference_offsets = layout.reference_offsets.into();
    // SAFETY: the members stay where they are for as long as the class does.
    let members = unsafe { &*std::ptr::from_ref(file.methods.as_slice()) };
    let methods = members.iter().zip(&plan.indexes).enumerate().map(|(index, (member, &vtable_index))| {
        let mut method = Method::new(class, member, index as u16, call::interpreter_entry());
        method.vtable_index = vtable_index;
        method
    });
    draft.methods = MethodTable::new(methods.collect(), draft.method_block.take())
        .ok_or_else(|| heap::out_of_memory(t, "Metaspace"))?;
    let definition = Definition {
        class,
        file,
        resolved: ResolvedPool::default(),
        source: request.source,
        content,
        untransformed,
        next: Default::default(),
        bytes,
    };
    draft.definition = Some(Box::new(definition));
    let class = draft.finish(&plan.entries);
    mirror::attach(t, class, object);
    if let Some(object) = object {
        t.set_field(object, crate::field!("java/lang/Class", "protectionDomain"), request.protection_domain);
        if request.class_data.is_some() {
            t.set_field(object, crate::field!("java/lang/Class", "classData"), request.class_data);
        }
    }

    if let Some(hidden) = request.hidden {
        let definition = resolve::definition(class);
        definition.resolved.set_class(&definition.file.pool, definition.file.this_class, class);
        if let Some(host) = hidden.host {
            class.nest_host.get_or_init(|| host);
            if host.owner != owner && !host.owner.permanent {
                owner.root(t.root(host.mirror));
            }
        }
    }
    supertypes::check(t, class)?;
    if request.hidden.is_some() {
        owner.list(class);
    } else {
        let winner = constraints::record(t, loader, class, !request.tolerate_race)?;
        if winner != class {
            return Ok(winner);
        }
        if let Some(object) = load::object_of(t, loader) {
            let add_class = ("java/lang/ClassLoader", "addClass", "(Ljava/lang/Class;)V");
            library::call(t, object, add_class, &[t.mirror(class).into()])?;
        }
    }
    event::emit(|| Event::ClassLoaded { class });
    Ok(class)
}

/// Stands for a class file in the cache.
fn content_key(bytes: &[u8], request: &Request) -> Key {
    match (&request.source, request.name) {
        // The entry's name covers the image.
        (Source::Image(module), Some(name)) if TRANSFORM.get().is_none() => Key::of(&[module, name]),
        // A lambda's name may end in a count of those made before it, which is nothing to its code.
        (_, Some(name))
            if let Some(at) =
                request.generated.and_then(|_| bytes.windows(name.len()).position(|part| part == name)) =>
        {
            Key::of(&[&bytes[..at - 2], Class::package_of(name), &bytes[at + name.len()..]])
        }
        // The same file may verify as an ordinary class and fail as a hidden one.
        _ if request.hidden.is_some() => Key::of(&[b"hidden", bytes]),
        _ => Key::of(&[bytes]),
    }
}

pub(super) fn parse(
    t: &mut Thread,
    bytes: &'static [u8],
    content: Option<Key>,
    request: &Request,
) -> Result<ClassFile<'static>> {
    let trusted = request.loader.is_bootstrap()
        && !needs_verification(request.loader)
        && request.tolerate_race
        && TRANSFORM.get().is_none();
    let trusted = trusted && (known::jdk() == 8 || matches!(request.source, Source::Image(_)))
        || request.generated.is_some()
        || content.is_some_and(verified::is_well_formed);
    let options =
        ParseOptions { name: request.name, jdk: known::jdk(), preview: known::options().enable_preview, trusted };
    let mut file = classfile::parse(bytes, &options).map_err(|error| refuse_format(t, error, request))?;
    check_name(t, file.name, request)?;
    let loader = request.loader;
    if loader.is_bootstrap() {
        super::spin::saved::divert(&mut file);
    }
    let may_define_java = loader.is_bootstrap() || loader.platform && known::jdk() > 8;
    if file.name.starts_with(b"java/") && !may_define_java && request.hidden.is_none() {
        let package = dotted(Class::package_of(file.name));
        return Err(t.throw("java/lang/SecurityException", format!("Prohibited package name: {package}")));
    }
    Ok(file)
}

fn check_name(t: &Thread, found: &[u8], request: &Request) -> Result<()> {
    let Some(wanted) = request.name.filter(|&wanted| wanted != found && request.hidden.is_none()) else {
        return Ok(());
    };
    let (wanted, found) = (mutf8::to_string(wanted), mutf8::to_string(found));
    Err(t.throw("java/lang/NoClassDefFoundError", format!("{wanted} (wrong name: {found})")))
}

/// A wrong name, or an interface that cannot be loaded, comes before a fault further on in the file.
fn refuse_format(t: &mut Thread, error: classfile::FormatError, request: &Request) -> Throw {
    if let Some((name, interfaces)) = error.names.split_first() {
        let load = |t: &mut Thread| {
            interfaces.iter().try_for_each(|interface| load_interface(t, request.loader, name, interface).map(drop))
        };
        if let Err(earlier) = check_name(t, name, request).and_then(|()| without_circles(t, request.loader, name, load))
        {
            return earlier;
        }
    }
    let class = match error.kind {
        FormatErrorKind::ClassFormat => "java/lang/ClassFormatError",
        FormatErrorKind::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
        FormatErrorKind::NoClassDefFound => "java/lang/NoClassDefFoundError",
    };
    t.throw(class, error.message)
}

fn overrides_final(t: &Thread, file: &ClassFile, method: &Method) -> Throw {
    let start = format!("class {} overrides final method", dotted(file.name));
    let [name, descriptor] = [method.name(), method.descriptor()].map(mutf8::to_string);
    match known::jdk() {
        8 => t.throw("java/lang/VerifyError", format!("{start} {name}.{descriptor}")),
        _ => t.throw(resolve::INCOMPATIBLE, format!("{start} {method:#}")),
    }
}

fn flags_of(file: &ClassFile, superclass: Option<&Class>, interfaces: &[&Class]) -> ClassFlags {
    let inherited = superclass.map(|class| class.flags).unwrap_or_default();
    let finalize = file.methods.iter().find(|method| method.name == b"finalize" && method.descriptor == b"()V");
    let does_something =
        |method: &classfile::Member| method.code(&file.pool).is_none_or(|code| code.bytecode.len() > 1);
    let is_default = |method: &classfile::Member| method.access & (flags::STATIC | flags::ABSTRACT) == 0;
    let magic = |class: &Class| class.loader.is_bootstrap() && class.name.ends_with(b"/reflect/MagicAccessorImpl");
    ClassFlags {
        has_finalizer: finalize.map_or(inherited.has_finalizer, does_something),
        cloneable: inherited.cloneable
            || file.name == b"java/lang/Cloneable"
            || interfaces.iter().any(|i| i.flags.cloneable),
        has_default_methods: inherited.has_default_methods
            || file.access & flags::INTERFACE != 0 && file.methods.iter().any(is_default)
            || interfaces.iter().any(|interface| interface.flags.has_default_methods),
        accessor: inherited.accessor || superclass.is_some_and(magic),
        ..ClassFlags::default()
    }
}

fn shape_of(file: &ClassFile, loader: &Loader, superclass: Option<&Class>) -> Shape {
    match if loader.is_bootstrap() { file.name } else { b"" } {
        b"java/lang/Class" => Shape::Mirror,
        b"java/lang/ClassLoader" => Shape::ClassLoader,
        b"java/lang/ref/SoftReference" => Shape::SoftReference,
        b"java/lang/ref/WeakReference" => Shape::WeakReference,
        b"java/lang/ref/FinalReference" => Shape::FinalReference,
        b"java/lang/ref/PhantomReference" => Shape::PhantomReference,
        _ => superclass.map_or(Shape::Plain, |class| class.shape),
    }
}
