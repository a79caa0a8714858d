//! What the builder knows about values. A fact holds in the block that established it, and in those that it dominates.

use super::{Builder, test};
use crate::jit::conditions::{Fact, ObjectRef, Origin, Recorder, object_ref};
use crate::jit::ir::*;
use rjit_runtime::classfile::descriptor;
use rjit_runtime::lifecycle::load;
use rjit_runtime::model::{Class, Method, Obj, Root, Strength};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
pub struct Info {
    /// A type that the value has, unless it is null.
    pub class: Option<&'static Class>,
    /// The type in a descriptor. Verification does not vouch for it if it is an interface.
    pub declared: Option<&'static Class>,
    pub exact: bool,
    pub non_null: bool,
    /// An array from a `@Stable` field, whose elements are stable too.
    pub stable: bool,
}

impl Info {
    pub fn exactly(class: &'static Class) -> Info {
        Info { class: Some(class), declared: Some(class), exact: true, non_null: true, stable: false }
    }

    pub fn checked(class: &'static Class) -> Info {
        Info { class: Some(class), declared: Some(class), exact: class.is_final(), ..Info::default() }
    }

    pub fn declared(declared: Option<&'static Class>) -> Info {
        let trusted = declared.filter(|class| !class.element_class().is_interface() && !class.is_primitive());
        Info { declared, ..trusted.map(Info::checked).unwrap_or_default() }
    }

    pub fn of_descriptor(from: &Class, descriptor: &[u8]) -> Info {
        Info::declared(load::loaded_descriptor(from.loader, descriptor))
    }

    pub fn of_arguments(method: &'static Method) -> impl Iterator<Item = Info> {
        let receiver = (!method.is_static()).then(|| Info { non_null: true, ..Info::declared(Some(method.class)) });
        receiver
            .into_iter()
            .chain(descriptor::parameters(method.descriptor()).map(|ty| Info::of_descriptor(method.class, ty)))
    }

    /// Both hold.
    fn and(self, other: Info) -> Info {
        let narrower = !self.exact
            && other.class.is_some_and(|new| other.exact || self.class.is_none_or(|old| new.is_subtype_of(old)));
        Info {
            non_null: self.non_null || other.non_null,
            stable: self.stable || other.stable,
            ..if narrower { other } else { self }
        }
    }

    /// One of them holds.
    pub fn or(self, other: Info) -> Info {
        let wider = |a: &'static Class, b: &'static Class| {
            if a.is_subtype_of(b) { Some(b) } else { b.is_subtype_of(a).then_some(a) }
        };
        let class = self.class.zip(other.class).and_then(|(a, b)| wider(a, b));
        let exact = self.exact && other.exact && self.class == other.class;
        Info {
            class,
            declared: class.or(self.declared),
            exact,
            non_null: self.non_null && other.non_null,
            stable: false,
        }
    }

    /// Whether a value that is not null is an instance of `of`.
    pub fn is_instance(self, of: &Class) -> Option<bool> {
        let Some(class) = self.class else { return of.superclass.is_none().then_some(!of.is_primitive()) };
        let unrelated =
            || !class.element_class().is_interface() && !of.element_class().is_interface() && !of.is_subtype_of(class);
        if class.is_subtype_of(of) { Some(true) } else { (self.exact || unrelated()).then_some(false) }
    }
}

type Scoped<T> = SmallVec<[(Block, T); 1]>;

#[derive(Default)]
pub struct Facts {
    /// By block. A dominator is older than its block, and the entry is its own.
    dominators: Vec<Block>,
    declared: FxHashMap<Value, Info>,
    learnt: FxHashMap<Value, Scoped<Info>>,
    outcomes: FxHashMap<(Test, [Value; 2]), Scoped<bool>>,
    shared: FxHashMap<(Op, Values), Scoped<Value>>,
}

impl Facts {
    pub fn set_dominator(&mut self, block: Block, dominator: Block) {
        self.dominators.resize(block.index() + 1, ENTRY);
        self.dominators[block.index()] = dominator;
    }

    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let younger = if a > b { &mut a } else { &mut b };
            *younger = self.dominators[younger.index()];
        }
        a
    }

    fn visible<T: Copy>(&self, mut block: Block, entries: Option<&Scoped<T>>) -> impl Iterator<Item = T> {
        let from = block;
        entries.into_iter().flatten().rev().filter_map(move |&(home, entry)| {
            if block < home {
                block = from;
            }
            while block > home {
                block = self.dominators[block.index()];
            }
            (block == home).then_some(entry)
        })
    }

    pub fn shared(&self, block: Block, op: Op, args: &[Value]) -> Option<Value> {
        self.visible(block, self.shared.get(&(op, args.into()))).next()
    }

    /// Returns whether the operation is new.
    pub fn share(&mut self, block: Block, op: Op, args: &[Value], value: Value) -> bool {
        let entries = self.shared.entry((op, args.into())).or_default();
        entries.push((block, value));
        entries.len() == 1
    }

    /// For what holds wherever the value exists.
    pub fn declare(&mut self, value: Value, info: Info) {
        self.declared.entry(value).and_modify(|known| *known = known.and(info)).or_insert(info);
    }

    pub fn learn(&mut self, block: Block, value: Value, info: Info) {
        self.learnt.entry(value).or_default().push((block, info));
    }

    pub fn info(&self, block: Block, value: Value) -> Info {
        self.visible(block, self.learnt.get(&value))
            .fold(self.declared.get(&value).copied().unwrap_or_default(), Info::and)
    }

    pub fn assume(&mut self, graph: &Graph, block: Block, Condition { test, args, expected }: Condition) {
        self.outcomes.entry((test, args)).or_default().push((block, expected));
        let (left, right) = (&graph[args[0]], &graph[args[1]]);
        match (test, expected, left.op, right.op) {
            (Test::Equal, false, _, Op::Const(0)) if left.ty == Type::Ref => {
                self.learn(block, args[0], Info { non_null: true, ..Info::default() });
            }
            (Test::Equal, true, Op::ClassOf, Op::ClassId(class)) => {
                self.learn(block, left.args[0], Info::exactly(class))
            }
            (Test::Equal, false, Op::InstanceOf(class, for_null), Op::Const(0)) => {
                self.learn(block, left.args[0], Info { non_null: for_null != Some(true), ..Info::checked(class) });
            }
            _ => {}
        }
    }
}

impl<'t> Builder<'t> {
    pub(super) fn info(&self, value: Value) -> Info {
        self.facts.info(self.path.block, value)
    }

    pub(super) fn decide(&self, condition: Condition) -> Option<bool> {
        let Condition { test, args: [left, right], expected } = condition;
        if test == Test::Equal
            && self.graph[left].ty == Type::Ref
            && self.graph.integer(right).is_some()
            && self.info(left).non_null
        {
            return Some(!expected);
        }
        let seen = || self.facts.visible(self.path.block, self.facts.outcomes.get(&(test, [left, right]))).next();
        fold::decide(&self.graph, condition).or_else(|| seen().map(|outcome| outcome == expected))
    }

    pub(super) fn is_zero(&mut self, value: Value) -> Condition {
        test(Test::Equal, value, self.graph.constant(self.graph[value].ty, 0))
    }

    /// Notes that the code relies on a type which a descriptor of `from` names.
    pub(super) fn trust(&mut self, from: &'static Class, info: Info) -> Info {
        if let Some(class) =
            info.class.map(Class::element_class).filter(|&class| class != from && !class.is_primitive())
        {
            self.record.note(|names| Fact::Sees(names.class(from), names.class(class)));
        }
        info
    }

    pub(super) fn object_constant(
        &mut self,
        object: Option<Obj>,
        origin: impl FnOnce(&mut Recorder) -> Origin,
    ) -> Value {
        let Some(object) = object else {
            self.record.found(origin, None);
            return self.graph.null();
        };
        let root = *self.objects.entry(object.address()).or_insert_with(|| {
            self.t.local(object);
            let fixed = self.record.is_on.then(|| Root::new_fixed(object)).flatten();
            *self.dependencies.constants.push_mut(fixed.unwrap_or_else(|| {
                self.record.spoil();
                Root::new(Strength::Weak, Some(object))
            }))
        });
        self.record.found(origin, Some((object, root)));
        let value = self.graph.floating(Op::Object(root), Type::Ref);
        self.facts.declare(value, Info::exactly(object.class()));
        value
    }

    pub(super) fn as_object(&self, value: Value) -> Option<Obj<'t>> {
        if let Op::Object(root) = self.graph[value].op { self.t.root(root) } else { None }
    }

    /// How the recorder names a constant object.
    pub(super) fn name_of(&self, constant: Value) -> ObjectRef {
        if let Op::Object(root) = self.graph[constant].op { object_ref(root) } else { 0 }
    }

    pub(super) fn as_class(&self, mirror: Value) -> Option<&'static Class> {
        self.as_object(mirror)
            .filter(|object| object.class() == rjit_runtime::model::known::classes().class)
            .map(Obj::mirrored)
    }

    pub(super) fn mirror(&mut self, class: &'static Class) -> Value {
        self.object_constant(Some(self.t.mirror_obj(class)), |names| Origin::Mirror(names.class(class)))
    }

    pub(super) fn class_id(&mut self, class: &'static Class) -> Value {
        self.keep(class);
        self.graph.floating(Op::ClassId(class), Type::Int)
    }

    /// The object is not null.
    pub(super) fn class_of(&mut self, object: Value) -> Value {
        match self.info(object) {
            Info { class: Some(class), exact: true, .. } => self.class_id(class),
            _ => self.pure(Op::ClassOf, Type::Int, &[object]),
        }
    }

    pub(super) fn has_class(&mut self, object: Value, class: &'static Class) -> Condition {
        test(Test::Equal, self.class_of(object), self.class_id(class))
    }
}
