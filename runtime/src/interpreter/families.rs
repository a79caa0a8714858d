//! Which opcode carries out an operation. Nothing relies on the order of the opcodes.

use super::handlers::Opcode::{self, *};
use crate::code::{BinaryOp, Comparison, Condition, Conversion, InvokeKind, Kind};

/// What an instruction's second operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Right {
    Register,
    Immediate,
}

pub fn binary(operation: BinaryOp, kind: Kind, right: Right) -> Opcode {
    if matches!(kind, Kind::Float | Kind::Double) {
        let [float, double] = match operation {
            BinaryOp::Add => [AddFloat, AddDouble],
            BinaryOp::Sub => [SubFloat, SubDouble],
            BinaryOp::Mul => [MulFloat, MulDouble],
            BinaryOp::Div => [DivFloat, DivDouble],
            BinaryOp::Rem => [RemFloat, RemDouble],
            _ => unreachable!("no bytecode does {operation:?} on a {kind:?}"),
        };
        return if kind == Kind::Float { float } else { double };
    }
    let family = match operation {
        BinaryOp::Add => [AddInt, AddIntImmediate, AddLong, AddLongImmediate],
        BinaryOp::Sub => [SubInt, SubIntImmediate, SubLong, SubLongImmediate],
        BinaryOp::Mul => [MulInt, MulIntImmediate, MulLong, MulLongImmediate],
        BinaryOp::Div => [DivInt, DivIntImmediate, DivLong, DivLongImmediate],
        BinaryOp::Rem => [RemInt, RemIntImmediate, RemLong, RemLongImmediate],
        BinaryOp::And => [AndInt, AndIntImmediate, AndLong, AndLongImmediate],
        BinaryOp::Or => [OrInt, OrIntImmediate, OrLong, OrLongImmediate],
        BinaryOp::Xor => [XorInt, XorIntImmediate, XorLong, XorLongImmediate],
        BinaryOp::Shl => [ShlInt, ShlIntImmediate, ShlLong, ShlLongImmediate],
        BinaryOp::Shr => [ShrInt, ShrIntImmediate, ShrLong, ShrLongImmediate],
        BinaryOp::Ushr => [UshrInt, UshrIntImmediate, UshrLong, UshrLongImmediate],
    };
    if kind == Kind::Int { of_ints(family, right) } else { of_longs(family, right) }
}

/// An operation's opcodes for integers.
type Family = [Opcode; 4];

fn of_ints([register, immediate, _, _]: Family, right: Right) -> Opcode {
    if right == Right::Register { register } else { immediate }
}

fn of_longs([_, _, register, immediate]: Family, right: Right) -> Opcode {
    if right == Right::Register { register } else { immediate }
}

pub fn negate(kind: Kind) -> Opcode {
    match kind {
        Kind::Int => NegateInt,
        Kind::Long => NegateLong,
        Kind::Float => NegateFloat,
        Kind::Double => NegateDouble,
        Kind::Ref => unreachable!("no bytecode negates a reference"),
    }
}

pub fn convert(conversion: Conversion) -> Opcode {
    match conversion {
        Conversion::I2L => I2L,
        Conversion::I2F => I2F,
        Conversion::I2D => I2D,
        Conversion::L2I => L2I,
        Conversion::L2F => L2F,
        Conversion::L2D => L2D,
        Conversion::F2I => F2I,
        Conversion::F2L => F2L,
        Conversion::F2D => F2D,
        Conversion::D2I => D2I,
        Conversion::D2L => D2L,
        Conversion::D2F => D2F,
        Conversion::I2B => I2B,
        Conversion::I2C => I2C,
        Conversion::I2S => I2S,
    }
}

pub fn unlinked_call(kind: InvokeKind) -> Opcode {
    match kind {
        InvokeKind::Virtual => LinkVirtual,
        InvokeKind::Special => LinkSpecial,
        InvokeKind::Static => LinkStatic,
        InvokeKind::Interface => LinkInterface,
        InvokeKind::Dynamic => LinkDynamic,
    }
}

/// The order in which an opcode takes a branch's operands.
pub enum Operands {
    AsGiven,
    Swapped,
}

pub fn branch(comparison: Comparison, condition: Condition, right: Right) -> (Opcode, Operands) {
    let family = match condition {
        Condition::Eq => [IfEqInt, IfEqIntImmediate, IfEqLong, IfEqLongImmediate],
        Condition::Ne => [IfNeInt, IfNeIntImmediate, IfNeLong, IfNeLongImmediate],
        Condition::Lt => [IfLtInt, IfLtIntImmediate, IfLtLong, IfLtLongImmediate],
        Condition::Ge => [IfGeInt, IfGeIntImmediate, IfGeLong, IfGeLongImmediate],
        Condition::Gt => [IfGtInt, IfGtIntImmediate, IfGtLong, IfGtLongImmediate],
        Condition::Le => [IfLeInt, IfLeIntImmediate, IfLeLong, IfLeLongImmediate],
    };
    match comparison {
        Comparison::Int => (of_ints(family, right), Operands::AsGiven),
        Comparison::Long | Comparison::Ref => (of_longs(family, right), Operands::AsGiven),
        Comparison::FloatL | Comparison::FloatG => {
            let ([float, _], operands) = floating_branch(comparison, condition);
            (float, operands)
        }
        Comparison::DoubleL | Comparison::DoubleG => {
            let ([_, double], operands) = floating_branch(comparison, condition);
            (double, operands)
        }
    }
}

/// Floats have equal, not equal, less, less or equal, and the negations of those two, which NaN makes true.
fn floating_branch(comparison: Comparison, condition: Condition) -> ([Opcode; 2], Operands) {
    let is_nan_greater = matches!(comparison, Comparison::FloatG | Comparison::DoubleG);
    match condition {
        Condition::Eq => ([IfEqFloat, IfEqDouble], Operands::AsGiven),
        Condition::Ne => ([IfNeFloat, IfNeDouble], Operands::AsGiven),
        Condition::Lt if is_nan_greater => ([IfLtFloat, IfLtDouble], Operands::AsGiven),
        Condition::Le if is_nan_greater => ([IfLeFloat, IfLeDouble], Operands::AsGiven),
        Condition::Ge if is_nan_greater => ([IfNotLtFloat, IfNotLtDouble], Operands::AsGiven),
        Condition::Gt if is_nan_greater => ([IfNotLeFloat, IfNotLeDouble], Operands::AsGiven),
        Condition::Gt => ([IfLtFloat, IfLtDouble], Operands::Swapped),
        Condition::Ge => ([IfLeFloat, IfLeDouble], Operands::Swapped),
        Condition::Le => ([IfNotLtFloat, IfNotLtDouble], Operands::Swapped),
        Condition::Lt => ([IfNotLeFloat, IfNotLeDouble], Operands::Swapped),
    }
}

/// Whether the halves of the instruction's cell count how often it has jumped and fallen through, or been entered.
pub fn counts_in_cell(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Catch
            | Goto
            | IfFar
            | IfEqInt
            | IfNeInt
            | IfLtInt
            | IfGeInt
            | IfGtInt
            | IfLeInt
            | IfEqIntImmediate
            | IfNeIntImmediate
            | IfLtIntImmediate
            | IfGeIntImmediate
            | IfGtIntImmediate
            | IfLeIntImmediate
            | IfEqLong
            | IfNeLong
            | IfLtLong
            | IfGeLong
            | IfGtLong
            | IfLeLong
            | IfEqLongImmediate
            | IfNeLongImmediate
            | IfLtLongImmediate
            | IfGeLongImmediate
            | IfGtLongImmediate
            | IfLeLongImmediate
            | IfEqFloat
            | IfNeFloat
            | IfLtFloat
            | IfLeFloat
            | IfNotLtFloat
            | IfNotLeFloat
            | IfEqDouble
            | IfNeDouble
            | IfLtDouble
            | IfLeDouble
            | IfNotLtDouble
            | IfNotLeDouble
    )
}
