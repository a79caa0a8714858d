//! The functions of `Math` for which `java` does not use `StrictMath`'s code.
//!
//! Each gives the double nearest to the true value. That is as accurate as any routine can be, it is monotonic
//! wherever the function is, and it leaves one answer for every tier and CPU.

use crate::classfile::{ClassFile, MemberRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum MathFunction {
    Sin,
    Cos,
    Tan,
    Exp,
    Log,
    Log10,
    Pow,
    Tanh,
    Cbrt,
}

/// Every function takes two operands, so that one instruction serves. All but `Pow` ignore the second.
pub type MathRoutine = extern "C" fn(f64, f64) -> f64;

/// The class-file version of JDK 25.
const FIRST_WITH_TANH_AND_CBRT: u16 = 69;

impl MathFunction {
    /// What stands in for a call from `caller`. Only `Math`'s calls of `StrictMath` are replaced, rather than its
    /// methods, so an agent may still change those. No loader but the bootstrap one can define that class.
    pub fn replacing(caller: &ClassFile, callee: MemberRef) -> Option<MathFunction> {
        if caller.name != b"java/lang/Math" || caller.pool.class_name(callee.class) != Some(b"java/lang/StrictMath") {
            return None;
        }
        let is_recent = caller.major >= FIRST_WITH_TANH_AND_CBRT;
        Some(match (callee.name, callee.descriptor) {
            (b"sin", b"(D)D") => Self::Sin,
            (b"cos", b"(D)D") => Self::Cos,
            (b"tan", b"(D)D") => Self::Tan,
            (b"exp", b"(D)D") => Self::Exp,
            (b"log", b"(D)D") => Self::Log,
            (b"log10", b"(D)D") => Self::Log10,
            (b"pow", b"(DD)D") => Self::Pow,
            (b"tanh", b"(D)D") if is_recent => Self::Tanh,
            (b"cbrt", b"(D)D") if is_recent => Self::Cbrt,
            _ => return None,
        })
    }

    pub fn routine(self) -> MathRoutine {
        macro_rules! unary {
            ($function:ident) => {{
                extern "C" fn $function(x: f64, _: f64) -> f64 {
                    pxfm::$function(x)
                }
                $function
            }};
        }
        match self {
            Self::Sin => unary!(f_sin),
            Self::Cos => unary!(f_cos),
            Self::Tan => unary!(f_tan),
            Self::Exp => unary!(f_exp),
            Self::Log => unary!(f_log),
            Self::Log10 => unary!(f_log10),
            Self::Pow => pow,
            Self::Tanh => unary!(f_tanh),
            Self::Cbrt => unary!(f_cbrt),
        }
    }
}

extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    // Java makes no exception for a signalling NaN, as C does.
    if exponent == 0.0 {
        return 1.0;
    }
    // C defines these as 1.
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { pxfm::f_pow(base, exponent) }
}
