//! Loading, linking and initialising (JVMS chapter 5). Each part imports only from those listed before it.

/// The phrases in which errors place a class.
pub mod describe;

/// The waiting of §5.5.
mod turns;

/// §5.4.6.
pub mod select;

/// Loaders (§5.3), loading constraints (§5.3.4), modules (§5.3.6) and access to classes (§5.4.4).
pub mod namespace;

/// §5.3.3 and §5.3.5, once the supertypes are loaded.
pub mod derive;

/// §5.3.1 and §5.3.2, which recurse through §5.3.5.
pub mod load;

/// §5.4.1 and §5.4.2.
pub mod link;

/// §5.5.
pub mod initialise;

/// §5.4.3.1 to §5.4.3.4, and access to members (§5.4.4). `invoke` has the constants that the library resolves.
pub mod resolve;

/// What may happen to a class later: unloading, and changes by agents and reflection.
pub mod change;
