//! The walk over a graph's blocks.

use super::invariants;
use super::liveness::Liveness;
use super::lowering::{Emitted, Lowering, Regions, Settings, java_signature, machine_type, passed_type};
use crate::jit::exits::{Area, Draft, ExitMode};
use crate::jit::ir::cfg::Cfg;
use crate::jit::ir::*;
use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, StackSlotData, StackSlotKind};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use rjit_runtime::model::Regime;
use rjit_runtime::thread::offsets;
use rustc_hash::FxHashMap;

/// An arm that runs less often than this, next to the other, goes out of line.
const COLD: f32 = 0.03;

pub fn emit(
    graph: &Graph,
    function: &mut clif::Function,
    scratch: &mut FunctionBuilderContext,
    settings: Settings,
) -> Emitted {
    let cfg = Cfg::new(graph);
    let mut liveness = Liveness::new(graph, &cfg);
    if settings.regime.contains(Regime::DEBUGGING) {
        liveness.copy_shown_numbers(graph, &cfg);
    }
    let arguments = graph[ENTRY].params.iter().map(|&param| passed_type(graph[param].ty));
    function.signature = java_signature(settings.isa, arguments, graph.entry.body.method().result().into());
    let mut region = |user_id: u32, description: &'static str| {
        let region =
            function.dfg.alias_regions.insert(clif::AliasRegionData { user_id, description: description.into() });
        MemFlagsData::new().with_notrap().with_alias_region(Some(region))
    };
    let regions = Regions {
        heap: region(0, "heap"),
        thread: region(1, "thread"),
        cards: region(2, "cards"),
        metadata: region(3, "metadata"),
    };
    let areas = [liveness.frame_words, 0]
        .map(|words| function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, words * 8, 3)));
    let own_stores = super::beliefs::table_of_stores(graph, &cfg, function);
    let mut lowering = Lowering {
        b: FunctionBuilder::new(function, scratch),
        graph,
        settings,
        liveness,
        regions,
        out: Emitted {
            areas,
            calls: Vec::new(),
            traps: Vec::new(),
            symbols: Vec::new(),
            inline_caches: 0,
            scopes: Vec::new(),
            tables: Draft::default(),
            named: Vec::new(),
        },
        scratch_words: 0,
        exits: Vec::new(),
        scopes: FxHashMap::default(),
        signatures: FxHashMap::default(),
        propagate: None,
        status: None,
        own_stores,
        in_cold_block: false,
        checking: None,
        values: graph.by_value(None),
        variables: FxHashMap::default(),
    };
    lowering.blocks(&cfg);
    lowering.fill_exits();
    let Lowering { mut b, out, scratch_words, .. } = lowering;
    b.seal_all_blocks();
    b.func.sized_stack_slots[areas[Area::Scratch as usize]].size = scratch_words * 8;
    b.finalize(settings.isa.frontend_config());
    out
}

impl Lowering<'_> {
    fn blocks(&mut self, cfg: &Cfg) {
        let graph = self.graph;
        let blocks: FxHashMap<Block, clif::Block> =
            cfg.order.iter().map(|&block| (block, self.b.create_block())).collect();
        self.b.append_block_params_for_function_params(blocks[&ENTRY]);
        for &block in &cfg.order[1..] {
            for &param in &graph[block].params {
                self.b.append_block_param(blocks[&block], machine_type(graph[param].ty));
            }
        }
        let mut cold = graph.by_block(false);
        let invariants = invariants::find(graph, cfg);
        for &block in &cfg.order {
            let data = &graph[block];
            let predecessors = &cfg.predecessors[block];
            let earlier = || predecessors.iter().filter(|&&from| cfg.position(from) < cfg.position(block));
            // The way out of a loop is rare next to its body, but not next to the method.
            let is_rare = |from: &Block| cold[*from] || data.frequency < COLD * graph[*from].frequency.min(1.0);
            cold[block] =
                block != ENTRY && (earlier().all(is_rare) || data.end.state().is_some() && data.nodes.is_empty());
            self.in_cold_block = cold[block];
            self.b.switch_to_block(blocks[&block]);
            if self.in_cold_block {
                self.b.set_cold_block(blocks[&block]);
            }
            if earlier().count() == predecessors.len() {
                self.b.seal_block(blocks[&block]);
            }
            let received = self.b.block_params(blocks[&block])[usize::from(block == ENTRY)..].to_vec();
            for (&param, value) in data.params.iter().zip(received) {
                let is_as_bits = block == ENTRY && !graph[param].ty.is_float();
                let value = if is_as_bits { self.decode(value, graph[param].ty) } else { value };
                self.define(param, value);
            }
            for (next, &value) in (1..).zip(&data.nodes) {
                let result = self.node_or_trap(value, &data.nodes[next..]);
                if let Some(result) = result
                    && graph[value].ty != Type::Void
                {
                    self.define(value, result);
                }
            }
            if let Some(values) = invariants.get(&block) {
                self.compute_now(values);
            }
            self.end(&data.end, &blocks);
        }
    }

    fn end(&mut self, end: &End, blocks: &FxHashMap<Block, clif::Block>) {
        match *end {
            End::Jump(target, ref args) => {
                let args: Vec<clif::BlockArg> = args.iter().map(|&arg| self.value(arg).into()).collect();
                self.b.ins().jump(blocks[&target], &args);
            }
            End::Branch(condition, [then, otherwise]) => {
                let likely_first = self.graph[then].frequency >= self.graph[otherwise].frequency;
                let (condition, first, second) =
                    if likely_first { (condition, then, otherwise) } else { (!condition, otherwise, then) };
                let holds = self.condition(condition);
                self.branch(holds, blocks[&first], blocks[&second], &[]);
            }
            End::Switch { key, ref cases, default } => {
                let key = self.value(key);
                let mut switch = Switch::new();
                for (case, target) in cases {
                    switch.set_entry((*case as u32).into(), blocks[target]);
                }
                switch.emit(&mut self.b, key, blocks[&default]);
            }
            End::Return(result) => {
                let float = result.filter(|&it| self.graph[it].ty.is_float()).map(|result| self.value(result));
                let bits = result.map(|result| self.bits(result)).unwrap_or_else(|| self.word(0));
                let status = self.word(0);
                self.return_outcome(bits, status, float);
            }
            End::Throw(exception) => {
                let exception = self.value(exception);
                self.set_thread_field(offsets::EXCEPTION, exception);
                self.return_exception();
            }
            End::Exit { state, speculation, exception } => {
                let mode = if exception.is_some() { ExitMode::Throw } else { ExitMode::Execute };
                let exception = exception.map(|value| self.value(value));
                let operands =
                    [self.speculation(Some(speculation)), exception.unwrap_or_else(|| self.word(0)), self.word(0)];
                self.exit_now(state, mode, operands);
            }
            End::Open => unreachable!("the verifier refuses an open block"),
        }
    }
}
