//! String concatenation through a `StringBuilder`. A site that proves hot goes on to the library's code, which is
//! dear to link but sizes its result exactly.

use super::{ENTRY, Site};
use crate::classfile::opcode::*;
use crate::classfile::writer::ClassWriter;
use crate::classfile::{Constant, access, descriptor};
use crate::model::body::Linkage;
use crate::model::{Class, known};
use crate::thread::{Result, Thread};

pub const BOOTSTRAP: &[u8] = b"MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
pub const STRING: &[u8] = b"Ljava/lang/String;";
const BUILDER: &[u8] = b"java/lang/StringBuilder";
/// In a recipe: the place of an argument, and of a further constant.
const ARGUMENT: u8 = 1;
const CONSTANT: u8 = 2;
/// The class and name of the method that the library's code would call for an object's text. A stack trace through
/// `toString` shows it.
pub type TextOf = [&'static [u8]; 2];
pub const STRING_OF: TextOf = [b"java/lang/StringConcatHelper", b"stringOf"];
/// By then the builder has cost about what linking does.
const HOT: u16 = 30_000;

pub fn link(t: &mut Thread, site: &Site) -> Result<Option<Linkage>> {
    let &[Constant::String(recipe)] = site.constants().as_slice() else { return Ok(None) };
    let (types, texts) = (site.types(t, site.descriptor)?, recipe.split(|&byte| byte == ARGUMENT).collect::<Vec<_>>());
    if recipe.contains(&CONSTANT)
        || types.result != known::classes().string
        || texts.len() != types.parameters.len() + 1
    {
        return Ok(None);
    }
    let (name, mut class, mut slot) = (site.class_name("Concatenation"), ClassWriter::default(), 0);
    let parameters: Vec<&[u8]> = descriptor::parameters(site.descriptor).collect();
    build(&mut class, &texts, STRING_OF, |class, index| {
        class.load(parameters[index], &mut slot);
        parameters[index]
    });
    class.method(access::STATIC, b"build", site.descriptor);
    class.field(access::STATIC, b"calls", b"I");
    class.member(GETSTATIC, &name, b"calls", b"I").with_operand(SIPUSH, HOT).unless(IF_ICMPGE, |class| {
        class.member(GETSTATIC, &name, b"calls", b"I").op(&[ICONST_1, IADD]).member(PUTSTATIC, &name, b"calls", b"I");
        class.load_parameters(site.descriptor).member(INVOKESTATIC, &name, b"build", site.descriptor).give(STRING)
    });
    class.load_parameters(site.descriptor).dynamic(site.bootstrap, recipe, site.descriptor).give(STRING);
    class.method(access::STATIC, ENTRY, site.descriptor);
    site.define(t, class.finish(&name, None), &name, true).map(Some)
}

/// If the class is a concatenation, makes it go on to the library's code at its next call.
pub fn treat_as_hot(t: &Thread, class: &Class) {
    let counter = class.declared_field(b"calls", b"I").filter(|_| class.flags.generated);
    if let Some((counter, statics)) = counter.zip(t.root(class.mirror)) {
        statics.set(counter.offset, i32::from(HOT));
    }
}

/// Returns the texts with a value between each two. `push` pushes a value, and gives its descriptor.
pub fn build<'a>(
    class: &mut ClassWriter,
    texts: &[&[u8]],
    [helper, text_of]: TextOf,
    mut push: impl FnMut(&mut ClassWriter, usize) -> &'a [u8],
) {
    let append = |class: &mut ClassWriter, ty: &[u8]| {
        class.member(INVOKEVIRTUAL, BUILDER, b"append", &[b"(", ty, b")L", BUILDER, b";"].concat());
    };
    let room = texts.iter().map(|text| text.len() + 12).sum::<usize>().min(i16::MAX as usize) as u16;
    class.with_class(NEW, b"java/lang/String").op(&[DUP]).with_class(NEW, BUILDER).op(&[DUP]);
    class.with_operand(SIPUSH, room).member(INVOKESPECIAL, BUILDER, b"<init>", b"(I)V");
    for (index, text) in texts.iter().enumerate() {
        if !text.is_empty() {
            append(class.string(text), STRING);
        }
        match (index + 1 < texts.len()).then(|| push(class, index)) {
            None => {}
            Some(b"B" | b"S") => append(class, b"I"),
            Some(ty @ ([_] | STRING)) => append(class, ty),
            Some(_) => {
                append(class.member(INVOKESTATIC, helper, text_of, b"(Ljava/lang/Object;)Ljava/lang/String;"), STRING)
            }
        }
    }
    // `toString` may share an empty result, but the string must be new (JLS §15.18.1).
    class.member(INVOKESPECIAL, b"java/lang/String", b"<init>", b"(Ljava/lang/StringBuilder;)V").give(STRING);
}
