//! `invokeBasic` and `linkTo*` as methods that a handle can stand for.
//!
//! In bytecode they are ways to dispatch, and have no code. A lambda form that the library interprets calls them through
//! direct handles instead, so each of their member names gets a method that makes just that call.

use super::ENTRY;
use crate::classfile::opcode::{INVOKESTATIC, INVOKEVIRTUAL};
use crate::classfile::writer::ClassWriter;
use crate::classfile::{access, descriptor};
use crate::lifecycle::define::{self, Generated, Hidden, Request};
use crate::lifecycle::initialise;
use crate::model::{Loader, Method};
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use std::collections::BTreeMap;

const NAME: &[u8] = b"java/lang/invoke/MethodHandle$$Linker";

/// By the linker's name, followed by the descriptor.
static SPUN: Mutex<BTreeMap<Vec<u8>, &Method>> = Mutex::new(BTreeMap::new());

/// A static method that passes its arguments, any receiver first, to `linker` with this descriptor.
pub fn caller_of(t: &mut Thread, linker: &Method, signature: &[u8]) -> Result<&'static Method> {
    let key = [linker.name(), signature].concat();
    if let Some(method) = SPUN.lock().get(&key) {
        return Ok(method);
    }
    let (opcode, receiver) =
        if linker.is_static() { (INVOKESTATIC, Vec::new()) } else { (INVOKEVIRTUAL, linker.class.descriptor()) };
    let (own, mut class) = ([b"(", &*receiver, &signature[1..]].concat(), ClassWriter::default());
    class.load_parameters(&own).member(opcode, &linker.class.name, linker.name(), signature);
    class.give(descriptor::result(signature)).method(access::STATIC, ENTRY, &own);
    let request = Request {
        name: Some(NAME),
        hidden: Some(Hidden { host: None, strong: true, privileged: false }),
        generated: Some(Generated { unchecked: false }),
        ..Request::new(Loader::bootstrap())
    };
    let class = define::define(t, class.finish(NAME, None).into(), request)?;
    initialise(t, class)?;
    Ok(SPUN.lock().entry(key).or_insert(&class.methods.all()[0]))
}
