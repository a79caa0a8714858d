//! One instruction at a time.

use super::facts::Info;
use super::{Builder, Built, Stop, test};
use crate::jit::conditions::{Fact, Origin};
use crate::jit::helpers;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{self, BinaryOp, Code, Comparison, Instr, Kind, Operand};
use rjit_runtime::model::{Class, known};

impl Builder<'_> {
    pub(super) fn instruction(&mut self, code: &Code, instr: Instr) -> Built {
        let (body, pc) = (self.scope().body, self.scope().pc);
        let result = match instr {
            Instr::Const { kind, bits, .. } => self.graph.constant(kind.into(), bits),
            Instr::Ldc { kind: Kind::Ref, .. } => {
                let root = body.constant(pc).ok_or_else(|| self.exit(Reason::Unlinked))?;
                self.object_constant(self.t.root(root), |names| Origin::Ldc(names.body(body), pc))
            }
            Instr::Ldc { kind, .. } => {
                let bits = body.constant_bits(pc).ok_or_else(|| self.exit(Reason::Unlinked))?;
                // A bootstrap method computed it.
                self.record.spoil();
                self.graph.constant(kind.into(), bits)
            }
            Instr::OwnClass { .. } => self.mirror(body.method.class),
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
            Instr::Compare { comparison, lhs, rhs, .. } => {
                self.pure(Op::Compare(comparison), Type::Int, &[self.get(lhs)?, self.get(rhs)?])
            }
            Instr::If { comparison, condition, lhs, rhs, target } => {
                let left = self.get(lhs)?;
                let right = self.operand(rhs, self.graph[left].ty)?;
                return self.branch(comparing(comparison, condition, left, right), target);
            }
            Instr::Goto { target } => return self.go_to(target).and(Err(Stop::Ended)),
            Instr::Switch { src, table } => {
                return self.switch(self.get(src)?, &code.switches[table as usize]).and(Err(Stop::Ended));
            }
            Instr::Return { src } => {
                if body.method.is_constructor()
                    && body.method.class.fields.iter().any(|field| field.is_final() && !field.is_static())
                {
                    self.effect(Op::Fence(false), Type::Void, &[], None);
                }
                self.path.registers = vec![src.map(|src| self.get(src)).transpose()?];
                let path = self.path.clone();
                self.scope_mut().returns.push(path);
                return Err(Stop::Ended);
            }
            Instr::Throw { src } => {
                self.check_not_null(self.get(src)?)?;
                return self.dispatch(self.get(src)?).and(Err(Stop::Ended));
            }
            Instr::Catch { .. } => self.get(code::Reg(code.registers))?,
            Instr::ArrayLoad { element, array, index, .. } => {
                self.array_load(element, self.get(array)?, self.get(index)?)?
            }
            Instr::ArrayStore { element, array, index, src } => {
                return self.array_store(element, self.get(array)?, self.get(index)?, self.get(src)?);
            }
            Instr::ArrayLength { array, .. } => self.array_length(self.get(array)?)?,
            Instr::GetField { index, .. }
            | Instr::PutField { index, .. }
            | Instr::GetStatic { index, .. }
            | Instr::PutStatic { index, .. } => {
                let field = body.field(pc, index).ok_or_else(|| self.exit(Reason::Unlinked))?;
                self.record.linked_field(body, pc, index.0, field);
                let object = match instr {
                    Instr::GetField { object, .. } | Instr::PutField { object, .. } => self.get(object)?,
                    _ => self.check_initialised(field.class).map(|()| self.mirror(field.class))?,
                };
                self.check_not_null(object)?;
                match instr {
                    Instr::PutField { src, .. } | Instr::PutStatic { src, .. } => {
                        return self.put_field(field, object, self.get(src)?);
                    }
                    _ => self.get_field(field, object),
                }
            }
            Instr::Invoke { dst, args, .. } => {
                let arguments =
                    code.list(args).iter().map(|&register| self.get(register)).collect::<Built<Vec<_>>>()?;
                match self.invoke(arguments)?.filter(|_| dst.is_some()) {
                    Some(result) => result,
                    None => return Ok(()),
                }
            }
            Instr::New { .. } => self.linked_class().and_then(|class| self.new_object(class))?,
            Instr::NewArray { length, element, .. } => {
                self.new_array(known::array_class(element), self.get(length)?)?
            }
            Instr::NewReferenceArray { length, .. } => {
                self.linked_class().and_then(|class| self.new_array(class, self.get(length)?))?
            }
            Instr::NewMultiArray { lengths, .. } => {
                let (class, count) = (self.linked_class()?, self.graph.int(lengths.len.into()));
                let list = self.new_array(known::array_class(BasicType::Int), count)?;
                for (index, &register) in code.list(lengths).iter().enumerate() {
                    let args = [list, self.graph.int(index as i32), self.get(register)?];
                    self.effect(Op::StoreElement(BasicType::Int), Type::Void, &args, None);
                }
                let args = [self.class_id(class), list];
                let array = self.call_helper(&helpers::NEW_MULTI_ARRAY, Type::Ref, &args)?;
                self.facts.declare(array, Info::exactly(class));
                array
            }
            Instr::CheckCast { src, .. } => return self.check_cast(self.get(src)?),
            Instr::InstanceOf { src, .. } => self.instance_of(self.get(src)?)?,
            Instr::MonitorEnter { src } => {
                let condition = !self.is_zero(self.get(src)?);
                self.guard(condition, Reason::Rare)?;
                let state = self.state_during(self.scopes.len() - 1);
                self.effect(Op::MonitorEnter, Type::Void, &[self.get(src)?], Some(state));
                return Ok(());
            }
            Instr::MonitorExit { src } => {
                self.stateful(Op::MonitorExit, Type::Void, &[self.get(src)?]);
                return Ok(());
            }
            Instr::RegisterFinalizer { src } => return self.register_finalizer(self.get(src)?),
            Instr::BeginLocking { .. } | Instr::EndLocking { .. } => {
                return Err(Stop::Refused("its locking is not provably structured"));
            }
        };
        instr.result().inspect(|&(register, _)| self.set(register, result));
        Ok(())
    }

    /// The class that the instruction names, once it is linked.
    pub(super) fn named_class(&mut self) -> Option<&'static Class> {
        let (body, pc) = (self.scope().body, self.scope().pc);
        body.class(pc)
            .inspect(|class| self.record.note(|names| Fact::LinkedClass(names.body(body), pc, names.class(class))))
    }

    fn linked_class(&mut self) -> Built<&'static Class> {
        self.named_class().ok_or_else(|| self.exit(Reason::Unlinked))
    }

    fn operand(&mut self, operand: Operand, ty: Type) -> Built<Value> {
        match operand {
            Operand::Reg(register) => self.get(register),
            Operand::Imm(value) => Ok(self.graph.constant(ty, i64::from(value) as u64)),
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Built<Value> {
        match (op, ty) {
            (BinaryOp::Rem, Type::Float) => {
                return Ok(self.pure(Op::CallRoutine(&helpers::FLOAT_REMAINDER), ty, &[left, right]));
            }
            (BinaryOp::Rem, Type::Double) => {
                return Ok(self.pure(Op::CallRoutine(&helpers::DOUBLE_REMAINDER), ty, &[left, right]));
            }
            (BinaryOp::Div | BinaryOp::Rem, Type::Int | Type::Long) => {
                let condition = !self.is_zero(right);
                self.check(condition, Reason::DivisionByZero, &helpers::THROW_DIVISION_BY_ZERO, &[])?;
            }
            _ => {}
        }
        Ok(self.pure(Op::Binary(op), ty, &[left, right]))
    }
}

/// A test that is true for NaN is the negation of one that is false for it.
fn comparing(comparison: Comparison, condition: code::Condition, left: Value, right: Value) -> Condition {
    use {Comparison::*, code::Condition::*};
    match (comparison, condition) {
        (_, Eq) => test(Test::Equal, left, right),
        (_, Ne) => !test(Test::Equal, left, right),
        (FloatL | DoubleL, Ge) => test(Test::LessOrEqual, right, left),
        (FloatL | DoubleL, Lt) => !test(Test::LessOrEqual, right, left),
        (FloatG | DoubleG, Le) => test(Test::LessOrEqual, left, right),
        (FloatG | DoubleG, Gt) => !test(Test::LessOrEqual, left, right),
        (_, Lt) => test(Test::Less, left, right),
        (_, Ge) => !test(Test::Less, left, right),
        (_, Gt) => test(Test::Less, right, left),
        (_, Le) => !test(Test::Less, right, left),
    }
}
