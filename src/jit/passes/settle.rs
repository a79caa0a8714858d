//! Ends escape analysis: drops its checkpoints, and spells out the allocation of each vector that it has left.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::{Class, Field};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::elements_start;

pub fn run(graph: &mut Graph) -> bool {
    let mut changed = false;
    for block in Cfg::new(graph).order {
        for value in std::mem::take(&mut graph[block].nodes) {
            match graph[value].op {
                Op::Checkpoint => changed = true,
                Op::NewVector(vector) => allocate(graph, block, value, vector),
                _ => graph[block].nodes.push(value),
            }
        }
    }
    changed
}

/// Nothing has either object until both are whole, so an exit may repeat all this.
fn allocate(graph: &mut Graph, block: Block, object: Value, vector: VectorClass) {
    let mut lanes = graph[object].args[0];
    if !vector.is_whole() {
        let halves = graph.pure(block, Op::Lanewise(Lanewise::Bitcast), Type::Vector(BasicType::Long), &[lanes]);
        lanes = graph.append(block, Op::Lane(0), Type::Long, &[halves]);
    }
    let length = graph.int(vector.length.into());
    let array = graph.append(block, Op::NewArray(Class::array_of(vector.element)), Type::Ref, &[length]);
    graph[array].state = graph[object].state;
    let start = graph.long(elements_start(vector.element).into());
    graph.append(block, Op::RawStore(BasicType::Long, Order::Plain), Type::Void, &[array, start, lanes]);
    graph[object].op = Op::New(vector.class);
    graph[object].args.clear();
    graph[block].nodes.push(object);
    graph.append(block, Op::Store(Field::vector_payload(), Order::Plain), Type::Void, &[object, array]);
    graph.append(block, Op::Fence(Fence::Stores), Type::Void, &[]);
}
