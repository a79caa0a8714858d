//! Queries about what instructions are linked to, and about the class hierarchy. None loads or resolves anything.

use super::constants::Known;
use super::handles::{Body, Class, Field, Method, Position};
use super::premises::{Origin, Premise, Recorder};
use super::queries::Vm;
use rjit_runtime::classfile::{BasicType, CpIndex, descriptor};
use rjit_runtime::library::{KnownClass, KnownField, Reference, jdk};
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::lookup;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

pub use rjit_runtime::model::body::Dispatch;

pub struct LinkedCall {
    pub dispatch: Dispatch,
    pub method: Method,
    /// A type that the receiver must be checked against.
    pub interface: Option<Class>,
    /// One more argument.
    pub appendix: Option<Known>,
    /// As the site declares it, since the method may be signature polymorphic.
    pub result: BasicType,
}

/// A class that a call has seen, and the method that it selects.
#[derive(Clone, Copy)]
pub struct Receiver {
    pub class: Class,
    pub target: Method,
    pub count: u32,
}

impl Vm<'_> {
    /// The class that an allocation makes, or that a cast names.
    pub fn linked_class(&mut self, Position { body, pc }: Position) -> Option<Class> {
        let class = body.0.class(pc)?;
        self.record.note(|names| Premise::LinkedClass(names.body(body.0), pc, names.class(class)));
        Some(self.hold(class))
    }

    pub fn linked_field(&mut self, Position { body, pc }: Position, index: CpIndex) -> Option<Field> {
        let field = body.0.field(pc, index)?;
        self.record.linked_field(body.0, pc, index.0, field);
        self.hold(field.class);
        Some(Field(field))
    }

    pub fn linked_call(&mut self, Position { body, pc }: Position) -> Option<LinkedCall> {
        let site = body.0.call_site(pc);
        let linkage = site.linkage()?;
        self.record.linked_call(body.0, pc, linkage);
        let result = match body.0.definition.file.pool.member(site.index) {
            Some(member) => BasicType::from_descriptor(descriptor::result(member.descriptor)[0]),
            None => linkage.method.result,
        };
        let origin = |names: &mut Recorder| Origin::Appendix(names.body(body.0), pc);
        let appendix =
            linkage.appendix.map(|root| Known::Object(self.constant(self.t.nullable(self.t.root(root)), origin)));
        Some(LinkedCall {
            dispatch: linkage.dispatch,
            method: self.hold_method(linkage.method),
            interface: linkage.interface.map(|interface| self.hold(interface)),
            appendix,
            result,
        })
    }

    /// The class that a handler catches, once it is resolved.
    pub fn caught_class(&mut self, body: Body, index: CpIndex) -> Option<Class> {
        let class = body.0.definition.resolved.class(index)?;
        self.record.note(|names| Premise::Catches(names.body(body.0), index.0, names.class(class)));
        Some(self.hold(class))
    }

    /// The loaded class that a descriptor of `from` names.
    pub fn declared_class(&mut self, from: Class, descriptor: &[u8]) -> Option<Class> {
        let class = lookup::descriptor(from.0.loader, descriptor).filter(|class| !class.is_primitive())?;
        // An interface proves nothing about a value, so no code can rely on which one it is.
        let element = class.element_class();
        if element != from.0 && !element.is_primitive() && !element.is_interface() {
            self.record.note(|names| Premise::Sees(names.class(from.0), names.class(element)));
        }
        Some(self.hold(class))
    }

    /// As `declared_class`, for a guess that the code checks.
    pub fn likely_class(&self, from: Class, descriptor: &[u8]) -> Option<Class> {
        lookup::descriptor(from.0.loader, descriptor).map(|class| self.hold(class))
    }

    /// The class of arrays of this one, if it exists. In any run it can only be that.
    pub fn array_class(&self, component: Class) -> Option<Class> {
        component.0.existing_array_class().map(Class)
    }

    /// The field, if its class is loaded and has it with the type that the table says. The JDK is part of the cache's key.
    pub fn library_field(&self, known: &KnownField<Reference>) -> Option<Field> {
        let entry = known.entry();
        let field = entry.class.loaded()?.fields.iter().find(|field| field.is(entry))?;
        (field.descriptor == entry.descriptor_in(jdk())?.as_bytes()).then_some(Field(field))
    }

    /// The class of an exception that the VM throws, if no agent could see the making of one.
    pub fn plain_exception(&mut self, known: &KnownClass) -> Option<Class> {
        let class = known.loaded().filter(|_| self.dependencies.regime.is_empty())?;
        self.record.note(|_| Premise::NoAgent);
        Some(Class(class))
    }

    /// Whether a native method has its C function.
    pub fn is_bound(&mut self, method: Method) -> bool {
        let is_bound = method.0.native_code.load(Acquire) != 0;
        if is_bound {
            self.record.note(|names| Premise::Bound(names.method(method.0)));
        }
        is_bound
    }

    /// The one method that the loaded subclasses of `class` select for `method`.
    pub fn only_target(&mut self, class: Class, method: Method) -> Option<Method> {
        let inherited = class.select(method).filter(|_| method.is_in_vtable());
        let (target, assumption) = match inherited {
            Some(target) if target.is_statically_bound() => return Some(target),
            Some(target) if !target.0.overridden.load(Relaxed) => (target, Assumption::NoOverride(target.0)),
            _ => {
                let concrete = class.0.sole_concrete_subtype()?;
                self.keep(concrete);
                (Class(concrete).select(method)?, Assumption::SoleConcrete { of: class.0, concrete })
            }
        };
        self.keep(class.0);
        self.assume(assumption);
        Some(target)
    }

    /// The receivers that a call of `method` has seen, commonest first, and the number of calls on others.
    pub fn seen_receivers(&self, Position { body, pc }: Position, method: Method) -> (Vec<Receiver>, u32) {
        let site = body.0.call_site(pc);
        let mut seen = Vec::new();
        // The site of a method handle's `linkToVirtual` has no profile of the member.
        if site.method.load(Relaxed) == method.0.id() {
            for (class, target, count) in site.seen_receivers().filter(|&(.., count)| count > 0) {
                seen.push(Receiver { class: self.hold(class), target: Method(target), count });
            }
        }
        seen.sort_by_key(|receiver| std::cmp::Reverse(receiver.count));
        (seen, site.count.load(Relaxed))
    }

    /// The only class that a cast has seen.
    pub fn seen_in_cast(&self, Position { body, pc }: Position) -> Option<Class> {
        let (class, saw_others) = body.0.cast_profile(pc)?;
        (!saw_others).then(|| self.hold(class))
    }
}
