//! Who has what marked, kept so that the next thing to unmark is found without searching the party.

use std::hint::select_unpredictable;

use super::party::{Kind, MAX_RANK, Party, Seat};

/// The bits of one kind at one rank: one for each seat.
const LANE: usize = 16;

/// A lane for each rank from the highest down, traits before items. That is the order in which they are unmarked.
pub struct Marks([u64; 3]);

/// By rank: the lanes of that rank and all below it.
const UP_TO: [[u64; 3]; MAX_RANK as usize + 1] = {
    let (all, half) = (u64::MAX, u64::MAX << (2 * LANE));
    [[0, 0, 0], [0, 0, half], [0, 0, all], [0, half, all], [0, all, all], [half, all, all], [all, all, all]]
};

impl Marks {
    #[inline(always)]
    pub fn of(party: &Party) -> Self {
        let mut marks = Self([0; _]);
        for (seat, gear) in party.gear[..party.players].iter().enumerate() {
            for rank in 1..MAX_RANK + 1 {
                marks.flip(gear.traits.marked.has(rank), seat, Kind::Trait, rank);
                marks.flip(gear.items.marked.has(rank), seat, Kind::Item, rank);
            }
        }
        marks
    }

    #[inline(always)]
    fn flip(&mut self, flips: bool, seat: Seat, kind: Kind, rank: i32) {
        let lane = (MAX_RANK - rank) as usize * 2 + kind as usize;
        self.0[lane / 4] ^= u64::from(flips) << (lane % 4 * LANE) << seat;
    }

    /// The highest rank up to `most` that any of `seats` has marked, traits before items, and who has it.
    #[inline(always)]
    pub fn highest(&self, most: i32, seats: u64) -> Option<(i32, Kind, u64)> {
        let found = |word: usize| (word, self.0[word] & UP_TO[most as usize][word] & (seats * 0x0001_0001_0001_0001));
        let either = |first: (usize, u64), second| select_unpredictable(first.1 != 0, first, second);
        let (word, bits) = either(found(0), either(found(1), found(2)));
        let lane = bits.trailing_zeros() as usize / LANE;
        (bits != 0).then(|| {
            (
                MAX_RANK - (2 * word + lane / 2) as i32,
                select_unpredictable(lane.is_multiple_of(2), Kind::Trait, Kind::Item),
                bits >> (lane * LANE) & seats,
            )
        })
    }

    #[inline(always)]
    pub fn unmark(&mut self, party: &mut Party, seat: Seat, kind: Kind, rank: i32) {
        let kit = party.gear[seat].kit_mut(kind);
        kit.unmark(rank);
        self.flip(!kit.marked.has(rank), seat, kind, rank);
    }
}
