//! Jars on the boot class path. The class library reads all others.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder};
use rustc_hash::FxHashMap;

use super::damage::{inflated_size, invalid};

/// A zip file with an index of its entries. It is read rather than mapped, since a deployment may overwrite it.
pub struct Jar {
    archive: ZipArchive<FileReader>,
    /// Positions in `entries`. Small values keep the table, whose pages are touched at random, small.
    index: FxHashMap<&'static [u8], u32>,
    entries: Vec<(ZipArchiveEntryWayfinder, CompressionMethod)>,
}

impl Jar {
    /// Opens the jar at `path` for the life of the process.
    pub fn open(path: &Path) -> io::Result<Jar> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = ZipArchive::from_file(File::open(path)?, &mut buffer).map_err(invalid)?;
        let mut names = Vec::new();
        let mut name_ranges = Vec::new();
        let mut entries = Vec::new();
        let mut records = archive.entries(&mut buffer);
        while let Some(record) = records.next_entry().map_err(invalid)? {
            let start = names.len();
            names.extend_from_slice(record.file_path().as_bytes());
            name_ranges.push(start..names.len());
            entries.push((record.wayfinder(), record.compression_method()));
        }
        let names: &[u8] = names.leak();
        let index = name_ranges.into_iter().map(|range| &names[range]).zip(0..).collect();
        Ok(Jar { archive, index, entries })
    }

    /// The contents of the entry at `path`, or `None` if it is missing or damaged.
    pub fn find(&self, path: &[u8]) -> Option<Cow<'static, [u8]>> {
        let (place, method) = self.entries[*self.index.get(path)? as usize];
        contents(&self.archive, place, method).map(Cow::Owned)
    }

    /// The path of every entry, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = &'static [u8]> {
        self.index.keys().copied()
    }
}

fn contents(
    archive: &ZipArchive<FileReader>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
) -> Option<Vec<u8>> {
    let mut stored = vec![0; inflated_size(place.compressed_size_hint())?];
    archive.get_entry(place).ok()?.reader().read_exact(&mut stored).ok()?;
    match method {
        CompressionMethod::STORE => Some(stored),
        CompressionMethod::DEFLATE => {
            let size = inflated_size(place.uncompressed_size_hint())?;
            miniz_oxide::inflate::decompress_to_vec_with_limit(&stored, size).ok()
        }
        _ => None,
    }
}

/// One entry, without the cost of an index.
pub fn read_from_jar(jar: &Path, entry: &str) -> Option<Vec<u8>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    // Opening a pipe would block.
    let file = jar.is_file().then(|| File::open(jar))?.ok()?;
    let archive = ZipArchive::from_file(file, &mut buffer).ok()?;
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry().ok()? {
        if record.file_path().as_bytes().eq_ignore_ascii_case(entry.as_bytes()) {
            return contents(&archive, record.wayfinder(), record.compression_method());
        }
    }
    None
}

/// Whether the file ends in a zip directory.
pub fn is_zip(path: &Path) -> bool {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    File::open(path).is_ok_and(|file| ZipArchive::from_file(file, &mut buffer).is_ok())
}
