//! Computes the expert's table by backward induction (dynamic programming) on a simplified challenge. Trouble only
//! rises, so states are solved from the least room under the trouble limit to the most.
//!
//! The simplification: all players roll the same number of yellow dice in a round, and fewer in the next; and either
//! all the remaining players in a round use their bananas, or none does. The Trouble List follows the real rules, but
//! its later effects (hindrances, lost items, reinforcements) are converted to a penalty of extra stones in the pile.

use super::strategy_table::{Bounds, Situation, StrategyTable};
use crate::engine::{Control, Stopped};
use crate::games::bananas::agents::outlook::{Consequence, expected_values, without_certain_losses};
use crate::games::bananas::parameters::{DiceRules, Finish, Rules};
use crate::games::bananas::rules::gear::{Gear, MAX_RANK};
use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::party::{Seat, Seats};
use crate::games::bananas::rules::position::{ChallengeSetup, Position};
use crate::games::bananas::rules::roll::{Pool, Roll, STANCES, Stance};
use crate::games::bananas::rules::trouble_list::TroubleList;

/// The table's largest room and pile. Larger positions are scaled down to fit.
const MOST_ROOM: i32 = 48;
const MOST_PILE: i32 = 128;
/// The numbers of blue dice that are tried.
const BLUE_CANDIDATES: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 28, 40, 60];
/// Sweeps of value iteration for each amount of room, when rounds add no trouble and so a state can recur.
const SWEEPS: i32 = 8;
/// The value of a lost challenge, before it is divided by the stones left plus one. It makes the expert play for
/// trophies when it cannot win.
const LOSS_VALUE: f64 = 1e-4;

/// Everything that the table depends on, and so the key under which it is cached.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TableKey {
    dice: DiceRules,
    trouble_list: TroubleList,
    finish: Finish,
    max_blue: i32,
    gear: Gear,
    round_trouble: i32,
    bounds: Bounds,
}

impl TableKey {
    pub fn of(rules: &Rules) -> Self {
        let (first, party) = (ChallengeSetup::first(rules, rules.setup.places), &rules.party.gear[..rules.players]);
        let bounds = Bounds {
            players: rules.players,
            room: if rules.fixed_limit().is_some() { first.limit.clamp(0, MOST_ROOM) } else { MOST_ROOM },
            // Allows the pile to grow by 32 stones or more, and is rounded so that similar cases share a table.
            pile: ((first.starting_pile + 63) / 32 * 32).min(MOST_PILE),
            yellow: party.iter().map(Gear::yellow_dice).fold(5, i32::max).min(2 * MAX_RANK),
        };
        Self {
            dice: rules.dice.clone(),
            trouble_list: rules.trouble_list.clone(),
            finish: rules.finish,
            max_blue: rules.max_blue,
            gear: party[0],
            round_trouble: first.round_trouble,
            bounds,
        }
    }

    /// The yellow dice to expect a round after rolling `yellow`, going by the gear that the party starts with.
    fn next_yellow(&self, yellow: i32) -> i32 {
        let (mut traits, mut items) = (self.gear.traits.unmarked.iter(), self.gear.items.unmarked.iter());
        let mut rounds = std::iter::repeat_with(|| traits.next().unwrap_or(0) + items.next().unwrap_or(0));
        rounds.find(|&dice| dice < yellow || dice == 0).unwrap_or(0)
    }
}

/// Computes the whole table. Within each amount of room, seats are solved from the last to the first.
pub fn build_table(rules: &Rules, key: &TableKey, control: &Control) -> Result<StrategyTable, Stopped> {
    let mut builder = TableBuilder { rules, key, table: StrategyTable::blank(key.bounds) };
    let sweeps = if key.round_trouble == 0 { SWEEPS } else { 1 };
    for room in 0..=key.bounds.room {
        for seat in (0..sweeps).flat_map(|_| (0..rules.players).rev()) {
            control.check_stopped()?;
            let roll_effects = builder.roll_effects(room, seat);
            for (yellow, stance) in (0..=key.bounds.yellow).flat_map(|yellow| STANCES.map(|stance| (yellow, stance))) {
                builder.solve_situation(Situation { room, seat, yellow, stance }, &roll_effects);
            }
        }
    }
    Ok(builder.table)
}

struct TableBuilder<'a> {
    rules: &'a Rules,
    key: &'a TableKey,
    table: StrategyTable,
}

/// The effect of one red face and amount of trouble, with its later effects converted to penalties, in stones.
struct RollEffect {
    consequence: Consequence,
    trouble: i32,
    penalty_this_round: f64,
    penalty_next_round: f64,
}

impl TableBuilder<'_> {
    /// The effect of every roll, indexed by trouble and red face. The players up to and including `seat` are assumed to
    /// have marked their best item.
    fn roll_effects(&self, room: i32, seat: Seat) -> Vec<[RollEffect; 6]> {
        let rules = self.rules;
        let mut position =
            Position::new(rules.party, ChallengeSetup { limit: room, ..ChallengeSetup::first(rules, 1) });
        position.party.gear = [self.key.gear; _];
        position.party.gear[..=seat].iter_mut().for_each(|gear| gear.items.mark(gear.items.unmarked.best()));
        let most_trouble = if rules.finish == Finish::TroubleFirst { room } else { rules.max_blue + 1 };
        let row = |trouble| [1, 2, 3, 4, 5, 6].map(|red| RollEffect::of(rules, &position, seat, red, trouble));
        (0..=most_trouble).map(row).collect()
    }

    /// Tries each candidate number of blue dice in this situation, and stores the best for each size of the pile.
    fn solve_situation(&mut self, now: Situation, roll_effects: &[[RollEffect; 6]]) {
        let (rules, piles) = (self.rules, self.key.bounds.piles());
        let chances_after: Vec<_> =
            roll_effects.iter().map(|reds| reds.each_ref().map(|effect| self.chances_after(now, effect))).collect();
        let continuation = |roll: Roll| {
            let (trouble, red) = (usize::from(roll.trouble), usize::from(roll.red - 1));
            roll_effects[trouble][red].consequence.followed_by(&chances_after[trouble][red])
        };

        let (mut blues, mut best, mut chances) = (vec![0; piles], vec![0.0; piles], vec![0.0; piles]);
        for blue in BLUE_CANDIDATES.into_iter().filter(|&blue| blue < rules.max_blue).chain([rules.max_blue]) {
            let pool = Pool { blue: blue as u8, yellow: now.yellow as u8, stance: now.stance };
            let is_reckless = blue > 4 && rules.dice.usual_trouble(pool) > f64::from(now.room) + 2.0;
            if is_reckless && rules.finish == Finish::TroubleFirst {
                break;
            }
            expected_values(
                rules,
                without_certain_losses(rules, rules.pools.likely_odds(pool), now.room),
                continuation,
                1,
                &mut chances,
            );
            for ((best, best_blue), chance) in best.iter_mut().zip(&mut blues).zip(&chances) {
                if *chance > *best + 1e-12 || blue == 0 {
                    (*best, *best_blue) = (*chance, pool.blue);
                }
            }
        }
        self.table.write(now, &blues, &best);
    }

    /// The chance of winning after a roll's effect, indexed by the stones left. A fractional penalty is handled by
    /// linear interpolation between two piles.
    fn chances_after(&self, now: Situation, effect: &RollEffect) -> Vec<f64> {
        let (next, penalty) = self.next_turn(now, effect);
        let known = next.map_or(&[][..], |next| self.table.chances(next));
        let at = |left: usize| known.get(left).copied().unwrap_or_else(|| LOSS_VALUE / (1 + left) as f64);
        let (whole, part) = (penalty as usize, penalty.fract());
        (0..self.key.bounds.piles()).map(|left| at(left + whole) * (1.0 - part) + at(left + whole + 1) * part).collect()
    }

    /// The next player's situation, or `None` if the challenge is lost by then, and the effect's penalty in stones.
    fn next_turn(&self, now: Situation, effect: &RollEffect) -> (Option<Situation>, f64) {
        let RollEffect { consequence, trouble, penalty_this_round, penalty_next_round } = effect;
        let (room, seat) = (now.room - trouble, now.seat + 1);
        let has_next_round = room >= self.key.round_trouble;
        if !consequence.survives {
            (None, 0.0)
        } else if consequence.ends_round || seat == self.rules.players {
            let (room, yellow) = (room - self.key.round_trouble, self.key.next_yellow(now.yellow));
            (has_next_round.then_some(Situation { room, seat: 0, yellow, stance: Stance::Normal }), *penalty_next_round)
        } else if now.stance == Stance::Banana {
            // The others have their bananas too, which override a hindrance.
            (Some(Situation { room, seat, ..now }), penalty_next_round / 2.0)
        } else {
            let penalty = penalty_this_round + penalty_next_round * if has_next_round { 0.75 } else { 0.0 };
            (Some(Situation { room, seat, stance: Stance::Normal, ..now }), penalty)
        }
    }
}

impl RollEffect {
    fn of(rules: &Rules, before: &Position, seat: Seat, red: u8, trouble: i32) -> Self {
        let consequence = Consequence::of(rules, before, seat, red, trouble as u8);
        let (after, have_rolled) = (&consequence.after, Seats::below(seat + 1));
        // Each hindered roll counts as one stone: it has about six dice, and each loses a sixth of a success.
        let hindrances = after.party.hindrances;
        let (throughout, next_roll) = (hindrances.throughout(), hindrances.seats(Span::NextRoll));
        let this_round = throughout.or(next_roll).or(hindrances.seats(Span::Round)).except(have_rolled);
        let next_round = throughout.or(next_roll.and(have_rolled));
        let ranks = |at: &Position| at.party.gear.iter().flat_map(|gear| gear.items.unmarked.iter()).sum::<i32>();
        let items = f64::from(ranks(before) - ranks(after)) / 2.0;
        Self {
            trouble,
            penalty_this_round: this_round.count().into(),
            penalty_next_round: f64::from(next_round.count()) + items + f64::from(after.reinforcements),
            consequence,
        }
    }
}
