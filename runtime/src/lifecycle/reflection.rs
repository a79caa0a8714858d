//! The objects of `java.lang.reflect` that stand for members. Their `slot` is the member's index in its class.

use super::{initialise, library, load, resolve};
use crate::classfile::{Annotations, Attributes, Member, descriptor};
use crate::field;
use crate::heap::{self, strings};
use crate::model::{Class, Definition, Field, Method, MethodFlags, Offset, known};
use crate::thread::{Handle, Result, Thread};

pub const FIELD: &str = "java/lang/reflect/Field";
pub const METHOD: &str = "java/lang/reflect/Method";
pub const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";

/// Sets reference fields of a library object by name.
#[macro_export]
macro_rules! set_fields {
    ($t:ident, $object:ident: $class:expr, { $($name:ident: $value:expr),* $(,)? }) => {$(
        let value = $value;
        $t.set_field($object, $crate::field!($class, stringify!($name)), value);
    )*};
}

pub fn can_instantiate(class: &Class) -> bool {
    !class.is_abstract() && class != known::classes().class
}

/// An initialised class's instance, unless the class can have none.
pub fn instantiate(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    if class.is_abstract() {
        return Err(t.throw("java/lang/InstantiationException", class.to_string()));
    }
    if class == known::classes().class {
        return Err(t.throw("java/lang/IllegalAccessException", class.to_string()));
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
pub fn annotations(
    t: &mut Thread,
    from: &'static Definition,
    attributes: Attributes,
    kind: Annotations,
) -> Result<Option<Handle>> {
    let (first, pool) = (resolve::definition(from.class), &from.file.pool);
    let Some(bytes) = attributes.find(pool, kind.attribute_name()) else { return Ok(None) };
    if std::ptr::eq(from, first) {
        return heap::array_from(t, bytes).map(Some);
    }
    let full = || t.throw("java/lang/InternalError", format!("redefinitions have filled the pool of {}", from.class));
    let bytes = kind.renumber(bytes, |index| first.reflected_index(pool.get(index), index).ok_or_else(full))?;
    heap::array_from(t, &bytes).map(Some)
}

pub fn optional_string(t: &mut Thread, text: Option<&[u8]>) -> Result<Option<Handle>> {
    text.map(|text| strings::from_mutf8(t, text)).transpose()
}

pub fn mirror_of_descriptor(t: &mut Thread, from: &Class, descriptor: &[u8]) -> Result<Option<Handle>> {
    load::load_descriptor(t, from.loader, descriptor).map(|class| Some(t.mirror(class)))
}

pub fn reflect_field(t: &mut Thread, field: &'static Field) -> Result<Handle> {
    let (object, class) = (library::allocate(t, FIELD)?, field.class);
    let (from, member) = declaration_of(field).expect("injected fields stay hidden");
    set_fields!(t, object: FIELD, {
        clazz: t.mirror(class),
        name: strings::intern_mutf8(t, field.name)?,
        type: load::load_field_type(t, field).map(|class| t.mirror(class))?,
        signature: optional_string(t, member.signature(&from.file.pool))?,
        annotations: annotations(t, from, member.attributes, Annotations::Declaration)?,
    });
    t.obj(object).set(field!(FIELD, "slot"), i32::from(field.index));
    t.obj(object).set(field!(FIELD, "modifiers"), i32::from(field.access));
    if known::jdk() > 8 {
        t.obj(object).set(field!(FIELD, "trustedFinal"), u8::from(field.is_trusted_final()));
    }
    Ok(object)
}

/// A `Method` or a `Constructor`.
pub fn reflect_method(t: &mut Thread, method: &'static Method) -> Result<Handle> {
    let (class, (from, member)) = (method.class, method.current());
    let pool = &from.file.pool;
    let parameters: Vec<&[u8]> = descriptor::parameters(method.descriptor()).collect();
    let parameters = library::array_of(t, "java/lang/Class", parameters, |t, ty| mirror_of_descriptor(t, class, ty))?;
    let exceptions = library::array_of(t, "java/lang/Class", member.exceptions(pool), |t, index| {
        resolve::class(t, from, index).map(|thrown| Some(t.mirror(thrown)))
    })?;
    macro_rules! executable {
        ($class:expr) => {{
            let object = library::allocate(t, $class)?;
            set_fields!(t, object: $class, {
                clazz: t.mirror(class),
                parameterTypes: parameters,
                exceptionTypes: exceptions,
                signature: optional_string(t, member.signature(pool))?,
                annotations: annotations(t, from, member.attributes, Annotations::Declaration)?,
                parameterAnnotations: annotations(t, from, member.attributes, Annotations::Parameters)?,
            });
            t.obj(object).set(field!($class, "slot"), i32::from(method.index));
            t.obj(object).set(field!($class, "modifiers"), i32::from(method.access));
            object
        }};
    }
    if method.is_constructor() {
        let object = executable!(CONSTRUCTOR);
        if is_called_seldom(method) {
            let accessor = native_accessor(t, "Constructor", object)?;
            set_fields!(t, object: CONSTRUCTOR, { constructorAccessor: accessor });
        }
        return Ok(object);
    }
    let object = executable!(METHOD);
    set_fields!(t, object: METHOD, {
        name: strings::intern_mutf8(t, method.name())?,
        returnType: mirror_of_descriptor(t, class, descriptor::result(method.descriptor()))?,
        annotationDefault: annotations(t, from, member.attributes, Annotations::Default)?,
    });
    if is_called_seldom(method) {
        let accessor = native_accessor(t, "Method", object)?;
        set_fields!(t, object: METHOD, { methodAccessor: accessor });
    }
    Ok(object)
}

/// From JDK 21 on, the first reflective call spins method handles, which loads hundreds of classes. That never pays for
/// the calls by which the library sets itself up: to list an enum's constants, or to make a provider, a resource bundle
/// or a mapped buffer. These get the library's native accessor instead.
fn is_called_seldom(method: &Method) -> bool {
    const PLUMBING: [&[u8]; 3] = [b"sun/util/", b"sun/text/", b"sun/nio/"];
    const PROVIDERS: [&[u8]; 5] = [b"sun/", b"com/sun/", b"jdk/internal/", b"java/nio/Direct", b"java/util/logging/"];
    let class = method.class;
    let is_in = |starts: &[&[u8]]| class.flags.privileged && starts.iter().any(|start| class.name.starts_with(start));
    known::jdk() >= 21
        && match method.name() {
            b"values" => method.is_static() && class.superclass.is_some_and(|it| *it.name == *b"java/lang/Enum"),
            b"<init>" => is_in(&PROVIDERS) && can_instantiate(class),
            _ => is_in(&PLUMBING) && !method.flags().has(MethodFlags::CALLER_SENSITIVE),
        }
}

/// `kind` is `Method` or `Constructor`.
fn native_accessor(t: &mut Thread, kind: &str, executable: Handle) -> Result<Handle> {
    let class = format!("jdk/internal/reflect/Direct{kind}HandleAccessor$NativeAccessor");
    library::construct(t, &class, &format!("(Ljava/lang/reflect/{kind};)V"), &[executable.into()])
}

fn member<T>(
    t: &Thread,
    object: Handle,
    at: (Offset, Offset),
    all: fn(&'static Class) -> &'static [T],
) -> Result<&'static T> {
    let (class, slot) = (t.obj(object).get_ref(at.0), t.obj(object).get::<i32>(at.1));
    let found = class.and_then(|class| all(class.mirrored()).get(slot as usize));
    found.ok_or_else(|| t.throw("java/lang/InternalError", "the reflective object stands for no member"))
}

pub fn field_of(t: &Thread, object: Handle) -> Result<&'static Field> {
    member(t, object, (field!(FIELD, "clazz"), field!(FIELD, "slot")), |class| &class.fields)
}

pub fn method_of(t: &Thread, object: Handle) -> Result<&'static Method> {
    let at = match *t.class_of(object).name == *METHOD.as_bytes() {
        true => (field!(METHOD, "clazz"), field!(METHOD, "slot")),
        false => (field!(CONSTRUCTOR, "clazz"), field!(CONSTRUCTOR, "slot")),
    };
    member(t, object, at, |class| class.methods.all())
}
