//! Splits the text of argument files and of environment variables into arguments.

use std::ffi::OsString;
use std::iter::Peekable;
use std::os::unix::ffi::OsStringExt;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// An environment variable or `-XX:VMOptionsFile`: white space and quotes, no escapes. `None` if a quote is left open.
pub fn split_options(text: &[u8]) -> Option<Vec<OsString>> {
    let mut words = Vec::new();
    let mut word = None::<Vec<u8>>;
    let mut quote = None;
    for &byte in text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text) {
        match (quote, byte) {
            (None, _) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == byte => quote = None,
            _ => word.get_or_insert_default().push(byte),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).map(OsString::from_vec).collect())
}

/// An `@file`: also comments and, inside quotes, escapes and continued lines. A line's end closes an open quote.
pub fn split_argument_file(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word = None::<Vec<u8>>;
    let mut quote = None;
    let mut bytes = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (_, b'\n' | b'\r') | (None, b' ' | b'\t' | b'\x0c') => {
                quote = None;
                words.extend(word.take());
            }
            (None, b'#') => {
                // As under java, a comment also takes the word that it touches.
                word = None;
                skip_while(&mut bytes, |byte| !b"\r\n".contains(byte));
            }
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == byte => quote = None,
            (Some(_), b'\\') => match bytes.next() {
                Some(b'\n' | b'\r') => skip_while(&mut bytes, u8::is_ascii_whitespace),
                escaped => word.get_or_insert_default().extend(escaped.map(unescape)),
            },
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

fn skip_while(bytes: &mut Peekable<impl Iterator<Item = u8>>, is_skipped: impl Fn(&u8) -> bool) {
    while bytes.peek().is_some_and(&is_skipped) {
        bytes.next();
    }
}

fn unescape(byte: u8) -> u8 {
    match byte {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => b'\x0c',
        _ => byte,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_group_by_quotes() {
        let words = split_options(br#" -Da='x y' "-Db=it's" c\d "" "#).unwrap();
        assert_eq!(words, ["-Da=x y", "-Db=it's", r"c\d", ""]);
        assert_eq!(split_options(b"'open"), None);
    }

    #[test]
    fn files_have_comments_escapes_and_continued_lines() {
        let text =
            "\u{feff}# note\r\n-a  -b # more\r\n\"x # y\" 't\\tu\\\\' v\\w \"one,\\\r\n   two\" \"\" 'open\r\nlast";
        let words = split_argument_file(text.as_bytes());
        assert_eq!(words, ["-a", "-b", "x # y", "t\tu\\", "v\\w", "one,two", "", "open", "last"]);
    }
}
