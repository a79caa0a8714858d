//! What compiled code calls: helpers, which have the thread and may reach a safepoint, and the VM's plain C routines.

use super::ir::{self, Initialisation};
use rjit_runtime::arch::Outcome;
use rjit_runtime::heap;
use rjit_runtime::jdk::natives;
use rjit_runtime::lifecycle::foreign::Downcall;
use rjit_runtime::lifecycle::{select, throws};
use rjit_runtime::model::{Class, ClassState, Method, Obj};
use rjit_runtime::thread::helper::Helper;
use rjit_runtime::thread::{ThreadState, Value, monitor};
use std::sync::atomic::Ordering;

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident = |$t:tt, $operands:tt| $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: Helper = Helper {
            name: stringify!($name),
            function: |t, $operands| {
                let result: rjit_runtime::thread::Result<_> = (|$t: &mut rjit_runtime::thread::Thread| $body)(t);
                result.map(|value| Outcome { value: Value::from(value).bits(t), status: 0 })
            },
        };
    )*};
}

helpers! {
    THROW_NULL_POINTER = |t, _| Err::<(), _>(t.null_pointer());
    THROW_DIVISION_BY_ZERO = |t, _| Err::<(), _>(throws::division_by_zero(t));
    THROW_OUT_OF_BOUNDS = |t, with| Err::<(), _>(throws::index_out_of_bounds(t, with.int(0), with.int(1) as usize));
    THROW_CLASS_CAST = |t, with| Err::<(), _>(throws::class_cast(t, t.class_of(with.handle(t, 0)?), with.class(1)));
    THROW_ARRAY_STORE = |t, with| Err::<(), _>(throws::array_store(t, t.class_of(with.handle(t, 0)?)));
    /// Gives null if the heap is full; the interpreter then tries again, and throws.
    NEW = |t, with| Ok(heap::new_object(t, with.class(0)).map_err(|throw| t.discard(throw)).ok());
    NEW_ARRAY = |t, with| Ok(heap::new_array(t, with.class(0), with.int(1) as usize).map_err(|throw| t.discard(throw)).ok());
    NEW_MULTI_ARRAY = |t, with| {
        let lengths = t.obj(with.handle(t, 1)?).as_slice::<i32>().to_vec();
        heap::new_multi_array(t, with.class(0), &lengths)
    };
    DOWNCALL = |t, with| {
        let entry_point = with.handle(t, 0)?;
        let words = with.handle(t, 1)?;
        let mut values = smallvec::SmallVec::<[u64; 16]>::from_slice(t.obj(words).as_slice());
        if let Some(objects) = with.object(t, 2) {
            for (index, bits) in values.iter_mut().enumerate() {
                *bits |= Obj::bits(objects.element(index));
            }
        }
        Ok(Value::Bits(Downcall::of(t.obj(entry_point)).invoke(t, &values)))
    };
    CLONE_ARRAY = |t, with| heap::clone(t, with.handle(t, 0)?);
    REGISTER_FINALIZER = |t, with| throws::register_finalizer(t, with.handle(t, 0)?);
    MONITOR_ENTER = |t, with| monitor::enter_or_unmount(t, with.handle(t, 0)?);
    CHECK_STACK = |t, _| t.limit_reached();

    // These three reach no safepoint, and are only helpers because their calls preserve every register.
    WAKE_NEXT = |t, with| with.handle(t, 0).map(|object| monitor::wake_next(t, t.obj(object)));
    IS_SUBTYPE = |_, with| Ok(select::is_subtype(with.class(0), with.class(1)));
    SELECT_SLOWLY = |_, with| Ok(selected(with.class(0).id(), with.bits(1) as u32) as i32);
}

/// Code that has met a fault goes on in the interpreter, whose next call throws.
pub static POLL: Helper = Helper {
    name: "POLL",
    function: |t, _| {
        t.poll();
        Ok(Outcome { value: 0, status: if t.has_access_fault() { Outcome::INVALIDATED } else { 0 } })
    },
};

pub fn function(helper: ir::Helper) -> &'static Helper {
    match helper {
        ir::Helper::ThrowNullPointer => &THROW_NULL_POINTER,
        ir::Helper::ThrowDivisionByZero => &THROW_DIVISION_BY_ZERO,
        ir::Helper::ThrowOutOfBounds => &THROW_OUT_OF_BOUNDS,
        ir::Helper::ThrowClassCast => &THROW_CLASS_CAST,
        ir::Helper::ThrowArrayStore => &THROW_ARRAY_STORE,
        ir::Helper::NewMultiArray => &NEW_MULTI_ARRAY,
        ir::Helper::Downcall => &DOWNCALL,
        ir::Helper::CloneArray => &CLONE_ARRAY,
        ir::Helper::RegisterFinalizer => &REGISTER_FINALIZER,
    }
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
    let Ok(selected) = select::try_select(class, method) else { return 0 };
    class.dispatch.insert(method.id(), selected.id());
    selected.id()
}

pub extern "C" fn is_subtype(class: u32, of: u32) -> i32 {
    // SAFETY: compiled code passes ids.
    unsafe { select::is_subtype(Class::from_id(class), Class::from_id(of)) }.into()
}

pub extern "C" fn initialisation_state(class: u32) -> i32 {
    // SAFETY: compiled code passes an id.
    let class = unsafe { Class::from_id(class) };
    let is_ours =
        || class.initialisation.lock().thread == ThreadState::current().map(|thread| thread.id.load(Ordering::Relaxed));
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
