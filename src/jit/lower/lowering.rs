//! The state of one function's lowering: where its values live, and the blocks that every kind of node uses.

use super::liveness::{Home, Liveness};
use crate::jit::exits::{Area, Draft, intern};
use crate::jit::ir::*;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, InstructionData, MemFlagsData, StackSlot, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, Variable};
use rjit_runtime::arch::Outcome;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::frame_maps::Scope;
use rjit_runtime::model::{Class, Method, Regime};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub isa: &'a dyn TargetIsa,
    pub regime: Regime,
    pub fail_guards: bool,
    /// The address of the counters of the survey that the code makes.
    pub counters: usize,
}

/// A call that may reach a safepoint.
pub struct CallRecord {
    pub scope: u32,
    /// Each is a word of an area.
    pub references: Vec<(Area, u32)>,
    /// In debuggable code: an exit that is never taken, and says where the frame's values are during the call.
    pub view: Option<u32>,
}

/// What the code refers to by its distance.
#[derive(Clone, Copy)]
pub enum Symbol {
    /// The id of a method that is called directly.
    Callee(u32),
    /// The position of one of the words that follow the code.
    InlineCache(u32),
}

pub struct Emitted {
    pub areas: [StackSlot; 2],
    pub calls: Vec<CallRecord>,
    /// The scope of each null check that traps. Its trap code is one more than its index.
    pub traps: Vec<u32>,
    /// By the names that Cranelift has for them.
    pub symbols: Vec<Symbol>,
    pub inline_caches: u32,
    /// They name their bodies as exits do.
    pub scopes: Vec<Scope<u32>>,
    pub tables: Draft,
    /// The classes whose ids, or whose methods' ids, the code holds.
    pub named: Vec<&'static Class>,
}

/// Stores to one kind of memory leave loads of the others alone.
#[derive(Clone, Copy)]
pub struct Regions {
    pub heap: MemFlagsData,
    pub thread: MemFlagsData,
    pub cards: MemFlagsData,
    pub metadata: MemFlagsData,
}

pub struct Lowering<'a> {
    pub b: FunctionBuilder<'a>,
    pub graph: &'a Graph,
    pub settings: Settings<'a>,
    pub liveness: Liveness,
    pub regions: Regions,
    pub out: Emitted,
    pub scratch_words: u32,
    /// The blocks that exits share, to be filled at the end.
    pub exits: Vec<(StateId, clif::Block)>,
    pub scopes: FxHashMap<StateId, u32>,
    pub signatures: FxHashMap<clif::Signature, clif::SigRef>,
    /// Returns an exception to the caller.
    pub propagate: Option<clif::Block>,
    /// The status of the last call.
    pub status: Option<clif::Value>,
    /// Where the frame notes its stores, if it has beliefs about memory to test.
    pub own_stores: Option<StackSlot>,
    pub in_cold_block: bool,
    /// The node whose access is also the null check before it, with the trap's code.
    pub checking: Option<(Value, clif::TrapCode)>,
    pub values: SecondaryMap<Value, Option<clif::Value>>,
    pub variables: FxHashMap<Value, Variable>,
}

pub fn machine_type(ty: Type) -> clif::Type {
    match ty {
        Type::Int | Type::Class | Type::Method => types::I32,
        Type::Float => types::F32,
        Type::Double => types::F64,
        Type::Long | Type::Ref | Type::Void => types::I64,
        Type::Vector(BasicType::Byte) => types::I8X16,
        Type::Vector(BasicType::Short) => types::I16X8,
        Type::Vector(BasicType::Int) => types::I32X4,
        Type::Vector(BasicType::Float) => types::F32X4,
        Type::Vector(BasicType::Double) => types::F64X2,
        Type::Vector(_) => types::I64X2,
    }
}

/// The type in which the Java convention passes a value.
pub fn passed_type(ty: Type) -> clif::Type {
    if ty.is_float() { machine_type(ty) } else { types::I64 }
}

/// The callee's id comes before the arguments.
pub fn java_signature(
    isa: &dyn TargetIsa,
    arguments: impl Iterator<Item = clif::Type>,
    result: Type,
) -> clif::Signature {
    let params = std::iter::once(types::I64).chain(arguments).map(AbiParam::new).collect();
    let returns = [types::I64; 2].into_iter().chain(result.is_float().then(|| machine_type(result)));
    clif::Signature { params, returns: returns.map(AbiParam::new).collect(), call_conv: isa.default_call_conv() }
}

/// A helper takes all its operands as bits, and gives its result so.
pub fn helper_signature(isa: &dyn TargetIsa, operands: usize) -> clif::Signature {
    java_signature(isa, std::iter::repeat_n(types::I64, operands), Type::Void)
}

impl Lowering<'_> {
    /// `float` is the result, if the caller has it as such.
    pub fn return_outcome(&mut self, bits: clif::Value, status: clif::Value, float: Option<clif::Value>) {
        let ty = Type::from(self.graph.entry.body.method().result());
        let mut results = vec![bits, status];
        if ty.is_float() {
            results.push(float.unwrap_or_else(|| self.decode(bits, ty)));
        }
        self.b.ins().return_(&results);
    }

    pub fn return_exception(&mut self) {
        let [none, status] = [self.word(0), self.word(Outcome::THREW as i64)];
        self.return_outcome(none, status, None);
    }

    pub fn word(&mut self, value: i64) -> clif::Value {
        self.b.ins().iconst(types::I64, value)
    }

    pub fn int(&mut self, value: u32) -> clif::Value {
        self.b.ins().iconst(types::I32, i64::from(value))
    }

    /// Every id in the code comes from here or from `method_id`, so that a later run can check it.
    pub fn class_id(&mut self, class: &'static Class) -> u32 {
        intern(&mut self.out.named, class);
        class.id()
    }

    pub fn method_id(&mut self, method: &'static Method) -> u32 {
        self.class_id(method.class);
        method.id()
    }

    pub fn name_of(&mut self, symbol: Symbol) -> clif::ExternalName {
        let name = self.b.func.declare_imported_user_function(match symbol {
            Symbol::Callee(id) => clif::UserExternalName::new(0, id),
            Symbol::InlineCache(position) => clif::UserExternalName::new(1, position),
        });
        if name.as_u32() as usize == self.out.symbols.len() {
            self.out.symbols.push(symbol);
        }
        clif::ExternalName::user(name)
    }

    pub fn define(&mut self, value: Value, result: clif::Value) {
        match self.liveness.homes[value] {
            Home::Register => self.values[value] = Some(result),
            Home::Variable => {
                let variable = *self.variables.entry(value).or_insert_with(|| self.b.declare_var(types::I64));
                self.b.def_var(variable, result);
            }
            Home::Frame(word) => self.save(Area::Homes, word, result),
            Home::Copied(word) => {
                self.values[value] = Some(result);
                let bits = self.bits(value);
                self.save(Area::Homes, word, bits);
            }
        }
    }

    pub fn save(&mut self, area: Area, word: u32, value: clif::Value) {
        self.b.ins().stack_store(types::I64, value, self.out.areas[area as usize], word as i32 * 8);
    }

    pub fn saved(&mut self, area: Area, word: u32) -> clif::Value {
        self.b.ins().stack_load(types::I64, types::I64, self.out.areas[area as usize], word as i32 * 8)
    }

    pub fn value(&mut self, value: Value) -> clif::Value {
        let node = &self.graph[value];
        match (node.op, node.ty) {
            (Op::Const(bits), Type::Float) => self.b.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            (Op::Const(bits), Type::Double) => self.b.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            (Op::Const(bits), ty) => self.b.ins().iconst(machine_type(ty), bits as i64),
            (Op::ClassId(class), _) => {
                let id = self.class_id(class.in_vm());
                self.int(id)
            }
            (Op::MethodId(method), _) => {
                let id = self.method_id(method.in_vm());
                self.int(id)
            }
            (Op::Object(constant), _) => {
                let address = self.word(constant.in_vm().address() as i64);
                self.b.ins().load(types::I64, self.regions.metadata, address, 0)
            }
            _ => match self.liveness.homes[value] {
                Home::Register | Home::Copied(_) => self.values[value].expect("a definition precedes its uses"),
                Home::Variable => self.b.use_var(self.variables[&value]),
                Home::Frame(word) => self.saved(Area::Homes, word),
            },
        }
    }

    pub fn values_of(&mut self, values: &[Value]) -> SmallVec<[clif::Value; 4]> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// A value as helpers and interpreter registers take it.
    pub fn bits(&mut self, value: Value) -> clif::Value {
        let ty = self.graph[value].ty;
        let mut result = self.value(value);
        if let Type::Float | Type::Double = ty {
            result = self.b.ins().bitcast(machine_type(ty).as_int(), MemFlagsData::new(), result);
        }
        if machine_type(ty).bits() == 32 { self.b.ins().uextend(types::I64, result) } else { result }
    }

    /// Undoes `bits`.
    pub fn decode(&mut self, mut bits: clif::Value, ty: Type) -> clif::Value {
        if machine_type(ty).bits() == 32 {
            bits = self.b.ins().ireduce(types::I32, bits);
        }
        if let Type::Float | Type::Double = ty {
            self.b.ins().bitcast(machine_type(ty), MemFlagsData::new(), bits)
        } else {
            bits
        }
    }

    pub fn thread_field(&mut self, offset: usize) -> clif::Value {
        let thread = self.b.ins().get_pinned_reg(types::I64);
        self.b.ins().load(types::I64, self.regions.thread, thread, offset as i32)
    }

    pub fn set_thread_field(&mut self, offset: usize, value: clif::Value) {
        let thread = self.b.ins().get_pinned_reg(types::I64);
        self.b.ins().store(self.regions.thread, value, thread, offset as i32);
    }

    /// It is out of line if the present block is.
    pub fn new_block(&mut self) -> clif::Block {
        if self.in_cold_block { self.new_cold_block() } else { self.b.create_block() }
    }

    pub fn new_cold_block(&mut self) -> clif::Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// Goes on in a block whose predecessors are all there.
    pub fn enter(&mut self, block: clif::Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    /// Goes on if `holds`, and otherwise to `target`.
    pub fn unless(&mut self, holds: clif::Value, target: clif::Block, args: &[clif::Value]) {
        let next = self.new_block();
        self.branch(holds, next, target, args);
        self.enter(next);
    }

    /// Goes to `likely` if `holds` is not zero, and else to `other`, with the arguments.
    ///
    /// Cranelift lays a branch's second target out first.
    pub fn branch(&mut self, holds: clif::Value, likely: clif::Block, other: clif::Block, args: &[clif::Value]) {
        let graph = &self.b.func.dfg;
        let fails = match graph.value_def(holds).inst().map(|inst| graph.insts[inst]) {
            Some(InstructionData::IntCompare { args: [left, right], cond, .. }) => {
                self.b.ins().icmp(cond.complement(), left, right)
            }
            Some(InstructionData::FloatCompare { args: [left, right], cond, .. }) => {
                self.b.ins().fcmp(cond.complement(), left, right)
            }
            _ => self.b.ins().icmp_imm_u(IntCC::Equal, holds, 0),
        };
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        self.b.ins().brif(fails, other, &args, likely, &[]);
    }

    /// Runs `fast`, which branches to the block given when it cannot cope; `slow` then runs out of line instead.
    pub fn with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, clif::Block) -> Option<clif::Value>,
        slow: impl FnOnce(&mut Self) -> Option<clif::Value>,
    ) -> Option<clif::Value> {
        let slow_block = self.new_cold_block();
        let join = self.new_block();
        let result = fast(self, slow_block);
        let merged = result.map(|result| self.b.append_block_param(join, self.b.func.dfg.value_type(result)));
        self.b.ins().jump(join, result.map(Into::into).as_slice());
        self.enter(slow_block);
        let was_cold = std::mem::replace(&mut self.in_cold_block, true);
        let result = slow(self);
        self.b.ins().jump(join, result.map(Into::into).as_slice());
        self.in_cold_block = was_cold;
        self.enter(join);
        merged
    }
}
