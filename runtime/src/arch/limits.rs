//! The limits that `ulimit` sets on the process.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

fn bytes(resource: Resource) -> Option<usize> {
    getrlimit(resource).current.map(|soft| soft as usize)
}

/// What `ulimit -v` allows.
pub fn address_space() -> Option<usize> {
    bytes(Resource::As)
}

/// The bytes that the process may map for writing, if `ulimit -v` or `-d` bounds them.
pub fn mappable_memory() -> Option<usize> {
    address_space().into_iter().chain(bytes(Resource::Data)).min()
}

/// What `ulimit -f` allows.
pub fn file_size() -> Option<usize> {
    bytes(Resource::Fsize)
}

/// Raises the soft limit to the hard one. If the system refuses, the program runs under the one that it was given.
pub fn raise_open_file_limit() {
    let hard = getrlimit(Resource::Nofile).maximum;
    _ = setrlimit(Resource::Nofile, Rlimit { current: hard, maximum: hard });
}
