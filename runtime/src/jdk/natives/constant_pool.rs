//! The reflective `ConstantPool`, through which the library reads annotations.

use super::binding::{Native, native};
use crate::classes::resolve::{self, foresee};
use crate::classfile::{Constant, ConstantPool, CpIndex, MemberRef};
use crate::heap::strings;
use crate::library::{self, errors};
use crate::model::{Class, lookup};
use crate::services::reflection;
use crate::thread::{Handle, Ref, Result, Thread};
use crate::upcalls;

/// A native that takes an index, whose entry must match the pattern.
macro_rules! entry {
    ($module:ident::$entry:ident, |$t:tt, $class:tt, $index:tt| $pattern:pat => $body:expr) => {
        native!($module::$entry, |t, _: Ref, mirror: Handle, index: i32| {
            let class = t.mirrored(mirror);
            let index = u16::try_from(index).ok().map(CpIndex);
            let entry = index.and_then(|index| Some((index, class.first_definition().reflected_constant(index)?)));
            let refuse = |t: &Thread, message| t.throw(&errors::ILLEGAL_ARGUMENT, message);
            let (index, constant) = entry.ok_or_else(|| refuse(t, "Constant pool index out of bounds"))?;
            let Some($pattern) = Some(constant) else {
                return Err(refuse(t, "Wrong type at constant pool index"));
            };
            let $t = t;
            let $class = class;
            let $index = index;
            $body
        })
    };
}

pub static NATIVES: &[Native] = {
    use Constant::*;
    &[
        native!(constant_pool::GET_SIZE, |t, _: Ref, mirror: Handle| pool(t.mirrored(mirror)).len() as i32),
        entry!(constant_pool::GET_INT_AT, |_, _, _| Integer(value) => value),
        entry!(constant_pool::GET_LONG_AT, |_, _, _| Long(value) => value),
        entry!(constant_pool::GET_FLOAT_AT, |_, _, _| Float(value) => value),
        entry!(constant_pool::GET_DOUBLE_AT, |_, _, _| Double(value) => value),
        entry!(constant_pool::GET_STRING_AT, |t, _, _| String(text) => strings::intern_mutf8(t, text)?),
        entry!(constant_pool::GET_UTF8_AT, |t, _, _| Utf8(text) => strings::from_mutf8(t, text)?),
        entry!(constant_pool::GET_TAG_AT, |_, class, index| _ => pool(class).tag(index)),
        entry!(constant_pool::GET_CLASS_AT, |t, class, index| Class(_) => {
            let named = resolve::class(t, class.first_definition(), index)?;
            t.mirror(named)
        }),
        entry!(constant_pool::GET_CLASS_AT_IF_LOADED, |t, class, index| Class(_) => {
            if_loaded(t, class, index).map(|class| t.mirror(class))
        }),
        entry!(constant_pool::GET_CLASS_REF_INDEX_AT,
            |_, _, _| Field(member) | Method(member) | InterfaceMethod(member) => member.class.0),
        entry!(constant_pool::GET_NAME_AND_TYPE_REF_INDEX_AT,
            |_, class, index| Field(_) | Method(_) | InterfaceMethod(_) | InvokeDynamic(_) => {
            pool(class).name_and_type_of(index).map_or(0, |index| index.0)
        }),
        entry!(constant_pool::GET_NAME_AND_TYPE_REF_INFO_AT,
            |t, _, _| NameAndType { name, descriptor } => texts(t, &[name, descriptor])?),
        entry!(constant_pool::GET_MEMBER_REF_INFO_AT,
            |t, class, _| Field(member) | Method(member) | InterfaceMethod(member) => {
            texts(t, &[pool(class).class_name(member.class).unwrap_or_default(), member.name, member.descriptor])?
        }),
        entry!(constant_pool::GET_METHOD_AT, |t, class, _| Method(member) | InterfaceMethod(member) => {
            let named = resolve::class(t, class.first_definition(), member.class)?;
            method(t, named, member)?
        }),
        entry!(constant_pool::GET_METHOD_AT_IF_LOADED, |t, class, _| Method(member) | InterfaceMethod(member) => {
            if_loaded(t, class, member.class).map(|named| method(t, named, member)).transpose()?
        }),
        entry!(constant_pool::GET_FIELD_AT, |t, class, _| Field(member) => {
            let named = resolve::class(t, class.first_definition(), member.class)?;
            field(t, named, member)?
        }),
        entry!(constant_pool::GET_FIELD_AT_IF_LOADED, |t, class, _| Field(member) => {
            if_loaded(t, class, member.class).map(|named| field(t, named, member)).transpose()?
        }),
    ]
};

pub fn reflect<'s>(t: &mut Thread<'s>, class: &Class) -> Result<Handle<'s>> {
    let pool = upcalls::allocate(t, &library::constant_pool::CLASS)?;
    t.set_field(pool, &library::constant_pool::HOLDER, t.mirror(class));
    Ok(pool)
}

fn pool(class: &'static Class) -> &'static ConstantPool<'static> {
    &class.first_definition().file.pool
}

fn texts<'s>(t: &mut Thread<'s>, texts: &[&[u8]]) -> Result<Handle<'s>> {
    upcalls::make_array(t, &library::string::CLASS, texts, |t, text| strings::from_mutf8(t, text).map(Some))
}

/// The class that an entry names, if no loader need be asked. An array class counts once it is resolved.
fn if_loaded(t: &Thread, from: &'static Class, index: CpIndex) -> Option<&'static Class> {
    let from = from.first_definition();
    from.resolved.class(index).or_else(|| foresee::class(t, from, index).filter(|class| !class.is_array()))
}

/// No access is checked, and no method is inherited.
fn method<'s>(t: &mut Thread<'s>, class: &'static Class, member: MemberRef) -> Result<Handle<'s>> {
    let missing = || t.throw(&errors::RUNTIME_EXCEPTION, "Unable to look up method in target class");
    let method = class.declared_method(member.name, member.descriptor).ok_or_else(missing)?;
    reflection::reflect_method(t, method)
}

fn field<'s>(t: &mut Thread<'s>, class: &'static Class, member: MemberRef) -> Result<Handle<'s>> {
    let missing = || t.throw(&errors::RUNTIME_EXCEPTION, "Unable to look up field in target class");
    let field = lookup::field(class, member.name, member.descriptor).ok_or_else(missing)?;
    reflection::reflect_field(t, field)
}
