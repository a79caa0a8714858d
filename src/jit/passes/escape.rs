//! Scalar replacement: an object that is only read, written and named in states becomes the values of its fields.
//! An exit makes it after all.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use rjit_runtime::model::Shape;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Default)]
struct Uses {
    escapes: bool,
    places: Vec<Place>,
    blocks: Vec<Block>,
}

pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let mut objects: BTreeMap<Value, (Block, Uses)> = BTreeMap::new();
    for &block in &cfg.order {
        let is_candidate = |value: &&Value| matches!(graph[**value].op, Op::New(class) if class.shape == Shape::Plain);
        objects.extend(graph[block].nodes.iter().filter(is_candidate).map(|&value| (value, (block, Uses::default()))));
    }
    if objects.is_empty() {
        return false;
    }
    for &block in &cfg.order {
        let nodes =
            graph[block].nodes.iter().map(|&value| (graph[value].op, graph[value].args.as_slice(), graph[value].state));
        for (op, args, state) in nodes.chain([(Op::Removed, graph[block].end.args(), graph[block].end.state())]) {
            for (index, used) in args.iter().copied().chain(graph.state_values(state)).enumerate() {
                let Some((_, uses)) = objects.get_mut(&used).filter(|(_, uses)| !uses.escapes) else { continue };
                uses.blocks.extend((uses.blocks.last() != Some(&block)).then_some(block));
                match op {
                    _ if index >= args.len() => {}
                    Op::Load(place, _) | Op::Store(place, _) if index == 0 && has_field(graph, used, place) => {
                        uses.places.extend((!uses.places.contains(&place)).then_some(place));
                    }
                    _ => uses.escapes = true,
                }
            }
        }
    }
    objects.retain(|_, (_, uses)| !uses.escapes);
    objects.iter().for_each(|(&object, (home, uses))| replace(graph, &cfg, object, *home, uses));
    graph.resolve_aliases();
    !objects.is_empty()
}

/// Code behind a cast that can only fail may name another class's field, which an exit must not write.
fn has_field(graph: &Graph, object: Value, place: Place) -> bool {
    let Op::New(class) = graph[object].op else { return false };
    let mut fields = class.ancestry().flat_map(|class| &class.fields);
    fields.any(|field| !field.is_static() && field.offset == place.offset && field.ty == place.ty)
}

fn replace(graph: &mut Graph, cfg: &Cfg, object: Value, home: Block, uses: &Uses) {
    let Op::New(class) = graph[object].op else { return };
    let mut live = vec![false; graph.blocks.len()];
    live[home.index()] = true;
    let mut pending = uses.blocks.clone();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut live[block.index()], true) {
            pending.extend(&cfg.predecessors[block.index()]);
        }
    }
    let mut at_end: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
    let mut merges = Vec::new();
    for &block in cfg.order.iter().filter(|block| live[block.index()]) {
        let types = uses.places.iter().map(|place| Type::from(place.ty));
        let mut fields: Vec<Value> = match cfg.predecessors[block.index()].as_slice() {
            _ if block == home => types.map(|ty| graph.constant(ty, 0)).collect(),
            [only] => at_end[only].clone(),
            _ => {
                merges.push(block);
                types.map(|ty| graph.new_param(block, ty)).collect()
            }
        };
        // Nodes that share a state and see the same fields go on sharing one.
        let mut last: Option<(StateId, Vec<Value>, StateId)> = None;
        let mut describe = |graph: &mut Graph, state: StateId, fields: &[Value]| match &last {
            Some((before, seen, after)) if *before == state && seen == fields => *after,
            _ if !graph.state_values(Some(state)).any(|value| value == object) => state,
            _ => {
                let mut copy = graph[state].clone();
                copy.fields.extend(uses.places.iter().zip(fields).map(|(&place, &value)| VirtualField {
                    object,
                    place,
                    value,
                }));
                last.insert((state, fields.to_vec(), graph.new_state(copy))).2
            }
        };
        for value in graph[block].nodes.clone() {
            let position = |place: Place| uses.places.iter().position(|&known| known == place).unwrap_or_default();
            match graph[value].op {
                Op::Load(place, _) if graph[value].args[0] == object => graph.alias(value, fields[position(place)]),
                Op::Store(place, _) if graph[value].args[0] == object => {
                    fields[position(place)] = graph[value].args[1];
                    graph[value].op = Op::Removed;
                }
                _ => graph[value].state = graph[value].state.map(|state| describe(graph, state, &fields)),
            }
        }
        if let End::Exit { state, site, exception } = graph[block].end {
            graph[block].end = End::Exit { state: describe(graph, state, &fields), site, exception };
        }
        at_end.insert(block, fields);
    }
    for from in merges.iter().flat_map(|block| &cfg.predecessors[block.index()]) {
        if let End::Jump(_, args) = &mut graph[*from].end {
            args.extend(&at_end[from]);
        }
    }
    graph[home].nodes.retain(|&value| value != object);
    (graph[object].op, graph[object].state) = (Op::Virtual(class), None);
}
