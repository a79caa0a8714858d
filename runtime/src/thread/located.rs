//! Frames with the places of their variables, for a debugger.

use super::frames::{Frame, PhysicalFrame};
use super::segments::Segment;
use super::state::Stack;
use crate::arch::FramePointer;
use crate::code::{Pc, Stage};
use crate::model::body::FrameHeader;
use crate::model::compiled::CompiledCode;
use crate::model::{Body, Obj};

/// Valid while its thread stands still.
#[derive(Clone, Copy)]
pub struct Located<'t> {
    pub frame: Frame,
    /// Absent in a native method.
    pub position: Option<(&'static Body, Pc)>,
    pub place: Place<'t>,
}

#[derive(Clone, Copy)]
pub enum Place<'t> {
    Native {
        arguments: *mut u64,
    },
    Interpreted {
        registers: *mut u64,
        stage: Stage,
    },
    /// `index` counts the methods that are inlined there, from the outermost.
    Compiled {
        frame: MachineFrame,
        index: usize,
    },
    /// `index` counts the frames of the segment and of those below it.
    Frozen {
        segment: Segment<'t>,
        index: usize,
    },
}

#[derive(Clone, Copy)]
pub struct MachineFrame {
    pub code: &'static CompiledCode,
    pub return_address: usize,
    pub pointer: FramePointer,
}

impl<'t> Located<'t> {
    fn at(body: &'static Body, pc: Pc, place: Place<'t>) -> Located<'t> {
        Located { frame: Frame::at(body, pc), position: Some((body, pc)), place }
    }

    /// Those that a continuation has in the heap, from the innermost outwards.
    pub fn frozen_in(continuation: Obj<'t>) -> impl Iterator<Item = Located<'t>> {
        Segment::of(continuation).into_iter().flat_map(|segment| {
            let frames = segment.frames().enumerate();
            frames.map(move |(index, saved)| Located::at(saved.body, saved.pc, Place::Frozen { segment, index }))
        })
    }
}

impl<'t> Stack<'t> {
    /// All of them, from the innermost outwards.
    pub fn located_frames(self) -> Vec<Located<'t>> {
        let mut all = Vec::new();
        for physical in self.physical_frames() {
            all.extend(physical.continuation().into_iter().flat_map(Located::frozen_in));
            match physical {
                PhysicalFrame::Interpreted { body, registers } => {
                    // SAFETY: the frame is live.
                    let (pc, stage) = unsafe { &*FrameHeader::of(registers) }.position(body);
                    all.push(Located::at(body, pc, Place::Interpreted { registers, stage }));
                }
                PhysicalFrame::Native { method, arguments } => {
                    all.push(Located {
                        frame: Frame::native(method),
                        position: None,
                        place: Place::Native { arguments },
                    });
                }
                PhysicalFrame::Compiled(compiled) => {
                    let (code, return_address) = (compiled.code, compiled.return_address);
                    let frame = MachineFrame { code, return_address, pointer: compiled.pointer() };
                    let scopes = || code.scopes_at(code.safepoint(return_address));
                    for (scope, index) in scopes().zip((0..scopes().count()).rev()) {
                        all.push(Located::at(scope.body, scope.pc, Place::Compiled { frame, index }));
                    }
                }
            }
        }
        all
    }

    /// The outermost continuation that it runs. On a carrier, that is a virtual thread's.
    pub fn continuation(self) -> Option<Obj<'t>> {
        self.entrance.get()?;
        self.physical_frames().filter_map(|frame| frame.continuation()).last()
    }
}
