//! What classes and objects are, and new code for classes.

use crate::classes::change::redefine;
use crate::classes::derive::mirror;
use crate::classes::namespace::loaders;
use crate::classfile::{ClassFile, access};
use crate::jni::JObject;
use crate::library::{self, jdk};
use crate::model::{Class, ClassState, Owner};
use crate::thread::Thread;
use crate::tooling::jvmti::abi::{Answer, Error, In, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::class_files;
use crate::tooling::jvmti::function::{Call, Function, LIVE, STARTED, function};
use crate::tooling::jvmti::ids::{self, MethodId};
use std::ffi::c_char;

#[repr(C)]
struct ClassDefinition {
    class: JObject,
    length: i32,
    bytes: In<u8>,
}

pub static FUNCTIONS: &[Function] = &[
    function!(GetLoadedClasses = 78, LIVE, Can::NOTHING, |t, call, count: Out<i32>, out: Out<*mut JObject>| {
        give_classes(t, call, &count, &out, Owner::all_classes().into_iter().filter(|class| !class.is_primitive()))
    }),
    function!(
        GetClassLoaderClasses = 79,
        LIVE,
        Can::NOTHING,
        |t, call, loader: JObject, count: Out<i32>, out: Out<*mut JObject>| {
            let loader = loader.map(|_| ids::instance(t, loader, &library::class_loader::CLASS, Error::InvalidObject));
            let named: Vec<&Class> =
                loaders::loader_of(t, loader.transpose()?).classes.read().values().copied().collect();
            let with_arrays =
                |class| std::iter::successors(Some(class), |class: &&'static Class| class.existing_array_class());
            give_classes(t, call, &count, &out, named.into_iter().flat_map(with_arrays))
        }
    ),
    function!(
        GetClassSignature = 48,
        STARTED,
        Can::NOTHING,
        |t, _, class: JObject, descriptor: Out<*mut c_char>, generic: Out<*mut c_char>| {
            let class = ids::class(t, class)?;
            descriptor.offer_text(Some(&signature(class)))?;
            generic.offer_text(file(class).ok().and_then(ClassFile::signature))
        }
    ),
    function!(GetClassStatus = 49, STARTED, Can::NOTHING, |t, _, class: JObject, out: Out<i32>| {
        out.set(status(ids::class(t, class)?))
    }),
    function!(
        GetSourceFileName = 50,
        STARTED,
        Can::GET_SOURCE_FILE_NAME,
        |t, _, class: JObject, name: Out<*mut c_char>| {
            name.set_text(file(ids::class(t, class)?)?.source_file().ok_or(Error::AbsentInformation)?)
        }
    ),
    function!(
        GetSourceDebugExtension = 90,
        STARTED,
        Can::GET_SOURCE_DEBUG_EXTENSION,
        |t, _, class: JObject, out: Out<*mut c_char>| {
            let file = file(ids::class(t, class)?)?;
            out.set_text(file.attributes.find(&file.pool, b"SourceDebugExtension").ok_or(Error::AbsentInformation)?)
        }
    ),
    function!(GetClassModifiers = 51, STARTED, Can::NOTHING, |t, _, class: JObject, out: Out<i32>| {
        let class = ids::class(t, class)?;
        out.set((mirror::modifiers(class) | class.access & access::SUPER).into())
    }),
    function!(
        GetClassMethods = 52,
        STARTED,
        Can::NOTHING,
        |t, _, class: JObject, count: Out<i32>, out: Out<*mut MethodId>| {
            // The VM's own are among them, since a debugger must know the method of every frame.
            let methods = prepared(t, class)?.methods.all().iter();
            out.set_all(&count, &methods.map(MethodId::of).collect::<Vec<_>>())
        }
    ),
    function!(
        GetClassFields = 53,
        STARTED,
        Can::NOTHING,
        |t, _, class: JObject, count: Out<i32>, out: Out<*mut usize>| {
            let fields = prepared(t, class)?.fields.iter().filter(|field| !field.injected);
            out.set_all(&count, &fields.map(ids::field_id).collect::<Vec<_>>())
        }
    ),
    function!(
        GetImplementedInterfaces = 54,
        STARTED,
        Can::NOTHING,
        |t, call, class: JObject, count: Out<i32>, out: Out<*mut JObject>| {
            let class = prepared(t, class)?;
            give_classes(t, call, &count, &out, class.interfaces.iter().copied().filter(|_| !class.is_array()))
        }
    ),
    function!(
        GetClassVersionNumbers = 145,
        STARTED,
        Can::NOTHING,
        |t, _, class: JObject, minor: Out<i32>, major: Out<i32>| {
            let file = file(ids::class(t, class)?)?;
            minor.set(file.minor.into())?;
            major.set(file.major.into())
        }
    ),
    function!(
        GetConstantPool = 146,
        STARTED,
        Can::GET_CONSTANT_POOL,
        |t, _, class: JObject, count: Out<i32>, size: Out<i32>, bytes: Out<*mut u8>| {
            let pool = &file(ids::class(t, class)?)?.pool;
            count.set(pool.len() as i32)?;
            bytes.set_all(&size, pool.encoded())
        }
    ),
    function!(IsInterface = 55, STARTED, Can::NOTHING, |t, _, class: JObject, out: Out<bool>| {
        out.set(ids::class(t, class)?.is_interface())
    }),
    function!(IsArrayClass = 56, STARTED, Can::NOTHING, |t, _, class: JObject, out: Out<bool>| {
        out.set(ids::class(t, class)?.is_array())
    }),
    function!(IsModifiableClass = 45, STARTED, Can::NOTHING, |t, _, class: JObject, out: Out<bool>| {
        out.set(redefine::is_modifiable(ids::class(t, class)?))
    }),
    function!(GetClassLoader = 57, STARTED, Can::NOTHING, |t, call, class: JObject, out: Out<JObject>| {
        call.give(t, &out, loaders::object_of(t, ids::class(t, class)?.loader))
    }),
    function!(RetransformClasses = 152, LIVE, Can::RETRANSFORM_CLASSES, |t, _, count: i32, classes: In<JObject>| {
        let classes =
            classes.all(count)?.iter().map(|&class| Ok((ids::class(t, class)?, None))).collect::<Answer<_>>()?;
        class_files::redefine(t, classes)
    }),
    function!(
        RedefineClasses = 87,
        LIVE,
        Can::REDEFINE_CLASSES,
        |t, _, count: i32, definitions: In<ClassDefinition>| {
            let read = |it: &ClassDefinition| Ok((ids::class(t, it.class)?, Some(it.bytes.all(it.length)?.to_vec())));
            let classes = definitions.all(count)?.iter().map(read).collect::<Answer<_>>()?;
            class_files::redefine(t, classes)
        }
    ),
    function!(GetObjectSize = 154, STARTED, Can::NOTHING, |t, _, object: JObject, size: Out<i64>| {
        size.set(t.obj(ids::object(t, object)?).size() as i64)
    }),
    function!(GetObjectHashCode = 58, STARTED, Can::NOTHING, |t, _, object: JObject, hash: Out<i32>| {
        hash.set(t.obj(ids::object(t, object)?).hash_for_vm() as i32)
    }),
];

fn give_classes(
    t: &Thread<'static>,
    call: &Call,
    count: &Out<i32>,
    out: &Out<*mut JObject>,
    classes: impl Iterator<Item = &'static Class>,
) -> Answer {
    call.give_all(t, count, out, classes.filter_map(|class| t.root(class.mirror)))
}

fn file(class: &'static Class) -> Answer<&'static ClassFile<'static>> {
    class.definition.as_ref().map(|first| &first.latest().file).ok_or(Error::AbsentInformation)
}

fn prepared(t: &Thread, class: JObject) -> Answer<&'static Class> {
    let class = ids::class(t, class)?;
    require(class.state() != ClassState::Loaded, Error::ClassNotPrepared).map(|()| class)
}

fn signature(class: &Class) -> Vec<u8> {
    let mut descriptor = class.descriptor();
    if let Some(suffix) =
        descriptor.iter_mut().rfind(|byte| **byte == b'+').filter(|_| class.element_class().flags.hidden)
    {
        *suffix = if jdk().has_anonymous_classes { b'/' } else { b'.' };
    }
    descriptor
}

fn status(class: &Class) -> i32 {
    const VERIFIED_AND_PREPARED: i32 = 3;
    const INITIALISED: i32 = 4;
    const ERROR: i32 = 8;
    const ARRAY: i32 = 16;
    const PRIMITIVE: i32 = 32;
    match class.state() {
        _ if class.is_primitive() => PRIMITIVE,
        _ if class.is_array() => ARRAY,
        ClassState::Loaded => 0,
        ClassState::Linked | ClassState::BeingInitialised => VERIFIED_AND_PREPARED,
        ClassState::Erroneous => VERIFIED_AND_PREPARED | ERROR,
        ClassState::Initialised => VERIFIED_AND_PREPARED | INITIALISED,
    }
}
