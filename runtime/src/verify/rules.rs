//! What each instruction takes from a frame and leaves in it (JVMS §4.10.1.9). Its operands have been checked.

use super::types::{Name, OBJECT, Type};
use super::{Refusal, Verdict, Verifier};
use crate::classfile::opcode::*;
use crate::classfile::{Constant, descriptor};

const BAD_OPERAND: &str = "Bad type on operand stack";
/// Families of opcodes run through these in order.
const NUMBERS: [Type; 4] = [Type::Int, Type::Long, Type::Float, Type::Double];

/// For an instruction on numbers alone: what it pops, top first, and what it pushes.
fn numeric(op: u8) -> Option<([Option<Type>; 2], Option<Type>)> {
    use Type::{Double, Float, Int, Long};
    let nth = |first: u8, period: u8| NUMBERS[usize::from((op - first) % period)];
    let (top, below, result) = match op {
        NOP | GOTO | GOTO_W => (None, None, None),
        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => (None, None, Some(Int)),
        LCONST_0 | LCONST_1 => (None, None, Some(Long)),
        FCONST_0..=FCONST_2 => (None, None, Some(Float)),
        DCONST_0 | DCONST_1 => (None, None, Some(Double)),
        IADD..=DREM => (Some(nth(IADD, 4)), Some(nth(IADD, 4)), Some(nth(IADD, 4))),
        INEG..=DNEG => (Some(nth(INEG, 4)), None, Some(nth(INEG, 4))),
        ISHL..=LUSHR => (Some(Int), Some(nth(ISHL, 2)), Some(nth(ISHL, 2))),
        IAND..=LXOR => (Some(nth(IAND, 2)), Some(nth(IAND, 2)), Some(nth(IAND, 2))),
        I2L..=D2F => {
            let from = NUMBERS[usize::from((op - I2L) / 3)];
            (Some(from), None, NUMBERS.into_iter().filter(|&to| to != from).nth(usize::from((op - I2L) % 3)))
        }
        I2B..=I2S => (Some(Int), None, Some(Int)),
        LCMP => (Some(Long), Some(Long), Some(Int)),
        FCMPL | FCMPG => (Some(Float), Some(Float), Some(Int)),
        DCMPL | DCMPG => (Some(Double), Some(Double), Some(Int)),
        IFEQ..=IFLE | TABLESWITCH | LOOKUPSWITCH => (Some(Int), None, None),
        IF_ICMPEQ..=IF_ICMPLE => (Some(Int), Some(Int), None),
        _ => return None,
    };
    Some(([top, below], result))
}

impl Verifier<'_, '_> {
    pub(super) fn mismatch(&self, problem: &str, found: Type, place: &str, expected: &str) -> Refusal {
        self.explain(
            problem,
            &format!("Type {} (current frame, {place}) is not assignable to {expected}", self.names.describe(found)),
        )
    }

    pub(super) fn bad_operand(&self, found: Type, expected: &str) -> Refusal {
        self.mismatch(BAD_OPERAND, found, &format!("stack[{}]", self.frame.stack.len()), expected)
    }

    pub(super) fn push(&mut self, ty: Type) -> Verdict {
        self.frame.stack.extend(ty.slots());
        self.require(self.frame.stack.len() <= self.code.max_stack.into(), "Operand stack overflow")
    }

    /// Pops one value, of one slot or two.
    pub(super) fn pop_any(&mut self) -> Verdict<Type> {
        self.frame.stack.pop_if(|top| *top == Type::Half);
        self.frame.stack.pop().ok_or_else(|| self.explain("Operand stack underflow", "Attempt to pop empty stack."))
    }

    pub(super) fn pop(&mut self, expected: Type) -> Verdict<Type> {
        let found = self.pop_any()?;
        if self.is_assignable(found, expected)? {
            Ok(found)
        } else {
            Err(self.bad_operand(found, &self.names.describe(expected)))
        }
    }

    fn pop_reference(&mut self) -> Verdict<Type> {
        self.pop_any().and_then(|found| {
            if found.is_reference() { Ok(found) } else { Err(self.bad_operand(found, "reference type")) }
        })
    }

    /// Pops an array whose component's descriptor starts with one of `components`, or null.
    fn pop_array(&mut self, components: &[u8]) -> Verdict<Option<Name>> {
        match self.pop_any()? {
            Type::Null => Ok(None),
            Type::Reference(name) if matches!(self.names.text(name), [b'[', first, ..] if components.contains(first)) => {
                Ok(Some(name))
            }
            found => Err(self.bad_operand(found, "the array type that the instruction takes")),
        }
    }

    fn store(&mut self, index: usize, ty: Type) {
        let (locals, end) = (&mut self.frame.locals, index + ty.slots().count());
        locals.resize(locals.len().max(end), Type::Top);
        if locals[index] == Type::Half {
            locals[index - 1] = Type::Top;
        }
        if let Some(next @ Type::Half) = locals.get_mut(end) {
            *next = Type::Top;
        }
        locals[index..].iter_mut().zip(ty.slots()).for_each(|(slot, ty)| *slot = ty);
    }

    fn local(&self, index: usize, expected: Option<Type>) -> Verdict<Type> {
        let found = self.frame.local(index);
        if expected.map_or(found.is_reference(), |expected| {
            found.slots().zip(index..).all(|(ty, at)| self.frame.local(at) == ty) && found == expected
        }) {
            return Ok(found);
        }
        let expected = expected.map_or("reference type".into(), |expected| self.names.describe(expected));
        Err(self.mismatch("Bad local variable type", found, &format!("locals[{index}]"), &expected))
    }

    /// Takes `count` slots off the stack, which must not split a value.
    fn take(&mut self, count: usize) -> Verdict<Vec<Type>> {
        let rest = self
            .frame
            .stack
            .len()
            .checked_sub(count)
            .ok_or_else(|| self.explain("Operand stack underflow", "Attempt to pop empty stack."))?;
        let taken = self.frame.stack.split_off(rest);
        match taken.first().filter(|&&lowest| lowest == Type::Half).or(taken.iter().find(|&&slot| slot == Type::Top)) {
            Some(&found) => Err(self.bad_operand(found, "category1 type")),
            None => Ok(taken),
        }
    }

    fn shuffle(&mut self, op: u8) -> Verdict {
        let (count, under) =
            if op == SWAP { (1, 1) } else { (usize::from((op - DUP) / 3 + 1), usize::from((op - DUP) % 3)) };
        let (top, below) = (self.take(count)?, self.take(under)?);
        self.frame.stack.extend(top.iter().chain(&below).chain(top.iter().filter(|_| op != SWAP)));
        self.require(self.frame.stack.len() <= self.code.max_stack.into(), "Operand stack overflow")
    }

    fn leave(&mut self, op: u8) -> Verdict {
        let result = descriptor::result(self.method.descriptor);
        if op == RETURN {
            self.require(result == b"V", "Method expects a return value")?;
            return self
                .require(!self.frame.this_uninitialised, "Constructor must call super() or this() before return");
        }
        let found = NUMBERS
            .get(usize::from(op - IRETURN))
            .copied()
            .map_or_else(|| Ok(None), |number| self.pop(number).map(Some))?;
        let found = found.map_or_else(|| self.pop_reference(), Ok)?;
        self.require(result != b"V", "Method does not expect a return value")?;
        let expected = self.names.of_descriptor(result);
        match self.is_assignable(found, expected)? {
            true => Ok(()),
            false => {
                Err(self.mismatch("Bad return type", found, "the top of the stack", &self.names.describe(expected)))
            }
        }
    }

    fn named_class(&mut self) -> Name {
        if let Constant::Class(name) = self.constant() { self.names.intern(name) } else { OBJECT }
    }

    fn constant_type(&mut self) -> Type {
        let descriptor: &[u8] = match self.constant() {
            Constant::Float(_) => b"F",
            Constant::Long(_) => b"J",
            Constant::Double(_) => b"D",
            Constant::String(_) => b"Ljava/lang/String;",
            Constant::Class(_) => b"Ljava/lang/Class;",
            Constant::MethodHandle { .. } => b"Ljava/lang/invoke/MethodHandle;",
            Constant::MethodType(_) => b"Ljava/lang/invoke/MethodType;",
            Constant::Dynamic(dynamic) => dynamic.descriptor,
            _ => b"I",
        };
        self.names.of_descriptor(descriptor)
    }

    pub(super) fn execute(&mut self) -> Verdict {
        const COMPONENTS: [&[u8]; 8] = [b"I", b"J", b"F", b"D", b"L[", b"BZ", b"C", b"S"];
        let ((op, local), object) = (self.decode(), Type::Reference(OBJECT));
        if let Some((operands, result)) = numeric(op) {
            operands.into_iter().flatten().try_for_each(|operand| self.pop(operand).map(drop))?;
            return result.map_or(Ok(()), |result| self.push(result));
        }
        let number = |first: u8| NUMBERS.get(usize::from(op - first)).copied();
        let result = match op {
            ACONST_NULL => Type::Null,
            LDC | LDC_W | LDC2_W => self.constant_type(),
            ILOAD..=ALOAD => self.local(local, number(ILOAD))?,
            IINC => return self.local(local, Some(Type::Int)).map(drop),
            ISTORE..=DSTORE => return self.pop(number(ISTORE).unwrap_or(Type::Int)).map(|ty| self.store(local, ty)),
            ASTORE => {
                let address = self.frame.stack.pop_if(|top| matches!(top, Type::ReturnAddress(_)));
                return address.map_or_else(|| self.pop_reference(), Ok).map(|ty| self.store(local, ty));
            }
            IALOAD..=SALOAD => {
                self.pop(Type::Int)?;
                match self.pop_array(COMPONENTS[usize::from(op - IALOAD)])? {
                    array if op == AALOAD => {
                        array.and_then(|array| self.names.component(array)).map_or(Type::Null, Type::Reference)
                    }
                    _ => number(IALOAD).unwrap_or(Type::Int),
                }
            }
            IASTORE..=SASTORE => {
                self.pop(if op == AASTORE { object } else { number(IASTORE).unwrap_or(Type::Int) })?;
                self.pop(Type::Int)?;
                return self.pop_array(COMPONENTS[usize::from(op - IASTORE)]).map(drop);
            }
            ARRAYLENGTH => self.pop_array(b"IJFDL[BZCS").map(|_| Type::Int)?,
            POP | POP2 => return self.take(usize::from(op - POP) + 1).map(drop),
            DUP..=SWAP => return self.shuffle(op),
            IF_ACMPEQ | IF_ACMPNE | IFNULL | IFNONNULL | MONITORENTER | MONITOREXIT => {
                // Type inference lets an uninitialised object be tested for null, but neither compared nor locked.
                let strict = self.infer && !matches!(op, IFNULL | IFNONNULL);
                let count = if op <= IF_ACMPNE { 2 } else { 1 };
                return (0..count)
                    .try_for_each(|_| if strict { self.pop(object) } else { self.pop_reference() }.map(drop));
            }
            JSR | JSR_W => Type::ReturnAddress(self.at as u16),
            RET => {
                return self.require(
                    matches!(self.frame.local(local), Type::ReturnAddress(_)),
                    "Register does not contain return address",
                );
            }
            IRETURN..=RETURN => return self.leave(op),
            GETSTATIC..=PUTFIELD => return self.access_field(op),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => return self.invoke(op),
            NEW => {
                let made = Type::Uninitialised(self.at as u16);
                self.spend(self.frame.size())?;
                self.frame.replace(made, Type::Top);
                made
            }
            NEWARRAY => self.pop(Type::Int).map(|_| self.names.class(vec![b'[', b"ZCFDBSIJ"[local - 4]]))?,
            ANEWARRAY => self
                .pop(Type::Int)
                .map(|_| self.named_class())
                .map(|class| Type::Reference(self.names.array_of(class)))?,
            MULTIANEWARRAY => (0..self.byte(3))
                .try_for_each(|_| self.pop(Type::Int).map(drop))
                .map(|()| Type::Reference(self.named_class()))?,
            CHECKCAST => self.pop(object).map(|_| Type::Reference(self.named_class()))?,
            INSTANCEOF => self.pop(object).map(|_| Type::Int)?,
            _ => {
                let throwable = self.names.class(b"java/lang/Throwable".as_slice());
                return self.pop(throwable).map(drop);
            }
        };
        self.push(result)
    }
}
