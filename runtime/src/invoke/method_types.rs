//! Between a `MethodType` and a descriptor.

use crate::classes::{load, resolve};
use crate::classfile::descriptor;
use crate::model::{Class, Obj};
use crate::thread::{Handle, Result, Thread};
use crate::{library, upcalls};

/// The `MethodType` of a descriptor, as `from` sees it.
pub fn resolve<'s>(t: &mut Thread<'s>, from: &'static Class, signature: &[u8]) -> Result<Handle<'s>> {
    let parameters: Vec<&[u8]> = descriptor::parameters(signature).collect();
    let parameters =
        upcalls::make_array(t, &library::class::CLASS, parameters, |t, ty| accessible(t, from, ty).map(Some))?;
    let result = accessible(t, from, descriptor::result(signature))?;
    let find = &library::method_handle_natives::FIND_METHOD_HANDLE_TYPE;
    let found = upcalls::call_static(t, find, &[result.into(), parameters.into()])?;
    t.non_null(found.reference())
}

/// The mirror of the class that a field descriptor names, if `from` has access to that.
fn accessible<'s>(t: &mut Thread<'s>, from: &'static Class, ty: &[u8]) -> Result<Handle<'s>> {
    let class = load::load_descriptor(t, from.loader, ty)?;
    resolve::check_class_access(t, from, class)?;
    Ok(t.mirror(class))
}

/// The descriptor of a `MethodType`.
pub fn descriptor_of(method_type: Obj) -> Option<Vec<u8>> {
    let parameters = method_type.get_ref(&library::method_type::PARAMETERS)?;
    let mut descriptor = vec![b'('];
    for index in 0..parameters.length() {
        descriptor.extend(parameters.element(index)?.mirrored().descriptor());
    }
    descriptor.push(b')');
    descriptor.extend(method_type.get_ref(&library::method_type::RESULT)?.mirrored().descriptor());
    Some(descriptor)
}
