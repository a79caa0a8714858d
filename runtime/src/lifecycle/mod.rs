//! The life of a class (JVMS chapter 5), a file for each verb, and the linking of call sites.

pub mod access;
pub mod arrays;
pub mod backtrace;
pub mod boot_path;
pub mod boxing;
pub mod call_site;
pub mod constant;
mod constraints;
pub mod define;
mod describe;
pub mod foreign;
pub mod foresee;
mod initialise;
mod layout;
pub mod library;
mod link;
pub mod load;
pub mod method_handles;
pub mod mirror;
pub mod modules;
pub mod redefine;
pub mod reflection;
pub mod resolve;
pub mod select;
pub mod spin;
pub mod static_finals;
pub mod threads;
pub mod throws;
pub mod unload;
pub mod verification;
mod verified;
mod vtable;

pub use initialise::initialise;
pub use link::link;
