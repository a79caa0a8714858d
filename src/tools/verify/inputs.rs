//! Turns the paths that `verify` is given into one class path.

use super::finding::{Finding, format_error};
use crate::tools::locale;
use crate::tools::sources::{self, Place};
use rjit_runtime::archive::Jar;
use rjit_runtime::library::Jdk;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Checked,
    /// It only supplies classes to those that are checked.
    Supplier,
}

#[derive(Default)]
pub struct Inputs {
    pub places: Vec<Place>,
    /// Of each place.
    pub roles: Vec<Role>,
    /// Class files that are damaged.
    pub findings: Vec<Finding>,
    /// Paths that could not be read, each with the cause.
    pub unreadable: Vec<String>,
    /// Suppliers that do not exist.
    pub absent: Vec<String>,
}

impl Inputs {
    /// `scratch` takes what a loader cannot read where it is.
    pub fn open(paths: &[(PathBuf, Role)], scratch: &Path, jdk: &'static Jdk) -> Inputs {
        let mut inputs = Inputs::default();
        for (index, (path, role)) in paths.iter().enumerate() {
            let name = path.display().to_string();
            if *role == Role::Supplier && matches!(path.try_exists(), Ok(false)) {
                inputs.absent.push(name);
                continue;
            }
            let folder = scratch.join(index.to_string());
            let opened = match path.extension().filter(|_| !path.is_dir()).map(OsStrExt::as_bytes) {
                Some(b"class") => inputs.add_class_file(&name, path, &folder, jdk),
                Some(b"war") => inputs.add_nested(&name, path, &folder, "WEB-INF/classes/"),
                Some(b"jmod") => inputs.add_nested(&name, path, &folder, "classes/"),
                _ if path.join("WEB-INF").is_dir() => inputs.add_web_application(&name, "/", path),
                _ => inputs.add_place(&name, path),
            };
            inputs.roles.resize(inputs.places.len(), *role);
            if let Err(error) = opened {
                inputs.unreadable.push(format!("{name}: {error}"));
            }
        }
        inputs
    }

    fn add_place(&mut self, name: &str, path: &Path) -> io::Result<()> {
        // The loader opens it by its real name.
        for spelling in [path, &path.canonicalize()?] {
            locale::check_name(spelling.as_os_str().as_bytes()).map_err(io::Error::other)?;
        }
        self.places.push(Place::open(name.into(), path)?);
        Ok(())
    }

    fn add_class_file(&mut self, name: &str, path: &Path, folder: &Path, jdk: &'static Jdk) -> io::Result<()> {
        let bytes = fs::read(path)?;
        match sources::parse(&bytes, jdk) {
            Ok(file) => {
                write(folder, &[file.name, b".class"].concat(), &bytes)?;
                self.add_place(name, folder)?;
            }
            Err(error) => {
                let class = path.file_stem().unwrap_or_default().to_string_lossy().into();
                self.findings.push(Finding::new(format_error(&error), class, name, error.message));
            }
        }
        Ok(())
    }

    fn add_nested(&mut self, name: &str, path: &Path, folder: &Path, classes: &str) -> io::Result<()> {
        let jar = Jar::open(path)?;
        let is_wanted = |entry: &&[u8]| entry.starts_with(classes.as_bytes()) || entry.starts_with(b"WEB-INF/lib/");
        for entry in
            jar.entries().filter(is_wanted).filter(|entry| entry.ends_with(b".class") || entry.ends_with(b".jar"))
        {
            match jar.find(entry) {
                Some(bytes) => write(folder, entry, &bytes)?,
                None => {
                    self.unreadable.push(format!("{name}!/{}: the entry is damaged", String::from_utf8_lossy(entry)))
                }
            }
        }
        if classes == "classes/" {
            return self.add_place(name, &folder.join(classes));
        }
        self.add_web_application(name, "!/", folder)
    }

    fn add_web_application(&mut self, name: &str, separator: &str, folder: &Path) -> io::Result<()> {
        let listed = fs::read_dir(folder.join("WEB-INF/lib")).into_iter().flatten().flatten().map(|file| file.path());
        let mut jars: Vec<PathBuf> = listed.filter(|path| path.extension().is_some_and(|it| it == "jar")).collect();
        jars.sort();
        for path in [folder.join("WEB-INF/classes")].into_iter().chain(jars).filter(|path| path.exists()) {
            let name = format!("{name}{separator}{}", path.strip_prefix(folder).unwrap_or(&path).display());
            if let Err(error) = self.add_place(&name, &path) {
                self.unreadable.push(format!("{name}: {error}"));
            }
        }
        Ok(())
    }
}

fn write(folder: &Path, entry: &[u8], bytes: &[u8]) -> io::Result<()> {
    let entry = Path::new(std::ffi::OsStr::from_bytes(entry));
    if !entry.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::Error::other(format!("the entry {} leads out of its archive", entry.display())));
    }
    let path = folder.join(entry);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, bytes)
}
