//! Compiled code as plain data, and the registry that finds it by address and by assumption.

use super::frame_maps::{FrameMaps, Safepoint, Scope};
use super::{Body, Class, Method, Regime, Root, by_address};
use crate::code::Pc;
use parking_lot::{Mutex, MutexGuard, RwLock};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

/// Something true when the code was compiled, which a later event may make false.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// No loaded class overrides this method of a class.
    NoOverride(&'static Method),
    /// No agent has redefined the method, or wants to stop in it.
    Current(&'static Body),
    /// No agent has changed what this library method does.
    Unaltered(&'static Method),
    /// `concrete` is the only subtype of `of` that can have instances.
    SoleConcrete { of: &'static Class, concrete: &'static Class },
    /// The program has no means to change this static final field.
    Unexposed(&'static super::Field),
    /// A `CallSite` has this target. Both roots are among the code's constants; `hash` is the site's identity hash.
    CallSiteTarget { hash: u32, site: Root, target: Root },
}

/// What an assumption is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Method(u32),
    Class(u32),
    /// A class, and a position among its fields.
    Field(u32, u16),
    CallSite(u32),
}

impl Assumption {
    pub fn subject(&self) -> Subject {
        match *self {
            Self::NoOverride(method) | Self::Unaltered(method) => Subject::Method(method.id()),
            Self::Current(body) => Subject::Method(body.method.id()),
            Self::SoleConcrete { of, .. } => Subject::Class(of.id()),
            Self::Unexposed(field) => Subject::Field(field.class.id(), field.index),
            Self::CallSiteTarget { hash, .. } => Subject::CallSite(hash),
        }
    }
}

/// A call whose instruction holds its target.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct DirectCall {
    pub site_offset: u32,
    /// The callee's id. Its class is permanent, or among those of the code.
    pub method: u32,
}

/// Where a frame keeps one of its caller's registers.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct SavedRegister {
    /// As `arch::preserved_register` gives it.
    pub place: u8,
    /// From the frame pointer.
    pub offset: i16,
}

pub struct CompiledCode {
    pub body: &'static Body,
    /// The loop at which it is entered, with a pointer to the interpreter's registers as its one argument.
    pub osr: Option<Pc>,
    /// The machine code. Calls enter through the header of `arch::direct_call`, which lies before it.
    pub range: Range<usize>,
    pub frames: FrameMaps,
    /// Those that its scopes and the compiler's own tables name, by their indexes here.
    pub bodies: Box<[&'static Body]>,
    /// Sorted by callee.
    pub direct_calls: Box<[DirectCall]>,
    pub saved_registers: Box<[SavedRegister]>,
    /// How many words at the end of the code are inline caches.
    pub inline_caches: u32,
    /// Weak roots, freed with the code. It is dropped when one is cleared, but keeps them alive while on a stack.
    pub constants: Box<[Root]>,
    /// Classes that it names or inlines from, treated as its constants are.
    pub classes: Box<[&'static Class]>,
    pub assumptions: Box<[Assumption]>,
    /// What it was compiled under.
    pub regime: Regime,
    /// The compiler's own: deoptimisation tables, and whatever frees the machine code when dropped.
    pub private: Box<dyn Any + Send + Sync>,
    /// No new calls enter it.
    pub retired: AtomicBool,
    /// Frames of it must not carry on.
    pub invalidated: AtomicBool,
    /// Found on a stack by the pause that ends a marking.
    pub on_stack: AtomicBool,
}

by_address!(CompiledCode);

impl CompiledCode {
    #[inline]
    pub fn find_safepoint(&self, return_address: usize) -> Option<Safepoint> {
        self.frames.safepoint((return_address - self.range.start) as u32)
    }

    #[inline]
    pub fn safepoint(&self, return_address: usize) -> Safepoint {
        let offset = return_address - self.range.start;
        self.find_safepoint(return_address)
            .unwrap_or_else(|| panic!("the code of {:?} has no safepoint at offset {offset:#x}", self.body.method))
    }

    /// Each holds 0, or the id of a receiver's class in its low half and that of the selected method in its high half.
    pub fn inline_caches(&self) -> &[AtomicU64] {
        let count = self.inline_caches as usize;
        // SAFETY: the words are writable, and the compiler has aligned them if there are any.
        unsafe { std::slice::from_raw_parts((self.range.end / 8 * 8 - 8 * count) as *const AtomicU64, count) }
    }

    /// None for `NO_SCOPE`.
    #[inline]
    pub fn scope(&self, index: u32) -> Option<Scope<&'static Body>> {
        Some(self.frames.scope(index)?.map(|body| self.bodies[body as usize]))
    }

    /// From the innermost outwards.
    pub fn scopes_at(&self, safepoint: Safepoint) -> impl Iterator<Item = Scope<&'static Body>> {
        std::iter::successors(self.scope(safepoint.scope), |scope| self.scope(scope.caller))
    }
}

impl Drop for CompiledCode {
    fn drop(&mut self) {
        self.constants.iter().for_each(|root| root.free());
    }
}

/// All code that has not been freed, by start address.
pub static BY_ADDRESS: RwLock<BTreeMap<usize, &'static CompiledCode>> = RwLock::new(BTreeMap::new());

/// Code that has been looked up, by a hash of the address. Walking a stack asks for the same few again and again.
static RECENT: [AtomicPtr<CompiledCode>; 1024] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

pub fn code_at(address: usize) -> Option<&'static CompiledCode> {
    let holds_address = |code: &&CompiledCode| code.range.start < address && address <= code.range.end;
    let recent = &RECENT[(address ^ address >> 10) % RECENT.len()];
    // SAFETY: code leaves the table before it is freed.
    if let Some(code) = unsafe { recent.load(Acquire).as_ref() }.filter(holds_address) {
        return Some(code);
    }
    let all = BY_ADDRESS.read();
    let code = all.range(..address).next_back().map(|(_, code)| *code).filter(holds_address)?;
    recent.store(std::ptr::from_ref(code).cast_mut(), Release);
    Some(code)
}

/// Comes after code has left `BY_ADDRESS`, and before it is freed.
pub fn forget_recent() {
    RECENT.iter().for_each(|recent| recent.store(std::ptr::null_mut(), Release));
}

pub type Dependents = FxHashMap<Subject, Vec<&'static CompiledCode>>;

/// The code that assumes something of each subject. Changing a subject and installing code both hold this lock,
/// and neither reaches a safepoint under it.
pub fn dependents() -> MutexGuard<'static, Dependents> {
    static DEPENDENTS: LazyLock<Mutex<Dependents>> = LazyLock::new(Mutex::default);
    DEPENDENTS.lock()
}
