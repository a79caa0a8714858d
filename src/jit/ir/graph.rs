//! Nodes, blocks and states, and how they are read.

use super::op::{Op, Test, Type};
use super::stamp::Stamp;
use crate::jit::vm::{Field, Position, Speculation};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rjit_runtime::code::Reg;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident => $table:ident: $entry:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        entity_impl!($name);

        impl Index<$name> for Graph {
            type Output = $entry;

            fn index(&self, id: $name) -> &$entry {
                &self.$table[id]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $entry {
                &mut self.$table[id]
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
    pub stamp: Stamp,
    pub args: Values,
    /// Where the interpreter takes over if the node fails or the code is invalidated.
    pub state: Option<StateId>,
    /// The instruction that it comes from, which is blamed if it fails.
    pub position: Position,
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
    pub position: Position,
    pub registers: Vec<(Reg, Value)>,
    pub caller: Option<StateId>,
    /// The parts of the virtual objects that this state and its callers mention.
    pub fields: Vec<VirtualField>,
}

#[derive(Clone, Copy)]
pub struct VirtualField {
    pub object: Value,
    pub part: Part,
    pub value: Value,
}

/// What an exit gives an object whose allocation was removed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Field(Field),
    Element(u8),
    Payload,
    /// The frame with so many callers holds the object's lock. The value is the object itself.
    Lock(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition {
    pub test: Test,
    pub args: [Value; 2],
}

impl Condition {
    pub fn new(test: Test, left: Value, right: Value) -> Condition {
        Condition { test, args: [left, right] }
    }

    /// The condition that this one has that outcome.
    pub fn is(self, outcome: bool) -> Condition {
        if outcome { self } else { !self }
    }
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { test: !self.test, ..self }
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
        speculation: Speculation,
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

/// How far a compilation checks itself. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checks {
    None,
    /// The graph is verified after each pass.
    Graph,
    /// The code tests what the optimiser believes.
    Beliefs,
}

/// Which of the verifier's rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Optimising,
    /// Each store has its barrier.
    Barriers,
    /// The casts are gone, so nothing may move any more.
    Erased,
}

pub struct Graph {
    pub nodes: PrimaryMap<Value, Node>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<StateId, State>,
    /// Where the code is entered.
    pub entry: Position,
    /// Of the constant arrays whose lengths the code relies on.
    pub constant_lengths: FxHashMap<Value, i32>,
    /// Whether a raw access may touch a mapped file. The code must then be able to leave at each poll.
    pub may_fault: bool,
    pub checks: Checks,
    pub stage: Stage,
    pub(super) constants: FxHashMap<(Op, Type), Value>,
}

pub const ENTRY: Block = Block(0);

impl Graph {
    pub fn new(entry: Position, checks: Checks) -> Graph {
        Graph {
            nodes: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            states: PrimaryMap::new(),
            entry,
            constant_lengths: FxHashMap::default(),
            may_fault: false,
            checks,
            stage: Stage::Optimising,
            constants: FxHashMap::default(),
        }
    }

    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { params: Vec::new(), nodes: Vec::new(), end: End::Open, frequency })
    }

    /// Gives the node a name. It is in no block yet.
    pub fn add(&mut self, node: Node) -> Value {
        self.nodes.push(node)
    }

    pub fn new_state(&mut self, state: State) -> StateId {
        self.states.push(state)
    }

    /// The value behind all casts and aliases. Values with one root are the same at run time.
    pub fn root(&self, mut value: Value) -> Value {
        while self[value].op.is_cast() || self[value].op == Op::Alias {
            value = self[value].args[0];
        }
        value
    }

    /// What two conditions share if they always have the same outcome.
    pub fn key(&self, condition: Condition) -> Condition {
        Condition { args: condition.args.map(|arg| self.root(arg)), ..condition }
    }

    /// An `int` or `long` constant, or null as 0.
    pub fn integer(&self, value: Value) -> Option<i64> {
        let node = &self[self.root(value)];
        match (node.op, node.ty) {
            (Op::Const(bits), Type::Int) => Some((bits as i32).into()),
            (Op::Const(bits), Type::Long | Type::Ref | Type::Method) => Some(bits as i64),
            _ => None,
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

    /// The nodes of these blocks, in order.
    pub fn nodes_in<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = Value> + 'a {
        blocks.iter().flat_map(|&block| self[block].nodes.iter().copied())
    }

    /// The condition of a `Guard`, `Test` or `Select`.
    pub fn condition_of(&self, value: Value) -> Option<Condition> {
        let node = &self[value];
        let (Op::Guard(test, _) | Op::Test(test) | Op::Select(test)) = node.op else { return None };
        Some(Condition::new(test, node.args[0], node.args[1]))
    }

    /// The anchor that starts the block, if anything needs one.
    pub fn arm(&self, block: Block) -> Option<Value> {
        self[block].nodes.first().copied().filter(|&first| self[first].op == Op::Arm)
    }
}

/// A map with room for `count` keys, so that filling it never grows it.
pub fn filled_map<K: EntityRef, V: Clone>(count: usize, initial: V) -> SecondaryMap<K, V> {
    let mut map = SecondaryMap::with_default(initial);
    map.resize(count);
    map
}

impl Graph {
    pub fn by_value<V: Clone>(&self, initial: V) -> SecondaryMap<Value, V> {
        filled_map(self.nodes.len(), initial)
    }

    pub fn by_block<V: Clone>(&self, initial: V) -> SecondaryMap<Block, V> {
        filled_map(self.blocks.len(), initial)
    }

    pub fn by_state<V: Clone>(&self, initial: V) -> SecondaryMap<StateId, V> {
        filled_map(self.states.len(), initial)
    }
}
