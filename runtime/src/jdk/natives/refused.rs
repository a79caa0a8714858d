//! The natives that this VM does not support.

use super::binding::{Native, native};
use crate::library::errors;
use crate::model::Method;
use crate::thread::{Result, Thread};

pub static NATIVES: &[Native] = &[
    // They are named together, since `stop` begins with a call of `resume`.
    native!(thread::STOP | thread::SUSPEND | thread::RESUME, |(t, _)| refuse_named(
        t,
        "Thread.stop, suspend and resume"
    )?),
    native!(unsafe_access::TRY_MONITOR_ENTER | unsafe_access::GET_UNCOMPRESSED_OBJECT, |(t, method)| refuse(
        t, method
    )?),
    // The library only calls these for a VM that says it can write cache lines back, or that passes constants by index.
    native!(
        unsafe_access::WRITEBACK
            | unsafe_access::WRITEBACK_PRE_SYNC
            | unsafe_access::WRITEBACK_POST_SYNC
            | method_handle_natives::COPY_OUT_BOOTSTRAP_ARGUMENTS,
        |(t, method)| refuse(t, method)?
    ),
];

fn refuse(t: &Thread, method: &Method) -> Result<()> {
    refuse_named(t, method.to_string().trim_end_matches('0'))
}

fn refuse_named(t: &Thread, name: &str) -> Result<()> {
    Err(t.throw(&errors::UNSUPPORTED_OPERATION, format!("rjit does not support {name}")))
}
