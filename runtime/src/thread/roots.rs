//! How a stack shows the collector what it keeps alive.

use crate::model::Class;
use crate::model::compiled::CompiledCode;

pub trait RootVisitor {
    /// `word` holds an object's address or 0, and may be overwritten with where the object has moved.
    fn reference(&mut self, word: &mut usize);
    fn class(&mut self, _class: &'static Class) {}
    fn code(&mut self, _code: &'static CompiledCode) {}
}
