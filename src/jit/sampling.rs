//! Finding the code that stays hot. The policy asks the running threads to poll now and then, and each poll notes where
//! its thread was. Compiled code thus counts nothing.

use super::machine_code::{self, Tier};
use parking_lot::Mutex;
use rjit_runtime::arch::Outcome;
use rjit_runtime::model::Body;
use rjit_runtime::model::compiled::{self, CompiledCode};
use rjit_runtime::thread::Thread;
use rjit_runtime::thread::helper::Helper;
use std::sync::atomic::Ordering::Relaxed;

/// Code is hot once it has taken about as long as compiling it twice more will: so many samples, and one for each of these
/// bytes.
const FEWEST_SAMPLES: usize = 3;
const BYTES_FOR_A_SAMPLE: usize = 2048;

/// The methods whose first code has become hot. Only running threads lock it.
pub static HOT: Mutex<Vec<&'static Body>> = Mutex::new(Vec::new());

/// Asks each thread that runs Java code for a sample, and tells whether any does.
pub fn request(t: &mut Thread) -> bool {
    t.with_threads(|threads| {
        let mut has_any = false;
        for thread in threads.iter().filter(|thread| thread.is_java_thread() && thread.is_running()) {
            thread.request_poll();
            has_any = true;
        }
        has_any
    })
}

/// A thread has been found in the code.
pub fn count(code: &'static CompiledCode) {
    let private = machine_code::private(code);
    let needed = FEWEST_SAMPLES + code.range.len() / BYTES_FOR_A_SAMPLE;
    if matches!(private.tier, Tier::First) && private.samples.fetch_add(1, Relaxed) as usize + 1 == needed {
        HOT.lock().push(code.body);
    }
}

/// Code that has met a fault goes on in the interpreter, whose next call throws. So does a loop whose survey has ended.
pub static POLL: Helper = Helper {
    name: "POLL",
    function: |t, operands| {
        // SAFETY: the stub's frame is live.
        let code = compiled::code_at(unsafe { *operands.stub.return_address_slot() }).inspect(|code| count(code));
        let has_ended = |code: &CompiledCode| {
            matches!(machine_code::private(code).tier, Tier::Surveying(_)) && code.retired.load(Relaxed)
        };
        let counts_in_vain = code.is_some_and(has_ended);
        t.poll();
        t.heed_agent();
        let must_leave = counts_in_vain || t.has_access_fault() || t.must_interpret();
        Ok(Outcome { value: 0, status: if must_leave { Outcome::INVALIDATED } else { 0 } })
    },
};
