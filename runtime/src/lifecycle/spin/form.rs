//! All that the library's generator reads of a `LambdaForm`, so that forms with one outline have one class file.

use crate::cache::Key;
use crate::classfile::BasicType;
use crate::heap::strings;
use crate::lifecycle::boxing;
use crate::model::{Class, Obj, Shape, known};
use crate::thread::{Handle, Thread};
use rustc_hash::FxHashMap;

/// The fields that matter, for each class of `java.lang.invoke` that has any. A JDK may lack some. Of any other object
/// the generator sees only its class, and hands it to the code as class data.
const READ: [(&str, &[&str]); 7] = [
    ("LambdaForm", &["arity", "result", "forceInline", "customized", "kind", "names"]),
    ("LambdaForm$Name", &["index", "type", "function", "arguments"]),
    ("LambdaForm$NamedFunction", &["member", "resolvedHandle", "type"]),
    ("MemberName", &["clazz", "name", "type", "flags"]),
    ("MethodType", &["rtype", "ptypes"]),
    ("MethodHandle", &["type"]),
    ("MethodHandleImpl$IntrinsicMethodHandle", &["intrinsicName", "intrinsicData"]),
];
/// A form has at most 255 names, so only a program's own constants can make it larger.
const MOST_OBJECTS: usize = 10_000;

pub struct Outline {
    pub key: Key,
    /// In the order in which they were met.
    pub objects: Vec<Handle>,
}

#[derive(Default)]
struct Walk<'t> {
    text: Vec<u8>,
    objects: Vec<Obj<'t>>,
    positions: FxHashMap<usize, u32>,
}

impl Outline {
    /// None if the form names a class that has no key, or would put a string into its code.
    pub fn of(t: &Thread, form: Handle, ty: Handle) -> Option<Outline> {
        let mut walk = Walk::default();
        walk.settings(t)?;
        [form, ty].into_iter().for_each(|root| walk.refer(Some(t.obj(root))));
        let mut next = 0;
        while let Some(&object) = walk.objects.get(next) {
            walk.describe(object).filter(|()| walk.objects.len() < MOST_OBJECTS)?;
            next += 1;
        }
        let objects = walk.objects.into_iter().map(|object| t.local(object)).collect();
        Some(Outline { key: Key::of(&[&walk.text]), objects })
    }

    pub fn position(&self, t: &Thread, object: Handle) -> Option<usize> {
        self.objects.iter().position(|&other| t.obj(other) == t.obj(object))
    }
}

fn is_read(class: &Class, field: &[u8]) -> bool {
    match class.name.strip_prefix(b"java/lang/invoke/") {
        Some(name) => {
            READ.iter().any(|(class, all)| class.as_bytes() == name && all.iter().any(|it| it.as_bytes() == field))
        }
        None if *class.name == *b"java/lang/Enum" => field == b"ordinal",
        None => boxing::wrapped_type(class).is_some(),
    }
}

impl<'t> Walk<'t> {
    /// Properties and `-esa` set these. A generator that reports on its work must run.
    fn settings(&mut self, t: &Thread) -> Option<()> {
        for name in ["java/lang/invoke/MethodHandleStatics", super::saved::FORM_GENERATOR.0] {
            let class = known::loaded_class(name).filter(|class| class.is_initialised())?;
            for field in class.fields.iter().filter(|field| field.is_static() && field.ty != BasicType::Reference) {
                let bits = t.mirror_obj(class).get_bits(field.offset, field.ty);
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
        let (class, string) = (object.class(), known::classes().string);
        self.text.extend(class.key?.as_bytes());
        if class.shape == Shape::Mirror {
            self.text.extend(object.mirrored().key?.as_bytes());
        } else if class == string {
            self.text.extend(Key::of(&[&strings::to_mutf8(object)]).as_bytes());
        } else if class.component.is_some_and(|component| !component.is_primitive()) {
            self.text.extend(object.length().to_le_bytes());
            for element in (0..object.length()).map(|index| object.element(index)) {
                element.is_none_or(|element| element.class() != string).then(|| self.refer(element))?;
            }
        }
        let fields = class.ancestry().flat_map(|class| class.fields.iter());
        for field in fields.filter(|field| !field.is_static() && is_read(field.class, field.name)) {
            match field.ty {
                BasicType::Reference => self.refer(object.get_ref(field.offset)),
                ty => self.text.extend(object.get_bits(field.offset, ty).to_le_bytes()),
            }
        }
        Some(())
    }
}
