//! The registers of a C call, as the assembly code of both CPUs lays them out.

/// The registers that carry arguments into a call, and then its results.
#[derive(Clone, Default)]
#[repr(C)]
pub struct Registers {
    /// The argument registers in order. The last is `rax` (how many vectors a variadic function gets) or `x8` (where a
    /// large result goes). Results come back in the first two.
    pub integers: [u64; 9],
    /// The low halves of the vector registers. Results come back in the first four.
    pub floats: [u64; 8],
}
