//! The one walker of a thread's stack.
//!
//! Each entry into the interpreter or a native method, and each exit from compiled code, pushes an [`Activation`].
//! Interpreter frames are chained through their headers, and compiled ones through their frame pointers.

use super::{Thread, ThreadState};
use crate::arch::{FramePointer, Outcome};
use crate::classfile::{BasicType, Bci};
use crate::code::Pc;
use crate::model::body::FrameHeader;
use crate::model::compiled::{self, CompiledCode};
use crate::model::{Body, Class, Definition, Method};
use std::cell::Cell;

pub struct Activation {
    previous: Cell<*const Activation>,
    kind: Kind,
}

enum Kind {
    Interpreter,
    /// Compiled code called the stub that owns this frame.
    Exit {
        stub: FramePointer,
        invalidated: Cell<bool>,
    },
    Native {
        method: &'static Method,
        arguments: *mut u64,
    },
}

impl Activation {
    #[inline(always)]
    fn new(kind: Kind) -> Activation {
        Activation { previous: Cell::default(), kind }
    }

    #[inline(always)]
    pub fn interpreter() -> Activation {
        Activation::new(Kind::Interpreter)
    }

    #[inline(always)]
    pub(super) fn native(method: &'static Method, arguments: *mut u64) -> Activation {
        Activation::new(Kind::Native { method, arguments })
    }
}

impl Thread {
    #[inline(always)]
    pub fn activate<T>(&mut self, activation: &Activation, action: impl FnOnce(&mut Thread) -> T) -> T {
        activation.previous.set(self.activation.replace(activation));
        let result = action(self);
        self.activation.set(activation.previous.get());
        result
    }

    /// Runs `action` on behalf of the compiled code that called `stub`, and reports if that code was invalidated.
    #[inline(always)]
    pub fn exit_compiled(&mut self, stub: FramePointer, action: impl FnOnce(&mut Thread) -> Outcome) -> Outcome {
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
    pub(super) callee: FramePointer,
    /// Present if the callee is an exit stub.
    pub(super) invalidated: Option<&'a Cell<bool>>,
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

    fn native(method: &'static Method) -> Frame {
        Frame { method, bci: None, definition: method.definition().latest() }
    }

    pub fn line_number(&self) -> Option<u16> {
        let pool = &self.definition.file.pool;
        self.method.member_in(self.definition).code(pool)?.line_number(pool, self.bci?)
    }
}

/// Where a frame with bytecode is.
#[derive(Clone, Copy)]
struct Place {
    body: &'static Body,
    pc: Pc,
    is_compiled: bool,
}

/// What a stack keeps alive.
pub trait RootVisitor {
    /// `slot` holds an address or 0.
    fn slot(&mut self, slot: *mut usize);
    fn class(&mut self, _class: &'static Class) {}
    fn code(&mut self, _code: &'static CompiledCode) {}
}

/// The methods of this block are for the thread itself, or for whoever has stopped the world.
impl ThreadState {
    pub fn physical_frames(&self) -> impl Iterator<Item = PhysicalFrame<'_>> {
        let (mut activation, mut registers) = (self.activation.get(), self.frame.get());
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
                        let return_address = super::installed::return_address(self, from);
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
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let boundary = self.entry.get().and_then(|entry| entry.boundary);
        self.places().map(|(frame, _)| frame).take_while(move |frame| Some(frame.method) != boundary)
    }

    /// Without those of a virtual thread that it carries.
    pub fn carrier_frames(&self) -> impl Iterator<Item = Frame> {
        let boundary = self.entry.get().and_then(|entry| entry.boundary);
        self.places().map(|(frame, _)| frame).skip_while(move |frame| boundary.is_some_and(|it| it != frame.method))
    }

    /// Sends the innermost frame to the interpreter if it is compiled, so that it reads memory anew.
    pub fn leave_compiled_code(&self) {
        if let Some(PhysicalFrame::Compiled(frame)) = self.physical_frames().next() {
            frame.invalidated.inspect(|flag| flag.set(true));
        }
    }

    /// With the number of entries that each has on the lock stack.
    pub fn frames_with_locks(&self) -> impl Iterator<Item = (Frame, usize)> {
        self.places().map(|(frame, place)| match place {
            Some(Place { body, pc, .. }) => (frame, body.code().locks_held(pc)),
            None => (frame, frame.method.is_synchronized().into()),
        })
    }

    /// With whether each runs as compiled code.
    pub fn frames_with_tier(&self) -> impl Iterator<Item = (Frame, bool)> {
        self.places().map(|(frame, place)| (frame, place.is_some_and(|place| place.is_compiled)))
    }

    fn places(&self) -> impl Iterator<Item = (Frame, Option<Place>)> {
        let found = |body, pc, is_compiled| Some((Frame::at(body, pc), Some(Place { body, pc, is_compiled })));
        let mut physical = self.physical_frames();
        let mut inlined: Option<(&CompiledCode, u32)> = None;
        std::iter::from_fn(move || {
            loop {
                if let Some((code, scope)) = inlined
                    && let Some(scope) = code.scopes.get(scope as usize)
                {
                    inlined = Some((code, scope.caller));
                    return found(scope.body, scope.pc, true);
                }
                match physical.next()? {
                    PhysicalFrame::Interpreted { body, registers } => {
                        // SAFETY: the frame is live.
                        let (pc, _) = unsafe { &*FrameHeader::of(registers) }.place(body);
                        return found(body, pc, false);
                    }
                    PhysicalFrame::Native { method, .. } => return Some((Frame::native(method), None)),
                    PhysicalFrame::Compiled(frame) => {
                        inlined = Some((frame.code, frame.code.safepoint(frame.return_address).scope));
                    }
                }
            }
        })
    }

    pub fn visit_roots(&self, visitor: &mut impl RootVisitor) {
        for cell in [&self.exception, &self.object, &self.carrier, &self.scoped_value_cache, &self.blocker] {
            visitor.slot(cell.as_ptr());
        }
        self.locals.visit(visitor);
        self.jni_locks.borrow_mut().iter_mut().for_each(|slot| visitor.slot(slot));
        self.frozen.borrow_mut().references.iter_mut().for_each(|slot| visitor.slot(slot));
        for entry in self.lock_stack() {
            let mut address = entry.get() & !1;
            visitor.slot(&mut address);
            entry.set(address | entry.get() & 1);
        }
        for frame in self.physical_frames() {
            match frame {
                PhysicalFrame::Interpreted { body, registers } => {
                    visitor.class(body.method.class);
                    // SAFETY: the frame is live.
                    let (pc, stage) = unsafe { &*FrameHeader::of(registers) }.place(body);
                    for register in body.reference_maps().at(pc, stage) {
                        visitor.slot(registers.wrapping_add(register.index()).cast());
                    }
                }
                PhysicalFrame::Native { method, arguments } => {
                    visitor.class(method.class);
                    for (index, _) in method.argument_types().enumerate().filter(|(_, ty)| *ty == BasicType::Reference)
                    {
                        visitor.slot(arguments.wrapping_add(index).cast());
                    }
                }
                PhysicalFrame::Compiled(frame) => {
                    visitor.code(frame.code);
                    let slots = &frame.code.safepoint(frame.return_address).references;
                    for &offset in &frame.code.reference_slots[slots.start as usize..slots.end as usize] {
                        visitor.slot(frame.pointer().0.wrapping_byte_offset(offset as isize));
                    }
                }
            }
        }
    }
}
