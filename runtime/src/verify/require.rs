//! How a rule refuses a method.

use super::fault::{Fault, MAX_WORK};
use super::verdict::Verdict;
use super::verifier::Verifier;

impl Verifier<'_, '_> {
    #[inline]
    pub(super) fn require(&self, holds: bool, fault: Fault) -> Verdict {
        if holds { Ok(()) } else { Err(self.refuse(fault)) }
    }

    pub(super) fn spend(&mut self, slots: usize) -> Verdict {
        self.work += slots + 1;
        self.require(self.work <= MAX_WORK, Fault::TooComplex)
    }
}
