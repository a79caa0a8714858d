//! The accessors of `Unsafe`, which become raw accesses.

use super::builder::Builder;
use crate::jit::ir::*;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::library::{UnsafeAccess, UnsafeOperation};

impl Builder<'_, '_> {
    /// `args` follow the receiver.
    pub(super) fn unsafe_access(&mut self, access: UnsafeAccess, result: BasicType, args: &[Value]) -> Value {
        let ty = BasicType::from_descriptor(access.type_code);
        let op = match access.operation {
            UnsafeOperation::Get => Op::RawLoad(ty, Order::Plain),
            UnsafeOperation::GetOrdered => Op::RawLoad(ty, Order::Ordered),
            UnsafeOperation::Put => Op::RawStore(ty, Order::Plain),
            UnsafeOperation::PutOrdered => Op::RawStore(ty, Order::Ordered),
            UnsafeOperation::PutVolatile => Op::RawStore(ty, Order::Volatile),
            UnsafeOperation::GetAndAdd => Op::FetchAndUpdate(ty, Update::Add),
            UnsafeOperation::GetAndSet => Op::FetchAndUpdate(ty, Update::Swap),
            UnsafeOperation::CompareAndSwap => Op::CompareAndSwap(ty),
        };
        // References lie in the heap alone.
        if ty != BasicType::Reference && !self.stamp(args[0]).is_non_zero() {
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
}
