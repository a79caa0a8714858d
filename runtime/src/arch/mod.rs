//! What differs per CPU, and the operating system's memory, signals, threads and limits.

#[cfg(target_arch = "aarch64")]
mod aarch64;
pub mod aes;
pub mod allocator;
pub mod c;
pub mod clock;
pub mod control_group;
mod convention;
pub mod copy;
pub mod direct_call;
pub mod fault;
pub mod float_mode;
pub mod futex;
pub mod ghash;
pub mod hooks;
pub mod labels;
pub mod limits;
pub mod memory;
pub mod nearby;
pub mod os_thread;
pub mod own_file;
pub mod private;
mod publication;
pub mod region;
pub mod signal;
pub mod temporary;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
pub use convention::{FLOAT_ARGUMENTS, FramePointer, Outcome};
pub use publication::{Publication, publish_code, refetch_code};
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("rjit runs on x86-64 and aarch64 Linux");
