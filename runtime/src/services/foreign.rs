//! Linking `java.lang.foreign`. The library says where each argument goes, and the VM moves it there.

use super::exit;
use super::java_threads::{self, Role};
use crate::arch::c::{self, Call, Registers, thunk};
use crate::arch::float_mode::{self, Callee};
use crate::classfile::{BasicType, descriptor};
use crate::invoke::{member_names, method_types};
use crate::library::{self, errors};
use crate::model::{Global, Obj, Strength};
use crate::thread::{Attached, Handle, Result, Thread, ThreadState, Value};

/// Which way a function's values go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Arguments,
    Results,
}

/// Whether the thread counts as stopped during a downcall.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    ToNative,
    /// It stays running, so that the function can be given addresses in the heap.
    None,
}

/// A `VMStorage`.
#[derive(Clone, Copy)]
enum Storage {
    Integer(usize),
    Float(usize),
    /// An index of words.
    Stack(usize),
    Function,
    ReturnBuffer,
    CapturedState,
    /// For the offset that follows an object, which is added to its address.
    Offset,
}

impl Storage {
    fn all(t: &Thread, array: Obj, side: Side) -> Result<Box<[Storage]>> {
        let decode = |storage: Option<Obj>| {
            let Some(storage) = storage else { return Some(Storage::Offset) };
            let index = storage.get(&library::vm_storage::INDEX_OR_OFFSET) as usize;
            match storage.get(&library::vm_storage::TYPE) {
                0 => c::integer_index(index, side == Side::Results).map(Storage::Integer),
                1 if index < 8 => Some(Storage::Float(index)),
                c::STACK_STORAGE => Some(Storage::Stack(index / 8)),
                c::PLACEHOLDER_STORAGE => {
                    [Storage::Function, Storage::ReturnBuffer, Storage::CapturedState].get(index).copied()
                }
                _ => None,
            }
        };
        let decoded = (0..array.length()).map(|index| decode(array.element(index))).collect::<Option<_>>();
        decoded.ok_or_else(|| t.throw(&errors::UNSUPPORTED_OPERATION, "rjit does not support x87 results"))
    }

    fn register(self, registers: &mut Registers) -> Option<&mut u64> {
        match self {
            Storage::Integer(index) => Some(&mut registers.integers[index]),
            Storage::Float(index) => Some(&mut registers.floats[index]),
            _ => None,
        }
    }
}

/// Each result's storage, with its offset in a return buffer.
fn buffered(results: &[Storage]) -> impl Iterator<Item = (Storage, usize)> {
    let size = |storage| if matches!(storage, Storage::Float(_)) { 16 } else { 8 };
    results.iter().scan(0, move |end, &storage| Some((storage, std::mem::replace(end, *end + size(storage)))))
}

/// The types of a `MethodType`'s parameters and result.
fn types(t: &Thread, method_type: Obj) -> Result<(Box<[BasicType]>, BasicType)> {
    let signature = method_types::descriptor_of(method_type).ok_or_else(|| t.null_pointer())?;
    let parameters = descriptor::parameters(&signature).map(|ty| BasicType::from_descriptor(ty[0])).collect();
    Ok((parameters, BasicType::from_descriptor(descriptor::result(&signature)[0])))
}

pub struct Downcall {
    pub parameters: Box<[BasicType]>,
    arguments: Box<[Storage]>,
    result: BasicType,
    results: Box<[Storage]>,
    transition: Transition,
}

impl Downcall {
    pub fn new(t: &Thread, method_type: Obj, arguments: Obj, results: Obj, transition: Transition) -> Result<Downcall> {
        let (parameters, result) = types(t, method_type)?;
        let arguments = Storage::all(t, arguments, Side::Arguments)?;
        let results = Storage::all(t, results, Side::Results)?;
        Ok(Downcall { parameters, arguments, result, results, transition })
    }

    /// Valid while the `NativeEntryPoint` is reachable.
    pub fn of(entry_point: Obj) -> &'static Downcall {
        let address = entry_point.get_trusted(&library::native_entry_point::DOWNCALL_STUB_ADDRESS);
        // SAFETY: the field holds what `makeDowncallStub` returned.
        unsafe { &*(address as *const Downcall) }
    }

    /// # Safety
    /// `values` suit the parameters, are as registers hold them, and are fresh.
    pub unsafe fn invoke(&self, t: &mut Thread, values: &[u64]) -> u64 {
        let mut call = Call::default();
        let [mut function, mut buffer, mut state] = [0; 3];
        let mut values = self.arguments.iter().zip(&self.parameters).zip(values.iter().copied());
        while let Some(((&storage, &ty), mut bits)) = values.next() {
            if ty == BasicType::Reference {
                bits += values.next().map_or(0, |(_, offset)| offset);
            }
            match storage {
                Storage::Stack(index) => {
                    call.stack.resize(call.stack.len().max(index + 1), 0);
                    call.stack[index] = bits;
                }
                Storage::Function => function = bits,
                Storage::ReturnBuffer => buffer = bits,
                Storage::CapturedState => state = bits,
                _ => storage.register(&mut call.registers).into_iter().for_each(|register| *register = bits),
            }
        }
        // SAFETY: whoever asked for the handle vouches for the function's type. The library has checked the buffers.
        let mut run = || unsafe {
            float_mode::call_c(Callee::Program, || call.invoke(function as usize));
            if state != 0 {
                (state as *mut i32).write_unaligned(*libc::__errno_location());
            }
        };
        match self.transition {
            Transition::ToNative => t.at_rest(run),
            Transition::None => run(),
        }
        let mut read = |storage: Storage| storage.register(&mut call.registers).map_or(0, |register| *register);
        for (storage, offset) in buffered(&self.results).filter(|_| buffer != 0) {
            // SAFETY: the library has sized the buffer for these results.
            unsafe { ((buffer as usize + offset) as *mut u64).write_unaligned(read(storage)) };
        }
        self.results.first().map_or(0, |&storage| Value::from_c(self.result, read(storage)))
    }
}

struct Upcall {
    handle: Global,
    parameters: Box<[BasicType]>,
    arguments: Box<[Storage]>,
    results: Box<[Storage]>,
}

impl Drop for Upcall {
    fn drop(&mut self) {
        self.handle.free();
    }
}

/// The address of a C function that calls the method handle, or 0 if there is no memory for one.
pub fn new_upcall(t: &Thread, handle: Obj, arguments: Obj, results: Obj) -> Result<usize> {
    let method_type = handle.get_ref(&library::method_handle::TYPE).ok_or_else(|| t.null_pointer())?;
    let (parameters, _) = types(t, method_type)?;
    let arguments = Storage::all(t, arguments, Side::Arguments)?;
    let results = Storage::all(t, results, Side::Results)?;
    let upcall = Upcall { handle: Global::new(Strength::Strong, handle), parameters, arguments, results };
    let handler = move |registers: &mut Registers, stack| float_mode::called_from_c(|| upcall.called(registers, stack));
    Ok(thunk::new(Box::new(handler)).unwrap_or(0))
}

/// Detaches a thread of C's when it is dropped, unless C code has done that.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        let Some(state) = ThreadState::current().filter(|state| !state.is_running()) else { return };
        // SAFETY: the state is this thread's. C's `exit` drops this too, with the caller's frames on the stack.
        if unsafe { Thread::running_for_c(state, |t| t.has_frames()) } {
            return;
        }
        // SAFETY: it is native, and has no frames.
        float_mode::called_from_c(|| java_threads::end(unsafe { Attached::resume(state) }));
    }
}

thread_local! {
    static ATTACHMENT: Attachment = const { Attachment };
}

/// Runs `action` on the calling thread, which is attached for the rest of its life if it is C's own.
fn on_this_thread<T>(action: impl FnOnce(&mut Thread) -> T) -> T {
    let mut for_this_call = None;
    let state = ThreadState::current().unwrap_or_else(|| {
        let attached = java_threads::attach(None, None, Role::Daemon);
        let state = attached.unwrap_or_else(|| fail("its thread could not be attached")).leave_native();
        // A thread that is ending may have dropped its own already.
        if ATTACHMENT.try_with(|_| ()).is_err() {
            for_this_call = Some(Attachment);
        }
        state
    });
    if state.is_running() {
        fail("its caller was linked with Linker.Option.critical");
    }
    // SAFETY: the state is this thread's.
    unsafe { Thread::running_for_c(state, |t| t.scope(|t| t.with_exception_aside(action))) }
}

/// An upcall has no way to report a failure.
fn fail(cause: &str) -> ! {
    eprintln!("rjit: an upcall failed: {cause}");
    exit::halt(1)
}

impl Upcall {
    fn called(&self, registers: &mut Registers, stack: *const u64) {
        let mut buffer = [0u64; 8];
        let mut values = vec![Value::from(Handle::of_global(self.handle))];
        for (&storage, &ty) in self.arguments.iter().zip(&self.parameters) {
            let bits = match storage {
                // SAFETY: the caller has passed what the function's type says.
                Storage::Stack(index) => unsafe { *stack.add(index) },
                Storage::ReturnBuffer => buffer.as_mut_ptr() as u64,
                _ => storage.register(registers).map_or(0, |register| *register),
            };
            values.push(Value::Bits(Value::from_c(ty, bits)));
        }
        let result = on_this_thread(|t| {
            let target = t.global(self.handle).and_then(member_names::basic_target).ok_or_else(|| t.null_pointer());
            match target.and_then(|target| t.call(target, &values)).map_err(|throw| t.catch(throw)) {
                Ok(result) => result.bits(t),
                Err(exception) => fail(&t.class_of(exception).to_string()),
            }
        });
        for (storage, offset) in buffered(&self.results) {
            let bits = if self.results.len() == 1 { result } else { buffer[offset / 8] };
            storage.register(registers).into_iter().for_each(|register| *register = bits);
        }
    }
}
