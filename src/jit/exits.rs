//! The tables that describe how compiled code leaves for the interpreter. `lower` writes them, and `deoptimise` reads
//! them.

use super::ir::Belief;
use super::vm::{ExitReason, Position, Speculation};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{Pc, Reg};
use rjit_runtime::model::{Body, Class, Offset};
use serde::{Deserialize, Serialize};

/// The parts of a compiled frame that hold values.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Area {
    /// Of the references that cross calls.
    Homes,
    /// For rare safepoints and exits.
    Scratch,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CallResult {
    Void,
    Number,
    Reference,
}

/// Where an exit finds a value.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Location {
    Constant(u64),
    /// The address of a root.
    Object(u32),
    /// A word in one of the frame's two areas.
    Frame {
        area: Area,
        word: u32,
        is_reference: bool,
    },
    /// An index into `Exit::objects`.
    Virtual(u32),
}

/// What the exit's operands mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExitMode {
    Execute,
    /// The value is an exception.
    Throw,
    /// The value and status are those of the instruction's call.
    AfterCall(CallResult),
}

#[derive(Serialize, Deserialize)]
pub struct ExitFrame {
    /// An index into `Tables::bodies`.
    pub body: u32,
    pub pc: Pc,
    pub registers: Box<[(Reg, Location)]>,
}

impl ExitFrame {
    pub fn names(&self) -> impl Iterator<Item = Reg> {
        self.registers.iter().map(|(register, _)| *register)
    }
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
    pub mode: ExitMode,
    /// Outermost first.
    pub frames: Box<[ExitFrame]>,
    /// The objects whose allocation was removed, by their indexes in `Tables::classes` and with an array's length.
    pub objects: Box<[(u32, u8)]>,
    pub fields: Box<[ExitField]>,
    /// The indexes of those that the frames have locked, once for each time, with the index of the frame.
    pub locks: Box<[(u32, u8)]>,
}

/// Plain data, which means the same in a later run. Few exits are ever taken, so they are kept encoded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exits {
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
    /// Each names its body by an index into `Tables::bodies`.
    speculations: Vec<(u32, Pc, ExitReason)>,
    /// The offsets of the frame's areas from its frame pointer.
    pub areas: [i32; 2],
}

#[derive(Default)]
pub struct Tables {
    pub exits: Exits,
    pub bodies: Vec<&'static Body>,
    pub classes: Vec<&'static Class>,
    /// In debuggable code: for the return offset of each call, the exit that says where the frame's values are meanwhile.
    pub views: Vec<(u32, u32)>,
    /// What the code tests under `--check-beliefs`.
    pub beliefs: Vec<(Position, Belief)>,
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
    pub fn allocated_bytes(&self) -> usize {
        let Tables { exits, bodies, classes, views, beliefs } = self;
        let of_exits = exits.encoded.len() + size_of_val(&*exits.speculations);
        of_exits + size_of_val(&**bodies) + size_of_val(&**classes) + size_of_val(&**views) + size_of_val(&**beliefs)
    }

    /// A copy that is no larger than it must be. Shrinking in place would leave the compiler's memory in pieces.
    pub fn compacted(self) -> Tables {
        Tables { exits: self.exits.clone(), bodies: self.bodies.clone(), classes: self.classes.clone(), ..self }
    }

    /// Gives the operand that names the exit.
    pub fn add_exit(&mut self, exit: &Exit) -> i64 {
        let start = self.exits.encoded.len();
        self.exits.encoded =
            postcard::to_extend(exit, std::mem::take(&mut self.exits.encoded)).expect("it is plain data");
        start as i64
    }

    pub fn exit(&self, operand: usize) -> Exit {
        postcard::from_bytes(&self.exits.encoded[operand..]).expect("`add_exit` wrote it")
    }

    /// None for `NO_SPECULATION`.
    pub fn speculation(&self, operand: usize) -> Option<(&'static Body, Pc, ExitReason)> {
        let &(body, pc, reason) = self.exits.speculations.get(operand)?;
        Some((self.bodies[body as usize], pc, reason))
    }

    /// Gives the operand that names the speculation.
    pub fn add_speculation(&mut self, Speculation { position, reason }: Speculation) -> i64 {
        self.exits.speculations.push((intern(&mut self.bodies, position.body.in_vm()), position.pc, reason));
        self.exits.speculations.len() as i64 - 1
    }
}

/// An operand for an exit that blames no speculation.
pub const NO_SPECULATION: i64 = 0xffff_ffff;
