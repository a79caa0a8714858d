//! The objects of `java.lang.reflect` that stand for members. Their `slot` is the member's index in its class.

use crate::classes::initialise::initialise;
use crate::classes::{load, resolve};
use crate::classfile::{Annotations, Attributes, Member, descriptor};
use crate::heap::{self, strings};
use crate::library::{self, KnownClass, KnownField, KnownMethod, Reference, errors};
use crate::model::{Class, Definition, Field, Method, MethodFlags, Obj, known};
use crate::thread::{Handle, Ref, Result, Thread};
use crate::upcalls;

pub fn can_instantiate(class: &Class) -> bool {
    !class.is_abstract() && class != known::classes().class
}

/// An initialised class's instance, unless the class can have none.
pub fn instantiate<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    if class.is_abstract() {
        return Err(t.throw(&errors::INSTANTIATION_EXCEPTION, class.to_string()));
    }
    if class == known::classes().class {
        return Err(t.throw(&errors::ILLEGAL_ACCESS_EXCEPTION, class.to_string()));
    }
    initialise(t, class)?;
    heap::new_object(t, class)
}

/// The class file that reflection shows, which is the latest.
pub fn shown_definition(class: &'static Class) -> Option<&'static Definition> {
    class.definition.as_deref().map(Definition::latest)
}

/// A redefinition keeps the fields in their order.
pub fn declaration_of(field: &Field) -> Option<(&'static Definition, &'static Member<'static>)> {
    let from = shown_definition(field.class)?;
    Some((from, from.file.fields.get(usize::from(field.index))?))
}

/// An attribute's contents as a `byte[]`, with the indexes of the class's reflected pool.
pub fn annotations<'s>(
    t: &mut Thread<'s>,
    from: &'static Definition,
    attributes: Attributes,
    kind: Annotations,
) -> Result<Ref<'s>> {
    let first = from.class.first_definition();
    let pool = &from.file.pool;
    let Some(bytes) = attributes.find(pool, kind.attribute_name()) else { return Ok(None) };
    if std::ptr::eq(from, first) {
        return heap::array_from(t, bytes).map(Some);
    }
    let full = || t.throw(&errors::INTERNAL_ERROR, format!("redefinitions have filled the pool of {}", from.class));
    let bytes = kind.renumber(bytes, |index| first.reflected_index(pool.get(index), index).ok_or_else(full))?;
    heap::array_from(t, &bytes).map(Some)
}

pub fn optional_string<'s>(t: &mut Thread<'s>, text: Option<&[u8]>) -> Result<Ref<'s>> {
    text.map(|text| strings::from_mutf8(t, text)).transpose()
}

pub fn mirror_of_descriptor<'s>(t: &mut Thread<'s>, from: &Class, descriptor: &[u8]) -> Result<Ref<'s>> {
    load::load_descriptor(t, from.loader, descriptor).map(|class| Some(t.mirror(class)))
}

pub fn reflect_field<'s>(t: &mut Thread<'s>, field: &'static Field) -> Result<Handle<'s>> {
    use library::field::*;
    let object = upcalls::allocate(t, &CLASS)?;
    let (from, member) = declaration_of(field).expect("injected fields stay hidden");
    let name = strings::intern_mutf8(t, field.name)?;
    let ty = load::load_field_type(t, field)?;
    let signature = optional_string(t, member.signature(&from.file.pool))?;
    let annotations = annotations(t, from, member.attributes, Annotations::Declaration)?;
    t.set_field(object, &HOLDER, t.mirror(field.class));
    t.set_field(object, &NAME, name);
    t.set_field(object, &TYPE, t.mirror(ty));
    t.set_field(object, &SIGNATURE, signature);
    t.set_field(object, &ANNOTATIONS, annotations);
    t.obj(object).set(&SLOT, field.index.into());
    t.obj(object).set(&MODIFIERS, field.access.into());
    if TRUSTED_FINAL.exists() {
        t.obj(object).set(&TRUSTED_FINAL, field.is_trusted_final());
    }
    Ok(object)
}

/// What `Method` and `Constructor` each declare.
struct Executable {
    class: &'static KnownClass,
    holder: &'static KnownField<Reference>,
    slot: &'static KnownField<i32>,
    modifiers: &'static KnownField<i32>,
    parameter_types: &'static KnownField<Reference>,
    exception_types: &'static KnownField<Reference>,
    signature: &'static KnownField<Reference>,
    annotations: &'static KnownField<Reference>,
    parameter_annotations: &'static KnownField<Reference>,
    accessor: &'static KnownField<Reference>,
    new_native_accessor: &'static KnownMethod,
}

macro_rules! executable {
    ($class:ident, $accessor:ident, $native_accessor:ident) => {
        Executable {
            class: &library::$class::CLASS,
            holder: &library::$class::HOLDER,
            slot: &library::$class::SLOT,
            modifiers: &library::$class::MODIFIERS,
            parameter_types: &library::$class::PARAMETER_TYPES,
            exception_types: &library::$class::EXCEPTION_TYPES,
            signature: &library::$class::SIGNATURE,
            annotations: &library::$class::ANNOTATIONS,
            parameter_annotations: &library::$class::PARAMETER_ANNOTATIONS,
            accessor: &library::$class::$accessor,
            new_native_accessor: &library::$native_accessor::CONSTRUCTOR,
        }
    };
}

static METHOD: Executable = executable!(method, METHOD_ACCESSOR, direct_method_accessor);
static CONSTRUCTOR: Executable = executable!(constructor, CONSTRUCTOR_ACCESSOR, direct_constructor_accessor);

/// A `Method` or a `Constructor`.
pub fn reflect_method<'s>(t: &mut Thread<'s>, method: &'static Method) -> Result<Handle<'s>> {
    let class = method.class;
    let (from, member) = method.current();
    let pool = &from.file.pool;
    let parameters: Vec<&[u8]> = descriptor::parameters(method.descriptor()).collect();
    let parameters =
        upcalls::make_array(t, &library::class::CLASS, parameters, |t, ty| mirror_of_descriptor(t, class, ty))?;
    let exceptions = upcalls::make_array(t, &library::class::CLASS, member.exceptions(pool), |t, index| {
        resolve::class(t, from, index).map(|thrown| Some(t.mirror(thrown)))
    })?;
    let kind = if method.is_constructor() { &CONSTRUCTOR } else { &METHOD };
    let object = upcalls::allocate(t, kind.class)?;
    let signature = optional_string(t, member.signature(pool))?;
    let declared = annotations(t, from, member.attributes, Annotations::Declaration)?;
    let of_parameters = annotations(t, from, member.attributes, Annotations::Parameters)?;
    t.set_field(object, kind.holder, t.mirror(class));
    t.set_field(object, kind.parameter_types, parameters);
    t.set_field(object, kind.exception_types, exceptions);
    t.set_field(object, kind.signature, signature);
    t.set_field(object, kind.annotations, declared);
    t.set_field(object, kind.parameter_annotations, of_parameters);
    t.obj(object).set(kind.slot, method.index().into());
    t.obj(object).set(kind.modifiers, method.access.into());
    if !method.is_constructor() {
        let name = strings::intern_mutf8(t, method.name())?;
        let result = mirror_of_descriptor(t, class, descriptor::result(method.descriptor()))?;
        let default = annotations(t, from, member.attributes, Annotations::Default)?;
        t.set_field(object, &library::method::NAME, name);
        t.set_field(object, &library::method::RETURN_TYPE, result);
        t.set_field(object, &library::method::ANNOTATION_DEFAULT, default);
    }
    if kind.new_native_accessor.exists() && is_called_seldom(method) {
        let accessor = upcalls::construct(t, kind.new_native_accessor, &[object.into()])?;
        t.set_field(object, kind.accessor, accessor);
    }
    Ok(object)
}

/// From JDK 21 on, the first reflective call spins method handles, which loads hundreds of classes. That never pays for
/// the calls by which the library sets itself up: to list an enum's constants, or to make a provider, a resource bundle
/// or a mapped buffer. These get the library's native accessor instead.
fn is_called_seldom(method: &Method) -> bool {
    let class = method.class;
    let is_in = |starts: &[&[u8]]| class.flags.privileged && starts.iter().any(|start| class.name.starts_with(start));
    match method.name() {
        b"values" => method.is_static() && class.superclass.is_some_and(|it| it.is(&library::enumeration::CLASS)),
        b"<init>" => is_in(&library::PROVIDERS) && can_instantiate(class),
        _ => is_in(&library::PLUMBING) && !method.flags().contains(MethodFlags::CALLER_SENSITIVE),
    }
}

fn member<T>(
    t: &Thread,
    object: Obj,
    holder: &KnownField<Reference>,
    slot: &KnownField<i32>,
    all: fn(&'static Class) -> &'static [T],
) -> Result<&'static T> {
    let found = object.get_ref(holder).and_then(|class| all(class.mirrored()).get(object.get(slot) as usize));
    found.ok_or_else(|| t.throw(&errors::INTERNAL_ERROR, "the reflective object stands for no member"))
}

pub fn field_of(t: &Thread, object: Handle) -> Result<&'static Field> {
    member(t, t.obj(object), &library::field::HOLDER, &library::field::SLOT, |class| &class.fields)
}

pub fn method_of(t: &Thread, object: Handle) -> Result<&'static Method> {
    let kind = if t.class_of(object).is(METHOD.class) { &METHOD } else { &CONSTRUCTOR };
    member(t, t.obj(object), kind.holder, kind.slot, |class| class.methods.all())
}
