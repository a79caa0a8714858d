//! What nodes do.

use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Comparison, Conversion, Kind, Pc};
use rjit_runtime::model::{Body, Class, Method, Offset, Root};
use rjit_runtime::thread::helper::Helper;
use serde::{Deserialize, Serialize};

/// The ids of classes and methods are `Int`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
    Ref,
    Void,
    /// 128 bits of such lanes. It never meets a safepoint or a state.
    Vector(BasicType),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        [Type::Int, Type::Long, Type::Float, Type::Double, Type::Ref][kind as usize]
    }
}

impl From<BasicType> for Type {
    fn from(ty: BasicType) -> Type {
        if ty == BasicType::Void { Type::Void } else { Kind::of(ty).into() }
    }
}

/// All are false if an operand is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less,
    /// Only for floats.
    LessOrEqual,
    /// Unsigned.
    Below,
}

/// Why compiled code leaves for the interpreter. All but `Rare` are recorded, and retire the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Reason {
    /// The code is not at fault, or could do no better.
    Rare,
    Unlinked,
    UntakenBranch,
    UnusedHandler,
    NullCheck,
    RangeCheck,
    DivisionByZero,
    FailedCast,
    NullInCast,
    OtherClassInCast,
    OtherArrayClass,
    OtherReceiver,
    HoistedCheck,
    HoistedRangeCheck,
    Intrinsic,
    ClassInitialised,
}

/// The speculation that an exit gives up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub body: &'static Body,
    pub pc: Pc,
    pub reason: Reason,
}

impl Site {
    pub fn failures(self) -> usize {
        self.body
            .notes
            .lock()
            .failed_speculations
            .iter()
            .filter(|&&failed| failed == (self.pc, self.reason as u8))
            .count()
    }
}

/// A field. Two accesses can only overlap if their places are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub ty: BasicType,
    pub offset: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Plain,
    /// For a load: the field never changes.
    Immutable,
    /// Acquire for a load, release for a store.
    Ordered,
    /// For a store: also ordered before later volatile loads.
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Sqrt,
    Abs,
    Floor,
    Ceil,
    Nearest,
    Min,
    Max,
    FusedMultiplyAdd,
    /// Between a float and an integer of the same size.
    Reinterpret,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
    RotateLeft,
    MultiplyHigh,
    UnsignedMultiplyHigh,
}

/// What happens when a call throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unwind {
    /// No frame here has a handler.
    Propagate,
    /// The interpreter looks for the handler.
    Exit,
    /// A branch on `Threw` follows.
    Caught,
}

/// A C function that reaches no safepoint.
pub struct Routine {
    pub name: &'static str,
    pub address: fn() -> usize,
    pub effect: Effect,
}

/// How a node relates to memory and to other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone.
    None,
    /// It can be dropped if unused, but neither moved nor shared.
    Reads,
    /// It must stay, but changes nothing that Java code reads.
    Control,
    Writes,
}

impl PartialEq for Routine {
    fn eq(&self, other: &Routine) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Routine {}

impl std::hash::Hash for Routine {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// Operands are listed in brackets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u64),
    Object(Root),
    ClassId(&'static Class),
    MethodId(&'static Method),
    /// An allocation that was removed, and that only states mention.
    Virtual(&'static Class),
    /// A block's parameter. Those of the entry are the method's arguments.
    Param,
    /// A register of the interpreter frame that the code replaces. [frame]
    Register(u16),
    /// [the value that it stands for]
    Alias,
    Removed,

    /// A divisor has been checked.
    Binary(BinaryOp),
    Negate,
    Convert(Conversion),
    Compare(Comparison),
    /// 1 if the test has this outcome, else 0. [left, right]
    Test(Test, bool),
    /// [left, right, if it has this outcome, otherwise]
    Select(Test, bool),
    Intrinsic(Intrinsic),

    /// A vector with this in every lane. [scalar]
    Splat,
    /// [vector]
    Lane(u8),
    /// [object]
    ClassOf,
    /// [array]
    ArrayLength,
    /// With the answer for null, unless that cannot be. [object]
    InstanceOf(&'static Class, Option<bool>),
    /// [class id, id of the supertype]
    IsSubtype,
    /// A part of a class that never changes. [class id]
    Metadata(Place),
    /// [class id]
    MirrorOf,
    /// The id of the method selected for this one of an interface, or 0 if the call would fail. [class id]
    Selected(&'static Method),
    CurrentThread,

    /// [object]
    Load(Place, Order),
    /// [object, value]
    Store(Place, Order),
    /// [array, index, perhaps a constant that is added to the index]
    LoadElement(BasicType),
    /// [array, index, value, perhaps a constant that is added to the index]
    StoreElement(BasicType),
    /// [object or null, offset or address]
    RawLoad(BasicType, Order),
    /// [object or null, offset or address, value]
    RawStore(BasicType, Order),
    /// Gives the value found. [object or null, offset or address, expected, new]
    CompareAndSwap(BasicType),
    /// Adds if true, else swaps; gives the value found. [object or null, offset or address, value]
    FetchAndUpdate(BasicType, bool),
    /// Orders stores if false, and everything if true.
    Fence(bool),

    New(&'static Class),
    /// [length]
    NewArray(&'static Class),
    /// [object]
    MonitorEnter,
    /// [object]
    MonitorExit,

    /// Exits unless the test has this outcome. [left, right]
    Guard(Test, bool, Site),
    /// Ends the block before a loop, with a state to which checks can be hoisted.
    LoopEntry(Site),
    Poll,
    CheckStack,
    /// Does nothing, but the object is reachable until here. [object]
    KeepAlive,

    /// [method id, arguments...]
    Call(Unwind),
    CallHelper(&'static Helper, Unwind),
    /// The C function of a native method that only computes a `double` from others.
    CallMath(&'static Method),
    CallRoutine(&'static Routine),
    /// Whether the call just before has thrown. [call]
    Threw,
    TakeException,
}

impl Op {
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Load(_, Order::Immutable) => Effect::None,
            Load(_, Order::Plain) | LoadElement(_) | RawLoad(_, Order::Plain) | Register(_) | Threw | Param => {
                Effect::Reads
            }
            New(_) | NewArray(_) => Effect::Reads,
            Guard(..) | LoopEntry(_) | Poll | CheckStack | KeepAlive | Fence(false) | TakeException => Effect::Control,
            Load(..) | Store(..) | StoreElement(_) | RawLoad(..) | RawStore(..) | CompareAndSwap(_) => Effect::Writes,
            FetchAndUpdate(..) | Fence(true) | MonitorEnter | MonitorExit | Call(_) | CallHelper(..) => Effect::Writes,
            CallRoutine(routine) => routine.effect,
            _ => Effect::None,
        }
    }

    /// Whether it may have changed any field or element, or let this thread see that another has.
    pub fn clobbers_memory(self) -> bool {
        self.effect() == Effect::Writes && !matches!(self, Op::Store(_, Order::Plain) | Op::StoreElement(_))
    }

    /// Whether it may reach a safepoint and carry on.
    pub fn is_safepoint(self) -> bool {
        use Op::*;
        matches!(self, New(_) | NewArray(_) | MonitorEnter | Poll | CheckStack | Call(_) | CallHelper(..))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(_) | Op::CallHelper(..))
    }

    /// Whether it can run where the checks before it have not.
    pub fn is_always_safe(self) -> bool {
        use Op::*;
        match self {
            Binary(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
            _ => {
                matches!(self, Negate | Convert(_) | Compare(_) | Test(..) | Select(..) | Intrinsic(_) | CurrentThread)
            }
        }
    }
}
