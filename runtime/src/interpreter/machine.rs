//! What a handler sees: its instruction, its frame and its thread.

use crate::model::body::{FrameHeader, Op};
use crate::model::{Body, Obj};
use crate::thread::{Thread, ThreadState};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering;

/// Why a handler went back to the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Stop {
    /// Only in builds without tail calls: run the instruction.
    Next,
    /// The outermost frame has returned.
    Done,
    /// The thread holds an exception object, or is freezing a continuation.
    Threw,
    NullPointer,
    DivisionByZero,
    /// The operands are in `b` and `c`.
    OutOfBounds,
    Link,
    Allocate,
    Cast,
    StoreCheck,
    Lock,
    NotOwner,
    /// The instruction registers a finalizer, or is a mark that a debugger may want.
    Rare,
    /// A call that needs selecting, or a method without a body.
    Call,
    /// The frame is new, and beyond the limit or due for the compiler's attention.
    Entered,
    /// The instruction is the target of a jump back, and the loop is due for the compiler's attention or a poll. Or it is
    /// a return that has found a poll requested.
    Looped,
}

/// An instruction's address, with a `Stop` in its low bits. If it were a pair, LLVM would take it apart where a
/// handler's paths join, and the call to the next handler would not become a jump.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Step(usize);

const _: () = assert!(Stop::Looped as usize == align_of::<Op>() - 1);

impl Step {
    #[inline(always)]
    pub fn new(op: *const Op, stop: Stop) -> Step {
        Step(op as usize + stop as usize)
    }

    pub fn op(self) -> *const Op {
        (self.0 & !(align_of::<Op>() - 1)) as *const Op
    }

    pub fn stop(self) -> Stop {
        // SAFETY: each value of these bits is a `Stop`.
        unsafe { std::mem::transmute((self.0 % align_of::<Op>()) as u64) }
    }
}

pub type Handler = unsafe extern "C" fn(*const Op, *mut u64, &'static ThreadState, *const usize) -> Step;

/// Invariant: `op` is an instruction of the body of the live frame `frame`, the innermost one of the running thread.
/// Verification, or trust in the JDK, vouches for the types in its registers.
#[derive(Clone, Copy)]
pub struct Registers<Holder> {
    op: *const Op,
    frame: *mut u64,
    thread: &'static ThreadState,
    table: *const usize,
    holder: PhantomData<Holder>,
}

/// A frame as a handler has it. Its objects last for `'t`: a handler reaches no safepoint until it hands over, which is
/// the last that it does.
pub type Machine<'t> = Registers<Obj<'t>>;

/// A frame as the driver has it, across safepoints. Its objects borrow the thread.
pub type Paused = Registers<()>;

/// What a handler has of its thread, which cannot reach a safepoint.
pub struct Running<'t>(Thread<'t>);

impl<'t> Deref for Running<'t> {
    type Target = Thread<'t>;

    #[inline(always)]
    fn deref(&self) -> &Thread<'t> {
        &self.0
    }
}

/// A type that a register can hold.
pub trait Register: Copy {
    fn from_bits(bits: u64) -> Self;
    fn to_bits(self) -> u64;
}

macro_rules! registers {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(
        impl Register for $type {
            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }

            #[inline(always)]
            fn to_bits(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

registers! {
    u64: |bits| bits, |value| value;
    i64: |bits| bits as i64, |value| value as u64;
    u32: |bits| bits as u32, u64::from;
    i32: |bits| bits as i32, |value| value as u32 as u64;
    u16: |bits| bits as u16, u64::from;
    i16: |bits| bits as i16, |value| value as u32 as u64;
    u8: |bits| bits as u8, u64::from;
    i8: |bits| bits as i8, |value| value as u32 as u64;
    f32: |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64: f64::from_bits, f64::to_bits;
}

impl<Holder: Copy> Registers<Holder> {
    /// # Safety
    /// See the invariant; `table` is the table of handlers.
    #[inline(always)]
    pub unsafe fn new(op: *const Op, frame: *mut u64, thread: &'static ThreadState, table: *const usize) -> Self {
        Registers { op, frame, thread, table, holder: PhantomData }
    }

    #[inline(always)]
    pub fn op(self) -> &'static Op {
        // SAFETY: by the invariant.
        unsafe { &*self.op }
    }

    #[inline(always)]
    pub fn frame(self) -> *mut u64 {
        self.frame
    }

    #[inline(always)]
    pub fn body(self) -> &'static Body {
        // SAFETY: by the invariant.
        unsafe { &*(*FrameHeader::of(self.frame)).body }
    }

    #[inline(always)]
    pub fn get<T: Register>(self, register: u16) -> T {
        // SAFETY: translation keeps operands inside the frame.
        T::from_bits(unsafe { *self.frame.add(register.into()) })
    }

    #[inline(always)]
    pub fn set<T: Register>(self, register: u16, value: T) {
        // SAFETY: as in `get`.
        unsafe { *self.frame.add(register.into()) = value.to_bits() }
    }

    #[inline(always)]
    pub fn a<T: Register>(self) -> T {
        self.get(self.op().a)
    }

    #[inline(always)]
    pub fn b<T: Register>(self) -> T {
        self.get(self.op().b)
    }

    #[inline(always)]
    pub fn c<T: Register>(self) -> T {
        self.get(self.op().c)
    }

    #[inline(always)]
    pub fn low(self) -> u32 {
        self.op().low.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn high(self) -> u32 {
        self.op().high.load(Ordering::Relaxed)
    }

    /// Moves within the body.
    #[inline(always)]
    pub fn offset(self, instructions: isize) -> Self {
        Registers { op: self.op.wrapping_offset(instructions), ..self }
    }

    #[inline(always)]
    fn publish_frame(self) {
        // SAFETY: by the invariant.
        unsafe { Thread::from_state(self.thread).set_frame(self.frame) }
    }

    #[inline(always)]
    pub fn stop(self, stop: Stop) -> Step {
        self.publish_frame();
        Step::new(self.op, stop)
    }

    /// Lets the stack walker see where the frame is. The instruction must not read its operands after a safepoint,
    /// since the collector only visits what outlives it.
    #[inline(always)]
    pub fn save(self) {
        self.publish_frame();
        // SAFETY: by the invariant.
        unsafe { (*FrameHeader::of(self.frame)).op = self.op };
    }

    /// As `save`, for an instruction that still needs its operands. It saves again if it goes on to call or throw.
    pub fn save_with_operands(self) {
        self.publish_frame();
        // SAFETY: by the invariant.
        unsafe { (*FrameHeader::of(self.frame)).op = self.op.map_addr(|address| address | FrameHeader::BEFORE) };
    }

    /// Pushes a frame `size` bytes on, whose arguments the caller has written or is about to.
    #[inline(always)]
    pub fn push(self, body: &'static Body, size: usize) -> Self {
        let frame = self.frame.wrapping_byte_add(size);
        // SAFETY: the reserve beyond the limit has room for any one frame.
        unsafe {
            (*FrameHeader::of(self.frame)).op = self.op;
            (*FrameHeader::of(frame)).body = body;
            (*FrameHeader::of(frame)).caller = self.frame;
        }
        Registers { op: body.parts.ops().as_ptr(), frame, ..self }
    }

    /// The caller, at its call.
    #[inline(always)]
    pub fn pop(self) -> Self {
        // SAFETY: every frame with a body has a caller, whose instruction is saved.
        unsafe {
            let frame = (*FrameHeader::of(self.frame)).caller;
            Registers { op: (*FrameHeader::of(frame)).op, frame, ..self }
        }
    }

    /// Whether this is the frame that a run of interpreted calls returns to.
    pub fn is_base(self) -> bool {
        // SAFETY: by the invariant.
        unsafe { (*FrameHeader::of(self.frame)).body.is_null() }
    }
}

impl<'t> Machine<'t> {
    #[inline(always)]
    pub fn thread(self) -> Running<'t> {
        // SAFETY: by the invariant.
        Running(unsafe { Thread::from_state(self.thread) })
    }

    #[inline(always)]
    pub fn object(self, register: u16) -> Option<Obj<'t>> {
        // SAFETY: by the invariant, the register holds a reference.
        unsafe { Obj::from_address(self.get::<u64>(register) as usize) }
    }

    /// As `result`.
    #[inline(always)]
    pub fn reference_result(self, object: Option<Obj>) -> Step {
        self.result(Obj::bits(object))
    }

    /// Writes register `a`, and goes on.
    #[inline(always)]
    pub fn result<T: Register>(self, value: T) -> Step {
        self.set(self.op().a, value);
        self.next()
    }

    #[inline(always)]
    pub fn next(self) -> Step {
        self.offset(1).run()
    }

    #[inline(always)]
    pub fn run(self) -> Step {
        if cfg!(any(debug_assertions, panic = "unwind")) {
            self.stop(Stop::Next)
        } else {
            self.run_as(self.op().opcode.load(Ordering::Acquire))
        }
    }

    #[inline(always)]
    pub fn run_as(self, opcode: u16) -> Step {
        // SAFETY: the table has a handler for each opcode.
        unsafe { (*self.table.cast::<Handler>().add(opcode.into()))(self.op, self.frame, self.thread, self.table) }
    }
}

impl Paused {
    /// For the handlers, which may reach a safepoint.
    #[inline(always)]
    pub fn resume<'t>(self, _: &'t mut Thread) -> Machine<'t> {
        Registers { op: self.op, frame: self.frame, thread: self.thread, table: self.table, holder: PhantomData }
    }

    pub fn object<'t>(self, _: &'t Thread, register: u16) -> Option<Obj<'t>> {
        // SAFETY: by the invariant, the register holds a reference.
        unsafe { Obj::from_address(self.get::<u64>(register) as usize) }
    }
}
