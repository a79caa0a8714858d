//! One fault that `verify` has found, and its text.

use crate::tools::inspect;
use crate::tools::sources::Place;
use crate::tools::text::{dotted, printable};
use rjit_runtime::classfile::{FormatError, FormatErrorKind};
use rjit_runtime::thread::{Thread, Throw};
use rjit_runtime::verify::faulty_method;
use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    /// The simple name of the error that a run would throw, or `DuplicateClass`.
    pub kind: String,
    pub class: String,
    /// The member that does not resolve, or the method that does not verify, as `Class.member`.
    pub member: Option<String>,
    /// The method that has the reference.
    pub used_in: Option<String>,
    pub source: String,
    pub shadowed_source: Option<String>,
    pub message: String,
}

impl Finding {
    pub fn new(kind: &str, class: String, source: &str, message: String) -> Finding {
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

    pub fn thrown(t: &mut Thread, throw: Throw, class: &[u8], place: &Place) -> Finding {
        let error = t.catch(throw);
        let kind = t.class_of(error).to_string();
        let message = inspect::message(t.obj(error)).unwrap_or_default();
        let member = faulty_method(&message);
        Finding {
            member,
            ..Finding::new(kind.rsplit('.').next().unwrap_or_default(), dotted(class), &place.name, message)
        }
    }

    pub fn text(&self) -> String {
        let subject = self.used_in.as_ref().or(self.member.as_ref()).unwrap_or(&self.class);
        let mut lines = vec![format!("{}: {subject}: {}", self.source, self.kind)];
        if let Some(member) = &self.member
            && self.used_in.is_some()
        {
            lines.push(format!("    It uses {member}."));
        }
        lines.extend(self.message.lines().map(|line| format!("    {line}")));
        if let Some(source) = &self.shadowed_source
            && self.member.is_some()
        {
            lines.push(format!("    A shadowed copy in {source} has the member."));
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

pub fn format_error(error: &FormatError) -> &'static str {
    match error.kind {
        FormatErrorKind::ClassFormat => "ClassFormatError",
        FormatErrorKind::UnsupportedClassVersion => "UnsupportedClassVersionError",
        FormatErrorKind::NoClassDefFound => "NoClassDefFoundError",
    }
}

pub fn duplicate(name: &[u8], source: &str, shadowed: &Place) -> Finding {
    let message = format!("This copy shadows a different one in {}.", shadowed.name);
    Finding {
        shadowed_source: Some(shadowed.name.clone()),
        ..Finding::new("DuplicateClass", dotted(name), source, message)
    }
}
