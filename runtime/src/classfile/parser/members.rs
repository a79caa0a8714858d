//! Fields and methods (JVMS 4.5, 4.6), with their attributes.

use super::attributes::Seen;
use super::error::{Parsed, format_error, require};
use super::names::Role;
use super::state::{Parser, first_duplicate};
use crate::classfile::pool::tag;
use crate::classfile::reader::rows;
use crate::classfile::{CpIndex, Member, access, descriptor, mutf8};

const MAX_ARGUMENT_SLOTS: usize = 255;

impl<'a> Parser<'a, '_> {
    pub(super) fn members(
        &mut self,
        kind: &str,
        read: impl Fn(&mut Self) -> Parsed<Member<'a>>,
    ) -> Parsed<Vec<Member<'a>>> {
        const SMALLEST_MEMBER: usize = 8;
        let count = usize::from(self.u16()?);
        let mut members = Vec::with_capacity(count.min(self.reader.rest().len() / SMALLEST_MEMBER));
        for _ in 0..count {
            members.push(read(self)?);
        }
        if self.checks()
            && let Some((name, descriptor)) = first_duplicate(members.iter().map(|it| (it.name, it.descriptor)))
        {
            let (name, descriptor) = (mutf8::to_string(name), mutf8::to_string(descriptor));
            return Err(self.fault(format_args!("Duplicate {kind} name \"{name}\" with signature \"{descriptor}\"")));
        }
        Ok(members)
    }

    pub(super) fn field(&mut self) -> Parsed<Member<'a>> {
        let flags = self.u16()?;
        let access = self.field_flags(flags)?;
        let name = self.text(Role::FieldName, b"", "Invalid", "field name")?;
        let descriptor = self.text(Role::FieldDescriptor, name, "Invalid", "field signature")?;
        let attributes = self.attributes(|parser| parser.field_attributes(access, descriptor))?;
        Ok(Member { access, name, descriptor, attributes })
    }

    fn field_attributes(&mut self, access: u16, descriptor: &[u8]) -> Parsed {
        let mut seen = Seen::new();
        let mut has_value = false;
        for _ in 0..self.u16()? {
            match self.attribute_header("Invalid field attribute index")? {
                (b"ConstantValue", length) if access & access::STATIC != 0 => {
                    require!(self, !has_value, "Duplicate ConstantValue attribute");
                    require!(self, length == 2, "Invalid ConstantValue field attribute length {length}");
                    let value = self.index()?;
                    self.check_constant_value(value, descriptor)?;
                    has_value = true;
                }
                (name @ b"Signature", length) if self.major >= 49 => {
                    self.require_single_signature(&mut seen, name, " for field")?;
                    require!(self, length == 2, "Wrong size {length} for field's Signature attribute");
                    self.signature_attribute()?;
                }
                (name, length) => self.other_attribute(&mut seen, name, length, "field", " for field")?,
            }
        }
        Ok(())
    }

    fn check_constant_value(&self, value: CpIndex, descriptor: &[u8]) -> Parsed {
        let in_range = (1..self.pool.len()).contains(&value.0.into());
        require!(self, in_range, "Bad initial value index {} in ConstantValue attribute", value.0);
        let found = self.pool.tag(value);
        let expected = match descriptor {
            b"J" => tag::LONG,
            b"F" => tag::FLOAT,
            b"D" => tag::DOUBLE,
            [_] => tag::INTEGER,
            [b'L', ..] => {
                require!(self, found == tag::STRING && descriptor == b"Ljava/lang/String;", "Bad string initial value");
                tag::STRING
            }
            _ => return Err(self.fault(format_args!("Unable to set initial value {}", value.0))),
        };
        require!(self, found == expected, "Inconsistent constant value type");
        Ok(())
    }

    pub(super) fn method(&mut self) -> Parsed<Member<'a>> {
        let flags = self.u16()?;
        let name = self.text(Role::MethodName, b"", "Illegal", "method name")?;
        let descriptor_index = self.index()?;
        let Some(descriptor) = self.pool.utf8(descriptor_index) else {
            return Err(
                self.fault(format_args!("Illegal constant pool index {} for method signature", descriptor_index.0))
            );
        };
        let access = self.method_flags(flags, name)?;
        let attributes = self.attributes(|parser| {
            if parser.is_interface && name == b"<init>" {
                let class = parser.name();
                return Err(format_error(format!("Interface cannot have a method named <init>, class file {class}")));
            }
            parser.check_role(descriptor_index, Role::MethodDescriptor, name)?;
            parser.check_initialiser(name, descriptor)?;
            let slots = descriptor::parameter_slots(descriptor) + usize::from(access & access::STATIC == 0);
            require!(parser, slots <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
            parser.method_attributes(access, slots)
        })?;
        Ok(Member { access, name, descriptor, attributes })
    }

    fn method_attributes(&mut self, access: u16, argument_slots: usize) -> Parsed {
        let needs_code = access & (access::NATIVE | access::ABSTRACT) == 0;
        let mut seen = Seen::new();
        for _ in 0..self.u16()? {
            match self.attribute_header("Invalid method attribute name index")? {
                (name @ b"Code", length) => {
                    require!(self, needs_code, "Code attribute in native or abstract methods");
                    self.require_single(&mut seen, name, "")?;
                    self.code_attribute(length, argument_slots)?;
                }
                (name @ b"Exceptions", length) => {
                    self.require_single(&mut seen, name, "")?;
                    let table = self.table(2)?;
                    for [class] in rows(table) {
                        let is_class = self.pool.tag(CpIndex(class)) == tag::CLASS;
                        require!(self, is_class, "Exception name has bad type at constant pool {class}");
                    }
                    require!(self, length as usize == 2 + table.len(), "Exceptions attribute has wrong length");
                }
                (name @ b"MethodParameters", length) => {
                    self.require_single(&mut seen, name, "")?;
                    if length != 1 + 4 * u32::from(self.u8()?) {
                        let message =
                            format!("Invalid MethodParameters method attribute length {length} in class file");
                        return Err(format_error(message));
                    }
                    self.take(length - 1)?;
                }
                (name @ b"Signature", length) if self.major >= 49 => {
                    self.require_single_signature(&mut seen, name, " for method")?;
                    require!(self, length == 2, "Invalid Signature attribute length {length}");
                    self.signature_attribute()?;
                }
                (
                    name @ (b"AnnotationDefault"
                    | b"RuntimeVisibleParameterAnnotations"
                    | b"RuntimeInvisibleParameterAnnotations"),
                    length,
                ) if self.major >= 49 => {
                    self.require_single(&mut seen, name, " for method")?;
                    self.take(length)?;
                }
                (name, length) => self.other_attribute(&mut seen, name, length, "method", " for method")?,
            }
        }
        let has_code = seen.contains(&&b"Code"[..]);
        require!(self, has_code == needs_code, "Absent Code attribute in method that is not native or abstract");
        Ok(())
    }
}
