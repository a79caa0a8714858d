//! Suspending and resuming threads.

use crate::jni::JObject;
use crate::thread::Thread;
use crate::tooling::jvmti::abi::{self, Answer, Error, In, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::opening::OPENING;
use crate::tooling::jvmti::records::{self, records};
use crate::tooling::jvmti::targets::{self, Target};

const OF_VIRTUAL_THREADS: Can = Can::SUSPEND.union(Can::SUPPORT_VIRTUAL_THREADS);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Suspend,
    Resume,
}

pub static FUNCTIONS: &[Function] = &[
    function!(SuspendThread = 5, LIVE, Can::SUSPEND, |t, _, thread: JObject| change_each(
        t,
        &[thread],
        Change::Suspend
    )[0]),
    function!(ResumeThread = 6, LIVE, Can::SUSPEND, |t, _, thread: JObject| change_each(t, &[thread], Change::Resume)
        [0]),
    function!(SuspendThreadList = 92, LIVE, Can::SUSPEND, |t, _, count: i32, list: In<JObject>, results: Out<i32>| {
        results.fill(&codes(change_each(t, list.all(count)?, Change::Suspend)))
    }),
    function!(ResumeThreadList = 93, LIVE, Can::SUSPEND, |t, _, count: i32, list: In<JObject>, results: Out<i32>| {
        results.fill(&codes(change_each(t, list.all(count)?, Change::Resume)))
    }),
    function!(SuspendAllVirtualThreads = 118, LIVE, OF_VIRTUAL_THREADS, |t, _, count: i32, except: In<JObject>| {
        change_virtual(t, except.all(count)?, Change::Suspend)
    }),
    function!(ResumeAllVirtualThreads = 119, LIVE, OF_VIRTUAL_THREADS, |t, _, count: i32, except: In<JObject>| {
        change_virtual(t, except.all(count)?, Change::Resume)
    }),
];

fn codes(answers: Vec<Answer>) -> Vec<i32> {
    answers.into_iter().map(abi::code_of).collect()
}

fn change_each(t: &mut Thread<'static>, threads: &[JObject], change: Change) -> Vec<Answer> {
    carry_out(t, change, |t| {
        let note = |&thread: &JObject| {
            let key = Target::new(t, thread)?.key;
            let mut records = records();
            match (change, records.is_suspended(key)) {
                (Change::Suspend, true) => return Err(Error::ThreadSuspended),
                (Change::Resume, false) => return Err(Error::ThreadNotSuspended),
                _ => records.set_suspended(key, change == Change::Suspend),
            }
            Ok(())
        };
        threads.iter().map(note).collect()
    })
}

fn change_virtual(t: &mut Thread<'static>, except: &[JObject], change: Change) -> Answer {
    carry_out(t, change, |t| {
        let mut keys = Vec::new();
        for &thread in except {
            let thread = t.obj(targets::thread_object(t, thread)?);
            require(targets::is_virtual(thread), Error::InvalidThread)?;
            keys.extend(targets::key_of(thread));
        }
        records().set_virtual_threads_suspended(change == Change::Suspend, &keys);
        Ok(())
    })
}

/// Lets `note` change the records, and makes the threads obey. The current one stops last.
fn carry_out<T>(t: &mut Thread<'static>, change: Change, note: impl FnOnce(&Thread<'static>) -> T) -> T {
    let opening = (change == Change::Resume).then(|| t.lock_natively(&OPENING));
    let result = note(t);
    records::apply_all_suspensions(t);
    drop(opening);
    if change == Change::Suspend {
        records::await_rest(t);
        t.heed_agent();
    }
    result
}
