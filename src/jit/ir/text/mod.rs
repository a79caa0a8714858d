//! The text of a graph. It holds no addresses, so it is the same on every run.
//!
//! ```text
//! graph "Shapes.area" 0 Optimising                       the method, the instruction of entry, the stage
//! v9: Ref = Virtual("Point")                             constant objects and removed allocations come first
//! b0 *1                                                  a block, and its frequency
//!     v0: Ref Subtype("Point") = Param                   a name, a type and a stamp, then the operation
//!     v1 = Guard(NotEqual,NullCheck) v0 null [ "Shapes.area" 1 r0=v0 ]          a state: a bracket for each frame
//!     v2: Ref Subtype("Point") nonzero = Cast v0 v1
//!     v3: Int = Load("Point.x",Plain) v2
//!     Branch Less v3 0 b1 b2
//! ```
//!
//! Words are separated by spaces, and `;` starts a line of comment. An operation is written as `Op` declares it, in
//! RON. A stamp has a bound, `nonzero` or `zero`, and a range such as `0..255`; one that is left out is inferred.
//! Numbers are written `1`, `1L`, `1.0f` and `1.0d`. After its frames, a state gives each part of a virtual object as
//! `{ v9 Field("Point.x") v3 }`. The other ends are `Jump b1 ARGS`, `Switch KEY DEFAULT 1:b2 ...`, `Return`, `Throw` and
//! `Exit REASON STATE`. A line `length v8 16` gives that of a constant array.

mod parse;
mod print;

pub use parse::{parse, quoted_names};
