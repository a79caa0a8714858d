//! What the compiler can tell of a question about the running code.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Always,
    Never,
    /// It may differ between runs.
    Unknown,
}

impl Answer {
    /// As a test gives it: 1 or 0.
    pub fn as_int(self) -> Option<i32> {
        match self {
            Answer::Always => Some(1),
            Answer::Never => Some(0),
            Answer::Unknown => None,
        }
    }
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Answer {
        if holds { Answer::Always } else { Answer::Never }
    }
}

impl std::ops::Not for Answer {
    type Output = Answer;

    fn not(self) -> Answer {
        match self {
            Answer::Always => Answer::Never,
            Answer::Never => Answer::Always,
            Answer::Unknown => Answer::Unknown,
        }
    }
}
