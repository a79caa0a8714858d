//! Instructions that give the address of something in the same block of code, wherever that block is copied to.

/// `place` starts at the distance in a `lea`, which is to give the address that lies so far after `place`.
#[cfg(target_arch = "x86_64")]
pub fn point_ahead(place: &mut [u8], distance: usize) -> Option<()> {
    place[..4].copy_from_slice(&i32::try_from(distance - 4).ok()?.to_le_bytes());
    Some(())
}

/// `place` starts at an `adrp` and an `add`, which are to give the address that lies so far after `place`. An `adrp` depends on
/// where pages begin, so it becomes an `adr` of the low bits, and the `add` takes the high ones.
#[cfg(target_arch = "aarch64")]
pub fn point_ahead(place: &mut [u8], distance: usize) -> Option<()> {
    let distance = u32::try_from(distance).ok().filter(|&distance| distance < 1 << 24)?;
    let register = u32::from(place[0] & 0x1f);
    let adr = 0x1000_0000 | (distance & 3) << 29 | (distance & 0xfff) >> 2 << 5 | register;
    let add = 0x9140_0000 | distance >> 12 << 10 | register << 5 | register;
    place[..4].copy_from_slice(&adr.to_le_bytes());
    place[4..8].copy_from_slice(&add.to_le_bytes());
    Some(())
}
