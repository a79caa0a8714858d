//! The one description of each operation, which the verifier and all passes read.
//!
//! No match here has a wildcard, and no column has a default, so a new operation does not compile until all is said.

use super::graph::{Block, Graph, Node, Value};
use super::op::*;
use super::routine_table::{self, Conduct};
use super::stamp::{Bound, Stamp};
use crate::jit::vm::Class;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::BinaryOp;

/// The cost that may lie between two polls. A unit is about a cycle, and a load that misses the cache takes a few
/// hundred for its eight, so this is 20 to 700 microseconds.
pub const POLL_BUDGET: u32 = 1 << 16;
/// The cost of a memory access.
const ACCESS: u32 = 8;
/// The cost of what may take as long as a whole loop does.
const LONG: u32 = POLL_BUDGET;

/// What an operation needs of one operand. It has no other precondition, so it may run wherever its operands exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Any,
    Of(Type),
    /// A value of the result's type.
    Like,
    /// As `Like`, and not zero.
    Divisor,
    /// An `int` that is not negative.
    Length,
    /// What a field or element of this type can hold, or a vector of such.
    Stored(BasicType),
    /// An object that is not null.
    Object(Option<Bound>),
    ClassId(Option<Bound>),
    /// The id of a method, and not 0.
    MethodId,
    /// The constant that holds this class's static fields.
    Mirror(Class),
    /// An index that has been checked against the first operand, which is an array.
    Index,
    Anchor,
}

impl Need {
    /// The part of it that a stamp can meet.
    pub fn stamp(self) -> Stamp {
        match self {
            Need::Any | Need::Of(_) | Need::Like | Need::Mirror(_) | Need::Index | Need::Anchor => Stamp::ANY,
            Need::Divisor | Need::MethodId => Stamp::NON_ZERO,
            Need::Length => Stamp::NON_NEGATIVE,
            Need::Stored(ty) => Stamp::stored(ty),
            Need::Object(bound) | Need::ClassId(bound) => bound.map_or(Stamp::NON_ZERO, Stamp::object),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Contract {
    needs: [Need; 4],
    count: usize,
    /// Any number of other operands may follow.
    is_open: bool,
}

impl Contract {
    pub fn need(&self, operand: usize) -> Need {
        self.needs.get(operand).copied().unwrap_or(Need::Any)
    }

    pub fn allows(&self, operands: usize) -> bool {
        operands == self.count || self.is_open && operands > self.count
    }

    #[inline(always)]
    fn and_more(self) -> Contract {
        Contract { is_open: true, ..self }
    }
}

#[inline(always)]
fn takes<const N: usize>(given: [Need; N]) -> Contract {
    let mut needs = [Need::Any; 4];
    needs[..N].copy_from_slice(&given);
    Contract { needs, count: N, is_open: false }
}

/// What passes may do with a node, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// A constant, which is in no block.
    Floating,
    /// Its result depends on its operands alone. It may be shared, moved, run in vain or dropped.
    Free,
    /// It may be dropped if unused. Only a rule for its kind may move it.
    Pinned,
    /// It stays even if unused. Running it again after an exit does no harm.
    Kept,
    /// It stays, and must run just once, so no later exit may resume before it.
    Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None,
    Reads(Slot),
    ReadsAny,
    Writes(Slot),
    /// It reads the slot in any object, and writes it in the first operand.
    Copies(Slot),
    /// It makes an object, all of whose slots are zero.
    Allocates,
    /// It may read or change any slot that is not final, or let this thread see that another has changed it.
    Barrier,
    /// As `Barrier`, and it may also write the final fields of the operand at this place.
    Constructs(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Continues,
    /// It has a state, at which the interpreter may take over.
    MayExit,
    /// It may also let the collector run, and carry on.
    Safepoint,
}

pub struct Description {
    pub placement: Placement,
    pub contract: Contract,
    pub access: Access,
    pub control: Control,
    pub cost: u32,
}

#[inline(always)]
fn row(placement: Placement, contract: Contract, access: Access, control: Control, cost: u32) -> Description {
    Description { placement, contract, access, control, cost }
}

#[inline(always)]
fn pure(contract: Contract, cost: u32) -> Description {
    row(Placement::Free, contract, Access::None, Control::Continues, cost)
}

/// A node that becomes no code.
#[inline(always)]
fn marker(placement: Placement, contract: Contract) -> Description {
    row(placement, contract, Access::None, Control::Continues, 0)
}

/// What an access needs of the object that has the slot.
#[inline(always)]
fn holder(slot: Slot) -> Need {
    match slot {
        Slot::Field(field) if field.is_static() => Need::Mirror(field.holder()),
        Slot::Field(field) => Need::Object(Some(Bound::Subtype(field.holder()))),
        Slot::Element(ty) => Need::Object(Some(Bound::array_of(ty))),
    }
}

/// The operands that name a slot, and then a value.
#[inline(always)]
fn slot_and(slot: Slot, value: Need) -> Contract {
    match slot {
        Slot::Field(_) => takes([holder(slot), value]),
        Slot::Element(_) => takes([holder(slot), Need::Index, value]),
    }
}

/// The row of an operation whose result has this type. Inlining leaves a caller only the column that it reads.
#[inline(always)]
fn describe(op: Op, ty: Type) -> Description {
    use {Control::*, Need::*, Placement::*};
    let object = Object(None);
    let class = ClassId(None);
    let int = Of(Type::Int);
    let reference = Of(Type::Ref);
    let array = Some(Bound::Array);
    let offset = Of(Type::Long);
    match op {
        Op::Const(_) | Op::Object(_) | Op::ClassId(_) | Op::MethodId(_) => marker(Floating, takes([])),
        Op::Virtual(_) | Op::VirtualArray(..) | Op::VirtualVector(_) => marker(Floating, takes([])),
        Op::Param | Op::Arm => marker(Pinned, takes([])),
        Op::Register(_) => row(Pinned, takes([offset]), Access::None, Continues, 1),
        Op::Alias | Op::Removed => marker(Pinned, takes([]).and_more()),

        Op::Guard(..) => row(Kept, takes([Any, Any]), Access::None, MayExit, 1),
        Op::Cast => marker(Free, takes([Like, Anchor])),
        Op::Vouched => marker(Pinned, takes([Like])),
        Op::Index => marker(Free, takes([int, int, Anchor])),
        Op::VouchedIndex => marker(Pinned, takes([int, int])),

        Op::Binary(BinaryOp::Div | BinaryOp::Rem) => {
            pure(takes([Like, if ty.is_float() { Like } else { Divisor }]), 20)
        }
        Op::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) => pure(takes([Like, int]), 1),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
            // Subnormal numbers are as slow as a miss in the cache.
            pure(takes([Like, Like]), if ty.is_float() { ACCESS } else { 1 })
        }
        Op::Negate => pure(takes([Like]), 1),
        Op::Convert(_) | Op::Splat | Op::Lane(_) => pure(takes([Any]), 1),
        Op::Compare(_) | Op::Test(_) => pure(takes([Any, Any]), 2),
        Op::Select(_) => pure(takes([Any, Any, Like, Like]), 2),
        Op::Numeric(_) => pure(takes([Any]).and_more(), if ty.is_float() { 12 } else { 2 }),

        Op::Lanewise(_) => pure(takes([Any]).and_more(), 4),
        Op::Payload(vector) => pure(takes([Object(Some(Bound::Exact(vector.class)))]), 2 * ACCESS),

        Op::ClassOf => pure(takes([object]), ACCESS),
        Op::ArrayLength => pure(takes([Object(array)]), ACCESS),
        Op::InstanceOf(_, OnNull::Excluded) => pure(takes([object]), 2 * ACCESS),
        Op::InstanceOf(_, OnNull::Passes | OnNull::Fails) => pure(takes([reference]), 2 * ACCESS),
        Op::IsSubtype => pure(takes([class, class]), 2 * ACCESS),
        Op::ComponentOf => pure(takes([ClassId(array)]), ACCESS),
        Op::HasFinalizer | Op::MirrorOf | Op::Selected(..) => pure(takes([class]), ACCESS),
        Op::Mirrored => pure(takes([Object(Some(Bound::Exact(Class::mirror())))]), ACCESS),
        Op::VtableEntry(method) => pure(takes([ClassId(Some(Bound::Subtype(method.holder())))]), ACCESS),
        Op::CurrentThread => pure(takes([]), 1),
        Op::IdentityHash | Op::MemberTarget => row(Pinned, takes([object]), Access::ReadsAny, Continues, ACCESS),

        Op::Load(field, Order::Plain | Order::Final) => {
            row(Pinned, takes([holder(Slot::Field(field))]), Access::Reads(Slot::Field(field)), Continues, ACCESS)
        }
        Op::Load(field, Order::Ordered | Order::Volatile) => {
            row(Kept, takes([holder(Slot::Field(field))]), Access::Barrier, Continues, ACCESS)
        }
        Op::Store(field, Order::Plain | Order::Final) => {
            let slot = Slot::Field(field);
            row(Effect, slot_and(slot, Stored(field.ty())), Access::Writes(slot), Continues, ACCESS)
        }
        Op::Store(field, Order::Ordered | Order::Volatile) => {
            row(Effect, slot_and(Slot::Field(field), Stored(field.ty())), Access::Barrier, Continues, 4 * ACCESS)
        }
        Op::LoadElement(ty, _) => {
            row(Pinned, takes([holder(Slot::Element(ty)), Index]), Access::Reads(Slot::Element(ty)), Continues, ACCESS)
        }
        Op::StoreElement(ty, _) => {
            row(Effect, slot_and(Slot::Element(ty), Stored(ty)), Access::Writes(Slot::Element(ty)), Continues, ACCESS)
        }
        Op::CopyElements(ty) => {
            let array = holder(Slot::Element(ty));
            row(Effect, takes([array, int, array, int]).and_more(), Access::Copies(Slot::Element(ty)), Continues, LONG)
        }
        // Only the program knows what makes a raw access legal, so none moves.
        Op::RawLoad(_, Order::Plain | Order::Final) => {
            row(Pinned, takes([reference, offset]), Access::ReadsAny, Continues, ACCESS)
        }
        Op::RawLoad(_, Order::Ordered | Order::Volatile) => {
            row(Kept, takes([reference, offset]), Access::Barrier, Continues, ACCESS)
        }
        Op::RawStore(..) => row(Effect, takes([reference, offset, Any]), Access::Constructs(0), Continues, ACCESS),
        Op::FetchAndUpdate(..) => {
            row(Effect, takes([reference, offset, Like]), Access::Constructs(0), Continues, 4 * ACCESS)
        }
        Op::CompareAndSwap(_) => {
            row(Effect, takes([reference, offset, Like, Like]), Access::Constructs(0), Continues, 4 * ACCESS)
        }
        // It reads, so that no store before it is dropped for one after it.
        Op::Fence(Fence::Stores) => row(Kept, takes([]), Access::ReadsAny, Continues, 1),
        Op::Fence(Fence::Full) => row(Kept, takes([]), Access::Barrier, Continues, 4 * ACCESS),
        Op::MarkCard => row(Kept, takes([Any]), Access::None, Continues, 2),
        Op::KeepAlive => marker(Kept, takes([reference])),
        Op::Consume => row(Kept, takes([Any]), Access::None, Continues, 1),

        Op::New(_) => row(Pinned, takes([]), Access::Allocates, Safepoint, 2 * ACCESS),
        // It may clear a large array. This is enough for a loop to keep its poll.
        Op::NewArray(_) => row(Pinned, takes([Length]), Access::Allocates, Safepoint, 32 * ACCESS),
        Op::NewVector(vector) => row(Pinned, takes([Of(vector.payload())]), Access::None, Safepoint, 4 * ACCESS),
        Op::MonitorEnter => row(Effect, takes([object]), Access::Barrier, Safepoint, 4 * ACCESS),
        // Releasing compares the object with the last one locked, before it reads it.
        Op::MonitorExit => row(Effect, takes([reference]), Access::Barrier, MayExit, 4 * ACCESS),

        Op::Checkpoint | Op::LoopEntry => row(Kept, takes([]), Access::None, MayExit, 0),
        Op::Counted(_) => marker(Kept, takes([int, int])),
        Op::Bounded(_) => marker(Kept, takes([])),
        Op::Poll => row(Kept, takes([]), Access::None, Safepoint, 1),

        Op::Call(Callee::Method, _) => row(Effect, takes([MethodId]).and_more(), Access::Barrier, Safepoint, LONG),
        Op::Call(Callee::Constructor, _) => {
            row(Effect, takes([MethodId, reference]).and_more(), Access::Constructs(1), Safepoint, LONG)
        }
        Op::CallHelper(..) => row(Effect, takes([]).and_more(), Access::Barrier, Safepoint, LONG),
        Op::CallMath(_) => pure(takes([Like]).and_more(), 200),
        Op::CallRoutine(routine) => describe_routine(routine),
        Op::Threw => row(Pinned, takes([Any]), Access::None, Continues, 1),
        Op::TakeException => row(Kept, takes([]), Access::None, Continues, 2),

        Op::Count(_) => row(Kept, takes([]), Access::None, Continues, ACCESS),
        Op::CountClass(_) => row(Kept, takes([class]), Access::None, Continues, 4 * ACCESS),

        // These cost nothing, so that the checking modes make the same choices.
        Op::Claim(slot, _) | Op::Believe(Belief::Holds(slot, _)) => {
            row(Kept, slot_and(slot, Any), Access::Reads(slot), Continues, 0)
        }
        Op::Believe(Belief::Within(_) | Belief::NonZero | Belief::Null | Belief::Range(..)) => {
            marker(Kept, takes([Any]))
        }
        Op::Believe(Belief::Passes(_) | Belief::HasElements(_) | Belief::Storable) => marker(Kept, takes([Any, Any])),
    }
}

#[inline(always)]
fn describe_routine(routine: Routine) -> Description {
    use {Control::*, Need::*, Placement::*, Routine::*};
    let arguments = takes([]).and_more();
    match routine {
        // The time that a remainder takes grows with the difference of the exponents.
        FloatRemainder | DoubleRemainder => pure(takes([Like, Like]), 1000),
        Math(_) => pure(takes([Like, Like]), 200),
        Select => pure(takes([ClassId(None), MethodId]), 8 * ACCESS),
        // Whether this thread may use the class does not change while it runs this code.
        InitialisationState => pure(takes([ClassId(None)]), 8 * ACCESS),
        // A loop that waits for the clock, or spins, reads its fields anew.
        NanoTime | CurrentTimeMillis | SpinWait => row(Effect, takes([]), Access::Barrier, Continues, 200),
        // The builder has checked a receiver for null, so none of these may move.
        Library(routine) => match routine_table::row(routine).conduct {
            Conduct::Asks => row(Pinned, arguments, Access::None, Continues, 8 * ACCESS),
            Conduct::Reads => row(Pinned, arguments, Access::ReadsAny, Continues, LONG),
            Conduct::Writes => row(Effect, arguments, Access::Barrier, Continues, LONG),
        },
    }
}

pub fn contract(op: Op, ty: Type) -> Contract {
    describe(op, ty).contract
}

impl Node {
    pub fn placement(&self) -> Placement {
        describe(self.op, self.ty).placement
    }

    pub fn access(&self) -> Access {
        describe(self.op, self.ty).access
    }

    pub fn control(&self) -> Control {
        describe(self.op, self.ty).control
    }

    pub fn cost(&self) -> u32 {
        describe(self.op, self.ty).cost
    }
}

impl Graph {
    pub fn is_floating(&self, value: Value) -> bool {
        self[value].placement() == Placement::Floating
    }

    /// What one run of all these blocks costs.
    pub fn cost_of(&self, blocks: &[Block]) -> u32 {
        self.nodes_in(blocks).fold(blocks.len() as u32, |sum, value| sum.saturating_add(self[value].cost()))
    }
}
