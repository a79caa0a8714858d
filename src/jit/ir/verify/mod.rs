//! Checks that a graph keeps the rules of the IR. The checking modes run it after building and after every pass.

mod claims;
mod contracts;
mod safepoints;
mod structure;

use super::cfg::Cfg;
use super::graph::{Graph, Stage};

impl Graph {
    pub fn verify(&self) -> Result<(), String> {
        let cfg = Cfg::new(self);
        structure::check(self, &cfg)?;
        if self.stage != Stage::Erased {
            contracts::check(self, &cfg)?;
            claims::check(self, &cfg)?;
            safepoints::check_polls(self, &cfg)?;
        }
        if self.stage != Stage::Optimising {
            safepoints::check_barriers(self, &cfg)?;
        }
        Ok(())
    }
}
