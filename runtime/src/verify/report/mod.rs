//! The messages of refusals, which are those of `java`. It has a verifier for each mode, and they word things differently.

mod checking;
mod details;
mod inference;
mod stack_map;

use super::fault::Fault;
use super::verdict::Refusal;
use super::verifier::{Mode, Verifier};

impl Verifier<'_, '_> {
    #[cold]
    #[inline(never)]
    pub(super) fn refuse(&self, fault: Fault) -> Refusal {
        match self.mode {
            Mode::Checking => self.report_checking(fault),
            Mode::Inference => self.report_inference(fault),
        }
    }
}

/// The method that a refusal's message names, as `package.Class.method`.
pub fn faulty_method(message: &str) -> Option<String> {
    let method = match message.strip_prefix("(class: ") {
        Some(rest) => rest.split_once(" signature: ")?.0.replacen(", method: ", ".", 1),
        None => message.split_once("Location:")?.1.trim_start().split_once('(')?.0.into(),
    };
    Some(method.replace('/', "."))
}
