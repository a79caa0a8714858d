//! Arithmetic on large numbers, whose limbs are little-endian.

use smallvec::{SmallVec, smallvec};

/// Room for the product of two numbers of 4,096 bits.
pub type Limbs = SmallVec<[u64; 128]>;

#[inline(always)]
pub fn product(a: &[u64], b: &[u64]) -> Limbs {
    let mut product: Limbs = smallvec![0; a.len() + b.len()];
    let sum = product.as_mut_slice();
    for (at, &factor) in b.iter().enumerate() {
        sum[at + a.len()] = add_multiple(&mut sum[at..], a, factor);
    }
    product
}

/// The products of different limbs come in pairs.
#[inline(always)]
pub fn square(a: &[u64]) -> Limbs {
    let mut square: Limbs = smallvec![0; 2 * a.len()];
    let sum = square.as_mut_slice();
    for (at, &factor) in a.iter().enumerate() {
        sum[at + a.len()] = add_multiple(&mut sum[2 * at + 1..], &a[at + 1..], factor);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for ([low, high], &limb) in sum.as_chunks_mut().0.iter_mut().zip(a) {
        let doubled = (u128::from(*high) << 64 | u128::from(*low)) << 1 | shifted_out;
        shifted_out = (*high >> 63).into();
        let total;
        (total, carry) = doubled.carrying_add(u128::from(limb) * u128::from(limb), carry);
        (*low, *high) = (total as u64, (total >> 64) as u64);
    }
    square
}

/// Divides a product by `2^(64 * limbs)` modulo the modulus, which has so many limbs, and gives the half that holds the
/// result. `inverse` is the modulus's negated inverse modulo 2^64.
#[inline(always)]
pub fn reduce<'a>(product: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let count = modulus.len();
    let mut top = false;
    for at in 0..count {
        let multiple = product[at].wrapping_mul(inverse);
        let carry = add_multiple(&mut product[at..], modulus, multiple);
        (product[at + count], top) = product[at + count].carrying_add(carry, top);
    }
    let result = &mut product[count..];
    // Both factors were below the modulus, so this is below twice that.
    if top || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (limb, &other) in result.iter_mut().zip(modulus) {
            (*limb, borrow) = limb.borrowing_sub(other, borrow);
        }
    }
    result
}

/// Gives the carry.
#[inline(always)]
fn add_multiple(sum: &mut [u64], number: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    let mut step = |(sum, &limb): (&mut u64, &u64)| (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    let ((sums, last_sums), (limbs, last_limbs)) = (sum[..number.len()].as_chunks_mut::<4>(), number.as_chunks::<4>());
    for (sums, limbs) in sums.iter_mut().zip(limbs) {
        sums.iter_mut().zip(limbs).for_each(&mut step);
    }
    last_sums.iter_mut().zip(last_limbs).for_each(step);
    carry
}
