//! Making a run-time class and its `java.lang.Class`.

use crate::cache::Key;
use crate::classfile::{BasicType, access};
use crate::model::layout::*;
use crate::model::*;
use crate::thread::{Handle, Result, Thread};
use crate::{field, heap};
use rustc_hash::FxHashSet;
use std::ops::{Deref, DerefMut};

const CLASS: &str = "java/lang/Class";

/// A class whose address is settled, so that its members can point to it, but which is not there yet.
pub struct Draft {
    class: Class,
    address: usize,
    /// The block that was set aside for its methods.
    pub method_block: Option<std::ops::Range<usize>>,
}

impl Deref for Draft {
    type Target = Class;

    fn deref(&self) -> &Class {
        &self.class
    }
}

impl DerefMut for Draft {
    fn deref_mut(&mut self) -> &mut Class {
        &mut self.class
    }
}

impl Draft {
    pub fn new(
        t: &Thread,
        key: Option<Key>,
        (owner, loader, module): (&'static Owner, &'static Loader, &'static Module),
        superclass: Option<&'static Class>,
        interfaces: Box<[&'static Class]>,
        vtable_length: u32,
    ) -> Result<Draft> {
        let (block, method_block) = key.and_then(places::claim).map(|place| (place.class, place.methods)).unzip();
        let address = metaspace::allocate_at(block, Class::block_size(vtable_length))
            .ok_or_else(|| heap::out_of_memory(t, "Metaspace"))?;
        let class = Class {
            shape: Shape::Plain,
            state: (ClassState::Loaded as u8).into(),
            element_shift: 0,
            depth: 0,
            instance_size: 0,
            reference_offsets: Box::default(),
            display: [0; _],
            mirror: owner.root(None),
            dispatch: DispatchCache::default(),
            component: None,
            owner,
            secondary_supers: Box::default(),
            array_class: 0.into(),
            sole_concrete: 0.into(),
            vtable_length,
            fields_end: 0,
            static_references: 0,
            mirror_size: MIRROR_STATICS,
            access: 0,
            basic_type: BasicType::Reference,
            flags: ClassFlags::default(),
            name: Default::default(),
            superclass,
            interfaces,
            loader,
            module,
            fields: Box::default(),
            methods: MethodTable::default(),
            reassigns_finals: Default::default(),
            nest_host: Default::default(),
            initialisation: Default::default(),
            key,
            definition: None,
            charge: Default::default(),
        };
        Ok(Draft { class, address, method_block })
    }

    /// Only to be stored, and asked for its id, until `finish`.
    pub fn future(&self) -> &'static Class {
        // SAFETY: the block is ours, and nothing reads it before `finish` fills it.
        unsafe { Class::from_id(self.address as u32) }
    }

    /// `entries` are the vtable slots that the class's own methods fill.
    pub fn finish(self, entries: &[(u32, usize)]) -> &'static Class {
        let (parent, others) = (self.superclass, self.interfaces.to_vec());
        let is_interface = self.is_interface();
        self.finish_below(parent, &others, is_interface, entries)
    }

    /// `parent` precedes the class in the display, and `others` are its other direct supertypes.
    pub fn finish_below(
        mut self,
        parent: Option<&'static Class>,
        others: &[&'static Class],
        secondary: bool,
        entries: &[(u32, usize)],
    ) -> &'static Class {
        self.display = parent.map_or([0; _], |parent| parent.display);
        let depth = parent.map_or(0, |parent| usize::from(parent.depth) + 1);
        self.depth = if secondary { DISPLAY_SIZE } else { depth.min(DISPLAY_SIZE) } as u8;
        if usize::from(self.depth) < DISPLAY_SIZE {
            self.class.display[depth] = self.address as u32;
        }
        let mut seen = FxHashSet::default();
        let direct = others.iter().copied().chain(parent);
        let all = direct.flat_map(|class| std::iter::once(class).chain(class.secondary_supers.iter().copied()));
        self.secondary_supers =
            all.filter(|class| usize::from(class.depth) == DISPLAY_SIZE && seen.insert(class.id())).collect();
        let class = self.future();
        // SAFETY: the block has room for the class and its vtable.
        let vtable = unsafe {
            let vtable = (self.address + Class::VTABLE_OFFSET) as *mut u32;
            (self.address as *mut Class).write(self.class);
            std::slice::from_raw_parts_mut(vtable, class.vtable_length as usize)
        };
        let inherited = class.superclass.map_or(&[][..], Class::vtable);
        vtable[..inherited.len()].copy_from_slice(inherited);
        entries.iter().for_each(|&(slot, method)| vtable[slot as usize] = class.methods.all()[method].id());
        class.owner.classes.lock().push(class);
        keys::register(class);
        class
    }
}

/// A mirror that stands for no class yet. There is none to be had until `java.lang.Class` is loaded.
pub fn allocate(t: &mut Thread, size: u32, static_references: u32) -> Result<Option<Handle>> {
    let Some(class) = known::ESSENTIALS.get().map(|classes| classes.class).or_else(|| known::loaded_class(CLASS))
    else {
        return Ok(None);
    };
    assert!(class.instance_size <= MIRROR_STATICS, "java.lang.Class has outgrown its part of a mirror");
    heap::ensure_roots(t)?;
    let mirror = heap::allocate(t, class, size as usize)?;
    t.obj(mirror).set(MIRROR_SIZE, size);
    t.obj(mirror).set(MIRROR_STATIC_REFERENCES, static_references);
    Ok(Some(mirror))
}

pub fn attach(t: &Thread, class: &'static Class, mirror: Option<Handle>) {
    let Some(mirror) = t.get(mirror) else { return };
    mirror.set(MIRROR_CLASS, class.id());
    mirror.set_ref(field!(CLASS, "classLoader"), class.loader.object.and_then(|root| t.root(root)));
    if known::jdk() > 8 {
        mirror.set_ref(field!(CLASS, "module"), t.root(class.module.object));
        mirror.set_ref(field!(CLASS, "componentType"), class.component.map(|component| t.mirror_obj(component)));
    }
    if known::jdk() >= 25 {
        mirror.set(field!(CLASS, "modifiers"), modifiers(class));
        mirror.set(field!(CLASS, "primitive"), u8::from(class.is_primitive()));
    }
    class.mirror.set(Some(mirror));
}

/// Gives mirrors to the classes that were loaded before `java.lang.Class`.
pub fn attach_to_earliest(t: &mut Thread) -> Result<()> {
    for class in Owner::all_classes().into_iter().filter(|class| class.mirror.is_null()) {
        let mirror = allocate(t, class.mirror_size, class.static_references)?;
        attach(t, class, mirror);
    }
    Ok(())
}

/// `Class.getModifiers`.
pub fn modifiers(class: &Class) -> u16 {
    const VISIBILITY: u16 = access::PUBLIC | access::PRIVATE | access::PROTECTED;
    if class.is_array() {
        return modifiers(class.element_class()) & VISIBILITY | access::ABSTRACT | access::FINAL;
    }
    let as_inner = class.file().and_then(|file| {
        file.inner_classes().into_iter().find(|entry| file.pool.class_name(entry.inner) == Some(file.name))
    });
    as_inner.map_or(class.access, |entry| entry.access) & !access::SUPER & 0x7fff
}
