//! Calls of Java methods, helpers and C functions.

use super::lowering::{CallRecord, Lowering, Symbol, helper_signature, java_signature, machine_type, passed_type};
use crate::jit::exits::{CallResult, ExitMode};
use crate::jit::ir::routine_table::Takes;
use crate::jit::ir::{self, *};
use crate::jit::{helpers, routines};
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, InstBuilder, SourceLoc, types};
use cranelift_codegen::isa::CallConv;
use rjit_runtime::arch::Outcome;
use rjit_runtime::model::Method;
use rjit_runtime::thread::helper::{self, Helper};
use rjit_runtime::thread::offsets;
use std::mem::offset_of;

#[derive(Clone, Copy)]
enum Target {
    Address(clif::Value),
    /// With its id. The call is direct, and is aimed when the code is installed.
    Method(u32),
}

impl Lowering<'_> {
    pub fn call_java(&mut self, call: Value, unwind: Unwind) -> clif::Value {
        let Node { ref args, ty, .. } = self.graph[call];
        let graph = self.graph;
        let signature = java_signature(self.settings.isa, args[1..].iter().map(|&arg| passed_type(graph[arg].ty)), ty);
        let passed = |&arg: &Value| if graph[arg].ty.is_float() { self.value(arg) } else { self.bits(arg) };
        let values: Vec<_> = args.iter().map(passed).collect();
        let target = match graph[args[0]].op {
            // A site costs memory for as long as its code lives, and a native has no code to aim it at.
            Op::MethodId(method) if !self.in_cold_block && !method.is_native() => Target::Method(method.in_vm().id()),
            _ => {
                let entry = offset_of!(Method, entry) as i32;
                Target::Address(self.b.ins().load(types::I64, self.regions.metadata, values[0], entry))
            }
        };
        self.call(call, unwind, signature, target, &values)
    }

    pub fn call_helper(&mut self, call: Value, helper: ir::Helper, unwind: Unwind) -> clif::Value {
        let function = match helper {
            ir::Helper::ThrowNullPointer => &helpers::THROW_NULL_POINTER,
            ir::Helper::ThrowDivisionByZero => &helpers::THROW_DIVISION_BY_ZERO,
            ir::Helper::ThrowOutOfBounds => &helpers::THROW_OUT_OF_BOUNDS,
            ir::Helper::ThrowClassCast => &helpers::THROW_CLASS_CAST,
            ir::Helper::ThrowArrayStore => &helpers::THROW_ARRAY_STORE,
            ir::Helper::NewMultiArray => &helpers::NEW_MULTI_ARRAY,
            ir::Helper::Downcall => &helpers::DOWNCALL,
            ir::Helper::RegisterFinalizer => &helpers::REGISTER_FINALIZER,
            ir::Helper::Sliced(routine) => routines::sliced::helper(routine),
        };
        let mut args = vec![self.helper(function)];
        args.extend(self.graph[call].args.iter().map(|&arg| self.bits(arg)));
        let stub = self.in_executable(helper::stub_address());
        self.call(call, unwind, helper_signature(self.settings.isa, args.len() - 1), Target::Address(stub), &args)
    }

    pub fn call_routine(&mut self, routine: Routine, ty: Type, args: &[Value]) -> Option<clif::Value> {
        let mut args = self.values_of(args);
        if matches!(routine, Routine::Library(it) if routine_table::row(it).takes == Takes::ThreadAndArguments) {
            args.insert(0, self.b.ins().get_pinned_reg(types::I64));
        }
        self.call_in_executable(routines::address(routine), &args, ty)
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

    fn call(
        &mut self,
        value: Value,
        unwind: Unwind,
        signature: clif::Signature,
        target: Target,
        args: &[clif::Value],
    ) -> clif::Value {
        let ty = self.graph[value].ty;
        let call = self.around_safepoint(value, |this, record| this.call_target(signature, target, args, Some(record)));
        let float = self.b.inst_results(call).get(2).copied();
        let result = self.b.inst_results(call)[0];
        let status = self.b.inst_results(call)[1];
        let mode = ExitMode::AfterCall(match ty {
            Type::Void => CallResult::Void,
            Type::Ref => CallResult::Reference,
            _ => CallResult::Number,
        });
        match unwind {
            Unwind::Returned => {
                let returned = self.is_clear(status, Outcome::THREW);
                self.propagate_unless(returned);
            }
            Unwind::Caught => {
                let invalidated = self.b.ins().band_imm_u(status, (Outcome::INVALIDATED | Outcome::FROZEN) as i64);
                self.exit_after_call(value, mode, invalidated, [result, status]);
            }
            Unwind::Propagate | Unwind::Exit => self.exit_after_call(value, mode, status, [result, status]),
        }
        self.status = Some(status);
        float.unwrap_or_else(|| self.decode(result, ty))
    }

    pub fn call_address(
        &mut self,
        signature: clif::Signature,
        target: clif::Value,
        args: &[clif::Value],
        record: Option<CallRecord>,
    ) -> clif::Inst {
        self.call_target(signature, Target::Address(target), args, record)
    }

    fn call_target(
        &mut self,
        signature: clif::Signature,
        target: Target,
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
        let call = match target {
            Target::Address(address) => self.b.ins().call_indirect(signature, address, args),
            Target::Method(id) => {
                let name = self.name_of(Symbol::Callee(id));
                let function =
                    self.b.import_function(clif::ExtFuncData { name, signature, colocated: true, patchable: false });
                self.b.ins().call(function, args)
            }
        };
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
