//! Constant folding and algebraic identities. A rule must hold for every operand, overflow and NaN included.

use super::answer::Answer;
use super::graph::*;
use super::infer;
use super::op::*;
use super::stamp::*;
use rjit_runtime::code::{BinaryOp, Conversion};

/// An existing or constant value that equals the operation.
pub fn fold(graph: &mut Graph, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let outcome = |graph: &Graph, test| decide(graph, Condition::new(test, args[0], args[1]));
    match op {
        Op::Binary(op) if matches!(ty, Type::Int | Type::Long) => binary(graph, op, ty, args[0], args[1]),
        Op::Negate => graph.integer(args[0]).map(|value| graph.constant(ty, value.wrapping_neg() as u64)),
        Op::Convert(conversion) => convert(graph, conversion, args[0]),
        Op::Compare(_) => {
            let order = graph.integer(args[0])?.cmp(&graph.integer(args[1])?);
            Some(graph.int(order as i32))
        }
        Op::CallRoutine(Routine::Math(function)) => {
            let (Op::Const(left), Op::Const(right)) = (graph[args[0]].op, graph[args[1]].op) else { return None };
            Some(graph.constant(ty, function.routine()(f64::from_bits(left), f64::from_bits(right)).to_bits()))
        }
        Op::Test(test) => outcome(graph, test).as_int().map(|answer| graph.int(answer)),
        Op::Select(_) if args[2] == args[3] => Some(args[2]),
        Op::Select(test) => match outcome(graph, test) {
            Answer::Always => Some(args[2]),
            Answer::Never => Some(args[3]),
            Answer::Unknown => None,
        },
        Op::ArrayLength => {
            let array = &graph[graph.root(args[0])];
            matches!(array.op, Op::NewArray(_)).then(|| array.args[0])
        }
        Op::Payload(vector) => {
            let object = &graph[graph.root(args[0])];
            (object.op == Op::NewVector(vector)).then(|| object.args[0])
        }
        Op::Lanewise(Lanewise::Bitcast) if graph[args[0]].ty == ty => Some(args[0]),
        Op::Lanewise(Lanewise::FromBooleans) if graph[args[0]].op == Op::Lanewise(Lanewise::ToBooleans) => {
            Some(graph[args[0]].args[0]).filter(|&mask| graph[mask].ty == ty)
        }
        Op::ClassOf => graph[args[0]].stamp.exact_class().map(|class| graph.class_id(class)),
        Op::InstanceOf(bound, on_null) => {
            instance_of(graph[args[0]].stamp, bound, on_null).as_int().map(|answer| graph.int(answer))
        }
        Op::IsSubtype => {
            let of = graph[args[1]].stamp.exact_class()?;
            graph[args[0]].stamp.is_instance(Bound::subtype(of)).as_int().map(|answer| graph.int(answer))
        }
        Op::ComponentOf => graph[args[0]].stamp.exact_class()?.component().map(|class| graph.class_id(class)),
        Op::HasFinalizer => graph[args[0]].stamp.exact_class().map(|class| graph.int(class.has_finalizer().into())),
        _ => None,
    }
}

fn instance_of(object: Stamp, bound: Bound, on_null: OnNull) -> Answer {
    let for_null = Answer::from(on_null == OnNull::Passes);
    if object.zero == Zero::Always {
        return for_null;
    }
    let answer = object.is_instance(bound);
    if object.is_non_zero() || answer == for_null { answer } else { Answer::Unknown }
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
        (_, And, Some(1)) if graph[left].stamp.implies(Stamp::BOOLEAN) => return Some(left),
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
    // Narrowing keeps a value that the narrow type can hold.
    let narrow =
        matches!(conversion, I2B | I2C | I2S).then(|| infer::stamp(graph, Op::Convert(conversion), Type::Int, &[from]));
    if narrow.is_some_and(|narrow| graph[from].stamp.implies(narrow)) {
        return Some(from);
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

/// Rewrites a test of a materialised test as that test, and puts a constant on the right of an equality.
pub fn canonical(graph: &Graph, mut condition: Condition) -> Condition {
    if !matches!(condition.test, Test::Equal | Test::NotEqual) {
        return condition;
    }
    if graph.is_floating(graph.root(condition.args[0])) {
        condition.args.reverse();
    }
    let left = &graph[graph.root(condition.args[0])];
    match (left.op, graph.integer(condition.args[1])) {
        (Op::Test(test), Some(wanted @ (0 | 1))) => {
            let inner = Condition::new(test, left.args[0], left.args[1]);
            if (wanted == 1) == (condition.test == Test::Equal) { inner } else { !inner }
        }
        _ => condition,
    }
}

/// Whether the condition holds, if that follows from its operands.
pub fn decide(graph: &Graph, condition: Condition) -> Answer {
    if condition.test.is_negated() {
        return !decide(graph, !condition);
    }
    let Condition { test, args } = condition;
    let [left, right] = args.map(|arg| graph.root(arg));
    let ty = graph[args[0]].ty;
    if ty.is_float() {
        return Answer::Unknown;
    }
    if left == right {
        return Answer::from(test == Test::Equal);
    }
    let [a, b] = args.map(|arg| graph[arg].stamp);
    match (test, graph.integer(left), graph.integer(right)) {
        (Test::Equal, ..) if are_different(graph, [left, right], [a, b]) => Answer::Never,
        (Test::Less, Some(a), Some(b)) => Answer::from(a < b),
        (Test::Below, Some(a), Some(b)) => Answer::from((a as u64) < b as u64),
        // Without negative numbers, the two orders agree.
        (Test::Below, ..) if a.low < 0 || b.low < 0 => Answer::Unknown,
        (Test::Less | Test::Below, ..) if ty == Type::Int && a.high < b.low => Answer::Always,
        (Test::Less | Test::Below, ..) if ty == Type::Int && a.low >= b.high => Answer::Never,
        _ => Answer::Unknown,
    }
}

/// For two values that are no casts, and not the same one.
fn are_different(graph: &Graph, values: [Value; 2], [a, b]: [Stamp; 2]) -> bool {
    // Each constant has one node, and each allocation makes an object of its own.
    let is_unique = |value: Value| graph.is_floating(value) || graph[value].op.is_allocation();
    let bounds_differ = a.bound.zip(b.bound).is_some_and(|(a, b)| a.excludes(b));
    values.into_iter().all(is_unique)
        || a.is_non_zero() && b.zero == Zero::Always
        || b.is_non_zero() && a.zero == Zero::Always
        || bounds_differ && (a.is_non_zero() || b.is_non_zero())
        || a.high < b.low
        || b.high < a.low
}

impl Graph {
    /// Appends a free operation, unless it folds.
    pub fn pure(&mut self, block: Block, op: Op, ty: Type, args: &[Value]) -> Value {
        fold(self, op, ty, args).unwrap_or_else(|| self.append(block, op, ty, args))
    }
}
