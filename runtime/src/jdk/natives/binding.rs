//! Writing a native method as a closure over its typed arguments.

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
            let $t = &mut *thread;
            let result = $body;
            Ok($crate::thread::Value::from(result).bits(thread))
        };
        function
    }};
}
pub(super) use native;
