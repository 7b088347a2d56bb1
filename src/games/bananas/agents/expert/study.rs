//! How the expert learns: by working back through a simplified challenge, from the least room to the most.
//!
//! The party is taken to be alike: the same yellow dice all round, fewer in the next, and bananas either for the rest
//! of this round or not at all. The Trouble List is played by the real rules, and what it leaves behind (hindrances,
//! lost items, stones on their way) is counted as so many more stones in the pile.

use super::advice::{Advice, Extent, Situation};
use crate::engine::{Control, Stopped};
use crate::games::bananas::agents::outlook::{Consequence, hopeful, weigh};
use crate::games::bananas::parameters::{DiceRules, Finish, Rules};
use crate::games::bananas::rules::gear::{Gear, MAX_RANK};
use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::party::{Seat, Seats};
use crate::games::bananas::rules::position::{Position, Scene};
use crate::games::bananas::rules::roll::{Pool, Roll, STANCES, Stance};
use crate::games::bananas::rules::trouble_list::TroubleList;

/// Larger positions are scaled down to fit these.
const MOST_ROOM: i32 = 48;
const MOST_PILE: i32 = 128;
const BLUES: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 28, 40, 60];
/// With no clock a round can leave everything as it was, so values are refined this many times over.
const SWEEPS: i32 = 8;
/// A lost challenge still earns its trophies, which is what is left to play for in a hopeless one.
const CONSOLATION: f64 = 1e-4;

/// Everything that the advice depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Basis {
    dice: DiceRules,
    trouble_list: TroubleList,
    finish: Finish,
    max_blue: i32,
    gear: Gear,
    round_trouble: i32,
    extent: Extent,
}

impl Basis {
    pub fn of(rules: &Rules) -> Self {
        let (first, party) = (Scene::first(rules, rules.setup.places), &rules.party.gear[..rules.players]);
        let extent = Extent {
            players: rules.players,
            room: if rules.fixed_limit().is_some() { first.limit.clamp(0, MOST_ROOM) } else { MOST_ROOM },
            // With at least 32 stones to grow by, and rounded so that neighbouring cases share their advice.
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
            extent,
        }
    }

    /// The yellow dice to expect a round after rolling `yellow`, going by the gear that the party starts with.
    fn next_yellow(&self, yellow: i32) -> i32 {
        let (mut traits, mut items) = (self.gear.traits.unmarked.iter(), self.gear.items.unmarked.iter());
        let mut rounds = std::iter::repeat_with(|| traits.next().unwrap_or(0) + items.next().unwrap_or(0));
        rounds.find(|&dice| dice < yellow || dice == 0).unwrap_or(0)
    }
}

pub fn work_out(rules: &Rules, basis: &Basis, control: &Control) -> Result<Advice, Stopped> {
    let mut study = Study { rules, basis, advice: Advice::blank(basis.extent) };
    let sweeps = if basis.round_trouble == 0 { SWEEPS } else { 1 };
    for room in 0..=basis.extent.room {
        for seat in (0..sweeps).flat_map(|_| (0..rules.players).rev()) {
            control.go_on()?;
            let setbacks = study.setbacks(room, seat);
            for (yellow, stance) in (0..=basis.extent.yellow).flat_map(|yellow| STANCES.map(|stance| (yellow, stance)))
            {
                study.advise(Situation { room, seat, yellow, stance }, &setbacks);
            }
        }
    }
    Ok(study.advice)
}

struct Study<'a> {
    rules: &'a Rules,
    basis: &'a Basis,
    advice: Advice,
}

/// What one red face and amount of trouble does, with what it leaves behind counted in stones.
struct Setback {
    consequence: Consequence,
    trouble: i32,
    felt_this_round: f64,
    felt_next_round: f64,
}

impl Study<'_> {
    /// By trouble and red face, for a party that has used its best items once.
    fn setbacks(&self, room: i32, seat: Seat) -> Vec<[Setback; 6]> {
        let rules = self.rules;
        let mut position = Position::new(rules.party, Scene { limit: room, ..Scene::first(rules, 1) });
        position.party.gear = [self.basis.gear; _];
        position.party.gear[..=seat].iter_mut().for_each(|gear| gear.items.mark(gear.items.unmarked.best()));
        let most_trouble = if rules.finish == Finish::TroubleFirst { room } else { rules.max_blue + 1 };
        let row = |trouble| [1, 2, 3, 4, 5, 6].map(|red| Setback::of(rules, &position, seat, red, trouble));
        (0..=most_trouble).map(row).collect()
    }

    /// Tries each number of blue dice in this situation, for all piles at once.
    fn advise(&mut self, now: Situation, setbacks: &[[Setback; 6]]) {
        let (rules, piles) = (self.rules, self.basis.extent.piles());
        let prospects: Vec<_> =
            setbacks.iter().map(|reds| reds.each_ref().map(|setback| self.prospects(now, setback))).collect();
        let sequel = |roll: Roll| {
            let (trouble, red) = (usize::from(roll.trouble), usize::from(roll.red - 1));
            setbacks[trouble][red].consequence.followed_by(&prospects[trouble][red])
        };

        let (mut blues, mut best, mut chances) = (vec![0; piles], vec![0.0; piles], vec![0.0; piles]);
        for blue in BLUES.into_iter().filter(|&blue| blue < rules.max_blue).chain([rules.max_blue]) {
            let pool = Pool { blue: blue as u8, yellow: now.yellow as u8, stance: now.stance };
            let is_reckless = blue > 4 && rules.dice.usual_trouble(pool) > f64::from(now.room) + 2.0;
            if is_reckless && rules.finish == Finish::TroubleFirst {
                break;
            }
            weigh(rules, hopeful(rules, rules.pools.likely_odds(pool), now.room), sequel, 1, &mut chances);
            for ((best, best_blue), chance) in best.iter_mut().zip(&mut blues).zip(&chances) {
                if *chance > *best + 1e-12 || blue == 0 {
                    (*best, *best_blue) = (*chance, pool.blue);
                }
            }
        }
        self.advice.write(now, &blues, &best);
    }

    /// The chance of winning after a setback, by the stones left.
    fn prospects(&self, now: Situation, setback: &Setback) -> Vec<f64> {
        let (next, burden) = self.next_turn(now, setback);
        let known = next.map_or(&[][..], |next| self.advice.chances(next));
        let at = |left: usize| known.get(left).copied().unwrap_or_else(|| CONSOLATION / (1 + left) as f64);
        let (whole, part) = (burden as usize, burden.fract());
        (0..self.basis.extent.piles())
            .map(|left| at(left + whole) * (1.0 - part) + at(left + whole + 1) * part)
            .collect()
    }

    /// How the next player stands, unless the challenge is lost by then, and what the setback costs them in stones.
    fn next_turn(&self, now: Situation, setback: &Setback) -> (Option<Situation>, f64) {
        let Setback { consequence, trouble, felt_this_round, felt_next_round } = setback;
        let (room, seat) = (now.room - trouble, now.seat + 1);
        let has_next_round = room >= self.basis.round_trouble;
        if !consequence.survives {
            (None, 0.0)
        } else if consequence.ends_round || seat == self.rules.players {
            let (room, yellow) = (room - self.basis.round_trouble, self.basis.next_yellow(now.yellow));
            (has_next_round.then_some(Situation { room, seat: 0, yellow, stance: Stance::Normal }), *felt_next_round)
        } else if now.stance == Stance::Banana {
            // The others have their bananas too, which override a hindrance.
            (Some(Situation { room, seat, ..now }), felt_next_round / 2.0)
        } else {
            let burden = felt_this_round + felt_next_round * if has_next_round { 0.75 } else { 0.0 };
            (Some(Situation { room, seat, stance: Stance::Normal, ..now }), burden)
        }
    }
}

impl Setback {
    fn of(rules: &Rules, before: &Position, seat: Seat, red: u8, trouble: i32) -> Self {
        let consequence = Consequence::of(rules, before, seat, red, trouble as u8);
        let (after, have_rolled) = (&consequence.after, Seats::below(seat + 1));
        // A hindered roll of about six dice loses a sixth of a success on each.
        let hindrances = after.party.hindrances;
        let (throughout, next_roll) = (hindrances.throughout(), hindrances.seats(Span::NextRoll));
        let this_round = throughout.or(next_roll).or(hindrances.seats(Span::Round)).except(have_rolled);
        let next_round = throughout.or(next_roll.and(have_rolled));
        let ranks = |at: &Position| at.party.gear.iter().flat_map(|gear| gear.items.unmarked.iter()).sum::<i32>();
        let items = f64::from(ranks(before) - ranks(after)) / 2.0;
        Self {
            trouble,
            felt_this_round: this_round.count().into(),
            felt_next_round: f64::from(next_round.count()) + items + f64::from(after.reinforcements),
            consequence,
        }
    }
}
