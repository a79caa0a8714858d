//! Leaving compiled code: the tables that describe an exit, and the helper that turns one into interpreter frames.

use super::ir::Belief;
use super::vm::{Position, Reason, Site};
use rjit_runtime::arch::Outcome;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{Pc, Reg};
use rjit_runtime::heap;
use rjit_runtime::interpreter::{self, Resumption};
use rjit_runtime::model::compiled::{self, CompiledCode};
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::model::{Body, Class, Offset, Root};
use rjit_runtime::thread::continuation::Resumed;
use rjit_runtime::thread::helper::{Helper, Operands};
use rjit_runtime::thread::{Handle, Result, Thread, Value, installed};
use serde::{Deserialize, Serialize};

/// Where an exit finds a value.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Location {
    Constant(u64),
    /// The address of a root.
    Object(u32),
    /// A word in one of the frame's two areas.
    Frame {
        area: u8,
        word: u32,
        is_reference: bool,
    },
    /// An index into `Exit::objects`.
    Virtual(u32),
}

/// What the exit's operands mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    Execute,
    /// The value is an exception.
    Throw,
    /// The value and status are those of the instruction's call. The result is a reference if true.
    AfterCall(Option<bool>),
}

#[derive(Serialize, Deserialize)]
pub struct ExitFrame {
    /// An index into `Tables::bodies`.
    pub body: u32,
    pub pc: Pc,
    pub registers: Box<[(Reg, Location)]>,
}

#[derive(Serialize, Deserialize)]
pub struct ExitField {
    /// An index into `Exit::objects`.
    pub object: u32,
    pub offset: Offset,
    pub ty: BasicType,
    pub value: Location,
}

#[derive(Serialize, Deserialize)]
pub struct Exit {
    pub mode: Mode,
    /// Outermost first.
    pub frames: Box<[ExitFrame]>,
    /// The objects whose allocation was removed, by their indexes in `Tables::classes`, and their fields.
    pub objects: Box<[u32]>,
    pub fields: Box<[ExitField]>,
}

/// Plain data, which means the same in a later run. Few exits are ever taken, so they are kept encoded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exits {
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
    /// Each names its body by an index into `Tables::bodies`.
    sites: Vec<(u32, Pc, Reason)>,
    /// The offsets of the frame's areas from its frame pointer.
    pub areas: [i32; 2],
}

#[derive(Default)]
pub struct Tables {
    pub exits: Exits,
    pub bodies: Vec<&'static Body>,
    pub classes: Vec<&'static Class>,
    /// What the code tests under `--check-beliefs`.
    pub beliefs: Vec<(Position, Belief)>,
    /// Frees the machine code when dropped.
    pub memory: Option<super::lower::CodeBlock>,
}

/// The index of `item`, which is added if it is new.
pub fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    if let Some(index) = table.iter().rposition(|known| *known == item) {
        return index as u32;
    }
    table.push(item);
    table.len() as u32 - 1
}

impl Tables {
    /// Gives the operand that names the exit.
    pub fn add_exit(&mut self, exit: &Exit) -> i64 {
        let start = self.exits.encoded.len();
        self.exits.encoded =
            postcard::to_extend(exit, std::mem::take(&mut self.exits.encoded)).expect("it is plain data");
        start as i64
    }

    /// Gives the operand that names the site.
    pub fn add_site(&mut self, Site { position, reason }: Site) -> i64 {
        self.exits.sites.push((intern(&mut self.bodies, position.body.in_vm()), position.pc, reason));
        self.exits.sites.len() as i64 - 1
    }
}

/// An operand for an exit that blames no speculation.
pub const NO_SITE: i64 = 0xffff_ffff;

/// Takes the exit, the site, a value and a status.
pub static DEOPTIMISE: Helper = Helper { name: "DEOPTIMISE", function: deoptimise };

/// The code that has called a helper through a stub, and its tables.
pub fn caller(operands: Operands) -> (&'static CompiledCode, &'static Tables) {
    // SAFETY: the stub's frame is live. The code that calls it is not patched, since the stub takes the news.
    let return_address = unsafe { *operands.stub.return_address_slot() };
    let code = compiled::code_at(return_address).expect("compiled code called");
    (code, code.private.downcast_ref().expect("this compiler made the code"))
}

fn deoptimise(t: &mut Thread, operands: Operands) -> Result<Outcome> {
    let (code, tables) = caller(operands);
    // SAFETY: the stub's frame is live.
    let frame = unsafe { operands.stub.caller() };
    let exit: Exit =
        postcard::from_bytes(&tables.exits.encoded[operands.int(0) as usize..]).expect("`add_exit` wrote it");
    let after_call = matches!(exit.mode, Mode::AfterCall(_));
    let threw = after_call && operands.bits(3) & Outcome::THREW != 0;
    if let Some(&(body, pc, reason)) = tables.exits.sites.get(operands.int(1) as u32 as usize)
        && (threw || !after_call)
    {
        blame(code, tables.bodies[body as usize], pc, reason);
    }

    let handles = t.handle_mark();
    // Every reference moves to a handle before the first allocation.
    let read = |location: Location| match location {
        Location::Constant(bits) => Ok(Value::Bits(bits)),
        Location::Object(root) => {
            Ok(Value::Ref(t.nullable(Root::from_address(root as usize).and_then(|root| t.root(root)))))
        }
        Location::Virtual(index) => Err(index as usize),
        // SAFETY: the exit's block has filled the word, or it is a reference's home.
        Location::Frame { area, word, is_reference } => unsafe {
            let bits = *frame.0.byte_offset(tables.exits.areas[usize::from(area)] as isize).add(word as usize) as u64;
            Ok(if is_reference { Value::Ref(t.local_from_bits(bits)) } else { Value::Bits(bits) })
        },
    };
    let registers: Vec<_> =
        exit.frames.iter().flat_map(|frame| &frame.registers).map(|&(_, location)| read(location)).collect();
    let fields: Vec<_> = exit.fields.iter().map(|field| read(field.value)).collect();
    let value = match exit.mode {
        _ if threw => t.catch(t.thrown()).into(),
        Mode::Throw | Mode::AfterCall(Some(true)) => Value::Ref(t.nullable(operands.object(t, 2))),
        _ => Value::Bits(operands.bits(2)),
    };
    let objects: Vec<Handle> =
        exit.objects.iter().map(|&class| heap::new_object_from_reserve(t, tables.classes[class as usize])).collect();
    let bits = |value: std::result::Result<Value, usize>| value.unwrap_or_else(|index| objects[index].into()).bits(t);
    for (&ExitField { object, offset, ty, .. }, value) in exit.fields.iter().zip(fields) {
        // SAFETY: the value is fresh, and of the field's type.
        unsafe { t.obj(objects[object as usize]).set_bits(offset, ty, bits(value)) };
    }
    let mut registers = registers.into_iter().map(bits);
    let resumed = |frame: &ExitFrame| Resumed {
        body: tables.bodies[frame.body as usize],
        pc: frame.pc,
        values: frame.registers.iter().map(|(register, _)| *register).zip(&mut registers).collect(),
    };
    let frames: Vec<Resumed> = exit.frames.iter().map(resumed).collect();
    if t.is_freezing() {
        for Resumed { body, pc, values } in frames.iter().rev() {
            t.freeze_frame(body, *pc, |wanted| {
                values.iter().find(|(at, _)| *at == wanted).map_or(0, |(_, bits)| *bits)
            });
        }
        return Err(t.thrown());
    }
    let how = match exit.mode {
        Mode::Execute => Resumption::Execute,
        Mode::AfterCall(result) if !threw => Resumption::Completed(result.map(|_| value.bits(t))),
        _ => {
            t.exception.set(value.bits(t) as usize);
            Resumption::Threw
        }
    };
    // The frames may run for long, and must not find their dead values kept alive.
    t.release_handles(handles);
    Ok(if code.osr.is_some() { interpreter::rebuild(t, &frames, how) } else { interpreter::resume(t, &frames, how) })
}

fn blame(code: &CompiledCode, body: &'static Body, pc: Pc, reason: Reason) {
    if reason != Reason::Rare && installed::retire(code) {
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
