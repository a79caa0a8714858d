//! A Java program, what its directives ask, and what the JDK's `java` makes of it. `docs/testing.md` has the format.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use super::Result;
use super::jdk::Jdk;
use super::process::{self, Run, excerpt};

const DIRECTIVES: &[&str] = &[
    "packages",
    "on-request",
    "jdks",
    "options",
    "exit",
    "args",
    "timeout",
    "modes",
    "stress",
    "compiled",
    "home",
    "untimed",
];
/// What several cases use. It is on `javac`'s source path, and scripts see it as `$SHARED`.
const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shared");
const DEFAULT_SECONDS: f64 = 60.0;
const BUILD_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Case {
    /// A `.java` file, or a folder with a `run.sh`.
    pub path: PathBuf,
    directives: BTreeMap<String, Vec<String>>,
}

/// A case that has been compiled for one JDK.
pub struct Built<'a> {
    case: &'a Case,
    jdk: &'a Jdk,
    classes: PathBuf,
    cache: Option<&'a Path>,
    expected: Vec<u8>,
}

impl Case {
    /// The cases at or under a path, in order of name.
    pub fn discover(path: &Path) -> Result<Vec<Self>> {
        if path.extension().is_some_and(|extension| extension == "java") {
            Ok(vec![Self::read(path, path, "//: ")?])
        } else if path.join("run.sh").exists() {
            Ok(vec![Self::read(path, &path.join("run.sh"), "#: ")?])
        } else if path.is_dir() {
            Ok(entries(path)?.iter().map(|entry| Self::discover(entry)).collect::<Result<Vec<_>>>()?.concat())
        } else {
            Ok(Vec::new())
        }
    }

    fn read(path: &Path, text: &Path, marker: &str) -> Result<Self> {
        let mut directives = BTreeMap::<_, Vec<_>>::new();
        for line in fs::read_to_string(text)?.lines().filter_map(|line| line.strip_prefix(marker)) {
            match shlex::split(line).as_deref() {
                Some([key, values @ ..]) if DIRECTIVES.contains(&key.as_str()) => {
                    directives.entry(key.clone()).or_default().extend_from_slice(values);
                }
                _ => return Err(format!("{}: unknown directive `{line}`", text.display()).into()),
            }
        }
        Ok(Self { path: path.to_owned(), directives })
    }

    pub fn with_argument(mut self, argument: &str) -> Self {
        self.directives.insert("args".into(), vec![argument.into()]);
        self
    }

    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn directive(&self, key: &str) -> Option<&[String]> {
        self.directives.get(key).map(Vec::as_slice)
    }

    /// The number that a directive starts with.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        Ok(self.directive(key).and_then(<[_]>::first).map(|value| value.parse()).transpose()?)
    }

    pub fn applies_to(&self, jdk: &Jdk) -> bool {
        self.directive("jdks").is_none_or(|jdks| jdks.contains(&jdk.feature.to_string()))
    }

    /// Compiles the case and runs it on `java`, unless the same files have been through the same JDK before.
    pub fn build<'a>(&'a self, jdk: &'a Jdk) -> Result<Built<'a>> {
        let mut hasher = DefaultHasher::new();
        (&self.path, &self.directives, &jdk.home, fs::metadata(jdk.home.join("bin/java"))?.modified()?)
            .hash(&mut hasher);
        hash_contents(&self.path, &mut hasher)?;
        hash_contents(Path::new(SHARED), &mut hasher)?;
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{:016x}", self.name(), hasher.finish()));
        fs::create_dir_all(&folder)?;
        // A case's modes run in parallel, and the first to come builds for all.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let saved = folder.join("expected");
        let mut built = Built { case: self, jdk, classes: folder.join("classes"), cache: None, expected: Vec::new() };
        if !saved.exists() {
            built.compile()?;
            let run = built.run(&jdk.java(), &jdk.home, 5.0)?;
            if run.status.code() != Some(built.status()?) || run.stdout.is_empty() {
                let (length, errors) = (run.stdout.len(), excerpt(&run.stderr));
                return Err(format!("broken case: java prints {length} bytes, then {}\n{errors}", run.status).into());
            }
            fs::write(&saved, run.stdout)?;
        }
        built.expected = fs::read(saved)?;
        Ok(built)
    }
}

impl<'a> Built<'a> {
    /// Makes its runs share a cache, where each would have an empty one.
    pub fn with_cache(self, cache: &'a Path) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Makes a Java file's runs take its classes from a jar.
    pub fn in_jar(self) -> Result<Self> {
        if self.case.path.is_dir() {
            return Ok(self);
        }
        let (jar, mut command) = (self.classes.with_extension("jar"), Command::new(self.jdk.home.join("bin/jar")));
        let run = process::run(command.arg("cf").arg(&jar).arg(".").current_dir(&self.classes), BUILD_LIMIT)?;
        if run.status.success() { Ok(Self { classes: jar, ..self }) } else { Err(run.stderr.into()) }
    }

    /// Runs the case on a VM, and checks its standard output and status against java's.
    pub fn check(&self, vm: &[String], java_home: &Path, patience: f64) -> Result<Run> {
        let run = self.run(vm, java_home, patience)?;
        let status = self.status()?;
        if run.status.code() == Some(status) && run.stdout == self.expected {
            return Ok(run);
        }
        let mut message = format!("{} (java: {status})\n", run.status);
        let [expected, found] = [&self.expected, &run.stdout].map(|bytes| String::from_utf8_lossy(bytes));
        if expected != found {
            let same =
                expected.split_inclusive('\n').zip(found.split_inclusive('\n')).take_while(|(a, b)| a == b).count();
            let [expected, found] = [&expected, &found].map(|text| text.lines().nth(same).unwrap_or("(end of output)"));
            message += &format!("line {}:\n    java: {expected:.200}\n    rjit: {found:.200}\n", same + 1);
        }
        Err(format!("{message}standard error:\n{}", excerpt(&run.stderr)).into())
    }

    fn status(&self) -> Result<i32> {
        Ok(self.case.number("exit")?.unwrap_or(0.0) as i32)
    }

    fn compile(&self) -> Result<()> {
        _ = fs::remove_dir_all(&self.classes);
        fs::create_dir(&self.classes)?;
        let (source, script) = (&self.case.path, self.case.path.join("build.sh"));
        let mut command;
        if source.is_file() {
            command = self.command(self.jdk.home.join("bin/javac"), &self.jdk.home);
            command.args(["-nowarn", "-encoding", "UTF-8", "-sourcepath", SHARED, "-d", "."]).arg(source);
        } else if script.exists() {
            command = self.command("bash", &self.jdk.home);
            command.arg("-e").arg(script);
        } else {
            return Ok(());
        }
        // The JDK's tools run for about a second, and these settings spare them a third of it.
        command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        let run = process::run(command.current_dir(&self.classes), BUILD_LIMIT)?;
        if run.status.success() { Ok(()) } else { Err(format!("does not build:\n{}", excerpt(&run.stderr)).into()) }
    }

    pub fn run(&self, vm: &[String], java_home: &Path, patience: f64) -> Result<Run> {
        let mut command;
        if self.case.path.is_file() {
            let words = |key| self.case.directive(key).unwrap_or_default();
            command = self.command(&vm[0], java_home);
            command.args(&vm[1..]).args(words("options")).arg("-cp").arg(&self.classes);
            command.arg(self.case.name()).args(words("args"));
        } else {
            command = self.command("bash", java_home);
            command.arg(self.case.path.join("run.sh")).env("VM", vm.join(" "));
        }
        let patience = patience * env::var("RJIT_PATIENCE").map_or(Ok(1.0), |factor| factor.parse())?;
        let limit = Duration::from_secs_f64(self.case.number("timeout")?.unwrap_or(DEFAULT_SECONDS) * patience);
        let folder = tempfile::tempdir()?;
        if self.case.directive("home").is_some() {
            self.lead_to_vm(&mut command, vm, java_home)?;
            command.env("HOME", folder.path());
        }
        command.envs(self.cache.map(|cache| (process::CACHE_HOME, cache)));
        Ok(process::run(command.current_dir(&folder), limit)?)
    }

    /// Makes `JAVA_HOME` and `PATH` lead to the VM, for programs that start it themselves.
    fn lead_to_vm(&self, command: &mut Command, vm: &[String], java_home: &Path) -> Result<()> {
        let rjit = super::rjit();
        let (home, options) = match vm.strip_prefix(&rjit[..]) {
            Some(options) => {
                let run = process::run(self.command(&rjit[0], java_home).args(&rjit[1..]).arg("home"), BUILD_LIMIT)?;
                if !run.status.success() {
                    return Err(run.stderr.into());
                }
                (PathBuf::from(String::from_utf8(run.stdout)?.trim_end()), options)
            }
            None => (java_home.to_owned(), &vm[1..]),
        };
        let path = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths([home.join("bin")].into_iter().chain(env::split_paths(&path)))?);
        command.env("JAVA_HOME", home).envs((!options.is_empty()).then(|| ("JDK_JAVA_OPTIONS", options.join(" "))));
        Ok(())
    }

    fn command(&self, program: impl AsRef<Path>, java_home: &Path) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env("JAVA_HOME", java_home).env("CASE", &self.case.path).env("BUILT", &self.classes);
        command.env("SHARED", SHARED).env("LC_ALL", "C.UTF-8").env("TZ", "UTC");
        command
    }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn hash_contents(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.file_name().hash(hasher);
    if path.is_dir() {
        entries(path)?.iter().try_for_each(|entry| hash_contents(entry, hasher))
    } else {
        fs::read(path).map(|bytes| bytes.hash(hasher))
    }
}
