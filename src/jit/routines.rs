//! Library methods over arrays that native code does faster, with the widest instructions that the CPU has.

use super::ir::{Effect, Routine};
use rjit_runtime::field;
use rjit_runtime::model::{Obj, Primitive};

/// The arguments are not all in order, so the method's own code must run.
pub const DECLINED: i32 = i32::MIN;

pub fn for_method(class: &str, name: &str, descriptor: &[u8]) -> Option<&'static Routine> {
    macro_rules! routine {
        ($function:ident, $effect:ident) => {{
            static ROUTINE: Routine = Routine {
                name: stringify!($function),
                address: || $function as *const () as usize,
                effect: Effect::$effect,
            };
            &ROUTINE
        }};
    }
    Some(match (class, name, descriptor) {
        ("StringCoding", "hasNegatives", b"([BII)Z") => routine!(has_negatives, Reads),
        ("StringCoding", "countPositives", b"([BII)I") => routine!(count_positives, Reads),
        ("StringLatin1", "indexOfChar", b"([BIII)I") => routine!(index_of_char, Reads),
        ("StringLatin1", "indexOf", b"([BI[BII)I") => routine!(index_of, Reads),
        ("StringLatin1", "inflate", b"([BI[CII)V") => routine!(inflate, Writes),
        ("sun/security/provider/SHA2", "implCompress0", b"([BI)V") => routine!(sha256, Writes),
        _ => return None,
    })
}

fn part<T: Primitive>(array: Option<Obj<'_>>, start: i32, length: i32) -> Option<&[T]> {
    array?.as_slice().get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

extern "C" fn has_negatives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    part::<u8>(array, start, length).map_or(DECLINED, |bytes| i32::from(!bytes.is_ascii()))
}

extern "C" fn count_positives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    let count = |bytes: &[u8]| {
        if bytes.is_ascii() { length } else { bytes.iter().take_while(|byte| byte.is_ascii()).count() as i32 }
    };
    part(array, start, length).map_or(DECLINED, count)
}

extern "C" fn index_of_char(array: Option<Obj>, wanted: i32, start: i32, end: i32) -> i32 {
    let search = |(bytes, wanted)| memchr::memchr(wanted, bytes).map_or(-1, |at| start + at as i32);
    part(array, start, end.wrapping_sub(start)).zip(u8::try_from(wanted).ok()).map_or(DECLINED, search)
}

extern "C" fn index_of(text: Option<Obj>, end: i32, wanted: Option<Obj>, length: i32, start: i32) -> i32 {
    let search = |(text, wanted): (&[u8], &[u8])| {
        let mut candidates = memchr::memchr_iter(*wanted.first()?, text);
        Some(candidates.find(|&at| text[at..].starts_with(wanted)).map_or(-1, |at| start + at as i32))
    };
    part(text, start, end.wrapping_sub(start)).zip(part(wanted, 0, length)).and_then(search).unwrap_or(DECLINED)
}

extern "C" fn inflate(from: Option<Obj>, start: i32, to: Option<Obj>, at: i32, length: i32) -> i32 {
    let (Some(bytes), Some(_), Some(to)) = (part::<u8>(from, start, length), part::<u16>(to, at, length), to) else {
        return DECLINED;
    };
    // SAFETY: the range was checked, and the arrays differ in type.
    let characters = unsafe { std::slice::from_raw_parts_mut(to.elements::<u16>().add(at as usize), bytes.len()) };
    characters.iter_mut().zip(bytes).for_each(|(character, &byte)| *character = byte.into());
    0
}

extern "C" fn sha256(digest: Obj, bytes: Option<Obj>, start: i32) -> i32 {
    let compress = || {
        let (array, block) =
            (digest.get_ref(field!("sun/security/provider/SHA2", "state"))?, part::<u8>(bytes, start, 64)?);
        let mut state = *array.as_slice::<u32>().first_chunk()?;
        sha2::block_api::compress256(&mut state, &[*block.first_chunk()?]);
        array.write_elements(0, &state);
        Some(0)
    };
    compress().unwrap_or(DECLINED)
}
