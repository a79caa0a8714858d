//! How higher parts of the VM change a class as it is loaded.

use crate::classes::derive::Request;
use crate::classfile::ClassFile;
use crate::thread::{Result, Thread};
use std::borrow::Cow;
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// The bytes are those of the request's source.
    AsFound,
    FromAgent,
}

/// A class file as agents have left it.
pub struct Transformed {
    pub bytes: Cow<'static, [u8]>,
    pub provenance: Provenance,
    /// What agents that can retransform were shown, if they changed it.
    pub untransformed: Option<Box<[u8]>>,
}

pub type Transform = fn(&mut Thread, &Request, Cow<'static, [u8]>) -> Result<Transformed>;

/// Lets agents replace a class file. The first that wants to installs it.
pub static TRANSFORM: OnceLock<Transform> = OnceLock::new();

/// Sees each file of the bootstrap loader once it is parsed. Boot installs it.
pub static DIVERT: OnceLock<fn(&mut ClassFile)> = OnceLock::new();
