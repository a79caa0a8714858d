//! The one walker of a thread's stack.
//!
//! Interpreter frames are chained through their headers, compiled ones through their frame pointers, and runs of either
//! through activations.

use super::activation::{Activation, Kind};
use super::lock_stack::REPEATED;
use super::roots::RootVisitor;
use super::segments::Segment;
use super::state::{Stack, Thread};
use crate::arch::{FramePointer, Outcome};
use crate::classfile::{BasicType, Bci};
use crate::code::Pc;
use crate::library::Intrinsic;
use crate::model::body::{FrameHeader, SavedFrame};
use crate::model::compiled::{self, CompiledCode};
use crate::model::frame_maps::Scope;
use crate::model::{Body, Definition, Method, Obj};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

impl<'s> Thread<'s> {
    /// Those of `Thread.currentThread`, from the innermost outwards.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.stack().frames()
    }

    pub fn has_frames(&self) -> bool {
        self.stack().physical_frames().next().is_some()
    }

    #[inline(always)]
    pub fn activate<T>(&mut self, activation: &Activation, action: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        activation.previous.set(self.activation.replace(activation));
        let result = action(self);
        self.activation.set(activation.previous.get());
        result
    }

    /// Runs `action` on behalf of the compiled code that called `stub`, and reports if that code was invalidated.
    #[inline(always)]
    pub fn exit_compiled(&mut self, stub: FramePointer, action: impl FnOnce(&mut Thread<'s>) -> Outcome) -> Outcome {
        let activation = Activation::new(Kind::Exit { stub, invalidated: Cell::new(false) });
        let mut outcome = self.activate(&activation, action);
        if matches!(&activation.kind, Kind::Exit { invalidated, .. } if invalidated.get()) {
            outcome.status |= Outcome::INVALIDATED;
        }
        outcome
    }
}

/// A frame as it lies in memory.
pub enum PhysicalFrame<'a> {
    Interpreted { body: &'static Body, registers: *mut u64 },
    Compiled(CompiledFrame<'a>),
    Native { method: &'static Method, arguments: *mut u64 },
}

pub struct CompiledFrame<'a> {
    pub code: &'static CompiledCode,
    pub return_address: usize,
    /// The frame that will return to this one.
    callee: FramePointer,
    /// Present if the callee is an exit stub.
    invalidated: Option<&'a Cell<bool>>,
}

impl CompiledFrame<'_> {
    pub fn pointer(&self) -> FramePointer {
        // SAFETY: the walker only yields live frames.
        unsafe { self.callee.caller() }
    }
}

/// A method in progress, inlined or not.
#[derive(Clone, Copy)]
pub struct Frame {
    pub method: &'static Method,
    /// Absent in a native method.
    pub bci: Option<Bci>,
    /// The class file whose code it runs, which an agent may have replaced since.
    pub definition: &'static Definition,
}

impl Frame {
    #[inline]
    pub fn at(body: &'static Body, pc: Pc) -> Frame {
        Frame { method: body.method, bci: Some(body.bci(pc)), definition: body.definition }
    }

    pub fn native(method: &'static Method) -> Frame {
        Frame { method, bci: None, definition: method.definition().latest() }
    }

    pub fn line_number(&self) -> Option<u16> {
        let pool = &self.definition.file.pool;
        self.method.member_in(self.definition).code(pool)?.line_number(pool, self.bci?)
    }
}

/// Where a frame with bytecode is.
#[derive(Clone, Copy)]
struct Position {
    body: &'static Body,
    pc: Pc,
    is_compiled: bool,
    elided_locks: u8,
}

impl<'t> Stack<'t> {
    pub fn physical_frames(self) -> impl Iterator<Item = PhysicalFrame<'t>> {
        let mut activation = self.activation.get();
        let mut registers = self.frame.get();
        let mut callee: Option<FramePointer> = None;
        // SAFETY: activations, frame headers and frame pointers are live while the thread stays where it is.
        std::iter::from_fn(move || unsafe {
            loop {
                let current = activation.as_ref()?;
                match &current.kind {
                    Kind::Interpreter => {
                        let header = &*FrameHeader::of(registers);
                        let frame = std::mem::replace(&mut registers, header.caller);
                        if let Some(body) = header.body.as_ref() {
                            return Some(PhysicalFrame::Interpreted { body, registers: frame });
                        }
                    }
                    Kind::Exit { stub, invalidated } => {
                        let invalidated = callee.is_none().then_some(invalidated);
                        let from = callee.take().unwrap_or(*stub);
                        let return_address = self.return_address(from);
                        if let Some(code) = compiled::code_at(return_address) {
                            callee = Some(from.caller());
                            let frame = CompiledFrame { code, return_address, callee: from, invalidated };
                            return Some(PhysicalFrame::Compiled(frame));
                        }
                    }
                    &Kind::Native { method, arguments } => {
                        activation = current.previous.get();
                        return Some(PhysicalFrame::Native { method, arguments });
                    }
                }
                activation = current.previous.get();
            }
        })
    }

    /// Those of `Thread.currentThread`, from the innermost outwards.
    pub fn frames(self) -> impl Iterator<Item = Frame> {
        let boundary = self.entrance.get().and_then(|entrance| entrance.boundary);
        self.positions().map(|(frame, _)| frame).take_while(move |frame| Some(frame.method) != boundary)
    }

    /// Without those of a virtual thread that it carries.
    pub fn carrier_frames(self) -> impl Iterator<Item = Frame> {
        let boundary = self.entrance.get().and_then(|entrance| entrance.boundary);
        self.positions().map(|(frame, _)| frame).skip_while(move |frame| boundary.is_some_and(|it| it != frame.method))
    }

    /// Sends the innermost frame to the interpreter if it is compiled, so that it reads memory anew.
    pub fn leave_compiled_code(self) {
        if let Some(PhysicalFrame::Compiled(CompiledFrame { invalidated: Some(flag), .. })) =
            self.physical_frames().next()
        {
            flag.set(true);
        }
    }

    /// Makes each frame of invalidated code learn of that when its call returns.
    pub fn mark_invalidated_frames(self) {
        self.leave_compiled_frames(|frame| frame.code.invalidated.load(Relaxed));
    }

    /// Sends these frames to the interpreter when their calls return.
    pub(super) fn leave_compiled_frames(self, is_chosen: impl Fn(&CompiledFrame) -> bool) {
        for frame in self.physical_frames() {
            let PhysicalFrame::Compiled(frame) = frame else { continue };
            if !is_chosen(&frame) {
                continue;
            }
            match frame.invalidated {
                Some(flag) => flag.set(true),
                // SAFETY: the walker has found the frame, and that compiled code called it.
                None => unsafe { self.patch_return(frame.callee) },
            }
        }
    }

    /// With the number of entries that each has on the lock stack.
    pub fn frames_with_locks(self) -> impl Iterator<Item = (Frame, usize)> {
        let mut unclaimed = self.lock_count();
        self.positions().map(move |(frame, position)| {
            let held = match position {
                // Counting translates the method again.
                _ if unclaimed == 0 => 0,
                Some(Position { body, pc, elided_locks, .. }) => {
                    body.code().locks_held(pc).saturating_sub(elided_locks.into())
                }
                None => frame.method.is_synchronized().into(),
            };
            unclaimed = unclaimed.saturating_sub(held);
            (frame, held)
        })
    }

    /// With whether each runs as compiled code.
    pub fn frames_with_tier(self) -> impl Iterator<Item = (Frame, bool)> {
        // A call of compiled code polls in a frame of the interpreter.
        let is_compiled = |it: Position| it.is_compiled || it.pc == Pc(0) && it.body.method.compiled().is_some();
        self.positions().map(move |(frame, position)| (frame, position.is_some_and(is_compiled)))
    }

    /// Of the frames that the innermost continuation has on this stack.
    pub(super) fn bodies_in_continuation(self) -> impl Iterator<Item = &'static Body> {
        let inside = self.physical_frames().take_while(|frame| !frame.enters_continuation());
        inside.flat_map(|frame| match frame {
            PhysicalFrame::Interpreted { body, .. } => vec![body],
            PhysicalFrame::Compiled(CompiledFrame { code, return_address, .. }) => {
                code.scopes_at(code.safepoint(return_address)).map(|scope| scope.body).collect()
            }
            PhysicalFrame::Native { .. } => Vec::new(),
        })
    }

    fn positions(self) -> impl Iterator<Item = (Frame, Option<Position>)> {
        type Unthawed<'t> = Box<dyn Iterator<Item = &'static SavedFrame> + 't>;
        let found = |position: Position| Some((Frame::at(position.body, position.pc), Some(position)));
        let interpreted = move |body, pc| found(Position { body, pc, is_compiled: false, elided_locks: 0 });
        let mut physical = self.physical_frames();
        let mut inlined: Option<(&CompiledCode, u32)> = None;
        // The frames that a continuation still has in the heap, and then the method that entered it.
        let mut unthawed: Option<(Unthawed<'t>, &'static Method)> = None;
        std::iter::from_fn(move || {
            loop {
                if let Some((code, scope)) = inlined
                    && let Some(Scope { body, pc, caller, elided_locks }) = code.scope(scope)
                {
                    inlined = Some((code, caller));
                    return found(Position { body, pc, is_compiled: true, elided_locks });
                }
                if let Some((frames, _)) = &mut unthawed {
                    return match frames.next() {
                        Some(frame) => interpreted(frame.body, frame.pc),
                        None => unthawed.take().map(|(_, method)| (Frame::native(method), None)),
                    };
                }
                let frame = physical.next()?;
                match frame {
                    PhysicalFrame::Interpreted { body, registers } => {
                        // SAFETY: the frame is live.
                        let (pc, _) = unsafe { &*FrameHeader::of(registers) }.position(body);
                        return interpreted(body, pc);
                    }
                    PhysicalFrame::Native { method, .. } if frame.enters_continuation() => {
                        let segment = frame.continuation().and_then(Segment::of);
                        unthawed = Some((Box::new(segment.into_iter().flat_map(Segment::frames)), method));
                    }
                    PhysicalFrame::Native { method, .. } => return Some((Frame::native(method), None)),
                    PhysicalFrame::Compiled(frame) => {
                        inlined = Some((frame.code, frame.code.safepoint(frame.return_address).scope));
                    }
                }
            }
        })
    }

    pub fn visit_roots(self, visitor: &mut impl RootVisitor) {
        self.visit_roots_beside_frames(visitor);
        for frame in self.physical_frames() {
            // SAFETY: the frame is live, and its thread stands still.
            unsafe { frame.visit_roots(visitor) };
        }
    }

    pub fn visit_roots_beside_frames(self, visitor: &mut impl RootVisitor) {
        for held in [&self.exception, &self.mounted, &self.carrier, &self.scoped_value_cache, &self.blocker] {
            let mut address = held.address();
            visitor.reference(&mut address);
            held.0.store(address, Relaxed);
        }
        self.locals.visit(visitor);
        self.jni_locks.borrow_mut().iter_mut().for_each(|word| visitor.reference(word));
        self.pinned.borrow_mut().iter_mut().for_each(|word| visitor.reference(word));
        self.frozen.borrow_mut().references.iter_mut().for_each(|word| visitor.reference(word));
        for entry in self.lock_entries() {
            let mut address = entry.get() & !REPEATED;
            visitor.reference(&mut address);
            entry.set(address | entry.get() & REPEATED);
        }
    }
}

impl<'t> PhysicalFrame<'t> {
    /// The one that it has entered, if any.
    pub(super) fn continuation(&self) -> Option<Obj<'t>> {
        let &PhysicalFrame::Native { arguments, .. } = self else { return None };
        // SAFETY: the first argument is the continuation, which stays put while the stack does.
        self.enters_continuation().then(|| unsafe { Obj::from_address(*arguments as usize) })?
    }

    fn enters_continuation(&self) -> bool {
        matches!(self, PhysicalFrame::Native { method, .. } if method.intrinsic == Some(Intrinsic::EnterContinuation))
    }

    /// # Safety
    /// The walker has found it, and it has not changed since.
    pub unsafe fn visit_roots(&self, visitor: &mut impl RootVisitor) {
        // SAFETY: by the contract, the maps name words of the frame that hold references.
        unsafe {
            match *self {
                PhysicalFrame::Interpreted { body, registers } => {
                    visitor.class(body.method.class);
                    let (pc, stage) = (*FrameHeader::of(registers)).position(body);
                    for register in body.reference_maps().at(pc, stage) {
                        visitor.reference(&mut *registers.add(register.index()).cast());
                    }
                }
                PhysicalFrame::Native { method, arguments } => {
                    visitor.class(method.class);
                    for (index, ty) in method.argument_types().enumerate() {
                        if ty == BasicType::Reference {
                            visitor.reference(&mut *arguments.add(index).cast());
                        }
                    }
                }
                PhysicalFrame::Compiled(ref frame) => {
                    visitor.code(frame.code);
                    for offset in frame.code.frames.references(frame.code.safepoint(frame.return_address)) {
                        visitor.reference(&mut *frame.pointer().0.wrapping_byte_offset(offset as isize));
                    }
                }
            }
        }
    }
}
