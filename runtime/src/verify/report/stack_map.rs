//! Lists a `StackMapTable` as it is written. It may be malformed, since a fault can be found before it is read.

use crate::classfile::reader::Reader;
use crate::verify::frame_kind::{self as kind, OBJECT_TAG, UNINITIALISED_TAG};
use std::fmt::Write;

pub fn section(table: &[u8]) -> String {
    let mut reader = Reader::new(table);
    let mut text = String::from("  Stackmap Table:\n");
    let mut next = 0;
    for _ in 0..reader.u16().unwrap_or(0) {
        let Some(kind) = reader.u8() else { return text + &format!("    same_frame(@{next})") };
        let delta =
            if kind < kind::SAME_LOCALS_EXTENDED { Some((kind % kind::SAME_LOCALS).into()) } else { reader.u16() };
        let name = name(kind);
        let offset = next + usize::from(delta.unwrap_or(0));
        match delta.and_then(|_| contents(&mut reader, kind)) {
            Some(contents) => _ = writeln!(text, "    {name}(@{offset}{contents})"),
            None => return text + &format!("    {name}(@{offset}), output truncated, Stackmap exceeds table size."),
        }
        next = offset + 1;
    }
    text
}

fn name(kind: u8) -> &'static str {
    match kind {
        0..kind::SAME_LOCALS | kind::RESERVED..kind::SAME_LOCALS_EXTENDED => "same_frame",
        kind::SAME_LOCALS..kind::RESERVED => "same_locals_1_stack_item_frame",
        kind::SAME_LOCALS_EXTENDED => "same_locals_1_stack_item_extended",
        kind::CHOP..kind::SAME_EXTENDED => "chop_frame",
        kind::SAME_EXTENDED => "same_frame_extended",
        kind::APPEND..kind::FULL => "append_frame",
        kind::FULL => "full_frame",
    }
}

/// What follows the offset.
fn contents(reader: &mut Reader, kind: u8) -> Option<String> {
    Some(match kind {
        0..kind::SAME_LOCALS | kind::SAME_EXTENDED => String::new(),
        kind::RESERVED..kind::SAME_LOCALS_EXTENDED => return None,
        kind::SAME_LOCALS..kind::RESERVED | kind::SAME_LOCALS_EXTENDED => format!(",{}", types(reader, 1)?),
        kind::CHOP..kind::SAME_EXTENDED => format!(",{}", kind::SAME_EXTENDED - kind),
        kind::APPEND..kind::FULL => format!(",{}", types(reader, (kind - kind::SAME_EXTENDED).into())?),
        kind::FULL => {
            let mut counted = || reader.u16().and_then(|count| types(reader, count));
            format!(",{{{}}},{{{}}}", counted()?, counted()?)
        }
    })
}

fn types(reader: &mut Reader, count: u16) -> Option<String> {
    const PLAIN: [&str; 7] = ["Top", "Integer", "Float", "Double", "Long", "Null", "UninitializedThis"];
    let one = |_| match reader.u8()? {
        OBJECT_TAG => Some(format!("Object[#{}]", reader.u16()?)),
        UNINITIALISED_TAG => Some(format!("Uninitialized[#{}]", reader.u16()?)),
        tag => Some(PLAIN.get(usize::from(tag)).map_or_else(|| format!("BAD:{tag}"), |name| name.to_string())),
    };
    Some((0..count).map(one).collect::<Option<Vec<_>>>()?.join(","))
}
