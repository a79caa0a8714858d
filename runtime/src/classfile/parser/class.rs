//! The `ClassFile` structure (JVMS 4.1), from start to end.

use super::error::{Parsed, format_error, require};
use super::state::{Parser, first_duplicate};
use crate::classfile::reader::Reader;
use crate::classfile::{Attributes, ClassFile, ConstantPool, Table, access, mutf8};

const MAGIC: u32 = 0xcafe_babe;

impl<'a> Parser<'a, '_> {
    pub(super) fn class(&mut self) -> Parsed<ClassFile<'a>> {
        let magic = self.u32()?;
        let minor = self.u16()?;
        let major = self.u16()?;
        require!(self, magic == MAGIC, "Incompatible magic value {magic}");
        self.check_version(major, minor)?;
        self.major = major;
        self.pool.major = major;
        self.constant_pool()?;

        let flags = self.u16()?;
        let this_class = self.index()?;
        let super_class = self.index()?;
        let interface_count = self.u16()?;
        // These only mean something in `InnerClasses`.
        let access = self.class_flags(flags & !(access::PRIVATE | access::PROTECTED | access::STATIC))?;
        self.is_interface = access & access::INTERFACE != 0;
        if let Some(tag) = self.module_tag {
            return Err(self.fault(format_args!("Unknown constant tag {tag}")));
        }
        let Some(name) = self.pool.class_name(this_class) else {
            return Err(self.fault(format_args!("Invalid this class index {} in constant pool", this_class.0)));
        };
        require!(self, !name.starts_with(b"["), "Bad class name");
        self.own_name = Some(name);

        let super_name = self.pool.class_name(super_class);
        let is_object = name == b"java/lang/Object";
        let is_root = is_object && super_class.0 == 0;
        require!(self, super_name.is_some() || is_root, "Invalid superclass index {}", super_class.0);
        require!(self, !super_name.is_some_and(|name| name.starts_with(b"[")), "Bad superclass name");
        self.read_interfaces(interface_count)?;
        let fields = Table::Owned(self.members("field", Self::field)?);
        let methods = Table::Owned(self.members("method", Self::method)?);
        let attributes = self.attributes(|parser| parser.class_attributes(access))?;
        if !self.reader.rest().is_empty() {
            return Err(format_error(format!("Extra bytes at the end of class file {}", self.name())));
        }
        require!(self, !is_object || self.interfaces.is_empty(), "java.lang.Object cannot implement an interface");
        let extends_object = super_name.is_none_or(|name| name == b"java/lang/Object");
        require!(self, !self.is_interface || extends_object, "Interfaces must have java.lang.Object as superclass");

        let bootstrap_methods = self.locate_bootstrap_methods(attributes).unwrap_or_default();
        let pool = ConstantPool { offsets: std::mem::take(&mut self.pool.offsets), ..self.pool };
        Ok(ClassFile {
            bytes: pool.bytes,
            major,
            minor,
            pool,
            access,
            this_class,
            name,
            super_name,
            interfaces: std::mem::take(&mut self.interfaces),
            fields,
            methods,
            attributes,
            bootstrap_methods,
        })
    }

    fn read_interfaces(&mut self, count: u16) -> Parsed {
        for _ in 0..count {
            let index = self.index()?;
            let Some(name) = self.pool.class_name(index) else {
                return Err(self.fault(format_args!("Interface name has bad constant pool index {}", index.0)));
            };
            require!(self, !name.starts_with(b"["), "Bad interface name");
            self.interfaces.push(name);
        }
        if self.checks()
            && let Some(name) = first_duplicate(self.interfaces.iter())
        {
            return Err(self.fault(format_args!("Duplicate interface name \"{}\"", mutf8::to_string(name))));
        }
        Ok(())
    }

    fn locate_bootstrap_methods(&self, attributes: Attributes<'a>) -> Option<Vec<Reader<'a>>> {
        if self.bootstrap_methods_used == 0 {
            return None;
        }
        let mut reader = attributes.open(&self.pool, b"BootstrapMethods", 51)?;
        let count = reader.u16()?;
        let mut starts = Vec::new();
        for _ in 0..count {
            starts.push(reader);
            let _method = reader.index()?;
            let _arguments = reader.table(2)?;
        }
        Some(starts)
    }
}
