//! The natives of `java.lang.foreign`.

use super::native;
use crate::arch::c::thunk;
use crate::field;
use crate::jni::Ref;
use crate::lifecycle::foreign::{self, Downcall};
use crate::model::known;
use crate::thread::{Handle, NativeFn, Thread, ThreadState};

const REGISTERS: &str = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class.strip_prefix("jdk/internal/foreign/abi/").unwrap_or(class), name) {
        ("jdk/internal/vm/ForeignLinkerSupport", "isSupported0") => native!(|_| true),
        ("NativeEntryPoint" | "UpcallLinker" | "UpcallStubs", "registerNatives") if known::jdk() >= 21 => {
            native!(|_| ())
        }
        ("NativeEntryPoint", "makeDowncallStub") => {
            native!(|t, ty: Handle, _: Ref, arguments: Handle, results: Handle, _: bool, _: i32, transition: bool| {
                let downcall = Downcall::new(t, t.obj(ty), t.obj(arguments), t.obj(results), !transition)?;
                Box::into_raw(Box::new(downcall)) as i64
            })
        }
        ("NativeEntryPoint", "freeDowncallStub0") => native!(|_, address: i64| {
            // SAFETY: the library frees a stub once its entry point is unreachable.
            drop(unsafe { Box::from_raw(address as *mut Downcall) });
            true
        }),
        ("UpcallLinker", "makeUpcallStub") => native!(|t, handle: Handle, _: Ref, places: Handle| {
            let arguments = t.non_null(t.field(places, field!(REGISTERS, "argRegs")))?;
            let results = t.non_null(t.field(places, field!(REGISTERS, "retRegs")))?;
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
    let is_accessing = |thread: &ThreadState| {
        let scoped = |method: &crate::model::Method| method.class.name.ends_with(b"/ScopedMemoryAccess");
        thread.frames().take(10).any(|frame| scoped(frame.method) && frame.method.name().ends_with(b"Internal"))
    };
    let mut busy = t.stop_the_world(|world| {
        // A compiled loop may have checked the arena only once.
        world.threads.iter().for_each(|thread| thread.leave_compiled_code());
        world.threads.iter().copied().filter(|thread| is_accessing(thread)).collect::<Vec<_>>()
    });
    while !busy.is_empty() {
        t.natively(std::thread::yield_now);
        t.stop_the_world(|world| busy.retain(|thread| world.threads.contains(thread) && is_accessing(thread)));
    }
}
