//! The whole groups of `Base64`'s coders. Their own code does the padding and the lines.

use super::operands::{LONGEST_WRITE, Nullable, Reply, part, part_mut, reply};
use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::NO_PAD;
use rjit_runtime::model::Obj;
use std::sync::LazyLock;

fn engine(is_url: i32) -> &'static Simd {
    static ENGINES: LazyLock<[Simd; 2]> = LazyLock::new(|| [Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]);
    &ENGINES[usize::from(is_url != 0)]
}

pub extern "C" fn encode(_: Obj, from: Nullable, start: i32, end: i32, to: Nullable, at: i32, is_url: i32) -> Reply {
    reply(|| {
        let bytes = part::<u8>(from, start, end.checked_sub(start)?)?;
        if bytes.len() % 3 != 0 || bytes.len() > 2 * LONGEST_WRITE || from == to {
            return None;
        }
        // SAFETY: the arrays differ.
        let text = unsafe { part_mut(to, at, bytes.len() as i32 / 3 * 4) }?;
        engine(is_url).encode_slice(bytes, text).ok().map(|_| 0)
    })
}

/// Gives the number of bytes. The method's caller goes on from there, so it may stop early.
pub extern "C" fn decode(
    _: Obj,
    from: Nullable,
    start: i32,
    end: i32,
    to: Nullable,
    at: i32,
    is_url: i32,
    is_mime: i32,
) -> Reply {
    reply(|| {
        let mut text = part::<u8>(from, start, end.checked_sub(start)?)?;
        text = &text[..text.len().min(LONGEST_WRITE)];
        if is_mime != 0 {
            // A line has no more than 76 characters, and the caller comes back after each that it skips.
            text = &text[..text.len().min(76)];
            text = &text[..memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len())];
        }
        let mut groups = text.as_chunks::<4>().0;
        if let [before @ .., [.., b'=']] = groups {
            groups = before;
        }
        let length = Some(groups.len() as i32 * 3).filter(|_| from != to)?;
        // SAFETY: the arrays differ.
        let bytes = unsafe { part_mut(to, at, length) }?;
        engine(is_url).decode_slice(groups.as_flattened(), bytes).ok().map(|_| length)
    })
}
