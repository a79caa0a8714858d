//! `java.lang.management`.

pub mod flags;
pub mod memory;
pub mod threads;
pub mod vm;
