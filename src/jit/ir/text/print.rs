//! From a graph to its text.

use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use crate::jit::vm::Position;
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

fn word(item: &impl Serialize) -> String {
    ron::to_string(item).expect("it is plain data")
}

fn position_text(position: Position) -> String {
    format!("{} {}", word(&position.body.method()), position.pc.0)
}

/// Each word follows a space.
impl Display for Stamp {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(bound) = self.bound {
            write!(f, " {}", word(&bound))?;
        }
        match self.zero {
            Zero::Maybe => {}
            Zero::Never => f.write_str(" nonzero")?,
            Zero::Always => f.write_str(" zero")?,
        }
        if self.has_range() {
            write!(f, " {}..{}", self.low, self.high)?;
        }
        Ok(())
    }
}

impl Graph {
    pub fn name(&self, value: Value) -> String {
        match (self[value].op, self[value].ty) {
            (Op::Const(_), Type::Ref) => "null".into(),
            (Op::Const(_), Type::Method) => "nomethod".into(),
            (Op::Const(bits), Type::Float) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Const(bits), Type::Double) => format!("{:?}d", f64::from_bits(bits)),
            (Op::Const(bits), Type::Long) => format!("{}L", bits as i64),
            (Op::Const(bits), _) => (bits as i32).to_string(),
            (op @ (Op::ClassId(_) | Op::MethodId(_)), _) => word(&op),
            _ => format!("v{}", value.0),
        }
    }

    fn write_operands(&self, f: &mut Formatter, args: &[Value], state: Option<StateId>) -> fmt::Result {
        for &arg in args {
            write!(f, " {}", self.name(arg))?;
        }
        let Some(state) = state else { return Ok(()) };
        for frame in self.frames(state) {
            write!(f, " [ {}", position_text(frame.position))?;
            for &(register, value) in &frame.registers {
                write!(f, " r{}={}", register.0, self.name(value))?;
            }
            f.write_str(" ]")?;
        }
        for &VirtualField { object, part, value } in &self[state].fields {
            write!(f, " {{ {} {} {} }}", self.name(object), word(&part), self.name(value))?;
        }
        Ok(())
    }

    fn write_node(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        let node = &self[value];
        write!(f, "v{}", value.0)?;
        if node.ty != Type::Void {
            write!(f, ": {}{}", word(&node.ty), node.stamp)?;
        }
        write!(f, " = {}", word(&node.op))?;
        self.write_operands(f, &node.args, node.state)?;
        writeln!(f)
    }

    fn write_end(&self, f: &mut Formatter, end: &End) -> fmt::Result {
        match end {
            End::Open => f.write_str("Open"),
            End::Jump(target, _) => write!(f, "Jump b{}", target.0),
            End::Branch(condition, _) => write!(f, "Branch {:?}", condition.test),
            End::Switch { .. } => f.write_str("Switch"),
            End::Return(_) => f.write_str("Return"),
            End::Throw(_) => f.write_str("Throw"),
            End::Exit { speculation, .. } => write!(f, "Exit {:?}", speculation.reason),
        }?;
        self.write_operands(f, end.args(), end.state())?;
        if let End::Branch(_, [then, otherwise]) = end {
            write!(f, " b{} b{}", then.0, otherwise.0)?;
        }
        if let End::Switch { cases, default, .. } = end {
            write!(f, " b{}", default.0)?;
            for (key, target) in cases {
                write!(f, " {key}:b{}", target.0)?;
            }
        }
        writeln!(f)
    }

    /// The constant objects and removed allocations that the blocks mention.
    fn objects_in(&self, blocks: &[Block]) -> BTreeSet<Value> {
        let nodes = self.nodes_in(blocks).map(|value| (self[value].args.as_slice(), self[value].state));
        let ends = blocks.iter().map(|&block| (self[block].end.args(), self[block].end.state()));
        let used = nodes.chain(ends).flat_map(|(args, state)| args.iter().copied().chain(self.state_values(state)));
        used.filter(|&value| matches!(self[value].op, Op::Object(_)) || self[value].op.is_virtual()).collect()
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let blocks = Cfg::new(self).order;
        writeln!(f, "graph {} {:?}", position_text(self.entry), self.stage)?;
        for object in self.objects_in(&blocks) {
            self.write_node(f, object)?;
            if let Some(length) = self.constant_lengths.get(&object) {
                writeln!(f, "length v{} {length}", object.0)?;
            }
        }
        for block in blocks {
            writeln!(f, "b{} *{}", block.0, self[block].frequency)?;
            for &value in self[block].params.iter().chain(&self[block].nodes) {
                f.write_str("    ")?;
                self.write_node(f, value)?;
            }
            f.write_str("    ")?;
            self.write_end(f, &self[block].end)?;
        }
        Ok(())
    }
}
