//! The code of each operation. The match has no wildcard, so a new operation does not compile until it has some.

use super::lowering::{Lowering, machine_type};
use crate::jit::helpers;
use crate::jit::ir::*;
use crate::jit::vm::surveys;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::{InstBuilder, types};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::library;
use rjit_runtime::model::layout::{ARRAY_LENGTH, HASH_SHIFT, MIRROR_CLASS};
use rjit_runtime::model::{Class, ClassFlags, Offset};
use rjit_runtime::thread::offsets;
use std::mem::offset_of;

impl Lowering<'_> {
    /// Gives the node's result, if it has one.
    pub fn node(&mut self, value: Value) -> Option<clif::Value> {
        let node = &self.graph[value];
        let ty = node.ty;
        let args = node.args.as_slice();
        Some(match node.op {
            Op::Register(register) => {
                let frame = self.value(args[0]);
                self.b.ins().load(machine_type(ty), self.regions.metadata, frame, i32::from(register) * 8)
            }
            Op::Guard(test, reason) => self.guard(value, test, reason)?,

            Op::Binary(op) => self.binary(op, ty, args),
            Op::Negate => self.negate(ty, args[0]),
            Op::Convert(conversion) => self.convert(conversion, ty, args[0]),
            Op::Compare(comparison) => self.compare(comparison, args),
            Op::Test(test) => self.test(test, args),
            Op::Select(test) => self.select(test, args),
            Op::Numeric(function) => self.numeric(function, ty, args),
            Op::Splat => self.splat(ty, args[0]),
            Op::Lane(lane) => self.lane(args[0], lane),
            Op::Lanewise(operation) => self.lanewise(operation, ty, args),
            Op::Payload(vector) => self.payload(args[0], vector),

            Op::ClassOf => self.on(args, |this, [object]| this.class_of(object)),
            Op::ArrayLength => self.word_of(args[0], ARRAY_LENGTH),
            Op::InstanceOf(bound, on_null) => self.on(args, |this, [object]| this.instance_of(object, bound, on_null)),
            Op::IsSubtype => self.on(args, |this, [class, of]| this.is_subtype(class, of)),
            Op::ComponentOf => self.on(args, |this, [class]| this.component_of(class)),
            Op::HasFinalizer => {
                let offset = offset_of!(Class, flags) + offset_of!(ClassFlags, has_finalizer);
                self.on(args, |this, [class]| this.class_field(class, BasicType::Boolean, offset))
            }
            Op::MirrorOf => self.on(args, |this, [class]| this.mirror_of(class)),
            Op::Mirrored => self.word_of(args[0], MIRROR_CLASS),
            Op::VtableEntry(method) => {
                let offset = Class::VTABLE_OFFSET + 4 * method.in_vm().vtable_index as usize;
                self.on(args, |this, [class]| this.class_field(class, BasicType::Int, offset))
            }
            Op::Selected(method, search) => {
                let id = self.method_id(method.in_vm());
                self.on(args, |this, [class]| match search {
                    Search::Table => this.probe(class, id, &helpers::SELECT_SLOWLY),
                    Search::InlineCache => this.select_by_cache(class, id),
                })
            }
            Op::MemberTarget => self.word_of(args[0], library::member_name::VM_TARGET.entry().offset()),
            Op::CurrentThread => self.thread_field(offsets::MOUNTED),
            Op::IdentityHash => {
                let header = self.word_of(args[0], Offset(0));
                self.b.ins().ushr_imm_u(header, i64::from(HASH_SHIFT))
            }

            Op::Load(field, order) => self.load(node, field.ty(), order),
            Op::LoadElement(element, _) => self.load(node, element, Order::Plain),
            Op::RawLoad(stored, Order::Plain) if self.graph.may_fault => self.load_alone(node, stored),
            Op::RawLoad(stored, order) => self.load(node, stored, order),
            Op::Store(field, order) => self.store(node, field.ty(), order)?,
            Op::StoreElement(element, _) => self.store(node, element, Order::Plain)?,
            Op::CopyElements(element) => self.copy_elements(element, args)?,
            Op::RawStore(stored, order) => self.store(node, stored, order)?,
            Op::CompareAndSwap(stored) => self.compare_and_swap(node, stored),
            Op::FetchAndUpdate(stored, update) => self.fetch_and_update(node, stored, update),
            Op::Fence(fence) => self.fence(fence)?,
            Op::MarkCard => self.mark_card(&self.graph[args[0]])?,
            // Being an operand has put the object in the map of each safepoint on the way here.
            Op::KeepAlive => return None,
            Op::Consume => self.consume(args[0])?,

            Op::New(class) | Op::NewArray(class) => self.allocate(value, class.in_vm()),
            Op::MonitorEnter => self.monitor_enter(value)?,
            Op::MonitorExit => self.monitor_exit(value)?,
            Op::Poll => self.poll(value)?,

            Op::Call(_, unwind) => self.call_java(value, unwind),
            Op::CallHelper(helper, unwind) => self.call_helper(value, helper, unwind),
            Op::CallMath(method) => self.call_math(node, method.in_vm())?,
            Op::CallRoutine(routine) => self.call_routine(routine, ty, args)?,
            Op::Threw => self.decode(self.status?, Type::Int),
            Op::TakeException => self.take_exception(),
            Op::Count(counter) => self.count(counter),
            Op::CountClass(table) => self.count_class(table, args[0])?,
            Op::Believe(belief) => self.believe(node, belief)?,

            Op::Const(_)
            | Op::Object(_)
            | Op::ClassId(_)
            | Op::MethodId(_)
            | Op::Virtual(_)
            | Op::VirtualArray(..)
            | Op::VirtualVector(_)
            | Op::Param => {
                unreachable!("this is never among a block's nodes")
            }
            Op::Alias | Op::Removed | Op::Claim(..) | Op::NewVector(_) => unreachable!("no pass leaves this behind"),
            Op::Arm | Op::Cast | Op::Vouched | Op::Index | Op::VouchedIndex => unreachable!("casts are erased"),
            Op::Checkpoint | Op::LoopEntry | Op::Counted(_) | Op::Bounded(_) => unreachable!("markers are erased"),
        })
    }

    /// Cranelift has no use of a value that is cheaper than a store, and drops a store that another overwrites.
    fn consume(&mut self, value: Value) -> Option<clif::Value> {
        let value = self.value(value);
        let slot = self.b.create_sized_stack_slot(clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 8, 3));
        let address = self.b.ins().stack_addr(types::I64, slot, 0);
        self.b.ins().store(self.regions.thread, value, address, 0);
        None
    }

    fn counter(&mut self, index: u32) -> clif::Value {
        self.word((self.settings.counters + index as usize * size_of::<u32>()) as i64)
    }

    fn count(&mut self, counter: u32) -> clif::Value {
        let address = self.counter(counter);
        let count = self.b.ins().load(types::I32, self.regions.cards, address, 0);
        let sum = self.b.ins().iadd_imm_u(count, 1);
        self.b.ins().store(self.regions.cards, sum, address, 0);
        sum
    }

    fn count_class(&mut self, table: u32, class: Value) -> Option<clif::Value> {
        let args = [self.counter(table), self.value(class)];
        self.call_in_executable(surveys::count_class as *const () as usize, &args, Type::Void)
    }

    /// Gives `code` the first operands.
    pub fn on<const N: usize>(
        &mut self,
        args: &[Value],
        code: impl FnOnce(&mut Self, [clif::Value; N]) -> clif::Value,
    ) -> clif::Value {
        let operands = std::array::from_fn(|index| self.value(args[index]));
        code(self, operands)
    }

    /// 32 bits that the VM keeps in an object.
    pub fn word_of(&mut self, object: Value, offset: Offset) -> clif::Value {
        let object = self.value(object);
        self.b.ins().load(types::I32, self.regions.heap, object, offset.0 as i32)
    }
}
