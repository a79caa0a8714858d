//! Calling a C function.

use super::cpu::{INTEGER_REGISTERS, trampoline};
use super::registers::Registers;
use smallvec::SmallVec;

/// The arguments of one call, sorted into registers and stack words.
#[derive(Default)]
pub struct Call {
    pub registers: Registers,
    pub stack: SmallVec<[u64; 8]>,
    integers: usize,
    floats: usize,
}

impl Call {
    #[inline]
    pub fn push_integer(&mut self, bits: u64) {
        if self.integers < INTEGER_REGISTERS {
            self.registers.integers[self.integers] = bits;
            self.integers += 1;
        } else {
            self.stack.push(bits);
        }
    }

    #[inline]
    pub fn push_float(&mut self, bits: u64) {
        if self.floats < self.registers.floats.len() {
            self.registers.floats[self.floats] = bits;
            self.floats += 1;
        } else {
            self.stack.push(bits);
        }
    }

    /// # Safety
    /// `function` is a C function that takes these arguments.
    #[inline]
    pub unsafe fn invoke(&mut self, function: usize) {
        // SAFETY: by the contract.
        unsafe { trampoline(function, &mut self.registers, self.stack.as_ptr(), self.stack.len()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::c::cpu::{VaList, variadic};

    /// Takes `count` pairs of an integer and a double.
    unsafe extern "C" fn weighted_sum_list(count: u64, list: *mut VaList) -> f64 {
        // SAFETY: the test passes that many pairs.
        unsafe { (0..count).map(|_| (*list).next_integer() as f64 * f64::from_bits((*list).next_float())).sum() }
    }
    variadic!(weighted_sum, 1, weighted_sum_list);

    #[test]
    fn arguments_survive_registers_stack_and_variadic_list() {
        for count in 0..20 {
            let mut call = Call::default();
            call.push_integer(count);
            for i in 0..count {
                call.push_integer(i + 1);
                call.push_float((i as f64 + 0.5).to_bits());
            }
            // SAFETY: the arguments are those that the function reads.
            unsafe { call.invoke(weighted_sum as *const () as usize) };
            let expected: f64 = (0..count).map(|i| (i + 1) as f64 * (i as f64 + 0.5)).sum();
            assert_eq!(f64::from_bits(call.registers.floats[0]), expected);
        }
    }
}
