//! A whole Java virtual machine without a compiler. A module imports only from those listed before it.

pub mod arch;

pub mod archive;

pub mod library;

pub mod classfile;

pub mod verify;

pub mod code;

pub mod options;

pub mod cache;

pub mod model;

pub mod thread;

pub mod installed;

pub mod heap;

pub mod classes;

pub mod upcalls;

pub mod invoke;

pub mod services;

pub mod interpreter;

pub mod jni;

pub mod tooling;

pub mod jdk;
