//! Library methods that native code does faster, with the widest instructions that the CPU has.
//!
//! None reaches a safepoint, so each declines work that would take longer than a thread may go without one. It also declines
//! what the method would throw for. The method's own code then runs, so a routine that declines has changed nothing, or only
//! what that code writes again.

mod arrays;
mod base64;
mod big_numbers;
mod checksums;
mod ciphers;
mod digests;
mod limbs;
mod objects;
mod operands;
pub mod sliced;
mod stream_ciphers;
mod text;

use super::helpers;
use super::ir::Routine;
pub use arrays::copier;
use rjit_runtime::library::LibraryRoutine;

pub fn address(routine: Routine) -> usize {
    let function = match routine {
        Routine::FloatRemainder => helpers::float_remainder as *const (),
        Routine::DoubleRemainder => helpers::double_remainder as *const (),
        Routine::Math(function) => function.routine() as *const (),
        Routine::Select => helpers::selected as *const (),
        Routine::InitialisationState => helpers::initialisation_state as *const (),
        Routine::NanoTime => helpers::nano_time as *const (),
        Routine::CurrentTimeMillis => helpers::current_time_millis as *const (),
        Routine::SpinWait => helpers::spin_wait as *const (),
        Routine::Library(routine) => of_library(routine),
    };
    function as usize
}

macro_rules! functions {
    ($($routine:ident => $function:path,)*) => {
        fn of_library(routine: LibraryRoutine) -> *const () {
            match routine {
                $(LibraryRoutine::$routine => $function as *const (),)*
            }
        }
    };
}

functions! {
    Clone => objects::clone,
    DrawHash => objects::draw_hash,
    HoldsLock => objects::holds_lock,
    IsAssignableFrom => objects::is_assignable_from,
    IsArray => objects::is_array,
    IsPrimitive => objects::is_primitive,
    IsInterface => objects::is_interface,
    Superclass => objects::superclass,
    Modifiers => objects::modifiers,

    ArrayCopy => arrays::array_copy,
    CopyMemory => arrays::copy_memory,
    NewArray => arrays::new_array,
    ArrayLength => arrays::length,
    CopyOf => arrays::copy_of,
    CopyOfRange => arrays::copy_of_range,
    CopyOfAs => arrays::copy_of_as,
    CopyOfRangeAs => arrays::copy_of_range_as,
    Mismatch => arrays::mismatch,
    HashOfRange => arrays::hash_of_range,
    HashOfArray => arrays::hash_of_array,

    BytesEqual => text::bytes_equal,
    CompareLatin1 => text::compare::<u8>,
    CompareUtf16 => text::compare::<u16>,
    HashLatin1 => text::hash::<u8>,
    HashUtf16 => text::hash::<u16>,
    HasNegatives => text::has_negatives,
    CountPositives => text::count_positives,
    IndexOfChar => text::index_of_char,
    IndexOfUtf16Char => text::index_of_utf16_char,
    IndexOf => text::index_of,
    IndexOfUtf16 => text::index_of_utf16,
    IndexOfLatin1InUtf16 => text::index_of_latin1_in_utf16,
    Inflate => text::inflate,
    Compress => text::compress,
    EncodeLatin1 => text::encode::<0xff>,
    EncodeAscii => text::encode::<0x7f>,
    GetChars => text::get_chars,
    ToBytes => text::to_bytes,
    EncodeBase64 => base64::encode,
    DecodeBase64 => base64::decode,

    Crc32OfByte => checksums::crc32_of_byte,
    Crc32OfArray => checksums::of_array::<checksums::Crc32>,
    Crc32OfMemory => checksums::of_memory::<checksums::Crc32>,
    Crc32cOfArray => checksums::of_array::<checksums::Crc32c>,
    Crc32cOfMemory => checksums::of_memory::<checksums::Crc32c>,
    AdlerOfByte => checksums::adler_of_byte,
    AdlerOfArray => checksums::of_array::<checksums::Adler32>,
    AdlerOfMemory => checksums::of_memory::<checksums::Adler32>,

    DigestBlock => digests::block,
    DigestBlocks => digests::blocks,
    Keccak => digests::keccak,
    EncryptBlock => ciphers::encrypt_block,
    DecryptBlock => ciphers::decrypt_block,
    CounterMode => ciphers::counter_mode,
    EncryptChained => ciphers::encrypt_chained,
    DecryptChained => ciphers::decrypt_chained,
    EncryptBlocks => ciphers::encrypt_blocks,
    DecryptBlocks => ciphers::decrypt_blocks,
    Ghash => ciphers::ghash,
    ChaChaBlock => stream_ciphers::chacha_block,
    ChaChaBlocks => stream_ciphers::chacha_blocks,
    Poly1305 => stream_ciphers::poly1305,

    Multiply => big_numbers::multiply,
    Square => big_numbers::square,
    MultiplyAdd => big_numbers::multiply_add,
    ShiftLeft => big_numbers::shift_left,
    ShiftRight => big_numbers::shift_right,
    MontgomeryMultiply => big_numbers::montgomery_multiply,
    MontgomerySquare => big_numbers::montgomery_square,
}
