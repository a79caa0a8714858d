//! The references between objects, as JVMTI's heap functions describe them.

use super::ids::{self, MethodId};
use crate::classfile::{BasicType, CpIndex};
use crate::library;
use crate::model::{Class, ClassState, Field, Obj, Shape};
use crate::thread::{Thread, World};
use crate::tooling::roots::{self, Holder};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A `jvmtiHeapReferenceKind`, with what its `jvmtiHeapReferenceInfo` says.
#[derive(Clone, Copy)]
pub enum Link<'t> {
    Class,
    Field(i32),
    Element(i32),
    ClassLoader,
    Signers,
    ProtectionDomain,
    Interface,
    StaticField(i32),
    ConstantPool(i32),
    Superclass,
    JniGlobal,
    SystemClass,
    StackLocal { place: OnStack<'t>, slot: i32 },
    JniLocal(OnStack<'t>),
    Thread,
    Other,
}

#[derive(Clone, Copy)]
pub struct OnStack<'t> {
    pub thread: Obj<'t>,
    pub depth: i32,
    pub method: MethodId,
    pub location: i64,
}

impl Link<'_> {
    pub fn kind(self) -> i32 {
        match self {
            Link::Class => 1,
            Link::Field(_) => 2,
            Link::Element(_) => 3,
            Link::ClassLoader => 4,
            Link::Signers => 5,
            Link::ProtectionDomain => 6,
            Link::Interface => 7,
            Link::StaticField(_) => 8,
            Link::ConstantPool(_) => 9,
            Link::Superclass => 10,
            Link::JniGlobal => 21,
            Link::SystemClass => 22,
            Link::StackLocal { .. } => 24,
            Link::JniLocal(_) => 25,
            Link::Thread => 26,
            Link::Other => 27,
        }
    }

    pub fn index(self) -> Option<i32> {
        let (Link::Field(index) | Link::Element(index) | Link::StaticField(index) | Link::ConstantPool(index)) = self
        else {
            return None;
        };
        Some(index)
    }
}

pub type Links<'t> = Vec<(Link<'t>, Obj<'t>)>;

pub fn roots<'t>(world: &World<'t, '_>) -> Links<'t> {
    let on_stack = |roots::OnStack { thread, depth, frame }| OnStack {
        thread,
        depth: depth as i32,
        method: frame.map(MethodId::of_frame).unwrap_or_default(),
        location: frame.map_or(-1, ids::location),
    };
    let link = |holder| match holder {
        Holder::JniGlobal => Link::JniGlobal,
        Holder::SystemClass => Link::SystemClass,
        Holder::Other => Link::Other,
        Holder::Thread(_) => Link::Thread,
        Holder::Frame { place, slot } => {
            Link::StackLocal { place: on_stack(place), slot: slot.map_or(-1, |it| it as i32) }
        }
        Holder::BesideFrames(place) => Link::JniLocal(OnStack { location: -1, ..on_stack(place) }),
    };
    roots::all(world).into_iter().map(|(holder, object)| (link(holder), object)).collect()
}

/// The fields of classes, with the indexes that the specification gives them.
#[derive(Default)]
pub struct FieldIndexes(FxHashMap<&'static Class, Rc<[(i32, &'static Field)]>>);

impl FieldIndexes {
    /// Those of all its interfaces are counted first. A field that the VM has added has the index -1.
    fn of_class(&mut self, class: &'static Class) -> Rc<[(i32, &'static Field)]> {
        let make = || {
            let mut next: i32 =
                class.superinterfaces().filter(|&it| it != class).map(|it| it.fields.len() as i32).sum();
            let mut lineage: Vec<&Class> = class.ancestry().collect();
            lineage.reverse();
            let number = |field: &'static Field| {
                next += i32::from(!field.injected);
                (if field.injected { -1 } else { next - 1 }, field)
            };
            lineage.into_iter().flat_map(|class| &class.fields).map(number).collect()
        };
        Rc::clone(self.0.entry(class).or_insert_with(make))
    }

    /// The fields of an object, or the static ones of the class that it stands for.
    pub fn held_by(&mut self, object: Obj) -> impl Iterator<Item = (i32, &'static Field)> + use<> {
        let mirrored = object.as_mirror();
        let fields = self.of_class(mirrored.unwrap_or(object.class()));
        let is_held = move |&(_, field): &(i32, &Field)| match mirrored {
            Some(class) => field.is_static() && field.class == class,
            None => !field.is_static(),
        };
        (0..fields.len()).map(move |index| fields[index]).filter(is_held)
    }

    pub fn links_from<'t>(&mut self, t: &'t Thread, object: Obj<'t>) -> Links<'t> {
        let mut links = Vec::new();
        let mut add = |link: Link<'t>, target: Option<Obj<'t>>| links.extend(target.map(|target| (link, target)));
        match object.as_mirror() {
            Some(class) => add_metadata(t, object, class, &mut add),
            None => add(Link::Class, t.root(object.class().mirror)),
        }
        if object.class().shape == Shape::ReferenceArray {
            (0..object.length()).for_each(|index| add(Link::Element(index as i32), object.element(index)));
        }
        for (index, field) in self.held_by(object).filter(|(_, field)| field.ty == BasicType::Reference) {
            add(
                if field.is_static() { Link::StaticField(index) } else { Link::Field(index) },
                object.field(field).reference(),
            );
        }
        links
    }
}

fn add_metadata<'t>(
    t: &'t Thread,
    mirror: Obj<'t>,
    class: &'static Class,
    add: &mut impl FnMut(Link<'t>, Option<Obj<'t>>),
) {
    if class.definition.is_none() || class.state() == ClassState::Loaded {
        return;
    }
    let superclass = class.superclass.filter(|superclass| superclass.superclass.is_some());
    add(Link::Superclass, superclass.and_then(|superclass| t.root(superclass.mirror)));
    add(Link::ClassLoader, mirror.get_ref(&library::class::CLASS_LOADER));
    add(Link::ProtectionDomain, mirror.get_ref(&library::class::PROTECTION_DOMAIN));
    add(Link::Signers, mirror.get_ref(&library::class::SIGNERS));
    class.interfaces.iter().for_each(|interface| add(Link::Interface, t.root(interface.mirror)));
    let definition = class.first_definition().latest();
    for index in (1..definition.file.pool.len() as u16).map(CpIndex) {
        let root = definition.resolved.class(index).map(|class| class.mirror).or(definition.resolved.object(index));
        add(Link::ConstantPool(index.0.into()), root.and_then(|root| t.root(root)));
    }
}
