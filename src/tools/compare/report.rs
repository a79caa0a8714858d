//! The result of a comparison, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::run::Difference;
use super::statistics::{Ratio, Times};

#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether all of rjit's runs had one standard output and one exit status.
    pub same_output: bool,
    pub varies_by_itself: bool,
    /// Absent unless both modes succeeded with the same result.
    pub speedup: Option<f64>,
    pub speedup_uncertainty: Option<f64>,
    /// With `--bisect`: the methods whose compilation makes the modes differ, if any could be found.
    pub culprits: Option<Vec<String>>,
    /// Whether any timed run drew on rjit's cache.
    pub cache_used: bool,
    pub runs: u32,
    pub warmup: u32,
    /// The start of the first run's standard error, if it failed.
    pub error_output: Option<String>,
    pub interpreter: Column,
    pub jit: Column,
    pub java: Option<Column>,
}

#[derive(Debug, Serialize)]
pub struct Column {
    #[serde(flatten)]
    pub time: Times,
    pub peak_memory_bytes: u64,
    /// Means, which `java` does not tell.
    pub compiler_seconds: Option<f64>,
    pub collector_seconds: Option<f64>,
    pub cache_used: bool,
    pub exit_status: i32,
    /// Against the interpreter's first run.
    pub first_difference: Option<Difference>,
}

/// Why two sets of times say nothing about speed: the runs did not do the same work, or did not finish it.
#[derive(Clone, Copy)]
pub enum Incomparable {
    Varies,
    Failed,
    JitDiffers,
    JavaDiffers,
}

/// Of the JIT over `baseline`, which is the interpreter or java.
pub fn speedup(baseline: &Column, interpreter: &Column, jit: &Column) -> Result<Ratio, Incomparable> {
    if interpreter.first_difference.is_some() {
        Err(Incomparable::Varies)
    } else if jit.exit_status != 0 {
        Err(Incomparable::Failed)
    } else if jit.first_difference.is_some() {
        Err(Incomparable::JitDiffers)
    } else if baseline.first_difference.is_some() {
        Err(Incomparable::JavaDiffers)
    } else {
        Ok(Ratio::of(&baseline.time, &jit.time))
    }
}

impl Display for Incomparable {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Varies => "the program varies by itself",
            Self::Failed => "the compiled run failed",
            Self::JitDiffers => "the compiled run's result differs",
            Self::JavaDiffers => "java's result differs",
        })
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_table(out)?;
        writeln!(out)?;
        self.write_speedup(out, "the interpreter", &self.interpreter)?;
        if let Some(java) = &self.java {
            self.write_speedup(out, "java", java)?;
        }
        if self.cache_used {
            writeln!(out, "The cache of earlier runs was used. -Xshare:off times cold runs.")?;
        } else {
            writeln!(out, "The cache of earlier runs was not used.")?;
        }
        self.write_verdict(out)?;
        if let Some(text) = &self.error_output {
            write!(out, "\nThe program failed with status {}.", self.interpreter.exit_status)?;
            for line in text.lines() {
                write!(out, "\n  {}", line.replace(char::is_control, " "))?;
            }
        }
        Ok(())
    }
}

impl Report {
    fn write_table(&self, out: &mut Formatter) -> fmt::Result {
        let mut row = |cells: [&str; 7]| {
            let [name, mean, spread, range, memory, compiler, collector] = cells;
            writeln!(out, "{name:<12}{mean:>10}{spread:>12}{range:>24}{memory:>14}{compiler:>11}{collector:>11}")
        };
        let runs = format!("{} run{}", self.runs, if self.runs == 1 { "" } else { "s" });
        row([&runs, "mean", "spread", "range", "peak memory", "compiler", "collector"])?;
        let columns =
            [("interpreter", Some(&self.interpreter)), ("JIT", Some(&self.jit)), ("java", self.java.as_ref())];
        for (name, column) in columns {
            let Some(Column { time, peak_memory_bytes, compiler_seconds, collector_seconds, .. }) = column else {
                continue;
            };
            let spread = time.stddev_seconds.map_or(String::new(), |seconds| format!("± {}", duration(seconds)));
            let range = format!("{} … {}", duration(time.min_seconds), duration(time.max_seconds));
            let memory = format!("{:.1} MB", *peak_memory_bytes as f64 / f64::from(1 << 20));
            let [compiler, collector] =
                [compiler_seconds, collector_seconds].map(|it| it.map(duration).unwrap_or_default());
            row([name, &duration(time.mean_seconds), &spread, &range, &memory, &compiler, &collector])?;
        }
        Ok(())
    }

    fn write_speedup(&self, out: &mut Formatter, name: &str, baseline: &Column) -> fmt::Result {
        match speedup(baseline, &self.interpreter, &self.jit) {
            Ok(ratio) => writeln!(out, "Speed-up of the JIT over {name}: {ratio}"),
            Err(reason) => writeln!(out, "Speed-up of the JIT over {name}: none, since {reason}."),
        }
    }

    fn write_verdict(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(difference) = &self.interpreter.first_difference {
            writeln!(out, "The program varies by itself: two interpreted runs differ, so the JIT cannot be checked.")?;
            write_difference(out, difference, "first run", "later run")?;
            let hint = "\n--ignore-lines PATTERN leaves out lines such as timings.";
            return out.write_str(if matches!(difference, Difference::Output { .. }) { hint } else { "" });
        }
        if let Some(difference) = &self.jit.first_difference {
            writeln!(out, "The modes differ, though the interpreted runs agree with each other.")?;
            writeln!(out, "Unless the program depends on timing, this is a fault in rjit.")?;
            write_difference(out, difference, "interpreter", "JIT")?;
            match self.culprits.as_deref() {
                None => write!(out, "\n--bisect finds the method that is to blame.")?,
                Some([]) => write!(out, "\nNo method is to blame: the difference comes and goes.")?,
                Some(methods) => write!(
                    out,
                    "\nIt appears with only this compiled: {}",
                    crate::tools::text::printable(&methods.join(", "))
                )?,
            }
        } else {
            write!(out, "Both modes give the same output and exit status.")?;
        }
        if let Some(difference) = self.java.as_ref().and_then(|java| java.first_difference.as_ref()) {
            writeln!(out, "\nThe result under java differs.")?;
            write_difference(out, difference, "interpreter", "java")?;
        }
        Ok(())
    }
}

fn write_difference(out: &mut Formatter, difference: &Difference, first: &str, second: &str) -> fmt::Result {
    let quote = |text: &str| if text.is_empty() { "(end of output)".to_owned() } else { format!("{text:?}") };
    let (place, expected, found) = match difference {
        Difference::Output { line, expected, found } => {
            (format!("line {line} of the output"), quote(expected), quote(found))
        }
        Difference::Status { expected, found } => ("the exit status".into(), expected.to_string(), found.to_string()),
    };
    write!(out, "First difference, in {place}:\n  {first:<13}{expected}\n  {second:<13}{found}")
}

impl Display for Ratio {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{:.2}x", self.value)?;
        self.uncertainty.map_or(Ok(()), |uncertainty| write!(out, " ± {uncertainty:.2}"))
    }
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.3} s") }
}
