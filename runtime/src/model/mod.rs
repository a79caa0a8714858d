//! The data that every floor above shares: classes, members, loaders, objects, method bodies and compiled code.
//!
//! Metadata is handed around as `&'static`. It really lives as long as its [`Owner`], which only a full collection
//! frees: a reference to a class, or to anything of it, stays valid while its mirror or an instance is reachable.

pub mod altered;
pub mod body;
mod class;
pub mod compiled;
mod dispatch;
pub mod event;
mod field;
mod global;
pub mod keys;
pub mod known;
pub mod layout;
mod loader;
pub mod metaspace;
mod method;
mod module;
mod object;
pub mod places;
mod pool;
mod redefinition;
mod root;
pub mod slots;

pub use body::Body;
pub use class::{Class, ClassFlags, ClassState, DISPLAY_SIZE, Definition, Initialisation, Shape, Source};
pub use dispatch::DispatchCache;
pub use field::Field;
pub use global::Global;
pub use loader::{Loader, Owner};
pub use method::{Method, MethodFlags, MethodTable};
pub use module::{Exports, Module, ModuleId, Package};
pub use object::{Obj, Offset, Primitive};
pub use pool::{LinkFailure, ResolvedPool};
pub use redefinition::Redefinition;
pub use root::{Root, Strength};

/// Makes a metadata type compare and hash by address.
macro_rules! identity {
    ($type:ty) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
        impl Eq for $type {}
        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    };
}
pub(crate) use identity;
