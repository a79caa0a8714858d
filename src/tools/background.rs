//! Threads of the tools' own. Java code does not see them.

use rjit_runtime::model::known;
use rjit_runtime::thread::{Registered, Thread};
use std::io;
use std::thread::Builder;
use std::time::Duration;

/// Far enough for a thread to attach. The tools start before the VM does.
fn has_booted() -> bool {
    known::ESSENTIALS.get().is_some()
}

fn attached(action: impl FnOnce(&mut Thread)) {
    if let Ok(registered) = Registered::new(0, None) {
        let mut attached = registered.attach();
        attached.scope(action);
        attached.detach();
    }
}

pub fn every(period: Duration, mut action: impl FnMut(&mut Thread) + Send + 'static) {
    let started = Builder::new().spawn(move || {
        while !has_booted() {
            std::thread::sleep(period);
        }
        attached(|t| {
            loop {
                t.natively(|| std::thread::sleep(period));
                t.scope(&mut action);
            }
        })
    });
    warn_unless(started);
}

/// For a thread that is not running Java code.
pub fn once(action: impl FnOnce(&mut Thread) + Send) {
    if has_booted() {
        std::thread::scope(|scope| warn_unless(Builder::new().spawn_scoped(scope, || attached(action))));
    }
}

/// The program may have used up the threads that the system allows.
fn warn_unless<T>(started: io::Result<T>) {
    if let Err(error) = started {
        eprintln!("rjit: warning: a tool's findings are incomplete, since it cannot start a thread: {error}");
    }
}
