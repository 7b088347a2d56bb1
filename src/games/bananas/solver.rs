//! The exact chance of winning a challenge, by working back from every position that play can reach.
//!
//! A position is solved for all sizes of the pile at once, since the pile changes nothing else about a turn.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::expert::Expert;
use super::modes::Table;
use super::outlook::{Consequence, Sequel, hopeful, weigh};
use super::party::{Gear, Ranks, Seat};
use super::policy::Routine;
use super::pool::{Pool, Roll};
use super::position::{Choice, Position, Scene};
use super::rules::{Finish, Mode};
use crate::dice::Seed;
use crate::engine::Control;
use crate::model::Unsolved;
use crate::model::{ExactTable, Solution, unsolvable};

type Result<T, E = Unsolved> = std::result::Result<T, E>;
use crate::games::earlier::Agent;

/// Chances kept in memory, eight bytes each, with a position's key counting as some more.
const MOST_VALUES: usize = 80_000_000;
/// A policy's positions are quick to solve, so a hopeless search is given up on sooner.
const MOST_POLICY_POSITIONS: usize = 300_000;
/// A choice is passed over where it cannot be better by more than this.
const NEGLIGIBLE: f64 = 1e-8;
/// A roll, or a win from a large pile, is taken for impossible below this chance.
const IMPOSSIBLE: f64 = 1e-11;

struct Solver<'a> {
    expert: Option<&'a Expert>,
    table: &'a Table,
    optimal: bool,
    control: &'a Control,
    /// The most stones that one trouble can add to the pile.
    growth: f64,
    odds: HashMap<Pool, Rc<[(Roll, f64)]>>,
    /// The chance of winning, by pile.
    solved: HashMap<Box<[u64]>, Rc<[f64]>>,
    values_kept: usize,
}

/// A consequence, and the chances by pile that follow it once so many reinforcements have arrived.
struct Solved(Consequence, Rc<[f64]>, usize);

pub fn solve(table: &Table, expert: Option<&Expert>, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
    let rules = &table.rules;
    let start = Position::new(rules.party, Scene::first(rules, 1));
    let stones = |red, trouble: u8| {
        let cell = rules.trouble_list.cell(red, trouble);
        f64::from(cell.stones_now + cell.stones_next_round) / f64::from(trouble)
    };
    let growth = (1..=6).flat_map(|red| (1..=5).map(move |trouble| stones(red, trouble))).fold(0.0, f64::max);
    let most_limit = if optimal { [60, 40, 24, 18].get(rules.players - 1).copied().unwrap_or(-1) } else { 200 };
    let obstacle = match () {
        () if table.mode != Mode::Challenge => Some("only a single challenge can be solved: add --set mode=challenge"),
        () if !optimal && table.policy.agent == Agent::Novice => Some("the novice chooses at random"),
        () if start.scene.round_trouble == 0 => Some("with no trouble from the rounds, play can go round in a cycle"),
        () if start.scene.limit > most_limit || start.pile > 200 || growth > 4.0 => {
            Some("a challenge this large has too many positions")
        }
        () => None,
    };
    obstacle.map_or(Ok(()), |reason| Err(unsolvable(reason)))?;

    let mut solver = Solver {
        table,
        expert,
        optimal,
        control,
        growth,
        odds: HashMap::new(),
        solved: HashMap::new(),
        values_kept: 0,
    };
    let win = solver.turn(&start, 0)?.0[start.pile as usize];

    let tables = if optimal { vec![solver.best_blue_dice(&start)?] } else { Vec::new() };
    Ok(Solution { metrics: vec![("win".into(), win)], tables })
}

impl Solver<'_> {
    /// The same for any two positions that play out alike.
    fn key(&self, position: &Position, seat: Seat) -> Box<[u64]> {
        let Position { party, scene, trouble, .. } = position;
        let bits = |gear: &Gear| [gear.traits.unmarked, gear.items.unmarked, gear.items.marked].map(Ranks::bits);
        let counts = |round: i32, reinforcements: i32, bananas: u16| {
            let counts = [*trouble, reinforcements, round, i32::from(bananas) << 4 | seat as i32];
            counts.into_iter().fold(0, |bits, count| bits << 16 | count as u64)
        };
        // A policy may look at anything. Otherwise, in the last round, all that is left of those who have rolled is
        // that the Trouble List may take their items instead of the others'.
        if !self.optimal || trouble + scene.round_trouble <= scene.limit {
            let rest =
                [counts(position.round, position.reinforcements, party.bananas), party.hindrances.in_effect(seat)];
            return party.gear[..party.players].iter().flat_map(bits).chain(rest).collect();
        }
        let (done, to_roll) = party.gear[..party.players].split_at(seat);
        let pooled = |part: usize| done.iter().filter(|_| to_roll.len() > 1).map(|gear| bits(gear)[part]).sum();
        let hindered = (seat..party.players).map(|seat| u64::from(party.hindrances.hinder(seat)) << seat).sum();
        let rest = [pooled(1), pooled(2), counts(0, 0, party.bananas >> seat), hindered];
        to_roll.iter().flat_map(bits).chain(rest).collect()
    }

    /// A pool's odds, in order of trouble, without what makes no difference.
    fn odds(&mut self, pool: Pool) -> Rc<[(Roll, f64)]> {
        let rules = &self.table.rules;
        let work_out = || {
            let mut odds = IndexMap::new();
            for (roll, chance) in rules.dice.odds(pool) {
                let successes = if rules.finish == Finish::WinFirst { roll.successes } else { roll.kept };
                *odds.entry(Roll { successes, ..roll }).or_default() += chance;
            }
            odds.into_iter().filter(|(_, chance)| *chance > IMPOSSIBLE).collect()
        };
        Rc::clone(self.odds.entry(pool).or_insert_with(work_out))
    }

    fn value(&mut self, position: &Position, seat: Seat) -> Result<Rc<[f64]>> {
        let key = self.key(position, seat);
        if let Some(values) = self.solved.get(&key) {
            return Ok(Rc::clone(values));
        }
        self.control.go_on()?;
        if self.values_kept > MOST_VALUES || (!self.optimal && self.solved.len() > MOST_POLICY_POSITIONS) {
            return Err(unsolvable("a challenge this large has too many positions"));
        }
        let values = self.turn(position, seat)?.0;
        let hopeless = values.iter().rposition(|chance| *chance > IMPOSSIBLE).map_or(0, |pile| pile + 1);
        let values: Rc<[f64]> = values[..hopeless].into();
        self.values_kept += values.len() + key.len() + 12;
        self.solved.insert(key, Rc::clone(&values));
        Ok(values)
    }

    /// For each pile that the position can have: the chance of winning, and the choice that gives it.
    fn turn(&mut self, position: &Position, seat: Seat) -> Result<(Vec<f64>, Vec<Choice>)> {
        let Table { rules, policy, .. } = self.table;
        let grown = (self.growth * f64::from(position.trouble) + 1e-9) as i32;
        let piles = (position.scene.starting_pile + grown) as usize + 1;
        let plain = Routine::plain(0).choose(&position.party, seat);
        let (mut best, mut chosen, mut options) = (vec![0.0; piles], vec![plain; piles], Vec::new());
        if self.optimal {
            let bananas = [true, false].into_iter().filter(|&banana| !banana || position.party.has_banana(seat));
            options.extend(
                bananas.flat_map(|banana| (0..=rules.max_blue).map(move |blue| Choice { blue, banana, ..plain })),
            );
        } else {
            for (pile, choice) in chosen.iter_mut().enumerate().skip(1) {
                *choice = policy.choose(
                    self.expert,
                    rules,
                    &Position { pile: pile as i32, ..*position },
                    seat,
                    &mut Seed::new(0).trial(0).agent_dice(0),
                    &mut (),
                );
                options.extend((!options.contains(choice)).then_some(*choice));
            }
        }

        let (mut values, mut cells, mut cells_for) = (vec![0.0; piles], Vec::<[Option<Solved>; 6]>::new(), None);
        for choice in options {
            let mut marked = *position;
            let pool = marked.take_dice(seat, choice);
            let odds = self.odds(pool);
            let odds = hopeful(rules, &odds, position.scene.limit - position.trouble);
            // No choice wins more often than it survives its own roll.
            let ceiling = odds.iter().map(|(_, chance)| chance).sum::<f64>() - NEGLIGIBLE;
            let Some(least) =
                (1..piles).find(|&pile| if self.optimal { best[pile] < ceiling } else { chosen[pile] == choice })
            else {
                continue;
            };

            if cells_for.replace(Choice { blue: 0, ..choice }) != Some(Choice { blue: 0, ..choice }) {
                cells.clear();
            }
            cells.resize_with(
                cells.len().max(odds.last().map_or(0, |(roll, _)| usize::from(roll.trouble) + 1)),
                Default::default,
            );
            for (roll, _) in odds {
                let cell = &mut cells[usize::from(roll.trouble)][usize::from(roll.red - 1)];
                if cell.is_none() {
                    *cell = Some(self.follow(Consequence::of(rules, &marked, seat, roll.red, roll.trouble), seat)?);
                }
            }
            let sequel = |roll: Roll| match &cells[usize::from(roll.trouble)][usize::from(roll.red - 1)] {
                Some(Solved(consequence, values, arriving)) => Sequel {
                    stones_added: consequence.after.pile as usize,
                    win: f64::from(u8::from(consequence.can_win)),
                    otherwise: values.get(*arriving..).unwrap_or(&[]),
                },
                None => Sequel::default(),
            };
            weigh(rules, odds, sequel, least, &mut values);
            for pile in least..piles {
                if if self.optimal { values[pile] > best[pile] + 1e-13 } else { chosen[pile] == choice } {
                    (best[pile], chosen[pile]) = (values[pile], choice);
                }
            }
        }
        Ok((best, chosen))
    }

    fn follow(&mut self, consequence: Consequence, seat: Seat) -> Result<Solved> {
        let (rules, mut next) = (&self.table.rules, Position { pile: 0, ..consequence.after });
        let is_last = consequence.ends_round || seat + 1 == rules.players;
        let goes_on = consequence.survives && (!is_last || next.end_round(rules, &mut ()).is_none());
        let values = if goes_on { self.value(&next, if is_last { 0 } else { seat + 1 })? } else { Rc::default() };
        Ok(Solved(consequence, values, next.pile as usize))
    }

    fn best_blue_dice(&mut self, start: &Position) -> Result<ExactTable> {
        let step = if self.table.rules.finish == Finish::TroubleFirst { 1 } else { 2 };
        let (troubles, piles) = ((0..=start.scene.limit.max(0)).step_by(step), 1..=start.pile as usize);
        let mut values = Vec::new();
        for trouble in troubles.clone() {
            let (chances, choices) = self.turn(&Position { trouble, ..*start }, 0)?;
            values.extend(piles.clone().map(|pile| (chances[pile] > 1e-6).then(|| f64::from(choices[pile].blue))));
        }
        let labels = (
            ("Trouble", troubles.map(|trouble| trouble.to_string()).collect()),
            ("Stones in the pile", piles.map(|pile| pile.to_string()).collect()),
        );
        let table = ExactTable::odds(
            "best_blue_dice",
            "The best number of blue dice for a fresh party's first roll",
            labels.0,
            labels.1,
            |_, _| 0.0,
        );
        Ok(ExactTable { unit: "Blue dice".into(), is_probability: false, values, ..table })
    }
}
