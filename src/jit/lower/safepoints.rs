//! Polls, and what the stack walker must be told at each safepoint.

use super::liveness::Home;
use super::lowering::{CallRecord, Lowering};
use crate::jit::exits::{Area, intern};
use crate::jit::ir::*;
use crate::jit::sampling;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use rjit_runtime::arch::Outcome;
use rjit_runtime::model::Regime;
use rjit_runtime::model::frame_maps::{NO_SCOPE, Scope};
use rjit_runtime::thread::helper::Helper;
use rjit_runtime::thread::offsets;

impl Lowering<'_> {
    pub fn scope(&mut self, state: Option<StateId>) -> u32 {
        let parts = state.into_iter().flat_map(|state| &self.graph[state].fields).map(|field| field.part);
        let locks: Vec<u8> =
            parts.filter_map(|part| if let Part::Lock(depth) = part { Some(depth) } else { None }).collect();
        self.scope_with(state, &locks)
    }

    /// `locks` are the depths of the frames that hold elided locks.
    fn scope_with(&mut self, state: Option<StateId>, locks: &[u8]) -> u32 {
        let Some(id) = state else { return NO_SCOPE };
        if let Some(&scope) = self.scopes.get(&id).filter(|_| locks.is_empty()) {
            return scope;
        }
        let State { position, caller, .. } = self.graph[id];
        let caller = self.scope_with(caller, locks);
        let is_own = |&&depth: &&u8| usize::from(depth) + 1 == self.graph.frames(id).count();
        let elided_locks = locks.iter().filter(is_own).count() as u8;
        let body = intern(&mut self.out.tables.bodies, position.body.in_vm());
        self.out.scopes.push(Scope { body, pc: position.pc, caller, elided_locks });
        let scope = self.out.scopes.len() as u32 - 1;
        if locks.is_empty() {
            self.scopes.insert(id, scope);
        }
        scope
    }

    /// Saves the references that are live across `safepoint`, lets `call` be made, and takes up their new addresses.
    pub fn around_safepoint<T>(&mut self, safepoint: Value, call: impl FnOnce(&mut Self, CallRecord) -> T) -> T {
        let mut references = Vec::new();
        let mut saved = Vec::new();
        for value in self.liveness.across.remove(&safepoint).unwrap_or_default() {
            if let Home::Frame(word) = self.liveness.homes[value] {
                references.push((Area::Homes, word));
            } else {
                let word = saved.len() as u32;
                let current = self.value(value);
                self.save(Area::Scratch, word, current);
                references.push((Area::Scratch, word));
                saved.push(value);
            }
        }
        self.scratch_words = self.scratch_words.max(saved.len() as u32);
        let state = self.graph[safepoint].state;
        let scope = self.scope(state);
        let is_debuggable = self.settings.regime.contains(Regime::DEBUGGING);
        let view = state.filter(|_| is_debuggable).map(|state| self.describe_view(state, &saved));
        let result = call(self, CallRecord { scope, references, view });
        for (word, value) in saved.into_iter().enumerate() {
            let moved = self.saved(Area::Scratch, word as u32);
            self.define(value, moved);
        }
        result
    }

    /// Gives the helper's status.
    pub fn cold_safepoint(
        &mut self,
        safepoint: Value,
        helper: &'static Helper,
        operands: &[clif::Value],
    ) -> clif::Value {
        self.around_safepoint(safepoint, |this, record| this.call_preserving_with(helper, operands, Some(record)));
        self.thread_field(offsets::COLD_STATUS)
    }

    pub fn poll(&mut self, value: Value) -> Option<clif::Value> {
        let fast = |this: &mut Self, slow| {
            let limit = this.thread_field(offsets::STACK_LIMIT);
            let fine = this.b.ins().icmp_imm_s(IntCC::NotEqual, limit, -1);
            this.unless(fine, slow, &[]);
            None
        };
        self.with_slow_path(fast, |this| {
            let status = this.cold_safepoint(value, &sampling::POLL, &[]);
            let valid = this.is_clear(status, Outcome::INVALIDATED);
            this.exit_unless(valid, value, None);
            None
        })
    }
}
