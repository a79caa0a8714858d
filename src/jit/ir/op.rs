//! What nodes do. `table` says what each needs, and what a pass may do with it.

use super::stamp::Bound;
use crate::jit::vm::{Class, Constant, ExitReason, Field, Method};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Comparison, Conversion, Kind, MathFunction};
use rjit_runtime::library::LibraryRoutine;
use rjit_runtime::model::layout::size_shift;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
    Ref,
    /// The id of a class.
    Class,
    /// The id of a method, or 0.
    Method,
    Void,
    /// 128 bits of such lanes. A state has one only as the payload of a removed vector.
    Vector(BasicType),
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::Float | Type::Double | Type::Vector(BasicType::Float | BasicType::Double))
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        match kind {
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Ref => Type::Ref,
        }
    }
}

impl From<BasicType> for Type {
    fn from(ty: BasicType) -> Type {
        if ty == BasicType::Void { Type::Void } else { Kind::of(ty).into() }
    }
}

/// If an operand is NaN, the negated tests hold and the others do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    Equal,
    NotEqual,
    Less,
    NotLess,
    /// Only for floats.
    LessOrEqual,
    NotLessOrEqual,
    /// Unsigned.
    Below,
    NotBelow,
}

impl Test {
    pub fn is_negated(self) -> bool {
        matches!(self, Test::NotEqual | Test::NotLess | Test::NotLessOrEqual | Test::NotBelow)
    }
}

impl std::ops::Not for Test {
    type Output = Test;

    fn not(self) -> Test {
        match self {
            Test::Equal => Test::NotEqual,
            Test::NotEqual => Test::Equal,
            Test::Less => Test::NotLess,
            Test::NotLess => Test::Less,
            Test::LessOrEqual => Test::NotLessOrEqual,
            Test::NotLessOrEqual => Test::LessOrEqual,
            Test::Below => Test::NotBelow,
            Test::NotBelow => Test::Below,
        }
    }
}

/// An alias class: two accesses can only overlap if their slots are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    Field(Field),
    /// `Byte` also stands for `boolean`.
    Element(BasicType),
}

impl Slot {
    pub fn ty(self) -> BasicType {
        match self {
            Slot::Field(field) => field.ty(),
            Slot::Element(ty) => ty,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    Plain,
    /// For a load: only the object's constructor writes the field.
    Final,
    /// Acquire for a load, release for a store.
    Ordered,
    /// For a store: also ordered before later volatile loads.
    Volatile,
}

/// A function of numbers that no bytecode has, and the CPU does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Numeric {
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

/// An operation on vectors that no scalar has. A *mask* has all bits of a lane set, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lanewise {
    /// Gives a mask. [left, right]
    Test(Test),
    /// [mask, where it is set, elsewhere]
    Blend,
    /// The same bits as other lanes.
    Bitcast,
    /// Each lane of the low half, twice as wide.
    Widen,
    WidenUnsigned,
    /// The low part of each lane, in the first lanes of the result.
    Narrow,
    /// As Java converts between integers and floats of one size, or the two low lanes between the sizes of float.
    Convert,
    /// So many of the first bytes, and zeroes after them.
    KeepBytes(u8),
    /// A bit for each lane of a mask, in an `int`.
    MaskBits,
    /// Between a mask and its lanes as the elements of a `boolean[]`.
    ToBooleans,
    FromBooleans,
}

/// A class of the Vector API. Its instances have no identity, and each has its lanes in an array that never changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VectorClass {
    pub class: Class,
    /// `Boolean` for a mask.
    pub element: BasicType,
    pub length: u8,
}

impl VectorClass {
    /// Of the array's elements as one value.
    pub fn payload(self) -> Type {
        Type::Vector(if self.element == BasicType::Boolean { BasicType::Byte } else { self.element })
    }

    /// Whether the payload has 16 bytes. Otherwise the array has room for 8, and the other lanes mean nothing.
    pub fn is_whole(self) -> bool {
        u32::from(self.length) << size_shift(self.element) == 16
    }
}

/// What a type test gives for null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OnNull {
    /// The operand is not null.
    Excluded,
    Passes,
    Fails,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Update {
    Add,
    Swap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fence {
    /// Earlier stores come before later ones.
    Stores,
    Full,
}

/// What happens when a call throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unwind {
    /// No frame here has a handler.
    Propagate,
    /// The interpreter looks for the handler.
    Exit,
    /// A branch on `Threw` follows.
    Caught,
    /// As `Propagate`, and the code only returns the result, so it need not leave if it was invalidated.
    Returned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    Method,
    /// It may be a constructor, and so write the final fields of its receiver.
    Constructor,
}

/// Where a call looks first for the method that an interface's selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Search {
    /// In the table of the receiver's class.
    Table,
    /// In a word of its own, which keeps the first class that it meets with that class's method.
    InlineCache,
}

/// A function of the runtime that may throw or reach a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Helper {
    ThrowNullPointer,
    ThrowDivisionByZero,
    /// [index, length]
    ThrowOutOfBounds,
    /// [object, class id]
    ThrowClassCast,
    /// [object]
    ThrowArrayStore,
    /// [class id, array of lengths]
    NewMultiArray,
    /// [entry point, array of primitives, array of references or null]
    Downcall,
    /// [object]
    RegisterFinalizer,
    /// Does what the routine has found too long. [the routine's arguments]
    Sliced(LibraryRoutine),
}

/// A C function that reaches no safepoint. Those that stand for a method of the library take its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Routine {
    FloatRemainder,
    DoubleRemainder,
    Math(MathFunction),
    /// As `Op::Selected`. [class id, method id]
    Select,
    /// Gives an `Initialisation`. [class id]
    InitialisationState,
    NanoTime,
    CurrentTimeMillis,
    SpinWait,
    /// It gives a reference, or else a `long`: the method's result without its sign, or one of the numbers below.
    Library(LibraryRoutine),
}

impl Routine {
    /// The method's own code must run. A routine that gives a reference says so by null.
    pub const DECLINED: i64 = -1;
    /// Its helper must do the work.
    pub const TOO_LONG: i64 = -2;
}

#[derive(Clone, Copy)]
pub enum Initialisation {
    NotBegunHere,
    Done,
    ByThisThread,
}

/// How a loop's counter compares with its limit while the loop goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Course {
    Below,
    UpTo,
    Above,
    DownTo,
}

/// What `--check-beliefs` tests at run time.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Belief {
    /// [object or null]
    Within(Bound),
    /// [value]
    NonZero,
    /// [object]
    Null,
    /// [int]
    Range(i32, i32),
    /// A check that was removed would pass. [left, right]
    Passes(Test),
    /// The array has the element at the index, and so many after it. [array, index]
    HasElements(u32),
    /// [array, object or null]
    Storable,
    /// A load that was removed would give the value. [object, index of an element, value]
    Holds(Slot, Order),
}

/// Operands are listed in brackets.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Const(u64),
    Object(Constant),
    ClassId(Class),
    MethodId(Method),
    /// An allocation that was removed, and that only states mention.
    Virtual(Class),
    /// With its length.
    VirtualArray(Class, u8),
    VirtualVector(VectorClass),
    /// A block's parameter. Those of the entry are the method's arguments.
    Param,
    /// A register of the interpreter frame that the code replaces. [frame]
    Register(u16),
    /// [the value that it stands for]
    Alias,
    Removed,

    /// Exits unless the test holds. It is an anchor for that test. [left, right]
    Guard(Test, ExitReason),
    /// Starts a target of a branch, and is an anchor for the condition that leads there.
    Arm,
    /// The value, with a stamp that follows from its own and from the anchor. [value, anchor]
    Cast,
    /// The value, with a stamp that holds here for a reason outside the graph, such as bytecode verification. [value]
    Vouched,
    /// The index, which the anchor has found below the length. [index, length, anchor]
    Index,
    /// The index, which is below the length here, though no one test says so. [index, length]
    VouchedIndex,

    Binary(BinaryOp),
    Negate,
    Convert(Conversion),
    Compare(Comparison),
    /// 1 if the test holds, else 0. [left, right]
    Test(Test),
    /// [left, right, if the test holds, otherwise]
    Select(Test),
    Numeric(Numeric),
    /// A vector with this in every lane. [scalar]
    Splat,
    /// [vector]
    Lane(u8),
    Lanewise(Lanewise),
    /// [vector object]
    Payload(VectorClass),

    /// [object]
    ClassOf,
    /// [array]
    ArrayLength,
    /// [object]
    InstanceOf(Bound, OnNull),
    /// [class id, id of the supertype]
    IsSubtype,
    /// [id of an array class]
    ComponentOf,
    /// [class id]
    HasFinalizer,
    /// [class id]
    MirrorOf,
    /// The id of the class that a mirror stands for. [mirror]
    Mirrored,
    /// The method selected for this one of a class. [class id]
    VtableEntry(Method),
    /// The method selected for this one of an interface, or 0 if the call would fail. [class id]
    Selected(Method, Search),
    /// The method of a resolved `MemberName`. [member]
    MemberTarget,
    CurrentThread,
    /// The identity hash, or 0 if none has been drawn. [object]
    IdentityHash,

    /// [object]
    Load(Field, Order),
    /// [object, value]
    Store(Field, Order),
    /// The element so many places after the index, and for a vector those that follow. [array, index]
    LoadElement(BasicType, u32),
    /// [array, index, value]
    StoreElement(BasicType, u32),
    /// Both ranges are valid, and the target can hold the source's elements. [target, index, source, index, count]
    CopyElements(BasicType),
    /// [object or null, offset or address]
    RawLoad(BasicType, Order),
    /// [object or null, offset or address, value]
    RawStore(BasicType, Order),
    /// Gives the value found. [object or null, offset or address, expected, new]
    CompareAndSwap(BasicType),
    /// Gives the value found. [object or null, offset or address, value]
    FetchAndUpdate(BasicType, Update),
    Fence(Fence),
    /// The collector's barrier, which follows its store at once. [store]
    MarkCard,
    /// The object is reachable until here. [object]
    KeepAlive,
    /// The value is computed, or the object made, as if something read it. [value]
    Consume,

    New(Class),
    /// [length]
    NewArray(Class),
    /// [payload]
    NewVector(VectorClass),
    /// [object]
    MonitorEnter,
    /// [object]
    MonitorExit,

    /// Has a state, with which an allocation can be put here.
    Checkpoint,
    /// Comes before a loop, with a state to which checks can be hoisted.
    LoopEntry,
    /// In a loop's header: the counter moves towards the limit, and does not wrap. [counter, limit]
    Counted(Course),
    /// In the header of a loop without a poll: it runs at most so many times.
    Bounded(u32),
    Poll,

    /// [method id, arguments...]
    Call(Callee, Unwind),
    CallHelper(Helper, Unwind),
    /// The C function of a native method that only computes a `double` from others.
    CallMath(Method),
    CallRoutine(Routine),
    /// Whether the call just before has thrown. [call]
    Threw,
    TakeException,

    /// Adds one to this counter of the survey, and gives the sum.
    Count(u32),
    /// Counts a class in the table that starts at this counter. [class id]
    CountClass(u32),

    /// Stands where an access was removed, until the verifier has proved that the slot holds the value there.
    /// [object, index of an element, value]
    Claim(Slot, Order),
    Believe(Belief),
}

impl Op {
    /// Whether its result is its first operand, under another stamp.
    pub fn is_cast(self) -> bool {
        matches!(self, Op::Cast | Op::Vouched | Op::Index | Op::VouchedIndex)
    }

    pub fn is_anchor(self) -> bool {
        matches!(self, Op::Guard(..) | Op::Arm)
    }

    pub fn is_allocation(self) -> bool {
        matches!(self, Op::New(_) | Op::NewArray(_))
    }

    pub fn is_virtual(self) -> bool {
        matches!(self, Op::Virtual(_) | Op::VirtualArray(..) | Op::VirtualVector(_))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(..) | Op::CallHelper(..))
    }

    /// Whether it only exists in the checking modes.
    pub fn is_self_check(self) -> bool {
        matches!(self, Op::Claim(..) | Op::Believe(_))
    }

    /// The type that it writes to the heap, if it is a store of any kind.
    pub fn stored_type(self) -> Option<BasicType> {
        match self {
            Op::Store(field, _) => Some(field.ty()),
            Op::StoreElement(ty, _) | Op::RawStore(ty, _) | Op::CompareAndSwap(ty) | Op::FetchAndUpdate(ty, _) => {
                Some(ty)
            }
            _ => None,
        }
    }
}
