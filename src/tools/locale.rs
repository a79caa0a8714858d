//! The library turns paths into text by the locale, and cannot open a file whose name does not survive that.

use std::ffi::CStr;
use std::sync::LazyLock;
use std::{env, ptr};

const ASCII: &str = "ANSI_X3.4-1968";

static ENCODING: LazyLock<String> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and so is the answer until the locale is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), ptr::null_mut());
        if locale.is_null() {
            return ASCII.into();
        }
        let encoding = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)).to_string_lossy().into_owned();
        libc::freelocale(locale);
        encoding
    }
});

pub fn is_utf8() -> bool {
    *ENCODING == "UTF-8"
}

/// The error says why Java cannot open a path with these bytes. Other encodings than these two are trusted.
pub fn check_name(path: &[u8]) -> Result<(), String> {
    let (encoding, remedy) = match ENCODING.as_str() {
        ASCII if !path.is_ascii() => ("ASCII", "Set LC_ALL=C.UTF-8"),
        "UTF-8" if str::from_utf8(path).is_err() => ("UTF-8", "Rename it"),
        _ => return Ok(()),
    };
    let setting = |key| env::var(key).ok().filter(|value| !value.is_empty()).map(|value| format!("{key}={value}"));
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(setting).unwrap_or("C".into());
    let path = String::from_utf8_lossy(path);
    Err(format!("under the locale {locale}, Java opens only paths in {encoding}, which {path} is not. {remedy}"))
}
