//! How a `java.lang.String` stores its characters.

use crate::library::{jdk, string};
use crate::model::Obj;

/// The values of `String.coder`.
const LATIN1: u8 = 0;
pub(super) const UTF16: u8 = 1;

/// The characters of a string, in the form that it stores them.
#[derive(Clone, Copy, PartialEq)]
pub enum Characters<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Characters<'a> {
    pub fn of(string: Obj<'a>) -> Characters<'a> {
        let Some(value) = string.get_ref(&string::VALUE) else { return Characters::Latin1(&[]) };
        if !jdk().has_compact_strings {
            Characters::Utf16(value.as_slice())
        } else if string.get(&string::CODER) == LATIN1 {
            Characters::Latin1(value.as_slice())
        } else {
            // SAFETY: the elements of a byte array are aligned to 8.
            Characters::Utf16(unsafe { value.as_slice::<u8>().align_to().1 })
        }
    }

    pub fn length(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    pub fn to_utf16(self) -> Vec<u16> {
        match self {
            Self::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Self::Utf16(units) => units.to_vec(),
        }
    }

    pub(super) fn bytes(self) -> &'a [u8] {
        match self {
            Self::Latin1(bytes) => bytes,
            // SAFETY: any memory can be read as bytes.
            Self::Utf16(units) => unsafe { units.align_to().1 },
        }
    }
}
