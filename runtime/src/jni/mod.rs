//! The Java Native Interface: the function tables, native libraries, and calls into C.

mod arrays;
pub mod call;
pub mod general;
pub mod invocation;
pub mod library;
mod mangle;
mod members;
mod strings;

use crate::arch::float_mode;
use crate::thread::{Handle, JNI_FUNCTIONS, Result, Thread, ThreadState};
use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering;

/// A `JNIEnv*`: the state starts with the address of the function table.
pub type Env = &'static ThreadState;
/// A `jobject`.
pub type Ref = Option<Handle>;

const TABLE_LENGTH: usize = 236;

struct Table([usize; TABLE_LENGTH]);

/// Fills consecutive slots of a function table: `slots!(table, first, functions...)`.
macro_rules! slots {
    ($table:expr, $first:expr, $($function:expr),+ $(,)?) => {
        for (index, function) in [$($function as *const () as usize),+].into_iter().enumerate() {
            $table.0[$first + index] = function;
        }
    };
}
use slots;

/// Builds the table that threads registered from now on point to.
pub fn install() {
    let mut table = Box::new(Table([0; _]));
    general::fill(&mut table);
    members::fill(&mut table);
    strings::fill(&mut table);
    arrays::fill(&mut table);
    debug_assert!(table.0[4..].iter().all(|&function| function != 0));
    JNI_FUNCTIONS.store(Box::leak(table).0.as_ptr() as usize, Ordering::Relaxed);
}

/// What a function gives back to C.
pub trait Returned: Sized {
    const ON_FAILURE: Self;

    /// Frees the locals above `mark`.
    fn escape(self, t: &Thread, mark: usize) -> Self {
        t.release_handles(mark);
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

impl Returned for Ref {
    const ON_FAILURE: Self = None;

    fn escape(self, t: &Thread, mark: usize) -> Self {
        let object = t.get(self);
        t.release_handles(mark);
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
fn running<R>(env: Env, action: impl FnOnce(&mut Thread) -> R) -> R {
    // SAFETY: C code passes its own thread's `JNIEnv`.
    unsafe { Thread::running_for_c(env, action) }
}

/// Runs `action`, which may run Java code, for C code. An exception stays with the thread.
#[inline(always)]
pub fn enter<R: Returned>(env: Env, action: impl FnOnce(&mut Thread) -> Result<R>) -> R {
    let run = |t: &mut Thread| {
        let mark = t.handle_mark();
        let result = t.with_exception_aside(|t| {
            action(t).unwrap_or_else(|throw| {
                t.materialise(throw);
                R::ON_FAILURE
            })
        });
        result.escape(t, mark)
    };
    float_mode::called_from_c(|| running(env, run))
}

/// A local for the object, or a `NullPointerException`. A weak reference could be cleared while it is being used.
#[inline(always)]
fn strong(t: &Thread, object: Ref) -> Result<Handle> {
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
pub struct Buffer<T>(*mut T);

impl<T: Copy> Buffer<T> {
    pub fn slice<'a>(&self, length: usize) -> &'a mut [T] {
        // SAFETY: a `Buffer` comes from `zeroed`, or from C code that keeps it valid during the call.
        if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0, length) } }
    }

    /// A copy with a zero after it, for C code to hand back to `free`.
    fn allocate(t: &Thread, values: &[T]) -> Result<usize> {
        let copy = Self::zeroed(t, values.len())?;
        copy.slice(values.len()).copy_from_slice(values);
        Ok(copy.0 as usize)
    }

    /// Room for such a copy.
    fn zeroed(t: &Thread, length: usize) -> Result<Self> {
        // SAFETY: any size may be asked for.
        let block = unsafe { libc::calloc(length + 1, size_of::<T>()) };
        if block.is_null() { Err(crate::heap::out_of_memory(t, "C heap space")) } else { Ok(Buffer(block.cast())) }
    }

    fn free(self) {
        // SAFETY: C code hands back what `allocate` gave it.
        unsafe { libc::free(self.0.cast()) }
    }
}
