//! What holds at every stage: the rules of SSA form, and the shapes of nodes, ends and states.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use cranelift_entity::SecondaryMap;

/// Every use is dominated by its definition, and every node and jump has the operands and the state that it takes.
pub fn check(graph: &Graph, cfg: &Cfg) -> Result<(), String> {
    let mut homes = graph.by_value(None);
    for &block in &cfg.order {
        for &param in &graph[block].params {
            homes[param] = Some(block);
        }
        let check_uses = |homes: &SecondaryMap<Value, Option<Block>>, args: &[Value], state: Option<StateId>| {
            for used in args.iter().copied().chain(graph.state_values(state)) {
                if !graph.is_floating(used) && !homes[used].is_some_and(|home| cfg.dominates(home, block)) {
                    return Err(format!("{} is used in b{} where it is not defined", graph.name(used), block.0));
                }
            }
            if let Some(&used) = args.iter().find(|&&used| graph[used].op.is_virtual()) {
                return Err(format!("b{} uses {}, whose allocation was removed", block.0, graph.name(used)));
            }
            state.map_or(Ok(()), |state| check_virtual_fields(graph, state))
        };
        for &value in &graph[block].nodes {
            check_node(graph, value).map_err(|fault| format!("{} {fault}", graph.name(value)))?;
            check_uses(&homes, &graph[value].args, graph[value].state)?;
            if homes[value].is_some() {
                return Err(format!("{} is defined twice", graph.name(value)));
            }
            homes[value] = Some(block);
        }
        check_uses(&homes, graph[block].end.args(), graph[block].end.state())?;
        check_end(graph, cfg, block)?;
    }
    Ok(())
}

fn check_node(graph: &Graph, value: Value) -> Result<(), &'static str> {
    let node = &graph[value];
    if graph.is_floating(value) || matches!(node.op, Op::Param | Op::Alias | Op::Removed) {
        return Err("does not belong among a block's nodes");
    }
    if !table::contract(node.op, node.ty).allows(node.args.len()) {
        return Err("has the wrong number of operands");
    }
    if node.state.is_some() != (node.control() != Control::Continues) {
        return Err("must have a state if, and only if, it may exit");
    }
    if graph.stage == Stage::Erased && node.op.is_cast() {
        return Err("is a cast that was not erased");
    }
    Ok(())
}

fn check_end(graph: &Graph, cfg: &Cfg, block: Block) -> Result<(), String> {
    let types = |values: &[Value]| values.iter().map(|&value| graph[value].ty).collect::<Vec<Type>>();
    let is_shared = |target: &Block| cfg.predecessors[*target].len() > 1 || !graph[*target].params.is_empty();
    match &graph[block].end {
        End::Open => Err(format!("b{} has no end", block.0)),
        End::Jump(target, args) if types(args) != types(&graph[*target].params) || *target == ENTRY => {
            Err(format!("b{} passes the wrong arguments to b{}", block.0, target.0))
        }
        end @ (End::Branch(..) | End::Switch { .. }) if end.successors().iter().any(is_shared) => {
            Err(format!("b{} branches to a block that is also a merge", block.0))
        }
        _ => Ok(()),
    }
}

/// An exit gives each of these parts to the object that it makes.
fn check_virtual_fields(graph: &Graph, state: StateId) -> Result<(), String> {
    let fields = &graph[state].fields;
    for (index, &VirtualField { object, part, value }) in fields.iter().enumerate() {
        let ty = graph[value].ty;
        let is_new = fields[..index].iter().all(|other| other.object != object || other.part != part);
        let fits = match (graph[object].op, part) {
            (Op::Virtual(class), Part::Field(field)) => {
                is_new && class.is_subtype_of(field.holder()) && !field.is_static() && ty == field.ty().into()
            }
            (Op::VirtualArray(class, length), Part::Element(index)) => {
                is_new && index < length && ty == class.element_type().into()
            }
            (Op::VirtualVector(vector), Part::Payload) => is_new && ty == vector.payload(),
            (Op::Virtual(_) | Op::VirtualArray(..), Part::Lock(depth)) => {
                value == object && usize::from(depth) < graph.frames(state).count()
            }
            _ => false,
        };
        if !fits {
            return Err(format!("a state gives {} a part that does not fit it", graph.name(object)));
        }
    }
    Ok(())
}
