//! The objects that escape analysis might replace, and how each is used.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::Class;
use std::collections::BTreeMap;

const LONGEST_ARRAY: i64 = 16;
/// A scope counts them in a byte.
const MOST_ELIDED_LOCKS: usize = u8::MAX as usize;
/// The place of a block's end among its nodes.
pub const END: usize = usize::MAX;

#[derive(Clone, Copy)]
pub enum Form {
    Object(Class),
    /// With its length.
    Array(Class, u8),
    Vector(VectorClass),
}

pub struct Candidate {
    pub form: Form,
    pub home: Block,
    /// Those that are read or written.
    pub parts: Vec<Part>,
    /// Those that mention it.
    pub blocks: Vec<Block>,
    /// The nodes that need it to exist.
    pub escapes: Vec<(Block, usize)>,
    /// The jumps that pass it, each with its parameter.
    pub passes: Vec<(Block, Value)>,
    /// The objects that it is stored in.
    pub holders: Vec<Value>,
    pub has_locks: bool,
}

pub type Candidates = BTreeMap<Value, Candidate>;

/// What a node does with an operand.
pub enum Use {
    Access(Part),
    Lock,
    /// It only asks whether it is the same as another.
    Comparison,
    /// It becomes no code, or only a check.
    Mention,
    Escape,
}

pub fn classify(graph: &Graph, form: Form, node: &Node, operand: usize) -> Use {
    match (node.op, form) {
        (Op::KeepAlive | Op::Believe(_), _) => Use::Mention,
        (Op::Payload(_), Form::Vector(_)) => Use::Access(Part::Payload),
        (_, Form::Vector(_)) => Use::Escape,
        (Op::Load(field, _) | Op::Store(field, _), Form::Object(_)) if operand == 0 => Use::Access(Part::Field(field)),
        (Op::LoadElement(_, 0) | Op::StoreElement(_, 0), Form::Array(_, length)) if operand == 0 => {
            let index = graph.integer(node.args[1]).and_then(|index| u8::try_from(index).ok());
            index.filter(|&index| index < length).map_or(Use::Escape, |index| Use::Access(Part::Element(index)))
        }
        (Op::MonitorEnter | Op::MonitorExit, _) => Use::Lock,
        (Op::Guard(..) | Op::Test(_) | Op::Select(_), _) if operand < 2 => Use::Comparison,
        _ => Use::Escape,
    }
}

fn form_of_allocation(graph: &Graph, node: &Node) -> Option<Form> {
    match node.op {
        Op::New(class) => class.is_plain().then_some(Form::Object(class)),
        Op::NewArray(class) => {
            let length = graph.integer(node.args[0]).filter(|length| (0..=LONGEST_ARRAY).contains(length))?;
            Some(Form::Array(class, length as u8))
        }
        Op::NewVector(vector) => Some(Form::Vector(vector)),
        _ => None,
    }
}

fn definitions(graph: &Graph, cfg: &Cfg) -> Candidates {
    let candidate = |form: Form, home: Block| Candidate {
        form,
        home,
        parts: if matches!(form, Form::Vector(_)) { vec![Part::Payload] } else { Vec::new() },
        blocks: Vec::new(),
        escapes: Vec::new(),
        passes: Vec::new(),
        holders: Vec::new(),
        has_locks: false,
    };
    let mut candidates = Candidates::new();
    for &home in &cfg.order {
        for &value in &graph[home].nodes {
            if let Some(form) = form_of_allocation(graph, &graph[value]) {
                candidates.insert(value, candidate(form, home));
            }
        }
    }
    let forms: Vec<Form> = candidates.values().map(|candidate| candidate.form).collect();
    // The members of a web must have one form. The library's own code makes vectors as it does any object.
    let is_vector = |class: Class| forms.iter().any(|form| matches!(form, Form::Vector(of) if of.class == class));
    candidates.retain(|_, candidate| !matches!(candidate.form, Form::Object(class) if is_vector(class)));
    for &home in &cfg.order[1..] {
        for &param in graph[home].params.iter().filter(|&&param| graph[param].ty == Type::Ref) {
            let stamp = graph[param].stamp;
            let Some(exact) = stamp.exact_class().filter(|_| stamp.is_non_zero()) else { continue };
            let vector = forms.iter().find(|form| matches!(form, Form::Vector(vector) if vector.class == exact));
            if let Some(&form) = vector.or(forms.iter().find(|form| matches!(form, Form::Object(of) if *of == exact))) {
                candidates.insert(param, candidate(form, home));
            }
        }
    }
    candidates
}

/// Leaves out those that escape in the block that makes them.
pub fn find(graph: &Graph, cfg: &Cfg) -> Candidates {
    let mut candidates = definitions(graph, cfg);
    let mut is_candidate = graph.by_value(false);
    candidates.keys().for_each(|&value| is_candidate[value] = true);
    let locks = graph.nodes_in(&cfg.order).filter(|&value| graph[value].op == Op::MonitorEnter).count();
    for &block in &cfg.order {
        let end = &graph[block].end;
        let nodes = graph[block].nodes.iter().enumerate().map(|(index, &value)| (index, Some(&graph[value])));
        for (index, node) in nodes.chain([(END, None)]) {
            if candidates.is_empty() {
                return candidates;
            }
            let (args, state) = node.map_or((end.args(), end.state()), |node| (&node.args, node.state));
            let used = args.iter().copied().chain(graph.state_values(state)).enumerate();
            for (operand, value) in used.filter(|&(_, value)| is_candidate[value]) {
                let Some(candidate) = candidates.get_mut(&value) else { continue };
                if candidate.blocks.last() != Some(&block) {
                    candidate.blocks.push(block);
                }
                let usage = match (node, end) {
                    _ if operand >= args.len() => Use::Mention,
                    (Some(node), _) => classify(graph, candidate.form, node, operand),
                    (None, End::Jump(target, _)) => {
                        candidate.passes.push((block, graph[*target].params[operand]));
                        Use::Mention
                    }
                    (None, End::Branch(..)) if !matches!(candidate.form, Form::Vector(_)) => Use::Comparison,
                    (None, _) => Use::Escape,
                };
                match usage {
                    Use::Access(part) if !candidate.parts.contains(&part) => candidate.parts.push(part),
                    Use::Access(_) | Use::Comparison | Use::Mention => {}
                    Use::Lock if locks <= MOST_ELIDED_LOCKS => candidate.has_locks = true,
                    Use::Lock | Use::Escape if block == candidate.home => _ = candidates.remove(&value),
                    Use::Lock | Use::Escape => {
                        candidate.escapes.push((block, index));
                        if node.is_some_and(|node| node.op.stored_type().is_some()) && operand > 0 {
                            candidate.holders.push(args[0]);
                        }
                    }
                }
            }
        }
    }
    candidates
}
