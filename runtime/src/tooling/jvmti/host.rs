//! What JVMTI needs of the parts above it, and the system properties as agents have changed them.

use crate::thread::{Ref, Result, Thread};
use parking_lot::Mutex;
use std::ffi::{OsStr, OsString};
use std::sync::OnceLock;

pub struct Host {
    /// Those that the VM provides. Of several with one key, the last counts.
    pub properties: fn() -> Vec<(OsString, OsString)>,
    /// Whether one describes the VM, and so cannot be set.
    pub is_fixed_property: fn(&OsStr) -> bool,
    /// Decodes the name of a file.
    pub platform_string: for<'s> fn(&mut Thread<'s>, &OsStr) -> Result<Ref<'s>>,
}

pub(super) static HOST: OnceLock<Host> = OnceLock::new();

static CHANGED: Mutex<Vec<(OsString, OsString)>> = Mutex::new(Vec::new());

pub(super) fn host() -> &'static Host {
    HOST.get().expect("it is installed before an environment can be made")
}

/// They come last in `Host::properties`.
pub fn changed_properties() -> Vec<(OsString, OsString)> {
    CHANGED.lock().clone()
}

pub(super) fn property(key: &OsStr) -> Option<OsString> {
    (host().properties)().into_iter().rfind(|(other, _)| other == key).map(|(_, value)| value)
}

pub(super) fn set_property(key: &OsStr, value: OsString) {
    CHANGED.lock().push((key.into(), value));
}

pub(super) fn append_to_path(key: &str, entry: &OsStr) {
    let earlier = property(key.as_ref()).filter(|path| !path.is_empty());
    let entries: Vec<&OsStr> = earlier.as_deref().into_iter().chain([entry]).collect();
    set_property(key.as_ref(), entries.join(OsStr::new(":")));
}
