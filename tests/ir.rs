//! The tests of the optimiser that look at graphs. See `docs/testing.md`.

pub mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use filecheck::{CheckerBuilder, NO_VARIABLES};
use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;

use support::Result;
use support::process::Run;
use support::project::Project;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder with the classes that the graphs name.
fn compile_classes() -> Project {
    let project = Project::default();
    let sources = ["tests/ir/Fixture.java", "tests/ir/Passes.java"].map(|path| in_project(path).display().to_string());
    project.jdk_tool("javac", &["-d", ".", &sources[0], &sources[1]]);
    project
}

fn main() -> Result<ExitCode> {
    let project = Arc::new(LazyLock::new(compile_classes as fn() -> Project));
    let mut trials = vec![Trial::test("the_optimiser_sees_only_handles", || Ok(check_imports()?))];
    for entry in WalkDir::new(in_project("tests/ir")).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "ir") {
            continue;
        }
        let (text, file) = (fs::read_to_string(&path)?, path.file_stem().unwrap_or_default().display());
        let (shared, cases) = cases(&text, "; case: ");
        for (name, case) in cases {
            let (project, text) = (project.clone(), format!("{shared}{case}"));
            trials.push(Trial::test(format!("ir/{file}: {name}"), move || Ok(check_graph(&project, &text)?)));
        }
    }
    trials.push(Trial::test("ir/Passes", move || Ok(check_java(&project)?)));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// The text before the first marker, and each case's name and text.
fn cases<'a>(text: &'a str, marker: &'a str) -> (&'a str, impl Iterator<Item = (&'a str, &'a str)>) {
    let mut parts = text.split(marker);
    (parts.next().unwrap_or_default(), parts.filter_map(|case| case.split_once('\n')))
}

fn run_passes(project: &Project, text: &str) -> Result<Run> {
    let file = tempfile::NamedTempFile::new_in(project.path(""))?;
    fs::write(&file, text)?;
    Ok(project.rjit(&format!("--run-passes {}", file.path().file_name().unwrap_or_default().display())))
}

fn match_directives(directives: &str, graph: &str) -> Result<()> {
    let checker = CheckerBuilder::new().text(directives)?.finish();
    if checker.is_empty() {
        return Err("the case checks nothing".into());
    }
    let (matches, explanation) = checker.explain(graph, NO_VARIABLES)?;
    if matches { Ok(()) } else { Err(explanation.into()) }
}

fn check_graph(project: &Project, text: &str) -> Result<()> {
    let run = run_passes(project, text)?;
    match text.lines().find_map(|line| line.strip_prefix("; rejected: ")) {
        Some(fault) if run.status.code() == Some(1) && run.stderr.contains(fault) => Ok(()),
        None if run.status.success() => match_directives(text, &String::from_utf8(run.stdout)?),
        _ => Err(format!("{}\n{}", run.status, run.stderr).into()),
    }
}

fn check_java(project: &Project) -> Result<()> {
    let log = project.rjit("-Xbatch --compile-only=Passes::* --print-ir Passes").stderr;
    for (method, directives) in cases(&fs::read_to_string(in_project("tests/ir/Passes.java"))?, "// case: ").1 {
        let graphs = cases(&log, "IR of Passes::").1;
        let (_, graph) =
            graphs.filter(|(name, _)| *name == method).last().ok_or(format!("{method} was not compiled"))?;
        match_directives(directives, graph).map_err(|error| format!("{method}:\n{error}"))?;
        let parsed = run_passes(project, graph)?;
        if String::from_utf8(parsed.stdout)?.trim() != graph.trim() {
            return Err(format!("the text of {method} does not survive parsing: {}\n{graph}", parsed.stderr).into());
        }
    }
    Ok(())
}

/// What they read of the VM by other means, saved code would not check.
fn check_imports() -> Result<()> {
    const PLAIN_DATA: [&str; 4] = ["classfile::", "code::", "library::", "model::layout::"];
    for entry in
        ["src/jit/ir", "src/jit/build", "src/jit/passes"].into_iter().flat_map(|it| WalkDir::new(in_project(it)))
    {
        let path = entry?.into_path();
        let text = if path.is_file() { fs::read_to_string(&path)? } else { continue };
        let is_plain = |import: &str| PLAIN_DATA.iter().any(|module| import.starts_with(module));
        if text.contains("in_vm") || !text.split("rjit_runtime::").skip(1).all(is_plain) {
            return Err(format!("{} reaches the VM without `jit::vm`", path.display()).into());
        }
    }
    Ok(())
}
