//! Keeping spun classes from hiding an agent's changes to the library, or from running them where `java` would not.

use super::concat;
use crate::classes::load;
use crate::library::{self, KnownClass};
use crate::model::{Class, Owner, Regime, altered};
use crate::thread::{Result, Thread, World};

/// Whether a site with a bootstrap method of this class may skip it.
pub(super) fn allow_spinning(t: &mut Thread, bootstrap: &KnownClass) -> Result<bool> {
    if !Regime::REDEFINITION.holds() {
        return Ok(true);
    }
    // A transformer can only change what is loaded.
    load::load_known(t, bootstrap)?;
    if *bootstrap == library::lambda_metafactory::CLASS {
        load::load_known(t, &library::inner_class_lambda_metafactory::CLASS)?;
    } else if are_builders_altered() {
        return Ok(false);
    }
    // The packages of the bootstrap methods, and of the code that they would spin.
    let skipped = [&library::lambda_metafactory::CLASS, &library::object_methods::CLASS];
    Ok(!skipped.iter().any(|class| altered::any_in(Class::package_of(class.name().as_bytes()))))
}

/// The names of the classes that build a concatenation, in a spun class or in the library's code, start like these.
fn are_builders_altered() -> bool {
    let builders = [&library::string::CLASS, &library::abstract_string_builder::CLASS];
    builders.iter().any(|class| altered::any_in(class.name().as_bytes()))
}

/// Sends the concatenations that have been spun to the library's code, if an agent has changed what they call.
pub fn drop_altered_builders(world: &World) {
    if are_builders_altered() {
        Owner::all_classes().into_iter().for_each(|class| concat::treat_as_hot(world.current, class));
    }
}
