//! Calling an agent's C code.

use super::environment::{Environment, Phase};
use super::records::{Key, records};
use crate::arch::float_mode::{self, Callee};
use crate::thread::notices::Topic;
use crate::thread::{Ref, Thread, Value};

/// As many as `ClassFileLoadHook` has.
const MOST_ARGUMENTS: usize = 10;

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Word(u64),
    /// Each callback gets a local of its own, which it may delete.
    Object(Ref<'a>),
    /// The `JNIEnv`.
    Jni,
}

impl<'a> From<Value<'a>> for Argument<'a> {
    fn from(value: Value<'a>) -> Argument<'a> {
        match value {
            Value::Bits(bits) => Argument::Word(bits),
            Value::Ref(object) => Argument::Object(object),
        }
    }
}

impl Argument<'_> {
    pub fn address_of<T>(pointer: *const T) -> Argument<'static> {
        Argument::Word(pointer as u64)
    }
}

/// Calls a function whose arguments all travel as integers, as those of every callback do. `jvalue` is one of them.
///
/// # Safety
/// The function takes the environment, and then the first of these words.
unsafe fn invoke(function: usize, environment: &Environment, words: &[u64]) {
    type Callback = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64);
    let mut all = [environment.address() as u64; MOST_ARGUMENTS];
    all[1..=words.len()].copy_from_slice(words);
    let [a, b, c, d, e, f, g, h, i, j] = all;
    // SAFETY: by the contract. On both CPUs the caller removes the arguments, so a function ignores those that it lacks.
    let call = || unsafe { std::mem::transmute::<usize, Callback>(function)(a, b, c, d, e, f, g, h, i, j) };
    float_mode::call_c(Callee::Program, call);
}

/// The agent may use JNI and block. An exception that it leaves is dropped.
///
/// # Safety
/// The function takes the environment, and then these arguments.
pub unsafe fn call(t: &mut Thread, function: usize, environment: &Environment, arguments: &[Argument]) {
    t.scope(|t| {
        let word = |argument: &Argument| match *argument {
            Argument::Word(word) => word,
            Argument::Object(object) => t.nullable(t.get(object)).map_or(0, |local| local.address() as u64),
            Argument::Jni if environment.phase() == Phase::Primordial => 0,
            Argument::Jni => std::ptr::from_ref(t.state()) as u64,
        };
        let words: smallvec::SmallVec<[u64; MOST_ARGUMENTS]> = arguments.iter().map(word).collect();
        t.with_exception_aside(|t| {
            // SAFETY: by the contract.
            t.c_frame(|t| t.at_rest(|| unsafe { invoke(function, environment, &words) }));
            t.discard(t.thrown());
        });
    });
}

fn is_in_phase(environment: &Environment, topic: Topic) -> bool {
    use Topic::*;
    match environment.phase() {
        Phase::Live => true,
        Phase::Start => matches!(
            topic,
            VmStart | ThreadStart | ThreadEnd | ClassFileLoadHook | ClassLoad | ClassPrepare | NativeMethodBind
        ),
        Phase::Primordial => matches!(topic, ClassFileLoadHook | NativeMethodBind),
        _ => false,
    }
}

/// The agent's callback, if it wants the event of this thread now.
pub fn wanted_by(t: &Thread, environment: &Environment, topic: Topic) -> Option<usize> {
    let is_wanted = || is_in_phase(environment, topic) && records().is_enabled(Key::of(t), environment, topic);
    environment.callback(topic).filter(|_| is_wanted())
}

/// `arguments` are those that the specification gives the event, after the environment.
pub fn post_to(t: &mut Thread, environment: &Environment, topic: Topic, arguments: &[Argument]) {
    if let Some(callback) = wanted_by(t, environment, topic) {
        // SAFETY: the agent has given the function for this event.
        unsafe { call(t, callback, environment, arguments) };
    }
}

pub fn post(t: &mut Thread, topic: Topic, arguments: &[Argument]) {
    Environment::all().into_iter().for_each(|environment| post_to(t, environment, topic, arguments));
}

/// For an event without arguments that comes while the world is stopped, when an agent may not enter the VM.
pub fn post_in_pause(topic: Topic) {
    let is_wanted =
        |environment: &&Environment| is_in_phase(environment, topic) && environment.wanted(0) & topic.bit() != 0;
    for environment in Environment::all().into_iter().filter(is_wanted) {
        if let Some(callback) = environment.callback(topic) {
            // SAFETY: the agent has given the function for this event.
            unsafe { invoke(callback, environment, &[]) };
        }
    }
}
