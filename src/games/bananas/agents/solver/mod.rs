//! Computes the exact chance of winning a challenge, under optimal play or under an agent's policy. The method is
//! expectimax search with memoisation: dynamic programming over every position that play can reach.
//!
//! A position is solved for all sizes of the pile at once, since the pile changes nothing else about a turn.

mod position_key;

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use self::position_key::PositionKey;
use super::outlook::{Consequence, Continuation, expected_values, without_certain_losses};
use super::{Habits, Players, Policy};
use crate::dice::Seed;
use crate::engine::Control;
use crate::games::bananas::parameters::{Finish, Mode, Rules};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::player::Player;
use crate::games::bananas::rules::position::{ChallengeSetup, Position};
use crate::games::bananas::rules::roll::{Pool, Roll};
use crate::games::bananas::rules::turn::Choice;
use crate::model::{ExactTable, Solution, Unsolved, numbered, unsolvable};

/// The memory budget, in eight-byte words: the memoised chances, with their keys and overhead.
const MOST_VALUES: usize = 80_000_000;
/// The most positions to solve under a policy. Those are quick to solve, so a search that is too large stops sooner.
const MOST_POLICY_POSITIONS: usize = 300_000;
/// The highest trouble limit at which optimal play is computed, for one to four players.
const MOST_OPTIMAL_LIMIT: [i32; 4] = [60, 40, 24, 18];
/// A choice is pruned if it cannot beat the best so far by more than this.
const PRUNING_TOLERANCE: f64 = 1e-8;
/// A smaller probability, of a roll or of a win from a large pile, is treated as 0.
const MIN_PROBABILITY: f64 = 1e-11;
const TOO_LARGE: &str = "a challenge this large has too many positions";

/// The chance of winning with optimal use of blue dice and bananas, and a table of the best first rolls.
pub fn optimum(rules: &Rules, control: &Control) -> Result<Solution, Unsolved> {
    let (mut solver, start) = Solver::new(rules, Chooser::Optimal, control)?;
    let metrics = solver.metrics(&start)?;
    Ok(Solution { metrics, tables: vec![solver.best_blue_dice(&start)?], ..Solution::default() })
}

/// The chance of winning with the scenario's agent and tactics.
pub fn under_policy(rules: &Rules, policy: &Policy, control: &Control) -> Result<Solution, Unsolved> {
    let habits = &policy.learn(rules, control)?;
    let (mut solver, start) = Solver::new(rules, Chooser::Agent(Players { policy, habits }), control)?;
    Ok(Solution { metrics: solver.metrics(&start)?, ..Solution::default() })
}

#[derive(Clone, Copy)]
enum Chooser<'a> {
    Optimal,
    Agent(Players<'a>),
}

struct Solver<'a> {
    rules: &'a Rules,
    chooser: Chooser<'a>,
    control: &'a Control,
    /// The most stones that the Trouble List can add to the pile for each point of trouble.
    growth: f64,
    odds: HashMap<Pool, Rc<[(Roll, f64)]>>,
    /// The chance of winning from each solved position, indexed by the size of the pile.
    solved: HashMap<PositionKey, Rc<[f64]>>,
    values_kept: usize,
}

/// For each pile that a position can have: the chance of winning, and the choice that gives it.
struct ByPile {
    chances: Vec<f64>,
    choices: Vec<Choice>,
}

/// A roll's consequence, and the chance of winning from the next turn on, indexed by the size of the pile.
struct Branch {
    consequence: Consequence,
    chances: Rc<[f64]>,
    /// The reinforcements that join the pile before the next turn.
    arriving: usize,
}

/// The branches of one roll that have been solved so far, indexed by trouble and red face.
#[derive(Default)]
struct Branches(Vec<[Option<Branch>; 6]>);

impl Branches {
    fn slot(&mut self, roll: Roll) -> &mut Option<Branch> {
        let trouble = usize::from(roll.trouble);
        if trouble >= self.0.len() {
            self.0.resize_with(trouble + 1, Default::default);
        }
        &mut self.0[trouble][usize::from(roll.red - 1)]
    }

    fn continuation(&self, roll: Roll) -> Continuation<'_> {
        let branch = self.0[usize::from(roll.trouble)][usize::from(roll.red - 1)].as_ref();
        branch.map_or_else(Continuation::default, |Branch { consequence, chances, arriving }| {
            consequence.followed_by(chances.get(*arriving..).unwrap_or(&[]))
        })
    }
}

impl<'a> Solver<'a> {
    /// Returns the solver and the challenge's starting position, or the reason why the challenge cannot be solved.
    fn new(rules: &'a Rules, chooser: Chooser<'a>, control: &'a Control) -> Result<(Self, Position), Unsolved> {
        let start = Position::new(rules.party, ChallengeSetup::first(rules, 1));
        let stones = |red, trouble: u8| {
            let cell = rules.trouble_list.cell(red, trouble);
            f64::from(cell.stones_now + cell.stones_next_round) / f64::from(trouble)
        };
        let growth = (1..=6).flat_map(|red| (1..=5).map(move |trouble| stones(red, trouble))).fold(0.0, f64::max);
        let most_limit = match chooser {
            Chooser::Optimal => MOST_OPTIMAL_LIMIT.get(rules.players - 1).copied().unwrap_or(-1),
            Chooser::Agent(_) => 200,
        };
        if rules.mode != Mode::Challenge {
            Err(unsolvable("only a single challenge can be solved: add --set mode=challenge"))
        } else if let Chooser::Agent(Players { habits: Habits::Novice, .. }) = chooser {
            Err(unsolvable("the novice chooses at random"))
        } else if rules.targets.have_dice() {
            Err(unsolvable("the pile, the limit or the round's trouble is rolled"))
        } else if start.challenge.round_trouble == 0 {
            Err(unsolvable("with no trouble from the rounds, play can go round in a cycle"))
        } else if start.challenge.limit > most_limit || start.pile > 200 || growth > 4.0 {
            Err(unsolvable(TOO_LARGE))
        } else {
            let (odds, solved) = (HashMap::new(), HashMap::new());
            Ok((Self { rules, chooser, control, growth, odds, solved, values_kept: 0 }, start))
        }
    }

    fn is_optimal(&self) -> bool {
        matches!(self.chooser, Chooser::Optimal)
    }

    fn metrics(&mut self, start: &Position) -> Result<Vec<(String, f64)>, Unsolved> {
        Ok(vec![("win".into(), self.turn(start, 0)?.chances[start.pile as usize])])
    }

    /// A pool's distribution, sorted by trouble. Results that play out alike are merged, and the rarest are dropped.
    fn odds(&mut self, pool: Pool) -> Rc<[(Roll, f64)]> {
        let rules = self.rules;
        let work_out = || {
            let mut odds = IndexMap::new();
            for (roll, chance) in rules.dice.odds(pool) {
                let successes = if rules.finish == Finish::WinFirst { roll.successes } else { roll.kept };
                *odds.entry(Roll { successes, ..roll }).or_default() += chance;
            }
            odds.into_iter().filter(|(_, chance)| *chance > MIN_PROBABILITY).collect()
        };
        Rc::clone(self.odds.entry(pool).or_insert_with(work_out))
    }

    /// The chance of winning from a position, indexed by the size of the pile, and memoised. The slice ends at the
    /// largest pile that can still be won.
    fn chances(&mut self, position: &Position, seat: Seat) -> Result<Rc<[f64]>, Unsolved> {
        // The coarser key is only valid under optimal play: a policy may depend on anything in the position.
        let key = if self.is_optimal() && position.room() < position.challenge.round_trouble {
            PositionKey::in_last_round(position, seat)
        } else {
            PositionKey::of(position, seat)
        };
        if let Some(chances) = self.solved.get(&key) {
            return Ok(Rc::clone(chances));
        }
        self.control.check_stopped()?;
        if self.values_kept > MOST_VALUES || (!self.is_optimal() && self.solved.len() > MOST_POLICY_POSITIONS) {
            return Err(unsolvable(TOO_LARGE));
        }
        let chances = self.turn(position, seat)?.chances;
        let hopeless = chances.iter().rposition(|chance| *chance > MIN_PROBABILITY).map_or(0, |pile| pile + 1);
        let chances: Rc<[f64]> = chances[..hopeless].into();
        self.values_kept += chances.len() + key.word_count() + 12;
        self.solved.insert(key, Rc::clone(&chances));
        Ok(chances)
    }

    /// Solves one turn for every size of the pile: takes the best choice, or the agent's, and averages over its rolls.
    fn turn(&mut self, position: &Position, seat: Seat) -> Result<ByPile, Unsolved> {
        let (rules, is_optimal) = (self.rules, self.is_optimal());
        let grown = (self.growth * f64::from(position.trouble) + 1e-9) as i32;
        let piles = (position.challenge.starting_pile + grown) as usize + 1;
        let (options, mut choices) = self.options(position, seat, piles);
        let (mut best, mut chances) = (vec![0.0; piles], vec![0.0; piles]);
        // Choices that differ only in their blue dice lead to the same positions.
        for alike in options.chunk_by(|a, b| Choice { blue: b.blue, ..*a } == *b) {
            let mut branches = Branches::default();
            for &choice in alike {
                let mut marked = *position;
                let odds = self.odds(marked.take_dice(seat, choice));
                let odds = without_certain_losses(rules, &odds, position.room());
                // An upper bound for pruning: a choice cannot win more often than it survives its own roll.
                let ceiling = odds.iter().map(|(_, chance)| chance).sum::<f64>() - PRUNING_TOLERANCE;
                let is_wanted = |&pile: &usize| if is_optimal { best[pile] < ceiling } else { choices[pile] == choice };
                let Some(least) = (1..piles).find(is_wanted) else { continue };

                for &(roll, _) in odds {
                    if let slot @ None = branches.slot(roll) {
                        *slot = Some(self.follow(Consequence::of(rules, &marked, seat, roll.red, roll.trouble), seat)?);
                    }
                }
                expected_values(rules, odds, |roll| branches.continuation(roll), least, &mut chances);
                for pile in least..piles {
                    let is_taken =
                        if is_optimal { chances[pile] > best[pile] + 1e-13 } else { choices[pile] == choice };
                    if is_taken {
                        (best[pile], choices[pile]) = (chances[pile], choice);
                    }
                }
            }
        }
        Ok(ByPile { chances: best, choices })
    }

    /// Returns the choices to evaluate, and a first choice for each pile: the agent's own, or under optimal play a
    /// placeholder until a better one is found.
    fn options(&self, position: &Position, seat: Seat, piles: usize) -> (Vec<Choice>, Vec<Choice>) {
        let plain = Choice::best_of(&position.party.gear[seat]);
        let (mut options, mut choices) = (Vec::new(), vec![plain; piles]);
        match self.chooser {
            Chooser::Optimal => {
                for banana in [true, false].into_iter().filter(|&banana| !banana || position.party.has_banana(seat)) {
                    options.extend((0..=self.rules.max_blue).map(|blue| Choice { blue, banana, ..plain }));
                }
            }
            Chooser::Agent(players) => {
                let unused_dice = &mut Seed::new(0).trial(0).agent_dice(0);
                for (pile, choice) in (0..).zip(&mut choices).skip(1) {
                    *choice = players.choose(self.rules, &Position { pile, ..*position }, seat, unused_dice, &mut ());
                    options.extend((!options.contains(choice)).then_some(*choice));
                }
            }
        }
        (options, choices)
    }

    /// Solves the position that a consequence leads to, after ending the round if that is due.
    fn follow(&mut self, consequence: Consequence, seat: Seat) -> Result<Branch, Unsolved> {
        let mut next = Position { pile: 0, ..consequence.after };
        let is_last = consequence.ends_round || seat + 1 == self.rules.players;
        let goes_on = consequence.survives && (!is_last || next.end_round(self.rules, &mut ()).is_none());
        let chances = if goes_on { self.chances(&next, if is_last { 0 } else { seat + 1 })? } else { Rc::default() };
        Ok(Branch { consequence, chances, arriving: next.pile as usize })
    }

    /// Tabulates the best number of blue dice for the first roll, by trouble and by the size of the pile.
    fn best_blue_dice(&mut self, start: &Position) -> Result<ExactTable, Unsolved> {
        let step = if self.rules.finish == Finish::TroubleFirst { 1 } else { 2 };
        let (troubles, piles) = ((0..=start.challenge.limit.max(0)).step_by(step), 1..=start.pile as usize);
        let mut values = Vec::new();
        for trouble in troubles.clone() {
            let ByPile { chances, choices } = self.turn(&Position { trouble, ..*start }, 0)?;
            values.extend(piles.clone().map(|pile| (chances[pile] > 1e-6).then(|| f64::from(choices[pile].blue))));
        }
        Ok(ExactTable {
            own_row: None,
            own_column: None,
            name: "best_blue_dice".into(),
            title: "The best number of blue dice for a fresh party's first roll".into(),
            unit: "Blue dice".into(),
            is_probability: false,
            row_title: "Trouble".into(),
            rows: numbered(troubles),
            column_title: "Stones in the pile".into(),
            columns: numbered(piles),
            values,
        })
    }
}
