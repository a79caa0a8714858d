//! The agents of this run, and their transformers.

use super::manifest::Manifest;
use crate::library::errors;
use crate::model::Root;
use crate::thread::{Result, Thread};
use parking_lot::Mutex;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// An agent has two lists of transformers.
#[derive(Clone, Copy, PartialEq)]
pub enum Transformers {
    Ordinary,
    Retransforming,
}

pub struct Agent {
    pub(super) jar: PathBuf,
    pub(super) options: Option<OsString>,
    pub(super) manifest: Manifest,
    /// Present once the agent has been started.
    pub(super) instrumentation: OnceLock<Root>,
    /// By `Transformers`.
    pub(super) has_transformers: [AtomicBool; 2],
    /// The ids of the threads that are inside its transformers.
    pub(super) transforming: Mutex<Vec<u64>>,
}

pub(super) static AGENTS: OnceLock<Vec<Agent>> = OnceLock::new();

pub(super) fn all() -> &'static [Agent] {
    AGENTS.get().map_or(&[], Vec::as_slice)
}

impl Agent {
    /// By the number that its `Instrumentation` hands to the natives.
    pub fn numbered(t: &Thread, number: i64) -> Result<&'static Agent> {
        all().get(number as usize).ok_or_else(|| t.throw(&errors::INTERNAL_ERROR, "there is no such agent"))
    }

    pub fn can_retransform(&self) -> bool {
        self.manifest.can_retransform
    }

    pub fn set_has_transformers(&self, kind: Transformers, has: bool) {
        self.has_transformers[kind as usize].store(has, Relaxed);
    }
}
