//! The library's methods that the compiler or the interpreter treats specially, and the fields that the compiler trusts.
//!
//! A method gets its [`Intrinsic`] when it is defined, and nothing later looks at its name. A row vouches that in those
//! JDKs the method does what its shortcut does. A method that fits no row simply runs its own code.

use super::jdks::jdk;
use super::known::{KnownClass, KnownMethod, classes, history};
use super::{internal::*, invoke::*, lang::*, reflect::*, stacks::*, threads::*, util::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    // Numbers, of whichever type the method takes.
    Sqrt,
    /// `Math`'s, which also has an opcode.
    MathSqrt,
    Abs,
    Floor,
    Ceil,
    Rint,
    Min,
    Max,
    Fma,
    MultiplyHigh,
    UnsignedMultiplyHigh,
    /// Between a floating-point number and its bits.
    Reinterpret,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
    RotateLeft,
    /// A function of `StrictMath`, which older JDKs have in C.
    StrictFunction,
    /// `valueOf` of an `int` or a `long`.
    ValueOf,

    // Objects and classes.
    ObjectConstructor,
    GetClass,
    IdentityHash,
    Clone,
    NewArray,
    IsInstance,
    Cast,
    IsAssignableFrom,
    IsArray,
    IsPrimitive,
    IsInterface,
    ComponentType,
    ReachabilityFence,

    // Threads.
    CurrentThread,
    OnSpinWait,
    NanoTime,
    /// The security manager reads its arguments from its frame.
    ExecutePrivileged,

    // Arrays and strings.
    ArrayCopy,
    CheckIndex,
    GetChar,
    PutChar,
    BytesEqual,
    HasNegatives,
    CountPositives,
    IndexOfChar,
    IndexOf,
    Inflate,

    // Cryptography.
    Sha256,
    EncryptBlock,
    DecryptBlock,
    MontgomeryMultiply,
    MontgomerySquare,

    // Method handles.
    IsCompileConstant,
    ProfileBoolean,
    CheckCustomized,
    CallSiteTarget,

    // `Unsafe`.
    FullFence,
    StoreStoreFence,
    AllocateInstance,
    Access(UnsafeAccess),
}

classes! {
    // It checks and warns before it passes an access on to the internal `Unsafe`.
    unsafe_wrapper = [11: "sun/misc/Unsafe"] {}
    preconditions = [11: "jdk/internal/util/Preconditions"] {}
    big_integer = "java/math/BigInteger" {}
    method_handle_impl = "java/lang/invoke/MethodHandleImpl" {}
    invokers = "java/lang/invoke/Invokers" {}
    mutable_call_site = "java/lang/invoke/MutableCallSite" {}
    volatile_call_site = "java/lang/invoke/VolatileCallSite" {}
}

/// The functions of `StrictMath` whose calls from `Math` the translator replaces.
pub mod strict_functions {
    use super::{KnownMethod, history, strict_math};

    pub static SIN: KnownMethod = KnownMethod::new(&strict_math::CLASS, "sin", history!("(D)D"));
    pub static COS: KnownMethod = KnownMethod::new(&strict_math::CLASS, "cos", history!("(D)D"));
    pub static TAN: KnownMethod = KnownMethod::new(&strict_math::CLASS, "tan", history!("(D)D"));
    pub static EXP: KnownMethod = KnownMethod::new(&strict_math::CLASS, "exp", history!("(D)D"));
    pub static LOG: KnownMethod = KnownMethod::new(&strict_math::CLASS, "log", history!("(D)D"));
    pub static LOG10: KnownMethod = KnownMethod::new(&strict_math::CLASS, "log10", history!("(D)D"));
    pub static POW: KnownMethod = KnownMethod::new(&strict_math::CLASS, "pow", history!("(DD)D"));
    pub static TANH: KnownMethod = KnownMethod::new(&strict_math::CLASS, "tanh", history!("(D)D"));
    pub static CBRT: KnownMethod = KnownMethod::new(&strict_math::CLASS, "cbrt", history!("(D)D"));
}

/// One class's part of the table.
pub struct ClassIntrinsics {
    class: &'static KnownClass,
    rows: &'static [(&'static KnownMethod, Intrinsic)],
}

/// A row gives a name and a descriptor as `classes!` does, or uses a method that is named elsewhere.
macro_rules! intrinsics {
    ($($class:ident { $($id:ident = $($name:literal $history:tt)? $(use $known:path)?;)* })*) => {
        static TABLE: &[ClassIntrinsics] = &[$(ClassIntrinsics {
            class: &$class::CLASS,
            rows: &[$((&$(KnownMethod::new(&$class::CLASS, $name, history!($history)))? $($known)?, Intrinsic::$id)),*],
        }),*];
    };
}

intrinsics! {
    math {
        MathSqrt = use math::SQRT;
        Abs = "abs" "(I)I";
        Abs = "abs" "(J)J";
        Abs = "abs" "(F)F";
        Abs = "abs" "(D)D";
        Floor = "floor" "(D)D";
        Ceil = "ceil" "(D)D";
        Rint = "rint" "(D)D";
        Min = "min" "(II)I";
        Min = "min" "(JJ)J";
        Min = "min" "(FF)F";
        Min = "min" "(DD)D";
        Max = "max" "(II)I";
        Max = "max" "(JJ)J";
        Max = "max" "(FF)F";
        Max = "max" "(DD)D";
        Fma = "fma" [11: "(FFF)F"];
        Fma = "fma" [11: "(DDD)D"];
        MultiplyHigh = "multiplyHigh" [11: "(JJ)J"];
        UnsignedMultiplyHigh = "unsignedMultiplyHigh" [21: "(JJ)J"];
    }
    strict_math {
        Sqrt = "sqrt" "(D)D";
        Abs = "abs" "(I)I";
        Abs = "abs" "(J)J";
        Abs = "abs" "(F)F";
        Abs = "abs" "(D)D";
        Floor = "floor" "(D)D";
        Ceil = "ceil" "(D)D";
        Rint = "rint" "(D)D";
        Min = "min" "(II)I";
        Min = "min" "(JJ)J";
        Min = "min" "(FF)F";
        Min = "min" "(DD)D";
        Max = "max" "(II)I";
        Max = "max" "(JJ)J";
        Max = "max" "(FF)F";
        Max = "max" "(DD)D";
        Fma = "fma" [11: "(FFF)F"];
        Fma = "fma" [11: "(DDD)D"];
        MultiplyHigh = "multiplyHigh" [11: "(JJ)J"];
        UnsignedMultiplyHigh = "unsignedMultiplyHigh" [21: "(JJ)J"];
        StrictFunction = use strict_functions::SIN;
        StrictFunction = use strict_functions::COS;
        StrictFunction = use strict_functions::TAN;
        StrictFunction = use strict_functions::EXP;
        StrictFunction = use strict_functions::LOG;
        StrictFunction = use strict_functions::LOG10;
        StrictFunction = use strict_functions::POW;
        StrictFunction = use strict_functions::TANH;
        StrictFunction = use strict_functions::CBRT;
        StrictFunction = "asin" "(D)D";
        StrictFunction = "acos" "(D)D";
        StrictFunction = "atan" "(D)D";
        StrictFunction = "atan2" "(DD)D";
        StrictFunction = "sinh" "(D)D";
        StrictFunction = "cosh" "(D)D";
        StrictFunction = "expm1" "(D)D";
        StrictFunction = "log1p" "(D)D";
        StrictFunction = "hypot" "(DD)D";
        StrictFunction = "IEEEremainder" "(DD)D";
    }
    integer {
        ValueOf = use integer::VALUE_OF;
        LeadingZeros = "numberOfLeadingZeros" "(I)I";
        TrailingZeros = "numberOfTrailingZeros" "(I)I";
        BitCount = "bitCount" "(I)I";
        ReverseBytes = "reverseBytes" "(I)I";
        RotateLeft = "rotateLeft" "(II)I";
    }
    long {
        ValueOf = "valueOf" "(J)Ljava/lang/Long;";
        LeadingZeros = "numberOfLeadingZeros" "(J)I";
        TrailingZeros = "numberOfTrailingZeros" "(J)I";
        BitCount = "bitCount" "(J)I";
        ReverseBytes = "reverseBytes" "(J)J";
        RotateLeft = "rotateLeft" "(JI)J";
    }
    float {
        Reinterpret = "floatToRawIntBits" "(F)I";
        Reinterpret = "intBitsToFloat" "(I)F";
    }
    double {
        Reinterpret = "doubleToRawLongBits" "(D)J";
        Reinterpret = "longBitsToDouble" "(J)D";
    }
    object {
        ObjectConstructor = use object::CONSTRUCTOR;
        GetClass = "getClass" "()Ljava/lang/Class;";
        IdentityHash = "hashCode" "()I";
        Clone = "clone" "()Ljava/lang/Object;";
    }
    class {
        IsInstance = "isInstance" "(Ljava/lang/Object;)Z";
        Cast = "cast" "(Ljava/lang/Object;)Ljava/lang/Object;";
        IsAssignableFrom = "isAssignableFrom" "(Ljava/lang/Class;)Z";
        IsArray = "isArray" "()Z";
        IsPrimitive = "isPrimitive" "()Z";
        IsInterface = "isInterface" "()Z";
        ComponentType = "getComponentType" "()Ljava/lang/Class;";
        ComponentType = "componentType" [17: "()Ljava/lang/Class;"];
        ComponentType = "componentType" [17: "()Ljava/lang/invoke/TypeDescriptor$OfField;"];
    }
    array {
        NewArray = "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;";
    }
    reference {
        ReachabilityFence = "reachabilityFence" [11: "(Ljava/lang/Object;)V"];
    }
    system {
        ArrayCopy = "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V";
        IdentityHash = "identityHashCode" "(Ljava/lang/Object;)I";
        NanoTime = "nanoTime" "()J";
    }
    thread {
        CurrentThread = "currentThread" "()Ljava/lang/Thread;";
        OnSpinWait = "onSpinWait" [11: "()V"];
    }
    access_controller {
        ExecutePrivileged = use access_controller::EXECUTE_PRIVILEGED;
        ExecutePrivileged = "executePrivileged" [
            17: "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)\
                 Ljava/lang/Object;",
            25: GONE,
        ];
    }
    preconditions {
        CheckIndex = "checkIndex" "(IILjava/util/function/BiFunction;)I";
    }
    string_utf16 {
        GetChar = "getChar" "([BI)C";
        PutChar = "putChar" "([BII)V";
    }
    string_latin1 {
        BytesEqual = "equals" "([B[B)Z";
        IndexOfChar = "indexOfChar" [17: "([BIII)I"];
        IndexOf = "indexOf" "([BI[BII)I";
        Inflate = "inflate" "([BI[CII)V";
    }
    string_coding {
        HasNegatives = "hasNegatives" [11: "([BII)Z"];
        CountPositives = "countPositives" "([BII)I";
    }
    sha2 {
        Sha256 = "implCompress0" "([BI)V";
    }
    aes_crypt {
        EncryptBlock = "implEncryptBlock" "([BI[BI)V";
        DecryptBlock = "implDecryptBlock" "([BI[BI)V";
    }
    big_integer {
        MontgomeryMultiply = "implMontgomeryMultiply" "([I[I[IIJ[I)[I";
        MontgomerySquare = "implMontgomerySquare" "([I[IIJ[I)[I";
    }
    method_handle_impl {
        IsCompileConstant = "isCompileConstant" [11: "(Ljava/lang/Object;)Z"];
        ProfileBoolean = "profileBoolean" "(Z[I)Z";
    }
    invokers {
        CheckCustomized = "checkCustomized" [8: "(Ljava/lang/Object;)V", 11: "(Ljava/lang/invoke/MethodHandle;)V"];
    }
    call_site {
        CallSiteTarget = "getTarget" "()Ljava/lang/invoke/MethodHandle;";
        CallSiteTarget = "getTargetVolatile" "()Ljava/lang/invoke/MethodHandle;";
    }
    mutable_call_site {
        CallSiteTarget = "getTarget" "()Ljava/lang/invoke/MethodHandle;";
    }
    volatile_call_site {
        CallSiteTarget = "getTarget" "()Ljava/lang/invoke/MethodHandle;";
    }
    // Its accessors are too many to list, and are parsed.
    unsafe_access {
        FullFence = "loadFence" "()V";
        FullFence = "storeFence" "()V";
        FullFence = "fullFence" "()V";
        StoreStoreFence = "storeStoreFence" [11: "()V"];
        AllocateInstance = "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;";
    }
    unsafe_wrapper {
        FullFence = "loadFence" "()V";
        FullFence = "storeFence" "()V";
        FullFence = "fullFence" "()V";
        AllocateInstance = "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;";
    }
}

impl ClassIntrinsics {
    /// None for a class that has no intrinsic.
    pub fn of(class: &KnownClass) -> Option<&'static ClassIntrinsics> {
        TABLE.iter().find(|part| part.class == class)
    }

    pub fn find(&self, name: &[u8], descriptor: &[u8]) -> Option<Intrinsic> {
        for &(method, intrinsic) in self.rows {
            if method.name.as_bytes() == name && method.descriptor_in(jdk()).map(str::as_bytes) == Some(descriptor) {
                return Some(intrinsic);
            }
        }
        if *self.class == unsafe_access::CLASS {
            return UnsafeAccess::parse(name, descriptor).map(Intrinsic::Access);
        }
        None
    }
}

/// An accessor of `Unsafe`, which takes an object and an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnsafeAccess {
    pub operation: UnsafeOperation,
    /// The first byte of the variable's descriptor.
    pub type_code: u8,
}

/// With its memory order. The last three are volatile, whichever order their names ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsafeOperation {
    Get,
    /// Opaque, acquiring or volatile.
    GetOrdered,
    Put,
    /// Opaque or releasing.
    PutOrdered,
    PutVolatile,
    GetAndAdd,
    GetAndSet,
    /// It returns what it found, or whether that was expected.
    CompareAndSwap,
}

/// How an accessor's name begins. Each comes before any that is its prefix.
const VERBS: [(&str, UnsafeOperation); 9] = [
    ("getAndAdd", UnsafeOperation::GetAndAdd),
    ("getAndSet", UnsafeOperation::GetAndSet),
    ("get", UnsafeOperation::Get),
    ("putOrdered", UnsafeOperation::PutOrdered),
    ("put", UnsafeOperation::Put),
    ("compareAndExchange", UnsafeOperation::CompareAndSwap),
    ("compareAndSet", UnsafeOperation::CompareAndSwap),
    ("compareAndSwap", UnsafeOperation::CompareAndSwap),
    ("weakCompareAndSet", UnsafeOperation::CompareAndSwap),
];

/// How it goes on, and the descriptor of that type.
const TYPES: [(&str, &[u8]); 10] = [
    ("Boolean", b"Z"),
    ("Byte", b"B"),
    ("Char", b"C"),
    ("Short", b"S"),
    ("Int", b"I"),
    ("Long", b"J"),
    ("Float", b"F"),
    ("Double", b"D"),
    ("Object", b"Ljava/lang/Object;"),
    ("Reference", b"Ljava/lang/Object;"),
];

/// The meaning of the word that `text` starts with, and the rest of the text.
fn first_word<'a, T: Copy>(text: &'a [u8], words: &[(&str, T)]) -> Option<(T, &'a [u8])> {
    words.iter().find_map(|&(word, meaning)| Some((meaning, text.strip_prefix(word.as_bytes())?)))
}

impl UnsafeAccess {
    /// A name is a verb, a type and perhaps a mode, as in `getIntAcquire`.
    fn parse(name: &[u8], descriptor: &[u8]) -> Option<UnsafeAccess> {
        use UnsafeOperation::*;
        let mut parameters = descriptor.strip_prefix(b"(Ljava/lang/Object;J")?;
        let (verb, rest) = first_word(name, &VERBS)?;
        let (ty, mode) = first_word(rest, &TYPES)?;
        let type_code = ty[0];
        let is_word = matches!(type_code, b'I' | b'J' | b'L');
        let operation = match (verb, mode) {
            // The native turns any byte into 0 or 1.
            (Get, _) if type_code == b'Z' => return None,
            (Get | Put, b"" | b"Unaligned") | (PutOrdered, b"") => verb,
            (Get, b"Volatile" | b"Acquire" | b"Opaque") => GetOrdered,
            (Put, b"Release" | b"Opaque") => PutOrdered,
            (Put, b"Volatile") => PutVolatile,
            (GetAndAdd | GetAndSet | CompareAndSwap, _) if is_word => verb,
            _ => return None,
        };
        let values = match operation {
            Get | GetOrdered => 0,
            Put | PutOrdered | PutVolatile | GetAndAdd | GetAndSet => 1,
            CompareAndSwap => 2,
        };
        for _ in 0..values {
            parameters = parameters.strip_prefix(ty)?;
        }
        // An overload that also takes a byte order is no plain access.
        parameters.starts_with(b")").then_some(UnsafeAccess { operation, type_code })
    }
}

/// Whether the library itself leaves this final instance field of a bootstrap class as its constructor set it, and the
/// compiler gains by knowing so.
pub fn keeps_final_field(class: &[u8], field: &[u8]) -> bool {
    if class.starts_with(b"java/lang/invoke/") {
        return field != method_handle::FORM.entry().name.as_bytes()
            && field != call_site::TARGET.entry().name.as_bytes();
    }
    string::CLASS.has_name(class) || class.starts_with(b"java/util/concurrent/atomic/")
}

/// Whether only the library's own loaders may define a class of this name.
pub fn is_reserved_name(class: &[u8]) -> bool {
    class.starts_with(b"java/")
}

#[cfg(test)]
mod tests {
    use super::UnsafeOperation::*;
    use super::*;

    fn parse(name: &str, rest: &str) -> Option<(UnsafeOperation, u8)> {
        let access = UnsafeAccess::parse(name.as_bytes(), format!("(Ljava/lang/Object;J{rest}").as_bytes())?;
        Some((access.operation, access.type_code))
    }

    #[test]
    fn accessors_are_parsed() {
        assert_eq!(parse("getIntUnaligned", ")I"), Some((Get, b'I')));
        assert_eq!(parse("getReferenceAcquire", ")Ljava/lang/Object;"), Some((GetOrdered, b'L')));
        assert_eq!(parse("putOrderedLong", "J)V"), Some((PutOrdered, b'J')));
        assert_eq!(parse("putBooleanVolatile", "Z)V"), Some((PutVolatile, b'Z')));
        assert_eq!(parse("getAndAddLongRelease", "J)J"), Some((GetAndAdd, b'J')));
        assert_eq!(parse("weakCompareAndSetIntPlain", "II)Z"), Some((CompareAndSwap, b'I')));
    }

    #[test]
    fn lookalikes_are_not_accessors() {
        assert_eq!(parse("getIntUnaligned", "Z)I"), None);
        assert_eq!(parse("getBoolean", ")Z"), None);
        assert_eq!(parse("getAndBitwiseOrInt", "I)I"), None);
        assert_eq!(parse("compareAndSetFloat", "FF)Z"), None);
        assert_eq!(parse("putIntParts", "SS)V"), None);
    }

    #[test]
    fn each_class_has_one_part_of_the_table() {
        for part in TABLE {
            assert!(std::ptr::eq(ClassIntrinsics::of(part.class).unwrap(), part), "{}", part.class.name());
            assert!(part.rows.iter().all(|(method, _)| method.class == part.class), "{}", part.class.name());
        }
    }
}
