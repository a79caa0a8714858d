//! Choosing events and their callbacks.

use crate::classes::load::hooks::TRANSFORM;
use crate::heap::SAMPLING_INTERVAL;
use crate::installed;
use crate::jni::JObject;
use crate::model::Regime;
use crate::thread::Thread;
use crate::thread::notices::Topic;
use crate::tooling::jvmti::abi::{Answer, Error, In, require};
use crate::tooling::jvmti::capabilities::{Can, EVENTS, Reach};
use crate::tooling::jvmti::environment::{CALLBACKS, Environment};
use crate::tooling::jvmti::function::{Function, LIVE, LOADING_OR_LIVE, function, plain};
use crate::tooling::jvmti::records::{self, records};
use crate::tooling::jvmti::targets::Target;
use crate::tooling::jvmti::{class_files, collections};
use std::sync::atomic::Ordering::Relaxed;

const DISABLE: i32 = 0;
const ENABLE: i32 = 1;

pub static FUNCTIONS: &[Function] = &[
    function!(SetEventCallbacks = 122, LOADING_OR_LIVE, Can::NOTHING, |t, call, callbacks: In<usize>, size: i32| {
        require(size >= 0, Error::IllegalArgument)?;
        let given = callbacks.all((size as usize / size_of::<usize>()).min(CALLBACKS) as i32).unwrap_or_default();
        for (index, callback) in call.env.callbacks.iter().enumerate() {
            callback.store(given.get(index).copied().unwrap_or(0), Relaxed);
        }
        follow(t, if Regime::DEBUGGING.holds() { u64::MAX } else { 0 });
        Ok(())
    }),
    function!(
        SetEventNotificationMode = 2,
        LOADING_OR_LIVE,
        Can::NOTHING,
        |t, call, mode: i32, event: i32, thread: JObject| { set_mode(t, call.env, mode, event, thread) }
    ),
    plain!(GenerateEvents = 123, LIVE, Can::NOTHING, |_, event: i32| {
        require(event != Topic::CompiledMethodLoad as i32, Error::MustPossessCapability)?;
        // All of the VM's own code is in its executable.
        require(event == Topic::DynamicCodeGenerated as i32, Error::IllegalArgument)
    }),
    plain!(SetHeapSamplingInterval = 156, LOADING_OR_LIVE, Can::SAMPLED_OBJECT_ALLOC_EVENTS, |_, interval: i32| {
        SAMPLING_INTERVAL.store(u32::try_from(interval).map_err(|_| Error::IllegalArgument)?, Relaxed);
        Ok(())
    }),
];

fn set_mode(t: &mut Thread<'static>, env: &'static Environment, mode: i32, event: i32, thread: JObject) -> Answer {
    let target = thread.map(|_| Target::new(t, thread)).transpose()?;
    let &(topic, needs, reach) =
        EVENTS.iter().find(|(topic, ..)| *topic as i32 == event).ok_or(Error::InvalidEventType)?;
    require(
        matches!(mode, DISABLE | ENABLE) && (target.is_none() || reach == Reach::EachThread),
        Error::IllegalArgument,
    )?;
    require(mode == DISABLE || env.can(needs), Error::MustPossessCapability)?;
    if mode == DISABLE && topic == Topic::ObjectFree {
        collections::sweep(t);
    }
    if mode == ENABLE {
        prepare_for(t, topic);
    }
    let change = |bits: u64| if mode == ENABLE { bits | topic.bit() } else { bits & !topic.bit() };
    match target {
        None => _ = env.enabled.fetch_update(Relaxed, Relaxed, |bits| Some(change(bits))),
        Some(target) => {
            let mut records = records();
            let part = records.part_mut(target.key, env);
            part.enabled = change(part.enabled);
        }
    }
    follow(t, topic.bit());
    Ok(())
}

fn prepare_for(t: &mut Thread, topic: Topic) {
    match topic {
        Topic::Exception | Topic::ExceptionCatch => installed::impose(t, Regime::EXCEPTIONS),
        Topic::ClassFileLoadHook => {
            installed::impose(t, Regime::REDEFINITION);
            TRANSFORM.get_or_init(|| class_files::on_load);
        }
        _ => {}
    }
}

/// `changed` are the bits of the topics that the agent may want more or less than before.
fn follow(t: &mut Thread, changed: u64) {
    const OF_INTERPRETER: u64 = Topic::SingleStep.bit() | Topic::MethodEntry.bit() | Topic::MethodExit.bit();
    records().publish_wanted();
    if changed & OF_INTERPRETER != 0 {
        records::apply_all_demands(t);
    }
}
