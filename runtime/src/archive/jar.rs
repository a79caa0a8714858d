//! Jars on the boot class path. The class library reads all others.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use rustc_hash::FxHashMap;

use super::{inflated_size, invalid, map_for_ever};

/// A zip file with an index of its entries.
pub struct Jar {
    archive: &'static ZipSliceArchive<&'static [u8]>,
    /// Positions in `entries`. Small values keep the table, whose pages are touched at random, small.
    index: FxHashMap<&'static [u8], u32>,
    entries: Vec<(ZipArchiveEntryWayfinder, CompressionMethod)>,
}

impl Jar {
    /// Maps the jar at `path` for the life of the process.
    pub fn open(path: &Path) -> io::Result<Jar> {
        const SMALLEST_DIRECTORY_RECORD: usize = 46;
        let bytes = map_for_ever(path)?;
        let archive = &*Box::leak(Box::new(ZipArchive::from_slice(bytes).map_err(invalid)?));
        let count = (archive.entries_hint() as usize).min(bytes.len() / SMALLEST_DIRECTORY_RECORD);
        let mut index = FxHashMap::with_capacity_and_hasher(count, Default::default());
        let mut entries = Vec::with_capacity(count);
        for record in archive.entries() {
            let record = record.map_err(invalid)?;
            index.insert(record.file_path().as_bytes(), entries.len() as u32);
            entries.push((record.wayfinder(), record.compression_method()));
        }
        Ok(Jar { archive, index, entries })
    }

    /// The contents of the entry at `path`, or `None` if it is missing or damaged.
    pub fn find(&self, path: &[u8]) -> Option<Cow<'static, [u8]>> {
        let (place, method) = self.entries[*self.index.get(path)? as usize];
        let stored = self.archive.get_entry(place).ok()?.data();
        match method {
            CompressionMethod::STORE => Some(Cow::Borrowed(stored)),
            CompressionMethod::DEFLATE => {
                let size = inflated_size(place.uncompressed_size_hint())?;
                miniz_oxide::inflate::decompress_to_vec_with_limit(stored, size).ok().map(Cow::Owned)
            }
            _ => None,
        }
    }

    /// The path of every entry, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = &'static [u8]> {
        self.index.keys().copied()
    }
}

/// Whether the file ends in a zip directory.
pub fn is_zip(path: &Path) -> bool {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    std::fs::File::open(path).is_ok_and(|file| ZipArchive::from_file(file, &mut buffer).is_ok())
}
