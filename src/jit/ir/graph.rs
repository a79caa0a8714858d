//! Nodes, blocks and states, and how they are made and read.

use super::{Op, Stamp, Test, Type, fold, infer};
use crate::jit::vm::{Class, Field, Position, Site};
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
    /// The fields of the `Virtual` objects that this state and its callers mention.
    pub fields: Vec<VirtualField>,
}

#[derive(Clone, Copy)]
pub struct VirtualField {
    pub object: Value,
    pub field: Field,
    pub value: Value,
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
    pub nodes: Vec<Node>,
    pub blocks: Vec<BlockData>,
    pub states: Vec<State>,
    /// Where the code is entered.
    pub entry: Position,
    /// Of the constant arrays whose lengths the code relies on.
    pub constant_lengths: FxHashMap<Value, i32>,
    /// Whether a raw access may touch a mapped file. The code must then be able to leave at each poll.
    pub may_fault: bool,
    pub checks: Checks,
    pub stage: Stage,
    constants: FxHashMap<(Op, Type), Value>,
}

pub const ENTRY: Block = Block(0);

impl Graph {
    pub fn new(entry: Position, checks: Checks) -> Graph {
        Graph {
            nodes: Vec::new(),
            blocks: Vec::new(),
            states: Vec::new(),
            entry,
            constant_lengths: FxHashMap::default(),
            may_fault: false,
            checks,
            stage: Stage::Optimising,
            constants: FxHashMap::default(),
        }
    }

    pub fn new_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { params: Vec::new(), nodes: Vec::new(), end: End::Open, frequency });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Gives the node a name. It is in no block yet.
    pub fn add(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value(self.nodes.len() as u32 - 1)
    }

    /// A node that is in no block yet, with the stamp that follows from its operands.
    pub fn new_node(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let stamp = infer::stamp(self, op, ty, args);
        self.add(Node { op, ty, stamp, args: args.into(), state: None, position: self.entry })
    }

    pub fn append(&mut self, block: Block, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.new_node(op, ty, args);
        self[block].nodes.push(value);
        value
    }

    /// Appends a free operation, unless it folds.
    pub fn pure(&mut self, block: Block, op: Op, ty: Type, args: &[Value]) -> Value {
        fold::fold(self, op, ty, args).unwrap_or_else(|| self.append(block, op, ty, args))
    }

    pub fn guard(&mut self, block: Block, condition: Condition, site: Site, state: StateId) -> Value {
        let guard = self.append(block, Op::Guard(condition.test, site.reason), Type::Void, &condition.args);
        self[guard].state = Some(state);
        self[guard].position = site.position;
        guard
    }

    /// Each argument that is passed for it must have the stamp.
    pub fn new_param(&mut self, block: Block, ty: Type, stamp: Stamp) -> Value {
        let param = self.new_node(Op::Param, ty, &[]);
        self[param].stamp = stamp;
        self[block].params.push(param);
        param
    }

    pub fn new_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        let next = Value(self.nodes.len() as u32);
        let value = *self.constants.entry((op, ty)).or_insert(next);
        if value == next { self.new_node(op, ty, &[]) } else { value }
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

    pub fn class_id(&mut self, class: Class) -> Value {
        self.floating(Op::ClassId(class), Type::Class)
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

    pub fn is_floating(&self, value: Value) -> bool {
        self[value].placement() == super::Placement::Floating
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

    /// What one run of all these blocks costs.
    pub fn cost_of(&self, blocks: &[Block]) -> u32 {
        self.nodes_in(blocks).fold(blocks.len() as u32, |sum, value| sum.saturating_add(self[value].cost()))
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
