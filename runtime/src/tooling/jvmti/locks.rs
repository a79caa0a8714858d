//! The monitors of a thread that stands still, whether it is mounted or not.

use super::targets::View;
use crate::model::Obj;
use crate::thread::located::Place;
use crate::thread::{Stack, Thread};

pub fn awaited<'t>(t: &'t Thread, view: &View<'t>) -> Option<Obj<'t>> {
    match (view.stack, view.frames.first()?.place) {
        (Some(stack), _) => t.blocker_of(&stack).filter(|_| view.carried == 0),
        (None, Place::Frozen { segment, .. }) => segment.awaited(),
        (None, _) => None,
    }
}

/// Each with the depth of the frame that has taken it, or -1 for C code.
pub fn locks<'t>(t: &'t Thread, view: &View<'t>) -> Vec<(Obj<'t>, i32)> {
    let (objects, counts): (Vec<Obj>, Vec<usize>) = match (view.stack, view.frames.first().map(|top| top.place)) {
        (Some(stack), _) => {
            (stack.locked_objects().collect(), stack.frames_with_locks().map(|(_, held)| held).collect())
        }
        (None, Some(Place::Frozen { segment, .. })) => {
            (segment.locked_objects().collect(), segment.frames().map(|frame| frame.locks).collect())
        }
        (None, _) => return Vec::new(),
    };
    let mut objects = objects.into_iter().skip(counts[..view.carried].iter().sum());
    let mut locks = Vec::new();
    for ((located, &count), depth) in view.frames.iter().zip(&counts[view.carried..]).zip(0..) {
        locks.extend(objects.by_ref().take(count).map(|object| (object, depth)));
        if let (Place::Compiled { frame, index }, Some(stack)) = (located.place, view.stack) {
            stack.with_opened(frame.pointer, |opened| {
                let elided = opened.locks.iter().filter(|(_, holder)| usize::from(*holder) == index);
                locks.extend(elided.filter_map(|(kept, _)| Some((t.get(t.value_of(kept).reference())?, depth))));
            });
        }
    }
    locks.extend(view.stack.into_iter().flat_map(Stack::locked_by_c).map(|object| (object, -1)));
    locks
}
