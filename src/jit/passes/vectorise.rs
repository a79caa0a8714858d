//! Runs a simple loop on 128-bit vectors: arithmetic on elements of one size, and integer reductions.
//!
//! Sums of floats keep their order, and so stay scalar. Elements narrower than `int` take only operations whose low
//! bits do not depend on the high ones.

use super::unroll::{self, Copy, Front, Simple};
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::model::layout::size_shift;

pub struct Vectoriser<'a> {
    simple: &'a Simple<'a>,
    /// Of an element's size.
    shift: u32,
    /// The nodes that become vectors. The others compute indexes.
    wide: Vec<Value>,
}

fn element(graph: &Graph, value: Value) -> Option<BasicType> {
    if let Op::LoadElement(ty) | Op::StoreElement(ty) = graph[value].op { Some(ty) } else { None }
}

impl<'a> Vectoriser<'a> {
    pub fn new(graph: &Graph, simple: &'a Simple) -> Option<Vectoriser<'a>> {
        let shift = size_shift(simple.nodes.iter().find_map(|&value| element(graph, value))?);
        let wide = simple.nodes.iter().copied().filter(|&value| !simple.follows_counter(graph, value)).collect();
        let this = Vectoriser { simple, shift, wide };
        let carries =
            |(&param, &next): (&Value, &Value)| param == simple.counter.value || this.is_reduction(graph, param, next);
        let fits = graph.integer(simple.counter.step) == Some(1)
            && this.wide.iter().all(|&value| this.can_widen(graph, value))
            && simple.params.iter().zip(&simple.next).all(carries);
        fits.then_some(this)
    }

    fn lanes(&self) -> usize {
        16 >> self.shift
    }

    fn vector(&self, scalar: Type) -> Option<Type> {
        Some(Type::Vector(match (scalar, self.shift) {
            (Type::Int, 0) => BasicType::Byte,
            (Type::Int, 1) => BasicType::Short,
            (Type::Int, 2) => BasicType::Int,
            (Type::Float, 2) => BasicType::Float,
            (Type::Long, 3) => BasicType::Long,
            (Type::Double, 3) => BasicType::Double,
            _ => return None,
        }))
    }

    fn can_widen(&self, graph: &Graph, value: Value) -> bool {
        use BinaryOp::*;
        let (Node { op, ty, args, .. }, simple) = (&graph[value], self.simple);
        let are_data = |args: &[Value]| {
            args.iter().all(|&arg| !simple.follows_counter(graph, arg) && self.vector(graph[arg].ty).is_some())
        };
        let (is_whole, is_float) = (self.shift >= 2, matches!(ty, Type::Float | Type::Double));
        match *op {
            Op::LoadElement(element) | Op::StoreElement(element) => {
                let is_primitive = element != BasicType::Reference && size_shift(element) == self.shift;
                is_primitive
                    && simple.is_invariant(args[0])
                    && simple.follows_counter(graph, args[1])
                    && are_data(&args[2..])
            }
            Op::Binary(Shl | Shr | Ushr) => is_whole && are_data(&args[..1]) && simple.is_invariant(args[1]),
            Op::Binary(Add | Sub | And | Or | Xor) | Op::Negate => are_data(args),
            Op::Binary(Mul) => self.shift > 0 && are_data(args),
            Op::Binary(Div) | Op::Intrinsic(Intrinsic::Sqrt | Intrinsic::Abs) => is_float && are_data(args),
            Op::Intrinsic(Intrinsic::Min | Intrinsic::Max) => self.shift == 2 && !is_float && are_data(args),
            Op::Convert(Conversion::I2B) => self.shift == 0 && are_data(args),
            Op::Convert(Conversion::I2C | Conversion::I2S) => self.shift <= 1 && are_data(args),
            _ => false,
        }
    }

    /// The parameter is only used to make its next value, by an operation whose order does not matter.
    fn is_reduction(&self, graph: &Graph, param: Value, next: Value) -> bool {
        use BinaryOp::*;
        let operands = self.simple.nodes.iter().flat_map(|&value| &graph[value].args).chain(&self.simple.next);
        let is_used_once = |value: Value| operands.clone().filter(|&&used| used == value).count() == 1;
        matches!(graph[next].op, Op::Binary(Add | And | Or | Xor) | Op::Intrinsic(Intrinsic::Min | Intrinsic::Max))
            && matches!((graph[param].ty, self.shift), (Type::Int, 2) | (Type::Long, 3))
            && self.wide.contains(&next)
            && graph[next].args.contains(&param)
            && is_used_once(param)
            && is_used_once(next)
    }

    /// A limit that keeps the vector loop from running if a store overlaps another access within one vector.
    fn limit(&self, graph: &mut Graph, iterations: usize) -> Value {
        let (simple, before) = (self.simple, self.simple.found.preheader);
        let mut limit = unroll::early_limit(graph, simple, iterations);
        let mut start = Copy([(simple.counter.value, simple.counter.first)].into_iter().collect());
        simple
            .nodes
            .iter()
            .filter(|value| !self.wide.contains(value))
            .for_each(|&index| _ = start.node(graph, before, index));
        let accesses: Vec<Node> = self
            .wide
            .iter()
            .filter(|&&value| element(graph, value).is_some())
            .map(|&value| graph[value].clone())
            .collect();
        let [zero, reach, width] = [0, self.lanes() - 1, 2 * self.lanes() - 1].map(|n| graph.int(n as i32));
        for store in accesses.iter().filter(|node| matches!(node.op, Op::StoreElement(_))) {
            for other in accesses.iter().filter(|other| other.args[1] != store.args[1]) {
                let mut emit = |op, args: &[Value]| graph.pure(before, op, Type::Int, args);
                let distance = emit(Op::Binary(BinaryOp::Sub), &[start.of(store.args[1]), start.of(other.args[1])]);
                let shifted = emit(Op::Binary(BinaryOp::Add), &[distance, reach]);
                let if_near = emit(Op::Select(Test::Below, true), &[shifted, width, simple.counter.first, limit]);
                let if_same = emit(Op::Select(Test::Equal, true), &[distance, zero, limit, if_near]);
                limit = emit(Op::Select(Test::Equal, true), &[store.args[0], other.args[0], if_same, limit]);
            }
        }
        limit
    }

    fn splat(&self, graph: &mut Graph, scalar: Value) -> Value {
        let ty = self.vector(graph[scalar].ty).expect("operands were checked");
        graph.append(self.simple.found.preheader, Op::Splat, ty, &[scalar], None)
    }

    pub fn build(&self, graph: &mut Graph, copies: usize) {
        let (simple, counter) = (self.simple, self.simple.counter.value);
        let (limit, initial) =
            (self.limit(graph, copies * self.lanes()), graph[simple.found.preheader].end.args().to_vec());
        // Each lane of a reduction starts with what changes nothing when it is combined with the initial value.
        let start = |((&param, &next), &initial): ((&Value, &Value), &Value)| match graph[next].op {
            _ if param == counter => initial,
            Op::Binary(BinaryOp::Add | BinaryOp::Xor) => {
                let zero = graph.constant(graph[param].ty, 0);
                self.splat(graph, zero)
            }
            _ => self.splat(graph, initial),
        };
        let first = simple.params.iter().zip(&simple.next).zip(&initial).map(start).collect();
        let front = Front::new(graph, simple, first, limit);
        let mut copy = Copy(simple.params.iter().copied().zip(front.params.iter().copied()).collect());
        simple
            .nodes
            .iter()
            .filter(|value| !self.wide.contains(value))
            .for_each(|&index| _ = copy.node(graph, front.body, index));
        for round in 0..copies {
            self.wide.iter().for_each(|&value| self.widen(graph, front.body, &mut copy, value, round));
            for (&param, &next) in simple.params.iter().zip(&simple.next).filter(|(param, _)| **param != counter) {
                copy.0.insert(param, copy.of(next));
            }
        }
        let stride = graph.int((copies * self.lanes()) as i32);
        let advanced =
            graph.append(front.body, Op::Binary(BinaryOp::Add), Type::Int, &[copy.of(counter), stride], None);
        copy.0.insert(counter, advanced);
        let reduce = |((&param, &next), &initial): ((&Value, &Value), &Value)| {
            let (op, ty) = (graph[next].op, graph[param].ty);
            let combine = |sum, lane| {
                let part = graph.append(front.after, Op::Lane(lane), ty, &[copy.of(param)], None);
                graph.append(front.after, op, ty, &[sum, part], None)
            };
            if param == counter { advanced } else { (0..self.lanes() as u8).fold(initial, combine) }
        };
        let done = simple.params.iter().zip(&simple.next).zip(&initial).map(reduce).collect();
        front.close(graph, simple, simple.params.iter().map(|&param| copy.of(param)).collect(), done);
    }

    fn widen(&self, graph: &mut Graph, block: Block, copy: &mut Copy, value: Value, round: usize) {
        let Node { op, ty, args, .. } = graph[value].clone();
        let data = match op {
            Op::LoadElement(_) | Op::StoreElement(_) => 2..3,
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) => 0..1,
            _ => 0..2,
        };
        let operand = |(index, &arg): (usize, &Value)| match data.contains(&index) && self.simple.is_invariant(arg) {
            true => self.splat(graph, arg),
            false => copy.of(arg),
        };
        let mut args: Values = args.iter().enumerate().map(operand).collect();
        args.extend(element(graph, value).map(|_| graph.int((round * self.lanes()) as i32)));
        let is_narrowing = matches!(op, Op::Convert(_));
        let wide =
            if is_narrowing { args[0] } else { graph.append(block, op, self.vector(ty).unwrap_or(ty), &args, None) };
        copy.0.insert(value, wide);
    }
}
