//! Undoes `jlink --compress=1`, which moves the texts of a class's constant pool into the image's table of strings.

use super::damage::MAX_INFLATED_SIZE;

/// The magic number and the version.
const HEADER_SIZE: usize = 8;

// The tags of constants that matter here (JVMS §4.4).
const UTF8: u8 = 1;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
/// In place of a `CONSTANT_Utf8`: the offset of its text.
const SHARED_TEXT: u8 = 23;
/// The offset of a descriptor without its class names, then those of each class's package and simple name.
const SHARED_DESCRIPTOR: u8 = 25;

/// The class file. `string` looks up an offset in the image's table.
pub fn expand<'a>(mut stored: &[u8], string: impl Fn(u32) -> Option<&'a [u8]>) -> Option<Vec<u8>> {
    let mut class = stored.split_off(..HEADER_SIZE)?.to_vec();
    let count = take_u16(&mut stored)?;
    class.extend(count.to_be_bytes());
    let mut index = 1;
    while index < u32::from(count) {
        let tag = *stored.split_off_first()?;
        match tag {
            UTF8 => {
                let length = usize::from(take_u16(&mut stored)?);
                push_text(&mut class, stored.split_off(..length)?)?;
            }
            SHARED_TEXT => push_text(&mut class, string(take_number(&mut stored)?)?)?,
            SHARED_DESCRIPTOR => push_text(&mut class, &take_descriptor(&mut stored, &string)?)?,
            _ => {
                class.push(tag);
                class.extend(stored.split_off(..size_of_constant(tag)?)?);
            }
        }
        index += if matches!(tag, LONG | DOUBLE) { 2 } else { 1 };
    }
    class.extend(stored);
    Some(class)
}

fn push_text(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(UTF8);
    class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend(text);
    (class.len() <= MAX_INFLATED_SIZE).then_some(())
}

fn take_descriptor<'a>(stored: &mut &[u8], string: impl Fn(u32) -> Option<&'a [u8]>) -> Option<Vec<u8>> {
    let outline = string(take_number(stored)?)?;
    let length = take_number(stored)? as usize;
    let mut names = stored.split_off(..length)?;
    let mut text = Vec::new();
    for &byte in outline {
        text.push(byte);
        if byte == b'L' {
            let package = string(take_number(&mut names)?)?;
            if !package.is_empty() {
                text.extend(package);
                text.push(b'/');
            }
            text.extend(string(take_number(&mut names)?)?);
            if text.len() > u16::MAX.into() {
                return None;
            }
        }
    }
    Some(text)
}

fn take_u16(stored: &mut &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(*stored.split_off(..2)?.first_chunk()?))
}

/// Four bytes, big-endian, unless the top bit is set: then the next two bits count the bytes.
fn take_number(stored: &mut &[u8]) -> Option<u32> {
    let first = *stored.split_off_first()?;
    let (length, high_bits) = if first & 0x80 == 0 { (4, first) } else { (first >> 5 & 3, first & 0x1f) };
    let rest = stored.split_off(..usize::from(length.checked_sub(1)?))?;
    Some(rest.iter().fold(high_bits.into(), |sum, &byte| sum << 8 | u32::from(byte)))
}

/// The bytes after the tag.
fn size_of_constant(tag: u8) -> Option<usize> {
    match tag {
        // Class, String, MethodType, Module and Package.
        7 | 8 | 16 | 19 | 20 => Some(2),
        // MethodHandle.
        15 => Some(3),
        // Integer, Float, the three references, NameAndType, Dynamic and InvokeDynamic.
        3 | 4 | 9..=12 | 17 | 18 => Some(4),
        LONG | DOUBLE => Some(8),
        _ => None,
    }
}

#[test]
fn shared_texts_and_descriptors_are_put_back() {
    let strings: [&[u8]; 5] = [b"name", b"(L;L;)V", b"a/b", b"C", b""];
    let string = |offset: u32| strings.get(offset as usize).copied();
    let start: &[u8] = b"HEADER..\0\x07\x05LONGLONG\x07\0\x04\x01\0\x02hi";
    let stored = [start, b"\x17\0\0\0\0", b"\x19\xa1\xa4\xa2\xa3\xa4\xa3", b"rest"].concat();
    let expected = [start, b"\x01\0\x04name", b"\x01\0\x0d(La/b/C;LC;)V", b"rest"].concat();
    assert_eq!(expand(&stored, string), Some(expected));
    for length in 0..stored.len() - b"rest".len() {
        assert_eq!(expand(&stored[..length], string), None, "cut at {length}");
    }
}
