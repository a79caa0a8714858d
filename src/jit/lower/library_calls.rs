//! The functions that Cranelift calls where the CPU lacks an instruction.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::{FinalizedMachReloc, FinalizedRelocTarget};
use std::borrow::Cow;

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

/// The code with their addresses filled in.
pub fn link<'a>(code: &'a [u8], relocations: &[FinalizedMachReloc]) -> Result<Cow<'a, [u8]>, String> {
    let mut code = Cow::Borrowed(code);
    for relocation in relocations {
        let target = match (relocation.kind, &relocation.target) {
            (Reloc::Abs8, &FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))) => address(call),
            _ => None,
        };
        let target = target.ok_or_else(|| format!("its code needs {:?}", relocation.target))?;
        let bytes = (target as i64 + relocation.addend).to_ne_bytes();
        code.to_mut()[relocation.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(code)
}
