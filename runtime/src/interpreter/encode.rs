//! Turns register code into the instructions that the handlers run.

use super::families::{self, Operands, Right};
use super::far::{self, FarBranch};
use super::handlers::{self, Opcode};
use crate::classfile::BasicType;
use crate::code::*;
use crate::model::body::{CallSite, FrameHeader, Op, Parts, SwitchSite};
use crate::model::{Body, Definition, Method, Regime};
use std::sync::atomic::{AtomicU32, Ordering};

fn op(opcode: Opcode, a: Reg, b: Reg, c: u16, cell: u64) -> Op {
    Op::new(opcode as u16, a.0, b.0, c, cell)
}

fn in_high_half(value: u32) -> u64 {
    u64::from(value) << 32
}

struct Encoder<'a> {
    code: &'a Code,
    method: &'static Method,
    call_sites: Vec<CallSite>,
    switch_sites: Vec<SwitchSite>,
    casts: Vec<Pc>,
    /// These follow the argument lists, from the end backwards.
    far: Vec<far::Description>,
}

pub fn encode(method: &'static Method, definition: &'static Definition, code: Code) -> Body {
    let count = |wanted: fn(&Instr) -> bool| code.instrs.iter().filter(|instr| wanted(instr)).count();
    let call_sites = Vec::with_capacity(count(|instr| matches!(instr, Instr::Invoke { .. })));
    let switch_sites = Vec::with_capacity(count(|instr| matches!(instr, Instr::Switch { .. })));
    let mut encoder = Encoder { code: &code, method, call_sites, switch_sites, casts: Vec::new(), far: Vec::new() };
    let mut ops = Vec::with_capacity(code.instrs.len());
    for (pc, &instr) in code.instrs.iter().enumerate() {
        ops.push(encoder.encode(Pc(pc as u32), instr));
    }
    let Encoder { call_sites, switch_sites, casts, far, .. } = encoder;
    let is_debuggable = Regime::DEBUGGING.holds();
    let added = if is_debuggable { count(|instr| matches!(instr, Instr::Mark(_) | Instr::Move { .. })) } else { 0 };
    let mut lists = code.lists;
    lists.extend(far.iter().rev().flatten());
    let linked = (0..ops.len().div_ceil(8)).map(|_| 0.into()).collect();
    let parts = Parts::new(ops, call_sites, switch_sites, code.handlers, casts, code.bcis, lists, linked);
    // Until the sites had their addresses, their instructions held their indexes.
    for (op, instr) in parts.ops().iter().zip(&code.instrs) {
        match instr {
            Instr::Invoke { .. } => op.point_to(&parts.call_sites()[op.cell() as usize]),
            Instr::Switch { .. } => op.point_to(&parts.switch_sites()[op.cell() as usize]),
            _ => {}
        }
    }
    Body {
        calls: 0.into(),
        back_edges: 0.into(),
        compiler_state: 0.into(),
        registers: code.registers,
        is_watched: false.into(),
        linking: Default::default(),
        size: (code.instrs.len() - added) as u32,
        method,
        definition,
        parts,
        failures: Default::default(),
        notes: Default::default(),
        history: Default::default(),
        reference_maps: Default::default(),
        saved_frames: Default::default(),
    }
}

impl Encoder<'_> {
    fn encode(&mut self, pc: Pc, instr: Instr) -> Op {
        use {BasicType as T, Instr as I, Opcode as O};
        const NONE: Reg = Reg(0);
        match instr {
            I::Const { dst, bits, .. } => op(O::Const, dst, NONE, 0, bits),
            I::Ldc { dst, index, .. } => op(O::LinkLdc, dst, NONE, index.0, 0),
            I::OwnClass { dst } => op(O::LoadRoot, dst, NONE, 0, self.method.class.mirror.address() as u64),
            I::Move { dst, src } => op(O::Move, dst, src, 0, 0),
            I::Binary { op: operation, kind, dst, lhs, rhs } => match rhs {
                Operand::Reg(rhs) => op(families::binary(operation, kind, Right::Register), dst, lhs, rhs.0, 0),
                Operand::Imm(value) => {
                    op(families::binary(operation, kind, Right::Immediate), dst, lhs, 0, i64::from(value) as u64)
                }
            },
            I::Negate { kind, dst, src } => op(families::negate(kind), dst, src, 0, 0),
            I::Convert { conversion, dst, src } => op(families::convert(conversion), dst, src, 0, 0),
            I::Math { function, dst, lhs, rhs } => op(O::Math, dst, lhs, rhs.0, function.routine() as usize as u64),
            I::Compare { comparison, dst, lhs, rhs } => {
                let (opcode, unordered) = match comparison {
                    Comparison::Int => (O::CompareInt, 0),
                    Comparison::Long | Comparison::Ref => (O::CompareLong, 0),
                    Comparison::FloatL => (O::CompareFloat, -1),
                    Comparison::FloatG => (O::CompareFloat, 1),
                    Comparison::DoubleL => (O::CompareDouble, -1),
                    Comparison::DoubleG => (O::CompareDouble, 1i64),
                };
                op(opcode, dst, lhs, rhs.0, unordered as u64)
            }
            I::If { comparison, condition, lhs, rhs, target } => {
                self.branch(comparison, condition, lhs, rhs, target.0 as i32 - pc.0 as i32)
            }
            I::Goto { target } => {
                let offset = target.0.wrapping_sub(pc.0);
                op(O::Goto, Reg(offset as u16), Reg((offset >> 16) as u16), 0, 0)
            }
            I::Switch { src, table } => self.switch(pc, src, &self.code.switches[table as usize]),
            I::Return { src: Some(src) } => op(O::Return, src, NONE, 0, 0),
            I::Return { src: None } if self.method.is_constructor() => op(O::ReturnFromConstructor, NONE, NONE, 0, 0),
            I::Return { src: None } => op(O::ReturnVoid, NONE, NONE, 0, 0),
            I::Throw { src } => op(O::Throw, src, NONE, 0, 0),
            I::Catch { dst } => op(O::Catch, dst, NONE, 0, 0),
            I::ArrayLoad { element, dst, array, index } => {
                let opcode = match element {
                    T::Boolean | T::Byte | T::Void => O::LoadByte,
                    T::Char => O::LoadChar,
                    T::Short => O::LoadShort,
                    T::Int | T::Float => O::Load32,
                    T::Long | T::Double => O::Load64,
                    T::Reference => O::LoadReference,
                };
                op(opcode, dst, array, index.0, 0)
            }
            I::ArrayStore { element, array, index, src } => {
                let opcode = match element {
                    T::Boolean | T::Byte | T::Void => O::StoreByte,
                    T::Char | T::Short => O::Store16,
                    T::Int | T::Float => O::Store32,
                    T::Long | T::Double => O::Store64,
                    T::Reference => O::StoreReference,
                };
                op(opcode, src, array, index.0, 0)
            }
            I::ArrayLength { dst, array } => op(O::ArrayLength, dst, array, 0, 0),
            I::GetField { ty, dst, object, index } => {
                op(O::LinkGetField, dst, object, index.0, in_high_half(ty as u32))
            }
            I::PutField { ty, object, src, index } => {
                op(O::LinkPutField, src, object, index.0, in_high_half(ty as u32))
            }
            I::GetStatic { ty, dst, index } => op(O::LinkGetStatic, dst, Reg(ty as u16), index.0, 0),
            I::PutStatic { ty, src, index } => op(O::LinkPutStatic, src, Reg(ty as u16), index.0, 0),
            I::Invoke { kind, dst, args, index } => {
                let argument = |position: usize| self.code.list(args).get(position).copied().unwrap_or(NONE);
                self.call_sites.push(CallSite {
                    method: 0.into(),
                    frame_size: (FrameHeader::frame_words(self.code.registers) * size_of::<u64>()) as u32,
                    more_arguments: [argument(2).0, argument(3).0],
                    argument_count: args.len,
                    dispatch: 0.into(),
                    count: 0.into(),
                    receivers: Default::default(),
                    receiver_counts: Default::default(),
                    extra: 0.into(),
                    list: args.start,
                    index,
                });
                let site = self.call_sites.len() as u64 - 1;
                let dst = dst.map_or(Reg(self.code.registers), |(dst, _)| dst);
                op(families::unlinked_call(kind), dst, argument(0), argument(1).0, site)
            }
            I::New { dst, index } => op(O::LinkNew, dst, NONE, index.0, 0),
            I::NewArray { dst, length, element } => {
                op(O::NewArray, dst, length, 0, handlers::array_class_id(element).into())
            }
            I::NewReferenceArray { dst, length, index } => op(O::LinkNewArray, dst, length, index.0, 0),
            I::NewMultiArray { dst, lengths, index } => {
                op(O::LinkNewMultiArray, dst, Reg(lengths.len), index.0, in_high_half(lengths.start))
            }
            I::CheckCast { src, index } => {
                self.casts.push(pc);
                op(O::LinkCheckCast, NONE, src, index.0, 0)
            }
            I::InstanceOf { dst, src, index } => {
                self.casts.push(pc);
                op(O::LinkInstanceOf, dst, src, index.0, 0)
            }
            I::MonitorEnter { src } => op(O::MonitorEnter, src, NONE, 0, 0),
            I::MonitorExit { src } => op(O::MonitorExit, src, NONE, 0, 0),
            I::BeginLocking { dst } => op(O::BeginLocking, dst, NONE, 0, 0),
            I::EndLocking { src } => op(O::EndLocking, src, NONE, 0, 0),
            I::RegisterFinalizer { src } => op(O::RegisterFinalizer, src, NONE, 0, 0),
            I::Mark(mark) => {
                let following = self.code.instrs[pc.index()..].iter().take(u8::MAX.into());
                let run = following.take_while(|instr| matches!(instr, I::Mark(_))).count();
                let (kind, result) = match mark {
                    Mark::Entry => (0, NONE),
                    Mark::Bytecode => (1, NONE),
                    Mark::Field => (2, NONE),
                    Mark::Exit(None) => (3, NONE),
                    Mark::Exit(Some(result)) => (4, result),
                };
                op(O::Mark, Reg(run as u16), Reg(kind), result.0, 0)
            }
        }
    }

    fn branch(&mut self, comparison: Comparison, condition: Condition, lhs: Reg, rhs: Operand, offset: i32) -> Op {
        let (right, rhs) = match rhs {
            Operand::Reg(register) => (Right::Register, register),
            Operand::Imm(value) => (Right::Immediate, Reg(value as u16)),
        };
        let Ok(near) = i16::try_from(offset) else {
            self.far.push(FarBranch { comparison, condition, right, offset }.describe());
            return op(Opcode::IfFar, lhs, rhs, self.far.len() as u16 - 1, 0);
        };
        match families::branch(comparison, condition, right) {
            (opcode, Operands::AsGiven) => op(opcode, lhs, rhs, near as u16, 0),
            (opcode, Operands::Swapped) => op(opcode, rhs, lhs, near as u16, 0),
        }
    }

    fn switch(&mut self, pc: Pc, src: Reg, table: &SwitchTable) -> Op {
        let dense = table.cases.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let targets = table.cases.iter().map(|&(_, target)| target).chain([table.default]);
        self.switch_sites.push(SwitchSite {
            keys: table.cases.iter().filter(|_| !dense).map(|&(key, _)| key).collect(),
            first: table.cases.first().map_or(0, |&(key, _)| key),
            targets: targets.map(|target| (target.0 as i32 - pc.0 as i32, AtomicU32::new(0))).collect(),
        });
        let site = self.switch_sites.len() as u64 - 1;
        op(if dense { Opcode::TableSwitch } else { Opcode::LookupSwitch }, src, Reg(0), 0, site)
    }
}

pub fn opcode(op: &Op) -> Opcode {
    handlers::OPCODES[usize::from(op.opcode.load(Ordering::Acquire))]
}

/// None for any other instruction.
pub fn mark(op: &Op) -> Option<Mark> {
    let marks = || [Mark::Entry, Mark::Bytecode, Mark::Field, Mark::Exit(None), Mark::Exit(Some(Reg(op.c)))];
    (opcode(op) == Opcode::Mark).then(|| marks()[usize::from(op.b)])
}
