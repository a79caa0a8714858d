//! The compiler's SSA form.
//!
//! A block is a list of nodes, and takes parameters where other forms have phis. Only a `Jump` passes arguments, and
//! the targets of a `Branch` or `Switch` have no other predecessor. Constants belong to no block. A reference is always
//! an object's start, so any of them may move at a safepoint.

pub mod cfg;
mod display;
pub mod fold;
mod op;
mod verify;

pub use op::*;

use rjit_runtime::code::{Pc, Reg};
use rjit_runtime::model::Body;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident => $table:ident: $entry:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Graph {
            type Output = $entry;

            fn index(&self, id: $name) -> &$entry {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $entry {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

indexes! {
    /// A node, and its result.
    Value => nodes: Node;
    Block => blocks: BlockData;
    StateId => states: State;
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    pub args: Values,
    /// Where the interpreter takes over if the node fails or the code is invalidated.
    pub state: Option<StateId>,
}

#[derive(Clone)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub nodes: Vec<Value>,
    pub end: End,
    /// Estimated runs for each entry of the method.
    pub frequency: f32,
}

/// An interpreter frame, and through `caller` those that it was inlined into.
#[derive(Clone)]
pub struct State {
    pub body: &'static Body,
    pub pc: Pc,
    pub registers: Vec<(Reg, Value)>,
    pub caller: Option<StateId>,
    /// The fields of the `Virtual` objects that this state and its callers mention.
    pub fields: Vec<VirtualField>,
}

#[derive(Clone, Copy)]
pub struct VirtualField {
    pub object: Value,
    pub place: Place,
    pub value: Value,
}

/// A comparison, and the outcome that makes the condition true.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition {
    pub test: Test,
    pub args: [Value; 2],
    pub expected: bool,
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { expected: !self.expected, ..self }
    }
}

#[derive(Clone)]
pub enum End {
    /// The block is being built, or is unreachable.
    Open,
    Jump(Block, Vec<Value>),
    Branch(Condition, [Block; 2]),
    Switch {
        key: Value,
        cases: Vec<(i32, Block)>,
        default: Block,
    },
    Return(Option<Value>),
    Throw(Value),
    /// Leaves for the interpreter, which runs the state's instruction, or unwinds from it if there is an exception.
    Exit {
        state: StateId,
        site: Site,
        exception: Option<Value>,
    },
}

impl End {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            End::Jump(target, _) => [*target].into_iter().collect(),
            End::Branch(_, targets) => (*targets).into(),
            End::Switch { cases, default, .. } => {
                let mut targets: SmallVec<_> = cases.iter().map(|(_, target)| *target).chain([*default]).collect();
                targets.sort();
                targets.dedup();
                targets
            }
            _ => SmallVec::new(),
        }
    }

    pub fn args(&self) -> &[Value] {
        match self {
            End::Jump(_, args) => args,
            End::Branch(condition, _) => &condition.args,
            End::Switch { key: value, .. } | End::Throw(value) => std::slice::from_ref(value),
            End::Return(value) | End::Exit { exception: value, .. } => value.as_slice(),
            End::Open => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Value] {
        match self {
            End::Jump(_, args) => args,
            End::Branch(condition, _) => &mut condition.args,
            End::Switch { key: value, .. } | End::Throw(value) => std::slice::from_mut(value),
            End::Return(value) | End::Exit { exception: value, .. } => value.as_mut_slice(),
            End::Open => &mut [],
        }
    }

    pub fn state(&self) -> Option<StateId> {
        if let End::Exit { state, .. } = self { Some(*state) } else { None }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<BlockData>,
    pub states: Vec<State>,
    constants: FxHashMap<(Op, Type), Value>,
}

pub const ENTRY: Block = Block(0);

impl Graph {
    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { params: Vec::new(), nodes: Vec::new(), end: End::Open, frequency });
        Block(self.blocks.len() as u32 - 1)
    }

    /// A node that is in no block yet.
    pub fn new_node(&mut self, op: Op, ty: Type, args: &[Value], state: Option<StateId>) -> Value {
        self.nodes.push(Node { op, ty, args: args.into(), state });
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn append(&mut self, block: Block, op: Op, ty: Type, args: &[Value], state: Option<StateId>) -> Value {
        let value = self.new_node(op, ty, args, state);
        self[block].nodes.push(value);
        value
    }

    /// Appends an operation without effects, unless it folds.
    pub fn pure(&mut self, block: Block, op: Op, ty: Type, args: &[Value]) -> Value {
        fold::fold(self, op, ty, args).unwrap_or_else(|| self.append(block, op, ty, args, None))
    }

    pub fn new_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.new_node(Op::Param, ty, &[], None);
        self[block].params.push(value);
        value
    }

    pub fn new_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        let next = Value(self.nodes.len() as u32);
        let value = *self.constants.entry((op, ty)).or_insert(next);
        if value == next { self.new_node(op, ty, &[], None) } else { value }
    }

    /// `bits` are as a register holds them.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.floating(Op::Const(if matches!(ty, Type::Int | Type::Float) { bits as u32 as u64 } else { bits }), ty)
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Type::Int, value as u64)
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.constant(Type::Long, value as u64)
    }

    pub fn null(&mut self) -> Value {
        self.constant(Type::Ref, 0)
    }

    /// An `int` or `long` constant, or null as 0.
    pub fn integer(&self, value: Value) -> Option<i64> {
        match (self[value].op, self[value].ty) {
            (Op::Const(bits), Type::Int) => Some((bits as i32).into()),
            (Op::Const(bits), Type::Long | Type::Ref) => Some(bits as i64),
            _ => None,
        }
    }

    pub fn is_floating(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Const(_) | Op::Object(_) | Op::ClassId(_) | Op::MethodId(_) | Op::Virtual(_))
    }

    /// Makes `value` stand for `other`, until `resolve_aliases` rewrites its uses.
    pub fn alias(&mut self, value: Value, other: Value) {
        self[value] = Node { op: Op::Alias, ty: self[value].ty, args: [other].into_iter().collect(), state: None };
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].op == Op::Alias {
            value = self[value].args[0];
        }
        value
    }

    /// Also takes aliases and `Removed` nodes out of their blocks.
    pub fn resolve_aliases(&mut self) {
        let targets: Vec<Value> = (0..self.nodes.len() as u32).map(|index| self.resolve(Value(index))).collect();
        let resolve = |value: &mut Value| *value = targets[value.index()];
        self.nodes.iter_mut().flat_map(|node| &mut node.args).for_each(resolve);
        for state in &mut self.states {
            state.registers.iter_mut().map(|(_, value)| value).for_each(resolve);
            state.fields.iter_mut().map(|field| &mut field.value).for_each(resolve);
        }
        for block in &mut self.blocks {
            block.end.args_mut().iter_mut().for_each(resolve);
            block.nodes.retain(|node| !matches!(self.nodes[node.index()].op, Op::Alias | Op::Removed));
        }
    }

    /// From the innermost frame outwards.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self[state]), |state| state.caller.map(|caller| &self[caller]))
    }

    pub fn state_values(&self, state: Option<StateId>) -> impl Iterator<Item = Value> {
        let frames = state.into_iter().flat_map(|state| self.frames(state));
        let fields = state.into_iter().flat_map(|state| &self[state].fields).map(|field| field.value);
        frames.flat_map(|frame| frame.registers.iter().map(|(_, value)| *value)).chain(fields)
    }

    /// The condition of a `Guard`, `Test` or `Select`.
    pub fn condition_of(&self, value: Value) -> Option<Condition> {
        let node = &self[value];
        let (Op::Guard(test, expected, _) | Op::Test(test, expected) | Op::Select(test, expected)) = node.op else {
            return None;
        };
        Some(Condition { test, args: [node.args[0], node.args[1]], expected })
    }
}
