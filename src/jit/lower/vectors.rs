//! The operations that only vectors have.

use super::lowering::{Lowering, machine_type};
use crate::jit::ir::*;
use crate::jit::vm::Field;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, ConstantData, Endianness, InstBuilder, MemFlagsData, types};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::model::layout::elements_start;

impl Lowering<'_> {
    pub fn as_lanes(&mut self, ty: clif::Type, vector: clif::Value) -> clif::Value {
        if self.b.func.dfg.value_type(vector) == ty {
            return vector;
        }
        self.b.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    fn bytes(&mut self, byte: impl Fn(u8) -> u8) -> clif::Value {
        let constant = self.b.func.dfg.constants.insert((0..16).map(byte).collect::<ConstantData>());
        self.b.ins().vconst(types::I8X16, constant)
    }

    /// Each byte of the result is the one that `source` names.
    fn pick_bytes(&mut self, vector: clif::Value, source: impl Fn(u32) -> u32) -> clif::Value {
        let vector = self.as_lanes(types::I8X16, vector);
        let sources = (0..16).map(|index| (source(index) % 16) as u8).collect::<ConstantData>();
        let sources = self.b.func.dfg.immediates.push(sources);
        self.b.ins().shuffle(vector, vector, sources)
    }

    pub fn lane(&mut self, vector: Value, lane: u8) -> clif::Value {
        let vector = self.value(vector);
        let value = self.b.ins().extractlane(vector, lane);
        if self.b.func.dfg.value_type(value).bits() < 32 { self.b.ins().sextend(types::I32, value) } else { value }
    }

    pub fn payload(&mut self, object: Value, vector: VectorClass) -> clif::Value {
        let stored = self.word_of(object, Field::vector_payload().in_vm().offset);
        let array = self.loaded_form(BasicType::Reference, stored);
        let (ty, start) = (machine_type(vector.payload()), elements_start(vector.element) as i32);
        if vector.is_whole() {
            return self.b.ins().load(ty, self.regions.heap, array, start);
        }
        let half = self.b.ins().load(types::I64, self.regions.heap, array, start);
        let halves = self.b.ins().scalar_to_vector(types::I64X2, half);
        self.as_lanes(ty, halves)
    }

    pub fn lanewise(&mut self, operation: Lanewise, ty: Type, args: &[Value]) -> clif::Value {
        let (from, to) = (machine_type(self.graph[args[0]].ty), machine_type(ty));
        let (from_size, to_size) = (from.lane_type().bytes(), to.lane_type().bytes());
        let vector = self.value(args[0]);
        let result = match operation {
            Lanewise::Test(test) => self.condition(Condition::new(test, args[0], args[1])),
            Lanewise::Blend => {
                let [chosen, otherwise] = [args[1], args[2]].map(|arg| self.value(arg));
                let mask = self.as_lanes(to, vector);
                self.b.ins().bitselect(mask, chosen, otherwise)
            }
            Lanewise::Bitcast => vector,
            Lanewise::Widen => self.b.ins().swiden_low(vector),
            Lanewise::WidenUnsigned => self.b.ins().uwiden_low(vector),
            Lanewise::Narrow => self.pick_bytes(vector, |index| index / to_size * from_size + index % to_size),
            Lanewise::Convert => match (from, to) {
                (types::F32X4, types::F64X2) => self.b.ins().fvpromote_low(vector),
                (types::F64X2, types::F32X4) => self.b.ins().fvdemote(vector),
                (types::F32X4, _) => self.b.ins().fcvt_to_sint_sat(to, vector),
                _ => self.b.ins().fcvt_from_sint(to, vector),
            },
            Lanewise::KeepBytes(count) => {
                let kept = self.bytes(|index| if index < count { 0xff } else { 0 });
                let vector = self.as_lanes(types::I8X16, vector);
                self.b.ins().band(vector, kept)
            }
            Lanewise::MaskBits => return self.b.ins().vhigh_bits(types::I32, vector),
            Lanewise::ToBooleans => {
                let [bytes, ones] = [self.pick_bytes(vector, |index| index * from_size), self.bytes(|_| 1)];
                self.b.ins().band(bytes, ones)
            }
            Lanewise::FromBooleans => {
                let [bytes, zeroes] = [self.pick_bytes(vector, |index| index / to_size), self.bytes(|_| 0)];
                self.b.ins().icmp(IntCC::NotEqual, bytes, zeroes)
            }
        };
        self.as_lanes(to, result)
    }
}
