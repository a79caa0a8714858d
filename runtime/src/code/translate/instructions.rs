//! Translates one bytecode instruction (JVMS §6.5).

use std::ops::ControlFlow;

use super::entry::Value;
use super::error::Result;
use super::translator::{Translator, type_of};
use crate::classfile::BasicType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};
use crate::classfile::instruction::{self, Shuffle};
use crate::classfile::opcode::*;
use crate::classfile::{Constant, CpIndex, descriptor};
use crate::code::{
    BinaryOp, Comparison, Condition, Conversion, Instr, InvokeKind, Kind, Mark, MathFunction, Operand, RegList,
    SwitchTable,
};

/// The order in which the instruction set lists the variants of an operation.
const TYPES: [BasicType; 8] = [Int, Long, Float, Double, Reference, Byte, Char, Short];
const CONDITIONS: [Condition; 6] =
    [Condition::Eq, Condition::Ne, Condition::Lt, Condition::Ge, Condition::Gt, Condition::Le];
const COMPARISONS: [Comparison; 5] =
    [Comparison::Long, Comparison::FloatL, Comparison::FloatG, Comparison::DoubleL, Comparison::DoubleG];
const ARITHMETIC: [BinaryOp; 5] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div, BinaryOp::Rem];
const BITWISE: [BinaryOp; 6] =
    [BinaryOp::Shl, BinaryOp::Shr, BinaryOp::Ushr, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor];
const CONVERSIONS: [(Conversion, BasicType); 15] = {
    use Conversion::*;
    [
        (I2L, Long),
        (I2F, Float),
        (I2D, Double),
        (L2I, Int),
        (L2F, Float),
        (L2D, Double),
        (F2I, Int),
        (F2L, Long),
        (F2D, Double),
        (D2I, Int),
        (D2L, Long),
        (D2F, Float),
        (I2B, Byte),
        (I2C, Char),
        (I2S, Short),
    ]
};
const INVOKES: [InvokeKind; 5] =
    [InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static, InvokeKind::Interface, InvokeKind::Dynamic];

impl<'a> Translator<'a> {
    /// Breaks if the instruction ended the segment.
    pub(super) fn translate_instruction(&mut self) -> Result<ControlFlow<()>> {
        let Translator { bytecode, bci, .. } = *self;
        self.next = instruction::end_of(bytecode, bci).ok_or_else(|| self.malformed("a bad instruction"))?;
        match bytecode[bci] {
            GOTO | GOTO_W => self.jump(instruction::jump_target(bytecode, bci), self.subroutine)?,
            JSR | JSR_W => self.call_subroutine(instruction::jump_target(bytecode, bci))?,
            RET => self.return_from_subroutine(usize::from(bytecode[bci + 1]))?,
            WIDE if bytecode[bci + 1] == RET => {
                self.return_from_subroutine(usize::from(instruction::u16_at(bytecode, bci + 2)))?
            }
            TABLESWITCH | LOOKUPSWITCH => self.switch()?,
            IRETURN..=RETURN => self.leave(bci)?,
            ATHROW => {
                let [src] = self.operands()?;
                self.end_segment(Instr::Throw { src });
            }
            opcode => return self.straight(opcode).map(ControlFlow::Continue),
        }
        Ok(ControlFlow::Break(()))
    }

    /// An instruction that can fall through.
    fn straight(&mut self, opcode: u8) -> Result<()> {
        let Translator { bytecode, bci, .. } = *self;
        let from = |first: u8| usize::from(opcode - first);
        let byte = || bytecode[bci + 1];
        let short = |offset: usize| instruction::u16_at(bytecode, bci + offset);
        match opcode {
            NOP => {}
            ACONST_NULL => self.push(Value::Const(0), Reference),
            ICONST_M1..=ICONST_5 => self.push_int(from(ICONST_M1) as i32 - 1),
            LCONST_0 | LCONST_1 => self.push(Value::Const(from(LCONST_0) as u64), Long),
            FCONST_0..=FCONST_2 => self.push(Value::Const((from(FCONST_0) as f32).to_bits().into()), Float),
            DCONST_0 | DCONST_1 => self.push(Value::Const((from(DCONST_0) as f64).to_bits()), Double),
            BIPUSH => self.push_int((byte() as i8).into()),
            SIPUSH => self.push_int((short(1) as i16).into()),
            LDC => self.load_constant(CpIndex(byte().into()))?,
            LDC_W | LDC2_W => self.load_constant(CpIndex(short(1)))?,
            ILOAD..=ALOAD => self.load(byte().into(), TYPES[from(ILOAD)])?,
            ILOAD_0..=ALOAD_3 => self.load(from(ILOAD_0) % 4, TYPES[from(ILOAD_0) / 4])?,
            ISTORE..=ASTORE => self.store(byte().into())?,
            ISTORE_0..=ASTORE_3 => self.store(from(ISTORE_0) % 4)?,
            IINC => self.increment(byte().into(), (bytecode[bci + 2] as i8).into())?,
            WIDE => match byte() {
                load @ ILOAD..=ALOAD => self.load(short(2).into(), TYPES[usize::from(load - ILOAD)])?,
                ISTORE..=ASTORE => self.store(short(2).into())?,
                IINC => self.increment(short(2).into(), (short(4) as i16).into())?,
                _ => return Err(self.malformed("a bad wide instruction")),
            },
            IALOAD..=SALOAD => {
                let element = TYPES[from(IALOAD)];
                let [array, index] = self.operands()?;
                self.produce(2, element, |dst| Instr::ArrayLoad { element, dst, array, index })?;
            }
            IASTORE..=SASTORE => {
                let [array, index, src] = self.operands()?;
                self.consume(3, Instr::ArrayStore { element: TYPES[from(IASTORE)], array, index, src });
            }
            POP | POP2 => self.truncate(self.below(self.stack.len(), 1 + from(POP))?),
            DUP..=DUP2_X2 => self.duplicate(Shuffle::of(opcode))?,
            SWAP => {
                let base = self.base(2)?;
                self.stack.swap(base, base + 1);
            }
            IADD..=DREM => self.binary(ARITHMETIC[from(IADD) / 4], TYPES[from(IADD) % 4])?,
            ISHL..=LXOR => self.binary(BITWISE[from(ISHL) / 2], TYPES[from(ISHL) % 2])?,
            INEG..=DNEG => {
                let ty = TYPES[from(INEG)];
                let [src] = self.operands()?;
                self.produce(1, ty, |dst| Instr::Negate { kind: Kind::of(ty), dst, src })?;
            }
            I2L..=I2S => {
                let (conversion, ty) = CONVERSIONS[from(I2L)];
                let [src] = self.operands()?;
                self.produce(1, ty, |dst| Instr::Convert { conversion, dst, src })?;
            }
            LCMP..=DCMPG => self.compare(COMPARISONS[from(LCMP)])?,
            IFEQ..=IFLE => {
                self.push_int(0);
                self.branch(Comparison::Int, CONDITIONS[from(IFEQ)])?;
            }
            IF_ICMPEQ..=IF_ICMPLE => self.branch(Comparison::Int, CONDITIONS[from(IF_ICMPEQ)])?,
            IF_ACMPEQ | IF_ACMPNE => self.branch(Comparison::Ref, CONDITIONS[from(IF_ACMPEQ)])?,
            IFNULL | IFNONNULL => {
                self.push(Value::Const(0), Reference);
                self.branch(Comparison::Ref, CONDITIONS[from(IFNULL)])?;
            }
            GETSTATIC..=PUTFIELD => self.access_field(opcode, CpIndex(short(1)))?,
            INVOKEVIRTUAL..=INVOKEDYNAMIC => self.invoke(INVOKES[from(INVOKEVIRTUAL)], CpIndex(short(1)))?,
            NEW => self.produce(0, Reference, |dst| Instr::New { dst, index: CpIndex(short(1)) })?,
            NEWARRAY => {
                let element = BasicType::from_array_code(byte()).ok_or_else(|| self.malformed("a bad array type"))?;
                let [length] = self.operands()?;
                self.produce(1, Reference, |dst| Instr::NewArray { dst, length, element })?;
            }
            ANEWARRAY => {
                let [length] = self.operands()?;
                self.produce(1, Reference, |dst| Instr::NewReferenceArray { dst, length, index: CpIndex(short(1)) })?;
            }
            MULTIANEWARRAY => {
                let dimensions = usize::from(bytecode[bci + 3]);
                let lengths = self.list(dimensions)?;
                self.produce(dimensions, Reference, |dst| Instr::NewMultiArray {
                    dst,
                    lengths,
                    index: CpIndex(short(1)),
                })?;
            }
            ARRAYLENGTH => {
                let [array] = self.operands()?;
                self.produce(1, Int, |dst| Instr::ArrayLength { dst, array })?;
            }
            CHECKCAST => {
                let [src] = self.operands()?;
                self.emit(Instr::CheckCast { src, index: CpIndex(short(1)) });
            }
            INSTANCEOF => {
                let [src] = self.operands()?;
                self.produce(1, Boolean, |dst| Instr::InstanceOf { dst, src, index: CpIndex(short(1)) })?;
            }
            MONITORENTER => {
                let [src] = self.operands()?;
                self.consume(1, Instr::MonitorEnter { src });
            }
            MONITOREXIT => {
                let [src] = self.operands()?;
                self.consume(1, Instr::MonitorExit { src });
            }
            _ => return Err(self.malformed("a bad instruction")),
        }
        Ok(())
    }

    fn push_int(&mut self, value: i32) {
        self.push(Value::Const((value as u32).into()), Int);
    }

    fn load(&mut self, slot: usize, ty: BasicType) -> Result<()> {
        let register = self.local(slot)?;
        self.push(Value::Reg(register), ty);
        self.copy_loaded(register)
    }

    fn increment(&mut self, slot: usize, amount: i32) -> Result<()> {
        let dst = self.local(slot)?;
        self.evacuate(dst, 0)?;
        self.emit(Instr::Binary { op: BinaryOp::Add, kind: Kind::Int, dst, lhs: dst, rhs: Operand::Imm(amount) });
        Ok(())
    }

    fn binary(&mut self, op: BinaryOp, ty: BasicType) -> Result<()> {
        let base = self.base(2)?;
        let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        if commutes && self.stack[base].immediate().is_some() {
            self.stack.swap(base, base + 1);
        }
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let lhs = self.register_at(base)?;
        let rhs = match self.stack[base + 1].immediate() {
            Some(value) if matches!(ty, Int | Long) && !(divides && matches!(value, 0 | -1)) => Operand::Imm(value),
            _ => Operand::Reg(self.register_at(base + 1)?),
        };
        self.produce(2, ty, |dst| Instr::Binary { op, kind: Kind::of(ty), dst, lhs, rhs })
    }

    fn compare(&mut self, comparison: Comparison) -> Result<()> {
        if let Some(test @ IFEQ..=IFLE) = self.next_opcode(self.next) {
            self.bci = self.next;
            self.mark(Mark::Bytecode);
            self.next += usize::from(TABLE[usize::from(test)].length);
            return self.branch(comparison, CONDITIONS[usize::from(test - IFEQ)]);
        }
        let [lhs, rhs] = self.operands()?;
        self.produce(2, Byte, |dst| Instr::Compare { comparison, dst, lhs, rhs })
    }

    fn branch(&mut self, comparison: Comparison, mut condition: Condition) -> Result<()> {
        self.settle(2)?;
        let base = self.base(2)?;
        let is_integer = matches!(comparison, Comparison::Int | Comparison::Long | Comparison::Ref);
        let small = |this: &Self, depth: usize| {
            this.stack[depth].immediate().filter(|&value| is_integer && i16::try_from(value).is_ok())
        };
        if small(self, base).is_some() && small(self, base + 1).is_none() {
            self.stack.swap(base, base + 1);
            condition = condition.swapped();
        }
        let lhs = self.register_at(base)?;
        let rhs = match small(self, base + 1) {
            Some(value) => Operand::Imm(value),
            None => Operand::Reg(self.register_at(base + 1)?),
        };
        self.truncate(base);
        let target = self.label(instruction::jump_target(self.bytecode, self.bci))?;
        self.emit(Instr::If { comparison, condition, lhs, rhs, target });
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        self.settle(1)?;
        let [src] = self.operands()?;
        self.pop()?;
        let (default, cases) = instruction::switch_targets(self.bytecode, self.bci);
        let mut cases = cases.map(|(key, bci)| Ok((key, self.label(bci)?))).collect::<Result<Vec<_>>>()?;
        cases.sort_by_key(|&(key, _)| key);
        cases.dedup_by_key(|&mut (key, _)| key);
        let default = self.label(default)?;
        self.code.switches.push(SwitchTable { cases, default });
        self.end_segment(Instr::Switch { src, table: self.code.switches.len() as u32 - 1 });
        Ok(())
    }

    fn load_constant(&mut self, index: CpIndex) -> Result<()> {
        match self.pool.get(index) {
            Constant::Integer(value) => self.push_int(value),
            Constant::Float(value) => self.push(Value::Const(value.to_bits().into()), Float),
            Constant::Long(value) => self.push(Value::Const(value as u64), Long),
            Constant::Double(value) => self.push(Value::Const(value.to_bits()), Double),
            constant => {
                let ty = if matches!(constant, Constant::Dynamic(_)) { self.field_type(index)? } else { Reference };
                self.produce(0, ty, |dst| Instr::Ldc { dst, kind: Kind::of(ty), index })?;
            }
        }
        Ok(())
    }

    fn descriptor(&self, index: CpIndex) -> Result<&'a [u8]> {
        match self.pool.get(index) {
            Constant::Field(member) | Constant::Method(member) | Constant::InterfaceMethod(member) => {
                Ok(member.descriptor)
            }
            Constant::Dynamic(site) | Constant::InvokeDynamic(site) => Ok(site.descriptor),
            _ => Err(self.malformed("a constant of the wrong kind")),
        }
    }

    fn field_type(&self, index: CpIndex) -> Result<BasicType> {
        self.descriptor(index).map(type_of)
    }

    fn access_field(&mut self, opcode: u8, index: CpIndex) -> Result<()> {
        let ty = self.field_type(index)?;
        match opcode {
            GETSTATIC => {
                self.mark(Mark::Field);
                self.produce(0, ty, |dst| Instr::GetStatic { ty, dst, index })
            }
            PUTSTATIC => {
                let [src] = self.operands()?;
                self.mark(Mark::Field);
                self.consume(1, Instr::PutStatic { ty, src, index });
                Ok(())
            }
            GETFIELD => {
                let [object] = self.operands()?;
                self.mark(Mark::Field);
                self.produce(1, ty, |dst| Instr::GetField { ty, dst, object, index })
            }
            _ => {
                let [object, src] = self.operands()?;
                self.mark(Mark::Field);
                self.consume(2, Instr::PutField { ty, object, src, index });
                Ok(())
            }
        }
    }

    fn list(&mut self, count: usize) -> Result<RegList> {
        let start = self.code.lists.len() as u32;
        for depth in self.base(count)?..self.stack.len() {
            let register = self.register_at(depth)?;
            self.code.lists.push(register);
        }
        Ok(RegList { start, len: count as u16 })
    }

    fn math(&mut self, function: MathFunction) -> Result<()> {
        if function == MathFunction::Pow {
            let [lhs, rhs] = self.operands()?;
            return self.produce(2, Double, |dst| Instr::Math { function, dst, lhs, rhs });
        }
        let [lhs] = self.operands()?;
        self.produce(1, Double, |dst| Instr::Math { function, dst, lhs, rhs: lhs })
    }

    fn invoke(&mut self, kind: InvokeKind, index: CpIndex) -> Result<()> {
        if let (InvokeKind::Static, Constant::Method(callee)) = (kind, self.pool.get(index))
            && let Some(function) = MathFunction::replacing(self.class, callee)
        {
            return self.math(function);
        }
        let descriptor = self.descriptor(index)?;
        if !descriptor.starts_with(b"(") {
            return Err(self.malformed("a call of something that is no method"));
        }
        let has_receiver = !matches!(kind, InvokeKind::Static | InvokeKind::Dynamic);
        let count = descriptor::parameters(descriptor).count() + usize::from(has_receiver);
        let args = self.list(count)?;
        match type_of(descriptor::result(descriptor)) {
            BasicType::Void => self.consume(count, Instr::Invoke { kind, dst: None, args, index }),
            ty => self.produce(count, ty, |dst| Instr::Invoke { kind, dst: Some((dst, Kind::of(ty))), args, index })?,
        }
        Ok(())
    }
}
