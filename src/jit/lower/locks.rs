//! Taking and releasing monitors.

use super::function::Lowering;
use crate::jit::deoptimise::Mode;
use crate::jit::helpers;
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, types};
use rjit_runtime::model::layout::{LOCKED, PARKED};
use rjit_runtime::thread::{ThreadState, monitor};
use std::mem::offset_of;

impl Lowering<'_> {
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
