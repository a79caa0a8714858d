//! Making objects and arrays.

use super::lowering::Lowering;
use super::memory::REORDERS_STORES;
use crate::jit::helpers;
use crate::jit::ir::*;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use rjit_runtime::model::Class;
use rjit_runtime::model::layout::{ARRAY_LENGTH, CLASS_OFFSET, reference_shift};
use rjit_runtime::thread::offsets;

impl Lowering<'_> {
    pub fn allocate(&mut self, value: Value, class: &'static Class) -> clif::Value {
        let node = &self.graph[value];
        let id = self.class_id(class);
        let length = node.args.first().map(|&length| self.bits(length));
        let fast = |this: &mut Self, slow| {
            let size = match length {
                None => this.word(class.instance_size.into()),
                Some(length) => {
                    let bytes = this.b.ins().ishl_imm_u(length, i64::from(class.element_shift));
                    let granule = 1 << reference_shift();
                    let padded = this.b.ins().iadd_imm_u(bytes, i64::from(class.instance_size) + granule - 1);
                    this.b.ins().band_imm_s(padded, -granule)
                }
            };
            let [object, end] = [offsets::BUFFER_TOP, offsets::BUFFER_END].map(|field| this.thread_field(field));
            let top = this.b.ins().iadd(object, size);
            let fits = this.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end);
            this.unless(fits, slow, &[]);
            this.set_thread_field(offsets::BUFFER_TOP, top);
            let id = this.int(id);
            this.b.ins().store(this.regions.heap, id, object, CLASS_OFFSET.0 as i32);
            if let Some(length) = length {
                this.b.ins().istore32(this.regions.heap, length, object, ARRAY_LENGTH.0 as i32);
            }
            if REORDERS_STORES {
                this.b.ins().fence();
            }
            Some(object)
        };
        let slow = |this: &mut Self| {
            let operands: Vec<_> = [this.word(id.into())].into_iter().chain(length).collect();
            let status = this.cold_safepoint(
                value,
                if length.is_some() { &helpers::NEW_ARRAY } else { &helpers::NEW },
                &operands,
            );
            let object = this.thread_field(offsets::COLD_VALUE);
            let made = this.b.ins().icmp_imm_u(IntCC::NotEqual, object, 0);
            let valid = this.b.ins().icmp_imm_u(IntCC::Equal, status, 0);
            let fine = this.b.ins().band(made, valid);
            this.exit_unless(fine, value, None);
            Some(object)
        };
        self.with_slow_path(fast, slow).expect("both paths give the object")
    }
}
