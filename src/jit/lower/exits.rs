//! Guards and exits, and what the deoptimiser must be told about them.

use super::liveness::Home;
use super::lowering::{CallRecord, Lowering, helper_signature};
use crate::jit::deoptimise;
use crate::jit::exits::{Area, Exit, ExitField, ExitFrame, ExitMode, Location, NO_SPECULATION, intern};
use crate::jit::ir::*;
use crate::jit::vm::{Class, ExitReason, Field, Speculation};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rjit_runtime::arch::Outcome;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::frame_maps::NO_SCOPE;
use rjit_runtime::model::layout::{elements_start, size_shift};
use rjit_runtime::model::{Offset, Regime};
use rjit_runtime::thread::helper::{self};
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicU32;

/// Under `--fail-guards`, one guard in two to this power fails.
const FAILURE_BITS: i64 = 7;
/// An exception that has left compiled code more often is not worth compiling again for.
const MOST_FAILURES: usize = 2;

/// The generator that guards consult under `--fail-guards`.
pub static RANDOM: AtomicU32 = AtomicU32::new(0);

/// The values of one exit that have been given their locations so far.
#[derive(Default)]
struct Located {
    values: FxHashMap<Value, Location>,
    /// As `Exit::objects`.
    objects: Vec<(u32, u8)>,
    scratch_words: u32,
}

impl Lowering<'_> {
    pub fn guard(&mut self, guard: Value, test: Test, reason: ExitReason) -> Option<clif::Value> {
        let Node { ref args, position, .. } = self.graph[guard];
        let holds = self.condition(Condition::new(test, args[0], args[1]));
        self.exit_unless(holds, guard, Some(Speculation { position, reason }));
        if self.settings.fail_guards {
            let spared = self.draw_lot();
            self.exit_unless(spared, guard, None);
        }
        None
    }

    /// Steps a linear congruential generator, and gives zero now and then.
    fn draw_lot(&mut self) -> clif::Value {
        let address = self.word(RANDOM.as_ptr() as i64);
        let seed = self.b.ins().load(types::I32, self.regions.cards, address, 0);
        let product = self.b.ins().imul_imm_u(seed, 1_664_525);
        let next = self.b.ins().iadd_imm_u(product, 1_013_904_223);
        self.b.ins().store(self.regions.cards, next, address, 0);
        self.b.ins().ushr_imm_u(next, 32 - FAILURE_BITS)
    }

    /// Exits with the call's value and status, unless `trouble` is zero.
    pub fn exit_after_call(
        &mut self,
        call: Value,
        mode: ExitMode,
        trouble: clif::Value,
        [result, status]: [clif::Value; 2],
    ) {
        let node = &self.graph[call];
        let exit = self.new_cold_block();
        let next = self.new_block();
        let state = node.state.expect("a call has a state");
        self.b.ins().brif(trouble, exit, &[], next, &[]);
        self.enter(exit);
        let was_cold = std::mem::replace(&mut self.in_cold_block, true);
        let regime = self.settings.regime;
        let speculation = match node.op {
            // A debugger may have read the frame, or be waiting for its end.
            Op::Call(_, Unwind::Propagate) | Op::CallHelper(_, Unwind::Propagate)
                if regime.contains(Regime::DEBUGGING) =>
            {
                let does_more = self.b.ins().icmp_imm_u(IntCC::NotEqual, status, Outcome::THREW as i64);
                self.propagate_unless(does_more);
                None
            }
            _ if regime.contains(Regime::EXCEPTIONS) => None,
            Op::Call(_, Unwind::Propagate) | Op::CallHelper(_, Unwind::Propagate) => {
                let returned = self.is_clear(status, Outcome::THREW);
                self.propagate_unless(returned);
                None
            }
            // Blame only matters while the code is in use, and then the call has thrown.
            _ => Some(Speculation { position: self.graph[state].position, reason: ExitReason::UnusedHandler }),
        };
        let speculation = self.speculation(speculation.filter(|speculation| speculation.failures() <= MOST_FAILURES));
        self.exit_now(state, mode, [speculation, result, status]);
        self.in_cold_block = was_cold;
        self.enter(next);
    }

    pub fn speculation(&mut self, speculation: Option<Speculation>) -> clif::Value {
        let index = speculation.map_or(NO_SPECULATION, |speculation| self.out.tables.add_speculation(speculation));
        self.word(index)
    }

    /// Leaves for the checkpoint of `node`, through a block that all its guards share.
    pub fn exit_unless(&mut self, holds: clif::Value, node: Value, speculation: Option<Speculation>) {
        let state = self.graph[node].state.expect("a node that can exit has a state");
        let exit = self.shared_exit(state);
        // The speculation's number is made out of line, or it would take a register in the loop.
        let edge = self.new_cold_block();
        let next = self.new_block();
        self.branch(holds, next, edge, &[]);
        self.enter(edge);
        let speculation = self.speculation(speculation);
        self.b.ins().jump(exit, &[speculation.into()]);
        self.enter(next);
    }

    fn shared_exit(&mut self, state: StateId) -> clif::Block {
        // Guards that share a state come close together.
        if let Some(&(_, block)) = self.exits.iter().rev().take(64).find(|(known, _)| *known == state) {
            return block;
        }
        let block = self.new_cold_block();
        self.b.append_block_param(block, types::I64);
        self.exits.push((state, block));
        block
    }

    pub fn fill_exits(&mut self) {
        for (state, block) in std::mem::take(&mut self.exits) {
            self.enter(block);
            let operands = [self.b.block_params(block)[0]];
            self.exit_with(state, ExitMode::Execute, &operands);
        }
        if let Some(block) = self.propagate {
            self.enter(block);
            self.return_exception();
        }
    }

    /// `operands` are the speculation, a value and a status.
    pub fn exit_now(&mut self, state: StateId, mode: ExitMode, operands: [clif::Value; 3]) {
        self.exit_with(state, mode, &operands[..if mode == ExitMode::Execute { 1 } else { 3 }]);
    }

    /// For `CallRecord::view`. The first scratch words hold the references that are `saved`, where the collector updates them.
    pub fn describe_view(&mut self, state: StateId, saved: &[Value]) -> u32 {
        let in_scratch = |(word, &value)| (value, Location::Frame { area: Area::Scratch, word, is_reference: true });
        let values = (0..).zip(saved).map(in_scratch).collect();
        let located = Located { values, objects: Vec::new(), scratch_words: saved.len() as u32 };
        let view = self.describe_exit(state, ExitMode::Execute, located);
        self.out.tables.add_exit(&view) as u32
    }

    /// Also stores the state's values where the description says that they are.
    fn describe_exit(&mut self, state: StateId, mode: ExitMode, mut located: Located) -> Exit {
        let graph = self.graph;
        let mut frames = Vec::new();
        for frame in graph.frames(state) {
            let mut registers = Vec::with_capacity(frame.registers.len());
            for &(register, value) in &frame.registers {
                registers.push((register, self.locate(&mut located, value)));
            }
            let body = intern(&mut self.out.tables.bodies, frame.position.body.in_vm());
            frames.push(ExitFrame { body, pc: frame.position.pc, registers: registers.into() });
        }
        frames.reverse();
        let mut fields = Vec::new();
        let mut locks = Vec::new();
        for &VirtualField { object: holder, part, value } in &graph[state].fields {
            let Location::Virtual(object) = self.locate(&mut located, holder) else { continue };
            let (offset, ty) = match (part, graph[holder].op) {
                (Part::Field(field), _) => (field.in_vm().offset, field.ty()),
                (Part::Element(index), Op::VirtualArray(class, _)) => {
                    let ty = class.element_type();
                    (Offset(elements_start(ty) + (u32::from(index) << size_shift(ty))), ty)
                }
                (Part::Payload, Op::VirtualVector(vector)) => {
                    self.describe_payload(&mut located, object, vector, value, &mut fields);
                    continue;
                }
                (Part::Lock(depth), _) => {
                    locks.push((object, depth));
                    continue;
                }
                _ => unreachable!("the verifier matches parts with their objects"),
            };
            fields.push(ExitField { object, offset, ty, value: self.locate(&mut located, value) });
        }
        self.scratch_words = self.scratch_words.max(located.scratch_words);
        Exit { mode, frames, objects: located.objects.into(), fields: fields.into(), locks: locks.into() }
    }

    /// The array is one more removed object, which is filled as if it held `int`s.
    fn describe_payload(
        &mut self,
        located: &mut Located,
        holder: u32,
        vector: VectorClass,
        payload: Value,
        fields: &mut Vec<ExitField>,
    ) {
        let array = self.new_virtual(located, Class::array_of(vector.element), vector.length);
        let offset = Field::vector_payload().in_vm().offset;
        fields.push(ExitField { object: holder, offset, ty: BasicType::Reference, value: Location::Virtual(array) });
        let payload = self.value(payload);
        let words = self.as_lanes(types::I32X4, payload);
        for lane in 0..if vector.is_whole() { 4 } else { 2 } {
            let word = self.b.ins().extractlane(words, lane);
            let bits = self.b.ins().uextend(types::I64, word);
            let offset = Offset(elements_start(vector.element) + 4 * u32::from(lane));
            let value = self.in_scratch(located, bits, Type::Int);
            fields.push(ExitField { object: array, offset, ty: BasicType::Int, value });
        }
    }

    fn new_virtual(&mut self, located: &mut Located, class: Class, length: u8) -> u32 {
        located.objects.push((intern(&mut self.out.tables.classes, class.in_vm()), length));
        located.objects.len() as u32 - 1
    }

    fn in_scratch(&mut self, located: &mut Located, bits: clif::Value, ty: Type) -> Location {
        let word = located.scratch_words;
        located.scratch_words += 1;
        self.save(Area::Scratch, word, bits);
        Location::Frame { area: Area::Scratch, word, is_reference: ty == Type::Ref }
    }

    fn locate(&mut self, located: &mut Located, value: Value) -> Location {
        if let Some(&known) = located.values.get(&value) {
            return known;
        }
        let Node { op, ty, .. } = self.graph[value];
        let location = match (op, self.liveness.homes[value]) {
            (Op::Const(bits), _) => Location::Constant(bits),
            (Op::Object(constant), _) => Location::Object(constant.in_vm().address() as u32),
            (Op::Virtual(class) | Op::VirtualVector(VectorClass { class, .. }), _) => {
                Location::Virtual(self.new_virtual(located, class, 0))
            }
            (Op::VirtualArray(class, length), _) => Location::Virtual(self.new_virtual(located, class, length)),
            (_, Home::Frame(word)) => Location::Frame { area: Area::Homes, word, is_reference: true },
            (_, Home::Copied(word)) => Location::Frame { area: Area::Homes, word, is_reference: false },
            _ => {
                let bits = self.bits(value);
                self.in_scratch(located, bits, ty)
            }
        };
        located.values.insert(value, location);
        location
    }

    fn exit_with(&mut self, state: StateId, mode: ExitMode, operands: &[clif::Value]) {
        let exit = self.describe_exit(state, mode, Located::default());
        let exit = self.out.tables.add_exit(&exit);
        let args = [&[self.helper(&deoptimise::DEOPTIMISE), self.word(exit)], operands].concat();
        let signature = helper_signature(self.settings.isa, args.len() - 1);
        let stub = self.in_executable(helper::stub_address());
        let record = CallRecord { scope: NO_SCOPE, references: Vec::new(), view: None };
        let call = self.call_address(signature, stub, &args, Some(record));
        // The frame is gone, so whether it was invalidated meanwhile is nothing to its caller.
        let result = self.b.inst_results(call)[0];
        let status = self.b.inst_results(call)[1];
        let status = self.b.ins().band_imm_s(status, !(Outcome::INVALIDATED as i64));
        self.return_outcome(result, status, None);
    }
}
