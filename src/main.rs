//! The `rjit` command: a launcher, a compiler and tools around the runtime.

mod cli;
mod jit;
mod tools;

fn main() {
    std::process::exit(cli::main());
}
