//! The guesses that compiled code makes, and how often each has failed.

use super::handles::Position;
use serde::{Deserialize, Serialize};

/// Why compiled code leaves for the interpreter. All but `Rare` are recorded, and retire the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum ExitReason {
    /// The code is not at fault, or could do no better.
    Rare,
    Unlinked,
    UntakenBranch,
    UnusedHandler,
    NullCheck,
    RangeCheck,
    DivisionByZero,
    FailedCast,
    NullInCast,
    OtherClassInCast,
    OtherArrayClass,
    OtherReceiver,
    HoistedCheck,
    HoistedRangeCheck,
    Intrinsic,
    ClassInitialised,
    /// A `NullCheck` that stands where its instruction does, in frames that have no handler for it. It need not leave for the
    /// interpreter, and can throw at once.
    NullPointer,
    /// The code has counted enough.
    Surveyed,
}

/// The speculation that an exit gives up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Speculation {
    pub position: Position,
    pub reason: ExitReason,
}

impl Speculation {
    pub fn failures(self) -> usize {
        let failure = (self.position.pc, self.reason as u8);
        self.position.body.0.notes.lock().failed_speculations.iter().filter(|&&failed| failed == failure).count()
    }
}
