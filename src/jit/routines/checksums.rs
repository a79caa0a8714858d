//! CRC-32, CRC-32C and Adler-32.

use super::operands::{LONGEST_SCAN, Nullable, Reply, guarded, part, reply};
use rjit_runtime::thread::Thread;

pub trait Checksum {
    /// `sum` is as the library's class keeps it.
    fn update(sum: i32, bytes: &[u8]) -> i32;

    /// From the methods' last two arguments.
    fn length(_start: i32, length: i32) -> i32 {
        length
    }
}

pub struct Crc32;
pub struct Crc32c;
pub struct Adler32;

impl Checksum for Crc32 {
    fn update(sum: i32, bytes: &[u8]) -> i32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(sum as u32);
        hasher.update(bytes);
        hasher.finalize() as i32
    }
}

impl Checksum for Crc32c {
    fn update(sum: i32, bytes: &[u8]) -> i32 {
        !crc32c::crc32c_append(!sum as u32, bytes) as i32
    }

    fn length(start: i32, end: i32) -> i32 {
        end.wrapping_sub(start)
    }
}

impl Checksum for Adler32 {
    fn update(sum: i32, bytes: &[u8]) -> i32 {
        let mut hasher = simd_adler32::Adler32::from_checksum(sum as u32);
        hasher.write(bytes);
        hasher.finish() as i32
    }
}

pub extern "C" fn of_array<C: Checksum>(sum: i32, array: Nullable, start: i32, extent: i32) -> Reply {
    match part(array, start, C::length(start, extent)) {
        Some(bytes) if bytes.len() > LONGEST_SCAN => Reply::TOO_LONG,
        bytes => reply(|| Some(C::update(sum, bytes?))),
    }
}

pub extern "C" fn of_memory<C: Checksum>(t: Thread, sum: i32, address: usize, start: i32, extent: i32) -> Reply {
    match usize::try_from(C::length(start, extent)) {
        Ok(length) if length > LONGEST_SCAN => Reply::TOO_LONG,
        Ok(length @ 1..) if start >= 0 => {
            // SAFETY: the library vouches for the range, and the update only reads it.
            reply(|| unsafe { guarded(&t, &[None], || of_range::<C>(sum, address + start as usize, length)) })
        }
        _ => Reply::DECLINED,
    }
}

/// # Safety
/// The bytes are readable.
pub unsafe fn of_range<C: Checksum>(sum: i32, address: usize, length: usize) -> i32 {
    // SAFETY: by the contract.
    C::update(sum, unsafe { std::slice::from_raw_parts(address as *const u8, length) })
}

/// The crates prepare for longer than one byte takes.
pub extern "C" fn crc32_of_byte(sum: u32, byte: i32) -> Reply {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    static REMAINDERS: [u32; 256] = {
        let mut table = [0; 256];
        let mut step = 0;
        while step < 8 * 256 {
            let rest = if step < 256 { step as u32 } else { table[step % 256] };
            table[step % 256] = rest >> 1 ^ ((rest & 1) * POLYNOMIAL);
            step += 1;
        }
        table
    };
    Reply::of(!(REMAINDERS[usize::from(!sum as u8 ^ byte as u8)] ^ !sum >> 8) as i32)
}

pub extern "C" fn adler_of_byte(sum: u32, byte: i32) -> Reply {
    const MODULUS: u32 = 65_521;
    let reduce = |number: u32| if number >= MODULUS { number - MODULUS } else { number };
    let low = reduce((sum & 0xffff) + u32::from(byte as u8));
    Reply::of((reduce((sum >> 16) + low) << 16 | low) as i32)
}
