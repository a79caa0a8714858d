//! A whole Java virtual machine without a compiler. A module imports only from those listed before it.

pub mod arch;

pub mod archive;

pub mod classfile;

pub mod verify;

pub mod code;

pub mod options;

pub mod cache;

pub mod model;

pub mod thread;

pub mod heap;

pub mod lifecycle;

pub mod interpreter;

pub mod jni;

pub mod jdk;
