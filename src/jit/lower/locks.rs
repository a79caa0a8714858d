//! Taking and releasing monitors.

use super::lowering::Lowering;
use crate::jit::exits::{CallResult, ExitMode};
use crate::jit::helpers;
use crate::jit::ir::*;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, types};
use rjit_runtime::model::layout::{LOCKED, PARKED};
use rjit_runtime::thread::{REPEATED, offsets};

impl Lowering<'_> {
    fn top_lock(&mut self) -> (clif::Value, clif::Value, clif::Value) {
        let top = self.thread_field(offsets::LOCK_TOP);
        let entry = self.b.ins().load(types::I64, self.regions.thread, top, -8);
        (top, entry, self.b.ins().band_imm_s(entry, !(REPEATED as i64)))
    }

    pub fn monitor_enter(&mut self, value: Value) -> Option<clif::Value> {
        let object = self.value(self.graph[value].args[0]);
        let fast = |this: &mut Self, slow| {
            let (top, _, locked) = this.top_lock();
            let end = this.thread_field(offsets::LOCK_END);
            let has_room = this.b.ins().icmp(IntCC::NotEqual, top, end);
            let is_new = this.b.ins().icmp(IntCC::NotEqual, locked, object);
            this.unless(has_room, slow, &[]);
            let push = this.new_block();
            let repeated = this.b.ins().iadd_imm_u(object, REPEATED as i64);
            this.unless(is_new, push, &[repeated]);
            let header = this.b.ins().load(types::I32, this.regions.heap, object, 0);
            let free = this.b.ins().band_imm_u(header, i64::from(!LOCKED));
            let taken = this.b.ins().iadd_imm_u(free, i64::from(LOCKED));
            let found = this.b.ins().atomic_cas(this.regions.heap, object, free, taken);
            let won = this.b.ins().icmp(IntCC::Equal, found, free);
            this.unless(won, slow, &[]);
            this.b.ins().jump(push, &[object.into()]);
            this.enter(push);
            let entry = this.b.append_block_param(push, types::I64);
            let next = this.b.ins().iadd_imm_u(top, 8);
            this.b.ins().store(this.regions.thread, entry, top, 0);
            this.set_thread_field(offsets::LOCK_TOP, next);
            None
        };
        self.with_slow_path(fast, |this| {
            let status = this.cold_safepoint(value, &helpers::MONITOR_ENTER, &[object]);
            let none = this.word(0);
            this.exit_after_call(value, ExitMode::AfterCall(CallResult::Void), status, [none, status]);
            None
        })
    }

    pub fn monitor_exit(&mut self, value: Value) -> Option<clif::Value> {
        let object = self.value(self.graph[value].args[0]);
        let (top, entry, locked) = self.top_lock();
        let in_order = self.b.ins().icmp(IntCC::Equal, locked, object);
        self.exit_unless(in_order, value, None);
        let below = self.b.ins().iadd_imm_s(top, -8);
        let done = self.new_block();
        self.set_thread_field(offsets::LOCK_TOP, below);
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
