//! The method being compiled: its way in, from a call or from a running loop, and its returns.

use super::builder::{Builder, Built, Path, Stop};
use super::facts::Facts;
use super::flow::Flow;
use super::refusal::{Refusal, check_compilable};
use crate::jit::ir::memory::{Ages, Memory};
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use crate::jit::vm::surveys::Plan;
use crate::jit::vm::{Body, Method, Position, Vm};
use rjit_runtime::code::{Instr, Pc, Reg};
use rustc_hash::FxHashMap;

/// Fails with the reason to stay interpreted. With a plan, the code makes a survey, and the plan is filled.
pub fn build(
    vm: &mut Vm,
    body: Body,
    osr: Option<Pc>,
    tuning: &Tuning,
    checks: Checks,
    plan: Option<Plan>,
) -> Result<(Graph, Option<Plan>), Refusal> {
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
        plan,
        has_allocated: false,
        last_with_checkpoint: None,
    };
    match builder.root(body, osr) {
        Err(Stop::Refused(reason)) => Err(reason),
        Ok(()) | Err(Stop::Ended) => Ok((builder.graph, builder.plan)),
    }
}

impl Builder<'_, '_> {
    fn root(&mut self, body: Body, osr: Option<Pc>) -> Built {
        if self.vm.body(body.method()) != Some(body) {
            return Err(Stop::Refused(Refusal::Redefined));
        }
        if body.method().is_excluded() {
            return Err(Stop::Refused(Refusal::Excluded));
        }
        let flow = self.new_flow(body, osr.unwrap_or(Pc(0)));
        check_compilable(body, &flow).map_err(Stop::Refused)?;
        self.path.registers = vec![None; body.registers() + 1];
        self.push_scope(body, flow.clone(), None, 1.0, self.root_trail(body));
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
            self.count_entry()?;
            self.try_own_routine(body.method());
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
            self.vm.poll();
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
}
