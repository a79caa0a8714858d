//! Letting tools attach to the running VM, as they do to HotSpot.
//!
//! A tool finds the VM by its `presence`, makes a file `.attach_pidN` and sends SIGQUIT. The VM then starts its `listener`.
//! Each connection carries one request in the `protocol`, for one of the `operations`.

mod listener;
mod operations;
pub mod presence;
mod protocol;

pub use listener::start_if_asked;
pub use operations::begin_serving;

use crate::options::{Listening, options};

/// For the thread that dispatches signals, so that the program does not wait for the file system.
pub fn prepare() {
    listener::remove_stale_socket();
    presence::announce();
    if options().attach.listening == Listening::FromStart {
        listener::start();
    }
}
