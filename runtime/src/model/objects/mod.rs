//! The one way to read and write the heap.
//!
//! Safe code reaches an object's contents through a typed field of the library, a resolved `Field` or an index, and each
//! is checked against the object's class. Whatever takes an [`Offset`] or an address is `unsafe`. Every reference is
//! stored through a [`Slot`] or copied by `arrays`, and only those two and the roots call the `barrier`.

mod arrays;
pub(super) mod barrier;
mod fields;
mod header;
mod obj;
mod slot;
mod variable;

pub use fields::Plain;
pub use obj::{Obj, Offset, Primitive};
pub use slot::{Compressed, Slot};
pub use variable::Variable;
