//! One compilation: build, optimise, lower, install.

use super::lower::Backend;
use super::{Options, build, passes, saved};
use rjit_runtime::classfile::mutf8;
use rjit_runtime::code::Pc;
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::model::{Body, Method, known};
use rjit_runtime::thread::{Thread, installed};
use std::time::Instant;

pub struct Compiler<'a> {
    options: &'a Options,
    backend: Result<Backend, String>,
}

/// As `--compile-only` and the logs name a method.
pub fn name(method: &Method) -> String {
    format!("{}::{}", method.class, mutf8::to_string(method.name()))
}

impl Compiler<'_> {
    pub fn new(options: &Options) -> Compiler<'_> {
        Compiler { options, backend: Backend::new(options) }
    }

    /// Returns whether the method is worth another attempt.
    pub fn compile(&mut self, t: &mut Thread, body: &'static Body, osr: Option<Pc>, prune: bool) -> bool {
        let (method, start) = (body.method, Instant::now());
        let matches = |pattern: &String| {
            pattern.strip_suffix('*').map_or_else(|| *pattern == name(method), |start| name(method).starts_with(start))
        };
        if !self.options.compile_only.is_empty() && !self.options.compile_only.iter().any(matches) {
            return false;
        }
        let made = self.make_code(t, body, osr, prune);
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
                        code_size: code.range.len(),
                        time: start.elapsed(),
                        inlining: &inlining,
                    });
                    self.options.perf_map.then(|| super::log::add_to_perf_map(code));
                }
                true
            }
            Err(reason) => {
                event::emit(|| Event::NotCompiled { method, reason: &reason });
                false
            }
        }
    }

    fn make_code(
        &mut self,
        t: &mut Thread,
        body: &'static Body,
        osr: Option<Pc>,
        prune: bool,
    ) -> Result<(CompiledCode, Vec<event::Inlining>), String> {
        let (options, backend) = (self.options, self.backend.as_mut().map_err(|reason| reason.clone())?);
        if options.print.register_code {
            eprintln!("register code of {}\n{}", name(body.method), body.code());
        }
        let (mut graph, mut dependencies, record) = build::build(t, body, osr, prune, options.cache)?;
        if options.plant_fault.as_ref().is_some_and(|victim| *victim == name(body.method)) {
            passes::plant_fault(&mut graph);
        }
        // Continuations and shared arenas take any frame out of its code.
        let may_be_invalidated = !dependencies.assumptions.is_empty() || known::jdk() >= 21;
        // Only building reads the heap.
        let lowered = t.natively(|| {
            let check = |pass: &str, graph: &super::ir::Graph| {
                if let Some(Err(fault)) = options.checks_itself().then(|| graph.verify()) {
                    panic!("after {pass}, in {}: {fault}\n{graph}", name(body.method));
                }
            };
            check("building", &graph);
            passes::optimise(&mut graph, may_be_invalidated, check);
            if options.print.ir {
                eprintln!("IR of {}\n{graph}", name(body.method));
            }
            backend.lower(&graph, &name(body.method), may_be_invalidated)
        })?;
        options.cache.and_then(|entry| saved::save(entry, body, osr, record, &lowered));
        let code = CompiledCode {
            body,
            osr,
            range: lowered.range,
            safepoints: lowered.safepoints.into(),
            scopes: lowered.scopes.into(),
            reference_slots: lowered.reference_slots.into(),
            constants: std::mem::take(&mut dependencies.constants).into(),
            classes: std::mem::take(&mut dependencies.classes).into(),
            assumptions: std::mem::take(&mut dependencies.assumptions).into(),
            private: Box::new(lowered.tables),
            retired: false.into(),
            invalidated: false.into(),
            on_stack: false.into(),
        };
        Ok((code, std::mem::take(&mut dependencies.inlining)))
    }
}
