//! Comparing the code of two class files, whose constant pools may be in different orders.

use super::opcode::{self, *};
use super::{CodeAttribute, Constant, ConstantPool, CpIndex, ExceptionHandler};

impl CodeAttribute<'_> {
    /// Whether both have the same instructions and handlers. What names a bootstrap method counts as different.
    pub fn does_the_same(&self, pool: &ConstantPool, other: &CodeAttribute, other_pool: &ConstantPool) -> bool {
        let (code, other_code) = (self.bytecode, other.bytecode);
        if code.len() != other_code.len() || !handlers(self, pool).eq(handlers(other, other_pool)) {
            return false;
        }
        let mut at = 0;
        while at < code.len() {
            let Some(end) = opcode::length_at(code, at).map(|length| at + length).filter(|&end| end <= code.len())
            else {
                return false;
            };
            let [(index, rest), (other_index, other_rest)] = [code, other_code].map(|code| split(&code[at..end]));
            let same_constant = index.zip(other_index).is_none_or(|(a, b)| is_same((pool, a), (other_pool, b)));
            if code[at] != other_code[at] || rest != other_rest || !same_constant {
                return false;
            }
            at = end;
        }
        true
    }
}

fn handlers<'a>(code: &CodeAttribute, pool: &ConstantPool<'a>) -> impl Iterator<Item = ([u16; 3], Option<&'a [u8]>)> {
    code.handlers().map(|ExceptionHandler { start, end, handler, catch_type }| {
        ([start, end, handler], catch_type.and_then(|index| pool.class_name(index)))
    })
}

/// The entry that an instruction names, and its other operands.
fn split(instruction: &[u8]) -> (Option<CpIndex>, &[u8]) {
    match instruction {
        [LDC, index] => (Some(CpIndex((*index).into())), &[]),
        [
            LDC_W | LDC2_W | GETSTATIC..=NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY,
            high,
            low,
            rest @ ..,
        ] => (Some(CpIndex(u16::from_be_bytes([*high, *low]))), rest),
        _ => (None, instruction),
    }
}

fn is_same((pool, index): (&ConstantPool, CpIndex), (other_pool, other_index): (&ConstantPool, CpIndex)) -> bool {
    use Constant::*;
    match (pool.get(index), other_pool.get(other_index)) {
        (Field(a), Field(b)) | (Method(a), Method(b)) | (InterfaceMethod(a), InterfaceMethod(b)) => {
            (pool.class_name(a.class), a.name, a.descriptor) == (other_pool.class_name(b.class), b.name, b.descriptor)
        }
        (a, b) => a.is_same_literal(b),
    }
}

impl Constant<'_> {
    /// Whether both are the same text, number or name. Unlike `==`, it tells 0.0 from -0.0, and NaN is itself.
    pub fn is_same_literal(self, other: Constant) -> bool {
        use Constant::*;
        match (self, other) {
            (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
            (Double(a), Double(b)) => a.to_bits() == b.to_bits(),
            (Utf8(_) | Integer(_) | Long(_) | Class(_) | String(_) | MethodType(_), _) => self == other,
            _ => false,
        }
    }
}
