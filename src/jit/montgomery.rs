//! Montgomery multiplication of large numbers.

use smallvec::{SmallVec, smallvec};

pub type Limbs = SmallVec<[u64; 64]>;

/// `a * b / 2^(64 * limbs)`, reduced. All are little-endian.
pub fn montgomery(a: &[u64], b: &[u64], modulus: &[u64], inverse: u64) -> Limbs {
    let count = modulus.len();
    let mut top = 0;
    let mut sum: Limbs = smallvec![0; 2 * count];
    for (at, &factor) in b.iter().enumerate() {
        let first = add_multiple(&mut sum[at..], a, factor);
        let multiple = sum[at].wrapping_mul(inverse);
        let carries = u128::from(first) + u128::from(add_multiple(&mut sum[at..], modulus, multiple)) + top;
        sum[at + count] = carries as u64;
        top = carries >> 64;
    }
    sum.drain(..count);
    while count > 0 && (top != 0 || sum.iter().rev().ge(modulus.iter().rev())) {
        let mut borrow = false;
        for (limb, &other) in sum.iter_mut().zip(modulus) {
            (*limb, borrow) = limb.borrowing_sub(other, borrow);
        }
        top -= u128::from(borrow);
    }
    sum
}

/// Gives the carry.
fn add_multiple(sum: &mut [u64], number: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, &limb) in sum.iter_mut().zip(number) {
        (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    }
    carry
}
