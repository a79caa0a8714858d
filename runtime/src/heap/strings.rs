//! `java.lang.String`: making, reading and interning.

use super::allocate::{array_from, new_object};
use super::characters::{Characters, UTF16};
use super::interned;
use crate::classfile::mutf8;
use crate::library::{jdk, string};
use crate::model::{Obj, known};
use crate::thread::{Handle, Result, Thread};

pub fn to_mutf8(string: Obj) -> Vec<u8> {
    match Characters::of(string) {
        Characters::Latin1(bytes) if bytes.iter().all(|byte| matches!(byte, 1..=0x7f)) => bytes.to_vec(),
        characters => mutf8::encode(&characters.to_utf16()),
    }
}

pub fn to_rust(string: Obj) -> String {
    String::from_utf16_lossy(&Characters::of(string).to_utf16())
}

/// `characters` must be in the form that the library would choose.
fn make<'s>(t: &mut Thread<'s>, characters: Characters) -> Result<Handle<'s>> {
    let value = match characters {
        Characters::Utf16(units) if !jdk().has_compact_strings => array_from(t, units)?,
        _ => array_from(t, characters.bytes())?,
    };
    let string = new_object(t, known::classes().string)?;
    t.set_field(string, &string::VALUE, value);
    if jdk().has_compact_strings && matches!(characters, Characters::Utf16(_)) {
        t.obj(string).set(&string::CODER, UTF16);
    }
    // Its fields are final, and must be seen by a thread that gets it through a race.
    crate::arch::store_fence();
    Ok(string)
}

fn with_units<T>(units: &[u16], action: impl FnOnce(Characters) -> T) -> T {
    if jdk().has_compact_strings && units.iter().all(|&unit| unit < 0x100) {
        action(Characters::Latin1(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>()))
    } else {
        action(Characters::Utf16(units))
    }
}

fn with_mutf8<T>(bytes: &[u8], action: impl FnOnce(Characters) -> T) -> T {
    if jdk().has_compact_strings && bytes.is_ascii() {
        action(Characters::Latin1(bytes))
    } else {
        with_units(&mutf8::decode(bytes), action)
    }
}

pub fn from_utf16<'s>(t: &mut Thread<'s>, units: &[u16]) -> Result<Handle<'s>> {
    with_units(units, |characters| make(t, characters))
}

pub fn from_mutf8<'s>(t: &mut Thread<'s>, bytes: &[u8]) -> Result<Handle<'s>> {
    with_mutf8(bytes, |characters| make(t, characters))
}

pub fn from_rust<'s>(t: &mut Thread<'s>, text: &str) -> Result<Handle<'s>> {
    from_utf16(t, &text.encode_utf16().collect::<Vec<_>>())
}

/// `String.intern`.
pub fn intern<'s>(t: &Thread<'s>, string: Handle) -> Handle<'s> {
    t.local(interned::find_or_add(t, t.obj(string)))
}

pub fn intern_mutf8<'s>(t: &mut Thread<'s>, bytes: &[u8]) -> Result<Handle<'s>> {
    with_mutf8(bytes, |characters| {
        if let Some(known) = interned::find(t, characters) {
            return Ok(t.local(known));
        }
        let string = make(t, characters)?;
        Ok(intern(t, string))
    })
}

/// Whether this very object is the interned one.
pub fn is_interned(t: &Thread, string: Obj) -> bool {
    interned::find(t, Characters::of(string)) == Some(string)
}

pub fn is_interned_mutf8(t: &Thread, bytes: &[u8]) -> bool {
    with_mutf8(bytes, |characters| interned::find(t, characters).is_some())
}
