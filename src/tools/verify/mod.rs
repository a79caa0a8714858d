//! `rjit verify`: checks a class path without running it.
//!
//! It boots the VM with that class path and lets the real loaders, verifier and resolution do the work, so its verdict
//! is the one that a run would get. No class of the path is initialised.

mod inputs;
mod references;

pub use inputs::Inputs;

use super::sources::{self, Place};
use super::{dotted, inspect, loaders, printable};
use indicatif::ProgressBar;
use rjit_runtime::classfile::{CpIndex, FormatError, FormatErrorKind, mutf8};
use rjit_runtime::lifecycle::{link, load, verification};
use rjit_runtime::model::{Class, Definition, Loader, Source, known};
use rjit_runtime::thread::{Result, Thread, Throw};
use rjit_runtime::verify::faulty_method;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;

#[derive(Serialize)]
pub struct Finding {
    /// The simple name of the error that a run would throw, or `DuplicateClass`.
    kind: String,
    class: String,
    /// The member that does not resolve, or the method that does not verify, as `Class.member`.
    member: Option<String>,
    /// The method that has the reference.
    used_in: Option<String>,
    source: String,
    shadowed_source: Option<String>,
    message: String,
}

impl Finding {
    fn new(kind: &str, class: String, source: &str, message: String) -> Finding {
        Finding {
            kind: kind.into(),
            class,
            member: None,
            used_in: None,
            source: source.into(),
            shadowed_source: None,
            message,
        }
    }

    fn thrown(t: &mut Thread, throw: Throw, class: &[u8], place: &Place) -> Finding {
        let error = t.catch(throw);
        let (kind, message) =
            (t.class_of(error).to_string(), inspect::text(t.obj(error), "detailMessage").unwrap_or_default());
        let member = faulty_method(&message);
        Finding {
            member,
            ..Finding::new(kind.rsplit('.').next().unwrap_or_default(), dotted(class), &place.name, message)
        }
    }

    fn text(&self) -> String {
        let subject = self.used_in.as_ref().or(self.member.as_ref()).unwrap_or(&self.class);
        let mut lines = vec![format!("{}: {subject}: {}", self.source, self.kind)];
        lines.extend(
            self.member.as_ref().filter(|_| self.used_in.is_some()).map(|member| format!("    It uses {member}.")),
        );
        lines.extend(self.message.lines().map(|line| format!("    {line}")));
        let shadowed = self.shadowed_source.as_ref().filter(|_| self.member.is_some());
        lines.extend(shadowed.map(|source| format!("    A shadowed copy in {source} has the member.")));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

fn format_error(error: &FormatError) -> &'static str {
    match error.kind {
        FormatErrorKind::ClassFormat => "ClassFormatError",
        FormatErrorKind::UnsupportedClassVersion => "UnsupportedClassVersionError",
        FormatErrorKind::NoClassDefFound => "NoClassDefFoundError",
    }
}

#[derive(Serialize)]
struct Verdict {
    classes: usize,
    findings: Vec<Finding>,
    unreadable: Vec<String>,
}

/// Gives the exit status. The VM's class path is that of the inputs.
pub fn run(t: &mut Thread, Inputs { places, findings, unreadable }: Inputs, json: bool) -> i32 {
    let Ok(loader) = loaders::application(t) else { return 2 };
    let mut copies: BTreeMap<Vec<u8>, Vec<&Place>> = BTreeMap::new();
    places
        .iter()
        .for_each(|place| place.classes().into_iter().for_each(|name| copies.entry(name).or_default().push(place)));
    let (mut verdict, progress) =
        (Verdict { classes: copies.len(), findings, unreadable }, ProgressBar::new(copies.len() as u64));
    for (name, copies) in progress.wrap_iter(copies.iter()) {
        let Some(bytes) = copies[0].entry.find_class(name) else {
            verdict.unreadable.push(format!(
                "{}: {}.class is damaged or cannot be read",
                copies[0].name,
                mutf8::to_string(name)
            ));
            continue;
        };
        for other in copies[1..].iter().filter(|other| other.entry.find_class(name).as_ref() != Some(&bytes)) {
            verdict.findings.push(duplicate(name, &copies[0].name, other));
        }
        let mut checker = Checker { places: &places, place: copies[0], name, findings: &mut verdict.findings };
        t.scope(|t| {
            if let Err(throw) = checker.check(t, loader, bytes) {
                checker.findings.push(Finding::thrown(t, throw, name, copies[0]));
            }
        });
    }
    progress.finish_and_clear();
    verdict.unreadable.iter().for_each(|problem| eprintln!("rjit: cannot check {}", printable(problem)));
    let summary = format!("{} classes checked, {} findings", verdict.classes, verdict.findings.len());
    let text = match json {
        true => serde_json::to_string_pretty(&verdict).expect("it holds only strings and numbers"),
        false => verdict.findings.iter().map(Finding::text).chain([summary]).collect(),
    };
    match writeln!(std::io::stdout(), "{text}") {
        Ok(()) if verdict.unreadable.is_empty() => i32::from(!verdict.findings.is_empty()),
        _ => 2,
    }
}

fn duplicate(name: &[u8], source: &str, shadowed: &Place) -> Finding {
    let message = format!("This copy shadows a different one in {}.", shadowed.name);
    Finding {
        shadowed_source: Some(shadowed.name.clone()),
        ..Finding::new("DuplicateClass", dotted(name), source, message)
    }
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
            link(t, class).map(|()| definition)?
        } else if definition.file.bytes == &*bytes {
            verification::check(t, class, &definition.file).map(|()| definition)?
        } else {
            let Some(copy) = self.stand_in(class, bytes) else { return Ok(()) };
            verification::check(t, class, &copy.file).map(|()| copy)?
        };
        let mut reported = Vec::new();
        for ((index, opcode), method) in references::uses(definition) {
            let Err(throw) = t.scope(|t| references::check(t, definition, CpIndex(index), opcode)) else { continue };
            let mut finding = t.scope(|t| Finding::thrown(t, throw, self.name, self.place));
            finding.used_in = Some(format!("{class}.{method}"));
            if let Some(member) = definition.file.pool.member(CpIndex(index)) {
                let holder = definition.file.pool.class_name(member.class).unwrap_or_default();
                finding.member = Some(format!("{}.{}", dotted(holder), mutf8::to_string(member.name)));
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

    /// The JDK has a class of this name, so ours is checked as if it were that one. Linking a JDK's image rewrites a few
    /// classes, which is why a module's own folder or jmod may differ from it.
    fn stand_in(&mut self, class: &'static Class, bytes: Cow<'static, [u8]>) -> Option<&'static Definition> {
        if self.place.entry.find_class(b"module-info").is_none() {
            self.findings.push(duplicate(self.name, &loaders::source(class), self.place));
            return None;
        }
        let bytes: &'static [u8] = bytes.into_owned().leak();
        let refuse =
            |error: FormatError| Finding::new(format_error(&error), class.to_string(), &self.place.name, error.message);
        let file = sources::parse(bytes, known::jdk()).map_err(|error| self.findings.push(refuse(error))).ok()?;
        let (resolved, next) = Default::default();
        let copy = Definition {
            class,
            file,
            resolved,
            source: Source::Unknown,
            content: None,
            untransformed: None,
            next,
            bytes: bytes.into(),
        };
        Some(Box::leak(Box::new(copy)))
    }
}
