//! Reporting to debuggers what a frame does, and carrying out their orders.

use super::handlers::Opcode;
use super::machine::{Paused, Step, Stop};
use super::{calls, encode};
use crate::classes::resolve;
use crate::classfile::{BasicType, CpIndex, opcode};
use crate::code::{Analysis, Kind, Mark, Pc, Reg};
use crate::model::{Body, Method};
use crate::thread::debugged::{Demands, Exit};
use crate::thread::notices::Notice;
use crate::thread::{Kept, Result, Thread, Value, monitor};

/// The frame is saved with its operands.
pub fn at_mark(t: &mut Thread, m: Paused, mark: Mark) -> Result<()> {
    t.poll_if_requested();
    t.heed_agent();
    throw_if_ordered(t)?;
    if t.demands().contains(Demands::EXIT) {
        return Ok(());
    }
    let is_shown = !is_plumbing(m.body().method);
    let reports_calls = is_shown && t.demands().contains(Demands::CALLS);
    match mark {
        Mark::Entry if reports_calls => t.post(Notice::MethodEntry),
        Mark::Entry => {}
        Mark::Bytecode => {
            if is_shown && t.reports_steps() {
                t.post(Notice::SingleStep);
            }
            if m.low() != 0 && !t.demands().contains(Demands::EXIT) {
                t.post(Notice::Breakpoint);
            }
        }
        Mark::Field if m.low() != 0 => report_field(t, m.offset(1)),
        Mark::Field => {}
        Mark::Exit(result) if m.low() != 0 || reports_calls => {
            let result = result.map_or(Value::Bits(0), |register| value(t, m, register.0, m.body().method.result));
            t.post(Notice::MethodExit(Some(result)));
        }
        Mark::Exit(_) => {}
    }
    throw_if_ordered(t)
}

/// Code that the VM has spun in place of the library's method handles, which a debugger's filters would pass over.
fn is_plumbing(method: &Method) -> bool {
    let is_lambda = !method.class.interfaces.is_empty();
    method.class.flags.generated && (method.is_static() || !is_lambda)
}

/// A step goes into the initialiser of a class that is instantiated, and passes over all other linking.
pub fn steps_into_linking(t: &Thread, m: Paused) -> bool {
    t.reports_steps() && bytecode_at(m.body(), m.body().pc_of(m.op())) == Some(opcode::NEW)
}

fn throw_if_ordered(t: &Thread) -> Result<()> {
    t.take_ordered_exception().map_or(Ok(()), |exception| Err(t.throw_object(exception)))
}

fn value<'s>(t: &Thread<'s>, m: Paused, register: u16, ty: BasicType) -> Value<'s> {
    if ty == BasicType::Reference {
        Value::Ref(t.nullable(m.object(t, register)))
    } else {
        Value::Bits(m.get(register))
    }
}

fn bytecode_at(body: &Body, pc: Pc) -> Option<u8> {
    let code = body.method.member_in(body.definition).code(&body.definition.file.pool)?;
    code.bytecode.get(usize::from(body.bci(pc).0)).copied()
}

/// An access that is going to fail is not reported.
fn report_field(t: &mut Thread, m: Paused) {
    let (body, op) = (m.body(), m.op());
    let resolved = t.hiding_steps(|t| resolve::field(t, body.definition, CpIndex(op.c)));
    let Some(field) = t.ok_or_discard(resolved) else { return };
    let bytecode = bytecode_at(body, body.pc_of(op));
    let is_static = matches!(bytecode, Some(opcode::GETSTATIC | opcode::PUTSTATIC));
    let object = if is_static { None } else { t.nullable(m.object(t, op.b)) };
    if field.is_static() != is_static || !is_static && object.is_none() {
        return;
    }
    if matches!(bytecode, Some(opcode::GETSTATIC | opcode::GETFIELD)) {
        t.post(Notice::FieldAccess(field, object));
    } else {
        t.post(Notice::FieldModification(field, object, value(t, m, op.a, field.ty)));
    }
}

/// The handlers and throws that translation adds, to release locks, have the index of the first bytecode. A real one never
/// has, since the operand stack is empty there.
fn is_added(m: Paused) -> bool {
    m.body().bci(m.body().pc_of(m.op())).0 == 0
}

/// The thread's exception has come to this frame, which is saved.
pub fn arrived(t: &mut Thread, m: Paused) {
    if encode::opcode(m.op()) == Opcode::Throw && !is_added(m) {
        t.forget_reported_exception();
    }
    if let Some(exception) = t.take_ordered_exception() {
        t.set_exception(Some(exception));
    }
    t.report_exception();
}

/// The frame is at the handler.
pub fn caught(t: &mut Thread, m: Paused) {
    if is_added(m) {
        return;
    }
    t.forget_reported_exception();
    m.save_with_operands();
    t.scope(|t| {
        if let Some(exception) = t.nullable(t.exception()) {
            t.post(Notice::ExceptionCatch(exception));
        }
    });
}

/// Ends the frame, which is saved, as a debugger has ordered.
#[cold]
pub fn take_exit(t: &mut Thread, m: Paused) -> Step {
    let exit = t.take_exit().expect("an exit has been demanded");
    t.set_exception(None);
    t.scope(|t| match &exit {
        Exit::Pop => t.post(Notice::FrameDropped),
        Exit::Return(result) => t.post(Notice::MethodExit(Some(t.value_of(result)))),
    });
    // The frame ends once, whatever was ordered during that notice.
    t.take_exit();
    let (code, pc) = (m.body().code(), m.body().pc_of(m.op()));
    monitor::unwind(t, t.stack().lock_count().saturating_sub(code.locks_held(pc)));
    let caller = m.pop();
    if let Exit::Return(result) = exit {
        caller.set(caller.op().a, result.bits());
        return caller.offset(1).stop(Stop::Next);
    }
    let analysis = Analysis::new(&code);
    let argument = |(index, &kind): (u16, &Kind)| match analysis.kind_before(&code, pc, Reg(index)) {
        // The bytecode has put something else in its slot.
        now if now != Some(kind) => Kept::Bits(0),
        Some(Kind::Ref) => Kept::of_object(m.object(t, index)),
        _ => Kept::Bits(m.get(index)),
    };
    let arguments = (0..).zip(&code.arguments).map(argument).collect();
    caller.save();
    t.begin_repeat(arguments);
    caller.stop(Stop::Threw)
}

/// The frame is at the call whose callee has been popped. Its arguments are copies, which nothing else reads.
#[cold]
pub fn repeat_call(t: &mut Thread, m: Paused) -> Step {
    let registers = &m.body().parts.lists()[calls::site(m).list as usize..];
    for (register, argument) in registers.iter().zip(t.end_repeat()) {
        m.set(register.0, argument.bits());
    }
    m.save_with_operands();
    t.post(Notice::SingleStep);
    m.stop(Stop::Next)
}
