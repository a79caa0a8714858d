//! Writing a native method as a closure over its typed arguments.

use crate::classfile::{BasicType, descriptor};
use crate::library::{KnownNative, MethodKind, Signature};
use crate::model::Method;
use crate::thread::{NativeFn, Thread, Value};

/// The code of some of the library's entries.
pub struct Native {
    pub entries: &'static [&'static KnownNative],
    pub code: Code,
}

/// A function that is only handed out for a method whose arguments it reads rightly.
#[derive(Clone, Copy)]
pub struct Code {
    parameters: &'static [BasicType],
    function: NativeFn,
}

impl Code {
    /// `function` may read its first arguments as `parameters`, receiver first.
    pub const fn new(parameters: &'static [BasicType], function: NativeFn) -> Code {
        Code { parameters, function }
    }

    pub fn checked_against(self, signature: Signature) -> Option<NativeFn> {
        let receiver = (signature.kind == MethodKind::Instance).then_some(BasicType::Reference);
        let declared = descriptor::parameters(signature.descriptor).map(|ty| BasicType::from_descriptor(ty[0]));
        let first_arguments = receiver.into_iter().chain(declared).take(self.parameters.len());
        first_arguments.eq(self.parameters.iter().copied()).then_some(self.function)
    }
}

pub fn signature_of(method: &Method) -> Signature<'static> {
    let kind = if method.is_static() { MethodKind::Static } else { MethodKind::Instance };
    Signature { kind, name: method.name(), descriptor: method.descriptor() }
}

/// Whether the method is one of these natives.
pub fn is_one_of(method: &Method, entries: &[&KnownNative]) -> bool {
    method.is_native()
        && entries.iter().any(|entry| method.class.is(entry.class) && entry.has_form(signature_of(method)))
}

#[inline(always)]
pub fn result_bits(t: &Thread, method: &Method, result: Value) -> u64 {
    match result {
        Value::Ref(_) => debug_assert_eq!(method.result, BasicType::Reference, "{method}"),
        Value::Bits(bits) => debug_assert!(bits == 0 || method.result != BasicType::Reference, "{method}"),
    }
    result.bits(t)
}

/// `Code` from a closure over the thread and the typed arguments, receiver first. A `Handle` that is null throws
/// `NullPointerException`; `Ref` allows null. Trailing arguments may be left out. A result of `()` is zero or null.
///
/// Code that needs its own `Method` takes `(t, method)` in place of `t`.
macro_rules! code {
    (|($t:tt, $method:tt) $(, $name:tt: $type:ty)*| $body:expr) => {
        $crate::jdk::natives::binding::Code::new(
            &[$(<$type as $crate::thread::JavaType>::TYPE),*],
            |thread, method, _arguments| {
                let mut _index = 0;
                $(
                    // SAFETY: `Code::checked_against` has found an argument of this type here.
                    let argument = unsafe { _arguments.get(_index) };
                    let $name: $type = argument.ok_or_else(|| thread.null_pointer())?;
                    _index += 1;
                )*
                let $method = method;
                let $t = &mut *thread;
                let result = $body;
                Ok($crate::jdk::natives::binding::result_bits(thread, method, result.into()))
            },
        )
    };
    (|$t:tt $(, $name:tt: $type:ty)*| $body:expr) => {
        $crate::jdk::natives::binding::code!(|($t, _) $(, $name: $type)*| $body)
    };
}
pub(super) use code;

/// Ties entries of the library's tables, joined by `|`, to a closure as for `code!`.
macro_rules! native {
    ($($class:ident::$entry:ident)|+, $($closure:tt)+) => {
        $crate::jdk::natives::binding::Native {
            entries: &[$(&$crate::library::$class::$entry),+],
            code: $crate::jdk::natives::binding::code!($($closure)+),
        }
    };
}
pub(super) use native;
