//! Says what was null at an instruction (JEP 358), by finding where each stack slot's value came from.

use super::instruction::{Shuffle, jump_target, long_form, switch_targets};
use super::opcode::{self, *};
use super::{Bci, ClassFile, CodeAttribute, Constant, CpIndex, Member, MemberRef, access, descriptor, mutf8};

/// How many steps of `a.b.c` are named.
const MAX_DETAIL: usize = 5;
/// Bounds the work on a large method: slots held over all instructions.
const MAX_SLOTS: usize = 1_000_000;

#[derive(Clone, Default, PartialEq)]
struct State {
    /// The instruction that pushed each slot, unless paths disagree.
    stack: Vec<Option<u16>>,
    /// The first 64 locals that have been stored to.
    written: u64,
}

impl State {
    /// Takes in what another path brings.
    fn merge(&mut self, other: &State) {
        self.written |= other.written;
        for (source, other_source) in self.stack.iter_mut().zip(&other.stack) {
            if source != other_source {
                *source = None;
            }
        }
    }
}

struct Method<'a> {
    class: &'a ClassFile<'a>,
    member: &'a Member<'a>,
    code: CodeAttribute<'a>,
    states: Vec<Option<State>>,
}

/// Nothing if the instruction cannot throw by itself, as when the program made the exception.
pub fn null_pointer_message(class: &ClassFile, member: &Member, bci: Bci) -> Option<String> {
    let code = member.code(&class.pool)?;
    let mut method = Method { class, member, code, states: vec![None; code.bytecode.len()] };
    let at = usize::from(bci.0);
    let (action, depth) = method.action(at)?;
    method.analyse(at);
    let cause = method.source(at, depth).and_then(|source| {
        let text = method.describe(source, at, MAX_DETAIL)?;
        let returned = matches!(code.bytecode[source], INVOKEVIRTUAL..=INVOKEINTERFACE);
        Some(format!(" because {}\"{text}\" is null", if returned { "the return value of " } else { "" }))
    });
    Some(format!("Cannot {action}{}", cause.unwrap_or_default()))
}

fn short_name(name: &str) -> String {
    ["Object", "String"].iter().fold(name.replace('/', "."), |name, short| match name.strip_prefix("java.lang.") {
        Some(rest) if rest.trim_end_matches("[]") == *short => rest.into(),
        _ => name,
    })
}

impl Method<'_> {
    fn u16(&self, at: usize) -> Option<u16> {
        Some(u16::from_be_bytes(*self.code.bytecode.get(at..)?.first_chunk()?))
    }

    fn reference(&self, at: usize) -> Option<MemberRef<'_>> {
        self.class.pool.member(CpIndex(self.u16(at + 1)?))
    }

    fn holder(&self, member: &MemberRef) -> Option<String> {
        Some(short_name(&mutf8::to_string(self.class.pool.class_name(member.class)?)))
    }

    fn method_name(&self, at: usize) -> Option<String> {
        let method = self.reference(at)?;
        let parameters: Vec<_> =
            descriptor::parameters(method.descriptor).map(|ty| short_name(&descriptor::external(ty))).collect();
        Some(format!("{}.{}({})", self.holder(&method)?, mutf8::to_string(method.name), parameters.join(", ")))
    }

    /// What the instruction tried, and how deep in the stack the null was.
    fn action(&self, at: usize) -> Option<(String, usize)> {
        const ELEMENTS: [&str; 8] = ["int", "long", "float", "double", "object", "byte/boolean", "char", "short"];
        let name = || self.reference(at).map(|member| mutf8::to_string(member.name));
        Some(match *self.code.bytecode.get(at)? {
            op @ IALOAD..=SALOAD => (format!("load from {} array", ELEMENTS[usize::from(op - IALOAD)]), 1),
            op @ IASTORE..=SASTORE => (
                format!("store to {} array", ELEMENTS[usize::from(op - IASTORE)]),
                if matches!(op, LASTORE | DASTORE) { 3 } else { 2 },
            ),
            ARRAYLENGTH => ("read the array length".into(), 0),
            ATHROW => ("throw exception".into(), 0),
            MONITORENTER => ("enter synchronized block".into(), 0),
            MONITOREXIT => ("exit synchronized block".into(), 0),
            GETFIELD => (format!("read field \"{}\"", name()?), 0),
            PUTFIELD => (format!("assign field \"{}\"", name()?), descriptor::slots(self.reference(at)?.descriptor)),
            INVOKEVIRTUAL | INVOKESPECIAL | INVOKEINTERFACE if name()? != "<init>" => (
                format!("invoke \"{}\"", self.method_name(at)?),
                descriptor::parameter_slots(self.reference(at)?.descriptor),
            ),
            _ => return None,
        })
    }

    fn source(&self, at: usize, depth: usize) -> Option<usize> {
        self.states[at].as_ref()?.stack.iter().rev().nth(depth).copied().flatten().map(usize::from)
    }

    /// The opcode with `wide` and the short forms undone, and its local.
    fn local(&self, at: usize) -> Option<(u8, u16)> {
        Some(match self.code.bytecode[at] {
            WIDE => (*self.code.bytecode.get(at + 1)?, self.u16(at + 2)?),
            op @ (ILOAD..=ALOAD | ISTORE..=ASTORE) => (op, (*self.code.bytecode.get(at + 1)?).into()),
            op => long_form(op).map(|(op, local)| (op, local.into()))?,
        })
    }

    /// The expression that the instruction at `source` computed for the one at `user`.
    fn describe(&self, source: usize, user: usize, detail: usize) -> Option<String> {
        let detail = detail.checked_sub(1)?;
        let operand = |depth| self.describe(self.source(source, depth)?, source, detail);
        if let Some((ILOAD | ALOAD, slot)) = self.local(source) {
            return Some(self.local_name(slot, source, user));
        }
        Some(match self.code.bytecode[source] {
            ACONST_NULL => "null".into(),
            op @ ICONST_M1..=ICONST_5 => (i32::from(op) - i32::from(ICONST_0)).to_string(),
            BIPUSH => (self.code.bytecode[source + 1] as i8).to_string(),
            SIPUSH => (self.u16(source + 1)? as i16).to_string(),
            IALOAD | AALOAD => {
                // An index counts as no step.
                let index = self.source(source, 0).and_then(|index| self.describe(index, source, detail + 1));
                format!("{}[{}]", operand(1).unwrap_or("<array>".into()), index.unwrap_or("...".into()))
            }
            GETSTATIC => self
                .reference(source)
                .and_then(|field| Some(format!("{}.{}", self.holder(&field)?, mutf8::to_string(field.name))))?,
            GETFIELD => {
                operand(0).map_or(String::new(), |object| object + ".")
                    + &mutf8::to_string(self.reference(source)?.name)
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE => self.method_name(source)?,
            _ => return None,
        })
    }

    fn local_name(&self, slot: u16, source: usize, user: usize) -> String {
        let covers =
            |start: u16, length: u16| (usize::from(start)..=usize::from(start) + usize::from(length)).contains(&source);
        if let Some(local) = self
            .code
            .local_variables(&self.class.pool)
            .find(|local| local.slot == slot && covers(local.start, local.length))
        {
            return mutf8::to_string(local.name);
        }
        let unchanged = slot < 64 && self.states[user].as_ref().is_some_and(|state| state.written >> slot & 1 == 0);
        if unchanged {
            let has_receiver = self.member.access & access::STATIC == 0;
            if has_receiver && slot == 0 {
                return "this".into();
            }
            let mut end = usize::from(has_receiver);
            for (number, parameter) in (1..).zip(descriptor::parameters(self.member.descriptor)) {
                end += descriptor::slots(parameter);
                if usize::from(slot) < end {
                    return format!("<parameter{number}>");
                }
            }
        }
        format!("<local{slot}>")
    }

    /// Finds the states in passes over the code, until the one at `goal` is known.
    fn analyse(&mut self, goal: usize) {
        self.states[0] = Some(State::default());
        for handler in self.code.handlers() {
            if let Some(state) = self.states.get_mut(usize::from(handler.handler)) {
                *state = Some(State { stack: vec![Some(handler.handler)], written: 0 });
            }
        }
        let mut slots = 0;
        loop {
            let mut at = 0;
            let mut grew = false;
            while let Some(length) = opcode::length_at(self.code.bytecode, at) {
                if at == goal && self.states[at].is_some() || slots > MAX_SLOTS {
                    return;
                }
                if let Some(state) = self.states[at].clone().and_then(|state| self.step(at, state)) {
                    for target in self.successors(at, length) {
                        slots += state.stack.len() + 1;
                        match self.states.get_mut(target) {
                            Some(Some(known)) => known.merge(&state),
                            Some(unknown) => {
                                *unknown = Some(state.clone());
                                grew = true;
                            }
                            None => {}
                        }
                    }
                }
                at += length;
            }
            if !grew {
                return;
            }
        }
    }

    fn successors(&self, at: usize, length: usize) -> Vec<usize> {
        let bytecode = self.code.bytecode;
        match bytecode[at] {
            IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL => vec![at + length, jump_target(bytecode, at)],
            GOTO | JSR | GOTO_W | JSR_W => vec![jump_target(bytecode, at)],
            TABLESWITCH | LOOKUPSWITCH => {
                let (default, cases) = switch_targets(bytecode, at);
                cases.map(|(_, target)| target).chain([default]).collect()
            }
            RET | IRETURN..=RETURN | ATHROW => vec![],
            _ => vec![at + length],
        }
    }

    fn step(&self, at: usize, mut state: State) -> Option<State> {
        let local = self.local(at);
        let op = local.map_or(self.code.bytecode[at], |(op, _)| op);
        let stack = &mut state.stack;
        if let DUP..=SWAP = op {
            let Shuffle { top, skipped } = Shuffle::of(op);
            let place = stack.len().checked_sub(top + skipped)?;
            let copied = stack[place + skipped..].to_vec();
            stack.splice(place..place, copied);
            if op == SWAP {
                stack.pop();
            }
            return Some(state);
        }
        let (pops, pushes) = self.effect(at, op)?;
        stack.truncate(stack.len().checked_sub(pops)?);
        stack.extend(std::iter::repeat_n(Some(at as u16), pushes));
        if let Some((ISTORE..=ASTORE, slot @ ..64)) = local {
            state.written |= ((1u64 << pops) - 1) << slot;
        }
        Some(state)
    }

    /// How many slots the instruction pops and pushes.
    fn effect(&self, at: usize, op: u8) -> Option<(usize, usize)> {
        // Families run through int, long, float and double, so the odd members are wide.
        let width = |first: u8| if matches!(op - first, 1 | 3) { 2 } else { 1 };
        let arithmetic = 1 + usize::from(op % 2);
        let field = || self.reference(at).map(|field| descriptor::slots(field.descriptor));
        let call = |signature: &[u8], receiver: usize| {
            (descriptor::parameter_slots(signature) + receiver, descriptor::slots(descriptor::result(signature)))
        };
        Some(match op {
            LCONST_0 | LCONST_1 | DCONST_0 | DCONST_1 | LDC2_W => (0, 2),
            ACONST_NULL..=LDC_W | NEW | JSR | JSR_W => (0, 1),
            ILOAD..=ALOAD => (0, width(ILOAD)),
            IALOAD..=SALOAD => (2, width(IALOAD)),
            ISTORE..=ASTORE => (width(ISTORE), 0),
            IASTORE..=SASTORE => (2 + width(IASTORE), 0),
            POP | IFEQ..=IFLE | IFNULL | IFNONNULL | TABLESWITCH | LOOKUPSWITCH | MONITORENTER | MONITOREXIT => (1, 0),
            POP2 | IF_ICMPEQ..=IF_ACMPNE => (2, 0),
            IADD..=DREM | IAND..=LXOR => (2 * arithmetic, arithmetic),
            INEG..=DNEG => (arithmetic, arithmetic),
            ISHL..=LUSHR => (arithmetic + 1, arithmetic),
            I2L | I2D | F2L | F2D => (1, 2),
            L2I | L2F | D2I | D2F | FCMPL | FCMPG => (2, 1),
            L2D | D2L => (2, 2),
            I2F | F2I | I2B..=I2S | NEWARRAY | ANEWARRAY | ARRAYLENGTH | INSTANCEOF => (1, 1),
            LCMP | DCMPL | DCMPG => (4, 1),
            GETSTATIC => (0, field()?),
            PUTSTATIC => (field()?, 0),
            GETFIELD => (1, field()?),
            PUTFIELD => (1 + field()?, 0),
            INVOKEVIRTUAL..=INVOKEINTERFACE => call(self.reference(at)?.descriptor, usize::from(op != INVOKESTATIC)),
            INVOKEDYNAMIC => match self.class.pool.get(CpIndex(self.u16(at + 1)?)) {
                Constant::InvokeDynamic(site) => call(site.descriptor, 0),
                _ => return None,
            },
            MULTIANEWARRAY => ((*self.code.bytecode.get(at + 3)?).into(), 1),
            _ => (0, 0),
        })
    }
}
