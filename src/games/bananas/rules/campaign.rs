//! A campaign: adventures in a row, with a level gained after each win.

use super::adventure::Adventure;
use super::event::Log;
use super::gear::Ranks;
use super::player::Player;
use crate::dice::Streams;
use crate::games::bananas::parameters::Rules;
use crate::model::metrics;
use crate::params::words;

/// Levelling raises no trait above this.
const TOP_TRAIT: i32 = 3;

metrics! {
    pub struct Outcome {
        win: Rate "Won every adventure", goal: Maximise;
        adventures_won: Mean "Adventures won before the first loss";
    }
}

words! {
    /// Which trait a level raises, of those that can still rise: the lowest, or the highest.
    pub enum LevelUp { Wide, Tall }
}

/// Plays adventures until one is lost or all are won. Only the traits carry over from one adventure to the next.
pub fn play(rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Outcome {
    let mut party = rules.party;
    for number in 1..=rules.setup.adventures {
        let mut adventure = Adventure::new(rules, party, number);
        if !adventure.play(rules, player, streams, log).win {
            return Outcome { win: false, adventures_won: (number - 1).into() };
        }
        let level_up = player.level_up(rules, &adventure.position, log);
        party.gear[..rules.players].iter_mut().for_each(|gear| level_up.raise(&mut gear.traits.unmarked));
    }
    Outcome { win: true, adventures_won: rules.setup.adventures.into() }
}

impl LevelUp {
    /// Raises one trait by a rank. With none left to raise, it raises "rank 0", which adds a new trait.
    #[inline]
    pub fn raise(self, traits: &mut Ranks) {
        let raisable = traits.up_to(TOP_TRAIT - 1);
        let rank = match self {
            Self::Wide => raisable.iter().last().unwrap_or(0),
            Self::Tall => raisable.best(),
        };
        traits.remove(rank);
        traits.add(rank + 1);
    }
}
