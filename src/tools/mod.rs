//! Tools that watch or measure a program without changing what it does.

pub mod compare;
pub mod log;
