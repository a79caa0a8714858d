//! `invokeBasic` and `linkTo*` as methods that a handle can stand for.
//!
//! In bytecode they are ways to dispatch, and have no code. A lambda form that the library interprets calls them through
//! direct handles instead, so each of their member names gets a method that makes just that call.

use super::site::ENTRY;
use crate::classes::derive::{Generated, Hidden, Lifetime, Request};
use crate::classes::initialise::initialise;
use crate::classes::load;
use crate::classfile::opcode::{INVOKESTATIC, INVOKEVIRTUAL};
use crate::classfile::writer::ClassWriter;
use crate::classfile::{access, descriptor};
use crate::library;
use crate::model::{Loader, Method};
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use std::collections::BTreeMap;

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
    let own = [b"(", &*receiver, &signature[1..]].concat();
    let name = [library::method_handle::CLASS.name(), "$$Linker"].concat().into_bytes();
    let mut class = ClassWriter::default();
    class.load_parameters(&own).member(opcode, &linker.class.name, linker.name(), signature);
    class.give(descriptor::result(signature)).method(access::STATIC, ENTRY, &own);
    let request = Request {
        name: Some(&name),
        hidden: Some(Hidden { host: None, lifetime: Lifetime::OfLoader, privileged: false }),
        generated: Some(Generated::WithAccessChecks),
        ..Request::new(Loader::bootstrap())
    };
    let class = load::define(t, class.finish(&name, None).into(), &request)?;
    initialise(t, class)?;
    Ok(SPUN.lock().entry(key).or_insert(&class.methods.all()[0]))
}
