//! A record's `toString`, `hashCode` and `equals`, with the results that the library's would give.

use super::concat;
use super::site::{ENTRY, MOST_WORDS, Site};
use crate::classes::derive::Generated;
use crate::classes::resolve;
use crate::classfile::opcode::*;
use crate::classfile::writer::ClassWriter;
use crate::classfile::{BasicType, Constant, access};
use crate::heap::strings;
use crate::invoke::member_names::kind;
use crate::library::{self, jdk, objects};
use crate::model::Field;
use crate::model::body::Linkage;
use crate::thread::{Result, Thread};
use crate::upcalls::{self, boxing};

pub fn link(t: &mut Thread, site: &Site) -> Result<Option<Linkage>> {
    let record = site.from.class;
    let constants = site.constants();
    let [Constant::Class(named), Constant::String(names), getters @ ..] = constants.as_slice() else { return Ok(None) };
    let mut fields: Vec<&Field> = Vec::new();
    for getter in getters.iter().take(MOST_WORDS) {
        let &Constant::MethodHandle { kind: kind::GET_FIELD, reference } = getter else { return Ok(None) };
        let field = resolve::field(t, site.from, reference)?;
        site.types(t, &[b"()", field.descriptor].concat())?;
        if field.class == record && !field.is_static() {
            fields.push(field);
        }
    }
    let declared = fields.iter().map(|field| field.name).collect::<Vec<_>>().join(&b';');
    if **named != *record.name || fields.len() != getters.len() || declared != *names {
        return Ok(None);
    }
    let name = site.class_name("RecordMethod");
    let mut class = ClassWriter::default();
    match (site.name, site.descriptor.strip_prefix(&*[b"(", &*record.descriptor()].concat())) {
        (b"toString", Some(b")Ljava/lang/String;")) => {
            let simple = upcalls::call_virtual(t, t.mirror(record), &library::class::GET_SIMPLE_NAME, &[])?;
            to_string(&mut class, &strings::to_mutf8(t.obj(t.non_null(simple.reference())?)), &fields);
        }
        (b"hashCode", Some(b")I")) => hash_code(&mut class, &fields),
        (b"equals", Some(b"Ljava/lang/Object;)Z")) => equals(&mut class, &record.name, &fields),
        _ => return Ok(None),
    }
    class.method(access::STATIC, ENTRY, site.descriptor);
    site.define(t, class.finish(&name, None), &name, Generated::Unchecked).map(Some)
}

fn get<'c>(class: &'c mut ClassWriter, local: u8, field: &Field) -> &'c mut ClassWriter {
    class.op(&[ALOAD, local]).member(GETFIELD, &field.class.name, field.name, field.descriptor)
}

fn to_string(class: &mut ClassWriter, simple_name: &[u8], fields: &[&'static Field]) {
    let mut texts: Vec<Vec<u8>> =
        fields.iter().map(|field| [b", ", field.name, b"="].concat()).chain([b"]".into()]).collect();
    texts[0] = [simple_name, b"[", texts[0].strip_prefix(b", ").unwrap_or(b"]")].concat();
    let text_of =
        if jdk().concatenates_record_text { &library::string_concat_helper::STRING_OF } else { &objects::TO_STRING };
    concat::build(class, &texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), text_of, |class, index| {
        get(class, 0, fields[index]);
        fields[index].descriptor
    });
}

fn hash_code(class: &mut ClassWriter, fields: &[&Field]) {
    class.op(&[ICONST_0]);
    for field in fields {
        get(class.op(&[BIPUSH, 31, IMUL]), 0, field);
        match boxing::wrapper(field.ty) {
            Some(wrapper) => class.member(
                INVOKESTATIC,
                wrapper.name().as_bytes(),
                b"hashCode",
                &[b"(", field.descriptor, b")I"].concat(),
            ),
            None => class.call(INVOKESTATIC, &objects::HASH_CODE),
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
        match field.ty {
            BasicType::Long => class.op(&[LCMP]),
            BasicType::Float => class.call(INVOKESTATIC, &library::float::COMPARE),
            BasicType::Double => class.call(INVOKESTATIC, &library::double::COMPARE),
            BasicType::Reference => class.call(INVOKESTATIC, &objects::EQUALS),
            _ => class,
        };
        let if_equal = match field.ty {
            BasicType::Long | BasicType::Float | BasicType::Double => IFEQ,
            BasicType::Reference => IFNE,
            _ => IF_ICMPEQ,
        };
        class.unless(if_equal, |class| class.op(&[ICONST_0, IRETURN]));
    }
    class.op(&[ICONST_1, IRETURN]);
}
