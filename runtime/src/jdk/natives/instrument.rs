//! `java.lang.instrument`.

use super::binding::{Native, native};
use crate::classes::change::redefine;
use crate::classes::namespace::{boot_path, loaders};
use crate::heap::strings;
use crate::jdk::agents::{self, Agent, Transformers, locale};
use crate::library;
use crate::model::Owner;
use crate::thread::{Handle, Ref, Result};
use crate::upcalls;

pub static NATIVES: &[Native] = &[
    native!(instrumentation::GET_OBJECT_SIZE, |t, _: Ref, _: i64, object: Handle| t.obj(object).size() as i64),
    native!(instrumentation::GET_ALL_LOADED_CLASSES, |t| {
        let mirrors: Vec<Handle> =
            Owner::all_classes().iter().filter(|class| !class.is_primitive()).map(|class| t.mirror(class)).collect();
        upcalls::array_of(t, &library::class::CLASS, mirrors)?
    }),
    native!(instrumentation::GET_INITIATED_CLASSES, |t, _: Ref, _: i64, loader: Ref| {
        let classes: Vec<_> = loaders::loader_of(t, loader).classes.read().values().copied().collect();
        upcalls::class_array(t, &classes)?
    }),
    native!(instrumentation::IS_MODIFIABLE_CLASS, |t, _: Ref, _: i64, class: Handle| {
        redefine::is_modifiable(t.mirrored(class))
    }),
    native!(instrumentation::IS_RETRANSFORM_CLASSES_SUPPORTED, |t, _: Ref, agent: i64| {
        Agent::numbered(t, agent)?.can_retransform()
    }),
    native!(instrumentation::RETRANSFORM_CLASSES, |t, _: Ref, _: i64, classes: Handle| {
        let class = |index| Ok((t.non_null(t.element(classes, index))?, None));
        let classes = (0..t.obj(classes).length()).map(class).collect::<Result<_>>()?;
        agents::redefine(t, classes)?
    }),
    native!(instrumentation::REDEFINE_CLASSES, |t, _: Ref, _: i64, definitions: Handle| {
        let read = |index| {
            let definition = t.non_null(t.element(definitions, index))?;
            let bytes = t.non_null(t.field(definition, &library::class_definition::CLASS_FILE))?;
            let class = t.non_null(t.field(definition, &library::class_definition::DEFINED_CLASS))?;
            Ok((class, Some(t.obj(bytes).as_slice().to_vec())))
        };
        let classes = (0..t.obj(definitions).length()).map(read).collect::<Result<_>>()?;
        agents::redefine(t, classes)?
    }),
    native!(instrumentation::SET_HAS_TRANSFORMERS, |t, _: Ref, agent: i64, has: bool| {
        Agent::numbered(t, agent)?.set_has_transformers(Transformers::Ordinary, has)
    }),
    native!(instrumentation::SET_HAS_RETRANSFORMABLE_TRANSFORMERS, |t, _: Ref, agent: i64, has: bool| {
        Agent::numbered(t, agent)?.set_has_transformers(Transformers::Retransforming, has)
    }),
    native!(instrumentation::APPEND_TO_CLASS_LOADER_SEARCH, |t, _: Ref, _: i64, path: Handle, is_bootstrap: bool| {
        if is_bootstrap {
            let path = locale::path_from_utf8(strings::to_rust(t.obj(path)).as_bytes());
            t.natively(|| boot_path::add(&path, None));
        } else {
            agents::append_to_class_path(t, path)?;
        }
    }),
];
