//! Making environments, and taking the VM through its phases.

use super::callbacks::{self, Argument};
use super::environment::{Environment, Phase};
use super::host::{HOST, Host};
use super::observer::Observer;
use super::records::records;
use super::{collections, functions};
use crate::jni::invocation::NEW_TOOL_ENVIRONMENT;
use crate::library::jdk;
use crate::model::event;
use crate::thread::Thread;
use crate::thread::notices::{Notice, OBSERVER, Topic};

/// Any C code may ask for an environment from now on.
pub fn install(host: Host) {
    HOST.get_or_init(|| host);
    NEW_TOOL_ENVIRONMENT.get_or_init(|| new_environment);
}

/// Comes before an agent is called, whether or not it asks for an environment.
pub fn expect_agent() {
    OBSERVER.get_or_init(|| {
        event::subscribe(collections::listen);
        &Observer
    });
    records().publish_wanted();
}

fn new_environment(version: i32) -> Option<usize> {
    let parts = |version: i32| (version >> 16 & 0xfff, version >> 8 & 0xff);
    let is_known = matches!(parts(version), (1, 0..=2) | (9 | 11 | 13.., 0));
    (is_known && parts(version) <= parts(jdk().jvmti_version)).then(|| {
        expect_agent();
        Environment::new(functions::table()).address()
    })
}

/// `Agent_OnLoad` is called from now on.
pub fn begin_loading() {
    Phase::OnLoad.begin();
}

pub fn end_loading() {
    Phase::Primordial.begin();
}

fn post_start(t: &mut Thread, is_chosen: fn(&Environment) -> bool) {
    for environment in Environment::all().into_iter().filter(|environment| is_chosen(environment)) {
        callbacks::post_to(t, environment, Topic::VmStart, &[Argument::Jni]);
    }
}

/// JNI works, and the main thread has its object.
pub fn announce_early_start(t: &mut Thread) {
    Phase::EarlyStart.begin();
    post_start(t, Environment::starts_early);
}

/// The modules are there.
pub fn announce_start(t: &mut Thread) {
    Phase::Start.begin();
    post_start(t, |environment| !environment.starts_early());
}

pub fn announce_init(t: &mut Thread) {
    Phase::Live.begin();
    callbacks::post(t, Topic::VmInit, &[Argument::Jni, Argument::Object(t.nullable(t.mounted()))]);
    t.post(Notice::ThreadStart);
}
