//! All that the VM knows of the class library, as plain data.
//!
//! Each class, field, method and native that the VM relies on is named once, with its type in each JDK: `string::VALUE`. What
//! else differs between JDKs stands in the table of [`Jdk`].

pub mod accessors;
mod annotations;
mod cryptography;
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
mod routines;
mod stacks;
mod threads;
mod unsafe_names;
mod util;
mod vectors;

pub use annotations::Annotation;
pub use cryptography::*;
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
pub use routines::LibraryRoutine;
pub use stacks::*;
pub use threads::*;
pub use unsafe_names::{UnsafeAccess, UnsafeOperation};
pub use util::*;
pub use vectors::*;
