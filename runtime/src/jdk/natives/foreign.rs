//! The natives of `java.lang.foreign`.

use super::binding::native;
use crate::arch::c::thunk;
use crate::library;
use crate::model::Method;
use crate::services::foreign::{self, Downcall, Transition};
use crate::thread::{Handle, NativeFn, Ref, Stack, Thread};

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class.strip_prefix("jdk/internal/foreign/abi/").unwrap_or(class), name) {
        ("jdk/internal/vm/ForeignLinkerSupport", "isSupported0") => native!(|_| true),
        ("NativeEntryPoint" | "UpcallLinker" | "UpcallStubs", "registerNatives")
            if library::native_entry_point::CLASS.exists() =>
        {
            native!(|_| ())
        }
        ("NativeEntryPoint", "makeDowncallStub") => {
            native!(|t, ty: Handle, _: Ref, arguments: Handle, results: Handle, _: bool, _: i32, transition: bool| {
                let transition = if transition { Transition::ToNative } else { Transition::None };
                let downcall = Downcall::new(t, t.obj(ty), t.obj(arguments), t.obj(results), transition)?;
                Box::into_raw(Box::new(downcall)) as i64
            })
        }
        ("NativeEntryPoint", "freeDowncallStub0") => native!(|_, address: i64| {
            // SAFETY: the library frees a stub once its entry point is unreachable.
            drop(unsafe { Box::from_raw(address as *mut Downcall) });
            true
        }),
        ("UpcallLinker", "makeUpcallStub") => native!(|t, handle: Handle, _: Ref, places: Handle| {
            let arguments = t.non_null(t.field(places, &library::call_registers::ARGUMENTS))?;
            let results = t.non_null(t.field(places, &library::call_registers::RESULTS))?;
            foreign::new_upcall(t, t.obj(handle), t.obj(arguments), t.obj(results))? as i64
        }),
        ("UpcallStubs", "freeUpcallStub0") => native!(|_, address: i64| {
            // SAFETY: the library frees a stub when its arena is closed.
            unsafe { thunk::free(address as usize) };
            true
        }),
        ("ScopedMemoryAccess", "closeScope0") => native!(|t| {
            await_accesses(t);
            true
        }),
        _ => return None,
    })
}

/// A shared arena has been marked closed. Returns once no thread can still act on having seen it open.
fn await_accesses(t: &mut Thread) {
    let is_accessing = |stack: Stack| {
        let is_scoped = |method: &Method| method.class.is(&library::scoped_memory_access::CLASS);
        stack.frames().take(10).any(|frame| is_scoped(frame.method) && frame.method.name().ends_with(b"Internal"))
    };
    let mut busy: Vec<_> = t.with_threads(|threads| threads.iter().collect());
    while let Some(thread) = busy.pop() {
        let look = |stack: Stack| {
            // A compiled loop may have checked the arena only once.
            stack.leave_compiled_code();
            is_accessing(stack)
        };
        if t.with_threads(|threads| threads.handshake(thread, look)) == Some(true) {
            busy.insert(0, thread);
            t.natively(std::thread::yield_now);
        }
    }
}
