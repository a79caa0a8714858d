//! The native methods that the VM carries out itself. A method's code is found by its class and name; where JDKs
//! differ, by its descriptor too.

mod arrays;
mod class;
mod constant_pool;
mod continuation;
mod flags;
mod foreign;
mod instrument;
mod invoke;
mod loading;
mod management;
mod memory;
mod reflect;
mod security;
mod stack;
pub mod system;
mod threads;

pub use arrays::try_copy as try_array_copy;

use crate::model::Method;
use crate::thread::NativeFn;

/// A `NativeFn` from a closure over the thread and the typed arguments, receiver first. A `Handle` that is null
/// throws `NullPointerException`; `Ref` allows null. Trailing arguments may be left out.
macro_rules! native {
    (|$t:tt $(, $name:tt: $type:ty)*| $body:expr) => {{
        let function: $crate::thread::NativeFn = |thread, _, _arguments| {
            let mut _index = 0;
            $(
                let $name: $type = _arguments.get(_index).ok_or_else(|| thread.null_pointer())?;
                _index += 1;
            )*
            let run = |$t: &mut $crate::thread::Thread| -> $crate::thread::Result<_> { Ok($body) };
            Ok($crate::thread::Value::from(run(thread)?).bits(thread))
        };
        function
    }};
}
use native;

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
