//! What compiled code calls: helpers, which have the thread and may reach a safepoint, and the VM's plain C routines.

use super::ir::Initialisation;
use rjit_runtime::heap;
use rjit_runtime::jdk::natives;
use rjit_runtime::model::{Class, ClassState, Method, Obj, lookup};
use rjit_runtime::services::foreign::Downcall;
use rjit_runtime::services::throws;
use rjit_runtime::thread::helper::{Helper, Operands};
use rjit_runtime::thread::{Handle, Ref, Result, Thread, ThreadState, Value, monitor};

/// What a helper takes.
pub trait Operand<'s>: Sized {
    /// # Safety
    /// The operand is of this type, and the helper has reached no safepoint yet.
    unsafe fn read(t: &Thread<'s>, operands: Operands, index: usize) -> Result<Self>;
}

impl Operand<'_> for i32 {
    unsafe fn read(_: &Thread, operands: Operands, index: usize) -> Result<i32> {
        Ok(operands.int(index))
    }
}

impl Operand<'_> for i64 {
    unsafe fn read(_: &Thread, operands: Operands, index: usize) -> Result<i64> {
        Ok(operands.bits(index) as i64)
    }
}

impl Operand<'_> for &'static Class {
    unsafe fn read(_: &Thread, operands: Operands, index: usize) -> Result<Self> {
        // SAFETY: by the contract.
        Ok(unsafe { operands.class(index) })
    }
}

impl<'s> Operand<'s> for Ref<'s> {
    unsafe fn read(t: &Thread<'s>, operands: Operands, index: usize) -> Result<Self> {
        // SAFETY: by the contract.
        Ok(unsafe { operands.reference(t, index) })
    }
}

impl<'s> Operand<'s> for Handle<'s> {
    unsafe fn read(t: &Thread<'s>, operands: Operands, index: usize) -> Result<Self> {
        // SAFETY: by the contract.
        t.non_null(unsafe { operands.reference(t, index) })
    }
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident = |$t:tt $(, $operand:ident: $type:ty)*| $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: Helper = Helper {
            name: stringify!($name),
            function: |t, _operands| {
                let mut _index = 0;
                $(
                    // SAFETY: lowering passes these types, and all are read first.
                    let $operand: $type = unsafe { $crate::jit::helpers::Operand::read(t, _operands, _index) }?;
                    _index += 1;
                )*
                let $t = &mut *t;
                let result: Result<_> = $body;
                let value = rjit_runtime::thread::Value::from(result?).bits(t);
                Ok(rjit_runtime::arch::Outcome { value, status: 0 })
            },
        };
    )*};
}
pub(super) use helpers;

helpers! {
    THROW_NULL_POINTER = |t| Err::<(), _>(t.null_pointer());
    THROW_DIVISION_BY_ZERO = |t| Err::<(), _>(throws::division_by_zero(t));
    THROW_OUT_OF_BOUNDS = |t, at: i32, length: i32| Err::<(), _>(throws::index_out_of_bounds(t, at, length as usize));
    THROW_CLASS_CAST = |t, object: Handle, to: &Class| Err::<(), _>(throws::class_cast(t, t.class_of(object), to));
    THROW_ARRAY_STORE = |t, value: Handle| Err::<(), _>(throws::array_store(t, t.class_of(value)));
    /// Gives null if the heap is full; the interpreter then tries again, and throws.
    NEW = |t, class: &'static Class| {
        let object = heap::new_object(t, class);
        Ok(t.ok_or_discard(object))
    };
    NEW_ARRAY = |t, class: &'static Class, length: i32| {
        let array = heap::new_array(t, class, length as usize);
        Ok(t.ok_or_discard(array))
    };
    NEW_MULTI_ARRAY = |t, class: &'static Class, lengths: Handle| {
        let lengths = t.obj(lengths).as_slice::<i32>().to_vec();
        heap::new_multi_array(t, class, &lengths)
    };
    DOWNCALL = |t, entry_point: Handle, words: Handle, objects: Ref| {
        let mut values = smallvec::SmallVec::<[u64; 16]>::from_slice(t.obj(words).as_slice());
        if let Some(objects) = t.get(objects) {
            for (index, bits) in values.iter_mut().enumerate() {
                *bits |= Obj::bits(objects.element(index));
            }
        }
        call_foreign(t, entry_point, &values)
    };
    REGISTER_FINALIZER = |t, object: Handle| throws::register_finalizer(t, object);
    MONITOR_ENTER = |t, object: Handle| monitor::enter_or_unmount(t, object);

    // These three reach no safepoint, and are only helpers because their calls preserve every register.
    WAKE_NEXT = |t, object: Handle| {
        monitor::wake_next(t, t.obj(object));
        Ok(())
    };
    IS_SUBTYPE = |_, class: &Class, of: &Class| Ok(lookup::is_subtype(class, of));
    SELECT_SLOWLY = |_, class: &Class, method: i32| Ok(selected(class.id(), method as u32) as i32);
}

/// `values` are fresh.
fn call_foreign(t: &mut Thread, entry_point: Handle, values: &[u64]) -> Result<Value<'static>> {
    // SAFETY: the library has matched the values to the function.
    Ok(Value::Bits(unsafe { Downcall::of(t.obj(entry_point)).invoke(t, values) }))
}

pub extern "C" fn float_remainder(left: f32, right: f32) -> f32 {
    left % right
}

pub extern "C" fn double_remainder(left: f64, right: f64) -> f64 {
    left % right
}

/// The id of the method that a receiver's class selects, or 0.
pub extern "C" fn selected(class: u32, method: u32) -> u32 {
    // SAFETY: compiled code passes ids.
    let (class, method) = unsafe { (Class::from_id(class), Method::from_id(method)) };
    if let Some(known) = class.dispatch.get(method.id()) {
        return known;
    }
    let Ok(selected) = lookup::selected(class, method) else { return 0 };
    class.dispatch.insert(method.id(), selected.id());
    selected.id()
}

pub extern "C" fn is_subtype(class: u32, of: u32) -> i32 {
    // SAFETY: compiled code passes ids.
    unsafe { lookup::is_subtype(Class::from_id(class), Class::from_id(of)) }.into()
}

pub extern "C" fn initialisation_state(class: u32) -> i32 {
    // SAFETY: compiled code passes an id.
    let class = unsafe { Class::from_id(class) };
    let is_ours = || class.initialisation.lock().thread == ThreadState::current().map(|thread| thread.id());
    match class.state() {
        ClassState::Initialised => Initialisation::Done as i32,
        ClassState::BeingInitialised if is_ours() => Initialisation::ByThisThread as i32,
        _ => Initialisation::NotBegunHere as i32,
    }
}

pub extern "C" fn spin_wait() {
    std::hint::spin_loop();
}

pub extern "C" fn nano_time() -> i64 {
    natives::system::nano_time()
}

pub extern "C" fn current_time_millis() -> i64 {
    natives::system::current_time_millis()
}
