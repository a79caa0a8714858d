//! What the policy remembers of a method. It is one word, `Body::compiler_state`, so that threads share it without a
//! lock.

use rjit_runtime::model::Body;
use std::sync::atomic::Ordering::SeqCst;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Marks: u32 {
        const QUEUED = 1;
        /// Queued for entry at a loop.
        const LOOP_QUEUED = 2;
        const REFUSED = 4;
    }
}

/// From the lowest bit, the word holds the marks, the attempts and the heat.
const ATTEMPTS_SHIFT: u32 = 3;
const HEAT_SHIFT: u32 = 8;
const MOST_ATTEMPTS: u32 = (1 << (HEAT_SHIFT - ATTEMPTS_SHIFT)) - 1;

#[derive(Clone, Copy)]
pub struct CompilerState {
    pub marks: Marks,
    /// How often its code has been given up.
    pub attempts: u32,
    /// The low bits of its heat when that last happened.
    heat: u32,
}

impl CompilerState {
    fn unpack(word: u32) -> CompilerState {
        CompilerState {
            marks: Marks::from_bits_truncate(word),
            attempts: (word >> ATTEMPTS_SHIFT) & MOST_ATTEMPTS,
            heat: word >> HEAT_SHIFT,
        }
    }

    fn pack(self) -> u32 {
        self.marks.bits() | (self.attempts.min(MOST_ATTEMPTS) << ATTEMPTS_SHIFT) | (self.heat << HEAT_SHIFT)
    }

    pub fn of(body: &Body) -> CompilerState {
        CompilerState::unpack(body.compiler_state.load(SeqCst))
    }

    /// How much of its present heat has come since the last attempt began.
    pub fn heat_gained(self, heat: u32) -> u32 {
        heat.wrapping_sub(self.heat) & (u32::MAX >> HEAT_SHIFT)
    }
}

/// Gives the marks that it had.
pub fn mark(body: &Body, marks: Marks) -> Marks {
    Marks::from_bits_truncate(body.compiler_state.fetch_or(marks.bits(), SeqCst))
}

pub fn unmark(body: &Body, marks: Marks) {
    body.compiler_state.fetch_and(!marks.bits(), SeqCst);
}

/// Starts another attempt from this heat, and gives the state before it.
pub fn restart(body: &Body, heat: u32) -> CompilerState {
    let restart = |word: u32| {
        let state = CompilerState::unpack(word);
        Some(CompilerState { attempts: state.attempts + 1, heat, ..state }.pack())
    };
    CompilerState::unpack(body.compiler_state.fetch_update(SeqCst, SeqCst, restart).unwrap_or_default())
}

/// Forgets the attempts so far.
pub fn forgive(body: &Body) {
    body.compiler_state.fetch_and(!(MOST_ATTEMPTS << ATTEMPTS_SHIFT), SeqCst);
}
