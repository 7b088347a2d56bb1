//! The exact chance of winning a challenge, by working back from every position that play can reach.
//!
//! A position is solved for all sizes of the pile at once, since the pile changes nothing else about a turn.

mod likeness;

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use self::likeness::Likeness;
use super::outlook::{Consequence, Sequel, hopeful, weigh};
use super::{Habits, Players, Policy};
use crate::dice::Seed;
use crate::engine::Control;
use crate::games::bananas::parameters::{Finish, Mode, Rules};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::player::Player;
use crate::games::bananas::rules::position::{Position, Scene};
use crate::games::bananas::rules::roll::{Pool, Roll};
use crate::games::bananas::rules::turn::Choice;
use crate::model::{ExactTable, Solution, Unsolved, numbered, unsolvable};

/// Chances kept in memory, eight bytes each, with a position's likeness counting as some more.
const MOST_VALUES: usize = 80_000_000;
/// A policy's positions are quick to solve, so a hopeless search is given up on sooner.
const MOST_POLICY_POSITIONS: usize = 300_000;
/// The highest limit at which the best play is sought, for one to four players.
const MOST_OPTIMAL_LIMIT: [i32; 4] = [60, 40, 24, 18];
/// A choice is passed over where it cannot be better by more than this.
const NEGLIGIBLE: f64 = 1e-8;
/// A roll, or a win from a large pile, is taken for impossible below this chance.
const IMPOSSIBLE: f64 = 1e-11;
const TOO_LARGE: &str = "a challenge this large has too many positions";

/// Under the best play of blue dice and bananas.
pub fn optimum(rules: &Rules, control: &Control) -> Result<Solution, Unsolved> {
    let (mut solver, start) = Solver::new(rules, Chooser::Perfect, control)?;
    let metrics = solver.metrics(&start)?;
    Ok(Solution { metrics, tables: vec![solver.best_blue_dice(&start)?], ..Solution::default() })
}

pub fn under_policy(rules: &Rules, policy: &Policy, control: &Control) -> Result<Solution, Unsolved> {
    let habits = &policy.learn(rules, control)?;
    let (mut solver, start) = Solver::new(rules, Chooser::Agent(Players { policy, habits }), control)?;
    Ok(Solution { metrics: solver.metrics(&start)?, ..Solution::default() })
}

#[derive(Clone, Copy)]
enum Chooser<'a> {
    Perfect,
    Agent(Players<'a>),
}

struct Solver<'a> {
    rules: &'a Rules,
    chooser: Chooser<'a>,
    control: &'a Control,
    /// The most stones that one trouble can add to the pile.
    growth: f64,
    odds: HashMap<Pool, Rc<[(Roll, f64)]>>,
    /// The chance of winning, by pile.
    solved: HashMap<Likeness, Rc<[f64]>>,
    values_kept: usize,
}

/// For each pile that a position can have: the chance of winning, and the choice that gives it.
struct ByPile {
    chances: Vec<f64>,
    choices: Vec<Choice>,
}

/// A consequence, and the chances by pile that follow it once so many reinforcements have arrived.
struct Branch {
    consequence: Consequence,
    chances: Rc<[f64]>,
    arriving: usize,
}

/// The branches that have been followed from one roll, by trouble and red face.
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

    fn sequel(&self, roll: Roll) -> Sequel<'_> {
        let branch = self.0[usize::from(roll.trouble)][usize::from(roll.red - 1)].as_ref();
        branch.map_or_else(Sequel::default, |Branch { consequence, chances, arriving }| {
            consequence.followed_by(chances.get(*arriving..).unwrap_or(&[]))
        })
    }
}

impl<'a> Solver<'a> {
    /// With the position that a challenge starts in, unless there is no solving it.
    fn new(rules: &'a Rules, chooser: Chooser<'a>, control: &'a Control) -> Result<(Self, Position), Unsolved> {
        let start = Position::new(rules.party, Scene::first(rules, 1));
        let stones = |red, trouble: u8| {
            let cell = rules.trouble_list.cell(red, trouble);
            f64::from(cell.stones_now + cell.stones_next_round) / f64::from(trouble)
        };
        let growth = (1..=6).flat_map(|red| (1..=5).map(move |trouble| stones(red, trouble))).fold(0.0, f64::max);
        let most_limit = match chooser {
            Chooser::Perfect => MOST_OPTIMAL_LIMIT.get(rules.players - 1).copied().unwrap_or(-1),
            Chooser::Agent(_) => 200,
        };
        if rules.mode != Mode::Challenge {
            Err(unsolvable("only a single challenge can be solved: add --set mode=challenge"))
        } else if let Chooser::Agent(Players { habits: Habits::Novice, .. }) = chooser {
            Err(unsolvable("the novice chooses at random"))
        } else if rules.targets.have_dice() {
            Err(unsolvable("the pile, the limit or the round's trouble is rolled"))
        } else if start.scene.round_trouble == 0 {
            Err(unsolvable("with no trouble from the rounds, play can go round in a cycle"))
        } else if start.scene.limit > most_limit || start.pile > 200 || growth > 4.0 {
            Err(unsolvable(TOO_LARGE))
        } else {
            let (odds, solved) = (HashMap::new(), HashMap::new());
            Ok((Self { rules, chooser, control, growth, odds, solved, values_kept: 0 }, start))
        }
    }

    fn is_optimal(&self) -> bool {
        matches!(self.chooser, Chooser::Perfect)
    }

    fn metrics(&mut self, start: &Position) -> Result<Vec<(String, f64)>, Unsolved> {
        Ok(vec![("win".into(), self.turn(start, 0)?.chances[start.pile as usize])])
    }

    /// A pool's odds, in order of trouble, without what makes no difference.
    fn odds(&mut self, pool: Pool) -> Rc<[(Roll, f64)]> {
        let rules = self.rules;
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

    /// The chance of winning by pile, up to the largest pile that is not hopeless.
    fn chances(&mut self, position: &Position, seat: Seat) -> Result<Rc<[f64]>, Unsolved> {
        // A policy may look at anything, even in the last round.
        let likeness = if self.is_optimal() && position.room() < position.scene.round_trouble {
            Likeness::in_last_round(position, seat)
        } else {
            Likeness::of(position, seat)
        };
        if let Some(chances) = self.solved.get(&likeness) {
            return Ok(Rc::clone(chances));
        }
        self.control.go_on()?;
        if self.values_kept > MOST_VALUES || (!self.is_optimal() && self.solved.len() > MOST_POLICY_POSITIONS) {
            return Err(unsolvable(TOO_LARGE));
        }
        let chances = self.turn(position, seat)?.chances;
        let hopeless = chances.iter().rposition(|chance| *chance > IMPOSSIBLE).map_or(0, |pile| pile + 1);
        let chances: Rc<[f64]> = chances[..hopeless].into();
        self.values_kept += chances.len() + likeness.words() + 12;
        self.solved.insert(likeness, Rc::clone(&chances));
        Ok(chances)
    }

    fn turn(&mut self, position: &Position, seat: Seat) -> Result<ByPile, Unsolved> {
        let (rules, is_optimal) = (self.rules, self.is_optimal());
        let grown = (self.growth * f64::from(position.trouble) + 1e-9) as i32;
        let piles = (position.scene.starting_pile + grown) as usize + 1;
        let (options, mut choices) = self.options(position, seat, piles);
        let (mut best, mut chances) = (vec![0.0; piles], vec![0.0; piles]);
        // Choices that differ only in their blue dice lead to the same positions.
        for alike in options.chunk_by(|a, b| Choice { blue: b.blue, ..*a } == *b) {
            let mut branches = Branches::default();
            for &choice in alike {
                let mut marked = *position;
                let odds = self.odds(marked.take_dice(seat, choice));
                let odds = hopeful(rules, &odds, position.room());
                // No choice wins more often than it survives its own roll.
                let ceiling = odds.iter().map(|(_, chance)| chance).sum::<f64>() - NEGLIGIBLE;
                let is_wanted = |&pile: &usize| if is_optimal { best[pile] < ceiling } else { choices[pile] == choice };
                let Some(least) = (1..piles).find(is_wanted) else { continue };

                for &(roll, _) in odds {
                    if let slot @ None = branches.slot(roll) {
                        *slot = Some(self.follow(Consequence::of(rules, &marked, seat, roll.red, roll.trouble), seat)?);
                    }
                }
                weigh(rules, odds, |roll| branches.sequel(roll), least, &mut chances);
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

    /// The choices to weigh, and for each pile the one that is made until a better is found.
    fn options(&self, position: &Position, seat: Seat, piles: usize) -> (Vec<Choice>, Vec<Choice>) {
        let plain = Choice::best_of(&position.party.gear[seat]);
        let (mut options, mut choices) = (Vec::new(), vec![plain; piles]);
        match self.chooser {
            Chooser::Perfect => {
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

    fn follow(&mut self, consequence: Consequence, seat: Seat) -> Result<Branch, Unsolved> {
        let mut next = Position { pile: 0, ..consequence.after };
        let is_last = consequence.ends_round || seat + 1 == self.rules.players;
        let goes_on = consequence.survives && (!is_last || next.end_round(self.rules, &mut ()).is_none());
        let chances = if goes_on { self.chances(&next, if is_last { 0 } else { seat + 1 })? } else { Rc::default() };
        Ok(Branch { consequence, chances, arriving: next.pile as usize })
    }

    fn best_blue_dice(&mut self, start: &Position) -> Result<ExactTable, Unsolved> {
        let step = if self.rules.finish == Finish::TroubleFirst { 1 } else { 2 };
        let (troubles, piles) = ((0..=start.scene.limit.max(0)).step_by(step), 1..=start.pile as usize);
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
