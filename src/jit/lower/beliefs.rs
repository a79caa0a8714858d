//! The tests of `--check-beliefs`.
//!
//! Another thread may change a plain field at any time, and a load that was removed is then right to miss that. So a
//! difference only counts if this frame is to blame: it notes the address of each store in a small table, and each load
//! wipes its address out. A final field has no such excuse.

use super::lowering::Lowering;
use super::memory::{Pointer, stored_type};
use crate::jit::beliefs::BROKEN_BELIEF;
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlot, StackSlotData, StackSlotKind, types};
use rjit_runtime::model::layout::ARRAY_LENGTH;

/// Each has an address, and the value that was stored there.
const ENTRIES: u32 = 8;
const ENTRY_SHIFT: u32 = 4;

pub fn table_of_stores(graph: &Graph, cfg: &Cfg, function: &mut clif::Function) -> Option<StackSlot> {
    let needs_it = |value: Value| matches!(graph[value].op, Op::Believe(Belief::Holds(_, Order::Plain)));
    let table = StackSlotData::new(StackSlotKind::ExplicitSlot, ENTRIES << ENTRY_SHIFT, 3);
    (graph.checks == Checks::Beliefs && graph.nodes_in(&cfg.order).any(needs_it))
        .then(|| function.create_sized_stack_slot(table))
}

impl Lowering<'_> {
    pub fn believe(&mut self, node: &Node, belief: Belief) -> Option<clif::Value> {
        let args = node.args.as_slice();
        let holds = match belief {
            Belief::Within(bound) => self.on(args, |this, [object]| this.instance_of(object, bound, OnNull::Passes)),
            Belief::NonZero => self.value(args[0]),
            Belief::Null => self.on(args, |this, [object]| this.b.ins().icmp_imm_u(IntCC::Equal, object, 0)),
            Belief::Range(low, high) => self.on(args, |this, [number]| {
                let is_above = this.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, number, i64::from(low));
                let is_below = this.b.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, number, i64::from(high));
                this.b.ins().band(is_above, is_below)
            }),
            Belief::Passes(test) => self.condition(Condition::new(test, args[0], args[1])),
            Belief::HasElements(more) => {
                let length = self.word_of(args[0], ARRAY_LENGTH);
                let index = self.bits(args[1]);
                let length = self.b.ins().uextend(types::I64, length);
                let last = self.b.ins().iadd_imm_u(index, i64::from(more));
                self.b.ins().icmp(IntCC::UnsignedLessThan, last, length)
            }
            Belief::Storable => self.on(args, |this, [array, object]| {
                this.unless_null(object, OnNull::Passes, |this| {
                    let array_class = this.class_of(array);
                    let class = this.class_of(object);
                    let component = this.component_of(array_class);
                    this.is_subtype(class, component)
                })
            }),
            Belief::Holds(slot, order) => self.holds(node, slot, order),
        };
        let number = self.out.tables.beliefs.len() as i64;
        self.out.tables.beliefs.push((node.position, belief));
        let test = |this: &mut Self, broken: clif::Block| {
            this.unless(holds, broken, &[]);
            None
        };
        self.with_slow_path(test, |this| {
            let operands = [this.word(number), this.bits(args[0]), this.bits(args[args.len() - 1])];
            this.call_preserving(&BROKEN_BELIEF, &operands);
            None
        })
    }

    fn holds(&mut self, node: &Node, slot: Slot, order: Order) -> clif::Value {
        let pointer = self.pointer(node);
        let address = self.address(pointer);
        let believed = self.stored_form(slot.ty(), node.args[node.args.len() - 1]);
        // An atomic load, which Cranelift does not forward either.
        let found = self.b.ins().atomic_load(stored_type(slot.ty()), self.regions.heap, address);
        let is_same = self.b.ins().icmp(IntCC::Equal, found, believed);
        let Some(entry) = self.entry_for(address).filter(|_| order != Order::Final) else { return is_same };
        let noted_address = self.b.ins().load(types::I64, self.regions.cards, entry, 0);
        let noted_value = self.b.ins().load(stored_type(slot.ty()), self.regions.cards, entry, 8);
        let is_elsewhere = self.b.ins().icmp(IntCC::NotEqual, noted_address, address);
        let is_another_value = self.b.ins().icmp(IntCC::NotEqual, noted_value, found);
        let is_not_ours = self.b.ins().bor(is_elsewhere, is_another_value);
        self.b.ins().bor(is_same, is_not_ours)
    }

    fn entry_for(&mut self, address: clif::Value) -> Option<clif::Value> {
        let table = self.b.ins().stack_addr(types::I64, self.own_stores?, 0);
        let word = self.b.ins().ushr_imm_u(address, 2);
        let index = self.b.ins().band_imm_u(word, i64::from(ENTRIES - 1));
        let offset = self.b.ins().ishl_imm_u(index, i64::from(ENTRY_SHIFT));
        Some(self.b.ins().iadd(table, offset))
    }

    /// `stored` is as the heap holds it.
    pub fn note_own_store(&mut self, pointer: Pointer, stored: clif::Value) {
        if self.own_stores.is_some() && !self.b.func.dfg.value_type(stored).is_vector() {
            let address = self.address(pointer);
            let entry = self.entry_for(address).expect("there is a table");
            self.b.ins().store(self.regions.cards, address, entry, 0);
            self.b.ins().store(self.regions.cards, stored, entry, 8);
        }
    }

    pub fn forget_own_store(&mut self, pointer: Pointer) {
        if self.own_stores.is_some() {
            let address = self.address(pointer);
            let nothing = self.word(0);
            let entry = self.entry_for(address).expect("there is a table");
            self.b.ins().store(self.regions.cards, nothing, entry, 0);
        }
    }
}
