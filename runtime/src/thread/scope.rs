//! Making and using handles, and the scopes that bound them.

use super::handle::{Handle, Ref};
use super::state::Thread;
use crate::library::{KnownClass, KnownField, Reference};
use crate::model::{Class, Global, Obj, Root};
use std::sync::atomic::Ordering;

impl<'s> Thread<'s> {
    /// Runs `action`, and frees the locals that it makes. Their lifetime is its own, so that none can get out.
    #[inline(always)]
    pub fn scope<T>(&mut self, action: impl for<'inner> FnOnce(&mut Thread<'inner>) -> T) -> T {
        let top = self.locals.top.get();
        let floor = self.locals.floor.replace(top);
        let result = action(self);
        self.locals.top.set(top);
        self.locals.floor.set(floor);
        result
    }

    #[inline]
    pub fn local(&self, object: Obj) -> Handle<'s> {
        // SAFETY: only the end of this scope lowers the top, since an inner one has the thread borrowed.
        unsafe { self.locals.push(object) }
    }

    #[inline]
    pub fn nullable(&self, object: Option<Obj>) -> Ref<'s> {
        object.map(|object| self.local(object))
    }

    /// A local for a reference as a register holds it.
    ///
    /// # Safety
    /// `bits` is 0 or an object's present address.
    #[inline]
    pub unsafe fn local_from_bits(&self, bits: u64) -> Ref<'s> {
        // SAFETY: by the contract.
        self.nullable(unsafe { Obj::from_address(bits as usize) })
    }

    /// The object of a handle that is not a cleared weak one.
    #[inline(always)]
    pub fn obj<'t>(&'t self, handle: Handle) -> Obj<'t> {
        self.get(Some(handle)).expect("a handle holds an object")
    }

    #[inline(always)]
    pub fn get<'t>(&'t self, handle: Ref) -> Option<Obj<'t>> {
        // SAFETY: the word is kept up to date, and the thread is running.
        unsafe { Obj::from_address(*(handle?.address() as *const usize)) }
    }

    #[inline(always)]
    pub fn root(&self, root: Root) -> Option<Obj<'_>> {
        // SAFETY: as in `get`.
        unsafe { Obj::from_address(root.word().load(Ordering::Acquire)) }
    }

    #[inline(always)]
    pub fn global(&self, global: Global) -> Option<Obj<'_>> {
        self.get(Some(Handle::of_global(global)))
    }

    /// The `java.lang.Class` of a class. It keeps the class loaded.
    pub fn mirror(&self, class: &Class) -> Handle<'s> {
        if class.owner.permanent { Handle::of_root(class.mirror) } else { self.local(self.mirror_obj(class)) }
    }

    /// Keeps the class from being unloaded until the scope ends.
    pub fn keep_loaded(&self, class: &Class) {
        self.mirror(class);
    }

    #[inline(always)]
    pub fn mirror_obj(&self, class: &Class) -> Obj<'_> {
        self.root(class.mirror).expect("a live class has a mirror")
    }

    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn mirrored(&self, mirror: Handle) -> &'static Class {
        self.obj(mirror).mirrored()
    }

    pub fn class_of(&self, object: Handle) -> &'static Class {
        self.obj(object).class()
    }

    pub fn is_instance(&self, object: Handle, class: &KnownClass) -> bool {
        self.obj(object).is_instance(class)
    }

    pub fn field(&self, object: Handle, field: &KnownField<Reference>) -> Ref<'s> {
        self.nullable(self.obj(object).get_ref(field))
    }

    pub fn set_field<'v>(&self, object: Handle, field: &KnownField<Reference>, value: impl Into<Ref<'v>>) {
        self.obj(object).set_ref(field, self.get(value.into()));
    }

    pub fn element(&self, array: Handle, index: usize) -> Ref<'s> {
        self.nullable(self.obj(array).element(index))
    }

    pub fn set_element<'v>(&self, array: Handle, index: usize, value: impl Into<Ref<'v>>) {
        self.obj(array).set_element(index, self.get(value.into()));
    }
}
