//! Which folder is the home: the one that the JDK was named by, else the JDK's own in the user's data folder.

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use rjit_runtime::arch::private;
use rjit_runtime::cache::Key;
use rjit_runtime::options::Launch;

use super::mirror;
use super::record::{self, Record};
use super::upkeep::Home;
use crate::cli::invocation::Environment;
use crate::cli::jdk::{Jdk, Naming};
use crate::tools::locale;

/// A home whose JDK is gone is kept this long after it was made, since the JDK may only be unmounted.
const GRACE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The value of `java.home`, unless the program has to do with the JDK's own.
pub fn for_program(program: &Launch, jdk: &Jdk, environment: Environment) -> Option<PathBuf> {
    if links_from_runtime(program, jdk) {
        return None;
    }
    let runtime = in_use(jdk, environment).ok()?.runtime();
    can_be_named_in_java(&runtime).then_some(runtime)
}

/// Where a JDK has no `jmods`, `jlink` takes the files of `java.home`, and refuses any that is not the original.
fn links_from_runtime(program: &Launch, jdk: &Jdk) -> bool {
    let (Launch::Hosted(name) | Launch::Module(name)) = program else { return false };
    let module = name.as_bytes().split(|&byte| byte == b'/').next();
    matches!(module, Some(b"jdk.jlink" | b"jdk.jpackage")) && !jdk.top.join("jmods").exists()
}

pub(super) fn in_use<'a>(jdk: &'a Jdk, environment: Environment) -> Result<Home<'a>, String> {
    if let Some((folder, naming)) = &jdk.own_home {
        let home = Home::at(folder.clone(), jdk);
        // A run that a renewal has overtaken must not put its own build back.
        let is_overtaken = *naming == Naming::ByOwnFile && !home.is_of_this_build();
        if is_overtaken || home.make_current().is_ok() || home.is_of_this_build() {
            return Ok(home);
        }
    }
    // The XDG specification says to ignore a relative path.
    let absolute = |name: &str| environment(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let data = absolute("XDG_DATA_HOME").or_else(|| Some(absolute("HOME")?.join(".local/share")));
    let homes = data.ok_or("Error: there is no home, since neither XDG_DATA_HOME nor HOME is an absolute path")?;
    let homes = homes.join("rjit");
    by_default(&homes, jdk).map_err(|error| failure(&homes, &error))
}

fn by_default<'a>(homes: &Path, jdk: &'a Jdk) -> io::Result<Home<'a>> {
    // Machines of several kinds may share the folder.
    let key = Key::of(&[jdk.top.as_os_str().as_bytes(), env::consts::ARCH.as_bytes()]).to_string();
    let folder = homes.join(format!("jdk{}-{}", jdk.library.feature, &key[..12]));
    let folder = match folder.canonicalize() {
        Ok(folder) => private::check(homes).map(|()| folder)?,
        Err(_) => {
            check_path(&folder, jdk)?;
            private::create(homes)?;
            remove_orphans(homes);
            create(&folder)?
        }
    };
    let home = Home::at(folder, jdk);
    match home.make_current() {
        Err(error) if !home.is_of_this_build() => Err(error),
        _ => Ok(home),
    }
}

/// In a folder of the user's choice.
pub(super) fn make<'a>(folder: &Path, jdk: &'a Jdk) -> Result<Home<'a>, String> {
    let make = || {
        let folder = std::path::absolute(folder)?;
        check_path(&folder, jdk)?;
        let home = Home::at(create(&folder)?, jdk);
        home.make_anew().map(|()| home)
    };
    make().map_err(|error| failure(folder, &error))
}

fn failure(folder: &Path, error: &io::Error) -> String {
    format!("Error: cannot make a home in {}: {error}", folder.display())
}

fn create(folder: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
    folder.canonicalize()
}

/// Comes before anything is made there.
fn check_path(folder: &Path, jdk: &Jdk) -> io::Result<()> {
    let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    if folder.components().skip(existing.components().count()).any(|part| part == Component::ParentDir) {
        return Err(io::Error::other("its path has .. after a folder that does not exist"));
    }
    let nearest = existing.canonicalize().unwrap_or_default();
    if nearest.starts_with(&jdk.top) {
        return Err(io::Error::other("it lies inside the JDK"));
    }
    if [folder, &nearest].iter().any(|path| path.as_os_str().as_bytes().contains(&b':')) {
        return Err(io::Error::other("its path has a colon, which separates the entries of a search path"));
    }
    Ok(())
}

fn remove_orphans(homes: &Path) {
    for home in fs::read_dir(homes).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let made = fs::metadata(home.join(record::FILE)).and_then(|file| file.modified());
        let is_old = made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > GRACE));
        let is_orphan = |record: &Record| is_old && record.jdk.try_exists().is_ok_and(|exists| !exists);
        if let Some(record) = Record::read(&home).filter(is_orphan) {
            mirror::clear(&home, &record.jdk);
        }
    }
}

/// The library turns paths into text by the locale, and could not open its own files under any other name.
fn can_be_named_in_java(path: &Path) -> bool {
    path.to_str().is_some_and(|path| !path.contains(':') && (path.is_ascii() || locale::is_utf8()))
}
