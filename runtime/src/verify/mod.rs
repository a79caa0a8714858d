//! Bytecode verification (JVMS §4.10).
//!
//! One set of rules gives each instruction's effect on a frame of types. Type checking applies them once, against the
//! `StackMapTable`; type inference, for class files before version 50 and as the fallback that version 50 allows,
//! applies them until nothing changes. A class is only loaded to settle an assignment between two different names.
//!
//! A rule that is broken gives a `Fault`, and only then does `report` make any text. Type checking applies the rules
//! in `java`'s order, so that the same fault is found first.
#![forbid(unsafe_code)]

mod assignability;
mod checking;
mod fault;
mod frame;
mod frame_kind;
mod hierarchy;
mod inference;
mod instruction;
mod members;
mod operand_stack;
mod operands;
mod report;
mod require;
mod reserved;
mod rules;
mod stack_map;
mod subject;
mod types;
mod verdict;
mod verifier;

use frame::Frame;
use types::Names;
use verdict::Verdict;
use verifier::{Mode, Verifier};

pub use hierarchy::{HIDDEN_SELF, Hierarchy, Unloadable};
pub use report::faulty_method;
pub use subject::{Identity, Subject};
pub use verdict::Refusal;

pub fn verify(subject: Subject, hierarchy: &mut dyn Hierarchy) -> Verdict {
    let Subject { file: class, identity, jdk } = subject;
    let mut names = Names::new(if let Identity::Hidden { .. } = identity { HIDDEN_SELF } else { class.name });
    let mut all_methods = |mode: Mode| {
        for method in &class.methods {
            let Some(code) = method.code(&class.pool) else { continue };
            let mut verifier = Verifier {
                class,
                identity,
                jdk,
                method,
                code,
                names: &mut names,
                hierarchy: &mut *hierarchy,
                mode,
                starts: Vec::new(),
                frame: Frame::default(),
                at: 0,
                depth_before: 0,
                work: 0,
            };
            verifier.find_instructions()?;
            match mode {
                Mode::Checking => verifier.check()?,
                Mode::Inference => verifier.infer()?,
            }
        }
        Ok(())
    };
    match all_methods(if class.major < 50 { Mode::Inference } else { Mode::Checking }) {
        // The second attempt decides the error, but the first has more to say.
        Err(Refusal::Verify(message) | Refusal::Format(message)) if class.major == 50 => all_methods(Mode::Inference)
            .map_err(|refusal| match refusal {
                Refusal::Verify(_) => Refusal::Verify(message),
                Refusal::Format(_) => Refusal::Format(message),
                refusal => refusal,
            }),
        verdict => verdict,
    }
}
