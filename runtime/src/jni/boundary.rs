//! What C code passes to a JNI function, and how that enters the VM.

use crate::arch::float_mode;
use crate::heap;
use crate::thread::{Handle, Result, Thread, ThreadState};
use std::ffi::{CStr, c_char};

/// A `JNIEnv*`: the calling thread's state, which starts with the address of the function table.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(&'static ThreadState);

impl Env {
    /// For an export that C code calls without one.
    pub(crate) fn current() -> Option<Env> {
        ThreadState::current().map(Env)
    }

    pub fn state(self) -> &'static ThreadState {
        self.0
    }
}

/// A `jobject`, which lasts as long as C code lets it.
pub type JObject = Option<Handle<'static>>;

/// # Safety
/// `bits` are a `jobject` from C code.
pub(super) unsafe fn from_bits(bits: u64) -> JObject {
    // SAFETY: by the contract.
    unsafe { std::mem::transmute::<u64, JObject>(bits) }
}

/// What a function gives back to C.
pub trait Returned: Sized {
    const ON_FAILURE: Self;

    /// Frees the locals above `mark`.
    ///
    /// # Safety
    /// None but this value is used again.
    unsafe fn escape(self, t: &Thread<'static>, mark: usize) -> Self {
        // SAFETY: by the contract.
        unsafe { t.release_handles(mark) };
        self
    }
}

macro_rules! plain_results {
    ($($type:ty = $failure:expr),*) => { $(impl Returned for $type { const ON_FAILURE: Self = $failure; })* };
}
plain_results!(
    () = (),
    bool = false,
    u8 = 0,
    i8 = 0,
    u16 = 0,
    i16 = 0,
    i32 = 0,
    i64 = 0,
    usize = 0,
    f32 = 0.0,
    f64 = 0.0
);

impl Returned for JObject {
    const ON_FAILURE: Self = None;

    unsafe fn escape(self, t: &Thread<'static>, mark: usize) -> Self {
        let object = t.get(self);
        // SAFETY: by the contract.
        unsafe { t.release_handles(mark) };
        object.map(|object| t.reused_local(object))
    }
}

/// `JNI_OK`, or a negative code.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Status(pub i32);

impl Returned for Status {
    const ON_FAILURE: Self = Status(-1);
}

#[inline(always)]
pub(super) fn running<R>(env: Env, action: impl FnOnce(&mut Thread<'static>) -> R) -> R {
    // SAFETY: C code passes its own thread's `JNIEnv`.
    unsafe { Thread::running_for_c(env.0, action) }
}

/// Runs `action`, which may run Java code, for C code. An exception stays with the thread.
#[inline(always)]
pub fn enter<R: Returned>(env: Env, action: impl FnOnce(&mut Thread<'static>) -> Result<R>) -> R {
    let run = |t: &mut Thread<'static>| {
        let mark = t.handle_mark();
        let result = t.with_exception_aside(|t| {
            action(t).unwrap_or_else(|throw| {
                t.materialise(throw);
                R::ON_FAILURE
            })
        });
        // SAFETY: `action` is over.
        unsafe { result.escape(t, mark) }
    };
    float_mode::called_from_c(|| running(env, run))
}

/// A local for the object, or a `NullPointerException`. A weak reference could be cleared while it is being used.
#[inline(always)]
pub(super) fn strong<'s>(t: &Thread<'s>, object: JObject) -> Result<Handle<'s>> {
    t.nullable(t.get(object)).ok_or_else(|| t.null_pointer())
}

/// A C string, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn bytes<'a>(self) -> Option<&'a [u8]> {
        // SAFETY: only C code makes a `Text`, and keeps it valid during the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }
}

/// Where C code wants a value, or null.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(self, value: T) {
        if !self.0.is_null() {
            // SAFETY: only C code makes an `Out`.
            unsafe { self.0.write(value) }
        }
    }
}

/// An array that C code has passed, and whose length it has given beside it.
#[repr(transparent)]
pub struct Buffer<T>(pub(super) *mut T);

impl<T: Copy> Buffer<T> {
    pub fn slice<'a>(&self, length: usize) -> &'a mut [T] {
        // SAFETY: a `Buffer` comes from `zeroed`, or from C code that keeps it valid during the call.
        if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0, length) } }
    }

    /// A copy with a zero after it, for C code to hand back to `free`.
    pub(super) fn allocate(t: &Thread, values: &[T]) -> Result<usize> {
        let copy = Self::zeroed(t, values.len())?;
        copy.slice(values.len()).copy_from_slice(values);
        Ok(copy.0 as usize)
    }

    /// Room for such a copy.
    pub(super) fn zeroed(t: &Thread, length: usize) -> Result<Self> {
        // SAFETY: any size may be asked for.
        let block = unsafe { libc::calloc(length + 1, size_of::<T>()) };
        if block.is_null() { Err(heap::out_of_memory(t, "C heap space")) } else { Ok(Buffer(block.cast())) }
    }

    pub(super) fn free(self) {
        // SAFETY: C code hands back what `allocate` gave it.
        unsafe { libc::free(self.0.cast()) }
    }
}
