//! Where the resident memory is.
//!
//! Nothing is counted while the program runs. The system says what is resident in each mapping (`mappings`), so the rows
//! add up to its total, and the VM's own part of the C heap is found by going through its metadata (`metadata`).

mod mappings;
mod metadata;

use crate::thread::Thread;
use mappings::{Area, Resident};
use std::fmt::Write;

/// `scale` is the unit's name.
pub fn text(t: &mut Thread, scale: &str) -> Result<String, String> {
    let scale = scale.to_ascii_uppercase();
    let power = ["B", "KB", "MB", "GB"].iter().position(|&unit| unit == scale);
    let unit = 1 << (10 * power.ok_or(format!("The scale must be B, KB, MB or GB, not '{scale}'."))?);
    let areas = t.natively(mappings::survey).map_err(|error| format!("Cannot read the process's mappings: {error}"))?;
    let parts = metadata::sizes(t);
    let scaled = |bytes: usize| (bytes + unit / 2) / unit;
    let mut text =
        format!("{:<32}{:>12}{:>12}{:>12}\n", format!("Resident memory, {scale}"), "All", "Anonymous", "Of files");
    let mut row = |name: &str, Resident { all, anonymous }| {
        let [all, anonymous, of_files] = [all, anonymous, all - anonymous].map(scaled);
        _ = writeln!(text, "{name:<32}{all:>12}{anonymous:>12}{of_files:>12}");
    };
    for (area, name) in Area::NAMED {
        let resident = areas[area as usize];
        row(name, resident);
        if area == Area::CHeap {
            let rest = resident.all.saturating_sub(parts.iter().map(|(_, size)| size).sum());
            for (name, size) in parts.into_iter().chain([("Native code's, free and other", rest)]) {
                row(&format!("  {name}"), Resident { all: size, anonymous: size });
            }
        }
    }
    row("Total", areas.into_iter().fold(Resident::default(), Resident::plus));
    Ok(text)
}
