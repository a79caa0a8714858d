//! Keeping spun classes from hiding an agent's changes to the library, or from running them where `java` would not.

use super::concat;
use crate::lifecycle::load;
use crate::model::{Loader, Owner, altered, known};
use crate::thread::safepoint::World;
use crate::thread::{Result, Thread};

/// The packages of the bootstrap methods, and of the code that they would spin.
const SKIPPED: [&[u8]; 2] = [b"java/lang/invoke/", b"java/lang/runtime/"];
/// How the names start of the classes that build a concatenation, in a spun class or in that code.
const BUILDERS: [&[u8]; 2] = [b"java/lang/String", b"java/lang/AbstractStringBuilder"];
const LAMBDA_FACTORY: &[u8] = b"java/lang/invoke/LambdaMetafactory";

/// Whether a site with a bootstrap method of this class may skip it.
pub(super) fn allow_spinning(t: &mut Thread, bootstrap: &[u8]) -> Result<bool> {
    if known::options().agents.is_empty() {
        return Ok(true);
    }
    if !SKIPPED.iter().any(|package| bootstrap.starts_with(package)) {
        return Ok(false);
    }
    // A transformer can only change what is loaded.
    load::load(t, Loader::bootstrap(), bootstrap)?;
    if bootstrap == LAMBDA_FACTORY {
        load::load(t, Loader::bootstrap(), b"java/lang/invoke/InnerClassLambdaMetafactory")?;
    } else if are_builders_altered() {
        return Ok(false);
    }
    Ok(!SKIPPED.into_iter().any(altered::any_in))
}

fn are_builders_altered() -> bool {
    BUILDERS.into_iter().any(altered::any_in)
}

/// Sends the concatenations that have been spun to the library's code, if an agent has changed what they call.
pub fn drop_altered_builders(world: &World) {
    if are_builders_altered() {
        Owner::all_classes().into_iter().for_each(|class| concat::treat_as_hot(world.current, class));
    }
}
