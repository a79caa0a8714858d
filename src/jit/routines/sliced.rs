//! Helpers for the work that a routine has checked, but found too long. They do it in slices, with polls between them.

use super::checksums::{self, Adler32, Checksum, Crc32, Crc32c};
use super::ciphers::{self, BLOCK, Mode};
use super::operands::Reply;
use super::stream_ciphers;
use crate::jit::helpers::helpers;
use rjit_runtime::library::LibraryRoutine;
use rjit_runtime::thread::helper::Helper;
use rjit_runtime::thread::slices::Direction::Ascending;
use rjit_runtime::thread::{Handle, Result, Thread};

/// With the index of its first element that is used.
type Place<'s> = (Handle<'s>, i32);

fn mode(
    t: &mut Thread,
    routine: Mode,
    mode: Handle,
    (from, start): Place,
    length: i32,
    (to, at): Place,
) -> Result<i32> {
    t.in_slices(length as usize, 1, Ascending, |t, part| {
        let (done, length) = (part.start as i32, part.len() as i32);
        let _: Reply = routine(t.obj(mode), t.get(Some(from)), start + done, length, t.get(Some(to)), at + done);
    });
    Ok(length)
}

fn array_sum<C: Checksum>(t: &mut Thread, mut sum: i32, (array, start): Place, extent: i32) -> Result<i32> {
    t.in_slices(C::length(start, extent) as usize, 1, Ascending, |t, part| {
        sum = C::update(sum, &t.obj(array).as_slice()[start as usize..][part]);
    });
    Ok(sum)
}

fn memory_sum<C: Checksum>(t: &mut Thread, mut sum: i32, address: i64, start: i32, extent: i32) -> Result<i32> {
    t.try_in_slices(C::length(start, extent) as usize, 1, Ascending, |t, part| {
        let (first, length, so_far) = ((address + i64::from(start)) as usize + part.start, part.len(), sum);
        // SAFETY: the library vouches for the range, and the update only reads it.
        sum = unsafe { t.access_mapped(|| checksums::of_range::<C>(so_far, first, length)) }?;
        Ok(())
    })?;
    Ok(sum)
}

macro_rules! modes {
    ($($name:ident = $routine:path;)*) => {
        helpers! {$(
            $name = |t, this: Handle, from: Handle, start: i32, length: i32, to: Handle, at: i32| {
                mode(t, $routine, this, (from, start), length, (to, at))
            };
        )*}
    };
}

modes! {
    COUNTER_MODE = ciphers::counter_mode;
    ENCRYPT_CHAINED = ciphers::encrypt_chained;
    DECRYPT_CHAINED = ciphers::decrypt_chained;
    ENCRYPT_BLOCKS = ciphers::encrypt_blocks;
    DECRYPT_BLOCKS = ciphers::decrypt_blocks;
}

macro_rules! checksums {
    ($($of_array:ident, $of_memory:ident = $checksum:ty;)*) => {
        helpers! {$(
            $of_array = |t, sum: i32, array: Handle, start: i32, extent: i32| {
                array_sum::<$checksum>(t, sum, (array, start), extent)
            };
            $of_memory = |t, sum: i32, address: i64, start: i32, extent: i32| {
                memory_sum::<$checksum>(t, sum, address, start, extent)
            };
        )*}
    };
}

checksums! {
    CRC32_OF_ARRAY, CRC32_OF_MEMORY = Crc32;
    CRC32C_OF_ARRAY, CRC32C_OF_MEMORY = Crc32c;
    ADLER_OF_ARRAY, ADLER_OF_MEMORY = Adler32;
}

helpers! {
    GHASH = |t, data: Handle, start: i32, count: i32, state: Handle, key: Handle| {
        t.in_slices(count as usize, BLOCK, Ascending, |t, part| {
            let [data, state, key] = [data, state, key].map(|array| t.get(Some(array)));
            ciphers::ghash(data, start + (part.start * BLOCK) as i32, part.len() as i32, state, key);
        });
        Ok(())
    };
    POLY1305 = |t, this: Handle, data: Handle, start: i32, length: i32, sum: Handle, key: Handle| {
        t.in_slices(length as usize, 1, Ascending, |t, part| {
            let [data, sum, key] = [data, sum, key].map(|array| t.get(Some(array)));
            stream_ciphers::poly1305(t.obj(this), data, start + part.start as i32, part.len() as i32, sum, key);
        });
        Ok(())
    };
}

/// For each routine whose row says that it has one.
pub fn helper(routine: LibraryRoutine) -> &'static Helper {
    match routine {
        LibraryRoutine::CounterMode => &COUNTER_MODE,
        LibraryRoutine::EncryptChained => &ENCRYPT_CHAINED,
        LibraryRoutine::DecryptChained => &DECRYPT_CHAINED,
        LibraryRoutine::EncryptBlocks => &ENCRYPT_BLOCKS,
        LibraryRoutine::DecryptBlocks => &DECRYPT_BLOCKS,
        LibraryRoutine::Ghash => &GHASH,
        LibraryRoutine::Poly1305 => &POLY1305,
        LibraryRoutine::Crc32OfArray => &CRC32_OF_ARRAY,
        LibraryRoutine::Crc32OfMemory => &CRC32_OF_MEMORY,
        LibraryRoutine::Crc32cOfArray => &CRC32C_OF_ARRAY,
        LibraryRoutine::Crc32cOfMemory => &CRC32C_OF_MEMORY,
        LibraryRoutine::AdlerOfArray => &ADLER_OF_ARRAY,
        LibraryRoutine::AdlerOfMemory => &ADLER_OF_MEMORY,
        _ => unreachable!("{routine:?} is never sliced"),
    }
}
