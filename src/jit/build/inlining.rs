//! Whether a call is inlined, and building its callee in place.

use super::builder::{Builder, Returned, Stop};
use super::facts::FactKey;
use super::flow::Flow;
use super::intrinsics::Expansion;
use super::refusal::{NotInlined, check_compilable};
use crate::jit::ir::*;
use crate::jit::tuning::Tuning;
use crate::jit::vm::surveys::Site;
use crate::jit::vm::{Body, Class, Method};
use rjit_runtime::code::Pc;
use rjit_runtime::library::Intrinsic;
use std::rc::Rc;

/// Nodes beyond the budget, and scopes, past which nothing is inlined.
const MOST_EXTRA_NODES: usize = 4200;
const MOST_SCOPES: usize = 96;
/// A callee in a loop counts as running at most this often.
const HEAVIEST: f32 = 4.0;
/// Runs of a call for each run of the root, below which it is rare, and from which it is hot.
const RARE: f32 = 0.01;
const HOT: f32 = 0.2;

impl Builder<'_, '_> {
    /// Runs exactly `method`, which takes this `share` of the site's calls.
    pub(super) fn call(&mut self, method: Method, arguments: &[Value], share: f32) -> Returned {
        if let Expansion::Done(result) = self.intrinsic(method, arguments)? {
            return Ok(result);
        }
        if method.is_blackhole()
            && let Some(body) = self.vm.body(method)
        {
            // The code relies on its staying empty.
            self.vm.enter(body, self.scopes.len());
            for &argument in arguments {
                self.effect(Op::Consume, Type::Void, &[argument]);
            }
            return Ok(None);
        }
        let weight = (self.scope().weight * share * self.calls_for_each_entry()).min(HEAVIEST);
        let choice = self.choose(method, weight);
        self.vm.log_inlining(method, self.scopes.len() - 1, choice.as_ref().err().map(|reason| reason.text()));
        let result = match choice {
            Ok((body, flow)) => self.inline(body, flow, arguments, weight)?,
            Err(_) => self.call_out(method, arguments)?,
        };
        if let Some(wrapper) = result {
            self.note_boxing(method, arguments, wrapper);
        }
        Ok(result)
    }

    /// `valueOf` gives a wrapper of its argument, whether from its cache or new, so unboxing that needs no load.
    fn note_boxing(&mut self, method: Method, arguments: &[Value], wrapper: Value) {
        if method.intrinsic() == Some(Intrinsic::ValueOf)
            && let &[number] = arguments
            && self.vm.is_unaltered(method)
        {
            self.vouch(wrapper, Stamp::object(Bound::Exact(method.holder())));
            self.facts.note(self.path.block, FactKey::Unboxed(wrapper), number);
        }
    }

    /// The code to inline, or why the call stays one.
    fn choose(&mut self, method: Method, weight: f32) -> Result<(Body, Rc<Flow>), NotInlined> {
        let body =
            self.vm.body(method).ok_or(if method.is_native() { NotInlined::Native } else { NotInlined::NeverRun })?;
        let (largest, reason) = self.largest_callee(body, weight);
        if body.size() > largest {
            return Err(reason);
        }
        let flow = self.flows.get(&body).cloned().unwrap_or_else(|| self.new_flow(body, Pc(0)));
        self.flows.insert(body, flow.clone());
        check_compilable(body, &flow).map_err(NotInlined::Uncompilable)?;
        Ok((body, flow))
    }

    /// The most instructions that this callee may have here, and why.
    fn largest_callee(&self, body: Body, weight: f32) -> (usize, NotInlined) {
        let Tuning { trivial_callee: trivial, small_callee: small, inlining_budget: budget, inlining_depth, .. } =
            *self.tuning;
        let method = body.method();
        let nodes = self.graph.nodes.len() - self.bookkeeping;
        let repeats = self.scopes.iter().filter(|scope| scope.body == body).count();
        let depth = self.scopes.iter().filter(|scope| !scope.body.method().forces_inlining()).count();
        let makes_exception = method.is_constructor() && method.holder().is_subtype_of(Class::throwable());
        if method.forbids_inlining() {
            (0, NotInlined::Forbidden)
        } else if nodes > budget + MOST_EXTRA_NODES || self.scopes.len() > MOST_SCOPES {
            (0, NotInlined::CallerAtLimit)
        } else if method.forces_inlining() && (repeats <= 1 || method.is_lambda_form()) {
            (usize::MAX, NotInlined::TooLarge)
        } else if repeats == 2 && nodes < budget / 8 {
            (small, NotInlined::Recursive)
        } else if repeats > 1 {
            (0, NotInlined::Recursive)
        } else if makes_exception {
            (0, NotInlined::MakesException)
        } else if depth > 2 * inlining_depth {
            (0, NotInlined::TooDeep)
        } else if depth > inlining_depth {
            (trivial, NotInlined::TooDeep)
        } else if nodes > budget {
            (trivial, NotInlined::BudgetSpent)
        } else if weight < RARE {
            (trivial, NotInlined::RarelyCalled)
        } else if method.compiled_size() > self.tuning.large_code {
            (small, NotInlined::LargeCode)
        } else if weight < HOT {
            (small, NotInlined::NotHot)
        } else {
            (self.tuning.large_callee, NotInlined::TooLarge)
        }
    }

    fn inline(&mut self, body: Body, flow: Rc<Flow>, arguments: &[Value], weight: f32) -> Returned {
        let (caller, frequency) = (self.state_during(self.scopes.len() - 1), self.frequency());
        let mut registers = vec![None; body.registers() + 1];
        for (register, &argument) in registers.iter_mut().zip(arguments) {
            *register = Some(argument);
        }
        self.guess_array_classes(body.method(), arguments);
        self.scope_mut().suspended = std::mem::replace(&mut self.path.registers, registers);
        self.push_scope(body, flow, Some(caller), weight, self.callee_trail(body));
        self.count(Site::Entry);
        self.run_scope()?;
        let returns = self.scopes.pop().map(|scope| scope.returns).unwrap_or_default();
        if returns.is_empty() {
            return Err(Stop::Ended);
        }
        self.merge(returns, |_| true);
        // Loops in the callee end, whatever their estimates add up to.
        self.graph[self.path.block].frequency = frequency;
        let result = self.path.registers[0];
        self.path.registers = std::mem::take(&mut self.scope_mut().suspended);
        Ok(result)
    }

    /// Arguments that a method handle passes have lost their types on the way.
    fn guess_array_classes(&mut self, method: Method, arguments: &[Value]) {
        let declared = arguments.iter().skip(usize::from(!method.is_static())).zip(method.parameters());
        for (&argument, descriptor) in declared.filter(|(_, descriptor)| descriptor.starts_with(b"[")) {
            if self.likely_class(argument).is_none()
                && let Some(class) = self.vm.likely_class(method.holder(), descriptor)
            {
                self.facts.likely.insert(argument, class);
            }
        }
    }
}
