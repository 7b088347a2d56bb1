//! Steps through a game tree for the solver. The [`Stepper`] runs the interpreter up to the next fork (a chance node or
//! a decision node), lists the fork's outcomes with their probabilities, and resumes with whichever outcome it is
//! given.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::messages::Trap;
use super::{Asked, Context, Machine, Observer, rolls};
use crate::dice::{OddsTable, Seed};
use crate::error::{Error, Result};
use crate::vm::bytecode::{Code, Instruction, ListOperation, Reading, Register, Shape, TERM};
use crate::vm::event::Notice;
use crate::vm::liveness::Liveness;
use crate::vm::odds::{Outcomes, outcomes_of};
use crate::vm::tabulation::{Outputs, SharedTables};

/// The caches of outcomes are cleared when they hold more than this many outcomes in all.
const MOST_CACHED: usize = 200_000;

/// Where the stepper has stopped.
#[derive(Clone, Copy)]
pub enum Stop {
    /// The trial is over, with this ending if it reached one.
    Ended(Option<usize>),
    /// At the fork with this address.
    At(usize),
}

/// All that a roll's distribution depends on: its terms, how they are read, and the lowest face that is a hit.
type RollKey = (Vec<[i64; TERM]>, Reading, i64);

pub struct Stepper<'c> {
    pub machine: Machine<'c>,
    liveness: &'c Liveness,
    observer: StepObserver<'c>,
    /// The cached outcomes of rolls. `None` for a roll that has too many to list.
    rolls: FxHashMap<RollKey, Option<Arc<Outcomes>>>,
    /// The cached outcomes of tabulations, by the tabulation's number and the table's index.
    tables: FxHashMap<(u32, usize), Arc<Outcomes>>,
    /// About how many outcomes the two caches hold.
    cached: usize,
}

type CancelCheck<'c> = Box<dyn Fn() -> bool + Send + 'c>;

struct StepObserver<'c> {
    is_cancelled: CancelCheck<'c>,
    /// The preferences that have named an illegal option.
    fallbacks: BTreeSet<usize>,
}

impl Observer for StepObserver<'_> {
    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    fn notice(&mut self, notice: Notice, preference: usize, _: i64) {
        self.fallbacks.extend((notice == Notice::FellBack).then_some(preference));
    }
}

impl<'c> Stepper<'c> {
    pub fn new(
        code: &'c Code,
        liveness: &'c Liveness,
        tables: &'c SharedTables,
        is_cancelled: CancelCheck<'c>,
    ) -> Self {
        let machine = Machine::new(code).sharing(tables).following(&liveness.instructions);
        let observer = StepObserver { is_cancelled, fallbacks: BTreeSet::new() };
        Self { machine, liveness, observer, rolls: FxHashMap::default(), tables: FxHashMap::default(), cached: 0 }
    }

    /// The preferences that have named an illegal option on any path explored so far.
    pub fn fallbacks(&self) -> &BTreeSet<usize> {
        &self.observer.fallbacks
    }

    /// Starts a new trial, and runs to its first fork.
    pub fn begin(&mut self) -> Result<Stop> {
        let code = self.machine.code;
        self.machine.reset();
        self.machine.registers[..code.program.globals.len()].fill(0);
        self.run_to_fork(code.start as usize)
    }

    pub fn save(&mut self, at: usize, bytes: &mut Vec<u8>) {
        self.machine.save(self.liveness, at, bytes);
    }

    pub fn restore(&mut self, bytes: &[u8]) -> usize {
        self.machine.restore(self.liveness, bytes)
    }

    /// The choice at this fork, or `None` if chance decides there.
    pub fn ask(&mut self, at: usize) -> Option<Asked> {
        self.machine.ask(at)
    }

    /// What this metric has gained since the position was restored. It is 0 if the metric is still live at `stop`,
    /// because the next position then holds its value.
    pub fn gain(&self, stop: Stop, metric: usize) -> i64 {
        match stop {
            Stop::At(at) if !self.liveness.frames[at].settled.contains(&(metric as Register)) => 0,
            Stop::At(_) | Stop::Ended(_) => self.machine.global(metric),
        }
    }

    /// Runs from the address `next` to a fork or the end. A tabulation with no table and a choice with one option are
    /// not forks.
    fn run_to_fork(&mut self, mut next: usize) -> Result<Stop> {
        let (mut dice, streams) = (self.machine.spare_dice.clone(), Seed::new(0).trial(0));
        loop {
            let context =
                &mut Context { dice: &mut dice, agent_dice: streams.agent_dice(0), observer: &mut self.observer };
            let at = match self.machine.run(next, None, context) {
                Ok(ending) => return Ok(Stop::Ended(ending)),
                Err((at, Trap::Paused)) => at,
                Err((at, trap)) => return Err(self.machine.fault(at, trap)),
            };
            let is_a_fork = if let Instruction::Tabulation(number, _) = self.machine.code.instructions[at] {
                self.table(at, number).is_some()
            } else {
                // A sole option is also the fixed agent's option, so the answer's register holds it already.
                self.ask(at).is_none() || self.machine.options.len() != 1
            };
            if is_a_fork {
                return Ok(Stop::At(at));
            }
            next = at + 1;
        }
    }

    /// The table of this tabulation for its current inputs, if there is one.
    fn table(&mut self, at: usize, number: u32) -> Option<&OddsTable> {
        let position = self.machine.find_table(at, number as usize, &()).ok()??;
        self.machine.local_cache.tables[position].table.as_deref()
    }

    /// The outcomes of a fork, with their probabilities. A choice's outcomes are its options, with equal weights.
    /// `None` if there are too many to list.
    pub fn ways(&mut self, at: usize) -> Result<Option<Arc<Outcomes>>> {
        use Instruction::*;
        let evenly = |values: &[i64]| Outcomes::by_weight(values.iter().map(|&value| (value, 1)));
        let (instruction, machine) = (self.machine.code.instructions[at], &mut self.machine);
        let ways = if let Tabulation(number, _) = instruction {
            return Ok(self.table_outcomes(at, number));
        } else if let Choose(_) = instruction {
            machine.ask(at).map(|_| evenly(&machine.options)).ok_or(Trap::Paused)
        } else if let OnList(ListOperation::AnyDistinct | ListOperation::AnyOption, _, list, _) = instruction {
            machine.load_options(machine.get(list));
            Ok(evenly(&machine.options))
        } else if let OnList(operation, _, list, weight) = instruction {
            let weight = (operation == ListOperation::PickByWeight).then(|| machine.get(weight) as usize);
            machine.index_outcomes(machine.get(list), weight)
        } else if let Chance(_, times, out_of) = instruction {
            let (times, out_of) = (machine.get(times), machine.get(out_of));
            let ways = |times: i64| Outcomes::by_weight([(0, out_of - times), (1, times)]);
            rolls::chance(times, out_of, &mut machine.spare_dice).map(|_| ways(times.clamp(0, out_of)))
        } else {
            return self.roll(at);
        };
        ways.map(|ways| Some(Arc::new(ways))).map_err(|trap| machine.fault(at, trap))
    }

    fn table_outcomes(&mut self, at: usize, number: u32) -> Option<Arc<Outcomes>> {
        let index = self.machine.code.tabulations[number as usize].table_index(|input| self.machine.get(input))?;
        if !self.tables.contains_key(&(number, index)) {
            let ways = Outcomes::of(self.table(at, number)?);
            self.make_room(ways.len());
            self.tables.insert((number, index), Arc::new(ways));
        }
        self.tables.get(&(number, index)).cloned()
    }

    /// Counts a new entry of this many outcomes, and clears both caches if they are full.
    fn make_room(&mut self, results: usize) {
        self.cached += results + 10;
        if self.cached > MOST_CACHED {
            (self.rolls, self.tables, self.cached) = Default::default();
        }
    }

    /// The dice that the instruction at `at` would roll now, or `None` if it is not a roll.
    fn roll_key(&self, at: usize) -> Option<RollKey> {
        let get = |register| self.machine.get(register);
        let hit = |reading, least| if reading == Reading::Hits { get(least) } else { 0 };
        let instruction = self.machine.code.instructions[at];
        if let Instruction::Die(_, sides) = instruction {
            Some((vec![[1, sides.into(), 0, 0, 1]], Reading::Total, 0))
        } else if let Instruction::Roll { reading, style, count, sides, kept, least, .. } = instruction {
            Some((vec![[get(count), get(sides), get(kept), style.into(), 1]], reading, hit(reading, least)))
        } else if let Instruction::RollStored { reading, dice, least, .. } = instruction {
            Some((self.machine.items(get(dice)).as_chunks().0.to_vec(), reading, hit(reading, least)))
        } else {
            None
        }
    }

    /// The dice that this fork would roll now, with how they are read.
    pub fn dice_in_words(&self, at: usize) -> Option<String> {
        let (terms, reading, least) = self.roll_key(at)?;
        let dice = self.machine.terms_in_words(&terms);
        Some(if reading == Reading::Hits { format!("{dice}, hitting on {least}") } else { dice })
    }

    fn roll(&mut self, at: usize) -> Result<Option<Arc<Outcomes>>> {
        let Some(key) = self.roll_key(at) else { return Ok(None) };
        if let Some(known) = self.rolls.get(&key) {
            return Ok(known.clone());
        }
        self.machine.check_roll(at, &key)?;
        let ways = outcomes_of(&self.machine.code.styles, &key.0, key.1, key.2).map(Arc::new);
        self.make_room(ways.as_ref().map_or(0, |ways| ways.len()));
        self.rolls.insert(key, ways.clone());
        Ok(ways)
    }

    /// Applies one of a fork's outcomes, and runs to the next fork or the end.
    pub fn take(&mut self, at: usize, outcome: &[i64]) -> Result<Stop> {
        use Instruction::*;
        let (code, machine, mut next) = (self.machine.code, &mut self.machine, at + 1);
        let instruction = code.instructions[at];
        if let Tabulation(number, past) = instruction {
            match &code.tabulations[number as usize].outputs {
                Outputs::Values(outputs) => {
                    outputs.iter().zip(outcome).for_each(|(to, value)| machine.set(*to, *value))
                }
                Outputs::Faces(list) => machine.heap.fill(machine.get(*list), outcome),
            }
            next = past as usize;
        } else if let Roll { to, reading, .. } | RollStored { to, reading, .. } = instruction
            && reading.is_a_pool()
        {
            machine.heap.fill(machine.get(to), outcome);
        } else if let OnList(ListOperation::Draw, to, list, _) = instruction {
            let drawn = machine.heap.items_mut(machine.get(list)).map(|items| items.remove(outcome[0] as usize));
            let drawn = drawn.map_err(|trap| machine.fault(at, trap))?;
            machine.set(to, drawn);
        } else if let OnList(ListOperation::Pick | ListOperation::PickByWeight, to, list, _) = instruction {
            machine.set(to, machine.items(machine.get(list))[outcome[0] as usize]);
        } else if let Choose(question) = instruction {
            machine.set(code.questions[question as usize].chosen, outcome[0]);
        } else if let Die(to, _) | Chance(to, ..) | OnList(_, to, ..) | Roll { to, .. } | RollStored { to, .. } =
            instruction
        {
            machine.set(to, outcome[0]);
        }
        self.run_to_fork(next)
    }
}

impl Machine<'_> {
    /// The distribution of the index that a draw or a pick takes from a list. A run of equal items counts as one
    /// outcome. For a weighted pick, `weight` is the index of the weight within a row.
    fn index_outcomes(&self, list: i64, weight: Option<usize>) -> Result<Outcomes, Trap> {
        let weight = |item: i64| weight.map_or(1, |weight| self.items(item).get(weight).copied().unwrap_or(0));
        let total = self.items(list).iter().fold(0i64, |total, item| total.saturating_add(weight(*item)));
        if !(1..=i32::MAX.into()).contains(&total) {
            return Err(if self.items(list).is_empty() { Trap::Empty } else { Trap::Weights(total) });
        }
        let mut end = 0;
        Ok(Outcomes::by_weight(self.items(list).chunk_by(|a, b| a == b).map(|run| {
            end += run.len() as i64;
            (end - 1, weight(run[0]) * run.len() as i64)
        })))
    }

    /// Rolls the dice once and discards the result, to raise any error that the roll would raise in play.
    fn check_roll(&mut self, at: usize, (terms, reading, least): &RollKey) -> Result<(), Error> {
        let (mut dice, pool) = (self.spare_dice.clone(), self.heap.new_object(Shape::Plain));
        let context = &mut Context { dice: &mut dice, agent_dice: (), observer: &mut () };
        let with = if reading.is_a_pool() { pool } else { *least };
        let rolled = if let Instruction::RollStored { dice, .. } = self.code.instructions[at] {
            self.roll_stored(at, self.get(dice), *reading, with, context)
        } else {
            self.roll(at, terms[0], *reading, with, context)
        };
        rolled.map(drop).map_err(|trap| self.fault(at, trap))
    }
}
