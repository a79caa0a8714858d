//! `-javaagent`: starting agents, and what `java.lang.instrument` does for them.

mod agent;
pub mod locale;
mod manifest;
mod start;
mod transform;

pub use agent::{Agent, Transformers};
pub use start::{append_to_class_path, prepare, start};
pub use transform::redefine;
