//! Threads of the tools' own, which may stop the world. Java code does not see them.

use rjit_runtime::model::known;
use rjit_runtime::thread::{Thread, ThreadState};
use std::time::Duration;

fn attached(action: impl FnOnce(&mut Thread)) {
    if let Ok(state) = ThreadState::register(0, None) {
        let mut t = Thread::attach(state);
        action(&mut t);
        t.detach();
    }
}

pub fn every(period: Duration, mut action: impl FnMut(&mut Thread) + Send + 'static) {
    std::thread::spawn(move || {
        attached(|t| {
            loop {
                t.natively(|| std::thread::sleep(period));
                if known::ESSENTIALS.get().is_some() {
                    t.scope(&mut action);
                }
            }
        })
    });
}

/// For a thread that is not running Java code.
pub fn once(action: impl FnOnce(&mut Thread) + Send) {
    std::thread::scope(|scope| _ = scope.spawn(|| attached(action)));
}
