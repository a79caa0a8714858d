//! Proves that a method's locking is structured (JVMS §2.11.10), so that nobody has to check it at run time.

use smallvec::SmallVec;

use super::instr::{Code, Instr, Pc, Reg};

/// The registers that hold the locked objects, outermost first.
type Held = SmallVec<[Reg; 8]>;

/// Deeper nesting is checked at run time, which keeps this proof linear.
const MAX_NESTING: usize = 64;

/// Whether every path releases its locks in reverse order, through the unchanged registers that took them.
pub(super) fn is_structured(code: &Code) -> bool {
    held_locks(code).is_some()
}

impl Code {
    /// How many locks the method holds on reaching `pc`; none if its locking is not structured.
    pub fn locks_held(&self, pc: Pc) -> usize {
        held_locks(self).and_then(|states| states[pc.index()].as_ref().map(Held::len)).unwrap_or(0)
    }
}

fn held_locks(code: &Code) -> Option<Vec<Option<Held>>> {
    let mut states: Vec<Option<Held>> = vec![None; code.instrs.len()];
    states[0] = Some(Held::new());
    let mut pending = vec![Pc(0)];
    while let Some(pc) = pending.pop() {
        let instr = &code.instrs[pc.index()];
        let mut held = states[pc.index()].clone().unwrap_or_default();
        let mut agrees = true;
        let mut flow = |target: Pc, held: &Held| match &mut states[target.index()] {
            Some(known) => agrees &= known == held,
            unseen => {
                *unseen = Some(held.clone());
                pending.push(target);
            }
        };
        // Releasing a lock that is provably held cannot fail.
        if instr.can_throw() && !matches!(instr, Instr::MonitorExit { .. }) {
            let mut caught = false;
            for handler in code.handlers_at(pc) {
                flow(handler.target, &held);
                caught = handler.class.is_none();
            }
            if !caught && !held.is_empty() {
                return None;
            }
        }
        let sound = match *instr {
            Instr::MonitorEnter { src } => {
                held.push(src);
                held.len() <= MAX_NESTING
            }
            Instr::MonitorExit { src } => held.pop() == Some(src),
            Instr::Return { .. } => held.is_empty(),
            _ => instr.result().is_none_or(|(dst, _)| !held.contains(&dst)),
        };
        code.for_each_successor(pc, |target| flow(target, &held));
        if !sound || !agrees {
            return None;
        }
    }
    Some(states)
}
