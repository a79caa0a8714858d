//! What `verify` has to say in the end, as JSON and as text.

use super::baseline::{Baseline, Purpose};
use super::finding::Finding;
use crate::tools::text::{counted, printable};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const SHOWN_CLASSES: usize = 10;
const SHOWN_LINES: usize = 20;

#[derive(Default, Serialize)]
pub struct Verdict {
    pub classes: usize,
    /// Without those that the baseline accepts.
    pub findings: Vec<Finding>,
    pub unreadable: Vec<String>,
    missing_packages: Vec<MissingPackage>,
    accepted: usize,
    unused_baseline_lines: Vec<usize>,
    #[serde(skip)]
    news_of_baseline: Option<String>,
}

#[derive(Serialize)]
struct MissingPackage {
    package: String,
    /// Whether other classes of it are there, which points to a wrong version rather than a missing jar.
    partly_present: bool,
    classes: BTreeSet<String>,
    findings: usize,
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

impl Verdict {
    pub fn new(classes: usize, findings: Vec<Finding>, mut unreadable: Vec<String>) -> Verdict {
        // A gate that checks nothing must not pass.
        if classes == 0 && findings.is_empty() && unreadable.is_empty() {
            unreadable.push("anything: the paths hold no class. For the jars of a folder, write 'FOLDER/*'".into());
        }
        Verdict { classes, findings, unreadable, ..Verdict::default() }
    }

    pub fn hold_to(&mut self, mut baseline: Baseline) -> Result<(), String> {
        self.accepted = self.findings.extract_if(.., |finding| baseline.accepts(finding)).count();
        // A line may be meant for what was not checked.
        let unused = if self.unreadable.is_empty() { baseline.unused_lines() } else { Vec::new() };
        let name = baseline.path.display();
        if baseline.purpose == Purpose::Check {
            let numbers: Vec<String> = unused.iter().take(SHOWN_LINES).map(usize::to_string).collect();
            let (numbers, more) = (numbers.join(", "), if unused.len() > SHOWN_LINES { " and more" } else { "" });
            self.news_of_baseline = (!unused.is_empty()).then(|| {
                format!("These lines of {name} accept nothing, and --update-baseline drops them: {numbers}{more}.")
            });
            self.unused_baseline_lines = unused;
        } else if self.unreadable.is_empty() {
            baseline.update(&self.findings).map_err(|error| format!("cannot write the baseline {name}: {error}"))?;
            let added = std::mem::take(&mut self.findings).len();
            self.accepted += added;
            let (added, dropped) = (counted(added, "finding"), counted(unused.len(), "line"));
            self.news_of_baseline =
                Some(format!("{name} has gained {added}, and lost {dropped} that accepted nothing."));
        } else {
            self.news_of_baseline = Some(format!("{name} is left as it was, since something could not be checked."));
        }
        Ok(())
    }

    pub fn group(&mut self, is_present: impl Fn(&str) -> bool) {
        let mut packages = BTreeMap::<&str, Vec<&String>>::new();
        for class in self.findings.iter().filter_map(|finding| finding.missing_class.as_ref()) {
            packages.entry(package_of(class)).or_default().push(class);
        }
        let describe = |(package, classes): (&str, Vec<&String>)| MissingPackage {
            package: package.into(),
            partly_present: is_present(package),
            findings: classes.len(),
            classes: classes.into_iter().cloned().collect(),
        };
        self.missing_packages = packages.into_iter().map(describe).collect();
    }

    pub fn text(&self) -> String {
        let others = self.findings.iter().filter(|finding| finding.missing_class.is_none()).flat_map(Finding::lines);
        let groups = self.missing_packages.iter().flat_map(|package| self.lines_of(package));
        let mut summary = format!("{} classes checked, {} findings", self.classes, self.findings.len());
        if !self.missing_packages.is_empty() {
            let grouped: usize = self.missing_packages.iter().map(|package| package.findings).sum();
            summary += &format!(", {grouped} of them for {}", counted(self.missing_packages.len(), "missing package"));
        }
        if self.accepted > 0 {
            summary += &format!(", and {} more that the baseline accepts", self.accepted);
        }
        let lines = groups.chain(others).chain(self.news_of_baseline.clone()).chain([summary]);
        lines.map(|line| printable(&line)).collect::<Vec<_>>().join("\n")
    }

    fn lines_of(&self, MissingPackage { package, partly_present, classes, findings }: &MissingPackage) -> Vec<String> {
        let package = if package.is_empty() { "The unnamed package".into() } else { format!("Package {package}") };
        let state =
            if *partly_present { format!("lacks {}", counted(classes.len(), "class")) } else { "is missing".into() };
        let mut lines = vec![format!("{package} {state}: NoClassDefFoundError in {}", counted(*findings, "place"))];
        for class in classes.iter().take(SHOWN_CLASSES) {
            let mut users = self.findings.iter().filter(|finding| finding.missing_class.as_ref() == Some(class));
            let Some(first) = users.next() else { continue };
            let more = Some(users.count()).filter(|&count| count > 0).map(|count| format!(", and {count} more"));
            let user = first.used_in.as_ref().unwrap_or(&first.class);
            lines.push(format!("    {class}, for {user} in {}{}", first.source, more.unwrap_or_default()));
        }
        if classes.len() > SHOWN_CLASSES {
            lines.push(format!("    and {} more, which --json lists", classes.len() - SHOWN_CLASSES));
        }
        lines
    }
}
