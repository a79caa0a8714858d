//! A library whose file was not found.

use crate::tools::loaders;
use rjit_runtime::archive::Jar;
use rjit_runtime::thread::Thread;
use std::path::{Path, PathBuf};
use std::{env, fs};

const SHOWN_MISSES: usize = 4;

/// Those of `System.loadLibrary`, in its order.
pub fn folders() -> Vec<PathBuf> {
    let properties = rjit_runtime::jdk::initial_properties();
    let value = |key: &str| properties.iter().rfind(|(name, _)| name == key).map(|(_, value)| value);
    let folders =
        ["sun.boot.library.path", "java.library.path"].into_iter().filter_map(value).flat_map(env::split_paths);
    folders.map(|folder| std::path::absolute(Path::new(".").join(&folder)).unwrap_or(folder)).collect()
}

pub fn shown(folder: &Path) -> String {
    format!("{}{}", folder.display(), if folder.exists() { "" } else { " (does not exist)" })
}

/// For `System.loadLibrary`.
pub fn diagnose(t: &Thread, name: &str) -> Vec<String> {
    let file = format!("lib{name}.so");
    let folders = folders();
    let mut lines = vec![format!("The JDK's folder and those of java.library.path were searched for {file}:")];
    lines.extend(folders.iter().map(|folder| format!("  {}", shown(folder))));
    // A name may start with "lib" in its own right.
    let exists = |meant: &&str| folders.iter().any(|folder| folder.join(format!("lib{meant}.so")).is_file());
    if let Some(meant) = [stem(&file), stem(name)].into_iter().filter(|&meant| meant != name).find(exists) {
        lines.push(format!("System.loadLibrary adds \"lib\" and \".so\" itself, so try \"{meant}\"."));
    }
    lines.extend(near_misses(t, &file, &folders));
    lines.push("Name its folder in -Djava.library.path. Setting that property from the program has no effect.".into());
    lines
}

/// For `System.load`.
pub fn diagnose_path(t: &Thread, path: &Path) -> Vec<String> {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().unwrap_or(path);
    let mut lines = vec![format!("System.load takes the whole path of a file, and looks only in {}.", shown(folder))];
    lines.extend(near_misses(t, &file, &[folder.into()]));
    lines
}

fn without_prefix(file: &str) -> &str {
    file.strip_prefix("lib").unwrap_or(file)
}

/// Without what the systems put before and after a library's name.
fn stem(file: &str) -> &str {
    let name = without_prefix(file);
    [".so", ".dll", ".dylib", ".jnilib"].iter().find_map(|end| name.split_once(end)).map_or(name, |(stem, _)| stem)
}

/// Files of nearly that name in the folders that were searched, and where programs tend to keep their libraries.
fn near_misses(t: &Thread, file: &str, searched: &[PathBuf]) -> Vec<String> {
    let wanted = stem(file).to_lowercase();
    let is_near = |name: &str| {
        let found = stem(name).to_lowercase();
        found != without_prefix(name).to_lowercase()
            && (found == stem(&wanted) || strsim::osa_distance(&found, &wanted) <= usize::from(wanted.len() > 4))
    };
    let mut class_path: Vec<PathBuf> = loaders::all().iter().flat_map(|it| it.places(t)).map(PathBuf::from).collect();
    class_path.sort();
    let here = env::current_dir().unwrap_or_default();
    let beside = class_path.iter().map(|place| if place.is_dir() { place } else { place.parent().unwrap_or(place) });
    let real = |folder: &PathBuf| folder.canonicalize().ok();
    let mut folders = [searched, &folders()].concat();
    folders.extend([here.join("lib"), here].into_iter().chain(beside.map(PathBuf::from)));
    let mut misses = Vec::new();
    for folder in folders {
        let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        for name in names.filter(|name| is_near(&name.to_string_lossy())) {
            let path = folder.join(&name);
            misses.push(match fs::read_link(&path) {
                Ok(target) if !path.exists() => format!("{} is a broken link to {}.", path.display(), target.display()),
                _ if name != file => format!("Near miss: {}.", path.display()),
                _ if !path.is_file() => format!("{} is not a file.", path.display()),
                _ if searched.iter().any(|it| real(it) == real(&folder)) => format!("{} is there now.", path.display()),
                _ => format!("It is in {}, which was not searched.", folder.display()),
            });
        }
    }
    for (place, jar) in class_path.iter().filter_map(|place| Some((place, Jar::open(place).ok()?))) {
        let packed = jar.entries().map(String::from_utf8_lossy).filter(|entry| entry.rsplit('/').next() == Some(file));
        misses.extend(packed.map(|entry| format!("{} has it as {entry}, but it must be unpacked.", place.display())));
    }
    misses.sort();
    misses.dedup();
    misses.truncate(SHOWN_MISSES);
    misses
}
