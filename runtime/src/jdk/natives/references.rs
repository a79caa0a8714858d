//! `java.lang.ref`.

use super::binding::{Native, native};
use crate::heap::references;
use crate::library;
use crate::options::options;
use crate::thread::{Handle, Ref};

pub static NATIVES: &[Native] = &[
    native!(reference::GET_AND_CLEAR_REFERENCE_PENDING_LIST, |t| references::take_pending(t)),
    native!(reference::HAS_REFERENCE_PENDING_LIST, |_| references::has_pending()),
    native!(reference::WAIT_FOR_REFERENCE_PENDING_LIST, |t| references::await_pending(t)),
    native!(reference::REFERS_TO | phantom_reference::REFERS_TO, |t, this: Handle, object: Ref| {
        t.obj(this).get_ref(&library::reference::REFERENT) == t.get(object)
    }),
    native!(reference::CLEAR | phantom_reference::CLEAR, |t, this: Handle| {
        t.set_field(this, &library::reference::REFERENT, None)
    }),
    native!(finalizer::IS_FINALIZATION_ENABLED, |_| !options().disable_finalization),
];
