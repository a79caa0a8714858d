//! `java.lang.Class`.

use super::{constant_pool, loading, native};
use crate::classfile::{Annotations, ClassFile, CpIndex, InnerClass, access as flags, mutf8};
use crate::heap::strings;
use crate::jni::Ref;
use crate::lifecycle::reflection::{self, annotations, optional_string, shown_definition};
use crate::lifecycle::{access, library, link, mirror, resolve, select};
use crate::model::{Class, Method, known};
use crate::options::Assertions;
use crate::thread::{Handle, NativeFn, Result, Thread};
use crate::{field, set_fields};

const CLASS: &str = "java/lang/Class";

/// As `native!`, with the receiver as the class that it mirrors.
macro_rules! query {
    (|$t:tt, $class:ident $(, $name:tt: $type:ty)*| $body:expr) => {
        native!(|t, this: Handle $(, $name: $type)*| {
            let $class = t.mirrored(this);
            let $t = t;
            $body
        })
    };
}

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "forName0" => {
            native!(|t, name: Handle, initialise: bool, loader: Ref| loading::for_name(t, name, initialise, loader)?)
        }
        "getPrimitiveClass" => native!(|t, name: Handle| {
            let name = strings::to_mutf8(t.obj(name));
            known::classes().primitives.iter().find(|class| *class.name == *name).map(|class| t.mirror(class))
        }),
        "isInstance" => query!(|t, class, object: Ref| t
            .get(object)
            .is_some_and(|object| select::is_subtype(object.class(), class))),
        "isAssignableFrom" => query!(|t, class, other: Handle| t.mirrored(other).is_subtype_of(class)),
        "isInterface" => query!(|_, class| class.is_interface()),
        "isArray" => query!(|_, class| class.is_array()),
        "isPrimitive" => query!(|_, class| class.is_primitive()),
        "isHidden" => query!(|_, class| class.flags.hidden),
        "isRecord0" => query!(|_, class| class.file().is_some_and(|file| file.record_components().is_some())),
        "getName0" | "initClassName" => query!(|t, class| self::name(t, class)?),
        "getModifiers" => query!(|_, class| mirror::modifiers(class)),
        "getClassAccessFlagsRaw0" => query!(|_, class| access_flags(class)),
        "getClassFileVersion0" => query!(|_, class| {
            class
                .file()
                .map_or(44 + i32::from(known::jdk()), |file| i32::from(file.minor) << 16 | i32::from(file.major))
        }),
        "getSuperclass" => {
            query!(|t, class| class.superclass.filter(|_| !class.is_interface()).map(|class| t.mirror(class)))
        }
        "getComponentType" => query!(|t, class| class.component.map(|class| t.mirror(class))),
        "getInterfaces0" => query!(|t, class| library::class_array(t, &class.interfaces)?),
        "getProtectionDomain0" => native!(|t, this: Handle| t.field(this, field!(CLASS, "protectionDomain"))),
        "getSigners" => native!(|t, this: Handle| {
            t.field(this, field!(CLASS, "signers")).map(|signers| crate::heap::clone(t, signers)).transpose()?
        }),
        "setSigners" => native!(|t, this: Handle, signers: Ref| t.set_field(this, field!(CLASS, "signers"), signers)),
        "getGenericSignature0" => {
            query!(|t, class| optional_string(t, shown_file(class).and_then(|file| file.signature()))?)
        }
        "getRawAnnotations" => query!(|t, class| class_annotations(t, class, Annotations::Declaration)?),
        "getRawTypeAnnotations" => query!(|t, class| class_annotations(t, class, Annotations::Types)?),
        "getConstantPool" => query!(|t, class| class.file().map(|_| constant_pool::reflect(t, class)).transpose()?),
        "getDeclaredFields0" => query!(|t, class, public_only: bool| {
            link(t, class)?;
            let shown = class
                .fields
                .iter()
                .filter(|field| !field.injected && (!public_only || field.access & flags::PUBLIC != 0));
            library::array_of(t, reflection::FIELD, shown.collect::<Vec<_>>(), |t, field| {
                reflection::reflect_field(t, field).map(Some)
            })?
        }),
        "getDeclaredMethods0" => query!(|t, class, public_only: bool| {
            executables(t, class, reflection::METHOD, |method| {
                !method.name().starts_with(b"<") && (!public_only || method.is_public())
            })?
        }),
        "getDeclaredConstructors0" => query!(|t, class, public_only: bool| {
            executables(t, class, reflection::CONSTRUCTOR, |method| {
                method.is_constructor() && (!public_only || method.is_public())
            })?
        }),
        "getDeclaredClasses0" => query!(|t, class| member_classes(t, class)?),
        "getDeclaringClass0" => query!(|t, class| declaring_class(t, class)?.map(|outer| t.mirror(outer))),
        "getSimpleBinaryName0" => query!(|t, class| interned(t, own_entry(class).and_then(|entry| entry.name))?),
        "getEnclosingMethod0" => query!(|t, class| enclosing_method(t, class)?),
        "getRecordComponents0" => query!(|t, class| record_components(t, class)?),
        "getNestHost0" => query!(|t, class| access::nest_host(t, class).map(|host| t.mirror(host))?),
        "getNestMembers0" => query!(|t, class| {
            let host = access::nest_host(t, class)?;
            let mut members = vec![host];
            for member in resolvable(t, host, host.file().map(|file| file.nest_members()).unwrap_or_default())? {
                members.extend((access::nest_host(t, member)? == host).then_some(member));
            }
            library::class_array(t, &members)?
        }),
        "getPermittedSubclasses0" => query!(|t, class| {
            let permitted = class.file().and_then(|file| file.permitted_subclasses());
            permitted
                .map(|indexes| resolvable(t, class, indexes).and_then(|classes| library::class_array(t, &classes)))
                .transpose()?
        }),
        "desiredAssertionStatus0" => query!(|_, class| wants_assertions(class)),
        _ => return None,
    })
}

pub fn access_flags(class: &Class) -> u16 {
    if class.is_array() { 0 } else { class.access }
}

/// `Class.getName`, which the mirror keeps.
pub fn name(t: &mut Thread, class: &Class) -> Result<Handle> {
    if let Some(name) = t.field(t.mirror(class), field!(CLASS, "name")) {
        return Ok(name);
    }
    let name = strings::intern_mutf8(t, &class.binary_name())?;
    t.set_field(t.mirror(class), field!(CLASS, "name"), name);
    Ok(name)
}

fn interned(t: &mut Thread, text: Option<&[u8]>) -> Result<Ref> {
    text.map(|text| strings::intern_mutf8(t, text)).transpose()
}

fn shown_file(class: &'static Class) -> Option<&'static ClassFile<'static>> {
    shown_definition(class).map(|definition| &definition.file)
}

fn class_annotations(t: &mut Thread, class: &'static Class, kind: Annotations) -> Result<Ref> {
    shown_definition(class).map_or(Ok(None), |from| annotations(t, from, from.file.attributes, kind))
}

fn executables(
    t: &mut Thread,
    class: &'static Class,
    element: &str,
    shown: impl Fn(&&Method) -> bool,
) -> Result<Handle> {
    link(t, class)?;
    let methods: Vec<&Method> = class.methods.all().iter().filter(shown).collect();
    library::array_of(t, element, methods, |t, method| reflection::reflect_method(t, method).map(Some))
}

/// The classes among these that can be resolved.
fn resolvable(t: &mut Thread, from: &'static Class, indexes: Vec<CpIndex>) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for index in indexes {
        match resolve::class(t, resolve::definition(from), index).map_err(|throw| t.catch(throw)) {
            Ok(class) => classes.push(class),
            Err(error) if library::is_instance(t, error, "java/lang/VirtualMachineError") => {
                return Err(t.rethrow(error));
            }
            Err(_) => {}
        }
    }
    Ok(classes)
}

fn own_entry(class: &'static Class) -> Option<InnerClass<'static>> {
    let file = shown_file(class)?;
    file.inner_classes().into_iter().find(|entry| file.pool.class_name(entry.inner) == Some(&class.name))
}

fn check_membership(t: &Thread, outer: &'static Class, inner: &Class) -> Result<()> {
    let lists = |file: &ClassFile| {
        let names = |index: Option<CpIndex>, class: &Class| {
            index.and_then(|index| file.pool.class_name(index)) == Some(&class.name)
        };
        file.inner_classes().iter().any(|entry| names(Some(entry.inner), inner) && names(entry.outer, outer))
    };
    let disagreement =
        || t.throw(resolve::INCOMPATIBLE, format!("{outer} and {inner} disagree on InnerClasses attribute"));
    shown_file(outer).filter(|file| lists(file)).map(drop).ok_or_else(disagreement)
}

fn declaring_class(t: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(index) = own_entry(class).and_then(|entry| entry.outer) else { return Ok(None) };
    let outer = resolve::class(t, resolve::definition(class).latest(), index)?;
    check_membership(t, outer, class).map(|()| Some(outer))
}

fn member_classes(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let mut members = Vec::new();
    if let Some(file) = shown_file(class) {
        let is_member =
            |entry: &InnerClass| entry.outer.and_then(|outer| file.pool.class_name(outer)) == Some(&class.name);
        for entry in file.inner_classes().into_iter().filter(is_member) {
            members.push(resolve::class(t, resolve::definition(class).latest(), entry.inner)?);
        }
    }
    library::class_array(t, &members)
}

fn enclosing_method(t: &mut Thread, class: &'static Class) -> Result<Ref> {
    let Some(enclosing) = shown_file(class).and_then(|file| file.enclosing_method()) else { return Ok(None) };
    let (outer, (name, descriptor)) =
        (resolve::class(t, resolve::definition(class).latest(), enclosing.class)?, enclosing.method.unzip());
    let parts = [Some(t.mirror(outer)), optional_string(t, name)?, optional_string(t, descriptor)?];
    library::array_of(t, "java/lang/Object", parts, |_, part| Ok(part)).map(Some)
}

fn record_components(t: &mut Thread, class: &'static Class) -> Result<Ref> {
    const COMPONENT: &str = "java/lang/reflect/RecordComponent";
    let Some((from, components)) = shown_definition(class).and_then(|it| Some((it, it.file.record_components()?)))
    else {
        return Ok(None);
    };
    let array = library::array_of(t, COMPONENT, components, |t, component| {
        let accessor = class.declared_method(component.name, &[b"()", component.descriptor].concat());
        let object = library::allocate(t, COMPONENT)?;
        set_fields!(t, object: COMPONENT, {
            clazz: t.mirror(class),
            name: strings::intern_mutf8(t, component.name)?,
            type: reflection::mirror_of_descriptor(t, class, component.descriptor)?,
            accessor: accessor.map(|method| reflection::reflect_method(t, method)).transpose()?,
            signature: interned(t, component.signature(&from.file.pool))?,
            annotations: annotations(t, from, component.attributes, Annotations::Declaration)?,
            typeAnnotations: annotations(t, from, component.attributes, Annotations::Types)?,
        });
        Ok(Some(object))
    });
    array.map(Some)
}

/// An option for the class beats one for its innermost package, which beats the default. Later options win.
fn wants_assertions(class: &Class) -> bool {
    let (name, package) = (class.to_string(), mutf8::to_string(class.package()).replace('/', "."));
    let within = |outer: &str| {
        package.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || !outer.is_empty() && rest.starts_with('.'))
    };
    let ranked = known::options().assertions.iter().filter_map(|option| match option {
        Assertions::Class(named, on) if *named == name => Some((usize::MAX, *on)),
        Assertions::Package(named, on) if within(named) => Some((named.len() + 1, *on)),
        Assertions::System(on) if class.loader.is_bootstrap() => Some((0, *on)),
        Assertions::User(on) if !class.loader.is_bootstrap() => Some((0, *on)),
        _ => None,
    });
    ranked.max_by_key(|(rank, _)| *rank).is_some_and(|(_, on)| on)
}
