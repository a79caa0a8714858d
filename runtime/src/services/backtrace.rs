//! The stack that a `Throwable` records: an `int[]` with a method's id and a place for each frame. If some of the
//! methods could be unloaded, it is the first element of an `Object[]` whose others are their classes.

use crate::classfile::{Bci, mutf8};
use crate::model::event::{self, Event};
use crate::model::{Class, Method, MethodFlags, Obj, known};
use crate::options::options;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Result, Thread};
use crate::{heap, library};

const NATIVE: u32 = 1 << 16;
/// On the first frame: a hidden one lay above it.
const BELOW_HIDDEN: u32 = 1 << 17;
/// The bits above those hold the low bits of the definition's version.
const VERSION_SHIFT: u32 = 18;

pub fn is_hidden(frame: &Frame) -> bool {
    frame.method.flags().contains(MethodFlags::HIDDEN) && !options().stack_traces.show_hidden_frames
}

/// `Throwable.fillInStackTrace`.
pub fn fill(t: &mut Thread, throwable: Handle) -> Result<()> {
    let max_depth = options().stack_traces.max_depth;
    if max_depth == 0 {
        return Ok(());
    }
    let class = t.class_of(throwable);
    let own = |frame: &Frame, name: &[u8]| frame.method.name() == name && class.is_subtype_of(frame.method.class);
    let frames = t.frames().skip_while(|frame| own(frame, b"fillInStackTrace"));
    let mut frames = frames.skip_while(|frame| own(frame, b"<init>")).peekable();
    let mut mark = if frames.peek().is_some_and(is_hidden) { BELOW_HIDDEN } else { 0 };
    let mut words = Vec::with_capacity(64);
    let mut mortal: Vec<&Class> = Vec::new();
    for Frame { method, bci, definition } in frames.filter(|frame| !is_hidden(frame)).take(max_depth) {
        let place = bci.map_or(NATIVE, |bci| bci.0.into()) | (definition.version() as u32) << VERSION_SHIFT;
        words.extend([method.id(), place | std::mem::take(&mut mark)]);
        if !method.class.owner.permanent && mortal.iter().all(|class| class.owner != method.class.owner) {
            mortal.push(method.class);
        }
    }
    let mut backtrace = heap::array_from(t, &words)?;
    if !mortal.is_empty() {
        let holder = heap::new_array(t, known::classes().object_array, mortal.len() + 1)?;
        t.set_element(holder, 0, backtrace);
        for (index, class) in mortal.iter().enumerate() {
            t.set_element(holder, index + 1, t.mirror(class));
        }
        backtrace = holder;
    }
    t.set_field(throwable, &library::throwable::BACKTRACE, backtrace);
    event::emit(|| Event::ThrowableMade { throwable: t.obj(throwable) });
    if library::throwable::DEPTH.exists() {
        t.obj(throwable).set(&library::throwable::DEPTH, words.len() as i32 / 2);
    }
    Ok(())
}

pub fn of(throwable: Obj<'_>) -> Option<Obj<'_>> {
    throwable.get_ref(&library::throwable::BACKTRACE)
}

fn words(backtrace: Option<Obj<'_>>) -> &[u32] {
    let array = backtrace
        .and_then(|outer| if outer.class() == known::classes().object_array { outer.element(0) } else { Some(outer) });
    array.map_or(&[], Obj::as_slice)
}

/// Valid while the backtrace is reachable.
pub fn frames(backtrace: Option<Obj>) -> Vec<Frame> {
    (0..).map_while(|index| frame(backtrace, index)).collect()
}

/// As one of [`frames`].
pub fn frame(backtrace: Option<Obj>, index: usize) -> Option<Frame> {
    let pair = words(backtrace).chunks_exact(2).nth(index)?;
    // SAFETY: the backtrace keeps the method loaded.
    let method = unsafe { Method::from_id(pair[0]) };
    let versions = method.definition().versions().skip((pair[1] >> VERSION_SHIFT) as usize);
    let definition = versions.step_by(1 << (u32::BITS - VERSION_SHIFT)).last()?;
    Some(Frame { method, bci: (pair[1] & NATIVE == 0).then_some(Bci(pair[1] as u16)), definition })
}

/// The frame in which the throwable was made, unless that is hidden.
pub fn origin(backtrace: Option<Obj>) -> Option<Frame> {
    words(backtrace).get(1).filter(|&place| place & BELOW_HIDDEN == 0).and_then(|_| frame(backtrace, 0))
}

/// `Main.java:12`, as a stack trace has it.
pub fn place(frame: &Frame) -> String {
    if frame.bci.is_none() {
        return "Native Method".into();
    }
    let file = frame.definition.file.source_file().map_or("Unknown Source".into(), mutf8::to_string);
    frame.line_number().map_or(file.clone(), |line| format!("{file}:{line}"))
}
