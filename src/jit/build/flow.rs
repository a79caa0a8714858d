//! The blocks and loops of a method's register code, in the order that the builder visits them.

use crate::jit::ir::cfg::reverse_postorder;
use crate::jit::vm::{Body, Position};
use rjit_runtime::code::{Analysis, Code, Instr, Pc};
use smallvec::SmallVec;

pub struct Region {
    pub start: Pc,
    /// One past its last instruction.
    pub end: Pc,
    /// For the header of a loop: which registers the loop writes.
    pub written: Option<Vec<bool>>,
    /// The header of a loop that has other ways in.
    pub irreducible: bool,
}

/// Region 0 is empty, and leads to where the code is entered. If that is a loop, so does every way into the loop from
/// outside, which keeps the loop apart from those around it.
pub struct Flow {
    pub code: Code,
    pub analysis: Analysis,
    pub regions: Vec<Region>,
    pub order: Vec<usize>,
    /// The handlers that the interpreter had entered when this was made. It goes on running meanwhile.
    entered: Vec<Pc>,
    region_at: Vec<u32>,
    entry: Pc,
}

/// Releasing a lock only fails by leaving for the interpreter.
pub fn has_exception_edges(instr: &Instr) -> bool {
    instr.can_throw() && !matches!(instr, Instr::MonitorExit { .. } | Instr::MonitorEnter { .. })
}

impl Flow {
    pub fn new(body: Body, entry: Pc) -> Flow {
        let code = body.code();
        let mut starts = vec![false; code.instrs.len() + 1];
        starts[0] = true;
        for (index, instr) in code.instrs.iter().enumerate() {
            code.for_each_target(Pc(index as u32), |target| {
                starts[target.index()] = true;
                starts[index + 1] = true;
            });
            starts[index + 1] |= !instr.falls_through();
        }
        let region = |start, end| Region { start, end, written: None, irreducible: false };
        let (mut regions, mut region_at) = (vec![region(entry, entry)], Vec::with_capacity(starts.len()));
        for pc in (0..code.instrs.len() as u32).map(Pc) {
            if starts[pc.index()] {
                regions.push(region(pc, pc));
            }
            region_at.push(regions.len() as u32 - 1);
            regions[region_at[pc.index()] as usize].end = pc.next();
        }
        let targets = code.handlers.iter().map(|handler| handler.target);
        let entered = targets.filter(|&pc| Position { body, pc }.branch_counts().0 != 0).collect();
        let mut flow =
            Flow { entered, analysis: Analysis::new(&code), code, regions, order: Vec::new(), region_at, entry };
        let successors: Vec<_> = (0..flow.regions.len()).map(|region| flow.successors(region)).collect();
        flow.order = reverse_postorder(successors.len(), |region| successors[region].iter().rev().copied());
        flow.find_loops(&successors);
        flow
    }

    pub fn is_entered(&self, handler: Pc) -> bool {
        self.entered.contains(&handler)
    }

    /// The region that control enters when it goes from `from` to `to`.
    pub fn target(&self, from: Pc, to: Pc) -> usize {
        if to == self.entry && from < to { 0 } else { self.region_at[to.index()] as usize }
    }

    fn successors(&self, region: usize) -> SmallVec<[usize; 4]> {
        let Region { start, end, .. } = self.regions[region];
        let mut targets = SmallVec::new();
        if region == 0 {
            targets.push(self.target(start, start));
            return targets;
        }
        let last = Pc(end.0 - 1);
        self.code.for_each_successor(last, |to| targets.push(self.target(last, to)));
        for pc in (start.0..end.0).map(Pc).filter(|pc| has_exception_edges(&self.code.instrs[pc.index()])) {
            for handler in self.code.handlers_at(pc).filter(|handler| self.is_entered(handler.target)) {
                let target = self.target(pc, handler.target);
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        targets
    }

    fn find_loops(&mut self, successors: &[SmallVec<[usize; 4]>]) {
        let mut position = vec![usize::MAX; self.regions.len()];
        let mut predecessors = vec![Vec::new(); self.regions.len()];
        for (index, &region) in self.order.iter().enumerate() {
            position[region] = index;
            successors[region].iter().for_each(|&next| predecessors[next].push(region));
        }
        for &header in &self.order {
            let mut pending: Vec<usize> =
                predecessors[header].iter().copied().filter(|&from| position[from] >= position[header]).collect();
            if pending.is_empty() {
                continue;
            }
            let mut inside = vec![false; self.regions.len()];
            inside[header] = true;
            while let Some(region) = pending.pop() {
                if !std::mem::replace(&mut inside[region], true) {
                    pending.extend(&predecessors[region]);
                }
            }
            let irreducible = header != 0 && inside[0];
            let mut written = vec![irreducible; usize::from(self.code.registers) + 1];
            // The last register carries the exception into a handler.
            written[usize::from(self.code.registers)] = true;
            for (region, _) in self.regions.iter().zip(inside).filter(|(_, inside)| *inside) {
                let results =
                    self.code.instrs[region.start.index()..region.end.index()].iter().filter_map(Instr::result);
                results.for_each(|(register, _)| written[register.index()] = true);
            }
            self.regions[header].written = Some(written);
            self.regions[header].irreducible = irreducible;
        }
    }
}
