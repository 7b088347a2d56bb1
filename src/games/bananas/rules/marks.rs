//! A bitboard of the party's marked traits and items. While stones are spent, it finds the best thing to unmark with a
//! few masks, instead of a search through every player's gear.

use super::gear::{MAX_RANK, TraitOrItem};
use super::party::{Party, Seat, Seats};
use crate::games::branchless::either;

/// The width of a lane, in bits. A lane stands for the traits, or the items, of one rank, and has a bit for each seat.
const LANE: usize = 16;
/// Seat 0's bit in each of a word's four lanes. Multiplying a set of seats by this copies the set into every lane.
const EVERY_LANE: u64 = 0x0001_0001_0001_0001;

/// Twelve lanes: from the highest rank down, with traits before items, which is the order in which they are unmarked. A
/// bit is set if that seat has at least one such trait or item marked.
pub struct Marks([u64; 3]);

/// For each rank, the mask of the lanes of that rank and all lower ranks.
const UP_TO: [[u64; 3]; MAX_RANK as usize + 1] = {
    let (all, half) = (u64::MAX, u64::MAX << (2 * LANE));
    [[0, 0, 0], [0, 0, half], [0, 0, all], [0, half, all], [0, all, all], [half, all, all], [all, all, all]]
};

impl Marks {
    #[inline]
    pub fn of(party: &Party) -> Self {
        let mut marks = Self([0; _]);
        for (seat, gear) in party.gear[..party.players].iter().enumerate() {
            for rank in 1..MAX_RANK + 1 {
                marks.flip_if(gear.traits.marked.has(rank), seat, TraitOrItem::Trait, rank);
                marks.flip_if(gear.items.marked.has(rank), seat, TraitOrItem::Item, rank);
            }
        }
        marks
    }

    #[inline]
    fn flip_if(&mut self, flips: bool, seat: Seat, which: TraitOrItem, rank: i32) {
        let lane = (MAX_RANK - rank) as usize * 2 + which as usize;
        self.0[lane / 4] ^= u64::from(flips) << (lane % 4 * LANE) << seat;
    }

    /// The highest rank up to `most` that any of `seats` has marked, traits before items, and who has it.
    #[inline]
    pub fn highest(&self, most: i32, seats: Seats) -> Option<(i32, TraitOrItem, Seats)> {
        let found = |word: usize| (word, self.0[word] & UP_TO[most as usize][word] & (seats.bits() * EVERY_LANE));
        let first_of = |first: (usize, u64), second| either(first.1 != 0, first, second);
        let (word, bits) = first_of(found(0), first_of(found(1), found(2)));
        let lane = bits.trailing_zeros() as usize / LANE;
        (bits != 0).then(|| {
            let which = either(lane.is_multiple_of(2), TraitOrItem::Trait, TraitOrItem::Item);
            (MAX_RANK - (2 * word + lane / 2) as i32, which, Seats::from_bits(bits >> (lane * LANE)))
        })
    }

    /// Unmarks one trait or item, both in the party's gear and in this bitboard.
    #[inline]
    pub fn unmark(&mut self, party: &mut Party, seat: Seat, which: TraitOrItem, rank: i32) {
        let kit = party.gear[seat].kit_mut(which);
        kit.unmark(rank);
        self.flip_if(!kit.marked.has(rank), seat, which, rank);
    }
}
