//! The expert: looks up the best number of blue dice, and weighs its banana and gear against later challenges.

mod advice;
mod description;
mod study;

use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;

use self::advice::{Advice, Situation};
use self::study::Basis;
use crate::engine::{Control, Stopped};
use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::{Position, Scene};
use crate::games::bananas::rules::roll::Stance;
use crate::games::bananas::rules::turn::Choice;
use crate::games::branchless::either;
use crate::model::Habit;

/// It can play under other rules than it learnt, going by the most alike situation that it knows.
pub struct Expert {
    advice: Arc<Advice>,
    /// The first roll of the first challenge, under the rules that it learnt.
    opening: Situation,
}

/// What bananas and gear are worth keeping for later challenges. The figures are the best of those tried on adventures
/// of 10 to 20 places.
struct Stakes {
    /// A banana is used if it multiplies the chance of winning by this much.
    banana: f64,
    /// The chance of winning that is given up to leave one rank unmarked.
    rank: f64,
}

impl Stakes {
    #[inline]
    fn of(rules: &Rules, scene: &Scene) -> Self {
        match scene.places_left {
            0 => Self { banana: 1.0, rank: -1.0 },
            _ if scene.is_last_life(rules) => Self { banana: 2.0, rank: 0.01 },
            _ => Self { banana: f64::INFINITY, rank: 0.04 },
        }
    }
}

impl Expert {
    pub fn learn(rules: &Rules, control: &Control) -> Result<Self, Stopped> {
        // Cases that differ only in what is not studied, such as prices, share their advice.
        static CACHE: LazyLock<Cache<Basis, Arc<Advice>>> = LazyLock::new(|| Cache::new(32));
        let basis = Basis::of(rules);
        let advice = CACHE.get_or_insert_with(&basis, || study::work_out(rules, &basis, control).map(Arc::new))?;
        let room = Scene::first(rules, rules.setup.places).limit.clamp(0, advice.extent.room);
        let opening = Situation { room, seat: 0, yellow: rules.party.gear[0].yellow_dice(), stance: Stance::Normal };
        Ok(Self { advice, opening })
    }

    pub fn describe(&self) -> Vec<Habit> {
        description::habits(&self.advice, self.opening)
    }

    pub fn most_blue(&self) -> i32 {
        self.advice.most_blue()
    }

    pub fn bytes(&self) -> usize {
        self.advice.bytes()
    }

    #[inline]
    pub fn choose(&self, rules: &Rules, position: &Position, seat: Seat) -> Choice {
        let advice = &self.advice;
        let (seat_there, room, pile) = advice.extent.fit(rules.players - seat, position.room().max(0), position.pile);
        let entry = |choice: Choice, stance| {
            let yellow = choice.yellow().min(advice.extent.yellow);
            advice.entry(Situation { room, seat: seat_there, yellow, stance }, pile)
        };
        let (best, stakes) = (Choice::best_of(&position.party.gear[seat]), Stakes::of(rules, &position.scene));
        let stance = if position.party.hindrances.hinder(seat) { Stance::Hindered } else { Stance::Normal };
        let (with, without) = (entry(best, Stance::Banana), entry(best, stance));
        if position.party.has_banana(seat) && advice.chance(with) >= stakes.banana * advice.chance(without) {
            return Choice { blue: advice.blue(with), banana: true, ..best };
        }

        let (mut choice, mut chosen, mut most) = (best, without, advice.chance(without));
        for (trait_rank, item_rank) in [(best.trait_rank, 0), (0, best.item_rank), (0, 0)] {
            let thrifty = Choice { trait_rank, item_rank, ..best };
            let entry = entry(thrifty, stance);
            let worth = advice.chance(entry) + stakes.rank * f64::from(best.yellow() - thrifty.yellow());
            (choice, chosen, most) = either(worth > most, (thrifty, entry, worth), (choice, chosen, most));
        }
        // A long shot is not worth the items and injuries that it costs, while there are challenges to come.
        let is_given_up = advice.chance(chosen) < stakes.rank / 2.0;
        Choice { blue: advice.blue(chosen).min(if is_given_up { 2 } else { i32::MAX }), ..choice }
    }
}
