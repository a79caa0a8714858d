//! Numbers and comparisons.

use super::lowering::{Lowering, machine_type};
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use rjit_runtime::code::{BinaryOp, Comparison, Conversion};

impl Lowering<'_> {
    pub fn condition(&mut self, Condition { test, args }: Condition) -> clif::Value {
        let [left, right] = args.map(|arg| self.value(arg));
        let (mut integer, mut float) = match test {
            Test::Equal | Test::NotEqual => (IntCC::Equal, FloatCC::Equal),
            Test::Less | Test::NotLess => (IntCC::SignedLessThan, FloatCC::LessThan),
            Test::LessOrEqual | Test::NotLessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Test::Below | Test::NotBelow => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        };
        if test.is_negated() {
            integer = integer.complement();
            float = float.complement();
        }
        if self.graph[args[0]].ty.is_float() {
            self.b.ins().fcmp(float, left, right)
        } else {
            self.b.ins().icmp(integer, left, right)
        }
    }

    pub fn test(&mut self, test: Test, args: &[Value]) -> clif::Value {
        let holds = self.condition(Condition::new(test, args[0], args[1]));
        self.b.ins().uextend(types::I32, holds)
    }

    pub fn select(&mut self, test: Test, args: &[Value]) -> clif::Value {
        let [then, otherwise] = [args[2], args[3]].map(|arg| self.value(arg));
        let holds = self.condition(Condition::new(test, args[0], args[1]));
        self.b.ins().select(holds, then, otherwise)
    }

    pub fn negate(&mut self, ty: Type, operand: Value) -> clif::Value {
        let operand = self.value(operand);
        if ty.is_float() { self.b.ins().fneg(operand) } else { self.b.ins().ineg(operand) }
    }

    pub fn splat(&mut self, ty: Type, scalar: Value) -> clif::Value {
        let ty = machine_type(ty);
        let mut lane = self.value(scalar);
        if ty.lane_bits() < 32 {
            lane = self.b.ins().ireduce(ty.lane_type(), lane);
        }
        self.b.ins().splat(ty, lane)
    }

    /// The least value over -1 would trap, where Java wraps.
    fn wrapping_quotient(&mut self, ty: Type, dividend: clif::Value, divisor: clif::Value) -> clif::Value {
        let by_minus_one = self.b.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
        let one = self.b.ins().iconst(machine_type(ty), 1);
        let divisor = self.b.ins().select(by_minus_one, one, divisor);
        let quotient = self.b.ins().sdiv(dividend, divisor);
        let negated = self.b.ins().ineg(dividend);
        self.b.ins().select(by_minus_one, negated, quotient)
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, args: &[Value]) -> clif::Value {
        let [left, right] = [args[0], args[1]].map(|arg| self.value(arg));
        let float = ty.is_float();
        if op == BinaryOp::Div && !float && self.graph.integer(args[1]).is_none_or(|divisor| divisor == -1) {
            return self.wrapping_quotient(ty, left, right);
        }
        let ins = self.b.ins();
        match op {
            BinaryOp::Add if float => ins.fadd(left, right),
            BinaryOp::Sub if float => ins.fsub(left, right),
            BinaryOp::Mul if float => ins.fmul(left, right),
            BinaryOp::Div if float => ins.fdiv(left, right),
            BinaryOp::Add => ins.iadd(left, right),
            BinaryOp::Sub => ins.isub(left, right),
            BinaryOp::Mul => ins.imul(left, right),
            BinaryOp::Div => ins.sdiv(left, right),
            BinaryOp::Rem => ins.srem(left, right),
            BinaryOp::And => ins.band(left, right),
            BinaryOp::Or => ins.bor(left, right),
            BinaryOp::Xor => ins.bxor(left, right),
            BinaryOp::Shl => ins.ishl(left, right),
            BinaryOp::Shr => ins.sshr(left, right),
            BinaryOp::Ushr => ins.ushr(left, right),
        }
    }

    pub fn convert(&mut self, conversion: Conversion, ty: Type, from: Value) -> clif::Value {
        use Conversion::*;
        let ty = machine_type(ty);
        let from = self.value(from);
        match conversion {
            I2L => self.b.ins().sextend(ty, from),
            L2I => self.b.ins().ireduce(ty, from),
            I2F | I2D | L2F | L2D => self.b.ins().fcvt_from_sint(ty, from),
            F2I | F2L | D2I | D2L => self.b.ins().fcvt_to_sint_sat(ty, from),
            F2D => self.b.ins().fpromote(ty, from),
            D2F => self.b.ins().fdemote(ty, from),
            I2C => self.b.ins().band_imm_u(from, 0xffff),
            I2B | I2S => {
                let narrow = self.b.ins().ireduce(if conversion == I2B { types::I8 } else { types::I16 }, from);
                self.b.ins().sextend(ty, narrow)
            }
        }
    }

    pub fn compare(&mut self, comparison: Comparison, args: &[Value]) -> clif::Value {
        let [left, right] = [args[0], args[1]].map(|arg| self.value(arg));
        let mut floats = |codes: [FloatCC; 2]| codes.map(|code| self.b.ins().fcmp(code, left, right));
        let tests = match comparison {
            Comparison::FloatL | Comparison::DoubleL => floats([FloatCC::GreaterThan, FloatCC::UnorderedOrLessThan]),
            Comparison::FloatG | Comparison::DoubleG => floats([FloatCC::UnorderedOrGreaterThan, FloatCC::LessThan]),
            Comparison::Int | Comparison::Long | Comparison::Ref => {
                [IntCC::SignedGreaterThan, IntCC::SignedLessThan].map(|code| self.b.ins().icmp(code, left, right))
            }
        };
        let [greater, less] = tests.map(|test| self.b.ins().uextend(types::I32, test));
        self.b.ins().isub(greater, less)
    }

    pub fn numeric(&mut self, function: Numeric, ty: Type, args: &[Value]) -> clif::Value {
        let float = ty.is_float();
        let ty = machine_type(ty);
        let args = self.values_of(args);
        let ins = self.b.ins();
        let result = match function {
            Numeric::Sqrt => ins.sqrt(args[0]),
            Numeric::Abs if float => ins.fabs(args[0]),
            Numeric::Abs => ins.iabs(args[0]),
            Numeric::Floor => ins.floor(args[0]),
            Numeric::Ceil => ins.ceil(args[0]),
            Numeric::Nearest => ins.nearest(args[0]),
            Numeric::Min if float => ins.fmin(args[0], args[1]),
            Numeric::Max if float => ins.fmax(args[0], args[1]),
            Numeric::Min => ins.smin(args[0], args[1]),
            Numeric::Max => ins.smax(args[0], args[1]),
            Numeric::FusedMultiplyAdd => ins.fma(args[0], args[1], args[2]),
            Numeric::Reinterpret => ins.bitcast(ty, MemFlagsData::new(), args[0]),
            Numeric::LeadingZeros => ins.clz(args[0]),
            Numeric::TrailingZeros => ins.ctz(args[0]),
            Numeric::BitCount => ins.popcnt(args[0]),
            Numeric::ReverseBytes => ins.bswap(args[0]),
            Numeric::RotateLeft => ins.rotl(args[0], args[1]),
            Numeric::MultiplyHigh => ins.smulhi(args[0], args[1]),
            Numeric::UnsignedMultiplyHigh => ins.umulhi(args[0], args[1]),
        };
        // Counts of a `long`'s bits are `int`s.
        if self.b.func.dfg.value_type(result) == ty { result } else { self.b.ins().ireduce(ty, result) }
    }
}
