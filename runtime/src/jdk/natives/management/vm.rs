//! What the beans ask about the VM as a whole.

use crate::heap::strings;
use crate::installed::COMPILE_NANOS;
use crate::jdk::home;
use crate::jdk::natives::binding::{Native, native};
use crate::jdk::natives::system;
use crate::library::{KnownStatic, jdk, vm_management};
use crate::model::totals;
use crate::options::options;
use crate::services::java_threads::{self, PEAK, STARTED};
use crate::thread::ThreadState;
use crate::tooling::verbose::Verbose;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

static SUPPORTED: [&KnownStatic<bool>; 10] = [
    &vm_management::THREAD_CONTENTION_MONITORING_SUPPORT,
    &vm_management::GC_NOTIFICATION_SUPPORT,
    &vm_management::REMOTE_DIAGNOSTIC_COMMANDS_SUPPORT,
    &vm_management::COMPILATION_TIME_SUPPORT,
    &vm_management::CURRENT_THREAD_CPU_TIME_SUPPORT,
    &vm_management::OTHER_THREAD_CPU_TIME_SUPPORT,
    &vm_management::BOOT_CLASS_PATH_SUPPORT,
    &vm_management::OBJECT_MONITOR_USAGE_SUPPORT,
    &vm_management::SYNCHRONIZER_USAGE_SUPPORT,
    &vm_management::THREAD_ALLOCATED_MEMORY_SUPPORT,
];

pub static NATIVES: &[Native] = &[
    native!(vm_management::GET_VERSION, |t| strings::from_rust(t, jdk().management_version)?),
    native!(vm_management::GET_VERBOSE_CLASS, |_| Verbose::Classes.is_on()),
    native!(vm_management::GET_VERBOSE_GC, |_| Verbose::Collections.is_on()),
    native!(class_loading_bean::SET_VERBOSE_CLASS, |_, is_on: bool| Verbose::Classes.set(is_on)),
    native!(vm_management::GET_TOTAL_CLASS_COUNT, |_| totals::LOADED.count.get() as i64),
    native!(vm_management::GET_UNLOADED_CLASS_COUNT, |_| totals::UNLOADED.count.get() as i64),
    native!(vm_management::GET_PROCESS_ID, |_| std::process::id() as i32),
    native!(vm_management::GET_STARTUP_TIME, |_| {
        system::since_epoch().saturating_sub(home::STARTED.elapsed()).as_millis() as i64
    }),
    native!(vm_management::GET_UPTIME, |_| home::STARTED.elapsed().as_millis() as i64),
    native!(vm_management::GET_AVAILABLE_PROCESSORS, |_| options().processors as i32),
    native!(vm_management::GET_TOTAL_COMPILE_TIME, |_| {
        Duration::from_nanos(COMPILE_NANOS.load(Relaxed)).as_millis() as i64
    }),
    native!(vm_management::GET_TOTAL_THREAD_COUNT, |_| STARTED.load(Relaxed) as i64),
    native!(vm_management::GET_LIVE_THREAD_COUNT, |t| java_threads::all(t).len() as i32),
    native!(vm_management::GET_PEAK_THREAD_COUNT, |_| PEAK.load(Relaxed) as i32),
    native!(vm_management::GET_DAEMON_THREAD_COUNT, |t| {
        java_threads::all(t)
            .iter()
            .filter_map(|&thread| ThreadState::of(t.obj(thread)))
            .filter(|thread| thread.daemon.load(Relaxed))
            .count() as i32
    }),
    native!(vm_management::INIT_OPTIONAL_SUPPORT_FIELDS, |(t, method)| {
        for feature in SUPPORTED.iter().filter(|feature| feature.exists()) {
            t.mirror_obj(method.class).set_static(feature, true);
        }
    }),
];
