//! One fault that `verify` has found, and its text.

use crate::tools::inspect;
use crate::tools::sources::Place;
use crate::tools::text::dotted;
use rjit_runtime::classfile::{FormatError, FormatErrorKind, descriptor};
use rjit_runtime::library::errors;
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
    /// That of the member.
    pub descriptor: Option<String>,
    /// The method that has the reference.
    pub used_in: Option<String>,
    /// The class that no loader finds.
    pub missing_class: Option<String>,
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
            descriptor: None,
            used_in: None,
            missing_class: None,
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
        // The other messages of this error are sentences.
        let is_missing = t.class_of(error).is(&errors::NO_CLASS_DEF_FOUND) && !message.contains(' ');
        let element = descriptor::class_name(message.trim_start_matches('[').as_bytes());
        let missing_class = is_missing.then(|| element.map_or(message.replace('/', "."), dotted));
        Finding {
            descriptor: member.as_ref().and_then(|_| faulty_descriptor(&message)),
            member,
            missing_class,
            ..Finding::new(kind.rsplit('.').next().unwrap_or_default(), dotted(class), &place.name, message)
        }
    }

    pub fn lines(&self) -> Vec<String> {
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
        lines
    }
}

/// Of the method that a `VerifyError` names, in the words of either verifier.
fn faulty_descriptor(message: &str) -> Option<String> {
    let (_, rest) = message.split_once("Location:").or(message.split_once(" signature: "))?;
    let (parameters, result) = rest.split_once('(')?.1.split_once(')')?;
    Some(format!("({parameters}){}", result.split([')', ' ', '\n']).next()?))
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
