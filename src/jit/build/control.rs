//! Branches, merges and loops.

use super::builder::{Builder, Built, Path, Returned, Stop};
use super::flow::{Flow, RegionId};
use super::refusal::Refusal;
use crate::jit::ir::*;
use crate::jit::vm::ExitReason;
use crate::jit::vm::surveys::Site;
use cranelift_entity::EntityRef;
use rjit_runtime::code::{Instr, Pc, Reg, SwitchTable};
use std::collections::BTreeMap;

/// How often a loop's header is taken to run for each entry.
const LOOP_FREQUENCY: f32 = 8.0;
/// A switch that has met an untaken case more often gets code for all its cases.
const MOST_SWITCH_FAILURES: usize = 1;

impl Builder<'_, '_> {
    /// Builds the innermost scope from the path, and leaves its `returns`.
    pub(super) fn run_scope(&mut self) -> Built {
        let flow = self.scope().flow.clone();
        let path = self.path.clone();
        self.scope_mut().visits[RegionId::ENTRY].arrivals.push(path);
        for &region in &flow.order {
            self.scope_mut().visits[region].has_begun = true;
            if let Err(Stop::Refused(reason)) = self.region(&flow, region) {
                return Err(Stop::Refused(reason));
            }
        }
        Ok(())
    }

    fn region(&mut self, flow: &Flow, index: RegionId) -> Built {
        let arrivals = std::mem::take(&mut self.scope_mut().visits[index].arrivals);
        if arrivals.is_empty() {
            return Ok(());
        }
        let start = flow.regions[index].start;
        let end = flow.regions[index].end;
        self.scope_mut().pc = start;
        let is_handler = matches!(flow.code.instrs[start.index()], Instr::Catch { .. });
        let exception = usize::from(flow.code.registers);
        let is_live = |register: usize| {
            if register == exception { is_handler } else { flow.analysis.is_live(start, Reg(register as u16)) }
        };
        self.merge(arrivals, is_live);
        let is_loop = flow.regions[index].written.is_some();
        if is_loop {
            // A state at a handler's first instruction would lack its exception, so such a loop polls after that.
            if !is_handler {
                self.stateful(Op::LoopEntry, Type::Void, &[]);
            }
            self.begin_loop(flow, index, is_live);
            if !is_handler {
                self.stateful(Op::Poll, Type::Void, &[]);
            }
        }
        for pc in (start.0..end.0).map(Pc) {
            self.vm.poll();
            self.scope_mut().pc = pc;
            if !(is_handler && pc == start) {
                self.offer_checkpoint();
            }
            self.instruction(&flow.code, flow.code.instrs[pc.index()])?;
            if is_loop && is_handler && pc == start {
                self.scope_mut().pc = pc.next();
                self.stateful(Op::Poll, Type::Void, &[]);
            }
        }
        let last = Pc(end.0.saturating_sub(1).max(start.0));
        self.arrive(self.scopes.len() - 1, flow.target(last, end))
    }

    fn new_block(&mut self, dominator: Block, frequency: f32) -> Block {
        let block = self.graph.new_block(frequency);
        self.facts.dominators.add(dominator.index());
        block
    }

    /// Ends a block that dominates its successors.
    fn end_dominator(&mut self, end: End) {
        self.memory_at_end.insert(self.path.block, self.path.memory);
        self.graph[self.path.block].end = end;
    }

    pub(super) fn frequency(&self) -> f32 {
        self.graph[self.path.block].frequency
    }

    /// Continues from all the paths, of which there is at least one, with the registers that are live.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>, is_live: impl Fn(usize) -> bool) {
        if paths.len() == 1 {
            self.path = paths.remove(0);
            return;
        }
        let dominator = Block::new(self.facts.dominators.common(paths.iter().map(|path| path.block.index())));
        let block = self.new_block(dominator, paths.iter().map(|path| self.graph[path.block].frequency).sum());
        let mut arguments = vec![Vec::new(); paths.len()];
        let mut registers = vec![None; paths[0].registers.len()];
        for index in (0..registers.len()).filter(|&index| is_live(index)) {
            let Some(values) = paths.iter().map(|path| path.registers[index]).collect::<Option<Values>>() else {
                continue;
            };
            let ty = self.graph[values[0]].ty;
            if values.iter().all(|&value| value == values[0]) {
                registers[index] = Some(values[0]);
            } else if values.iter().all(|&value| self.graph[value].ty == ty) {
                registers[index] = Some(self.merge_values(block, &paths, &values, &mut arguments));
            }
        }
        let memory = self.memory.merge(paths.iter().map(|path| path.memory).collect(), self.memory_at_end[&dominator]);
        let checkpoint = paths[0].checkpoint.filter(|&state| paths.iter().all(|path| path.checkpoint == Some(state)));
        for (path, arguments) in paths.iter().zip(arguments) {
            self.graph[path.block].end = End::Jump(block, arguments);
        }
        self.path = Path { block, registers, memory, checkpoint };
    }

    /// A parameter with what is known of the value on every path. Each path passes the cast that shows it.
    fn merge_values(&mut self, block: Block, paths: &[Path], values: &[Value], arguments: &mut [Vec<Value>]) -> Value {
        let casts: Values = paths.iter().zip(values).map(|(path, &value)| self.refined_in(path.block, value)).collect();
        let stamp = casts.iter().map(|&cast| self.graph[cast].stamp).reduce(Stamp::or).unwrap_or(Stamp::ANY);
        for (arguments, &cast) in arguments.iter_mut().zip(&casts) {
            arguments.push(self.earliest(cast, stamp).unwrap_or(cast));
        }
        let param = self.graph.new_param(block, self.graph[values[0]].ty, stamp);
        self.graph[param].position = self.position();
        if let Some(&likely) = values.iter().find_map(|value| self.facts.likely.get(value)) {
            self.facts.likely.insert(param, likely);
        }
        param
    }

    /// Nothing is known of what later iterations pass, so the header's parameters have no stamps.
    fn begin_loop(&mut self, flow: &Flow, index: RegionId, is_live: impl Fn(usize) -> bool) {
        let region = &flow.regions[index];
        let written = region.written.as_deref().unwrap_or_default();
        let dominator = if region.irreducible { self.scope().entry } else { self.path.block };
        let header = self.new_block(dominator, self.frequency() * LOOP_FREQUENCY);
        let typed: Vec<usize> = flow.analysis.live_kinds(region.start).map(|(register, _)| register.index()).collect();
        let has_kind = |register: usize| typed.is_empty() || register == written.len() - 1 || typed.contains(&register);
        let mut carried = Vec::new();
        let mut arguments = Vec::new();
        for (register, content) in self.path.registers.iter_mut().enumerate() {
            match *content {
                Some(_) if !is_live(register) || !has_kind(register) => *content = None,
                Some(value) if written[register] => {
                    *content = Some(self.graph.new_param(header, self.graph[value].ty, Stamp::ANY));
                    carried.push(register);
                    arguments.push(value);
                }
                _ => {}
            }
        }
        self.end_dominator(End::Jump(header, arguments));
        self.scope_mut().visits[index].header = Some((header, carried));
        // Outside a constructor, a loop cannot write the final fields of an object that was usable before it.
        let may_construct = region.irreducible || self.scopes.iter().any(|scope| scope.body.method().is_constructor());
        self.path.memory = if may_construct { self.memory.unknown() } else { self.memory.open_loop(self.path.memory) };
        self.path.block = header;
        self.path.checkpoint = None;
    }

    /// Ends the path at a region of the scope at `depth`, whose registers it holds.
    pub(super) fn arrive(&mut self, depth: usize, region: RegionId) -> Built {
        let scope = &mut self.scopes[depth];
        if !scope.visits[region].has_begun {
            scope.visits[region].arrivals.push(self.path.clone());
            return Ok(());
        }
        let Some((header, carried)) = &scope.visits[region].header else {
            return Err(Stop::Refused(Refusal::LoopEnteredSideways));
        };
        let params = self.graph[*header].params.iter().zip(carried);
        let argument = |(&param, &index): (&Value, &usize)| {
            self.path.registers[index].filter(|&value| self.graph[value].ty == self.graph[param].ty)
        };
        let arguments = params.map(argument).collect::<Option<Vec<Value>>>();
        let arguments = arguments.ok_or(Stop::Refused(Refusal::RegisterChangesType))?;
        self.graph[self.path.block].end = End::Jump(*header, arguments);
        Ok(())
    }

    pub(super) fn go_to(&mut self, target: Pc) -> Built {
        self.arrive(self.scopes.len() - 1, self.scope().flow.target(self.scope().pc, target))
    }

    /// Continues where the condition holds, and returns the path where it does not.
    pub(super) fn fork(&mut self, condition: Condition, probability: f32) -> Path {
        let from = self.path.block;
        let frequency = self.frequency();
        let [then, otherwise] = [probability, 1.0 - probability].map(|share| self.new_block(from, frequency * share));
        self.end_dominator(End::Branch(condition, [then, otherwise]));
        self.enter_arm(otherwise, !condition);
        let other = self.path.clone();
        self.enter_arm(then, condition);
        other
    }

    fn enter_arm(&mut self, block: Block, condition: Condition) {
        self.path.block = block;
        let arm = self.append(Op::Arm, Type::Void, &[]);
        self.learn(arm, condition);
    }

    /// Builds both arms, and merges what they give.
    pub(super) fn either(
        &mut self,
        condition: Condition,
        probability: f32,
        then: impl FnOnce(&mut Self) -> Returned,
        otherwise: impl FnOnce(&mut Self) -> Returned,
    ) -> Returned {
        let condition = fold::canonical(&self.graph, condition);
        match self.decide(condition) {
            Answer::Always => return then(self),
            Answer::Never => return otherwise(self),
            Answer::Unknown => {}
        }
        let other = self.fork(condition, probability);
        let mut paths = Vec::new();
        self.build_arm(then, &mut paths)?;
        self.path = other;
        self.build_arm(otherwise, &mut paths)?;
        if paths.is_empty() {
            return Err(Stop::Ended);
        }
        self.merge(paths, |_| true);
        Ok(self.path.registers.pop().flatten())
    }

    /// Unless the arm ends, adds its path, with its result as one more register.
    fn build_arm(&mut self, arm: impl FnOnce(&mut Self) -> Returned, paths: &mut Vec<Path>) -> Built {
        match arm(self) {
            Ok(result) => {
                let mut path = self.path.clone();
                path.registers.push(result.map(|result| self.plain(result)));
                paths.push(path);
                Ok(())
            }
            Err(Stop::Ended) => Ok(()),
            Err(refused) => Err(refused),
        }
    }

    pub(super) fn branch(&mut self, condition: Condition, target: Pc) -> Built {
        let condition = fold::canonical(&self.graph, condition);
        let pc = self.scope().pc;
        let first = <[u32; 2]>::from(self.position().branch_counts());
        let surveyed = self.surveyed_edges([target, pc.next()].into_iter()).map(|counts| [counts[0], counts[1]]);
        let trusted = surveyed.filter(|&counts| self.trusts(counts));
        let one_sided =
            [Some(first), trusted].into_iter().flatten().find(|[taken, not_taken]| (*taken == 0) != (*not_taken == 0));
        let mut outcome = self.decide(condition);
        if outcome == Answer::Unknown
            && let Some([taken, _]) = one_sided
            && self.tuning.prunes
            && self.may_speculate(ExitReason::UntakenBranch)
            && !(taken == 0 && self.leaves_loop(target))
        {
            self.guard(condition.is(taken != 0), ExitReason::UntakenBranch)?;
            outcome = Answer::from(taken != 0);
        }
        match outcome {
            Answer::Always => {
                self.go_to(target)?;
                Err(Stop::Ended)
            }
            Answer::Never => Ok(()),
            Answer::Unknown => {
                let [taken, not_taken] = surveyed.unwrap_or(first).map(|count| count as f32);
                let other = self.fork(condition, (taken + 0.5) / (taken + not_taken + 1.0));
                self.count(Site::Edge(pc, target));
                self.go_to(target)?;
                self.path = other;
                self.count(Site::Edge(pc, pc.next()));
                Ok(())
            }
        }
    }

    /// Whether the jump ends the loop whose header it is in. Most loops end, even if this one has not yet.
    fn leaves_loop(&self, target: Pc) -> bool {
        let flow = &self.scope().flow;
        let pc = self.scope().pc;
        target > pc && flow.regions[flow.target(pc, pc)].written.is_some()
    }

    pub(super) fn switch(&mut self, key: Value, table: &SwitchTable) -> Built {
        if let Some(key) = self.graph.integer(key) {
            let case = table.cases.iter().find(|(case, _)| i64::from(*case) == key);
            return self.go_to(case.map_or(table.default, |(_, target)| *target));
        }
        let mut totals = BTreeMap::<Pc, f32>::new();
        let targets = table.cases.iter().map(|(_, target)| *target).chain([table.default]);
        for (target, count) in targets.zip(self.position().switch_counts()) {
            *totals.entry(target).or_default() += count as f32;
        }
        let start = self.path.clone();
        let total = totals.values().sum::<f32>();
        let prunes = self.tuning.prunes
            && total > 0.0
            && self.speculation(ExitReason::UntakenBranch).failures() <= MOST_SWITCH_FAILURES;
        let surveyed = self.surveyed_edges(totals.keys().copied());
        let weights: Vec<f32> = match surveyed {
            Some(counts) => counts.into_iter().map(|count| count as f32).collect(),
            None => totals.values().copied().collect(),
        };
        let whole = weights.iter().sum::<f32>();
        let mut blocks = BTreeMap::new();
        let mut untaken = None;
        for ((target, count), weight) in totals.into_iter().zip(weights) {
            if let Some(block) = untaken.filter(|_| count == 0.0) {
                blocks.insert(target, block);
                continue;
            }
            let block = self.new_block(start.block, self.graph[start.block].frequency * (weight + 0.1) / (whole + 1.0));
            blocks.insert(target, block);
            self.path = Path { block, ..start.clone() };
            if prunes && count == 0.0 {
                untaken = Some(block);
                self.exit(ExitReason::UntakenBranch);
            } else {
                self.count(Site::Edge(self.scope().pc, target));
                self.go_to(target)?;
            }
        }
        let default = blocks[&table.default];
        let cases = table.cases.iter().map(|(key, target)| (*key, blocks[target]));
        self.path = start;
        self.end_dominator(End::Switch { key, cases: cases.filter(|&(_, block)| block != default).collect(), default });
        Ok(())
    }
}
