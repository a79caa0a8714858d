//! Undoes `jlink --compress=1`, which moves the texts of a class's constant pool into the image's table of strings.

use super::MAX_INFLATED_SIZE;
use crate::classfile::reader::Reader;
use crate::classfile::tag;

/// In place of a `CONSTANT_Utf8`: the offset of its text.
const SHARED_TEXT: u8 = 23;
/// The offset of a descriptor without its class names, then those of each class's package and simple name.
const SHARED_DESCRIPTOR: u8 = 25;

/// The class file. `string` looks up an offset in the image's table.
pub fn expand<'a>(stored: &[u8], string: impl Fn(u32) -> Option<&'a [u8]>) -> Option<Vec<u8>> {
    let mut reader = Reader::new(stored);
    let mut class = reader.take(8)?.to_vec();
    let count = reader.u16()?;
    class.extend(count.to_be_bytes());
    let mut indexes = 1..count;
    while indexes.next().is_some() {
        match reader.u8()? {
            tag::UTF8 => push_text(&mut class, reader.table(1)?)?,
            SHARED_TEXT => push_text(&mut class, string(number(&mut reader)?)?)?,
            SHARED_DESCRIPTOR => push_text(&mut class, &descriptor(&mut reader, &string)?)?,
            other => {
                class.push(other);
                class.extend(reader.take(size_of_constant(other)?)?);
                if matches!(other, tag::LONG | tag::DOUBLE) {
                    indexes.next();
                }
            }
        }
    }
    class.extend(reader.rest());
    Some(class)
}

fn push_text(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(tag::UTF8);
    class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend(text);
    (class.len() <= MAX_INFLATED_SIZE).then_some(())
}

fn descriptor<'a>(reader: &mut Reader, string: impl Fn(u32) -> Option<&'a [u8]>) -> Option<Vec<u8>> {
    let outline = string(number(reader)?)?;
    let length = number(reader)?;
    let mut names = Reader::new(reader.take(length as usize)?);
    let mut text = Vec::new();
    for &byte in outline {
        text.push(byte);
        if byte == b'L' {
            let package = string(number(&mut names)?)?;
            text.extend(package);
            text.extend((!package.is_empty()).then_some(b'/'));
            text.extend(string(number(&mut names)?)?);
            u16::try_from(text.len()).ok()?;
        }
    }
    Some(text)
}

/// Four bytes, big-endian, unless the top bit is set: then the next two bits count the bytes.
fn number(reader: &mut Reader) -> Option<u32> {
    let first = reader.u8()?;
    let (length, high_bits) = if first & 0x80 == 0 { (4, first) } else { (first >> 5 & 3, first & 0x1f) };
    let rest = reader.take(length.checked_sub(1)?.into())?;
    Some(rest.iter().fold(high_bits.into(), |sum, &byte| sum << 8 | u32::from(byte)))
}

/// After the tag (JVMS §4.4).
fn size_of_constant(constant: u8) -> Option<usize> {
    use tag::*;
    match constant {
        CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => Some(2),
        METHOD_HANDLE => Some(3),
        INTEGER | FLOAT | FIELD | METHOD | INTERFACE_METHOD | NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => Some(4),
        LONG | DOUBLE => Some(8),
        _ => None,
    }
}
