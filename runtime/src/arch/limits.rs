//! The limits that `ulimit` sets on the process.

fn limit(resource: libc::__rlimit_resource_t) -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: a query.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit
}

fn bytes(resource: libc::__rlimit_resource_t) -> Option<usize> {
    let soft = limit(resource).rlim_cur;
    (soft != libc::RLIM_INFINITY).then_some(soft as usize)
}

/// What `ulimit -v` allows.
pub fn address_space() -> Option<usize> {
    bytes(libc::RLIMIT_AS)
}

/// The bytes that the process may map for writing, if `ulimit -v` or `-d` bounds them.
pub fn mappable_memory() -> Option<usize> {
    address_space().into_iter().chain(bytes(libc::RLIMIT_DATA)).min()
}

/// Raises the soft limit to the hard one. If the system refuses, the program runs under the one that it was given.
pub fn raise_open_file_limit() {
    let hard = limit(libc::RLIMIT_NOFILE).rlim_max;
    // SAFETY: a setting.
    unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: hard, rlim_max: hard }) };
}
