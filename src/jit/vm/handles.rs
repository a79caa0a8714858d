//! Classes, methods, fields and constants as the compiler holds them.
//!
//! A handle tells only what follows from class files, and so is the same in every run, or what merely steers a guess.
//! All else is a query of `Vm`. Only lowering and installing look behind a handle, with `in_vm`.

use crate::jit::commands;
use rjit_runtime::classfile::{BasicType, Bci, descriptor, mutf8};
use rjit_runtime::code::{Code, Pc};
use rjit_runtime::library::{self, Intrinsic, KnownClass};
use rjit_runtime::model::layout::ROOTS;
use rjit_runtime::model::{self, MethodFlags, Root, Shape, known, lookup};
use rjit_runtime::services::reflection;
use rjit_runtime::upcalls::boxing;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) &'static model::$name);

        impl $name {
            pub fn in_vm(self) -> &'static model::$name {
                self.0
            }
        }
    )*};
}

handles! {
    Class;
    Method;
    Field;
    /// A method's register code.
    Body;
}

impl Class {
    pub fn object() -> Class {
        Class(known::classes().object)
    }

    /// `java.lang.Class`.
    pub fn mirror() -> Class {
        Class(known::classes().class)
    }

    pub fn throwable() -> Class {
        Class(known::classes().throwable)
    }

    /// The class of arrays of a primitive type, or `Object[]`.
    pub fn array_of(element: BasicType) -> Class {
        Class(known::array_class(element))
    }

    pub fn descriptor(self) -> Vec<u8> {
        self.0.descriptor()
    }

    pub fn is_subtype_of(self, other: Class) -> bool {
        self.0.is_subtype_of(other.0)
    }

    pub fn is_interface(self) -> bool {
        self.0.is_interface()
    }

    /// Whether it is an interface, or an array of any depth of one. Verification vouches for neither.
    pub fn ends_in_interface(self) -> bool {
        self.0.element_class().is_interface()
    }

    pub fn is_final(self) -> bool {
        self.0.is_final()
    }

    pub fn is_primitive(self) -> bool {
        self.0.is_primitive()
    }

    pub fn is_array(self) -> bool {
        self.0.is_array()
    }

    pub fn component(self) -> Option<Class> {
        self.0.component.map(Class)
    }

    /// Of an array's elements. It is `Void` for another class.
    pub fn element_type(self) -> BasicType {
        self.0.component.map_or(BasicType::Void, |component| component.basic_type)
    }

    /// Whether it is this class of the library, or a subclass.
    pub fn is_a(self, known: &KnownClass) -> bool {
        self.0.is_a(known)
    }

    /// The type that it is, if it is primitive.
    pub fn basic_type(self) -> BasicType {
        self.0.basic_type
    }

    /// The fields that `Object.clone` copies, if it does no more than that.
    pub fn cloned_fields(self) -> Option<Vec<Field>> {
        let classes = std::iter::successors(Some(self.0), |class| class.superclass);
        let fields = classes.flat_map(|class| &class.fields).filter(|field| !field.is_static());
        (self.0.flags.cloneable && self.is_plain() && !self.has_finalizer()).then(|| fields.map(Field).collect())
    }

    /// Whether the collector treats its instances like any other object.
    pub fn is_plain(self) -> bool {
        self.0.shape == Shape::Plain
    }

    pub fn has_finalizer(self) -> bool {
        self.0.flags.has_finalizer
    }

    pub fn has_final_fields(self) -> bool {
        self.0.fields.iter().any(|field| field.is_final() && !field.is_static())
    }

    pub fn can_be_instantiated(self) -> bool {
        reflection::can_instantiate(self.0)
    }

    /// The primitive type that it boxes.
    pub fn wrapped_type(self) -> Option<BasicType> {
        boxing::wrapped_type(self.0)
    }

    /// The bytes of an instance, or of an array of this length.
    pub fn size(self, length: usize) -> usize {
        self.0.array_size(length)
    }

    /// The method that a call of `method` runs on an instance, unless it throws (JVMS §5.4.6).
    pub fn select(self, method: Method) -> Option<Method> {
        lookup::selected(self.0, method.0).ok().map(Method)
    }
}

impl Method {
    pub fn holder(self) -> Class {
        Class(self.0.class)
    }

    pub fn intrinsic(self) -> Option<Intrinsic> {
        self.0.intrinsic
    }

    pub fn descriptor(self) -> &'static [u8] {
        self.0.descriptor()
    }

    /// The descriptors of its parameters.
    pub fn parameters(self) -> impl Iterator<Item = &'static [u8]> {
        descriptor::parameters(self.descriptor())
    }

    pub fn result(self) -> BasicType {
        self.0.result
    }

    pub fn is_static(self) -> bool {
        self.0.is_static()
    }

    pub fn is_native(self) -> bool {
        self.0.is_native()
    }

    pub fn is_constructor(self) -> bool {
        self.0.is_constructor()
    }

    pub fn is_statically_bound(self) -> bool {
        self.0.is_statically_bound()
    }

    pub fn is_in_vtable(self) -> bool {
        self.0.vtable_index != model::Method::NO_VTABLE_INDEX
    }

    pub fn stays_interpreted(self) -> bool {
        self.0.stays_interpreted()
    }

    pub fn forbids_inlining(self) -> bool {
        use MethodFlags as Flags;
        self.0.flags().intersects(Flags::DONT_INLINE | Flags::RESERVED_STACK_ACCESS | Flags::CHANGES_CURRENT_THREAD)
            || commands::forbid_inlining(self.0)
    }

    pub fn forces_inlining(self) -> bool {
        self.0.flags().contains(MethodFlags::FORCE_INLINE) || commands::force_inlining(self.0)
    }

    /// Whether a compile command keeps it interpreted.
    pub fn is_excluded(self) -> bool {
        commands::forbid_compiling(self.0)
    }

    /// Whether it does nothing, and a compile command wants its arguments computed all the same.
    pub fn is_blackhole(self) -> bool {
        commands::make_blackhole(self.0)
    }

    pub fn is_lambda_form(self) -> bool {
        self.0.flags().contains(MethodFlags::COMPILED_LAMBDA_FORM)
    }

    pub fn changes_current_thread(self) -> bool {
        self.0.flags().contains(MethodFlags::CHANGES_CURRENT_THREAD)
    }

    /// The bytes of its machine code, which only steer inlining.
    pub fn compiled_size(self) -> usize {
        self.0.compiled().map_or(0, |code| code.range.len())
    }
}

impl Field {
    /// The one that holds a vector's array. A class of vector is loaded.
    pub fn vector_payload() -> Field {
        let entry = library::vector_payload::PAYLOAD.entry();
        let field = entry.class.loaded().and_then(|class| class.fields.iter().find(|field| field.is(entry)));
        Field(field.expect("a vector has a payload"))
    }

    pub fn holder(self) -> Class {
        Class(self.0.class)
    }

    pub fn descriptor(self) -> &'static [u8] {
        self.0.descriptor
    }

    pub fn ty(self) -> BasicType {
        self.0.ty
    }

    pub fn is_static(self) -> bool {
        self.0.is_static()
    }

    pub fn is_volatile(self) -> bool {
        self.0.is_volatile()
    }

    /// Annotated `@Stable`: it changes at most once, from zero, and so do the elements of an array in it.
    pub fn is_stable(self) -> bool {
        self.0.stable
    }

    /// Whether it is `Reference.referent`, which the collector clears at any safepoint.
    pub fn is_referent(self) -> bool {
        self.0.is(library::reference::REFERENT.entry())
    }

    /// Whether it is an instance field that only a constructor can write: not reflection, nor another method.
    pub fn is_trusted_final(self) -> bool {
        !self.is_static() && self.0.is_trusted_final() && !self.0.class.reassigns_finals()
    }

    /// Whether it is a final instance field of the library that a program could change by reflection or `Unsafe`. Some
    /// do that to an object that they have just made, so it is only trusted in a constant (JLS §17.5.3 allows more).
    pub(super) fn is_constant_in_constants(self) -> bool {
        let class = self.0.class;
        let is_trusted = class.loader.is_bootstrap() && library::keeps_final_field(&class.name, self.0.name);
        self.0.is_final() && !self.is_static() && (is_trusted || self.holder().wrapped_type().is_some())
    }
}

impl Body {
    pub fn method(self) -> Method {
        Method(self.0.method)
    }

    pub fn code(self) -> Code {
        self.0.code()
    }

    /// In instructions.
    pub fn size(self) -> usize {
        self.0.size as usize
    }

    pub fn registers(self) -> usize {
        self.0.registers.into()
    }

    pub fn bci(self, pc: Pc) -> Bci {
        self.0.bci(pc)
    }

    /// The calls that the interpreter has seen.
    pub fn calls(self) -> u32 {
        self.0.calls.load(Relaxed)
    }
}

/// An instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    pub body: Body,
    pub pc: Pc,
}

/// The profile.
impl Position {
    /// How often a branch was taken and not taken, or a handler entered.
    pub fn branch_counts(self) -> (u32, u32) {
        self.body.0.branch_counts(self.pc)
    }

    /// For each case of a switch, and then its default.
    pub fn switch_counts(self) -> impl Iterator<Item = u32> {
        self.body.0.switch_site(self.pc).targets.iter().map(|(_, count)| count.load(Relaxed))
    }

    pub fn call_count(self) -> u32 {
        self.body.0.call_site(self.pc).total_count()
    }

    pub fn cast_saw_null(self) -> bool {
        self.body.0.cast_saw_null(self.pc)
    }
}

/// An object that the code names. Different constants are different objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constant {
    #[serde(skip, default = "placeholder_root")]
    pub(super) root: Root,
    pub class: Class,
    /// The class that it stands for, if it is a mirror.
    pub mirrored: Option<Class>,
}

thread_local! {
    static PLACEHOLDERS: Cell<usize> = const { Cell::new(0) };
}

/// A parsed constant has a class and an identity but no object, so its graph cannot be lowered.
fn placeholder_root() -> Root {
    let index = PLACEHOLDERS.replace(PLACEHOLDERS.get() + 1);
    Root::from_address(ROOTS.start + 8 * index).expect("a text has fewer constants than there are roots")
}

impl Constant {
    pub fn in_vm(self) -> Root {
        self.root
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// With its descriptor only if it is overloaded.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let namesakes = self.0.class.methods.all().iter().filter(|other| other.name() == self.0.name());
        if namesakes.count() > 1 { write!(f, "{:#}", self.0) } else { write!(f, "{}", self.0) }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = self.body.0.method;
        write!(f, "{}::{}, bytecode index {}", method.class, mutf8::to_string(method.name()), self.body.bci(self.pc).0)
    }
}
