//! Queries about constant objects, and what they hold.

use super::handles::{Class, Constant, Field, Method, Position};
use super::premises::{ObjectRef, Origin, Premise, Recorder};
use super::queries::Vm;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::Kind;
use rjit_runtime::installed::relinking;
use rjit_runtime::invoke::member_names;
use rjit_runtime::library::{self, KnownClass};
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::{Obj, Offset, Root, Shape, Strength};
use rjit_runtime::thread::Ref;

/// The offsets of later elements might not fit in 32 bits.
const FOLDED_ELEMENTS: usize = 1 << 20;

/// A value that the code may hold in place of a load.
pub enum Known {
    /// As a register holds it.
    Number(u64),
    Object(Option<Constant>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finality {
    Mutable,
    /// It keeps its value once its object has been constructed, or its class initialised.
    Final,
}

impl Vm<'_> {
    pub(super) fn constant(&mut self, object: Ref, origin: impl FnOnce(&mut Recorder) -> Origin) -> Option<Constant> {
        let Some(object) = self.t.get(object) else {
            self.record.found(origin, None);
            return None;
        };
        let root = match self.roots.get(&object.address()) {
            Some(&known) => known,
            None => {
                let fixed = if self.record.is_on { Root::new_fixed(object) } else { None };
                if fixed.is_none() {
                    self.record.spoil();
                }
                let root = fixed.unwrap_or_else(|| Root::new(Strength::Weak, Some(object)));
                self.dependencies.constants.push(root);
                self.roots.insert(object.address(), root);
                root
            }
        };
        self.record.found(origin, Some((object, root)));
        let mirrored = (object.class().shape == Shape::Mirror).then(|| Class(object.mirrored()));
        Some(Constant { root, class: Class(object.class()), mirrored })
    }

    fn object(&self, constant: Constant) -> Obj<'_> {
        self.t.root(constant.root).expect("a handle keeps each constant alive")
    }

    pub fn mirror(&mut self, class: Class) -> Constant {
        let mirror = self.constant(Some(self.t.mirror(class.0)), |names| Origin::Mirror(names.class(class.0)));
        mirror.expect("a class has a mirror")
    }

    /// What an `ldc` gives, once it is linked.
    pub fn loaded_constant(&mut self, Position { body, pc }: Position, kind: Kind) -> Option<Known> {
        if kind == Kind::Ref {
            let object = self.t.nullable(self.t.root(body.0.constant(pc)?));
            return Some(Known::Object(self.constant(object, |names| Origin::Ldc(names.body(body.0), pc))));
        }
        let bits = body.0.constant_bits(pc)?;
        // A bootstrap method computed it, and may compute another in the next run.
        self.record.spoil();
        Some(Known::Number(bits))
    }

    pub fn finality(&mut self, field: Field) -> Finality {
        if field.is_trusted_final() {
            return Finality::Final;
        }
        // `System.setOut` and its like change final fields.
        let streams = [&library::system::IN, &library::system::OUT, &library::system::ERR];
        let is_stream = streams.iter().any(|stream| field.0.is(stream.entry()));
        let may_change = is_stream || field.0.is_exposed();
        if !field.is_static() || !field.0.is_final() || may_change || field.0.class.reassigns_finals() {
            return Finality::Mutable;
        }
        if !self.is_initialised(field.holder()) {
            return Finality::Mutable;
        }
        self.keep(field.0.class);
        self.assume(Assumption::Unexposed(field.0));
        Finality::Final
    }

    /// What the field of a constant, which is the mirror if it is static, holds for good.
    pub fn field_value(&mut self, holder: Constant, field: Field) -> Option<Known> {
        if !field.is_static() && !holder.class.is_subtype_of(field.holder()) {
            return None;
        }
        let offset = field.0.offset;
        let ty = field.ty();
        let is_fixed = self.finality(field) == Finality::Final
            || field.is_constant_in_constants()
            || field.is_stable()
                && (!field.is_static() || self.is_initialised(field.holder()))
                && (field.0.is_final() || self.object(holder).field(field.0).bits() != 0);
        if is_fixed { self.value_at(holder, offset, ty, Some(field)) } else { None }
    }

    /// An element of a constant array from a stable field, once it is set.
    pub fn stable_element(&mut self, array: Constant, ty: BasicType, index: usize) -> Option<Known> {
        let object = self.object(array);
        let class = array.class.0;
        if !class.is_array() || index >= object.length().min(FOLDED_ELEMENTS) {
            return None;
        }
        let offset = Offset(class.instance_size + ((index as u32) << class.element_shift));
        if object.component(index).bits() == 0 { None } else { self.value_at(array, offset, ty, None) }
    }

    fn value_at(&mut self, holder: Constant, offset: Offset, ty: BasicType, field: Option<Field>) -> Option<Known> {
        let name = ObjectRef::of(holder.root);
        // SAFETY: both callers have checked that the constant has this field or element.
        let variable = unsafe { self.object(holder).variable_at(offset, ty) };
        if ty == BasicType::Reference {
            let object = self.t.nullable(variable.reference());
            return Some(Known::Object(self.constant(object, |_| Origin::Slot(name, offset))));
        }
        let bits = variable.bits();
        if !self.record.may_fold(field.map(Field::in_vm), bits) {
            return None;
        }
        self.record.note(|_| Premise::Number(name, offset, ty, bits));
        Some(Known::Number(bits))
    }

    /// The length, if the constant is an array.
    pub fn length(&mut self, array: Constant) -> Option<i32> {
        let length = array.class.is_array().then(|| self.object(array).length() as u32)?;
        self.record.note(|_| Premise::Length(ObjectRef::of(array.root), length));
        Some(length as i32)
    }

    /// The method that `invokeBasic` runs for a method handle. If its form is replaced, the new one does the same.
    pub fn basic_target(&mut self, handle: Constant) -> Option<Method> {
        if !is_instance(handle, &library::method_handle::CLASS) {
            return None;
        }
        let target = member_names::basic_target(self.object(handle))?;
        self.record.note(|names| Premise::BasicTarget(ObjectRef::of(handle.root), names.method(target)));
        Some(self.hold_method(target))
    }

    /// The method of a resolved `MemberName`.
    pub fn member_target(&mut self, member: Constant) -> Option<Method> {
        if !is_instance(member, &library::member_name::CLASS) {
            return None;
        }
        let target = member_names::target(self.object(member))?;
        self.record.note(|names| Premise::MemberTarget(ObjectRef::of(member.root), names.method(target)));
        Some(self.hold_method(target))
    }

    /// The present target of a `CallSite`, unless that keeps changing. Changing it invalidates the code.
    pub fn call_site_target(&mut self, site: Constant) -> Option<Constant> {
        let offset =
            is_instance(site, &library::call_site::CLASS).then(|| library::call_site::TARGET.entry().offset())?;
        let hash = self.object(site).hash_for_vm();
        if relinking::is_restless(hash) {
            return None;
        }
        let object = self.t.nullable(self.object(site).get_ref(&library::call_site::TARGET));
        let target = self.constant(object, |_| Origin::Slot(ObjectRef::of(site.root), offset))?;
        self.assume(Assumption::CallSiteTarget { hash, site: site.root, target: target.root });
        Some(target)
    }
}

/// A constant can have any class in code that no run reaches, so it is checked before it is read.
fn is_instance(constant: Constant, class: &KnownClass) -> bool {
    constant.class.0.is_a(class)
}
