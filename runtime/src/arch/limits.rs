//! The limits that `ulimit` sets on the process.

fn limit(resource: libc::__rlimit_resource_t) -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: a query.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit
}

/// The bytes that the process may map for writing, if `ulimit -v` or `-d` bounds them.
pub fn mappable_memory() -> Option<usize> {
    let least = limit(libc::RLIMIT_AS).rlim_cur.min(limit(libc::RLIMIT_DATA).rlim_cur);
    (least != libc::RLIM_INFINITY).then_some(least as usize)
}

/// Raises the soft limit to the hard one. If the system refuses, the program runs under the one that it was given.
pub fn raise_open_file_limit() {
    let hard = limit(libc::RLIMIT_NOFILE).rlim_max;
    // SAFETY: a setting.
    unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: hard, rlim_max: hard }) };
}
