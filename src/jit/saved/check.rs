//! Checking saved premises against this run. Nothing here loads or initialises. Safepoints pass while
//! the methods are translated, but none from the first premise on.

use crate::jit::vm::premises::{BodyRef, ClassRef, MemberRef, ObjectRef, Origin, Premise, Premises, first_method};
use cranelift_entity::EntityRef;
use rjit_runtime::classes::resolve::foresee;
use rjit_runtime::classfile::{BasicType, CpIndex};
use rjit_runtime::code::Pc;
use rjit_runtime::interpreter;
use rjit_runtime::invoke::member_names;
use rjit_runtime::library;
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::{Body, Class, ClassState, Method, Obj, Offset, Regime, Root, Variable, keys};
use rjit_runtime::thread::{Handle, Ref, Thread};
use std::sync::atomic::Ordering::Acquire;

/// What the premises' names stand for in this run.
#[derive(Default)]
pub struct Bindings<'s> {
    pub classes: Vec<&'static Class>,
    pub bodies: Vec<&'static Body>,
    pub objects: Vec<(Root, Handle<'s>)>,
    pub assumptions: Vec<Assumption>,
    pub regime: Regime,
}

/// Gives none unless every premise holds now. It may link sites that the interpreter has not reached yet.
pub fn check<'s>(t: &mut Thread<'s>, premises: &Premises) -> Option<Bindings<'s>> {
    let classes = premises.classes.iter().map(|&key| keys::find(key)).collect::<Option<_>>()?;
    let mut bindings = Bindings { classes, regime: Regime::current(), ..Bindings::default() };
    for class in bindings.classes.iter().filter(|class| !class.owner.permanent) {
        t.keep_loaded(class);
    }
    for &(method, _) in &premises.bodies {
        t.poll_if_requested();
        let method = Some(bindings.method(method)).filter(|method| method.class.state() != ClassState::Loaded)?;
        match interpreter::prepare(t, method) {
            Ok(body) if body.definition.version() > 0 => return None,
            Ok(body) => bindings.bodies.push(body),
            Err(throw) => {
                t.discard(throw);
                return None;
            }
        }
    }
    if bindings.regime.contains(Regime::REDEFINITION) {
        bindings.assumptions.extend(bindings.bodies.iter().map(|&body| Assumption::Current(body)));
    }
    for &premise in &premises.all {
        bindings.establish(t, premise)?;
    }
    Some(bindings)
}

impl<'s> Bindings<'s> {
    fn class(&self, class: ClassRef) -> &'static Class {
        self.classes[class.index()]
    }

    fn method(&self, MemberRef { class, index }: MemberRef) -> &'static Method {
        &self.class(class).methods.all()[usize::from(index)]
    }

    fn linked(&self, t: &mut Thread, body: BodyRef, pc: Pc) -> Option<&'static Body> {
        let body = self.bodies[body.index()];
        let is_linked = interpreter::link_ahead(t, body, pc);
        is_linked.then_some(body)
    }

    fn bound(&self, object: ObjectRef) -> Option<(Root, Handle<'s>)> {
        self.objects.iter().copied().rfind(|(root, _)| ObjectRef::of(*root) == object)
    }

    fn object<'t>(&self, t: &'t Thread, object: ObjectRef) -> Option<Obj<'t>> {
        Some(t.obj(self.bound(object)?.1))
    }

    /// An earlier premise has fixed the object's class, but perhaps not an array's length.
    fn variable<'t>(&self, t: &'t Thread, object: ObjectRef, offset: Offset, ty: BasicType) -> Option<Variable<'t>> {
        let holder = self.object(t, object).filter(|object| (offset.0 as usize) < object.size())?;
        // SAFETY: the compiler read such a value there, in an object of this class.
        Some(unsafe { holder.variable_at(offset, ty) })
    }

    /// Gives none unless the origin exists in this run, and holds what the name stands for.
    fn find(&mut self, t: &mut Thread<'s>, origin: Origin, name: ObjectRef) -> Option<()> {
        let object = match origin {
            Origin::Mirror(class) => t.root(self.class(class).mirror),
            Origin::Ldc(body, pc) => {
                let root = self.linked(t, body, pc)?.constant(pc)?;
                t.root(root)
            }
            Origin::Appendix(body, pc) => {
                let root = self.linked(t, body, pc)?.call_site(pc).linkage()?.appendix?;
                t.root(root)
            }
            Origin::Slot(holder, offset) => self.variable(t, holder, offset, BasicType::Reference)?.reference(),
        };
        let is_bound = self.bind(t, name, t.nullable(object));
        is_bound.then_some(())
    }

    fn bind(&mut self, t: &Thread<'s>, name: ObjectRef, found: Ref<'s>) -> bool {
        let Some(found) = found else { return name == ObjectRef::NULL };
        if let Some((_, known)) = self.bound(name) {
            return t.obj(known) == t.obj(found);
        }
        let is_new = self.objects.iter().all(|&(_, other)| t.obj(other) != t.obj(found));
        let Some(root) = name.root() else { return false };
        self.objects.push((root, found));
        is_new
    }

    fn assume(&mut self, assumption: Assumption) -> bool {
        self.assumptions.push(assumption);
        // A call site's roots are not filled yet. Installing checks every assumption again.
        matches!(assumption, Assumption::CallSiteTarget { .. }) || assumption.holds()
    }

    /// Gives none unless the premise holds. It binds the object or takes on the assumption that the premise names.
    fn establish(&mut self, t: &mut Thread<'s>, premise: Premise) -> Option<()> {
        let holds = match premise {
            Premise::Initialised(class) => self.class(class).is_initialised(),
            Premise::NotInitialised(class) => !self.class(class).is_initialised(),
            Premise::Sees(from, class) => {
                let class = self.class(class);
                // No loader can give another class for a name in `java`, but this one may have lost a race to be
                // defined.
                let loader =
                    if library::is_reserved_name(&class.name) { class.loader } else { self.class(from).loader };
                loader.find_loaded(&class.name)? == class
            }
            Premise::Catches(body, index, class) => {
                foresee::class(t, self.bodies[body.index()].definition, CpIndex(index))? == self.class(class)
            }
            Premise::LinkedClass(body, pc, class) => self.linked(t, body, pc)?.class(pc)? == self.class(class),
            Premise::LinkedField { body, pc, index, field: MemberRef { class, index: position } } => {
                let field = self.linked(t, body, pc)?.field(pc, CpIndex(index))?;
                field.class == self.class(class) && field.index == position
            }
            Premise::LinkedCall { body, pc, dispatch, method, interface, has_appendix } => {
                let linkage = self.linked(t, body, pc)?.call_site(pc).linkage()?;
                (linkage.dispatch as u8, linkage.method, linkage.interface, linkage.appendix.is_some())
                    == (dispatch, self.method(method), interface.map(|class| self.class(class)), has_appendix)
            }
            Premise::Found(origin, name) => return self.find(t, origin, name),
            Premise::Instance(object, class, mirrored) => {
                let object = self.object(t, object)?;
                object.class() == self.class(class)
                    && mirrored.is_none_or(|class| object.mirrored() == self.class(class))
            }
            Premise::Length(array, length) => self.object(t, array)?.length() == length as usize,
            Premise::Number(object, offset, ty, bits) => self.variable(t, object, offset, ty)?.bits() == bits,
            Premise::BasicTarget(handle, method) => {
                member_names::basic_target(self.object(t, handle)?)? == self.method(method)
            }
            Premise::MemberTarget(member, method) => {
                member_names::target(self.object(t, member)?)? == self.method(method)
            }
            Premise::Bound(method) => self.method(method).native_code.load(Acquire) != 0,
            Premise::NoOverride(method) => self.assume(Assumption::NoOverride(self.method(method))),
            Premise::Unaltered(method) if self.regime.contains(Regime::REDEFINITION) => {
                self.assume(Assumption::Unaltered(self.method(method)))
            }
            Premise::Unaltered(_) => true,
            Premise::NoAgent => self.regime.is_empty(),
            Premise::Unexposed(MemberRef { class, index }) => {
                self.assume(Assumption::Unexposed(&self.class(class).fields[usize::from(index)]))
            }
            Premise::SoleConcrete { of, concrete } => {
                self.assume(Assumption::SoleConcrete { of: self.class(of), concrete: self.class(concrete) })
            }
            Premise::CallSiteTarget { site, target } => {
                let (site, object) = self.bound(site)?;
                let (target, _) = self.bound(target)?;
                self.assume(Assumption::CallSiteTarget { hash: t.obj(object).hash_for_vm(), site, target })
            }
            Premise::Placed { class, id, first_method: first } => {
                (self.class(class).id(), first_method(self.class(class))) == (id, first)
            }
        };
        holds.then_some(())
    }
}
