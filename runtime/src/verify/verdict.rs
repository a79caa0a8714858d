//! What verification concludes.

use super::hierarchy::Unloadable;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// The message of a `VerifyError`.
    Verify(String),
    /// The message of a `ClassFormatError`.
    Format(String),
    /// As `Format`, for a `StackMapTable` that cannot be read. It allows no fallback.
    StackMap(String),
    Unloadable,
}

impl From<Unloadable> for Refusal {
    fn from(_: Unloadable) -> Refusal {
        Refusal::Unloadable
    }
}

pub type Verdict<T = ()> = Result<T, Refusal>;
