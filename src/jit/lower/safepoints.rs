//! Calls, polls, guards and exits: all that the stack walker and the deoptimiser must be told about.

use super::function::{CallRecord, HOMES, Lowering, SCRATCH, java_signature, machine_type};
use super::liveness::Home;
use crate::jit::deoptimise::{self, Exit, ExitField, ExitFrame, Location, Mode, intern};
use crate::jit::helpers;
use crate::jit::ir::*;
use crate::jit::passes::Invalidation;
use crate::jit::vm::{Reason, Site};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, SourceLoc, types};
use cranelift_codegen::isa::CallConv;
use rjit_runtime::arch::Outcome;
use rjit_runtime::model::Method;
use rjit_runtime::model::compiled::{NO_SCOPE, Scope};
use rjit_runtime::thread::ThreadState;
use rjit_runtime::thread::helper::{self, Helper};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// Under `--fail-guards`, one guard in two to this power fails.
const FAILURE_BITS: i64 = 7;

impl Lowering<'_> {
    pub fn guard(&mut self, guard: Value, test: Test, reason: Reason) -> Option<clif::Value> {
        let Node { ref args, position, .. } = self.graph[guard];
        let holds = self.condition(Condition::new(test, args[0], args[1]));
        self.exit_unless(holds, guard, Some(Site { position, reason }));
        if self.settings.fail_guards {
            let spared = self.draw_lot();
            self.exit_unless(spared, guard, None);
        }
        None
    }

    pub fn call_java(&mut self, call: Value, unwind: Unwind) -> clif::Value {
        let args: Vec<_> = self.graph[call].args.iter().map(|&arg| self.bits(arg)).collect();
        let entry = self.b.ins().load(types::I64, self.regions.metadata, args[0], offset_of!(Method, entry) as i32);
        self.call(call, unwind, entry, &args)
    }

    pub fn call_helper(&mut self, call: Value, helper: &'static Helper, unwind: Unwind) -> clif::Value {
        let mut args = vec![self.helper(helper)];
        args.extend(self.graph[call].args.iter().map(|&arg| self.bits(arg)));
        let stub = self.in_executable(helper::stub_address());
        self.call(call, unwind, stub, &args)
    }

    /// The function ignores its `JNIEnv` and class, and they take no register that a `double` would.
    pub fn call_math(&mut self, node: &Node, method: &'static Method) -> Option<clif::Value> {
        let (args, id) = (self.values_of(&node.args), self.method_id(method));
        let id = self.word(id.into());
        let function = self.b.ins().load(types::I64, self.regions.metadata, id, offset_of!(Method, native_code) as i32);
        self.call_c(function, &args, node.ty)
    }

    pub fn take_exception(&mut self) -> clif::Value {
        let (exception, none) = (self.thread_field(offset_of!(ThreadState, exception)), self.word(0));
        self.set_thread_field(offset_of!(ThreadState, exception), none);
        exception
    }

    /// Steps a linear congruential generator, and gives zero now and then.
    fn draw_lot(&mut self) -> clif::Value {
        let address = self.word(super::RANDOM.as_ptr() as i64);
        let seed = self.b.ins().load(types::I32, self.regions.cards, address, 0);
        let product = self.b.ins().imul_imm_u(seed, 1_664_525);
        let next = self.b.ins().iadd_imm_u(product, 1_013_904_223);
        self.b.ins().store(self.regions.cards, next, address, 0);
        self.b.ins().ushr_imm_u(next, 32 - FAILURE_BITS)
    }

    fn call_address(
        &mut self,
        signature: clif::Signature,
        target: clif::Value,
        args: &[clif::Value],
        record: Option<CallRecord>,
    ) -> clif::Inst {
        let signature = *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()));
        if let Some(record) = record {
            self.b.set_srcloc(SourceLoc::new(self.out.calls.len() as u32));
            self.out.calls.push(record);
        }
        let call = self.b.ins().call_indirect(signature, target, args);
        self.b.set_srcloc(SourceLoc::default());
        call
    }

    /// The executable lies elsewhere in each run, so the code holds only distances within it.
    fn in_executable(&mut self, address: usize) -> clif::Value {
        let stub = self.thread_field(offset_of!(ThreadState, stub));
        self.b.ins().iadd_imm_s(stub, address.wrapping_sub(helper::stub_address()) as i64)
    }

    fn helper(&mut self, helper: &'static Helper) -> clif::Value {
        self.in_executable(std::ptr::from_ref(helper).addr())
    }

    pub fn call_in_executable(&mut self, address: usize, args: &[clif::Value], result: Type) -> Option<clif::Value> {
        let function = self.in_executable(address);
        self.call_c(function, args, result)
    }

    fn call_c(&mut self, target: clif::Value, args: &[clif::Value], result: Type) -> Option<clif::Value> {
        let params = args.iter().map(|&arg| AbiParam::new(self.b.func.dfg.value_type(arg))).collect();
        let signature = clif::Signature {
            params,
            returns: vec![AbiParam::new(machine_type(result))],
            call_conv: self.settings.isa.default_call_conv(),
        };
        let call = self.call_address(signature, target, args, None);
        self.b.inst_results(call).first().copied()
    }

    fn call_preserving_with(&mut self, helper: &'static Helper, operands: &[clif::Value], record: Option<CallRecord>) {
        let args = [&[self.helper(helper)], operands].concat();
        let signature = clif::Signature {
            params: vec![AbiParam::new(types::I64); args.len()],
            returns: Vec::new(),
            call_conv: CallConv::PreserveAll,
        };
        let stub = self.in_executable(helper::preserving_stub_address());
        self.call_address(signature, stub, &args, record);
    }

    /// For a helper that reaches no safepoint.
    pub fn call_preserving(&mut self, helper: &'static Helper, operands: &[clif::Value]) {
        self.call_preserving_with(helper, operands, None);
    }

    fn scope(&mut self, state: Option<StateId>) -> u32 {
        let Some(id) = state else { return NO_SCOPE };
        if let Some(&scope) = self.scopes.get(&id) {
            return scope;
        }
        let State { position, caller, .. } = self.graph[id];
        let caller = self.scope(caller);
        self.out.scopes.push(Scope { body: position.body.in_vm(), pc: position.pc, caller });
        *self.scopes.entry(id).or_insert(self.out.scopes.len() as u32 - 1)
    }

    /// Saves the references that are live across `safepoint`, lets `call` be made, and takes up their new addresses.
    fn around_safepoint<T>(&mut self, safepoint: Value, call: impl FnOnce(&mut Self, CallRecord) -> T) -> T {
        let (mut references, mut saved) = (Vec::new(), Vec::new());
        for value in self.liveness.across.remove(&safepoint).unwrap_or_default() {
            if let Home::Frame(word) = self.liveness.homes[value.index()] {
                references.push((HOMES, word));
            } else {
                let (word, current) = (saved.len() as u32, self.value(value));
                self.save(SCRATCH, word, current);
                references.push((SCRATCH, word));
                saved.push(value);
            }
        }
        self.scratch_words = self.scratch_words.max(saved.len() as u32);
        let scope = self.scope(self.graph[safepoint].state);
        let result = call(self, CallRecord { scope, references });
        for (word, value) in saved.into_iter().enumerate() {
            let moved = self.saved(SCRATCH, word as u32);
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
        self.thread_field(offset_of!(ThreadState, cold_status))
    }

    fn is_clear(&mut self, status: clif::Value, bit: u64) -> clif::Value {
        let set = self.b.ins().band_imm_u(status, bit as i64);
        self.b.ins().icmp_imm_u(IntCC::Equal, set, 0)
    }

    fn propagate_unless(&mut self, fine: clif::Value) {
        let target = self.propagate.unwrap_or_else(|| self.new_block(true));
        self.propagate = Some(target);
        self.unless(fine, target, &[]);
    }

    pub fn poll(&mut self, value: Value) -> Option<clif::Value> {
        let is_entry = self.graph[value].op == Op::CheckStack;
        let fast = |this: &mut Self, slow| {
            let limit = this.thread_field(offset_of!(ThreadState, stack_limit));
            let fine = if is_entry {
                let pointer = this.b.ins().get_stack_pointer(types::I64);
                this.b.ins().icmp(IntCC::UnsignedGreaterThan, pointer, limit)
            } else {
                this.b.ins().icmp_imm_s(IntCC::NotEqual, limit, -1)
            };
            this.unless(fine, slow, &[]);
            None
        };
        self.with_slow_path(fast, |this| {
            let status = this.cold_safepoint(value, if is_entry { &helpers::CHECK_STACK } else { &helpers::POLL }, &[]);
            if is_entry {
                let has_room = this.is_clear(status, Outcome::THREW);
                this.propagate_unless(has_room);
            }
            if this.settings.invalidation == Invalidation::Possible {
                let valid = this.is_clear(status, Outcome::INVALIDATED);
                this.exit_unless(valid, value, None);
            }
            None
        })
    }

    fn call(&mut self, value: Value, unwind: Unwind, target: clif::Value, args: &[clif::Value]) -> clif::Value {
        let (signature, ty) = (java_signature(self.settings.isa, args.len()), self.graph[value].ty);
        let call =
            self.around_safepoint(value, |this, record| this.call_address(signature, target, args, Some(record)));
        let (result, status) = (self.b.inst_results(call)[0], self.b.inst_results(call)[1]);
        let mode = Mode::AfterCall((ty != Type::Void).then_some(ty == Type::Ref));
        match (unwind, self.settings.invalidation) {
            (Unwind::Caught, Invalidation::Impossible) => {}
            (Unwind::Caught, Invalidation::Possible) => {
                let invalidated = self.b.ins().band_imm_u(status, (Outcome::INVALIDATED | Outcome::FROZEN) as i64);
                self.exit_after_call(value, mode, invalidated, [result, status]);
            }
            (Unwind::Propagate, Invalidation::Impossible) => {
                let returned = self.b.ins().icmp_imm_u(IntCC::Equal, status, 0);
                self.propagate_unless(returned);
            }
            _ => self.exit_after_call(value, mode, status, [result, status]),
        }
        self.status = Some(status);
        self.decode(result, ty)
    }

    /// Exits with the call's value and status, unless `trouble` is zero.
    pub fn exit_after_call(
        &mut self,
        call: Value,
        mode: Mode,
        trouble: clif::Value,
        [result, status]: [clif::Value; 2],
    ) {
        let (node, exit, next) = (&self.graph[call], self.new_block(true), self.new_block(false));
        let state = node.state.expect("a call has a state");
        self.b.ins().brif(trouble, exit, &[], next, &[]);
        self.enter(exit);
        let was_cold = std::mem::replace(&mut self.in_cold_block, true);
        let site = match node.op {
            Op::Call(_, Unwind::Propagate) | Op::CallHelper(_, Unwind::Propagate) => {
                let returned = self.is_clear(status, Outcome::THREW);
                self.propagate_unless(returned);
                None
            }
            // Blame only matters while the code is in use, and then the call has thrown.
            _ => Some(Site { position: self.graph[state].position, reason: Reason::UnusedHandler }),
        };
        let site = self.site(site.filter(|site| site.failures() < 3));
        self.exit_now(state, mode, [site, result, status]);
        self.in_cold_block = was_cold;
        self.enter(next);
    }

    pub fn site(&mut self, site: Option<Site>) -> clif::Value {
        let index = site.map_or(deoptimise::NO_SITE, |site| self.out.tables.add_site(site));
        self.word(index)
    }

    /// Leaves for the checkpoint of `node`, through a block that all its guards share.
    pub fn exit_unless(&mut self, holds: clif::Value, node: Value, site: Option<Site>) {
        let state = self.graph[node].state.expect("a node that can exit has a state");
        let known = self.exits.iter().rev().find(|(known, ..)| *known == state).map(|(.., block)| *block);
        let exit = known.unwrap_or_else(|| {
            let block = self.new_block(true);
            self.b.append_block_param(block, types::I64);
            self.exits.push((state, Mode::Execute, block));
            block
        });
        // The site's number is made out of line, or it would take a register in the loop.
        let (edge, next) = (self.new_block(true), self.new_block(false));
        self.b.ins().brif(holds, next, &[], edge, &[]);
        self.enter(edge);
        let site = self.site(site);
        self.b.ins().jump(exit, &[site.into()]);
        self.enter(next);
    }

    pub fn fill_exits(&mut self) {
        for (state, mode, block) in std::mem::take(&mut self.exits) {
            self.enter(block);
            let operands = [self.b.block_params(block)[0]];
            self.exit_with(state, mode, &operands);
        }
        if let Some(block) = self.propagate {
            self.enter(block);
            self.return_exception();
        }
    }

    /// `operands` are the site, a value and a status.
    pub fn exit_now(&mut self, state: StateId, mode: Mode, operands: [clif::Value; 3]) {
        self.exit_with(state, mode, &operands[..if mode == Mode::Execute { 1 } else { 3 }]);
    }

    fn exit_with(&mut self, state: StateId, mode: Mode, operands: &[clif::Value]) {
        let graph = self.graph;
        let (mut objects, mut words, mut placed) = (Vec::new(), 0, FxHashMap::default());
        let mut locate = |this: &mut Self, value: Value| {
            *placed.entry(value).or_insert_with(|| match (graph[value].op, this.liveness.homes[value.index()]) {
                (Op::Const(bits), _) => Location::Constant(bits),
                (Op::Object(constant), _) => Location::Object(constant.in_vm().address() as u32),
                (Op::Virtual(class), _) => {
                    objects.push(intern(&mut this.out.tables.classes, class.in_vm()));
                    Location::Virtual(objects.len() as u32 - 1)
                }
                (_, Home::Frame(word)) => Location::Frame { area: HOMES, word, is_reference: true },
                _ => {
                    let bits = this.bits(value);
                    this.save(SCRATCH, words, bits);
                    words += 1;
                    Location::Frame { area: SCRATCH, word: words - 1, is_reference: graph[value].ty == Type::Ref }
                }
            })
        };
        let mut describe = |frame: &State| {
            let registers = frame.registers.iter().map(|&(register, value)| (register, locate(self, value))).collect();
            ExitFrame {
                body: intern(&mut self.out.tables.bodies, frame.position.body.in_vm()),
                pc: frame.position.pc,
                registers,
            }
        };
        let mut frames: Box<[ExitFrame]> = graph.frames(state).map(&mut describe).collect();
        frames.reverse();
        let field = |&VirtualField { object, field, value }: &VirtualField| match locate(self, object) {
            Location::Virtual(object) => {
                Some(ExitField { object, offset: field.in_vm().offset, ty: field.ty(), value: locate(self, value) })
            }
            _ => None,
        };
        let fields = graph[state].fields.iter().filter_map(field).collect();
        self.scratch_words = self.scratch_words.max(words);
        let exit = self.out.tables.add_exit(&Exit { mode, frames, objects: objects.into(), fields });
        let args = [&[self.helper(&deoptimise::DEOPTIMISE), self.word(exit)], operands].concat();
        let (signature, stub) =
            (java_signature(self.settings.isa, args.len()), self.in_executable(helper::stub_address()));
        let call =
            self.call_address(signature, stub, &args, Some(CallRecord { scope: NO_SCOPE, references: Vec::new() }));
        // The frame is gone, so whether it was invalidated meanwhile is nothing to its caller.
        let (result, status) = (self.b.inst_results(call)[0], self.b.inst_results(call)[1]);
        let status = self.b.ins().band_imm_s(status, !(Outcome::INVALIDATED as i64));
        self.b.ins().return_(&[result, status]);
    }
}
