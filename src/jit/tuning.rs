//! The numbers that steer the compiler. No result may depend on them, which `--vary-compiler` tests by drawing them.

use fastrand::Rng;
use rjit_runtime::code::Pc;
use rjit_runtime::model::Body;
use rjit_runtime::thread::LOOP_STEP;
use std::hash::BuildHasher;

/// The heat at which a method is usually compiled.
pub const HOT: u32 = 1000;
/// The iterations after which a running loop usually is.
const HOT_LOOP: u32 = 20_000;

/// For one compilation.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Whether branches that were never taken become exits.
    pub prunes: bool,
    /// Whether the same goes for what only a survey has never seen.
    pub trusts_surveys: bool,
    /// Code that surveys leaves after so many calls. Without this, the policy ends the survey.
    pub survey_length: Option<u32>,
    /// Whether null checks may be left to the access.
    pub traps: bool,
    /// Sizes of callees, in instructions: inlined anywhere, at a site that runs, and at a hot one.
    pub trivial_callee: usize,
    pub small_callee: usize,
    pub large_callee: usize,
    /// Nodes in the graph, past which only trivial and forced callees are inlined.
    pub inlining_budget: usize,
    pub inlining_depth: usize,
    /// Bytes of machine code, past which a compiled callee is called instead.
    pub large_code: usize,
    /// A block that runs in a smaller share of a loop's iterations keeps its work.
    pub frequent: f32,
    /// Below this share for either arm, a branch predicts well enough.
    pub unpredictable: f32,
    /// The nodes that the copies of a loop's body may have in all.
    pub unrolling_budget: usize,
    pub most_copies: usize,
    /// A loop whose profile shows fewer iterations is not worth cutting into strips, or unrolling.
    pub fewest_stripped: f32,
    pub fewest_unrolled: f32,
    pub longest_strip: u32,
}

impl Tuning {
    pub const USUAL: Tuning = Tuning {
        prunes: true,
        trusts_surveys: false,
        survey_length: None,
        traps: true,
        trivial_callee: 8,
        small_callee: 24,
        large_callee: 150,
        inlining_budget: 1800,
        inlining_depth: 12,
        large_code: 5000,
        frequent: 0.25,
        unpredictable: 0.2,
        unrolling_budget: 72,
        most_copies: 4,
        fewest_stripped: 10.0,
        fewest_unrolled: 10.0,
        longest_strip: u32::MAX,
    };

    /// For a method that has stayed hot.
    pub const SECOND: Tuning = Tuning {
        trusts_surveys: true,
        small_callee: 35,
        large_callee: 250,
        inlining_budget: 3200,
        inlining_depth: 15,
        large_code: 9000,
        ..Tuning::USUAL
    };

    /// Each attempt at a method gets other numbers.
    pub fn draw(seed: u64, body: &Body, attempt: u32) -> Tuning {
        let rng = &mut generator(seed, body, Purpose::Compilation(attempt));
        Tuning {
            prunes: rng.u8(..5) != 0,
            trusts_surveys: rng.bool(),
            survey_length: pick(rng, [None, None, Some(40), Some(300)]),
            traps: rng.u8(..4) != 0,
            trivial_callee: pick(rng, [0, 8, 8, 20]),
            small_callee: pick(rng, [0, 12, 24, 80]),
            large_callee: pick(rng, [20, 60, 150, 400]),
            inlining_budget: pick(rng, [200, 800, 1800, 3000]),
            inlining_depth: pick(rng, [1, 4, 12, 20]),
            large_code: pick(rng, [0, 5000, 5000, usize::MAX]),
            frequent: pick(rng, [0.0, 0.0, 0.25, 0.9]),
            unpredictable: pick(rng, [0.0, 0.0, 0.2, 0.45]),
            unrolling_budget: pick(rng, [0, 72, 150, 300]),
            most_copies: rng.usize(2..=8),
            fewest_stripped: pick(rng, [0.0, 0.0, 0.0, 10.0]),
            fewest_unrolled: pick(rng, [0.0, 0.0, 0.0, 10.0]),
            longest_strip: pick(rng, [1, 7, 40, u32::MAX]),
        }
    }
}

/// The heat at which a method is compiled.
pub fn hot(seed: Option<u64>, body: &Body) -> u32 {
    seed.map_or(HOT, |seed| pick(&mut generator(seed, body, Purpose::Threshold), [64, 128, 300, 600, 1000, 2000]))
}

/// The steps of loop iterations in a method after which it is compiled for entry at this header.
pub fn hot_loop(seed: Option<u64>, body: &Body, header: Pc) -> u32 {
    match seed {
        None => HOT_LOOP / LOOP_STEP,
        Some(seed) => pick(&mut generator(seed, body, Purpose::Loop(header)), [2, 3, 7, 19, 53, 101]),
    }
}

#[derive(Hash)]
enum Purpose {
    Threshold,
    Loop(Pc),
    Compilation(u32),
}

/// The draws depend on names alone, so that a seed repeats them however threads are scheduled.
fn generator(seed: u64, body: &Body, purpose: Purpose) -> Rng {
    let method = body.method;
    Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((seed, method.class.declared_name(), method.hash, purpose)))
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}
