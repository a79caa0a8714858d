//! Fields, elements and raw memory.

use super::lowering::{Lowering, machine_type};
use crate::jit::ir::*;
use crate::jit::routines;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, types};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::{
    CARD_SUMMARY, CARD_TABLE, FAN_OUT_SHIFT, card_shift, elements_start, reference_shift, size_shift,
};

pub const REORDERS_STORES: bool = cfg!(not(target_arch = "x86_64"));

/// The integer type with a value's size in the heap.
pub fn stored_type(ty: BasicType) -> clif::Type {
    [types::I8, types::I16, types::I32, types::I64][size_shift(ty) as usize]
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub base: clif::Value,
    pub offset: u32,
}

impl Lowering<'_> {
    /// What a node that reads or writes one slot, or one raw address, names with its first operands.
    pub fn pointer(&mut self, node: &Node) -> Pointer {
        let base = self.value(node.args[0]);
        let (slot, beyond) = match node.op {
            Op::Load(field, _) | Op::Store(field, _) => (Slot::Field(field), 0),
            Op::LoadElement(ty, beyond) | Op::StoreElement(ty, beyond) => (Slot::Element(ty), beyond),
            Op::Believe(Belief::Holds(slot, _)) => (slot, 0),
            Op::RawLoad(..) | Op::RawStore(..) | Op::CompareAndSwap(_) | Op::FetchAndUpdate(..) => {
                let offset = self.value(node.args[1]);
                return Pointer { base: self.b.ins().iadd(base, offset), offset: 0 };
            }
            _ => unreachable!("only an access has a pointer"),
        };
        match slot {
            Slot::Field(field) => Pointer { base, offset: field.in_vm().offset.0 },
            Slot::Element(ty) => {
                let index = self.bits(node.args[1]);
                let bytes = self.b.ins().ishl_imm_u(index, i64::from(size_shift(ty)));
                Pointer {
                    base: self.b.ins().iadd(base, bytes),
                    offset: elements_start(ty) + (beyond << size_shift(ty)),
                }
            }
        }
    }

    pub fn address(&mut self, Pointer { base, offset }: Pointer) -> clif::Value {
        self.b.ins().iadd_imm_u(base, i64::from(offset))
    }

    pub fn load(&mut self, node: &Node, ty: BasicType, order: Order) -> clif::Value {
        let pointer = self.pointer(node);
        let heap = self.regions.heap;
        self.forget_own_store(pointer);
        let stored = match order {
            Order::Ordered | Order::Volatile => {
                let address = self.address(pointer);
                self.b.ins().atomic_load(stored_type(ty), heap, address)
            }
            Order::Plain | Order::Final if matches!(node.ty, Type::Float | Type::Double | Type::Vector(_)) => {
                return self.b.ins().load(machine_type(node.ty), heap, pointer.base, pointer.offset as i32);
            }
            Order::Plain | Order::Final => {
                self.b.ins().load(stored_type(ty), heap, pointer.base, pointer.offset as i32)
            }
        };
        self.loaded_form(ty, stored)
    }

    /// A plain load that shares its instruction with no other operation, so that a fault's handler can step over it.
    pub fn load_alone(&mut self, node: &Node, ty: BasicType) -> clif::Value {
        let pointer = self.pointer(node);
        let heap = self.regions.heap;
        self.forget_own_store(pointer);
        let base = pointer.base;
        let offset = pointer.offset as i32;
        let value = match ty {
            BasicType::Byte => self.b.ins().sload8(types::I32, heap, base, offset),
            BasicType::Short => self.b.ins().sload16(types::I32, heap, base, offset),
            BasicType::Char => self.b.ins().uload16(types::I32, heap, base, offset),
            BasicType::Boolean | BasicType::Reference => return self.load(node, ty, Order::Plain),
            _ => self.b.ins().load(machine_type(node.ty), heap, base, offset),
        };
        // Cranelift moves no load past an effect.
        self.b.ins().sequence_point();
        value
    }

    /// The value is the node's last operand.
    pub fn store(&mut self, node: &Node, ty: BasicType, order: Order) -> Option<clif::Value> {
        let pointer = self.pointer(node);
        let heap = self.regions.heap;
        let value = *node.args.last()?;
        if order == Order::Volatile || order == Order::Ordered && REORDERS_STORES {
            let address = self.address(pointer);
            let stored = self.stored_form(ty, value);
            if REORDERS_STORES {
                self.b.ins().atomic_store(heap, stored, address);
            } else {
                // Far quicker than a store and a fence.
                self.b.ins().atomic_rmw(stored_type(ty), heap, AtomicRmwOp::Xchg, address, stored);
            }
            return None;
        }
        if order == Order::Ordered {
            self.b.ins().sequence_point();
        }
        let is_as_stored = matches!(self.graph[value].ty, Type::Float | Type::Double | Type::Vector(_));
        let stored = if is_as_stored { self.value(value) } else { self.stored_form(ty, value) };
        self.b.ins().store(heap, stored, pointer.base, pointer.offset as i32);
        self.note_own_store(pointer, stored);
        None
    }

    pub fn copy_elements(&mut self, element: BasicType, args: &[Value]) -> Option<clif::Value> {
        let mut bytes = |count: Value| {
            let count = self.bits(count);
            self.b.ins().ishl_imm_u(count, i64::from(size_shift(element)))
        };
        let [at, start, size] = [args[1], args[3], args[4]].map(&mut bytes);
        let [to, from] = [(args[0], at), (args[2], start)].map(|(array, offset)| {
            let array = self.value(array);
            let base = self.b.ins().iadd(array, offset);
            self.address(Pointer { base, offset: elements_start(element) })
        });
        self.call_in_executable(routines::copier(element), &[to, from, size], Type::Void)
    }

    pub fn compare_and_swap(&mut self, node: &Node, ty: BasicType) -> clif::Value {
        let address = self.pointer(node).base;
        let [expected, new] = [2, 3].map(|index| self.stored_form(ty, node.args[index]));
        let found = self.b.ins().atomic_cas(self.regions.heap, address, expected, new);
        self.loaded_form(ty, found)
    }

    pub fn fetch_and_update(&mut self, node: &Node, ty: BasicType, update: Update) -> clif::Value {
        let op = match update {
            Update::Add => AtomicRmwOp::Add,
            Update::Swap => AtomicRmwOp::Xchg,
        };
        let address = self.pointer(node).base;
        let operand = self.stored_form(ty, node.args[2]);
        let found = self.b.ins().atomic_rmw(stored_type(ty), self.regions.heap, op, address, operand);
        self.loaded_form(ty, found)
    }

    pub fn fence(&mut self, fence: Fence) -> Option<clif::Value> {
        if fence == Fence::Full || REORDERS_STORES {
            self.b.ins().fence();
        }
        None
    }

    pub fn mark_card(&mut self, store: &Node) -> Option<clif::Value> {
        let pointer = self.pointer(store);
        let slot = self.address(pointer);
        let card = self.b.ins().ushr_imm_u(slot, i64::from(card_shift()));
        let fast = |this: &mut Self, slow| {
            let is_marked = this.b.ins().uload8(types::I32, this.regions.cards, card, CARD_TABLE as i32);
            this.unless(is_marked, slow, &[]);
            None
        };
        let slow = |this: &mut Self| {
            let mark = this.b.ins().iconst(types::I8, 1);
            this.b.ins().store(this.regions.cards, mark, card, CARD_TABLE as i32);
            let block = this.b.ins().ushr_imm_u(card, i64::from(FAN_OUT_SHIFT));
            this.b.ins().store(this.regions.cards, mark, block, CARD_SUMMARY as i32);
            None
        };
        self.with_slow_path(fast, slow)
    }

    pub fn loaded_form(&mut self, ty: BasicType, stored: clif::Value) -> clif::Value {
        match ty {
            BasicType::Boolean | BasicType::Char => self.b.ins().uextend(types::I32, stored),
            BasicType::Byte | BasicType::Short => self.b.ins().sextend(types::I32, stored),
            BasicType::Float | BasicType::Double => {
                self.b.ins().bitcast(machine_type(ty.into()), clif::MemFlagsData::new(), stored)
            }
            BasicType::Reference => {
                let wide = self.b.ins().uextend(types::I64, stored);
                self.b.ins().ishl_imm_u(wide, i64::from(reference_shift()))
            }
            _ => stored,
        }
    }

    pub fn stored_form(&mut self, ty: BasicType, value: Value) -> clif::Value {
        let mut value = self.value(value);
        match ty {
            BasicType::Float | BasicType::Double => {
                return self.b.ins().bitcast(stored_type(ty), clif::MemFlagsData::new(), value);
            }
            BasicType::Int | BasicType::Long => return value,
            BasicType::Reference => value = self.b.ins().ushr_imm_u(value, i64::from(reference_shift())),
            _ => {}
        }
        self.b.ins().ireduce(stored_type(ty), value)
    }
}
