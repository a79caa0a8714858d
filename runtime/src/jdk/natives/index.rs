//! Finding the code of a native method.

use super::binding::native;
use super::{
    arrays, class, constant_pool, continuation, foreign, instrument, invoke, loading, management, memory, reflect,
    security, stack, system, threads,
};
use crate::model::Method;
use crate::thread::NativeFn;

pub fn find(method: &Method) -> Option<NativeFn> {
    if !method.class.loader.is_bootstrap() {
        return None;
    }
    let (class, name) = (std::str::from_utf8(&method.class.name).ok()?, std::str::from_utf8(method.name()).ok()?);
    // JDK 9 moved the internal classes, and kept their names.
    let internal = ["jdk/internal/misc/", "jdk/internal/reflect/", "jdk/internal/perf/", "sun/misc/", "sun/reflect/"];
    let class = internal.iter().find_map(|package| class.strip_prefix(package)).unwrap_or(class);
    let found = match class {
        "java/lang/Class" => class::find(name),
        "java/lang/Thread" => threads::find(name),
        "java/lang/ClassLoader" => loading::find_for_loader(name),
        "java/lang/invoke/MethodHandleNatives" => invoke::find(name),
        "java/lang/reflect/Array" => arrays::find(name),
        "java/security/AccessController" => security::find(name),
        "sun/instrument/InstrumentationImpl" => instrument::find(name),
        "java/nio/Bits" if name == "copySwapMemory0" => Some(memory::copy as NativeFn),
        "ConstantPool" => constant_pool::find(name),
        "Unsafe" => memory::find(method, name).or_else(|| loading::find_for_unsafe(name)),
        _ => [
            system::find,
            stack::find,
            reflect::find,
            loading::find,
            management::find,
            continuation::find,
            foreign::find,
        ]
        .iter()
        .find_map(|find| find(class, name)),
    };
    let registers_only_ours = matches!(
        class,
        "java/lang/Class"
            | "java/lang/Thread"
            | "java/lang/ClassLoader"
            | "java/lang/Object"
            | "java/lang/System"
            | "java/lang/invoke/MethodHandleNatives"
            | "Unsafe"
            | "ScopedMemoryAccess"
            | "Perf"
            | "jdk/internal/vm/vector/VectorSupport"
            | "jdk/internal/vm/Continuation"
    );
    found.or_else(|| (name == "registerNatives" && registers_only_ours).then(|| native!(|_| ())))
}
