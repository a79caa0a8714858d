//! The JDKs to test on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

#[derive(Clone, Debug)]
pub struct Jdk {
    /// Supplies `javac` and the reference `java`.
    pub home: PathBuf,
    pub feature: u32,
}

impl Jdk {
    /// The homes listed in `RJIT_JDKS`, else `JAVA_HOME`, else that of the `javac` on `PATH`.
    pub fn all() -> Vec<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        if let Some(homes) = variable("RJIT_JDKS").or_else(|| variable("JAVA_HOME")) {
            return env::split_paths(&homes).filter(|home| home != Path::new("")).map(Self::at).collect();
        }
        let path = variable("PATH").unwrap_or_default();
        let javac = env::split_paths(&path).find_map(|folder| folder.join("javac").canonicalize().ok());
        let javac = javac.expect("the tests need a JDK: run `make test`, or set RJIT_JDKS");
        vec![Self::at(javac.ancestors().nth(2).expect("javac is in a JDK's bin").to_owned())]
    }

    /// JDK 17 if it is there, else the first.
    pub fn primary() -> Self {
        Self::all().into_iter().min_by_key(|jdk| jdk.feature != 17).expect("RJIT_JDKS names no JDK")
    }

    fn at(home: PathBuf) -> Self {
        let feature = if home.join("jre/lib/rt.jar").exists() { Some(8) } else { modular_feature(&home) };
        Self { feature: feature.unwrap_or_else(|| panic!("{} holds no JDK", home.display())), home }
    }

    /// The command that starts the JDK's own VM.
    pub fn java(&self) -> Vec<String> {
        vec![self.home.join("bin/java").display().to_string()]
    }

    /// The home that rjit runs on: `RJIT_TARGET_JDK` when rjit is built for another CPU, else this one.
    pub fn home_for_rjit(&self) -> PathBuf {
        env::var_os("RJIT_TARGET_JDK").map_or_else(|| self.home.clone(), PathBuf::from)
    }
}

/// The feature version of a JDK after 8.
fn modular_feature(home: &Path) -> Option<u32> {
    let (text, label) = match fs::read_to_string(home.join("release")) {
        Ok(release) => (release, "JAVA_VERSION=\""),
        // conda-forge's JDK 11 has no release file.
        Err(_) => {
            let output = Command::new(home.join("bin/javac")).arg("-version").output().ok()?;
            (String::from_utf8(output.stdout).ok()?, "javac ")
        }
    };
    let (_, version) = text.split_once(label)?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
