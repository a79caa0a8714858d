//! Runs every program under `tests/java` on rjit and compares it with the JDK's `java`. See `docs/testing.md`.

pub mod support;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use support::Result;
use support::case::Case;
use support::jdk::Jdk;

/// Allocations between stressed collections, where the directive gives no number.
const STRESS_INTERVAL: f64 = 1000.0;

/// What `RJIT_SHORT` runs on JDK 11: a test for each way in which the VM leans on the library.
const SHORT_SET_ON_11: &[&str] = &[
    "core/Exceptions",
    "core/FirstProgram",
    "core/LambdasAndStreams",
    "core/MethodHandleCalls",
    "core/Reflection",
    "core/Threads",
    "core/VarHandleAccess",
    "launcher/argfiles",
    "launcher/java-agent",
    "launcher/modules",
    "library/Cleaners",
    "library/FilesAndArchives",
    "library/Management",
    "library/References",
    "library/Sockets",
    "library/StackWalking",
    "library/jni",
    "linking/AnonymousClasses",
    "linking/LinkageMessages",
    "linking/ModuleDefinitions",
    "linking/modern",
    "loading/Constraints",
    "loading/LoaderChain",
    "loading/Proxies",
    "loading/Unloading",
];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Interpreted,
    Tiered,
    Compiled,
    CollectorStress,
    FailingGuards,
    Checked,
}

impl Mode {
    const ALL: [Self; 6] =
        [Self::Interpreted, Self::Tiered, Self::Compiled, Self::CollectorStress, Self::FailingGuards, Self::Checked];

    fn name(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::Tiered => "tiered",
            Self::Compiled => "xcomp",
            Self::CollectorStress => "gc-stress",
            Self::FailingGuards => "failing-guards",
            Self::Checked => "checked",
        }
    }

    /// Such a mode runs twice.
    fn saves_code(self) -> bool {
        matches!(self, Self::Tiered | Self::CollectorStress)
    }

    fn is_wanted_by(self, case: &Case, name: &Path) -> bool {
        match self {
            Self::CollectorStress | Self::FailingGuards => case.directive("stress").is_some(),
            Self::Checked => name.starts_with("jit") || name.starts_with("core") || case.directive("stress").is_some(),
            _ => case.directive("modes").is_none_or(|modes| modes.iter().any(|mode| mode == self.name())),
        }
    }

    fn options(self, case: &Case) -> Result<Vec<String>> {
        Ok(match self {
            Self::Interpreted => vec!["-Xint".into()],
            Self::Tiered => Vec::new(),
            Self::Compiled => vec!["-Xcomp".into()],
            Self::CollectorStress => vec![format!("--stress-gc={}", case.number("stress")?.unwrap_or(STRESS_INTERVAL))],
            Self::FailingGuards => vec!["--fail-guards=1".into()],
            Self::Checked => vec!["--check-beliefs".into(), format!("--vary-compiler={}", seed(&case.name()))],
        })
    }
}

/// Differs from test to test, and is the same on every run, so that a failure can be repeated.
fn seed(name: &str) -> u32 {
    name.bytes().fold(0, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()))
}

fn main() -> Result<ExitCode> {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = project.join("tests/java");
    let (jdks, primary) = (Jdk::all(), Jdk::primary());
    let (cache, mut trials) = (tempfile::tempdir()?, Vec::new());
    for case in [Case::discover(&root)?, Case::discover(&project.join("examples"))?].concat() {
        if case.directive("on-request").is_some() && std::env::var_os("RJIT_ALL_APPS").is_none() {
            continue;
        }
        let name = case.path.strip_prefix(&root).or(case.path.strip_prefix(project))?.with_extension("");
        // Without the directive, a test of the compiler would pass just as well if its code stayed interpreted.
        if name.starts_with("jit") && case.directive("compiled").is_none() {
            let refusal = "a test in jit/ must name its hot methods in a `compiled` directive";
            trials.push(Trial::test(name.display().to_string(), move || Err(refusal.into())));
            continue;
        }
        let modes: Vec<_> = Mode::ALL.into_iter().filter(|mode| mode.is_wanted_by(&case, &name)).collect();
        let is_unknown = |wanted: &&String| !modes.iter().any(|mode| mode.name() == *wanted);
        if let Some(mode) = case.directive("modes").unwrap_or_default().iter().find(is_unknown) {
            return Err(format!("{}: unknown mode `{mode}`", name.display()).into());
        }
        // One JDK takes every mode. The others take one, which is tiered if the case allows.
        let mut jdks: Vec<_> = jdks.iter().filter(|jdk| case.applies_to(jdk)).collect();
        jdks.sort_by_key(|jdk| jdk.home != primary.home);
        let single = modes.iter().min_by_key(|&&mode| mode != Mode::Tiered);
        for (rank, jdk) in jdks.into_iter().enumerate() {
            for &mode in modes.iter().filter(|&mode| rank == 0 || Some(mode) == single) {
                let name = format!("{}::jdk{}::{}", name.display(), jdk.feature, mode.name());
                let (case, jdk, cache) = (case.clone(), jdk.clone(), cache.path().to_owned());
                trials.push(Trial::test(name, move || Ok(check(&case, &jdk, mode, &cache)?)));
            }
        }
    }
    if std::env::var_os("RJIT_SHORT").is_some() {
        trials.retain(|trial| is_in_short_set(trial.name()));
    }
    if let Ok(only) = std::env::var("RJIT_ONLY") {
        trials.retain(|trial| only.split_whitespace().any(|part| trial.name().contains(part)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// JDK 8 and 21 keep the groups that depend most on the library, 11 keeps a list, the launcher keeps one mode, and the
/// collector one JDK. Other groups lose the mode that tells least about them.
fn is_in_short_set(name: &str) -> bool {
    if let Some((case, _)) = name.split_once("::jdk11::") {
        return SHORT_SET_ON_11.contains(&case);
    }
    let is_in = |groups: &[&str]| groups.iter().any(|group| name.starts_with(group));
    (!name.contains("::jdk8::") || is_in(&["core/", "loading/", "linking/", "library/"]))
        && (!name.contains("::jdk21::") || is_in(&["core/", "library/"]))
        && (!is_in(&["launcher/"]) || name.ends_with("tiered"))
        && !(is_in(&["jit/", "library/"]) && name.ends_with("interpreted"))
        && !(is_in(&["jit/", "stress/", "loading/", "examples/", "startup/"]) && name.ends_with("xcomp"))
        && (!is_in(&["heap/", "stress/"]) || name.contains("::jdk17::"))
}

fn check(case: &Case, jdk: &Jdk, mode: Mode, cache: &Path) -> Result<()> {
    let must_compile = case.directive("compiled").filter(|_| matches!(mode, Mode::Tiered | Mode::Compiled));
    let mut vm = support::rjit();
    vm.extend(mode.options(case)?);
    vm.extend(must_compile.map(|_| "--print-compilation".to_owned()));
    let patience = if mode == Mode::Tiered { 1.0 } else { 5.0 };
    let built = case.build(jdk)?.with_cache(cache);
    let run = built.check(&vm, &jdk.home_for_rjit(), patience)?;
    if mode.saves_code() {
        built.check(&vm, &jdk.home_for_rjit(), patience).map_err(|error| format!("on a warm cache: {error}"))?;
    }
    match must_compile.unwrap_or_default().iter().find(|method| !was_compiled(method, &run.stderr)) {
        Some(method) => Err(format!("{method} was not compiled").into()),
        None => Ok(()),
    }
}

/// Whether `--print-compilation` wrote a line `compiled Class::method...` for `Class.method`.
fn was_compiled(method: &str, log: &str) -> bool {
    let names = log.lines().filter_map(|line| line.strip_prefix("compiled ")?.split([' ', '(']).next());
    names.map(|name| name.replace("::", ".")).any(|name| name == method)
}
