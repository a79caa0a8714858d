//! Operations on the lanes of the Vector API's values. Each gives none for what it cannot do with the CPU's vectors.

use super::builder::Builder;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType::{self, Byte, Double, Float, Int, Long, Short};
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::library::{VectorOperation, vector_test};
use rjit_runtime::model::layout::size_shift;

/// The integer type of the same size, which is that of a mask's lanes.
pub fn integral(element: BasicType) -> BasicType {
    [Byte, Short, Int, Long][size_shift(element) as usize]
}

fn is_float(element: BasicType) -> bool {
    matches!(element, Float | Double)
}

/// What an operation is for scalars, and so for lanes.
pub fn arithmetic(operation: VectorOperation, element: BasicType) -> Option<Op> {
    use VectorOperation::*;
    Some(match (operation, is_float(element)) {
        (Abs, _) => Op::Numeric(Numeric::Abs),
        (Negate, _) => Op::Negate,
        (Add, _) => Op::Binary(BinaryOp::Add),
        (Sub, _) => Op::Binary(BinaryOp::Sub),
        (Mul, _) => Op::Binary(BinaryOp::Mul),
        (Min, _) => Op::Numeric(Numeric::Min),
        (Max, _) => Op::Numeric(Numeric::Max),
        (Sqrt, true) => Op::Numeric(Numeric::Sqrt),
        (Div, true) => Op::Binary(BinaryOp::Div),
        (Fma, true) => Op::Numeric(Numeric::FusedMultiplyAdd),
        (And, false) => Op::Binary(BinaryOp::And),
        (Or, false) => Op::Binary(BinaryOp::Or),
        (Xor, false) => Op::Binary(BinaryOp::Xor),
        _ => return None,
    })
}

pub fn shift(operation: VectorOperation) -> Option<Op> {
    Some(Op::Binary(match operation {
        VectorOperation::Shl => BinaryOp::Shl,
        VectorOperation::Shr => BinaryOp::Shr,
        VectorOperation::Ushr => BinaryOp::Ushr,
        _ => return None,
    }))
}

/// The operands of a comparison, in the order in which its test takes them.
pub fn comparison(number: i64, element: BasicType) -> Option<(Test, [usize; 2])> {
    use vector_test::*;
    let is_unsigned = number & UNSIGNED != 0 && !is_float(element);
    let (less, at_most) = match is_unsigned {
        true => (Test::Below, (Test::NotBelow, [1, 0])),
        false => (Test::Less, (Test::LessOrEqual, [0, 1])),
    };
    let (test, [left, right]) = at_most;
    Some(match if is_unsigned { number - UNSIGNED } else { number } {
        EQUAL => (Test::Equal, [0, 1]),
        NOT_EQUAL => (Test::NotEqual, [0, 1]),
        LESS => (less, [0, 1]),
        GREATER => (less, [1, 0]),
        LESS_OR_EQUAL => at_most,
        GREATER_OR_EQUAL => (test, [right, left]),
        _ => return None,
    })
}

/// The bits of the value that a reduction starts from, which changes no other.
pub fn identity(operation: VectorOperation, element: BasicType) -> Option<i64> {
    use VectorOperation::*;
    let float = |value: f64| if element == Float { (value as f32).to_bits().into() } else { value.to_bits() as i64 };
    let highest = i64::MAX >> (64 - (8 << size_shift(element)));
    Some(match (operation, is_float(element)) {
        (Add, _) | (Or | Xor, false) => 0,
        (And, false) => -1,
        (Mul, false) => 1,
        (Min, false) => highest,
        (Max, false) => !highest,
        (Mul, true) => float(1.0),
        (Min, true) => float(f64::INFINITY),
        (Max, true) => float(f64::NEG_INFINITY),
        _ => return None,
    })
}

/// The steps of a cast, each with the lanes that it gives.
pub fn cast_steps(from: BasicType, to: BasicType, widen: Lanewise) -> Option<Vec<(Lanewise, BasicType)>> {
    let between_integers = |from: BasicType, to: BasicType| {
        let wider = [Byte, Short, Int, Long].into_iter().take(size_shift(to) as usize + 1);
        let steps = wider.skip(size_shift(from) as usize + 1).map(|element| (widen, element));
        steps.chain((size_shift(to) < size_shift(from)).then_some((Lanewise::Narrow, to)))
    };
    Some(match (from, to) {
        _ if from == to => Vec::new(),
        (Float, Double) | (Double, Float) => vec![(Lanewise::Convert, to)],
        (Float, Byte | Short | Int) => {
            [(Lanewise::Convert, Int)].into_iter().chain(between_integers(Int, to)).collect()
        }
        (Float | Double, _) | (Long, Float) => return None,
        (_, Float | Double) => between_integers(from, integral(to)).chain([(Lanewise::Convert, to)]).collect(),
        _ => between_integers(from, to).collect(),
    })
}

impl Builder<'_, '_> {
    pub(super) fn lanewise(&mut self, operation: Lanewise, element: BasicType, args: &[Value]) -> Value {
        let ty = Type::Vector(element);
        // Sharing goes by the operands alone, and these operations may give several types for the same.
        fold::fold(&mut self.graph, Op::Lanewise(operation), ty, args)
            .unwrap_or_else(|| self.append(Op::Lanewise(operation), ty, args))
    }

    /// The library passes a lane as its bits in a `long`.
    pub(super) fn splat_bits(&mut self, bits: Value, element: BasicType) -> Value {
        let mut lane = bits;
        if size_shift(element) < 3 {
            lane = self.pure(Op::Convert(Conversion::L2I), Type::Int, &[lane]);
        }
        if is_float(element) {
            lane = self.pure(Op::Numeric(Numeric::Reinterpret), element.into(), &[lane]);
        }
        self.append(Op::Splat, Type::Vector(element), &[lane])
    }

    pub(super) fn lane_bits(&mut self, lane: Value, element: BasicType) -> Value {
        let bits = match element {
            Byte => self.pure(Op::Convert(Conversion::I2B), Type::Int, &[lane]),
            Short => self.pure(Op::Convert(Conversion::I2S), Type::Int, &[lane]),
            Float | Double => self.pure(Op::Numeric(Numeric::Reinterpret), integral(element).into(), &[lane]),
            _ => lane,
        };
        if size_shift(element) < 3 { self.pure(Op::Convert(Conversion::I2L), Type::Long, &[bits]) } else { bits }
    }

    /// In the order of the library's own code, so that a sum of floats is the same in every tier.
    pub(super) fn reduce(&mut self, op: Op, identity: i64, vector: Value, element: BasicType, length: u8) -> Value {
        let ty = Type::from(element);
        let mut result = self.graph.constant(ty, identity as u64);
        for lane in 0..length {
            let lane = self.pure(Op::Lane(lane), ty, &[vector]);
            result = self.pure(op, ty, &[result, lane]);
        }
        self.lane_bits(result, element)
    }

    /// Bit n is lane n of the mask.
    pub(super) fn mask_bits(&mut self, mask: Value, length: u8) -> Value {
        let args = [self.pure(Op::Lanewise(Lanewise::MaskBits), Type::Int, &[mask]), self.graph.int((1 << length) - 1)];
        self.pure(Op::Binary(BinaryOp::And), Type::Int, &args)
    }

    pub(super) fn reduce_mask(&mut self, operation: VectorOperation, bits: Value, length: u8) -> Option<Value> {
        let [beyond, last] = [1 << length, 31].map(|number| self.graph.int(number));
        let mut emit = |op: Op, args: &[Value]| self.pure(op, Type::Int, args);
        Some(match operation {
            VectorOperation::TrueCount => emit(Op::Numeric(Numeric::BitCount), &[bits]),
            VectorOperation::FirstTrue => {
                let ended = emit(Op::Binary(BinaryOp::Or), &[bits, beyond]);
                emit(Op::Numeric(Numeric::TrailingZeros), &[ended])
            }
            VectorOperation::LastTrue => {
                let above = emit(Op::Numeric(Numeric::LeadingZeros), &[bits]);
                emit(Op::Binary(BinaryOp::Sub), &[last, above])
            }
            VectorOperation::ToLong => bits,
            _ => return None,
        })
    }
}
