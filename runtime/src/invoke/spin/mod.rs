//! Linking the commonest `invokedynamic` sites without their bootstrap methods.
//!
//! The library's way loads and interprets hundreds of classes before the first lambda or concatenation runs, which is
//! most of a short program's time. For a site that is plainly valid, the VM writes the class itself. Any other site,
//! and any failure, is left to the library, so errors are the library's own. What the library spins for method handles
//! is kept for later runs by `saved_forms`.

mod agents;
mod bootstraps;
mod concat;
mod form;
mod known_calls;
mod lambda;
pub mod linker;
mod record;
pub mod saved_forms;
mod site;

pub use agents::drop_altered_builders;
pub use bootstraps::link;
