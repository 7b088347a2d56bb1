//! A player's traits and items.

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

    /// From the best unmarked trait and item.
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

/// Some traits or items, as a count for each rank.
///
/// Each count is a byte, which holds what a hundred level-ups can add. The highest rank has the lowest byte, so that
/// finding the best is one instruction. Rank 0 stands for "none": it is never counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ranks(u64);

impl Ranks {
    const COUNTED: u64 = (1 << (8 * MAX_RANK)) - 1;

    pub fn of(ranks: &[i32]) -> Self {
        Self(ranks.iter().map(|&rank| Self::one(rank)).sum())
    }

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

    /// The highest rank, or 0.
    #[inline]
    pub fn best(self) -> i32 {
        MAX_RANK - (self.0 | (Self::COUNTED + 1)).trailing_zeros() as i32 / 8
    }

    /// The lowest rank, or one above [`MAX_RANK`].
    #[inline]
    pub fn lowest(self) -> i32 {
        MAX_RANK + 1 - (self.0 << 8 | 1).ilog2() as i32 / 8
    }

    /// Only those of `rank` or less.
    #[inline]
    pub fn up_to(self, rank: i32) -> Self {
        Self(self.0 & (u64::MAX << (8 * (MAX_RANK - rank))))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn count(self) -> i32 {
        (self.0.wrapping_mul(0x0101_0101_0101_0101) >> 56) as i32
    }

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

    /// From the highest down.
    pub fn iter(mut self) -> impl Iterator<Item = i32> {
        std::iter::from_fn(move || Some(self.best()).filter(|&rank| rank > 0).inspect(|&rank| self.remove(rank)))
    }
}
