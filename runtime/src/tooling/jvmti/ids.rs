//! How agents name objects, classes, methods and fields.

use super::abi::{Answer, Error, require};
use crate::classfile::{CodeAttribute, Member};
use crate::jni::JObject;
use crate::library::KnownClass;
use crate::model::{Class, Definition, Field, Method, Owner};
use crate::thread::frames::Frame;
use crate::thread::{Handle, Thread};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

/// A local of the object. A weak reference could be cleared while it is being used.
pub fn object<'s>(t: &Thread<'s>, object: JObject) -> Answer<Handle<'s>> {
    t.nullable(t.get(object)).ok_or(Error::InvalidObject)
}

pub fn instance<'s>(t: &Thread<'s>, given: JObject, class: &KnownClass, error: Error) -> Answer<Handle<'s>> {
    object(t, given).ok().filter(|&object| t.is_instance(object, class)).ok_or(error)
}

pub fn class(t: &Thread, mirror: JObject) -> Answer<&'static Class> {
    object(t, mirror).ok().and_then(|mirror| t.obj(mirror).as_mirror()).ok_or(Error::InvalidClass)
}

/// A `jfieldID`, which is the field's address, as in JNI.
pub fn field(t: &Thread, mirror: JObject, id: usize) -> Answer<&'static Field> {
    let class = class(t, mirror)?;
    let mut fields = class.ancestry().chain(class.superinterfaces()).flat_map(|class| &class.fields);
    fields.find(|&field| field_id(field) == id).ok_or(Error::InvalidFieldid)
}

pub fn field_id(field: &Field) -> usize {
    std::ptr::from_ref(field) as usize
}

/// A `jmethodID`: the method's address, as in JNI. For code that an agent has replaced, the high half counts its class's
/// definitions from 1.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct MethodId(pub u64);

/// The classes whose methods agents may know, by the id of the first.
static KNOWN: Mutex<BTreeMap<u32, &'static Class>> = Mutex::new(BTreeMap::new());

fn note(class: &'static Class) {
    let Some(first) = class.methods.all().first() else { return };
    if !class.methods.keeps_addresses.load(Relaxed) {
        KNOWN.lock().insert(first.id(), class);
        class.methods.keeps_addresses.store(true, Relaxed);
    }
}

pub fn forget(unloaded: &Class) {
    if let Some(first) = unloaded.methods.all().first() {
        KNOWN.lock().remove(&first.id());
    }
}

fn find(id: u32) -> Option<&'static Method> {
    let (first, class) = KNOWN.lock().range(..=id).next_back().map(|(&first, &class)| (first, class))?;
    class.methods.all().get((id - first) as usize / size_of::<Method>()).filter(|method| method.id() == id)
}

impl MethodId {
    pub fn of(method: &'static Method) -> MethodId {
        note(method.class);
        MethodId(method.id().into())
    }

    pub fn of_frame(frame: Frame) -> MethodId {
        let version = Version { method: frame.method, definition: frame.definition };
        let number = if version.is_obsolete() { frame.definition.version() as u64 + 1 } else { 0 };
        MethodId(MethodId::of(frame.method).0 | number << 32)
    }

    /// Its class stays loaded until the scope ends.
    pub fn resolve(self, t: &Thread) -> Answer<Version> {
        let id = self.0 as u32;
        // The id may have come from JNI.
        let method = find(id).or_else(|| {
            let has_it = |class: &&Class| class.methods.all().as_ptr_range().contains(&(id as usize as *const Method));
            note(Owner::all_classes().into_iter().find(has_it)?);
            find(id)
        });
        let method = method.filter(|method| !method.class.mirror.is_null()).ok_or(Error::InvalidMethodid)?;
        t.keep_loaded(method.class);
        let definition = match (self.0 >> 32).checked_sub(1) {
            None => method.definition().latest(),
            Some(version) => method.definition().versions().nth(version as usize).ok_or(Error::InvalidMethodid)?,
        };
        Ok(Version { method, definition })
    }
}

/// A method as one of its class's definitions has it.
#[derive(Clone, Copy)]
pub struct Version {
    pub method: &'static Method,
    pub definition: &'static Definition,
}

impl Version {
    pub fn member(self) -> &'static Member<'static> {
        self.method.member_in(self.definition)
    }

    pub fn code(self) -> Answer<CodeAttribute<'static>> {
        require(!self.method.is_native(), Error::NativeMethod)?;
        self.member().code(&self.definition.file.pool).ok_or(Error::AbsentInformation)
    }

    /// Whether new calls run other code.
    pub fn is_obsolete(self) -> bool {
        let latest = Version { definition: self.definition.latest(), ..self };
        let [old, new] = [self, latest].map(|version| &version.definition.file.pool);
        !self.definition.is_latest()
            && matches!((self.code(), latest.code()), (Ok(own), Ok(other)) if !own.does_the_same(old, &other, new))
    }
}

/// A `jlocation`.
pub fn location(frame: Frame) -> i64 {
    frame.bci.map_or(-1, |bci| bci.0.into())
}
