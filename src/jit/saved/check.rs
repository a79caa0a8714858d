//! Checking saved conditions against this run. Nothing here loads, initialises or reaches a safepoint.

use crate::jit::vm::conditions::{BodyRef, Conditions, Fact, MemberRef, ObjectRef, Origin, first_method};
use rjit_runtime::classfile::CpIndex;
use rjit_runtime::code::Pc;
use rjit_runtime::interpreter;
use rjit_runtime::lifecycle::{foresee, method_handles};
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::{Body, Class, ClassState, Method, Obj, Offset, Root, keys};
use rjit_runtime::thread::{Handle, Thread};
use std::sync::atomic::Ordering::Acquire;

/// What the conditions' names stand for in this run.
#[derive(Default)]
pub struct Bindings {
    pub classes: Vec<&'static Class>,
    pub bodies: Vec<&'static Body>,
    pub objects: Vec<(Root, Handle)>,
    pub assumptions: Vec<Assumption>,
}

/// Gives none unless every fact holds now. It may link sites that the interpreter has not reached yet.
pub fn check(t: &mut Thread, conditions: &Conditions) -> Option<Bindings> {
    let classes = conditions.classes.iter().map(|&key| keys::find(key)).collect::<Option<_>>()?;
    let mut bindings = Bindings { classes, ..Bindings::default() };
    for &(method, _) in &conditions.bodies {
        let method = Some(bindings.method(method)).filter(|method| method.class.state() != ClassState::Loaded)?;
        bindings.bodies.push(interpreter::prepare(t, method).map_err(|throw| t.discard(throw)).ok()?);
    }
    conditions.facts.iter().all(|&fact| bindings.holds(t, fact) == Some(true)).then_some(bindings)
}

impl Bindings {
    fn class(&self, class: u32) -> &'static Class {
        self.classes[class as usize]
    }

    fn method(&self, (class, index): MemberRef) -> &'static Method {
        &self.class(class).methods.all()[usize::from(index)]
    }

    fn linked(&self, t: &mut Thread, body: BodyRef, pc: Pc) -> Option<&'static Body> {
        Some(self.bodies[body as usize]).filter(|body| interpreter::link_ahead(t, body, pc))
    }

    fn bound(&self, object: ObjectRef) -> Option<(Root, Handle)> {
        self.objects.iter().copied().rfind(|(root, _)| root.address() == object as usize)
    }

    fn object<'t>(&self, t: &'t Thread, object: ObjectRef) -> Option<Obj<'t>> {
        Some(t.obj(self.bound(object)?.1))
    }

    /// An earlier fact has fixed the object's class, but perhaps not an array's length.
    fn holder<'t>(&self, t: &'t Thread, object: ObjectRef, offset: Offset) -> Option<Obj<'t>> {
        self.object(t, object).filter(|object| (offset.0 as usize) < object.size())
    }

    /// The inner option is none for null.
    fn find(&self, t: &mut Thread, origin: Origin) -> Option<Option<Handle>> {
        let root = match origin {
            Origin::Mirror(class) => self.class(class).mirror,
            Origin::Ldc(body, pc) => self.linked(t, body, pc)?.constant(pc)?,
            Origin::Appendix(body, pc) => self.linked(t, body, pc)?.call_site(pc).linkage()?.appendix?,
            Origin::Slot(holder, offset) => return Some(t.nullable(self.holder(t, holder, offset)?.get_ref(offset))),
        };
        Some(t.nullable(t.root(root)))
    }

    fn bind(&mut self, t: &Thread, name: ObjectRef, found: Option<Handle>) -> Option<bool> {
        let Some(found) = found else { return Some(name == 0) };
        if let Some((_, known)) = self.bound(name) {
            return Some(t.obj(known) == t.obj(found));
        }
        let is_new = self.objects.iter().all(|&(_, other)| t.obj(other) != t.obj(found));
        self.objects.push((Root::from_address(name as usize)?, found));
        Some(is_new)
    }

    fn assume(&mut self, assumption: Assumption) -> bool {
        self.assumptions.push(assumption);
        // A call site's roots are not filled yet. Installing checks every assumption again.
        matches!(assumption, Assumption::CallSiteTarget { .. }) || assumption.holds()
    }

    fn holds(&mut self, t: &mut Thread, fact: Fact) -> Option<bool> {
        Some(match fact {
            Fact::Initialised(class, answer) => self.class(class).is_initialised() == answer,
            Fact::Sees(from, class) => {
                let class = self.class(class);
                // No loader can give another class for a name in `java`, but this one may have lost a race to be defined.
                let loader = if class.name.starts_with(b"java/") { class.loader } else { self.class(from).loader };
                loader.find_loaded(&class.name)? == class
            }
            Fact::Catches(body, index, class) => {
                foresee::class(t, self.bodies[body as usize].definition, CpIndex(index))? == self.class(class)
            }
            Fact::LinkedClass(body, pc, class) => self.linked(t, body, pc)?.class(pc)? == self.class(class),
            Fact::LinkedField { body, pc, index, field: (class, position) } => {
                let field = self.linked(t, body, pc)?.field(pc, CpIndex(index))?;
                field.class == self.class(class) && field.index == position
            }
            Fact::LinkedCall { body, pc, dispatch, method, interface, appendix } => {
                let linkage = self.linked(t, body, pc)?.call_site(pc).linkage()?;
                (linkage.dispatch as u8, linkage.method, linkage.interface, linkage.appendix.is_some())
                    == (dispatch, self.method(method), interface.map(|class| self.class(class)), appendix)
            }
            Fact::Found(origin, name) => {
                let found = self.find(t, origin)?;
                self.bind(t, name, found)?
            }
            Fact::Instance(object, class, mirrored) => {
                let object = self.object(t, object)?;
                object.class() == self.class(class)
                    && mirrored.is_none_or(|class| object.mirrored() == self.class(class))
            }
            Fact::Length(array, length) => self.object(t, array)?.length() == length as usize,
            Fact::Number(object, offset, ty, bits) => self.holder(t, object, offset)?.get_bits(offset, ty) == bits,
            Fact::BasicTarget(handle, method) => {
                method_handles::basic_target(self.object(t, handle)?)? == self.method(method)
            }
            Fact::MemberTarget(member, method) => {
                method_handles::target(self.object(t, member)?)? == self.method(method)
            }
            Fact::Bound(method) => self.method(method).native_code.load(Acquire) != 0,
            Fact::NoOverride(method) => self.assume(Assumption::NoOverride(self.method(method))),
            Fact::Unexposed((class, index)) => {
                self.assume(Assumption::Unexposed(&self.class(class).fields[usize::from(index)]))
            }
            Fact::SoleConcrete { of, concrete } => {
                self.assume(Assumption::SoleConcrete { of: self.class(of), concrete: self.class(concrete) })
            }
            Fact::CallSiteTarget { site, target } => {
                let ((site, object), (target, _)) = (self.bound(site)?, self.bound(target)?);
                self.assume(Assumption::CallSiteTarget { hash: t.obj(object).hash_for_vm(), site, target })
            }
            Fact::Placed { class, id, first_method: first } => {
                (self.class(class).id(), first_method(self.class(class))) == (id, first)
            }
        })
    }
}
