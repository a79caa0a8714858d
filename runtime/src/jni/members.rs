//! The JNI functions for fields and methods. An id is the member's address.

use super::boundary::{Buffer, Env, JObject, Returned, Text, enter, from_bits, strong};
use super::general::class;
use super::table::{Table, entries, index};
use crate::arch::c::{VaList, variadic};
use crate::classes::change::static_finals;
use crate::classes::initialise::initialise;
use crate::classes::select;
use crate::classfile::{BasicType, mutf8};
use crate::library::{errors, jdk};
use crate::model::{Field, Method, Variable, lookup};
use crate::services::reflection;
use crate::thread::call::JavaType;
use crate::thread::notices::Notice;
use crate::thread::{Result, Thread, Value};
use smallvec::SmallVec;

/// A type that C code gets from a field or a call.
trait Typed: Returned + JavaType<'static> {
    fn from_value(t: &Thread, value: Value<'static>) -> Self;
}

macro_rules! typed {
    ($($type:ty),*) => {$(
        impl Typed for $type {
            fn from_value(t: &Thread, value: Value<'static>) -> Self {
                // SAFETY: the slot holds a primitive.
                unsafe { Self::from_word(&value.bits(t)) }.unwrap_or(Self::ON_FAILURE)
            }
        }
    )*};
}
typed!((), u8, i8, u16, i16, i32, i64, f32, f64);

impl Typed for JObject {
    fn from_value(_: &Thread, value: Value<'static>) -> Self {
        value.reference()
    }
}

/// The arguments of a call, as C passes them.
trait Source {
    /// The bits of a `jvalue`.
    fn next(&mut self, ty: BasicType) -> u64;
}

impl Source for &mut VaList {
    fn next(&mut self, ty: BasicType) -> u64 {
        // SAFETY: C code passes the arguments that the method's descriptor lists.
        unsafe {
            match ty {
                BasicType::Float => (f64::from_bits(self.next_float()) as f32).to_bits().into(),
                BasicType::Double => self.next_float(),
                _ => self.next_integer(),
            }
        }
    }
}

impl Source for Buffer<u64> {
    fn next(&mut self, _: BasicType) -> u64 {
        let bits = self.slice(1)[0];
        self.0 = self.0.wrapping_add(1);
        bits
    }
}

fn invoke<R: Typed>(
    t: &mut Thread<'static>,
    method: &'static Method,
    receiver: JObject,
    mut source: impl Source,
) -> Result<R> {
    // As on `java`, a static method may be called as an instance method is.
    let receiver = receiver.filter(|_| !method.is_static());
    let mut values: SmallVec<[Value; 8]> = receiver.into_iter().map(Value::from).collect();
    for ty in method.argument_types().skip(values.len()) {
        let bits = source.next(ty);
        values.push(match ty {
            // SAFETY: the argument is a `jobject`.
            BasicType::Reference => Value::Ref(unsafe { from_bits(bits) }),
            _ => Value::Bits(Value::from_c(ty, bits)),
        });
    }
    let result = t.call(method, &values)?;
    Ok(R::from_value(t, result))
}

extern "C" fn call_virtual<R: Typed, S: Source>(env: Env, object: JObject, method: &'static Method, source: S) -> R {
    enter(env, |t| {
        let object = strong(t, object)?;
        let selected = if method.is_static() { method } else { select::select(t, t.class_of(object), method)? };
        invoke(t, selected, Some(object), source)
    })
}

extern "C" fn call_exact<R: Typed, S: Source>(
    env: Env,
    object: JObject,
    _: JObject,
    method: &'static Method,
    source: S,
) -> R {
    enter(env, |t| invoke(t, method, Some(strong(t, object)?), source))
}

extern "C" fn call_static<R: Typed, S: Source>(env: Env, _: JObject, method: &'static Method, source: S) -> R {
    enter(env, |t| invoke(t, method, None, source))
}

extern "C" fn new_object<S: Source>(env: Env, mirror: JObject, constructor: &'static Method, source: S) -> JObject {
    enter(env, |t| {
        let object = Some(reflection::instantiate(t, class(t, mirror)?)?);
        invoke::<()>(t, constructor, object, source).map(|()| object)
    })
}

extern "C" fn get_method_id<const STATIC: bool>(env: Env, mirror: JObject, name: Text, descriptor: Text) -> usize {
    enter(env, |t| {
        let class = class(t, mirror)?;
        let name = name.bytes().unwrap_or(b"<init>");
        let descriptor = descriptor.bytes().unwrap_or_default();
        initialise(t, class)?;
        let fits =
            |method: &&Method| method.is_static() == STATIC && (!name.starts_with(b"<") || method.class == class);
        let method = lookup::method(class, name, descriptor).filter(fits).ok_or_else(|| {
            let [class, name, descriptor] = [&class.descriptor(), name, descriptor].map(mutf8::to_string);
            let message = format!("{}{class}.{name}{descriptor}", if STATIC { "static " } else { "" });
            t.throw(&errors::NO_SUCH_METHOD, if jdk().explains_missing_jni_methods { message } else { name })
        })?;
        Ok(method.id() as usize)
    })
}

extern "C" fn get_field_id<const STATIC: bool>(env: Env, mirror: JObject, name: Text, descriptor: Text) -> usize {
    enter(env, |t| {
        let class = class(t, mirror)?;
        let name = name.bytes().unwrap_or_default();
        initialise(t, class)?;
        let field = lookup::field(class, name, descriptor.bytes().unwrap_or_default());
        let field = field.filter(|field| field.is_static() == STATIC);
        let field = field.ok_or_else(|| t.throw(&errors::NO_SUCH_FIELD, mutf8::to_string(name)))?;
        Ok(std::ptr::from_ref(field) as usize)
    })
}

fn variable<'t>(t: &'t Thread, object: JObject, field: &Field) -> Result<Variable<'t>> {
    let holder = if field.is_static() { t.mirror_obj(field.class) } else { t.obj(t.non_null(object)?) };
    // SAFETY: C code passes an object that has the field. Some pass one of another class with the same layout.
    Ok(unsafe { holder.variable_at(field.offset, field.ty) })
}

extern "C" fn get_field<T: Typed>(env: Env, object: JObject, field: &'static Field) -> T {
    enter(env, |t| {
        t.post(Notice::FieldAccess(field, object.filter(|_| !field.is_static())));
        let bits = variable(t, object, field)?.volatile_bits();
        // SAFETY: the value is fresh.
        Ok(T::from_value(t, unsafe { Value::from_bits(t, field.ty, bits) }))
    })
}

extern "C" fn set_field<T: Typed>(env: Env, object: JObject, field: &'static Field, value: T) {
    enter(env, |t| {
        let value = value.into_value();
        t.post(Notice::FieldModification(field, object.filter(|_| !field.is_static()), value));
        static_finals::expose(t, field);
        let variable = variable(t, object, field)?;
        let bits = value.bits(t);
        // SAFETY: the value is fresh, and C code uses the function of the field's type.
        unsafe { if field.is_volatile() { variable.set_volatile_bits(bits) } else { variable.set_bits(bits) } };
        Ok(())
    });
}

pub(super) fn fill(table: &mut Table) {
    /// Each family has a function for each type, and those of calls one more for `void`, each in three forms.
    const FIELD_TYPES: usize = 9;
    variadic!(new_variadic, 3, new_object::<&mut VaList>);
    entries!(table, index!(NewObject), new_variadic, new_object::<&mut VaList>, new_object::<Buffer<u64>>);
    entries!(table, index!(GetMethodID), get_method_id::<false>);
    entries!(table, index!(GetFieldID), get_field_id::<false>);
    entries!(table, index!(GetStaticMethodID), get_method_id::<true>);
    entries!(table, index!(GetStaticFieldID), get_field_id::<true>);
    macro_rules! families {
        ($($index:literal $type:ty),*) => {$({
            variadic!(virtual_variadic, 3, call_virtual::<$type, &mut VaList>);
            variadic!(exact_variadic, 4, call_exact::<$type, &mut VaList>);
            variadic!(static_variadic, 3, call_static::<$type, &mut VaList>);
            let at: usize = $index;
            entries!(table, index!(CallObjectMethod) + 3 * at, virtual_variadic, call_virtual::<$type, &mut VaList>, call_virtual::<$type, Buffer<u64>>);
            entries!(table, index!(CallNonvirtualObjectMethod) + 3 * at, exact_variadic, call_exact::<$type, &mut VaList>, call_exact::<$type, Buffer<u64>>);
            entries!(table, index!(CallStaticObjectMethod) + 3 * at, static_variadic, call_static::<$type, &mut VaList>, call_static::<$type, Buffer<u64>>);
            // There are no `void` fields.
            for first in [index!(GetObjectField), index!(GetStaticObjectField)].into_iter().filter(|_| at < FIELD_TYPES) {
                entries!(table, first + at, get_field::<$type>);
                entries!(table, first + FIELD_TYPES + at, set_field::<$type>);
            }
        })*};
    }
    families!(0 JObject, 1 u8, 2 i8, 3 u16, 4 i16, 5 i32, 6 i64, 7 f32, 8 f64, 9 ());
}
