//! Writing small class files, for code that the VM generates. They have no stack maps, and are not verified.

use super::opcode::*;
use super::pool::{reference_kind, tag};
use super::{BasicType, access, descriptor};

/// Enough for 255 words of arguments and what is done with them.
const FRAME_WORDS: u16 = 264;
/// That of JDK 8, which every JDK accepts.
const MAJOR_VERSION: u16 = 52;

#[derive(Default)]
pub struct ClassWriter {
    pool: Vec<u8>,
    entries: u16,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
    bootstrap_methods: Vec<Vec<u8>>,
    /// Of the method that is being written.
    code: Vec<u8>,
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn table(rows: &[Vec<u8>]) -> Vec<u8> {
    [words(&[rows.len() as u16]), rows.concat()].concat()
}

/// How far an opcode for this type lies from the one for `int`.
fn typed(ty: &[u8]) -> u8 {
    match BasicType::from_descriptor(ty[0]) {
        BasicType::Long => 1,
        BasicType::Float => 2,
        BasicType::Double => 3,
        BasicType::Reference => 4,
        BasicType::Void => 5,
        _ => 0,
    }
}

impl ClassWriter {
    fn entry(&mut self, tag: u8, contents: &[u8]) -> u16 {
        self.pool.push(tag);
        self.pool.extend(contents);
        self.entries += 1;
        self.entries
    }

    fn utf8(&mut self, text: &[u8]) -> u16 {
        self.entry(tag::UTF8, &[&words(&[text.len() as u16]), text].concat())
    }

    fn naming(&mut self, tag: u8, texts: &[&[u8]]) -> u16 {
        let parts: Vec<u16> = texts.iter().map(|text| self.utf8(text)).collect();
        self.entry(tag, &words(&parts))
    }

    fn reference(&mut self, tag: u8, class: &[u8], name: &[u8], descriptor: &[u8]) -> u16 {
        let parts = [self.naming(tag::CLASS, &[class]), self.naming(tag::NAME_AND_TYPE, &[name, descriptor])];
        self.entry(tag, &words(&parts))
    }

    fn attribute(&mut self, name: &[u8], contents: &[u8]) -> Vec<u8> {
        [&self.utf8(name).to_be_bytes()[..], &(contents.len() as u32).to_be_bytes(), contents].concat()
    }

    pub fn op(&mut self, bytes: &[u8]) -> &mut Self {
        self.code.extend(bytes);
        self
    }

    pub fn with_operand(&mut self, opcode: u8, operand: u16) -> &mut Self {
        self.op(&[opcode]).op(&operand.to_be_bytes())
    }

    pub fn with_class(&mut self, opcode: u8, name: &[u8]) -> &mut Self {
        let index = self.naming(tag::CLASS, &[name]);
        self.with_operand(opcode, index)
    }

    pub fn string(&mut self, text: &[u8]) -> &mut Self {
        let index = self.naming(tag::STRING, &[text]);
        self.with_operand(LDC_W, index)
    }

    /// A field instruction, or a call to a method of a class.
    pub fn member(&mut self, opcode: u8, class: &[u8], name: &[u8], descriptor: &[u8]) -> &mut Self {
        let tag = if opcode <= PUTFIELD { tag::FIELD } else { tag::METHOD };
        let index = self.reference(tag, class, name, descriptor);
        self.with_operand(opcode, index)
    }

    pub fn interface_member(&mut self, opcode: u8, class: &[u8], name: &[u8], descriptor: &[u8]) -> &mut Self {
        let index = self.reference(tag::INTERFACE_METHOD, class, name, descriptor);
        self.with_operand(opcode, index);
        if opcode == INVOKEINTERFACE {
            self.op(&[1 + descriptor::parameter_slots(descriptor) as u8, 0]);
        }
        self
    }

    /// An `invokedynamic` whose bootstrap method, given by class, name and descriptor, takes one string.
    pub fn dynamic(&mut self, [class, name, ty]: [&[u8]; 3], argument: &[u8], descriptor: &[u8]) -> &mut Self {
        let method = self.reference(tag::METHOD, class, name, ty).to_be_bytes();
        let handle = self.entry(tag::METHOD_HANDLE, &[reference_kind::INVOKE_STATIC, method[0], method[1]]);
        let argument_count = 1;
        let bootstrap = [handle, argument_count, self.naming(tag::STRING, &[argument])];
        let site = [self.bootstrap_methods.len() as u16, self.naming(tag::NAME_AND_TYPE, &[name, descriptor])];
        self.bootstrap_methods.push(words(&bootstrap));
        let index = self.entry(tag::INVOKE_DYNAMIC, &words(&site));
        self.with_operand(INVOKEDYNAMIC, index).op(&[0, 0])
    }

    /// Loads a local of this descriptor, and moves `slot` past it.
    pub fn load(&mut self, ty: &[u8], slot: &mut u8) -> &mut Self {
        let local = *slot;
        *slot += descriptor::slots(ty) as u8;
        self.op(&[ILOAD + typed(ty), local])
    }

    pub fn load_parameters(&mut self, method: &[u8]) -> &mut Self {
        let mut slot = 0;
        for ty in descriptor::parameters(method) {
            self.load(ty, &mut slot);
        }
        self
    }

    pub fn give(&mut self, ty: &[u8]) -> &mut Self {
        self.op(&[IRETURN + typed(ty)])
    }

    /// The branch jumps over what `skipped` writes.
    pub fn unless(&mut self, branch: u8, skipped: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.code.len();
        self.with_operand(branch, 0);
        skipped(self);
        let distance = self.code.len() - start;
        self.code[start + 1..start + 3].copy_from_slice(&(distance as u16).to_be_bytes());
        self
    }

    pub fn field(&mut self, access: u16, name: &[u8], descriptor: &[u8]) {
        let row = words(&[access, self.utf8(name), self.utf8(descriptor), 0]);
        self.fields.push(row);
    }

    /// Makes a method of the code written since the last one.
    pub fn method(&mut self, access: u16, name: &[u8], descriptor: &[u8]) {
        let code = std::mem::take(&mut self.code);
        let locals = 1 + descriptor::parameter_slots(descriptor) as u16;
        let stack = (code.len() as u16).saturating_mul(2).min(FRAME_WORDS);
        let code = [&words(&[stack, locals]), &(code.len() as u32).to_be_bytes()[..], &code, &[0; 4]].concat();
        let row = [words(&[access, self.utf8(name), self.utf8(descriptor), 1]), self.attribute(b"Code", &code)];
        self.methods.push(row.concat());
    }

    /// A final subclass of `Object`.
    pub fn finish(mut self, name: &[u8], interface: Option<&[u8]>) -> Vec<u8> {
        let head = [
            access::FINAL | access::SUPER | access::SYNTHETIC,
            self.naming(tag::CLASS, &[name]),
            self.naming(tag::CLASS, &[b"java/lang/Object"]),
        ];
        let interfaces: Vec<_> = interface.iter().map(|name| words(&[self.naming(tag::CLASS, &[name])])).collect();
        let attributes = [self.attribute(b"BootstrapMethods", &table(&self.bootstrap_methods))];
        let tables = [&interfaces[..], &self.fields, &self.methods, &attributes].map(table).concat();
        [words(&[0xcafe, 0xbabe, 0, MAJOR_VERSION, self.entries + 1]), self.pool, words(&head), tables].concat()
    }
}
