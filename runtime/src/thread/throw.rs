//! Failing. The exception itself stays with the thread.

/// Says that the thread holds an exception.
#[derive(Debug)]
#[must_use]
pub struct Throw(pub(super) ());

pub type Result<T> = std::result::Result<T, Throw>;

/// An exception that has been decided on but not made, since making it runs Java code.
pub struct Pending {
    /// The name of a class of the bootstrap loader.
    pub class: &'static str,
    pub making: Making,
}

/// Which constructor makes an exception.
pub enum Making {
    Bare,
    WithMessage(String),
    /// The one that takes the cause.
    Wrapping,
}

impl Pending {
    pub fn message(&self) -> Option<&str> {
        match &self.making {
            Making::WithMessage(message) => Some(message),
            Making::Bare | Making::Wrapping => None,
        }
    }
}
