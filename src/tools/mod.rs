//! Tools that watch or measure a program without changing what it does.

mod background;
pub mod cache;
pub mod compare;
pub mod explain;
mod inspect;
pub mod loaders;
pub mod log;
pub mod report;
mod sources;
pub mod summary;
pub mod text;
pub mod verify;
