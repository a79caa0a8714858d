//! Which registers are live at each instruction, and what they hold.
//!
//! Nothing here depends on verification. A register that reaches an instruction with conflicting kinds is dead.

use super::instr::{Code, Instr, Kind, Pc, Reg};

/// The kind of each register, or `None` where it has none.
type Kinds = Box<[Option<Kind>]>;

pub struct Analysis {
    /// Words in each row of `live`.
    stride: usize,
    live: Vec<u64>,
    /// Known at the entry, at jump targets and at handlers.
    kinds: Vec<Option<Kinds>>,
}

impl Analysis {
    pub fn new(code: &Code) -> Analysis {
        let stride = usize::from(code.registers).div_ceil(64).max(1);
        Analysis { stride, live: liveness(code, stride), kinds: kinds_at_targets(code) }
    }

    /// Whether some path from `pc` reads `register`, or shows it, before writing it.
    pub fn is_live(&self, pc: Pc, register: Reg) -> bool {
        self.live[pc.index() * self.stride + register.index() / 64] >> (register.0 % 64) & 1 != 0
    }

    /// The registers that are live on entry to `pc`, in ascending order.
    pub fn live(&self, pc: Pc) -> impl Iterator<Item = Reg> {
        members(self.live[pc.index() * self.stride..][..self.stride].iter().copied(), 64)
    }

    /// The registers that outlive the instruction at `pc`: what follows it, or one of its handlers, reads their values.
    pub fn live_across(&self, code: &Code, pc: Pc) -> impl Iterator<Item = Reg> {
        let result = code.instrs[pc.index()].result().map(|(register, _)| register);
        self.live(pc).filter(move |&register| {
            let mut read_next = false;
            code.for_each_successor(pc, |next| read_next |= self.is_live(next, register));
            read_next && Some(register) != result
                || code.handlers_at(pc).any(|handler| self.is_live(handler.target, register))
                || code.shown_at(pc).any(|shown| shown == register)
        })
    }

    /// The kinds of all registers, if `pc` is the entry, a jump target or a handler.
    pub(super) fn kinds_at(&self, pc: Pc) -> Option<&[Option<Kind>]> {
        self.kinds[pc.index()].as_deref()
    }

    /// What the register holds on reaching `pc`, if that is the same on every path.
    pub fn kind_before(&self, code: &Code, pc: Pc, register: Reg) -> Option<Kind> {
        let start = (0..=pc.index()).rfind(|&index| self.kinds[index].is_some())?;
        let mut kinds = self.kinds[start].clone()?;
        code.instrs[start..pc.index()].iter().for_each(|instr| apply(instr, &mut kinds));
        kinds[register.index()]
    }

    /// The live registers at the entry, a jump target or a handler, with their kinds.
    pub fn live_kinds(&self, target: Pc) -> impl Iterator<Item = (Reg, Kind)> {
        let kinds = self.kinds_at(target);
        self.live(target).filter_map(move |register| Some((register, kinds?[register.index()]?)))
    }
}

/// The registers whose bits are set, in words of `width` bits.
pub(super) fn members(words: impl Iterator<Item = u64>, width: usize) -> impl Iterator<Item = Reg> {
    words.enumerate().flat_map(move |(index, mut word)| {
        std::iter::from_fn(move || {
            if word == 0 {
                return None;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(Reg((index * width + bit) as u16))
        })
    })
}

fn liveness(code: &Code, stride: usize) -> Vec<u64> {
    let mut live = vec![0u64; code.instrs.len() * stride];
    let mut row = vec![0u64; stride];
    loop {
        let mut changed = false;
        let mut looks_back = false;
        for (index, instr) in code.instrs.iter().enumerate().rev() {
            let pc = Pc(index as u32);
            let mut include = |row: &mut [u64], target: Pc| {
                looks_back |= target <= pc;
                row.iter_mut().zip(&live[target.index() * stride..]).for_each(|(word, more)| *word |= more);
            };
            row.fill(0);
            code.for_each_successor(pc, |target| include(&mut row, target));
            if let Some((dst, _)) = instr.result() {
                row[dst.index() / 64] &= !(1 << (dst.0 % 64));
            }
            if instr.can_throw() {
                code.handlers_at(pc).for_each(|handler| include(&mut row, handler.target));
            }
            let mut read = |register: Reg| row[register.index() / 64] |= 1 << (register.0 % 64);
            code.for_each_operand(instr, &mut read);
            code.shown_at(pc).for_each(read);
            let known = &mut live[index * stride..][..stride];
            changed |= *known != *row;
            known.copy_from_slice(&row);
        }
        if !changed || !looks_back {
            return live;
        }
    }
}

/// Turns the kinds before `instr` into those after it.
pub(super) fn apply(instr: &Instr, kinds: &mut [Option<Kind>]) {
    match (instr, instr.result()) {
        (Instr::Move { dst, src }, _) => kinds[dst.index()] = kinds[src.index()],
        (_, Some((dst, kind))) => kinds[dst.index()] = kind,
        _ => {}
    }
}

fn kinds_at_targets(code: &Code) -> Vec<Option<Kinds>> {
    let mut is_target = vec![false; code.instrs.len()];
    for pc in 0..code.instrs.len() as u32 {
        code.for_each_target(Pc(pc), |target| is_target[target.index()] = true);
    }
    let mut kinds: Kinds = (0..usize::from(code.registers)).map(|index| code.arguments.get(index).copied()).collect();
    let mut known: Vec<Option<Kinds>> = vec![None; code.instrs.len()];
    known[0] = Some(kinds.clone());
    let mut pending = std::collections::BTreeSet::from([Pc(0)]);
    while let Some(mut pc) = pending.pop_first() {
        if let Some(entry) = &known[pc.index()] {
            kinds.copy_from_slice(entry);
        }
        let mut merge = |target: Pc, kinds: &Kinds| match &mut known[target.index()] {
            Some(entry) => {
                for (old, new) in entry.iter_mut().zip(kinds) {
                    if old.is_some() && old != new {
                        *old = None;
                        pending.insert(target);
                    }
                }
            }
            unseen => {
                *unseen = Some(kinds.clone());
                pending.insert(target);
            }
        };
        loop {
            let instr = &code.instrs[pc.index()];
            if instr.can_throw() {
                code.handlers_at(pc).for_each(|handler| merge(handler.target, &kinds));
            }
            apply(instr, &mut kinds);
            code.for_each_target(pc, |target| merge(target, &kinds));
            if !instr.falls_through() {
                break;
            }
            pc = pc.next();
            if is_target[pc.index()] {
                merge(pc, &kinds);
                break;
            }
        }
    }
    known
}
