//! All that one compilation took from the running VM, in terms that a later run can check.
//!
//! Whatever follows from the keys of classes needs no record: layouts, subtypes, method selection and register code.
//! The queries of `Vm` note all else: what a site is linked to, whether a class is initialised, how each constant
//! object was reached, and each number that was read from one. Profiles only steer guesses, which the code checks
//! itself.

use cranelift_entity::entity_impl;
use rjit_runtime::cache::{Entry, Key};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::Pc;
use rjit_runtime::library;
use rjit_runtime::model::body::Linkage;
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::{Body, Class, Field, Method, Obj, Offset, Root, Shape, known};
use rjit_runtime::upcalls::boxing;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// An index into `Premises::classes`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClassRef(u32);
entity_impl!(ClassRef);

/// An index into `Premises::bodies`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BodyRef(u32);
entity_impl!(BodyRef);

/// The address of the root that holds a constant, or 0 for null.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectRef(u32);

impl ObjectRef {
    pub const NULL: ObjectRef = ObjectRef(0);

    pub fn of(root: Root) -> ObjectRef {
        ObjectRef(root.address() as u32)
    }

    pub fn root(self) -> Option<Root> {
        Root::from_address(self.0 as usize)
    }
}

/// A class, and a position among its methods or its fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MemberRef {
    pub class: ClassRef,
    pub index: u16,
}

/// Where the compiler found an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    Mirror(ClassRef),
    Ldc(BodyRef, Pc),
    Appendix(BodyRef, Pc),
    /// A field or an element.
    Slot(ObjectRef, Offset),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Premise {
    Initialised(ClassRef),
    NotInitialised(ClassRef),
    /// The first class's loader gives the second for its name.
    Sees(ClassRef, ClassRef),
    /// A pool entry that a handler names.
    Catches(BodyRef, u16, ClassRef),
    LinkedClass(BodyRef, Pc, ClassRef),
    LinkedField {
        body: BodyRef,
        pc: Pc,
        index: u16,
        field: MemberRef,
    },
    LinkedCall {
        body: BodyRef,
        pc: Pc,
        dispatch: u8,
        method: MemberRef,
        interface: Option<ClassRef>,
        has_appendix: bool,
    },
    /// The first premise about a root binds it. Different roots hold different objects.
    Found(Origin, ObjectRef),
    /// With the class that it stands for, if it is a mirror.
    Instance(ObjectRef, ClassRef, Option<ClassRef>),
    Length(ObjectRef, u32),
    Number(ObjectRef, Offset, BasicType, u64),
    /// The method that `invokeBasic` runs for a handle.
    BasicTarget(ObjectRef, MemberRef),
    MemberTarget(ObjectRef, MemberRef),
    /// A native method has its C function.
    Bound(MemberRef),
    NoOverride(MemberRef),
    Unaltered(MemberRef),
    NoAgent,
    Unexposed(MemberRef),
    SoleConcrete {
        of: ClassRef,
        concrete: ClassRef,
    },
    CallSiteTarget {
        site: ObjectRef,
        target: ObjectRef,
    },
    /// The machine code holds the ids of this class or its methods.
    Placed {
        class: ClassRef,
        id: u32,
        first_method: u32,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Premises {
    pub classes: Vec<Key>,
    /// The method and those inlined into it, each with the depth at which it was first met.
    pub bodies: Vec<(MemberRef, u8)>,
    /// Each may rely on those before it.
    pub all: Vec<Premise>,
}

/// Gathers the premises of one compilation.
#[derive(Default)]
pub struct Recorder {
    /// Whether the code is meant for the cache. If not, nothing is noted.
    pub is_on: bool,
    /// The code relies on something that has no name in another run, or must not be saved.
    spoilt: bool,
    premises: Premises,
    classes: FxHashMap<&'static Class, ClassRef>,
    bodies: FxHashMap<&'static Body, BodyRef>,
    seen: FxHashSet<Premise>,
}

pub fn first_method(class: &Class) -> u32 {
    class.methods.all().first().map_or(0, Method::id)
}

impl Recorder {
    pub fn new(cache: Option<&Entry>) -> Recorder {
        Recorder { is_on: cache.is_some(), ..Recorder::default() }
    }

    pub fn spoil(&mut self) {
        self.spoilt = true;
    }

    pub fn finish(self) -> Option<Premises> {
        (self.is_on && !self.spoilt).then_some(self.premises)
    }

    pub fn class(&mut self, class: &'static Class) -> ClassRef {
        self.spoilt |= class.key.is_none();
        if let Some(&known) = self.classes.get(class) {
            return known;
        }
        let name = ClassRef(self.premises.classes.len() as u32);
        self.premises.classes.push(class.key.unwrap_or_default());
        self.classes.insert(class, name);
        name
    }

    pub fn method(&mut self, method: &'static Method) -> MemberRef {
        MemberRef { class: self.class(method.class), index: method.index() }
    }

    fn field(&mut self, field: &'static Field) -> MemberRef {
        MemberRef { class: self.class(field.class), index: field.index }
    }

    /// Comes before anything else about the body.
    pub fn enter(&mut self, body: &'static Body, depth: usize) {
        if self.is_on && !self.bodies.contains_key(body) {
            self.spoilt |= body.definition.version() > 0;
            self.bodies.insert(body, BodyRef(self.premises.bodies.len() as u32));
            let method = self.method(body.method);
            self.premises.bodies.push((method, depth as u8));
        }
    }

    pub fn body(&self, body: &Body) -> BodyRef {
        self.bodies[body]
    }

    pub fn note(&mut self, premise: impl FnOnce(&mut Recorder) -> Premise) {
        if !self.is_on {
            return;
        }
        let premise = premise(self);
        if self.seen.insert(premise) {
            self.premises.all.push(premise);
        }
    }

    pub fn initialised(&mut self, class: &'static Class) -> bool {
        let answer = class.is_initialised();
        self.note(|names| {
            let class = names.class(class);
            if answer { Premise::Initialised(class) } else { Premise::NotInitialised(class) }
        });
        answer
    }

    pub fn linked_field(&mut self, body: &Body, pc: Pc, index: u16, field: &'static Field) {
        self.note(|names| Premise::LinkedField { body: names.body(body), pc, index, field: names.field(field) });
    }

    pub fn linked_call(&mut self, body: &Body, pc: Pc, linkage: Linkage) {
        self.note(|names| Premise::LinkedCall {
            body: names.body(body),
            pc,
            dispatch: linkage.dispatch as u8,
            method: names.method(linkage.method),
            interface: linkage.interface.map(|interface| names.class(interface)),
            has_appendix: linkage.appendix.is_some(),
        });
    }

    pub fn found(&mut self, origin: impl FnOnce(&mut Recorder) -> Origin, object: Option<(Obj, Root)>) {
        self.note(|names| {
            Premise::Found(origin(names), object.map_or(ObjectRef::NULL, |(_, root)| ObjectRef::of(root)))
        });
        if let Some((object, root)) = object {
            let mirrored = (object.class().shape == Shape::Mirror).then(|| object.mirrored());
            self.note(|names| {
                Premise::Instance(
                    ObjectRef::of(root),
                    names.class(object.class()),
                    mirrored.map(|class| names.class(class)),
                )
            });
        }
    }

    pub fn assumed(&mut self, assumption: Assumption) {
        match assumption {
            Assumption::NoOverride(method) => self.note(|names| Premise::NoOverride(names.method(method))),
            Assumption::SoleConcrete { of, concrete } => {
                self.note(|names| Premise::SoleConcrete { of: names.class(of), concrete: names.class(concrete) });
            }
            Assumption::CallSiteTarget { site, target, .. } => {
                self.note(|_| Premise::CallSiteTarget { site: ObjectRef::of(site), target: ObjectRef::of(target) });
            }
            Assumption::Unexposed(field) => self.note(|names| Premise::Unexposed(names.field(field))),
            Assumption::Unaltered(method) => self.note(|names| Premise::Unaltered(names.method(method))),
            // It follows from `Premises::bodies`.
            Assumption::Current(_) => {}
        }
    }

    /// Whether a number from a constant object's field, or else from an array, may become part of the code.
    ///
    /// What strings and arrays hold may be secret, and is always loaded. Other large numbers may be secret too, or
    /// differ in each run, as times and seeds do. The library's are loaded. A program's may be worth folding, as a
    /// divisor or a bound is, and then the code is not saved.
    pub fn may_fold(&mut self, field: Option<&Field>, bits: u64) -> bool {
        let Some(field) = field.filter(|_| self.is_on) else { return !self.is_on };
        let is_wide = matches!(field.ty, BasicType::Long | BasicType::Double);
        let is_small = i16::try_from(if is_wide { bits as i64 } else { (bits as i32).into() }).is_ok();
        let is_literal = field
            .member()
            .zip(field.class.file())
            .is_some_and(|(member, file)| member.constant_value(&file.pool).is_some());
        match field.class {
            class if class == known::classes().string => field.is_static() || field.is(library::string::CODER.entry()),
            // A list of boxes is as good as an array.
            class if !field.is_static() && boxing::wrapped_type(class).is_some() => field.ty == BasicType::Boolean,
            // Its salt decides the order of `Set.of`, anew in each run.
            class if class.is(&library::immutable_collections::CLASS) => false,
            _ if is_small || is_literal => true,
            class if class.loader.is_bootstrap() && field.is_static() => false,
            _ => {
                self.spoil();
                true
            }
        }
    }
}
