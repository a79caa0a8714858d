//! The rules for instructions that name a field or a method.

use super::fault::Fault;
use super::subject::Identity;
use super::types::{OBJECT, Type};
use super::verdict::Verdict;
use super::verifier::Verifier;
use crate::classfile::opcode::*;
use crate::classfile::{Constant, CpIndex, MemberRef, descriptor};
use smallvec::SmallVec;

impl<'a> Verifier<'a, '_> {
    fn holder(&self, member: &MemberRef) -> &'a [u8] {
        self.class_name(member.class).unwrap_or_default()
    }

    fn is_this(&self, name: &[u8]) -> bool {
        name == self.names.text(self.names.this)
    }

    /// JVMS §4.10.1.8: a protected member of another package is only used on the current class and its subclasses.
    fn may_use_on(&mut self, member: &MemberRef, object: Type) -> Verdict<bool> {
        let this = Type::Reference(self.names.this);
        let holder = self.holder(member);
        let clones_array =
            member.name == b"clone" && matches!(object, Type::Reference(name) if self.names.is_array(name));
        Ok(object == this
            || clones_array
            || !self.hierarchy.is_foreign_protected(holder, member.name, member.descriptor)
            || object != Type::Reference(OBJECT) && self.is_assignable(object, this)?)
    }

    fn pop_receiver(&mut self, class: Type) -> Verdict<Type> {
        let found = self.pop_slot()?;
        let fits = self.is_assignable(found, class)?;
        self.require(fits, Fault::Receiver(class))?;
        Ok(found)
    }

    pub(super) fn access_field(&mut self, op: u8) -> Verdict {
        let Constant::Field(field) = self.constant() else { return Ok(()) };
        let ty = self.names.of_descriptor(field.descriptor);
        let holder = self.names.class(self.holder(&field));
        if matches!(op, PUTSTATIC | PUTFIELD) {
            self.pop_argument(ty)?;
        }
        // A constructor may set its own class's fields before it calls another.
        let is_own = || {
            holder == Type::Reference(self.names.this)
                && self.class.fields.iter().any(|own| (own.name, own.descriptor) == (field.name, field.descriptor))
        };
        if op == PUTFIELD && self.frame.stack.last() == Some(&Type::UninitialisedThis) && is_own() {
            self.frame.stack.pop();
        } else if matches!(op, GETFIELD | PUTFIELD) {
            let object = self.pop_receiver(holder)?;
            let allowed = self.may_use_on(&field, object)?;
            self.require(allowed, Fault::Protected)?;
        }
        if matches!(op, GETSTATIC | GETFIELD) { self.push_slots(ty.slots()) } else { Ok(()) }
    }

    pub(super) fn invoke(&mut self, op: u8) -> Verdict {
        let (method, signature) = match self.constant() {
            Constant::Method(method) | Constant::InterfaceMethod(method) => (Some(method), method.descriptor),
            Constant::InvokeDynamic(site) => (None, site.descriptor),
            _ => return Ok(()),
        };
        for parameter in descriptor::parameters(signature).collect::<SmallVec<[_; 8]>>().into_iter().rev() {
            let expected = self.names.of_descriptor(parameter);
            self.pop_argument(expected)?;
        }
        match method.filter(|_| op != INVOKESTATIC) {
            Some(method) if method.name == b"<init>" => self.construct(&method)?,
            Some(_) if op == INVOKESPECIAL => {
                let caller = self.special_caller();
                self.pop_receiver(caller)?;
            }
            Some(method) => {
                let holder = self.names.class(self.holder(&method));
                let receiver = self.pop_receiver(holder)?;
                let allowed = op != INVOKEVIRTUAL || self.may_use_on(&method, receiver)?;
                self.require(allowed, Fault::Protected)?;
            }
            None => {}
        }
        match descriptor::result(signature) {
            b"V" => Ok(()),
            result => {
                let result = self.names.of_descriptor(result);
                self.push_slots(result.slots())
            }
        }
    }

    /// The class whose own and inherited methods `invokespecial` may call.
    fn special_caller(&mut self) -> Type {
        match self.identity {
            Identity::Anonymous { host } => self.names.class(host),
            _ => Type::Reference(self.names.this),
        }
    }

    /// For any method but a constructor.
    pub(super) fn check_special(&mut self, method: &MemberRef) -> Verdict {
        let holder = self.holder(method);
        if self.is_this(holder)
            || Some(holder) == self.class.super_name
            || self.class.interfaces.contains(&holder) && !self.infers()
        {
            return Ok(());
        }
        let caller = self.special_caller();
        let named = self.names.class(holder);
        let inherits = match caller {
            Type::Reference(caller) if self.infers() => {
                self.hierarchy.ancestry(self.names.text(caller))?.iter().any(|name| name == holder)
            }
            _ => self.is_assignable(caller, named)?,
        };
        self.require(inherits, Fault::SpecialOfUnrelatedClass)?;
        let of_interface = if self.jdk.verifies_special_by_class && !self.infers() {
            named != Type::Reference(OBJECT) && self.hierarchy.is_interface(holder)?
        } else {
            matches!(self.constant(), Constant::InterfaceMethod(_))
        };
        let is_anonymous = matches!(self.identity, Identity::Anonymous { .. });
        self.require(!of_interface || is_anonymous, Fault::SpecialOfIndirectInterface)
    }

    fn construct(&mut self, constructor: &MemberRef) -> Verdict {
        let object = self.pop_reference()?;
        let holder = self.holder(constructor);
        let named = self.names.class(holder);
        let made = match object {
            Type::UninitialisedThis => {
                let is_own_or_super = self.is_this(holder) || Some(holder) == self.class.super_name;
                self.require(is_own_or_super, Fault::ConstructorOfThis { named })?;
                self.frame.this_uninitialised = false;
                Type::Reference(self.names.this)
            }
            Type::Uninitialised(offset) => {
                let operand = self.code.bytecode[usize::from(offset) + 1..].first_chunk();
                let made = CpIndex(operand.map_or(0, |bytes| u16::from_be_bytes(*bytes)));
                let name = self.class_name(made).ok_or_else(|| self.refuse(Fault::PoolEntry(made)))?;
                self.require(name == holder, Fault::ConstructorOfNew { named, made })?;
                let is_exempt = self.class.major < 50 && !self.jdk.verifies_old_protected_constructors;
                let allowed = is_exempt || self.may_use_on(constructor, named)?;
                self.require(allowed, Fault::ProtectedConstructor { made })?;
                named
            }
            _ => return Err(self.refuse(Fault::NotUninitialised)),
        };
        self.frame.replace(object, made);
        self.spend(self.frame.size())
    }
}
