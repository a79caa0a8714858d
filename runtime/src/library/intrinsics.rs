//! The library's methods that the compiler or the interpreter treats specially, and the fields that the compiler trusts.
//!
//! A method gets its [`Intrinsic`] when it is defined, and nothing later looks at its name. A row vouches that in those
//! JDKs the method does what its shortcut does. A method that fits no row simply runs its own code.

use super::jdks::jdk;
use super::known::{KnownClass, KnownMethod, classes, history};
use super::routines::LibraryRoutine;
use super::unsafe_names::UnsafeAccess;
use super::vectors::VectorMethod;
use super::{cryptography::*, internal::*, invoke::*, lang::*, reflect::*, stacks::*, threads::*};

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
    CurrentTimeMillis,
    /// A stack walk finds frames in the heap below it.
    EnterContinuation,
    /// The security manager reads its arguments from its frame.
    ExecutePrivileged,

    // Arrays and strings.
    ArrayCopy,
    CheckIndex,
    GetChar,
    PutChar,
    BytesEqual,

    Routine(LibraryRoutine),
    Vector(VectorMethod),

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
    arrays = "java/util/Arrays" {
        method AS_LIST = "asList" "([Ljava/lang/Object;)Ljava/util/List;";
    }
    arrays_support = [11: "jdk/internal/util/ArraysSupport"] {}
    latin1_encoder = "sun/nio/cs/ISO_8859_1$Encoder" {}
    base64_encoder = "java/util/Base64$Encoder" {}
    base64_decoder = "java/util/Base64$Decoder" {}
    crc32 = "java/util/zip/CRC32" {}
    crc32c = [11: "java/util/zip/CRC32C"] {}
    adler32 = "java/util/zip/Adler32" {}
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
    ($($class:ident { $($id:ident $(($routine:ident))? = $($name:literal $history:tt)? $(use $known:path)?;)* })*) => {
        static TABLE: &[ClassIntrinsics] = &[$(ClassIntrinsics {
            class: &$class::CLASS,
            rows: &[$((&$(KnownMethod::new(&$class::CLASS, $name, history!($history)))? $($known)?, Intrinsic::$id$((LibraryRoutine::$routine))?)),*],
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
        Routine(Superclass) = "getSuperclass" "()Ljava/lang/Class;";
        Routine(Modifiers) = "getModifiers" [8: "()I", 25: GONE];
        ComponentType = "getComponentType" "()Ljava/lang/Class;";
        ComponentType = "componentType" [17: "()Ljava/lang/Class;"];
        ComponentType = "componentType" [17: "()Ljava/lang/invoke/TypeDescriptor$OfField;"];
    }
    array {
        NewArray = "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;";
        Routine(ArrayLength) = "getLength" "(Ljava/lang/Object;)I";
    }
    arrays {
        Routine(CopyOf) = "copyOf" "([ZI)[Z";
        Routine(CopyOf) = "copyOf" "([BI)[B";
        Routine(CopyOf) = "copyOf" "([CI)[C";
        Routine(CopyOf) = "copyOf" "([SI)[S";
        Routine(CopyOf) = "copyOf" "([II)[I";
        Routine(CopyOf) = "copyOf" "([JI)[J";
        Routine(CopyOf) = "copyOf" "([FI)[F";
        Routine(CopyOf) = "copyOf" "([DI)[D";
        Routine(CopyOfRange) = "copyOfRange" "([ZII)[Z";
        Routine(CopyOfRange) = "copyOfRange" "([BII)[B";
        Routine(CopyOfRange) = "copyOfRange" "([CII)[C";
        Routine(CopyOfRange) = "copyOfRange" "([SII)[S";
        Routine(CopyOfRange) = "copyOfRange" "([III)[I";
        Routine(CopyOfRange) = "copyOfRange" "([JII)[J";
        Routine(CopyOfRange) = "copyOfRange" "([FII)[F";
        Routine(CopyOfRange) = "copyOfRange" "([DII)[D";
        Routine(CopyOfAs) = "copyOf" "([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;";
        Routine(CopyOfRangeAs) = "copyOfRange" "([Ljava/lang/Object;IILjava/lang/Class;)[Ljava/lang/Object;";
        Routine(HashOfArray) = "hashCode" [8: "([B)I", 21: GONE];
        Routine(HashOfArray) = "hashCode" [8: "([C)I", 21: GONE];
        Routine(HashOfArray) = "hashCode" [8: "([S)I", 21: GONE];
        Routine(HashOfArray) = "hashCode" [8: "([I)I", 21: GONE];
    }
    arrays_support {
        Routine(Mismatch) = "vectorizedMismatch" "(Ljava/lang/Object;JLjava/lang/Object;JII)I";
        Routine(HashOfRange) = "vectorizedHashCode" [21: "(Ljava/lang/Object;IIII)I"];
    }
    reference {
        ReachabilityFence = "reachabilityFence" [11: "(Ljava/lang/Object;)V"];
    }
    system {
        ArrayCopy = "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V";
        IdentityHash = "identityHashCode" "(Ljava/lang/Object;)I";
        NanoTime = "nanoTime" "()J";
        CurrentTimeMillis = "currentTimeMillis" "()J";
    }
    thread {
        CurrentThread = "currentThread" "()Ljava/lang/Thread;";
        OnSpinWait = "onSpinWait" [11: "()V"];
        Routine(HoldsLock) = "holdsLock" "(Ljava/lang/Object;)Z";
    }
    continuation {
        EnterContinuation = "enterSpecial" "(Ljdk/internal/vm/Continuation;ZZ)V";
    }
    // Its methods are found by their names.
    vector_support {}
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
        BytesEqual = "equals" [11: "([B[B)Z", 25: GONE];
        Routine(CompareUtf16) = "compareTo" "([B[B)I";
        Routine(HashUtf16) = "hashCode" [11: "([B)I", 21: GONE];
        Routine(IndexOfUtf16Char) = "indexOfChar" "([BIII)I";
        Routine(IndexOfUtf16) = "indexOfUnsafe" "([BI[BII)I";
        Routine(IndexOfLatin1InUtf16) = "indexOfLatin1Unsafe" "([BI[BII)I";
        Routine(Compress) = "compress" "([CI[BII)I";
        Routine(Compress) = "compress" "([BI[BII)I";
        Routine(GetChars) = "getChars" "([BII[CI)V";
        Routine(ToBytes) = "toBytes" "([CII)[B";
    }
    string_latin1 {
        BytesEqual = "equals" "([B[B)Z";
        Routine(CompareLatin1) = "compareTo" "([B[B)I";
        Routine(HashLatin1) = "hashCode" [11: "([B)I", 21: GONE];
        Routine(IndexOfChar) = "indexOfChar" [17: "([BIII)I"];
        Routine(IndexOf) = "indexOf" "([BI[BII)I";
        Routine(Inflate) = "inflate" "([BI[CII)V";
        Routine(Inflate) = "inflate" "([BI[BII)V";
    }
    string_coding {
        Routine(HasNegatives) = "hasNegatives" [11: "([BII)Z"];
        Routine(CountPositives) = "countPositives" "([BII)I";
        Routine(EncodeLatin1) = "implEncodeISOArray" [11: "([BI[BII)I"];
        Routine(EncodeAscii) = "implEncodeAsciiArray" [17: "([CI[BII)I"];
    }
    latin1_encoder {
        Routine(EncodeLatin1) = "implEncodeISOArray" "([CI[BII)I";
    }
    base64_encoder {
        Routine(EncodeBase64) = "encodeBlock" [11: "([BII[BIZ)V"];
    }
    base64_decoder {
        Routine(DecodeBase64) = "decodeBlock" [17: "([BII[BIZZ)I"];
    }
    crc32 {
        Routine(Crc32OfByte) = "update" "(II)I";
        Routine(Crc32OfArray) = "updateBytes" [8: "(I[BII)I", 11: GONE];
        Routine(Crc32OfArray) = "updateBytes0" [11: "(I[BII)I"];
        Routine(Crc32OfMemory) = "updateByteBuffer" [8: "(IJII)I", 11: GONE];
        Routine(Crc32OfMemory) = "updateByteBuffer0" [11: "(IJII)I"];
    }
    crc32c {
        Routine(Crc32cOfArray) = "updateBytes" "(I[BII)I";
        Routine(Crc32cOfMemory) = "updateDirectByteBuffer" "(IJII)I";
    }
    adler32 {
        Routine(AdlerOfByte) = "update" "(II)I";
        Routine(AdlerOfArray) = "updateBytes" "(I[BII)I";
        Routine(AdlerOfMemory) = "updateByteBuffer" "(IJII)I";
    }
    digest_base {
        Routine(DigestBlocks) = "implCompressMultiBlock" [8: "([BII)I", 11: GONE];
        Routine(DigestBlocks) = "implCompressMultiBlock0" [11: "([BII)I"];
    }
    md5 {
        Routine(DigestBlock) = "implCompress" [8: "([BI)V", 17: GONE];
        Routine(DigestBlock) = "implCompress0" [17: "([BI)V"];
    }
    sha1 {
        Routine(DigestBlock) = "implCompress0" "([BI)V";
    }
    sha2 {
        Routine(DigestBlock) = "implCompress0" "([BI)V";
    }
    sha5 {
        Routine(DigestBlock) = "implCompress0" "([BI)V";
    }
    sha3 {
        Routine(Keccak) = "keccak" "([J)V";
    }
    aes_crypt {
        Routine(EncryptBlock) = "implEncryptBlock" "([BI[BI)V";
        Routine(DecryptBlock) = "implDecryptBlock" "([BI[BI)V";
    }
    counter_mode {
        Routine(CounterMode) = "implCrypt" "([BII[BI)I";
    }
    cipher_block_chaining {
        Routine(EncryptChained) = "implEncrypt" "([BII[BI)I";
        Routine(DecryptChained) = "implDecrypt" "([BII[BI)I";
    }
    electronic_code_book {
        Routine(EncryptBlocks) = "implECBEncrypt" [11: "([BII[BI)I"];
        Routine(DecryptBlocks) = "implECBDecrypt" [11: "([BII[BI)I"];
    }
    ghash {
        Routine(Ghash) = "processBlocks" "([BII[J[J)V";
    }
    chacha20 {
        Routine(ChaChaBlock) = "chaCha20Block" [11: "([IJ[B)V", 21: GONE];
        Routine(ChaChaBlocks) = "implChaCha20Block" [21: "([I[B)I"];
    }
    poly1305 {
        Routine(Poly1305) = "processMultipleBlocks" [21: "([BII[J[J)V"];
    }
    big_integer {
        Routine(Multiply) = "multiplyToLen" "([II[II[I)[I";
        Routine(Square) = "implSquareToLen" "([II[II)[I";
        Routine(MultiplyAdd) = "implMulAdd" "([I[IIII)I";
        Routine(ShiftLeft) = "shiftLeftImplWorker" [17: "([I[IIII)V"];
        Routine(ShiftRight) = "shiftRightImplWorker" [17: "([I[IIII)V"];
        Routine(MontgomeryMultiply) = "implMontgomeryMultiply" "([I[I[IIJ[I)[I";
        Routine(MontgomerySquare) = "implMontgomerySquare" "([I[IIJ[I)[I";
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
        Routine(CopyMemory) = "copyMemory" [8: "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", 11: GONE];
        Routine(CopyMemory) = "copyMemory0" [11: "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"];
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
        if *self.class == vector_support::CLASS {
            return VectorMethod::named(name).map(Intrinsic::Vector);
        }
        None
    }
}

/// Whether the library itself leaves this final instance field of a bootstrap class as its constructor set it, and the
/// compiler gains by knowing so.
pub fn keeps_final_field(class: &[u8], field: &[u8]) -> bool {
    if class.starts_with(b"java/lang/invoke/") {
        return field != method_handle::FORM.entry().name.as_bytes()
            && field != call_site::TARGET.entry().name.as_bytes();
    }
    let packages: [&[u8]; 3] = [b"java/util/concurrent/atomic/", b"jdk/incubator/vector/", b"jdk/internal/vm/vector/"];
    string::CLASS.has_name(class) || packages.iter().any(|package| class.starts_with(package))
}

/// Whether only the library's own loaders may define a class of this name.
pub fn is_reserved_name(class: &[u8]) -> bool {
    class.starts_with(b"java/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_one_part_of_the_table() {
        for part in TABLE {
            assert!(std::ptr::eq(ClassIntrinsics::of(part.class).unwrap(), part), "{}", part.class.name());
            assert!(part.rows.iter().all(|(method, _)| method.class == part.class), "{}", part.class.name());
        }
    }
}
