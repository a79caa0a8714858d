//! `--run-passes`: runs passes on the text of a graph, and prints the result. The tests of the passes are such texts.

use super::ir::{Checks, text};
use super::passes::{Optimiser, Pass};
use super::tuning::Tuning;
use super::vm::symbols;
use rjit_runtime::model::Loader;
use rjit_runtime::thread::Thread;

/// A line of comment that starts with this names the passes.
const PASSES: &str = "; passes:";

/// The classes that the text names come from `loader`. The graph is verified first, and after each pass.
pub fn run(t: &mut Thread, loader: &'static Loader, source: &str) -> Result<String, String> {
    for name in text::quoted_names(source) {
        symbols::declare(t, loader, name);
    }
    let names = source.lines().filter_map(|line| line.strip_prefix(PASSES)).flat_map(str::split_whitespace);
    let passes = names.map(|name| ron::from_str(name).map_err(|_| format!("there is no pass {name}")));
    let passes: Vec<Pass> = passes.collect::<Result<_, _>>()?;
    let mut graph = text::parse(source, Checks::Graph)?;
    let mut optimiser = Optimiser::new(&mut graph, &Tuning::USUAL);
    optimiser.check()?;
    for pass in passes {
        optimiser.run(pass)?;
    }
    Ok(graph.to_string())
}
