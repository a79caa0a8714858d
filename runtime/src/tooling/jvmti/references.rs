//! The references between objects, as JVMTI's heap functions describe them.

use super::ids::{self, MethodId};
use crate::classfile::{BasicType, CpIndex};
use crate::heap;
use crate::library;
use crate::model::body::FrameHeader;
use crate::model::{Class, ClassState, Field, Global, Obj, Root, Shape, Strength};
use crate::thread::frames::{Frame, PhysicalFrame};
use crate::thread::{RootVisitor, Stack, Thread, World};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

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

/// Each reference with the address of the word that holds it.
#[derive(Default)]
struct Words(Vec<(usize, usize)>);

impl RootVisitor for Words {
    fn reference(&mut self, word: &mut usize) {
        self.0.push((*word, std::ptr::from_mut(word) as usize));
    }
}

fn object_at<'t>(_: &World<'t, '_>, address: usize) -> Option<Obj<'t>> {
    // SAFETY: the callers pass what a root holds, and the world is stopped.
    unsafe { Obj::from_address(address) }
}

pub fn roots<'t>(world: &World<'t, '_>) -> Links<'t> {
    let t = world.current;
    let mut links = Vec::new();
    let mut words = Vec::new();
    Global::visit_part(0..usize::MAX, |word, strength| words.push((word, strength)));
    Root::visit_part(0..usize::MAX, |word, strength| words.push((word, strength)));
    for (word, _) in words.into_iter().filter(|&(_, strength)| strength == Strength::Strong) {
        let Some(object) = object_at(world, word.load(Relaxed)) else { continue };
        let link = match object.as_mirror() {
            _ if Global::strength_at(word.as_ptr() as usize).is_some() => Link::JniGlobal,
            Some(class) if class.loader.is_bootstrap() => Link::SystemClass,
            _ => Link::Other,
        };
        links.push((link, object));
    }
    for &stack in world.stacks {
        if let Some(thread) = t.carrier_of(&stack) {
            links.push((Link::Thread, thread));
            add_stack(world, stack, thread, &mut links);
        }
    }
    links
}

fn add_stack<'t>(world: &World<'t, '_>, stack: Stack<'t>, thread: Obj<'t>, links: &mut Links<'t>) {
    let mut words = Words::default();
    stack.visit_roots_beside_frames(&mut words);
    let method = stack.frames().next().map(MethodId::of_frame).unwrap_or_default();
    let link = Link::JniLocal(OnStack { thread, depth: 0, method, location: -1 });
    links.extend(words.0.into_iter().filter_map(|(address, _)| Some((link, object_at(world, address)?))));
    let mut depth = 0;
    for physical in stack.physical_frames() {
        let (frame, count, locals) = describe(&physical);
        let mut words = Words::default();
        // SAFETY: the walker has just found it.
        unsafe { physical.visit_roots(&mut words) };
        let method = frame.map(MethodId::of_frame).unwrap_or_default();
        let place = OnStack { thread, depth, method, location: frame.map_or(-1, ids::location) };
        for (address, word) in words.0 {
            let slot = locals.iter().position(|&local| local == Some(word)).map_or(-1, |slot| slot as i32);
            links.extend(object_at(world, address).map(|object| (Link::StackLocal { place, slot }, object)));
        }
        depth += count as i32;
    }
}

/// Its innermost method, how many it has, and the addresses of the local variables of an interpreted one.
fn describe(physical: &PhysicalFrame) -> (Option<Frame>, usize, Vec<Option<usize>>) {
    match *physical {
        PhysicalFrame::Interpreted { body, registers } => {
            // SAFETY: the frame is live.
            let (pc, _) = unsafe { &*FrameHeader::of(registers) }.position(body);
            let locals = body.code().locals.into_iter();
            let locals = locals.map(|local| Some(registers.wrapping_add(local?.index()) as usize)).collect();
            (Some(Frame::at(body, pc)), 1, locals)
        }
        PhysicalFrame::Native { method, .. } => (Some(Frame::native(method)), 1, Vec::new()),
        PhysicalFrame::Compiled(ref frame) => {
            let scopes = || frame.code.scopes_at(frame.code.safepoint(frame.return_address));
            (scopes().next().map(|scope| Frame::at(scope.body, scope.pc)), scopes().count(), Vec::new())
        }
    }
}

/// Every object that any root leads to, however weakly.
pub fn all_objects<'t>(world: &World<'t, '_>) -> Vec<Obj<'t>> {
    let mut words = Words::default();
    world.stacks.iter().for_each(|stack| stack.visit_roots(&mut words));
    let mut addresses: Vec<usize> = words.0.into_iter().map(|(address, _)| address).collect();
    Global::visit_part(0..usize::MAX, |word, _| addresses.push(word.load(Relaxed)));
    Root::visit_part(0..usize::MAX, |word, _| addresses.push(word.load(Relaxed)));
    let mut seen = FxHashSet::default();
    let mut is_new = |object: &Obj| seen.insert(object.address());
    let mut all: Vec<Obj> = addresses.into_iter().filter_map(|it| object_at(world, it)).filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(&object) = all.get(next) {
        heap::for_each_slot(object, |slot| all.extend(slot.load().filter(&mut is_new)));
        if object.class().shape.is_reference_object() {
            all.extend(object.get_ref(&library::reference::REFERENT).filter(&mut is_new));
        }
        next += 1;
    }
    all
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
