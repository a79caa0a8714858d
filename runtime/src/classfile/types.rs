//! The small types that all parts of a class file use.

/// An index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CpIndex(pub u16);

impl CpIndex {
    /// For the places in a class file where zero stands for no entry.
    pub(super) fn optional(index: u16) -> Option<CpIndex> {
        (index != 0).then_some(CpIndex(index))
    }
}

/// An offset into a method's bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bci(pub u16);

/// The type of a field, array element, parameter or result. Discriminants are `newarray`'s codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[repr(u8)]
pub enum BasicType {
    Boolean = 4,
    Char = 5,
    Float = 6,
    Double = 7,
    Byte = 8,
    Short = 9,
    Int = 10,
    Long = 11,
    Reference = 12,
    Void = 14,
}

impl BasicType {
    /// The type whose discriminant is `code`.
    #[inline]
    pub const fn from_code(code: u8) -> Option<BasicType> {
        Some(match code {
            4 => Self::Boolean,
            5 => Self::Char,
            6 => Self::Float,
            7 => Self::Double,
            8 => Self::Byte,
            9 => Self::Short,
            10 => Self::Int,
            11 => Self::Long,
            12 => Self::Reference,
            14 => Self::Void,
            _ => return None,
        })
    }

    /// The element type that an operand of `newarray` names.
    pub(crate) fn from_array_code(code: u8) -> Option<BasicType> {
        Self::from_code(code).filter(|ty| !matches!(ty, Self::Reference | Self::Void))
    }

    /// The type whose descriptor starts with `first`.
    pub fn from_descriptor(first: u8) -> BasicType {
        match first {
            b'Z' => Self::Boolean,
            b'C' => Self::Char,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'B' => Self::Byte,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'V' => Self::Void,
            _ => Self::Reference,
        }
    }
}

#[test]
fn each_type_and_nothing_else_has_a_code() {
    let types: Vec<_> = b"ZCFDBSIJLV".iter().map(|&first| BasicType::from_descriptor(first)).collect();
    for code in 0..=u8::MAX {
        assert_eq!(BasicType::from_code(code), types.iter().copied().find(|&ty| ty as u8 == code));
    }
}
