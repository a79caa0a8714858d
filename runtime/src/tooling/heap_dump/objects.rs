//! The instances and arrays of a dump.

use super::classes::Classes;
use super::format::{self, Body, EMPTY_TRACE, Id, Item, LARGEST_ITEM, Writer};
use crate::classfile::BasicType;
use crate::model::Obj;
use std::io;
use std::ops::Range;

/// More than comes before the elements in an array's item.
const ARRAY_HEAD: usize = 32;
const ELEMENTS_PER_PART: usize = 32 << 10;

pub fn write_instance(out: &mut Writer, classes: &Classes, object: Obj) -> io::Result<()> {
    let class = classes.entry(object.class())?;
    let body = out.item(Item::Instance, Id::of(object))?;
    body.u4(EMPTY_TRACE).id(Id::of(class.mirror)).u4(class.instance_size);
    for field in &class.instance_fields {
        body.value(field.ty, object.field(field).bits());
    }
    Ok(())
}

/// Gives how many of its elements there was room for.
pub fn write_array(out: &mut Writer, classes: &Classes, array: Obj) -> io::Result<usize> {
    let ty = array.class().component.map_or(BasicType::Reference, |component| component.basic_type);
    let length = dumped_length(ty, array.length());
    let (item, class) = match ty {
        BasicType::Reference => (Item::ObjectArray, Some(classes.entry(array.class())?.mirror)),
        _ => (Item::PrimitiveArray, None),
    };
    let head = |body: &mut Body| {
        body.id(Id::of(array)).u4(EMPTY_TRACE).u4(length as u32);
        match class {
            Some(mirror) => body.id(Id::of(mirror)),
            None => body.ty(ty),
        };
    };
    let mut parts = (0..length).step_by(ELEMENTS_PER_PART).map(|start| start..length.min(start + ELEMENTS_PER_PART));
    let add_part = |body: &mut Body| parts.next().map(|part| add_elements(body, array, ty, part));
    out.long_item(item, head, length * format::size_of_value(ty), add_part).map(|()| length)
}

fn dumped_length(ty: BasicType, length: usize) -> usize {
    length.min((LARGEST_ITEM - ARRAY_HEAD) / format::size_of_value(ty))
}

fn add_elements(body: &mut Body, array: Obj, ty: BasicType, part: Range<usize>) {
    match format::size_of_value(ty) {
        _ if ty == BasicType::Reference => part.for_each(|index| _ = body.id(Id::of(array.element(index)))),
        1 => _ = body.bytes(&array.as_slice()[part]),
        2 => array.as_slice()[part].iter().for_each(|&element| _ = body.u2(element)),
        4 => array.as_slice()[part].iter().for_each(|&element| _ = body.u4(element)),
        _ => array.as_slice::<u64>()[part].iter().for_each(|element| _ = body.bytes(&element.to_be_bytes())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::MAX_ARRAY_LENGTH;

    #[test]
    fn only_an_array_beyond_a_record_is_shortened() {
        assert_eq!(dumped_length(BasicType::Byte, MAX_ARRAY_LENGTH), MAX_ARRAY_LENGTH);
        for ty in [BasicType::Char, BasicType::Int, BasicType::Long, BasicType::Reference] {
            let size = dumped_length(ty, MAX_ARRAY_LENGTH) * format::size_of_value(ty);
            // The tag, the array, its trace, its length and its class come first.
            assert!((u32::MAX as usize - 64..=u32::MAX as usize - (1 + 8 + 4 + 4 + 8)).contains(&size));
            assert_eq!(dumped_length(ty, 500_000_000), 500_000_000);
        }
    }
}
