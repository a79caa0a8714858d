//! Builds a graph from register code and its profile, inlining as it goes.
//!
//! The builder folds constants, shares equal operations, forwards loads and drops the checks that a dominating one has
//! made, since each of these exposes more to inline. It never loads, resolves or initialises: what has not happened yet
//! becomes an exit. An exit resumes at the *checkpoint*, the first instruction since the last side effect that needed
//! one, so all the guards between two side effects share one state.
//!
//! Registers hold references without their casts. `facts` finds the cast that an operation needs when it is emitted.

mod accesses;
mod calls;
mod checks;
mod control;
mod dominators;
mod emit;
mod exceptions;
mod facts;
mod flow;
mod inlining;
mod instructions;
mod intrinsics;
mod objects;
mod unsafe_access;

use super::ir::memory::{Ages, Memory, Version};
use super::ir::*;
use super::tuning::Tuning;
use super::vm::{Body, Method, Position, Reason, Site, Vm};
use facts::Facts;
use flow::Flow;
use rjit_runtime::code::{Instr, Pc, Reg};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Beyond this many instructions, a method stays interpreted.
const LARGEST_METHOD: usize = 12_000;

/// Why the path being built goes no further.
enum Stop {
    /// Its block has an end.
    Ended,
    Refused(&'static str),
}

type Built<T = ()> = Result<T, Stop>;
/// The result of a call, if it has one.
type Returned = Built<Option<Value>>;

/// A point in the code being built, whose block has no end yet.
#[derive(Clone)]
struct Path {
    block: Block,
    /// Of the innermost scope. The last holds an exception on its way to a handler.
    registers: Vec<Option<Value>>,
    memory: Version,
    checkpoint: Option<StateId>,
}

/// A method being built, the root or an inlined one.
struct Scope {
    body: Body,
    flow: Rc<Flow>,
    pc: Pc,
    /// The frames of the callers, at their calls.
    caller: Option<StateId>,
    /// The scope's own registers while it is in an inlined call.
    suspended: Vec<Option<Value>>,
    entry: Block,
    /// About how often it runs for each run of the root.
    weight: f32,
    /// By region: the paths that have arrived, and for a loop its header with the registers that it takes.
    arrivals: Vec<Vec<Path>>,
    headers: Vec<Option<(Block, Vec<usize>)>>,
    visited: Vec<bool>,
    returns: Vec<Path>,
}

impl Scope {
    fn position(&self) -> Position {
        Position { body: self.body, pc: self.pc }
    }
}

struct Builder<'a, 't> {
    vm: &'a mut Vm<'t>,
    tuning: &'a Tuning,
    graph: Graph,
    facts: Facts,
    memory: Memory,
    /// The versions of memory at the ends of the blocks that dominate others.
    memory_at_end: FxHashMap<Block, Version>,
    path: Path,
    scopes: Vec<Scope>,
    flows: FxHashMap<Body, Rc<Flow>>,
    /// The nodes that only record facts, and do not count against the budget for inlining.
    bookkeeping: usize,
}

/// Fails with the reason to stay interpreted.
pub fn build(vm: &mut Vm, body: Body, osr: Option<Pc>, tuning: &Tuning, checks: Checks) -> Result<Graph, &'static str> {
    let mut graph = Graph::new(Position { body, pc: osr.unwrap_or(Pc(0)) }, checks);
    let mut memory = Memory::new(Ages::Numbered);
    let path = Path { block: graph.new_block(1.0), registers: Vec::new(), memory: memory.unknown(), checkpoint: None };
    let mut builder = Builder {
        vm,
        tuning,
        graph,
        facts: Facts::default(),
        memory,
        memory_at_end: FxHashMap::default(),
        path,
        scopes: Vec::new(),
        flows: FxHashMap::default(),
        bookkeeping: 0,
    };
    match builder.root(body, osr) {
        Err(Stop::Refused(reason)) => Err(reason),
        Ok(()) | Err(Stop::Ended) => Ok(builder.graph),
    }
}

impl Builder<'_, '_> {
    fn root(&mut self, body: Body, osr: Option<Pc>) -> Built {
        if self.vm.body(body.method()) != Some(body) {
            return Err(Stop::Refused("it has been redefined"));
        }
        if body.size() > LARGEST_METHOD {
            return Err(Stop::Refused("it is too large"));
        }
        let flow = self.new_flow(body, osr.unwrap_or(Pc(0)));
        if let Some(reason) = refusal(body, &flow) {
            return Err(Stop::Refused(reason));
        }
        self.path.registers = vec![None; body.registers() + 1];
        self.push_scope(body, flow.clone(), None, 1.0);
        if let Some(header) = osr {
            self.take_over_frame(body.method(), &flow, header);
        } else {
            for (index, &kind) in flow.code.arguments.iter().enumerate() {
                let param = self.graph.new_param(ENTRY, kind.into(), Stamp::ANY);
                self.path.registers[index] = Some(param);
                // The collector does not update an argument that nothing reads, so it may be stale.
                if flow.analysis.is_live(Pc(0), Reg(index as u16)) {
                    self.declare_argument(body.method(), index, param);
                }
            }
            self.stateful(Op::CheckStack, Type::Void, &[]);
        }
        self.run_scope()?;
        for path in std::mem::take(&mut self.scope_mut().returns) {
            self.graph[path.block].end = End::Return(path.registers[0]);
        }
        Ok(())
    }

    /// Reads the registers of the interpreter's frame.
    fn take_over_frame(&mut self, method: Method, flow: &Flow, header: Pc) {
        let frame = self.graph.new_param(ENTRY, Type::Long, Stamp::ANY);
        for (register, kind) in flow.analysis.live_kinds(header) {
            let value = self.effect(Op::Register(register.0), kind.into(), &[frame]);
            self.set(register, value);
            // A register that is never written still holds its argument.
            let is_written = |instr: &Instr| instr.result().is_some_and(|(written, _)| written == register);
            if register.index() < flow.code.arguments.len() && !flow.code.instrs.iter().any(is_written) {
                self.declare_argument(method, register.index(), value);
            }
        }
    }

    /// Gives a new node, which is an argument of the root, the stamp that its descriptor promises.
    fn declare_argument(&mut self, method: Method, index: usize, value: Value) {
        let stamp = match index.checked_sub(usize::from(!method.is_static())) {
            None => Stamp::declared(Some(method.holder())).and(Stamp::NON_ZERO),
            Some(index) => {
                let descriptor = method.parameters().nth(index).unwrap_or_default();
                self.declared(value, method.holder(), descriptor)
            }
        };
        self.graph[value].stamp = stamp;
    }

    fn new_flow(&self, body: Body, entry: Pc) -> Rc<Flow> {
        self.vm.complete_profile(body);
        Rc::new(Flow::new(body, entry))
    }

    fn push_scope(&mut self, body: Body, flow: Rc<Flow>, caller: Option<StateId>, weight: f32) {
        self.vm.enter(body, self.scopes.len());
        let count = flow.regions.len();
        self.scopes.push(Scope {
            body,
            pc: flow.regions[0].start,
            flow,
            caller,
            suspended: Vec::new(),
            entry: self.path.block,
            weight,
            arrivals: vec![Vec::new(); count],
            headers: vec![None; count],
            visited: vec![false; count],
            returns: Vec::new(),
        });
    }

    fn scope(&self) -> &Scope {
        self.scopes.last().expect("there is a scope while building")
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("there is a scope while building")
    }

    fn position(&self) -> Position {
        self.scope().position()
    }

    fn site(&self, reason: Reason) -> Site {
        Site { position: self.position(), reason }
    }

    fn get(&self, register: Reg) -> Built<Value> {
        self.path.registers[register.index()].ok_or(Stop::Refused("it reads a register of no definite type"))
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.path.registers[register.index()] = Some(self.plain(value));
    }
}

fn refusal(body: Body, flow: &Flow) -> Option<&'static str> {
    if flow.code.instrs.iter().any(|instr| matches!(instr, Instr::BeginLocking { .. })) {
        return Some("its locking is not provably structured");
    }
    body.method().stays_interpreted().then_some("the security manager reads its frame")
}
