//! JNI's critical regions, in which C code holds the address of an array. The thread counts as stopped meanwhile, and
//! collections work around the array.

use super::state::{Stack, Thread};
use crate::model::{Obj, Shape};

impl Thread<'_> {
    /// The array stays where it is until `unpin_array`, or the end of the thread. JNI gives no meaning to the address of an
    /// array of references, and collections do not scan what is pinned, so such an array is left to move.
    pub fn pin_array(&self, array: Obj) {
        if array.class().shape == Shape::PrimitiveArray {
            self.pinned.borrow_mut().push(array.address());
        }
    }

    /// Closes the region of the array that is meant. If C code names none, as `java` lets it, that is the last.
    pub fn unpin_array(&self, is_meant: impl Fn(Obj) -> bool) {
        let mut pinned = self.pinned.borrow_mut();
        // SAFETY: a pinned array is alive, and has not moved.
        let meant = pinned.iter().rposition(|&address| unsafe { Obj::from_address(address) }.is_some_and(&is_meant));
        if let Some(index) = meant.or(pinned.len().checked_sub(1)) {
            pinned.remove(index);
        }
    }
}

impl Stack<'_> {
    /// The addresses of the arrays that the thread has pinned.
    pub fn pinned_arrays(self) -> Vec<usize> {
        self.pinned.borrow().clone()
    }
}
