//! Giving a thread a debugger's orders, and taking them up. The interpreter carries them out.

use super::debugged::{Demands, Exit, Opened};
use super::kept::Kept;
use super::state::{Stack, Thread, ThreadState};
use super::value::Value;
use crate::arch::FramePointer;
use crate::model::Obj;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

impl ThreadState {
    #[inline]
    pub fn demands(&self) -> Demands {
        Demands::from_bits_retain(self.debugged.demands.load(SeqCst))
    }

    #[inline]
    pub fn must_interpret(&self) -> bool {
        !self.demands().is_empty()
    }

    pub fn withdraw(&self, demands: Demands) {
        self.debugged.demands.fetch_and(!demands.bits(), SeqCst);
    }

    /// The id of the virtual thread that agents take it for, if any.
    pub fn virtual_id(&self) -> Option<i64> {
        Some(self.debugged.virtual_id.load(SeqCst)).filter(|&id| id != 0)
    }

    /// While a virtual thread is mounted or unmounted, the stack belongs to neither thread, and agents see nothing of it.
    pub fn is_switching(&self) -> bool {
        self.debugged.is_switching.load(SeqCst)
    }

    pub fn defers_suspension(&self) -> bool {
        self.is_switching() || self.debugged.defers_suspension.load(SeqCst)
    }

    /// Gives `action` what a debugger has read of this compiled frame.
    pub fn with_opened<T>(&self, frame: FramePointer, action: impl FnOnce(&mut Opened) -> T) -> Option<T> {
        let mut orders = self.debugged.orders.lock();
        orders.opened.iter_mut().find(|(at, _)| *at == frame.0 as usize).map(|(_, opened)| action(opened))
    }
}

impl Stack<'_> {
    /// Its compiled frames leave their code as they go on, and new ones at their entry.
    pub fn demand(self, demands: Demands) {
        let earlier = self.debugged.demands.fetch_or(demands.bits(), SeqCst);
        if earlier == 0 && !demands.is_empty() {
            self.interrupt_calls();
            self.leave_compiled_frames(|_| true);
        }
    }

    pub fn order_exit(self, exit: Exit) {
        self.debugged.orders.lock().exit = Some(exit);
        self.demand(Demands::EXIT);
    }

    pub fn order_throw(self, exception: Obj) {
        self.debugged.orders.lock().exception = Some(Kept::of_object(Some(exception)));
        self.demand(Demands::THROW);
    }

    /// For one of its compiled frames.
    pub fn keep_opened(self, frame: FramePointer, opened: Opened) {
        self.debugged.orders.lock().opened.push((frame.0 as usize, opened));
        self.leave_compiled_frames(|other| other.pointer() == frame);
    }
}

impl<'s> Thread<'s> {
    pub fn keep(&self, value: Value) -> Kept {
        match value {
            Value::Bits(bits) => Kept::Bits(bits),
            Value::Ref(handle) => Kept::of_object(self.get(handle)),
        }
    }

    pub fn value_of(&self, kept: &Kept) -> Value<'s> {
        match kept {
            Kept::Bits(bits) => Value::Bits(*bits),
            Kept::Object(global) => Value::Ref(self.nullable(self.global(*global))),
        }
    }

    pub fn take_exit(&self) -> Option<Exit> {
        self.withdraw(Demands::EXIT);
        self.debugged.orders.lock().exit.take()
    }

    /// The exception that a debugger wants thrown.
    pub fn take_ordered_exception(&self) -> Option<Obj<'_>> {
        if !self.demands().contains(Demands::THROW) {
            return None;
        }
        self.withdraw(Demands::THROW);
        let kept = self.debugged.orders.lock().exception.take()?;
        self.get(self.value_of(&kept).reference())
    }

    pub fn begin_repeat(&self, arguments: Vec<Kept>) {
        self.debugged.orders.lock().arguments = arguments;
        self.stack().demand(Demands::REPEAT);
    }

    #[inline]
    pub fn is_repeating(&self) -> bool {
        self.demands().contains(Demands::REPEAT)
    }

    /// Gives the arguments.
    pub fn end_repeat(&self) -> Vec<Kept> {
        self.withdraw(Demands::REPEAT);
        std::mem::take(&mut self.debugged.orders.lock().arguments)
    }

    pub fn take_opened(&self, frame: FramePointer) -> Option<Opened> {
        let opened = &mut self.debugged.orders.lock().opened;
        let index = opened.iter().position(|(at, _)| *at == frame.0 as usize)?;
        Some(opened.swap_remove(index).1)
    }

    pub fn reports_steps(&self) -> bool {
        self.demands().contains(Demands::STEPS) && !self.debugged.hides_steps.get()
    }

    /// Runs `action`, whose Java code a step that is under way passes over.
    #[inline]
    pub fn hiding_steps<T>(&mut self, action: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let before = self.debugged.hides_steps.replace(self.demands().contains(Demands::STEPS));
        let result = action(self);
        self.debugged.hides_steps.set(before);
        result
    }

    /// A debugger that has stopped in hidden code may step from there.
    pub fn show_steps(&self) {
        self.debugged.hides_steps.set(false);
    }

    pub fn begin_switch(&self) {
        self.debugged.is_switching.store(true, SeqCst);
    }

    /// From now on it is this virtual thread, or with none its own.
    pub fn end_switch(&self, virtual_id: Option<i64>) {
        self.debugged.virtual_id.store(virtual_id.unwrap_or(0), Relaxed);
        self.debugged.is_switching.store(false, SeqCst);
    }

    pub fn set_defers_suspension(&self, defers: bool) {
        self.debugged.defers_suspension.store(defers, SeqCst);
    }
}
