//! When a method that stays hot is surveyed, and then compiled again.

use super::compile::Purpose;
use super::machine_code::{self, Tier};
use super::sampling::{self, HOT};
use super::vm::surveys::{self, Survey};
use parking_lot::Mutex;
use rjit_runtime::model::Body;
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::thread::Thread;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// From the first compilation. A shorter run would not earn back what the second ones cost.
const WARM_UP: Duration = Duration::from_secs(3);
/// Between samples, while threads run. It doubles while none does.
const SHORTEST_REST: Duration = Duration::from_millis(3);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// A survey lasts for this share of the run so far, as a divisor, so that it sees all phases of a program that has them.
const SURVEY_SHARE: u32 = 6;
const LONGEST_SURVEY: Duration = Duration::from_millis(1500);

pub struct SecondTier {
    start: Instant,
    next_sample: Instant,
    rest: Duration,
}

/// The methods that are being surveyed, each with when that ends. Only running threads lock it.
static SURVEYED: Mutex<VecDeque<(Instant, &'static Body)>> = Mutex::new(VecDeque::new());

fn tier_of(body: &Body) -> Option<&'static Tier> {
    Some(&machine_code::private(body.method.compiled().filter(|code| code.body == body)?).tier)
}

/// Makes what the code has counted its method's survey, if it makes one.
pub fn finish_survey(code: &CompiledCode) {
    if let Tier::Surveying(survey) = &machine_code::private(code).tier {
        code.body.notes.lock().survey = Some(Arc::clone(survey) as _);
    }
}

/// Called with the world stopped, before dead classes are freed.
pub fn forget_dead_classes() {
    HOT.lock().retain(|body| body.method.class.owner.is_alive());
    SURVEYED.lock().retain(|(_, body)| body.method.class.owner.is_alive());
    surveys::forget_dead_classes();
}

impl SecondTier {
    pub fn new() -> SecondTier {
        let start = Instant::now();
        SecondTier { start, next_sample: start + WARM_UP / 2, rest: SHORTEST_REST }
    }

    /// Takes a sample if one is due, and gives the time until the next.
    pub fn sample(&mut self, t: &mut Thread) -> Duration {
        if Instant::now() >= self.next_sample {
            let is_busy = sampling::request(t);
            self.rest = if is_busy { SHORTEST_REST } else { LONGEST_REST.min(2 * self.rest) };
            self.next_sample = Instant::now() + self.rest;
        }
        self.next_sample.saturating_duration_since(Instant::now())
    }

    /// A method whose survey has lasted long enough.
    pub fn take_surveyed(&self) -> Option<&'static Body> {
        loop {
            let (_, body) = SURVEYED.lock().pop_front_if(|(end, _)| *end <= Instant::now())?;
            if let Some(code) = body.method.compiled().filter(|_| matches!(tier_of(body), Some(Tier::Surveying(_)))) {
                finish_survey(code);
                return Some(body);
            }
        }
    }

    /// A method whose first code is hot, and what it needs next.
    pub fn take_hot(&self) -> Option<(&'static Body, Purpose)> {
        if self.start.elapsed() < WARM_UP {
            return None;
        }
        loop {
            let body = HOT.lock().pop()?;
            if matches!(tier_of(body), Some(Tier::First)) {
                return Some((body, if Survey::of(body).is_some() { Purpose::Second } else { Purpose::Survey }));
            }
        }
    }

    pub fn survey_has_begun(&self, body: &'static Body) {
        let length = LONGEST_SURVEY.min(self.start.elapsed() / SURVEY_SHARE);
        SURVEYED.lock().push_back((Instant::now() + length, body));
    }
}
