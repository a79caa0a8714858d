//! The rules that a method can break. Unless a fault says otherwise, it is of the current instruction and frame.

use super::frame::Frame;
use super::types::Type;
use crate::classfile::CpIndex;

/// The slots that verifying one method may copy or compare. The largest real methods need a thousandth of it.
pub(super) const MAX_WORK: usize = 1 << 28;
/// What a slot counts as in a frame that is kept, so that the limit bounds memory too.
pub(super) const KEPT_SLOT_WORK: usize = 8;

/// What a slot should have held.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Type(Type),
    /// Initialised or not.
    Reference,
    Category1,
    /// The first slot of a `long` or `double`.
    Category2,
}

/// How control reaches a frame of the stack map.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    FallThrough,
    Branch,
    /// With only this type on the stack.
    Exception(Type),
}

/// The first way in which a frame is not assignable to another.
#[derive(Clone, Copy)]
pub enum Difference {
    Depth,
    Local(usize),
    Stack(usize),
    Flags,
}

#[derive(Clone, Copy)]
pub enum Fault<'f> {
    TooComplex,

    // The code's tables.
    HandlerStart(u16),
    HandlerEnd(u16),
    HandlerTarget(u16),
    CatchType {
        handler: u16,
        index: CpIndex,
    },
    VariableStart(u16),
    VariableLength(u16),
    /// A frame of the stack map has more slots than the method, or chops more locals than there are.
    FrameSize,
    /// A frame of the stack map names a `new` that is not there.
    FrameNew,
    FrameOffset {
        offset: usize,
        frame: &'f Frame,
    },

    // The static constraints.
    /// It has no length, or runs past the end.
    Undecodable,
    Opcode,
    Target(usize),
    SwitchPadding,
    SwitchOrder,
    PoolEntry(CpIndex),
    FieldOfArray,
    ArgumentCount,
    NonzeroOperand,
    InternalMethod,
    SpecialOfUnrelatedClass,
    SpecialOfIndirectInterface,
    NewOfArray,
    ArrayType,
    TooManyDimensions,
    Dimensions,

    // Locals.
    LocalIndex(usize),
    LocalType {
        index: usize,
        wanted: Wanted,
    },

    // The stack. The slot at fault is the one popped last.
    Underflow,
    Overflow,
    Operand(Wanted),
    /// The object whose member is used.
    Receiver(Type),
    /// It is not the array that the instruction takes.
    Array,
    /// It is no value, or no whole one.
    Unusable,
    Protected,
    /// `None` for a `void` method.
    Result(Option<Type>),
    NoResult,

    // Construction.
    NotUninitialised,
    ConstructorOfThis {
        named: Type,
    },
    ConstructorOfNew {
        named: Type,
        made: CpIndex,
    },
    ProtectedConstructor {
        made: CpIndex,
    },
    ConstructorInTry,
    UnfinishedConstructor,

    // Control flow.
    FallsOffEnd,
    /// The instruction follows a jump. Later ones may have frames.
    NoFrame {
        later_frames: bool,
    },
    NoFrameAtTarget(usize),
    Mismatch {
        edge: Edge,
        target: usize,
        declared: &'f Frame,
        difference: Difference,
    },
    MergedDepths {
        known: usize,
        new: usize,
    },
    MergedTypes,
    RecursiveSubroutine,
}
