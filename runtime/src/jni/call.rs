//! Finding and calling the C function of a native method.

use super::library::{AGENT_LIBRARIES, Library};
use super::{boundary, mangle, prefixes};
use crate::arch::c::Call;
use crate::arch::float_mode::{self, Callee};
use crate::arch::{FramePointer, Outcome};
use crate::classes::namespace::loaders;
use crate::classfile::BasicType;
use crate::heap::strings;
use crate::installed::{COMPILER, HOT_NATIVE};
use crate::library::{self, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::{Method, Obj};
use crate::thread::call::{run_bound, run_locked};
use crate::thread::notices::Notice;
use crate::thread::{Arguments, Handle, NativeFn, Result, Thread, ThreadState, Value};
use crate::upcalls;
use std::cell::Cell;
use std::ffi::CString;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

/// The JDK's `libjava`, which the VM itself loads.
pub static LIBJAVA: OnceLock<Library> = OnceLock::new();

/// After the `JNIEnv`. Both CPUs pass so many in registers, so a function that takes fewer ignores the rest.
const SIMPLE_ARGUMENTS: usize = 5;

pub fn bind(t: &mut Thread, method: &'static Method) -> Result<NativeFn> {
    let is_simple = !method.takes_floats
        && !matches!(method.result, BasicType::Float | BasicType::Double)
        && usize::from(method.argument_count) + usize::from(method.is_static()) <= SIMPLE_ARGUMENTS;
    let call = if is_simple { call_simply } else { call };
    if method.native_code.load(Ordering::Acquire) != 0 {
        return Ok(call);
    }
    let java_names = std::iter::once(method.name()).chain(prefixes::unwrapped_name(method));
    let symbols: Vec<String> =
        java_names.filter_map(|name| mangle::names(&method.class.name, name, method.descriptor())).flatten().collect();
    for name in &symbols {
        if let Some(address) = look_up(t, method, name)? {
            let address = offer_to_agents(t, method, address);
            method.native_code.store(address, Ordering::Release);
            return Ok(call);
        }
    }
    let message = if jdk().has_terse_errors { format!("{method:#}") } else { format!("'{}'", method.external_name()) };
    event::emit(|| Event::NativeUnbound { method, symbols: &symbols, message: &message });
    Err(t.throw(&errors::UNSATISFIED_LINK, message))
}

/// Gives the function that the method is to have instead.
pub(super) fn offer_to_agents(t: &mut Thread, method: &'static Method, function: usize) -> usize {
    let function = Cell::new(function);
    t.post(Notice::NativeMethodBind(method, &function));
    function.get()
}

fn look_up(t: &mut Thread, method: &Method, name: &str) -> Result<Option<usize>> {
    let symbol = CString::new(name).unwrap_or_default();
    if let Some(address) = LIBJAVA.get().filter(|_| method.class.loader.is_bootstrap()).and_then(|it| it.find(&symbol))
    {
        return Ok(Some(address));
    }
    let loader = loaders::object_of(t, method.class.loader).into();
    let name = strings::from_rust(t, name)?.into();
    let arguments: Vec<Value> = if jdk().passes_method_to_find_native {
        let java_name = strings::from_mutf8(t, method.name())?;
        vec![loader, t.mirror(method.class).into(), name, java_name.into()]
    } else {
        vec![loader, name]
    };
    let address = upcalls::call_static(t, &library::class_loader::FIND_NATIVE, &arguments)?.bits(t);
    let in_agents = || AGENT_LIBRARIES.read().iter().find_map(|library| library.find(&symbol));
    Ok(Some(address as usize).filter(|&address| address != 0).or_else(in_agents))
}

fn call(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    count(t, method);
    let mut call = Call::default();
    call.push_integer(std::ptr::from_ref(t.state()) as u64);
    if method.is_static() {
        call.push_integer(t.local(t.mirror_obj(method.class)).address() as u64);
    }
    for (index, ty) in method.argument_types().enumerate() {
        // SAFETY: the index and the type are those of the method's own descriptor.
        let word = unsafe {
            match ty {
                BasicType::Reference => arguments.get::<Handle>(index).map_or(0, Handle::address) as u64,
                _ => arguments.bits(index),
            }
        };
        match ty {
            BasicType::Float | BasicType::Double => call.push_float(word),
            _ => call.push_integer(word),
        }
    }
    let Some(function) = function_of(method) else { return bind(t, method)?(t, method, arguments) };
    // SAFETY: the library promises a function of this signature under this name.
    run(t, method, || unsafe { call.invoke(function) })?;
    Ok(match method.result {
        BasicType::Float | BasicType::Double => Value::from_c(method.result, call.registers.floats[0]),
        _ => result(t, method, call.registers.integers[0]),
    })
}

/// For a function whose arguments and result all travel in integer registers. It reads no descriptor.
fn call_simply(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    type Function = unsafe extern "C" fn(*const ThreadState, u64, u64, u64, u64, u64) -> u64;
    count(t, method);
    let word = |index: usize| {
        let is_reference = method.reference_arguments >> index & 1 != 0;
        // SAFETY: the index and the type are those of the method's own descriptor.
        unsafe {
            match index < method.argument_count.into() {
                true if is_reference => arguments.get::<Handle>(index).map_or(0, Handle::address) as u64,
                true => arguments.bits(index),
                false => 0,
            }
        }
    };
    let [a, b, c, d, e]: [u64; SIMPLE_ARGUMENTS] = match method.is_static() {
        true => [t.local(t.mirror_obj(method.class)).address() as u64, word(0), word(1), word(2), word(3)],
        false => std::array::from_fn(word),
    };
    let Some(function) = function_of(method) else { return bind(t, method)?(t, method, arguments) };
    let thread = t.state();
    let mut bits = 0;
    // SAFETY: the library promises a function that takes the first of these.
    run(t, method, || bits = unsafe { std::mem::transmute::<usize, Function>(function)(thread, a, b, c, d, e) })?;
    Ok(result(t, method, bits))
}

/// Tells the compiler of a method that may be worth a wrapper.
#[inline(always)]
fn count(t: &mut Thread, method: &'static Method) {
    let calls = method.native_calls.load(Ordering::Relaxed) + 1;
    if calls > HOT_NATIVE {
        return;
    }
    method.native_calls.store(calls, Ordering::Relaxed);
    if let Some(compiler) = COMPILER.get().filter(|_| calls == 1 || calls == HOT_NATIVE) {
        compiler.called_native(t, method, calls);
    }
}

/// The inner half of a compiled wrapper. It calls `function` with the `JNIEnv`, the class if the method is static, and the
/// arguments, and gives the bits of the result.
pub type Marshal = unsafe extern "C" fn(env: &ThreadState, class: usize, arguments: *mut u64, function: usize) -> u64;

/// What the outer half of a compiled wrapper calls, once it has stored the arguments in its frame. That is the stub's.
///
/// # Safety
/// The thread is the running one, the arguments suit the method and are fresh, and `marshal` was compiled for its signature.
pub unsafe extern "C" fn call_wrapped(
    thread: &'static ThreadState,
    method: &'static Method,
    words: *mut u64,
    stub: FramePointer,
    marshal: Marshal,
) -> Outcome {
    let run_wrapped = |t: &mut Thread, method: &'static Method, arguments: Arguments| {
        // Unregistering leaves the wrapper in place.
        let Some(function) = function_of(method) else { return run_bound(t, method, arguments) };
        run_locked(t, method, arguments, |t: &mut Thread, method: &'static Method, _: Arguments| {
            let class = if method.is_static() { t.local(t.mirror_obj(method.class)).address() } else { 0 };
            let mut bits = 0;
            // SAFETY: by the contract, and the library promises a function of this signature.
            run(t, method, || bits = unsafe { marshal(thread, class, words, function) })?;
            Ok(result(t, method, bits))
        })
    };
    // SAFETY: by the contract.
    unsafe { Thread::from_state(thread).exit_compiled(stub, |t| t.call_native_as(method, words, run_wrapped)) }
}

/// None if another thread has just called `UnregisterNatives`.
#[inline(always)]
fn function_of(method: &Method) -> Option<usize> {
    Some(method.native_code.load(Ordering::Acquire)).filter(|&function| function != 0)
}

#[inline(always)]
fn run(t: &mut Thread, method: &Method, call: impl FnOnce()) -> Result<()> {
    let callee = if method.class.loader.is_bootstrap() { Callee::ClassLibrary } else { Callee::Program };
    t.c_frame(|t| t.at_rest(|| float_mode::call_c(callee, call)));
    t.check_exception()
}

/// From the bits of the register in which C gives it.
#[inline(always)]
fn result(t: &Thread, method: &Method, bits: u64) -> u64 {
    match method.result {
        // SAFETY: the function returns a `jobject`.
        BasicType::Reference => Obj::bits(t.get(unsafe { boundary::from_bits(bits) })),
        ty => Value::from_c(ty, bits),
    }
}
