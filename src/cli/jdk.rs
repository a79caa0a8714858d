//! Finds the JDK and reads its version, without running anything in it.

use super::home::record::Record;
use super::invocation::Environment;
use super::version_class::VersionClass;
use rjit_runtime::arch::own_file;
use rjit_runtime::{archive, library};
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

/// The kernel follows no more.
const MOST_LINKS: usize = 40;
const ADVICE: &str = "rjit runs on the class library of OpenJDK 8, 11, 17, 21 or 25. Install one (on Debian or Ubuntu: \
    sudo apt install openjdk-17-jdk-headless), or name one with JAVA_HOME or --java-home.";

#[derive(Debug, Default)]
pub struct Jdk {
    /// The folder of its runtime: on JDK 8, `jre`.
    pub home: PathBuf,
    /// The folder of its tools.
    pub top: PathBuf,
    /// The home of rjit's through which it was found.
    pub own_home: Option<(PathBuf, Naming)>,
    /// How its class library and its `java` differ from the others.
    pub library: &'static library::Jdk,
    /// As in `17.0.9+9` or `1.8.0_472-b08`.
    pub version: String,
    date: Option<String>,
}

/// How a folder has come to be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    /// The running rjit lies in it.
    ByOwnFile,
    ByUser,
}

#[derive(PartialEq)]
pub enum VersionStyle {
    /// As `java -version` prints it.
    Classic,
    /// As `java --version` does.
    Gnu,
}

impl Jdk {
    pub fn find(option: Option<&Path>, environment: Environment) -> Result<Self, String> {
        Self::find_from(started_file(), option, environment)
    }

    pub fn find_for_library(option: Option<&Path>, environment: Environment) -> Result<Self, String> {
        Self::find_from(own_file::loaded_as(), option, environment)
    }

    fn find_from(own_file: Option<PathBuf>, option: Option<&Path>, environment: Environment) -> Result<Self, String> {
        let refuse =
            |source: &str, home: &Path, why: String| format!("Error: {source} {}, {why}.\n{ADVICE}", home.display());
        if let Some(home) = option {
            return Self::open(home, Naming::ByUser).map_err(|why| refuse("--java-home is", home, why));
        }
        if let Some(home) = own_file.and_then(surrounding_jdk) {
            return Self::open(&home, Naming::ByOwnFile).map_err(|why| refuse("rjit is installed in", &home, why));
        }
        if let Some(home) = environment("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from) {
            return Self::open(&home, Naming::ByUser).map_err(|why| refuse("JAVA_HOME is", &home, why));
        }
        // Only the layout around a `java` counts, so one that is rjit under another name is passed over.
        let path = environment("PATH").unwrap_or_default();
        let mut homes = env::split_paths(&path)
            .filter_map(|folder| Some(folder.join("java").canonicalize().ok()?.parent()?.parent()?.to_owned()));
        match homes.find(|home| runtime_folder(home).is_some()) {
            Some(home) => {
                Self::open(&home, Naming::ByUser).map_err(|why| refuse("the java on PATH belongs to", &home, why))
            }
            None => Err(format!(
                "Error: found no JDK. Neither --java-home nor JAVA_HOME is set, and no JDK's java is on PATH ({}).\n{ADVICE}",
                path.display()
            )),
        }
    }

    /// An error is a relative clause about the folder.
    fn open(folder: &Path, naming: Naming) -> Result<Self, String> {
        let real = |folder: &Path| folder.canonicalize().map_err(|error| format!("which cannot be opened: {error}"));
        let folder = real(folder)?;
        let Some((own_home, record)) = Record::around(&folder) else { return Self::read(&folder) };
        let jdk = real(&record.jdk).and_then(|jdk| Self::read(&jdk));
        let jdk = jdk.map_err(|why| format!("which is rjit's home for {}, {why}", record.jdk.display()))?;
        Ok(Self { own_home: Some((own_home.to_owned(), naming)), ..jdk })
    }

    fn read(folder: &Path) -> Result<Self, String> {
        let home = runtime_folder(folder).ok_or("which holds no JDK: it has neither lib/modules nor jre/lib/rt.jar")?;
        let top = if home.ends_with("jre") { home.parent().unwrap_or(&home) } else { &home };
        let release = fs::read_to_string(home.join("release")).or_else(|_| fs::read_to_string(top.join("release")));
        let release = release.unwrap_or_default();
        let field = |key: &str| {
            let value = release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))?;
            Some(value.trim().trim_matches('"').to_owned())
        };
        let class = field("JAVA_RUNTIME_VERSION").is_none().then(|| VersionClass::read(&home)).flatten();
        let in_class = |name| class.as_ref()?.text(name);
        let date = field("JAVA_VERSION_DATE").or_else(|| in_class("java_version_date"));
        let version = field("JAVA_RUNTIME_VERSION")
            .or_else(|| in_class("java_runtime_version"))
            .or_else(|| field("JAVA_VERSION"))
            .or_else(|| version_in_libjava(&home))
            .ok_or("whose version is unknown: it has no release file that gives one")?;
        let digits = version.strip_prefix("1.").unwrap_or(&version).split(|c: char| !c.is_ascii_digit()).next();
        match digits.and_then(|digits| digits.parse().ok()).and_then(library::Jdk::of) {
            Some(library) => {
                // A runtime that stands alone may be named `jre` too.
                let top = if top != home && top.join("lib/tools.jar").is_file() { top } else { &home }.to_owned();
                Ok(Self { date, home, top, own_home: None, library, version })
            }
            None => Err(format!("which holds JDK {version}, a version that rjit does not support")),
        }
    }

    /// The text of `jlink --add-options`.
    pub fn built_in_options(&self) -> Vec<u8> {
        let image = self.home.join("lib/modules");
        archive::read_from_image(&image, "java.base", "jdk/internal/vm/options").unwrap_or_default()
    }

    /// As in `Temurin-25.0.3+9`.
    pub fn vendor_version(&self) -> Option<String> {
        VersionClass::read(&self.home)?.text("VENDOR_VERSION")
    }

    /// The first line of the version.
    pub fn version_line(&self, style: VersionStyle) -> String {
        // `java.version` is the number and any pre-release tag, without the build and what follows it.
        let before_build = self.version.split('+').next().unwrap_or_default();
        let is_build = |part: &&str| part.strip_prefix('b').is_some_and(|number| number.parse::<u32>().is_ok());
        let parts = before_build.split('-').take(if self.library.shows_pre_release_tag { 2 } else { 1 });
        let short = parts.filter(|part| !is_build(part)).collect::<Vec<_>>().join("-");
        let date = self.date.as_ref().map_or(String::new(), |date| format!(" {date}"));
        let lts = if self.version.contains("-LTS") { " LTS" } else { "" };
        if style == VersionStyle::Gnu {
            format!("openjdk {short}{date}{lts}")
        } else {
            format!("openjdk version \"{short}\"{date}{lts}")
        }
    }
}

/// The path by which the process was started, with its links not yet followed.
fn started_file() -> Option<PathBuf> {
    // SAFETY: the entry is zero, or the address of a C string that lasts as long as the process.
    let name = unsafe {
        let address = libc::getauxval(libc::AT_EXECFN);
        (address != 0).then(|| CStr::from_ptr(address as *const libc::c_char))?
    };
    std::path::absolute(OsStr::from_bytes(name.to_bytes())).ok()
}

/// The JDK whose `bin/java` or `libjvm.so` is this file, or a link on the way from it to rjit.
fn surrounding_jdk(file: PathBuf) -> Option<PathBuf> {
    let links = iter::successors(Some(file), |link| Some(link.parent()?.join(link.read_link().ok()?)));
    links.take(MOST_LINKS).find_map(|link| {
        // On JDK 8 the library lies in `lib/amd64/server`.
        let (named, levels) = match link.file_name()?.to_str()? {
            "java" => ("bin", 1),
            "libjvm.so" => ("lib", 3),
            _ => return None,
        };
        let folder = link.parent()?.canonicalize().ok()?;
        let home = folder.ancestors().take(levels).find(|folder| folder.ends_with(named))?.parent()?;
        (runtime_folder(home).is_some() || Record::around(home).is_some()).then(|| home.to_owned())
    })
}

fn runtime_folder(home: &Path) -> Option<PathBuf> {
    let holds_classes = |folder: &PathBuf| folder.join("lib/modules").is_file() || folder.join("lib/rt.jar").is_file();
    [home.to_owned(), home.join("jre")].into_iter().find(holds_classes)
}

/// Some builds of JDK 8 have no release file, but their libjava holds the version as a C string.
fn version_in_libjava(home: &Path) -> Option<String> {
    let cpu = if cfg!(target_arch = "x86_64") { "amd64" } else { env::consts::ARCH };
    let library = fs::read(home.join("lib").join(cpu).join("libjava.so")).ok()?;
    let strings = memchr::memmem::find_iter(&library, "1.8.0").filter_map(|at| library[at..].split(|&b| b == 0).next());
    strings.max_by_key(|text| text.len()).map(|text| String::from_utf8_lossy(text).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, file: &str, text: &str) {
        let path = root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn the_first_line_is_javas() {
        for (feature, version, date, line) in [
            (8, "1.8.0_472-b08", None, r#"openjdk version "1.8.0_472""#),
            (11, "11.0.30+7-LTS", Some("2026-01-20"), r#"openjdk version "11.0.30" 2026-01-20 LTS"#),
            (17, "17.0.9+9-1-deb12u1", Some("2023-10-17"), r#"openjdk version "17.0.9" 2023-10-17"#),
            (21, "21.0.10-internal-adhoc.src", Some("2026-01-20"), r#"openjdk version "21.0.10-internal" 2026-01-20"#),
            (25, "25.0.3+9-LTS", Some("2026-04-21"), r#"openjdk version "25.0.3" 2026-04-21 LTS"#),
        ] {
            let library = library::Jdk::of(feature).unwrap();
            let jdk = Jdk { library, version: version.into(), date: date.map(Into::into), ..Jdk::default() };
            assert_eq!(jdk.version_line(VersionStyle::Classic), line);
        }
    }

    #[test]
    fn path_is_searched_past_a_java_that_is_no_jdks() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [("own/bin/java", ""), ("jdk/bin/java", ""), ("jdk/jre/lib/rt.jar", "")] {
            write(root.path(), file, text);
        }
        write(root.path(), "jdk/release", "JAVA_VERSION=\"1.8.0_1\"\r\n");
        let path = env::join_paths(["own/bin", "jdk/bin"].map(|folder| root.path().join(folder))).unwrap();
        let jdk = Jdk::find(None, &|name| (name == "PATH").then(|| path.clone())).unwrap();
        assert_eq!(jdk.library.feature, 8);
        assert!(jdk.home.ends_with("jdk/jre"));
    }

    #[test]
    fn a_link_in_a_jdk_is_found_through_other_links() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().canonicalize().unwrap().join(path);
        for file in ["opt/rjit", "jdk/lib/modules", "jdk/bin/javac", "usr/bin/ls"] {
            write(root.path(), file, "");
        }
        std::os::unix::fs::symlink(at("opt/rjit"), at("jdk/bin/java")).unwrap();
        std::os::unix::fs::symlink("../../jdk/bin/java", at("usr/bin/java")).unwrap();
        assert_eq!(surrounding_jdk(at("usr/bin/java")), Some(at("jdk")));
        assert_eq!(surrounding_jdk(at("opt/rjit")), None);
    }

    #[test]
    fn other_versions_are_refused() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "lib/modules", "");
        write(root.path(), "release", "JAVA_VERSION_DATE=\"x\"\nJAVA_VERSION=\"13.0.2\"");
        let error = Jdk::find(None, &|name| (name == "JAVA_HOME").then(|| root.path().into())).unwrap_err();
        assert!(error.contains("JAVA_HOME") && error.contains("JDK 13.0.2"), "{error}");
    }
}
