//! What type inference says of a fault: one line, with no offset.

use crate::classfile::opcode::*;
use crate::classfile::{CpIndex, mutf8};
use crate::verify::fault::{Fault, MAX_WORK, Wanted};
use crate::verify::types::Type;
use crate::verify::verdict::Refusal;
use crate::verify::verifier::Verifier;

const SPLIT: &str = "Attempt to split long or double on the stack";

impl Verifier<'_, '_> {
    pub(super) fn report_inference(&self, fault: Fault) -> Refusal {
        let [name, descriptor] = [self.method.name, self.method.descriptor].map(mutf8::to_string);
        let place = format!("(class: {}, method: {name} signature: {descriptor})", self.own_name());
        match fault {
            Fault::HandlerStart(_) | Fault::HandlerEnd(_) => {
                Refusal::Format(format!("{place} Illegal exception table range"))
            }
            Fault::HandlerTarget(_) => Refusal::Format(format!("{place} Illegal exception table handler")),
            _ => Refusal::Verify(format!("{place} {}", self.complaint(fault))),
        }
    }

    fn complaint(&self, fault: Fault) -> String {
        let (op, local) = self.decode();
        let fixed = match fault {
            Fault::TooComplex => return format!("Method is too complex to verify: rjit's limit is {MAX_WORK} steps"),
            Fault::Undecodable if self.is_cut_short() => {
                return format!("Code stops in the middle of instruction  starting at offset {}", self.at);
            }
            Fault::Undecodable => return format!("Illegal instruction found at offset {}", self.at),
            Fault::MergedDepths { known, new } => return format!("Inconsistent stack height {new} != {known}"),
            Fault::LocalType { .. } if op == RET && self.has_other_ret() => "Multiple returns to single jsr",
            Fault::LocalType { .. } => return self.register_complaint(op, local),
            Fault::Operand(wanted) => return self.operand_complaint(op, wanted),
            Fault::Receiver(_) if !self.popped_object() => "Expecting to find object/array on stack",
            Fault::Receiver(_) => match op {
                GETFIELD | PUTFIELD => "Incompatible type for getting or setting field",
                INVOKESPECIAL => "Incompatible object argument for invokespecial",
                _ => "Incompatible object argument for function call",
            },
            Fault::Array => return format!("Expecting to find {} on stack", self.array_text(op)),
            Fault::NotUninitialised => return self.operand_complaint(op, Wanted::Reference),
            Fault::CatchType { .. } => "catch_type not a subclass of Throwable",
            Fault::Target(_) if !matches!(op, TABLESWITCH | LOOKUPSWITCH) => "Illegal target of jump or branch",
            Fault::Target(target) if self.targets()[0] == target => "Illegal default target in switch",
            Fault::Target(_) => "Illegal branch in tableswitch",
            Fault::SwitchPadding => "Non zero padding bytes in switch",
            Fault::SwitchOrder => "Unsorted lookup switch",
            Fault::PoolEntry(_) if op == INVOKEDYNAMIC => {
                "invokedynamic bytecode is not supported in this class file version"
            }
            Fault::PoolEntry(CpIndex(index)) if (1..self.class.pool.len()).contains(&index.into()) => {
                "Illegal type in constant pool"
            }
            Fault::PoolEntry(_) => "Illegal constant pool index",
            Fault::ArgumentCount => "Inconsistent args_size for invokeinterface",
            Fault::NonzeroOperand => "Fourth operand byte of invokeinterface must be zero",
            Fault::InternalMethod
                if self.class.pool.member(self.pool_index()).is_some_and(|it| it.name == b"<init>") =>
            {
                "Must call initializers using invokespecial"
            }
            Fault::InternalMethod => "Illegal call to internal method",
            Fault::SpecialOfUnrelatedClass | Fault::SpecialOfIndirectInterface => {
                "Illegal use of nonvirtual function call"
            }
            Fault::NewOfArray => "Illegal creation of multi-dimensional array",
            Fault::ArrayType => "Bad type passed to newarray",
            Fault::TooManyDimensions => "Array with too many dimensions",
            Fault::Dimensions => "Illegal dimension argument",
            Fault::LocalIndex(_) => "Illegal local variable number",
            Fault::Underflow => "Unable to pop operand off an empty stack",
            Fault::Overflow => "Stack size too large",
            Fault::Unusable => SPLIT,
            Fault::Protected | Fault::ProtectedConstructor { .. } => "Bad access to protected data",
            Fault::Result(_) if self.frame.stack.popped().is_uninitialised() => {
                "Expecting to find object/array on stack"
            }
            Fault::Result(_) | Fault::NoResult => "Wrong return type in function",
            Fault::ConstructorOfThis { .. } | Fault::ConstructorOfNew { .. } => "Call to wrong initialization method",
            Fault::UnfinishedConstructor => "Constructor must call super() or this()",
            Fault::FallsOffEnd => "Falling off the end of the code",
            Fault::MergedTypes => "Mismatched stack types",
            Fault::RecursiveSubroutine => "Recursive call to jsr entry",
            _ => "Quick instructions shouldn't appear yet.",
        };
        fixed.into()
    }

    /// Whether the instruction would be well formed if the code went on.
    fn is_cut_short(&self) -> bool {
        let mut padded = self.code.bytecode.to_vec();
        padded.resize(padded.len() + usize::from(u16::MAX), 0);
        length_at(&padded, self.at).is_some()
    }

    /// Whether another `ret` may have used up the address.
    fn has_other_ret(&self) -> bool {
        let code = self.code.bytecode;
        let (_, local) = self.decode();
        let is_like = |at: usize| at != self.at && code[at] == RET && usize::from(code[at + 1]) == local;
        self.frame.local(local) == Type::Top && (0..code.len()).any(|at| self.is_instruction(at) && is_like(at))
    }

    fn register_complaint(&self, op: u8, index: usize) -> String {
        let is_set = |index: usize| self.frame.locals.iter().skip(index).any(|&slot| slot != Type::Top);
        match (op, self.frame.local(index), index + 1) {
            (LLOAD | DLOAD, _, next) if is_set(next) => format!("Register pair {index}/{next} contains wrong type"),
            (LLOAD | DLOAD, _, next) => format!("Accessing value from uninitialized register pair {index}/{next}"),
            _ if !is_set(index) => format!("Accessing value from uninitialized register {index}"),
            (_, Type::ReturnAddress(_), _) => format!("Cannot load return address from register {index}"),
            _ => format!("Register {index} contains wrong type"),
        }
    }

    fn popped_object(&self) -> bool {
        matches!(self.frame.stack.popped(), Type::Null | Type::Reference(_))
    }

    fn operand_complaint(&self, op: u8, wanted: Wanted) -> String {
        let kind = match wanted {
            Wanted::Category1 | Wanted::Category2 => return SPLIT.into(),
            Wanted::Type(Type::Int) => "integer",
            Wanted::Type(Type::Float) => "float",
            Wanted::Type(Type::Long | Type::LongHalf) => "long",
            Wanted::Type(Type::Double | Type::DoubleHalf) => "double",
            Wanted::Reference if op == INVOKESPECIAL && self.jdk.misspells_uninitialized => "unitialized object",
            Wanted::Reference if op == INVOKESPECIAL => "uninitialized object",
            _ if op == ATHROW && !self.popped_object() => "object",
            _ if !self.popped_object() => "object/array",
            _ if op == ATHROW => return "Can only throw Throwable objects".into(),
            _ if matches!(op, PUTFIELD | PUTSTATIC) => return "Bad type in putfield/putstatic".into(),
            _ => return "Incompatible argument to function".into(),
        };
        format!("Expecting to find {kind} on stack")
    }

    fn array_text(&self, op: u8) -> &'static str {
        match op {
            IALOAD | IASTORE => "array of ints",
            LALOAD | LASTORE => "array of longs",
            FALOAD | FASTORE => "array of floats",
            DALOAD | DASTORE => "array of doubles",
            AALOAD | AASTORE => "array of objects or arrays",
            BALOAD | BASTORE if self.jdk.has_old_verifier_words => "array of bytes",
            BALOAD | BASTORE => "array of bytes or Booleans",
            CALOAD | CASTORE => "array of chars",
            SALOAD | SASTORE => "array of shorts",
            _ => "array",
        }
    }
}
