//! All that the library's generator reads of a `LambdaForm`, so that forms with one outline have one class file.

use crate::cache::Key;
use crate::classfile::BasicType;
use crate::heap::strings;
use crate::library;
use crate::model::{Class, Field, Obj, Shape, known};
use crate::thread::{Handle, Thread};
use crate::upcalls::boxing;
use rustc_hash::FxHashMap;

/// A form has at most 255 names, so only a program's own constants can make it larger.
const MOST_OBJECTS: usize = 10_000;

pub struct Outline<'s> {
    pub key: Key,
    /// In the order in which they were met.
    pub objects: Vec<Handle<'s>>,
}

#[derive(Default)]
struct Walk<'t> {
    text: Vec<u8>,
    objects: Vec<Obj<'t>>,
    positions: FxHashMap<usize, u32>,
}

impl<'s> Outline<'s> {
    /// None if the form names a class that has no key, or would put a string into its code.
    pub fn of(t: &Thread<'s>, form: Handle, ty: Handle) -> Option<Outline<'s>> {
        let mut walk = Walk::default();
        walk.settings(t)?;
        [form, ty].into_iter().for_each(|root| walk.refer(Some(t.obj(root))));
        let mut next = 0;
        while let Some(&object) = walk.objects.get(next) {
            walk.describe(object)?;
            if walk.objects.len() >= MOST_OBJECTS {
                return None;
            }
            next += 1;
        }
        let objects = walk.objects.into_iter().map(|object| t.local(object)).collect();
        Some(Outline { key: Key::of(&[&walk.text]), objects })
    }

    pub fn position(&self, t: &Thread, object: Handle) -> Option<usize> {
        self.objects.iter().position(|&other| t.obj(other) == t.obj(object))
    }
}

fn is_read(field: &Field) -> bool {
    let package = Class::package_of(library::lambda_form::CLASS.name().as_bytes());
    if field.class.package() != package {
        return field.is(library::enumeration::ORDINAL.entry()) || boxing::wrapped_type(field.class).is_some();
    }
    let simple_name = &field.class.name[package.len() + 1..];
    let read = library::READ_BY_FORM_GENERATOR.iter().filter(|(class, _)| class.as_bytes() == simple_name);
    read.flat_map(|(_, fields)| *fields).any(|name| name.as_bytes() == field.name)
}

impl<'t> Walk<'t> {
    /// Properties and `-esa` set these. A generator that reports on its work must run.
    fn settings(&mut self, t: &Thread) -> Option<()> {
        for class in [&library::method_handle_statics::CLASS, &library::invoker_bytecode_generator::CLASS] {
            let class = class.loaded().filter(|class| class.is_initialised())?;
            for field in class.fields.iter().filter(|field| field.is_static() && field.ty != BasicType::Reference) {
                let bits = t.mirror_obj(class).field(field).bits();
                if bits != 0 && [&b"TRACE_"[..], b"DUMP_", b"DEBUG_"].iter().any(|start| field.name.starts_with(start))
                {
                    return None;
                }
                self.text.extend(bits.to_le_bytes());
            }
        }
        Some(())
    }

    fn refer(&mut self, object: Option<Obj<'t>>) {
        let position = object.map_or(0, |object| {
            *self.positions.entry(object.address()).or_insert_with(|| {
                self.objects.push(object);
                self.objects.len() as u32
            })
        });
        self.text.extend(position.to_le_bytes());
    }

    fn describe(&mut self, object: Obj<'t>) -> Option<()> {
        let class = object.class();
        let string = known::classes().string;
        self.text.extend(class.key?.as_bytes());
        if class.shape == Shape::Mirror {
            self.text.extend(object.mirrored().key?.as_bytes());
        } else if class == string {
            self.text.extend(Key::of(&[&strings::to_mutf8(object)]).as_bytes());
        } else if class.component.is_some_and(|component| !component.is_primitive()) {
            self.text.extend(object.length().to_le_bytes());
            for element in (0..object.length()).map(|index| object.element(index)) {
                if element.is_some_and(|element| element.class() == string) {
                    return None;
                }
                self.refer(element);
            }
        }
        let fields = class.ancestry().flat_map(|class| class.fields.iter());
        for field in fields.filter(|field| !field.is_static() && is_read(field)) {
            match field.ty {
                BasicType::Reference => self.refer(object.field(field).reference()),
                _ => self.text.extend(object.field(field).bits().to_le_bytes()),
            }
        }
        Some(())
    }
}
