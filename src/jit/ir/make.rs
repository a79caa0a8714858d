//! Making nodes, each with the stamp that follows from its operands.

use super::graph::*;
use super::infer;
use super::op::*;
use super::stamp::*;
use crate::jit::vm::{Class, Speculation};

impl Graph {
    /// A node that is in no block yet, with the stamp that follows from its operands.
    pub fn new_node(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let stamp = infer::stamp(self, op, ty, args);
        self.add(Node { op, ty, stamp, args: args.into(), state: None, position: self.entry })
    }

    pub fn append(&mut self, block: Block, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.new_node(op, ty, args);
        self[block].nodes.push(value);
        value
    }

    pub fn guard(&mut self, block: Block, condition: Condition, speculation: Speculation, state: StateId) -> Value {
        let guard = self.append(block, Op::Guard(condition.test, speculation.reason), Type::Void, &condition.args);
        self[guard].state = Some(state);
        self[guard].position = speculation.position;
        guard
    }

    /// Each argument that is passed for it must have the stamp.
    pub fn new_param(&mut self, block: Block, ty: Type, stamp: Stamp) -> Value {
        let param = self.new_node(Op::Param, ty, &[]);
        self[param].stamp = stamp;
        self[block].params.push(param);
        param
    }

    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&known) = self.constants.get(&(op, ty)) {
            return known;
        }
        let value = self.new_node(op, ty, &[]);
        self.constants.insert((op, ty), value);
        value
    }

    /// `bits` are as a register holds them.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.floating(Op::Const(if matches!(ty, Type::Int | Type::Float) { bits as u32 as u64 } else { bits }), ty)
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Type::Int, value as u64)
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.constant(Type::Long, value as u64)
    }

    pub fn null(&mut self) -> Value {
        self.constant(Type::Ref, 0)
    }

    pub fn class_id(&mut self, class: Class) -> Value {
        self.floating(Op::ClassId(class), Type::Class)
    }
}
