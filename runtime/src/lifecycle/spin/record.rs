//! A record's `toString`, `hashCode` and `equals`, with the results that the library's would give.

use super::{ENTRY, Site, concat};
use crate::classfile::opcode::*;
use crate::classfile::writer::ClassWriter;
use crate::classfile::{Constant, access};
use crate::heap::strings;
use crate::lifecycle::method_handles::kind;
use crate::lifecycle::{boxing, library, resolve};
use crate::model::body::Linkage;
use crate::model::{Field, known};
use crate::thread::{Result, Thread};

pub const BOOTSTRAP: &[u8] =
    b"TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";
const OBJECTS: &[u8] = b"java/util/Objects";

pub fn link(t: &mut Thread, site: &Site) -> Result<Option<Linkage>> {
    let (record, constants) = (site.from.class, site.constants());
    let [Constant::Class(named), Constant::String(names), getters @ ..] = constants.as_slice() else { return Ok(None) };
    let mut fields: Vec<&Field> = Vec::new();
    for getter in getters.iter().take(super::MOST_WORDS) {
        let &Constant::MethodHandle { kind: kind::GET_FIELD, reference } = getter else { return Ok(None) };
        let field = resolve::field(t, site.from, reference)?;
        site.types(t, &[b"()", field.descriptor].concat())?;
        fields.extend(Some(field).filter(|field| field.class == record && !field.is_static()));
    }
    let declared = fields.iter().map(|field| field.name).collect::<Vec<_>>().join(&b';');
    if **named != *record.name || fields.len() != getters.len() || declared != *names {
        return Ok(None);
    }
    let (name, mut class) = (site.class_name("RecordMethod"), ClassWriter::default());
    match (site.name, site.descriptor.strip_prefix(&*[b"(", &*record.descriptor()].concat())) {
        (b"toString", Some(b")Ljava/lang/String;")) => {
            let simple =
                library::call(t, t.mirror(record), ("java/lang/Class", "getSimpleName", "()Ljava/lang/String;"), &[])?;
            to_string(&mut class, &strings::to_mutf8(t.obj(t.non_null(simple.reference())?)), &fields);
        }
        (b"hashCode", Some(b")I")) => hash_code(&mut class, &fields),
        (b"equals", Some(b"Ljava/lang/Object;)Z")) => equals(&mut class, &record.name, &fields),
        _ => return Ok(None),
    }
    class.method(access::STATIC, ENTRY, site.descriptor);
    site.define(t, class.finish(&name, None), &name, true).map(Some)
}

fn get<'c>(class: &'c mut ClassWriter, local: u8, field: &Field) -> &'c mut ClassWriter {
    class.op(&[ALOAD, local]).member(GETFIELD, &field.class.name, field.name, field.descriptor)
}

fn to_string(class: &mut ClassWriter, simple_name: &[u8], fields: &[&'static Field]) {
    let mut texts: Vec<Vec<u8>> =
        fields.iter().map(|field| [b", ", field.name, b"="].concat()).chain([b"]".into()]).collect();
    texts[0] = [simple_name, b"[", texts[0].strip_prefix(b", ").unwrap_or(b"]")].concat();
    let text_of = if known::jdk() <= 17 { [OBJECTS, b"toString"] } else { concat::STRING_OF };
    concat::build(class, &texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), text_of, |class, index| {
        get(class, 0, fields[index]);
        fields[index].descriptor
    });
}

fn hash_code(class: &mut ClassWriter, fields: &[&Field]) {
    class.op(&[ICONST_0]);
    for field in fields {
        get(class.op(&[BIPUSH, 31, IMUL]), 0, field);
        match boxing::wrapper_name(field.ty) {
            Some(wrapper) => {
                class.member(INVOKESTATIC, wrapper.as_bytes(), b"hashCode", &[b"(", field.descriptor, b")I"].concat())
            }
            None => class.member(INVOKESTATIC, OBJECTS, b"hashCode", b"(Ljava/lang/Object;)I"),
        };
        class.op(&[IADD]);
    }
    class.give(b"I");
}

fn equals(class: &mut ClassWriter, record: &[u8], fields: &[&Field]) {
    class.op(&[ALOAD, 0, ALOAD, 1]).unless(IF_ACMPNE, |class| class.op(&[ICONST_1, IRETURN]));
    class.op(&[ALOAD, 1]).with_class(INSTANCEOF, record).unless(IFNE, |class| class.op(&[ICONST_0, IRETURN]));
    for field in fields.iter().rev() {
        get(get(class, 0, field), 1, field);
        let if_equal = match field.descriptor {
            b"J" => (class.op(&[LCMP]), IFEQ).1,
            b"F" => (class.member(INVOKESTATIC, b"java/lang/Float", b"compare", b"(FF)I"), IFEQ).1,
            b"D" => (class.member(INVOKESTATIC, b"java/lang/Double", b"compare", b"(DD)I"), IFEQ).1,
            [_] => IF_ICMPEQ,
            _ => (class.member(INVOKESTATIC, OBJECTS, b"equals", b"(Ljava/lang/Object;Ljava/lang/Object;)Z"), IFNE).1,
        };
        class.unless(if_equal, |class| class.op(&[ICONST_0, IRETURN]));
    }
    class.op(&[ICONST_1, IRETURN]);
}
