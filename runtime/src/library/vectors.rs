//! The Vector API's methods in `VectorSupport`, and the numbers by which they name operations.

use super::jdks::jdk;
use super::known::classes;

classes! {
    vector_payload = [17: "jdk/internal/vm/vector/VectorSupport$VectorPayload"] {
        field PAYLOAD: Reference = "payload" "Ljava/lang/Object;";
    }
    vector = [17: "jdk/internal/vm/vector/VectorSupport$Vector"] {}
    vector_mask = [17: "jdk/internal/vm/vector/VectorSupport$VectorMask"] {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorMethod {
    Broadcast,
    Load,
    Store,
    Unary,
    Binary,
    Ternary,
    Shift,
    Reduce,
    Extract,
    Compare,
    Blend,
    Convert,
    TestMask,
    ReduceMask,
    Rebox,
}

impl VectorMethod {
    /// No name is overloaded. The descriptors change with each JDK, but the arguments keep the order that
    /// `Jdk::masks_vector_operations` tells.
    pub(super) fn named(name: &[u8]) -> Option<VectorMethod> {
        Some(match name {
            b"broadcastCoerced" | b"fromBitsCoerced" => Self::Broadcast,
            b"load" => Self::Load,
            b"store" => Self::Store,
            b"unaryOp" => Self::Unary,
            b"binaryOp" => Self::Binary,
            b"ternaryOp" => Self::Ternary,
            b"broadcastInt" => Self::Shift,
            b"reductionCoerced" => Self::Reduce,
            b"extract" => Self::Extract,
            b"compare" => Self::Compare,
            b"blend" => Self::Blend,
            b"convert" => Self::Convert,
            b"test" => Self::TestMask,
            b"maskReductionCoerced" => Self::ReduceMask,
            b"maybeRebox" => Self::Rebox,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorOperation {
    Abs,
    Negate,
    Sqrt,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    And,
    Or,
    Xor,
    Fma,
    Shl,
    Shr,
    Ushr,
    Cast,
    UnsignedCast,
    Reinterpret,
    TrueCount,
    FirstTrue,
    LastTrue,
    ToLong,
}

impl VectorOperation {
    pub fn numbered(number: i64) -> Option<VectorOperation> {
        use VectorOperation::*;
        const LANEWISE: [VectorOperation; 14] = [Add, Sub, Mul, Div, Min, Max, And, Or, Xor, Fma, Shl, Shr, Ushr, Cast];
        let later: &[VectorOperation] = if jdk().masks_vector_operations {
            &[UnsignedCast, Reinterpret, TrueCount, FirstTrue, LastTrue, ToLong]
        } else {
            &[Reinterpret, TrueCount, FirstTrue, LastTrue]
        };
        match usize::try_from(number).ok()? {
            number @ 0..3 => Some([Abs, Negate, Sqrt][number]),
            number => LANEWISE.iter().chain(later).nth(number.checked_sub(4)?).copied(),
        }
    }
}

/// The numbers of comparisons.
pub mod vector_test {
    pub const EQUAL: i64 = 0;
    pub const GREATER: i64 = 1;
    /// For a mask: all its lanes are set.
    pub const OVERFLOW: i64 = 2;
    pub const LESS: i64 = 3;
    /// For a mask: any lane is set.
    pub const NOT_EQUAL: i64 = 4;
    pub const LESS_OR_EQUAL: i64 = 5;
    pub const GREATER_OR_EQUAL: i64 = 7;
    /// Added to one of those.
    pub const UNSIGNED: i64 = 16;
}
