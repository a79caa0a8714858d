//! What type checking says of a fault: a first line, and the details.

use super::details::{Details, Shown};
use crate::classfile::opcode::*;
use crate::classfile::{CpIndex, descriptor, mutf8};
use crate::verify::fault::{Difference, Edge, Fault, MAX_WORK, Wanted};
use crate::verify::subject::Identity;
use crate::verify::types::Type;
use crate::verify::verdict::Refusal;
use crate::verify::verifier::Verifier;

const BAD_OPERAND: &str = "Bad type on operand stack";
const IN_BYTECODE: &str = "Error exists in the bytecode";
const NO_FRAME: &str = "Expected stackmap frame at this location.";

impl Verifier<'_, '_> {
    pub(super) fn report_checking(&self, fault: Fault) -> Refusal {
        let format_error = match fault {
            Fault::HandlerStart(offset) => format!("Illegal exception table start_pc {offset}"),
            Fault::HandlerEnd(offset) => format!("Illegal exception table end_pc {offset}"),
            Fault::HandlerTarget(offset) => format!("Illegal exception table handler_pc {offset}"),
            Fault::VariableStart(offset) => format!("Illegal local variable table start_pc {offset}"),
            Fault::VariableLength(length) => format!("Illegal local variable table length {length}"),
            Fault::FrameSize => "StackMapTable format error: bad type array size".into(),
            Fault::FrameNew => "StackMapTable format error: bad offset for Uninitialized".into(),
            _ => return Refusal::Verify(self.problem(fault) + &self.details(self.details_of(&fault))),
        };
        let class = self.dotted_name();
        let name = mutf8::to_string(self.method.name);
        let signature = self.method.descriptor;
        if self.jdk.has_terse_errors {
            return Refusal::Format(format!("{format_error} in method {class}.{name}{}", mutf8::to_string(signature)));
        }
        let parameters = Vec::from_iter(descriptor::parameters(signature).map(descriptor::external)).join(", ");
        let result = descriptor::external(descriptor::result(signature));
        Refusal::Format(format!("{format_error} in method '{result} {class}.{name}({parameters})'"))
    }

    /// As `Class.getName`.
    fn dotted_name(&self) -> String {
        let name = self.own_name().replace('/', ".");
        match (self.identity, name.rsplit_once('+')) {
            (Identity::Hidden { .. }, Some((name, suffix))) => format!("{name}/{suffix}"),
            _ => name,
        }
    }

    fn is_far(&self, target: usize) -> bool {
        self.jdk.explains_far_jumps && (target.wrapping_sub(self.at) as isize).unsigned_abs() > u16::MAX.into()
    }

    fn problem(&self, fault: Fault) -> String {
        let op = self.decode().0;
        let class = self.dotted_name();
        let mnemonic = self.mnemonic_at(self.at);
        let fixed = match fault {
            Fault::CatchType { handler, .. } => {
                return format!("Catch type is not a subclass of Throwable in exception handler {handler}");
            }
            Fault::Opcode => return format!("Bad instruction: {op:02x}"),
            Fault::PoolEntry(CpIndex(index)) if (1..self.class.pool.len()).contains(&index.into()) => {
                return format!("Illegal type at constant pool entry {index} in class {class}");
            }
            Fault::PoolEntry(CpIndex(index)) => return format!("Illegal constant pool index {index} in class {class}"),
            Fault::FieldOfArray => {
                let index = self.pool_index().0;
                return format!("Expecting reference to class in class {class} at constant pool index {index}");
            }
            Fault::Dimensions if self.names_array() => {
                return format!("Illegal dimension in multianewarray instruction: {}", self.byte(3));
            }
            Fault::Array | Fault::Unusable => return format!("{BAD_OPERAND} in {mnemonic}"),
            Fault::Protected if op == PUTFIELD && self.jdk.has_old_verifier_words => {
                "Bad access to protected data in getfield"
            }
            Fault::Protected => return format!("Bad access to protected data in {mnemonic}"),
            Fault::NoFrameAtTarget(target) if self.is_far(target) => {
                let offset = target.wrapping_sub(self.at) as i32;
                return format!("Illegal target of jump or branch (bci {} + offset {offset})", self.at);
            }
            Fault::NoFrameAtTarget(target) => {
                return format!("Expecting a stackmap frame at branch target {}", target as i32);
            }
            Fault::Mismatch { edge: Edge::Branch, target, .. } => {
                return format!("Inconsistent stackmap frames at branch target {target}");
            }
            Fault::Mismatch { edge: Edge::Exception(_), target, .. } => {
                return format!("Stack map does not match the one at exception handler {target}");
            }
            Fault::Mismatch { edge: Edge::FallThrough, .. } => "Instruction type does not match stack map",
            Fault::TooComplex => "Method is too complex to verify",
            Fault::FrameOffset { .. } => "StackMapTable error: bad offset",
            Fault::SwitchPadding if self.jdk.has_old_verifier_words => {
                "Nonzero padding byte in lookswitch or tableswitch"
            }
            Fault::SwitchPadding => "Nonzero padding byte in lookupswitch or tableswitch",
            Fault::SwitchOrder => "Bad lookupswitch instruction",
            Fault::ArgumentCount => "Inconsistent args count operand in invokeinterface",
            Fault::NonzeroOperand if op == INVOKEINTERFACE => "Fourth operand byte of invokeinterface must be zero",
            Fault::NonzeroOperand => "Third and fourth operand bytes of invokedynamic must be zero",
            Fault::InternalMethod => "Illegal call to internal method",
            Fault::SpecialOfUnrelatedClass => {
                "Bad invokespecial instruction: current class isn't assignable to reference class."
            }
            Fault::SpecialOfIndirectInterface if self.jdk.says_not_direct_superinterface => {
                "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface."
            }
            Fault::SpecialOfIndirectInterface => {
                "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            }
            Fault::NewOfArray => "Illegal new instruction",
            Fault::ArrayType => "Illegal newarray instruction",
            Fault::TooManyDimensions => "Illegal anewarray instruction, array has more than 255 dimensions",
            Fault::Dimensions => "Illegal constant pool index in multianewarray instruction",
            Fault::LocalIndex(_) if matches!(op, LLOAD | DLOAD) => "get long/double overflows locals",
            Fault::LocalIndex(_) => "Local variable table overflow",
            Fault::LocalType { .. } => "Bad local variable type",
            Fault::Underflow => "Operand stack underflow",
            Fault::Overflow => "Operand stack overflow",
            Fault::Receiver(_) if op == PUTFIELD => "Bad type on operand stack in putfield",
            Fault::Operand(_) | Fault::Receiver(_) => BAD_OPERAND,
            Fault::Result(Some(_)) => "Bad return type",
            Fault::Result(None) if self.jdk.explains_unwanted_result => "Method does not expect a return value",
            Fault::Result(None) | Fault::NoResult => "Method expects a return value",
            Fault::NotUninitialised => "Bad operand type when invoking <init>",
            Fault::ConstructorOfThis { .. } => "Bad <init> method call",
            Fault::ConstructorOfNew { .. } => "Call to wrong <init> method",
            Fault::ProtectedConstructor { .. } => "Bad access to protected <init> method",
            Fault::ConstructorInTry => "Bad <init> method call from after the start of a try block",
            Fault::UnfinishedConstructor => "Constructor must call super() or this() before return",
            Fault::FallsOffEnd => "Control flow falls through code end",
            Fault::NoFrame { .. } => "Expecting a stack map frame",
            _ => "Bad instruction",
        };
        fixed.into()
    }

    fn names_array(&self) -> bool {
        self.class_name(self.pool_index()).is_some_and(|name| name.starts_with(b"["))
    }

    fn current(&self) -> Shown<'_> {
        Shown { at: self.at, frame: &self.frame, stack: self.frame.stack.up_to(self.depth_before) }
    }

    fn details_of<'f>(&'f self, fault: &'f Fault) -> Details<'f> {
        let plain = |reason: String| Details { at: self.at, reason, current: None, declared: None };
        let framed = |reason: String| Details { current: Some(self.current()), ..plain(reason) };
        let popped =
            slot_text(&self.type_text(self.frame.stack.popped()), "current frame, stack", self.frame.stack.len());
        let this = self.type_text(Type::Reference(self.names.this));
        let index = self.pool_index();
        let in_pool = |ty: Type| format!("{} (constant pool {})", self.type_text(ty), index.0);
        match *fault {
            Fault::TooComplex => plain(format!("rjit's limit is {MAX_WORK} steps")),
            Fault::CatchType { handler, index } => {
                Details { at: handler.into(), ..plain(unassignable(&self.entry_text(index), "'java/lang/Throwable'")) }
            }
            Fault::FrameOffset { offset, frame } => {
                let current = Some(Shown { at: offset, frame, stack: &frame.stack });
                Details { current, ..plain("Invalid stackmap specification.".into()) }
            }
            Fault::NoFrameAtTarget(target) if self.is_far(target) => {
                Details { at: 0, ..framed("Invalid stackmap specification.".into()) }
            }
            Fault::NoFrameAtTarget(_) | Fault::NoFrame { later_frames: true } => plain(NO_FRAME.into()),
            Fault::PoolEntry(index) => plain(format!("Constant pool index {} is invalid", index.0)),
            Fault::FieldOfArray => {
                let holder = self.class.pool.member(index).and_then(|field| self.class_name(field.class));
                plain(format!(
                    "Invalid type: {} (constant pool {})",
                    self.class_text(holder.unwrap_or_default()),
                    index.0
                ))
            }
            Fault::NewOfArray => plain(format!("Invalid type: {}", self.entry_text(index))),
            Fault::Dimensions if !self.names_array() => plain(format!("Invalid type: {}", self.entry_text(index))),
            Fault::LocalIndex(index) => plain(format!("Local index {index} is invalid")),
            Fault::LocalType { index, wanted } => {
                let found = slot_text(&self.type_text(self.frame.local(index)), "current frame, locals", index);
                framed(unassignable(&found, &self.wanted_text(wanted)))
            }
            Fault::Underflow => framed("Attempt to pop empty stack.".into()),
            Fault::Overflow => framed("Exceeded max stack size.".into()),
            Fault::Operand(wanted) => framed(unassignable(&popped, &self.wanted_text(wanted))),
            Fault::Receiver(class) if self.byte(0) == PUTFIELD => framed(unassignable(&popped, &in_pool(class))),
            Fault::Receiver(class) => framed(unassignable(&popped, &self.type_text(class))),
            Fault::Array if let Some(array) = array_taken_by(self.byte(0)) => framed(unassignable(&popped, array)),
            Fault::Array | Fault::Unusable | Fault::NotUninitialised => framed(format!("Invalid type: {popped}")),
            Fault::Protected => framed(unassignable(&popped, &this)),
            Fault::Result(result) => {
                let result = match descriptor::result(self.method.descriptor) {
                    narrow @ (b"Z" | b"B" | b"C" | b"S") => descriptor::external(narrow),
                    _ => self.type_text(result.unwrap_or(Type::Top)),
                };
                framed(unassignable(&popped, &format!("{result} (from method signature)")))
            }
            Fault::ConstructorOfThis { named } => plain(unassignable(&self.type_text(named), &this)),
            Fault::ConstructorOfNew { named, made } => plain(unassignable(&self.entry_text(made), &in_pool(named))),
            Fault::ProtectedConstructor { made } => plain(unassignable(&self.entry_text(made), &this)),
            Fault::Mismatch { ref edge, target, declared, difference } => {
                let current = match edge {
                    Edge::Exception(caught) => Shown { stack: std::slice::from_ref(caught), ..self.current() },
                    _ => self.current(),
                };
                self.mismatch(current, Shown { at: target, frame: declared, stack: &declared.stack }, difference)
            }
            _ => plain(IN_BYTECODE.into()),
        }
    }

    fn mismatch<'f>(&self, current: Shown<'f>, declared: Shown<'f>, difference: Difference) -> Details<'f> {
        let slots = |part: &str, index: usize, found: Type, wanted: Type| {
            let found = slot_text(&self.type_text(found), &format!("current frame, {part}"), index);
            unassignable(&found, &slot_text(&self.type_text(wanted), &format!("stack map, {part}"), index))
        };
        let reason = match difference {
            Difference::Depth => "Current frame's stack size doesn't match stackmap.".into(),
            Difference::Local(index) => slots("locals", index, current.frame.local(index), declared.frame.local(index)),
            Difference::Stack(index) => slots("stack", index, current.stack[index], declared.stack[index]),
            Difference::Flags => "Current frame's flags are not assignable to stack map frame's.".into(),
        };
        let at = if let Difference::Depth = difference { current.at } else { declared.at };
        Details { at, reason, current: Some(current), declared: Some(declared) }
    }

    fn entry_text(&self, index: CpIndex) -> String {
        format!("{} (constant pool {})", self.class_text(self.class_name(index).unwrap_or_default()), index.0)
    }

    fn wanted_text(&self, wanted: Wanted) -> String {
        match wanted {
            Wanted::Type(ty) => self.type_text(ty),
            Wanted::Reference => "reference type".into(),
            Wanted::Category1 => "category1 type".into(),
            Wanted::Category2 => "category2 type".into(),
        }
    }
}

fn slot_text(ty: &str, place: &str, index: usize) -> String {
    format!("{ty} ({place}[{index}])")
}

fn unassignable(found: &str, wanted: &str) -> String {
    format!("Type {found} is not assignable to {wanted}")
}

/// None if the instruction takes several kinds.
fn array_taken_by(op: u8) -> Option<&'static str> {
    match op {
        IALOAD | IASTORE => Some("'[I'"),
        LALOAD | LASTORE => Some("'[J'"),
        FALOAD | FASTORE => Some("'[F'"),
        DALOAD | DASTORE => Some("'[D'"),
        CALOAD | CASTORE => Some("'[C'"),
        SALOAD | SASTORE => Some("'[S'"),
        AALOAD | AASTORE => Some("reference type"),
        _ => None,
    }
}
