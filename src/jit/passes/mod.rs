//! The optimisations that follow building, a file each, and their order.
//!
//! Each takes a graph that verifies, leaves one that does, and says whether it has changed anything.

mod barriers;
mod before_loop;
mod beliefs;
mod coarsen;
mod counter;
mod dead_code;
mod erase;
mod escape;
mod forward;
mod hoist;
mod loops;
pub mod plant;
mod polls;
mod range_checks;
mod select;
mod settle;
mod simple_loop;
mod simplify;
mod strip_mine;
mod traps;
mod unroll;
mod vectorise;

use super::ir::{Checks, Graph};
use super::tuning::Tuning;
use serde::Deserialize;
pub use traps::MOST_TRAPS;

/// An object may hold others, each of which takes one more round to remove.
const ESCAPE_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Pass {
    Simplify,
    DeadCode,
    Select,
    Forward,
    Escape,
    Settle,
    Coarsen,
    Loops,
    StripMine,
    Unroll,
    Polls,
    Traps,
    Barriers,
    Beliefs,
    Erase,
}

/// A graph that does not verify, and after which step.
pub type Fault = String;

pub struct Optimiser<'a> {
    graph: &'a mut Graph,
    tuning: &'a Tuning,
}

impl<'a> Optimiser<'a> {
    pub fn new(graph: &'a mut Graph, tuning: &'a Tuning) -> Optimiser<'a> {
        Optimiser { graph, tuning }
    }

    pub fn run_all(&mut self) -> Result<(), Fault> {
        self.clean_up()?;
        if self.run(Pass::Select)? {
            self.clean_up()?;
        }
        self.remove_allocations()?;
        if self.run(Pass::Forward)? {
            self.clean_up()?;
            self.remove_allocations()?;
        }
        if self.run(Pass::Settle)? {
            self.run(Pass::DeadCode)?;
        }
        self.run(Pass::Coarsen)?;
        if self.run(Pass::Loops)? {
            self.run(Pass::Forward)?;
            self.clean_up()?;
            if self.run(Pass::StripMine)? {
                self.run(Pass::Unroll)?;
                self.run(Pass::DeadCode)?;
            }
        }
        self.run(Pass::Polls)?;
        if self.run(Pass::Traps)? {
            self.run(Pass::DeadCode)?;
        }
        self.run(Pass::Barriers)?;
        if self.graph.checks == Checks::Beliefs {
            self.run(Pass::Beliefs)?;
        }
        Ok(())
    }

    fn remove_allocations(&mut self) -> Result<(), Fault> {
        for _ in 0..ESCAPE_ROUNDS {
            if !self.run(Pass::Escape)? {
                break;
            }
            self.clean_up()?;
        }
        Ok(())
    }

    fn clean_up(&mut self) -> Result<(), Fault> {
        self.run(Pass::Simplify)?;
        self.run(Pass::DeadCode)?;
        Ok(())
    }

    pub fn run(&mut self, pass: Pass) -> Result<bool, Fault> {
        let graph = &mut *self.graph;
        let tuning = self.tuning;
        let changed = match pass {
            Pass::Simplify => simplify::run(graph),
            Pass::DeadCode => dead_code::run(graph),
            Pass::Select => select::run(graph, tuning),
            Pass::Forward => forward::run(graph),
            Pass::Escape => escape::run(graph),
            Pass::Settle => settle::run(graph),
            Pass::Coarsen => coarsen::run(graph),
            Pass::Traps => traps::run(graph),
            Pass::Loops => loops::run(graph, tuning),
            Pass::StripMine => strip_mine::run(graph, tuning),
            Pass::Unroll => unroll::run(graph, tuning),
            Pass::Polls => polls::run(graph),
            Pass::Barriers => barriers::run(graph),
            Pass::Beliefs => beliefs::run(graph),
            Pass::Erase => erase::run(graph),
        };
        self.check().map_err(|fault| format!("after {pass:?}: {fault}"))?;
        Ok(changed)
    }

    /// In the checking modes, verifies the graph.
    pub fn check(&mut self) -> Result<(), Fault> {
        if self.graph.checks != Checks::None {
            self.graph.verify()?;
            self.graph.settle_claims();
        }
        Ok(())
    }
}
