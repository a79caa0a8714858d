//! Runs the verifier on a class, loading what it asks about through the class's own loader.

use super::{define, load, resolve, verified};
use crate::classfile::{ClassFile, access};
use crate::model::{Class, known};
use crate::thread::{Result, Thread};
use crate::verify::{Hierarchy, Refusal, Unloadable};

pub fn verify(t: &mut Thread, class: &'static Class, file: Option<&ClassFile>) -> Result<()> {
    // Reflection's accessors, and the classes that only JDK 8's `Unsafe` can define, break the rules by design.
    let exempt = class.flags.accessor || class.flags.generated || class.flags.hidden && known::jdk() == 8;
    let Some(file) = file.filter(|_| !exempt && define::needs_verification(class.loader)) else {
        return Ok(());
    };
    check(t, class, file)
}

/// Verifies a class file as if it were the class's, whichever loader that has.
pub fn check(t: &mut Thread, class: &'static Class, file: &ClassFile) -> Result<()> {
    let first = class.definition.as_ref().filter(|first| std::ptr::eq(&first.file, file));
    verified::verify(file, first.and_then(|first| first.content), &mut Loaded { t, class }).map_err(|refusal| {
        match refusal {
            Refusal::Verify(message) => t.throw("java/lang/VerifyError", message),
            Refusal::Format(message) | Refusal::StackMap(message) => {
                t.throw("java/lang/ClassFormatError", format!("{message} in class {class}"))
            }
            Refusal::Unloadable => t.thrown(),
        }
    })
}

struct Loaded<'t> {
    t: &'t mut Thread,
    class: &'static Class,
}

impl Loaded<'_> {
    /// A failure leaves its exception with the thread.
    fn class(&mut self, name: &[u8]) -> std::result::Result<&'static Class, Unloadable> {
        if name == resolve::definition(self.class).file.name {
            return Ok(self.class);
        }
        load::load(self.t, self.class.loader, name).map_err(|_| Unloadable)
    }
}

impl Hierarchy for Loaded<'_> {
    fn is_interface(&mut self, name: &[u8]) -> std::result::Result<bool, Unloadable> {
        self.class(name).map(Class::is_interface)
    }

    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> std::result::Result<bool, Unloadable> {
        Ok(self.class(name)?.is_subtype_of(self.class(of)?))
    }

    fn ancestry(&mut self, name: &[u8]) -> std::result::Result<Vec<Vec<u8>>, Unloadable> {
        Ok(self.class(name)?.ancestry().filter_map(|class| Some(class.file()?.name.to_vec())).collect())
    }

    fn is_foreign_protected(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool {
        let member = self.class.ancestry().skip(1).find(|superclass| *superclass.name == *class).and_then(|class| {
            let method = || {
                class
                    .ancestry()
                    .find_map(|class| class.declared_method(name, descriptor))
                    .map(|method| (method.class, method.access))
            };
            let field = || resolve::look_up_field(class, name, descriptor).map(|field| (field.class, field.access));
            if descriptor.starts_with(b"(") { method() } else { field() }
        });
        member.is_some_and(|(declaring, flags)| {
            flags & access::PROTECTED != 0 && !declaring.in_same_runtime_package(self.class)
        })
    }
}
