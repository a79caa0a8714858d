//! The findings that a project has accepted. Users keep the file and edit it, so every later release must read it.
//!
//! A line is `KIND CLASS [TARGET]`. It names no jar and no method of the class, so it outlasts an upgrade and a refactoring.

use super::finding::Finding;
use crate::tools::text::printable;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str};
use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const HEADING: &str = "\
# Findings that `rjit verify --baseline` accepts, as: KIND CLASS [MISSING CLASS OR MEMBER]
# A member without its descriptor stands for all of that name.
# A word that ends in * stands for all that start like it.
";
const BYTE_ORDER_MARK: char = '\u{feff}';
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'*');

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// The file may be absent, and is made to fit the findings.
    Update,
}

enum Pattern {
    Exactly(String),
    Prefix(String),
}

impl Pattern {
    fn parse(word: &str) -> Result<Pattern, String> {
        let name = word.strip_suffix('*').unwrap_or(word);
        if name.contains('*') {
            return Err(format!("{word} has a * that is not at its end"));
        }
        let text = percent_decode_str(name).decode_utf8_lossy().into_owned();
        Ok(if name == word { Pattern::Exactly(text) } else { Pattern::Prefix(text) })
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Exactly(name) => text == name,
            Pattern::Prefix(start) => text.starts_with(start),
        }
    }
}

struct Line {
    text: String,
    /// None for a comment or a blank line.
    patterns: Option<[Pattern; 3]>,
    is_used: bool,
}

impl Line {
    fn parse(text: &str) -> Result<Line, String> {
        let words: Vec<&str> = text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let is_kind =
            |word: &str| word == "DuplicateClass" || ["*", "Error", "Exception"].iter().any(|end| word.ends_with(end));
        let words = match words[..] {
            [] => return Ok(Line { text: text.into(), patterns: None, is_used: true }),
            [kind, ..] if !is_kind(kind) => {
                return Err(format!("{kind} is no kind of finding, such as NoSuchMethodError"));
            }
            [kind, class] => [kind, class, ""],
            [kind, class, target] => [kind, class, target],
            _ => return Err("it must have a kind, a class, and at most the missing class or member".into()),
        };
        let [kind, class, target] = words.map(Pattern::parse);
        Ok(Line { text: text.into(), patterns: Some([kind?, class?, target?]), is_used: false })
    }
}

fn words_of(finding: &Finding) -> [&str; 3] {
    let target = finding.missing_class.as_ref().or(finding.member.as_ref());
    [&finding.kind, &finding.class, target.map_or("", String::as_str)]
}

/// The last word with the member's descriptor, which tells overloads apart.
fn exact_target(finding: &Finding) -> String {
    let [.., target] = words_of(finding);
    match finding.descriptor.as_ref().filter(|_| finding.missing_class.is_none()) {
        Some(descriptor) if descriptor.starts_with('(') => format!("{target}{descriptor}"),
        Some(descriptor) => format!("{target}:{descriptor}"),
        None => target.into(),
    }
}

/// Letters stay as they are, so that the file can be read.
fn escaped(word: &str) -> String {
    let escape = |character: char| match character.is_ascii() || character.is_whitespace() || character.is_control() {
        true => percent_encoding::utf8_percent_encode(&character.to_string(), ESCAPED).to_string(),
        false => character.into(),
    };
    word.chars().map(escape).collect()
}

pub struct Baseline {
    pub path: PathBuf,
    pub purpose: Purpose,
    lines: Vec<Line>,
    line_end: &'static str,
}

impl Baseline {
    pub fn open(path: &Path, purpose: Purpose) -> Result<Baseline, String> {
        let refusal =
            |cause: String| printable(&format!("Error: cannot read the baseline {}: {cause}", path.display()));
        let text = match fs::read_to_string(path) {
            Ok(text) if !text.contains('\0') => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => match purpose {
                Purpose::Update => HEADING.into(),
                Purpose::Check => return Err(refusal("it does not exist. --update-baseline makes it".into())),
            },
            Err(error) if error.kind() != io::ErrorKind::InvalidData => return Err(refusal(error.to_string())),
            _ => return Err(refusal("it is not UTF-8 text. Save it as that".into())),
        };
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
        let numbered = text.split_terminator(['\n', '\r']).zip(1..);
        let lines =
            numbered.map(|(line, number)| Line::parse(line).map_err(|why| refusal(format!("line {number}: {why}"))));
        Ok(Baseline { path: path.into(), purpose, lines: lines.collect::<Result<_, _>>()?, line_end })
    }

    /// Whether a line has the finding. All that do are noted as used.
    pub fn accepts(&mut self, finding: &Finding) -> bool {
        let (words, exact) = (words_of(finding), exact_target(finding));
        let has_it = |[kind, class, target]: &[Pattern; 3]| {
            kind.matches(words[0]) && class.matches(words[1]) && (target.matches(words[2]) || target.matches(&exact))
        };
        let fitting = self.lines.iter_mut().filter(|line| line.patterns.as_ref().is_some_and(has_it));
        fitting.map(|line| line.is_used = true).count() > 0
    }

    /// The numbers of those that have accepted nothing.
    pub fn unused_lines(&self) -> Vec<usize> {
        (1..).zip(&self.lines).filter(|(_, line)| !line.is_used).map(|(number, _)| number).collect()
    }

    /// Keeps the comments and the lines that are used, and adds one for each of the findings. The file is replaced at once.
    pub fn update(&self, findings: &[Finding]) -> io::Result<()> {
        let line_of = |finding| {
            let [kind, class, _] = words_of(finding);
            [kind, class, &exact_target(finding)].map(escaped).join(" ").trim_end().to_owned()
        };
        let added: BTreeSet<String> = findings.iter().map(line_of).collect();
        let kept = self.lines.iter().filter(|line| line.is_used).map(|line| &line.text);
        let text: String = kept.chain(&added).flat_map(|line| [line, self.line_end]).collect();
        let path = self.path.canonicalize().or_else(|_| std::path::absolute(&self.path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Ok(earlier) = path.metadata() {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    }
}

#[test]
fn any_name_survives_being_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("baseline");
    let mut finding = Finding::new("VerifyError", "#Ö%41*".into(), "a.jar", String::new());
    finding.member = Some("A.has two\u{a0}spaces\n".into());
    Baseline::open(&path, Purpose::Update).unwrap().update(std::slice::from_ref(&finding)).unwrap();
    assert!(fs::read_to_string(&path).unwrap().ends_with("\nVerifyError %23Ö%2541%2A A.has%20two%C2%A0spaces%0A\n"));
    let mut baseline = Baseline::open(&path, Purpose::Check).unwrap();
    assert!(baseline.accepts(&finding));
    assert!(!baseline.accepts(&Finding { class: "#Ö%41 and more".into(), ..finding }));
}
