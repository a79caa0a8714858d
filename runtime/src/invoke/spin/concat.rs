//! String concatenation through a `StringBuilder`. A site that proves hot goes on to the library's code, which is
//! dear to link but sizes its result exactly.

use super::site::{ENTRY, Site};
use crate::classes::derive::Generated;
use crate::classfile::opcode::*;
use crate::classfile::writer::ClassWriter;
use crate::classfile::{Constant, access, descriptor};
use crate::library::{self, KnownMethod, string, string_builder, string_concat_factory};
use crate::model::body::Linkage;
use crate::model::{Class, known};
use crate::thread::{Result, Thread};

const STRING: &[u8] = b"Ljava/lang/String;";
/// In a recipe: the place of an argument, and of a further constant.
const ARGUMENT: u8 = 1;
const CONSTANT: u8 = 2;
/// By then the builder has cost about what linking does.
const HOT: u16 = 30_000;

pub fn link(t: &mut Thread, site: &Site) -> Result<Option<Linkage>> {
    let &[Constant::String(recipe)] = site.constants().as_slice() else { return Ok(None) };
    let types = site.types(t, site.descriptor)?;
    let texts: Vec<&[u8]> = recipe.split(|&byte| byte == ARGUMENT).collect();
    if recipe.contains(&CONSTANT)
        || types.result != known::classes().string
        || texts.len() != types.parameters.len() + 1
    {
        return Ok(None);
    }
    let name = site.class_name("Concatenation");
    let mut class = ClassWriter::default();
    let mut slot = 0;
    let parameters: Vec<&[u8]> = descriptor::parameters(site.descriptor).collect();
    let string_of = &library::string_concat_helper::STRING_OF;
    let text_of = if string_of.exists() { string_of } else { &string::VALUE_OF };
    build(&mut class, &texts, text_of, |class, index| {
        class.load(parameters[index], &mut slot);
        parameters[index]
    });
    class.method(access::STATIC, b"build", site.descriptor);
    class.field(access::STATIC, b"calls", b"I");
    class.member(GETSTATIC, &name, b"calls", b"I").with_operand(SIPUSH, HOT).unless(IF_ICMPGE, |class| {
        class.member(GETSTATIC, &name, b"calls", b"I").op(&[ICONST_1, IADD]).member(PUTSTATIC, &name, b"calls", b"I");
        class.load_parameters(site.descriptor).member(INVOKESTATIC, &name, b"build", site.descriptor).give(STRING)
    });
    let bootstrap = string_concat_factory::MAKE_CONCAT_WITH_CONSTANTS.parts();
    class.load_parameters(site.descriptor).dynamic(bootstrap, recipe, site.descriptor).give(STRING);
    class.method(access::STATIC, ENTRY, site.descriptor);
    site.define(t, class.finish(&name, None), &name, Generated::Unchecked).map(Some)
}

/// If the class is a concatenation, makes it go on to the library's code at its next call.
pub fn treat_as_hot(t: &Thread, class: &Class) {
    let counter = class.declared_field(b"calls", b"I").filter(|_| class.flags.generated);
    if let Some((counter, statics)) = counter.zip(t.root(class.mirror)) {
        statics.field(counter).set_primitive(HOT.into());
    }
}

/// Returns the texts with a value between each two. `push` pushes a value, and gives its descriptor.
/// `text_of` is what the library's code calls for an object's text, since a stack trace through `toString` shows it.
pub fn build<'a>(
    class: &mut ClassWriter,
    texts: &[&[u8]],
    text_of: &KnownMethod,
    mut push: impl FnMut(&mut ClassWriter, usize) -> &'a [u8],
) {
    let builder = string_builder::CLASS.name().as_bytes();
    let append = |class: &mut ClassWriter, ty: &[u8]| {
        class.member(INVOKEVIRTUAL, builder, b"append", &[b"(", ty, b")L", builder, b";"].concat());
    };
    let room = texts.iter().map(|text| text.len() + 12).sum::<usize>().min(i16::MAX as usize) as u16;
    class.with_class(NEW, string::CLASS.name().as_bytes()).op(&[DUP]).with_class(NEW, builder).op(&[DUP]);
    class.with_operand(SIPUSH, room).call(INVOKESPECIAL, &string_builder::WITH_CAPACITY);
    for (index, text) in texts.iter().enumerate() {
        if !text.is_empty() {
            append(class.string(text), STRING);
        }
        match (index + 1 < texts.len()).then(|| push(class, index)) {
            None => {}
            Some(b"B" | b"S") => append(class, b"I"),
            Some(ty @ ([_] | STRING)) => append(class, ty),
            Some(_) => append(class.call(INVOKESTATIC, text_of), STRING),
        }
    }
    // `toString` may share an empty result, but the string must be new (JLS §15.18.1).
    class.call(INVOKESPECIAL, &string::FROM_BUILDER).give(STRING);
}
