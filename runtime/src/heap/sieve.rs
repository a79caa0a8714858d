//! Picking references out of a run of slots, without a branch for each.

use super::tables::Tables;
use crate::model::Compressed;
use crate::model::layout::OLD_SPACE;

pub const MOST_SLOTS: usize = 128;

/// Positions in a run of at most `MOST_SLOTS`.
pub struct Chosen {
    indices: [u8; MOST_SLOTS + 1],
    count: usize,
}

impl Chosen {
    #[inline(always)]
    fn none() -> Chosen {
        Chosen { indices: [0; _], count: 0 }
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, is_chosen: bool) {
        self.indices[self.count] = index as u8;
        self.count += usize::from(is_chosen);
    }

    #[inline(always)]
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.count].iter().map(|&index| index.into())
    }
}

#[inline(always)]
fn is_young(value: Compressed, first_old: Compressed) -> bool {
    value.0.wrapping_sub(1) < first_old.0 - 1
}

#[inline(always)]
pub fn young(values: &[Compressed]) -> Chosen {
    const GROUP: usize = 16;
    let first_old = Compressed::from_address(OLD_SPACE);
    let mut chosen = Chosen::none();
    for (number, group) in values.chunks(GROUP).enumerate() {
        // This test of a whole group becomes vector code.
        let has_young =
            |group: &[Compressed; GROUP]| group.iter().fold(false, |any, &value| any | is_young(value, first_old));
        if group.as_array().is_none_or(has_young) {
            for (index, &value) in (number * GROUP..).zip(group) {
                chosen.offer(index, is_young(value, first_old));
            }
        }
    }
    chosen
}

/// It may choose a null too.
pub fn young_or_unusual(values: &[Compressed], tables: &Tables) -> Chosen {
    let first_old = Compressed::from_address(OLD_SPACE);
    let mut chosen = Chosen::none();
    for (index, &value) in values.iter().enumerate() {
        chosen.offer(index, is_young(value, first_old) | tables.is_unusual(value.address()));
    }
    chosen
}

pub fn append_old(values: &[Compressed], list: &mut Vec<Compressed>) {
    let first_old = Compressed::from_address(OLD_SPACE);
    let mut count = list.len();
    list.resize(count + values.len(), Compressed::NULL);
    for &value in values {
        list[count] = value;
        count += usize::from(value >= first_old);
    }
    list.truncate(count);
}
