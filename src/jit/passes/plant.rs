//! Faults for `--plant-fault`, to show that the tools which look for such faults find them.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::memory::Address;
use crate::jit::ir::*;
use crate::jit::vm::Class;
use rjit_runtime::code::BinaryOp;

/// The help of `--fault-kind` describes each.
#[derive(Clone, Copy)]
pub enum PlantedFault {
    Arithmetic,
    Class,
    Exactness,
    NonNull,
    Range,
    RemovedCheck,
    ForwardedLoad,
}

/// The graph still verifies: each fault goes where the verifier must take the compiler's word.
pub fn plant(graph: &mut Graph, fault: PlantedFault) {
    for param in graph[ENTRY].params.clone() {
        let Node { ty, stamp, .. } = graph[param];
        graph[param].stamp = stamp.and(match (fault, ty) {
            (PlantedFault::Class, Type::Ref) if stamp.bound.is_none() => {
                Stamp::within(Bound::Subtype(Class::throwable()))
            }
            (PlantedFault::Exactness, Type::Ref) => {
                Stamp::within(Bound::Exact(stamp.class().unwrap_or(Class::object())))
            }
            (PlantedFault::NonNull, Type::Ref) => Stamp::NON_ZERO,
            (PlantedFault::Range, Type::Int) => Stamp::NON_NEGATIVE,
            _ => Stamp::ANY,
        });
    }
    for block in Cfg::new(graph).order {
        for value in graph[block].nodes.clone() {
            match (fault, graph[value].op) {
                (PlantedFault::Arithmetic, Op::Binary(BinaryOp::Add)) if !graph[value].stamp.has_range() => {
                    graph[value].op = Op::Binary(BinaryOp::Sub);
                }
                (PlantedFault::RemovedCheck, Op::Guard(Test::Below, _)) => graph.drop_guard(value),
                (PlantedFault::RemovedCheck, Op::Index) => graph.pin(value),
                (PlantedFault::ForwardedLoad, Op::Load(..)) => {
                    forward_wrongly(graph, block, value);
                }
                _ => {}
            }
        }
    }
    graph.resolve_aliases();
}

fn forward_wrongly(graph: &mut Graph, block: Block, load: Value) -> Option<()> {
    let address = Address::of(graph, load)?;
    let nodes = &graph[block].nodes;
    let place = nodes.iter().position(|&value| value == load)?;
    let stores_there = |&&value: &&Value| {
        matches!(graph[value].op, Op::Store(..))
            && Address::of(graph, value).is_some_and(|other| other.key(graph) == address.key(graph))
    };
    let stored = graph[*nodes[..place].iter().rfind(stores_there)?].args[1];
    if graph.checks == Checks::Beliefs {
        let belief = graph.claim(address, stored, graph[load].position)?;
        graph[belief].op = Op::Believe(Belief::Holds(address.slot, address.order));
        graph[block].nodes.insert(place, belief);
    }
    graph.replace(load, stored);
    Some(())
}
