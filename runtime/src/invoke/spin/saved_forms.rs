//! Saving the classes that the library spins for method handles: compiled lambda forms, and species of bound handles.
//!
//! Each of the two generators is *diverted* as its class is parsed: it becomes a native method, which looks in the cache
//! and else calls the original under another name.

use super::form::Outline;
use crate::cache::{self, Key, Kind};
use crate::classes::derive::{Hidden, Lifetime, Request};
use crate::classes::initialise::initialise;
use crate::classes::load;
use crate::classfile::{Attributes, ClassFile, Member, access};
use crate::heap::{self, strings};
use crate::invoke::member_names;
use crate::library::{self, KnownMethod, jdk};
use crate::model::{Loader, Source};
use crate::options::options;
use crate::thread::{Handle, Result, Thread, Value};
use crate::upcalls;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

static FORM_GENERATOR: &KnownMethod = &library::invoker_bytecode_generator::GENERATE_CUSTOMIZED_CODE;
static SPECIES_GENERATOR: &KnownMethod = &library::species_factory::GENERATE_CONCRETE_SPECIES_CODE_FILE;
/// Reflection shows no name that starts like this.
const ORIGINAL: &[u8] = b"<original>";

/// For the bootstrap loader's files.
pub fn divert(file: &mut ClassFile) {
    let generator = [FORM_GENERATOR, SPECIES_GENERATOR].into_iter().find(|method| method.class.has_name(file.name));
    let Some(generator) = generator.filter(|_| is_stock_library()) else { return };
    if let Some(method) = file.methods.to_mut().iter_mut().find(|method| method.name == generator.name.as_bytes()) {
        let original = Member { name: ORIGINAL, access: method.access | access::PRIVATE, ..*method };
        method.access |= access::NATIVE;
        method.attributes = Attributes::default();
        file.methods.to_mut().push(original);
    }
}

fn is_stock_library() -> bool {
    let options = options();
    let is_debugging =
        |key: &std::ffi::OsStr| key.as_encoded_bytes().windows(20).any(|part| part == b"invoke.MethodHandle.");
    !jdk().has_anonymous_classes
        && !options.may_alter_library()
        && !options.properties.iter().any(|(key, _)| is_debugging(key))
}

fn call_original<'s>(t: &mut Thread<'s>, generator: &KnownMethod, arguments: &[Value]) -> Result<Handle<'s>> {
    let methods = upcalls::class(t, generator.class)?.methods.all();
    let original = methods.last().filter(|method| method.name() == ORIGINAL).expect("it was diverted");
    t.call(original, arguments)?.reference().ok_or_else(|| t.null_pointer())
}

/// A class's `classData`, by positions in the form's outline.
#[derive(Serialize, Deserialize)]
enum ClassData {
    Null,
    One(usize),
    List(Vec<usize>),
}

#[derive(Serialize, Deserialize)]
struct FormClass<'a> {
    #[serde(borrow)]
    file: &'a Bytes,
    method: &'a Bytes,
    data: ClassData,
}

/// `InvokerBytecodeGenerator.generateCustomizedCode`: the `MemberName` of the method that runs `form`.
pub fn lambda_form<'s>(t: &mut Thread<'s>, form: Handle, ty: Handle) -> Result<Handle<'s>> {
    t.with_other_hashes(|t| {
        let Some((entry, outline)) = cache::program().and_then(|entry| Some((entry, Outline::of(t, form, ty)?))) else {
            return call_original(t, FORM_GENERATOR, &[form.into(), ty.into()]);
        };
        let record = entry.get(Kind::Spun, outline.key);
        if let Some(saved) = record.as_ref().and_then(|bytes| postcard::from_bytes(bytes).ok()) {
            entry.keep(Kind::Spun, outline.key);
            return define_form(t, saved, &outline, ty);
        }
        let member = call_original(t, FORM_GENERATOR, &[form.into(), ty.into()])?;
        if let Some(spun) = describe_form(t, member, &outline)? {
            entry.put(Kind::Spun, outline.key, &spun);
        }
        Ok(member)
    })
}

/// None for a method that came with the library, or whose class has data from outside the outline.
fn describe_form(t: &mut Thread, member: Handle, outline: &Outline) -> Result<Option<FormClass<'static>>> {
    let Some(method) = member_names::target(t.obj(member)).filter(|method| method.class.flags.hidden) else {
        return Ok(None);
    };
    let data = match t.field(t.mirror(method.class), &library::class::CLASS_DATA) {
        None => Some(ClassData::Null),
        Some(data) if let Some(position) = outline.position(t, data) => Some(ClassData::One(position)),
        Some(list) if t.is_instance(list, &library::list::CLASS) => {
            let array = upcalls::call_virtual(t, list, &library::list::TO_ARRAY, &[])?;
            let array = t.non_null(array.reference())?;
            let positions = (0..t.obj(array).length()).map(|index| outline.position(t, t.element(array, index)?));
            positions.collect::<Option<_>>().map(ClassData::List)
        }
        Some(_) => None,
    };
    let file = Bytes::new(&method.current().0.bytes);
    Ok(data.map(|data| FormClass { file, method: Bytes::new(method.name()), data }))
}

fn define_form<'s>(t: &mut Thread<'s>, saved: FormClass, outline: &Outline, ty: Handle) -> Result<Handle<'s>> {
    let class_data = match saved.data {
        ClassData::Null => None,
        ClassData::One(position) => Some(outline.objects[position]),
        ClassData::List(positions) => {
            let array = upcalls::array_of(t, &library::object::CLASS, positions.iter().map(|&at| outline.objects[at]))?;
            upcalls::call_static(t, &library::list::OF, &[array.into()])?.reference()
        }
    };
    let request = Request {
        hidden: Some(Hidden { host: None, lifetime: Lifetime::OwnUse, privileged: true }),
        source: Source::Named("__JVM_LookupDefineClass__".into()),
        class_data,
        ..Request::new(Loader::bootstrap())
    };
    let class = load::define(t, saved.file.to_vec().into(), &request)?;
    let arguments = [t.mirror(class).into(), strings::intern_mutf8(t, saved.method)?.into(), ty.into()];
    initialise(t, class)?;
    let member = upcalls::call_static(t, &library::invoker_bytecode_generator::RESOLVE_INVOKER_MEMBER, &arguments)?;
    t.non_null(member.reference())
}

/// `ClassSpecializer.Factory.generateConcreteSpeciesCodeFile`: a class file, which follows from its name.
pub fn species<'s>(t: &mut Thread<'s>, factory: Handle, name: Handle, data: Handle) -> Result<Handle<'s>> {
    t.with_other_hashes(|t| {
        let key = Key::of(&[&strings::to_mutf8(t.obj(name))]);
        let record = cache::program().and_then(|entry| Some((entry, entry.get(Kind::Spun, key)?)));
        if let Some((entry, Ok(file))) =
            record.as_ref().map(|(entry, bytes)| (entry, postcard::from_bytes::<&Bytes>(bytes)))
        {
            entry.keep(Kind::Spun, key);
            return heap::array_from::<u8>(t, file);
        }
        let file = call_original(t, SPECIES_GENERATOR, &[factory.into(), name.into(), data.into()])?;
        if let Some(entry) = cache::program() {
            entry.put(Kind::Spun, key, &Bytes::new(t.obj(file).as_slice()));
        }
        Ok(file)
    })
}
