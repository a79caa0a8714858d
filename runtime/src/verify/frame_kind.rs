//! The kinds of frame in a `StackMapTable`, by their first bytes (JVMS §4.7.4).

pub const SAME_LOCALS: u8 = 64;
pub const RESERVED: u8 = 128;
pub const SAME_LOCALS_EXTENDED: u8 = 247;
pub const CHOP: u8 = 248;
pub const SAME_EXTENDED: u8 = 251;
pub const APPEND: u8 = 252;
pub const FULL: u8 = 255;

/// The tags of the types that have an operand.
pub const OBJECT_TAG: u8 = 7;
pub const UNINITIALISED_TAG: u8 = 8;
