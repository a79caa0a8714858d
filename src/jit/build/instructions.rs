//! One instruction at a time.

use super::builder::{Builder, Built, Stop};
use super::refusal::Refusal;
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Field};
use rjit_runtime::classfile::{BasicType, CpIndex};
use rjit_runtime::code::{self, BinaryOp, Code, Comparison, Instr, MathFunction, Operand, Reg};

impl Builder<'_, '_> {
    pub(super) fn instruction(&mut self, code: &Code, instr: Instr) -> Built {
        let result = match instr {
            Instr::Const { kind, bits, .. } => self.graph.constant(kind.into(), bits),
            Instr::Ldc { kind, .. } => {
                let Some(known) = self.vm.loaded_constant(self.position(), kind) else {
                    return Err(self.exit(ExitReason::Unlinked));
                };
                self.known_value(known, kind.into())
            }
            Instr::OwnClass { .. } => self.mirror(self.scope().body.method().holder()),
            Instr::Move { dst, src } => {
                self.path.registers[dst.index()] = self.path.registers[src.index()];
                return Ok(());
            }
            Instr::Binary { op, kind, lhs, rhs, .. } => {
                let shifts = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
                let right = self.operand(rhs, if shifts { Type::Int } else { kind.into() })?;
                self.binary(op, kind.into(), self.get(lhs)?, right)?
            }
            Instr::Negate { kind, src, .. } => self.pure(Op::Negate, kind.into(), &[self.get(src)?]),
            Instr::Convert { conversion, src, .. } => {
                self.pure(Op::Convert(conversion), conversion.result().into(), &[self.get(src)?])
            }
            Instr::Math { function, lhs, rhs, .. } => self.math(function, self.get(lhs)?, self.get(rhs)?),
            Instr::Compare { comparison, lhs, rhs, .. } => {
                self.pure(Op::Compare(comparison), Type::Int, &[self.get(lhs)?, self.get(rhs)?])
            }
            Instr::If { comparison, condition, lhs, rhs, target } => {
                let left = self.get(lhs)?;
                let right = self.operand(rhs, self.graph[left].ty)?;
                return self.branch(comparing(comparison, condition, left, right), target);
            }
            Instr::Goto { target } => return ended(self.go_to(target)),
            Instr::Switch { src, table } => return ended(self.switch(self.get(src)?, &code.switches[table as usize])),
            Instr::Return { src } => return ended(self.leave_scope(src)),
            Instr::Mark(_) => return Ok(()),
            Instr::Throw { .. } if self.vm.are_exceptions_watched() => return Err(self.exit(ExitReason::Rare)),
            Instr::Throw { src } => {
                self.check_not_null(self.get(src)?)?;
                return ended(self.dispatch(self.get(src)?));
            }
            Instr::Catch { .. } => self.get(Reg(code.registers))?,
            Instr::ArrayLoad { element, array, index, .. } => {
                self.array_load(element, self.get(array)?, self.get(index)?)?
            }
            Instr::ArrayStore { element, array, index, src } => {
                return self.array_store(element, self.get(array)?, self.get(index)?, self.get(src)?);
            }
            Instr::ArrayLength { array, .. } => self.array_length(self.get(array)?)?,
            Instr::GetField { index, object, .. } => {
                let (field, object) = self.field_and_holder(index, Some(object))?;
                self.get_field(field, object)
            }
            Instr::GetStatic { index, .. } => {
                let (field, mirror) = self.field_and_holder(index, None)?;
                self.get_field(field, mirror)
            }
            Instr::PutField { index, object, src, .. } => {
                let (field, object) = self.field_and_holder(index, Some(object))?;
                self.put_field(field, object, self.get(src)?);
                return Ok(());
            }
            Instr::PutStatic { index, src, .. } => {
                let (field, mirror) = self.field_and_holder(index, None)?;
                self.put_field(field, mirror, self.get(src)?);
                return Ok(());
            }
            Instr::Invoke { args, .. } => match self.invoke(self.get_all(code.list(args))?)? {
                Some(result) => result,
                None => return Ok(()),
            },
            Instr::New { .. } => {
                let class = self.linked_class()?;
                self.new_object(class)?
            }
            Instr::NewArray { length, element, .. } => self.new_array(Class::array_of(element), self.get(length)?)?,
            Instr::NewReferenceArray { length, .. } => {
                let class = self.linked_class()?;
                self.new_array(class, self.get(length)?)?
            }
            Instr::NewMultiArray { lengths, .. } => {
                let class = self.linked_class()?;
                let lengths = self.array_of(BasicType::Int, &self.get_all(code.list(lengths))?)?;
                let id = self.graph.class_id(class);
                let array = self.call_helper(Helper::NewMultiArray, Type::Ref, &[id, lengths])?;
                self.vouch(array, Stamp::object(Bound::Exact(class)))
            }
            Instr::CheckCast { src, .. } => return self.check_cast(self.get(src)?),
            Instr::InstanceOf { src, .. } => self.instance_of(self.get(src)?)?,
            Instr::MonitorEnter { src } => {
                self.guard_non_zero(self.get(src)?, ExitReason::Rare)?;
                self.completing(Op::MonitorEnter, Type::Void, &[self.get(src)?]);
                return Ok(());
            }
            Instr::MonitorExit { src } => {
                self.stateful(Op::MonitorExit, Type::Void, &[self.get(src)?]);
                return Ok(());
            }
            Instr::RegisterFinalizer { src } => return self.register_finalizer(self.get(src)?),
            Instr::BeginLocking { .. } | Instr::EndLocking { .. } => {
                return Err(Stop::Refused(Refusal::UnstructuredLocking));
            }
        };
        if let Some((register, _)) = instr.result() {
            self.set(register, result);
        }
        Ok(())
    }

    fn get_all(&self, registers: &[Reg]) -> Built<Vec<Value>> {
        registers.iter().map(|&register| self.get(register)).collect()
    }

    fn leave_scope(&mut self, result: Option<Reg>) -> Built {
        let method = self.scope().body.method();
        // JLS §17.5: whoever sees the object after this sees its final fields.
        if method.is_constructor() && method.holder().has_final_fields() {
            self.effect(Op::Fence(Fence::Stores), Type::Void, &[]);
        }
        if self.scopes.len() == 1 {
            // The state of a fresh checkpoint has only the result, so a poll that `polls` drops has kept nothing alive.
            self.path.checkpoint = None;
            self.stateful(Op::Poll, Type::Void, &[]);
        }
        self.path.registers = vec![result.map(|result| self.get(result)).transpose()?];
        let path = self.path.clone();
        self.scope_mut().returns.push(path);
        Ok(())
    }

    /// The field that the instruction names, and the checked object that has it. That is a mirror if it is static.
    fn field_and_holder(&mut self, index: CpIndex, object: Option<Reg>) -> Built<(Field, Value)> {
        let Some(field) = self.vm.linked_field(self.position(), index) else {
            return Err(self.exit(ExitReason::Unlinked));
        };
        let Some(object) = object else {
            self.check_initialised(field.holder())?;
            return Ok((field, self.mirror(field.holder())));
        };
        self.check_not_null(self.get(object)?)?;
        Ok((field, self.get(object)?))
    }

    fn linked_class(&mut self) -> Built<Class> {
        match self.vm.linked_class(self.position()) {
            Some(class) => Ok(class),
            None => Err(self.exit(ExitReason::Unlinked)),
        }
    }

    fn operand(&mut self, operand: Operand, ty: Type) -> Built<Value> {
        match operand {
            Operand::Reg(register) => self.get(register),
            Operand::Imm(value) => Ok(self.graph.constant(ty, i64::from(value) as u64)),
        }
    }

    fn math(&mut self, function: MathFunction, left: Value, right: Value) -> Value {
        // Both round the true square once.
        if function == MathFunction::Pow && self.graph[right].op == Op::Const(2f64.to_bits()) {
            return self.pure(Op::Binary(BinaryOp::Mul), Type::Double, &[left, left]);
        }
        self.pure(Op::CallRoutine(Routine::Math(function)), Type::Double, &[left, right])
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Built<Value> {
        let (op, right) = match (op, ty) {
            (BinaryOp::Rem, Type::Float) => (Op::CallRoutine(Routine::FloatRemainder), right),
            (BinaryOp::Rem, Type::Double) => (Op::CallRoutine(Routine::DoubleRemainder), right),
            (BinaryOp::Div | BinaryOp::Rem, Type::Int | Type::Long) => (Op::Binary(op), self.check_divisor(right)?),
            _ => (Op::Binary(op), right),
        };
        Ok(self.pure(op, ty, &[left, right]))
    }
}

/// For an instruction that does not fall through.
fn ended(outcome: Built) -> Built {
    outcome.and(Err(Stop::Ended))
}

/// A test that is true for NaN is the negation of one that is false for it.
fn comparing(comparison: Comparison, condition: code::Condition, left: Value, right: Value) -> Condition {
    use {Comparison::*, code::Condition::*};
    match (comparison, condition) {
        (_, Eq) => Condition::new(Test::Equal, left, right),
        (_, Ne) => Condition::new(Test::NotEqual, left, right),
        (FloatL | DoubleL, Ge) => Condition::new(Test::LessOrEqual, right, left),
        (FloatL | DoubleL, Lt) => Condition::new(Test::NotLessOrEqual, right, left),
        (FloatG | DoubleG, Le) => Condition::new(Test::LessOrEqual, left, right),
        (FloatG | DoubleG, Gt) => Condition::new(Test::NotLessOrEqual, left, right),
        (_, Lt) => Condition::new(Test::Less, left, right),
        (_, Ge) => Condition::new(Test::NotLess, left, right),
        (_, Gt) => Condition::new(Test::Less, right, left),
        (_, Le) => Condition::new(Test::NotLess, right, left),
    }
}
