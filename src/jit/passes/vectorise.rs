//! Runs a simple loop on 128-bit vectors: arithmetic on elements of one size, and integer reductions.
//!
//! Sums of floats keep their order, and so stay scalar. Elements narrower than `int` take only operations whose low
//! bits do not depend on the high ones. The loop has no guard, so no exit can see a lane run early.

use super::simple_loop::{Front, SimpleLoop, early_limit};
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::model::layout::size_shift;

pub struct Vectoriser<'a> {
    simple: &'a SimpleLoop<'a>,
    /// Of an element's size.
    shift: u32,
    /// The nodes that follow the counter, and stay scalar.
    indexes: Vec<Value>,
    /// The nodes that become vectors.
    wide: Vec<Value>,
}

fn element(graph: &Graph, value: Value) -> Option<BasicType> {
    if let Op::LoadElement(ty, _) | Op::StoreElement(ty, _) = graph[value].op { Some(ty) } else { None }
}

impl<'a> Vectoriser<'a> {
    pub fn new(graph: &Graph, simple: &'a SimpleLoop) -> Option<Vectoriser<'a>> {
        let shift = size_shift(simple.nodes.iter().find_map(|&value| element(graph, value))?);
        // Beliefs about single elements are left to the loop that finishes.
        let work = simple.nodes.iter().copied().filter(|&value| !graph[value].op.is_self_check());
        let (indexes, wide) = work.partition(|&value| simple.follows_counter(graph, value));
        let this = Vectoriser { simple, shift, indexes, wide };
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
        let Node { op, ty, args, .. } = &graph[value];
        let simple = self.simple;
        let are_data = |args: &[Value]| {
            args.iter().all(|&arg| !simple.follows_counter(graph, arg) && self.vector(graph[arg].ty).is_some())
        };
        let is_whole = self.shift >= 2;
        match *op {
            Op::LoadElement(element, _) | Op::StoreElement(element, _) => {
                let is_primitive = element != BasicType::Reference && size_shift(element) == self.shift;
                is_primitive
                    && simple.is_invariant(args[0])
                    && simple.follows_counter(graph, args[1])
                    && are_data(&args[2..])
            }
            Op::Binary(Shl | Shr | Ushr) => is_whole && are_data(&args[..1]) && simple.is_invariant(args[1]),
            Op::Binary(Add | Sub | And | Or | Xor) | Op::Negate => are_data(args),
            Op::Binary(Mul) => self.shift > 0 && are_data(args),
            Op::Binary(Div) | Op::Numeric(Numeric::Sqrt | Numeric::Abs) => ty.is_float() && are_data(args),
            Op::Numeric(Numeric::Min | Numeric::Max) => self.shift == 2 && !ty.is_float() && are_data(args),
            Op::Convert(Conversion::I2B) => self.shift == 0 && are_data(args),
            Op::Convert(Conversion::I2C | Conversion::I2S) => self.shift <= 1 && are_data(args),
            _ => false,
        }
    }

    /// The parameter is only used to make its next value, by an operation whose order does not matter.
    fn is_reduction(&self, graph: &Graph, param: Value, next: Value) -> bool {
        use BinaryOp::*;
        let operands = self.wide.iter().flat_map(|&value| &graph[value].args).chain(&self.simple.next);
        let is_used_once = |value: Value| operands.clone().filter(|&&used| used == value).count() == 1;
        matches!(graph[next].op, Op::Binary(Add | And | Or | Xor) | Op::Numeric(Numeric::Min | Numeric::Max))
            && matches!((graph[param].ty, self.shift), (Type::Int, 2) | (Type::Long, 3))
            && graph[param].stamp == Stamp::ANY
            && self.wide.contains(&next)
            && graph[next].args.contains(&param)
            && is_used_once(param)
            && is_used_once(next)
    }

    /// A limit that keeps the vector loop from running if a store overlaps another access within one vector.
    fn limit(&self, graph: &mut Graph, iterations: usize) -> Value {
        let simple = self.simple;
        let before = self.simple.found.preheader;
        let mut limit = early_limit(graph, simple, iterations);
        // The loop may not run, so the first indexes are computed without what is vouched of them.
        let mut start = Renaming::new(&[simple.counter.value], &[simple.counter.first]);
        for &index in &self.indexes {
            let Node { op, ty, ref args, .. } = graph[index];
            let args: Values = args.iter().map(|&arg| start.of(arg)).collect();
            start.insert(index, if op.is_cast() { args[0] } else { graph.append(before, op, ty, &args) });
        }
        let accesses = self.wide.iter().filter(|&&value| element(graph, value).is_some());
        let accesses: Vec<(Op, Value, Value)> =
            accesses.map(|&it| (graph[it].op, graph[it].args[0], start.of(graph[it].args[1]))).collect();
        let [zero, reach, width] = [0, self.lanes() - 1, 2 * self.lanes() - 1].map(|n| graph.int(n as i32));
        for &(_, array, index) in accesses.iter().filter(|(op, ..)| matches!(op, Op::StoreElement(..))) {
            for &(_, other_array, other_index) in accesses.iter().filter(|&&(.., other)| other != index) {
                let mut emit = |op: Op, args: &[Value]| graph.pure(before, op, Type::Int, args);
                let distance = emit(Op::Binary(BinaryOp::Sub), &[index, other_index]);
                let shifted = emit(Op::Binary(BinaryOp::Add), &[distance, reach]);
                let if_near = emit(Op::Select(Test::Below), &[shifted, width, simple.counter.first, limit]);
                let if_same = emit(Op::Select(Test::Equal), &[distance, zero, limit, if_near]);
                limit = emit(Op::Select(Test::Equal), &[array, other_array, if_same, limit]);
            }
        }
        limit
    }

    fn splat(&self, graph: &mut Graph, scalar: Value) -> Value {
        let ty = self.vector(graph[scalar].ty).expect("operands were checked");
        graph.append(self.simple.found.preheader, Op::Splat, ty, &[scalar])
    }

    pub fn build(&self, graph: &mut Graph, copies: usize) {
        let simple = self.simple;
        let counter = self.simple.counter.value;
        let stride = copies * self.lanes();
        let limit = self.limit(graph, stride);
        let mut first = graph[simple.found.preheader].end.args().to_vec();
        let mut done = first.clone();
        let reductions: Vec<usize> = (0..first.len()).filter(|&index| index != simple.counter.index).collect();
        for &index in &reductions {
            // Each lane starts with what changes nothing when it is combined with the initial value.
            let is_counted_twice = matches!(graph[simple.next[index]].op, Op::Binary(BinaryOp::Add | BinaryOp::Xor));
            let neutral = if is_counted_twice { graph.constant(graph[first[index]].ty, 0) } else { first[index] };
            first[index] = self.splat(graph, neutral);
        }
        let front = Front::new(graph, simple, first, limit, stride);
        let mut renaming = Renaming::new(&simple.params, &front.params);
        for &index in &self.indexes {
            renaming.copy(graph, front.body, index);
        }
        for round in 0..copies {
            for &value in &self.wide {
                self.widen(graph, front.body, &mut renaming, value, round);
            }
            for &index in &reductions {
                renaming.insert(simple.params[index], renaming.of(simple.next[index]));
            }
        }
        let args = [renaming.of(counter), graph.int(stride as i32)];
        done[simple.counter.index] = graph.append(front.body, Op::Binary(BinaryOp::Add), Type::Int, &args);
        renaming.insert(counter, done[simple.counter.index]);
        for &index in &reductions {
            let Node { op, ty, .. } = graph[simple.next[index]].clone();
            let vector = renaming.of(simple.params[index]);
            for lane in 0..self.lanes() as u8 {
                let part = graph.append(front.after, Op::Lane(lane), ty, &[vector]);
                done[index] = graph.append(front.after, op, ty, &[done[index], part]);
            }
        }
        front.close(graph, simple, simple.params.iter().map(|&param| renaming.of(param)).collect(), done);
    }

    fn widen(&self, graph: &mut Graph, block: Block, renaming: &mut Renaming, value: Value, round: usize) {
        let Node { op, ty, args, position, .. } = graph[value].clone();
        let beyond = (round * self.lanes()) as u32;
        let (op, data) = match op {
            Op::LoadElement(element, _) => (Op::LoadElement(element, beyond), 2..2),
            Op::StoreElement(element, _) => (Op::StoreElement(element, beyond), 2..3),
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) => (op, 0..1),
            _ => (op, 0..2),
        };
        let mut operands = Values::new();
        for (index, &arg) in args.iter().enumerate() {
            let is_scalar_datum = data.contains(&index) && self.simple.is_invariant(arg);
            operands.push(if is_scalar_datum { self.splat(graph, arg) } else { renaming.of(arg) });
        }
        // The lanes are as narrow as the conversion's result already.
        if matches!(op, Op::Convert(_)) {
            renaming.insert(value, operands[0]);
            return;
        }
        let wide = graph.append(block, op, self.vector(ty).unwrap_or(ty), &operands);
        graph[wide].position = position;
        renaming.insert(value, wide);
    }
}
