//! Leaving compiled code: the helper that turns an exit into interpreter frames.

use super::exits::{CallResult, Exit, ExitField, ExitFrame, ExitMode, Location, Tables};
use super::machine_code;
use super::vm::ExitReason;
use rjit_runtime::arch::{FramePointer, Outcome};
use rjit_runtime::code::Pc;
use rjit_runtime::interpreter::{self, Resumption};
use rjit_runtime::model::compiled::{self, CompiledCode};
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::model::{Body, Regime, Root};
use rjit_runtime::thread::debugged::Opened;
use rjit_runtime::thread::frozen::Resumed;
use rjit_runtime::thread::helper::{Helper, Operands};
use rjit_runtime::thread::located::MachineFrame;
use rjit_runtime::thread::{Handle, Kept, Result, Thread, Value, monitor};
use rjit_runtime::{heap, installed};

/// Takes the exit, the speculation, a value and a status.
pub static DEOPTIMISE: Helper = Helper { name: "DEOPTIMISE", function: deoptimise };

/// The code that has called a helper through a stub, and its tables.
pub fn caller(operands: Operands) -> (&'static CompiledCode, &'static Tables) {
    // SAFETY: the stub's frame is live. The code that calls it is not patched, since the stub takes the news.
    let return_address = unsafe { *operands.stub.return_address_slot() };
    let code = compiled::code_at(return_address).expect("compiled code called");
    (code, &machine_code::private(code).tables)
}

/// What a location holds, before the removed objects are made.
enum Found<'s> {
    Value(Value<'s>),
    /// An index into `Exit::objects`.
    Virtual(usize),
}

/// What a frame holds, with its removed objects made.
struct Contents<'s> {
    /// Those of all its methods, in the order of the exit.
    registers: Vec<Value<'s>>,
    /// The elided ones, each with the index of the method that holds it.
    locks: Vec<(Handle<'s>, u8)>,
}

/// # Safety
/// The frame is one of `code`, and has its values where the exit says.
unsafe fn read<'s>(t: &mut Thread<'s>, code: &CompiledCode, exit: &Exit, frame: FramePointer) -> Result<Contents<'s>> {
    let tables = &machine_code::private(code).tables;
    // Every reference moves to a handle before the first allocation.
    let read = |location: Location| match location {
        Location::Constant(bits) => Found::Value(Value::Bits(bits)),
        Location::Object(root) => {
            Found::Value(Value::Ref(t.nullable(Root::from_address(root as usize).and_then(|root| t.root(root)))))
        }
        Location::Virtual(index) => Found::Virtual(index as usize),
        // SAFETY: by the contract.
        Location::Frame { area, word, is_reference } => unsafe {
            let bits = *frame.0.byte_offset(tables.exits.areas[area as usize] as isize).add(word as usize) as u64;
            Found::Value(if is_reference { Value::Ref(t.local_from_bits(bits)) } else { Value::Bits(bits) })
        },
    };
    let registers: Vec<_> =
        exit.frames.iter().flat_map(|frame| &frame.registers).map(|&(_, location)| read(location)).collect();
    let fields: Vec<_> = exit.fields.iter().map(|field| read(field.value)).collect();
    let make = |&(class, length): &(u32, u8)| heap::new_from_reserve(t, tables.classes[class as usize], length);
    let (objects, rooms): (Vec<Handle>, Vec<heap::Room>) = exit.objects.iter().map(make).collect::<Result<_>>()?;
    if rooms.contains(&heap::Room::Reserve) {
        // This code would go on to take from the reserve, where the interpreter throws.
        installed::retire(code);
    }
    let made = |found: Found<'s>| match found {
        Found::Value(value) => value,
        Found::Virtual(index) => Value::from(objects[index]),
    };
    for (&ExitField { object, offset, ty, .. }, value) in exit.fields.iter().zip(fields) {
        // SAFETY: the value is fresh, and of the field's type.
        unsafe { t.obj(objects[object as usize]).variable_at(offset, ty).set_bits(made(value).bits(t)) };
    }
    let locks = exit.locks.iter().map(|&(object, holder)| (objects[object as usize], holder)).collect();
    Ok(Contents { registers: registers.into_iter().map(made).collect(), locks })
}

/// # Safety
/// The frame's thread does not go on meanwhile.
pub unsafe fn open(
    t: &mut Thread,
    MachineFrame { code, return_address, pointer }: MachineFrame,
) -> Result<Option<Opened>> {
    let tables = &machine_code::private(code).tables;
    let offset = (return_address - code.range.start) as u32;
    let Some(&(_, view)) = tables.views.iter().find(|(at, _)| *at == offset) else { return Ok(None) };
    let view = tables.exit(view as usize);
    // SAFETY: by the contract, the frame is in the call that the view describes.
    let Contents { registers, locks } = unsafe { read(t, code, &view, pointer) }?;
    let mut registers = registers.into_iter().map(|value| t.keep(value));
    let frames = view.frames.iter().map(|frame| frame.names().zip(&mut registers).collect()).collect();
    let locks = locks.into_iter().map(|(object, holder)| (t.keep(object.into()), holder)).collect();
    Ok(Some(Opened { frames, locks }))
}

/// A view has the state of the exit that follows its call, and so the same registers.
fn contents_of<'s>(t: &Thread<'s>, Opened { frames, locks }: Opened) -> Contents<'s> {
    let lock = |(object, holder): &(Kept, u8)| Some((t.value_of(object).reference()?, *holder));
    let registers = frames.iter().flatten().map(|(_, kept)| t.value_of(kept)).collect();
    Contents { registers, locks: locks.iter().filter_map(lock).collect() }
}

fn deoptimise(t: &mut Thread, operands: Operands) -> Result<Outcome> {
    let (code, tables) = caller(operands);
    // SAFETY: the stub's frame is live.
    let frame = unsafe { operands.stub.caller() };
    let exit = tables.exit(operands.int(0) as usize);
    let after_call = matches!(exit.mode, ExitMode::AfterCall(_));
    let threw = after_call && operands.bits(3) & Outcome::THREW != 0;
    if let Some((body, pc, reason)) = tables.speculation(operands.int(1) as u32 as usize)
        && (threw || !after_call)
    {
        blame(code, code.bodies[body as usize], pc, reason);
    }

    let handles = t.handle_mark();
    let value = match exit.mode {
        _ if threw && t.is_repeating() => Value::NULL,
        _ if threw => t.catch(t.thrown()).into(),
        // SAFETY: those exits pass a reference, and no safepoint has passed.
        ExitMode::Throw | ExitMode::AfterCall(CallResult::Reference) => Value::Ref(unsafe { operands.reference(t, 2) }),
        _ => Value::Bits(operands.bits(2)),
    };
    let opened = if code.regime.contains(Regime::DEBUGGING) { t.take_opened(frame) } else { None };
    let Contents { registers, locks } = match opened {
        Some(opened) => contents_of(t, opened),
        // SAFETY: the exit's block has filled the words, but for the references' homes.
        None => unsafe { read(t, code, &exit, frame) }.inspect_err(|_| abandon(t, code, &exit))?,
    };
    let mut registers = registers.into_iter().map(|value| value.bits(t));
    let resumed = |frame: &ExitFrame| Resumed {
        body: code.bodies[frame.body as usize],
        pc: frame.pc,
        values: frame.names().zip(&mut registers).collect(),
    };
    let frames: Vec<Resumed> = exit.frames.iter().map(resumed).collect();
    monitor::enter_elided(t, &frames, locks.into_iter().map(|(object, holder)| (t.obj(object), holder)));
    if t.is_freezing() {
        for Resumed { body, pc, values } in frames.iter().rev() {
            let value = |wanted| values.iter().find(|(at, _)| *at == wanted).map_or(0, |(_, bits)| *bits);
            // SAFETY: those are the frame's live registers.
            unsafe { t.freeze_frame(body, *pc, value) };
        }
        return Err(t.thrown());
    }
    let how = match exit.mode {
        ExitMode::Execute => Resumption::Execute,
        ExitMode::AfterCall(CallResult::Void) if !threw => Resumption::Completed(None),
        ExitMode::AfterCall(_) if !threw => Resumption::Completed(Some(value.bits(t))),
        _ => {
            t.set_exception(t.get(value.reference()));
            Resumption::Threw
        }
    };
    // The frames may run for long, and must not find their dead values kept alive.
    // SAFETY: the frames have taken their values from the handles.
    unsafe { t.release_handles(handles) };
    Ok(if code.osr.is_some() { interpreter::rebuild(t, &frames, how) } else { interpreter::resume(t, &frames, how) })
}

/// Ends frames whose removed objects cannot be made. Their handlers do not run, so their locks are released here.
fn abandon(t: &Thread, code: &CompiledCode, exit: &Exit) {
    installed::retire(code);
    let held = |frame: &ExitFrame| code.bodies[frame.body as usize].code().locks_held(frame.pc);
    let taken = exit.frames.iter().map(held).sum::<usize>().saturating_sub(exit.locks.len());
    monitor::unwind(t, t.stack().lock_count().saturating_sub(taken));
}

/// Gives the code up, and notes the speculation that has failed.
pub fn blame(code: &CompiledCode, body: &'static Body, pc: Pc, reason: ExitReason) {
    let reason = if reason == ExitReason::NullPointer { ExitReason::NullCheck } else { reason };
    if reason != ExitReason::Rare && installed::retire(code) {
        body.notes.lock().failed_speculations.push((pc, reason as u8));
        if event::listening() {
            let reason = format!("{reason:?}");
            event::emit(|| Event::Deoptimised {
                method: code.body.method,
                at: body.method,
                bci: body.bci(pc),
                reason: &reason,
            });
        }
    }
}
