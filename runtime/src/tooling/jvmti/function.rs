//! Writing one of JVMTI's functions as a closure over its typed arguments.

use super::abi::{Answer, Error, Out, require};
use super::capabilities::Can;
use super::environment::{Environment, Phase};
use crate::arch::float_mode;
use crate::jni::JObject;
use crate::model::Obj;
use crate::thread::{Ref, Thread, ThreadState};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

/// The phases in which a function may be called.
pub type Phases = &'static [Phase];

pub const LOADING: Phases = &[Phase::OnLoad];
pub const LOADING_OR_LIVE: Phases = &[Phase::OnLoad, Phase::Live];
pub const STARTED: Phases = &[Phase::Start, Phase::Live];
pub const LIVE: Phases = &[Phase::Live];
pub const ALWAYS: Phases = &[Phase::OnLoad, Phase::Primordial, Phase::Start, Phase::Live, Phase::Dead];

pub struct Function {
    /// As the specification counts them, from 1.
    pub number: usize,
    pub address: *const (),
}

// SAFETY: it is the address of code.
unsafe impl Sync for Function {}

/// A call in progress. The locals that it makes are freed at its end, but for those that it exports.
pub struct Call {
    pub env: &'static Environment,
    exported: RefCell<FxHashSet<usize>>,
}

impl Call {
    /// A local for the agent. It is not made inside a scope.
    pub fn export(&self, t: &Thread<'static>, object: Option<Obj>) -> JObject {
        let local = t.reused_local(object?);
        self.exported.borrow_mut().insert(local.address());
        Some(local)
    }

    pub fn give(&self, t: &Thread<'static>, out: &Out<JObject>, object: Ref) -> Answer {
        out.set(self.export(t, t.get(object)))
    }

    pub fn give_all<'t>(
        &self,
        t: &Thread<'static>,
        count: &Out<i32>,
        out: &Out<*mut JObject>,
        objects: impl IntoIterator<Item = Obj<'t>>,
    ) -> Answer {
        out.set_all(count, &objects.into_iter().map(|object| self.export(t, Some(object))).collect::<Vec<_>>())
    }
}

pub fn admit(env: Option<&'static Environment>, phases: Phases, needs: Can) -> Answer<&'static Environment> {
    let env = env.filter(|env| !env.is_disposed.load(Relaxed)).ok_or(Error::InvalidEnvironment)?;
    require(phases.contains(&env.phase()), Error::WrongPhase)?;
    require(env.can(needs), Error::MustPossessCapability)?;
    Ok(env)
}

/// Enters the VM, with any exception of the thread's set aside.
pub fn enter(env: &'static Environment, action: &mut dyn FnMut(&mut Thread<'static>, &Call) -> Answer) -> Answer {
    let state = ThreadState::current().ok_or(Error::UnattachedThread)?;
    let call = Call { env, exported: RefCell::default() };
    let run = |t: &mut Thread<'static>| {
        let mark = t.handle_mark();
        let answer = t.with_exception_aside(|t| action(t, &call));
        // SAFETY: the action is over.
        unsafe { t.delete_locals_but(mark, |address| call.exported.borrow().contains(&address)) };
        answer
    };
    // SAFETY: it is the calling thread's.
    float_mode::called_from_c(|| unsafe { Thread::running_for_c(state, run) })
}

/// `plain!(Name = number, phases, capability, |env, arguments...| answer)`, for a function that does not enter the VM. Any
/// thread may call it, even while the world is stopped.
macro_rules! plain {
    ($name:ident = $number:literal, $phases:expr, $needs:expr, |$env:tt $(, $argument:ident: $type:ty)*| $body:expr) => {{
        use $crate::tooling::jvmti::{abi, environment::Environment, function};
        #[expect(non_snake_case, reason = "it is the specification's name")]
        extern "C" fn $name(env: Option<&'static Environment>, $($argument: $type),*) -> i32 {
            let run = |$env: &'static Environment| -> abi::Answer { $body };
            abi::code_of(function::admit(env, $phases, $needs).and_then(run))
        }
        function::Function { number: $number, address: $name as *const () }
    }};
}
pub(super) use plain;

/// `function!(Name = number, phases, capability, |t, call, arguments...| answer)`.
macro_rules! function {
    ($name:ident = $number:literal, $phases:expr, $needs:expr, |$t:tt, $call:tt $(, $argument:ident: $type:ty)*| $body:expr) => {
        $crate::tooling::jvmti::function::plain!($name = $number, $phases, $needs, |env $(, $argument: $type)*| {
            $crate::tooling::jvmti::function::enter(env, &mut |$t, $call| $body)
        })
    };
}
pub(super) use function;
