//! From what Cranelift has emitted to a method's code and its tables.

use super::lowering::{Emitted, Symbol};
use super::{library_calls, traps};
use crate::jit::code_heap::CodeBlock;
use crate::jit::machine_code::MachineCode;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::{CompiledCode, FinalizedRelocTarget, RegClass};
use rjit_runtime::arch::{self, direct_call, nearby};
use rjit_runtime::model::Class;
use rjit_runtime::model::compiled::{DirectCall, SavedRegister};
use rjit_runtime::model::frame_maps::{Call, FrameMaps};

pub struct Lowered {
    pub code: MachineCode,
    /// The classes whose ids, or whose methods' ids, the code holds.
    pub named: Vec<&'static Class>,
    /// It calls none of the C functions that Cranelift uses where the CPU lacks an instruction.
    pub is_self_contained: bool,
}

pub fn finish(code: &CompiledCode, mut emitted: Emitted) -> Result<Lowered, String> {
    let (bytes, direct_calls) = link(code, &emitted)?;
    let memory = CodeBlock::copy_of(&bytes).ok_or("there is no memory for its code")?;
    let layout = code.buffer.frame_layout().ok_or("Cranelift gave no frame layout")?;
    let areas = emitted.areas.map(|area| layout.stackslots[area].offset as i32 - layout.frame_to_fp_offset as i32);
    let frames = FrameMaps::new(calls(code, &mut emitted, areas), &emitted.scopes);
    let saved_registers = if emitted.traps.is_empty() { Vec::new() } else { saved_registers(code) };
    let is_self_contained = code
        .buffer
        .relocs()
        .iter()
        .all(|relocation| matches!(relocation.target, FinalizedRelocTarget::ExternalName(ExternalName::User(_))));
    let Emitted { tables, named, inline_caches, .. } = emitted;
    let (tables, bodies) = tables.finish(areas);
    let code = MachineCode { memory, frames, bodies, direct_calls, saved_registers, inline_caches, tables };
    Ok(Lowered { code, named, is_self_contained })
}

/// Appends the inline caches, fills in the addresses of those and of Cranelift's functions, and sends each direct call to the
/// detour.
fn link(code: &CompiledCode, emitted: &Emitted) -> Result<(Vec<u8>, Vec<DirectCall>), String> {
    const TOO_LONG: &str = "its code is too long";
    let mut bytes = code.code_buffer().to_vec();
    let caches = bytes.len().next_multiple_of(8);
    bytes.resize(caches + 8 * emitted.inline_caches as usize, 0);
    let mut direct_calls = Vec::new();
    for relocation in code.buffer.relocs() {
        let offset = relocation.offset as usize;
        let place = &mut bytes[offset..];
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else {
            let target = library_calls::target(relocation).ok_or(format!("its code needs {:?}", relocation.target))?;
            place[..8].copy_from_slice(&(target as i64 + relocation.addend).to_le_bytes());
            continue;
        };
        match emitted.symbols[name.as_u32() as usize] {
            Symbol::Callee(method) => {
                let detour = -((offset + direct_call::HEADER_SIZE) as isize);
                place[..4].copy_from_slice(&direct_call::encode(detour).ok_or(TOO_LONG)?.to_le_bytes());
                direct_calls.push(DirectCall { site_offset: relocation.offset, method });
            }
            // The second of two instructions, which are written together.
            Symbol::InlineCache(_) if relocation.kind == Reloc::Aarch64AddAbsLo12Nc => {}
            Symbol::InlineCache(position) => {
                nearby::point_ahead(place, caches + 8 * position as usize - offset).ok_or(TOO_LONG)?;
            }
        }
    }
    direct_calls.sort_by_key(|call| call.method);
    Ok((bytes, direct_calls))
}

/// Those that may reach a safepoint, and the traps. `areas` are offsets from the frame pointer.
fn calls(code: &CompiledCode, emitted: &mut Emitted, areas: [i32; 2]) -> Vec<Call> {
    let mut calls = Vec::new();
    let locations = code.buffer.get_srclocs_sorted();
    for site in code.buffer.call_sites() {
        // Each call that may reach a safepoint has its index as its source location.
        let location = locations.get(locations.partition_point(|location| location.end < site.ret_addr));
        let location = location.filter(|location| location.start < site.ret_addr);
        let Some(call) = location.and_then(|location| emitted.calls.get(location.loc.bits() as usize)) else {
            continue;
        };
        emitted.tables.views.extend(call.view.map(|view| (site.ret_addr, view)));
        let references = call.references.iter().map(|&(area, word)| areas[area as usize] + 8 * word as i32).collect();
        calls.push(Call { return_offset: site.ret_addr, scope: call.scope, references });
    }
    for trap in code.buffer.traps() {
        if let Some(index) = traps::index_of(trap.code) {
            calls.push(Call { return_offset: trap.offset + 1, scope: emitted.traps[index], references: Vec::new() });
        }
    }
    calls
}

fn saved_registers(code: &CompiledCode) -> Vec<SavedRegister> {
    let mut saved = Vec::new();
    let mut start = 0;
    for (_, step) in &code.buffer.unwind_info {
        match *step {
            UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => {
                start = -(offset_downward_to_clobbers as i16)
            }
            UnwindInst::SaveReg { clobber_offset, reg } => {
                let place = arch::preserved_register(reg.hw_enc(), reg.class() != RegClass::Int);
                let place = place.expect("a prologue saves only what its caller may keep");
                saved.push(SavedRegister { place, offset: start + clobber_offset as i16 });
            }
            _ => {}
        }
    }
    saved
}
