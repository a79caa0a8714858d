//! A folder in which a test compiles and runs a program of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::jdk::Jdk;
use super::process::{self, Run};

pub const LIMIT: Duration = Duration::from_secs(600);

pub struct Project {
    folder: tempfile::TempDir,
    pub jdk: Jdk,
}

impl Default for Project {
    fn default() -> Project {
        Project::on(Jdk::primary())
    }
}

impl Project {
    pub fn on(jdk: Jdk) -> Project {
        Project { folder: tempfile::Builder::new().prefix("é <b>").tempdir().unwrap(), jdk }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("JAVA_HOME", self.jdk.home_for_rjit()).env("LC_ALL", "C.UTF-8");
        command
    }

    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Run {
        process::run(self.command(program).args(arguments), LIMIT).unwrap()
    }

    pub fn jdk_tool(&self, name: &str, arguments: &[&str]) {
        let run = self.run(self.jdk.home.join("bin").join(name), arguments);
        assert!(run.status.success(), "{}", run.stderr);
    }

    /// Compiles the source, whose classes are not public, into a folder and a jar of that name.
    pub fn compile(&self, name: &str, class_path: &str, source: &str) -> &Project {
        fs::write(self.path("Source.java"), source).unwrap();
        fs::create_dir_all(self.path(name)).unwrap();
        self.jdk_tool("javac", &["-J-XX:TieredStopAtLevel=1", "-d", name, "-cp", class_path, "Source.java"]);
        self.jdk_tool("jar", &["cf", &format!("{name}.jar"), "-C", name, "."]);
        self
    }

    /// Compiles a class `Main` into `app`.
    pub fn main(&self, class_path: &str, members: &str, body: &str) -> &Project {
        let imports = "import java.net.*; import java.util.*; import java.util.concurrent.*;";
        let main = format!("public static void main(String[] args) throws Exception {{ {body} }}");
        self.compile("app", class_path, &format!("{imports} class Main {{ {members} {main} }}"))
    }

    pub fn rjit_command(&self, line: &str) -> Command {
        let words = super::rjit();
        let mut command = self.command(&words[0]);
        command.args(&words[1..]).args(line.split(' '));
        command
    }

    /// `limit` is an option of `ulimit`, with its value.
    pub fn rjit_within(&self, limit: &str, line: &str) -> Run {
        let mut command = self.command("sh");
        command.args(["-c", &format!("ulimit {limit}; exec \"$@\""), "sh"]).args(super::rjit()).args(line.split(' '));
        process::run(&mut command, LIMIT).unwrap()
    }

    pub fn rjit(&self, line: &str) -> Run {
        process::run(&mut self.rjit_command(line), LIMIT).unwrap()
    }
}
