//! The static constraints (JVMS §4.9.1): what instructions may say, whatever the types.

use super::fault::Fault;
use super::reserved;
use super::types::Type;
use super::verdict::Verdict;
use super::verifier::Verifier;
use crate::classfile::opcode::{self, *};
use crate::classfile::{BasicType, Constant, ExceptionHandler, descriptor};

impl Verifier<'_, '_> {
    pub(super) fn find_instructions(&mut self) -> Verdict {
        self.starts = vec![false; self.code.bytecode.len()];
        while self.at < self.starts.len() {
            let reserved = || {
                let (_, length) = reserved::describe(self.byte(0), self.jdk).filter(|_| !self.infers())?;
                (1..=self.starts.len() - self.at).contains(&length).then_some(length)
            };
            let length = opcode::length_at(self.code.bytecode, self.at).or_else(reserved);
            let length = length.ok_or_else(|| self.refuse(Fault::Undecodable))?;
            self.starts[self.at] = true;
            self.at += length;
        }
        self.at = 0;
        Ok(())
    }

    fn is_end_of_range(&self, offset: usize) -> bool {
        offset == self.starts.len() || self.is_instruction(offset)
    }

    /// Gives what the handler's frame has on its stack.
    pub(super) fn check_handler_entry(&mut self, entry: ExceptionHandler) -> Verdict<Type> {
        let ExceptionHandler { start, end, handler, catch_type } = entry;
        self.require(self.is_instruction(start.into()), Fault::HandlerStart(start))?;
        self.require(self.is_end_of_range(end.into()), Fault::HandlerEnd(end))?;
        self.require(self.is_instruction(handler.into()), Fault::HandlerTarget(handler))?;
        let throwable = self.names.class(b"java/lang/Throwable".as_slice());
        let Some(index) = catch_type else { return Ok(throwable) };
        let caught = self.class_name(index).map_or(throwable, |name| self.names.class(name));
        let is_throwable = self.is_assignable(caught, throwable)?;
        self.require(is_throwable, Fault::CatchType { handler, index })?;
        Ok(caught)
    }

    pub(super) fn check_variables(&self) -> Verdict {
        self.code.local_variables(&self.class.pool).try_for_each(|local| {
            self.require(self.is_instruction(local.start.into()), Fault::VariableStart(local.start))?;
            let end = usize::from(local.start) + usize::from(local.length);
            self.require(self.is_end_of_range(end), Fault::VariableLength(local.length))
        })
    }

    /// The local that the instruction names must be one of the method's.
    pub(super) fn check_local_index(&self) -> Verdict {
        let (op, local) = self.decode();
        let slots = match op {
            LLOAD | DLOAD | LSTORE | DSTORE => 2,
            ILOAD..=ALOAD | ISTORE..=ASTORE | IINC | RET => 1,
            _ => return Ok(()),
        };
        self.require(local + slots <= self.code.max_locals.into(), Fault::LocalIndex(local))
    }

    pub(super) fn check_switch_order(&self) -> Verdict {
        let is_sorted = self.switch().is_none_or(|switch| switch.cases().is_sorted_by(|a, b| a.0 < b.0));
        self.require(is_sorted, Fault::SwitchOrder)
    }

    /// All but locals, targets and the order of keys, which the two modes check at different moments.
    pub(super) fn check_operands(&mut self) -> Verdict {
        let op = self.decode().0;
        let major = self.class.major;
        let bad_entry = Fault::PoolEntry(self.pool_index());
        match op {
            RET | JSR | JSR_W => self.require(self.infers(), Fault::Opcode),
            TABLESWITCH | LOOKUPSWITCH => {
                let is_zero = self.switch().is_none_or(|switch| switch.padding.iter().all(|&byte| byte == 0));
                self.require(major >= 51 || is_zero, Fault::SwitchPadding)
            }
            LDC | LDC_W | LDC2_W => {
                let is_wide = match self.constant() {
                    Constant::Integer(_)
                    | Constant::Float(_)
                    | Constant::String(_)
                    | Constant::MethodHandle { .. }
                    | Constant::MethodType(_) => Some(false),
                    Constant::Class(_) if major >= 49 => Some(false),
                    Constant::Long(_) | Constant::Double(_) => Some(true),
                    Constant::Dynamic(dynamic) => Some(descriptor::slots(dynamic.descriptor) == 2),
                    _ => None,
                };
                self.require(is_wide == Some(op == LDC2_W), bad_entry)
            }
            GETSTATIC..=PUTFIELD => {
                let Constant::Field(field) = self.constant() else { return Err(self.refuse(bad_entry)) };
                let of_array = self.class.pool.class_name(field.class).is_some_and(|name| name.starts_with(b"["));
                let allows_arrays = self.infers() || op <= PUTSTATIC && self.jdk.allows_static_fields_of_arrays;
                self.require(!of_array || allows_arrays, Fault::FieldOfArray)
            }
            INVOKEVIRTUAL..=INVOKEDYNAMIC => self.check_invoke(op),
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY => {
                let Constant::Class(name) = self.constant() else { return Err(self.refuse(bad_entry)) };
                let dimensions = descriptor::dimensions(name);
                match op {
                    NEW => self.require(dimensions == 0, Fault::NewOfArray),
                    ANEWARRAY => self.require(dimensions < descriptor::MAX_DIMENSIONS, Fault::TooManyDimensions),
                    MULTIANEWARRAY => self.require((1..=dimensions).contains(&self.byte(3).into()), Fault::Dimensions),
                    _ => Ok(()),
                }
            }
            NEWARRAY => self.require(BasicType::from_array_code(self.byte(1)).is_some(), Fault::ArrayType),
            _ => self.require(op <= JSR_W, Fault::Opcode),
        }
    }

    fn check_invoke(&mut self, op: u8) -> Verdict {
        let method = match (op, self.constant()) {
            (INVOKEVIRTUAL..=INVOKESTATIC, Constant::Method(method))
            | (INVOKEINTERFACE, Constant::InterfaceMethod(method)) => method,
            (INVOKESPECIAL | INVOKESTATIC, Constant::InterfaceMethod(method)) if self.class.major >= 52 => method,
            (INVOKEDYNAMIC, Constant::InvokeDynamic(site)) => {
                self.require(self.short(3) == 0, Fault::NonzeroOperand)?;
                return self.require(!site.name.starts_with(b"<"), Fault::InternalMethod);
            }
            _ => return Err(self.refuse(Fault::PoolEntry(self.pool_index()))),
        };
        if op == INVOKEINTERFACE {
            let count = descriptor::parameter_slots(method.descriptor) + 1;
            self.require(usize::from(self.byte(3)) == count, Fault::ArgumentCount)?;
            self.require(self.byte(4) == 0, Fault::NonzeroOperand)?;
        }
        match method.name {
            [b'<', ..] => self.require(op == INVOKESPECIAL && method.name == b"<init>", Fault::InternalMethod),
            _ if op == INVOKESPECIAL => self.check_special(&method),
            _ => Ok(()),
        }
    }
}
