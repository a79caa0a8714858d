//! The methods of `Unsafe` that become raw accesses and fences.

use super::builder::{Builder, Built};
use super::intrinsics::Expansion;
use crate::jit::ir::*;
use crate::jit::vm::Method;
use rjit_runtime::classfile::BasicType;

/// As the methods' names spell them.
const TYPES: [&str; 10] = ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Object", "Reference"];

impl Builder<'_, '_> {
    /// `args` follow the receiver.
    pub(super) fn unsafe_access(&mut self, method: Method, name: &str, args: &[Value]) -> Built<Expansion> {
        let ty = Type::from(method.result());
        let value = match name {
            "loadFence" | "storeFence" | "fullFence" => self.effect(Op::Fence(Fence::Full), ty, &[]),
            "storeStoreFence" => self.effect(Op::Fence(Fence::Stores), ty, &[]),
            "allocateInstance"
                if let Some(class) = self.as_class(args[0])
                    && class.can_be_instantiated()
                    && self.vm.is_initialised(class) =>
            {
                self.new_object(class)?
            }
            _ => match self.raw_operation(method, name, args.len()) {
                Some(op) => self.raw_access(op, method.result(), args),
                None => return Ok(Expansion::Declined),
            },
        };
        Ok(Expansion::Done((ty != Type::Void).then_some(value)))
    }

    fn raw_access(&mut self, op: Op, result: BasicType, args: &[Value]) -> Value {
        // References lie in the heap alone.
        let is_of_reference =
            result == BasicType::Reference || args[2..].iter().any(|&it| self.graph[it].ty == Type::Ref);
        if !is_of_reference && !self.stamp(args[0]).is_non_zero() {
            self.graph.may_fault = true;
        }
        match op {
            // These give whether they found what they expected.
            Op::CompareAndSwap(stored) if result == BasicType::Boolean => {
                let found = self.effect(op, stored.into(), args);
                self.pure(Op::Test(Test::Equal), Type::Int, &[found, args[2]])
            }
            _ => self.effect(op, result.into(), args),
        }
    }

    fn raw_operation(&self, method: Method, name: &str, operands: usize) -> Option<Op> {
        // The public `sun.misc.Unsafe` of later JDKs checks and warns before it passes a call on.
        let is_wrapper = self.vm.jdk() > 8 && method.holder().library_name() == Some("sun/misc/Unsafe");
        if is_wrapper || !method.descriptor().starts_with(b"(Ljava/lang/Object;J") {
            return None;
        }
        let (verb, mode) = TYPES.iter().find_map(|ty| name.split_once(ty))?;
        let stored = BasicType::from_descriptor(method.parameters().last()?[0]);
        let result = method.result();
        let is_word = matches!(stored, BasicType::Int | BasicType::Long | BasicType::Reference);
        Some(match (verb, mode, operands) {
            // The native turns any byte into 0 or 1.
            ("get", ..) if result == BasicType::Boolean => return None,
            ("get", "" | "Unaligned", 2) => Op::RawLoad(result, Order::Plain),
            ("get", "Volatile" | "Acquire" | "Opaque", 2) => Op::RawLoad(result, Order::Ordered),
            ("put", "" | "Unaligned", 3) => Op::RawStore(stored, Order::Plain),
            ("put", "Release" | "Opaque", 3) | ("putOrdered", "", 3) => Op::RawStore(stored, Order::Ordered),
            ("put", "Volatile", 3) => Op::RawStore(stored, Order::Volatile),
            ("getAndAdd", _, 3) if is_word => Op::FetchAndUpdate(stored, Update::Add),
            ("getAndSet", _, 3) if is_word => Op::FetchAndUpdate(stored, Update::Swap),
            ("compareAndExchange" | "compareAndSet" | "compareAndSwap" | "weakCompareAndSet", _, 4) if is_word => {
                Op::CompareAndSwap(stored)
            }
            _ => return None,
        })
    }
}
