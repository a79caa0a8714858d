//! Branches whose target is too far for an operand. Each has a description at the end of the body's lists, and the
//! first comes last.

use super::families::Right;
use super::machine::Machine;
use crate::code::{Comparison, Condition, Reg};

/// In the order of their enums, whose numbers a description holds.
const COMPARISONS: [Comparison; 7] = {
    use Comparison::*;
    [Int, Long, Ref, FloatL, FloatG, DoubleL, DoubleG]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};

pub struct FarBranch {
    pub comparison: Comparison,
    pub condition: Condition,
    pub right: Right,
    pub offset: i32,
}

/// The comparison, the condition, the kind of operand, and the offset's low and high halves.
pub type Description = [Reg; 5];

impl FarBranch {
    pub fn describe(&self) -> Description {
        let FarBranch { comparison, condition, right, offset } = *self;
        [comparison as u16, condition as u16, right as u16, offset as u16, (offset >> 16) as u16].map(Reg)
    }

    fn read(&[comparison, condition, right, low, high]: &Description) -> FarBranch {
        FarBranch {
            comparison: COMPARISONS[comparison.index()],
            condition: CONDITIONS[condition.index()],
            right: if right.0 == Right::Immediate as u16 { Right::Immediate } else { Right::Register },
            offset: (u32::from(low.0) | u32::from(high.0) << 16) as i32,
        }
    }
}

/// How far the `IfFar` jumps, if it is taken.
pub fn jump_of(m: Machine) -> Option<isize> {
    let (_, descriptions) = m.body().parts.lists().as_rchunks();
    let branch = FarBranch::read(&descriptions[descriptions.len() - 1 - usize::from(m.op().c)]);
    let right: i64 = match branch.right {
        Right::Register => m.b(),
        Right::Immediate => (m.op().b as i16).into(),
    };
    let floats = |left: f64, right: f64, nan: i32| left.partial_cmp(&right).map_or(nan, |order| order as i32);
    let order = match branch.comparison {
        Comparison::Int => m.a::<i32>().cmp(&(right as i32)) as i32,
        Comparison::Long | Comparison::Ref => m.a::<i64>().cmp(&right) as i32,
        Comparison::FloatL => floats(m.a::<f32>().into(), m.b::<f32>().into(), -1),
        Comparison::FloatG => floats(m.a::<f32>().into(), m.b::<f32>().into(), 1),
        Comparison::DoubleL => floats(m.a(), m.b(), -1),
        Comparison::DoubleG => floats(m.a(), m.b(), 1),
    };
    branch.condition.holds(order).then_some(branch.offset as isize)
}
