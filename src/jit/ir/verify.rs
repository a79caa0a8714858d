//! Checks a graph's invariants, in debug builds and whenever the bug-finding switches are on.

use super::cfg::Cfg;
use super::{End, Graph, Op, Value};

impl Graph {
    /// Every use is dominated by its definition, and every jump passes what its target takes.
    pub fn verify(&self) -> Result<(), String> {
        let cfg = Cfg::new(self);
        let mut home = vec![None; self.nodes.len()];
        for &block in &cfg.order {
            self[block].params.iter().for_each(|param| home[param.index()] = Some(block));
            let check = |home: &[_], value: Value| match home[value.index()] {
                Some(home) if cfg.dominates(home, block) => Ok(()),
                _ if self.is_floating(value) => Ok(()),
                _ => Err(format!("{} is used in b{} where it is not defined", self.name(value), block.0)),
            };
            for &value in &self[block].nodes {
                let node = &self[value];
                node.args
                    .iter()
                    .copied()
                    .chain(self.state_values(node.state))
                    .try_for_each(|used| check(&home, used))?;
                if node.args.iter().any(|&used| matches!(self[used].op, Op::Virtual(_))) {
                    return Err(format!("{} uses a removed allocation", self.name(value)));
                }
                home[value.index()] = Some(block);
            }
            let end = &self[block].end;
            end.args().iter().copied().chain(self.state_values(end.state())).try_for_each(|used| check(&home, used))?;
            let types = |values: &[Value]| values.iter().map(|&value| self[value].ty).collect::<Vec<_>>();
            match end {
                End::Open => return Err(format!("b{} has no end", block.0)),
                End::Jump(target, args) if types(args) != types(&self[*target].params) => {
                    return Err(format!("b{} passes the wrong arguments to b{}", block.0, target.0));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
