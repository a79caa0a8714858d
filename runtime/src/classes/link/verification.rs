//! Runs the verifier on a class, loading what it asks about through the class's own loader.

use super::saved_verdicts;
use crate::classes::load;
use crate::classes::namespace::access::rights_of;
use crate::classfile::{ClassFile, CpIndex, access};
use crate::library::{errors, jdk};
use crate::model::{Class, Definition, Loader, lookup};
use crate::options::{Verification, options};
use crate::thread::{Result, Thread};
use crate::verify::{HIDDEN_SELF, Hierarchy, Identity, Refusal, Subject, Unloadable};

pub fn verify(t: &mut Thread, class: &'static Class, file: Option<&ClassFile>) -> Result<()> {
    // Reflection's accessors break the rules by design.
    let exempt = class.flags.accessor || class.flags.generated || has_patched_classes(class);
    let Some(file) = file.filter(|_| !exempt && is_wanted_for(class.loader)) else {
        return Ok(());
    };
    check(t, class, file)
}

fn is_wanted_for(loader: &Loader) -> bool {
    match options().verification {
        Verification::None => false,
        Verification::Remote => !loader.is_bootstrap(),
        Verification::All => true,
    }
}

/// `Unsafe` can make an entry of an anonymous class stand for a class of another name.
fn has_patched_classes(class: &'static Class) -> bool {
    let Some(Definition { file, resolved, .. }) = class.definition.as_deref() else { return false };
    let is_patched = |index: CpIndex| {
        let class = resolved.class(index).filter(|_| index != file.this_class);
        class.is_some_and(|class| file.pool.class_name(index) != Some(&class.name))
    };
    jdk().has_anonymous_classes && class.flags.hidden && (1..file.pool.len() as u16).map(CpIndex).any(is_patched)
}

/// Verifies a class file as if it were the class's, whichever loader that has.
pub fn check(t: &mut Thread, class: &'static Class, file: &ClassFile) -> Result<()> {
    let first = class.definition.as_ref().filter(|first| std::ptr::eq(&first.file, file));
    let content = first.and_then(|first| first.content);
    let (identity, content) = match (class.flags.hidden, jdk().has_anonymous_classes) {
        (false, _) => (Identity::Named, content),
        // The verdict depends on the host too, so it is not saved.
        (true, true) => (Identity::Anonymous { host: &rights_of(class).name }, None),
        (true, false) => (Identity::Hidden { name: &class.name }, content),
    };
    let subject = Subject { file, identity, jdk: jdk() };
    saved_verdicts::verify(subject, content, &mut Loaded { t, class }).map_err(|refusal| match refusal {
        Refusal::Verify(message) => t.throw(&errors::VERIFY_ERROR, message),
        Refusal::Format(message) | Refusal::StackMap(message) => t.throw(&errors::CLASS_FORMAT, message),
        Refusal::Unloadable => t.thrown(),
    })
}

struct Loaded<'t, 's> {
    t: &'t mut Thread<'s>,
    class: &'static Class,
}

impl Loaded<'_, '_> {
    /// A failure leaves its exception with the thread.
    fn class(&mut self, name: &[u8]) -> std::result::Result<&'static Class, Unloadable> {
        if name == HIDDEN_SELF || self.class.first_definition().is_own_name(name) {
            return Ok(self.class);
        }
        load::load(self.t, self.class.loader, name).map_err(|_| Unloadable)
    }
}

impl Hierarchy for Loaded<'_, '_> {
    fn is_interface(&mut self, name: &[u8]) -> std::result::Result<bool, Unloadable> {
        self.class(name).map(Class::is_interface)
    }

    fn is_subclass(&mut self, name: &[u8], of: &[u8]) -> std::result::Result<bool, Unloadable> {
        Ok(self.class(name)?.is_subtype_of(self.class(of)?))
    }

    fn ancestry(&mut self, name: &[u8]) -> std::result::Result<Vec<Vec<u8>>, Unloadable> {
        let superclasses = self.class(name)?.ancestry().skip(1).map(|class| class.name.to_vec());
        Ok(std::iter::once(name.to_vec()).chain(superclasses).collect())
    }

    fn is_foreign_protected(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool {
        let member = self.class.ancestry().skip(1).find(|superclass| *superclass.name == *class).and_then(|class| {
            let method = || {
                class
                    .ancestry()
                    .find_map(|class| class.declared_method(name, descriptor))
                    .map(|method| (method.class, method.access))
            };
            let field = || lookup::field(class, name, descriptor).map(|field| (field.class, field.access));
            if descriptor.starts_with(b"(") { method() } else { field() }
        });
        member.is_some_and(|(declaring, flags)| {
            flags & access::PROTECTED != 0 && !declaring.in_same_runtime_package(self.class)
        })
    }
}
