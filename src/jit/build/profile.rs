//! What the builder knows of earlier runs of the code, and the nodes that count for a survey.

use super::builder::{Builder, Built, Trail};
use crate::jit::ir::*;
use crate::jit::vm::surveys::{Context, Site};
use crate::jit::vm::{Body, Class, ExitReason, Method, Receiver};
use rjit_runtime::code::Pc;

/// A survey that has seen a site less often says nothing of it.
const FEWEST_TO_TELL: u32 = 16;
/// What it has not seen in so many runs of a site is taken not to happen.
const FEWEST_TO_TRUST: u32 = 500;

/// The receivers of a call.
pub struct Receivers {
    /// The commonest first.
    pub seen: Vec<Receiver>,
    /// The calls on others.
    pub unnamed: u32,
    /// Whether the code may take it that there are no others.
    pub are_all: bool,
    pub are_surveyed: bool,
}

impl Builder<'_, '_> {
    pub(super) fn root_trail(&self, body: Body) -> Trail {
        Trail { own: Context::default(), earlier: self.vm.survey_of(body).map(|survey| (survey, Context::default())) }
    }

    /// For a method that the present instruction calls.
    pub(super) fn callee_trail(&self, callee: Body) -> Trail {
        let (trail, pc) = (&self.scope().trail, self.scope().pc);
        let below = trail.earlier.clone().map(|(survey, context)| (survey, context.calling(pc, callee)));
        let below = below.filter(|(survey, context)| survey.count(*context, Site::Entry) >= Some(FEWEST_TO_TELL));
        Trail { own: trail.own.calling(pc, callee), earlier: below.or_else(|| self.root_trail(callee).earlier) }
    }

    /// If the code makes a survey, counts that the path comes here, and gives the count.
    pub(super) fn count(&mut self, site: Site) -> Option<Value> {
        let context = self.scope().trail.own;
        let place = self.plan.as_mut()?.place(context, site);
        self.bookkeeping += 1;
        Some(self.append(Op::Count(place), Type::Int, &[]))
    }

    /// For the start of the root.
    pub(super) fn count_entry(&mut self) -> Built {
        let (Some(count), Some(length)) = (self.count(Site::Entry), self.tuning.survey_length) else { return Ok(()) };
        let length = self.graph.int(length as i32);
        self.guard(Condition::new(Test::Below, count, length), ExitReason::Surveyed)
    }

    /// The receiver is not null.
    pub(super) fn count_receiver(&mut self, receiver: Value) {
        let (context, pc) = (self.scope().trail.own, self.scope().pc);
        if let Some(place) = self.plan.as_mut().map(|plan| plan.place(context, Site::Receivers(pc))) {
            let class = self.class_of(receiver);
            self.bookkeeping += 1;
            self.append(Op::CountClass(place), Type::Void, &[class]);
        }
    }

    fn surveyed(&self, site: Site) -> Option<u32> {
        let (survey, context) = self.scope().trail.earlier.as_ref()?;
        survey.count(*context, site)
    }

    /// How often the present instruction has gone to each of these targets, if a survey tells.
    pub(super) fn surveyed_edges(&self, targets: impl Iterator<Item = Pc>) -> Option<Vec<u32>> {
        self.scope().trail.earlier.as_ref()?;
        let counts: Vec<u32> = targets.map(|to| self.surveyed(Site::Edge(self.scope().pc, to)).unwrap_or(0)).collect();
        (total(counts.iter().copied()) >= FEWEST_TO_TELL).then_some(counts)
    }

    /// Whether what a survey has not seen in these runs of a site may become an exit.
    pub(super) fn trusts(&self, counts: impl IntoIterator<Item = u32>) -> bool {
        self.tuning.trusts_surveys && total(counts) >= FEWEST_TO_TRUST
    }

    /// How often the present call runs for each run of its scope.
    pub(super) fn calls_for_each_entry(&self) -> f32 {
        let entries = self.surveyed(Site::Entry).filter(|&entries| entries >= FEWEST_TO_TELL);
        match self.surveyed(Site::Call(self.scope().pc)).zip(entries) {
            Some((calls, entries)) => calls as f32 / entries as f32,
            None => (self.position().call_count() as f32 + 1.0) / self.scope().body.calls().max(1) as f32,
        }
    }

    /// Of the present call. `interface` is a type that each must have.
    pub(super) fn receivers(&self, method: Method, interface: Option<Class>) -> Receivers {
        let (seen, unnamed) = self.vm.seen_receivers(self.position(), method);
        let first = Receivers { are_all: unnamed == 0, seen, unnamed, are_surveyed: false };
        let Some((survey, context)) = &self.scope().trail.earlier else { return first };
        let bound = interface.unwrap_or(Class::object());
        let Some((seen, unnamed)) = self.vm.surveyed_receivers(survey, (*context, self.scope().pc), method, bound)
        else {
            return first;
        };
        let calls = total(seen.iter().map(|receiver| receiver.count).chain([unnamed]));
        let are_all = unnamed == 0 && self.trusts([calls]);
        // The interpreter's receivers spare the code a call, if they are all that there are.
        let has_same = first.seen.iter().all(|known| seen.iter().any(|other| other.class == known.class));
        if calls < FEWEST_TO_TELL || first.are_all && !has_same && !are_all {
            return first;
        }
        Receivers { seen, unnamed, are_all: are_all || first.are_all && unnamed == 0, are_surveyed: true }
    }
}

fn total(counts: impl IntoIterator<Item = u32>) -> u32 {
    counts.into_iter().fold(0, u32::saturating_add)
}
