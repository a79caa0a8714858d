//! Library methods that become a few nodes. Each has bytecode or a native to fall back on.

use super::facts::Info;
use super::{Builder, Built, test};
use crate::jit::conditions::{Fact, Origin, object_ref};
use crate::jit::helpers;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{BinaryOp, Conversion};
use rjit_runtime::field;
use rjit_runtime::lifecycle::reflection;
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::layout::{HASH_SHIFT, MIRROR_CLASS, elements_start};
use rjit_runtime::model::{Method, MethodFlags, Offset, known};

/// `None` if the method must be called after all; otherwise its result, if it has one.
type Expanded = Built<Option<Option<Value>>>;

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, method: &'static Method, args: &[Value]) -> Expanded {
        let names = std::str::from_utf8(&method.class.name).ok().zip(std::str::from_utf8(method.name()).ok());
        let Some((class, name)) = names.filter(|_| method.class.loader.is_bootstrap()) else { return Ok(None) };
        let (class, ty) = (class.strip_prefix("java/lang/").unwrap_or(class), Type::from(method.result));
        if let Some(intrinsic) = arithmetic(class, name, ty, args.first().map(|&first| self.graph[first].ty)) {
            return Ok(Some(Some(self.pure(Op::Intrinsic(intrinsic), ty, args))));
        }
        let speculate = |builder: &Self| builder.may_speculate(Reason::Intrinsic);
        let value = match (class, name) {
            ("jdk/internal/misc/Unsafe" | "sun/misc/Unsafe", _) => {
                return self.unsafe_access(method, name, &args[args.len().min(1)..]);
            }
            ("Object", "<init>") => return self.register_finalizer(args[0]).map(|()| Some(None)),
            ("StrictMath", _) if method.native_code.load(std::sync::atomic::Ordering::Acquire) != 0 => {
                self.record.note(|names| Fact::Bound(names.method(method)));
                self.pure(Op::CallMath(method), ty, args)
            }
            ("Class", _) => return self.class_query(method, name, args),
            ("Thread", "currentThread")
                if !self.scopes[0].body.method.flags().has(MethodFlags::CHANGES_CURRENT_THREAD) =>
            {
                self.pure(Op::CurrentThread, ty, &[])
            }
            // The library's bodies of these two are empty: their meaning lies in what the compiler does not do.
            ("ref/Reference", "reachabilityFence") => {
                self.effect(Op::KeepAlive, Type::Void, args, None);
                return Ok(Some(None));
            }
            ("Thread", "onSpinWait") => {
                self.effect(Op::Fence(true), Type::Void, &[], None);
                return Ok(Some(None));
            }
            ("Object", "getClass") => {
                let class = self.class_of(args[0]);
                let mirror = if let Op::ClassId(class) = self.graph[class].op {
                    self.mirror(class)
                } else {
                    self.pure(Op::MirrorOf, ty, &[class])
                };
                self.facts.declare(mirror, Info::exactly(known::classes().class));
                mirror
            }
            ("Object", "hashCode") | ("System", "identityHashCode") if self.info(args[0]).non_null => {
                let header = self.effect(
                    Op::Load(Place { ty: BasicType::Int, offset: Offset(0) }, Order::Plain),
                    ty,
                    args,
                    None,
                );
                let shift = self.graph.int(HASH_SHIFT as i32);
                let hash = self.pure(Op::Binary(BinaryOp::Ushr), ty, &[header, shift]);
                let unset = self.is_zero(hash);
                return self
                    .either(unset, 0.04, |builder| builder.call_out(method, args), |_| Ok(Some(hash)))
                    .map(Some);
            }
            ("Object", "clone") if self.info(args[0]).class.is_some_and(|class| class.is_array()) => {
                let copy = self.call_helper(&helpers::CLONE_ARRAY, ty, args)?;
                self.facts.declare(copy, Info { non_null: true, stable: false, ..self.info(args[0]) });
                copy
            }
            ("System", "arraycopy") => {
                let checkpoint = self.checkpoint();
                let copied = self.effect(Op::CallRoutine(&helpers::ARRAY_COPY), Type::Int, args, None);
                self.path.checkpoint = Some(checkpoint);
                let declined = self.is_zero(copied);
                self.either(declined, 0.02, |builder| builder.call_out(method, args), |_| Ok(None))?;
                self.path.checkpoint = None;
                return Ok(Some(None));
            }
            ("System", "nanoTime") => self.effect(Op::CallRoutine(&helpers::NANO_TIME), ty, &[], None),
            ("reflect/Array", "newArray")
                if let Some(class) = self.as_class(args[0]).and_then(|class| class.existing_array_class()) =>
            {
                self.new_array(class, args[1])?
            }
            ("StringUTF16", "getChar") => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawLoad(BasicType::Char, Order::Plain), ty, &[args[0], offset], None)
            }
            ("StringUTF16", "putChar") => {
                let offset = self.character_offset(args[1]);
                self.effect(Op::RawStore(BasicType::Char, Order::Plain), Type::Void, &[args[0], offset, args[2]], None);
                return Ok(Some(None));
            }
            ("StringLatin1", "equals") => self.effect(Op::CallRoutine(&helpers::BYTES_EQUAL), ty, args, None),
            _ if let Some(routine) = super::super::routines::for_method(class, name, method.descriptor()) => {
                return self.try_routine(routine, method, args).map(Some);
            }
            ("jdk/internal/util/Preconditions", "checkIndex") if ty == Type::Int && speculate(self) => {
                let zero = self.graph.int(0);
                self.guard(!test(Test::Less, args[1], zero), Reason::Intrinsic)?;
                self.guard(test(Test::Below, args[0], args[1]), Reason::Intrinsic)?;
                args[0]
            }
            ("invoke/MethodHandleImpl", "isCompileConstant") => self.graph.int(self.graph.is_floating(args[0]).into()),
            ("invoke/MethodHandleImpl", "profileBoolean") => args[0],
            ("invoke/Invokers", "checkCustomized") if self.graph.is_floating(args[0]) => return Ok(Some(None)),
            (
                "invoke/CallSite" | "invoke/MutableCallSite" | "invoke/VolatileCallSite",
                "getTarget" | "getTargetVolatile",
            ) if let (Op::Object(site), Some(object)) = (self.graph[args[0]].op, self.as_object(args[0])) => {
                let offset = field!("java/lang/invoke/CallSite", "target");
                let target = self.object_constant(object.get_ref(offset), |_| Origin::Slot(object_ref(site), offset));
                let Op::Object(root) = self.graph[target].op else { return Ok(None) };
                self.assume(Assumption::CallSiteTarget { hash: object.hash_for_vm(), site, target: root });
                target
            }
            _ => return Ok(None),
        };
        Ok(Some(Some(value)))
    }

    /// The routine gives `DECLINED`, having done nothing, where the method would throw.
    fn try_routine(
        &mut self,
        routine: &'static Routine,
        method: &'static Method,
        args: &[Value],
    ) -> Built<Option<Value>> {
        let checkpoint = self.checkpoint();
        let answer = self.effect(Op::CallRoutine(routine), Type::Int, args, None);
        self.path.checkpoint = Some(checkpoint);
        let declined = test(Test::Equal, answer, self.graph.int(super::super::routines::DECLINED));
        let answer = match method.result {
            BasicType::Void => None,
            // Such a method returns the array that it has filled.
            BasicType::Reference => args.last().copied(),
            _ => Some(answer),
        };
        let result = self.either(declined, 0.001, |builder| builder.call_out(method, args), |_| Ok(answer))?;
        self.path.checkpoint = None;
        Ok(result)
    }

    /// Of a character in a `byte[]`. The library checks the index before it asks.
    fn character_offset(&mut self, index: Value) -> Value {
        let (one, start) = (self.graph.int(1), self.graph.long(elements_start(BasicType::Byte).into()));
        let index = self.pure(Op::Convert(Conversion::I2L), Type::Long, &[index]);
        let bytes = self.pure(Op::Binary(BinaryOp::Shl), Type::Long, &[index, one]);
        self.pure(Op::Binary(BinaryOp::Add), Type::Long, &[bytes, start])
    }

    fn class_query(&mut self, method: &'static Method, name: &str, args: &[Value]) -> Expanded {
        let Some(&mirror) = args.first().filter(|_| !method.is_static()) else { return Ok(None) };
        let value = match (name, self.as_class(mirror)) {
            ("isInstance", Some(class)) => self.instance_test(args[1], class, false),
            ("cast", Some(class)) if self.may_speculate(Reason::Intrinsic) => {
                let answer = self.instance_test(args[1], class, true);
                let condition = !self.is_zero(answer);
                self.guard(condition, Reason::Intrinsic)?;
                args[1]
            }
            ("isInstance", None) => {
                let (is_null, no) = (self.is_zero(args[1]), self.graph.int(0));
                let test = |builder: &mut Self| {
                    let of = builder.pure(
                        Op::Load(Place { ty: BasicType::Int, offset: MIRROR_CLASS }, Order::Immutable),
                        Type::Int,
                        &[mirror],
                    );
                    let args = [builder.class_of(args[1]), of];
                    Ok(Some(builder.pure(Op::IsSubtype, Type::Int, &args)))
                };
                return self.either(is_null, 0.1, |_| Ok(Some(no)), test).map(Some);
            }
            ("isAssignableFrom", Some(class)) if let Some(other) = self.as_class(args[1]) => {
                self.graph.int(other.is_subtype_of(class).into())
            }
            ("isArray", Some(class)) => self.graph.int(class.is_array().into()),
            ("isPrimitive", Some(class)) => self.graph.int(class.is_primitive().into()),
            ("isInterface", Some(class)) => self.graph.int(class.is_interface().into()),
            ("getComponentType" | "componentType", Some(class)) => match class.component {
                Some(component) => self.mirror(component),
                None => self.graph.null(),
            },
            _ => return Ok(None),
        };
        Ok(Some(Some(value)))
    }

    /// `args` follow the receiver.
    fn unsafe_access(&mut self, method: &'static Method, name: &str, args: &[Value]) -> Expanded {
        const TYPES: [&str; 10] =
            ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Object", "Reference"];
        match name {
            "loadFence" | "storeFence" | "fullFence" => {
                self.effect(Op::Fence(true), Type::Void, &[], None);
                return Ok(Some(None));
            }
            "storeStoreFence" => {
                return Ok(Some(None)).inspect(|_| _ = self.effect(Op::Fence(false), Type::Void, &[], None));
            }
            "allocateInstance"
                if let Some(class) = self
                    .as_class(args[0])
                    .filter(|class| reflection::can_instantiate(class) && class.is_initialised()) =>
            {
                return self.new_object(class).map(|object| Some(Some(object)));
            }
            _ => {}
        }
        // The public `sun.misc.Unsafe` of later JDKs checks and warns before it passes a call on.
        let is_wrapper = known::jdk() > 8 && method.class.name.starts_with(b"sun/");
        let parts = TYPES.iter().find_map(|ty| name.split_once(ty));
        let Some((verb, mode)) =
            parts.filter(|_| !is_wrapper && method.descriptor().starts_with(b"(Ljava/lang/Object;J"))
        else {
            return Ok(None);
        };
        let (stored, result) = (method.argument_types().last().unwrap_or(BasicType::Void), method.result);
        let is_word = matches!(stored, BasicType::Int | BasicType::Long | BasicType::Reference);
        let op = match (verb, mode, args.len()) {
            _ if result == BasicType::Boolean && verb == "get" => return Ok(None),
            ("get", "" | "Unaligned", 2) => Op::RawLoad(result, Order::Plain),
            ("get", "Volatile" | "Acquire" | "Opaque", 2) => Op::RawLoad(result, Order::Ordered),
            ("put", "" | "Unaligned", 3) => Op::RawStore(stored, Order::Plain),
            ("put", "Release" | "Opaque", 3) | ("putOrdered", "", 3) => Op::RawStore(stored, Order::Ordered),
            ("put", "Volatile", 3) => Op::RawStore(stored, Order::Volatile),
            ("getAndAdd" | "getAndSet", _, 3) if is_word => Op::FetchAndUpdate(stored, verb == "getAndAdd"),
            ("compareAndExchange", _, 4) if is_word => Op::CompareAndSwap(stored),
            ("compareAndSet" | "compareAndSwap" | "weakCompareAndSet", _, 4) if is_word => {
                let found = self.effect(Op::CompareAndSwap(stored), stored.into(), args, None);
                return Ok(Some(Some(self.pure(Op::Test(Test::Equal, true), Type::Int, &[found, args[2]]))));
            }
            _ => return Ok(None),
        };
        let value = self.effect(op, result.into(), args, None);
        Ok(Some((result != BasicType::Void).then_some(value)))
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
