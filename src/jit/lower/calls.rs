//! Calls of Java methods, helpers and C functions.

use super::lowering::{CallRecord, Lowering, java_signature, machine_type};
use crate::jit::exits::{CallResult, ExitMode};
use crate::jit::ir::*;
use crate::jit::passes::Invalidation;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, InstBuilder, SourceLoc, types};
use cranelift_codegen::isa::CallConv;
use rjit_runtime::arch::Outcome;
use rjit_runtime::model::Method;
use rjit_runtime::thread::helper::{self, Helper};
use rjit_runtime::thread::offsets;
use std::mem::offset_of;

impl Lowering<'_> {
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
        let args = self.values_of(&node.args);
        let id = self.method_id(method);
        let id = self.word(id.into());
        let function = self.b.ins().load(types::I64, self.regions.metadata, id, offset_of!(Method, native_code) as i32);
        self.call_c(function, &args, node.ty)
    }

    pub fn take_exception(&mut self) -> clif::Value {
        let exception = self.thread_field(offsets::EXCEPTION);
        let none = self.word(0);
        self.set_thread_field(offsets::EXCEPTION, none);
        exception
    }

    fn call(&mut self, value: Value, unwind: Unwind, target: clif::Value, args: &[clif::Value]) -> clif::Value {
        let signature = java_signature(self.settings.isa, args.len());
        let ty = self.graph[value].ty;
        let call =
            self.around_safepoint(value, |this, record| this.call_address(signature, target, args, Some(record)));
        let result = self.b.inst_results(call)[0];
        let status = self.b.inst_results(call)[1];
        let mode = ExitMode::AfterCall(match ty {
            Type::Void => CallResult::Void,
            Type::Ref => CallResult::Reference,
            _ => CallResult::Number,
        });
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

    pub fn call_address(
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
    pub fn in_executable(&mut self, address: usize) -> clif::Value {
        let stub = self.thread_field(offsets::STUB);
        self.b.ins().iadd_imm_s(stub, address.wrapping_sub(helper::stub_address()) as i64)
    }

    pub fn helper(&mut self, helper: &'static Helper) -> clif::Value {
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

    pub fn call_preserving_with(
        &mut self,
        helper: &'static Helper,
        operands: &[clif::Value],
        record: Option<CallRecord>,
    ) {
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

    pub fn is_clear(&mut self, status: clif::Value, bit: u64) -> clif::Value {
        let set = self.b.ins().band_imm_u(status, bit as i64);
        self.b.ins().icmp_imm_u(IntCC::Equal, set, 0)
    }

    pub fn propagate_unless(&mut self, fine: clif::Value) {
        let target = self.propagate.unwrap_or_else(|| self.new_cold_block());
        self.propagate = Some(target);
        self.unless(fine, target, &[]);
    }
}
