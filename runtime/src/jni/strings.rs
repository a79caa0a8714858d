//! The JNI functions for strings. C code always gets a copy.

use super::boundary::{Buffer, Env, JObject, Out, Text, enter};
use super::general::region;
use super::table::{Table, entries, index};
use crate::classfile::mutf8;
use crate::heap::{Characters, strings};
use crate::library::errors;
use crate::model::Obj;
use crate::thread::{Result, Thread};

pub(super) fn fill(table: &mut Table) {
    entries!(
        table,
        index!(NewString),
        new_string,
        get_length,
        get_chars,
        release,
        new_string_utf,
        get_utf_length,
        get_utf_chars,
        release
    );
    entries!(table, index!(GetStringRegion), get_region, get_utf_region);
    entries!(table, index!(GetStringCritical), get_chars, release);
    entries!(table, index!(GetStringUTFLengthAsLong), get_utf_length_as_long);
}

fn string<'t>(t: &'t Thread, string: JObject) -> Result<Obj<'t>> {
    Ok(t.obj(t.non_null(string)?))
}

extern "C" fn new_string(env: Env, units: Buffer<u16>, length: i32) -> JObject {
    enter(env, |t| strings::from_utf16(t, units.slice(length.max(0) as usize)).map(Some))
}

extern "C" fn new_string_utf(env: Env, text: Text) -> JObject {
    enter(env, |t| text.bytes().map(|bytes| strings::from_mutf8(t, bytes)).transpose())
}

extern "C" fn get_length(env: Env, text: JObject) -> i32 {
    enter(env, |t| Ok(Characters::of(string(t, text)?).length() as i32))
}

extern "C" fn get_utf_length_as_long(env: Env, text: JObject) -> i64 {
    enter(env, |t| Ok(strings::to_mutf8(string(t, text)?).len() as i64))
}

extern "C" fn get_utf_length(env: Env, text: JObject) -> i32 {
    get_utf_length_as_long(env, text).min(i64::from(i32::MAX) - 1) as i32
}

extern "C" fn get_chars(env: Env, text: JObject, is_copy: Out<u8>) -> usize {
    is_copy.set(1);
    enter(env, |t| Buffer::allocate(t, &Characters::of(string(t, text)?).to_utf16()))
}

extern "C" fn get_utf_chars(env: Env, text: JObject, is_copy: Out<u8>) -> usize {
    is_copy.set(1);
    enter(env, |t| Buffer::allocate(t, &strings::to_mutf8(string(t, text)?)))
}

extern "C" fn release(_: Env, _: JObject, copy: Buffer<u8>) {
    copy.free();
}

fn units(t: &Thread, text: JObject, start: i32, count: i32) -> Result<Vec<u16>> {
    let characters = Characters::of(string(t, text)?);
    let range = region(t, &errors::STRING_INDEX_OUT_OF_BOUNDS, start, count, characters.length())?;
    Ok(match characters {
        Characters::Latin1(bytes) => Characters::Latin1(&bytes[range]).to_utf16(),
        Characters::Utf16(units) => units[range].to_vec(),
    })
}

extern "C" fn get_region(env: Env, text: JObject, start: i32, count: i32, to: Buffer<u16>) {
    enter(env, |t| units(t, text, start, count).map(|units| to.slice(units.len()).copy_from_slice(&units)));
}

extern "C" fn get_utf_region(env: Env, text: JObject, start: i32, count: i32, to: Buffer<u8>) {
    enter(env, |t| {
        let mut bytes = mutf8::encode(&units(t, text, start, count)?);
        if !to.0.is_null() {
            bytes.push(0);
        }
        to.slice(bytes.len()).copy_from_slice(&bytes);
        Ok(())
    });
}
