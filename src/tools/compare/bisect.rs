//! Narrows a difference between the modes to the methods whose compilation brings it about.

use std::io;

/// The fewest of `methods` that `fails` needs, by halving. With all of them it is known to fail.
pub fn bisect(
    mut methods: Vec<String>,
    mut fails: impl FnMut(&[String]) -> io::Result<bool>,
) -> io::Result<Vec<String>> {
    let mut needed = Vec::new();
    // Each round finds the shortest start of the list that fails, whose last method is therefore needed.
    while !methods.is_empty() {
        let is_enough = !needed.is_empty() && fails(&needed)?;
        if is_enough || needed.len() == MOST_CULPRITS {
            break;
        }
        let mut passes = 0;
        let mut failing = methods.len();
        while failing - passes > 1 {
            let middle = passes.midpoint(failing);
            if fails(&[&needed, &methods[..middle]].concat())? {
                failing = middle;
            } else {
                passes = middle;
            }
        }
        methods.truncate(failing);
        needed.extend(methods.pop());
    }
    Ok(if !needed.is_empty() && fails(&needed)? { needed } else { Vec::new() })
}

/// A difference that seems to need more depends on timing.
const MOST_CULPRITS: usize = 4;

#[test]
fn a_fault_that_takes_two_methods_is_found() {
    let methods = (0..50).map(|index| index.to_string()).collect();
    let fails = |some: &[String]| Ok(["7", "31"].iter().all(|wanted| some.iter().any(|method| method == wanted)));
    assert_eq!(bisect(methods, fails).unwrap(), ["31", "7"]);
}
