//! Slices of several types in one block of the C heap.
//!
//! A box of its own costs each short slice two words in its holder, and about as much again in the allocator.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

pub const ALIGNMENT: usize = 16;

/// The memory of `N` parts, which follow each other without gaps. It knows nothing of their types.
pub struct Block<const N: usize> {
    start: NonNull<u8>,
    /// The offset after each part.
    ends: [u32; N],
}

// SAFETY: it only owns bytes. Whoever gives them types answers for those.
unsafe impl<const N: usize> Send for Block<N> {}
// SAFETY: as above.
unsafe impl<const N: usize> Sync for Block<N> {}

impl<const N: usize> Block<N> {
    /// For parts of so many bytes, which are left uninitialised.
    pub fn new(sizes: [usize; N]) -> Self {
        let mut end = 0;
        let ends = sizes.map(|size| {
            end += size;
            u32::try_from(end).expect("a method's tables are far smaller")
        });
        let layout = Self::layout(end);
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        Block { start, ends }
    }

    fn layout(size: usize) -> Layout {
        Layout::from_size_align(size.max(ALIGNMENT), ALIGNMENT).expect("the size has 32 bits")
    }

    pub fn size(&self) -> usize {
        self.ends[N - 1] as usize
    }

    #[inline(always)]
    pub fn part<T>(&self, index: usize) -> *mut [T] {
        let offset = if index == 0 { 0 } else { self.ends[index - 1] as usize };
        let length = (self.ends[index] as usize - offset) / size_of::<T>();
        std::ptr::slice_from_raw_parts_mut(self.start.as_ptr().wrapping_add(offset).cast(), length)
    }

    /// Moves the items into a part of exactly their size.
    pub fn fill<T>(&mut self, index: usize, mut items: Vec<T>) {
        let part = self.part::<T>(index);
        assert!(part.len() == items.len() && part.cast::<T>().is_aligned());
        // SAFETY: the part has room and is aligned, and the vector forgets what has moved.
        unsafe {
            part.cast::<T>().copy_from_nonoverlapping(items.as_ptr(), items.len());
            items.set_len(0);
        }
    }
}

impl<const N: usize> Drop for Block<N> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { alloc::dealloc(self.start.as_ptr(), Self::layout(self.size())) };
    }
}

/// Declares a struct that owns a slice of each type, with a method for each. The types come in order of falling alignment.
macro_rules! joined {
    ($(#[$about:meta])* pub struct $name:ident { $($(#[$meta:meta])* $part:ident: [$item:ty],)* }) => {
        $(#[$about])*
        pub struct $name(
            $crate::model::joined::Block<{ [$(stringify!($part)),*].len() }>,
            std::marker::PhantomData<($($item,)*)>,
        );

        const _: () = {
            #[allow(non_camel_case_types)]
            enum Index { $($part),* }

            let mut alignment = $crate::model::joined::ALIGNMENT;
            $(
                assert!(align_of::<$item>() <= alignment);
                alignment = align_of::<$item>();
            )*
            _ = alignment;

            impl $name {
                #[allow(clippy::too_many_arguments)]
                pub fn new($($part: Vec<$item>),*) -> $name {
                    let mut block = $crate::model::joined::Block::new([$(size_of_val(&*$part)),*]);
                    $(block.fill(Index::$part as usize, $part);)*
                    $name(block, std::marker::PhantomData)
                }

                pub fn allocated_bytes(&self) -> usize {
                    self.0.size()
                }

                $(
                    $(#[$meta])*
                    #[inline(always)]
                    pub fn $part(&self) -> &[$item] {
                        // SAFETY: `new` has filled the part with this type.
                        unsafe { &*self.0.part(Index::$part as usize) }
                    }
                )*
            }

            impl Drop for $name {
                fn drop(&mut self) {
                    // SAFETY: `new` has filled each part with its type, and nothing reads them any more.
                    unsafe { $(self.0.part::<$item>(Index::$part as usize).drop_in_place();)* }
                }
            }
        };
    };
}

pub(super) use joined;

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    joined! {
        pub struct Three {
            counted: [Rc<()>],
            pairs: [[u16; 3]],
            bytes: [u8],
        }
    }

    #[test]
    fn each_part_keeps_its_items_and_drops_them_once() {
        let counted = Rc::new(());
        for lengths in 0..64 {
            let (pairs, bytes) = (vec![[1, 2, 3]; lengths / 4 % 4], vec![4; lengths / 16]);
            let three = Three::new(vec![counted.clone(); lengths % 4], pairs.clone(), bytes.clone());
            assert_eq!((three.counted().len(), three.pairs(), three.bytes()), (lengths % 4, &*pairs, &*bytes));
            assert_eq!(three.allocated_bytes(), 8 * (lengths % 4) + 6 * pairs.len() + bytes.len());
            assert_eq!(Rc::strong_count(&counted), 1 + lengths % 4);
        }
        assert_eq!(Rc::strong_count(&counted), 1);
    }
}
