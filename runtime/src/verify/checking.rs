//! Verification by type checking (JVMS §4.10.1).

use super::fault::{Difference, Edge, Fault};
use super::frame::Frame;
use super::types::Type;
use super::verdict::Verdict;
use super::verifier::Verifier;
use crate::classfile::ExceptionHandler;
use crate::classfile::opcode::*;
use std::cmp::Reverse;

type StackMap = [(usize, Frame)];

fn frame_at(map: &StackMap, offset: usize) -> Option<&Frame> {
    map.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|index| &map[index].1)
}

struct Handler {
    /// Its place in the exception table.
    position: usize,
    entry: ExceptionHandler,
    caught: Type,
    /// The version of the locals that it was last checked against.
    checked: usize,
}

/// The exception table, as the instructions go by.
struct Handlers {
    /// The last is the next to start.
    waiting: Vec<Handler>,
    /// Those that cover the instruction, in the table's order.
    active: Vec<Handler>,
    /// Counts the changes to the locals.
    version: usize,
}

impl Handlers {
    fn advance_to(&mut self, at: usize) {
        let before = self.active.len();
        while let Some(handler) = self.waiting.pop_if(|handler| usize::from(handler.entry.start) <= at) {
            self.active.push(handler);
        }
        if self.active.len() > before {
            self.active.sort_by_key(|handler| handler.position);
        }
        self.active.retain(|handler| usize::from(handler.entry.end) > at);
    }
}

impl Verifier<'_, '_> {
    pub(super) fn check(&mut self) -> Verdict {
        let mut handlers = Handlers { waiting: Vec::new(), active: Vec::new(), version: 1 };
        for (position, entry) in self.code.handlers().enumerate() {
            let caught = self.check_handler_entry(entry)?;
            handlers.waiting.push(Handler { position, entry, caught, checked: 0 });
        }
        handlers.waiting.sort_by_key(|handler| Reverse(handler.entry.start));
        self.check_variables()?;
        self.frame = self.initial_frame();
        let map = self.stack_map()?;
        let mut frames = map.iter().peekable();
        let mut reachable = true;
        while self.at < self.starts.len() {
            self.depth_before = self.frame.stack.len();
            match frames.next_if(|(offset, _)| *offset == self.at) {
                Some((_, declared)) => {
                    if reachable {
                        self.match_frame(Edge::FallThrough, self.at, declared)?;
                    }
                    self.frame.become_like(declared);
                    self.depth_before = declared.stack.len();
                    handlers.version += 1;
                }
                None => self.require(reachable, Fault::NoFrame { later_frames: frames.peek().is_some() })?,
            }
            handlers.advance_to(self.at);
            self.check_instruction(&map, &mut handlers)?;
            reachable = self.falls_through();
            self.at = self.next();
        }
        self.require(!reachable, Fault::FallsOffEnd)
    }

    fn check_instruction(&mut self, map: &StackMap, handlers: &mut Handlers) -> Verdict {
        match self.decode().0 {
            // A store throws nothing once it has happened.
            ISTORE..=ASTORE => {
                self.check_handlers(map, handlers)?;
                handlers.version += 1;
                self.execute()
            }
            INVOKESPECIAL if !handlers.active.is_empty() && self.frame.has_unconstructed_local() => {
                self.check_special_in_try(map, handlers)
            }
            _ => {
                self.check_operands()?;
                self.execute()?;
                self.check_switch_order()?;
                for target in self.targets() {
                    self.match_target(map, Edge::Branch, target)?;
                }
                self.check_handlers(map, handlers)
            }
        }
    }

    /// A constructor may throw when its object is in any state.
    fn check_special_in_try(&mut self, map: &StackMap, handlers: &mut Handlers) -> Verdict {
        self.check_operands()?;
        self.spend(self.frame.size())?;
        let before = self.frame.clone();
        self.execute()?;
        let after = std::mem::replace(&mut self.frame, before);
        let was_uninitialised = self.frame.this_uninitialised;
        if was_uninitialised && !after.this_uninitialised && self.jdk.verifies_constructor_handlers {
            let returns = self.may_return(handlers.active.iter().map(|handler| handler.entry.handler.into()));
            self.require(!returns, Fault::ConstructorInTry)?;
        }
        self.check_handlers(map, handlers)?;
        handlers.version += 1;
        let is_uninitialised = after.this_uninitialised;
        self.frame = Frame { this_uninitialised: was_uninitialised, ..after };
        self.check_handlers(map, handlers)?;
        self.frame.this_uninitialised = is_uninitialised;
        Ok(())
    }

    /// Whether a return instruction lies on a path from one of `starts`.
    fn may_return(&mut self, starts: impl Iterator<Item = usize>) -> bool {
        let here = self.at;
        let mut unseen = self.starts.clone();
        let mut pending = Vec::from_iter(starts);
        let mut returns = false;
        self.work += unseen.len();
        while !returns && let Some(at) = pending.pop() {
            if unseen.get(at) == Some(&true) {
                unseen[at] = false;
                self.at = at;
                returns = matches!(self.byte(0), IRETURN..=RETURN);
                pending.extend(self.targets());
                if self.falls_through() {
                    pending.push(self.next());
                }
            }
        }
        self.at = here;
        returns
    }

    fn check_handlers(&mut self, map: &StackMap, handlers: &mut Handlers) -> Verdict {
        self.spend(handlers.active.len())?;
        for handler in handlers.active.iter_mut().filter(|handler| handler.checked != handlers.version) {
            self.match_target(map, Edge::Exception(handler.caught), handler.entry.handler.into())?;
            handler.checked = handlers.version;
        }
        Ok(())
    }

    fn match_target(&mut self, map: &StackMap, edge: Edge, target: usize) -> Verdict {
        let declared = frame_at(map, target).ok_or_else(|| self.refuse(Fault::NoFrameAtTarget(target)))?;
        self.match_frame(edge, target, declared)
    }

    fn match_frame(&mut self, edge: Edge, target: usize, declared: &Frame) -> Verdict {
        self.spend(declared.size())?;
        match self.difference(edge, declared)? {
            Some(difference) => Err(self.refuse(Fault::Mismatch { edge, target, declared, difference })),
            None => Ok(()),
        }
    }

    fn difference(&mut self, edge: Edge, declared: &Frame) -> Verdict<Option<Difference>> {
        let caught = if let Edge::Exception(caught) = edge { Some(caught) } else { None };
        if caught.map_or(self.frame.stack.len(), |_| 1) != declared.stack.len() {
            return Ok(Some(Difference::Depth));
        }
        for (index, &wanted) in declared.locals.iter().enumerate() {
            if !self.is_assignable(self.frame.local(index), wanted)? {
                return Ok(Some(Difference::Local(index)));
            }
        }
        for (index, &wanted) in declared.stack.iter().enumerate() {
            if !self.is_assignable(caught.unwrap_or_else(|| self.frame.stack[index]), wanted)? {
                return Ok(Some(Difference::Stack(index)));
            }
        }
        Ok((self.frame.this_uninitialised && !declared.this_uninitialised).then_some(Difference::Flags))
    }
}
