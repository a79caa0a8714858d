//! What happens when code that was compiled under `--check-beliefs` finds a belief false.

use super::deoptimise;
use super::ir::{Belief, Bound, Slot, Test};
use super::log::name;
use rjit_runtime::arch::Outcome;
use rjit_runtime::arch::temporary;
use rjit_runtime::services::exit;
use rjit_runtime::thread::helper::{Helper, Operands};
use rjit_runtime::thread::{Result, Thread};

/// `EX_SOFTWARE`.
const STATUS: i32 = 70;

/// Takes the belief's number, and its first and last operand.
pub static BROKEN_BELIEF: Helper = Helper { name: "BROKEN_BELIEF", function: stop };

/// The frame has no map here, so nothing may walk the stack, collect or run Java.
fn stop(t: &mut Thread, operands: Operands) -> Result<Outcome> {
    let (code, tables) = deoptimise::caller(operands);
    let (position, belief) = tables.beliefs[operands.int(0) as usize];
    eprintln!("rjit: broken belief in {position}: {}", describe(t, belief, operands));
    eprintln!(
        "It is in the code of {}. This is a fault in rjit, unless the program misuses Unsafe or JNI.",
        name(code.body.method)
    );
    exit::announce_exit(STATUS);
    temporary::remove_all();
    // SAFETY: no memory is involved.
    unsafe { libc::_exit(STATUS) }
}

fn describe(t: &Thread, belief: Belief, operands: Operands) -> String {
    // SAFETY: it is only used on the operands of beliefs about references, and no safepoint passes.
    let object = |operand: usize| t.get(unsafe { operands.reference(t, operand) });
    let class = |operand: usize| object(operand).map_or("null".into(), |object| object.class().to_string());
    let first = operands.int(1);
    let last = operands.int(2);
    match belief {
        Belief::Within(Bound::Subtype(of)) => {
            format!("class: the value is an instance of {of}, but it is a {}", class(1))
        }
        Belief::Within(Bound::Exact(of)) => format!("exactness: the value's class is {of}, but it is {}", class(1)),
        Belief::Within(Bound::Array) => format!("class: the value is an array, but it is a {}", class(1)),
        Belief::Within(Bound::Bytes) => format!("class: the value is a byte[] or boolean[], but it is a {}", class(1)),
        Belief::NonZero => "non-null: the value is not null or zero, but it is".into(),
        Belief::Null => format!("null: the value is null, but it is a {}", class(1)),
        Belief::Range(low, high) => format!("range: the value is from {low} to {high}, but it is {first}"),
        Belief::Passes(Test::Below) => format!("removed check: index {first} is below length {last}, but it is not"),
        Belief::Passes(test) => {
            format!(
                "removed check: the test {test:?} holds, but not for {:#x} and {:#x}",
                operands.bits(1),
                operands.bits(2)
            )
        }
        Belief::HasElements(more) => {
            format!("removed check: the array has element {}, but it has not", i64::from(last) + i64::from(more))
        }
        Belief::Storable => format!("removed check: a {} can hold the value, but that is a {}", class(1), class(2)),
        Belief::Holds(slot, _) => {
            let what = match slot {
                Slot::Field(field) => field.to_string(),
                Slot::Element(_) => "the element".into(),
            };
            format!("forwarded load: {what} still holds {:#x}, but it has changed", operands.bits(2))
        }
    }
}
