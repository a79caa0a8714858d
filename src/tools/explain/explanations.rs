//! The explanations given so far, and printing them.

use crate::tools::text::printable;
use parking_lot::Mutex;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(PartialEq)]
pub enum Audience {
    /// Explanations are printed as they arise, and kept.
    User,
    /// They are only kept.
    Report,
}

#[derive(Clone)]
pub struct Explanation {
    pub title: String,
    pub lines: Vec<String>,
}

static GIVEN: Mutex<Vec<Explanation>> = Mutex::new(Vec::new());

static ALOUD: AtomicBool = AtomicBool::new(false);

pub fn address_to(audience: Audience) {
    ALOUD.store(audience == Audience::User, Relaxed);
}

pub fn given() -> Vec<Explanation> {
    GIVEN.lock().clone()
}

/// Each title is explained once.
pub fn explain(title: String, lines: impl FnOnce() -> Vec<String>) {
    let mut given = GIVEN.lock();
    if given.iter().all(|earlier| earlier.title != title) {
        let explanation = given.push_mut(Explanation { title, lines: lines() });
        if ALOUD.load(Relaxed) {
            say(&explanation.title, &explanation.lines);
        }
    }
}

pub fn say(title: &str, lines: &[String]) {
    let lines: String = lines.iter().map(|line| format!("    {}\n", printable(line))).collect();
    _ = std::io::stderr().write_all(format!("rjit explains: {}\n{lines}", printable(title)).as_bytes());
}
