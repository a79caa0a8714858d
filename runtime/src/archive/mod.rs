//! Where the bootstrap loader finds bytes: the runtime image, jars and folders.
//!
//! The image is mapped and stays mapped until the process ends, so a stored entry is never copied.

mod class_path;
mod image;
mod jar;
mod shared_strings;

use std::fs::File;
use std::io;
use std::path::Path;

pub use class_path::ClassPathEntry;
pub use image::{Image, Resource, read_from_image};
pub use jar::{Jar, is_zip};

/// A compressed entry that claims to be larger than this counts as damaged.
pub const MAX_INFLATED_SIZE: usize = 1 << 30;

fn map(path: &Path) -> io::Result<memmap2::Mmap> {
    // SAFETY: the mapping is read-only. Like every JVM, we require that nobody rewrites the runtime image
    // of a running process.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }
}

fn map_for_ever(path: &Path) -> io::Result<&'static [u8]> {
    Ok(Box::leak(Box::new(map(path)?)))
}

fn invalid(message: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

/// The size that an entry claims, if it is within the limit.
fn inflated_size(claimed: u64) -> Option<usize> {
    usize::try_from(claimed).ok().filter(|&size| size <= MAX_INFLATED_SIZE)
}
