//! The tables that describe how compiled code leaves for the interpreter. `lower` writes them, and `deoptimise` reads
//! them.

use super::ir::Belief;
use super::vm::{ExitReason, Position, Speculation};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{Pc, Reg};
use rjit_runtime::model::{Body, Class, Offset, Packed};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The parts of a compiled frame that hold values.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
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

#[derive(PartialEq)]
pub struct ExitFrame {
    /// An index into `CompiledCode::bodies`.
    pub body: u32,
    pub pc: Pc,
    pub registers: Box<[(Reg, Location)]>,
}

impl ExitFrame {
    pub fn names(&self) -> impl Iterator<Item = Reg> {
        self.registers.iter().map(|(register, _)| *register)
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ExitField {
    /// An index into `Exit::objects`.
    pub object: u32,
    pub offset: Offset,
    pub ty: BasicType,
    pub value: Location,
}

#[derive(PartialEq)]
pub struct Exit {
    pub mode: ExitMode,
    /// Outermost first.
    pub frames: Vec<ExitFrame>,
    /// The objects whose allocation was removed, by their indexes in `Tables::classes` and with an array's length.
    pub objects: Box<[(u32, u8)]>,
    pub fields: Box<[ExitField]>,
    /// The indexes of those that the frames have locked, once for each time, with the index of the frame.
    pub locks: Box<[(u32, u8)]>,
}

/// Plain data, which means the same in a later run. Few exits are ever taken, so they are kept encoded, as varints:
///
/// ```text
/// exit:  mode | innermost frame | whether it has objects | if so: objects, fields, locks
/// frame: the caller's frame, as its offset plus one, or 0 | body | pc | count | (register, location) ...
/// ```
///
/// The exits of an inlined method mostly agree on its callers' frames, and share those.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exits {
    #[serde(with = "serde_bytes")]
    encoded: Box<[u8]>,
    /// The index of a body, a pc and a reason.
    speculations: Packed<3>,
    /// The offsets of the frame's areas from its frame pointer.
    pub areas: [i32; 2],
}

pub struct Tables {
    pub exits: Exits,
    pub classes: Box<[&'static Class]>,
    /// In debuggable code: for the return offset of each call, the exit that says where the frame's values are meanwhile.
    pub views: Box<[(u32, u32)]>,
    /// What the code tests under `--check-beliefs`.
    pub beliefs: Box<[(Position, Belief)]>,
}

/// The tables while they are written.
#[derive(Default)]
pub struct Draft {
    encoded: Vec<u8>,
    /// The callers' frames so far, each with what its callees name it by.
    callers: FxHashMap<Vec<u8>, u32>,
    speculations: Vec<[u32; 3]>,
    pub bodies: Vec<&'static Body>,
    pub classes: Vec<&'static Class>,
    pub views: Vec<(u32, u32)>,
    pub beliefs: Vec<(Position, Belief)>,
}

/// A copy that is no larger than it must be. Shrinking in place would leave the compiler's memory in pieces.
pub fn exact<T: Copy>(items: Vec<T>) -> Box<[T]> {
    if items.len() == items.capacity() { items.into() } else { items[..].into() }
}

/// The index of `item`, which is added if it is new.
pub fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    if let Some(index) = table.iter().rposition(|known| *known == item) {
        return index as u32;
    }
    table.push(item);
    table.len() as u32 - 1
}

fn put(bytes: &mut Vec<u8>, item: impl Serialize) {
    *bytes = postcard::to_extend(&item, std::mem::take(bytes)).expect("it is plain data");
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> T {
    let item;
    (item, *bytes) = postcard::take_from_bytes(bytes).expect("`put` wrote it");
    item
}

impl Location {
    /// Most are words of the frame, and take one byte: the word's number plus one, the area, and whether it holds a reference.
    fn put(self, bytes: &mut Vec<u8>) {
        match self {
            Location::Frame { area, word, is_reference } => {
                put(bytes, (u64::from(word) + 1) << 2 | (area as u64) << 1 | u64::from(is_reference));
            }
            Location::Constant(bits) => put(bytes, (0u64, bits as i64)),
            Location::Object(root) => put(bytes, (1u64, root)),
            Location::Virtual(index) => put(bytes, (2u64, index)),
        }
    }

    fn take(bytes: &mut &[u8]) -> Location {
        match take::<u64>(bytes) {
            0 => Location::Constant(take::<i64>(bytes) as u64),
            1 => Location::Object(take(bytes)),
            2 => Location::Virtual(take(bytes)),
            bits => Location::Frame {
                area: if bits & 2 == 0 { Area::Homes } else { Area::Scratch },
                word: ((bits >> 2) - 1) as u32,
                is_reference: bits & 1 != 0,
            },
        }
    }
}

impl ExitFrame {
    fn put(&self, caller: u32, bytes: &mut Vec<u8>) {
        put(bytes, (caller, self.body, self.pc, self.registers.len()));
        for (register, location) in &self.registers {
            put(bytes, register);
            location.put(bytes);
        }
    }

    /// With its caller.
    fn take(bytes: &mut &[u8]) -> (ExitFrame, u32) {
        let (caller, body, pc, count): (_, _, _, usize) = take(bytes);
        let registers = (0..count).map(|_| (take(bytes), Location::take(bytes))).collect();
        (ExitFrame { body, pc, registers }, caller)
    }
}

impl Draft {
    /// Gives the operand that names the exit.
    pub fn add_exit(&mut self, Exit { mode, frames, objects, fields, locks }: &Exit) -> i64 {
        let (innermost, outer) = frames.split_last().expect("an exit leads to a frame");
        let mut caller = 0;
        for frame in outer {
            let mut bytes = Vec::new();
            frame.put(caller, &mut bytes);
            caller = *self.callers.entry(bytes).or_insert_with_key(|bytes| {
                self.encoded.extend(bytes);
                (self.encoded.len() - bytes.len() + 1) as u32
            });
        }
        let start = self.encoded.len();
        put(&mut self.encoded, mode);
        innermost.put(caller, &mut self.encoded);
        put(&mut self.encoded, (!objects.is_empty()).then_some((objects, fields, locks)));
        start as i64
    }

    /// Gives the operand that names the speculation.
    pub fn add_speculation(&mut self, Speculation { position, reason }: Speculation) -> i64 {
        self.speculations.push([intern(&mut self.bodies, position.body.in_vm()), position.pc.0, reason as u32]);
        self.speculations.len() as i64 - 1
    }

    /// With the bodies that they name.
    pub fn finish(self, areas: [i32; 2]) -> (Tables, Vec<&'static Body>) {
        let exits = Exits { encoded: exact(self.encoded), speculations: Packed::new(&self.speculations), areas };
        let (classes, views, beliefs) = (exact(self.classes), exact(self.views), exact(self.beliefs));
        (Tables { exits, classes, views, beliefs }, self.bodies)
    }
}

impl Tables {
    pub fn allocated_bytes(&self) -> usize {
        let Tables { exits, classes, views, beliefs } = self;
        let of_exits = exits.encoded.len() + exits.speculations.allocated_bytes();
        of_exits + size_of_val(&**classes) + size_of_val(&**views) + size_of_val(&**beliefs)
    }

    pub fn exit(&self, operand: usize) -> Exit {
        let bytes = &mut &self.exits.encoded[operand..];
        let mode = take(bytes);
        let (innermost, mut caller) = ExitFrame::take(bytes);
        let (objects, fields, locks) = take::<Option<_>>(bytes).unwrap_or_default();
        let mut frames = vec![innermost];
        while let Some(offset) = caller.checked_sub(1) {
            let frame;
            (frame, caller) = ExitFrame::take(&mut &self.exits.encoded[offset as usize..]);
            frames.push(frame);
        }
        frames.reverse();
        Exit { mode, frames, objects, fields, locks }
    }

    /// It names its body by an index into `CompiledCode::bodies`. None for `NO_SPECULATION`.
    pub fn speculation(&self, operand: usize) -> Option<(u32, Pc, ExitReason)> {
        let [body, pc, reason] = self.exits.speculations.get(operand)?;
        // A variant without fields is encoded as its number.
        Some((body, Pc(pc), take(&mut &[reason as u8][..])))
    }
}

/// An operand for an exit that blames no speculation.
pub const NO_SPECULATION: i64 = 0xffff_ffff;

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(body: u32, locations: &[Location]) -> ExitFrame {
        let registers = locations.iter().zip(0..).map(|(&location, index)| (Reg(index * 1000), location)).collect();
        ExitFrame { body, pc: Pc(body * 50_000), registers }
    }

    fn exit(mode: ExitMode, frames: Vec<ExitFrame>) -> Exit {
        Exit { mode, frames, objects: [].into(), fields: [].into(), locks: [].into() }
    }

    #[test]
    fn exits_come_back_and_share_their_callers() {
        let mut all = vec![Location::Object(u32::MAX), Location::Virtual(0)];
        all.extend([0, 1, 1 << 63, u64::MAX].map(Location::Constant));
        for (area, is_reference) in [Area::Homes, Area::Scratch].into_iter().flat_map(|it| [(it, false), (it, true)]) {
            all.extend([0, 31, u32::MAX].map(|word| Location::Frame { area, word, is_reference }));
        }
        let field = ExitField { object: 0, offset: Offset(8), ty: BasicType::Long, value: all[3] };
        let exits = [
            exit(ExitMode::Execute, vec![frame(0, &all), frame(1, &all), frame(2, &[])]),
            exit(ExitMode::Throw, vec![frame(0, &all), frame(1, &all), frame(3, &[])]),
            exit(ExitMode::AfterCall(CallResult::Reference), vec![frame(0, &all[1..]), frame(1, &all), frame(2, &all)]),
            Exit {
                objects: [(2, 3)].into(),
                fields: [field].into(),
                locks: [(0, 1)].into(),
                ..exit(ExitMode::Execute, vec![frame(1, &all)])
            },
        ];
        let mut draft = Draft::default();
        let operands = exits.each_ref().map(|exit| draft.add_exit(exit));
        assert!(operands[1] - operands[0] < 16);
        draft.speculations = vec![[1, 2, ExitReason::Rare as u32], [3, 4, ExitReason::Surveyed as u32]];
        let (tables, _) = draft.finish([0; 2]);
        assert!(operands.map(|operand| tables.exit(operand as usize)) == exits);
        assert_eq!(
            [0, 1, NO_SPECULATION as usize].map(|operand| tables.speculation(operand)),
            [Some((1, Pc(2), ExitReason::Rare)), Some((3, Pc(4), ExitReason::Surveyed)), None]
        );
    }
}
