//! A set of objects that takes a sixty-fourth of the memory that they lie in, so a tool can list a heap that is full.

use super::scan::object_at;
use crate::model::{Compressed, Obj};
use std::marker::PhantomData;

const WORD: usize = u64::BITS as usize;
const PAGE_WORDS: usize = 512;

/// An object in half the room, for long lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packed<'t>(u32, PhantomData<Obj<'t>>);

impl<'t> From<Obj<'t>> for Packed<'t> {
    fn from(object: Obj<'t>) -> Packed<'t> {
        Packed(Compressed::of(Some(object)).0, PhantomData)
    }
}

impl<'t> Packed<'t> {
    pub fn get(self) -> Obj<'t> {
        // SAFETY: it was made from an object that stays where it is during `'t`.
        unsafe { object_at(Compressed(self.0).address()) }
    }
}

/// A bit for each granule. Only the pages that have one set take memory.
#[derive(Default)]
pub struct ObjectSet<'t> {
    pages: Vec<Option<Box<[u64; PAGE_WORDS]>>>,
    members: PhantomData<Obj<'t>>,
}

impl<'t> ObjectSet<'t> {
    /// Whether the object is new to the set.
    #[inline]
    pub fn insert(&mut self, object: Obj<'t>) -> bool {
        let granule = Packed::from(object).0 as usize;
        let (page, word, bit) = (granule / WORD / PAGE_WORDS, granule / WORD % PAGE_WORDS, 1 << (granule % WORD));
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let word = &mut self.pages[page].get_or_insert_with(|| Box::new([0; _]))[word];
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// In the order of their addresses.
    pub fn iter(&self) -> impl Iterator<Item = Obj<'t>> {
        let pages = self.pages.iter().enumerate().filter_map(|(page, words)| Some((page, words.as_deref()?)));
        let words = pages.flat_map(|(page, words)| (page * PAGE_WORDS..).zip(words));
        let granules = words.flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| index * WORD + rest.trailing_zeros() as usize)
        });
        granules.map(|granule| Packed(granule as u32, PhantomData).get())
    }
}
