//! Where the Java convention puts a method's arguments.

use crate::arch::{self, FLOAT_ARGUMENTS, FramePointer, Outcome, REGISTER_ARGUMENTS};
use crate::classfile::BasicType;
use crate::model::Method;
use smallvec::{SmallVec, smallvec};

/// With its position among those of its kind.
enum Place {
    Integer(usize),
    Float(usize),
    Stack(usize),
}

fn places(method: &Method) -> impl Iterator<Item = (BasicType, Place)> {
    let (mut integers, mut floats, mut stack) = (0..REGISTER_ARGUMENTS, 0..FLOAT_ARGUMENTS, 0..);
    method.argument_types().map(move |ty| {
        let register = match ty {
            BasicType::Float | BasicType::Double => floats.next().map(Place::Float),
            _ => integers.next().map(Place::Integer),
        };
        (ty, register.unwrap_or_else(|| Place::Stack(stack.next().unwrap_or_default())))
    })
}

/// The arguments as interpreter registers hold them.
///
/// # Safety
/// A call of `method` has come to an exit stub that keeps floats, and that has given these pointers.
#[inline(always)]
pub unsafe fn received(method: &Method, registers: *const u64, stub: FramePointer) -> SmallVec<[u64; 8]> {
    // SAFETY: by the contract.
    let read = |place: Place| unsafe {
        match place {
            Place::Integer(index) => *registers.add(index),
            Place::Float(index) => *registers.add(REGISTER_ARGUMENTS + 1 + index),
            Place::Stack(index) => *stub.stack_arguments().add(index),
        }
    };
    if method.takes_floats {
        // The rest of a `float`'s word is undefined.
        let bits = |(ty, place)| if ty == BasicType::Float { read(place) as u32 as u64 } else { read(place) };
        return places(method).map(bits).collect();
    }
    let place = |index: usize| index.checked_sub(REGISTER_ARGUMENTS).map_or(Place::Integer(index), Place::Stack);
    (0..method.argument_count.into()).map(place).map(read).collect()
}

/// Calls a method that takes floats.
///
/// # Safety
/// As for [`arch::call_java`], with arguments that suit the method.
#[inline(never)]
pub(super) unsafe fn call_with_floats(entry: usize, method: &Method, arguments: *const u64, thread: usize) -> Outcome {
    let mut words: SmallVec<[u64; 16]> = smallvec![0; REGISTER_ARGUMENTS];
    let mut floats = [0; FLOAT_ARGUMENTS];
    for (index, (_, place)) in places(method).enumerate() {
        // SAFETY: by the contract.
        let bits = unsafe { *arguments.add(index) };
        match place {
            Place::Integer(index) => words[index] = bits,
            Place::Float(index) => floats[index] = bits,
            Place::Stack(_) => words.push(bits),
        }
    }
    // SAFETY: by the contract.
    unsafe { arch::call_java_with_floats(entry, method.id() as usize, words.as_ptr(), words.len(), thread, &floats) }
}
