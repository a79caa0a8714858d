//! `java.lang.instrument`. Classes can be transformed as they load, but not afterwards.

use super::super::agents;
use super::native;
use crate::heap::strings;
use crate::jni::Ref;
use crate::lifecycle::{boot_path, library, load};
use crate::model::Owner;
use crate::thread::{Handle, NativeFn};

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getObjectSize0" => native!(|t, _: Ref, _: i64, object: Handle| t.obj(object).size() as i64),
        "getAllLoadedClasses0" => native!(|t| {
            let mirrors: Vec<Handle> = Owner::all_classes()
                .iter()
                .filter(|class| !class.is_primitive())
                .map(|class| t.mirror(class))
                .collect();
            library::array_of(t, "java/lang/Class", mirrors, |_, mirror| Ok(Some(mirror)))?
        }),
        "getInitiatedClasses0" => native!(|t, _: Ref, _: i64, loader: Ref| {
            let classes: Vec<_> = load::loader_of(t, loader).classes.read().values().copied().collect();
            library::class_array(t, &classes)?
        }),
        "appendToClassLoaderSearch0" => native!(|t, _: Ref, _: i64, path: Handle, bootstrap: bool| match bootstrap {
            true => boot_path::add(strings::to_rust(t.obj(path)).as_ref(), None),
            false => agents::append_to_class_path(t, Some(path))?,
        }),
        // The library checks the first two before it asks for a redefinition, and every class file is offered anyway.
        "isModifiableClass0" | "isRetransformClassesSupported0" | "setHasTransformers" | "initNative" => {
            native!(|_| ())
        }
        _ => |t, method, _| {
            Err(t.throw("java/lang/UnsupportedOperationException", format!("rjit does not support {method}")))
        },
    })
}
