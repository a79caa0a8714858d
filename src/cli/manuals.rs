//! A program of its own, run by `make dist`: writes the man page and the shell completions into a folder.

pub mod definition;

use std::{env, fs, io, path::PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or(io::Error::other("usage: manuals FOLDER"))?);
    let man = folder.join("man");
    let completions = folder.join("completions");
    fs::create_dir_all(&man)?;
    fs::create_dir_all(&completions)?;
    clap_mangen::generate_to(definition::Cli::command(), &man)?;
    for shell in [Shell::Bash, Shell::Fish, Shell::Zsh] {
        clap_complete::generate_to(shell, &mut definition::Cli::command(), "rjit", &completions)?;
    }
    Ok(())
}
