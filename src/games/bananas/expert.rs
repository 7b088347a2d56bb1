//! The expert: a table of the best number of blue dice, from dynamic programming over a simplified challenge.
//!
//! A position is the pile, the room under the limit, the seat, the yellow dice and how the roller stands. The party is
//! taken to be alike: the same yellow dice all round, fewer in the next, and bananas either for the rest of this
//! round or not at all. The Trouble List is played by the real rules, and what it leaves behind (hindrances, lost
//! items, stones on their way) is counted as so many more stones in the pile.

use std::hint::select_unpredictable;
use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;

use super::hindrance::Span;
use super::outlook::{Consequence, Sequel, hopeful, weigh};
use super::party::{Gear, MAX_RANK, Seat};
use super::pool::{DiceRules, Pool, Pools, Roll, STANCES, Stance};
use super::position::{Choice, Position, Scene};
use super::rules::{Finish, Rules};
use super::trouble_list::TroubleList;
use crate::engine::{Control, Stopped};

/// Larger positions are scaled down to fit these.
const MOST_ROOM: i32 = 48;
const MOST_PILE: i32 = 128;
const BLUES: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 28, 40, 60];
/// With no clock a round can leave everything as it was, so values are refined this many times over.
const SWEEPS: i32 = 8;
/// A lost challenge still earns its trophies, which is what is left to play for in a hopeless one.
const CONSOLATION: f64 = 1e-4;

/// Everything that a table depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    dice: DiceRules,
    trouble_list: TroubleList,
    finish: Finish,
    max_blue: i32,
    players: usize,
    gear: Gear,
    round_trouble: i32,
    room: i32,
    pile: i32,
    /// The most yellow dice that anyone is expected to hold.
    yellow: i32,
}

pub struct Expert {
    key: Key,
    /// By row and pile: the best number of blue dice, and the chance of winning with it.
    blues: Vec<u8>,
    values: Vec<f64>,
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
    pub fn shared(rules: &Rules, control: &Control) -> Result<Arc<Self>, Stopped> {
        static CACHE: LazyLock<Cache<Key, Arc<Expert>>> = LazyLock::new(|| Cache::new(32));
        let (first, party) = (Scene::first(rules, rules.journey.places), &rules.party.gear[..rules.players]);
        let yellow = |gear: &Gear| gear.traits.unmarked.best() + gear.items.unmarked.best();
        let key = Key {
            dice: rules.dice.clone(),
            trouble_list: rules.trouble_list.clone(),
            finish: rules.finish,
            max_blue: rules.max_blue,
            players: rules.players,
            gear: party[0],
            round_trouble: first.round_trouble,
            room: if rules.fixed_limit().is_some() { first.limit.clamp(0, MOST_ROOM) } else { MOST_ROOM },
            pile: ((first.starting_pile + 63) / 32 * 32).min(MOST_PILE),
            yellow: party.iter().map(yellow).fold(5, i32::max).min(2 * MAX_RANK),
        };
        CACHE.get_or_insert_with(&key, || Self::build(rules, key.clone(), control).map(Arc::new))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blues) + size_of_val(&*self.values)
    }

    #[inline]
    pub fn choose(&self, rules: &Rules, position: &Position, seat: Seat, best: Choice) -> Choice {
        let (mut room, mut pile) = ((position.scene.limit - position.trouble).max(0), position.pile);
        if room > self.key.room || pile > self.key.pile {
            let scale =
                (f64::from(self.key.room + 1) / f64::from(room + 1)).min(f64::from(self.key.pile) / f64::from(pile));
            (room, pile) =
                (((f64::from(room) * scale) as i32).min(self.key.room), ((f64::from(pile) * scale) as i32).max(1));
        }
        let entry = |choice: &Choice, stance| {
            let yellow = (choice.trait_rank + choice.item_rank).min(self.key.yellow);
            self.row(room, seat, yellow, stance).start + pile as usize
        };
        let stance = if position.party.hindrances.hinder(seat) { Stance::Hindered } else { Stance::Normal };
        let (with, without) = (entry(&best, Stance::Banana), entry(&best, stance));
        let stakes = Stakes::of(rules, &position.scene);
        if position.party.has_banana(seat) && self.values[with] >= stakes.banana * self.values[without] {
            return Choice { blue: self.blues[with].into(), banana: true, ..best };
        }
        let (mut choice, mut chosen, mut most) = (best, without, self.values[without]);
        for (trait_rank, item_rank) in [(best.trait_rank, 0), (0, best.item_rank), (0, 0)] {
            let thrifty = Choice { trait_rank, item_rank, ..best };
            let saved = best.trait_rank + best.item_rank - trait_rank - item_rank;
            let entry = entry(&thrifty, stance);
            let value = self.values[entry] + stakes.rank * f64::from(saved);
            (choice, chosen, most) =
                select_unpredictable(value > most, (thrifty, entry, value), (choice, chosen, most));
        }
        // A long shot is not worth the items and injuries that it costs, while there are challenges to come.
        let is_given_up = self.values[chosen] < stakes.rank / 2.0;
        Choice { blue: self.blues[chosen].min(if is_given_up { 2 } else { u8::MAX }).into(), ..choice }
    }

    #[inline]
    fn row(&self, room: i32, seat: Seat, yellow: i32, stance: Stance) -> std::ops::Range<usize> {
        let (key, width) = (&self.key, self.key.pile as usize + 1);
        let row =
            ((room as usize * key.players + seat) * (key.yellow as usize + 1) + yellow as usize) * 3 + stance as usize;
        row * width..(row + 1) * width
    }

    fn build(rules: &Rules, key: Key, control: &Control) -> Result<Self, Stopped> {
        let mut expert = Self { key, blues: Vec::new(), values: Vec::new() };
        let size = expert.row(expert.key.room + 1, 0, 0, Stance::Normal).start;
        (expert.blues, expert.values) = (vec![0; size], vec![0.0; size]);
        let pools = Pools::shared(&rules.dice);
        let sweeps = if expert.key.round_trouble == 0 { SWEEPS } else { 1 };
        for room in 0..=expert.key.room {
            for seat in (0..sweeps).flat_map(|_| (0..rules.players).rev()) {
                control.go_on()?;
                let cells = expert.cells(rules, room, seat);
                for (yellow, stance) in
                    (0..=expert.key.yellow).flat_map(|yellow| STANCES.map(|stance| (yellow, stance)))
                {
                    expert.fill(rules, &pools, &cells, (room, seat, yellow, stance));
                }
            }
        }
        Ok(expert)
    }

    /// What each red face and amount of trouble does to a party that has used its best gear once.
    fn cells(&self, rules: &Rules, room: i32, seat: Seat) -> Vec<[(Consequence, [f64; 2]); 6]> {
        let scene = Scene { limit: room, ..Scene::first(rules, 1) };
        let mut position = Position::new(rules.party, scene);
        position.party.gear = [self.key.gear; _];
        position.party.gear[..=seat].iter_mut().for_each(|gear| gear.items.mark(gear.items.unmarked.best()));
        let most_trouble = if rules.finish == Finish::TroubleFirst { room } else { rules.max_blue + 1 };
        let cell = |red, trouble: i32| {
            let consequence = Consequence::of(rules, &position, seat, red, trouble as u8);
            let burden = burden(&position, &consequence.after, seat);
            (consequence, burden)
        };
        (0..=most_trouble).map(|trouble| [1, 2, 3, 4, 5, 6].map(|red| cell(red, trouble))).collect()
    }

    fn fill(
        &mut self,
        rules: &Rules,
        pools: &Pools,
        cells: &[[(Consequence, [f64; 2]); 6]],
        (room, seat, yellow, stance): (i32, Seat, i32, Stance),
    ) {
        let width = self.key.pile as usize + 1;
        let later = |(trouble, (consequence, [this_round, next_round])): (usize, &(Consequence, [f64; 2]))| {
            let (room, is_last) = (room - trouble as i32, consequence.ends_round || seat + 1 == rules.players);
            let has_bananas = stance == Stance::Banana && !is_last;
            let (row, burden) = match is_last {
                _ if !consequence.survives => (None, 0.0),
                true => (
                    (room >= self.key.round_trouble)
                        .then(|| self.row(room - self.key.round_trouble, 0, self.next_yellow(yellow), Stance::Normal)),
                    *next_round,
                ),
                false if has_bananas => (Some(self.row(room, seat + 1, yellow, Stance::Banana)), next_round / 2.0),
                false => (
                    Some(self.row(room, seat + 1, yellow, Stance::Normal)),
                    this_round + next_round * if room >= self.key.round_trouble { 0.75 } else { 0.0 },
                ),
            };
            let consolation = |left: usize| CONSOLATION / (1 + left) as f64;
            let at = |left: usize| {
                row.as_ref()
                    .and_then(|row| self.values[row.clone()].get(left))
                    .copied()
                    .unwrap_or_else(|| consolation(left))
            };
            let (whole, part) = (burden as usize, burden.fract());
            (0..width).map(|left| at(left + whole) * (1.0 - part) + at(left + whole + 1) * part).collect::<Vec<f64>>()
        };
        let laters: Vec<[Vec<f64>; 6]> = cells
            .iter()
            .enumerate()
            .map(|(trouble, reds)| reds.each_ref().map(|cell| later((trouble, cell))))
            .collect();
        let sequel = |roll: Roll| {
            let (trouble, red) = (usize::from(roll.trouble), usize::from(roll.red - 1));
            let consequence = &cells[trouble][red].0;
            Sequel {
                stones_added: consequence.after.pile as usize,
                win: f64::from(u8::from(consequence.can_win)),
                otherwise: &laters[trouble][red],
            }
        };

        let (row, mut best, mut values) = (self.row(room, seat, yellow, stance), vec![0.0; width], vec![0.0; width]);
        for blue in BLUES.into_iter().filter(|&blue| blue < rules.max_blue).chain([rules.max_blue]) {
            let pool = Pool { blue: blue as u8, yellow: yellow as u8, stance };
            if blue > 4
                && rules.finish == Finish::TroubleFirst
                && rules.dice.usual_trouble(pool) > f64::from(room) + 2.0
            {
                break;
            }
            weigh(rules, hopeful(rules, pools.likely_odds(pool), room), sequel, 1, &mut values);
            for ((best, blues), value) in best.iter_mut().zip(&mut self.blues[row.clone()]).zip(&values) {
                if *value > *best + 1e-12 || blue == 0 {
                    (*best, *blues) = (*value, blue as u8);
                }
            }
        }
        self.values[row].copy_from_slice(&best);
    }

    /// The yellow dice to expect a round after rolling `yellow`, going by the gear that the party starts with.
    fn next_yellow(&self, yellow: i32) -> i32 {
        let (mut traits, mut items) = (self.key.gear.traits.unmarked.iter(), self.key.gear.items.unmarked.iter());
        let mut rounds = std::iter::repeat_with(|| traits.next().unwrap_or(0) + items.next().unwrap_or(0));
        rounds.find(|&dice| dice < yellow || dice == 0).unwrap_or(0)
    }
}

/// What the Trouble List has left behind, in stones: those felt in this round, and those felt in the next.
fn burden(before: &Position, after: &Position, seat: Seat) -> [f64; 2] {
    // A hindered roll of about six dice loses a sixth of a success on each.
    let hindered = |spans: &[Span]| spans.iter().fold(0, |seats, &span| seats | after.party.hindrances.seats(span));
    let lasting = hindered(&[Span::Challenge, Span::Grave, Span::Lasting]);
    let yet_to_act = (lasting | hindered(&[Span::NextRoll, Span::Round])) >> (seat + 1);
    let next_round = lasting | hindered(&[Span::NextRoll]) & ((2 << seat) - 1);
    let ranks =
        |position: &Position| position.party.gear.iter().flat_map(|gear| gear.items.unmarked.iter()).sum::<i32>();
    let items = f64::from(ranks(before) - ranks(after)) / 2.0;
    [f64::from(yet_to_act.count_ones()), f64::from(next_round.count_ones()) + items + f64::from(after.reinforcements)]
}
