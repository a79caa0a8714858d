//! Why a method has no register code.

use crate::classfile::Bci;
use std::fmt;

/// Only cloned subroutines can reach this many instructions.
pub(super) const MAX_INSTRUCTIONS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TranslateError {
    NoCode,
    Malformed { problem: &'static str, at: Bci },
    TooManyInstructions,
    TooManyRegisters,
}

impl fmt::Display for TranslateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCode => write!(f, "the method has no code"),
            Self::Malformed { problem, at } => write!(f, "{problem} at bytecode index {}", at.0),
            Self::TooManyInstructions => {
                write!(f, "the method has more than {MAX_INSTRUCTIONS} instructions once its subroutines are expanded")
            }
            Self::TooManyRegisters => write!(f, "the method uses too many locals and stack slots for its length"),
        }
    }
}

impl std::error::Error for TranslateError {}

pub(super) type Result<T, E = TranslateError> = std::result::Result<T, E>;
