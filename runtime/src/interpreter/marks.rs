//! Choosing the marks at which a body stops for debuggers.

use super::encode;
use crate::classfile::CpIndex;
use crate::code::{Mark, Pc};
use crate::model::{Body, Field};
use crate::thread::notices::OBSERVER;
use std::sync::atomic::Ordering::Relaxed;

/// Follows what debuggers want now. The body is new, or the world is stopped.
pub fn watch(body: &Body) {
    let Some(interest) = OBSERVER.get().map(|observer| observer.interest(body)) else { return };
    let mut is_watched = false;
    // A mark that is not wanted skips those that follow it at once.
    let mut leads_to_stop = false;
    for (pc, op) in body.parts.ops().iter().enumerate().rev() {
        let Some(mark) = encode::mark(op) else {
            leads_to_stop = false;
            continue;
        };
        leads_to_stop |= match mark {
            Mark::Entry => false,
            Mark::Bytecode => interest.breakpoints.contains(&body.bci(Pc(pc as u32))),
            Mark::Field => {
                interest.fields.iter().any(|field| may_name(body, CpIndex(body.parts.ops()[pc + 1].c), field))
            }
            Mark::Exit(_) => interest.has_frame_pops,
        };
        op.low.store(leads_to_stop.into(), Relaxed);
        is_watched |= leads_to_stop;
    }
    // A frame that is to be reported may end by an exception.
    body.is_watched.store(is_watched || interest.has_frame_pops, Relaxed);
}

fn may_name(body: &Body, index: CpIndex, field: &Field) -> bool {
    let by_name = || {
        let member = body.definition.file.pool.member(index);
        member.is_some_and(|member| (member.name, member.descriptor) == (field.name, field.descriptor))
    };
    body.definition.resolved.field(index).map_or_else(by_name, |resolved| resolved == field)
}
