//! Branches, merges and loops.

use super::facts::Info;
use super::{Builder, Built, Path, Stop};
use crate::jit::ir::*;
use rjit_runtime::code::{Instr, Pc, Reg, SwitchTable};
use std::sync::atomic::Ordering::Relaxed;

/// How often a loop's header is taken to run for each entry.
const LOOP_FREQUENCY: f32 = 8.0;

impl Builder<'_> {
    /// Builds the innermost scope from the path, and leaves its `returns`.
    pub(super) fn run_scope(&mut self) -> Built {
        let (flow, path) = (self.scope().flow.clone(), self.path.clone());
        self.scope_mut().arrivals[0].push(path);
        for &index in &flow.order {
            let region = &flow.regions[index];
            let arrivals = std::mem::take(&mut self.scope_mut().arrivals[index]);
            self.scope_mut().visited[index] = true;
            if arrivals.is_empty() {
                continue;
            }
            self.scope_mut().pc = region.start;
            let is_handler = matches!(flow.code.instrs[region.start.index()], Instr::Catch { .. });
            let exception = usize::from(flow.code.registers);
            self.merge(arrivals, |register| {
                if register == exception {
                    is_handler
                } else {
                    flow.analysis.is_live(region.start, Reg(register as u16))
                }
            });
            if let Some(written) = &region.written {
                self.begin_loop(index, written, region.irreducible, is_handler);
            }
            let last = Pc(region.end.0.saturating_sub(1).max(region.start.0));
            let outcome = (region.start.0..region.end.0).map(Pc).try_for_each(|pc| {
                self.scope_mut().pc = pc;
                self.instruction(&flow.code, flow.code.instrs[pc.index()])
            });
            match outcome.and_then(|()| self.arrive(self.scopes.len() - 1, flow.target(last, region.end))) {
                Err(Stop::Refused(reason)) => return Err(Stop::Refused(reason)),
                _ => continue,
            }
        }
        Ok(())
    }

    pub(super) fn new_block(&mut self, dominator: Block, frequency: f32) -> Block {
        let block = self.graph.new_block(frequency);
        self.facts.set_dominator(block, dominator);
        block
    }

    pub(super) fn frequency(&self) -> f32 {
        self.graph[self.path.block].frequency
    }

    /// Continues from all the paths, of which there is at least one, with the registers that are `live`.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>, live: impl Fn(usize) -> bool) {
        if paths.len() == 1 {
            self.path = paths.remove(0);
            return;
        }
        let dominator =
            paths.iter().map(|path| path.block).reduce(|a, b| self.facts.common_dominator(a, b)).unwrap_or(ENTRY);
        let block = self.new_block(dominator, paths.iter().map(|path| self.graph[path.block].frequency).sum());
        let mut arguments = vec![Vec::new(); paths.len()];
        let mut registers = vec![None; paths[0].registers.len()];
        for (index, merged) in registers.iter_mut().enumerate().filter(|(index, _)| live(*index)) {
            let Some(values) = paths.iter().map(|path| path.registers[index]).collect::<Option<Values>>() else {
                continue;
            };
            let ty = self.graph[values[0]].ty;
            if values.iter().all(|&value| value == values[0]) {
                *merged = Some(values[0]);
            } else if values.iter().all(|&value| self.graph[value].ty == ty) {
                let param = *merged.insert(self.graph.new_param(block, ty));
                arguments.iter_mut().zip(&values).for_each(|(arguments, &value)| arguments.push(value));
                if ty == Type::Ref {
                    let objects = paths.iter().zip(&values).filter(|(_, value)| self.graph.integer(**value).is_none());
                    let info = objects
                        .map(|(path, &value)| self.facts.info(path.block, value))
                        .reduce(Info::or)
                        .unwrap_or_default();
                    let non_null = info.non_null && values.iter().all(|&value| self.graph.integer(value).is_none());
                    self.facts.declare(param, Info { non_null, ..info });
                }
            }
        }
        let mut memory = std::mem::take(&mut paths[0].memory);
        memory.retain(|entry| paths[1..].iter().all(|path| path.memory.contains(entry)));
        let checkpoint = paths[0].checkpoint.filter(|&state| paths.iter().all(|path| path.checkpoint == Some(state)));
        for (path, arguments) in paths.iter().zip(arguments) {
            self.graph[path.block].end = End::Jump(block, arguments);
        }
        self.path = Path { block, registers, memory, checkpoint };
    }

    fn begin_loop(&mut self, region: usize, written: &[bool], irreducible: bool, is_handler: bool) {
        let (flow, pc, before) = (self.scope().flow.clone(), self.scope().pc, self.path.block);
        // A handler's state would lack its exception, and such a loop passes calls anyway.
        if !is_handler {
            self.stateful(Op::LoopEntry(self.site(Reason::HoistedCheck)), Type::Void, &[]);
        }
        let header =
            self.new_block(if irreducible { self.scope().entry } else { before }, self.frequency() * LOOP_FREQUENCY);
        let (mut carried, mut arguments) = (Vec::new(), Vec::new());
        let kinds: Vec<_> = flow.analysis.live_kinds(pc).map(|(register, _)| register.index()).collect();
        for (index, register) in self.path.registers.iter_mut().enumerate() {
            let live =
                if index == written.len() - 1 { is_handler } else { flow.analysis.is_live(pc, Reg(index as u16)) };
            if let Some(value) = register
                .take()
                .filter(|_| live && (kinds.is_empty() || index == written.len() - 1 || kinds.contains(&index)))
            {
                *register =
                    Some(if written[index] { self.graph.new_param(header, self.graph[value].ty) } else { value });
                carried.extend(written[index].then_some(index));
                arguments.extend(written[index].then_some(value));
            }
        }
        self.graph[before].end = End::Jump(header, arguments);
        self.scope_mut().headers[region] = Some((header, carried));
        (self.path.block, self.path.checkpoint) = (header, None);
        self.path.memory.clear();
        if !is_handler {
            self.stateful(Op::Poll, Type::Void, &[]);
        }
    }

    /// Ends the path at a region of the scope at `depth`, whose registers it holds.
    pub(super) fn arrive(&mut self, depth: usize, region: usize) -> Built {
        let scope = &mut self.scopes[depth];
        if !scope.visited[region] {
            scope.arrivals[region].push(self.path.clone());
            return Ok(());
        }
        let Some((header, carried)) = &scope.headers[region] else {
            return Err(Stop::Refused("a loop is only entered sideways"));
        };
        let params = self.graph[*header].params.iter().zip(carried);
        let argument = |(&param, &index): (&Value, &usize)| {
            self.path.registers[index].filter(|&value| self.graph[value].ty == self.graph[param].ty)
        };
        let arguments = params
            .map(argument)
            .collect::<Option<_>>()
            .ok_or(Stop::Refused("a register changes its type in a loop"))?;
        self.graph[self.path.block].end = End::Jump(*header, arguments);
        Ok(())
    }

    pub(super) fn go_to(&mut self, target: Pc) -> Built {
        self.arrive(self.scopes.len() - 1, self.scope().flow.target(self.scope().pc, target))
    }

    /// Continues where the condition holds, and returns the path where it does not.
    pub(super) fn fork(&mut self, condition: Condition, probability: f32) -> Path {
        let (from, frequency) = (self.path.block, self.frequency());
        let targets = [probability, 1.0 - probability].map(|share| self.new_block(from, frequency * share));
        self.graph[from].end = End::Branch(condition, targets);
        self.facts.assume(&self.graph, targets[0], condition);
        self.facts.assume(&self.graph, targets[1], !condition);
        self.path.block = targets[0];
        Path { block: targets[1], ..self.path.clone() }
    }

    /// Builds both arms, and merges what they give.
    pub(super) fn either(
        &mut self,
        condition: Condition,
        probability: f32,
        then: impl FnOnce(&mut Self) -> Built<Option<Value>>,
        otherwise: impl FnOnce(&mut Self) -> Built<Option<Value>>,
    ) -> Built<Option<Value>> {
        let condition = fold::canonical(&self.graph, condition);
        match self.decide(condition) {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let other = self.fork(condition, probability);
        let mut paths = Vec::new();
        let mut finish = |builder: &mut Self, outcome: Built<Option<Value>>| match outcome {
            Ok(result) => {
                builder.path.registers.push(result);
                paths.push(builder.path.clone());
                Ok(())
            }
            Err(Stop::Ended) => Ok(()),
            Err(refused) => Err(refused),
        };
        let outcome = then(self);
        finish(self, outcome)?;
        self.path = other;
        let outcome = otherwise(self);
        finish(self, outcome)?;
        if paths.is_empty() {
            return Err(Stop::Ended);
        }
        self.merge(paths, |_| true);
        Ok(self.path.registers.pop().flatten())
    }

    pub(super) fn branch(&mut self, condition: Condition, target: Pc) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        let (taken, not_taken) = self.scope().body.branch_counts(self.scope().pc);
        let mut outcome = self.decide(condition);
        if outcome.is_none()
            && (taken == 0) != (not_taken == 0)
            && self.prune
            && self.may_speculate(Reason::UntakenBranch)
            && !self.leaves_loop(target, taken == 0)
        {
            self.guard(if taken == 0 { !condition } else { condition }, Reason::UntakenBranch)?;
            outcome = Some(taken != 0);
        }
        match outcome {
            Some(true) => self.go_to(target).and(Err(Stop::Ended)),
            Some(false) => Ok(()),
            None => {
                let other = self.fork(condition, (taken as f32 + 0.5) / (taken as f32 + not_taken as f32 + 1.0));
                self.go_to(target)?;
                self.path = other;
                Ok(())
            }
        }
    }

    /// Whether the arm ends the loop whose header it is in. Most loops end, even if this one has not yet.
    fn leaves_loop(&self, target: Pc, arm_is_target: bool) -> bool {
        let (flow, pc) = (&self.scope().flow, self.scope().pc);
        arm_is_target && target > pc && flow.regions[flow.target(pc, pc)].written.is_some()
    }

    pub(super) fn switch(&mut self, key: Value, table: &SwitchTable) -> Built {
        if let Some(key) = self.graph.integer(key) {
            let case = table.cases.iter().find(|(case, _)| i64::from(*case) == key);
            return self.go_to(case.map_or(table.default, |(_, target)| *target));
        }
        let counts = &self.scope().body.switch_site(self.scope().pc).targets;
        let mut totals = std::collections::BTreeMap::<Pc, f32>::new();
        for (target, (_, count)) in table.cases.iter().map(|(_, target)| *target).chain([table.default]).zip(counts) {
            *totals.entry(target).or_default() += count.load(Relaxed) as f32;
        }
        let (start, total) = (self.path.clone(), totals.values().sum::<f32>());
        let prune = self.prune && total > 0.0 && self.site(Reason::UntakenBranch).failures() < 2;
        let (mut blocks, mut untaken) = (std::collections::BTreeMap::new(), None);
        for (target, count) in totals {
            if let Some(block) = untaken.filter(|_| count == 0.0) {
                blocks.insert(target, block);
                continue;
            }
            let block = self.new_block(start.block, self.graph[start.block].frequency * (count + 0.1) / (total + 1.0));
            blocks.insert(target, block);
            self.path = Path { block, ..start.clone() };
            if prune && count == 0.0 {
                untaken = Some(block);
                self.exit(Reason::UntakenBranch);
            } else {
                self.go_to(target)?;
            }
        }
        let cases = table.cases.iter().filter(|(_, target)| blocks[target] != blocks[&table.default]);
        let cases = cases.map(|(key, target)| (*key, blocks[target])).collect();
        self.graph[start.block].end = End::Switch { key, cases, default: blocks[&table.default] };
        Ok(())
    }
}
