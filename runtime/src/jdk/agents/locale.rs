//! The names of files that an agent gives as Unicode.

use std::ffi::{CStr, CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

/// The path in the locale's encoding, or as it is if that cannot express it.
pub fn path_from_utf8(text: &[u8]) -> PathBuf {
    let converted = if text.is_ascii() { None } else { encoding().and_then(|encoding| convert(text, &encoding)) };
    OsString::from_vec(converted.unwrap_or_else(|| text.to_vec())).into()
}

/// That of the environment's locale, which the process may not have adopted yet.
fn encoding() -> Option<CString> {
    // SAFETY: the name is copied before the locale is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_CTYPE_MASK, c"".as_ptr(), null_mut());
        if locale.is_null() {
            return None;
        }
        let name = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)).to_owned();
        libc::freelocale(locale);
        Some(name)
    }
}

fn convert(text: &[u8], encoding: &CStr) -> Option<Vec<u8>> {
    const MOST_GROWTH: usize = 4;
    let mut output = vec![0u8; MOST_GROWTH * text.len()];
    let mut from = text.as_ptr().cast_mut().cast();
    let mut left = text.len();
    let mut to = output.as_mut_ptr().cast();
    let mut room = output.len();
    // SAFETY: each pointer comes with its buffer's length, and the input is only read.
    let inexact = unsafe {
        let converter = libc::iconv_open(encoding.as_ptr(), c"UTF-8".as_ptr());
        if converter as isize == -1 {
            return None;
        }
        let inexact = libc::iconv(converter, &mut from, &mut left, &mut to, &mut room);
        libc::iconv_close(converter);
        inexact
    };
    output.truncate(output.len() - room);
    (inexact == 0).then_some(output)
}
