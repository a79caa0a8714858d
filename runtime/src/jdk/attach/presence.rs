//! The counters that tell tools what runs here.

use crate::jdk::{home, properties};
use crate::options::{Listening, options};
use crate::tooling::counters::{self, Counter, Counters, Readings, Sharing, TICKS_PER_SECOND, Units, Variability};
use parking_lot::Mutex;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

const SHOWN_PROPERTIES: &str = "java.vm.specification.name java.vm.specification.vendor java.vm.specification.version \
    java.vm.name java.vm.vendor java.vm.version java.vm.info java.home java.class.path java.library.path";
/// A program that ends sooner never pays for a reading.
const READING_PERIOD: Duration = Duration::from_millis(100);

static COUNTERS: LazyLock<Option<Counters>> = LazyLock::new(|| {
    let sharing = if options().attach.hide_counters { Sharing::InMemory } else { Sharing::InFile };
    Counters::new(&description(), sharing).ok()
});

/// None if there was no memory for them. It may wait for the file system.
pub fn counters() -> Option<&'static Counters> {
    COUNTERS.as_ref()
}

pub(super) fn announce() {
    if !options().attach.hide_counters {
        counters();
        counters::remove_stale();
    }
}

/// How often to `refresh`, unless no other process can read the counters.
pub fn reading_period() -> Option<Duration> {
    (!options().attach.hide_counters).then_some(READING_PERIOD)
}

/// Brings the figures for `jstat` up to date. A store to the file may wait for the disk, so no pause makes one.
pub fn refresh() {
    static READINGS: Mutex<Readings> = Mutex::new(Readings::NONE);
    if let Some(counters) = counters() {
        READINGS.lock().take(counters, home::STARTED.elapsed());
    }
}

fn description() -> Vec<Counter> {
    let all = properties::all();
    let property = |key: &str| all.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.to_string_lossy());
    // A digit for each capability, of which the first is attaching.
    let capabilities = format!("{:0<64}", u8::from(options().attach.listening != Listening::Never));
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(home::STARTED.elapsed());
    let mut counters = vec![
        Counter::text("sun.rt.javaCommand", &properties::given("sun.java.command")),
        Counter::text("java.rt.vmArgs", &properties::vm_arguments()),
        Counter::text("java.rt.vmFlags", ""),
        Counter::text("sun.rt.jvmCapabilities", &capabilities),
        Counter::number("sun.rt.createVmBeginTime", Units::None, Variability::Variable, started.as_millis() as i64),
        Counter::number("sun.os.hrt.frequency", Units::Hertz, Variability::Constant, TICKS_PER_SECOND),
    ];
    let shown = |key: &str| Some(Counter::text(&format!("java.property.{key}"), &property(key)?));
    counters.extend(SHOWN_PROPERTIES.split(' ').filter_map(shown));
    counters
}
