//! What the compiler must know of each routine that stands for a method of the library.

use rjit_runtime::library::LibraryRoutine;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    /// It is quick, and reads nothing that the program can change.
    Asks,
    /// It writes nothing, or only an object that it makes.
    Reads,
    Writes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declines {
    Never,
    /// Only for what would throw, or is huge.
    Seldom,
    Often,
    /// As `Often`, and it leaves long work to `Helper::Sliced`.
    OrSlices,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Arguments,
    ThreadAndArguments,
}

pub struct RoutineRow {
    pub conduct: Conduct,
    pub declines: Declines,
    pub takes: Takes,
}

#[inline(always)]
pub fn row(routine: LibraryRoutine) -> RoutineRow {
    use {Conduct::*, Declines::*, LibraryRoutine::*, Takes::*};
    let (conduct, declines, takes) = match routine {
        IsArray | IsPrimitive | IsInterface | Modifiers => (Asks, Never, Arguments),
        Superclass => (Asks, Never, ThreadAndArguments),
        IsAssignableFrom | ArrayLength => (Asks, Seldom, Arguments),
        Crc32OfByte | AdlerOfByte => (Asks, Never, Arguments),
        // It takes from the thread's sequence, whose order should not depend on the compiler.
        DrawHash => (Writes, Never, ThreadAndArguments),
        HoldsLock | Mismatch => (Reads, Seldom, ThreadAndArguments),
        Clone | NewArray | CopyOf | CopyOfRange | CopyOfAs | CopyOfRangeAs | ToBytes => {
            (Reads, Often, ThreadAndArguments)
        }
        HashOfRange | HashOfArray | BytesEqual | CompareLatin1 | CompareUtf16 | HashLatin1 | HashUtf16
        | HasNegatives | CountPositives | IndexOfChar | IndexOfUtf16Char | IndexOf | IndexOfUtf16
        | IndexOfLatin1InUtf16 => (Reads, Seldom, Arguments),
        Crc32OfArray | Crc32cOfArray | AdlerOfArray => (Reads, OrSlices, Arguments),
        Crc32OfMemory | Crc32cOfMemory | AdlerOfMemory => (Reads, OrSlices, ThreadAndArguments),
        CopyMemory => (Writes, Often, ThreadAndArguments),
        ArrayCopy | Inflate | Compress | EncodeLatin1 | EncodeAscii | GetChars | EncodeBase64 | DecodeBase64
        | DigestBlock | DigestBlocks | Keccak | EncryptBlock | DecryptBlock | ChaChaBlock | ChaChaBlocks | Multiply
        | Square | MultiplyAdd | ShiftLeft | ShiftRight | MontgomeryMultiply | MontgomerySquare => {
            (Writes, Often, Arguments)
        }
        CounterMode | EncryptChained | DecryptChained | EncryptBlocks | DecryptBlocks | Ghash | Poly1305 => {
            (Writes, OrSlices, Arguments)
        }
    };
    RoutineRow { conduct, declines, takes }
}
