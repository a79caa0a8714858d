//! The fourth stage of verification: resolves what a class's instructions name, as running them would.

use rjit_runtime::classes::{load, resolve};
use rjit_runtime::classfile::opcode::{
    self, ANEWARRAY, CHECKCAST, GETSTATIC, INSTANCEOF, INVOKEINTERFACE, INVOKESTATIC, INVOKEVIRTUAL, LDC, LDC_W,
    LDC2_W, MULTIANEWARRAY, NEW, PUTFIELD, PUTSTATIC,
};
use rjit_runtime::classfile::{Constant, CpIndex, MemberRef, descriptor, mutf8};
use rjit_runtime::code::InvokeKind;
use rjit_runtime::library::errors;
use rjit_runtime::model::Definition;
use rjit_runtime::thread::{Result, Thread};
use std::collections::BTreeMap;

/// Each entry with the opcode that uses it (`LDC` where that sets no condition), and the first method that does.
pub fn uses(definition: &Definition) -> BTreeMap<(u16, u8), String> {
    let file = &definition.file;
    let mut uses = BTreeMap::new();
    for (method, code) in file.methods.iter().filter_map(|method| Some((method, method.code(&file.pool)?))) {
        let mut pending: Vec<(CpIndex, u8)> =
            code.handlers().filter_map(|handler| Some((handler.catch_type?, LDC))).collect();
        let next = |&at: &usize| Some(at + opcode::length_at(code.bytecode, at)?);
        for at in std::iter::successors(Some(0), next).take_while(|&at| at < code.bytecode.len()) {
            match code.bytecode[at..] {
                [LDC, index, ..] => pending.push((CpIndex(index.into()), LDC)),
                [
                    opcode @ (LDC_W | LDC2_W | GETSTATIC..=NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY),
                    high,
                    low,
                    ..,
                ] => {
                    pending.push((CpIndex(u16::from_be_bytes([high, low])), opcode));
                }
                _ => {}
            }
        }
        while let Some((index, opcode)) = pending.pop() {
            if uses.contains_key(&(index.0, opcode)) {
                continue;
            }
            uses.insert((index.0, opcode), mutf8::to_string(method.name));
            match file.pool.get(index) {
                Constant::MethodHandle { reference, .. } => pending.push((reference, LDC)),
                Constant::Dynamic(dynamic) | Constant::InvokeDynamic(dynamic) => {
                    let parts = file.bootstrap_method(dynamic.bootstrap).into_iter();
                    pending
                        .extend(parts.flat_map(|(method, rest)| [vec![method], rest].concat()).map(|part| (part, LDC)));
                }
                _ => {}
            }
        }
    }
    uses
}

/// It runs no initialiser and no bootstrap method.
pub fn check(t: &mut Thread, from: &'static Definition, index: CpIndex, opcode: u8) -> Result<()> {
    let kind = |t: &Thread, is_static: bool, member: String| {
        let wants_static = matches!(opcode, GETSTATIC | PUTSTATIC | INVOKESTATIC);
        if (GETSTATIC..=INVOKEINTERFACE).contains(&opcode) && is_static != wants_static {
            let expected = if wants_static { "static" } else { "non-static" };
            return Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Expected {expected} {member}")));
        }
        Ok(())
    };
    let is_own = |member: MemberRef| {
        let mut declared = from.file.fields.iter().chain(&from.file.methods);
        member.class == from.file.this_class
            && declared.any(|own| (own.name, own.descriptor) == (member.name, member.descriptor))
    };
    // A file that stands in for one of the JDK's may have members that the loaded class lacks.
    if !std::ptr::eq(from, from.class.first_definition()) && from.file.pool.member(index).is_some_and(is_own) {
        return Ok(());
    }
    match from.file.pool.get(index) {
        Constant::Class(_) => match resolve::class(t, from, index)? {
            class if opcode == NEW && class.is_abstract() => {
                Err(t.throw(&errors::INSTANTIATION_ERROR, class.to_string()))
            }
            _ => Ok(()),
        },
        Constant::Field(_) => match resolve::field(t, from, index)? {
            field if matches!(opcode, PUTSTATIC | PUTFIELD) && field.is_final() && field.class != from.class => Err(t
                .throw(
                    &errors::ILLEGAL_ACCESS_ERROR,
                    format!("Update to final field {field} attempted from a different class"),
                )),
            field => kind(t, field.is_static(), format!("field {field}")),
        },
        Constant::Method(_) | Constant::InterfaceMethod(_) => {
            let call = match opcode {
                INVOKEVIRTUAL => InvokeKind::Virtual,
                INVOKEINTERFACE => InvokeKind::Interface,
                _ => InvokeKind::Special,
            };
            let (_, method) = resolve::method(t, from, index, call)?;
            kind(t, method.is_static(), format!("method {method}"))
        }
        Constant::MethodType(signature) => load_types(t, from, signature),
        Constant::InvokeDynamic(dynamic) => load_types(t, from, dynamic.descriptor),
        _ => Ok(()),
    }
}

fn load_types(t: &mut Thread, from: &Definition, signature: &[u8]) -> Result<()> {
    let mut types = descriptor::parameters(signature).chain([descriptor::result(signature)]);
    types.try_for_each(|ty| load::load_descriptor(t, from.class.loader, ty).map(drop))
}
