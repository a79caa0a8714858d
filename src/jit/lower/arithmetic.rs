//! Numbers and comparisons.

use super::function::{Lowering, machine_type};
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use rjit_runtime::code::{BinaryOp, Comparison, Conversion};

fn is_float(ty: Type) -> bool {
    machine_type(ty).lane_type().is_float()
}

impl Lowering<'_> {
    pub fn condition(&mut self, Condition { test, args, expected }: Condition) -> clif::Value {
        let [left, right] = args.map(|arg| self.value(arg));
        let (integer, float) = match test {
            Test::Equal => (IntCC::Equal, FloatCC::Equal),
            Test::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Test::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Test::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        };
        if !is_float(self.graph[args[0]].ty) {
            return self.b.ins().icmp(if expected { integer } else { integer.complement() }, left, right);
        }
        self.b.ins().fcmp(if expected { float } else { float.complement() }, left, right)
    }

    pub fn arithmetic(&mut self, value: Value) -> clif::Value {
        let node = &self.graph[value];
        if let Some(condition) = self.graph.condition_of(value) {
            let choices: Vec<_> = node.args[2..].iter().map(|&arg| self.value(arg)).collect();
            let holds = self.condition(condition);
            return if choices.is_empty() {
                self.b.ins().uextend(types::I32, holds)
            } else {
                self.b.ins().select(holds, choices[0], choices[1])
            };
        }
        let args: smallvec::SmallVec<[clif::Value; 3]> = node.args.iter().map(|&arg| self.value(arg)).collect();
        let (float, ty) = (is_float(self.graph[node.args[0]].ty), machine_type(node.ty));
        match node.op {
            Op::Binary(BinaryOp::Div)
                if !float && self.graph.integer(node.args[1]).is_none_or(|divisor| divisor == -1) =>
            {
                // The least value over -1 would trap, where Java wraps.
                let (by_minus_one, one) =
                    (self.b.ins().icmp_imm_s(IntCC::Equal, args[1], -1), self.b.ins().iconst(ty, 1));
                let divisor = self.b.ins().select(by_minus_one, one, args[1]);
                let (quotient, negated) = (self.b.ins().sdiv(args[0], divisor), self.b.ins().ineg(args[0]));
                self.b.ins().select(by_minus_one, negated, quotient)
            }
            Op::Binary(op) => self.binary(op, float, args[0], args[1]),
            Op::Splat if ty.lane_bits() < 32 => {
                let lane = self.b.ins().ireduce(ty.lane_type(), args[0]);
                self.b.ins().splat(ty, lane)
            }
            Op::Splat => self.b.ins().splat(ty, args[0]),
            Op::Lane(lane) => self.b.ins().extractlane(args[0], lane),
            Op::Negate if float => self.b.ins().fneg(args[0]),
            Op::Convert(conversion) => self.convert(conversion, ty, args[0]),
            Op::Compare(comparison) => self.compare(comparison, args[0], args[1]),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, float, ty, &args),
            _ => self.b.ins().ineg(args[0]),
        }
    }

    fn binary(&mut self, op: BinaryOp, float: bool, left: clif::Value, right: clif::Value) -> clif::Value {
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

    fn convert(&mut self, conversion: Conversion, ty: clif::Type, from: clif::Value) -> clif::Value {
        use Conversion::*;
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

    fn compare(&mut self, comparison: Comparison, left: clif::Value, right: clif::Value) -> clif::Value {
        let mut floats = |codes: [FloatCC; 2]| codes.map(|code| self.b.ins().fcmp(code, left, right));
        let tests = match comparison {
            Comparison::FloatL | Comparison::DoubleL => floats([FloatCC::GreaterThan, FloatCC::UnorderedOrLessThan]),
            Comparison::FloatG | Comparison::DoubleG => floats([FloatCC::UnorderedOrGreaterThan, FloatCC::LessThan]),
            _ => [IntCC::SignedGreaterThan, IntCC::SignedLessThan].map(|code| self.b.ins().icmp(code, left, right)),
        };
        let [greater, less] = tests.map(|test| self.b.ins().uextend(types::I32, test));
        self.b.ins().isub(greater, less)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, float: bool, ty: clif::Type, args: &[clif::Value]) -> clif::Value {
        let ins = self.b.ins();
        let result = match intrinsic {
            Intrinsic::Sqrt => ins.sqrt(args[0]),
            Intrinsic::Abs if float => ins.fabs(args[0]),
            Intrinsic::Abs => ins.iabs(args[0]),
            Intrinsic::Floor => ins.floor(args[0]),
            Intrinsic::Ceil => ins.ceil(args[0]),
            Intrinsic::Nearest => ins.nearest(args[0]),
            Intrinsic::Min if float => ins.fmin(args[0], args[1]),
            Intrinsic::Max if float => ins.fmax(args[0], args[1]),
            Intrinsic::Min => ins.smin(args[0], args[1]),
            Intrinsic::Max => ins.smax(args[0], args[1]),
            Intrinsic::FusedMultiplyAdd => ins.fma(args[0], args[1], args[2]),
            Intrinsic::Reinterpret => ins.bitcast(ty, MemFlagsData::new(), args[0]),
            Intrinsic::LeadingZeros => ins.clz(args[0]),
            Intrinsic::TrailingZeros => ins.ctz(args[0]),
            Intrinsic::BitCount => ins.popcnt(args[0]),
            Intrinsic::ReverseBytes => ins.bswap(args[0]),
            Intrinsic::RotateLeft => ins.rotl(args[0], args[1]),
            Intrinsic::MultiplyHigh => ins.smulhi(args[0], args[1]),
            Intrinsic::UnsignedMultiplyHigh => ins.umulhi(args[0], args[1]),
        };
        // Counts of a `long`'s bits are `int`s.
        if self.b.func.dfg.value_type(result) == ty { result } else { self.b.ins().ireduce(ty, result) }
    }
}
