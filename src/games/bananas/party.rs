//! What the players have on their character sheets.

use std::hint::select_unpredictable;

use super::hindrance::Hindrances;

pub const MAX_PLAYERS: usize = 12;
pub const MAX_RANK: i32 = 6;
pub const MAX_ITEMS: usize = 12;

/// A place at the table, from 0.
pub type Seat = usize;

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

    #[inline]
    pub fn lowest_unmarked(self) -> Candidate {
        let rank = self.unmarked.lowest();
        Candidate { rank, marked: false, place: rank as usize }
    }

    /// Marked before unmarked, then the lowest rank.
    #[inline]
    pub fn cheapest(self) -> Candidate {
        let marked = self.marked != Ranks::default();
        let rank = select_unpredictable(marked, self.marked, self.unmarked).lowest();
        Candidate { rank, marked, place: usize::from(!marked) * 8 + rank as usize }
    }

    /// The highest rank, then marked before unmarked.
    #[inline]
    pub fn best(self) -> Candidate {
        let rank = self.all().best();
        let marked = self.marked.has(rank);
        Candidate { rank, marked, place: (MAX_RANK - rank) as usize * 2 + usize::from(!marked) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gear {
    pub traits: Kit,
    pub items: Kit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Trait,
    Item,
}

impl Gear {
    #[inline]
    pub fn kit_mut(&mut self, kind: Kind) -> &mut Kit {
        select_unpredictable(kind == Kind::Trait, &mut self.traits, &mut self.items)
    }

    pub fn new(traits: Ranks, items: Ranks) -> Self {
        let fresh = |unmarked| Kit { unmarked, marked: Ranks::default() };
        Self { traits: fresh(traits), items: fresh(items) }
    }
}

/// A player's first item in some order, and its place in that order. With no such item, the rank is out of range and
/// the place is last.
pub struct Candidate {
    rank: i32,
    marked: bool,
    place: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whose {
    Own,
    Party,
}

/// An item that the Trouble List has picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub owner: Seat,
    pub rank: i32,
    pub marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Party {
    pub players: usize,
    pub gear: [Gear; MAX_PLAYERS],
    /// A bit for each seat whose banana is unmarked.
    pub bananas: u16,
    pub hindrances: Hindrances,
}

impl Party {
    pub fn new(players: usize, gear: [Gear; MAX_PLAYERS]) -> Self {
        Self { players, gear, bananas: (1 << players) - 1, hindrances: Hindrances::default() }
    }

    #[inline]
    pub fn has_banana(&self, seat: Seat) -> bool {
        self.bananas >> seat & 1 == 1
    }

    /// Everyone in seat order, starting at `first`, which may be one past the last seat.
    #[inline]
    pub fn seats_from(&self, first: Seat) -> impl Iterator<Item = Seat> + Clone + use<> {
        let players = self.players;
        (first..first + players).map(move |seat| if seat < players { seat } else { seat - players })
    }

    /// The item that comes first in `order`: among the roller's own, or among everyone's with a tie going by seat from
    /// the roller.
    #[inline(always)]
    pub fn item(&self, whose: Whose, roller: Seat, order: impl Fn(Kit) -> Candidate) -> Option<Item> {
        let place = |(turn, seat): (usize, Seat)| (order(self.gear[seat].items).place << 4 | turn) << 4 | seat;
        let owner = match whose {
            Whose::Own => roller,
            Whose::Party => self.seats_from(roller).enumerate().map(place).min()? % 16,
        };
        let Candidate { rank, marked, .. } = order(self.gear[owner].items);
        (1..=MAX_RANK).contains(&rank).then_some(Item { owner, rank, marked })
    }

    #[inline]
    pub fn erase(&mut self, item: Item) {
        let items = &mut self.gear[item.owner].items;
        select_unpredictable(item.marked, &mut items.marked, &mut items.unmarked).remove(item.rank);
    }
}
