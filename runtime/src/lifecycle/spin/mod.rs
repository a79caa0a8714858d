//! Linking the commonest `invokedynamic` sites without their bootstrap methods.
//!
//! The library's way loads and interprets hundreds of classes before the first lambda or concatenation runs, which is
//! most of a short program's time. For a site that is plainly valid, the VM writes the class itself. Any other site,
//! and any failure, is left to the library, so errors are the library's own. What the library spins for method handles
//! is `saved` for later runs.

mod agents;
mod concat;
mod form;
mod lambda;
pub mod linker;
mod record;
pub mod saved;

pub use agents::drop_altered_builders;

use super::define::{self, Hidden, Request};
use super::{access, initialise, load, resolve};
use crate::classfile::{Constant, CpIndex, DynamicRef, descriptor};
use crate::field;
use crate::model::body::{Dispatch, Linkage};
use crate::model::{Class, Definition, Source, known};
use crate::thread::{Result, Thread};

/// The static method that a site calls, which is its class's last. Reflection shows no name that starts like this.
const ENTRY: &[u8] = b"<site>";
/// Sites with more words of arguments are left to the library, which has limits of its own.
const MOST_WORDS: usize = 100;

struct Site {
    from: &'static Definition,
    name: &'static [u8],
    descriptor: &'static [u8],
    /// The bootstrap method's class, name and descriptor.
    bootstrap: [&'static [u8]; 3],
    arguments: Vec<CpIndex>,
}

/// The classes that a method descriptor names.
struct Types {
    parameters: Vec<&'static Class>,
    result: &'static Class,
}

pub fn link(t: &mut Thread, from: &'static Definition, dynamic: DynamicRef<'static>) -> Result<Option<Linkage>> {
    let Some((handle, arguments)) = from.file.bootstrap_method(dynamic.bootstrap) else { return Ok(None) };
    let Constant::MethodHandle { kind: super::method_handles::kind::INVOKE_STATIC, reference } =
        from.file.pool.get(handle)
    else {
        return Ok(None);
    };
    let Constant::Method(method) = from.file.pool.get(reference) else { return Ok(None) };
    let bootstrap = [from.file.pool.class_name(method.class).unwrap_or_default(), method.name, method.descriptor];
    let site = Site { from, name: dynamic.name, descriptor: dynamic.descriptor, bootstrap, arguments };
    let lookup = b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/".as_slice();
    match (bootstrap[0], bootstrap[1], bootstrap[2].strip_prefix(lookup)) {
        _ if from.class.flags.hidden || descriptor::parameter_slots(site.descriptor) > MOST_WORDS => Ok(None),
        _ if !agents::allow_spinning(t, bootstrap[0])? => Ok(None),
        (b"java/lang/invoke/LambdaMetafactory", b"metafactory", Some(lambda::BOOTSTRAP)) => lambda::link(t, &site),
        _ if known::jdk() == 8 => Ok(None),
        (b"java/lang/invoke/StringConcatFactory", b"makeConcatWithConstants", Some(concat::BOOTSTRAP)) => {
            concat::link(t, &site)
        }
        (b"java/lang/runtime/ObjectMethods", b"bootstrap", Some(record::BOOTSTRAP)) => record::link(t, &site),
        _ => Ok(None),
    }
}

impl Site {
    fn constants(&self) -> Vec<Constant<'static>> {
        self.arguments.iter().map(|&index| self.from.file.pool.get(index)).collect()
    }

    /// Loads and checks what resolving the method type would.
    fn types(&self, t: &mut Thread, signature: &[u8]) -> Result<Types> {
        let mut class = |ty: &[u8]| {
            let class = load::load_descriptor(t, self.from.class.loader, ty)?;
            resolve::check_class_access(t, self.from.class, class).map(|()| class)
        };
        let parameters = descriptor::parameters(signature).map(&mut class).collect::<Result<_>>()?;
        Ok(Types { parameters, result: class(descriptor::result(signature))? })
    }

    fn class_name(&self, suffix: &str) -> Vec<u8> {
        [&*self.from.class.name, b"$$", suffix.as_bytes()].concat()
    }

    /// Defines and initialises a nestmate that lives as long as the caller's loader.
    fn define(&self, t: &mut Thread, bytes: Vec<u8>, name: &[u8], unchecked: bool) -> Result<Linkage> {
        let caller = self.from.class;
        let host = if known::jdk() == 8 { caller } else { access::nest_host(t, caller)? };
        let request = Request {
            name: Some(name),
            hidden: Some(Hidden { host: Some(host), strong: true, privileged: false }),
            generated: Some(define::Generated { unchecked }),
            protection_domain: t.field(t.mirror(caller), field!("java/lang/Class", "protectionDomain")),
            source: Source::Named(caller.to_string().into()),
            ..Request::new(caller.loader)
        };
        let class = define::define(t, bytes.into(), request)?;
        initialise(t, class)?;
        let method = class.methods.all().last().expect("each class has an entry");
        Ok(Linkage { dispatch: Dispatch::Adapter, method, interface: None, appendix: None })
    }
}
