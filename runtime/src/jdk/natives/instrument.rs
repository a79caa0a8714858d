//! `java.lang.instrument`.

use super::binding::native;
use crate::classes::change::redefine;
use crate::classes::namespace::{boot_path, loaders};
use crate::heap::strings;
use crate::jdk::agents::{self, Agent, Transformers, locale};
use crate::library::{self, errors};
use crate::model::Owner;
use crate::thread::{Handle, NativeFn, Ref, Result};
use crate::upcalls;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getObjectSize0" => native!(|t, _: Ref, _: i64, object: Handle| t.obj(object).size() as i64),
        "getAllLoadedClasses0" => native!(|t| {
            let mirrors: Vec<Handle> = Owner::all_classes()
                .iter()
                .filter(|class| !class.is_primitive())
                .map(|class| t.mirror(class))
                .collect();
            upcalls::array_of(t, &library::class::CLASS, mirrors)?
        }),
        "getInitiatedClasses0" => native!(|t, _: Ref, _: i64, loader: Ref| {
            let classes: Vec<_> = loaders::loader_of(t, loader).classes.read().values().copied().collect();
            upcalls::class_array(t, &classes)?
        }),
        "appendToClassLoaderSearch0" => native!(|t, _: Ref, _: i64, path: Handle, bootstrap: bool| match bootstrap {
            true => {
                let path = locale::path_from_utf8(strings::to_rust(t.obj(path)).as_bytes());
                t.natively(|| boot_path::add(&path, None))
            }
            false => agents::append_to_class_path(t, path)?,
        }),
        "isModifiableClass0" => native!(|t, _: Ref, _: i64, class: Handle| redefine::is_modifiable(t.mirrored(class))),
        "isRetransformClassesSupported0" => {
            native!(|t, _: Ref, agent: i64| Agent::numbered(t, agent)?.can_retransform())
        }
        "retransformClasses0" => native!(|t, _: Ref, _: i64, classes: Handle| {
            let class = |index| Ok((t.non_null(t.element(classes, index))?, None));
            let classes = (0..t.obj(classes).length()).map(class).collect::<Result<_>>()?;
            agents::redefine(t, classes)?
        }),
        "redefineClasses0" => native!(|t, _: Ref, _: i64, definitions: Handle| {
            let read = |index| {
                let definition = t.non_null(t.element(definitions, index))?;
                let bytes = t.non_null(t.field(definition, &library::class_definition::CLASS_FILE))?;
                let class = t.non_null(t.field(definition, &library::class_definition::DEFINED_CLASS))?;
                Ok((class, Some(t.obj(bytes).as_slice().to_vec())))
            };
            let classes = (0..t.obj(definitions).length()).map(read).collect::<Result<_>>()?;
            agents::redefine(t, classes)?
        }),
        "setHasTransformers" => native!(|t, _: Ref, agent: i64, has: bool| {
            Agent::numbered(t, agent)?.set_has_transformers(Transformers::Ordinary, has)
        }),
        "setHasRetransformableTransformers" => native!(|t, _: Ref, agent: i64, has: bool| {
            Agent::numbered(t, agent)?.set_has_transformers(Transformers::Retransforming, has)
        }),
        "initNative" => native!(|_| ()),
        _ => |t, method, _| Err(t.throw(&errors::UNSUPPORTED_OPERATION, format!("rjit does not support {method}"))),
    })
}
