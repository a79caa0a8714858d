//! The JNI functions for fields and methods. An id is the member's address.

use super::general::class;
use super::{Buffer, Env, Ref, Returned, Table, Text, enter, slots, strong};
use crate::arch::c::{VaList, variadic};
use crate::classfile::{BasicType, mutf8};
use crate::lifecycle::{initialise, reflection, resolve, select, static_finals};
use crate::model::{Field, Method, Obj};
use crate::thread::call::JavaType;
use crate::thread::{Result, Thread, Value};
use smallvec::SmallVec;
use std::sync::atomic::{Ordering, fence};

/// A type that C code gets from a field or a call.
trait Typed: Returned + JavaType {
    fn from_value(t: &Thread, value: Value) -> Self;
}

macro_rules! typed {
    ($($type:ty),*) => {$(
        impl Typed for $type {
            fn from_value(t: &Thread, value: Value) -> Self {
                // SAFETY: the slot holds a primitive.
                unsafe { Self::from_slot(&value.bits(t)) }.unwrap_or(Self::ON_FAILURE)
            }
        }
    )*};
}
typed!((), u8, i8, u16, i16, i32, i64, f32, f64);

impl Typed for Ref {
    fn from_value(_: &Thread, value: Value) -> Self {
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

fn invoke<R: Typed>(t: &mut Thread, method: &'static Method, receiver: Ref, mut source: impl Source) -> Result<R> {
    let mut values: SmallVec<[Value; 8]> = receiver.into_iter().map(Value::from).collect();
    for ty in method.argument_types().skip(values.len()) {
        let bits = source.next(ty);
        values.push(match ty {
            BasicType::Boolean => (bits as u8 != 0).into(),
            BasicType::Byte => (bits as i8).into(),
            BasicType::Char => (bits as u16).into(),
            BasicType::Short => (bits as i16).into(),
            BasicType::Int | BasicType::Float => (bits as i32).into(),
            // SAFETY: the argument is a `jobject`.
            BasicType::Reference => Value::Ref(unsafe { std::mem::transmute::<u64, Ref>(bits) }),
            _ => Value::Bits(bits),
        });
    }
    let result = t.call(method, &values)?;
    Ok(R::from_value(t, result))
}

extern "C" fn call_virtual<R: Typed, S: Source>(env: Env, object: Ref, method: &'static Method, source: S) -> R {
    enter(env, |t| {
        let object = strong(t, object)?;
        let selected = select::select(t, t.class_of(object), method)?;
        invoke(t, selected, Some(object), source)
    })
}

extern "C" fn call_exact<R: Typed, S: Source>(env: Env, object: Ref, _: Ref, method: &'static Method, source: S) -> R {
    enter(env, |t| invoke(t, method, Some(strong(t, object)?), source))
}

extern "C" fn call_static<R: Typed, S: Source>(env: Env, _: Ref, method: &'static Method, source: S) -> R {
    enter(env, |t| invoke(t, method, None, source))
}

extern "C" fn new_object<S: Source>(env: Env, mirror: Ref, constructor: &'static Method, source: S) -> Ref {
    enter(env, |t| {
        let object = Some(reflection::instantiate(t, class(t, mirror)?)?);
        invoke::<()>(t, constructor, object, source).map(|()| object)
    })
}

extern "C" fn get_method_id<const STATIC: bool>(env: Env, mirror: Ref, name: Text, descriptor: Text) -> usize {
    enter(env, |t| {
        let (class, name, descriptor) =
            (class(t, mirror)?, name.bytes().unwrap_or(b"<init>"), descriptor.bytes().unwrap_or_default());
        initialise(t, class)?;
        let fits =
            |method: &&Method| method.is_static() == STATIC && (!name.starts_with(b"<") || method.class == class);
        let method = resolve::look_up_method(class, name, descriptor).filter(fits).ok_or_else(|| {
            let [class, name, descriptor] = [&class.descriptor(), name, descriptor].map(mutf8::to_string);
            let message = format!("{}{class}.{name}{descriptor}", if STATIC { "static " } else { "" });
            t.throw("java/lang/NoSuchMethodError", if crate::model::known::jdk() >= 21 { message } else { name })
        })?;
        Ok(method.id() as usize)
    })
}

extern "C" fn get_field_id<const STATIC: bool>(env: Env, mirror: Ref, name: Text, descriptor: Text) -> usize {
    enter(env, |t| {
        let (class, name) = (class(t, mirror)?, name.bytes().unwrap_or_default());
        initialise(t, class)?;
        let field = resolve::look_up_field(class, name, descriptor.bytes().unwrap_or_default());
        let field = field.filter(|field| field.is_static() == STATIC);
        let field = field.ok_or_else(|| t.throw("java/lang/NoSuchFieldError", mutf8::to_string(name)))?;
        Ok(std::ptr::from_ref(field) as usize)
    })
}

fn holder<'t>(t: &'t Thread, object: Ref, field: &Field) -> Result<Obj<'t>> {
    if field.is_static() { Ok(t.mirror_obj(field.class)) } else { Ok(t.obj(t.non_null(object)?)) }
}

extern "C" fn get_field<T: Typed>(env: Env, object: Ref, field: &'static Field) -> T {
    enter(env, |t| {
        let bits = holder(t, object, field)?.get_volatile(field.offset, field.ty);
        // SAFETY: the value is fresh.
        Ok(T::from_value(t, unsafe { Value::from_bits(t, field.ty, bits) }))
    })
}

extern "C" fn set_field<T: Typed>(env: Env, object: Ref, field: &'static Field, value: T) {
    enter(env, |t| {
        static_finals::expose(t, field);
        fence(Ordering::Release);
        // SAFETY: the value is fresh, and C code uses the function of the field's type.
        unsafe { holder(t, object, field)?.set_bits(field.offset, field.ty, value.into_value().bits(t)) };
        if field.is_volatile() {
            fence(Ordering::SeqCst);
        }
        Ok(())
    });
}

pub(super) fn fill(table: &mut Table) {
    variadic!(new_variadic, 3, new_object::<&mut VaList>);
    slots!(table, 28, new_variadic, new_object::<&mut VaList>, new_object::<Buffer<u64>>);
    slots!(table, 33, get_method_id::<false>);
    slots!(table, 94, get_field_id::<false>);
    slots!(table, 113, get_method_id::<true>);
    slots!(table, 144, get_field_id::<true>);
    macro_rules! families {
        ($($index:literal $type:ty),*) => {$({
            variadic!(virtual_variadic, 3, call_virtual::<$type, &mut VaList>);
            variadic!(exact_variadic, 4, call_exact::<$type, &mut VaList>);
            variadic!(static_variadic, 3, call_static::<$type, &mut VaList>);
            let at: usize = $index;
            slots!(table, 34 + 3 * at, virtual_variadic, call_virtual::<$type, &mut VaList>, call_virtual::<$type, Buffer<u64>>);
            slots!(table, 64 + 3 * at, exact_variadic, call_exact::<$type, &mut VaList>, call_exact::<$type, Buffer<u64>>);
            slots!(table, 114 + 3 * at, static_variadic, call_static::<$type, &mut VaList>, call_static::<$type, Buffer<u64>>);
            // There are no `void` fields.
            for first in [95, 145].into_iter().filter(|_| at < 9) {
                slots!(table, first + at, get_field::<$type>);
                slots!(table, first + 9 + at, set_field::<$type>);
            }
        })*};
    }
    families!(0 Ref, 1 u8, 2 i8, 3 u16, 4 i16, 5 i32, 6 i64, 7 f32, 8 f64, 9 ());
}
