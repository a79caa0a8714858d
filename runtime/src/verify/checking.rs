//! Verification by type checking (JVMS §4.10.1).

use super::types::{Frame, Type};
use super::{Verdict, Verifier};
use crate::classfile::ExceptionHandler;
use crate::classfile::opcode::*;

type StackMap = [(usize, Frame)];

fn frame_at(map: &StackMap, offset: usize) -> Option<&Frame> {
    map.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|index| &map[index].1)
}

struct Handler {
    entry: ExceptionHandler,
    caught: Type,
    /// The version of the locals that it was last checked against.
    checked: usize,
}

impl Verifier<'_, '_> {
    pub(super) fn check(&mut self) -> Verdict {
        self.check_ranges()?;
        let entries = self.code.handlers();
        let handler =
            |entry: ExceptionHandler| Ok(Handler { entry, caught: self.caught_type(entry.catch_type)?, checked: 0 });
        let mut handlers = entries.map(handler).collect::<Verdict<Vec<_>>>()?;
        handlers.sort_by_key(|handler| std::cmp::Reverse(handler.entry.start));
        let initial = self.initial_frame();
        let map = self.stack_map(&initial)?;
        self.frame = initial;
        let (mut reachable, mut version, mut active) = (true, 1, Vec::new());
        while self.at < self.starts.len() {
            match frame_at(&map, self.at) {
                Some(declared) => {
                    if reachable {
                        self.match_frame(None, declared, "Instruction type does not match stack map")?;
                    }
                    self.frame.clone_from(declared);
                    version += 1;
                }
                None => self.require(reachable, "Expecting a stack map frame")?,
            }
            active
                .extend(std::iter::from_fn(|| handlers.pop_if(|handler| usize::from(handler.entry.start) <= self.at)));
            active.retain(|handler: &Handler| usize::from(handler.entry.end) > self.at);
            self.check_operands()?;
            self.check_handlers(&map, &mut active, version)?;
            let was_uninitialised = self.frame.this_uninitialised;
            self.execute()?;
            version += usize::from(matches!(self.decode().0, ISTORE..=ASTORE | NEW | INVOKESPECIAL));
            // A constructor may throw when its object is in any state.
            if self.byte(0) == INVOKESPECIAL {
                let is_uninitialised = std::mem::replace(&mut self.frame.this_uninitialised, was_uninitialised);
                self.check_handlers(&map, &mut active, version)?;
                self.frame.this_uninitialised = is_uninitialised;
            }
            for target in self.targets() {
                let declared = frame_at(&map, target).ok_or_else(|| {
                    self.explain("Expecting a stackmap frame at branch target", &format!("There is none at {target}."))
                })?;
                self.match_frame(None, declared, "Inconsistent stackmap frames at branch target")?;
            }
            (reachable, self.at) = (self.falls_through(), self.next());
        }
        self.require(!reachable, "Control flow falls through code end")
    }

    fn check_handlers(&mut self, map: &StackMap, active: &mut [Handler], version: usize) -> Verdict {
        self.spend(active.len())?;
        for handler in active.iter_mut().filter(|handler| handler.checked != version) {
            let target = usize::from(handler.entry.handler);
            let declared = frame_at(map, target).ok_or_else(|| {
                self.explain("Expecting a stackmap frame at branch target", &format!("There is none at {target}."))
            })?;
            self.match_frame(Some(handler.caught), declared, "Stack map does not match the one at exception handler")?;
            handler.checked = version;
        }
        Ok(())
    }

    /// The current frame, or its locals with only `caught` on the stack, must be assignable to `declared`.
    fn match_frame(&mut self, caught: Option<Type>, declared: &Frame, problem: &str) -> Verdict {
        self.spend(declared.size())?;
        if caught.map_or(self.frame.stack.len(), |_| 1) != declared.stack.len() {
            return Err(self.explain(problem, "Current frame's stack size doesn't match stackmap."));
        }
        for (is_local, expected) in [(true, &declared.locals), (false, &declared.stack)] {
            for (index, &expected) in expected.iter().enumerate() {
                let found =
                    if is_local { self.frame.local(index) } else { caught.unwrap_or_else(|| self.frame.stack[index]) };
                if !self.is_assignable(found, expected)? {
                    let place = format!("{}[{index}]", if is_local { "locals" } else { "stack" });
                    return Err(self.mismatch(problem, found, &place, &self.names.describe(expected)));
                }
            }
        }
        match !self.frame.this_uninitialised || declared.this_uninitialised {
            true => Ok(()),
            false => Err(self.explain(problem, "Current frame's flags are not assignable to stack map frame's.")),
        }
    }
}
