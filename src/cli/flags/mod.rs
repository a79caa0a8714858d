//! HotSpot's `-XX` flags. Each that a supported JDK knows is of one of four kinds:
//!
//! - it has a long option, to which `spelling` rewrites it;
//! - it is in [`obeyed`], and sets something in the runtime's options;
//! - it is in [`unsupported`], and asking for it gives a warning;
//! - it is in `tuning_flags.txt`, and only tunes or reports on HotSpot's own machinery.

mod apply;
mod obeyed;
pub mod report;
mod setting;
mod unsupported;
mod values;

pub use values::Flags;
