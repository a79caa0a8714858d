//! All that verification needs to know of other classes.

/// What the hierarchy is asked about for a hidden class itself. No class file can spell it, and it is the same in every
/// run.
pub const HIDDEN_SELF: &[u8] = b".";

/// What verification asks about other classes, by name, as the verified class's loader sees them.
pub trait Hierarchy {
    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable>;
    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> Result<bool, Unloadable>;
    /// The class's name, then its superclass's, and so on.
    fn ancestry(&mut self, name: &[u8]) -> Result<Vec<Vec<u8>>, Unloadable>;
    /// Whether `class` is a superclass of the verified one in which the member is found protected, declared in another
    /// run-time package.
    fn is_foreign_protected(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool;
}

/// The hierarchy has its own record of why.
pub struct Unloadable;
