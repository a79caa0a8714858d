//! Deriving a class from a class file that has been parsed (JVMS §5.3.5).

use super::draft::{Draft, Home};
use super::layout::Layout;
use super::request::{Generated, Hidden, Request};
use super::supertypes::{self, Supertypes};
use super::{mirror, vtable};
use crate::cache::Key;
use crate::classes::describe;
use crate::classes::namespace::modules;
use crate::classfile::{ClassFile, Member, Table, access, mutf8};
use crate::heap;
use crate::library::{self, errors, jdk};
use crate::model::layout::object_size;
use crate::model::metaspace::Charge;
use crate::model::store::Store;
use crate::model::{Class, ClassFlags, Definition, Loader, Method, MethodTable, Owner, ResolvedPool, Shape, keys};
use crate::thread::{Result, Thread, Throw, call};
use std::borrow::Cow;

/// What the VM keeps of a class beside its file, roughly.
const METADATA_OVERHEAD: usize = 2048;

/// The parts of a [`Definition`] that come from the class file.
pub struct Parsed {
    pub file: ClassFile<'static>,
    pub content: Option<Key>,
    pub untransformed: Option<Box<[u8]>>,
    /// What `file` borrows from; declared last, so dropped last.
    pub bytes: Cow<'static, [u8]>,
}

impl Parsed {
    /// # Safety
    /// The store outlives what is made of this.
    unsafe fn move_to(&mut self, store: &Store) {
        let copied = if let Cow::Owned(bytes) = &self.bytes { bytes.len() } else { 0 };
        // SAFETY: by the contract.
        let Some(mut room) = (unsafe { store.room(copied + self.file.size_of_tables()) }) else { return };
        if copied > 0 {
            self.file.move_bytes(&mut room);
            self.bytes = Cow::Borrowed(self.file.bytes);
        }
        self.file.move_tables(&mut room);
    }
}

/// The class is in no namespace yet. A local handle keeps it alive.
pub fn derive(t: &mut Thread, mut parsed: Parsed, supertypes: Supertypes, request: &Request) -> Result<&'static Class> {
    let Supertypes { superclass, interfaces } = supertypes;
    let (file, loader) = (&parsed.file, request.loader);
    let hidden_name = request.name.filter(|_| request.hidden.is_some());
    let module = modules::claim_package(loader, Class::package_of(hidden_name.unwrap_or(file.name)));
    let plan = vtable::plan(file, loader, superclass).map_err(|method| overrides_final(t, file, method))?;
    let flags = flags_of(file, superclass, &interfaces, request);
    let charge = charge_metaspace(t, &parsed, plan.length, request)?;
    // The store keeps all that it gets, so this comes after the failures that a program may repeat.
    let store = (!request.dies_before_loader()).then_some(&loader.owner.store);
    if let Some(store) = store {
        // SAFETY: the class gets the store's owner.
        unsafe { parsed.move_to(store) };
    }
    let file = &parsed.file;
    let layout = Layout::of(file, superclass, loader, flags);
    let object = mirror::allocate(t, layout.mirror_size, layout.static_references)?;

    let owner = if request.dies_before_loader() { Owner::mortal() } else { loader.owner };
    let key = parsed.content.and_then(|content| keys::for_class(content, loader, flags, superclass, &interfaces));
    let mut draft = Draft::new(t, key, Home { owner, loader, module }, superclass, interfaces, plan.length)?;
    let class = draft.future();
    draft.name = if request.hidden.is_some() {
        unique_name(hidden_name.unwrap_or(file.name), class).into()
    } else {
        file.name.into()
    };
    draft.charge = charge;
    draft.shape = shape_of(file, loader, superclass);
    draft.access = file.access;
    draft.flags = flags;
    draft.fields_end = layout.fields_end;
    draft.instance_size = object_size(layout.fields_end as usize) as u32;
    draft.static_references = layout.static_references;
    draft.mirror_size = layout.mirror_size;
    // SAFETY: the draft and its mirror get the layout's sizes and references.
    let fields = unsafe { layout.fields_of(class) };
    // SAFETY: the class has the store's owner.
    draft.fields = match store.and_then(|store| unsafe { store.room(size_of_val(&*fields)) }) {
        // SAFETY: a field owns nothing and never changes.
        Some(mut room) => Table::Borrowed(unsafe { room.copy_bits(&fields) }),
        None => Table::Owned(fields),
    };
    draft.reference_offsets = layout.reference_offsets.into();
    // SAFETY: the members stay where they are for as long as the class does.
    let members = unsafe { &*std::ptr::from_ref(&*file.methods) };
    let known = if loader.is_bootstrap() { library::class_named(&draft.name) } else { None };
    let intrinsics = known.and_then(library::ClassIntrinsics::of);
    let methods = members.iter().zip(&plan.indexes).map(|(member, &vtable_index)| {
        let intrinsic = intrinsics.and_then(|table| table.find(member.name, member.descriptor));
        let mut method = Method::new(class, member, intrinsic, call::interpreter_entry());
        method.vtable_index = vtable_index;
        if let Some(entry) = call::native_entry(&method) {
            method.entry = entry.into();
        }
        method
    });
    draft.methods = MethodTable::new(methods.collect(), draft.method_block.take())
        .ok_or_else(|| heap::out_of_memory(t, heap::METASPACE_FULL))?;
    let Parsed { file, content, untransformed, bytes } = parsed;
    draft.definition = Some(Box::new(Definition {
        class,
        file,
        resolved: ResolvedPool::default(),
        source: request.source.clone(),
        content,
        untransformed,
        next: Default::default(),
        bytes,
    }));
    let class = draft.finish(&plan.entries);
    mirror::attach(t, class, object);
    if let Some(object) = object {
        t.set_field(object, &library::class::PROTECTION_DOMAIN, request.protection_domain);
        if request.class_data.is_some() {
            t.set_field(object, &library::class::CLASS_DATA, request.class_data);
        }
    }
    if let Some(hidden) = request.hidden {
        hide(t, class, hidden);
    }
    supertypes::check_access(t, class)?;
    Ok(class)
}

fn charge_metaspace(t: &mut Thread, parsed: &Parsed, vtable_length: u32, request: &Request) -> Result<Charge> {
    let is_mortal = !request.loader.owner.permanent || request.dies_before_loader();
    if is_mortal {
        heap::note_metadata(t, parsed.bytes.len() + METADATA_OVERHEAD);
    }
    let copied = if let Cow::Owned(copy) = &parsed.bytes { copy.len() } else { 0 };
    let charge = Charge::new(Class::block_size(vtable_length), copied);
    // The library's own classes are only so many, and handling the error takes some of them.
    if is_mortal || !request.loader.is_bootstrap() {
        heap::check_metaspace(t)?;
    }
    Ok(charge)
}

fn unique_name(name: &[u8], class: &Class) -> Vec<u8> {
    let suffix =
        if jdk().has_anonymous_classes { format!("+{}", class.id()) } else { format!("+{:#018x}", class.id()) };
    [name, suffix.as_bytes()].concat()
}

/// No loader finds the class, so it is told who it is and who its host is.
fn hide(t: &Thread, class: &'static Class, hidden: Hidden) {
    let Definition { file, resolved, .. } = class.first_definition();
    resolved.set_class(&file.pool, file.this_class, class);
    if let Some(host) = hidden.host {
        class.nest_host.get_or_init(|| host);
        if host.owner != class.owner && !host.owner.permanent {
            class.owner.root(t.root(host.mirror));
        }
    }
}

fn overrides_final(t: &Thread, file: &ClassFile, method: &Method) -> Throw {
    let start = format!("class {} overrides final method", describe::dotted(file.name));
    let error =
        if jdk().verifies_final_supertypes { &errors::VERIFY_ERROR } else { &errors::INCOMPATIBLE_CLASS_CHANGE };
    if jdk().has_terse_errors {
        let [name, descriptor] = [method.name(), method.descriptor()].map(mutf8::to_string);
        return t.throw(error, format!("{start} {name}.{descriptor}"));
    }
    t.throw(error, format!("{start} {method:#}"))
}

fn flags_of(file: &ClassFile, superclass: Option<&Class>, interfaces: &[&Class], request: &Request) -> ClassFlags {
    let inherited = superclass.map(|class| class.flags).unwrap_or_default();
    let finalize = file.methods.iter().find(|method| method.name == b"finalize" && method.descriptor == b"()V");
    let does_something = |method: &Member| method.code(&file.pool).is_none_or(|code| code.bytecode.len() > 1);
    let is_default = |method: &Member| method.access & (access::STATIC | access::ABSTRACT) == 0;
    ClassFlags {
        hidden: request.hidden.is_some(),
        has_finalizer: finalize.map_or(inherited.has_finalizer, does_something),
        cloneable: inherited.cloneable
            || library::cloneable::CLASS.has_name(file.name)
            || interfaces.iter().any(|interface| interface.flags.cloneable),
        has_default_methods: inherited.has_default_methods
            || file.access & access::INTERFACE != 0 && file.methods.iter().any(is_default)
            || interfaces.iter().any(|interface| interface.flags.has_default_methods),
        privileged: request.loader.is_bootstrap()
            || request.loader.platform
            || request.hidden.is_some_and(|hidden| hidden.privileged),
        accessor: inherited.accessor
            || superclass.is_some_and(|class| class.is(&library::magic_accessor::CLASS))
            || request.generated == Some(Generated::Unchecked),
        generated: request.generated.is_some(),
    }
}

fn shape_of(file: &ClassFile, loader: &Loader, superclass: Option<&Class>) -> Shape {
    let special = [
        (&library::class::CLASS, Shape::Mirror),
        (&library::class_loader::CLASS, Shape::ClassLoader),
        (&library::soft_reference::CLASS, Shape::SoftReference),
        (&library::weak_reference::CLASS, Shape::WeakReference),
        (&library::final_reference::CLASS, Shape::FinalReference),
        (&library::phantom_reference::CLASS, Shape::PhantomReference),
    ];
    match special.into_iter().find(|(class, _)| loader.is_bootstrap() && class.has_name(file.name)) {
        Some((_, shape)) => shape,
        None => superclass.map_or(Shape::Plain, |class| class.shape),
    }
}
