//! Times rjit and the JDK's `java` side by side on `benches/programs`, and prints the ratios.
//!
//! Arguments pick programs by name. `RJIT_RUNS` sets the runs of each. A program reports its warmed-up time as a line
//! `steady MILLISECONDS` on standard error, and a run counts only if its output is java's.

#[path = "../tests/support/mod.rs"]
pub mod support;

use std::env;
use std::path::Path;

use support::Result;
use support::case::Case;
use support::jdk::Jdk;
use support::process::Run;

/// Interpreters get this many times a program's usual limit.
const PATIENCE: f64 = 20.0;

#[derive(Clone, Copy, PartialEq)]
enum Figure {
    WarmedUp,
    WholeRun,
    PeakMemory,
}

use Figure::*;

impl Figure {
    fn label(self) -> &'static str {
        match self {
            WarmedUp => "warmed-up, ms",
            WholeRun => "whole run, ms",
            PeakMemory => "peak memory, MB",
        }
    }

    fn of(self, run: &Run) -> Result<f64> {
        let steady = || run.stderr.lines().find_map(|line| line.strip_prefix("steady ")?.parse().ok());
        match self {
            WarmedUp => Ok(steady().ok_or("the program reports no `steady` time")?),
            WholeRun => Ok(run.seconds * 1e3),
            PeakMemory => Ok(run.peak_megabytes),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    /// Each run of rjit starts on an empty one.
    Empty,
    /// One untimed run has filled it.
    Warm,
    /// The same, and `java` has an AOT cache from a training run.
    BothWarm,
}

use Cache::*;

struct Table {
    programs: &'static [&'static str],
    /// The JDK's feature version, if not the primary one.
    jdk: Option<u32>,
    cache: Cache,
    ours: &'static str,
    theirs: &'static str,
    figures: &'static [Figure],
}

const PROGRAMS: &[&str] = &["benches/programs"];
const HELLO: &[&str] = &["tests/java/startup/Hello.java"];
const STARTUP: &[&str] = &["tests/java/startup"];
const APPS: &[&str] = &["tests/java/apps"];
/// An AOT cache serves one command line, whose class path has no folder.
const AOT_APPS: &[&str] = &["tests/java/apps/clojure", "tests/java/apps/javac", "tests/java/apps/rhino"];
const DEBUGGED: &str = "rjit -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0";
const ALL: &[Figure] = &[WarmedUp, WholeRun, PeakMemory];
const WHOLE: &[Figure] = &[WholeRun, PeakMemory];

#[rustfmt::skip]
const TABLES: [Table; 20] = [
    Table { programs: &["benches/long"], jdk: None, cache: Empty, ours: "rjit", theirs: "java", figures: &[WarmedUp, PeakMemory] },
    Table { programs: STARTUP, jdk: None, cache: Warm, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: STARTUP, jdk: None, cache: Empty, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: STARTUP, jdk: Some(25), cache: Warm, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: STARTUP, jdk: Some(25), cache: Empty, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: STARTUP, jdk: Some(25), cache: BothWarm, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: APPS, jdk: None, cache: Warm, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: APPS, jdk: None, cache: Empty, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: APPS, jdk: None, cache: Empty, ours: "rjit", theirs: "rjit -Xshare:off", figures: WHOLE },
    Table { programs: AOT_APPS, jdk: Some(25), cache: BothWarm, ours: "rjit", theirs: "java", figures: WHOLE },
    Table { programs: PROGRAMS, jdk: None, cache: Warm, ours: "rjit", theirs: "java", figures: ALL },
    Table { programs: PROGRAMS, jdk: None, cache: Empty, ours: "rjit", theirs: "java", figures: ALL },
    Table { programs: &["benches/fresh"], jdk: None, cache: Empty, ours: "rjit", theirs: "java", figures: ALL },
    Table { programs: HELLO, jdk: None, cache: Empty, ours: "rjit -Xshare:off", theirs: "java -Xshare:off", figures: WHOLE },
    Table { programs: PROGRAMS, jdk: None, cache: Empty, ours: "rjit", theirs: "java -XX:TieredStopAtLevel=1", figures: &[WarmedUp] },
    Table { programs: PROGRAMS, jdk: None, cache: Empty, ours: DEBUGGED, theirs: "rjit", figures: &[WarmedUp] },
    Table { programs: PROGRAMS, jdk: None, cache: Empty, ours: "rjit", theirs: "rjit -Xint", figures: &[WarmedUp] },
    Table { programs: PROGRAMS, jdk: None, cache: Empty, ours: "rjit -Xint", theirs: "java -Xint", figures: &[WholeRun] },
    Table { programs: PROGRAMS, jdk: Some(25), cache: Empty, ours: "rjit -Xint", theirs: "java -Xint", figures: &[WholeRun] },
    Table { programs: &["tests/java/systems/spark"], jdk: None, cache: Warm, ours: "rjit", theirs: "java", figures: WHOLE },
];

fn main() -> Result<()> {
    let names: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let runs = env::var("RJIT_RUNS").map_or(Ok(3), |runs| runs.parse())?.max(1);
    for (index, table) in TABLES.into_iter().enumerate() {
        let discover = |path| Case::discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
        let mut cases = table.programs.iter().map(discover).collect::<Result<Vec<_>>>()?.concat();
        // An interpreter would take minutes over a program's ten rounds.
        if let Some(rounds) = [(table.ours, "1"), (table.theirs, "4")].iter().find(|(vm, _)| vm.ends_with("-Xint")) {
            cases = cases.into_iter().map(|case| case.with_argument(rounds.1)).collect();
        }
        cases.retain(|case| case.directive("untimed").is_none());
        cases.retain(|case| names.is_empty() || names.iter().any(|name| case.name().contains(name)));
        if env::var("RJIT_TABLES").is_ok_and(|wanted| wanted.split(' ').all(|wanted| wanted != (index + 1).to_string()))
        {
            continue;
        }
        let jdk = match table.jdk {
            Some(feature) => Jdk::all().into_iter().find(|jdk| jdk.feature == feature).ok_or(feature),
            None => Ok(Jdk::primary()),
        };
        match jdk {
            _ if cases.is_empty() => {}
            Ok(jdk) => table.print(&cases, &jdk, runs)?,
            Err(feature) => println!("`{}` on JDK {feature} is left out: RJIT_JDKS has no such JDK.\n", table.ours),
        }
    }
    Ok(())
}

impl Table {
    fn measure(&self, case: &Case, jdk: &Jdk, runs: usize) -> Result<Vec<[Run; 2]>> {
        let cache = tempfile::tempdir()?;
        let (ours, mut theirs, mut built) = (command(self.ours, jdk), command(self.theirs, jdk), case.build(jdk)?);
        if self.cache == BothWarm {
            let file = cache.path().join("trained.aot").display().to_string();
            built = built.in_jar()?;
            built.run(&[theirs.clone(), vec![format!("-XX:AOTCacheOutput={file}")]].concat(), &jdk.home, PATIENCE)?;
            // In this mode, `java` fails if it cannot use the file.
            theirs.extend(["-XX:AOTMode=on".into(), format!("-XX:AOTCache={file}")]);
        }
        if self.cache != Empty {
            built = built.with_cache(cache.path());
            built.run(&ours, &jdk.home, PATIENCE)?;
        }
        let run = |vm: &[String]| {
            built.check(vm, &jdk.home, PATIENCE).map_err(|error| format!("{}, {}: {error}", case.name(), vm.join(" ")))
        };
        (0..runs).map(|_| Ok([run(&ours)?, run(&theirs)?])).collect()
    }

    fn print(&self, cases: &[Case], jdk: &Jdk, runs: usize) -> Result<()> {
        let row = |name: &str, cells: Vec<String>| {
            println!("| {name:<20} |{}", cells.iter().map(|cell| format!(" {cell:>26} |")).collect::<String>());
        };
        let cache = match self.cache {
            Empty => "an empty cache",
            Warm => "a warm cache",
            BothWarm => "a warm cache and a trained AOT cache",
        };
        println!("`{}` / `{}` on JDK {}, with {cache}, medians of {runs} runs\n", self.ours, self.theirs, jdk.feature);
        row("Program", self.figures.iter().map(|figure| figure.label().to_owned()).collect());
        row("---", vec!["---:".to_owned(); self.figures.len()]);
        let mut ratios = vec![Vec::new(); self.figures.len()];
        for case in cases.iter().filter(|case| self.jdk.is_some() || case.applies_to(jdk)) {
            let pairs = self.measure(case, jdk, runs)?;
            let mut cells = Vec::new();
            for (figure, ratios) in self.figures.iter().zip(&mut ratios) {
                let side =
                    |side: usize| pairs.iter().map(|pair| figure.of(&pair[side])).collect::<Result<_>>().map(median);
                let (ours, theirs) = (side(0)?, side(1)?);
                ratios.push(ours / theirs);
                cells.push(format!("{ours:.1} / {theirs:.1} = {:.2}", ours / theirs));
            }
            row(&case.name(), cells);
        }
        let summary =
            |name, of: fn(&[f64]) -> f64| row(name, ratios.iter().map(|all| format!("{:.2}", of(all))).collect());
        summary("Geometric mean", |all| (all.iter().map(|ratio| ratio.ln()).sum::<f64>() / all.len() as f64).exp());
        summary("Worst", |all| all.iter().copied().fold(0.0, f64::max));
        println!();
        Ok(())
    }
}

fn command(text: &str, jdk: &Jdk) -> Vec<String> {
    let vm = if text.starts_with("java") { jdk.java() } else { support::rjit() };
    vm.into_iter().chain(text.split(' ').skip(1).map(str::to_owned)).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
