//! Ending frames before their time, and asking to hear of their ends.

use super::locals::is_assignable;
use super::threads;
use crate::classfile::{BasicType, descriptor};
use crate::code::{Instr, Kind, Stage};
use crate::jni::JObject;
use crate::library;
use crate::thread::debugged::{Demands, Exit};
use crate::thread::located::{Located, Place};
use crate::thread::{Stack, Thread, Value};
use crate::tooling::jvmti::abi::{Answer, Error, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Function, LIVE, function};
use crate::tooling::jvmti::records::{FramePop, Key, records};
use crate::tooling::jvmti::targets::{Target, View};
use crate::tooling::jvmti::{ids, watches};

pub static FUNCTIONS: &[Function] = &[
    function!(PopFrame = 80, LIVE, Can::POP_FRAME, |t, _, thread: JObject| {
        let target = Target::new(t, thread)?;
        target.require_still(t)?;
        target.inspect(t, |_, view| {
            require(calls_directly(view.frame(1)?, view.frame(0)?), Error::OpaqueFrame)?;
            stack_to_leave(&view)?.order_exit(Exit::Pop);
            Ok(())
        })
    }),
    function!(ForceEarlyReturnObject = 81, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject, value: JObject| {
        let value = value.map(|_| ids::object(t, value)).transpose()?;
        force_return(t, thread, BasicType::Reference, value.into())
    }),
    function!(ForceEarlyReturnInt = 82, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject, value: i32| {
        force_return(t, thread, BasicType::Int, value.into())
    }),
    function!(ForceEarlyReturnLong = 83, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject, value: i64| {
        force_return(t, thread, BasicType::Long, value.into())
    }),
    function!(ForceEarlyReturnFloat = 84, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject, value: f32| {
        force_return(t, thread, BasicType::Float, value.into())
    }),
    function!(ForceEarlyReturnDouble = 85, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject, value: f64| {
        force_return(t, thread, BasicType::Double, value.into())
    }),
    function!(ForceEarlyReturnVoid = 86, LIVE, Can::FORCE_EARLY_RETURN, |t, _, thread: JObject| {
        force_return(t, thread, BasicType::Void, Value::Bits(0))
    }),
    function!(StopThread = 7, LIVE, Can::SIGNAL_THREAD, |t, _, thread: JObject, exception: JObject| {
        let target = Target::new(t, thread)?;
        let exception = ids::instance(t, exception, &library::throwable::CLASS, Error::InvalidObject)?;
        let is_virtual = matches!(target.key, Key::Virtual(_));
        if is_virtual {
            target.require_still(t)?;
        }
        target.inspect(t, |t, view| {
            view.stack.ok_or(Error::OpaqueFrame)?.order_throw(t.obj(exception));
            Ok(())
        })?;
        // That ends a wait. The exception may have ended the thread already.
        if !is_virtual {
            _ = threads::interrupt(t, target);
        }
        Ok(())
    }),
    function!(NotifyFramePop = 20, LIVE, Can::FRAME_POP_EVENTS, |t, call, thread: JObject, depth: i32| {
        let target = Target::new(t, thread)?;
        target.require_still(t)?;
        let (height, method) = target.inspect(t, |_, view| {
            let (body, _) = view.frame(depth)?.position.ok_or(Error::OpaqueFrame)?;
            Ok((view.frames.len() - depth as usize, body.method))
        })?;
        let pop = FramePop { height, method: method.id() };
        require(!records().part_mut(target.key, call.env).frame_pops.contains(&pop), Error::Duplicate)?;
        records().part_mut(target.key, call.env).frame_pops.push(pop);
        records().publish_wanted();
        watches::refresh_method(t, method);
        Ok(())
    }),
    function!(ClearAllFramePops = 67, LIVE, Can::FRAME_POP_EVENTS, |t, call, thread: JObject| {
        let target = Target::new(t, thread)?;
        target.require_still(t)?;
        let cleared = std::mem::take(&mut records().part_mut(target.key, call.env).frame_pops);
        for version in
            cleared.iter().filter_map(|pop| ids::MethodId(pop.method.into()).resolve(t).ok()).collect::<Vec<_>>()
        {
            watches::refresh_method(t, version.method);
        }
        Ok(())
    }),
];

/// The stack whose innermost frame can be told to end.
fn stack_to_leave<'t>(view: &View<'t>) -> Answer<Stack<'t>> {
    let is_running = matches!(view.frame(0)?.place, Place::Interpreted { .. } | Place::Compiled { .. });
    let stack = view.stack.filter(|_| is_running && view.carried == 0).ok_or(Error::OpaqueFrame)?;
    require(!stack.demands().contains(Demands::EXIT), Error::Internal).map(|()| stack)
}

/// Only then can the call be repeated. The VM also runs Java code to link an instruction, or to make its exception.
fn calls_directly(caller: Located, callee: Located) -> bool {
    let Some((body, pc)) = caller.position else { return false };
    let Instr::Invoke { index, .. } = body.code().instrs[pc.index()] else { return false };
    let (named, method) = (body.definition.file.pool.member(index), callee.frame.method);
    !matches!(caller.place, Place::Interpreted { stage: Stage::Before, .. })
        && named.is_some_and(|named| (named.name, named.descriptor) == (method.name(), method.descriptor()))
}

fn force_return(t: &mut Thread<'static>, thread: JObject, ty: BasicType, value: Value<'static>) -> Answer {
    let target = Target::new(t, thread)?;
    target.require_still(t)?;
    target.inspect(t, |t, view| {
        let stack = stack_to_leave(&view)?;
        let method = view.frame(0)?.frame.method;
        let kind = |ty: BasicType| (ty != BasicType::Void).then(|| Kind::of(ty));
        let fits = |object| is_assignable(object, method.class, descriptor::result(method.descriptor()));
        require(kind(method.result) == kind(ty) && t.get(value.reference()).is_none_or(fits), Error::TypeMismatch)?;
        let narrowed =
            if let Value::Bits(bits) = value { Value::Bits(Value::from_c(method.result, bits)) } else { value };
        stack.order_exit(Exit::Return(t.keep(narrowed)));
        Ok(())
    })
}
