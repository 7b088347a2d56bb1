//! Positions in a few words each, so that those which play out alike are solved once.

use crate::games::bananas::rules::gear::{Gear, Ranks};
use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::party::{Seat, Seats};
use crate::games::bananas::rules::position::Position;

/// All that bears on the rest of a challenge, beside the pile.
#[derive(PartialEq, Eq, Hash)]
pub struct Likeness(Box<[u64]>);

impl Likeness {
    /// With `seat` next to roll.
    pub fn of(position: &Position, seat: Seat) -> Self {
        let Position { party, trouble, reinforcements, round, .. } = position;
        let throughout = party.hindrances.throughout();
        let briefly = |span| party.hindrances.seats(span).except(throughout);
        let (next_roll, this_round) = (briefly(Span::NextRoll), briefly(Span::Round).except(Seats::below(seat)));
        let rest = [
            pack([*trouble as u64, *reinforcements as u64, *round as u64, party.bananas.bits()]),
            pack([seat as u64, throughout.bits(), next_roll.bits(), this_round.bits()]),
        ];
        Self(party.gear[..party.players].iter().flat_map(words).chain(rest).collect())
    }

    /// The same under the best play, when no round can follow this one. All that is left of those who have rolled is
    /// that the Trouble List may take their items instead of the others'.
    pub fn in_last_round(position: &Position, seat: Seat) -> Self {
        let Position { party, trouble, .. } = position;
        let (done, to_roll) = party.gear[..party.players].split_at(seat);
        let pooled = |part: usize| done.iter().filter(|_| to_roll.len() > 1).map(|gear| words(gear)[part]).sum();
        let hindered = |seats: Seats, seat| seats.or(Seats::only_if(party.hindrances.hinder(seat), seat));
        let rest = [
            pooled(1),
            pooled(2),
            pack([*trouble as u64, 0, 0, party.bananas.except(Seats::below(seat)).bits()]),
            (seat..party.players).fold(Seats::NONE, hindered).bits(),
        ];
        Self(to_roll.iter().flat_map(words).chain(rest).collect())
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }
}

/// Marked traits never come back within a challenge.
fn words(gear: &Gear) -> [u64; 3] {
    [gear.traits.unmarked, gear.items.unmarked, gear.items.marked].map(Ranks::bits)
}

/// Each must fit in 16 bits.
fn pack(numbers: [u64; 4]) -> u64 {
    numbers.into_iter().fold(0, |word, number| word << 16 | number)
}
