//! A call site for which a class is written.

use crate::classes::derive::{Generated, Hidden, Lifetime, Request};
use crate::classes::initialise::initialise;
use crate::classes::load;
use crate::classes::resolve::{self, nests};
use crate::classfile::{Constant, CpIndex, descriptor};
use crate::library::{self, jdk};
use crate::model::body::{Dispatch, Linkage};
use crate::model::{Class, Definition, Source};
use crate::thread::{Result, Thread};

/// The static method that a site calls, which is its class's last. Reflection shows no name that starts like this.
pub const ENTRY: &[u8] = b"<site>";
/// Sites with more words of arguments are left to the library, which has limits of its own.
pub const MOST_WORDS: usize = 100;

pub struct Site {
    pub from: &'static Definition,
    pub name: &'static [u8],
    pub descriptor: &'static [u8],
    pub arguments: Vec<CpIndex>,
}

/// The classes that a method descriptor names.
pub struct Types {
    pub parameters: Vec<&'static Class>,
    pub result: &'static Class,
}

impl Site {
    pub fn constants(&self) -> Vec<Constant<'static>> {
        self.arguments.iter().map(|&index| self.from.file.pool.get(index)).collect()
    }

    /// Loads and checks what resolving the method type would.
    pub fn types(&self, t: &mut Thread, signature: &[u8]) -> Result<Types> {
        let mut class = |ty: &[u8]| {
            let class = load::load_descriptor(t, self.from.class.loader, ty)?;
            resolve::check_class_access(t, self.from.class, class).map(|()| class)
        };
        let parameters = descriptor::parameters(signature).map(&mut class).collect::<Result<_>>()?;
        Ok(Types { parameters, result: class(descriptor::result(signature))? })
    }

    pub fn class_name(&self, suffix: &str) -> Vec<u8> {
        [&*self.from.class.name, b"$$", suffix.as_bytes()].concat()
    }

    /// Defines and initialises a nestmate that lives as long as the caller's loader.
    pub fn define(&self, t: &mut Thread, bytes: Vec<u8>, name: &[u8], generated: Generated) -> Result<Linkage> {
        let caller = self.from.class;
        let host = if jdk().has_anonymous_classes { caller } else { nests::nest_host(t, caller)? };
        let request = Request {
            name: Some(name),
            hidden: Some(Hidden { host: Some(host), lifetime: Lifetime::OfLoader, privileged: false }),
            generated: Some(generated),
            protection_domain: t.field(t.mirror(caller), &library::class::PROTECTION_DOMAIN),
            source: Source::Named(caller.to_string().into()),
            ..Request::new(caller.loader)
        };
        let class = load::define(t, bytes.into(), &request)?;
        initialise(t, class)?;
        let method = class.methods.all().last().expect("each class has an entry");
        Ok(Linkage { dispatch: Dispatch::Adapter, method, interface: None, appendix: None })
    }
}
