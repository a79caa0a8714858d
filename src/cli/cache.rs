//! Where the cache lies, and `rjit cache`.

use std::io::{self, Write};
use std::path::PathBuf;

use rjit_runtime::cache::Folder;

use super::definition::{Cache, parse_size};
use super::invocation::Environment;
use crate::tools;
use crate::tools::text::Format;

const LIMIT_VARIABLE: &str = "RJIT_CACHE_LIMIT";
const DEFAULT_LIMIT: usize = 512 << 20;

/// None for a user without a home.
pub fn folder(environment: Environment) -> Result<Option<Folder>, String> {
    // The XDG specification says to ignore a relative path.
    let absolute = |name: &str| environment(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
    let limit = environment(LIMIT_VARIABLE).filter(|text| !text.is_empty()).map_or(Ok(DEFAULT_LIMIT), |text| {
        let refusal = || format!("Error: {LIMIT_VARIABLE} is {text:?}, which is not a size such as 512m or 2g");
        text.to_str().and_then(parse_size).ok_or_else(refusal)
    })?;
    Ok(base.map(|base| Folder { path: base.join("rjit"), limit: limit as u64 }))
}

pub fn run(command: Cache, environment: Environment) -> Result<i32, String> {
    let folder = folder(environment)?
        .ok_or("Error: there is no cache, since neither XDG_CACHE_HOME nor HOME is an absolute path")?;
    let failure = |error: io::Error| format!("Error: cannot use the cache at {}: {error}", folder.path.display());
    if command.clear || command.action.is_some() {
        tools::cache::clear(&folder).map_err(failure)?;
    }
    let format = if command.json { Format::Json } else { Format::Text };
    let text = tools::cache::show(&folder, format).map_err(failure)?;
    Ok(writeln!(io::stdout(), "{text}").map_or(1, |()| 0))
}
