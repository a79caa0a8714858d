//! Native methods that an agent has renamed with a prefix, so as to wrap them in Java methods of the old names.

use crate::model::Method;
use parking_lot::RwLock;

/// Those of all agents, in the order in which they are applied.
pub static PREFIXES: RwLock<Vec<Vec<u8>>> = RwLock::new(Vec::new());

/// The name that the method had before agents wrapped it, if they have.
pub fn unwrapped_name(method: &Method) -> Option<&'static [u8]> {
    let strip = |name: &'static [u8], prefix: &Vec<u8>| name.strip_prefix(&prefix[..]).unwrap_or(name);
    let name = PREFIXES.read().iter().rev().fold(method.name(), strip);
    method.class.declared_method(name, method.descriptor()).filter(|wrapper| !wrapper.is_native()).map(|_| name)
}

/// The native method behind a wrapper.
pub fn wrapped(wrapper: &Method) -> Option<&'static Method> {
    let is_wrapped = |method: &&Method| {
        method.is_native()
            && method.descriptor() == wrapper.descriptor()
            && unwrapped_name(method) == Some(wrapper.name())
    };
    wrapper.class.methods.all().iter().find(is_wrapped)
}
