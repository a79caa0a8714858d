//! Remembering that a class file passed verification.
//!
//! The verdict depends on the file and on the answers that the hierarchy gave. A later run asks the same questions in
//! the same order, so it loads the same classes, and verifies afresh from the first answer that differs.

use crate::cache::{self, Key, Kind};
use crate::verify::{self, Hierarchy, Refusal, Subject, Unloadable};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
enum Answer<'a> {
    IsInterface(#[serde(borrow)] &'a Bytes, bool),
    IsSubclass(&'a Bytes, &'a Bytes, bool),
    Ancestry(&'a Bytes, Cow<'a, [Vec<u8>]>),
    IsForeignProtected([&'a Bytes; 3], bool),
}

impl Answer<'_> {
    fn still_holds(&self, hierarchy: &mut dyn Hierarchy) -> Result<bool, Unloadable> {
        Ok(match self {
            Answer::IsInterface(name, answer) => hierarchy.is_interface(name)? == *answer,
            Answer::IsSubclass(name, of, answer) => hierarchy.is_subclass(name, of)? == *answer,
            Answer::Ancestry(name, answer) => hierarchy.ancestry(name)? == **answer,
            Answer::IsForeignProtected([class, name, descriptor], answer) => {
                hierarchy.is_foreign_protected(class, name, descriptor) == *answer
            }
        })
    }
}

/// As [`verify::verify`], for a file with this `content`.
pub fn verify(subject: Subject, content: Option<Key>, hierarchy: &mut dyn Hierarchy) -> Result<(), Refusal> {
    let Some((entry, content)) = cache::program().zip(content) else { return verify::verify(subject, hierarchy) };
    let record = entry.get(Kind::Verification, content);
    if let Some(answers) = record.as_ref().and_then(|bytes| postcard::from_bytes::<Vec<&Bytes>>(bytes).ok()) {
        let holds =
            |bytes: &Bytes| postcard::from_bytes(bytes).map_or(Ok(false), |it: Answer| it.still_holds(hierarchy));
        if answers.into_iter().map(holds).find(|holds| !matches!(holds, Ok(true))).transpose()?.is_none() {
            entry.keep(Kind::Verification, content);
            return Ok(());
        }
    }
    let mut witness = Witness { hierarchy, answers: Vec::new(), seen: FxHashSet::default() };
    verify::verify(subject, &mut witness)?;
    entry.put(Kind::Verification, content, &witness.answers.iter().map(|it| Bytes::new(it)).collect::<Vec<_>>());
    Ok(())
}

/// Passes questions on, and notes each answer the first time that it is given.
struct Witness<'h> {
    hierarchy: &'h mut dyn Hierarchy,
    answers: Vec<Vec<u8>>,
    seen: FxHashSet<Vec<u8>>,
}

impl Witness<'_> {
    fn note(&mut self, answer: Answer) {
        let bytes = postcard::to_extend(&answer, Vec::with_capacity(128)).expect("an answer is plain data");
        if !self.seen.contains(&bytes) {
            self.seen.insert(bytes.clone());
            self.answers.push(bytes);
        }
    }
}

impl Hierarchy for Witness<'_> {
    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        let answer = self.hierarchy.is_interface(name)?;
        self.note(Answer::IsInterface(name.into(), answer));
        Ok(answer)
    }

    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> Result<bool, Unloadable> {
        let answer = self.hierarchy.is_subclass(name, of)?;
        self.note(Answer::IsSubclass(name.into(), of.into(), answer));
        Ok(answer)
    }

    fn ancestry(&mut self, name: &[u8]) -> Result<Vec<Vec<u8>>, Unloadable> {
        let answer = self.hierarchy.ancestry(name)?;
        self.note(Answer::Ancestry(name.into(), answer.as_slice().into()));
        Ok(answer)
    }

    fn is_foreign_protected(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool {
        let answer = self.hierarchy.is_foreign_protected(class, name, descriptor);
        self.note(Answer::IsForeignProtected([class, name, descriptor].map(Bytes::new), answer));
        answer
    }
}
