//! Each operand meets the need of its user, and each stamp has its reason.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::Field;
use rjit_runtime::classfile::BasicType;
use rustc_hash::FxHashMap;

pub fn check(graph: &Graph, cfg: &Cfg) -> Result<(), String> {
    let mut anchors: FxHashMap<Value, Condition> = FxHashMap::default();
    for &block in &cfg.order {
        for &value in &graph[block].nodes {
            let node = &graph[value];
            if node.op.is_anchor() {
                let at_start = cfg.condition_at(graph, block).filter(|_| graph.arm(block) == Some(value));
                let condition = graph.condition_of(value).or(at_start);
                anchors.insert(value, condition.ok_or(format!("{} starts no arm of a branch", graph.name(value)))?);
            }
            let contract = table::contract(node.op, node.ty);
            for (index, &operand) in node.args.iter().enumerate() {
                if !meets(graph, node, operand, contract.need(index)) {
                    let user = graph.name(value);
                    let need = describe(contract.need(index));
                    return Err(format!("{user} needs {need}, which {} is not known to be", graph.name(operand)));
                }
            }
            if !is_justified(graph, value, &anchors) {
                return Err(format!("nothing justifies what {} says of its value", graph.name(value)));
            }
        }
        check_end(graph, block)?;
    }
    Ok(())
}

fn check_end(graph: &Graph, block: Block) -> Result<(), String> {
    match &graph[block].end {
        End::Jump(target, args) => {
            for (&param, &arg) in graph[*target].params.iter().zip(args) {
                if !graph[arg].stamp.implies(graph[param].stamp) {
                    return Err(format!("{} lacks the stamp of {}", graph.name(arg), graph.name(param)));
                }
            }
            Ok(())
        }
        End::Branch(Condition { args: [left, right], .. }, _) if graph[*left].ty != graph[*right].ty => {
            Err(format!("b{} compares values of different types", block.0))
        }
        End::Switch { key, .. } if graph[*key].ty != Type::Int => Err(format!("b{} switches on no int", block.0)),
        End::Throw(thrown) if graph[*thrown].ty != Type::Ref => Err(format!("b{} throws no object", block.0)),
        _ => Ok(()),
    }
}

fn meets(graph: &Graph, user: &Node, operand: Value, need: Need) -> bool {
    let Node { op, ty, stamp, .. } = graph[operand];
    let fits = match need {
        Need::Any => true,
        Need::Of(wanted) => ty == wanted,
        Need::Like | Need::Divisor => ty == user.ty,
        Need::Length => ty == Type::Int,
        Need::Stored(_) if matches!(ty, Type::Vector(_)) => return true,
        Need::Stored(stored) => ty == stored.into(),
        Need::Object(_) => ty == Type::Ref,
        Need::ClassId(_) => ty == Type::Class,
        Need::MethodId => ty == Type::Method,
        Need::Mirror(class) => matches!(op, Op::Object(constant) if constant.mirrored == Some(class)),
        Need::Index => ty == Type::Int && infer::is_index_of(graph, operand, user.args[0]),
        Need::Anchor => op.is_anchor(),
    };
    fits && stamp.implies(need.stamp())
}

fn describe(need: Need) -> String {
    match need {
        Need::Any => "a value".into(),
        Need::Of(ty) => format!("a value of type {ty:?}"),
        Need::Like => "a value of its own type".into(),
        Need::Divisor => "a divisor that is not zero".into(),
        Need::Length => "a length that is not negative".into(),
        Need::Stored(ty) => format!("a value that fits a {ty:?}"),
        Need::Object(_) => format!("an object that is{}", need.stamp()),
        Need::ClassId(_) => format!("a class id that is{}", need.stamp()),
        Need::MethodId => "a method id that is not zero".into(),
        Need::Mirror(class) => format!("the mirror of {class}"),
        Need::Index => "an index that was checked against its array".into(),
        Need::Anchor => "a guard or an arm".into(),
    }
}

fn is_justified(graph: &Graph, value: Value, anchors: &FxHashMap<Value, Condition>) -> bool {
    let Node { op, ty, stamp, ref args, .. } = graph[value];
    let is_inferred = || infer::stamp(graph, op, ty, args).implies(stamp);
    let is_anchored = || args.last().is_some_and(|anchor| infer::justifies(graph, anchors[anchor], value));
    match op {
        Op::Cast => is_anchored(),
        Op::Index => is_anchored() && is_inferred(),
        Op::Select(_) => args[2..].iter().all(|&choice| graph[choice].stamp.implies(stamp)),
        Op::Load(field, _) if ty == Type::Ref => is_declared(field, stamp),
        // These are pinned, and take their stamps from bytecode verification. `--check-beliefs` tests them.
        Op::Vouched | Op::Register(_) => true,
        _ => is_inferred(),
    }
}

/// Whether the stamp says no more than the field's descriptor.
fn is_declared(field: Field, stamp: Stamp) -> bool {
    let named = stamp.class().filter(|class| class.descriptor() == field.descriptor());
    let holds_references = matches!(field.descriptor(), [b'[', b'[' | b'L', ..]);
    Stamp::declared(named).implies(stamp)
        || holds_references && Stamp::within(Bound::array_of(BasicType::Reference)).implies(stamp)
}
