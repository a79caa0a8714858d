//! What a class is to be, beside what its class file says.

use crate::classes::namespace::constraints::Duplicate;
use crate::model::{Class, Loader, Source};
use crate::thread::Ref;

/// A class that no loader finds by name.
#[derive(Clone, Copy)]
pub struct Hidden {
    /// The class whose nest it joins, or whose rights an anonymous class has.
    pub host: Option<&'static Class>,
    pub lifetime: Lifetime,
    /// Annotations meant for the VM count.
    pub privileged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    OfLoader,
    /// It may be unloaded before its loader.
    OwnUse,
}

/// A class that the VM has written, whose format and code need no checking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generated {
    WithAccessChecks,
    /// It may also use what it has no access to.
    Unchecked,
}

pub struct Request<'a> {
    pub loader: &'static Loader,
    /// The name that the class must have; for a hidden class, the name that it gets.
    pub name: Option<&'a [u8]>,
    pub source: Source,
    pub protection_domain: Ref<'a>,
    pub class_data: Ref<'a>,
    pub hidden: Option<Hidden>,
    pub generated: Option<Generated>,
    pub duplicate: Duplicate,
}

impl Request<'_> {
    pub fn new(loader: &'static Loader) -> Self {
        Request {
            loader,
            name: None,
            source: Source::Unknown,
            protection_domain: None,
            class_data: None,
            hidden: None,
            generated: None,
            duplicate: Duplicate::Refused,
        }
    }

    pub(super) fn dies_before_loader(&self) -> bool {
        self.hidden.is_some_and(|hidden| hidden.lifetime == Lifetime::OwnUse)
    }
}
