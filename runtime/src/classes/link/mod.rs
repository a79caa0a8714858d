//! Linking (JVMS §5.4), apart from resolution.

mod prepare;
mod saved_verdicts;
pub mod verification;

pub use prepare::link;
