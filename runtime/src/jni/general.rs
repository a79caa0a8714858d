//! The JNI functions for classes, exceptions, references, monitors and direct buffers.

use super::boundary::{Buffer, Env, JObject, Out, Status, Text, enter, running, strong};
use super::table::{Table, entries, index};
use super::{call, invocation, prefixes};
use crate::arch::temporary;
use crate::classes::derive::Request;
use crate::classes::initialise::initialise;
use crate::classes::namespace::loaders;
use crate::classes::{describe, load};
use crate::classfile::mutf8;
use crate::heap::{self, strings};
use crate::library::{self, KnownClass, errors, jdk};
use crate::model::{Class, Field, Global, Loader, Method, Obj, Strength};
use crate::services::{exit, reflection, throws};
use crate::thread::{Handle, Result, Thread, monitor};
use crate::upcalls;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

pub static ARE_AGENTS_STARTING: AtomicBool = AtomicBool::new(false);

pub(super) fn fill(table: &mut Table) {
    entries!(
        table,
        index!(GetVersion),
        get_version,
        define_class,
        find_class,
        from_reflected_method,
        from_reflected_field
    );
    entries!(
        table,
        index!(ToReflectedMethod),
        to_reflected_method,
        get_superclass,
        is_assignable_from,
        to_reflected_field,
        throw,
        throw_new
    );
    entries!(
        table,
        index!(ExceptionOccurred),
        exception_occurred,
        exception_describe,
        exception_clear,
        fatal_error,
        push_local_frame
    );
    entries!(
        table,
        index!(PopLocalFrame),
        pop_local_frame,
        new_global_ref,
        delete_global_ref,
        delete_local_ref,
        is_same_object
    );
    entries!(table, index!(NewLocalRef), new_local_ref, ensure_local_capacity, alloc_object);
    entries!(table, index!(GetObjectClass), get_object_class, is_instance_of);
    entries!(
        table,
        index!(RegisterNatives),
        register_natives,
        unregister_natives,
        monitor_enter,
        monitor_exit,
        get_java_vm
    );
    entries!(
        table,
        index!(NewWeakGlobalRef),
        new_weak_global_ref,
        delete_global_ref,
        exception_check,
        new_direct_byte_buffer
    );
    entries!(
        table,
        index!(GetDirectBufferAddress),
        get_direct_buffer_address,
        get_direct_buffer_capacity,
        get_object_ref_type,
        get_module
    );
    entries!(table, index!(IsVirtualThread), is_virtual_thread);
}

pub(super) fn class(t: &Thread, mirror: JObject) -> Result<&'static Class> {
    Ok(t.mirrored(strong(t, mirror)?))
}

extern "C" fn get_version(_: Env) -> i32 {
    jdk().jni_version
}

extern "C" fn define_class(env: Env, name: Text, loader: JObject, bytes: Buffer<u8>, length: i32) -> JObject {
    enter(env, |t| {
        let request = Request { name: name.bytes(), ..Request::new(loaders::loader_of(t, t.nullable(t.get(loader)))) };
        let class = load::define(t, bytes.slice(length.max(0) as usize).to_vec().into(), &request)?;
        Ok(Some(t.mirror(class)))
    })
}

/// The loader of the native method's class; during `JNI_OnLoad`, that of the class that loads the library.
fn calling_loader(t: &mut Thread) -> Result<&'static Loader> {
    let Some(caller) = t.frames().next().map(|frame| frame.method.class) else {
        let system = upcalls::system_class_loader(t)?;
        return Ok(loaders::loader_of(t, system));
    };
    match library::native_library::GET_FROM_CLASS.loaded().filter(|method| method.class == caller) {
        Some(from_class) => Ok(t.call(from_class, &[])?.reference().map_or(caller, |mirror| t.mirrored(mirror)).loader),
        None => Ok(caller.loader),
    }
}

extern "C" fn find_class(env: Env, name: Text) -> JObject {
    enter(env, |t| {
        let name = name.bytes().ok_or_else(|| t.throw(&errors::NO_CLASS_DEF_FOUND, "No class name given"))?;
        let name = name.strip_prefix(b"L").and_then(|name| name.strip_suffix(b";")).unwrap_or(name);
        let loader = calling_loader(t)?;
        let class = load::load(t, loader, name)?;
        initialise(t, class)?;
        Ok(Some(t.mirror(class)))
    })
}

extern "C" fn from_reflected_method(env: Env, executable: JObject) -> usize {
    enter(env, |t| {
        let method = reflection::method_of(t, strong(t, executable)?)?;
        initialise(t, method.class).map(|()| method.id() as usize)
    })
}

extern "C" fn from_reflected_field(env: Env, field: JObject) -> usize {
    enter(env, |t| {
        let field = reflection::field_of(t, strong(t, field)?)?;
        initialise(t, field.class).map(|()| std::ptr::from_ref(field) as usize)
    })
}

extern "C" fn to_reflected_method(env: Env, _: JObject, method: &'static Method) -> JObject {
    enter(env, |t| reflection::reflect_method(t, method).map(Some))
}

extern "C" fn to_reflected_field(env: Env, _: JObject, field: &'static Field) -> JObject {
    enter(env, |t| reflection::reflect_field(t, field).map(Some))
}

extern "C" fn get_superclass(env: Env, mirror: JObject) -> JObject {
    enter(env, |t| {
        let class = class(t, mirror)?;
        Ok(class.superclass.filter(|_| !class.is_interface()).map(|superclass| t.mirror(superclass)))
    })
}

extern "C" fn is_assignable_from(env: Env, from: JObject, to: JObject) -> bool {
    enter(env, |t| Ok(class(t, from)?.is_subtype_of(class(t, to)?)))
}

extern "C" fn throw(env: Env, exception: JObject) -> Status {
    enter(env, |t| {
        let throw = t.rethrow(strong(t, exception)?);
        t.materialise(throw);
        Ok(Status(0))
    })
}

extern "C" fn throw_new(env: Env, mirror: JObject, message: Text) -> Status {
    enter(env, |t| {
        let exception = reflection::instantiate(t, class(t, mirror)?)?;
        match message.bytes().map(|message| strings::from_mutf8(t, message)).transpose()? {
            Some(message) => {
                throws::run_constructor_like(t, exception, &library::throwable::WITH_MESSAGE, &[message.into()])?
            }
            None => throws::run_constructor_like(t, exception, &library::throwable::BARE, &[])?,
        }
        let throw = t.rethrow(exception);
        t.materialise(throw);
        Ok(Status(0))
    })
}

extern "C" fn exception_occurred(env: Env) -> JObject {
    running(env, |t| t.exception().map(|exception| t.reused_local(exception)))
}

extern "C" fn exception_check(env: Env) -> bool {
    env.state().has_exception()
}

extern "C" fn exception_describe(env: Env) {
    let Some(exception) = exception_occurred(env) else { return };
    exception_clear(env);
    enter(env, |t| {
        let name = t.mounted().map(describe::thread_name).unwrap_or_default();
        _ = write!(std::io::stderr(), "Exception in thread \"{name}\" ");
        let printed = upcalls::call_virtual(t, exception, &library::throwable::PRINT_STACK_TRACE, &[]);
        t.ok_or_discard(printed);
        Ok(())
    });
    delete_local_ref(env, Some(exception));
}

extern "C" fn exception_clear(env: Env) {
    running(env, |t| t.discard(t.thrown()));
}

extern "C" fn fatal_error(_: Env, message: Text) {
    println!("FATAL ERROR in native method: {}", mutf8::to_string(message.bytes().unwrap_or_default()));
    // That is how `libinstrument` reports that a `premain` has failed, which is no fault of the VM's.
    if ARE_AGENTS_STARTING.load(Ordering::Relaxed) {
        exit::halt(1);
    }
    temporary::remove_all();
    std::process::abort();
}

/// Locals are only limited by memory, but `java` refuses to promise more than this.
const LARGEST_CAPACITY: i32 = 1 << 16;

extern "C" fn ensure_local_capacity(_: Env, capacity: i32) -> Status {
    Status(if (0..=LARGEST_CAPACITY).contains(&capacity) { 0 } else { -1 })
}

extern "C" fn push_local_frame(env: Env, capacity: i32) -> Status {
    let status = ensure_local_capacity(env, capacity);
    if status.0 == 0 {
        running(env, |t| t.push_local_frame());
    }
    status
}

extern "C" fn pop_local_frame(env: Env, result: JObject) -> JObject {
    running(env, |t| {
        let object = t.get(result);
        // SAFETY: C code gives these locals up.
        unsafe { t.pop_local_frame() };
        object.map(|object| t.reused_local(object))
    })
}

fn new_global(env: Env, object: JObject, strength: Strength) -> JObject {
    running(env, |t| t.get(object).map(|object| Handle::of_global(Global::new_for_c(strength, object))))
}

extern "C" fn new_global_ref(env: Env, object: JObject) -> JObject {
    new_global(env, object, Strength::Strong)
}

extern "C" fn new_weak_global_ref(env: Env, object: JObject) -> JObject {
    new_global(env, object, Strength::Weak)
}

extern "C" fn delete_global_ref(env: Env, object: JObject) {
    if let Some(handle) = object {
        running(env, |_| Global::free_at(handle.address()));
    }
}

extern "C" fn delete_local_ref(env: Env, object: JObject) {
    if let Some(handle) = object {
        // SAFETY: C code gives it up.
        running(env, |t| unsafe { t.delete_local(handle) });
    }
}

extern "C" fn new_local_ref(env: Env, object: JObject) -> JObject {
    enter(env, |_| Ok(object))
}

extern "C" fn get_object_ref_type(_: Env, object: JObject) -> i32 {
    match object.map(|handle| Global::strength_at(handle.address())) {
        None => 0,
        Some(None) => 1,
        Some(Some(Strength::Strong)) => 2,
        Some(Some(Strength::Weak)) => 3,
    }
}

extern "C" fn is_same_object(env: Env, first: JObject, second: JObject) -> bool {
    running(env, |t| t.get(first) == t.get(second))
}

extern "C" fn alloc_object(env: Env, mirror: JObject) -> JObject {
    enter(env, |t| reflection::instantiate(t, class(t, mirror)?).map(Some))
}

extern "C" fn get_object_class(env: Env, object: JObject) -> JObject {
    enter(env, |t| Ok(Some(t.mirror(t.class_of(strong(t, object)?)))))
}

extern "C" fn is_instance_of(env: Env, object: JObject, mirror: JObject) -> bool {
    enter(env, |t| class(t, mirror).map(|class| t.get(object).is_none_or(|object| object.class().is_subtype_of(class))))
}

#[derive(Clone, Copy)]
#[repr(C)]
struct NativeMethod {
    name: Text,
    descriptor: Text,
    function: usize,
}

extern "C" fn register_natives(env: Env, mirror: JObject, methods: Buffer<NativeMethod>, count: i32) -> Status {
    enter(env, |t| {
        let class = class(t, mirror)?;
        for native in methods.slice(count.max(0) as usize) {
            let name = native.name.bytes().unwrap_or_default();
            let descriptor = native.descriptor.bytes().unwrap_or_default();
            let found = class.ancestry().find_map(|class| class.declared_method(name, descriptor));
            let Some(method) = found.filter(|method| method.is_native()).or_else(|| prefixes::wrapped(found?)) else {
                let fault =
                    if found.is_some() { "is not declared as native" } else { "name or signature does not match" };
                let method = Method::external_name_of(class, name, descriptor);
                return Err(t.throw(&errors::NO_SUCH_METHOD, format!("Method '{method}' {fault}")));
            };
            set_function(method, call::offer_to_agents(t, method, native.function));
        }
        Ok(Status(0))
    })
}

fn set_function(method: &Method, function: usize) {
    method.native_code.store(function, Ordering::Release);
    method.native.store(0, Ordering::Release);
}

extern "C" fn unregister_natives(env: Env, mirror: JObject) -> Status {
    enter(env, |t| {
        class(t, mirror)?.methods.all().iter().for_each(|method| set_function(method, 0));
        Ok(Status(0))
    })
}

extern "C" fn monitor_enter(env: Env, object: JObject) -> Status {
    enter(env, |t| {
        monitor::enter_from_jni(t, strong(t, object)?);
        Ok(Status(0))
    })
}

extern "C" fn monitor_exit(env: Env, object: JObject) -> Status {
    enter(env, |t| {
        monitor::exit_from_jni(t, t.obj(t.non_null(object)?)).then_some(Status(0)).ok_or_else(|| monitor::not_owner(t))
    })
}

extern "C" fn get_java_vm(_: Env, vm: Out<usize>) -> Status {
    vm.set(invocation::java_vm());
    Status(0)
}

extern "C" fn new_direct_byte_buffer(env: Env, address: i64, capacity: i64) -> JObject {
    enter(env, |t| new_direct_buffer(t, address, capacity).map(Some))
}

pub fn new_direct_buffer<'s>(t: &mut Thread<'s>, address: i64, capacity: i64) -> Result<Handle<'s>> {
    let capacity = if jdk().takes_long_capacity { capacity.into() } else { (capacity as i32).into() };
    upcalls::construct(t, &library::direct_byte_buffer::FOR_JNI, &[address.into(), capacity])
}

fn direct_buffer<'t>(t: &'t Thread, buffer: JObject) -> Option<Obj<'t>> {
    t.get(buffer).filter(|&buffer| buffer.is_instance(&library::direct_buffer::CLASS))
}

extern "C" fn get_direct_buffer_address(env: Env, buffer: JObject) -> i64 {
    running(env, |t| direct_buffer(t, buffer).map_or(0, |buffer| buffer.get(&library::buffer::ADDRESS)))
}

extern "C" fn get_direct_buffer_capacity(env: Env, buffer: JObject) -> i64 {
    running(env, |t| direct_buffer(t, buffer).map_or(-1, |buffer| buffer.get(&library::buffer::CAPACITY)).into())
}

extern "C" fn get_module(env: Env, mirror: JObject) -> JObject {
    enter(env, |t| Ok(t.nullable(t.root(class(t, mirror)?.module.object))))
}

extern "C" fn is_virtual_thread(env: Env, object: JObject) -> bool {
    running(env, |t| t.get(object).is_some_and(|object| object.is_instance(&library::base_virtual_thread::CLASS)))
}

/// A start and a length from C code, as a range of `length` elements.
pub(super) fn region(
    t: &Thread,
    class: &KnownClass,
    start: i32,
    count: i32,
    length: usize,
) -> Result<std::ops::Range<usize>> {
    let end = i64::from(start) + i64::from(count);
    if count < 0 {
        Err(t.throw(class, format!("Length {count} is negative")))
    } else if start < 0 || end > length as i64 {
        Err(t.throw(class, format!("Array region {start}..{end} out of bounds for length {length}")))
    } else {
        Ok(start as usize..end as usize)
    }
}

pub(super) fn new_array<'s>(t: &mut Thread<'s>, class: &'static Class, length: i32) -> Result<Handle<'s>> {
    heap::new_array(t, class, heap::array_length(t, length)?)
}
