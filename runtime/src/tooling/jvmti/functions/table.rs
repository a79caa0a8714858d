//! The table that an agent calls through.

use super::{
    breakpoints, classes, events, groups, heap, legacy_heap, locals, members, modules, monitors, orders, raw_monitors,
    stacks, suspension, system, threads,
};
use crate::tooling::jvmti::function::Function;
use std::sync::LazyLock;

const COUNT: usize = 156;

static SUBJECTS: &[&[Function]] = &[
    breakpoints::FUNCTIONS,
    classes::FUNCTIONS,
    events::FUNCTIONS,
    groups::FUNCTIONS,
    heap::FUNCTIONS,
    legacy_heap::FUNCTIONS,
    locals::FUNCTIONS,
    members::FUNCTIONS,
    modules::FUNCTIONS,
    monitors::FUNCTIONS,
    orders::FUNCTIONS,
    raw_monitors::FUNCTIONS,
    stacks::FUNCTIONS,
    suspension::FUNCTIONS,
    system::FUNCTIONS,
    threads::FUNCTIONS,
];

static TABLE: LazyLock<[usize; COUNT]> = LazyLock::new(|| {
    let mut table = [0; COUNT];
    for function in SUBJECTS.iter().copied().flatten() {
        table[function.number - 1] = function.address as usize;
    }
    table
});

/// Its address.
pub fn table() -> usize {
    TABLE.as_ptr() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_but_the_reserved_has_one_function() {
        let missing: Vec<usize> = (1..=COUNT).filter(|number| TABLE[number - 1] == 0).collect();
        assert_eq!(missing, [1, 105, 113, 117, 141]);
        assert_eq!(SUBJECTS.iter().copied().flatten().count(), COUNT - missing.len());
    }
}
