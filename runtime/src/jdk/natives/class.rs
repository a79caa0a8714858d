//! `java.lang.Class`.

use super::binding::{Native, native};
use super::constant_pool;
use crate::classes::derive::mirror;
use crate::classes::link::link;
use crate::classes::resolve::{self, nests};
use crate::classfile::{Annotations, ClassFile, CpIndex, InnerClass, access as flags};
use crate::heap::{self, strings};
use crate::library::{self, KnownClass, errors, jdk};
use crate::model::{Class, Method, known, lookup};
use crate::services::reflection::{self, annotations, optional_string, shown_definition};
use crate::thread::{Handle, Ref, Result, Thread};
use crate::upcalls;

/// As `native!`, with the receiver as the class that it mirrors.
macro_rules! query {
    ($($module:ident::$entry:ident)|+, |$t:tt, $class:ident $(, $name:tt: $type:ty)*| $body:expr) => {
        native!($($module::$entry)|+, |t, this: Handle $(, $name: $type)*| {
            let $class = t.mirrored(this);
            let $t = t;
            $body
        })
    };
}

/// A class file's major version exceeds that of its JDK by this.
const MAJOR_OVER_FEATURE: i32 = 44;

pub static NATIVES: &[Native] = &[
    native!(class::GET_PRIMITIVE_CLASS, |t, name: Handle| {
        let name = strings::to_mutf8(t.obj(name));
        known::classes().primitives.iter().find(|class| *class.name == *name).map(|class| t.mirror(class))
    }),
    query!(class::IS_INSTANCE, |t, class, object: Ref| {
        t.get(object).is_some_and(|object| lookup::is_subtype(object.class(), class))
    }),
    query!(class::IS_ASSIGNABLE_FROM, |t, class, other: Handle| t.mirrored(other).is_subtype_of(class)),
    query!(class::IS_INTERFACE, |_, class| class.is_interface()),
    query!(class::IS_ARRAY, |_, class| class.is_array()),
    query!(class::IS_PRIMITIVE, |_, class| class.is_primitive()),
    query!(class::IS_HIDDEN, |_, class| class.flags.hidden),
    query!(class::IS_RECORD, |_, class| class.file().is_some_and(|file| file.record_components().is_some())),
    query!(class::GET_NAME | class::INIT_CLASS_NAME, |t, class| self::name(t, class)?),
    query!(class::GET_MODIFIERS, |_, class| mirror::modifiers(class)),
    query!(class::GET_CLASS_ACCESS_FLAGS_RAW, |_, class| access_flags(class)),
    query!(class::GET_CLASS_FILE_VERSION, |_, class| {
        class.file().map_or(MAJOR_OVER_FEATURE + i32::from(jdk().feature), |file| {
            i32::from(file.minor) << 16 | i32::from(file.major)
        })
    }),
    query!(class::GET_SUPERCLASS, |t, class| {
        class.superclass.filter(|_| !class.is_interface()).map(|class| t.mirror(class))
    }),
    query!(class::GET_COMPONENT_TYPE, |t, class| class.component.map(|class| t.mirror(class))),
    query!(class::GET_INTERFACES, |t, class| upcalls::class_array(t, &class.interfaces)?),
    native!(class::GET_PROTECTION_DOMAIN, |t, this: Handle| t.field(this, &library::class::PROTECTION_DOMAIN)),
    native!(class::GET_SIGNERS, |t, this: Handle| {
        t.field(this, &library::class::SIGNERS).map(|signers| heap::clone(t, signers)).transpose()?
    }),
    native!(class::SET_SIGNERS, |t, this: Handle, signers: Ref| t.set_field(this, &library::class::SIGNERS, signers)),
    query!(class::GET_GENERIC_SIGNATURE, |t, class| {
        optional_string(t, shown_file(class).and_then(|file| file.signature()))?
    }),
    query!(class::GET_RAW_ANNOTATIONS, |t, class| class_annotations(t, class, Annotations::Declaration)?),
    query!(class::GET_RAW_TYPE_ANNOTATIONS, |t, class| class_annotations(t, class, Annotations::Types)?),
    query!(class::GET_CONSTANT_POOL, |t, class| class.file().map(|_| constant_pool::reflect(t, class)).transpose()?),
    query!(class::GET_DECLARED_FIELDS, |t, class, public_only: bool| {
        link(t, class)?;
        let shown =
            class.fields.iter().filter(|field| !field.injected && (!public_only || field.access & flags::PUBLIC != 0));
        upcalls::make_array(t, &library::field::CLASS, shown.collect::<Vec<_>>(), |t, field| {
            reflection::reflect_field(t, field).map(Some)
        })?
    }),
    query!(class::GET_DECLARED_METHODS, |t, class, public_only: bool| {
        executables(t, class, &library::method::CLASS, |method| {
            !method.name().starts_with(b"<") && (!public_only || method.is_public())
        })?
    }),
    query!(class::GET_DECLARED_CONSTRUCTORS, |t, class, public_only: bool| {
        executables(t, class, &library::constructor::CLASS, |method| {
            method.is_constructor() && (!public_only || method.is_public())
        })?
    }),
    query!(class::GET_DECLARED_CLASSES, |t, class| member_classes(t, class)?),
    query!(class::GET_DECLARING_CLASS, |t, class| declaring_class(t, class)?.map(|outer| t.mirror(outer))),
    query!(class::GET_SIMPLE_BINARY_NAME, |t, class| interned(t, own_entry(class).and_then(|entry| entry.name))?),
    query!(class::GET_ENCLOSING_METHOD, |t, class| enclosing_method(t, class)?),
    query!(class::GET_RECORD_COMPONENTS, |t, class| record_components(t, class)?),
    query!(class::GET_NEST_HOST, |t, class| nests::nest_host(t, class).map(|host| t.mirror(host))?),
    query!(class::GET_NEST_MEMBERS, |t, class| {
        let members = nests::nest_members(t, class)?;
        upcalls::class_array(t, &members)?
    }),
    query!(class::GET_PERMITTED_SUBCLASSES, |t, class| permitted_subclasses(t, class)?),
];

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
        if let Some(class) = resolve::class_if_resolvable(t, from.first_definition(), index)? {
            classes.push(class);
        }
    }
    Ok(classes)
}

fn permitted_subclasses<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Ref<'s>> {
    let Some(indexes) = class.file().and_then(|file| file.permitted_subclasses()) else { return Ok(None) };
    let classes = resolvable(t, class, indexes)?;
    upcalls::class_array(t, &classes).map(Some)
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
    if shown_file(outer).is_some_and(lists) {
        return Ok(());
    }
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("{outer} and {inner} disagree on InnerClasses attribute")))
}

fn declaring_class(t: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(index) = own_entry(class).and_then(|entry| entry.outer) else { return Ok(None) };
    let outer = resolve::class(t, class.first_definition().latest(), index)?;
    check_membership(t, outer, class)?;
    Ok(Some(outer))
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
    let outer = resolve::class(t, class.first_definition().latest(), enclosing.class)?;
    let (name, descriptor) = enclosing.method.unzip();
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
