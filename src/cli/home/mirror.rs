//! Fills a home: links to the JDK's files, and copies of those that find their JDK by their own real path.
//!
//! `java` and `libjvm.so` are rjit. The other tools are the JDK's own small launchers, which with their `libjli.so` load
//! the `libjvm.so` beside them. Each entry is put in place by a rename, so a home can be renewed while it is in use.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use memchr::memmem;
use rjit_runtime::arch::{limits, own_file};

use super::record;

/// The folders on the way to a launcher, `libjli.so` or `libjvm.so`, and those that tools walk. Any other is one link.
const OPENED: [&str; 9] = ["bin", "lib", "jre", "amd64", "aarch64", "jli", "server", "jmods", "ext"];
/// As in `jre/lib/amd64/server`. It also ends a circle of links.
const DEEPEST: usize = 4;
const LARGEST_LAUNCHER: u64 = 1 << 20;
/// An entry's name until it is complete. One process fills a home at a time.
const UNFINISHED: &str = ".rjit-unfinished";
const MODE: u32 = 0o755;

/// Where the C libraries lie below the runtime's folder.
pub fn native_libraries(library: &rjit_runtime::library::Jdk) -> PathBuf {
    let cpu = if cfg!(target_arch = "x86_64") { "amd64" } else { "aarch64" };
    Path::new("lib").join(if library.has_modules { "" } else { cpu })
}

pub fn libjvm(library: &rjit_runtime::library::Jdk) -> PathBuf {
    native_libraries(library).join("server/libjvm.so")
}

/// `vm_files` are the places of rjit itself, below `home`.
pub fn fill(jdk: &Path, home: &Path, vm_files: &[PathBuf]) -> io::Result<()> {
    let (first, others) = vm_files.split_first().expect("a home has a VM");
    let first = home.join(first);
    let mut vm = open_own_file()?;
    // Going past the limit would raise a signal, for which there is no handler yet.
    if limits::file_size().is_some_and(|limit| vm.metadata().is_ok_and(|vm| vm.len() > limit as u64)) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    mirror(jdk, home, 0)?;
    // The JDK may have no `bin`, or a VM by another name.
    for file in vm_files {
        let folders: Vec<_> = file.ancestors().skip(1).filter(|folder| *folder != Path::new("")).collect();
        folders.iter().rev().try_for_each(|folder| make_folder(&home.join(folder)))?;
    }
    write(&first, MODE, &mut vm)?;
    for other in others.iter().map(|other| home.join(other)) {
        replace(&other, |new| fs::hard_link(&first, new)).or_else(|_| write(&other, MODE, &mut File::open(&first)?))?;
    }
    Ok(())
}

/// A path may lead to a later build by now, and `/proc/self/exe` to a host.
fn open_own_file() -> io::Result<File> {
    let holds_this_build = |path: PathBuf| {
        let (file, mut head) = (File::open(path).ok()?, [0; 4096]);
        file.read_exact_at(&mut head, 0).ok()?;
        memmem::find(&head, own_file::build_id()?).map(|_| file)
    };
    let mut paths = ["/proc/self/exe".into()].into_iter().chain(own_file::loaded_as());
    paths.find_map(holds_this_build).ok_or_else(|| io::Error::other("rjit cannot read its own file"))
}

fn mirror(from: &Path, to: &Path, depth: usize) -> io::Result<()> {
    let names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<BTreeSet<OsString>>>()?;
    remove_stale_entries(from, to)?;
    for name in &names {
        let (source, target) = (from.join(name), to.join(name));
        if depth < DEEPEST && OPENED.iter().any(|opened| name == opened) && source.is_dir() {
            make_folder(&target)?;
            mirror(&source, &target, depth + 1)?;
        } else if is_of_another_vm(&source) || name == record::FILE || name == record::LOCK {
            continue;
        } else if name == "libjli.so" && source.is_file() || from.ends_with("bin") && is_launcher(&source) {
            write(&target, MODE, &mut File::open(&source)?)?;
        } else if target.symlink_metadata().is_ok_and(|found| !found.is_symlink()) {
            // It is the user's: an editor may have saved a file in place of its link.
            continue;
        } else if !target.read_link().is_ok_and(|linked| linked == source) {
            replace(&target, |new| symlink(&source, new))?;
        }
    }
    Ok(())
}

/// The JDK's own `java` and VMs, and their archives of classes.
fn is_of_another_vm(path: &Path) -> bool {
    path.ends_with("bin/java")
        || path.ends_with("libjvm.so")
        || path.extension() == Some(OsStr::new("jsa"))
        || path.join("libjvm.so").exists()
}

fn is_launcher(path: &Path) -> bool {
    let names_library = |bytes: Vec<u8>| {
        bytes.starts_with(b"\x7fELF")
            && ["libjli.so", "libjvm.so"].iter().any(|name| memmem::find(&bytes, name.as_bytes()).is_some())
    };
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_LAUNCHER)
        && fs::read(path).is_ok_and(names_library)
}

/// Removes the links and launchers whose originals are gone, and leaves whatever somebody else has put there.
fn remove_stale_entries(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(to)? {
        let entry = entry?;
        let (source, target) = (from.join(entry.file_name()), entry.path());
        let is_stale = match target.read_link() {
            Ok(linked) => linked == source && source.symlink_metadata().is_err(),
            Err(_) => to.ends_with("bin") && !source.exists() && is_launcher(&target),
        };
        if is_stale {
            fs::remove_file(target)?;
        }
    }
    Ok(())
}

/// Removes a home, but for the files that somebody else has put there.
pub fn clear(home: &Path, jdk: &Path) {
    clear_below(home, jdk);
    _ = fs::remove_file(home.join(record::FILE));
    if fs::read_dir(home).is_ok_and(|entries| entries.count() == 1) {
        _ = fs::remove_file(home.join(record::LOCK));
        _ = fs::remove_dir(home);
    }
}

fn clear_below(folder: &Path, jdk: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_copy = || {
            ["bin/java", "libjvm.so", "libjli.so"].iter().any(|copy| path.ends_with(copy))
                || folder.ends_with("bin") && is_launcher(&path)
        };
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            clear_below(&path, jdk);
            _ = fs::remove_dir(&path);
        } else if path.read_link().map_or_else(|_| is_copy(), |linked| linked.starts_with(jdk)) {
            _ = fs::remove_file(&path);
        }
    }
}

/// Never a link, through which the JDK would be written.
fn make_folder(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => return Ok(()),
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    DirBuilder::new().mode(MODE).create(path)
}

pub fn write(path: &Path, mode: u32, contents: &mut impl Read) -> io::Result<()> {
    replace(path, |new| {
        io::copy(contents, &mut File::options().write(true).create_new(true).mode(mode).open(new)?).map(drop)
    })
}

fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let new = path.with_file_name(UNFINISHED);
    _ = fs::remove_file(&new);
    make(&new).and_then(|()| fs::rename(&new, path)).inspect_err(|_| _ = fs::remove_file(&new))
}
