//! Builds a graph from register code and its profile, inlining as it goes.
//!
//! The builder folds constants, shares equal operations and drops the checks that a dominating one has made, since
//! each of these exposes more to inline. It never loads, resolves or initialises: what has not happened yet becomes an
//! exit. An exit resumes at the *checkpoint*, the first instruction since the last side effect that needed one, so
//! all the guards between two side effects share one state. It runs without reaching a safepoint.
//!
//! Whatever it reads from the VM and relies on, it must also tell its `Recorder`: see `conditions`.

mod calls;
mod control;
mod exceptions;
mod facts;
mod flow;
mod instructions;
mod intrinsics;
mod objects;

use super::conditions::Recorder;
use super::ir::*;
use super::profiles;
use facts::{Facts, Info};
use flow::Flow;
use rjit_runtime::cache::Entry;
use rjit_runtime::code::{Instr, Pc, Reg};
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::event::Inlining;
use rjit_runtime::model::{Body, Class, Root, known};
use rjit_runtime::thread::Thread;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Beyond this many instructions, a method stays interpreted.
const LARGEST_METHOD: usize = 12_000;

/// What installed code must keep, and what it relies on.
#[derive(Default)]
pub struct Dependencies {
    pub constants: Vec<Root>,
    pub classes: Vec<&'static Class>,
    pub assumptions: Vec<Assumption>,
    /// Only kept for a listener.
    pub inlining: Vec<Inlining>,
}

impl Drop for Dependencies {
    fn drop(&mut self) {
        self.constants.iter().for_each(|root| root.free());
    }
}

/// Why the path being built goes no further.
enum Stop {
    /// Its block has an end.
    Ended,
    Refused(&'static str),
}

type Built<T = ()> = Result<T, Stop>;

/// A point in the code being built, whose block has no end yet.
#[derive(Clone)]
struct Path {
    block: Block,
    /// Of the innermost scope. The last holds an exception on its way to a handler.
    registers: Vec<Option<Value>>,
    /// What loads are known to give: the load, its operands, the value.
    memory: Vec<(Op, Values, Value)>,
    checkpoint: Option<StateId>,
}

/// A method being built, the root or an inlined one.
struct Scope {
    body: &'static Body,
    flow: Rc<Flow>,
    pc: Pc,
    /// The frames of the callers, at their calls.
    caller: Option<StateId>,
    /// The scope's own registers while it is in an inlined call.
    suspended: Vec<Option<Value>>,
    entry: Block,
    /// How often it runs for each run of the root's hottest parts, at most 1.
    weight: f32,
    /// By region: the paths that have arrived, and for a loop its header with the registers that it takes.
    arrivals: Vec<Vec<Path>>,
    headers: Vec<Option<(Block, Vec<usize>)>>,
    visited: Vec<bool>,
    returns: Vec<Path>,
}

struct Builder<'t> {
    t: &'t Thread,
    graph: Graph,
    facts: Facts,
    path: Path,
    scopes: Vec<Scope>,
    flows: FxHashMap<&'static Body, Rc<Flow>>,
    objects: FxHashMap<usize, Root>,
    dependencies: Dependencies,
    record: Recorder,
    cache: Option<&'t Entry>,
    /// Whether branches that were never taken become exits.
    prune: bool,
}

/// The thread's local handles keep what the graph names alive. Fails with the reason to stay interpreted.
pub fn build(
    t: &Thread,
    body: &'static Body,
    osr: Option<Pc>,
    prune: bool,
    cache: Option<&Entry>,
) -> Result<(Graph, Dependencies, Recorder), &'static str> {
    let mut graph = Graph::default();
    let path = Path { block: graph.new_block(1.0), registers: Vec::new(), memory: Vec::new(), checkpoint: None };
    let (facts, flows, objects, dependencies) = Default::default();
    let record = Recorder::new(cache.is_some());
    let mut builder =
        Builder { t, record, cache, graph, facts, path, scopes: Vec::new(), flows, objects, dependencies, prune };
    match builder.root(body, osr) {
        Err(Stop::Refused(reason)) => Err(reason),
        _ => Ok((builder.graph, builder.dependencies, builder.record)),
    }
}

fn refusal(body: &Body, flow: &Flow) -> Option<&'static str> {
    if flow.code.instrs.iter().any(|instr| matches!(instr, Instr::BeginLocking { .. })) {
        return Some("its locking is not provably structured");
    }
    body.method.stays_interpreted().then_some("the security manager reads its frame")
}

impl Builder<'_> {
    fn root(&mut self, body: &'static Body, osr: Option<Pc>) -> Built {
        if body.method.body() != Some(body) {
            return Err(Stop::Refused("it has been redefined"));
        }
        if body.ops.len() > LARGEST_METHOD {
            return Err(Stop::Refused("it is too large"));
        }
        let flow = self.new_flow(body, osr.unwrap_or(Pc(0)));
        refusal(body, &flow).map_or(Ok(()), |reason| Err(Stop::Refused(reason)))?;
        self.path.registers = vec![None; usize::from(body.registers) + 1];
        if let Some(header) = osr {
            let frame = self.graph.new_param(ENTRY, Type::Long);
            for (register, kind) in flow.analysis.live_kinds(header) {
                let value = self.graph.append(ENTRY, Op::Register(register.0), kind.into(), &[frame], None);
                self.path.registers[register.index()] = Some(value);
            }
        } else {
            for (index, &kind) in flow.code.arguments.iter().enumerate() {
                self.path.registers[index] = Some(self.graph.new_param(ENTRY, kind.into()));
            }
        }
        // Registers that are never written still hold the arguments.
        let unwritten = |index: usize| {
            flow.code.instrs.iter().all(|instr| instr.result().is_none_or(|(dst, _)| dst.index() != index))
        };
        for (index, info) in
            Info::of_arguments(body.method).enumerate().filter(|(index, _)| osr.is_none() || unwritten(*index))
        {
            if let Some(value) = self.path.registers[index] {
                self.trust(body.method.class, info);
                self.facts.declare(value, info);
            }
        }
        self.push_scope(body, flow, None, 1.0);
        if osr.is_none() {
            self.stateful(Op::CheckStack, Type::Void, &[]);
        }
        self.run_scope()?;
        for path in std::mem::take(&mut self.scope_mut().returns) {
            self.graph[path.block].end = End::Return(path.registers[0]);
        }
        Ok(())
    }

    fn new_flow(&self, body: &'static Body, entry: Pc) -> Rc<Flow> {
        self.cache.and_then(|cache| profiles::restore(self.t, cache, body));
        Rc::new(Flow::new(body, entry))
    }

    fn push_scope(&mut self, body: &'static Body, flow: Rc<Flow>, caller: Option<StateId>, weight: f32) {
        self.keep(body.method.class);
        self.record.enter(body, self.scopes.len());
        if !known::options().agents.is_empty() {
            self.assume(Assumption::Current(body));
        }
        let (count, pc, entry) = (flow.regions.len(), flow.regions[0].start, self.path.block);
        let (arrivals, headers, visited) = (vec![Vec::new(); count], vec![None; count], vec![false; count]);
        let (suspended, returns) = Default::default();
        self.scopes.push(Scope {
            body,
            flow,
            pc,
            caller,
            suspended,
            entry,
            weight,
            arrivals,
            headers,
            visited,
            returns,
        });
    }

    fn scope(&self) -> &Scope {
        self.scopes.last().expect("there is a scope while building")
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("there is a scope while building")
    }

    fn keep(&mut self, class: &'static Class) {
        if !class.owner.permanent && !self.dependencies.classes.contains(&class) {
            self.dependencies.classes.push(class);
            self.t.mirror(class);
        }
    }

    fn get(&self, register: Reg) -> Built<Value> {
        self.path.registers[register.index()].ok_or(Stop::Refused("it reads a register of no definite type"))
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.path.registers[register.index()] = Some(value);
    }

    /// An operation without effects, folded or shared if possible.
    fn pure(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if let Some(value) =
            fold::fold(&mut self.graph, op, ty, args).or_else(|| self.facts.shared(self.path.block, op, args))
        {
            return value;
        }
        let value = self.graph.append(self.path.block, op, ty, args, None);
        self.facts.share(self.path.block, op, args, value);
        value
    }

    fn effect(&mut self, op: Op, ty: Type, args: &[Value], state: Option<StateId>) -> Value {
        if op.effect() == Effect::Writes {
            self.path.checkpoint = None;
        }
        if op.clobbers_memory() {
            self.path.memory.clear();
        }
        self.graph.append(self.path.block, op, ty, args, state)
    }

    /// An operation that may exit to the checkpoint.
    fn stateful(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let state = self.checkpoint();
        self.effect(op, ty, args, Some(state))
    }

    fn checkpoint(&mut self) -> StateId {
        let (flow, pc) = (self.scope().flow.clone(), self.scope().pc);
        let state = self.path.checkpoint.unwrap_or_else(|| self.state(self.scopes.len() - 1, flow.analysis.live(pc)));
        *self.path.checkpoint.insert(state)
    }

    /// The frames from `depth` outwards, with these of the path's registers.
    fn state(&mut self, depth: usize, live: impl Iterator<Item = Reg>) -> StateId {
        let Scope { body, pc, caller, .. } = self.scopes[depth];
        let registers = live.filter_map(|register| Some((register, self.path.registers[register.index()]?))).collect();
        self.graph.new_state(State { body, pc, registers, caller, fields: Vec::new() })
    }

    /// The state in the middle of the instruction at `depth`: what is needed after it, or by its handlers.
    fn state_during(&mut self, depth: usize) -> StateId {
        let (flow, pc) = (self.scopes[depth].flow.clone(), self.scopes[depth].pc);
        let instr = &flow.code.instrs[pc.index()];
        let result = instr.result().map(|(register, _)| register);
        let after =
            |register| instr.falls_through() && Some(register) != result && flow.analysis.is_live(pc.next(), register);
        let needed = |register| {
            after(register) || flow.code.handlers_at(pc).any(|handler| flow.analysis.is_live(handler.target, register))
        };
        self.state(depth, flow.analysis.live(pc).filter(|&register| needed(register)))
    }

    fn site(&self, reason: Reason) -> Site {
        Site { body: self.scope().body, pc: self.scope().pc, reason }
    }

    fn may_speculate(&self, reason: Reason) -> bool {
        self.site(reason).failures() == 0
    }

    /// An exit that keeps happening is not worth compiling again for.
    fn exit_site(&self, reason: Reason) -> Site {
        self.site(if self.site(reason).failures() > 2 { Reason::Rare } else { reason })
    }

    fn exit(&mut self, reason: Reason) -> Stop {
        self.graph[self.path.block].end =
            End::Exit { state: self.checkpoint(), site: self.exit_site(reason), exception: None };
        Stop::Ended
    }

    fn guard(&mut self, condition: Condition, reason: Reason) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        match self.decide(condition) {
            Some(true) => {}
            Some(false) => return Err(self.exit(reason)),
            None => {
                self.stateful(
                    Op::Guard(condition.test, condition.expected, self.exit_site(reason)),
                    Type::Void,
                    &condition.args,
                );
                self.facts.assume(&self.graph, self.path.block, condition);
            }
        }
        Ok(())
    }
}

fn test(test: Test, left: Value, right: Value) -> Condition {
    Condition { test, args: [left, right], expected: true }
}
