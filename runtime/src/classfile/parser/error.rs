//! How a class file is refused.

/// The Java error that a [`FormatError`] becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatErrorKind {
    ClassFormat,
    UnsupportedClassVersion,
    NoClassDefFound,
}

/// Why a class file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub kind: FormatErrorKind,
    pub message: String,
    /// The class's own name and then its interfaces', as far as they were read. `java` acts on each as it reads it.
    pub names: Vec<Vec<u8>>,
}

/// Boxed, so that the results of the many small reads fit in registers.
pub(super) type Parsed<T = ()> = Result<T, Box<FormatError>>;

/// Refuses the class unless the condition holds. The message goes on with "in class file NAME".
macro_rules! require {
    ($parser:expr, $condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($parser.fault(format_args!($($message)*)));
        }
    };
}
pub(super) use require;

#[cold]
pub(super) fn error(kind: FormatErrorKind, message: String) -> Box<FormatError> {
    Box::new(FormatError { kind, message, names: Vec::new() })
}

#[cold]
pub(super) fn format_error(message: String) -> Box<FormatError> {
    error(FormatErrorKind::ClassFormat, message)
}

#[cold]
pub(super) fn truncated() -> Box<FormatError> {
    format_error("Truncated class file".into())
}
