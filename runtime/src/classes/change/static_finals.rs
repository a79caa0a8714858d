//! Static final fields that a program changes after all, as tests do to replace a logger.
//!
//! HotSpot's compiled code keeps the old value, so there the change works only before its readers are hot. Saved code
//! starts much earlier, so here it always works. Up to JDK 17, reflection asks for the offset even to read a field, which
//! then is no longer folded.

use crate::installed;
use crate::model::Field;
use crate::model::compiled::{self, Subject};
use crate::thread::Thread;

/// Comes before a program writes to the field other than by `putstatic`, or is handed the means to.
pub fn expose(t: &mut Thread, field: &'static Field) {
    if !field.is_static() || !field.is_final() {
        return;
    }
    let dependents = compiled::dependents();
    field.class.exposed_fields.lock().insert(field.index);
    installed::changed(t, dependents, &[Subject::Field(field.class.id(), field.index)]);
}
