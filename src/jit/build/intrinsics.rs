//! Library methods that become a few nodes. Each has bytecode or a native to fall back on, and does if an agent has
//! changed it.
//!
//! Two have empty bodies, and mean something only because they are here: `reachabilityFence` and `onSpinWait`.

use super::builder::{Builder, Built, Returned};
use crate::jit::ir::*;
use crate::jit::vm::{ExitReason, Method};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::library::{Intrinsic, LibraryRoutine};
use rjit_runtime::model::layout::elements_start;

pub enum Expansion {
    /// With the method's result, if it has one.
    Done(Option<Value>),
    /// The method must be called after all.
    Declined,
}

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, method: Method, args: &[Value]) -> Built<Expansion> {
        let Some(intrinsic) = method.intrinsic() else { return Ok(Expansion::Declined) };
        let ty = Type::from(method.result());
        if !self.vm.is_unaltered(method) {
            // Whatever an agent adds to the fence, it stays one.
            if intrinsic == Intrinsic::ReachabilityFence {
                self.effect(Op::KeepAlive, ty, args);
            }
            return Ok(Expansion::Declined);
        }
        if let Some(function) = numeric(intrinsic) {
            return Ok(Expansion::Done(Some(self.pure(Op::Numeric(function), ty, args))));
        }
        let value = match intrinsic {
            Intrinsic::Routine(LibraryRoutine::Multiply) => return self.multiply(method, args).map(Expansion::Done),
            Intrinsic::Routine(routine) => return self.try_routine(routine, method, args).map(Expansion::Done),
            Intrinsic::ArrayCopy => return self.array_copy(method, args).map(Expansion::Done),
            Intrinsic::BytesEqual => return self.bytes_equal(method, args).map(Expansion::Done),
            Intrinsic::Clone => return self.clone_object(method, args[0]).map(Expansion::Done),
            Intrinsic::Vector(vector_method) => return self.vector_method(vector_method, method, args),
            Intrinsic::Access(access) => self.unsafe_access(access, method.result(), &args[1..]),
            Intrinsic::FullFence => self.effect(Op::Fence(Fence::Full), ty, &[]),
            Intrinsic::StoreStoreFence => self.effect(Op::Fence(Fence::Stores), ty, &[]),
            Intrinsic::AllocateInstance
                if let Some(class) = self.as_class(args[1])
                    && class.can_be_instantiated()
                    && self.vm.is_initialised(class) =>
            {
                self.new_object(class)?
            }
            Intrinsic::IsInstance
            | Intrinsic::Cast
            | Intrinsic::IsAssignableFrom
            | Intrinsic::IsArray
            | Intrinsic::IsPrimitive
            | Intrinsic::IsInterface
            | Intrinsic::ComponentType => return self.class_query(intrinsic, method, args),
            Intrinsic::ObjectConstructor => {
                self.register_finalizer(args[0])?;
                return Ok(Expansion::Done(None));
            }
            Intrinsic::ReachabilityFence => self.effect(Op::KeepAlive, ty, args),
            Intrinsic::OnSpinWait => self.effect(Op::CallRoutine(Routine::SpinWait), ty, &[]),
            Intrinsic::StrictFunction if method.is_native() && self.vm.is_bound(method) => {
                self.pure(Op::CallMath(method), ty, args)
            }
            Intrinsic::CurrentThread if !self.scopes[0].body.method().changes_current_thread() => {
                self.pure(Op::CurrentThread, ty, &[])
            }
            Intrinsic::GetClass => match self.stamp(args[0]).exact_class() {
                Some(class) => self.mirror(class),
                None => {
                    let class = self.class_of(args[0]);
                    self.pure(Op::MirrorOf, ty, &[class])
                }
            },
            Intrinsic::IdentityHash if self.stamp(args[0]).is_non_zero() => {
                let hash = self.effect(Op::IdentityHash, ty, args);
                let is_unset = self.is_zero(hash);
                let draw = |builder: &mut Self| builder.try_routine(LibraryRoutine::DrawHash, method, args);
                return self.either(is_unset, 0.04, draw, |_| Ok(Some(hash))).map(Expansion::Done);
            }
            Intrinsic::IdentityHash => return self.nullable_hash(method, args[0]).map(Expansion::Done),
            Intrinsic::CurrentTimeMillis => self.effect(Op::CallRoutine(Routine::CurrentTimeMillis), ty, &[]),
            Intrinsic::NanoTime => self.effect(Op::CallRoutine(Routine::NanoTime), ty, &[]),
            Intrinsic::NewArray
                if let Some(class) = self.as_class(args[0]).and_then(|class| self.vm.array_class(class)) =>
            {
                self.new_array(class, args[1])?
            }
            Intrinsic::NewArray => {
                return self.try_routine(LibraryRoutine::NewArray, method, args).map(Expansion::Done);
            }
            Intrinsic::GetChar => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawLoad(BasicType::Char, Order::Plain), ty, &[args[0], offset])
            }
            Intrinsic::PutChar => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawStore(BasicType::Char, Order::Plain), ty, &[args[0], offset, args[2]])
            }
            Intrinsic::CheckIndex if self.may_speculate(ExitReason::Intrinsic) => {
                let zero = self.graph.int(0);
                self.guard(Condition::new(Test::NotLess, args[1], zero), ExitReason::Intrinsic)?;
                self.guard(Condition::new(Test::Below, args[0], args[1]), ExitReason::Intrinsic)?;
                args[0]
            }
            Intrinsic::IsCompileConstant => self.graph.int(self.graph.is_floating(args[0]).into()),
            Intrinsic::ProfileBoolean => args[0],
            Intrinsic::CheckCustomized if self.graph.is_floating(args[0]) => {
                return Ok(Expansion::Done(None));
            }
            Intrinsic::CallSiteTarget
                if let Some(target) = self.as_constant(args[0]).and_then(|site| self.vm.call_site_target(site)) =>
            {
                self.object_constant(Some(target))
            }
            _ => return Ok(Expansion::Declined),
        };
        Ok(Expansion::Done((ty != Type::Void).then_some(value)))
    }

    fn nullable_hash(&mut self, method: Method, object: Value) -> Returned {
        let is_null = self.is_zero(object);
        let of_object = |builder: &mut Self| builder.call(method, &[object], 1.0);
        self.either(is_null, 0.02, |builder| Ok(Some(builder.graph.int(0))), of_object)
    }

    /// Of a character in a `byte[]`. The library checks the index before it asks.
    fn character_offset(&mut self, index: Value) -> Value {
        let one = self.graph.int(1);
        let start = self.graph.long(elements_start(BasicType::Byte).into());
        let index = self.pure(Op::Convert(Conversion::I2L), Type::Long, &[index]);
        let bytes = self.pure(Op::Binary(BinaryOp::Shl), Type::Long, &[index, one]);
        self.pure(Op::Binary(BinaryOp::Add), Type::Long, &[bytes, start])
    }

    fn class_query(&mut self, intrinsic: Intrinsic, method: Method, args: &[Value]) -> Built<Expansion> {
        let value = match (intrinsic, self.as_class(args[0])) {
            (Intrinsic::IsInstance, Some(class)) => self.instance_test(args[1], class, OnNull::Fails),
            (Intrinsic::IsInstance, None) => {
                let class = self.pure(Op::Mirrored, Type::Class, &args[..1]);
                self.dynamic_instance_test(args[1], class, OnNull::Fails)?
            }
            (Intrinsic::Cast, Some(class)) if self.may_speculate(ExitReason::Intrinsic) => {
                let passes = self.instance_test(args[1], class, OnNull::Passes);
                self.guard_non_zero(passes, ExitReason::Intrinsic)?;
                args[1]
            }
            (Intrinsic::IsAssignableFrom, Some(class)) if let Some(other) = self.as_class(args[1]) => {
                self.graph.int(other.is_subtype_of(class).into())
            }
            (Intrinsic::IsArray, Some(class)) => self.graph.int(class.is_array().into()),
            (Intrinsic::IsPrimitive, Some(class)) => self.graph.int(class.is_primitive().into()),
            (Intrinsic::IsInterface, Some(class)) => self.graph.int(class.is_interface().into()),
            (Intrinsic::ComponentType, Some(class)) => match class.component() {
                Some(component) => self.mirror(component),
                None => self.graph.null(),
            },
            _ => {
                let routine = match intrinsic {
                    Intrinsic::IsAssignableFrom => LibraryRoutine::IsAssignableFrom,
                    Intrinsic::IsArray if method.is_native() => LibraryRoutine::IsArray,
                    Intrinsic::IsPrimitive if method.is_native() => LibraryRoutine::IsPrimitive,
                    Intrinsic::IsInterface if method.is_native() => LibraryRoutine::IsInterface,
                    _ => return Ok(Expansion::Declined),
                };
                return self.try_routine(routine, method, args).map(Expansion::Done);
            }
        };
        Ok(Expansion::Done(Some(value)))
    }
}

fn numeric(intrinsic: Intrinsic) -> Option<Numeric> {
    Some(match intrinsic {
        Intrinsic::Sqrt | Intrinsic::MathSqrt => Numeric::Sqrt,
        Intrinsic::Rint => Numeric::Nearest,
        Intrinsic::Fma => Numeric::FusedMultiplyAdd,
        Intrinsic::Abs => Numeric::Abs,
        Intrinsic::Floor => Numeric::Floor,
        Intrinsic::Ceil => Numeric::Ceil,
        Intrinsic::Min => Numeric::Min,
        Intrinsic::Max => Numeric::Max,
        Intrinsic::MultiplyHigh => Numeric::MultiplyHigh,
        Intrinsic::UnsignedMultiplyHigh => Numeric::UnsignedMultiplyHigh,
        Intrinsic::Reinterpret => Numeric::Reinterpret,
        Intrinsic::LeadingZeros => Numeric::LeadingZeros,
        Intrinsic::TrailingZeros => Numeric::TrailingZeros,
        Intrinsic::BitCount => Numeric::BitCount,
        Intrinsic::ReverseBytes => Numeric::ReverseBytes,
        Intrinsic::RotateLeft => Numeric::RotateLeft,
        _ => return None,
    })
}
