//! Tools that watch or measure a program without changing what it does.

mod background;
pub mod cache;
mod census;
pub mod compare;
pub mod explain;
mod inspect;
mod links;
pub mod loaders;
pub mod locale;
pub mod log;
pub mod report;
mod sources;
pub mod summary;
pub mod text;
pub mod verify;
