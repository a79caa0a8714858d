//! `rjit cache`: what the cache holds.

use super::text::{Format, printable};
use indicatif::HumanBytes;
use rjit_runtime::cache::{Entry, Folder, Kind, Listing};
use serde::Serialize;
use std::fmt::{self, Display, Formatter};
use std::io;

#[derive(Serialize)]
struct Contents {
    path: String,
    size_bytes: u64,
    limit_bytes: u64,
    /// The most recently used first.
    entries: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    size_bytes: u64,
    last_used: String,
    verified_classes: usize,
    profiles: usize,
    compiled_methods: usize,
}

/// Fails if the folder is there but cannot be used.
fn exists(folder: &Folder) -> io::Result<bool> {
    match folder.check() {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

pub fn clear(folder: &Folder) -> io::Result<()> {
    if exists(folder)? {
        folder.clear()?;
    }
    Ok(())
}

pub fn show(folder: &Folder, format: Format) -> io::Result<String> {
    let files = if exists(folder)? { folder.list()? } else { Vec::new() };
    let contents = Contents {
        path: folder.path.display().to_string(),
        size_bytes: files.iter().map(|file| file.size).sum(),
        limit_bytes: folder.limit,
        entries: files.iter().map(|file| row(folder, file)).collect(),
    };
    Ok(match format {
        Format::Json => serde_json::to_string_pretty(&contents)?,
        Format::Text => contents.to_string(),
    })
}

fn row(folder: &Folder, file: &Listing) -> Row {
    let kinds = [Kind::BootedState, Kind::Verification, Kind::Profile, Kind::Code];
    let (name, [booted, verified_classes, profiles, compiled_methods]) = match file.key {
        Some(key) => Entry::describe(folder, key, kinds).unwrap_or(("(damaged, or not private)".into(), [0; 4])),
        None => ("(unfinished)".into(), [0; 4]),
    };
    let last_used = jiff::Zoned::try_from(file.last_used).map(|time| time.strftime("%FT%T%:z").to_string());
    Row {
        name: if booted > 0 { format!("the modules of {name}") } else { name },
        size_bytes: file.size,
        last_used: last_used.unwrap_or_default(),
        verified_classes,
        profiles,
        compiled_methods,
    }
}

impl Display for Contents {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Place: {}", printable(&self.path))?;
        write!(out, "Size:  {} of at most {}", HumanBytes(self.size_bytes), HumanBytes(self.limit_bytes))?;
        if self.entries.is_empty() {
            return write!(out, "\nThe cache is empty.");
        }
        writeln!(out)?;
        let mut line = |[used, size, classes, profiles, methods, name]: [&str; 6]| {
            write!(out, "\n{used:<25}{size:>12}{classes:>10}{profiles:>10}{methods:>10}  {name}")
        };
        line(["last used", "size", "verified", "profiles", "compiled", "for"])?;
        for row in &self.entries {
            let [classes, profiles, methods] =
                [row.verified_classes, row.profiles, row.compiled_methods].map(|count| count.to_string());
            let size = HumanBytes(row.size_bytes).to_string();
            let name = printable(&row.name);
            line([&row.last_used, &size, &classes, &profiles, &methods, &name])?;
        }
        Ok(())
    }
}
