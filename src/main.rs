//! The `rjit` command, which `build.rs` links as a shared library.
//!
//! All else is in `lib.rs`: an executable's own crate reaches thread-local variables in a way that no library may.

const DYNAMIC_LINKER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dynamic-linker"));

/// Tells the kernel what starts this file. A linker only writes it for an executable.
#[used]
#[unsafe(link_section = ".interp")]
static INTERPRETER: [u8; DYNAMIC_LINKER.len()] = *DYNAMIC_LINKER.first_chunk().unwrap();

fn main() {
    std::process::exit(rjit::main());
}
