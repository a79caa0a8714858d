//! The bootstrap methods whose work the VM can do itself.

use super::site::{MOST_WORDS, Site};
use super::{agents, concat, lambda, record};
use crate::classfile::{Constant, DynamicRef, descriptor};
use crate::invoke::member_names::kind;
use crate::library::{KnownMethod, lambda_metafactory, object_methods, string_concat_factory};
use crate::model::Definition;
use crate::model::body::Linkage;
use crate::thread::{Result, Thread};

type Linker = fn(&mut Thread, &Site) -> Result<Option<Linkage>>;

static LINKERS: [(&KnownMethod, Linker); 3] = [
    (&lambda_metafactory::METAFACTORY, lambda::link),
    (&string_concat_factory::MAKE_CONCAT_WITH_CONSTANTS, concat::link),
    (&object_methods::BOOTSTRAP, record::link),
];

/// None leaves the site to the library.
pub fn link(t: &mut Thread, from: &'static Definition, dynamic: DynamicRef<'static>) -> Result<Option<Linkage>> {
    let pool = &from.file.pool;
    let Some((handle, arguments)) = from.file.bootstrap_method(dynamic.bootstrap) else { return Ok(None) };
    let Constant::MethodHandle { kind: kind::INVOKE_STATIC, reference } = pool.get(handle) else { return Ok(None) };
    let Constant::Method(method) = pool.get(reference) else { return Ok(None) };
    let named = [pool.class_name(method.class).unwrap_or_default(), method.name, method.descriptor];
    let Some((bootstrap, link)) = LINKERS.iter().find(|(known, _)| known.exists() && known.parts() == named) else {
        return Ok(None);
    };
    if from.class.flags.hidden
        || descriptor::parameter_slots(dynamic.descriptor) > MOST_WORDS
        || !agents::allow_spinning(t, bootstrap.class)?
    {
        return Ok(None);
    }
    link(t, &Site { from, name: dynamic.name, descriptor: dynamic.descriptor, arguments })
}
