//! Where a class's fields lie.

use crate::classfile::{BasicType, ClassFile, access};
use crate::model::layout::{HEADER_SIZE, MIRROR_STATICS, size_shift};
use crate::model::{Class, Field, Offset, known};

/// A field before its class exists.
pub struct PlacedField {
    name: &'static [u8],
    descriptor: &'static [u8],
    access: u16,
    ty: BasicType,
    offset: u32,
    stable: bool,
    injected: bool,
}

#[derive(Default)]
pub struct Layout {
    pub fields: Vec<PlacedField>,
    pub fields_end: u32,
    pub reference_offsets: Vec<u32>,
    pub static_references: u32,
    pub mirror_size: u32,
}

/// Hands out aligned offsets, and fills the gaps that alignment leaves.
struct Cursor {
    end: u32,
    gap: std::ops::Range<u32>,
}

impl Cursor {
    fn place(&mut self, ty: BasicType) -> u32 {
        let size = 1 << size_shift(ty);
        if self.gap.len() >= size as usize {
            // The gap ends aligned, and sizes only shrink.
            self.gap.end -= size;
            return self.gap.end;
        }
        let offset = self.end.next_multiple_of(size);
        if offset > self.end && self.gap.is_empty() {
            self.gap = self.end..offset;
        }
        self.end = offset + size;
        offset
    }
}

impl Layout {
    pub fn of(file: &ClassFile<'static>, superclass: Option<&Class>, bootstrap: bool, privileged: bool) -> Layout {
        let field = |name, descriptor: &'static [u8], access, stable, injected| {
            let ty = BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'I'));
            PlacedField { name, descriptor, access, ty, offset: 0, stable, injected }
        };
        let mut fields: Vec<PlacedField> = (file.fields.iter())
            .map(|member| {
                let stable = privileged && member.annotation_types(&file.pool).any(|name| name.ends_with(b"/Stable;"));
                field(member.name, member.descriptor, member.access, stable, false)
            })
            .collect();
        let mut instance = Cursor { end: superclass.map_or(HEADER_SIZE, |class| class.fields_end), gap: 0..0 };
        for (name, descriptor) in known::injected_fields(if bootstrap { file.name } else { b"" }) {
            if !fields.iter().any(|field| field.name == name.as_bytes()) {
                let mut injected = field(name.as_bytes(), descriptor.as_bytes(), access::PRIVATE, false, true);
                injected.offset = instance.place(injected.ty);
                fields.push(injected);
            }
        }
        let mut statics = Cursor { end: MIRROR_STATICS, gap: 0..0 };
        let is_static = |field: &PlacedField| field.access & access::STATIC != 0;
        let is_static_reference = |field: &PlacedField| is_static(field) && field.ty == BasicType::Reference;
        let mut order: Vec<&mut PlacedField> = fields.iter_mut().filter(|field| !field.injected).collect();
        order.sort_by_key(|field| (!is_static_reference(field), 3 - size_shift(field.ty)));
        for field in order {
            field.offset = if is_static(field) { &mut statics } else { &mut instance }.place(field.ty);
        }
        let is_weak =
            |field: &PlacedField| bootstrap && file.name == b"java/lang/ref/Reference" && field.name == b"referent";
        let own =
            fields.iter().filter(|field| field.ty == BasicType::Reference && !is_static(field) && !is_weak(field));
        let inherited = superclass.into_iter().flat_map(|class| class.reference_offsets.iter().copied());
        Layout {
            fields_end: instance.end,
            reference_offsets: inherited.chain(own.map(|field| field.offset)).collect(),
            static_references: fields.iter().filter(|field| is_static_reference(field)).count() as u32,
            mirror_size: statics.end.next_multiple_of(8),
            fields,
        }
    }

    pub fn fields_of(&self, class: &'static Class) -> Box<[Field]> {
        let field = |(index, placed): (usize, &PlacedField)| {
            let PlacedField { name, descriptor, access, ty, offset, stable, injected } = *placed;
            let (offset, index) = (Offset(offset), index as u16);
            Field { class, name, descriptor, offset, access, index, ty, stable, injected, exposed: false.into() }
        };
        self.fields.iter().enumerate().map(field).collect()
    }
}
