//! The text of a graph. It holds no addresses, so it is the same on every run.

use super::cfg::Cfg;
use super::{Condition, End, Graph, Op, StateId, Type, Value};
use std::fmt;

impl Graph {
    pub(super) fn name(&self, value: Value) -> String {
        match (self[value].op, self[value].ty) {
            (Op::Const(_), Type::Ref) => "null".into(),
            (Op::Const(bits), Type::Float) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Const(bits), Type::Double) => format!("{:?}", f64::from_bits(bits)),
            (Op::Const(bits), Type::Long) => format!("{}L", bits as i64),
            (Op::Const(bits), _) => (bits as i32).to_string(),
            (Op::Object(_), _) => format!("object{}", value.0),
            (Op::ClassId(class), _) => format!("{class}.class"),
            (Op::MethodId(method), _) => method.to_string(),
            (Op::Virtual(_), _) => format!("virtual{}", value.0),
            _ => format!("v{}", value.0),
        }
    }

    fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn condition_text(&self, Condition { test, args, expected }: Condition) -> String {
        format!("{}{test:?}({})", if expected { "" } else { "not " }, self.names(&args))
    }

    fn state_text(&self, state: Option<StateId>) -> String {
        let frames = state.into_iter().flat_map(|state| self.frames(state));
        let text = frames.map(|frame| {
            let values: Vec<_> = frame.registers.iter().map(|(_, value)| *value).collect();
            format!("  [{}@{}: {}]", frame.body.method, frame.body.bci(frame.pc).0, self.names(&values))
        });
        text.collect()
    }

    fn node_text(&self, value: Value) -> String {
        let (node, condition) =
            (&self[value], self.condition_of(value).map(|condition| self.condition_text(condition)));
        let (condition, args) =
            (condition.clone().unwrap_or_default(), &node.args[if condition.is_some() { 2 } else { 0 }..]);
        let op = match node.op {
            Op::Register(register) => format!("Register {register}"),
            Op::Binary(op) => format!("{op:?}"),
            Op::Convert(conversion) => format!("{conversion:?}"),
            Op::Compare(comparison) => format!("Compare {comparison:?}"),
            Op::Test(..) => condition,
            Op::Select(..) => format!("Select {condition}"),
            Op::Guard(.., site) => format!("Guard {condition} else {:?}", site.reason),
            Op::Intrinsic(intrinsic) => format!("{intrinsic:?}"),
            Op::InstanceOf(class, _) => format!("InstanceOf {class}"),
            Op::Metadata(place) => format!("Metadata +{}", place.offset.0),
            Op::Selected(method) => format!("Selected {method}"),
            Op::Load(place, order) => format!("Load {order:?} +{}", place.offset.0),
            Op::Store(place, order) => format!("Store {order:?} +{}", place.offset.0),
            Op::LoadElement(ty) => format!("LoadElement {ty:?}"),
            Op::StoreElement(ty) => format!("StoreElement {ty:?}"),
            Op::RawLoad(ty, order) => format!("RawLoad {order:?} {ty:?}"),
            Op::RawStore(ty, order) => format!("RawStore {order:?} {ty:?}"),
            Op::FetchAndUpdate(_, adds) => if adds { "FetchAndAdd" } else { "Swap" }.into(),
            Op::Fence(full) => if full { "Fence" } else { "StoreFence" }.into(),
            Op::New(class) | Op::NewArray(class) => format!("New {class}"),
            Op::Call(unwind) => format!("Call {unwind:?}"),
            Op::CallHelper(helper, unwind) => format!("Call {unwind:?} {}", helper.name),
            Op::CallRoutine(routine) => format!("Call {}", routine.name),
            Op::CallMath(method) => format!("Call {method}"),
            Op::Splat => "Splat".into(),
            Op::Lane(lane) => format!("Lane {lane}"),
            Op::Negate => "Negate".into(),
            Op::ClassOf => "ClassOf".into(),
            Op::ArrayLength => "ArrayLength".into(),
            Op::IsSubtype => "IsSubtype".into(),
            Op::MirrorOf => "MirrorOf".into(),
            Op::CurrentThread => "CurrentThread".into(),
            Op::CompareAndSwap(_) => "CompareAndSwap".into(),
            Op::MonitorEnter => "MonitorEnter".into(),
            Op::MonitorExit => "MonitorExit".into(),
            Op::LoopEntry(_) => "LoopEntry".into(),
            Op::Poll => "Poll".into(),
            Op::CheckStack => "CheckStack".into(),
            Op::KeepAlive => "KeepAlive".into(),
            Op::Threw => "Threw".into(),
            Op::TakeException => "TakeException".into(),
            _ => self.name(value),
        };
        let result = if node.ty == Type::Void { String::new() } else { format!("v{}: {:?} = ", value.0, node.ty) };
        format!("{}{}", format!("{result}{op} {}", self.names(args)).trim_end(), self.state_text(node.state))
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for block in Cfg::new(self).order {
            writeln!(f, "b{}({}):", block.0, self.names(&self[block].params))?;
            self[block].nodes.iter().try_for_each(|&value| writeln!(f, "    {}", self.node_text(value)))?;
            let (end, args) = (&self[block].end, self.names(self[block].end.args()));
            match end {
                End::Open => writeln!(f, "    ..."),
                End::Jump(target, _) => writeln!(f, "    Jump b{}({args})", target.0),
                End::Branch(condition, [then, otherwise]) => {
                    writeln!(f, "    If {} b{} else b{}", self.condition_text(*condition), then.0, otherwise.0)
                }
                End::Switch { cases, default, .. } => {
                    let cases: String = cases.iter().map(|(key, target)| format!(" {key}: b{},", target.0)).collect();
                    writeln!(f, "    Switch {args}{cases} else b{}", default.0)
                }
                End::Return(_) => writeln!(f, "    Return({args})"),
                End::Throw(_) => writeln!(f, "    Throw({args})"),
                End::Exit { site, .. } => {
                    writeln!(f, "    Exit {:?}({args}){}", site.reason, self.state_text(end.state()))
                }
            }?;
        }
        Ok(())
    }
}
