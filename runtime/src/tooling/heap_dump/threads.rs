//! The threads of a dump with their stack traces, and the roots. Threads are numbered from 1 in the order of the roots.

use super::classes::Classes;
use super::format::{Body, EMPTY_TRACE, Id, Item, Record, Writer};
use crate::model::Obj;
use crate::thread::frames::Frame;
use crate::tooling::roots::{Holder, OnStack};
use std::io;

const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -3;
const NO_FRAME: u32 = u32::MAX;

fn trace_of(thread: u32) -> u32 {
    EMPTY_TRACE + thread
}

pub fn write_traces(out: &mut Writer, classes: &Classes, roots: &[(Holder, Obj)]) -> io::Result<()> {
    let stacks = roots.iter().filter_map(|root| if let Holder::Thread(stack) = root.0 { Some(stack) } else { None });
    let mut ids = (1..).map(Id);
    for (thread, stack) in (1..).zip(stacks) {
        let frames: Vec<Frame> = stack.frames_with_tier().map(|(frame, _)| frame).collect();
        let mut trace = Body::default();
        trace.u4(trace_of(thread)).u4(thread).u4(frames.len() as u32);
        for (frame, id) in frames.into_iter().zip(&mut ids) {
            write_frame(out, classes, frame, id)?;
            trace.id(id);
        }
        out.record(Record::Trace, &trace)?;
    }
    Ok(())
}

fn write_frame(out: &mut Writer, classes: &Classes, frame: Frame, id: Id) -> io::Result<()> {
    let mut body = Body::default();
    body.id(id);
    let source = frame.definition.file.source_file().unwrap_or(b"Unknown Source");
    for text in [frame.method.name(), frame.method.descriptor(), source] {
        body.id(out.text(text)?);
    }
    let line = if frame.bci.is_none() { NATIVE_LINE } else { frame.line_number().map_or(UNKNOWN_LINE, i32::from) };
    out.record(Record::Frame, body.u4(classes.entry(frame.method.class)?.serial).u4(line as u32))
}

pub fn write_roots(out: &mut Writer, roots: &[(Holder, Obj)]) -> io::Result<()> {
    let depth = |place: OnStack| place.frame.map_or(NO_FRAME, |_| place.depth as u32);
    let mut thread = 0;
    for &(holder, object) in roots {
        let id = Id::of(object);
        match holder {
            // Readers make nothing of the reference's own identifier.
            Holder::JniGlobal => _ = out.item(Item::RootJniGlobal, id)?.id(id),
            Holder::SystemClass if !object.mirrored().is_primitive() => _ = out.item(Item::RootStickyClass, id)?,
            Holder::SystemClass | Holder::Other => _ = out.item(Item::RootUnknown, id)?,
            Holder::Thread(stack) => {
                thread += 1;
                out.item(Item::RootThread, id)?.u4(thread).u4(trace_of(thread));
                for locked in stack.locked_objects().chain(stack.locked_by_c()) {
                    out.item(Item::RootMonitorUsed, Id::of(locked))?;
                }
            }
            Holder::Frame { place, .. } => _ = out.item(Item::RootJavaFrame, id)?.u4(thread).u4(depth(place)),
            Holder::BesideFrames(place) if object == place.thread => {}
            Holder::BesideFrames(place) => _ = out.item(Item::RootJniLocal, id)?.u4(thread).u4(depth(place)),
        }
    }
    Ok(())
}
