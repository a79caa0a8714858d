//! Resolving references to classes and interfaces (JVMS §5.4.3.1).

use super::outcome::{settle, wrong_entry};
use crate::classes::namespace::access::{self, Inaccessible};
use crate::classes::{describe, load};
use crate::classfile::CpIndex;
use crate::library::{errors, jdk};
use crate::model::{Class, Definition};
use crate::thread::{Result, Thread};

pub fn class(t: &mut Thread, definition: &'static Definition, index: CpIndex) -> Result<&'static Class> {
    let Some(name) = definition.file.pool.class_name(index) else { return Err(wrong_entry(t, definition, index)) };
    let from = definition.class;
    let attempt = |t: &mut Thread, definition: &Definition| {
        let class = if definition.is_own_name(name) { from } else { load::load(t, from.loader, name)? };
        check_class_access(t, from, class)?;
        definition.resolved.set_class(&definition.file.pool, index, class);
        Ok(())
    };
    settle(t, definition, index, |definition| definition.resolved.class(index), attempt)
}

/// As [`class`], but only a `VirtualMachineError` is passed on.
pub fn class_if_resolvable(
    t: &mut Thread,
    from: &'static Definition,
    index: CpIndex,
) -> Result<Option<&'static Class>> {
    class(t, from, index).map(Some).or_else(|throw| {
        let error = t.catch(throw);
        if t.is_instance(error, &errors::VIRTUAL_MACHINE_ERROR) { Err(t.rethrow(error)) } else { Ok(None) }
    })
}

pub fn check_class_access(t: &Thread, from: &Class, class: &Class) -> Result<()> {
    let message = match access::check_class(t, from, class) {
        Ok(()) => return Ok(()),
        Err(Inaccessible::InAnotherModule(reason)) => reason,
        Err(Inaccessible::NotPublic) => {
            let class = class.element_class();
            let verb = if jdk().has_terse_errors { "tried" } else { "failed" };
            format!("{verb} to access class {class} from class {from}{}", describe::places(class, from))
        }
    };
    Err(t.throw(&errors::ILLEGAL_ACCESS_ERROR, message))
}
