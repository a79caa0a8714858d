//! Verification by type inference (JVMS §4.10.2).
//!
//! Frames that hold different return addresses are kept apart, so a subroutine is in effect verified once for each
//! `jsr` (Coglio, "Simple verification technique for complex Java bytecode subroutines").

use super::fault::Fault;
use super::frame::Frame;
use super::types::Type;
use super::{Verdict, Verifier};
use crate::classfile::opcode::{self, *};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// An offset, and the slots that hold return addresses there.
type Key = (usize, Vec<(usize, u16)>);

#[derive(Default)]
struct Solution {
    frames: FxHashMap<Key, Frame>,
    pending: BTreeSet<Key>,
    /// For each `jsr`: whether it has only been reached from inside the subroutine that it calls.
    recursive: BTreeMap<usize, bool>,
}

impl Verifier<'_, '_> {
    pub(super) fn infer(&mut self) -> Verdict {
        let mut joins = vec![false; self.starts.len()];
        while self.at < self.starts.len() {
            self.check_operands()?;
            self.check_local_index()?;
            self.check_switch_order()?;
            for target in self.targets() {
                self.require(self.is_instruction(target), Fault::Target(target))?;
                joins[target] = true;
            }
            self.at = self.next();
        }
        self.at = 0;
        let mut handlers = Vec::new();
        for handler in self.code.handlers() {
            self.require(self.code.max_stack > 0, Fault::Overflow)?;
            handlers.push((handler, self.check_handler_entry(handler)?));
            joins[usize::from(handler.handler)] = true;
        }
        let (mut solution, initial) = (Solution::default(), self.initial_frame());
        self.flow(&mut solution, 0, initial)?;
        while let Some(key) = solution.pending.pop_first() {
            (self.at, self.frame) = (key.0, solution.frames[&key].clone());
            loop {
                self.spend(handlers.len())?;
                let (at, before) = (
                    self.at,
                    handlers
                        .iter()
                        .any(|(handler, _)| (handler.start.into()..handler.end.into()).contains(&self.at))
                        .then(|| self.frame.clone()),
                );
                self.execute()?;
                for (handler, caught) in
                    handlers.iter().filter(|(handler, _)| (handler.start.into()..handler.end.into()).contains(&at))
                {
                    let after = (self.byte(0) == INVOKESPECIAL).then(|| self.frame.clone());
                    for frame in before.clone().into_iter().chain(after) {
                        self.flow(
                            &mut solution,
                            handler.handler.into(),
                            Frame { stack: vec![*caught].into(), ..frame },
                        )?;
                    }
                }
                self.follow_jumps(&mut solution)?;
                if !self.falls_through() {
                    break;
                }
                if joins.get(self.next()) != Some(&false) {
                    self.flow(&mut solution, self.next(), self.frame.clone())?;
                    break;
                }
                self.at = self.next();
            }
        }
        solution.recursive.into_iter().try_for_each(|(at, recursive)| {
            self.at = at;
            self.require(!recursive, Fault::RecursiveSubroutine)
        })
    }

    fn follow_jumps(&mut self, solution: &mut Solution) -> Verdict {
        let (op, local) = self.decode();
        if let (RET, address @ Type::ReturnAddress(call)) = (op, self.frame.local(local)) {
            // An address is good for one return.
            self.frame.replace(address, Type::Top);
            let target = usize::from(call) + opcode::length_at(self.code.bytecode, call.into()).unwrap_or(0);
            return self.flow(solution, target, self.frame.clone());
        }
        for target in self.targets() {
            if matches!(op, JSR | JSR_W) {
                *solution.recursive.entry(self.at).or_insert(true) &= self.forget_calls_of(target);
            }
            self.flow(solution, target, self.frame.clone())?;
        }
        Ok(())
    }

    /// Entering a subroutine ends any earlier call of it, which a jump may have left. Returns whether there was one.
    fn forget_calls_of(&mut self, subroutine: usize) -> bool {
        let mut found = false;
        let (here, newest) = (self.at, self.frame.stack.pop());
        for address in self.frame.slots().collect::<Vec<_>>() {
            if let Type::ReturnAddress(call) = address {
                self.at = call.into();
                if self.targets()[0] == subroutine {
                    found = true;
                    self.frame.replace(address, Type::Top);
                }
            }
        }
        self.at = here;
        if let Some(newest) = newest {
            self.frame.stack.push(newest);
        }
        found
    }

    fn flow(&mut self, solution: &mut Solution, target: usize, frame: Frame) -> Verdict {
        self.require(target < self.starts.len(), Fault::FallsOffEnd)?;
        self.spend(8 * frame.size())?;
        let locals = frame.locals.iter().enumerate();
        let slots = locals.chain(frame.stack.iter().enumerate().map(|(index, slot)| (index + (1 << 16), slot)));
        let addresses = slots
            .filter_map(|(index, slot)| if let Type::ReturnAddress(call) = slot { Some((index, *call)) } else { None });
        let key = (target, addresses.collect());
        let Some(known) = solution.frames.get_mut(&key) else {
            solution.frames.insert(key.clone(), frame);
            solution.pending.insert(key);
            return Ok(());
        };
        let depths = Fault::MergedDepths { known: known.stack.len(), new: frame.stack.len() };
        self.require(known.stack.len() == frame.stack.len(), depths)?;
        let mut changed = frame.this_uninitialised && !std::mem::replace(&mut known.this_uninitialised, true);
        for (index, slot) in known.locals.iter_mut().enumerate() {
            let merged = self.merge(*slot, frame.local(index))?;
            changed |= std::mem::replace(slot, merged) != merged;
        }
        for (slot, &found) in known.stack.iter_mut().zip(frame.stack.iter()) {
            let merged = self.merge(*slot, found)?;
            self.require(merged != Type::Top, Fault::MergedTypes)?;
            changed |= std::mem::replace(slot, merged) != merged;
        }
        solution.pending.extend(changed.then_some(key));
        Ok(())
    }
}
