//! The library's methods for which the compiler has native code. `intrinsics` says which method each stands for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum LibraryRoutine {
    // Objects and classes.
    Clone,
    DrawHash,
    HoldsLock,
    IsAssignableFrom,
    IsArray,
    IsPrimitive,
    IsInterface,
    Superclass,
    Modifiers,

    // Arrays.
    ArrayCopy,
    CopyMemory,
    NewArray,
    ArrayLength,
    CopyOf,
    CopyOfRange,
    /// These two take the class of the result.
    CopyOfAs,
    CopyOfRangeAs,
    Mismatch,
    HashOfRange,
    HashOfArray,

    // Strings, as their bytes.
    BytesEqual,
    CompareLatin1,
    CompareUtf16,
    HashLatin1,
    HashUtf16,
    HasNegatives,
    CountPositives,
    IndexOfChar,
    IndexOfUtf16Char,
    IndexOf,
    IndexOfUtf16,
    IndexOfLatin1InUtf16,
    /// These four take characters as a `char[]`, or as the bytes of a string.
    Inflate,
    Compress,
    EncodeLatin1,
    EncodeAscii,
    GetChars,
    ToBytes,
    EncodeBase64,
    DecodeBase64,

    // Checksums.
    Crc32OfByte,
    Crc32OfArray,
    Crc32OfMemory,
    Crc32cOfArray,
    Crc32cOfMemory,
    AdlerOfByte,
    AdlerOfArray,
    AdlerOfMemory,

    // Digests and ciphers.
    DigestBlock,
    DigestBlocks,
    Keccak,
    EncryptBlock,
    DecryptBlock,
    CounterMode,
    EncryptChained,
    DecryptChained,
    EncryptBlocks,
    DecryptBlocks,
    Ghash,
    ChaChaBlock,
    ChaChaBlocks,
    Poly1305,

    // Big numbers.
    Multiply,
    Square,
    MultiplyAdd,
    ShiftLeft,
    ShiftRight,
    MontgomeryMultiply,
    MontgomerySquare,
}
