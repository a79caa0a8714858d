//! What each instruction takes from a frame and leaves in it (JVMS §4.10.1.9). Its operands have been checked.

use super::fault::{Fault, Wanted};
use super::types::{Name, OBJECT, Type};
use super::verdict::Verdict;
use super::verifier::Verifier;
use crate::classfile::instruction::Shuffle;
use crate::classfile::opcode::*;
use crate::classfile::{BasicType, Constant, descriptor};
use smallvec::{SmallVec, smallvec};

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
    fn store(&mut self, index: usize, ty: Type) -> Verdict {
        self.check_local_index()?;
        self.frame.store(index, ty);
        Ok(())
    }

    /// Without a `number`, it is a reference.
    fn load(&mut self, index: usize, number: Option<Type>) -> Verdict<Type> {
        let half = number.and_then(Type::half);
        // Type checking counts a pair as missing unless the frame has come to include it.
        let is_missing = half.is_some() && index + 1 >= self.frame.locals.len() && !self.infers();
        self.require(!is_missing, Fault::LocalIndex(index))?;
        self.check_local_index()?;
        let wanted = [Some(number.map_or(Wanted::Reference, Wanted::Type)), half.map(Wanted::Type)];
        for (wanted, index) in wanted.into_iter().flatten().zip(index..) {
            let suits = self.suits(self.frame.local(index), wanted)?;
            self.require(suits, Fault::LocalType { index, wanted })?;
        }
        Ok(self.frame.local(index))
    }

    /// Takes up to two slots off the stack, which must not split a value. Gives them lowest first.
    fn take(&mut self, count: usize) -> Verdict<SmallVec<[Type; 2]>> {
        Ok(match count {
            0 => smallvec![],
            1 => smallvec![self.pop_wanted(Wanted::Category1)?],
            _ => {
                let top = self.pop_slot()?;
                self.require(top.is_half() || top.is_category1(), Fault::Unusable)?;
                smallvec![self.pop_wanted(if top.is_half() { Wanted::Category2 } else { Wanted::Category1 })?, top]
            }
        })
    }

    fn shuffle(&mut self, op: u8) -> Verdict {
        let shuffle = Shuffle::of(op);
        let top = self.take(shuffle.top)?;
        let skipped = self.take(shuffle.skipped)?;
        self.push_slots(top.iter().chain(&skipped).copied())?;
        if op == SWAP { Ok(()) } else { self.push_slots(top.iter().copied()) }
    }

    fn leave(&mut self, op: u8) -> Verdict {
        let result = descriptor::result(self.method.descriptor);
        if op == RETURN {
            self.require(result == b"V", Fault::NoResult)?;
            let is_unfinished = self.frame.this_uninitialised && self.method.name == b"<init>";
            return self.require(!is_unfinished, Fault::UnfinishedConstructor);
        }
        let found = match NUMBERS.get(usize::from(op - IRETURN)) {
            Some(&number) => {
                self.pop_argument(number)?;
                number
            }
            None => self.pop_reference()?,
        };
        self.require(result != b"V", Fault::Result(None))?;
        let expected = self.names.of_descriptor(result);
        let fits = self.is_assignable(found, expected)?;
        self.require(fits, Fault::Result(Some(expected)))
    }

    fn named_class(&mut self) -> Name {
        self.class_name(self.pool_index()).map_or(OBJECT, |name| self.names.intern(name))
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
        let (op, local) = self.decode();
        let object = Type::Reference(OBJECT);
        if let Some((operands, result)) = numeric(op) {
            for operand in operands.into_iter().flatten() {
                self.pop(operand)?;
            }
            return match result {
                Some(result) => self.push(result),
                None => Ok(()),
            };
        }
        let number = |first: u8| NUMBERS.get(usize::from(op - first)).copied();
        let result = match op {
            ACONST_NULL => Type::Null,
            LDC | LDC_W | LDC2_W => self.constant_type(),
            ILOAD..=ALOAD => self.load(local, number(ILOAD))?,
            IINC => return self.load(local, Some(Type::Int)).map(drop),
            ISTORE..=ASTORE => {
                let value = match (number(ISTORE), self.frame.stack.last()) {
                    (Some(number), _) => self.pop(number)?,
                    (None, Some(Type::ReturnAddress(_))) => self.pop_slot()?,
                    (None, _) => self.pop_reference()?,
                };
                return self.store(local, value);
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
            ARRAYLENGTH => {
                self.pop_array(b"IJFDL[BZCS")?;
                Type::Int
            }
            POP | POP2 => return self.take(usize::from(op - POP) + 1).map(drop),
            DUP..=SWAP => return self.shuffle(op),
            IF_ACMPEQ | IF_ACMPNE | IFNULL | IFNONNULL | MONITORENTER | MONITOREXIT => {
                // Type inference lets an uninitialised object be tested for null, but neither compared nor locked.
                let strict = self.infers() && !matches!(op, IFNULL | IFNONNULL);
                let count = if op <= IF_ACMPNE { 2 } else { 1 };
                for _ in 0..count {
                    if strict {
                        self.pop(object)?;
                    } else {
                        self.pop_reference()?;
                    }
                }
                return Ok(());
            }
            JSR | JSR_W => Type::ReturnAddress(self.at as u16),
            RET => {
                let is_address = matches!(self.frame.local(local), Type::ReturnAddress(_));
                return self.require(is_address, Fault::LocalType { index: local, wanted: Wanted::Category1 });
            }
            IRETURN..=RETURN => return self.leave(op),
            GETSTATIC..=PUTFIELD => return self.access_field(op),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => return self.invoke(op),
            NEW => {
                let made = Type::Uninitialised(self.at as u16);
                // Only a subroutine, which is followed once for each call, can meet an object of its last call here.
                if self.infers() {
                    self.spend(self.frame.size())?;
                    self.frame.replace(made, Type::Top);
                }
                made
            }
            NEWARRAY => {
                self.pop(Type::Int)?;
                let element = b"ZCFDBSIJ"[usize::from(self.byte(1) - BasicType::Boolean as u8)];
                self.names.class(vec![b'[', element])
            }
            ANEWARRAY => {
                self.pop(Type::Int)?;
                let component = self.named_class();
                Type::Reference(self.names.array_of(component))
            }
            MULTIANEWARRAY => {
                for _ in 0..self.byte(3) {
                    self.pop(Type::Int)?;
                }
                Type::Reference(self.named_class())
            }
            CHECKCAST => {
                self.pop(object)?;
                Type::Reference(self.named_class())
            }
            INSTANCEOF => {
                self.pop(object)?;
                Type::Int
            }
            _ => {
                let throwable = self.names.class(b"java/lang/Throwable".as_slice());
                return self.pop(throwable).map(drop);
            }
        };
        self.push(result)
    }
}
