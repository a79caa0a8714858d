//! The cache never changes a result: each test fills one, changes something, and compares the next run with `java`.

mod changes;
mod long_runs;
mod storage;
#[path = "../support/mod.rs"]
pub mod support;

use std::process::Command;

use serde_json::Value;
use support::process::{self, CACHE_HOME, Run};
use support::project::{LIMIT, Project};

/// Prints the sum of enough calls of `Main.hot` to have it compiled.
const SUM: &str = "long sum = 0; for (int i = 0; i < 15000; i++) sum += hot(i); System.out.println(sum);";
const LOGGED: &str = "-Xbatch --print-compilation";

impl Project {
    fn with_cache(&self, line: &str) -> Command {
        let mut command = self.rjit_command(line);
        command.env(CACHE_HOME, self.path("cache"));
        command
    }

    fn java(&self, line: &str) -> Run {
        self.run(self.jdk.home.join("bin/java"), &line.split(' ').collect::<Vec<_>>())
    }

    /// Runs the line on `java` and on the cache. Returns whether `Main.hot` ran in saved code.
    #[track_caller]
    fn agrees(&self, line: &str) -> bool {
        let (expected, found) = (self.java(line), run(&mut self.with_cache(&format!("{LOGGED} {line}"))));
        assert!(expected.status.success() && !expected.stdout.is_empty(), "{line}: {}", expected.stderr);
        assert_eq!((found.status, text(&found)), (expected.status, text(&expected)), "{line}\n{}", found.stderr);
        used_saved_code(&found)
    }

    #[track_caller]
    fn warm_up(&self, line: &str) {
        self.agrees(line);
        assert!(self.agrees(line), "{line}: the second run did not use saved code");
    }

    fn contents(&self) -> Value {
        serde_json::from_slice(&run(&mut self.with_cache("cache --json")).stdout).unwrap()
    }
}

fn run(command: &mut Command) -> Run {
    process::run(command, LIMIT).unwrap()
}

fn text(run: &Run) -> String {
    String::from_utf8_lossy(&run.stdout).into_owned()
}

fn used_saved_code(run: &Run) -> bool {
    run.stderr.lines().any(|line| line.starts_with("compiled Main::hot") && line.contains("from the cache"))
}
