//! The opcodes and their handlers. Register `a` takes the result, or holds the value stored.

use super::machine::{Handler, Machine, Register, Step, Stop};
use super::observed::CastProfile;
use super::{calls, far};
use crate::classfile::BasicType;
use crate::heap;
use crate::model::body::{Op, SwitchSite, bump};
use crate::model::layout::{elements_start, size_shift};
use crate::model::{Class, DISPLAY_SIZE, Obj, Offset, Primitive, Slot, Variable, known};
use crate::thread::{Thread, ThreadState, monitor};
use std::sync::atomic::{AtomicU32, Ordering};

macro_rules! handlers {
    (|$m:ident| $($name:ident => $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Opcode { $($name),* }

        pub const OPCODES: &[Opcode] = &[$(Opcode::$name),*];

        pub static HANDLERS: [Handler; OPCODES.len()] = [$({
            #[expect(non_snake_case, reason = "profiles show the opcode's name")]
            unsafe extern "C" fn $name(op: *const Op, frame: *mut u64, t: &'static ThreadState, table: *const usize) -> Step {
                // SAFETY: only a `Machine` calls handlers.
                let $m = unsafe { Machine::new(op, frame, t, table) };
                $body
            }
            $name
        }),*];
    };
}

/// The object in a register, or else stop.
macro_rules! non_null {
    ($m:ident . $register:ident) => {
        match $m.object($m.op().$register) {
            Some(object) => object,
            None => return $m.stop(Stop::NullPointer),
        }
    };
}

/// `a = b op c`.
#[inline(always)]
fn binary<T: Register, U: Register, R: Register>(m: Machine, operation: impl FnOnce(T, U) -> R) -> Step {
    m.result(operation(m.b(), m.c()))
}

/// `a = b op immediate`.
#[inline(always)]
fn immediate<T: Register, U: Register>(m: Machine, operation: impl FnOnce(T, U) -> T) -> Step {
    m.result(operation(m.b(), U::from_bits(m.op().cell())))
}

#[inline(always)]
fn divide<T: Register + Default + PartialEq>(m: Machine, operation: impl FnOnce(T, T) -> T) -> Step {
    if m.c::<T>() == T::default() { m.stop(Stop::DivisionByZero) } else { binary(m, operation) }
}

#[inline(always)]
fn order<T: PartialOrd>(left: T, right: T, unordered: i32) -> i32 {
    left.partial_cmp(&right).map_or(unordered, |order| order as i32)
}

#[inline(always)]
fn jump(m: Machine, offset: isize, count: &AtomicU32) -> Step {
    let jumps = bump(count);
    if jumps & m.thread().loop_mask() == 0 && offset <= 0 {
        std::hint::cold_path();
        return m.offset(offset).stop(Stop::Looped);
    }
    m.offset(offset).run()
}

#[inline(always)]
fn branch(m: Machine, taken: bool) -> Step {
    if taken {
        return jump(m, (m.op().c as i16).into(), &m.op().low);
    }
    bump(&m.op().high);
    m.next()
}

/// Compares registers `a` and `b`.
#[inline(always)]
fn test<T: Register>(m: Machine, holds: impl FnOnce(&T, &T) -> bool) -> Step {
    branch(m, holds(&m.a(), &m.b()))
}

/// Compares register `a` with the number `b`.
#[inline(always)]
fn test_immediate<T: Register + From<i16>>(m: Machine, holds: impl FnOnce(&T, &T) -> bool) -> Step {
    branch(m, holds(&m.a(), &T::from(m.op().b as i16)))
}

/// A comparison that NaN makes true.
#[inline(always)]
fn test_not<T: Register>(m: Machine, fails: impl FnOnce(&T, &T) -> bool) -> Step {
    branch(m, !fails(&m.a(), &m.b()))
}

/// An `If` whose target is too far for `c`, which counts instead to its description in the body's lists.
fn far_branch(m: Machine) -> Step {
    if let Some(offset) = far::jump_of(m) {
        return jump(m, offset, &m.op().low);
    }
    bump(&m.op().high);
    m.next()
}

#[inline(always)]
fn switch(m: Machine, case: impl FnOnce(&SwitchSite, i32) -> usize) -> Step {
    // SAFETY: the cell holds the address of the site.
    let site = unsafe { &*(m.op().cell() as *const SwitchSite) };
    // SAFETY: there is always a default.
    let (offset, count) = unsafe { site.targets.get_unchecked(case(site, m.a()).min(site.targets.len() - 1)) };
    jump(m, *offset as isize, count)
}

/// `then` gets the array, and the address of its element of this type.
#[inline(always)]
fn element<'t>(m: Machine<'t>, ty: BasicType, then: impl FnOnce(Obj<'t>, usize) -> Step) -> Step {
    let array = non_null!(m.b);
    let index = m.c::<u32>() as usize;
    if index >= length(array) {
        return m.stop(Stop::OutOfBounds);
    }
    then(array, array.address() + elements_start(ty) as usize + (index << size_shift(ty)))
}

#[inline(always)]
fn length(array: Obj) -> usize {
    // SAFETY: verification vouches for the operand.
    unsafe { array.length_unchecked() }
}

#[inline(always)]
fn load<T: Primitive + Register>(m: Machine) -> Step {
    // SAFETY: the index has been checked.
    element(m, T::TYPE, |_, address| m.result(unsafe { (address as *const T).read_volatile() }))
}

#[inline(always)]
fn store<T: Primitive + Register>(m: Machine, convert: impl FnOnce(Obj, T) -> T) -> Step {
    element(m, T::TYPE, |array, address| {
        // SAFETY: the index has been checked.
        unsafe { (address as *mut T).write_volatile(convert(array, m.a())) };
        m.next()
    })
}

#[inline(always)]
fn holds_booleans(array: Obj) -> bool {
    array.class().name[1] == b'Z'
}

#[inline(always)]
fn load_reference(m: Machine) -> Step {
    // SAFETY: the index has been checked.
    element(m, BasicType::Reference, |_, address| m.reference_result(unsafe { Slot::at(address) }.load()))
}

#[inline(always)]
fn store_reference(m: Machine) -> Step {
    element(m, BasicType::Reference, |array, address| {
        let value = m.object(m.op().a);
        if value.zip(array.class().component).is_some_and(|(value, of)| known_subtype(value.class(), of) != Some(true))
        {
            return m.stop(Stop::StoreCheck);
        }
        // SAFETY: the index has been checked.
        unsafe { Slot::at(address) }.store(value);
        m.next()
    })
}

#[inline(always)]
fn known_subtype(class: &Class, of: &Class) -> Option<bool> {
    match usize::from(of.depth) {
        depth @ ..DISPLAY_SIZE => Some(class.display[depth] == of.id()),
        _ => class.dispatch.get(of.id()).map(|answer| answer != 0),
    }
}

/// Whether the object is of the class named, if the profile needs no update and no search is needed.
#[inline(always)]
fn is_instance(m: Machine, object: Obj) -> Option<bool> {
    let seen = CastProfile(m.high());
    if seen.is_first(object.class()) {
        return Some(seen.has(Op::SEEN_PASSED));
    }
    if seen.has(Op::SEEN_OTHERS) { known_subtype(object.class(), class(m)) } else { None }
}

/// Notes that a cast has seen null.
#[inline(always)]
fn saw_null(m: Machine) -> Machine {
    if m.high() & Op::SEEN_NULL == 0 {
        m.op().high.store(m.high() | Op::SEEN_NULL, Ordering::Relaxed);
    }
    m
}

#[inline(always)]
fn class(m: Machine) -> &'static Class {
    // SAFETY: linking stored the id.
    unsafe { Class::from_id(m.low()) }
}

#[inline(always)]
fn root(address: u32) -> u64 {
    // SAFETY: linking stored the address of a root.
    unsafe { (address as usize as *const u64).read_volatile() }
}

#[inline(always)]
fn statics(m: Machine<'_>) -> Obj<'_> {
    // SAFETY: the root is that of a live class's mirror.
    unsafe { Obj::from_address(root(m.high()) as usize).unwrap_unchecked() }
}

#[inline(always)]
fn get<T: Primitive + Register>(m: Machine, object: Obj) -> Step {
    // SAFETY: linking stored the offset of a field of this type, and verification vouches for the object.
    m.result(unsafe { object.read::<T>(Offset(m.low())) })
}

#[inline(always)]
fn put<T: Primitive + Register>(m: Machine, object: Obj) -> Step {
    // SAFETY: as in `get`.
    unsafe { object.write::<T>(Offset(m.low()), m.a()) };
    m.next()
}

#[inline(always)]
fn slot<'t>(m: Machine, object: Obj<'t>) -> Slot<'t> {
    // SAFETY: as in `get`.
    unsafe { object.slot_at(Offset(m.low())) }
}

#[inline(always)]
fn put_reference(m: Machine, object: Obj) -> Step {
    slot(m, object).store(m.object(m.op().a));
    m.next()
}

/// A field whose type has this code.
#[inline(always)]
fn variable<'t>(m: Machine, object: Obj<'t>, code: u32) -> Variable<'t> {
    // SAFETY: as in `get`. Encoding stored the code of the field's type.
    unsafe { object.variable_at(Offset(m.low()), BasicType::from_code(code as u8).unwrap_unchecked()) }
}

#[inline(always)]
fn math(m: Machine) -> Step {
    // SAFETY: encoding stored the routine's address.
    let routine = unsafe { std::mem::transmute::<usize, crate::code::MathRoutine>(m.op().cell() as usize) };
    m.result(routine(m.b(), m.c()))
}

#[inline(always)]
fn put_any(m: Machine, field: Variable) -> Step {
    // SAFETY: the value is fresh from a register.
    unsafe { field.set_bits(m.a()) };
    m.next()
}

#[inline(always)]
fn put_volatile(m: Machine, field: Variable) -> Step {
    // SAFETY: the value is fresh from a register.
    unsafe { field.set_volatile_bits(m.a()) };
    m.next()
}

#[inline(always)]
fn new_object(m: Machine) -> Step {
    let t = m.thread();
    // SAFETY: linking refuses `new` of an array class and of `java.lang.Class`.
    allocated(m, unsafe { heap::try_new_object(&t, class(m)) })
}

#[inline(always)]
fn new_array(m: Machine) -> Step {
    let t = m.thread();
    // SAFETY: linking stored the id of an array class.
    allocated(m, unsafe { heap::try_new_array(&t, class(m), m.b()) })
}

#[inline(always)]
fn allocated(m: Machine, object: Option<Obj>) -> Step {
    if object.is_none() { m.stop(Stop::Allocate) } else { m.result(Obj::bits(object)) }
}

#[inline(always)]
fn leave<'t>(m: Machine<'t>, go_on: impl FnOnce(Machine<'t>) -> Step) -> Step {
    // A deep recursion may do all its work on the way out. The driver polls, and runs the return again.
    if m.thread().poll_requested() {
        std::hint::cold_path();
        return m.stop(Stop::Looped);
    }
    go_on(m.pop())
}

handlers! { |m|
    Done => m.stop(Stop::Done);
    Const => m.result(m.op().cell());
    Move => m.result(m.b::<u64>());
    LoadRoot => m.result(root(m.low()));

    AddInt => binary(m, i32::wrapping_add);
    SubInt => binary(m, i32::wrapping_sub);
    MulInt => binary(m, i32::wrapping_mul);
    DivInt => divide(m, i32::wrapping_div);
    RemInt => divide(m, i32::wrapping_rem);
    AndInt => binary(m, |a: i32, b: i32| a & b);
    OrInt => binary(m, |a: i32, b: i32| a | b);
    XorInt => binary(m, |a: i32, b: i32| a ^ b);
    ShlInt => binary(m, i32::wrapping_shl);
    ShrInt => binary(m, i32::wrapping_shr);
    UshrInt => binary(m, u32::wrapping_shr);
    AddIntImmediate => immediate(m, i32::wrapping_add);
    SubIntImmediate => immediate(m, i32::wrapping_sub);
    MulIntImmediate => immediate(m, i32::wrapping_mul);
    DivIntImmediate => immediate(m, |a: i32, b: i32| a.checked_div(b).unwrap_or(a));
    RemIntImmediate => immediate(m, |a: i32, b: i32| a.checked_rem(b).unwrap_or(0));
    AndIntImmediate => immediate(m, |a: i32, b: i32| a & b);
    OrIntImmediate => immediate(m, |a: i32, b: i32| a | b);
    XorIntImmediate => immediate(m, |a: i32, b: i32| a ^ b);
    ShlIntImmediate => immediate(m, i32::wrapping_shl);
    ShrIntImmediate => immediate(m, i32::wrapping_shr);
    UshrIntImmediate => immediate(m, u32::wrapping_shr);
    AddLong => binary(m, i64::wrapping_add);
    SubLong => binary(m, i64::wrapping_sub);
    MulLong => binary(m, i64::wrapping_mul);
    DivLong => divide(m, i64::wrapping_div);
    RemLong => divide(m, i64::wrapping_rem);
    AndLong => binary(m, |a: i64, b: i64| a & b);
    OrLong => binary(m, |a: i64, b: i64| a | b);
    XorLong => binary(m, |a: i64, b: i64| a ^ b);
    ShlLong => binary(m, i64::wrapping_shl);
    ShrLong => binary(m, i64::wrapping_shr);
    UshrLong => binary(m, u64::wrapping_shr);
    AddLongImmediate => immediate(m, i64::wrapping_add);
    SubLongImmediate => immediate(m, i64::wrapping_sub);
    MulLongImmediate => immediate(m, i64::wrapping_mul);
    DivLongImmediate => immediate(m, |a: i64, b: i64| a.checked_div(b).unwrap_or(a));
    RemLongImmediate => immediate(m, |a: i64, b: i64| a.checked_rem(b).unwrap_or(0));
    AndLongImmediate => immediate(m, |a: i64, b: i64| a & b);
    OrLongImmediate => immediate(m, |a: i64, b: i64| a | b);
    XorLongImmediate => immediate(m, |a: i64, b: i64| a ^ b);
    ShlLongImmediate => immediate(m, i64::wrapping_shl);
    ShrLongImmediate => immediate(m, i64::wrapping_shr);
    UshrLongImmediate => immediate(m, u64::wrapping_shr);
    AddFloat => binary(m, |a: f32, b: f32| a + b);
    SubFloat => binary(m, |a: f32, b: f32| a - b);
    MulFloat => binary(m, |a: f32, b: f32| a * b);
    DivFloat => binary(m, |a: f32, b: f32| a / b);
    RemFloat => binary(m, |a: f32, b: f32| a % b);
    AddDouble => binary(m, |a: f64, b: f64| a + b);
    SubDouble => binary(m, |a: f64, b: f64| a - b);
    MulDouble => binary(m, |a: f64, b: f64| a * b);
    DivDouble => binary(m, |a: f64, b: f64| a / b);
    RemDouble => binary(m, |a: f64, b: f64| a % b);
    NegateInt => m.result(m.b::<i32>().wrapping_neg());
    NegateLong => m.result(m.b::<i64>().wrapping_neg());
    NegateFloat => m.result(-m.b::<f32>());
    NegateDouble => m.result(-m.b::<f64>());
    Math => math(m);

    I2L => m.result(i64::from(m.b::<i32>()));
    I2F => m.result(m.b::<i32>() as f32);
    I2D => m.result(f64::from(m.b::<i32>()));
    L2I => m.result(m.b::<i32>());
    L2F => m.result(m.b::<i64>() as f32);
    L2D => m.result(m.b::<i64>() as f64);
    F2I => m.result(m.b::<f32>() as i32);
    F2L => m.result(m.b::<f32>() as i64);
    F2D => m.result(f64::from(m.b::<f32>()));
    D2I => m.result(m.b::<f64>() as i32);
    D2L => m.result(m.b::<f64>() as i64);
    D2F => m.result(m.b::<f64>() as f32);
    I2B => m.result(m.b::<i8>());
    I2C => m.result(m.b::<u16>());
    I2S => m.result(m.b::<i16>());

    CompareInt => binary(m, |a: i32, b| order(a, b, 0));
    CompareLong => binary(m, |a: i64, b| order(a, b, 0));
    CompareFloat => binary(m, |a: f32, b| order(a, b, m.low() as i32));
    CompareDouble => binary(m, |a: f64, b| order(a, b, m.low() as i32));

    IfEqInt => test(m, i32::eq);
    IfNeInt => test(m, i32::ne);
    IfLtInt => test(m, i32::lt);
    IfGeInt => test(m, i32::ge);
    IfGtInt => test(m, i32::gt);
    IfLeInt => test(m, i32::le);
    IfEqIntImmediate => test_immediate(m, i32::eq);
    IfNeIntImmediate => test_immediate(m, i32::ne);
    IfLtIntImmediate => test_immediate(m, i32::lt);
    IfGeIntImmediate => test_immediate(m, i32::ge);
    IfGtIntImmediate => test_immediate(m, i32::gt);
    IfLeIntImmediate => test_immediate(m, i32::le);
    IfEqLong => test(m, i64::eq);
    IfNeLong => test(m, i64::ne);
    IfLtLong => test(m, i64::lt);
    IfGeLong => test(m, i64::ge);
    IfGtLong => test(m, i64::gt);
    IfLeLong => test(m, i64::le);
    IfEqLongImmediate => test_immediate(m, i64::eq);
    IfNeLongImmediate => test_immediate(m, i64::ne);
    IfLtLongImmediate => test_immediate(m, i64::lt);
    IfGeLongImmediate => test_immediate(m, i64::ge);
    IfGtLongImmediate => test_immediate(m, i64::gt);
    IfLeLongImmediate => test_immediate(m, i64::le);
    IfEqFloat => test(m, f32::eq);
    IfNeFloat => test(m, f32::ne);
    IfLtFloat => test(m, f32::lt);
    IfLeFloat => test(m, f32::le);
    IfNotLtFloat => test_not(m, f32::lt);
    IfNotLeFloat => test_not(m, f32::le);
    IfEqDouble => test(m, f64::eq);
    IfNeDouble => test(m, f64::ne);
    IfLtDouble => test(m, f64::lt);
    IfLeDouble => test(m, f64::le);
    IfNotLtDouble => test_not(m, f64::lt);
    IfNotLeDouble => test_not(m, f64::le);
    IfFar => far_branch(m);
    Goto => jump(m, (u32::from(m.op().a) | u32::from(m.op().b) << 16) as i32 as isize, &m.op().low);
    TableSwitch => switch(m, |site, key| key.wrapping_sub(site.first) as u32 as usize);
    LookupSwitch => switch(m, |site, key| site.keys.binary_search(&key).unwrap_or(usize::MAX));

    Return => leave(m, |caller| caller.result(m.a::<u64>()));
    ReturnVoid => leave(m, Machine::next);
    ReturnFromConstructor => {
        crate::arch::store_fence();
        leave(m, Machine::next)
    };
    Throw => {
        m.thread().set_exception(Some(non_null!(m.a)));
        m.stop(Stop::Threw)
    };
    Catch => {
        bump(&m.op().low);
        let exception = Obj::bits(m.thread().exception());
        m.thread().set_exception(None);
        m.result(exception)
    };

    LoadByte => load::<i8>(m);
    LoadChar => load::<u16>(m);
    LoadShort => load::<i16>(m);
    Load32 => load::<u32>(m);
    Load64 => load::<u64>(m);
    LoadReference => load_reference(m);
    StoreByte => store(m, |array, value: u8| if holds_booleans(array) { value & 1 } else { value });
    Store16 => store(m, |_, value: u16| value);
    Store32 => store(m, |_, value: u32| value);
    Store64 => store(m, |_, value: u64| value);
    StoreReference => store_reference(m);
    ArrayLength => m.result(length(non_null!(m.b)) as u32);

    LinkGetField => m.stop(Stop::Link);
    LinkPutField => m.stop(Stop::Link);
    LinkGetStatic => m.stop(Stop::Link);
    LinkPutStatic => m.stop(Stop::Link);
    LinkLdc => m.stop(Stop::Link);
    LinkNew => m.stop(Stop::Link);
    LinkNewArray => m.stop(Stop::Link);
    LinkNewMultiArray => m.stop(Stop::Link);
    LinkCheckCast => if m.object(m.op().b).is_none() { saw_null(m).next() } else { m.stop(Stop::Link) };
    LinkInstanceOf => if m.object(m.op().b).is_none() { saw_null(m).result(0) } else { m.stop(Stop::Link) };
    LinkVirtual => m.stop(Stop::Link);
    LinkSpecial => m.stop(Stop::Link);
    LinkStatic => m.stop(Stop::Link);
    LinkInterface => m.stop(Stop::Link);
    LinkDynamic => m.stop(Stop::Link);

    GetByte => get::<i8>(m, non_null!(m.b));
    GetChar => get::<u16>(m, non_null!(m.b));
    GetShort => get::<i16>(m, non_null!(m.b));
    Get32 => get::<u32>(m, non_null!(m.b));
    Get64 => get::<u64>(m, non_null!(m.b));
    GetReference => m.reference_result(slot(m, non_null!(m.b)).load());
    GetVolatile => m.result(variable(m, non_null!(m.b), m.high()).volatile_bits());
    Put32 => put::<u32>(m, non_null!(m.b));
    Put64 => put::<u64>(m, non_null!(m.b));
    PutReference => put_reference(m, non_null!(m.b));
    PutAny => put_any(m, variable(m, non_null!(m.b), m.high()));
    PutVolatile => put_volatile(m, variable(m, non_null!(m.b), m.high()));
    GetStaticByte => get::<i8>(m, statics(m));
    GetStatic32 => get::<u32>(m, statics(m));
    GetStatic64 => get::<u64>(m, statics(m));
    GetStaticReference => m.reference_result(slot(m, statics(m)).load());
    GetStaticAny => m.result(variable(m, statics(m), m.op().b.into()).volatile_bits());
    PutStatic32 => put::<u32>(m, statics(m));
    PutStatic64 => put::<u64>(m, statics(m));
    PutStaticAny => put_any(m, variable(m, statics(m), m.op().b.into()));
    PutStaticVolatile => put_volatile(m, variable(m, statics(m), m.op().b.into()));

    New => new_object(m);
    NewArray => new_array(m);
    NewMultiArray => m.stop(Stop::Allocate);
    CheckCast => match m.object(m.op().b).map(|object| is_instance(m, object)) {
        Some(Some(true)) => m.next(),
        None => saw_null(m).next(),
        _ => m.stop(Stop::Cast),
    };
    InstanceOf => match m.object(m.op().b).map(|object| is_instance(m, object)) {
        Some(Some(answer)) => m.result(u32::from(answer)),
        Some(None) => m.stop(Stop::Cast),
        None => saw_null(m).result(0),
    };

    MonitorEnter => if monitor::try_enter(&m.thread(), non_null!(m.a)) { m.next() } else { m.stop(Stop::Lock) };
    MonitorExit => if unlock(m.thread().state(), non_null!(m.a)) { m.next() } else { m.stop(Stop::NotOwner) };
    BeginLocking => m.result(m.thread().stack().lock_count() as u32);
    EndLocking => if end_locking(m.thread().state(), m.a()) { m.next() } else { m.stop(Stop::NotOwner) };
    RegisterFinalizer => if non_null!(m.a).class().flags.has_finalizer { m.stop(Stop::Rare) } else { m.next() };
    // Operand `a` counts the marks from here on.
    Mark => if m.low() == 0 && !m.thread().are_calls_interrupted() { m.offset(m.op().a as isize).run() } else { m.stop(Stop::Rare) };

    InvokeStatic => calls::invoke_static(m);
    InvokeDirect => calls::invoke_direct(m);
    InvokeObjectConstructor => match m.object(m.op().b) {
        Some(object) if !object.class().flags.has_finalizer => {
            bump(&calls::site(m).count);
            m.next()
        }
        _ => calls::invoke_direct(m),
    };
    InvokeSqrt => {
        bump(&calls::site(m).count);
        m.result(m.b::<f64>().sqrt())
    };
    InvokeVirtual => calls::invoke_virtual(m);
    InvokeInterface => calls::invoke_interface(m);
    InvokeAdapter => calls::invoke_adapter(m);
    InvokeBasic => calls::invoke_basic(m);
    InvokeLinkTo => calls::link_to(m);
    InvokeSlowly => m.stop(Stop::Call);
}

// These two are kept out of line, since a handler that lends out a local cannot end in a jump.

#[inline(never)]
fn unlock(thread: &'static ThreadState, object: Obj) -> bool {
    // SAFETY: the handler's thread is running.
    monitor::exit(&unsafe { Thread::from_state(thread) }, object)
}

#[inline(never)]
fn end_locking(thread: &'static ThreadState, depth: u32) -> bool {
    // SAFETY: the handler's thread is running.
    monitor::unwind(&unsafe { Thread::from_state(thread) }, depth as usize)
}

/// The id of the class of arrays of a primitive type.
pub fn array_class_id(element: BasicType) -> u32 {
    known::array_class(element).id()
}
