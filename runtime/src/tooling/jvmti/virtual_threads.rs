//! Following virtual threads from carrier to carrier. An agent may attach at any time, so that is done without one too.

use super::callbacks::{self, Argument};
use super::records::{self, Key, records};
use crate::library;
use crate::thread::Thread;
use crate::thread::notices::{OBSERVER, Topic};

#[inline]
fn obey_agents(t: &Thread) {
    if OBSERVER.get().is_some() {
        records::apply_own(t);
    }
}

/// Comes before a virtual thread is mounted or unmounted.
pub fn begin_switch(t: &mut Thread) {
    t.heed_agent();
    begin_switch_now(t);
}

/// As `begin_switch`, while the frames are on their way to the heap, where nobody could look at them.
pub fn begin_switch_now(t: &Thread) {
    t.begin_switch();
    obey_agents(t);
}

/// The current thread runs again, whether it is virtual or the carrier.
pub fn end_switch(t: &mut Thread) {
    end_switch_now(t);
    t.heed_agent();
}

/// As `end_switch`, while the frames are on their way from the heap. A suspended thread stops at its next poll.
pub fn end_switch_now(t: &Thread) {
    let mounted = t.mounted().filter(|&thread| Some(thread) != t.carrier());
    t.end_switch(mounted.map(|thread| thread.get(&library::thread::TID)));
    obey_agents(t);
}

pub fn defer_suspension(t: &mut Thread, defers: bool) {
    t.set_defers_suspension(defers);
    obey_agents(t);
    t.heed_agent();
}

fn post(t: &mut Thread, topic: Topic) {
    if topic.is_wanted() {
        callbacks::post(t, topic, &[Argument::Jni, Argument::Object(t.nullable(t.mounted()))]);
    }
}

pub fn started(t: &mut Thread) {
    end_switch(t);
    post(t, Topic::VirtualThreadStart);
}

pub fn ended(t: &mut Thread) {
    post(t, Topic::VirtualThreadEnd);
    begin_switch(t);
    if OBSERVER.get().is_some() {
        records().forget_thread(Key::of(t));
    }
}
