//! Branches whose target is too far for an operand. Each has a description of three words at the end of the body's lists.

use super::machine::Machine;
use crate::code::{Comparison, Condition};

pub const COMPARISONS: [Comparison; 7] = {
    use Comparison::*;
    [Int, Long, Ref, FloatL, FloatG, DoubleL, DoubleG]
};
pub const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};

/// Whether the `IfFar` is taken, and how far it jumps.
pub fn outcome(m: Machine) -> (bool, isize) {
    let lists = &m.body().lists;
    let entry = &lists[lists.len() - 3 * (usize::from(m.op().c) + 1)..];
    let (shape, offset) = (usize::from(entry[0].0), (u32::from(entry[1].0) | u32::from(entry[2].0) << 16) as i32);
    let right: u64 = if shape >> 8 != 0 { i64::from(m.op().b as i16) as u64 } else { m.b() };
    let floats = |left: f64, right: f64, nan: i32| left.partial_cmp(&right).map_or(nan, |order| order as i32);
    let order = match COMPARISONS[shape & 15] {
        Comparison::Int => m.a::<i32>().cmp(&(right as i32)) as i32,
        Comparison::Long | Comparison::Ref => m.a::<i64>().cmp(&(right as i64)) as i32,
        Comparison::FloatL => floats(m.a::<f32>().into(), m.b::<f32>().into(), -1),
        Comparison::FloatG => floats(m.a::<f32>().into(), m.b::<f32>().into(), 1),
        Comparison::DoubleL => floats(m.a(), m.b(), -1),
        Comparison::DoubleG => floats(m.a(), m.b(), 1),
    };
    (CONDITIONS[shape >> 4 & 15].holds(order), offset as isize)
}
