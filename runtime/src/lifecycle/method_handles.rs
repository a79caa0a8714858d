//! What `java.lang.invoke` and the VM agree on.
//!
//! A resolved `MemberName` holds a method's id in `vmtarget`, or a field's offset in `vmindex`. Its `clazz` keeps the
//! member loaded.

use super::{library, load, resolve};
use crate::classfile::{access, descriptor, mutf8};
use crate::field;
use crate::model::{Class, Loader, Method, Obj, Offset, known};
use crate::thread::{Handle, Result, Thread, Throw};

pub const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
pub const MEMBER_NAME: &str = "java/lang/invoke/MemberName";

/// The kinds of reference in JVMS §5.4.3.5.
pub mod kind {
    pub const GET_FIELD: u8 = 1;
    pub const GET_STATIC: u8 = 2;
    pub const PUT_FIELD: u8 = 3;
    pub const PUT_STATIC: u8 = 4;
    pub const INVOKE_VIRTUAL: u8 = 5;
    pub const INVOKE_STATIC: u8 = 6;
    pub const INVOKE_SPECIAL: u8 = 7;
    pub const NEW_INVOKE_SPECIAL: u8 = 8;
    pub const INVOKE_INTERFACE: u8 = 9;
}

/// JVMS §2.9.3.
pub fn is_signature_polymorphic(method: &Method) -> bool {
    const FLAGS: u16 = access::NATIVE | access::VARARGS;
    method.access & FLAGS == FLAGS && declares_polymorphic_methods(method.class)
}

fn declares_polymorphic_methods(class: &Class) -> bool {
    class.loader.is_bootstrap()
        && matches!(&*class.name, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle")
}

pub fn signature_polymorphic(class: &'static Class, name: &[u8]) -> Option<&'static Method> {
    let class = class.ancestry().find(|class| declares_polymorphic_methods(class))?;
    class.methods.all().iter().find(|method| method.name() == name && is_signature_polymorphic(method))
}

#[inline(always)]
pub fn target_offset() -> Offset {
    field!(MEMBER_NAME, "vmtarget")
}

/// The method of a resolved `MemberName`.
#[inline(always)]
pub fn target(member: Obj) -> Option<&'static Method> {
    let id: u32 = member.get(target_offset());
    // SAFETY: only the ids of methods are stored there.
    (id != 0).then(|| unsafe { Method::from_id(id) })
}

#[inline(always)]
pub fn form_offset() -> Offset {
    field!("java/lang/invoke/MethodHandle", "form")
}

#[inline(always)]
pub fn entry_offset() -> Offset {
    field!("java/lang/invoke/LambdaForm", "vmentry")
}

/// The method that `invokeBasic` runs for a handle.
#[inline(always)]
pub fn basic_target(handle: Obj) -> Option<&'static Method> {
    target(handle.get_ref(form_offset())?.get_ref(entry_offset())?)
}

/// The `MethodType` of a descriptor, as `from` sees it.
pub fn method_type(t: &mut Thread, from: Option<&'static Class>, signature: &[u8]) -> Result<Handle> {
    let mirror = |t: &mut Thread, ty: &[u8]| {
        let class = load::load_descriptor(t, from.map_or(Loader::bootstrap(), |from| from.loader), ty)?;
        from.map_or(Ok(()), |from| resolve::check_class_access(t, from, class))?;
        Ok(Some(t.mirror(class)))
    };
    let parameters: Vec<&[u8]> = descriptor::parameters(signature).collect();
    let parameters = library::array_of(t, "java/lang/Class", parameters, mirror)?;
    let result = mirror(t, descriptor::result(signature))?;
    let descriptor = "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    let found =
        library::call_static(t, NATIVES, "findMethodHandleType", descriptor, &[result.into(), parameters.into()])?;
    t.non_null(found.reference())
}

/// The descriptor of a `MethodType`.
pub fn descriptor_of(method_type: Obj) -> Option<Vec<u8>> {
    const METHOD_TYPE: &str = "java/lang/invoke/MethodType";
    let parameters = method_type.get_ref(field!(METHOD_TYPE, "ptypes"))?;
    let mut descriptor = vec![b'('];
    for index in 0..parameters.length() {
        descriptor.extend(parameters.element(index)?.mirrored().descriptor());
    }
    descriptor.push(b')');
    descriptor.extend(method_type.get_ref(field!(METHOD_TYPE, "rtype"))?.mirrored().descriptor());
    Some(descriptor)
}

/// The error of a signature polymorphic method that is called as the native method which it seems to be.
pub fn called_reflectively(t: &Thread, method: &Method) -> Throw {
    let subject = match &*method.class.name {
        b"java/lang/invoke/MethodHandle" => format!("MethodHandle.{}", mutf8::to_string(method.name())),
        _ if known::jdk() >= 25 => "VarHandle access mode methods".into(),
        _ => return t.throw("java/lang/UnsatisfiedLinkError", format!("'{}'", method.external_name())),
    };
    t.throw("java/lang/UnsupportedOperationException", format!("{subject} cannot be invoked reflectively"))
}
