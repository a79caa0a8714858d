//! Constant folding and algebraic identities. A rule must hold for every operand, overflow and NaN included.

use super::{Condition, Graph, Op, Test, Type, Value};
use rjit_runtime::code::{BinaryOp, Conversion};

/// An existing or constant value that equals the operation.
pub fn fold(graph: &mut Graph, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let condition = |test, expected| Condition { test, args: [args[0], args[1]], expected };
    match op {
        Op::Binary(op) if matches!(ty, Type::Int | Type::Long) => binary(graph, op, ty, args[0], args[1]),
        Op::Negate => graph.integer(args[0]).map(|value| graph.constant(ty, value.wrapping_neg() as u64)),
        Op::Convert(conversion) => convert(graph, conversion, args[0]),
        Op::Compare(_) => {
            Some(graph.integer(args[0])?.cmp(&graph.integer(args[1])?)).map(|order| graph.int(order as i32))
        }
        Op::Test(test, expected) => decide(graph, condition(test, expected)).map(|holds| graph.int(holds.into())),
        Op::Select(..) if args[2] == args[3] => Some(args[2]),
        Op::Select(test, expected) => {
            decide(graph, condition(test, expected)).map(|holds| args[if holds { 2 } else { 3 }])
        }
        Op::ArrayLength if matches!(graph[args[0]].op, Op::NewArray(_)) => Some(graph[args[0]].args[0]),
        Op::ClassOf => allocated_class(graph, args[0]).map(|class| graph.floating(Op::ClassId(class), Type::Int)),
        Op::InstanceOf(of, _) if let Some(class) = allocated_class(graph, args[0]) => {
            Some(graph.int(class.is_subtype_of(of).into()))
        }
        Op::InstanceOf(_, Some(answer)) if graph.integer(args[0]).is_some() => Some(graph.int(answer.into())),
        Op::IsSubtype if let (Op::ClassId(class), Op::ClassId(of)) = (graph[args[0]].op, graph[args[1]].op) => {
            Some(graph.int(class.is_subtype_of(of).into()))
        }
        _ => None,
    }
}

fn allocated_class(graph: &Graph, value: Value) -> Option<&'static rjit_runtime::model::Class> {
    if let Op::New(class) | Op::NewArray(class) = graph[value].op { Some(class) } else { None }
}

fn binary(graph: &mut Graph, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let mask = if ty == Type::Int { 31 } else { 63 };
    let result = match (graph.integer(left), op, graph.integer(right)) {
        (Some(a), _, Some(b)) => match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            Div | Rem if b == 0 => return None,
            Div => a.wrapping_div(b),
            Rem => a.wrapping_rem(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << (b & mask),
            Shr => a >> (b & mask),
            Ushr => ((if ty == Type::Int { a as u32 as u64 } else { a as u64 }) >> (b & mask)) as i64,
        },
        (_, Add | Sub | Or | Xor | Shl | Shr | Ushr, Some(0)) | (_, Mul | Div, Some(1)) | (_, And, Some(-1)) => {
            return Some(left);
        }
        (_, And, Some(1)) if is_boolean(graph, left) => return Some(left),
        (Some(0), Add | Or | Xor, _) | (Some(1), Mul, _) => return Some(right),
        (_, Mul | And, Some(0)) | (Some(0), Mul | And | Shl | Shr | Ushr, _) => 0,
        (_, Sub | Xor, _) if left == right => 0,
        _ => return None,
    };
    Some(graph.constant(ty, result as u64))
}

fn convert(graph: &mut Graph, conversion: Conversion, from: Value) -> Option<Value> {
    use Conversion::*;
    if conversion == L2I && graph[from].op == Op::Convert(I2L) {
        return Some(graph[from].args[0]);
    }
    let value = graph.integer(from)?;
    let bits = match conversion {
        I2L | L2I => value as u64,
        I2B => value as i8 as u64,
        I2C => (value as u16).into(),
        I2S => value as i16 as u64,
        I2F | L2F => (value as f32).to_bits().into(),
        I2D | L2D => (value as f64).to_bits(),
        _ => return None,
    };
    Some(graph.constant(conversion.result().into(), bits))
}

pub fn is_boolean(graph: &Graph, value: Value) -> bool {
    range(graph, value, 2).is_some_and(|(low, high)| low >= 0 && high <= 1)
}

/// The least and greatest value of an `int`, as far as the last `depth` operations tell.
pub fn range(graph: &Graph, value: Value, depth: u32) -> Option<(i64, i64)> {
    use rjit_runtime::classfile::BasicType as T;
    let node = &graph[value];
    let operand = |index: usize| range(graph, node.args[index], depth.checked_sub(1)?);
    let natural = |index: usize| operand(index).filter(|(low, _)| *low >= 0);
    let of_type = |ty| match ty {
        T::Boolean => Some((0, 1)),
        T::Byte => Some((-128, 127)),
        T::Char => Some((0, 0xffff)),
        _ => None,
    };
    match Some(node.op).filter(|_| node.ty == Type::Int)? {
        Op::Const(_) => graph.integer(value).map(|value| (value, value)),
        Op::Test(..) | Op::InstanceOf(..) | Op::IsSubtype => Some((0, 1)),
        Op::ArrayLength => Some((0, i32::MAX.into())),
        Op::Load(place, _) => of_type(place.ty),
        Op::LoadElement(ty) => of_type(ty),
        Op::Convert(Conversion::I2C) => of_type(T::Char),
        Op::Binary(BinaryOp::And) => natural(1).or_else(|| natural(0)).map(|(_, high)| (0, high)),
        Op::Binary(BinaryOp::Ushr) => {
            graph.integer(node.args[1]).filter(|by| by & 31 != 0).map(|by| (0, 0xffff_ffff >> (by & 31)))
        }
        Op::Binary(BinaryOp::Shr) => natural(0).map(|(_, high)| (0, high)),
        _ => None,
    }
}

/// Rewrites a test of a materialised test as that test, and puts a constant on the right of `Equal`.
pub fn canonical(graph: &Graph, mut condition: Condition) -> Condition {
    if condition.test == Test::Equal && graph.is_floating(condition.args[0]) {
        condition.args.reverse();
    }
    let [left, right] = condition.args;
    match (condition.test, graph[left].op, graph.integer(right)) {
        (Test::Equal, Op::Test(..), Some(wanted @ (0 | 1))) => {
            let inner = graph.condition_of(left).unwrap_or(condition);
            if (wanted == 1) == condition.expected { inner } else { !inner }
        }
        _ => condition,
    }
}

/// Whether the condition holds, if that is the same on every run.
pub fn decide(graph: &Graph, Condition { test, args: [left, right], expected }: Condition) -> Option<bool> {
    let is_object = |value: Value| {
        matches!(graph[value].op, Op::Object(_) | Op::New(_) | Op::NewArray(_) | Op::MirrorOf | Op::CurrentThread)
    };
    let is_fresh = |value| allocated_class(graph, value).is_some();
    let outcome = match (test, graph.integer(left), graph.integer(right)) {
        _ if matches!(graph[left].ty, Type::Float | Type::Double) => return None,
        _ if left == right => test == Test::Equal,
        (Test::Equal, ..) if graph.is_floating(left) && graph.is_floating(right) => false,
        (Test::Equal, _, Some(0)) if is_object(left) => false,
        (Test::Equal, ..) if is_fresh(left) && (is_fresh(right) || graph.is_floating(right)) => false,
        (Test::Less, Some(a), Some(b)) => a < b,
        (Test::Below, Some(a), Some(b)) => (a as u64) < b as u64,
        _ => {
            let ((left_low, left_high), (right_low, right_high)) = (range(graph, left, 2)?, range(graph, right, 2)?);
            match test {
                Test::Below if left_low < 0 || right_low < 0 => return None,
                _ if left_high < right_low => test != Test::Equal,
                _ if left_low > right_high || left_low == right_high && test != Test::Equal => false,
                _ => return None,
            }
        }
    };
    Some(outcome == expected)
}
