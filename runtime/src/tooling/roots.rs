//! The strong roots, each with what holds it.

use crate::model::body::FrameHeader;
use crate::model::{Global, Obj, Root, Strength};
use crate::thread::frames::{Frame, PhysicalFrame};
use crate::thread::{RootVisitor, Stack, World};
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub enum Holder<'t> {
    JniGlobal,
    /// The object is a class of the bootstrap loader.
    SystemClass,
    /// A constant, a class that is never unloaded, or something of the VM's own.
    Other,
    /// The object is a thread that is alive. What that holds follows.
    Thread(Stack<'t>),
    /// Only an interpreted frame tells which local variable it is.
    Frame {
        place: OnStack<'t>,
        slot: Option<usize>,
    },
    /// A handle, a lock, or the exception being thrown.
    BesideFrames(OnStack<'t>),
}

#[derive(Clone, Copy)]
pub struct OnStack<'t> {
    pub thread: Obj<'t>,
    /// Among all of the stack's frames, hidden ones and a carrier's included. Inlined frames count as their innermost.
    pub depth: usize,
    pub frame: Option<Frame>,
}

/// Each reference with the address of the word that holds it.
#[derive(Default)]
struct Words(Vec<(usize, usize)>);

impl RootVisitor for Words {
    fn reference(&mut self, word: &mut usize) {
        self.0.push((*word, std::ptr::from_mut(word) as usize));
    }
}

fn object_at<'t>(_: &World<'t, '_>, address: usize) -> Option<Obj<'t>> {
    // SAFETY: the callers pass what a root holds, and the world is stopped.
    unsafe { Obj::from_address(address) }
}

type Roots<'t> = Vec<(Holder<'t>, Obj<'t>)>;

pub fn all<'t>(world: &World<'t, '_>) -> Roots<'t> {
    let mut roots = Vec::new();
    let mut words = Vec::new();
    Global::visit_part(0..usize::MAX, |word, strength| words.push((word, strength)));
    Root::visit_part(0..usize::MAX, |word, strength| words.push((word, strength)));
    for (word, _) in words.into_iter().filter(|&(_, strength)| strength == Strength::Strong) {
        let Some(object) = object_at(world, word.load(Relaxed)) else { continue };
        let holder = match object.as_mirror() {
            _ if Global::strength_at(word.as_ptr() as usize).is_some() => Holder::JniGlobal,
            Some(class) if class.loader.is_bootstrap() => Holder::SystemClass,
            _ => Holder::Other,
        };
        roots.push((holder, object));
    }
    for &stack in world.stacks {
        if let Some(thread) = world.current.carrier_of(&stack) {
            roots.push((Holder::Thread(stack), thread));
            add_stack(world, stack, thread, &mut roots);
        }
    }
    roots
}

fn add_stack<'t>(world: &World<'t, '_>, stack: Stack<'t>, thread: Obj<'t>, roots: &mut Roots<'t>) {
    let mut words = Words::default();
    stack.visit_roots_beside_frames(&mut words);
    let holder = Holder::BesideFrames(OnStack { thread, depth: 0, frame: stack.frames().next() });
    roots.extend(words.0.into_iter().filter_map(|(address, _)| Some((holder, object_at(world, address)?))));
    let mut frames = stack.frames_with_tier().map(|(frame, _)| frame.method).enumerate();
    for physical in stack.physical_frames() {
        let (frame, count, locals) = describe(&physical);
        // This passes the frames that a continuation still has in the heap.
        let depth = frame.and_then(|frame| frames.find(|&(_, method)| method == frame.method));
        let place = OnStack { thread, depth: depth.map_or(0, |(depth, _)| depth), frame };
        frames.by_ref().take(count.saturating_sub(1)).for_each(drop);
        let mut words = Words::default();
        // SAFETY: the walker has just found it.
        unsafe { physical.visit_roots(&mut words) };
        for (address, word) in words.0 {
            let slot = locals.iter().position(|&local| local == Some(word));
            roots.extend(object_at(world, address).map(|object| (Holder::Frame { place, slot }, object)));
        }
    }
}

/// Its innermost method, how many it has, and the addresses of the local variables of an interpreted one.
fn describe(physical: &PhysicalFrame) -> (Option<Frame>, usize, Vec<Option<usize>>) {
    match *physical {
        PhysicalFrame::Interpreted { body, registers } => {
            // SAFETY: the frame is live.
            let (pc, _) = unsafe { &*FrameHeader::of(registers) }.position(body);
            let locals = body.code().locals.into_iter();
            let locals = locals.map(|local| Some(registers.wrapping_add(local?.index()) as usize)).collect();
            (Some(Frame::at(body, pc)), 1, locals)
        }
        PhysicalFrame::Native { method, .. } => (Some(Frame::native(method)), 1, Vec::new()),
        PhysicalFrame::Compiled(ref frame) => {
            let scopes = || frame.code.scopes_at(frame.code.safepoint(frame.return_address));
            (scopes().next().map(|scope| Frame::at(scope.body, scope.pc)), scopes().count(), Vec::new())
        }
    }
}
