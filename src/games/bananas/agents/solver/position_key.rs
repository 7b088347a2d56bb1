//! The key of the exact solver's transposition table (its memo of solved positions). It leaves out whatever cannot
//! affect the rest of the challenge, so that equivalent positions are solved only once.

use crate::games::bananas::rules::gear::{Gear, Ranks};
use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::party::{Seat, Seats};
use crate::games::bananas::rules::position::Position;

/// The state that affects the rest of a challenge, packed into 64-bit words. The pile is left out, because one entry
/// of the table holds the chance of winning for every size of pile.
#[derive(PartialEq, Eq, Hash)]
pub struct PositionKey(Box<[u64]>);

impl PositionKey {
    /// The key of a position in which `seat` rolls next.
    pub fn of(position: &Position, seat: Seat) -> Self {
        let Position { party, trouble, reinforcements, round, .. } = position;
        // A short hindrance is dropped if a longer one covers it, or if it lasts only for this round and its player
        // has already rolled.
        let throughout = party.hindrances.throughout();
        let briefly = |span| party.hindrances.seats(span).except(throughout);
        let (next_roll, this_round) = (briefly(Span::NextRoll), briefly(Span::Round).except(Seats::below(seat)));
        let rest = [
            pack([*trouble as u64, *reinforcements as u64, *round as u64, party.bananas.bits()]),
            pack([seat as u64, throughout.bits(), next_roll.bits(), this_round.bits()]),
        ];
        Self(party.gear[..party.players].iter().flat_map(gear_words).chain(rest).collect())
    }

    /// A coarser key, valid under optimal play when no round can follow this one.
    ///
    /// Players who have already rolled matter only as owners of items that the Trouble List may take, which spares the
    /// other players' items. So their items are merged into one multiset, which is dropped when only one roll is left.
    pub fn in_last_round(position: &Position, seat: Seat) -> Self {
        let Position { party, trouble, .. } = position;
        let (done, to_roll) = party.gear[..party.players].split_at(seat);
        // Words 1 and 2 are the unmarked and marked items. They hold packed counts, so adding them merges multisets.
        let pooled = |part: usize| done.iter().filter(|_| to_roll.len() > 1).map(|gear| gear_words(gear)[part]).sum();
        let hindered = |seats: Seats, seat| seats.or(Seats::only_if(party.hindrances.is_hindered(seat), seat));
        let rest = [
            pooled(1),
            pooled(2),
            pack([*trouble as u64, 0, 0, party.bananas.except(Seats::below(seat)).bits()]),
            (seat..party.players).fold(Seats::NONE, hindered).bits(),
        ];
        Self(to_roll.iter().flat_map(gear_words).chain(rest).collect())
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }
}

/// A player's gear as three words. Marked traits are left out, because they cannot be unmarked during a challenge.
fn gear_words(gear: &Gear) -> [u64; 3] {
    [gear.traits.unmarked, gear.items.unmarked, gear.items.marked].map(Ranks::bits)
}

/// Packs four numbers into one word. Each must fit in 16 bits.
fn pack(numbers: [u64; 4]) -> u64 {
    numbers.into_iter().fold(0, |word, number| word << 16 | number)
}
