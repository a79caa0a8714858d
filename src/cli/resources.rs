//! Works out the heap, the stacks and the processors from the options and the machine.

use std::cell::LazyCell;

use rjit_runtime::arch::control_group::ControlGroups;
use rjit_runtime::arch::limits;
use rjit_runtime::model::layout::{REFERENCE_SHIFTS, largest_heap};
use rjit_runtime::options::Options;

use super::definition::Resources;
use super::messages::vm_not_created;

pub const MAX_RAM_PERCENTAGE: f64 = 25.0;
pub const MIN_RAM_PERCENTAGE: f64 = 50.0;
const MB: usize = 1 << 20;
const SMALLEST_HEAP: usize = 2 * MB;
/// A machine whose `MinRAMPercentage` gives less is small. No other gets a default heap under this.
const MODEST_HEAP: usize = 125 * MB;
/// Within the reach of 32-bit references.
const LARGEST_DEFAULT_HEAP: usize = 30 << 30;
pub const DEFAULT_STACK: usize = if cfg!(target_arch = "aarch64") { 2 * MB } else { MB };
const SMALLEST_STACK: usize = 136 << 10;
const LARGEST_STACK: usize = 1 << 30;

/// `largest_default` limits a heap whose size is worked out from the memory.
pub fn apply(resources: &Resources, largest_default: Option<usize>, options: &mut Options) -> Result<(), String> {
    options.ignore_control_groups = resources.container_limits == Some(false);
    let groups = LazyCell::new(|| (resources.container_limits != Some(false)).then(ControlGroups::of_this_process));
    let memory_limit = || groups.as_ref().and_then(ControlGroups::memory_limit);
    let memory = || resources.max_ram.unwrap_or_else(|| machine_memory(memory_limit()));
    // Under `ulimit -v`, half is left for threads and libraries.
    let largest_default = largest_default.into_iter().chain(limits::address_space().map(|limit| limit / 2)).min();
    (options.initial_heap, options.max_heap) = heap_sizes(resources, largest_default, memory)?;
    options.reference_shift = reference_shift(options.max_heap, || machine_memory(None))?;
    options.stack_size = match resources.stack_size {
        None | Some(0) => DEFAULT_STACK,
        Some(size @ SMALLEST_STACK..=LARGEST_STACK) => size,
        Some(size) => {
            let least = SMALLEST_STACK >> 10;
            let most = LARGEST_STACK >> 30;
            return Err(vm_not_created(&format!(
                "Invalid thread stack size: {size} bytes. Specify {least}k to {most}g"
            )));
        }
    };
    options.processors = match resources.processors {
        Some(count @ 1..) => count as usize,
        _ => groups.as_ref().and_then(ControlGroups::processor_limit).unwrap_or(usize::MAX).min(allowed_processors()),
    };
    options.on_out_of_memory.exit = resources.exit_on_out_of_memory.unwrap_or(false);
    options.disable_explicit_gc = resources.disable_explicit_gc.unwrap_or(false);
    if let Some(size) = resources.max_direct_memory {
        options.properties.push(("sun.nio.MaxDirectMemorySize".into(), size.min(i64::MAX as usize).to_string().into()));
    }
    Ok(())
}

/// The initial and the largest heap.
fn heap_sizes(
    resources: &Resources,
    largest_default: Option<usize>,
    memory: impl Fn() -> usize,
) -> Result<(usize, usize), String> {
    let share = |memory: usize, percent: f64| (memory as f64 * percent / 100.0) as usize;
    let asked_initial = resources.initial_heap.unwrap_or(0);
    let max = resources.max_heap.unwrap_or_else(|| {
        let memory = memory();
        let default = match share(memory, resources.min_ram_percentage.unwrap_or(MIN_RAM_PERCENTAGE)) {
            small @ ..MODEST_HEAP => small.max(SMALLEST_HEAP),
            _ => share(memory, resources.max_ram_percentage.unwrap_or(MAX_RAM_PERCENTAGE))
                .clamp(MODEST_HEAP, LARGEST_DEFAULT_HEAP),
        };
        let default = largest_default.map_or(default, |largest| default.min(largest));
        default.next_multiple_of(2 * MB).max(asked_initial)
    });
    let refuse = |why: &str| Err(format!("Error occurred during initialization of VM\n{why}"));
    if max < SMALLEST_HEAP {
        return refuse("Too small maximum heap");
    }
    if asked_initial > max {
        return refuse("Initial heap size set to a larger value than the maximum heap size");
    }
    let by_share = || resources.initial_ram_percentage.map(|percent| share(memory(), percent).min(max));
    Ok((resources.initial_heap.or_else(by_share).unwrap_or(0), max))
}

/// The smallest that reaches the heap. Each step doubles the objects' alignment, so the last and dearest steps are taken
/// only for memory that the machine has.
fn reference_shift(max_heap: usize, memory: impl Fn() -> usize) -> Result<u32, String> {
    const CHEAP: u32 = 5;
    let reaching = |size: usize| REFERENCE_SHIFTS.into_iter().find(|&shift| size <= largest_heap(shift));
    match reaching(max_heap) {
        Some(shift @ ..=CHEAP) => Ok(shift),
        Some(shift) => Ok(reaching(memory()).unwrap_or(shift).clamp(CHEAP, shift)),
        None => {
            let most = largest_heap(*REFERENCE_SHIFTS.end()) >> 30;
            Err(vm_not_created(&format!("Invalid maximum heap size: {max_heap} bytes. Specify at most {most}g")))
        }
    }
}

fn machine_memory(limit: Option<usize>) -> usize {
    let physical = system_value(libc::_SC_PHYS_PAGES) * system_value(libc::_SC_PAGESIZE);
    limit.unwrap_or(physical).min(physical)
}

/// Those that the process may run on, which is also how a control group's set of processors shows.
fn allowed_processors() -> usize {
    // SAFETY: a set may be all zeroes, and the kernel writes no more than its size.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        match libc::sched_getaffinity(0, size_of_val(&set), &mut set) {
            0 => libc::CPU_COUNT(&set) as usize,
            _ => system_value(libc::_SC_NPROCESSORS_ONLN).max(1),
        }
    }
}

fn system_value(name: libc::c_int) -> usize {
    // SAFETY: `sysconf` takes any number and touches no memory of ours.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_heap_follows_the_memory() {
        let max =
            |resources: Resources, megabytes: usize| heap_sizes(&resources, None, || megabytes * MB).unwrap().1 / MB;
        assert_eq!(max(Resources::default(), 8192), 2048);
        assert_eq!(max(Resources::default(), 300), 126);
        assert_eq!(max(Resources::default(), 100), 50);
        assert_eq!(max(Resources::default(), 1 << 20), 30 << 10);
        assert_eq!(max(Resources { max_ram_percentage: Some(75.0), ..Default::default() }, 1024), 768);
        assert_eq!(max(Resources { initial_heap: Some(512 * MB), ..Default::default() }, 1024), 512);
    }

    #[test]
    fn references_reach_the_heap_or_all_of_the_memory() {
        let shift = |heap: usize, memory: usize| reference_shift(heap << 30, || memory << 30);
        assert_eq!([30, 31, 62, 100].map(|heap| shift(heap, 16)), [3, 4, 4, 5].map(Ok));
        assert_eq!([16, 200, 4000].map(|memory| shift(1024, memory)), [5, 6, 9].map(Ok));
        assert!(shift(2048, 16).unwrap_err().contains("at most 2046g"));
    }

    #[test]
    fn contradictory_heaps_are_refused() {
        let sizes = |initial_heap, max| {
            heap_sizes(&Resources { initial_heap, max_heap: Some(max), ..Default::default() }, None, || 0)
        };
        assert!(sizes(None, 1024).unwrap_err().ends_with("Too small maximum heap"));
        assert!(sizes(Some(256 * MB), 64 * MB).unwrap_err().contains("larger value than the maximum"));
    }
}
