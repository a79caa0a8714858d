//! The names under which libraries export native methods (JNI specification, chapter 2).

use crate::classfile::{descriptor, mutf8};
use std::fmt::Write;

/// The short name and the long one, which adds the parameters. A name that would read as another's has none.
pub fn names(class: &[u8], method: &[u8], signature: &[u8]) -> Option<[String; 2]> {
    let mut short = String::from("Java_");
    escape(class, &mut short)?;
    short.push('_');
    escape(method, &mut short)?;
    let mut long = short.clone() + "__";
    escape(&signature[1..signature.len() - descriptor::result(signature).len() - 1], &mut long)?;
    Some([short, long])
}

fn escape(name: &[u8], output: &mut String) -> Option<()> {
    let mut starts_identifier = true;
    for unit in mutf8::units(name) {
        match u8::try_from(unit) {
            Ok(b'0'..=b'3') if starts_identifier => return None,
            Ok(byte) if byte.is_ascii_alphanumeric() => output.push(byte.into()),
            Ok(b'/') => output.push('_'),
            Ok(b'_') => output.push_str("_1"),
            Ok(b';') => output.push_str("_2"),
            Ok(b'[') => output.push_str("_3"),
            _ => write!(output, "_0{unit:04x}").ok()?,
        }
        starts_identifier = unit == u16::from(b'/');
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_specification() {
        let [short, long] = names(b"p/q_r/A$B", "gr\u{f6}".as_bytes(), b"([ILjava/lang/String;)D").unwrap();
        assert_eq!(short, "Java_p_q_1r_A_00024B_gr_000f6");
        assert_eq!(long, short + "___3ILjava_lang_String_2");
        assert_eq!(names(b"p/1A", b"f", b"()V"), None);
    }
}
