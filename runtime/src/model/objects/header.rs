//! What every object says of itself: its lock and hash, its class, and its size.

use super::obj::{Obj, Offset};
use crate::model::layout::{ARRAY_LENGTH, CLASS_OFFSET, LOADER_ADDRESS, MIRROR_CLASS, MIRROR_SIZE};
use crate::model::{Class, Loader, Shape};
use std::sync::atomic::AtomicU32;

impl<'t> Obj<'t> {
    /// The lock bits and the identity hash.
    #[inline(always)]
    pub fn header(self) -> &'t AtomicU32 {
        // SAFETY: every object starts with this word.
        unsafe { AtomicU32::from_ptr(self.pointer(Offset(0))) }
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        // SAFETY: every object names its class, and keeps it loaded.
        unsafe { Class::from_id(self.read(CLASS_OFFSET)) }
    }

    /// The size in bytes, a whole number of granules.
    #[inline(always)]
    pub fn size(self) -> usize {
        // SAFETY: it is the object's class.
        unsafe { self.size_as(self.class()) }
    }

    /// # Safety
    /// `class` is the object's.
    #[inline(always)]
    pub unsafe fn size_as(self, class: &Class) -> usize {
        // SAFETY: an object of each shape has the word that is read.
        unsafe {
            match class.shape {
                Shape::PrimitiveArray | Shape::ReferenceArray => {
                    class.array_size(self.read::<u32>(ARRAY_LENGTH) as usize)
                }
                Shape::Mirror => self.read::<u32>(MIRROR_SIZE) as usize,
                _ => class.instance_size as usize,
            }
        }
    }

    /// The class that this `java.lang.Class` stands for.
    #[inline(always)]
    pub fn mirrored(self) -> &'static Class {
        self.as_mirror().expect("the object is a class's mirror")
    }

    /// None unless the object is a `java.lang.Class`, and has been attached to its class.
    #[inline(always)]
    pub fn as_mirror(self) -> Option<&'static Class> {
        if self.class().shape != Shape::Mirror {
            return None;
        }
        // SAFETY: the word holds 0 or the id of a class, which its mirror keeps loaded.
        unsafe { (self.read::<u32>(MIRROR_CLASS) as usize as *const Class).as_ref() }
    }

    /// None unless the object is a `java.lang.ClassLoader` that the VM has met.
    #[inline(always)]
    pub fn as_loader(self) -> Option<&'static Loader> {
        if self.class().shape != Shape::ClassLoader {
            return None;
        }
        // SAFETY: the word holds null or the loader, which lives as long as the object.
        unsafe { (self.read::<u64>(LOADER_ADDRESS) as *const Loader).as_ref() }
    }
}
