//! The rules for instructions that name a field or a method.

use super::types::{OBJECT, Type};
use super::{Verdict, Verifier};
use crate::classfile::opcode::*;
use crate::classfile::{Constant, CpIndex, MemberRef, descriptor};
use smallvec::SmallVec;

impl<'a> Verifier<'a, '_> {
    fn holder(&self, member: &MemberRef) -> &'a [u8] {
        self.class.pool.class_name(member.class).unwrap_or_default()
    }

    /// JVMS §4.10.1.8: a protected member of another package is only used on the current class and its subclasses.
    fn check_protected(&mut self, member: &MemberRef, object: Type) -> Verdict {
        let (this, holder) = (Type::Reference(self.names.this), self.holder(member));
        let clones_array =
            member.name == b"clone" && matches!(object, Type::Reference(name) if self.names.is_array(name));
        if object == this
            || clones_array
            || !self.hierarchy.is_foreign_protected(holder, member.name, member.descriptor)
        {
            return Ok(());
        }
        match object != Type::Reference(OBJECT) && self.is_assignable(object, this)? {
            true => Ok(()),
            false => {
                Err(self.mismatch("Bad access to protected data", object, "the receiver", &self.names.describe(this)))
            }
        }
    }

    pub(super) fn access_field(&mut self, op: u8) -> Verdict {
        let Constant::Field(field) = self.constant() else { return Ok(()) };
        let (ty, holder) = (self.names.of_descriptor(field.descriptor), self.names.class(self.holder(&field)));
        if matches!(op, PUTSTATIC | PUTFIELD) {
            self.pop(ty)?;
        }
        // A constructor may set its own class's fields before it calls another.
        let is_own = || {
            holder == Type::Reference(self.names.this)
                && self.class.fields.iter().any(|own| (own.name, own.descriptor) == (field.name, field.descriptor))
        };
        if op == PUTFIELD && self.frame.stack.last() == Some(&Type::UninitialisedThis) && is_own() {
            self.frame.stack.pop();
        } else if matches!(op, GETFIELD | PUTFIELD) {
            let object = self.pop(holder)?;
            self.check_protected(&field, object)?;
        }
        if matches!(op, GETSTATIC | GETFIELD) { self.push(ty) } else { Ok(()) }
    }

    pub(super) fn invoke(&mut self, op: u8) -> Verdict {
        let (method, signature) = match self.constant() {
            Constant::Method(method) | Constant::InterfaceMethod(method) => (Some(method), method.descriptor),
            Constant::InvokeDynamic(site) => (None, site.descriptor),
            _ => return Ok(()),
        };
        if let Some(method) = method.filter(|method| op == INVOKESPECIAL && method.name != b"<init>") {
            self.check_special(&method)?;
        }
        for parameter in descriptor::parameters(signature).collect::<SmallVec<[_; 8]>>().into_iter().rev() {
            let expected = self.names.of_descriptor(parameter);
            self.pop(expected)?;
        }
        match method.filter(|_| op != INVOKESTATIC) {
            Some(method) if method.name == b"<init>" => self.construct(&method)?,
            Some(_) if op == INVOKESPECIAL => _ = self.pop(Type::Reference(self.names.this))?,
            Some(method) => {
                let holder = self.names.class(self.holder(&method));
                let receiver = self.pop(holder)?;
                if op == INVOKEVIRTUAL {
                    self.check_protected(&method, receiver)?;
                }
            }
            None => {}
        }
        match descriptor::result(signature) {
            b"V" => Ok(()),
            result => {
                let result = self.names.of_descriptor(result);
                self.push(result)
            }
        }
    }

    fn check_special(&mut self, method: &MemberRef) -> Verdict {
        let holder = self.holder(method);
        if holder == self.class.name
            || Some(holder) == self.class.super_name
            || self.class.interfaces.contains(&holder) && !self.infer
        {
            return Ok(());
        }
        let (this, named) = (Type::Reference(self.names.this), self.names.class(holder));
        let inherits = match self.infer {
            true => self.hierarchy.ancestry(self.class.name)?.iter().any(|name| name == holder),
            false => self.is_assignable(this, named)?,
        };
        self.require(inherits, "Bad invokespecial instruction: current class isn't assignable to reference class.")?;
        let of_interface = matches!(self.constant(), Constant::InterfaceMethod(_));
        self.require(
            !of_interface,
            "Bad invokespecial instruction: interface method reference is in an indirect superinterface.",
        )
    }

    fn construct(&mut self, constructor: &MemberRef) -> Verdict {
        let (object, holder) = (self.pop_any()?, self.holder(constructor));
        let made = match object {
            Type::UninitialisedThis => {
                self.require(
                    holder == self.class.name || Some(holder) == self.class.super_name,
                    "Bad <init> method call",
                )?;
                self.frame.this_uninitialised = false;
                Type::Reference(self.names.this)
            }
            Type::Uninitialised(offset) => {
                let index = self.code.bytecode[usize::from(offset) + 1..]
                    .first_chunk()
                    .map(|bytes| CpIndex(u16::from_be_bytes(*bytes)));
                self.require(
                    index.and_then(|index| self.class.pool.class_name(index)) == Some(holder),
                    "Call to wrong <init> method",
                )?;
                let made = self.names.class(holder);
                self.check_protected(constructor, made).map(|()| made)?
            }
            found => return Err(self.bad_operand(found, "an uninitialized object")),
        };
        self.frame.replace(object, made);
        self.spend(self.frame.size())
    }
}
