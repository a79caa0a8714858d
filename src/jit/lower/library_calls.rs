//! The functions that Cranelift calls where the CPU lacks an instruction.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::{FinalizedMachReloc, FinalizedRelocTarget};

macro_rules! functions {
    ($($call:ident => $float:ident::$method:ident($($operand:ident),*);)*) => {
        fn address(call: LibCall) -> Option<usize> {
            match call {
                $(LibCall::$call => {
                    extern "C" fn function($($operand: $float),*) -> $float {
                        $float::$method($($operand),*)
                    }
                    Some(function as *const () as usize)
                })*
                _ => None,
            }
        }
    };
}

functions! {
    CeilF64 => f64::ceil(x);
    FloorF64 => f64::floor(x);
    NearestF64 => f64::round_ties_even(x);
    FmaF32 => f32::mul_add(x, y, z);
    FmaF64 => f64::mul_add(x, y, z);
}

/// The address of the function that a relocation names, if it is one of these.
pub fn target(relocation: &FinalizedMachReloc) -> Option<usize> {
    match (relocation.kind, &relocation.target) {
        (Reloc::Abs8, &FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))) => address(call),
        _ => None,
    }
}
