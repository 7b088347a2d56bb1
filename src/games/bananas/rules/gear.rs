//! A player's traits and items. Each has a rank, which is the number of yellow dice that it adds to a roll. Using one
//! marks it, and it cannot be used again until it is unmarked.

use crate::games::branchless::either;

pub const MAX_RANK: i32 = 6;
pub const MAX_ITEMS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gear {
    pub traits: Kit,
    pub items: Kit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum TraitOrItem {
    Trait,
    Item,
}

impl Gear {
    pub fn new(traits: Ranks, items: Ranks) -> Self {
        let fresh = |unmarked| Kit { unmarked, marked: Ranks::default() };
        Self { traits: fresh(traits), items: fresh(items) }
    }

    #[inline]
    pub fn kit_mut(&mut self, which: TraitOrItem) -> &mut Kit {
        either(which == TraitOrItem::Trait, &mut self.traits, &mut self.items)
    }

    /// The yellow dice that the best unmarked trait and the best unmarked item give together.
    #[inline]
    pub fn yellow_dice(&self) -> i32 {
        self.traits.unmarked.best() + self.items.unmarked.best()
    }
}

/// A player's traits, or their items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kit {
    pub unmarked: Ranks,
    pub marked: Ranks,
}

impl Kit {
    #[inline]
    pub fn mark(&mut self, rank: i32) {
        self.unmarked.remove(rank);
        self.marked.add(rank);
    }

    #[inline]
    pub fn unmark(&mut self, rank: i32) {
        self.marked.remove(rank);
        self.unmarked.add(rank);
    }

    #[inline]
    pub fn all(self) -> Ranks {
        self.unmarked.and(self.marked)
    }
}

/// A multiset of the ranks of traits or items, packed as a count for each rank.
///
/// Each count is a byte, which is enough for a hundred level-ups. The highest rank has the lowest byte, so that finding
/// the best is one count of trailing zeros. Rank 0 stands for "none": adding or removing it does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ranks(u64);

impl Ranks {
    /// The mask of the bytes that hold counts.
    const COUNTED: u64 = (1 << (8 * MAX_RANK)) - 1;

    pub fn of(ranks: &[i32]) -> Self {
        Self(ranks.iter().map(|&rank| Self::one(rank)).sum())
    }

    /// The bits of a multiset that holds only this rank, once.
    #[inline]
    fn one(rank: i32) -> u64 {
        const ONE: [u64; 8] = [0, 1 << 40, 1 << 32, 1 << 24, 1 << 16, 1 << 8, 1, 0];
        ONE[rank as usize % ONE.len()]
    }

    #[inline]
    pub fn add(&mut self, rank: i32) {
        self.0 += Self::one(rank);
    }

    #[inline]
    pub fn remove(&mut self, rank: i32) {
        self.0 -= Self::one(rank);
    }

    /// The highest rank, or 0 if there is none.
    #[inline]
    pub fn best(self) -> i32 {
        MAX_RANK - (self.0 | (Self::COUNTED + 1)).trailing_zeros() as i32 / 8
    }

    /// The lowest rank, or `MAX_RANK + 1` if there is none.
    #[inline]
    pub fn lowest(self) -> i32 {
        MAX_RANK + 1 - (self.0 << 8 | 1).ilog2() as i32 / 8
    }

    /// The ranks that are no higher than `rank`.
    #[inline]
    pub fn up_to(self, rank: i32) -> Self {
        Self(self.0 & (u64::MAX << (8 * (MAX_RANK - rank))))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of traits or items. The multiplication sums all the bytes into the top byte.
    #[inline]
    pub fn count(self) -> i32 {
        (self.0.wrapping_mul(0x0101_0101_0101_0101) >> 56) as i32
    }

    /// Both multisets together: their counts are added.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline]
    pub fn has(self, rank: i32) -> bool {
        self.0 & (Self::one(rank) * 0xff) != 0
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// The ranks from the highest down, with repeats.
    pub fn iter(mut self) -> impl Iterator<Item = i32> {
        std::iter::from_fn(move || Some(self.best()).filter(|&rank| rank > 0).inspect(|&rank| self.remove(rank)))
    }
}
