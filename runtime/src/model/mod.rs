//! The data that every floor above shares: classes, members, loaders, objects, method bodies and compiled code.
//!
//! Metadata is handed around as `&'static`. It really lives as long as its [`Owner`], which only the end of a marking
//! frees: a reference to a class, or to anything of it, stays valid while its mirror or an instance is reachable.

pub mod altered;
pub mod body;
mod class;
pub mod compiled;
mod dispatch;
pub mod event;
mod field;
pub mod frame_maps;
mod free_list;
mod global;
mod identity;
mod joined;
pub mod keys;
pub mod known;
pub mod layout;
mod loader;
pub mod lookup;
pub mod metaspace;
mod method;
mod module;
mod objects;
mod on_demand;
mod packed;
pub mod places;
mod pool;
mod redefinition;
mod regime;
mod root;
pub mod spent;
pub mod store;
pub mod totals;
pub mod words;

pub use body::Body;
pub use class::{Class, ClassFlags, ClassState, DISPLAY_SIZE, Definition, Initialisation, Shape, Source};
pub use dispatch::DispatchCache;
pub use field::{Field, Placement};
pub use free_list::FreeList;
pub use global::Global;
pub(crate) use identity::by_address;
pub use loader::{Loader, Owner};
pub use method::{Method, MethodFlags, MethodTable};
pub use module::{Exports, Module, ModuleId, Package};
pub use objects::{Compressed, Obj, Offset, Plain, Primitive, Slot, Variable};
pub use on_demand::OnDemand;
pub use packed::Packed;
pub use pool::{LinkFailure, ResolvedPool};
pub use redefinition::Redefinition;
pub use regime::Regime;
pub use root::{Root, RootWord, Strength};
