//! What the VM keeps on the C heap, without the allocator's own words.

use crate::installed::COMPILER;
use crate::model::compiled::{BY_ADDRESS, CompiledCode};
use crate::model::{Body, Class, Definition, Owner};
use crate::thread::Thread;
use std::borrow::Cow;

/// The summed sizes of these fields' contents.
macro_rules! contents {
    ($holder:ident: $($field:ident),*) => { 0 $(+ size_of_val(&*$holder.$field))* };
}

/// In bytes. The thread is running, which keeps all of it alive.
pub fn sizes(_: &Thread) -> [(&'static str, usize); 3] {
    let classes = Owner::all_classes();
    [
        ("Classes and constant pools", classes.iter().map(|class| of_class(class)).sum()),
        ("Register code and profiles", classes.iter().flat_map(|class| class.bodies()).map(of_body).sum()),
        ("Tables of compiled code", BY_ADDRESS.read().values().map(|code| of_code(code)).sum()),
    ]
}

fn of_class(class: &Class) -> usize {
    let definitions = class.definition.iter().flat_map(|first| first.versions());
    contents!(class: reference_offsets, secondary_supers, interfaces)
        + class.fields.allocated_bytes()
        + definitions.map(of_definition).sum::<usize>()
}

fn of_definition(definition: &Definition) -> usize {
    let bytes = if let Cow::Owned(bytes) = &definition.bytes { bytes.len() } else { 0 };
    size_of::<Definition>() + bytes + definition.file.allocated_bytes() + definition.resolved.allocated_bytes()
}

fn of_body(body: &Body) -> usize {
    let switches: usize = body.parts.switch_sites().iter().map(|site| contents!(site: keys, targets)).sum();
    size_of::<Body>() + body.parts.allocated_bytes() + switches
}

fn of_code(code: &CompiledCode) -> usize {
    size_of::<CompiledCode>()
        + code.frames.allocated_bytes()
        + contents!(code: bodies, direct_calls, saved_registers)
        + contents!(code: constants, classes, assumptions, private)
        + COMPILER.get().map_or(0, |compiler| compiler.size_of_tables(code))
}
