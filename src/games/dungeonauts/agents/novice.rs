//! The novice agent: a careless player whose choices are drawn at random each time that it plans.

use super::choices::{Choices, Smuggle, preferences};
use crate::dice::{Chance, Dice};
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance};
use crate::params::Word;

/// Follows 70% of suggestions, prefers a random advancement, and smuggles, invests and counters offers at random.
pub fn choices(agent_dice: &mut impl Dice) -> Choices {
    let [smuggle, counter_offer] = agent_dice.chances([Chance::new(0.3), Chance::new(0.5)]);
    let advance = preferences(&[Advance::all()[agent_dice.pick(ADVANCES)], Advance::Stat]);
    Choices {
        follow: Chance::new(0.7),
        advance,
        smuggle: Smuggle::always_if(smuggle),
        reserve: 0,
        investments: agent_dice.roll(3) - 1,
        counter_offer,
        ..Choices::THRIFTY
    }
}
