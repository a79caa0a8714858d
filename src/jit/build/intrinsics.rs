//! Library methods that become a few nodes. Each has bytecode or a native to fall back on, and does if an agent has
//! changed it.
//!
//! Two have empty bodies, and mean something only because they are here: `reachabilityFence` and `onSpinWait`.

use super::builder::{Builder, Built, Returned};
use crate::jit::ir::*;
use crate::jit::vm::{ExitReason, Method};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::model::layout::elements_start;

const AES: &str = "com/sun/crypto/provider/AESCrypt";

pub enum Expansion {
    /// With the method's result, if it has one.
    Done(Option<Value>),
    /// The method must be called after all.
    Declined,
}

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, method: Method, args: &[Value]) -> Built<Expansion> {
        let Some((class, name)) = method.holder().library_name().zip(std::str::from_utf8(method.name()).ok()) else {
            return Ok(Expansion::Declined);
        };
        let class = class.strip_prefix("java/lang/").unwrap_or(class);
        let ty = Type::from(method.result());
        if !self.vm.is_unaltered(method) {
            // Whatever an agent adds to the fence, it stays one.
            if (class, name) == ("ref/Reference", "reachabilityFence") {
                self.effect(Op::KeepAlive, ty, args);
            }
            return Ok(Expansion::Declined);
        }
        if let Some(intrinsic) = arithmetic(class, name, ty, args.first().map(|&first| self.graph[first].ty)) {
            return Ok(Expansion::Done(Some(self.pure(Op::Intrinsic(intrinsic), ty, args))));
        }
        if let Some(routine) = self.routine_for(class, name, method.descriptor()) {
            return Ok(Expansion::Done(self.try_routine(routine, method, args)?));
        }
        let value = match (class, name) {
            ("jdk/internal/misc/Unsafe" | "sun/misc/Unsafe", _) if !method.is_static() => {
                return self.unsafe_access(method, name, &args[1..]);
            }
            ("Class", _) if !method.is_static() => return self.class_query(name, args),
            ("Object", "<init>") => {
                self.register_finalizer(args[0])?;
                return Ok(Expansion::Done(None));
            }
            ("ref/Reference", "reachabilityFence") => self.effect(Op::KeepAlive, ty, args),
            ("Thread", "onSpinWait") => self.effect(Op::CallRoutine(Routine::SpinWait), ty, &[]),
            ("StrictMath", _) if method.is_native() && self.vm.is_bound(method) => {
                self.pure(Op::CallMath(method), ty, args)
            }
            ("Thread", "currentThread") if !self.scopes[0].body.method().changes_current_thread() => {
                self.pure(Op::CurrentThread, ty, &[])
            }
            ("Object", "getClass") => match self.stamp(args[0]).exact_class() {
                Some(class) => self.mirror(class),
                None => {
                    let class = self.class_of(args[0]);
                    self.pure(Op::MirrorOf, ty, &[class])
                }
            },
            ("Object", "hashCode") | ("System", "identityHashCode") if self.stamp(args[0]).is_non_zero() => {
                let hash = self.effect(Op::IdentityHash, ty, args);
                let is_unset = self.is_zero(hash);
                let draw = |builder: &mut Self| builder.call_out(method, args);
                return Ok(Expansion::Done(self.either(is_unset, 0.04, draw, |_| Ok(Some(hash)))?));
            }
            ("Object", "clone") if self.stamp(args[0]).is_within(Bound::Array) => {
                let copy = self.call_helper(Helper::CloneArray, ty, args)?;
                self.vouch(copy, self.stamp(args[0]));
                copy
            }
            ("System", "nanoTime") => self.effect(Op::CallRoutine(Routine::NanoTime), ty, &[]),
            ("reflect/Array", "newArray")
                if let Some(class) = self.as_class(args[0]).and_then(|class| self.vm.array_class(class)) =>
            {
                self.new_array(class, args[1])?
            }
            ("StringUTF16", "getChar") => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawLoad(BasicType::Char, Order::Plain), ty, &[args[0], offset])
            }
            ("StringUTF16", "putChar") => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawStore(BasicType::Char, Order::Plain), ty, &[args[0], offset, args[2]])
            }
            ("jdk/internal/util/Preconditions", "checkIndex")
                if ty == Type::Int && self.may_speculate(ExitReason::Intrinsic) =>
            {
                let zero = self.graph.int(0);
                self.guard(Condition::new(Test::NotLess, args[1], zero), ExitReason::Intrinsic)?;
                self.guard(Condition::new(Test::Below, args[0], args[1]), ExitReason::Intrinsic)?;
                args[0]
            }
            ("invoke/MethodHandleImpl", "isCompileConstant") => self.graph.int(self.graph.is_floating(args[0]).into()),
            ("invoke/MethodHandleImpl", "profileBoolean") => args[0],
            ("invoke/Invokers", "checkCustomized") if self.graph.is_floating(args[0]) => {
                return Ok(Expansion::Done(None));
            }
            (
                "invoke/CallSite" | "invoke/MutableCallSite" | "invoke/VolatileCallSite",
                "getTarget" | "getTargetVolatile",
            ) if let Some(target) = self.as_constant(args[0]).and_then(|site| self.vm.call_site_target(site)) => {
                self.object_constant(Some(target))
            }
            _ => return Ok(Expansion::Declined),
        };
        Ok(Expansion::Done((ty != Type::Void).then_some(value)))
    }

    fn routine_for(&self, class: &str, name: &str, descriptor: &[u8]) -> Option<Routine> {
        let has_keys = || self.vm.library_field(AES, "K").is_some_and(|keys| keys.descriptor() == b"[I");
        Some(match (class, name, descriptor) {
            ("System", "arraycopy", _) => Routine::ArrayCopy,
            ("StringLatin1", "equals", b"([B[B)Z") => Routine::BytesEqual,
            ("StringCoding", "hasNegatives", b"([BII)Z") => Routine::HasNegatives,
            ("StringCoding", "countPositives", b"([BII)I") => Routine::CountPositives,
            ("StringLatin1", "indexOfChar", b"([BIII)I") => Routine::IndexOfChar,
            ("StringLatin1", "indexOf", b"([BI[BII)I") => Routine::IndexOf,
            ("StringLatin1", "inflate", b"([BI[CII)V") => Routine::Inflate,
            ("sun/security/provider/SHA2", "implCompress0", b"([BI)V") => Routine::Sha256,
            (AES, "implEncryptBlock", b"([BI[BI)V") if has_keys() => Routine::Encrypt,
            (AES, "implDecryptBlock", b"([BI[BI)V") if has_keys() => Routine::Decrypt,
            ("java/math/BigInteger", "implMontgomeryMultiply", b"([I[I[IIJ[I)[I") => Routine::MontgomeryMultiply,
            ("java/math/BigInteger", "implMontgomerySquare", b"([I[IIJ[I)[I") => Routine::MontgomerySquare,
            _ => return None,
        })
    }

    /// Where the routine declines, the method itself runs.
    fn try_routine(&mut self, routine: Routine, method: Method, args: &[Value]) -> Returned {
        let answer = self.effect(Op::CallRoutine(routine), Type::Int, args);
        let has_declined = Condition::new(Test::Equal, answer, self.graph.int(Routine::DECLINED));
        let result = match method.result() {
            BasicType::Void => None,
            // Such a method returns the array that it has filled.
            BasicType::Reference => args.last().copied(),
            _ => Some(answer),
        };
        // An exit may repeat a routine that only reads, and spares the code a call that might write.
        if self.graph[answer].placement() != Placement::Effect && self.may_speculate(ExitReason::Intrinsic) {
            self.guard(!has_declined, ExitReason::Intrinsic)?;
            return Ok(result);
        }
        self.either(has_declined, 0.01, |builder| builder.call_out(method, args), |_| Ok(result))
    }

    /// Of a character in a `byte[]`. The library checks the index before it asks.
    fn character_offset(&mut self, index: Value) -> Value {
        let one = self.graph.int(1);
        let start = self.graph.long(elements_start(BasicType::Byte).into());
        let index = self.pure(Op::Convert(Conversion::I2L), Type::Long, &[index]);
        let bytes = self.pure(Op::Binary(BinaryOp::Shl), Type::Long, &[index, one]);
        self.pure(Op::Binary(BinaryOp::Add), Type::Long, &[bytes, start])
    }

    fn class_query(&mut self, name: &str, args: &[Value]) -> Built<Expansion> {
        let value = match (name, self.as_class(args[0])) {
            ("isInstance", Some(class)) => self.instance_test(args[1], class, OnNull::Fails),
            ("isInstance", None) => {
                let class = self.pure(Op::Mirrored, Type::Class, &args[..1]);
                self.dynamic_instance_test(args[1], class, OnNull::Fails)?
            }
            ("cast", Some(class)) if self.may_speculate(ExitReason::Intrinsic) => {
                let passes = self.instance_test(args[1], class, OnNull::Passes);
                self.guard_non_zero(passes, ExitReason::Intrinsic)?;
                args[1]
            }
            ("isAssignableFrom", Some(class)) if let Some(other) = self.as_class(args[1]) => {
                self.graph.int(other.is_subtype_of(class).into())
            }
            ("isArray", Some(class)) => self.graph.int(class.is_array().into()),
            ("isPrimitive", Some(class)) => self.graph.int(class.is_primitive().into()),
            ("isInterface", Some(class)) => self.graph.int(class.is_interface().into()),
            ("getComponentType" | "componentType", Some(class)) => match class.component() {
                Some(component) => self.mirror(component),
                None => self.graph.null(),
            },
            _ => return Ok(Expansion::Declined),
        };
        Ok(Expansion::Done(Some(value)))
    }
}

fn arithmetic(class: &str, name: &str, result: Type, operand: Option<Type>) -> Option<Intrinsic> {
    Some(match (class, name) {
        ("Math" | "StrictMath", _) => match name {
            "sqrt" => Intrinsic::Sqrt,
            "abs" => Intrinsic::Abs,
            "floor" => Intrinsic::Floor,
            "ceil" => Intrinsic::Ceil,
            "rint" => Intrinsic::Nearest,
            "min" => Intrinsic::Min,
            "max" => Intrinsic::Max,
            "fma" => Intrinsic::FusedMultiplyAdd,
            "multiplyHigh" => Intrinsic::MultiplyHigh,
            "unsignedMultiplyHigh" => Intrinsic::UnsignedMultiplyHigh,
            _ => return None,
        },
        ("Float", "floatToRawIntBits" | "intBitsToFloat") | ("Double", "doubleToRawLongBits" | "longBitsToDouble") => {
            Intrinsic::Reinterpret
        }
        ("Integer" | "Long", _) => match name {
            "numberOfLeadingZeros" => Intrinsic::LeadingZeros,
            "numberOfTrailingZeros" => Intrinsic::TrailingZeros,
            "bitCount" => Intrinsic::BitCount,
            "reverseBytes" if operand == Some(result) => Intrinsic::ReverseBytes,
            "rotateLeft" => Intrinsic::RotateLeft,
            _ => return None,
        },
        _ => return None,
    })
}
