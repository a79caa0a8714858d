//! What fields and methods are.

use crate::classfile::{ConstantPool, LocalVariable, Member, access, descriptor};
use crate::jni::prefixes::PREFIXES;
use crate::jni::{JObject, Text};
use crate::model::Field;
use crate::tooling::jvmti::abi::{self, Answer, Error, In, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::Environment;
use crate::tooling::jvmti::function::{ALWAYS, Function, LIVE, STARTED, function, plain};
use crate::tooling::jvmti::ids::{self, MethodId, Version};
use std::ffi::c_char;

type Name = Out<*mut c_char>;

#[derive(Clone, Copy)]
#[repr(C)]
struct LineNumber {
    start: i64,
    line: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Variable {
    start: i64,
    length: i32,
    name: *mut c_char,
    descriptor: *mut c_char,
    generic: *mut c_char,
    slot: i32,
}

pub static FUNCTIONS: &[Function] = &[
    function!(
        GetFieldName = 60,
        STARTED,
        Can::NOTHING,
        |t, _, class: JObject, field: usize, name: Name, descriptor: Name, generic: Name| {
            let (member, pool) = declaration(ids::field(t, class, field)?)?;
            give_names(member, pool, [name, descriptor, generic])
        }
    ),
    function!(
        GetFieldDeclaringClass = 61,
        STARTED,
        Can::NOTHING,
        |t, call, class: JObject, field: usize, out: Out<JObject>| {
            out.set(call.export(t, t.root(ids::field(t, class, field)?.class.mirror)))
        }
    ),
    function!(GetFieldModifiers = 62, STARTED, Can::NOTHING, |t, _, class: JObject, field: usize, out: Out<i32>| {
        out.set(ids::field(t, class, field)?.access.into())
    }),
    function!(
        IsFieldSynthetic = 63,
        STARTED,
        Can::GET_SYNTHETIC_ATTRIBUTE,
        |t, _, class: JObject, field: usize, out: Out<bool>| {
            let (member, pool) = declaration(ids::field(t, class, field)?)?;
            out.set(is_synthetic(member, pool))
        }
    ),
    function!(
        GetMethodName = 64,
        STARTED,
        Can::NOTHING,
        |t, _, method: MethodId, name: Name, descriptor: Name, generic: Name| {
            let version = method.resolve(t)?;
            give_names(version.member(), &version.definition.file.pool, [name, descriptor, generic])
        }
    ),
    function!(GetMethodDeclaringClass = 65, STARTED, Can::NOTHING, |t, call, method: MethodId, out: Out<JObject>| {
        out.set(call.export(t, t.root(method.resolve(t)?.method.class.mirror)))
    }),
    function!(GetMethodModifiers = 66, STARTED, Can::NOTHING, |t, _, method: MethodId, out: Out<i32>| {
        out.set(method.resolve(t)?.method.access.into())
    }),
    function!(GetMaxLocals = 68, STARTED, Can::NOTHING, |t, _, method: MethodId, out: Out<i32>| {
        match method.resolve(t)?.code() {
            Err(Error::AbsentInformation) => out.set(0),
            code => out.set(code?.max_locals.into()),
        }
    }),
    function!(GetArgumentsSize = 69, STARTED, Can::NOTHING, |t, _, method: MethodId, out: Out<i32>| {
        let method = method.resolve(t)?.method;
        require(!method.is_native(), Error::NativeMethod)?;
        out.set(descriptor::parameter_slots(method.descriptor()) as i32 + i32::from(!method.is_static()))
    }),
    function!(
        GetLineNumberTable = 70,
        STARTED,
        Can::GET_LINE_NUMBERS,
        |t, _, method: MethodId, count: Out<i32>, out: Out<*mut LineNumber>| {
            let version = method.resolve(t)?;
            let entry = |[start, line]: [u16; 2]| LineNumber { start: start.into(), line: line.into() };
            let lines: Vec<_> = version.code()?.line_numbers(&version.definition.file.pool).map(entry).collect();
            require(!lines.is_empty(), Error::AbsentInformation)?;
            out.set_all(&count, &lines)
        }
    ),
    function!(
        GetMethodLocation = 71,
        STARTED,
        Can::NOTHING,
        |t, _, method: MethodId, start: Out<i64>, end: Out<i64>| {
            let [first, last] = match method.resolve(t)?.code() {
                Err(Error::AbsentInformation) => [-1, -1],
                code => [0, code?.bytecode.len() as i64 - 1],
            };
            start.set(first)?;
            end.set(last)
        }
    ),
    function!(
        GetLocalVariableTable = 72,
        LIVE,
        Can::ACCESS_LOCAL_VARIABLES,
        |t, _, method: MethodId, count: Out<i32>, out: Out<*mut Variable>| out
            .set_all(&count, &variables(method.resolve(t)?)?)
    ),
    function!(
        GetBytecodes = 75,
        STARTED,
        Can::GET_BYTECODES,
        |t, _, method: MethodId, count: Out<i32>, out: Out<*mut u8>| {
            match method.resolve(t)?.code() {
                Err(Error::AbsentInformation) => out.set_all(&count, &[]),
                code => out.set_all(&count, code?.bytecode),
            }
        }
    ),
    function!(IsMethodNative = 76, STARTED, Can::NOTHING, |t, _, method: MethodId, out: Out<bool>| {
        out.set(method.resolve(t)?.method.is_native())
    }),
    function!(
        IsMethodSynthetic = 77,
        STARTED,
        Can::GET_SYNTHETIC_ATTRIBUTE,
        |t, _, method: MethodId, out: Out<bool>| {
            let version = method.resolve(t)?;
            out.set(is_synthetic(version.member(), &version.definition.file.pool))
        }
    ),
    function!(IsMethodObsolete = 91, STARTED, Can::NOTHING, |t, _, method: MethodId, out: Out<bool>| {
        out.set(method.resolve(t)?.is_obsolete())
    }),
    plain!(SetNativeMethodPrefix = 73, ALWAYS, Can::SET_NATIVE_METHOD_PREFIX, |env, prefix: Text| set_prefixes(
        env,
        &[prefix]
    )),
    plain!(SetNativeMethodPrefixes = 74, ALWAYS, Can::SET_NATIVE_METHOD_PREFIX, |env, count: i32, texts: In<Text>| {
        set_prefixes(env, texts.all(count)?)
    }),
];

fn declaration(field: &'static Field) -> Answer<(&'static Member<'static>, &'static ConstantPool<'static>)> {
    let file = &field.class.first_definition().latest().file;
    Ok((file.fields.get(usize::from(field.index)).ok_or(Error::InvalidFieldid)?, &file.pool))
}

fn give_names(
    member: &Member<'static>,
    pool: &ConstantPool<'static>,
    [name, descriptor, generic]: [Name; 3],
) -> Answer {
    name.offer_text(Some(member.name))?;
    descriptor.offer_text(Some(member.descriptor))?;
    generic.offer_text(member.signature(pool))
}

fn is_synthetic(member: &Member, pool: &ConstantPool) -> bool {
    member.access & access::SYNTHETIC != 0 || member.attributes.find(pool, b"Synthetic").is_some()
}

fn variables(version: Version) -> Answer<Vec<Variable>> {
    let (code, pool) = (version.code()?, &version.definition.file.pool);
    // A method without variables has no table, even in a class that was compiled with them.
    let mut all_code = version.definition.file.methods.iter().filter_map(|method| method.code(pool));
    require(
        all_code.any(|code| code.attributes.find(pool, b"LocalVariableTable").is_some()),
        Error::AbsentInformation,
    )?;
    let describe = |LocalVariable { start, length, name, descriptor, slot }| {
        let generic = code.generic_variables(pool).find(|it| (it.start, it.length, it.slot) == (start, length, slot));
        Ok(Variable {
            start: start.into(),
            length: length.into(),
            name: abi::allocate_text(name)?,
            descriptor: abi::allocate_text(descriptor)?,
            generic: generic.map_or(Ok(std::ptr::null_mut()), |generic| abi::allocate_text(generic.descriptor))?,
            slot: slot.into(),
        })
    };
    code.local_variables(pool).map(describe).collect()
}

fn set_prefixes(env: &Environment, prefixes: &[Text]) -> Answer {
    *env.native_prefixes.lock() = prefixes.iter().filter_map(|prefix| prefix.bytes()).map(Vec::from).collect();
    publish_prefixes();
    Ok(())
}

pub fn publish_prefixes() {
    *PREFIXES.write() = Environment::all().into_iter().flat_map(|env| env.native_prefixes.lock().clone()).collect();
}
