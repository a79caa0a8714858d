//! `java.lang.Class`.

use super::binding::native;
use super::{constant_pool, loading};
use crate::classes::derive::mirror;
use crate::classes::describe;
use crate::classes::link::link;
use crate::classes::resolve::{self, nests};
use crate::classfile::{Annotations, ClassFile, CpIndex, InnerClass, access as flags};
use crate::heap::{self, strings};
use crate::library::{self, KnownClass, errors, jdk};
use crate::model::{Class, Method, known, lookup};
use crate::options::{Assertions, options};
use crate::services::reflection::{self, annotations, optional_string, shown_definition};
use crate::thread::{Handle, NativeFn, Ref, Result, Thread};
use crate::upcalls;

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
            .is_some_and(|object| lookup::is_subtype(object.class(), class))),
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
                .map_or(44 + i32::from(jdk().feature), |file| i32::from(file.minor) << 16 | i32::from(file.major))
        }),
        "getSuperclass" => {
            query!(|t, class| class.superclass.filter(|_| !class.is_interface()).map(|class| t.mirror(class)))
        }
        "getComponentType" => query!(|t, class| class.component.map(|class| t.mirror(class))),
        "getInterfaces0" => query!(|t, class| upcalls::class_array(t, &class.interfaces)?),
        "getProtectionDomain0" => native!(|t, this: Handle| t.field(this, &library::class::PROTECTION_DOMAIN)),
        "getSigners" => native!(|t, this: Handle| {
            t.field(this, &library::class::SIGNERS).map(|signers| heap::clone(t, signers)).transpose()?
        }),
        "setSigners" => native!(|t, this: Handle, signers: Ref| t.set_field(this, &library::class::SIGNERS, signers)),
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
            upcalls::make_array(t, &library::field::CLASS, shown.collect::<Vec<_>>(), |t, field| {
                reflection::reflect_field(t, field).map(Some)
            })?
        }),
        "getDeclaredMethods0" => query!(|t, class, public_only: bool| {
            executables(t, class, &library::method::CLASS, |method| {
                !method.name().starts_with(b"<") && (!public_only || method.is_public())
            })?
        }),
        "getDeclaredConstructors0" => query!(|t, class, public_only: bool| {
            executables(t, class, &library::constructor::CLASS, |method| {
                method.is_constructor() && (!public_only || method.is_public())
            })?
        }),
        "getDeclaredClasses0" => query!(|t, class| member_classes(t, class)?),
        "getDeclaringClass0" => query!(|t, class| declaring_class(t, class)?.map(|outer| t.mirror(outer))),
        "getSimpleBinaryName0" => query!(|t, class| interned(t, own_entry(class).and_then(|entry| entry.name))?),
        "getEnclosingMethod0" => query!(|t, class| enclosing_method(t, class)?),
        "getRecordComponents0" => query!(|t, class| record_components(t, class)?),
        "getNestHost0" => query!(|t, class| nests::nest_host(t, class).map(|host| t.mirror(host))?),
        "getNestMembers0" => query!(|t, class| {
            let host = nests::nest_host(t, class)?;
            let mut members = vec![host];
            for member in resolvable(t, host, host.file().map(|file| file.nest_members()).unwrap_or_default())? {
                if nests::nest_host(t, member)? == host {
                    members.push(member);
                }
            }
            upcalls::class_array(t, &members)?
        }),
        "getPermittedSubclasses0" => query!(|t, class| {
            let permitted = class.file().and_then(|file| file.permitted_subclasses());
            permitted
                .map(|indexes| resolvable(t, class, indexes).and_then(|classes| upcalls::class_array(t, &classes)))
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
pub fn name<'s>(t: &mut Thread<'s>, class: &Class) -> Result<Handle<'s>> {
    if let Some(name) = t.field(t.mirror(class), &library::class::NAME) {
        return Ok(name);
    }
    let name = strings::intern_mutf8(t, &class.binary_name())?;
    t.set_field(t.mirror(class), &library::class::NAME, name);
    Ok(name)
}

pub fn interned<'s>(t: &mut Thread<'s>, text: Option<&[u8]>) -> Result<Ref<'s>> {
    text.map(|text| strings::intern_mutf8(t, text)).transpose()
}

fn shown_file(class: &'static Class) -> Option<&'static ClassFile<'static>> {
    shown_definition(class).map(|definition| &definition.file)
}

fn class_annotations<'s>(t: &mut Thread<'s>, class: &'static Class, kind: Annotations) -> Result<Ref<'s>> {
    shown_definition(class).map_or(Ok(None), |from| annotations(t, from, from.file.attributes, kind))
}

fn executables<'s>(
    t: &mut Thread<'s>,
    class: &'static Class,
    element: &KnownClass,
    shown: impl Fn(&&Method) -> bool,
) -> Result<Handle<'s>> {
    link(t, class)?;
    let methods: Vec<&Method> = class.methods.all().iter().filter(shown).collect();
    upcalls::make_array(t, element, methods, |t, method| reflection::reflect_method(t, method).map(Some))
}

/// The classes among these that can be resolved.
fn resolvable(t: &mut Thread, from: &'static Class, indexes: Vec<CpIndex>) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for index in indexes {
        classes.extend(resolve::class_if_resolvable(t, from.first_definition(), index)?);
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
    let disagreement = || {
        t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("{outer} and {inner} disagree on InnerClasses attribute"))
    };
    shown_file(outer).filter(|file| lists(file)).map(drop).ok_or_else(disagreement)
}

fn declaring_class(t: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(index) = own_entry(class).and_then(|entry| entry.outer) else { return Ok(None) };
    let outer = resolve::class(t, class.first_definition().latest(), index)?;
    check_membership(t, outer, class).map(|()| Some(outer))
}

fn member_classes<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    let mut members = Vec::new();
    if let Some(file) = shown_file(class) {
        let is_member =
            |entry: &InnerClass| entry.outer.and_then(|outer| file.pool.class_name(outer)) == Some(&class.name);
        for entry in file.inner_classes().into_iter().filter(is_member) {
            members.push(resolve::class(t, class.first_definition().latest(), entry.inner)?);
        }
    }
    upcalls::class_array(t, &members)
}

fn enclosing_method<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Ref<'s>> {
    let Some(enclosing) = shown_file(class).and_then(|file| file.enclosing_method()) else { return Ok(None) };
    let (outer, (name, descriptor)) =
        (resolve::class(t, class.first_definition().latest(), enclosing.class)?, enclosing.method.unzip());
    let parts = [Some(t.mirror(outer)), optional_string(t, name)?, optional_string(t, descriptor)?];
    upcalls::array_of(t, &library::object::CLASS, parts).map(Some)
}

fn record_components<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Ref<'s>> {
    let Some((from, components)) = shown_definition(class).and_then(|it| Some((it, it.file.record_components()?)))
    else {
        return Ok(None);
    };
    let array = upcalls::make_array(t, &library::record_component::CLASS, components, |t, component| {
        let accessor = class.declared_method(component.name, &[b"()", component.descriptor].concat());
        let object = upcalls::allocate(t, &library::record_component::CLASS)?;
        t.set_field(object, &library::record_component::HOLDER, t.mirror(class));
        let name = strings::intern_mutf8(t, component.name)?;
        t.set_field(object, &library::record_component::NAME, name);
        let ty = reflection::mirror_of_descriptor(t, class, component.descriptor)?;
        t.set_field(object, &library::record_component::TYPE, ty);
        let accessor = accessor.map(|method| reflection::reflect_method(t, method)).transpose()?;
        t.set_field(object, &library::record_component::ACCESSOR, accessor);
        let signature = interned(t, component.signature(&from.file.pool))?;
        t.set_field(object, &library::record_component::SIGNATURE, signature);
        let declared = annotations(t, from, component.attributes, Annotations::Declaration)?;
        t.set_field(object, &library::record_component::ANNOTATIONS, declared);
        let type_annotations = annotations(t, from, component.attributes, Annotations::Types)?;
        t.set_field(object, &library::record_component::TYPE_ANNOTATIONS, type_annotations);
        Ok(Some(object))
    });
    array.map(Some)
}

/// An option for the class beats one for its innermost package, which beats the default. Later options win.
fn wants_assertions(class: &Class) -> bool {
    let (name, package) = (class.to_string(), describe::dotted(class.package()));
    let within = |outer: &str| {
        package.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || !outer.is_empty() && rest.starts_with('.'))
    };
    let ranked = options().assertions.iter().filter_map(|option| match option {
        Assertions::Class(named, on) if *named == name => Some((usize::MAX, *on)),
        Assertions::Package(named, on) if within(named) => Some((named.len() + 1, *on)),
        Assertions::System(on) if class.loader.is_bootstrap() => Some((0, *on)),
        Assertions::User(on) if !class.loader.is_bootstrap() => Some((0, *on)),
        _ => None,
    });
    ranked.max_by_key(|(rank, _)| *rank).is_some_and(|(_, on)| on)
}
