//! `MemberName`, in which `java.lang.invoke` and the VM agree on a member.
//!
//! A resolved one holds a method's id in `vmtarget`, or a field's offset in `vmindex`. Its `clazz` keeps the member loaded.

use crate::classfile::mutf8;
use crate::library::{errors, jdk, lambda_form, member_name, method_handle};
use crate::model::{Method, Obj};
use crate::thread::{Thread, Throw};

pub use crate::classfile::reference_kind as kind;

/// The method of a resolved `MemberName`.
#[inline(always)]
pub fn target(member: Obj) -> Option<&'static Method> {
    let id = member.get_trusted(&member_name::VM_TARGET);
    // SAFETY: only the ids of methods are stored there.
    (id != 0).then(|| unsafe { Method::from_id(id) })
}

/// The method that `invokeBasic` runs for a handle.
#[inline(always)]
pub fn basic_target(handle: Obj) -> Option<&'static Method> {
    target(handle.get_ref(&method_handle::FORM)?.get_ref(&lambda_form::VM_ENTRY)?)
}

/// The error of a signature polymorphic method that is called as the native method which it seems to be.
pub fn called_reflectively(t: &Thread, method: &Method) -> Throw {
    let subject = if method.class.is(&method_handle::CLASS) {
        format!("MethodHandle.{}", mutf8::to_string(method.name()))
    } else if jdk().refuses_reflective_var_handles {
        "VarHandle access mode methods".into()
    } else {
        return t.throw(&errors::UNSATISFIED_LINK, format!("'{}'", method.external_name()));
    };
    t.throw(&errors::UNSUPPORTED_OPERATION, format!("{subject} cannot be invoked reflectively"))
}
