//! The machine code through which a hot JNI method is called.
//!
//! A wrapper has two halves. The outer one is the method's entry: it stores the arguments where the collector will find them, and
//! calls the runtime, which changes the thread's state. That calls the inner one, which passes the arguments as C takes them.

use super::lowering::{java_signature, machine_type, passed_type};
use crate::jit::ir::Type;
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::FunctionBuilder;
use rjit_runtime::jni;
use rjit_runtime::model::Method;

/// All that a wrapper knows of its method, so that methods can share it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    is_static: bool,
    /// Receiver first.
    arguments: Vec<Type>,
    result: Type,
}

impl Shape {
    pub fn of(method: &Method) -> Shape {
        let arguments = method.argument_types().map(Type::from).collect();
        Shape { is_static: method.is_static(), arguments, result: method.result.into() }
    }
}

/// `inner` is the address of the other half.
pub fn outer(b: &mut FunctionBuilder, isa: &dyn TargetIsa, shape: &Shape, inner: usize) {
    let received = begin(b, java_signature(isa, shape.arguments.iter().map(|&ty| passed_type(ty)), shape.result));
    let size = 8 * shape.arguments.len() as u32;
    let slot = b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
    for (offset, &argument) in (0..).step_by(8).zip(&received[1..]) {
        let bits = to_bits(b, argument);
        b.ins().stack_store(types::I64, bits, slot, offset);
    }
    let operands = [
        b.ins().get_pinned_reg(types::I64),
        received[0],
        b.ins().stack_addr(types::I64, slot, 0),
        b.ins().get_frame_pointer(types::I64),
        b.ins().iconst(types::I64, inner as i64),
    ];
    let runtime = b.ins().iconst(types::I64, jni::call_wrapped as *const () as i64);
    let mut outcome = call(b, isa, runtime, &operands, &[types::I64; 2]);
    if shape.result.is_float() {
        let ty = machine_type(shape.result);
        let bits = if ty == types::F32 { b.ins().ireduce(types::I32, outcome[0]) } else { outcome[0] };
        outcome.push(b.ins().bitcast(ty, MemFlagsData::new(), bits));
    }
    b.ins().return_(&outcome);
}

/// A `jni::Marshal`.
pub fn inner(b: &mut FunctionBuilder, isa: &dyn TargetIsa, shape: &Shape) {
    let received = begin(b, c_signature(isa, &[types::I64; 4], &[types::I64]));
    let [env, class, words, function] = received[..] else { unreachable!("the signature has four") };
    let mut arguments = vec![env];
    arguments.extend(shape.is_static.then_some(class));
    for (offset, &ty) in (0..).step_by(8).zip(&shape.arguments) {
        let mut argument = b.ins().load(passed_type(ty), MemFlagsData::trusted(), words, offset);
        if ty == Type::Ref {
            // A handle is the address of the word, or null. The collector may be moving the object, but leaves null alone.
            let handle = b.ins().iadd_imm_s(words, i64::from(offset));
            argument = b.ins().select(argument, handle, argument);
        }
        arguments.push(argument);
    }
    let result = call(b, isa, function, &arguments, &[passed_type(shape.result)])[0];
    let bits = to_bits(b, result);
    b.ins().return_(&[bits]);
}

/// Gives the parameters.
fn begin(b: &mut FunctionBuilder, signature: clif::Signature) -> Vec<clif::Value> {
    b.func.signature = signature;
    let block = b.create_block();
    b.append_block_params_for_function_params(block);
    b.switch_to_block(block);
    b.seal_block(block);
    b.block_params(block).to_vec()
}

fn c_signature(isa: &dyn TargetIsa, params: &[clif::Type], returns: &[clif::Type]) -> clif::Signature {
    let [params, returns] = [params, returns].map(|types| types.iter().copied().map(AbiParam::new).collect());
    clif::Signature { params, returns, call_conv: isa.default_call_conv() }
}

fn call(
    b: &mut FunctionBuilder,
    isa: &dyn TargetIsa,
    function: clif::Value,
    arguments: &[clif::Value],
    returns: &[clif::Type],
) -> Vec<clif::Value> {
    let params: Vec<clif::Type> = arguments.iter().map(|&argument| b.func.dfg.value_type(argument)).collect();
    let signature = b.import_signature(c_signature(isa, &params, returns));
    let call = b.ins().call_indirect(signature, function, arguments);
    b.inst_results(call).to_vec()
}

/// As a register of the interpreter holds the value.
fn to_bits(b: &mut FunctionBuilder, value: clif::Value) -> clif::Value {
    let ty = b.func.dfg.value_type(value);
    let bits = if ty.is_float() { b.ins().bitcast(ty.as_int(), MemFlagsData::new(), value) } else { value };
    if ty == types::F32 { b.ins().uextend(types::I64, bits) } else { bits }
}
