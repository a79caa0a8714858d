//! One compilation: build, optimise, lower, install.

use super::ir::cfg::Cfg;
use super::ir::{Graph, Op};
use super::log::{self, name};
use super::lower::Backend;
use super::machine_code::Tier;
use super::options::Options;
use super::passes::{Fault, Optimiser, Pass, plant};
use super::tuning::Tuning;
use super::vm::Vm;
use super::vm::surveys::{Plan, Survey};
use super::{build, saved};
use rjit_runtime::arch::allocator;
use rjit_runtime::code::Pc;
use rjit_runtime::installed;
use rjit_runtime::model::Body;
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use std::time::Instant;

pub struct Pipeline<'a> {
    options: &'a Options,
    backend: Result<Backend, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    First,
    Survey,
    /// By the survey that the method has.
    Second,
}

/// What to compile.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub body: &'static Body,
    pub osr: Option<Pc>,
    pub purpose: Purpose,
    pub tuning: &'a Tuning,
}

#[derive(PartialEq, Eq)]
pub enum Attempt {
    /// Code was made, though it may have been out of date at once.
    Made,
    /// The method is not worth another attempt.
    Refused,
}

impl Pipeline<'_> {
    pub fn new(options: &Options) -> Pipeline<'_> {
        Pipeline { options, backend: Backend::new(options) }
    }

    pub fn backend(&mut self) -> Option<&mut Backend> {
        self.backend.as_mut().ok()
    }

    /// Cranelift keeps the memory that its largest method needed.
    pub fn renew(&mut self) {
        self.backend = Backend::new(self.options);
        allocator::trim_own_arena();
    }

    pub fn compile(&mut self, t: &mut Thread, job: Job) -> Attempt {
        let Job { body, osr, purpose, .. } = job;
        let method = body.method;
        let start = Instant::now();
        if !self.options.may_compile(method) {
            return Attempt::Refused;
        }
        let made = self.make_code(t, job);
        installed::COMPILE_NANOS.fetch_add(start.elapsed().as_nanos() as u64, std::sync::atomic::Ordering::Relaxed);
        match made {
            // The installation fails if an assumption has, and the method is then compiled again.
            Ok((code, inlining)) => {
                if let Some(code) = installed::install(t, code) {
                    let osr = osr.map(|pc| body.bci(pc));
                    event::emit(|| Event::Compiled {
                        method,
                        osr,
                        cached: false,
                        purpose: match purpose {
                            Purpose::First => None,
                            Purpose::Survey => Some("to survey it"),
                            Purpose::Second => Some("by its survey"),
                        },
                        code_size: code.range.len(),
                        time: start.elapsed(),
                        inlining: &inlining,
                    });
                    if self.options.perf_map {
                        log::add_to_perf_map(code);
                    }
                }
                Attempt::Made
            }
            Err(reason) => {
                rjit_runtime::model::totals::count_refusal(body, osr);
                event::emit(|| Event::NotCompiled { method, reason: &reason });
                Attempt::Refused
            }
        }
    }

    fn make_code(
        &mut self,
        t: &mut Thread,
        Job { body, osr, purpose, tuning }: Job,
    ) -> Result<(CompiledCode, Vec<event::Inlining>), String> {
        let options = self.options;
        let backend = self.backend.as_mut().map_err(|reason| reason.clone())?;
        if options.print.register_code {
            t.natively(|| eprintln!("register code of {}\n{}", name(body.method), body.code()));
        }
        let mut vm = Vm::new(t, options.usable_cache());
        let root = vm.root(body);
        let plan = (purpose == Purpose::Survey).then(Plan::default);
        let (mut graph, plan) =
            build::build(&mut vm, root, osr, tuning, options.checks(), plan).map_err(build::Refusal::text)?;
        let survey = plan.map(Survey::new);
        let (mut dependencies, record) = vm.finish();
        // Only building reads the heap.
        let lowered = t.natively(|| {
            if let Err(fault) = optimise(&mut graph, options, tuning) {
                panic!("in {}, {fault}\n{graph}", name(body.method));
            }
            backend.lower(&graph, &name(body.method), dependencies.regime, survey.as_ref().map_or(0, |it| it.address()))
        })?;
        let tier = match survey {
            Some(survey) => Tier::Surveying(survey),
            None if purpose == Purpose::First && osr.is_none() && has_calls(&graph) => Tier::First,
            None => Tier::Last,
        };
        installed::publish(t, &lowered.code.memory.with_header());
        for class in lowered.named.iter().chain(&lowered.code.tables.classes) {
            dependencies.keep(class);
        }
        if let Some(entry) = options.usable_cache() {
            t.natively(|| saved::save(entry, body, osr, record, &lowered, &tier));
        }
        let inlining = std::mem::take(&mut dependencies.inlining);
        Ok((lowered.code.into_compiled(body, osr, tier, dependencies), inlining))
    }
}

/// Whether a larger budget, or better knowledge of the receivers, could inline more.
fn has_calls(graph: &Graph) -> bool {
    const RARE: f32 = 0.02;
    let mut blocks = Cfg::new(graph).order;
    blocks.retain(|&block| graph[block].frequency > RARE);
    graph.nodes_in(&blocks).any(|value| matches!(graph[value].op, Op::Call(..)))
}

fn optimise(graph: &mut Graph, options: &Options, tuning: &Tuning) -> Result<(), Fault> {
    let method = graph.entry.body.method().in_vm();
    Optimiser::new(graph, tuning).check().map_err(|fault| format!("after building: {fault}"))?;
    if let Some((_, fault)) = options.plant_fault.as_ref().filter(|(victim, _)| *victim == name(method)) {
        plant::plant(graph, *fault);
    }
    Optimiser::new(graph, tuning).run_all()?;
    if options.print.ir {
        eprintln!("IR of {}\n{graph}", name(method));
    }
    Optimiser::new(graph, tuning).run(Pass::Erase)?;
    Ok(())
}
