//! The functions of `Math` for which `java` does not use `StrictMath`'s code.
//!
//! Each gives the double nearest to the true value. That is as accurate as any routine can be, it is monotonic
//! wherever the function is, and it leaves one answer for every tier and CPU.

use crate::classfile::{ClassFile, MemberRef};
use crate::library::{KnownMethod, math, strict_functions, strict_math};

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

static REPLACED: [(&KnownMethod, MathFunction); 9] = [
    (&strict_functions::SIN, MathFunction::Sin),
    (&strict_functions::COS, MathFunction::Cos),
    (&strict_functions::TAN, MathFunction::Tan),
    (&strict_functions::EXP, MathFunction::Exp),
    (&strict_functions::LOG, MathFunction::Log),
    (&strict_functions::LOG10, MathFunction::Log10),
    (&strict_functions::POW, MathFunction::Pow),
    (&strict_functions::TANH, MathFunction::Tanh),
    (&strict_functions::CBRT, MathFunction::Cbrt),
];

impl MathFunction {
    /// What stands in for a call from `caller`. Only `Math`'s calls of `StrictMath` are replaced, rather than its
    /// methods, so an agent may still change those. No loader but the bootstrap one can define that class.
    pub fn replacing(caller: &ClassFile, callee: MemberRef) -> Option<MathFunction> {
        if !math::CLASS.has_name(caller.name) || !strict_math::CLASS.has_name(caller.pool.class_name(callee.class)?) {
            return None;
        }
        let is_callee = |method: &KnownMethod| {
            method.name.as_bytes() == callee.name && method.descriptor().as_bytes() == callee.descriptor
        };
        let &(_, function) = REPLACED.iter().find(|(method, _)| is_callee(method))?;
        match function {
            Self::Tanh | Self::Cbrt if caller.major < FIRST_WITH_TANH_AND_CBRT => None,
            _ => Some(function),
        }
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
