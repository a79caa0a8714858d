//! Fields, each checked against the class of the object that it is used on.

use super::obj::{Obj, Offset};
use super::slot::Slot;
use super::variable::Variable;
use crate::library::{FieldEntry, FieldType, KnownField, KnownStatic, Reference, Trusted};
use crate::model::{DISPLAY_SIZE, Field};
use std::sync::atomic::AtomicI32;

/// The type of a primitive field of the library.
pub trait Plain: FieldType + Copy {
    /// # Safety
    /// The object has such a field at `offset`.
    unsafe fn read(object: Obj, offset: Offset) -> Self;

    /// # Safety
    /// As for `read`.
    unsafe fn write(self, object: Obj, offset: Offset);
}

macro_rules! plain_types {
    ($($type:ty: $stored:ty = $decode:expr;)*) => {$(
        impl Plain for $type {
            #[inline(always)]
            unsafe fn read(object: Obj, offset: Offset) -> Self {
                // SAFETY: by the contract.
                $decode(unsafe { object.read::<$stored>(offset) })
            }

            #[inline(always)]
            unsafe fn write(self, object: Obj, offset: Offset) {
                // SAFETY: by the contract.
                unsafe { object.write::<$stored>(offset, self.into()) }
            }
        }
    )*};
}

plain_types! {
    bool: u8 = |byte| byte != 0;
    u8: u8 = std::convert::identity;
    u16: u16 = std::convert::identity;
    i32: i32 = std::convert::identity;
    u32: u32 = std::convert::identity;
    i64: i64 = std::convert::identity;
    u64: u64 = std::convert::identity;
}

#[cold]
fn lacks(object: Obj, field: &FieldEntry) -> ! {
    if field.is_bound() {
        panic!("a {} has no field {field}", object.class());
    }
    panic!("this JDK has no field {field} of the type that rjit knows");
}

impl FieldEntry {
    /// For compiled code and the collector. The class must be loaded.
    #[inline(always)]
    pub fn offset(&self) -> Offset {
        assert!(self.is_bound(), "this JDK has no field {self} of the type that rjit knows");
        Offset(self.binding().offset.into())
    }
}

impl<'t> Obj<'t> {
    /// Where the object has the field. It panics if there is no such field.
    #[inline(always)]
    fn offset_of<T: FieldType>(self, field: &KnownField<T>) -> Offset {
        let binding = field.entry().binding();
        if self.class().display[usize::from(binding.depth) % DISPLAY_SIZE] != binding.holder {
            lacks(self, field.entry());
        }
        Offset(binding.offset.into())
    }

    /// As `offset_of`, in a mirror.
    fn offset_of_static<T: FieldType>(self, field: &KnownStatic<T>) -> Offset {
        let binding = field.entry().binding();
        if self.as_mirror().is_none_or(|class| class.id() != binding.holder) {
            lacks(self, field.entry());
        }
        Offset(binding.offset.into())
    }

    #[inline(always)]
    pub fn get<T: Plain>(self, field: &KnownField<T>) -> T {
        // SAFETY: the object has the field, whose type was checked when it was bound.
        unsafe { T::read(self, self.offset_of(field)) }
    }

    #[inline(always)]
    pub fn set<T: Plain>(self, field: &KnownField<T>, value: T) {
        // SAFETY: as in `get`.
        unsafe { value.write(self, self.offset_of(field)) }
    }

    #[inline(always)]
    pub fn get_trusted<T: Plain>(self, field: &KnownField<Trusted<T>>) -> T {
        // SAFETY: as in `get`.
        unsafe { T::read(self, self.offset_of(field)) }
    }

    /// # Safety
    /// `value` is what the field's readers take it for, as long as they can reach the object.
    pub unsafe fn set_trusted<T: Plain>(self, field: &KnownField<Trusted<T>>, value: T) {
        // SAFETY: as in `get`.
        unsafe { value.write(self, self.offset_of(field)) }
    }

    pub fn atomic(self, field: &KnownField<i32>) -> &'t AtomicI32 {
        // SAFETY: as in `get`.
        unsafe { AtomicI32::from_ptr(self.pointer(self.offset_of(field))) }
    }

    #[inline(always)]
    pub fn slot(self, field: &KnownField<Reference>) -> Slot<'t> {
        // SAFETY: as in `get`.
        unsafe { self.slot_at(self.offset_of(field)) }
    }

    #[inline(always)]
    pub fn get_ref(self, field: &KnownField<Reference>) -> Option<Obj<'t>> {
        self.slot(field).load()
    }

    #[inline(always)]
    pub fn set_ref(self, field: &KnownField<Reference>, value: Option<Obj>) {
        self.slot(field).store(value);
    }

    /// For the mirror of the field's class.
    pub fn get_static<T: Plain>(self, field: &KnownStatic<T>) -> T {
        // SAFETY: as in `get`.
        unsafe { T::read(self, self.offset_of_static(field)) }
    }

    /// For the mirror of the field's class.
    pub fn set_static<T: Plain>(self, field: &KnownStatic<T>, value: T) {
        // SAFETY: as in `get`.
        unsafe { value.write(self, self.offset_of_static(field)) }
    }

    /// For the mirror of the field's class.
    pub fn static_slot(self, field: &KnownStatic<Reference>) -> Slot<'t> {
        // SAFETY: as in `get`.
        unsafe { self.slot_at(self.offset_of_static(field)) }
    }

    /// None unless this is an instance of the field's class or, for a static field, its mirror.
    #[inline]
    pub fn try_field(self, field: &Field) -> Option<Variable<'t>> {
        let has_it = if field.is_static() {
            self.as_mirror() == Some(field.class)
        } else {
            self.class().is_subtype_of(field.class)
        };
        // SAFETY: whoever made the field has vouched for its offset and type.
        has_it.then(|| unsafe { self.variable_at(field.offset, field.ty) })
    }

    #[inline]
    pub fn field(self, field: &Field) -> Variable<'t> {
        self.try_field(field).unwrap_or_else(|| panic!("a {} has no field {field}", self.class()))
    }
}
