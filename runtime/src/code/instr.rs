//! The instructions of register code.
//!
//! A register holds one value of any kind, `long` and `double` included. Arguments arrive in registers 0, 1, ...
//! An instruction reads all its operands before it writes `dst`, and writes nothing when it throws.

use super::math::MathFunction;
use crate::classfile::{BasicType, Bci, CpIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Reg(pub u16);

/// An index into [`Code::instrs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Pc(pub u32);

/// A computational type (JVMS §2.11.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Ref,
}

/// A second operand. Immediates stand for an `int`, a sign-extended `long`, or null (0); never for a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Imm(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Conversion {
    I2L,
    I2F,
    I2D,
    L2I,
    L2F,
    L2D,
    F2I,
    F2L,
    F2D,
    D2I,
    D2L,
    D2F,
    I2B,
    I2C,
    I2S,
}

/// How two values are ordered into -1, 0 or 1. `L` and `G` give -1 and 1 for NaN, as in `fcmpl` and `fcmpg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Comparison {
    Int,
    Long,
    Ref,
    FloatL,
    FloatG,
    DoubleL,
    DoubleG,
}

/// A test of a comparison's result against zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

/// A run of registers in [`Code::lists`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegList {
    pub start: u32,
    pub len: u16,
}

/// A place where a debugger may stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The method has been entered, and has its lock.
    Entry,
    /// A bytecode is about to run.
    Bytecode,
    /// The next instruction accesses a field, and its operands are in their registers.
    Field,
    /// The method is about to return this, and still has its lock.
    Exit(Option<Reg>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instr {
    /// A number, or null. An `int` or `float` is zero-extended.
    Const {
        dst: Reg,
        kind: Kind,
        bits: u64,
    },
    /// A string, class, method type, method handle or dynamic constant.
    Ldc {
        dst: Reg,
        kind: Kind,
        index: CpIndex,
    },
    /// The mirror of the method's own class, which a static synchronized method locks.
    OwnClass {
        dst: Reg,
    },
    Move {
        dst: Reg,
        src: Reg,
    },
    /// A divisor is never the immediate 0 or -1.
    Binary {
        op: BinaryOp,
        kind: Kind,
        dst: Reg,
        lhs: Reg,
        rhs: Operand,
    },
    Negate {
        kind: Kind,
        dst: Reg,
        src: Reg,
    },
    Convert {
        conversion: Conversion,
        dst: Reg,
        src: Reg,
    },
    /// Of doubles. A function of one operand has it twice.
    Math {
        function: MathFunction,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    Compare {
        comparison: Comparison,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    /// An immediate here fits in 16 bits.
    If {
        comparison: Comparison,
        condition: Condition,
        lhs: Reg,
        rhs: Operand,
        target: Pc,
    },
    Goto {
        target: Pc,
    },
    /// `table` indexes [`Code::switches`].
    Switch {
        src: Reg,
        table: u32,
    },
    /// The value is already narrowed to the method's result type.
    Return {
        src: Option<Reg>,
    },
    Throw {
        src: Reg,
    },
    /// Starts every handler, and is reached in no other way: takes the pending exception.
    Catch {
        dst: Reg,
    },
    /// `Byte` also stands for `boolean` arrays.
    ArrayLoad {
        element: BasicType,
        dst: Reg,
        array: Reg,
        index: Reg,
    },
    ArrayStore {
        element: BasicType,
        array: Reg,
        index: Reg,
        src: Reg,
    },
    ArrayLength {
        dst: Reg,
        array: Reg,
    },
    GetField {
        ty: BasicType,
        dst: Reg,
        object: Reg,
        index: CpIndex,
    },
    PutField {
        ty: BasicType,
        object: Reg,
        src: Reg,
        index: CpIndex,
    },
    GetStatic {
        ty: BasicType,
        dst: Reg,
        index: CpIndex,
    },
    PutStatic {
        ty: BasicType,
        src: Reg,
        index: CpIndex,
    },
    /// `args` starts with the receiver. `dst` is absent when there is no result.
    Invoke {
        kind: InvokeKind,
        dst: Option<(Reg, Kind)>,
        args: RegList,
        index: CpIndex,
    },
    New {
        dst: Reg,
        index: CpIndex,
    },
    NewArray {
        dst: Reg,
        length: Reg,
        element: BasicType,
    },
    /// `index` names the component class.
    NewReferenceArray {
        dst: Reg,
        length: Reg,
        index: CpIndex,
    },
    NewMultiArray {
        dst: Reg,
        lengths: RegList,
        index: CpIndex,
    },
    CheckCast {
        src: Reg,
        index: CpIndex,
    },
    InstanceOf {
        dst: Reg,
        src: Reg,
        index: CpIndex,
    },
    /// A synchronized method also locks and unlocks through these, under a catch-all handler.
    MonitorEnter {
        src: Reg,
    },
    MonitorExit {
        src: Reg,
    },
    /// Only in methods whose locking is not provably structured (JVMS §2.11.10): notes how many locks are held.
    BeginLocking {
        dst: Reg,
    },
    /// Releases the locks taken since `BeginLocking`, and throws `IllegalMonitorStateException` if there were any.
    EndLocking {
        src: Reg,
    },
    /// The start of `Object.<init>` (JLS §12.6.1).
    RegisterFinalizer {
        src: Reg,
    },
    /// Only in debuggable code. It does nothing, but a debugger may make it throw.
    Mark(Mark),
}

/// Cases sorted by key.
#[derive(Clone, Debug, PartialEq)]
pub struct SwitchTable {
    pub cases: Vec<(i32, Pc)>,
    pub default: Pc,
}

/// Covers `start..end`. The first handler that covers an instruction and matches wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub start: Pc,
    pub end: Pc,
    pub target: Pc,
    pub class: Option<CpIndex>,
}

/// A register that a debugger may ask for while these bytecodes run, whether or not the code will read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub register: Reg,
    pub bcis: std::ops::Range<u32>,
}

/// A translated method. Translation is deterministic, so a [`Pc`] means the same in every translation of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub instrs: Vec<Instr>,
    /// For each instruction, the bytecode that it carries out.
    pub bcis: Vec<Bci>,
    pub lists: Vec<Reg>,
    pub switches: Vec<SwitchTable>,
    pub handlers: Vec<Handler>,
    /// The receiver, if any, and the parameters.
    pub arguments: Vec<Kind>,
    pub registers: u16,
    /// The register of each local variable slot that the bytecode uses.
    pub locals: Vec<Option<Reg>>,
    /// The slots that some bytecode overwrites without an instruction: with the upper half of a number, or a return address.
    pub covered_slots: Vec<usize>,
    /// Empty unless the code is debuggable.
    pub shown: Vec<Shown>,
}

impl Code {
    pub fn list(&self, list: RegList) -> &[Reg] {
        &self.lists[list.start as usize..][..usize::from(list.len)]
    }

    pub fn shown_at(&self, pc: Pc) -> impl Iterator<Item = Reg> {
        let holds = move |shown: &&Shown| shown.bcis.contains(&self.bcis[pc.index()].0.into());
        self.shown.iter().filter(holds).map(|shown| shown.register)
    }
}
