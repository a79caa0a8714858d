//! What follows from an operation and its operands, and from a condition that holds.
//!
//! A sharper operand must never give a blunter result, since passes replace operands by sharper ones.

use super::graph::*;
use super::op::*;
use super::stamp::*;

use crate::jit::vm::Class;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};

/// All that the graph proves of the result. Parameters, loads of fields and casts may be given more.
pub fn stamp(graph: &Graph, op: Op, ty: Type, args: &[Value]) -> Stamp {
    let operand = |index: usize| graph[args[index]].stamp;
    match op {
        Op::Const(_) if ty.is_float() => Stamp::ANY,
        Op::Const(bits) => {
            let zero = if bits == 0 { Stamp::ZERO } else { Stamp::NON_ZERO };
            if ty == Type::Int { zero.and(Stamp::range(bits as i32, bits as i32)) } else { zero }
        }
        Op::Object(constant) => Stamp::object(Bound::Exact(constant.class)),
        Op::ClassId(class) | Op::Virtual(class) | Op::VirtualArray(class, _) | Op::New(class) | Op::NewArray(class) => {
            Stamp::object(Bound::Exact(class))
        }
        Op::NewVector(vector) | Op::VirtualVector(vector) => Stamp::object(Bound::Exact(vector.class)),
        Op::MethodId(_) | Op::VtableEntry(_) | Op::ComponentOf | Op::Mirrored => Stamp::NON_ZERO,
        Op::MemberTarget | Op::CurrentThread => Stamp::NON_ZERO,
        Op::MirrorOf => Stamp::object(Bound::Exact(Class::mirror())),
        Op::TakeException => Stamp::object(Bound::Subtype(Class::throwable())),
        Op::ClassOf => Stamp { bound: operand(0).bound, ..Stamp::NON_ZERO },
        Op::Cast | Op::Vouched => operand(0),
        Op::Select(_) => operand(2).or(operand(3)),
        Op::LoadElement(BasicType::Reference, _) => {
            // Each store into the array was checked against its component type, even if that is an interface.
            let component = operand(0).class().and_then(Class::component);
            component.map_or(Stamp::ANY, |component| Stamp::within(Bound::subtype(component)))
        }
        _ if ty != Type::Int => Stamp::ANY,
        Op::Load(field, _) => Stamp::stored(field.ty()),
        Op::LoadElement(element, _) | Op::RawLoad(element, _) => Stamp::stored(element),
        Op::Test(_) | Op::InstanceOf(..) | Op::IsSubtype | Op::HasFinalizer => Stamp::BOOLEAN,
        Op::Compare(_) => Stamp::range(-1, 1),
        Op::ArrayLength | Op::Index | Op::VouchedIndex | Op::IdentityHash => Stamp::NON_NEGATIVE,
        Op::Convert(Conversion::I2B) => Stamp::stored(BasicType::Byte),
        Op::Convert(Conversion::I2C) => Stamp::stored(BasicType::Char),
        Op::Convert(Conversion::I2S) => Stamp::stored(BasicType::Short),
        Op::Binary(op) => binary(op, operand(0), operand(1)),
        _ => Stamp::ANY,
    }
}

fn binary(op: BinaryOp, left: Stamp, right: Stamp) -> Stamp {
    let unless_it_wraps = |low: Option<i32>, high: Option<i32>| match (low, high) {
        (Some(low), Some(high)) => Stamp::range(low, high),
        _ => Stamp::ANY,
    };
    let count = (right.low == right.high).then_some(right.low & 31);
    match (op, count) {
        (BinaryOp::Add, _) => unless_it_wraps(left.low.checked_add(right.low), left.high.checked_add(right.high)),
        (BinaryOp::Sub, _) => unless_it_wraps(left.low.checked_sub(right.high), left.high.checked_sub(right.low)),
        // The result has no bit that an operand lacks.
        (BinaryOp::And, _) => {
            let highs = [left, right].into_iter().filter(|operand| operand.low >= 0).map(|operand| operand.high);
            highs.min().map_or(Stamp::ANY, |high| Stamp::range(0, high))
        }
        (BinaryOp::Shr | BinaryOp::Ushr, _) if left.low >= 0 => Stamp::range(0, left.high >> count.unwrap_or(0)),
        (BinaryOp::Ushr, Some(count @ 1..)) => Stamp::range(0, (u32::MAX >> count) as i32),
        _ => Stamp::ANY,
    }
}

/// The object or id that a condition may tell something about.
pub fn subject(graph: &Graph, condition: Condition) -> Option<Value> {
    let tested = graph.root(condition.args[0]);
    match (graph[tested].op, graph[tested].ty) {
        (Op::ClassOf | Op::InstanceOf(..), _) => Some(graph.root(graph[tested].args[0])),
        (_, Type::Ref | Type::Method) => Some(tested),
        _ => None,
    }
}

/// What is known of `value` where the condition holds.
pub fn implied(graph: &Graph, condition: Condition, value: Value) -> Stamp {
    let [left, right] = condition.args.map(|arg| graph.root(arg));
    let value = graph.root(value);
    if left == value {
        return match (condition.test, graph.integer(right)) {
            (Test::NotEqual, Some(0)) => Stamp::NON_ZERO,
            (Test::NotLess, Some(least)) if graph[value].ty == Type::Int => Stamp::range(least as i32, i32::MAX),
            _ => Stamp::ANY,
        };
    }
    if graph[left].args.first().is_none_or(|&operand| graph.root(operand) != value) {
        return Stamp::ANY;
    }
    match (condition.test, graph[left].op, graph[right].op) {
        (Test::Equal, Op::ClassOf, Op::ClassId(class)) => Stamp::object(Bound::Exact(class)),
        (Test::NotEqual, Op::InstanceOf(bound, OnNull::Passes), Op::Const(0)) => Stamp::within(bound),
        (Test::NotEqual, Op::InstanceOf(bound, _), Op::Const(0)) => Stamp::object(bound),
        _ => Stamp::ANY,
    }
}

/// Whether the condition of its anchor proves what a `Cast` or an `Index` says.
pub fn justifies(graph: &Graph, condition: Condition, cast: Value) -> bool {
    let Node { op, stamp, ref args, .. } = graph[cast];
    if op == Op::Index {
        return graph.key(condition) == graph.key(Condition::new(Test::Below, args[0], args[1]));
    }
    stamp.follows_from(graph[args[0]].stamp, implied(graph, condition, args[0]))
}

/// Whether the index has been checked against this array, or its range lies within the array's least length.
pub fn is_index_of(graph: &Graph, index: Value, array: Value) -> bool {
    let array = graph.root(array);
    let allocated = matches!(graph[array].op, Op::NewArray(_)).then(|| graph[array].args[0]);
    let constant = graph.constant_lengths.get(&array).copied();
    if matches!(graph[index].op, Op::Index | Op::VouchedIndex) {
        let length = graph.root(graph[index].args[1]);
        if graph[length].op == Op::ArrayLength && graph.root(graph[length].args[0]) == array
            || allocated.is_some_and(|allocated| graph.root(allocated) == length)
            || constant.is_some_and(|constant| graph.integer(length) == Some(constant.into()))
        {
            return true;
        }
    }
    let least = constant.or(allocated.map(|length| graph[length].stamp.low));
    least.is_some_and(|least| graph[index].stamp.implies(Stamp::range(0, least - 1)))
}
