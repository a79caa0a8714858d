//! Reads what the library says of its own version, from the class that says it. A runtime that `jlink` has made tells
//! little in its `release` file, and may have been given a vendor's version.

use std::path::Path;

use rjit_runtime::archive;
use rjit_runtime::classfile::{self, ClassFile, Constant, CpIndex, ParseOptions, mutf8, opcode};
use rjit_runtime::library::Jdk;

pub struct VersionClass(Vec<u8>);

impl VersionClass {
    /// JDK 8 has none.
    pub fn read(java_home: &Path) -> Option<VersionClass> {
        archive::read_from_image(&java_home.join("lib/modules"), "java.base", "java/lang/VersionProps.class").map(Self)
    }

    /// The value of a static field, unless it is empty.
    pub fn text(&self, field: &str) -> Option<String> {
        let options = ParseOptions { name: None, jdk: Jdk::newest(), preview: false, trusted: false };
        let class = classfile::parse(&self.0, &options).ok()?;
        let declared = class.fields.iter().find(|declared| declared.name == field.as_bytes())?;
        let index = declared.constant_value(&class.pool).or_else(|| assigned_constant(&class, declared.name))?;
        match class.pool.get(index) {
            Constant::String(text) if !text.is_empty() => Some(mutf8::to_string(text)),
            _ => None,
        }
    }
}

/// The constant that the class's initialiser loads just before it stores the field.
fn assigned_constant(class: &ClassFile, field: &[u8]) -> Option<CpIndex> {
    let code = class.methods.iter().find(|method| method.name == b"<clinit>")?.code(&class.pool)?.bytecode;
    let mut bci = 0;
    let mut loaded = None;
    loop {
        let (&operation, operands) = code.get(bci..bci + opcode::length_at(code, bci)?)?.split_first()?;
        let index = || CpIndex(operands.iter().fold(0, |sum, &byte| sum << 8 | u16::from(byte)));
        loaded = match operation {
            opcode::PUTSTATIC if class.pool.member(index())?.name == field => return loaded,
            opcode::LDC | opcode::LDC_W => Some(index()),
            _ => None,
        };
        bci += 1 + operands.len();
    }
}
