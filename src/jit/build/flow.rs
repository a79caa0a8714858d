//! The blocks and loops of a method's register code, in the order that the builder visits them.

use crate::jit::ir::cfg::Cfg;
use crate::jit::vm::{Body, Position};
use cranelift_entity::{PrimaryMap, entity_impl};
use rjit_runtime::code::{Analysis, Code, Instr, Pc};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RegionId(u32);
entity_impl!(RegionId);

impl RegionId {
    /// It is empty, and leads to where the code is entered. If that is a loop, so does every way into the loop from
    /// outside, which keeps the loop apart from those around it.
    pub const ENTRY: RegionId = RegionId(0);
}

pub struct Region {
    pub start: Pc,
    /// One past its last instruction.
    pub end: Pc,
    /// For the header of a loop: which registers the loop writes.
    pub written: Option<Vec<bool>>,
    /// The header of a loop that has other ways in.
    pub irreducible: bool,
}

pub struct Flow {
    pub code: Code,
    pub analysis: Analysis,
    pub regions: PrimaryMap<RegionId, Region>,
    pub order: Vec<RegionId>,
    /// The handlers that the interpreter had entered when this was made. It goes on running meanwhile.
    entered: Vec<Pc>,
    region_at: Vec<RegionId>,
    entry: Pc,
}

/// Releasing a lock only fails by leaving for the interpreter, and a debugger only throws there.
pub fn has_exception_edges(instr: &Instr) -> bool {
    instr.can_throw() && !matches!(instr, Instr::MonitorExit { .. } | Instr::MonitorEnter { .. } | Instr::Mark(_))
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
        let mut regions = PrimaryMap::new();
        let mut current = regions.push(region(entry, entry));
        let mut region_at = Vec::with_capacity(starts.len());
        for pc in (0..code.instrs.len() as u32).map(Pc) {
            if starts[pc.index()] {
                current = regions.push(region(pc, pc));
            }
            region_at.push(current);
            regions[current].end = pc.next();
        }
        let targets = code.handlers.iter().map(|handler| handler.target);
        let entered = targets.filter(|&pc| Position { body, pc }.branch_counts().0 != 0).collect();
        let mut flow =
            Flow { entered, analysis: Analysis::new(&code), code, regions, order: Vec::new(), region_at, entry };
        let successors: PrimaryMap<RegionId, _> = flow.regions.keys().map(|region| flow.successors(region)).collect();
        let cfg = Cfg::from_edges(successors.len(), |region| successors[region].iter().copied());
        for &header in &cfg.order {
            if let Some(regions) = cfg.natural_loop(header) {
                flow.mark_loop(header, &regions);
            }
        }
        flow.order = cfg.order;
        flow
    }

    pub fn is_entered(&self, handler: Pc) -> bool {
        self.entered.contains(&handler)
    }

    /// The region that control enters when it goes from `from` to `to`.
    pub fn target(&self, from: Pc, to: Pc) -> RegionId {
        if to == self.entry && from < to { RegionId::ENTRY } else { self.region_at[to.index()] }
    }

    fn successors(&self, region: RegionId) -> SmallVec<[RegionId; 4]> {
        let Region { start, end, .. } = self.regions[region];
        let mut targets = SmallVec::new();
        if region == RegionId::ENTRY {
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

    fn mark_loop(&mut self, header: RegionId, regions: &[RegionId]) {
        let irreducible = regions[0] != header;
        let mut written = vec![irreducible; usize::from(self.code.registers) + 1];
        // The last register carries the exception into a handler.
        written[usize::from(self.code.registers)] = true;
        for &region in regions {
            let Region { start, end, .. } = self.regions[region];
            for (register, _) in self.code.instrs[start.index()..end.index()].iter().filter_map(Instr::result) {
                written[register.index()] = true;
            }
        }
        self.regions[header].written = Some(written);
        self.regions[header].irreducible = irreducible;
    }
}
