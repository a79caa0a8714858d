//! All that the VM knows of the class library, as plain data.
//!
//! Each class, field, method and native that the VM relies on is named once, with its type in each JDK: `string::VALUE`. What
//! else differs between JDKs stands in the table of [`Jdk`].

pub mod accessors;
mod annotations;
pub mod errors;
mod index;
mod internal;
mod intrinsics;
mod invoke;
mod jdks;
mod known;
mod lang;
mod management;
mod reflect;
mod stacks;
mod threads;
mod util;

pub use annotations::Annotation;
pub use index::{all_classes, class_named};
pub use internal::*;
pub use intrinsics::*;
pub use invoke::*;
pub use jdks::*;
pub use known::{
    Binding, FieldEntry, FieldKind, FieldType, KnownClass, KnownField, KnownMethod, KnownNative, KnownStatic,
    MethodKind, Reference, Signature, Trusted,
};
pub use lang::*;
pub use management::*;
pub use reflect::*;
pub use stacks::*;
pub use threads::*;
pub use util::*;
