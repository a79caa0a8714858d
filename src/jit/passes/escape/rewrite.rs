//! Replacing the objects of one web by their parts.

use super::placing::{Placing, Placings};
use super::uses::{self, Candidates, Form, Use};
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rustc_hash::FxHashMap;

/// Parameters that blocks get once the web is done, so that the old ones keep their places until then.
#[derive(Default)]
struct NewParams {
    params: Vec<(Block, Value)>,
    /// What each jump passes for each of them.
    arguments: FxHashMap<(Block, Value), Value>,
    /// Those that take the place of a parameter of the web.
    replacing: FxHashMap<Value, Vec<Value>>,
}

impl NewParams {
    fn add(&mut self, graph: &mut Graph, block: Block, ty: Type, stamp: Stamp) -> Value {
        let param = graph.new_node(Op::Param, ty, &[]);
        graph[param].stamp = stamp;
        self.params.push((block, param));
        param
    }

    fn add_for_parts(&mut self, graph: &mut Graph, block: Block, form: Form, parts: &[Part]) -> Vec<Value> {
        let add = |&part: &Part| match form {
            Form::Vector(vector) => self.add(graph, block, vector.payload(), Stamp::ANY),
            _ => self.add(graph, block, stored_type(form, part).into(), Stamp::stored(stored_type(form, part))),
        };
        parts.iter().map(add).collect()
    }

    fn pass(&mut self, from: Block, params: &[Value], values: &[Value]) {
        self.arguments.extend(params.iter().zip(values).map(|(&param, &value)| ((from, param), value)));
    }
}

fn stored_type(form: Form, part: Part) -> BasicType {
    match (form, part) {
        (_, Part::Field(field)) => field.ty(),
        (Form::Array(class, _), _) => class.element_type(),
        _ => BasicType::Void,
    }
}

pub fn replace(graph: &mut Graph, cfg: &Cfg, web: &[Value], candidates: &Candidates, placings: &Placings) {
    let form = candidates[&web[0]].form;
    let mut parts = Vec::new();
    for &part in web.iter().flat_map(|value| &candidates[value].parts) {
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    let mut new = NewParams::default();
    let old_params: Vec<Value> = web.iter().copied().filter(|&value| graph[value].op == Op::Param).collect();
    for &param in &old_params {
        let params = new.add_for_parts(graph, candidates[&param].home, form, &parts);
        new.replacing.insert(param, params);
    }
    for &object in web {
        Walk { graph, object, form, parts: &parts, new: &mut new, held: Held::default(), copied: None }.run(
            cfg,
            candidates[&object].home,
            &placings[&object],
        );
    }
    for &param in &old_params {
        drop_param(graph, cfg, candidates[&param].home, param, form, &mut new);
    }
    for &(block, param) in &new.params {
        graph[block].params.push(param);
        for &from in &cfg.predecessors[block] {
            if let End::Jump(_, args) = &mut graph[from].end {
                args.push(new.arguments[&(from, param)]);
            }
        }
    }
    for &object in web {
        graph[candidates[&object].home].nodes.retain(|&value| value != object);
        let node = &mut graph[object];
        node.op = match form {
            Form::Object(class) => Op::Virtual(class),
            Form::Array(class, length) => Op::VirtualArray(class, length),
            Form::Vector(vector) => Op::VirtualVector(vector),
        };
        node.args.clear();
        node.state = None;
    }
}

fn drop_param(graph: &mut Graph, cfg: &Cfg, block: Block, param: Value, form: Form, new: &mut NewParams) {
    let keep: Vec<bool> = graph[block].params.iter().map(|&other| other != param).collect();
    // A jump that hands over a vector which exists passes its payload.
    if let (Form::Vector(vector), Some(index)) = (form, keep.iter().position(|kept| !kept)) {
        for &from in &cfg.predecessors[block] {
            let object = graph[from].end.args()[index];
            let payload = || graph.append(from, Op::Payload(vector), vector.payload(), &[object]);
            new.arguments.entry((from, new.replacing[&param][0])).or_insert_with(payload);
        }
    }
    graph.retain_params(cfg, block, &keep);
}

/// What stands for the object at some place.
#[derive(Clone, Default)]
struct Held {
    /// The values of its parts, or else the one value that it is.
    values: Vec<Value>,
    is_real: bool,
    /// The depths of the frames that hold its lock, oldest first.
    locks: Vec<u8>,
}

struct Walk<'a> {
    graph: &'a mut Graph,
    object: Value,
    form: Form,
    parts: &'a [Part],
    new: &'a mut NewParams,
    held: Held,
    /// The last state that was rewritten since `held` changed, and its copy. Nodes that share a state go on sharing one.
    copied: Option<(StateId, StateId)>,
}

impl Walk<'_> {
    fn run(mut self, cfg: &Cfg, home: Block, placing: &Placing) {
        let mut at_end: FxHashMap<Block, Held> = FxHashMap::default();
        let mut merges = Vec::new();
        for &block in &placing.blocks {
            self.copied = None;
            self.held = match cfg.predecessors[block].as_slice() {
                _ if block == home => Held { values: self.first_values(), ..Held::default() },
                [only] => at_end[only].clone(),
                all => {
                    let is_real = placing.is_real_on_entry(block);
                    let values = match is_real {
                        true => vec![self.new.add(self.graph, block, Type::Ref, self.graph[self.object].stamp)],
                        false => self.new.add_for_parts(self.graph, block, self.form, self.parts),
                    };
                    merges.push((block, values.clone()));
                    // Locking is structured, so all paths agree. The first comes before the block.
                    Held { values, is_real, locks: at_end[&all[0]].locks.clone() }
                }
            };
            for value in std::mem::take(&mut self.graph[block].nodes) {
                if placing.made_before(block) == Some(value) {
                    self.allocate(block, value);
                }
                self.node(block, value);
            }
            self.end(block);
            at_end.insert(block, std::mem::take(&mut self.held));
        }
        for (block, params) in merges {
            for from in &cfg.predecessors[block] {
                self.new.pass(*from, &params, &at_end[from].values);
            }
        }
    }

    fn first_values(&mut self) -> Vec<Value> {
        match (self.new.replacing.get(&self.object), self.form) {
            (Some(params), _) => params.clone(),
            (None, Form::Vector(_)) => vec![self.graph[self.object].args[0]],
            (None, form) => self.parts.iter().map(|&it| self.graph.constant(stored_type(form, it).into(), 0)).collect(),
        }
    }

    fn allocate(&mut self, block: Block, before: Value) {
        let state = self.graph[before].state.map(|state| self.state(state));
        let graph = &mut *self.graph;
        let (op, args) = match self.form {
            Form::Object(class) => (Op::New(class), vec![]),
            Form::Array(class, length) => (Op::NewArray(class), vec![graph.int(length.into())]),
            Form::Vector(vector) => (Op::NewVector(vector), self.held.values.clone()),
        };
        let object = graph.append(block, op, Type::Ref, &args);
        graph[object].state = state;
        graph[object].position = graph[self.object].position;
        for (&part, &value) in self.parts.iter().zip(&self.held.values) {
            match part {
                _ if graph[value].op == Op::Const(0) => {}
                Part::Field(field) => {
                    _ = graph.append(block, Op::Store(field, Order::Plain), Type::Void, &[object, value])
                }
                Part::Element(index) => {
                    let element = Some(stored_type(self.form, part)).filter(|&it| it != BasicType::Boolean);
                    let args = [object, graph.int(index.into()), value];
                    graph.append(block, Op::StoreElement(element.unwrap_or(BasicType::Byte), 0), Type::Void, &args);
                }
                Part::Payload | Part::Lock(_) => {}
            }
        }
        // JLS §17.5: the fence of a constructor now comes too early, for this object or for one that holds it.
        if !matches!(self.form, Form::Vector(_)) {
            graph.append(block, Op::Fence(Fence::Stores), Type::Void, &[]);
        }
        self.held = Held { values: vec![object], is_real: true, locks: Vec::new() };
        self.copied = None;
    }

    fn node(&mut self, block: Block, value: Value) {
        self.graph[block].nodes.push(value);
        if self.held.is_real {
            rename(&mut self.graph[value].args, self.object, self.held.values[0]);
        } else if let Some(operand) = self.graph[value].args.iter().position(|&arg| arg == self.object) {
            self.virtual_use(block, value, operand);
        }
        self.graph[value].state = self.graph[value].state.map(|state| self.state(state));
    }

    fn virtual_use(&mut self, block: Block, value: Value, operand: usize) {
        let node = self.graph[value].clone();
        match uses::classify(self.graph, self.form, &node, operand) {
            Use::Access(part) => {
                let place = self.parts.iter().position(|&known| known == part).expect("each use was listed");
                if node.ty != Type::Void {
                    return self.graph.replace(value, self.held.values[place]);
                }
                self.held.values[place] = node.args[node.args.len() - 1];
                self.copied = None;
            }
            Use::Lock => {
                // Only the entry has the state of the frame that locks.
                match node.state.filter(|_| node.op == Op::MonitorEnter) {
                    Some(state) => self.held.locks.push(self.graph.frames(state).count() as u8 - 1),
                    None => _ = self.held.locks.pop(),
                }
                self.copied = None;
            }
            Use::Comparison => {
                let outcome = self.compared([node.args[0], node.args[1]]);
                return self.graph[value].args[..2].copy_from_slice(&outcome);
            }
            // No one can see the object go, but they can see what only it holds.
            Use::Mention if node.op == Op::KeepAlive => {
                for &held in &self.held.values {
                    if self.graph[held].ty == Type::Ref {
                        self.graph.append(block, Op::KeepAlive, Type::Void, &[held]);
                    }
                }
            }
            Use::Mention => {}
            Use::Escape => unreachable!("the object is allocated before it escapes"),
        }
        self.graph.remove(value);
    }

    /// Numbers that are equal if these two are, of which one is the object.
    fn compared(&mut self, [left, right]: [Value; 2]) -> [Value; 2] {
        [self.graph.int(1), self.graph.int((left == right).into())]
    }

    fn end(&mut self, block: Block) {
        let mut end = self.graph[block].end.clone();
        match &mut end {
            _ if self.held.is_real => rename(end.args_mut(), self.object, self.held.values[0]),
            End::Branch(Condition { args, .. }, _) if args.contains(&self.object) => *args = self.compared(*args),
            End::Jump(target, args) => {
                for (param, _) in self.graph[*target].params.iter().zip(args).filter(|(_, arg)| **arg == self.object) {
                    let params = self.new.replacing[param].clone();
                    self.new.pass(block, &params, &self.held.values);
                }
            }
            _ => {}
        }
        if let End::Exit { state, .. } = &mut end {
            *state = self.state(*state);
        }
        self.graph[block].end = end;
    }

    /// The state with what stands for the object, if it has to do with that.
    fn state(&mut self, state: StateId) -> StateId {
        let (object, held) = (self.object, &self.held);
        match self.copied {
            Some((original, copy)) if original == state => return copy,
            _ if held.locks.is_empty() && !self.graph.state_values(Some(state)).any(|it| it == object) => return state,
            _ => {}
        }
        let copy = if held.is_real {
            Renaming::new(&[object], &held.values).state(self.graph, state)
        } else {
            let mut copy = self.graph[state].clone();
            let locks = held.locks.iter().map(|&depth| (Part::Lock(depth), object));
            let parts = self.parts.iter().copied().zip(held.values.iter().copied()).chain(locks);
            copy.fields.extend(parts.map(|(part, value)| VirtualField { object, part, value }));
            self.graph.new_state(copy)
        };
        self.copied = Some((state, copy));
        copy
    }
}

fn rename(values: &mut [Value], from: Value, to: Value) {
    values.iter_mut().filter(|value| **value == from).for_each(|value| *value = to);
}
