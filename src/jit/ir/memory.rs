//! Memory in SSA form: the one model of what a load can give.
//!
//! Each node that may write makes a new *version* of all memory, and so does each merge of paths with different
//! versions. For one address most of these change nothing, and `reaching` skips them. Two loads of an address that are
//! reached by the same version give the same value; if that version is a store to the address, they give its value.
//!
//! The builder makes the versions as it goes, and a pass makes them from the finished graph.
//!
//! Two names may be one object, unless `Ages::are_distinct` proves otherwise.

use super::answer::Answer;
use super::cfg::Cfg;
use super::fold;
use super::graph::*;
use super::op::*;
use super::table::Access;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

/// The versions that one question may look at. Stopping early only gives a later version, which is always sound.
const PATIENCE: usize = 400;

/// A slot of one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub slot: Slot,
    /// `Plain` or `Final`.
    pub order: Order,
    pub object: Value,
    pub index: Option<Value>,
}

impl Address {
    /// What a plain access of a single field or element names.
    pub fn of(graph: &Graph, value: Value) -> Option<Address> {
        let node = &graph[value];
        let is_scalar = |value: Value| !matches!(graph[value].ty, Type::Vector(_));
        let (slot, order) = match node.op {
            Op::Load(field, order @ (Order::Plain | Order::Final)) => (Slot::Field(field), order),
            Op::Store(field, Order::Plain) => (Slot::Field(field), Order::Plain),
            Op::LoadElement(ty, 0) if is_scalar(value) => (Slot::Element(ty), Order::Plain),
            Op::StoreElement(ty, 0) if is_scalar(node.args[2]) => (Slot::Element(ty), Order::Plain),
            Op::Claim(slot, order) => (slot, order),
            _ => return None,
        };
        let index = matches!(slot, Slot::Element(_)).then(|| node.args[1]);
        Some(Address { slot, order, object: node.args[0], index })
    }

    /// As an access takes them.
    pub fn operands(self) -> Values {
        [self.object].into_iter().chain(self.index).collect()
    }

    /// What two addresses share if they are always the same.
    pub fn key(self, graph: &Graph) -> Address {
        let index = self.index.map(|index| graph.root(index));
        Address { slot: self.slot, order: Order::Plain, object: graph.root(self.object), index }
    }
}

/// The order in which values come into being: a value comes after all that dominate it.
pub enum Ages {
    /// That of their numbers, as while building.
    Numbered,
    Listed(SecondaryMap<Value, u32>),
}

impl Ages {
    pub fn of(graph: &Graph, cfg: &Cfg) -> Ages {
        let mut ages = graph.by_value(u32::MAX);
        let values = cfg.order.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].nodes));
        for (age, &value) in (1..).zip(values) {
            ages[value] = age;
        }
        Ages::Listed(ages)
    }

    fn age(&self, graph: &Graph, value: Value) -> u32 {
        match self {
            _ if graph.is_floating(value) => 0,
            Ages::Numbered => value.0 + 1,
            Ages::Listed(ages) => ages[value],
        }
    }

    /// Whether two values that exist at the same time cannot be one object.
    fn are_distinct(&self, graph: &Graph, a: Value, b: Value) -> bool {
        let roots = [a, b].map(|value| graph.root(value));
        let younger = if self.age(graph, roots[0]) > self.age(graph, roots[1]) { roots[0] } else { roots[1] };
        // What existed before an allocation is not the object that it makes.
        roots[0] != roots[1] && graph[younger].op.is_allocation()
            || fold::decide(graph, Condition::new(Test::Equal, a, b)) == Answer::Never
    }

    /// Whether the node may change what the address holds.
    pub fn may_change(&self, graph: &Graph, value: Value, address: Address) -> bool {
        let node = &graph[value];
        let may_be = |object: Value| !self.are_distinct(graph, object, address.object);
        match node.access() {
            Access::None | Access::Reads(_) | Access::ReadsAny => false,
            Access::Allocates => graph.root(address.object) == value,
            Access::Writes(slot) if slot != address.slot => false,
            Access::Writes(_) => {
                // Only constants are compared, since a name may stand for another index in an earlier iteration.
                let constant = |address: Address| graph.integer(address.index?);
                let indexes = Address::of(graph, value).and_then(constant).zip(constant(address));
                may_be(node.args[0]) && indexes.is_none_or(|(a, b)| a == b)
            }
            Access::Copies(slot) => slot == address.slot && may_be(node.args[0]),
            Access::Barrier => address.order != Order::Final,
            Access::Constructs(operand) => address.order != Order::Final || may_be(node.args[operand]),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version(u32);
entity_impl!(Version);

enum Definition {
    /// Anything may have happened before.
    Unknown,
    Write {
        node: Value,
        before: Version,
    },
    /// Every way here has passed `above`.
    Merge {
        inputs: SmallVec<[Version; 2]>,
        above: Version,
    },
    /// The header of a loop that is still being built, and that constructs no object from before it.
    OpenLoop {
        before: Version,
    },
}

pub struct Memory {
    definitions: PrimaryMap<Version, Definition>,
    ages: Ages,
}

impl Memory {
    pub fn new(ages: Ages) -> Memory {
        Memory { definitions: PrimaryMap::new(), ages }
    }

    fn define(&mut self, definition: Definition) -> Version {
        self.definitions.push(definition)
    }

    pub fn unknown(&mut self) -> Version {
        self.define(Definition::Unknown)
    }

    pub fn open_loop(&mut self, before: Version) -> Version {
        self.define(Definition::OpenLoop { before })
    }

    /// The version after a node.
    pub fn after(&mut self, graph: &Graph, node: Value, before: Version) -> Version {
        match graph[node].access() {
            Access::None | Access::Reads(_) | Access::ReadsAny => before,
            Access::Writes(_) | Access::Copies(_) | Access::Allocates | Access::Barrier | Access::Constructs(_) => {
                self.define(Definition::Write { node, before })
            }
        }
    }

    /// `above` is the version at the end of a block that dominates the merge.
    pub fn merge(&mut self, inputs: SmallVec<[Version; 2]>, above: Version) -> Version {
        let is_same = inputs.iter().all(|&input| input == inputs[0]);
        if is_same { inputs[0] } else { self.define(Definition::Merge { inputs, above }) }
    }

    /// The earliest version since which the address has surely held what it holds in `version`.
    pub fn reaching(&self, graph: &Graph, version: Version, address: Address) -> Version {
        let found = self.skip_back(graph, version, address);
        match self.definitions[found] {
            // No constructor has written the field yet, and a call through a method handle may run one.
            Definition::Write { node, .. } if address.order == Order::Final && graph[node].op.is_allocation() => {
                self.skip_back(graph, version, Address { order: Order::Plain, ..address })
            }
            _ => found,
        }
    }

    fn skip_back(&self, graph: &Graph, mut version: Version, address: Address) -> Version {
        let mut patience = PATIENCE;
        while let Some(earlier) = self.step_back(graph, version, address, &mut patience) {
            version = earlier;
        }
        version
    }

    /// An earlier version in which the address holds the same.
    fn step_back(&self, graph: &Graph, version: Version, address: Address, patience: &mut usize) -> Option<Version> {
        *patience = patience.checked_sub(1)?;
        match self.definitions[version] {
            Definition::Unknown => None,
            Definition::Write { node, before } => (!self.ages.may_change(graph, node, address)).then_some(before),
            Definition::OpenLoop { before } => (address.order == Order::Final).then_some(before),
            Definition::Merge { ref inputs, above } => {
                let mut merges: SmallVec<[Version; 8]> = [version].into_iter().collect();
                let mut pending: SmallVec<[Version; 8]> = inputs.iter().copied().collect();
                while let Some(next) = pending.pop() {
                    match &self.definitions[next] {
                        _ if next == above => {}
                        Definition::Merge { .. } if merges.contains(&next) => {}
                        Definition::Merge { inputs, .. } => {
                            *patience = patience.checked_sub(1)?;
                            merges.push(next);
                            pending.extend_from_slice(inputs);
                        }
                        _ => pending.push(self.step_back(graph, next, address, patience)?),
                    }
                }
                Some(above)
            }
        }
    }

    /// What the address holds in a version that `reaching` gave, if the node that made that version tells.
    pub fn value_in(&self, graph: &mut Graph, version: Version, address: Address) -> Option<Value> {
        let Definition::Write { node, .. } = self.definitions[version] else { return None };
        if graph[node].op.is_allocation() {
            let is_own = graph.root(address.object) == node;
            return is_own.then(|| graph.constant(address.slot.ty().into(), 0));
        }
        let is_same = Address::of(graph, node)?.key(graph) == address.key(graph);
        graph[node].args.last().copied().filter(|_| is_same)
    }

    /// Whether any loop that was still being built lies between two versions.
    pub fn has_open_loop_between(&self, earlier: Version, later: Version) -> bool {
        let between = &self.definitions.as_values_slice()[earlier.0 as usize..=later.0 as usize];
        between.iter().any(|definition| matches!(definition, Definition::OpenLoop { .. }))
    }
}

/// The memory of a finished graph.
pub struct Versions {
    pub memory: Memory,
    pub at_start: SecondaryMap<Block, Version>,
    pub before: SecondaryMap<Value, Version>,
}

impl Versions {
    pub fn of(graph: &Graph, cfg: &Cfg) -> Versions {
        let mut memory = Memory::new(Ages::of(graph, cfg));
        let entry = memory.unknown();
        let mut at_start = graph.by_block(entry);
        let mut at_end = graph.by_block(entry);
        let mut before = graph.by_value(entry);
        let mut headers = Vec::new();
        let inputs = |at_end: &SecondaryMap<Block, Version>, block: Block| {
            cfg.predecessors[block].iter().map(|&from| at_end[from]).collect()
        };
        for &block in &cfg.order {
            let above = at_end[cfg.dominator(block)];
            let mut version = if block == ENTRY {
                entry
            } else if cfg.is_reached_from_below(block) {
                headers.push((block, above));
                memory.unknown()
            } else {
                memory.merge(inputs(&at_end, block), above)
            };
            at_start[block] = version;
            for &value in &graph[block].nodes {
                before[value] = version;
                version = memory.after(graph, value, version);
            }
            at_end[block] = version;
        }
        for (header, above) in headers {
            let merge = Definition::Merge { inputs: inputs(&at_end, header), above };
            memory.definitions[at_start[header]] = merge;
        }
        Versions { memory, at_start, before }
    }

    /// Whether no iteration of the loop with this header changes what the address holds.
    pub fn is_invariant(&self, graph: &Graph, header: Block, address: Address) -> bool {
        let start = self.at_start[header];
        self.memory.reaching(graph, start, address) != start
    }
}
