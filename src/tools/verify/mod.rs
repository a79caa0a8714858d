//! `rjit verify`: checks a class path without running it.
//!
//! It boots the VM with that class path and lets the real loaders, verifier and resolution do the work, so its verdict
//! is the one that a run would get. No class of the path is initialised.

mod baseline;
mod finding;
mod inputs;
mod references;
mod verdict;

pub use baseline::{Baseline, Purpose};
pub use inputs::{Inputs, Role};

use super::sources::{self, Place};
use super::text::{Format, dotted, printable};
use super::{loaders, locale};
use finding::{Finding, duplicate, format_error};
use indicatif::ProgressBar;
use rjit_runtime::archive::ClassPathEntry;
use rjit_runtime::classes::link::{link, verification};
use rjit_runtime::classes::load;
use rjit_runtime::classfile::{CpIndex, mutf8};
use rjit_runtime::library::jdk;
use rjit_runtime::model::{Class, Definition, Loader, Owner, Source};
use rjit_runtime::thread::{Result, Thread};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use verdict::Verdict;

/// The exit status if something could not be checked.
pub const COULD_NOT_CHECK: i32 = 2;

/// Gives the exit status. The VM's class path is that of the inputs.
pub fn run(t: &mut Thread, mut inputs: Inputs, baseline: Option<Baseline>, format: Format) -> i32 {
    let Ok(loader) = loaders::application(t) else { return COULD_NOT_CHECK };
    // Build tools list folders that they have had no reason to make. But a mistyped one must not rewrite a baseline.
    let updates = baseline.as_ref().is_some_and(|baseline| baseline.purpose == Purpose::Update);
    for name in &inputs.absent {
        if updates {
            inputs.unreadable.push(format!("{name}: it is on the class path, but does not exist"));
        } else {
            eprintln!("rjit: warning: {} is on the class path, but does not exist", printable(name));
        }
    }
    let (mut verdict, packages) = check_all(t, loader, inputs);
    for problem in &verdict.unreadable {
        eprintln!("rjit: cannot check {}", printable(problem));
    }
    if let Some(Err(problem)) = baseline.map(|baseline| verdict.hold_to(baseline)) {
        eprintln!("rjit: {}", printable(&problem));
        return COULD_NOT_CHECK;
    }
    verdict.group(|package| packages.contains(package));
    let text = match format {
        Format::Json => serde_json::to_string_pretty(&verdict).expect("it holds only strings and numbers"),
        Format::Text => verdict.text(),
    };
    match writeln!(std::io::stdout(), "{text}") {
        Ok(()) if verdict.unreadable.is_empty() => i32::from(!verdict.findings.is_empty()),
        _ => COULD_NOT_CHECK,
    }
}

/// Also gives the packages that are known to have classes.
fn check_all(t: &mut Thread, loader: &'static Loader, inputs: Inputs) -> (Verdict, BTreeSet<String>) {
    let Inputs { places, roles, findings, mut unreadable, .. } = inputs;
    let mut copies: BTreeMap<Vec<u8>, Vec<(&Place, Role)>> = BTreeMap::new();
    for (place, role) in places.iter().zip(roles) {
        for name in place.list_classes(|problem| unreadable.push(problem)) {
            if let (ClassPathEntry::Folder(_), Err(cause)) = (&place.entry, locale::check_name(&name)) {
                unreadable.push(format!("{}: {cause}", place.name));
                continue;
            }
            copies.entry(name).or_default().push((place, role));
        }
    }
    let mut packages: BTreeSet<String> = copies.keys().map(|name| dotted(Class::package_of(name))).collect();
    copies.retain(|_, copies| copies.iter().any(|&(_, role)| role == Role::Checked));
    let mut verdict = Verdict::new(copies.len(), findings, unreadable);
    let progress = ProgressBar::new(copies.len() as u64);
    for (name, copies) in progress.wrap_iter(copies.iter()) {
        let (place, role) = copies[0];
        let Some(bytes) = place.entry.find_class(name) else {
            let name = mutf8::to_string(name);
            verdict.unreadable.push(format!("{}: {name}.class is damaged or cannot be read", place.name));
            continue;
        };
        let before = verdict.findings.len();
        for (other, _) in copies[1..].iter().filter(|&&(_, own)| [role, own].contains(&Role::Checked)) {
            if other.entry.find_class(name).as_ref() != Some(&bytes) {
                verdict.findings.push(duplicate(name, &place.name, other));
            }
        }
        // A supplier's copy stands for a checked one only if they are the same.
        if role == Role::Supplier && verdict.findings.len() > before {
            continue;
        }
        let mut checker = Checker { places: &places, place, name, findings: &mut verdict.findings };
        t.scope(|t| {
            if let Err(throw) = checker.check(t, loader, bytes) {
                checker.findings.push(Finding::thrown(t, throw, name, place));
            }
        });
    }
    progress.finish_and_clear();
    // These are of the JDK, and of jars that a manifest has added.
    packages.extend(
        Owner::all_classes()
            .into_iter()
            .filter(|class| class.definition.is_some())
            .map(|class| dotted(class.package())),
    );
    (verdict, packages)
}

struct Checker<'a> {
    places: &'a [Place],
    place: &'a Place,
    name: &'a [u8],
    findings: &'a mut Vec<Finding>,
}

impl Checker<'_> {
    fn check(&mut self, t: &mut Thread, loader: &'static Loader, bytes: Cow<'static, [u8]>) -> Result<()> {
        let class = load::load(t, loader, self.name)?;
        let Some(definition) = class.definition.as_deref() else { return Ok(()) };
        let definition = if class.loader == loader {
            link(t, class)?;
            definition
        } else if definition.file.bytes == &*bytes {
            verification::check(t, class, &definition.file)?;
            definition
        } else {
            let Some(copy) = self.stand_in(class, bytes) else { return Ok(()) };
            verification::check(t, class, &copy.file)?;
            copy
        };
        let mut reported = Vec::new();
        for ((index, opcode), method) in references::uses(definition) {
            let Err(throw) = t.scope(|t| references::check(t, definition, CpIndex(index), opcode)) else { continue };
            let mut finding = t.scope(|t| Finding::thrown(t, throw, self.name, self.place));
            finding.used_in = Some(format!("{class}.{method}"));
            if let Some(member) = definition.file.pool.member(CpIndex(index)) {
                let holder = definition.file.pool.class_name(member.class).unwrap_or_default();
                finding.member = Some(format!("{}.{}", dotted(holder), mutf8::to_string(member.name)));
                finding.descriptor = Some(mutf8::to_string(member.descriptor));
                let named = definition.resolved.class(member.class);
                let shadowed =
                    named.and_then(|named| sources::shadowed(self.places, named, member.name, member.descriptor));
                finding.shadowed_source = shadowed.map(|(place, _)| place.name.clone());
            }
            if !reported.contains(&finding.message) {
                reported.push(finding.message.clone());
                self.findings.push(finding);
            }
        }
        Ok(())
    }

    /// The JDK has a class of this name, so ours is checked as if it were that one. Linking a JDK's image rewrites a
    /// few classes, which is why a module's own folder or jmod may differ from it.
    fn stand_in(&mut self, class: &'static Class, bytes: Cow<'static, [u8]>) -> Option<&'static Definition> {
        if self.place.entry.find_class(b"module-info").is_none() {
            self.findings.push(duplicate(self.name, &loaders::source(class), self.place));
            return None;
        }
        let bytes: &'static [u8] = bytes.into_owned().leak();
        let file = match sources::parse(bytes, jdk()) {
            Ok(file) => file,
            Err(error) => {
                self.findings.push(Finding::new(
                    format_error(&error),
                    class.to_string(),
                    &self.place.name,
                    error.message,
                ));
                return None;
            }
        };

        let copy = Definition {
            class,
            file,
            resolved: Default::default(),
            source: Source::Unknown,
            content: None,
            untransformed: None,
            next: Default::default(),
            bytes: bytes.into(),
        };
        Some(Box::leak(Box::new(copy)))
    }
}
