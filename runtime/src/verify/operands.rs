//! The static constraints (JVMS §4.9.1): what instructions may say, whatever the types.

use super::types::Type;
use super::{Refusal, Verdict, Verifier};
use crate::classfile::opcode::{self, *};
use crate::classfile::{Constant, CpIndex, descriptor};
use smallvec::SmallVec;

/// `java` steps over the opcodes after `jsr_w` by these lengths before it refuses them, so other faults come first.
const RESERVED_LENGTHS: &[u8] = b"1333333333333333331444243300231333121";

impl<'a> Verifier<'a, '_> {
    pub(super) fn find_instructions(&mut self) -> Verdict {
        self.starts = vec![false; self.code.bytecode.len()];
        while self.at < self.starts.len() {
            let reserved = || {
                RESERVED_LENGTHS
                    .get(usize::from(self.byte(0).wrapping_sub(JSR_W + 1)))
                    .map(|digit| usize::from(digit - b'0'))
            };
            let length = opcode::length_at(self.code.bytecode, self.at).or_else(reserved).filter(|&length| length > 0);
            self.require(length.is_some(), "Bad instruction")?;
            self.starts[self.at] = true;
            self.at += length.unwrap_or(1);
        }
        self.at = 0;
        Ok(())
    }

    /// Handlers and local variables must start and end at instructions.
    pub(super) fn check_ranges(&self) -> Verdict {
        let is_end = |offset: usize| offset == self.starts.len() || self.is_instruction(offset);
        for handler in self.code.handlers() {
            if !self.is_instruction(handler.start.into())
                || !is_end(handler.end.into())
                || !self.is_instruction(handler.handler.into())
            {
                return Err(Refusal::Format(format!("Illegal exception table range or handler {}", handler.handler)));
            }
        }
        let mut variables = self.code.local_variables(&self.class.pool).filter(|_| !self.infer);
        match variables.find(|local| {
            !self.is_instruction(local.start.into()) || !is_end(usize::from(local.start) + usize::from(local.length))
        }) {
            Some(local) => {
                Err(Refusal::Format(format!("Illegal local variable table start_pc {} or its length", local.start)))
            }
            None => Ok(()),
        }
    }

    /// What the handler's frame has on its stack.
    pub(super) fn caught_type(&mut self, class: Option<CpIndex>) -> Verdict<Type> {
        let throwable = self.names.class(b"java/lang/Throwable".as_slice());
        let caught =
            class.and_then(|index| self.class.pool.class_name(index)).map_or(throwable, |name| self.names.class(name));
        self.is_assignable(caught, throwable)
            .and_then(|is| self.require(is, "Catch type is not a subclass of Throwable"))
            .map(|()| caught)
    }

    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.code.bytecode.get(self.at + offset).copied().unwrap_or(0)
    }

    fn short(&self, offset: usize) -> u16 {
        u16::from_be_bytes([self.byte(offset), self.byte(offset + 1)])
    }

    pub(super) fn next(&self) -> usize {
        self.at + opcode::length_at(self.code.bytecode, self.at).unwrap_or(1)
    }

    pub(super) fn constant(&self) -> Constant<'a> {
        self.class.pool.get(CpIndex(if self.byte(0) == LDC { self.byte(1).into() } else { self.short(1) }))
    }

    /// The opcode with `wide` and the short forms undone, and the local that it names, if any.
    pub(super) fn decode(&self) -> (u8, usize) {
        match self.byte(0) {
            WIDE => (self.byte(1), self.short(2).into()),
            op @ ILOAD_0..=ALOAD_3 => (ILOAD + (op - ILOAD_0) / 4, ((op - ILOAD_0) % 4).into()),
            op @ ISTORE_0..=ASTORE_3 => (ISTORE + (op - ISTORE_0) / 4, ((op - ISTORE_0) % 4).into()),
            op => (op, self.byte(1).into()),
        }
    }

    /// Where the instruction may jump.
    pub(super) fn targets(&self) -> SmallVec<[usize; 2]> {
        let offsets: SmallVec<[i32; 2]> = match self.byte(0) {
            IFEQ..=JSR | IFNULL | IFNONNULL => [(self.short(1) as i16).into()].into_iter().collect(),
            GOTO_W | JSR_W => [i32::from(self.short(1)) << 16 | i32::from(self.short(3))].into_iter().collect(),
            TABLESWITCH | LOOKUPSWITCH => {
                let switch = Switch::at(self.code.bytecode, self.at).into_iter();
                switch.flat_map(|switch| switch.cases().map(|(_, offset)| offset).chain([switch.default])).collect()
            }
            _ => SmallVec::new(),
        };
        offsets.into_iter().map(|offset| self.at.wrapping_add_signed(offset as isize)).collect()
    }

    pub(super) fn falls_through(&self) -> bool {
        !matches!(self.decode().0, GOTO..=RETURN | ATHROW | GOTO_W | JSR_W)
    }

    pub(super) fn check_operands(&self) -> Verdict {
        const BAD_ENTRY: &str = "Illegal type at constant pool entry";
        let ((op, local), major) = (self.decode(), self.class.major);
        self.require(opcode::length_at(self.code.bytecode, self.at).is_some(), "Bad instruction")?;
        self.require(
            self.targets().iter().all(|&target| self.is_instruction(target)),
            "Illegal target of jump or branch",
        )?;
        match op {
            ILOAD..=ALOAD | ISTORE..=ASTORE | IINC | RET => {
                let slots = if matches!(op, LLOAD | DLOAD | LSTORE | DSTORE) { 2 } else { 1 };
                self.require(op != RET || self.infer, "Bad instruction")?;
                self.require(local + slots <= self.code.max_locals.into(), "Illegal local variable number")
            }
            JSR | JSR_W => self.require(self.infer, "Bad instruction"),
            TABLESWITCH | LOOKUPSWITCH => Switch::at(self.code.bytecode, self.at).map_or(Ok(()), |switch| {
                self.require(
                    major >= 51 || switch.padding.iter().all(|&byte| byte == 0),
                    "Nonzero padding byte in a switch",
                )?;
                self.require(switch.cases().is_sorted_by(|a, b| a.0 < b.0), "Bad lookupswitch instruction")
            }),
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
                self.require(is_wide == Some(op == LDC2_W), BAD_ENTRY)
            }
            GETSTATIC..=PUTFIELD => match self.constant() {
                Constant::Field(field) => {
                    let of_array = self.class.pool.class_name(field.class).is_some_and(|name| name.starts_with(b"["));
                    self.require(self.infer || !of_array, "Expecting reference to class")
                }
                _ => self.require(false, BAD_ENTRY),
            },
            INVOKEVIRTUAL..=INVOKEDYNAMIC => {
                let (name, signature) = match (op, self.constant()) {
                    (INVOKEVIRTUAL..=INVOKESTATIC, Constant::Method(method))
                    | (INVOKEINTERFACE, Constant::InterfaceMethod(method)) => (method.name, method.descriptor),
                    (INVOKESPECIAL | INVOKESTATIC, Constant::InterfaceMethod(method)) if major >= 52 => {
                        (method.name, method.descriptor)
                    }
                    (INVOKEDYNAMIC, Constant::InvokeDynamic(site)) => (site.name, site.descriptor),
                    _ => return self.require(false, BAD_ENTRY),
                };
                let count = if op == INVOKEINTERFACE { descriptor::parameter_slots(signature) + 1 } else { 0 };
                let padded = op < INVOKEINTERFACE || usize::from(self.byte(3)) == count && self.byte(4) == 0;
                self.require(padded, "Inconsistent count or nonzero padding in an invoke instruction")?;
                self.require(
                    !name.starts_with(b"<") || op == INVOKESPECIAL && name == b"<init>",
                    "Illegal call to internal method",
                )
            }
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY => {
                let Constant::Class(name) = self.constant() else { return self.require(false, BAD_ENTRY) };
                let dimensions = descriptor::dimensions(name);
                self.require(op != NEW || dimensions == 0, "Illegal new instruction")?;
                self.require(
                    op != ANEWARRAY || dimensions < descriptor::MAX_DIMENSIONS,
                    "Array with too many dimensions",
                )?;
                self.require(
                    op != MULTIANEWARRAY || (1..=dimensions).contains(&self.byte(3).into()),
                    "Illegal dimension in multianewarray instruction",
                )
            }
            NEWARRAY => self.require((4..=11).contains(&self.byte(1)), "Illegal primitive array type"),
            _ => self.require(op <= JSR_W, "Bad instruction"),
        }
    }
}
