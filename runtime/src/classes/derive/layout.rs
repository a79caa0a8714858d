//! Where a class's fields lie.

use crate::classfile::{BasicType, ClassFile, Member, access};
use crate::library::{self, Annotation, FieldKind, jdk};
use crate::model::layout::{HEADER_SIZE, MIRROR_STATICS, size_shift};
use crate::model::{Class, ClassFlags, Field, Loader, Offset, Placement};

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

impl PlacedField {
    fn new(name: &'static [u8], descriptor: &'static [u8], access: u16) -> PlacedField {
        let ty = BasicType::from_descriptor(descriptor.first().copied().unwrap_or(b'I'));
        PlacedField { name, descriptor, access, ty, offset: 0, stable: false, injected: false }
    }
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
    pub fn of(file: &ClassFile<'static>, superclass: Option<&Class>, loader: &Loader, flags: ClassFlags) -> Layout {
        let is_stable = |member: &Member| {
            let mut annotations = member.annotation_types(&file.pool).filter_map(Annotation::of_descriptor);
            annotations.any(|annotation| annotation == Annotation::Stable)
        };
        let declared = |member: &Member<'static>| PlacedField {
            stable: flags.privileged && is_stable(member),
            ..PlacedField::new(member.name, member.descriptor, member.access)
        };
        let mut fields: Vec<PlacedField> = file.fields.iter().map(declared).collect();
        let mut instance = Cursor { end: superclass.map_or(HEADER_SIZE, |class| class.fields_end), gap: 0..0 };
        let known = if loader.is_bootstrap() { library::class_named(file.name) } else { None };
        for entry in known.iter().flat_map(|class| class.fields).filter(|entry| entry.kind == FieldKind::Injected) {
            if let Some(descriptor) = entry.descriptor_in(jdk())
                && !fields.iter().any(|field| field.name == entry.name.as_bytes())
            {
                let field = PlacedField::new(entry.name.as_bytes(), descriptor.as_bytes(), access::PRIVATE);
                fields.push(PlacedField { offset: instance.place(field.ty), injected: true, ..field });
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
        let referent = library::reference::REFERENT.entry();
        let is_weak = |field: &PlacedField| known == Some(referent.class) && field.name == referent.name.as_bytes();
        let own =
            fields.iter().filter(|field| field.ty == BasicType::Reference && !is_static(field) && !is_weak(field));
        let inherited = superclass.into_iter().flat_map(|class| class.reference_offsets.iter().copied());
        Layout {
            fields_end: instance.end,
            reference_offsets: inherited.chain(own.map(|field| field.offset)).collect(),
            static_references: fields.iter().filter(|field| is_static_reference(field)).count() as u32,
            mirror_size: statics.end,
            fields,
        }
    }

    /// # Safety
    /// The class has the sizes and references of this layout.
    pub unsafe fn fields_of(&self, class: &'static Class) -> Vec<Field> {
        let field = |(index, placed): (usize, &PlacedField)| {
            let PlacedField { name, descriptor, access, ty, offset, stable, injected } = *placed;
            Field {
                class,
                name,
                descriptor,
                offset: Offset(offset),
                access,
                index: index as u16,
                ty,
                stable,
                injected,
                // SAFETY: by the contract, instances and the mirror are laid out like this.
                placement: unsafe { Placement::vouch() },
            }
        };
        self.fields.iter().enumerate().map(field).collect()
    }
}
