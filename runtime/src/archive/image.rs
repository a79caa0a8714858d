//! The runtime image, `lib/modules`.
//!
//! ```text
//! header | redirect: [i32; n] | offsets: [u32; n] | locations | strings | contents
//! ```
//!
//! `redirect` and `offsets` are a perfect hash table from a resource's full name, `/module/path`, to its
//! location: a list of attributes that give the parts of the name and the place of the contents. Fixed-size
//! numbers have the byte order of the machine.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::Path;

use super::damage::{inflated_size, invalid};
use super::shared_strings;

const MAGIC: u32 = 0xcafe_dada;
const VERSION: u32 = 0x0001_0000;
const HEADER_SIZE: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;
const COMPRESSED_MAGIC: u32 = 0xcafe_fafa;
const COMPRESSED_HEADER_SIZE: usize = 29;
/// A resource may be compressed in one way and then in the other.
const MOST_COMPRESSIONS: usize = 2;

/// The header's words, by their places.
mod header {
    pub const MAGIC: usize = 0;
    pub const VERSION: usize = 1;
    pub const TABLE_LENGTH: usize = 4;
    pub const LOCATIONS_SIZE: usize = 5;
    pub const STRINGS_SIZE: usize = 6;
}

/// A runtime image.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    redirect: &'a [u8],
    offsets: &'a [u8],
    locations: &'a [u8],
    strings: &'a [u8],
    contents: &'a [u8],
}

/// The name and place of one resource.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    pub module: &'a [u8],
    /// The folder within the module, without slashes at its ends.
    pub parent: &'a [u8],
    pub base: &'a [u8],
    pub extension: &'a [u8],
    offset: u64,
    /// Zero if the resource is stored as it is.
    compressed_size: u64,
    size: u64,
}

impl Resource<'_> {
    /// The path within the module, such as `java/lang/Object.class`.
    pub fn path(&self) -> Vec<u8> {
        self.path_parts().concat()
    }

    fn path_parts(&self) -> [&[u8]; 5] {
        let separator = |part: &[u8], separator: &'static [u8]| if part.is_empty() { &[] } else { separator };
        [self.parent, separator(self.parent, b"/"), self.base, separator(self.extension, b"."), self.extension]
    }

    fn has_path(&self, path: &[u8]) -> bool {
        self.path_parts().into_iter().try_fold(path, |rest, part| rest.strip_prefix(part)) == Some(&[])
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(index * 4..)?.first_chunk()?))
}

fn map(path: &Path) -> io::Result<memmap2::Mmap> {
    // SAFETY: the mapping is read-only. Like every JVM, we require that nobody rewrites the runtime image
    // of a running process.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }
}

impl Image<'static> {
    /// Maps the image at `path` for the life of the process.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::parse(Box::leak(Box::new(map(path)?)))
    }
}

/// One resource of the image at `image`, which is mapped only meanwhile.
pub fn read_from_image(image: &Path, module: &str, path: &str) -> Option<Vec<u8>> {
    let bytes = map(image).ok()?;
    Image::split(&bytes)?.find(module.as_bytes(), path.as_bytes()).map(Cow::into_owned)
}

impl<'a> Image<'a> {
    /// Reads the header of an image, and refuses a compression that [`Image::read`] cannot undo.
    pub fn parse(bytes: &'a [u8]) -> io::Result<Self> {
        if word(bytes, header::MAGIC) != Some(MAGIC) {
            return Err(invalid("not a runtime image"));
        }
        if word(bytes, header::VERSION) != Some(VERSION) {
            return Err(invalid("the runtime image's format is not version 1.0"));
        }
        let image = Self::split(bytes).ok_or_else(|| invalid("the runtime image is truncated"))?;
        let object = image.locate(b"java.base", b"java/lang/Object.class").filter(|it| it.compressed_size != 0);
        if object.is_some_and(|object| image.read(&object).is_none()) {
            return Err(invalid("the runtime image is damaged, or uses a compression that jlink does not offer"));
        }
        Ok(image)
    }

    fn split(bytes: &'a [u8]) -> Option<Self> {
        let size = |index| word(bytes, index).map(|size| size as usize);
        let (redirect, rest) = bytes.get(HEADER_SIZE..)?.split_at_checked(size(header::TABLE_LENGTH)? * 4)?;
        let (offsets, rest) = rest.split_at_checked(redirect.len())?;
        let (locations, rest) = rest.split_at_checked(size(header::LOCATIONS_SIZE)?)?;
        let (strings, contents) = rest.split_at_checked(size(header::STRINGS_SIZE)?)?;
        Some(Image { redirect, offsets, locations, strings, contents })
    }

    /// Of all but its header.
    pub fn addresses(&self) -> std::ops::Range<usize> {
        self.redirect.as_ptr().addr()..self.contents.as_ptr_range().end.addr()
    }

    /// The contents of `path` in `module`, or `None` if it is missing or damaged.
    pub fn find(&self, module: &[u8], path: &[u8]) -> Option<Cow<'a, [u8]>> {
        self.read(&self.locate(module, path)?)
    }

    /// The module that holds the classes of a package, such as `java/lang`.
    pub fn module_of_package(&self, package: &[u8]) -> Option<&'a [u8]> {
        let dotted: Vec<u8> = package.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        // Each row says whether the package is empty in a module, then names the module.
        let rows = self.find(b"packages", &dotted)?;
        let row = rows.chunks_exact(8).find(|row| word(row, 0) == Some(0))?;
        self.string(word(row, 1)?.into())
    }

    /// Every resource of every module, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = Resource<'a>> {
        (0..self.offsets.len() / 4)
            .filter_map(|index| self.resource(index))
            .filter(|resource| !matches!(resource.module, b"" | b"modules" | b"packages"))
    }

    /// The contents of a resource, or `None` if it is damaged.
    pub fn read(&self, resource: &Resource) -> Option<Cow<'a, [u8]>> {
        let start = self.contents.get(usize::try_from(resource.offset).ok()?..)?;
        if resource.compressed_size == 0 {
            return start.get(..usize::try_from(resource.size).ok()?).map(Cow::Borrowed);
        }
        let stored = start.get(..usize::try_from(resource.compressed_size).ok()?)?;
        let mut bytes = self.decompress(stored)?;
        for _ in 1..MOST_COMPRESSIONS {
            if word(&bytes, 0) == Some(COMPRESSED_MAGIC) && bytes.len() as u64 != resource.size {
                bytes = self.decompress(&bytes)?;
            }
        }
        (bytes.len() as u64 == resource.size).then_some(Cow::Owned(bytes))
    }

    /// The header has the magic number, the sizes after and before, and the name of the compression.
    fn decompress(&self, stored: &[u8]) -> Option<Vec<u8>> {
        let (header, stream) = stored.split_at_checked(COMPRESSED_HEADER_SIZE)?;
        let size = inflated_size(u64::from_ne_bytes(*header[12..].first_chunk()?))?;
        match (word(header, 0)?, self.string(word(header, 5)?.into())?) {
            (COMPRESSED_MAGIC, b"zip") => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size).ok(),
            (COMPRESSED_MAGIC, b"compact-cp") => shared_strings::expand(stream, |offset| self.string(offset.into())),
            _ => None,
        }
    }

    fn locate(&self, module: &[u8], path: &[u8]) -> Option<Resource<'a>> {
        let slot = |seed: u32| {
            let step = |hash: u32, &byte: &u8| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte);
            let hash = [b"/", module, b"/", path].into_iter().flatten().fold(seed, step);
            ((hash & 0x7fff_ffff) as usize).checked_rem(self.redirect.len() / 4)
        };
        let index = match word(self.redirect, slot(HASH_MULTIPLIER)?)? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => slot(seed as u32)?,
        };
        self.resource(index).filter(|resource| resource.module == module && resource.has_path(path))
    }

    fn resource(&self, index: usize) -> Option<Resource<'a>> {
        let mut rest = self.locations.get(word(self.offsets, index)? as usize..)?;
        let mut values = [0; 8];
        // Each attribute is a byte with its kind and length, then a big-endian value. Kind zero ends the list.
        for _ in 0..values.len() {
            let (&head, after) = rest.split_first()?;
            if head >> 3 == 0 {
                break;
            }
            let (value, after) = after.split_at_checked(usize::from(head & 7) + 1)?;
            *values.get_mut(usize::from(head >> 3))? = value.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            rest = after;
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        Some(Resource {
            module: self.string(module)?,
            parent: self.string(parent)?,
            base: self.string(base)?,
            extension: self.string(extension)?,
            offset,
            compressed_size,
            size,
        })
    }

    fn string(&self, offset: u64) -> Option<&'a [u8]> {
        self.strings.get(usize::try_from(offset).ok()?..)?.split(|&byte| byte == 0).next()
    }
}
