//! What code reads of classes: type tests and method selection.

use super::lowering::{Lowering, Symbol};
use super::memory::stored_type;
use crate::jit::helpers;
use crate::jit::ir::*;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::CLASS_OFFSET;
use rjit_runtime::model::{Class, DISPLAY_SIZE, DispatchCache, known};
use rjit_runtime::thread::helper::Helper;
use rjit_runtime::thread::offsets;
use std::mem::offset_of;

impl Lowering<'_> {
    pub fn class_of(&mut self, object: clif::Value) -> clif::Value {
        self.b.ins().load(types::I32, self.regions.heap, object, CLASS_OFFSET.0 as i32)
    }

    /// A reference to a class reads as its id.
    pub fn component_of(&mut self, class: clif::Value) -> clif::Value {
        self.class_field(class, BasicType::Int, offset_of!(Class, component))
    }

    pub fn mirror_of(&mut self, class: clif::Value) -> clif::Value {
        let root = self.class_field(class, BasicType::Int, offset_of!(Class, mirror));
        let root = self.b.ins().uextend(types::I64, root);
        self.b.ins().load(types::I64, self.regions.metadata, root, 0)
    }

    pub fn class_field(&mut self, class: clif::Value, ty: BasicType, offset: usize) -> clif::Value {
        let class = self.b.ins().uextend(types::I64, class);
        let stored = self.b.ins().load(stored_type(ty), self.regions.metadata, class, offset as i32);
        self.loaded_form(ty, stored)
    }

    /// Looks `key` up in the class's dispatch cache. On a miss, `helper` takes the class and the key.
    pub fn probe(&mut self, class: clif::Value, key: u32, helper: &'static Helper) -> clif::Value {
        let fast = |this: &mut Self, slow| {
            // The two halves are read at once, since another thread may replace the table.
            let word = this.class_field(class, BasicType::Long, offset_of!(Class, dispatch));
            let table = this.b.ins().band_imm_u(word, 0xffff_ffff);
            let mask = this.b.ins().ushr_imm_u(word, 32);
            let index = this.b.ins().band_imm_u(mask, i64::from(DispatchCache::hash(key)));
            let offset = this.b.ins().ishl_imm_u(index, 3);
            let address = this.b.ins().iadd(table, offset);
            let entry = this.b.ins().load(types::I64, this.regions.metadata, address, 0);
            let found = this.b.ins().ireduce(types::I32, entry);
            let answer = this.b.ins().ushr_imm_u(entry, 32);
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

    /// A cache is written once, so that a call with many receivers does not keep writing next to code. Threads that race to
    /// fill it each store a whole, true pair.
    pub fn select_by_cache(&mut self, class: clif::Value, method: u32) -> clif::Value {
        let name = self.name_of(Symbol::InlineCache(self.out.inline_caches));
        self.out.inline_caches += 1;
        let symbol = clif::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let symbol = self.b.create_global_value(symbol);
        let cache = self.b.ins().symbol_value(types::I64, symbol);
        let entry = self.b.ins().load(types::I64, self.regions.metadata, cache, 0);
        let [miss, join] = [self.new_block(), self.new_block()];
        let selected = self.b.append_block_param(join, types::I32);

        let known_class = self.b.ins().ireduce(types::I32, entry);
        let hits = self.b.ins().icmp(IntCC::Equal, known_class, class);
        self.unless(hits, miss, &[]);
        let known_method = self.b.ins().ushr_imm_u(entry, 32);
        let known_method = self.b.ins().ireduce(types::I32, known_method);
        self.b.ins().jump(join, &[known_method.into()]);

        self.enter(miss);
        let found = self.probe(class, method, &helpers::SELECT_SLOWLY);
        let fill = self.new_cold_block();
        self.b.ins().brif(entry, join, &[found.into()], fill, &[]);

        self.enter(fill);
        let [low, high] = [class, found].map(|id| self.b.ins().uextend(types::I64, id));
        let high = self.b.ins().ishl_imm_u(high, 32);
        let pair = self.b.ins().bor(low, high);
        self.b.ins().store(self.regions.metadata, pair, cache, 0);
        self.b.ins().jump(join, &[found.into()]);

        self.enter(join);
        selected
    }

    /// Calls a cold helper that reaches no safepoint, from two ids to an `int`.
    fn ask(&mut self, helper: &'static Helper, ids: [clif::Value; 2]) -> clif::Value {
        let operands = ids.map(|id| self.b.ins().uextend(types::I64, id));
        self.call_preserving(helper, &operands);
        let answer = self.thread_field(offsets::COLD_VALUE);
        self.decode(answer, Type::Int)
    }

    pub fn instance_of(&mut self, object: clif::Value, bound: Bound, on_null: OnNull) -> clif::Value {
        self.unless_null(object, on_null, |this| {
            let class = this.class_of(object);
            this.is_within(class, bound)
        })
    }

    /// Gives what `test` does, or for null 0 or 1.
    pub fn unless_null(
        &mut self,
        object: clif::Value,
        on_null: OnNull,
        test: impl FnOnce(&mut Self) -> clif::Value,
    ) -> clif::Value {
        if on_null == OnNull::Excluded {
            return test(self);
        }
        let join = self.new_block();
        let for_null = self.int((on_null == OnNull::Passes).into());
        self.unless(object, join, &[for_null]);
        let answer = test(self);
        self.b.ins().jump(join, &[answer.into()]);
        self.enter(join);
        self.b.append_block_param(join, types::I32)
    }

    fn is_within(&mut self, class: clif::Value, bound: Bound) -> clif::Value {
        let holds = match bound {
            Bound::Exact(of) => self.is_class(class, of.in_vm()),
            Bound::Subtype(of) if usize::from(of.in_vm().depth) == DISPLAY_SIZE => {
                let id = self.class_id(of.in_vm());
                return self.probe(class, id, &helpers::IS_SUBTYPE);
            }
            Bound::Subtype(of) => {
                let entry = offset_of!(Class, display) + 4 * usize::from(of.in_vm().depth);
                let ancestor = self.class_field(class, BasicType::Int, entry);
                self.is_class(ancestor, of.in_vm())
            }
            Bound::Array => {
                let component = self.component_of(class);
                self.b.ins().icmp_imm_u(IntCC::NotEqual, component, 0)
            }
            Bound::Bytes => {
                let [bytes, booleans] =
                    [BasicType::Byte, BasicType::Boolean].map(|ty| self.is_class(class, known::array_class(ty)));
                self.b.ins().bor(bytes, booleans)
            }
        };
        self.b.ins().uextend(types::I32, holds)
    }

    fn is_class(&mut self, id: clif::Value, class: &'static Class) -> clif::Value {
        let wanted = self.class_id(class);
        self.b.ins().icmp_imm_u(IntCC::Equal, id, i64::from(wanted))
    }

    pub fn is_subtype(&mut self, class: clif::Value, of: clif::Value) -> clif::Value {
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
        let slow = |this: &mut Self| {
            this.call_in_executable(helpers::is_subtype as *const () as usize, &[class, of], Type::Int)
        };
        self.with_slow_path(fast, slow).unwrap_or(class)
    }
}
