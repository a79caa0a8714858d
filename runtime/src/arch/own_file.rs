//! The file that holds the VM, as it is loaded: the process's executable, or a host's `libjvm.so`.

use super::memory;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::slice;

unsafe extern "C" {
    /// The linker's name for the file's first byte.
    static __ehdr_start: libc::Elf64_Ehdr;
}

fn base() -> usize {
    (&raw const __ehdr_start).expose_provenance()
}

fn segments(kind: u32) -> impl Iterator<Item = &'static libc::Elf64_Phdr> {
    // SAFETY: the first segment maps the header and the table that it describes.
    let all = unsafe {
        let table = (base() + __ehdr_start.e_phoff as usize) as *const libc::Elf64_Phdr;
        slice::from_raw_parts(table, __ehdr_start.e_phnum.into())
    };
    all.iter().filter(move |segment| segment.p_type == kind)
}

pub fn contains(address: usize) -> bool {
    let offset = address.wrapping_sub(base()) as u64;
    segments(libc::PT_LOAD).any(|segment| (segment.p_vaddr..segment.p_vaddr + segment.p_memsz).contains(&offset))
}

/// Its code and constants stop being resident until they are needed again. Most serve only to start, or to compile.
pub fn release() {
    for segment in segments(libc::PT_LOAD).filter(|segment| segment.p_flags & libc::PF_W == 0) {
        let start = base() + segment.p_vaddr as usize;
        // SAFETY: the segment is not writable.
        _ = unsafe { memory::release_clean(start..start + segment.p_memsz as usize) };
    }
}

/// The linker's hash of the file, which is the same in every copy of it.
pub fn build_id() -> Option<&'static [u8]> {
    /// A note's three words and its owner: a name of 4 bytes, 20 bytes of contents, and the type of a build id.
    const HEAD: &[u8] = b"\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0";
    const LENGTH: usize = 20;
    segments(libc::PT_NOTE).find_map(|segment| {
        let start = (base() + segment.p_vaddr as usize) as *const u8;
        // SAFETY: notes lie in a segment that is mapped, and is never written.
        let notes = unsafe { slice::from_raw_parts(start, segment.p_memsz as usize) };
        notes.windows(HEAD.len() + LENGTH).find_map(|note| note.strip_prefix(HEAD))
    })
}

/// The path by which a host has loaded it, with its links not yet followed.
pub fn loaded_as() -> Option<PathBuf> {
    // SAFETY: zeroes are a value of the record, and on success its name is a C string of the dynamic linker's.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(base() as *const _, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname))?
    };
    std::path::absolute(OsStr::from_bytes(name.to_bytes())).ok()
}
