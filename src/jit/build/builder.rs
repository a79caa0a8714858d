//! The state of building: the path, and the methods that it is in. The other files add to `Builder` what they build.

use super::facts::Facts;
use super::flow::{Flow, RegionId};
use super::refusal::Refusal;
use crate::jit::ir::memory::{Memory, Version};
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use crate::jit::vm::surveys::{Context, Plan, Survey};
use crate::jit::vm::{Body, ExitReason, Position, Speculation, Vm};
use cranelift_entity::SecondaryMap;
use rjit_runtime::code::{Pc, Reg};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

/// Why the path being built goes no further.
pub enum Stop {
    /// Its block has an end.
    Ended,
    Refused(Refusal),
}

pub type Built<T = ()> = Result<T, Stop>;

/// The result of a call, if it has one.
pub type Returned = Built<Option<Value>>;

/// A point in the code being built, whose block has no end yet.
#[derive(Clone)]
pub struct Path {
    pub block: Block,
    /// Of the innermost scope. The last holds an exception on its way to a handler.
    pub registers: Vec<Option<Value>>,
    pub memory: Version,
    pub checkpoint: Option<StateId>,
}

/// How far a scope has come with one region.
#[derive(Clone, Default)]
pub struct Visit {
    pub has_begun: bool,
    /// The paths that have arrived before that.
    pub arrivals: Vec<Path>,
    /// For a loop: its header, and the registers that it takes.
    pub header: Option<(Block, Vec<usize>)>,
}

/// Where a scope's counts are, if it has any beside the interpreter's.
#[derive(Clone, Default)]
pub struct Trail {
    /// In the survey that this code makes.
    pub own: Context,
    /// In an earlier one, of the root or of a method inlined on the way.
    pub earlier: Option<(Arc<Survey>, Context)>,
}

/// A method being built, the root or an inlined one.
pub struct Scope {
    pub body: Body,
    pub flow: Rc<Flow>,
    pub pc: Pc,
    /// The frames of the callers, at their calls.
    pub caller: Option<StateId>,
    /// The scope's own registers while it is in an inlined call.
    pub suspended: Vec<Option<Value>>,
    pub entry: Block,
    /// About how often it runs for each run of the root.
    pub weight: f32,
    pub trail: Trail,
    pub visits: SecondaryMap<RegionId, Visit>,
    pub returns: Vec<Path>,
}

impl Scope {
    pub fn position(&self) -> Position {
        Position { body: self.body, pc: self.pc }
    }
}

pub struct Builder<'a, 't> {
    pub vm: &'a mut Vm<'t>,
    pub tuning: &'a Tuning,
    pub graph: Graph,
    pub facts: Facts,
    pub memory: Memory,
    /// The versions of memory at the ends of the blocks that dominate others.
    pub memory_at_end: FxHashMap<Block, Version>,
    pub path: Path,
    pub scopes: Vec<Scope>,
    pub flows: FxHashMap<Body, Rc<Flow>>,
    /// The nodes that only record facts, and do not count against the budget for inlining.
    pub bookkeeping: usize,
    /// Of the survey, if the code is to make one.
    pub plan: Option<Plan>,
    pub has_allocated: bool,
    /// The block that has last been given a `Checkpoint`.
    pub last_with_checkpoint: Option<Block>,
}

impl Builder<'_, '_> {
    pub fn new_flow(&mut self, body: Body, entry: Pc) -> Rc<Flow> {
        self.vm.complete_profile(body);
        // Translating and analysing a large method takes milliseconds.
        Rc::new(self.vm.natively(|| Flow::new(body, entry)))
    }

    pub fn push_scope(&mut self, body: Body, flow: Rc<Flow>, caller: Option<StateId>, weight: f32, trail: Trail) {
        self.vm.enter(body, self.scopes.len());
        let count = flow.regions.len();
        self.scopes.push(Scope {
            body,
            pc: flow.regions[RegionId::ENTRY].start,
            flow,
            caller,
            suspended: Vec::new(),
            entry: self.path.block,
            weight,
            trail,
            visits: filled_map(count, Visit::default()),
            returns: Vec::new(),
        });
    }

    pub fn scope(&self) -> &Scope {
        self.scopes.last().expect("there is a scope while building")
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("there is a scope while building")
    }

    pub fn position(&self) -> Position {
        self.scope().position()
    }

    pub fn speculation(&self, reason: ExitReason) -> Speculation {
        Speculation { position: self.position(), reason }
    }

    pub fn get(&self, register: Reg) -> Built<Value> {
        self.path.registers[register.index()].ok_or(Stop::Refused(Refusal::IndefiniteRegister))
    }

    pub fn set(&mut self, register: Reg, value: Value) {
        self.path.registers[register.index()] = Some(self.plain(value));
    }
}
