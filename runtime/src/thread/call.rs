//! Calls between Rust and Java.

use super::activation::Activation;
use super::arguments::call_with_floats;
use super::debugged::Demands;
use super::handle::{Handle, Ref};
use super::monitor;
use super::notices::{Notice, Topic};
use super::state::{Thread, ThreadState};
use super::throw::Result;
use super::value::Value;
use crate::arch::{self, FramePointer, Outcome};
use crate::classfile::{BasicType, access};
use crate::model::Method;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

/// A type that Rust code passes to Java and takes from it.
pub trait JavaType<'s>: Copy {
    const TYPE: BasicType;

    fn into_value(self) -> Value<'s>;

    /// # Safety
    /// `word` holds a value of this type, and the collector updates it if that is a reference.
    unsafe fn from_word(word: *const u64) -> Option<Self>;
}

macro_rules! primitive_types {
    ($($type:ty = $basic_type:ident: $to:expr, $from:expr;)*) => {$(
        impl<'s> JavaType<'s> for $type {
            const TYPE: BasicType = BasicType::$basic_type;

            #[inline(always)]
            fn into_value(self) -> Value<'s> {
                Value::Bits($to(self))
            }

            #[inline(always)]
            unsafe fn from_word(word: *const u64) -> Option<Self> {
                // SAFETY: by the contract.
                Some($from(unsafe { *word }))
            }
        }
    )*};
}

primitive_types! {
    () = Void: |()| 0, |_| ();
    bool = Boolean: u64::from, |bits| bits as u8 != 0;
    u8 = Byte: u64::from, |bits| bits as u8;
    i8 = Byte: |value| value as u32 as u64, |bits| bits as i8;
    u16 = Char: u64::from, |bits| bits as u16;
    i16 = Short: |value| value as u32 as u64, |bits| bits as i16;
    i32 = Int: |value| value as u32 as u64, |bits| bits as i32;
    i64 = Long: |value| value as u64, |bits| bits as i64;
    f32 = Float: |value: f32| value.to_bits().into(), |bits| f32::from_bits(bits as u32);
    f64 = Double: f64::to_bits, f64::from_bits;
}

impl<'s> JavaType<'s> for Ref<'s> {
    const TYPE: BasicType = BasicType::Reference;

    #[inline(always)]
    fn into_value(self) -> Value<'s> {
        Value::Ref(self)
    }

    #[inline(always)]
    unsafe fn from_word(word: *const u64) -> Option<Self> {
        // SAFETY: by the contract.
        Some(unsafe { Handle::from_word(word) })
    }
}

impl<'s> JavaType<'s> for Handle<'s> {
    const TYPE: BasicType = BasicType::Reference;

    #[inline(always)]
    fn into_value(self) -> Value<'s> {
        Value::Ref(Some(self))
    }

    #[inline(always)]
    unsafe fn from_word(word: *const u64) -> Option<Self> {
        // SAFETY: by the contract.
        unsafe { (*word != 0).then(|| Handle::of_word(word.cast())) }
    }
}

impl<'s, T: JavaType<'s>> From<T> for Value<'s> {
    #[inline(always)]
    fn from(value: T) -> Value<'s> {
        value.into_value()
    }
}

/// The arguments of a native method, receiver first. The collector updates them in place.
#[derive(Clone, Copy)]
pub struct Arguments<'s>(*mut u64, PhantomData<Handle<'s>>);

impl<'s> Arguments<'s> {
    /// `None` if `T` is `Handle` and the argument is null.
    ///
    /// # Safety
    /// The method has this argument, and it is of the type `T::TYPE`.
    #[inline(always)]
    pub unsafe fn get<T: JavaType<'s>>(self, index: usize) -> Option<T> {
        // SAFETY: by the contract, and the activation exposes the words to the collector.
        unsafe { T::from_word(self.0.add(index)) }
    }

    /// A primitive as a register holds it.
    ///
    /// # Safety
    /// The method has this argument.
    #[inline(always)]
    pub unsafe fn bits(self, index: usize) -> u64 {
        // SAFETY: by the contract.
        unsafe { *self.0.add(index) }
    }
}

pub type NativeFn = fn(&mut Thread, &'static Method, Arguments) -> Result<u64>;

/// A `NativeFn`, or a closure like it.
pub trait Native: FnOnce(&mut Thread, &'static Method, Arguments) -> Result<u64> {}
impl<F: FnOnce(&mut Thread, &'static Method, Arguments) -> Result<u64>> Native for F {}

pub type Binder = fn(&mut Thread, &'static Method) -> Result<NativeFn>;

/// Finds the code of a native method. Boot installs it.
pub static BIND_NATIVE: OnceLock<Binder> = OnceLock::new();

/// The entry of every method that has no compiled code. Boot installs it.
pub static INTERPRETER_ENTRY: OnceLock<usize> = OnceLock::new();

pub fn interpreter_entry() -> usize {
    *INTERPRETER_ENTRY.get().expect("boot installs the entry first")
}

arch::exit_stub!(native_stub, native_called, floats: false);

/// A shorter way in than the interpreter's, for a native method whose arguments all come in integer registers. Those that
/// may be signature polymorphic have none.
pub fn native_entry(method: &Method) -> Option<usize> {
    let is_simple = !method.takes_floats
        && usize::from(method.argument_count) <= arch::REGISTER_ARGUMENTS
        && method.access & access::VARARGS == 0;
    (method.is_native() && is_simple).then_some(native_stub as *const () as usize)
}

extern "C" fn native_called(
    thread: &'static ThreadState,
    method: &'static Method,
    registers: *mut u64,
    stub: FramePointer,
) -> Outcome {
    // SAFETY: the Java convention puts the running thread in the pinned register, and the stub has saved the arguments.
    unsafe { Thread::from_state(thread).exit_compiled(stub, |t| t.call_native(method, registers)) }
}

/// Whether there is an argument for each parameter, and no number passes for a reference.
fn suit(arguments: &[Value], method: &Method) -> bool {
    let is_number = |argument: &Value| matches!(argument, Value::Bits(1..));
    let is_forged = |(ty, argument)| ty == BasicType::Reference && is_number(argument);
    arguments.len() == usize::from(method.argument_count)
        && !(arguments.iter().any(is_number) && method.argument_types().zip(arguments).any(is_forged))
}

impl<'s> Thread<'s> {
    /// Runs exactly `method`, whose class needs no initialising.
    pub fn call(&mut self, method: &'static Method, arguments: &[Value]) -> Result<Value<'s>> {
        assert!(suit(arguments, method), "the arguments do not suit {method:?}");
        self.check_stack()?;
        let mut bits: SmallVec<[u64; 8]> = arguments.iter().map(|argument| argument.bits(self)).collect();
        bits.resize(bits.len().max(arch::REGISTER_ARGUMENTS), 0);
        self.upcalls.set(self.upcalls.get() + 1);
        // SAFETY: the arguments are fresh, and padded.
        let outcome = unsafe { self.call_entry(method, bits.as_ptr(), arguments.len()) };
        self.upcalls.set(self.upcalls.get() - 1);
        if outcome.status & Outcome::THREW != 0 {
            return Err(self.thrown());
        }
        // SAFETY: the result is fresh.
        Ok(unsafe { Value::from_bits(self, method.result, outcome.value) })
    }

    /// # Safety
    /// As for [`arch::call_java`], with arguments that suit the method.
    #[inline(always)]
    pub unsafe fn call_entry(&mut self, method: &'static Method, arguments: *const u64, count: usize) -> Outcome {
        let entry = method.entry.load(Ordering::Acquire);
        let thread = std::ptr::from_ref(self.state()) as usize;
        if method.takes_floats {
            // SAFETY: by the contract.
            return unsafe { call_with_floats(entry, method, arguments, thread) };
        }
        // SAFETY: by the contract.
        unsafe { arch::call_java(entry, method.id() as usize, arguments, count, thread) }
    }

    /// Runs a native method.
    ///
    /// # Safety
    /// `arguments` suit the method, are fresh, and may be overwritten.
    #[inline(always)]
    pub unsafe fn call_native(&mut self, method: &'static Method, arguments: *mut u64) -> Outcome {
        // SAFETY: by the contract.
        unsafe { self.call_native_as(method, arguments, run_bound) }
    }

    /// As `call_native`. `run` does what [`run_bound`] would.
    ///
    /// # Safety
    /// As for `call_native`.
    #[inline(always)]
    pub unsafe fn call_native_as(&mut self, method: &'static Method, arguments: *mut u64, run: impl Native) -> Outcome {
        let activation = Activation::native(method, arguments);
        self.activate(&activation, |t| {
            t.scope(|t| {
                let result = run_native(t, method, Arguments(arguments, PhantomData), run);
                let outcome = t.outcome(result);
                if outcome.status & Outcome::THREW != 0 && Topic::Exception.is_wanted() {
                    t.report_exception();
                }
                outcome
            })
        })
    }

    #[inline(always)]
    pub fn outcome(&mut self, result: Result<u64>) -> Outcome {
        match result {
            Ok(value) => Outcome { value, status: 0 },
            Err(_) if self.is_freezing() => Outcome { value: 0, status: Outcome::FROZEN },
            Err(throw) => {
                self.materialise(throw);
                Outcome { value: 0, status: Outcome::THREW }
            }
        }
    }
}

#[inline(always)]
fn run_native(t: &mut Thread, method: &'static Method, arguments: Arguments, run: impl Native) -> Result<u64> {
    // Like any other call, it polls, so that a run of natives is no longer than its longest.
    if t.are_calls_interrupted() {
        std::hint::cold_path();
        t.poll_if_requested();
        t.check_access_fault()?;
        if t.demands().contains(Demands::CALLS) {
            return run_reported(t, method, arguments);
        }
    }
    run(t, method, arguments)
}

#[cold]
fn run_reported(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    t.post(Notice::MethodEntry);
    match run_bound(t, method, arguments) {
        Ok(bits) => {
            // SAFETY: the result is fresh.
            let result = unsafe { Value::from_bits(t, method.result, bits) };
            t.post(Notice::MethodExit(Some(result)));
            Ok(result.bits(t))
        }
        Err(throw) if t.is_freezing() => Err(throw),
        Err(throw) => {
            t.materialise(throw);
            t.report_exception();
            t.post(Notice::MethodExit(None));
            Err(t.thrown())
        }
    }
}

/// Runs the code that the method is bound to, under its lock.
#[inline(always)]
pub fn run_bound(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let function = match method.native.load(Ordering::Acquire) {
        0 => {
            let function = BIND_NATIVE.get().expect("boot installs the hook first")(t, method)?;
            method.native.store(function as usize, Ordering::Release);
            function
        }
        // SAFETY: only a `NativeFn` is stored there.
        address => unsafe { std::mem::transmute::<usize, NativeFn>(address) },
    };
    run_locked(t, method, arguments, function)
}

/// Holds the method's lock, if it is `synchronized`.
#[inline(always)]
pub fn run_locked(t: &mut Thread, method: &'static Method, arguments: Arguments, function: impl Native) -> Result<u64> {
    if !method.is_synchronized() {
        return function(t, method, arguments);
    }
    // SAFETY: an instance method's first argument is its receiver.
    let locked = if method.is_static() { Some(t.mirror(method.class)) } else { unsafe { arguments.get(0) } };
    let locked = t.non_null(locked)?;
    monitor::synchronized(t, locked, |t| function(t, method, arguments))
}
