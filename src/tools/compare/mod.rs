//! `rjit compare`: runs a program in several ways, checks that the results agree, and times them.

mod bisect;
mod input;
mod report;
mod run;
mod statistics;

pub use run::Contender;

use std::ffi::OsString;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use regex_lite::Regex;

use super::summary::RunSummary;
use input::Input;
use report::{Column, Report};
use run::{Difference, FinishedRun};
use statistics::Times;

pub struct Plan {
    pub interpreter: Contender,
    pub jit: Contender,
    pub java: Option<Contender>,
    pub warmup: u32,
    pub runs: u32,
    pub json: bool,
    pub bisect: bool,
    /// Lines of output that one of these finds are not compared.
    pub ignored: Vec<Regex>,
}

/// Prints the comparison, and returns whether the interpreter and the JIT agree.
pub fn compare(plan: &Plan) -> io::Result<bool> {
    let report = measure(plan, &Input::from_stdin()?)?;
    let text = if plan.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    writeln!(io::stdout(), "{text}")?;
    Ok(report.same_output)
}

/// What one contender's runs have shown so far.
#[derive(Default)]
struct Series {
    seconds: Vec<f64>,
    peak_bytes: u64,
    exit_status: i32,
    summaries: Vec<RunSummary>,
    /// What the first run that differed had compiled.
    compiled: Vec<String>,
    /// The first departure from the interpreter's first run.
    difference: Option<Difference>,
}

impl Series {
    fn column(&self) -> Column {
        let mean = |of: fn(&RunSummary) -> f64| {
            (!self.summaries.is_empty())
                .then(|| self.summaries.iter().map(of).sum::<f64>() / self.summaries.len() as f64)
        };
        Column {
            compiler_seconds: mean(|run| run.compiler_seconds),
            collector_seconds: mean(|run| run.collector_seconds),
            cache_used: self.summaries.iter().any(|run| run.cache_used),
            time: Times::of(&self.seconds),
            peak_memory_bytes: self.peak_bytes,
            exit_status: self.exit_status,
            first_difference: self.difference.clone(),
        }
    }
}

fn measure(plan: &Plan, input: &Input) -> io::Result<Report> {
    let contenders = [("interpreter", Some(&plan.interpreter)), ("JIT", Some(&plan.jit)), ("java", plan.java.as_ref())];
    let mut series: [Series; 3] = Default::default();
    let mut reference: Option<FinishedRun> = None;
    let rounds = u64::from(plan.warmup) + u64::from(plan.runs);
    let progress = progress_bar(rounds * (2 + u64::from(plan.java.is_some())));
    // The contenders take turns, so that a change in the machine's load touches all alike.
    for round in 0..rounds {
        let timed = round >= plan.warmup.into();
        for ((name, contender), series) in contenders.iter().zip(&mut series) {
            let Some(contender) = contender else { continue };
            progress.set_message(format!("{name}{}", if timed { "" } else { " (warm-up)" }));
            let mut finished = run::run(contender, &[], input)?;
            progress.inc(1);
            if series.difference.is_none() {
                series.compiled = finished.summary.iter().flat_map(|run| run.compiled.iter().cloned()).collect();
            }
            if timed {
                series.summaries.extend(finished.summary.take());
                series.seconds.push(finished.seconds);
                series.peak_bytes = series.peak_bytes.max(finished.peak_bytes);
            }
            if series.difference.is_none() {
                series.exit_status = finished.status;
                series.difference = finished.difference_from(reference.as_ref(), &plan.ignored)?;
            }
            reference.get_or_insert(finished);
        }
    }
    let [interpreter, jit, java] = &mut series;
    if rounds == 1 && jit.difference.is_some() {
        // Only a second interpreted run tells a program that varies from a fault in the JIT.
        interpreter.difference =
            run::run(&plan.interpreter, &[], input)?.difference_from(reference.as_ref(), &plan.ignored)?;
    }
    let fails = |methods: &[String]| {
        progress.set_message(format!("bisecting {} methods", methods.len()));
        let options: Vec<OsString> = methods.iter().map(|method| format!("--compile-only={method}").into()).collect();
        Ok(run::run(&plan.jit, &options, input)?.difference_from(reference.as_ref(), &plan.ignored)?.is_some())
    };
    let is_fault = jit.difference.is_some() && interpreter.difference.is_none();
    let culprits = if plan.bisect && is_fault { Some(bisect::bisect(jit.compiled.clone(), fails)?) } else { None };
    progress.finish_and_clear();
    let interpreter = interpreter.column();
    let jit = jit.column();
    let speedup = report::speedup(&interpreter, &interpreter, &jit).ok();
    Ok(Report {
        same_output: interpreter.first_difference.is_none() && jit.first_difference.is_none(),
        varies_by_itself: interpreter.first_difference.is_some(),
        speedup: speedup.as_ref().map(|ratio| ratio.value),
        speedup_uncertainty: speedup.and_then(|ratio| ratio.uncertainty),
        culprits,
        cache_used: interpreter.cache_used || jit.cache_used,
        runs: plan.runs,
        warmup: plan.warmup,
        error_output: reference.filter(|first| first.status != 0).map(|first| first.error_output()).transpose()?,
        java: plan.java.is_some().then(|| java.column()),
        interpreter,
        jit,
    })
}

/// Draws only if standard error is a terminal.
fn progress_bar(runs: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:22} {wide_bar} {pos}/{len} runs, {elapsed}");
    let bar = ProgressBar::new(runs).with_style(style.expect("the template is constant"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(500));
    }
    bar
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(interpreter: &str, jit: &str, runs: u32) -> Report {
        let shell = |script: &str| Contender {
            executable: "sh".into(),
            arguments: vec!["-c".into(), script.into()],
            is_rjit: false,
        };
        let plan = Plan {
            interpreter: shell(interpreter),
            jit: shell(jit),
            java: None,
            warmup: 0,
            runs,
            json: false,
            bisect: false,
            ignored: vec![Regex::new("^took [0-9]+$").unwrap()],
        };
        measure(&plan, &Input::new(&b"one\ntwo\n"[..]).unwrap()).unwrap()
    }

    #[test]
    fn every_run_reads_the_same_input() {
        let report = report("cat", "read a; read b; echo one; echo $b", 3);
        assert!(report.same_output && !report.varies_by_itself);
        assert_eq!(report.jit.time.times_seconds.len(), 3);
        assert!(report.speedup > Some(0.0) && report.jit.peak_memory_bytes > 0);
    }

    #[test]
    fn the_first_differing_line_is_shown() {
        let report = report("cat", r"printf 'one\n\033[2J\n'", 1);
        assert!(!report.same_output && !report.varies_by_itself);
        let text = report.to_string();
        assert!(text.contains("line 2") && text.contains(r#""two\n""#) && !text.contains('\x1b'), "{text}");
    }

    #[test]
    fn ignored_lines_may_differ_and_be_absent() {
        let timed = report("echo took $$; echo sum", r"echo sum; echo took 1; printf 'took 2\r\n'", 2);
        assert!(timed.same_output && timed.speedup.is_some());
        let difference = report("echo took $$; echo 1", "echo 2", 1).jit.first_difference;
        assert_eq!(difference, Some(Difference::Output { line: 2, expected: "1\n".into(), found: "2\n".into() }));
    }

    #[test]
    fn a_status_can_differ_alone() {
        let difference = report("exit 3", "kill -9 $$", 1).jit.first_difference;
        assert_eq!(difference, Some(Difference::Status { expected: 3, found: 137 }));
    }

    #[test]
    fn only_runs_that_succeed_alike_have_a_speed_up() {
        for (interpreter, jit, reason) in [
            ("echo 1", "echo 2", "the compiled run's result differs"),
            ("true", "exit 1", "the compiled run failed"),
            ("exit 3", "exit 3", "the compiled run failed"),
            ("echo $$", "echo $$", "the program varies by itself"),
        ] {
            let report = report(interpreter, jit, 2);
            assert_eq!((report.speedup, report.speedup_uncertainty), (None, None));
            let text = report.to_string();
            assert!(text.contains(&format!("over the interpreter: none, since {reason}")), "{text}");
        }
    }

    #[test]
    fn a_difference_under_java_costs_only_its_own_speed_up() {
        let java = report("echo 1", "echo 2", 1).jit;
        let report = Report { java: Some(java), ..report("echo 1", "echo 1", 1) };
        let text = report.to_string();
        assert!(report.speedup.is_some() && !text.contains("interpreter: none"), "{text}");
        assert!(text.contains("over java: none, since java's result differs"), "{text}");
    }

    #[test]
    fn a_program_that_varies_is_told_from_a_fault() {
        assert!(report("echo $$", "echo $$", 1).varies_by_itself);
    }
}
