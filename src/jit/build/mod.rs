//! Builds a graph from register code and its profile, inlining as it goes.
//!
//! The builder folds constants, shares equal operations, forwards loads and drops the checks that a dominating one has
//! made, since each of these exposes more to inline. It never loads, resolves or initialises: what has not happened yet
//! becomes an exit. An exit resumes at the *checkpoint*, the first instruction since the last side effect that needed
//! one, so all the guards between two side effects share one state.
//!
//! Registers hold references without their casts. `casts` finds the cast that an operation needs when it is emitted.

mod accesses;
mod builder;
mod calls;
mod casts;
mod checks;
mod control;
mod copies;
mod lanes;
mod profile;
mod refusal;
mod root;
mod routines;
mod vectors;

mod emit;
mod exceptions;
mod facts;
mod flow;
mod inlining;
mod instructions;
mod intrinsics;
mod objects;
mod unsafe_access;

pub use refusal::Refusal;
pub use root::build;
