//! Whether a reference can be resolved ahead of its instruction with no effect that a program could see: no loader is
//! asked, no Java code runs, no error arises, no string is interned, and no constraint binds a later load.

use super::nests;
use crate::classes::namespace::{access, constraints};
use crate::classfile::{Constant, CpIndex, access as flags};
use crate::heap::strings;
use crate::model::{Class, Definition, lookup};
use crate::thread::Thread;

/// The class that the entry has resolved to, or will.
pub fn class(t: &Thread, from: &Definition, index: CpIndex) -> Option<&'static Class> {
    from.resolved.class(index).or_else(|| {
        let class = match from.file.pool.class_name(index).filter(|_| from.resolved.failure(index).is_none())? {
            name if from.is_own_name(name) => from.class,
            name @ [b'[', ..] => lookup::descriptor(from.class.loader, name)?,
            name => from.class.loader.find_loaded(name)?,
        };
        access::check_class(t, from.class, class).ok().map(|()| class)
    })
}

pub fn constant(t: &Thread, from: &Definition, index: CpIndex) -> bool {
    match from.file.pool.get(index) {
        _ if from.resolved.object(index).is_some() => true,
        Constant::Class(_) => class(t, from, index).is_some(),
        Constant::String(text) => strings::is_interned_mutf8(t, text),
        _ => false,
    }
}

pub fn field(t: &mut Thread, from: &Definition, index: CpIndex) -> bool {
    let declared = |named, name: &[u8], descriptor: &[u8]| {
        lookup::field(named, name, descriptor).map(|field| (field.class, field.access))
    };
    from.resolved.field(index).is_some() || member(t, from, index, declared).is_some()
}

pub fn method(t: &mut Thread, from: &Definition, index: CpIndex) -> bool {
    let declared = |named, name: &[u8], descriptor: &[u8]| {
        match lookup::signature_polymorphic(named, name) {
            // The library links the others.
            Some(method) => lookup::is_linker(method).then_some(method),
            None => from.resolved.method(index).or_else(|| lookup::method(named, name, descriptor)),
        }
        .map(|method| (method.class, if named.is_array() && name == b"clone" { flags::PUBLIC } else { method.access }))
    };
    member(t, from, index, declared).is_some()
}

/// `declared` finds the member's class and flags.
fn member(
    t: &mut Thread,
    from: &Definition,
    index: CpIndex,
    declared: impl FnOnce(&'static Class, &[u8], &[u8]) -> Option<(&'static Class, u16)>,
) -> Option<()> {
    let member = from.file.pool.member(index)?;
    let named = class(t, from, member.class)?;
    let (declaring, access) = declared(named, member.name, member.descriptor)?;
    if access & flags::PRIVATE != 0 && declaring != from.class && !(nest_host(t, from.class) && nest_host(t, declaring))
    {
        return None;
    }
    let may_use = nests::may_use_member(t, from.class, named, declaring, access);
    (t.ok_or_discard(may_use)? && constraints::are_met(member.descriptor, from.class, declaring)).then_some(())
}

fn nest_host(t: &Thread, of: &'static Class) -> bool {
    let claimed = || of.file().and_then(|file| file.nest_host());
    of.nest_host.get().is_some() || claimed().is_none_or(|index| class(t, of.first_definition(), index).is_some())
}
