//! Verification by type inference (JVMS §4.10.2).
//!
//! Frames that hold different return addresses are kept apart, so a subroutine is in effect verified once for each
//! `jsr` (Coglio, "Simple verification technique for complex Java bytecode subroutines").

use super::fault::{Fault, KEPT_SLOT_WORK};
use super::frame::Frame;
use super::types::Type;
use super::verdict::Verdict;
use super::verifier::Verifier;
use crate::classfile::opcode::{self, *};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// An offset, and the slots that hold return addresses there.
type Key = (usize, Vec<(usize, u16)>);

/// In a `Key`, the stack's slots are numbered after all possible locals.
const FIRST_STACK_SLOT: usize = 1 << 16;

#[derive(Default)]
struct Solution {
    frames: FxHashMap<Key, Frame>,
    pending: BTreeSet<Key>,
    /// For each `jsr`: whether it has only been reached from inside the subroutine that it calls.
    recursive: BTreeMap<usize, bool>,
}

struct Handler {
    covered: Range<usize>,
    target: usize,
    caught: Type,
}

impl Handler {
    fn entered_from(&self, thrower: &Frame) -> Frame {
        Frame { locals: thrower.locals.clone(), stack: vec![self.caught].into(), ..*thrower }
    }
}

impl Verifier<'_, '_> {
    pub(super) fn infer(&mut self) -> Verdict {
        let mut joins = self.check_instructions()?;
        let mut handlers = Vec::new();
        for entry in self.code.handlers() {
            self.require(self.code.max_stack > 0, Fault::Overflow)?;
            let caught = self.check_handler_entry(entry)?;
            let target = usize::from(entry.handler);
            handlers.push(Handler { covered: entry.start.into()..entry.end.into(), target, caught });
            joins[target] = true;
        }
        let mut solution = Solution::default();
        let initial = self.initial_frame();
        self.flow(&mut solution, 0, initial)?;
        while let Some(key) = solution.pending.pop_first() {
            self.at = key.0;
            self.frame = solution.frames[&key].clone();
            self.follow_block(&mut solution, &handlers, &joins)?;
        }
        for (at, recursive) in solution.recursive {
            self.at = at;
            self.require(!recursive, Fault::RecursiveSubroutine)?;
        }
        Ok(())
    }

    /// Checks the static constraints. Gives, by offset, whether a jump leads there.
    fn check_instructions(&mut self) -> Verdict<Vec<bool>> {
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
        Ok(joins)
    }

    /// Applies the rules from the current instruction on, until control leaves or joins another path.
    fn follow_block(&mut self, solution: &mut Solution, handlers: &[Handler], joins: &[bool]) -> Verdict {
        loop {
            self.execute_under(solution, handlers)?;
            self.follow_jumps(solution)?;
            if !self.falls_through() {
                return Ok(());
            }
            if joins.get(self.next()) != Some(&false) {
                return self.flow(solution, self.next(), self.frame.clone());
            }
            self.at = self.next();
        }
    }

    /// Applies the instruction's rule, and passes its locals to each handler that covers it.
    fn execute_under(&mut self, solution: &mut Solution, handlers: &[Handler]) -> Verdict {
        self.spend(handlers.len())?;
        let at = self.at;
        let mut covering = handlers.iter().filter(|handler| handler.covered.contains(&at)).peekable();
        if covering.peek().is_none() {
            return self.execute();
        }
        let before = self.frame.clone();
        self.execute()?;
        for handler in covering {
            self.flow(solution, handler.target, handler.entered_from(&before))?;
            // A constructor may throw when its object is in any state.
            if self.byte(0) == INVOKESPECIAL {
                self.flow(solution, handler.target, handler.entered_from(&self.frame))?;
            }
        }
        Ok(())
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
                let was_active = self.forget_calls_of(target);
                *solution.recursive.entry(self.at).or_insert(true) &= was_active;
            }
            self.flow(solution, target, self.frame.clone())?;
        }
        Ok(())
    }

    /// Entering a subroutine ends any earlier call of it, which a jump may have left. Returns whether there was one.
    fn forget_calls_of(&mut self, subroutine: usize) -> bool {
        let mut found = false;
        let here = self.at;
        let newest = self.frame.stack.pop();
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
        self.spend(KEPT_SLOT_WORK * frame.size())?;
        let locals = frame.locals.iter().enumerate();
        let slots = locals.chain(frame.stack.iter().enumerate().map(|(index, slot)| (FIRST_STACK_SLOT + index, slot)));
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
        let mut changed = frame.this_uninitialised && !known.this_uninitialised;
        known.this_uninitialised |= frame.this_uninitialised;
        for (index, slot) in known.locals.iter_mut().enumerate() {
            let merged = self.merge(*slot, frame.local(index))?;
            changed |= *slot != merged;
            *slot = merged;
        }
        for (slot, &found) in known.stack.iter_mut().zip(frame.stack.iter()) {
            let merged = self.merge(*slot, found)?;
            self.require(merged != Type::Top, Fault::MergedTypes)?;
            changed |= *slot != merged;
            *slot = merged;
        }
        if changed {
            solution.pending.insert(key);
        }
        Ok(())
    }
}
