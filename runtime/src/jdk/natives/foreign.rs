//! The natives of `java.lang.foreign`.

use super::binding::{Native, native};
use crate::arch::c::thunk;
use crate::library;
use crate::model::Method;
use crate::services::foreign::{self, Downcall, Transition};
use crate::thread::{Handle, Ref, Stack, Thread};

pub static NATIVES: &[Native] = &[
    native!(foreign_linker_support::IS_SUPPORTED, |_| true),
    native!(
        native_entry_point::MAKE_DOWNCALL_STUB,
        |t, ty: Handle, _: Ref, arguments: Handle, results: Handle, _: bool, _: i32, leaves_java: bool| {
            let transition = if leaves_java { Transition::ToNative } else { Transition::None };
            let downcall = Downcall::new(t, t.obj(ty), t.obj(arguments), t.obj(results), transition)?;
            Box::into_raw(Box::new(downcall)) as i64
        }
    ),
    native!(native_entry_point::FREE_DOWNCALL_STUB, |_, address: i64| {
        // SAFETY: the library frees a stub once its entry point is unreachable.
        drop(unsafe { Box::from_raw(address as *mut Downcall) });
        true
    }),
    native!(upcall_linker::MAKE_UPCALL_STUB, |t, handle: Handle, _: Ref, places: Handle| {
        let arguments = t.non_null(t.field(places, &library::call_registers::ARGUMENTS))?;
        let results = t.non_null(t.field(places, &library::call_registers::RESULTS))?;
        foreign::new_upcall(t, t.obj(handle), t.obj(arguments), t.obj(results))? as i64
    }),
    native!(upcall_stubs::FREE_UPCALL_STUB, |_, address: i64| {
        // SAFETY: the library frees a stub when its arena is closed.
        unsafe { thunk::free(address as usize) };
        true
    }),
    native!(scoped_memory_access::CLOSE_SCOPE, |t| {
        await_accesses(t);
        true
    }),
];

/// An access is never deeper in its stack than this.
const ACCESS_DEPTH: usize = 10;

/// A shared arena has been marked closed. Returns once no thread can still act on having seen it open.
fn await_accesses(t: &mut Thread) {
    let is_accessing = |stack: Stack| {
        let is_scoped = |method: &Method| method.class.is(&library::scoped_memory_access::CLASS);
        stack
            .frames()
            .take(ACCESS_DEPTH)
            .any(|frame| is_scoped(frame.method) && frame.method.name().ends_with(library::SCOPED_ACCESS_SUFFIX))
    };
    let mut busy: Vec<_> = t.with_threads(|threads| threads.iter().collect());
    while let Some(thread) = busy.pop() {
        let look = |stack: Stack| {
            // A compiled loop may have checked the arena only once.
            stack.leave_compiled_code();
            is_accessing(stack)
        };
        let is_busy = t.with_threads(|threads| threads.handshake(thread, look));
        if is_busy == Some(true) {
            busy.insert(0, thread);
            t.natively(std::thread::yield_now);
        }
    }
}
