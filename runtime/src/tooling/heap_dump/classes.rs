//! The classes of a dump. A class's record takes the place of its mirror.
//!
//! That record has no room for the fields of `java.lang.Class`, nor for what the constant pool has resolved. Both can be
//! the link in a leak, so they pass for static fields with names in angle brackets.

use super::format::{self, Body, EMPTY_TRACE, Id, Item, Record, Writer};
use crate::classfile::BasicType;
use crate::heap::ObjectSet;
use crate::library;
use crate::model::{Class, Field, Obj, known};
use crate::thread::Thread;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;

const CONSTANTS: &[u8] = b"<constants>";

pub struct Entry<'w> {
    pub serial: u32,
    pub mirror: Obj<'w>,
    /// Its own, then its superclass's, and so on.
    pub instance_fields: Vec<&'static Field>,
    pub instance_size: u32,
    /// For one class of those that are unloaded together: what they all have resolved.
    constants: Vec<Obj<'w>>,
}

pub struct Classes<'w> {
    in_order: Vec<&'static Class>,
    entries: FxHashMap<&'static Class, Entry<'w>>,
}

/// What the VM has added to a class is only of interest if it keeps something alive.
fn is_dumped(field: &Field) -> bool {
    !field.injected || field.ty == BasicType::Reference
}

fn own_instance_fields(class: &'static Class) -> impl Iterator<Item = &'static Field> {
    class.fields.iter().filter(|field| !field.is_static() && is_dumped(field))
}

/// The mirror of a primitive type is an ordinary instance.
fn class_behind(object: Obj) -> Option<&'static Class> {
    object.as_mirror().filter(|class| !class.is_primitive())
}

impl<'w> Classes<'w> {
    pub fn among(t: &'w Thread, objects: &ObjectSet<'w>) -> Classes<'w> {
        let mut classes = Classes { in_order: Vec::new(), entries: FxHashMap::default() };
        let mut owners = FxHashSet::default();
        for (class, mirror) in objects.iter().filter_map(|object| Some((class_behind(object)?, object))) {
            let instance_fields: Vec<_> = class.ancestry().flat_map(own_instance_fields).collect();
            let instance_size = instance_fields.iter().map(|field| format::size_of_value(field.ty) as u32).sum();
            let mut constants = Vec::new();
            // Those of a class that is never unloaded are roots.
            if !class.owner.permanent && !class.is_array() && owners.insert(std::ptr::from_ref(class.owner)) {
                constants.extend(class.owner.roots.lock().iter().filter_map(|&root| t.root(root)));
            }
            classes.in_order.push(class);
            let serial = classes.in_order.len() as u32;
            classes.entries.insert(class, Entry { serial, mirror, instance_fields, instance_size, constants });
        }
        classes
    }

    /// Whether a class's record is written in the object's place.
    pub fn stands_for(&self, object: Obj) -> bool {
        class_behind(object).is_some()
    }

    pub fn entry(&self, class: &'static Class) -> io::Result<&Entry<'w>> {
        self.entries.get(class).ok_or_else(|| io::Error::other(format!("the class {class} is not defined yet")))
    }

    /// Readers expect all names before the first segment.
    pub fn declare(&self, out: &mut Writer) -> io::Result<()> {
        for &class in &self.in_order {
            let Entry { serial, mirror, .. } = *self.entry(class)?;
            let name = out.text(&class.name)?;
            out.record(Record::LoadClass, Body::default().u4(serial).id(Id::of(mirror)).u4(EMPTY_TRACE).id(name))?;
            let statics = self.statics(class)?;
            let fields = own_instance_fields(class).map(|field| field.name);
            fields.chain(statics.iter().map(|(name, ..)| &name[..])).try_for_each(|name| out.text(name).map(drop))?;
        }
        Ok(())
    }

    pub fn describe(&self, out: &mut Writer) -> io::Result<()> {
        self.in_order.iter().try_for_each(|class| self.describe_one(out, class))
    }

    /// Each with its name, type and bits.
    fn statics(&self, class: &'static Class) -> io::Result<Vec<(Vec<u8>, BasicType, u64)>> {
        let entry = self.entry(class)?;
        let mirror = entry.mirror;
        let declared = class.fields.iter().filter(|field| field.is_static() && is_dumped(field));
        let declared = declared.map(|field| (field.name.to_vec(), field.ty, mirror.field(field).bits()));
        let of_mirror = own_instance_fields(mirror.class()).filter_map(|field| {
            let held = mirror.field(field).reference()?;
            Some(([b"<", field.name, b">"].concat(), field.ty, Id::of(held).0))
        });
        let constants = entry.constants_id().map(|id| (CONSTANTS.to_vec(), BasicType::Reference, id.0));
        Ok(declared.chain(of_mirror).chain(constants).take(u16::MAX.into()).collect())
    }

    fn describe_one(&self, out: &mut Writer, class: &'static Class) -> io::Result<()> {
        let entry = self.entry(class)?;
        let statics = self.statics(class)?;
        let fields: Vec<_> = own_instance_fields(class).collect();
        let mut members = Body::default();
        // The constant pool is empty.
        members.u2(0).u2(statics.len() as u16);
        for (name, ty, bits) in statics {
            members.id(out.text(&name)?).ty(ty).value(ty, bits);
        }
        members.u2(fields.len() as u16);
        for field in fields {
            members.id(out.text(field.name)?).ty(field.ty);
        }
        let superclass =
            class.superclass.map(|superclass| self.entry(superclass)).transpose()?.map(|entry| entry.mirror);
        let body = out.item(Item::Class, Id::of(entry.mirror))?.u4(EMPTY_TRACE).id(Id::of(superclass));
        for field in [&library::class::CLASS_LOADER, &library::class::SIGNERS, &library::class::PROTECTION_DOMAIN] {
            body.id(Id::of(entry.mirror.get_ref(field)));
        }
        // Two identifiers are reserved.
        body.id(Id::default()).id(Id::default()).u4(entry.instance_size).append(&members);
        if let Some(id) = entry.constants_id() {
            let array_class = Id::of(self.entry(known::classes().object_array)?.mirror);
            let body =
                out.item(Item::ObjectArray, id)?.u4(EMPTY_TRACE).u4(entry.constants.len() as u32).id(array_class);
            entry.constants.iter().for_each(|&constant| _ = body.id(Id::of(constant)));
        }
        Ok(())
    }
}

impl Entry<'_> {
    /// For the array that is made up to hold them. No object has an address inside the mirror.
    fn constants_id(&self) -> Option<Id> {
        (!self.constants.is_empty()).then(|| Id(Id::of(self.mirror).0 + size_of::<u64>() as u64))
    }
}
