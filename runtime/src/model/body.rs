//! A method's register code as the interpreter runs it, with what its sites resolved to and its profile.
//!
//! There is one [`Op`] for each instruction, so a [`Pc`] indexes both. Operands never change. A site resolves by
//! writing its cell and then, with release order, a quicker opcode. What the cell holds depends on the instruction:
//!
//! | Instruction | Low half | High half |
//! |---|---|---|
//! | `If`, `Goto`, `Catch` | times taken | times not taken |
//! | `GetField`, `PutField` | offset | |
//! | `GetStatic`, `PutStatic` | offset | the mirror's root |
//! | `Ldc` | the constant's root, or its bits if primitive (both halves) | |
//! | `New`, `NewReferenceArray`, `NewMultiArray` | the id of the class made | |
//! | `CheckCast`, `InstanceOf` | the id of the class named | the id of the first class seen, with `SEEN_*` bits |
//! | `Mark` | not zero if a debugger wants a stop here, or at one of the marks that follow at once | |
//! | `Invoke`, `Switch` | the address of a [`CallSite`] or [`SwitchSite`] (both halves) | |
//!
//! Counters are updated without synchronisation, and wrap.

use super::compiled::CompiledCode;
use super::joined::joined;
use super::{Class, Definition, Field, LinkFailure, Method, OnDemand, Regime, Root, by_address};
use crate::classfile::{Bci, CpIndex};
use crate::code::{self, Code, Handler, Pc, ReferenceMaps, Reg, Stage};
use parking_lot::Mutex;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::*;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

#[repr(C, align(16))]
pub struct Op {
    pub opcode: AtomicU16,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    pub low: AtomicU32,
    pub high: AtomicU32,
}

impl Op {
    /// The class seen is a subtype of the class named.
    pub const SEEN_PASSED: u32 = 1;
    /// Other classes have been seen too.
    pub const SEEN_OTHERS: u32 = 2;
    pub const SEEN_NULL: u32 = 4;
    pub const SEEN_FLAGS: u32 = Op::SEEN_PASSED | Op::SEEN_OTHERS | Op::SEEN_NULL;

    pub const fn new(opcode: u16, a: u16, b: u16, c: u16, cell: u64) -> Op {
        let (low, high) = (AtomicU32::new(cell as u32), AtomicU32::new((cell >> 32) as u32));
        Op { opcode: AtomicU16::new(opcode), a, b, c, low, high }
    }

    /// For an instruction that no thread can run yet.
    pub fn point_to<Site>(&self, site: &Site) {
        let address = std::ptr::from_ref(site) as u64;
        self.low.store(address as u32, Relaxed);
        self.high.store((address >> 32) as u32, Relaxed);
    }

    /// Both halves, of a cell that no longer changes.
    #[inline(always)]
    pub fn cell(&self) -> u64 {
        // SAFETY: the halves are adjacent and aligned to 8, and both CPUs are little-endian.
        unsafe { AtomicU64::from_ptr(std::ptr::from_ref(self).cast::<u64>().add(1).cast_mut()) }.load(Relaxed)
    }
}

/// Adds one without synchronisation, and returns the sum.
#[inline(always)]
pub fn bump(counter: &AtomicU32) -> u32 {
    let count = counter.load(Relaxed).wrapping_add(1);
    counter.store(count, Relaxed);
    count
}

/// How a linked call finds the method to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Dispatch {
    Unlinked,
    /// The method itself, whose class may still need initialising.
    Static,
    /// The method itself, after a null check.
    Direct,
    /// Through the receiver's vtable.
    Virtual,
    /// Through the receiver's `DispatchCache`. The receiver must also implement `Linkage::interface`, if set.
    Interface,
    /// A static adapter from `MethodHandleNatives`, with the appendix, if any, as one more argument.
    Adapter,
    /// `MethodHandle.invokeBasic`: the method is `receiver.form.vmentry`.
    InvokeBasic,
    /// `MethodHandle.linkTo*`: the last argument is a `MemberName`, and is not passed on.
    LinkToStatic,
    LinkToSpecial,
    LinkToVirtual,
    LinkToInterface,
    /// `MethodHandle.linkToNative`: the last argument is a `NativeEntryPoint`.
    LinkToNative,
}

/// What linking a call produced.
#[derive(Clone, Copy, Debug)]
pub struct Linkage {
    pub dispatch: Dispatch,
    /// The resolved method; for `invokespecial`, the one that it selects.
    pub method: &'static Method,
    /// A type that the receiver is checked against at run time, because verification does not vouch for interfaces.
    pub interface: Option<&'static Class>,
    pub appendix: Option<Root>,
}

#[repr(C)]
pub struct CallSite {
    /// The id of `Linkage::method`.
    pub method: AtomicU32,
    /// The size in bytes of the calling frame, header included.
    pub frame_size: u32,
    /// The registers of the third and fourth arguments; the first two are in the `Op`.
    pub more_arguments: [u16; 2],
    pub argument_count: u16,
    pub dispatch: AtomicU8,
    /// Calls that no entry of `receivers` counts.
    pub count: AtomicU32,
    /// The address of `Linkage::appendix` for an adapter, and otherwise the id of `Linkage::interface`. 0 is none.
    pub extra: AtomicU32,
    /// The ids of the first receiver classes seen, and in the high half the ids of the methods that they select.
    pub receivers: [AtomicU64; 2],
    pub receiver_counts: [AtomicU32; 2],
    /// Where the arguments start in `Parts::lists`.
    pub list: u32,
    pub index: CpIndex,
}

// A large program has a few hundred thousand.
const _: () = assert!(size_of::<CallSite>() == 56);

impl CallSite {
    pub fn linkage(&self) -> Option<Linkage> {
        // SAFETY: `link` stores a `Dispatch`.
        let dispatch: Dispatch = unsafe { std::mem::transmute(self.dispatch.load(Acquire)) };
        let extra = self.extra.load(Relaxed);
        let (interface, appendix) = if dispatch == Dispatch::Adapter { (0, extra) } else { (extra, 0) };
        // SAFETY: `link` stored these ids first, and a class keeps what it has resolved loaded.
        (dispatch != Dispatch::Unlinked).then(|| unsafe {
            Linkage {
                dispatch,
                method: Method::from_id(self.method.load(Relaxed)),
                interface: (interface != 0).then(|| Class::from_id(interface)),
                appendix: Root::from_address(appendix as usize),
            }
        })
    }

    /// The caller holds the lock `Body::linking`, and has seen that the site is unlinked.
    pub fn link(&self, linkage: Linkage) {
        self.method.store(linkage.method.id(), Relaxed);
        let extra = match linkage.dispatch {
            Dispatch::Adapter => linkage.appendix.map(|root| root.address() as u32),
            _ => linkage.interface.map(Class::id),
        };
        self.extra.store(extra.unwrap_or(0), Relaxed);
        self.dispatch.store(linkage.dispatch as u8, Release);
    }

    /// Receiver classes, the methods that they selected, and how often. They stay valid until the next safepoint.
    pub fn seen_receivers(&self) -> impl Iterator<Item = (&'static Class, &'static Method, u32)> {
        self.receivers.iter().zip(&self.receiver_counts).filter_map(|(entry, count)| {
            let entry = entry.load(Relaxed);
            // SAFETY: unloading clears the entries of dead classes.
            (entry != 0).then(|| unsafe {
                (Class::from_id(entry as u32), Method::from_id((entry >> 32) as u32), count.load(Relaxed))
            })
        })
    }

    pub fn total_count(&self) -> u32 {
        self.receiver_counts.iter().fold(self.count.load(Relaxed), |sum, count| sum.saturating_add(count.load(Relaxed)))
    }
}

pub struct SwitchSite {
    /// Sorted. Empty when the keys are consecutive from `first`.
    pub keys: Box<[i32]>,
    pub first: i32,
    /// For each case and then the default: the target relative to the switch, and how often it was taken.
    pub targets: Box<[(i32, AtomicU32)]>,
}

/// What the compiler has learnt about a body.
#[derive(Default)]
pub struct CompilerNotes {
    /// Speculations that failed, by place and by the compiler's own numbering.
    pub failed_speculations: Vec<(Pc, u8)>,
    /// The compiler has used the profile, to which that of earlier runs was added first.
    pub is_profiled: bool,
    /// The compiler's own: a second profile, which compiled code has gathered.
    pub survey: Option<std::sync::Arc<dyn std::any::Any + Send + Sync>>,
    /// Installed code that is entered at a loop.
    pub osr: Vec<(Pc, &'static CompiledCode)>,
}

joined! {
    /// What a body has for its instructions.
    pub struct Parts {
        ops: [Op],
        call_sites: [CallSite],
        switch_sites: [SwitchSite],
        handlers: [Handler],
        /// The `CheckCast` and `InstanceOf` instructions, whose profiles name classes.
        casts: [Pc],
        bcis: [Bci],
        lists: [Reg],
        /// One bit for each instruction, set once it has resolved.
        linked: [AtomicU8],
    }
}

#[repr(C)]
pub struct Body {
    /// Calls that the interpreter began.
    pub calls: AtomicU32,
    /// Loop iterations in the interpreter, in steps.
    pub back_edges: AtomicU32,
    /// The compiler's own state, such as "queued" or how often it has compiled this.
    pub compiler_state: AtomicU32,
    /// The frame has one more, which takes the results that nobody wants.
    pub registers: u16,
    /// A debugger wants a stop at one of its marks, so it stays interpreted.
    pub is_watched: AtomicBool,
    /// Held while a call site is given its outcome.
    pub linking: Mutex<()>,
    pub parts: Parts,
    /// Its instructions, but for those that only make it debuggable.
    pub size: u32,
    pub method: &'static Method,
    pub definition: &'static Definition,
    /// The `invokedynamic` sites that failed to link.
    pub failures: OnDemand<Mutex<Vec<(Pc, LinkFailure)>>>,
    pub notes: OnDemand<Mutex<CompilerNotes>>,
    /// The compiler's own: what it knows of earlier runs.
    pub history: OnDemand<OnceLock<Box<dyn std::any::Any + Send + Sync>>>,
    pub reference_maps: OnDemand<OnceLock<ReferenceMaps>>,
    pub saved_frames: OnDemand<OnceLock<SavedFrames>>,
}

/// One for each instruction.
type SavedFrames = Box<[OnceLock<Box<SavedFrame>>]>;

/// What a continuation keeps of a frame that is in the middle of `pc`, and will carry on after it or in a handler.
pub struct SavedFrame {
    pub body: &'static Body,
    pub pc: Pc,
    pub primitives: Box<[Reg]>,
    pub references: Box<[Reg]>,
    /// How many entries it has on the lock stack.
    pub locks: usize,
}

by_address!(Body);

// A large program has tens of thousands.
const _: () = assert!(size_of::<Body>() == 120);

impl Body {
    /// Translates the method again.
    pub fn code(&self) -> Code {
        code::translate(&self.definition.file, self.method.member_in(self.definition), Regime::current().fidelity())
            .expect("it was translated before")
    }

    pub fn failure(&self, pc: Pc) -> Option<LinkFailure> {
        self.failures.if_used()?.lock().iter().find(|(failed, _)| *failed == pc).map(|(_, failure)| *failure)
    }

    pub fn reference_maps(&self) -> &ReferenceMaps {
        self.reference_maps.get_or_init(|| ReferenceMaps::new(&self.code()))
    }

    pub fn saved_frame(&'static self, pc: Pc) -> &'static SavedFrame {
        let frames = self.saved_frames.get_or_init(|| self.parts.ops().iter().map(|_| OnceLock::new()).collect());
        frames[pc.index()].get_or_init(|| {
            let references: Box<[Reg]> = self.reference_maps().at(pc, Stage::During).collect();
            let code = self.code();
            let analysis = code::Analysis::new(&code);
            let primitives =
                analysis.live_across(&code, pc).filter(|register| !references.contains(register)).collect();
            Box::new(SavedFrame { body: self, pc, primitives, references, locks: code.locks_held(pc) })
        })
    }

    #[inline]
    pub fn op(&self, pc: Pc) -> &Op {
        &self.parts.ops()[pc.0 as usize]
    }

    #[inline]
    pub fn pc_of(&self, op: *const Op) -> Pc {
        Pc(((op as usize - self.parts.ops().as_ptr() as usize) / size_of::<Op>()) as u32)
    }

    #[inline]
    pub fn bci(&self, pc: Pc) -> Bci {
        self.parts.bcis()[pc.0 as usize]
    }

    /// Whether an instruction that names the constant pool has resolved and passed its checks. The class that it
    /// touches may still need initialising.
    pub fn is_linked(&self, pc: Pc) -> bool {
        self.parts.linked()[pc.0 as usize / 8].load(Acquire) & 1 << (pc.0 % 8) != 0
    }

    pub fn set_linked(&self, pc: Pc) {
        self.parts.linked()[pc.0 as usize / 8].fetch_or(1 << (pc.0 % 8), Release);
    }

    /// The field of a linked field instruction.
    pub fn field(&self, pc: Pc, index: CpIndex) -> Option<&'static Field> {
        self.definition.resolved.field(index).filter(|_| self.is_linked(pc))
    }

    /// The class that a linked `New`, `NewReferenceArray` or `NewMultiArray` makes, or that a cast names.
    pub fn class(&self, pc: Pc) -> Option<&'static Class> {
        // SAFETY: linking these instructions stores the id of a class that this one has resolved.
        self.is_linked(pc).then(|| unsafe { Class::from_id(self.op(pc).low.load(Relaxed)) })
    }

    /// The object of a linked `Ldc` of a reference; the root may hold null.
    pub fn constant(&self, pc: Pc) -> Option<Root> {
        self.is_linked(pc).then(|| Root::from_address(self.op(pc).low.load(Relaxed) as usize)).flatten()
    }

    /// The value of a linked `Ldc` of a primitive dynamic constant.
    pub fn constant_bits(&self, pc: Pc) -> Option<u64> {
        self.is_linked(pc).then(|| self.op(pc).cell())
    }

    /// The site of an `Invoke`.
    pub fn call_site(&self, pc: Pc) -> &CallSite {
        &self.parts.call_sites()
            [(self.op(pc).cell() as usize - self.parts.call_sites().as_ptr() as usize) / size_of::<CallSite>()]
    }

    /// The site of a `Switch`, whose targets are in the order of its `SwitchTable`.
    pub fn switch_site(&self, pc: Pc) -> &SwitchSite {
        &self.parts.switch_sites()
            [(self.op(pc).cell() as usize - self.parts.switch_sites().as_ptr() as usize) / size_of::<SwitchSite>()]
    }

    /// How often an `If` or `Goto` was taken and not taken, or a `Catch` entered.
    pub fn branch_counts(&self, pc: Pc) -> (u32, u32) {
        (self.op(pc).low.load(Relaxed), self.op(pc).high.load(Relaxed))
    }

    /// The first class that a cast saw, valid until the next safepoint, and whether it has seen others.
    pub fn cast_profile(&self, pc: Pc) -> Option<(&'static Class, bool)> {
        let seen = self.op(pc).high.load(Relaxed);
        let first = seen & !Op::SEEN_FLAGS;
        // SAFETY: unloading clears the profiles that name dead classes.
        (first != 0).then(|| (unsafe { Class::from_id(first) }, seen & Op::SEEN_OTHERS != 0))
    }

    pub fn cast_saw_null(&self, pc: Pc) -> bool {
        self.op(pc).high.load(Relaxed) & Op::SEEN_NULL != 0
    }

    /// Forgets the classes that the marking which is ending has found dead.
    pub fn forget_dead_classes(&self) {
        for site in self.parts.call_sites() {
            for (entry, count) in site.receivers.iter().zip(&site.receiver_counts) {
                let id = entry.load(Relaxed) as u32;
                // SAFETY: dead classes are freed after this.
                if id != 0 && !unsafe { Class::from_id(id) }.owner.is_alive() {
                    entry.store(0, Relaxed);
                    site.count.fetch_add(count.swap(0, Relaxed), Relaxed);
                }
            }
        }
        for &pc in self.parts.casts() {
            if self.cast_profile(pc).is_some_and(|(class, _)| !class.owner.is_alive()) {
                self.op(pc).high.store(Op::SEEN_OTHERS | Op::SEEN_NULL, Relaxed);
            }
        }
    }
}

/// The words below an interpreter frame's registers.
///
/// ```text
/// | caller's registers | FrameHeader | registers ...        the stack grows to the right
///                                    ^ the frame pointer
/// ```
#[repr(C)]
pub struct FrameHeader {
    /// Null in the frame that a run of interpreted calls returns to.
    pub body: *const Body,
    pub caller: *mut u64,
    /// The instruction in progress, saved before anything that may look at the stack. While the frame is at
    /// `Stage::Before`, the address has the bit `BEFORE`, which a call never pays to clear: it saves the address anyway.
    pub op: *const Op,
}

impl FrameHeader {
    pub const WORDS: usize = size_of::<FrameHeader>() / 8;
    pub const BEFORE: usize = 1;

    /// Where a frame of `body` is.
    pub fn position(&self, body: &Body) -> (Pc, Stage) {
        let stage = if self.op.addr() & Self::BEFORE == 0 { Stage::During } else { Stage::Before };
        (body.pc_of(self.op.map_addr(|address| address & !Self::BEFORE)), stage)
    }

    #[inline(always)]
    pub fn of(frame: *mut u64) -> *mut FrameHeader {
        frame.cast::<FrameHeader>().wrapping_sub(1)
    }

    /// From one frame pointer to the next.
    #[inline(always)]
    pub fn frame_words(registers: u16) -> usize {
        usize::from(registers) + 1 + Self::WORDS
    }
}
