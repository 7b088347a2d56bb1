//! The expert agent. It looks up the best number of blue dice in a table computed by dynamic programming, and uses
//! heuristics to decide whether to use its banana and gear now or save them for later challenges.

mod description;
mod strategy_table;
mod study;

use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;

use self::strategy_table::{Situation, StrategyTable};
use self::study::TableKey;
use crate::engine::{Control, Stopped};
use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::{ChallengeSetup, Position};
use crate::games::bananas::rules::roll::Stance;
use crate::games::bananas::rules::turn::Choice;
use crate::games::branchless::either;
use crate::model::Habit;

/// A trained expert. Under rules other than those it learnt, it uses the most similar situation in its table.
pub struct Expert {
    table: Arc<StrategyTable>,
    /// The first roll of the first challenge, under the rules that it learnt.
    opening: Situation,
}

/// What it costs to use the banana or gear now, instead of saving them for later challenges. The figures are the best
/// of those tried on adventures of 10 to 20 places.
struct OpportunityCosts {
    /// The banana is used if it multiplies the chance of winning by at least this much.
    banana: f64,
    /// The chance of winning that the expert will give up to leave one rank of gear unmarked. It is negative at the
    /// last place, so that all gear is used there.
    rank: f64,
}

impl OpportunityCosts {
    #[inline]
    fn of(rules: &Rules, challenge: &ChallengeSetup) -> Self {
        match challenge.places_left {
            0 => Self { banana: 1.0, rank: -1.0 },
            _ if challenge.is_last_life(rules) => Self { banana: 2.0, rank: 0.01 },
            _ => Self { banana: f64::INFINITY, rank: 0.04 },
        }
    }
}

impl Expert {
    pub fn learn(rules: &Rules, control: &Control) -> Result<Self, Stopped> {
        // Cases share a table if they differ only in rules that the table ignores, such as prices.
        static CACHE: LazyLock<Cache<TableKey, Arc<StrategyTable>>> = LazyLock::new(|| Cache::new(32));
        let key = TableKey::of(rules);
        let table = CACHE.get_or_insert_with(&key, || study::build_table(rules, &key, control).map(Arc::new))?;
        let room = ChallengeSetup::first(rules, rules.setup.places).limit.clamp(0, table.bounds.room);
        let opening = Situation { room, seat: 0, yellow: rules.party.gear[0].yellow_dice(), stance: Stance::Normal };
        Ok(Self { table, opening })
    }

    pub fn describe(&self) -> Vec<Habit> {
        description::habits(&self.table, self.opening)
    }

    pub fn most_blue(&self) -> i32 {
        self.table.most_blue()
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes()
    }

    #[inline]
    pub fn choose(&self, rules: &Rules, position: &Position, seat: Seat) -> Choice {
        let table = &self.table;
        let (seat_there, room, pile) = table.bounds.fit(rules.players - seat, position.room().max(0), position.pile);
        let entry = |choice: Choice, stance| {
            let yellow = choice.yellow().min(table.bounds.yellow);
            table.entry(Situation { room, seat: seat_there, yellow, stance }, pile)
        };
        let (best, costs) =
            (Choice::best_of(&position.party.gear[seat]), OpportunityCosts::of(rules, &position.challenge));
        let stance = if position.party.hindrances.is_hindered(seat) { Stance::Hindered } else { Stance::Normal };
        let (with, without) = (entry(best, Stance::Banana), entry(best, stance));
        if position.party.has_banana(seat) && table.chance(with) >= costs.banana * table.chance(without) {
            return Choice { blue: table.blue(with), banana: true, ..best };
        }

        let (mut choice, mut chosen, mut most) = (best, without, table.chance(without));
        for (trait_rank, item_rank) in [(best.trait_rank, 0), (0, best.item_rank), (0, 0)] {
            let thrifty = Choice { trait_rank, item_rank, ..best };
            let entry = entry(thrifty, stance);
            let worth = table.chance(entry) + costs.rank * f64::from(best.yellow() - thrifty.yellow());
            (choice, chosen, most) = either(worth > most, (thrifty, entry, worth), (choice, chosen, most));
        }
        // If this challenge is nearly hopeless and others follow, roll few blue dice, to avoid injuries and lost items.
        let is_given_up = table.chance(chosen) < costs.rank / 2.0;
        Choice { blue: table.blue(chosen).min(if is_given_up { 2 } else { i32::MAX }), ..choice }
    }
}
