//! Objects: fields, elements, type tests, allocation and locks.

use super::function::{Lowering, machine_type};
use crate::jit::deoptimise::Mode;
use crate::jit::helpers;
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, types};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::*;
use rjit_runtime::model::{Class, DISPLAY_SIZE, DispatchCache};
use rjit_runtime::thread::helper::Helper;
use rjit_runtime::thread::{ThreadState, monitor};
use std::mem::offset_of;

const REORDERS_STORES: bool = cfg!(not(target_arch = "x86_64"));
/// No object up to this size starts in the old space.
const ALWAYS_YOUNG: usize = 4096;

/// The integer type with a value's size in the heap.
fn stored_type(ty: BasicType) -> clif::Type {
    [types::I8, types::I16, types::I32, types::I64][size_shift(ty) as usize]
}

impl Lowering<'_> {
    pub fn access(&mut self, value: Value) -> Option<clif::Value> {
        let node = &self.graph[value];
        let (heap, metadata) = (self.regions.heap, self.regions.metadata);
        let first = node.args.first().map(|&arg| self.value(arg));
        let first = first.unwrap_or_else(|| self.word(0));
        Some(match node.op {
            Op::Register(register) => {
                self.b.ins().load(machine_type(node.ty), metadata, first, i32::from(register) * 8)
            }
            Op::CurrentThread => self.thread_field(offset_of!(ThreadState, object)),
            Op::ClassOf => self.b.ins().load(types::I32, heap, first, CLASS_OFFSET.0 as i32),
            Op::ArrayLength => self.b.ins().load(types::I32, heap, first, ARRAY_LENGTH.0 as i32),
            Op::Metadata(place) => self.class_field(first, place.ty, place.offset.0 as usize),
            Op::MirrorOf => {
                let root = self.class_field(first, BasicType::Int, offset_of!(Class, mirror));
                let root = self.b.ins().uextend(types::I64, root);
                self.b.ins().load(types::I64, metadata, root, 0)
            }
            Op::InstanceOf(class, for_null) => self.instance_of(first, class, for_null),
            Op::IsSubtype => {
                let of = self.value(node.args[1]);
                self.is_subtype(first, of)
            }
            Op::Selected(method) => {
                let id = self.method_id(method);
                self.probe(first, id, &helpers::SELECT_SLOWLY)
            }
            Op::Load(Place { ty, offset }, order) => self.load(ty, order, first, offset.0),
            Op::LoadElement(ty) => match (node.ty, self.element(ty, first, node.args[1], node.args.get(2))) {
                (Type::Vector(_), (base, offset)) => {
                    self.b.ins().load(machine_type(node.ty), heap, base, offset as i32)
                }
                (_, (base, offset)) => self.load(ty, Order::Plain, base, offset),
            },
            Op::Store(Place { ty, offset }, order) => {
                let (mut young, mut holds_zero) = (false, false);
                if let Some((object, written)) = &mut self.fresh {
                    young = *object == node.args[0];
                    holds_zero = young && !written.contains(&offset.0);
                    // Another value may name the fresh object too, so every store counts.
                    written.push(offset.0);
                }
                if !holds_zero || order != Order::Plain || self.graph[node.args[1]].op != Op::Const(0) {
                    self.store(ty, order, (first, offset.0), node.args[1], !young);
                }
                return None;
            }
            Op::StoreElement(ty) => {
                let (base, offset) = self.element(ty, first, node.args[1], node.args.get(3));
                if let Type::Vector(_) = self.graph[node.args[2]].ty {
                    let vector = self.value(node.args[2]);
                    self.b.ins().store(heap, vector, base, offset as i32);
                } else {
                    let young = self.fresh.as_ref().is_some_and(|(object, _)| *object == node.args[0]);
                    self.store(ty, Order::Plain, (base, offset), node.args[2], !young);
                }
                return None;
            }
            Op::Fence(full) => {
                if full || REORDERS_STORES {
                    self.b.ins().fence();
                }
                return None;
            }
            _ => return self.raw_access(node, first),
        })
    }

    fn raw_access(&mut self, node: &Node, base: clif::Value) -> Option<clif::Value> {
        let offset = self.value(node.args[1]);
        let address = self.b.ins().iadd(base, offset);
        self.fresh = None;
        let (ty, found) = match node.op {
            Op::RawLoad(ty, order) => return Some(self.load(ty, order, address, 0)),
            Op::RawStore(ty, order) => {
                self.store(ty, order, (address, 0), node.args[2], true);
                return None;
            }
            Op::CompareAndSwap(ty) => {
                let [expected, new] = [2, 3].map(|index| self.stored_form(ty, node.args[index]));
                (ty, self.b.ins().atomic_cas(self.regions.heap, address, expected, new))
            }
            Op::FetchAndUpdate(ty, adds) => {
                let (op, operand) =
                    (if adds { AtomicRmwOp::Add } else { AtomicRmwOp::Xchg }, self.stored_form(ty, node.args[2]));
                (ty, self.b.ins().atomic_rmw(stored_type(ty), self.regions.heap, op, address, operand))
            }
            _ => unreachable!("the passes leave no such node in a block"),
        };
        if ty == BasicType::Reference {
            self.mark_card(address, 0);
        }
        Some(self.loaded_form(ty, found))
    }

    fn element(
        &mut self,
        ty: BasicType,
        array: clif::Value,
        index: Value,
        beyond: Option<&Value>,
    ) -> (clif::Value, u32) {
        let beyond = beyond.and_then(|&elements| self.graph.integer(elements)).unwrap_or(0) as u32;
        let index = self.bits(index);
        let bytes = self.b.ins().ishl_imm_u(index, i64::from(size_shift(ty)));
        (self.b.ins().iadd(array, bytes), elements_start(ty) + (beyond << size_shift(ty)))
    }

    fn loaded_form(&mut self, ty: BasicType, stored: clif::Value) -> clif::Value {
        match ty {
            BasicType::Boolean | BasicType::Char => self.b.ins().uextend(types::I32, stored),
            BasicType::Byte | BasicType::Short => self.b.ins().sextend(types::I32, stored),
            BasicType::Float | BasicType::Double => {
                self.b.ins().bitcast(machine_type(ty.into()), clif::MemFlagsData::new(), stored)
            }
            BasicType::Reference => {
                let wide = self.b.ins().uextend(types::I64, stored);
                self.b.ins().ishl_imm_u(wide, i64::from(REFERENCE_SHIFT))
            }
            _ => stored,
        }
    }

    fn stored_form(&mut self, ty: BasicType, value: Value) -> clif::Value {
        let mut value = self.value(value);
        match ty {
            BasicType::Float | BasicType::Double => {
                return self.b.ins().bitcast(stored_type(ty), clif::MemFlagsData::new(), value);
            }
            BasicType::Int | BasicType::Long => return value,
            BasicType::Reference => value = self.b.ins().ushr_imm_u(value, i64::from(REFERENCE_SHIFT)),
            _ => {}
        }
        self.b.ins().ireduce(stored_type(ty), value)
    }

    fn load(&mut self, ty: BasicType, order: Order, base: clif::Value, offset: u32) -> clif::Value {
        let stored = match (order, ty) {
            (Order::Ordered | Order::Volatile, _) => {
                let address = self.b.ins().iadd_imm_u(base, i64::from(offset));
                self.b.ins().atomic_load(stored_type(ty), self.regions.heap, address)
            }
            (_, BasicType::Float | BasicType::Double) => {
                return self.b.ins().load(machine_type(ty.into()), self.regions.heap, base, offset as i32);
            }
            _ => self.b.ins().load(stored_type(ty), self.regions.heap, base, offset as i32),
        };
        self.loaded_form(ty, stored)
    }

    fn store(
        &mut self,
        ty: BasicType,
        order: Order,
        (base, offset): (clif::Value, u32),
        value: Value,
        may_be_old: bool,
    ) {
        if order == Order::Volatile || order == Order::Ordered && REORDERS_STORES {
            let (address, stored) = (self.b.ins().iadd_imm_u(base, i64::from(offset)), self.stored_form(ty, value));
            if REORDERS_STORES {
                self.b.ins().atomic_store(self.regions.heap, stored, address);
                if order == Order::Volatile {
                    self.b.ins().fence();
                }
            } else {
                // Far quicker than a store and a fence.
                self.b.ins().atomic_rmw(stored_type(ty), self.regions.heap, AtomicRmwOp::Xchg, address, stored);
            }
        } else {
            if order == Order::Ordered {
                self.b.ins().sequence_point();
            }
            let stored = if matches!(ty, BasicType::Float | BasicType::Double) {
                self.value(value)
            } else {
                self.stored_form(ty, value)
            };
            self.b.ins().store(self.regions.heap, stored, base, offset as i32);
        }
        if ty == BasicType::Reference && may_be_old && self.graph.integer(value).is_none() {
            self.mark_card(base, offset);
        }
    }

    fn mark_card(&mut self, base: clif::Value, offset: u32) {
        let slot = self.b.ins().iadd_imm_u(base, i64::from(offset));
        let (card, mark) = (self.b.ins().ushr_imm_u(slot, i64::from(CARD_SHIFT)), self.b.ins().iconst(types::I8, 1));
        self.b.ins().store(self.regions.cards, mark, card, CARD_TABLE as i32);
    }

    fn class_field(&mut self, class: clif::Value, ty: BasicType, offset: usize) -> clif::Value {
        let class = self.b.ins().uextend(types::I64, class);
        let stored = self.b.ins().load(stored_type(ty), self.regions.metadata, class, offset as i32);
        self.loaded_form(ty, stored)
    }

    /// Looks `key` up in the class's dispatch cache. On a miss, `helper` takes the class and the key.
    fn probe(&mut self, class: clif::Value, key: u32, helper: &'static Helper) -> clif::Value {
        let fast = |this: &mut Self, slow| {
            // The two halves are read at once, since another thread may replace the table.
            let word = this.class_field(class, BasicType::Long, offset_of!(Class, dispatch));
            let (table, mask) = (this.b.ins().band_imm_u(word, 0xffff_ffff), this.b.ins().ushr_imm_u(word, 32));
            let index = this.b.ins().band_imm_u(mask, i64::from(DispatchCache::hash(key)));
            let offset = this.b.ins().ishl_imm_u(index, 3);
            let address = this.b.ins().iadd(table, offset);
            let entry = this.b.ins().load(types::I64, this.regions.metadata, address, 0);
            let (found, answer) = (this.b.ins().ireduce(types::I32, entry), this.b.ins().ushr_imm_u(entry, 32));
            let hit = this.b.ins().icmp_imm_u(IntCC::Equal, found, i64::from(key));
            this.unless(hit, slow, &[]);
            Some(this.b.ins().ireduce(types::I32, answer))
        };
        let slow = |this: &mut Self| {
            let key = this.int(key);
            Some(this.ask(helper, [class, key]))
        };
        self.with_slow_path(fast, slow).unwrap_or(class)
    }

    /// Calls a cold helper that reaches no safepoint, from two ids to an `int`.
    fn ask(&mut self, helper: &'static Helper, ids: [clif::Value; 2]) -> clif::Value {
        let operands = ids.map(|id| self.b.ins().uextend(types::I64, id));
        self.call_preserving(helper, &operands);
        let answer = self.thread_field(offset_of!(ThreadState, cold_value));
        self.decode(answer, Type::Int)
    }

    fn instance_of(&mut self, object: clif::Value, of: &'static Class, for_null: Option<bool>) -> clif::Value {
        let id = self.class_id(of);
        let join = for_null.map(|answer| {
            let (join, answer) = (self.new_block(false), self.int(answer.into()));
            self.unless(object, join, &[answer]);
            join
        });
        let class = self.b.ins().load(types::I32, self.regions.heap, object, CLASS_OFFSET.0 as i32);
        let answer = match usize::from(of.depth) {
            DISPLAY_SIZE if !of.is_final() => self.probe(class, id, &helpers::IS_SUBTYPE),
            depth => {
                let ancestor = if of.is_final() {
                    class
                } else {
                    self.class_field(class, BasicType::Int, offset_of!(Class, display) + 4 * depth)
                };
                let same = self.b.ins().icmp_imm_u(IntCC::Equal, ancestor, i64::from(id));
                self.b.ins().uextend(types::I32, same)
            }
        };
        let Some(join) = join else { return answer };
        self.b.ins().jump(join, &[answer.into()]);
        self.enter(join);
        self.b.append_block_param(join, types::I32)
    }

    fn is_subtype(&mut self, class: clif::Value, of: clif::Value) -> clif::Value {
        let fast = |this: &mut Self, slow| {
            let depth = this.class_field(of, BasicType::Boolean, offset_of!(Class, depth));
            let in_display = this.b.ins().icmp_imm_u(IntCC::NotEqual, depth, DISPLAY_SIZE as i64);
            this.unless(in_display, slow, &[]);
            let offset = this.b.ins().ishl_imm_u(depth, 2);
            let entry = this.b.ins().iadd(class, offset);
            let ancestor = this.class_field(entry, BasicType::Int, offset_of!(Class, display));
            let same = this.b.ins().icmp(IntCC::Equal, ancestor, of);
            Some(this.b.ins().uextend(types::I32, same))
        };
        let slow = |this: &mut Self| this.call_routine(&helpers::SUBTYPE, &[class, of], Type::Int);
        self.with_slow_path(fast, slow).unwrap_or(class)
    }

    pub fn allocate(&mut self, value: Value) -> clif::Value {
        let node = &self.graph[value];
        let (Op::New(class) | Op::NewArray(class)) = node.op else { unreachable!("only allocations come here") };
        let (id, length) = (self.class_id(class), node.args.first().map(|&length| self.bits(length)));
        let fast = |this: &mut Self, slow| {
            let size = match length {
                None => this.word(class.instance_size.into()),
                Some(length) => {
                    let bytes = this.b.ins().ishl_imm_u(length, i64::from(class.element_shift));
                    let padded = this.b.ins().iadd_imm_u(bytes, i64::from(class.instance_size) + 7);
                    this.b.ins().band_imm_s(padded, -8)
                }
            };
            let [object, end] = [offset_of!(ThreadState, buffer_top), offset_of!(ThreadState, buffer_end)]
                .map(|field| this.thread_field(field));
            let top = this.b.ins().iadd(object, size);
            let fits = this.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end);
            this.unless(fits, slow, &[]);
            this.set_thread_field(offset_of!(ThreadState, buffer_top), top);
            let id = this.int(id);
            this.b.ins().store(this.regions.heap, id, object, CLASS_OFFSET.0 as i32);
            length
                .inspect(|&length| _ = this.b.ins().istore32(this.regions.heap, length, object, ARRAY_LENGTH.0 as i32));
            if REORDERS_STORES {
                this.b.ins().fence();
            }
            Some(object)
        };
        let slow = |this: &mut Self| {
            let operands: Vec<_> = [this.word(id.into())].into_iter().chain(length).collect();
            let status = this.cold_safepoint(
                value,
                if length.is_some() { &helpers::NEW_ARRAY } else { &helpers::NEW },
                &operands,
            );
            let object = this.thread_field(offset_of!(ThreadState, cold_value));
            let (made, valid) =
                (this.b.ins().icmp_imm_u(IntCC::NotEqual, object, 0), this.b.ins().icmp_imm_u(IntCC::Equal, status, 0));
            let fine = this.b.ins().band(made, valid);
            this.exit_unless(fine, value, None);
            Some(object)
        };
        let object = self.with_slow_path(fast, slow).expect("both paths give the object");
        let size = node.args.first().map_or(Some(class.instance_size as usize), |&length| {
            Some(class.array_size(self.graph.integer(length)? as u32 as usize))
        });
        self.fresh = size.filter(|&size| size <= ALWAYS_YOUNG).map(|_| (value, Vec::new()));
        object
    }

    fn top_lock(&mut self) -> (clif::Value, clif::Value, clif::Value) {
        let top = self.thread_field(offset_of!(ThreadState, lock_top));
        let entry = self.b.ins().load(types::I64, self.regions.thread, top, -8);
        (top, entry, self.b.ins().band_imm_s(entry, !(monitor::REPEATED as i64)))
    }

    pub fn monitor_enter(&mut self, value: Value) -> Option<clif::Value> {
        let object = self.value(self.graph[value].args[0]);
        let fast = |this: &mut Self, slow| {
            let ((top, _, locked), end) = (this.top_lock(), this.thread_field(offset_of!(ThreadState, lock_end)));
            let (has_room, is_new) =
                (this.b.ins().icmp(IntCC::NotEqual, top, end), this.b.ins().icmp(IntCC::NotEqual, locked, object));
            this.unless(has_room, slow, &[]);
            let (push, repeated) = (this.new_block(false), this.b.ins().iadd_imm_u(object, monitor::REPEATED as i64));
            this.unless(is_new, push, &[repeated]);
            let header = this.b.ins().load(types::I32, this.regions.heap, object, 0);
            let free = this.b.ins().band_imm_u(header, i64::from(!LOCKED));
            let taken = this.b.ins().iadd_imm_u(free, i64::from(LOCKED));
            let found = this.b.ins().atomic_cas(this.regions.heap, object, free, taken);
            let won = this.b.ins().icmp(IntCC::Equal, found, free);
            this.unless(won, slow, &[]);
            this.b.ins().jump(push, &[object.into()]);
            this.enter(push);
            let (entry, next) = (this.b.append_block_param(push, types::I64), this.b.ins().iadd_imm_u(top, 8));
            this.b.ins().store(this.regions.thread, entry, top, 0);
            this.set_thread_field(offset_of!(ThreadState, lock_top), next);
            None
        };
        self.with_slow_path(fast, |this| {
            let (status, none) = (this.cold_safepoint(value, &helpers::MONITOR_ENTER, &[object]), this.word(0));
            this.exit_after_call(value, Mode::AfterCall(None), status, [none, status]);
            None
        })
    }

    pub fn monitor_exit(&mut self, value: Value) -> Option<clif::Value> {
        let (object, (top, entry, locked)) = (self.value(self.graph[value].args[0]), self.top_lock());
        let in_order = self.b.ins().icmp(IntCC::Equal, locked, object);
        self.exit_unless(in_order, value, None);
        let (below, done) = (self.b.ins().iadd_imm_s(top, -8), self.new_block(false));
        self.set_thread_field(offset_of!(ThreadState, lock_top), below);
        let is_last = self.b.ins().icmp(IntCC::Equal, entry, object);
        self.unless(is_last, done, &[]);
        let fast = |this: &mut Self, slow| {
            let unlock = this.int(LOCKED.wrapping_neg());
            let header = this.b.ins().atomic_rmw(types::I32, this.regions.heap, AtomicRmwOp::Add, object, unlock);
            let parked = this.b.ins().band_imm_u(header, i64::from(PARKED));
            let alone = this.b.ins().icmp_imm_u(IntCC::Equal, parked, 0);
            this.unless(alone, slow, &[]);
            None
        };
        self.with_slow_path(fast, |this| {
            this.call_preserving(&helpers::WAKE_NEXT, &[object]);
            None
        });
        self.b.ins().jump(done, &[]);
        self.enter(done);
        None
    }
}
