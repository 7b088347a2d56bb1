//! Play that stops wherever it can go more than one way, and goes on whichever way it is told.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::messages::Trap;
use super::{Asked, Context, Machine, Observer, rolls};
use crate::dice::{OddsTable, Seed};
use crate::error::{Error, Result};
use crate::vm::bytecode::{Code, Instruction, ListOperation, Reading, Register, Shape, TERM};
use crate::vm::liveness::Liveness;
use crate::vm::odds::{Outcomes, outcomes_of};
use crate::vm::tabulation::{Outputs, SharedTables};

/// The odds of rolls are forgotten when they have this many results between them.
const MOST_KEPT: usize = 200_000;

#[derive(Clone, Copy)]
pub enum Stop {
    /// With this ending, or with none.
    Ended(Option<usize>),
    /// At the fork with this address.
    At(usize),
}

/// Unrolled dice, how they are read, and the least face that is a hit.
type Throw = (Vec<[i64; TERM]>, Reading, i64);

pub struct Stepper<'c> {
    pub machine: Machine<'c>,
    liveness: &'c Liveness,
    listener: Listener<'c>,
    rolls: FxHashMap<Throw, Option<Arc<Outcomes>>>,
    /// By shortcut and place.
    tables: FxHashMap<(u32, usize), Arc<Outcomes>>,
    kept: usize,
}

type CallOff<'c> = Box<dyn Fn() -> bool + Send + 'c>;

struct Listener<'c> {
    is_cancelled: CallOff<'c>,
    /// The wishes that have been found illegal.
    fallbacks: BTreeSet<usize>,
}

impl Observer for Listener<'_> {
    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    fn fell_back(&mut self, preferred: usize) {
        self.fallbacks.insert(preferred);
    }
}

impl<'c> Stepper<'c> {
    pub fn new(code: &'c Code, liveness: &'c Liveness, tables: &'c SharedTables, is_cancelled: CallOff<'c>) -> Self {
        let machine = Machine::new(code).sharing(tables).following(&liveness.instructions);
        let listener = Listener { is_cancelled, fallbacks: BTreeSet::new() };
        Self { machine, liveness, listener, rolls: FxHashMap::default(), tables: FxHashMap::default(), kept: 0 }
    }

    /// The wishes that were not legal somewhere on the ways that it has taken.
    pub fn fallbacks(&self) -> &BTreeSet<usize> {
        &self.listener.fallbacks
    }

    pub fn begin(&mut self) -> Result<Stop> {
        let code = self.machine.code;
        self.machine.reset();
        self.machine.registers[..code.program.globals.len()].fill(0);
        self.go_from(code.start as usize)
    }

    pub fn save(&mut self, at: usize, bytes: &mut Vec<u8>) {
        self.machine.save(self.liveness, at, bytes);
    }

    pub fn restore(&mut self, bytes: &[u8]) -> usize {
        self.machine.restore(self.liveness, bytes)
    }

    /// `None` if chance decides at this fork.
    pub fn ask(&mut self, at: usize) -> Option<Asked> {
        self.machine.ask(at)
    }

    /// What this metric has gained since the position was restored, if the position will not hold it.
    pub fn gain(&self, stop: Stop, metric: usize) -> i64 {
        match stop {
            Stop::At(at) if !self.liveness.frames[at].settled.contains(&(metric as Register)) => 0,
            _ => self.machine.global(metric),
        }
    }

    fn go_from(&mut self, mut next: usize) -> Result<Stop> {
        let (mut dice, streams) = (self.machine.spare_dice.clone(), Seed::new(0).trial(0));
        loop {
            let table =
                &mut Context { dice: &mut dice, agent_dice: streams.agent_dice(0), observer: &mut self.listener };
            let at = match self.machine.run(next, None, table) {
                Ok(ending) => return Ok(Stop::Ended(ending)),
                Err((at, Trap::Paused)) => at,
                Err((at, trap)) => return Err(self.machine.fault(at, trap)),
            };
            match self.machine.code.instructions[at] {
                Instruction::Tabulation(number, _) if self.table(at, number).is_none() => next = at + 1,
                // The only option is the fixed agent's too, and so is chosen already.
                Instruction::Choose(_) if self.ask(at).is_some() && self.machine.options.len() == 1 => next = at + 1,
                _ => return Ok(Stop::At(at)),
            }
        }
    }

    fn table(&mut self, at: usize, number: u32) -> Option<&OddsTable> {
        let position = self.machine.find_table(at, number as usize, &()).ok()??;
        self.machine.directory.found[position].table.as_deref()
    }

    /// The ways on from a fork, where a choice's are its options, evenly. `None` if there are too many to list.
    pub fn ways(&mut self, at: usize) -> Result<Option<Arc<Outcomes>>> {
        use Instruction::*;
        let evenly = |values: &[i64]| Outcomes::by_weight(values.iter().map(|&value| (value, 1)));
        let machine = &mut self.machine;
        let ways = match machine.code.instructions[at] {
            Tabulation(number, _) => return Ok(self.rows(at, number)),
            Choose(_) => machine.ask(at).map(|_| evenly(&machine.options)).ok_or(Trap::Paused),
            OnList(ListOperation::AnyDistinct | ListOperation::AnyOption, _, list, _) => {
                machine.offer(machine.get(list));
                Ok(evenly(&machine.options))
            }
            OnList(ListOperation::PickByWeight, _, list, weight) => {
                machine.places(machine.get(list), Some(machine.get(weight) as usize))
            }
            OnList(_, _, list, _) => machine.places(machine.get(list), None),
            Chance(_, times, out_of) => {
                let (times, out_of) = (machine.get(times), machine.get(out_of));
                let ways = |times: i64| Outcomes::by_weight([(0, out_of - times), (1, times)]);
                rolls::chance(times, out_of, &mut machine.spare_dice).map(|_| ways(times.clamp(0, out_of)))
            }
            _ => return self.roll(at),
        };
        ways.map(|ways| Some(Arc::new(ways))).map_err(|trap| machine.fault(at, trap))
    }

    fn rows(&mut self, at: usize, number: u32) -> Option<Arc<Outcomes>> {
        let place = self.machine.code.tabulations[number as usize].place(|input| self.machine.get(input))?;
        if !self.tables.contains_key(&(number, place)) {
            let ways = Outcomes::of(self.table(at, number)?);
            self.make_room(ways.len());
            self.tables.insert((number, place), Arc::new(ways));
        }
        self.tables.get(&(number, place)).cloned()
    }

    fn make_room(&mut self, results: usize) {
        self.kept += results + 10;
        if self.kept > MOST_KEPT {
            (self.rolls, self.tables, self.kept) = Default::default();
        }
    }

    fn throw(&self, at: usize) -> Option<Throw> {
        let get = |register| self.machine.get(register);
        let hit = |reading, least| if reading == Reading::Hits { get(least) } else { 0 };
        match self.machine.code.instructions[at] {
            Instruction::Die(_, sides) => Some((vec![[1, sides.into(), 0, 0, 1]], Reading::Total, 0)),
            Instruction::Roll { reading, style, count, sides, kept, least, .. } => {
                Some((vec![[get(count), get(sides), get(kept), style.into(), 1]], reading, hit(reading, least)))
            }
            Instruction::RollKept { reading, dice, least, .. } => {
                Some((self.machine.items(get(dice)).as_chunks().0.to_vec(), reading, hit(reading, least)))
            }
            _ => None,
        }
    }

    /// The dice that this fork would roll now, with how they are read.
    pub fn dice_in_words(&self, at: usize) -> Option<String> {
        let (terms, reading, least) = self.throw(at)?;
        let dice = self.machine.terms_in_words(&terms);
        Some(if reading == Reading::Hits { format!("{dice}, hitting on {least}") } else { dice })
    }

    fn roll(&mut self, at: usize) -> Result<Option<Arc<Outcomes>>> {
        let Some(throw) = self.throw(at) else { return Ok(None) };
        if let Some(known) = self.rolls.get(&throw) {
            return Ok(known.clone());
        }
        self.machine.try_rolling(at, &throw)?;
        let ways = outcomes_of(&self.machine.code.styles, &throw.0, throw.1, throw.2).map(Arc::new);
        self.make_room(ways.as_ref().map_or(0, |ways| ways.len()));
        self.rolls.insert(throw, ways.clone());
        Ok(ways)
    }

    /// Plays on from a fork by one of its ways.
    pub fn take(&mut self, at: usize, way: &[i64]) -> Result<Stop> {
        use Instruction::*;
        let (code, machine, mut next) = (self.machine.code, &mut self.machine, at + 1);
        match code.instructions[at] {
            Tabulation(number, past) => {
                match &code.tabulations[number as usize].outputs {
                    Outputs::Values(outputs) => {
                        outputs.iter().zip(way).for_each(|(to, value)| machine.set(*to, *value))
                    }
                    Outputs::Faces(list) => machine.heap.fill(machine.get(*list), way),
                }
                next = past as usize;
            }
            Roll { to, reading, .. } | RollKept { to, reading, .. } if reading.is_a_pool() => {
                machine.heap.fill(machine.get(to), way)
            }
            OnList(ListOperation::Draw, to, list, _) => {
                let drawn = machine.heap.items_mut(machine.get(list)).map(|items| items.remove(way[0] as usize));
                let drawn = drawn.map_err(|trap| machine.fault(at, trap))?;
                machine.set(to, drawn);
            }
            OnList(ListOperation::Pick | ListOperation::PickByWeight, to, list, _) => {
                machine.set(to, machine.items(machine.get(list))[way[0] as usize])
            }
            Choose(question) => machine.set(code.questions[question as usize].chosen, way[0]),
            Die(to, _) | Chance(to, ..) | OnList(_, to, ..) | Roll { to, .. } | RollKept { to, .. } => {
                machine.set(to, way[0])
            }
            _ => {}
        }
        self.go_from(next)
    }
}

impl Machine<'_> {
    /// The places in a list that may be drawn or picked. Equal neighbours count as one. `weight` is where each row has its.
    fn places(&self, list: i64, weight: Option<usize>) -> Result<Outcomes, Trap> {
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

    /// Meets any fault that the roll would.
    fn try_rolling(&mut self, at: usize, (terms, reading, least): &Throw) -> Result<(), Error> {
        let (mut dice, hand) = (self.spare_dice.clone(), self.heap.make(Shape::Plain));
        let table = &mut Context { dice: &mut dice, agent_dice: (), observer: &mut () };
        let with = if reading.is_a_pool() { hand } else { *least };
        let rolled = match self.code.instructions[at] {
            Instruction::RollKept { dice, .. } => self.roll_kept(at, self.get(dice), *reading, with, table),
            _ => self.roll(at, terms[0], *reading, with, table),
        };
        rolled.map(drop).map_err(|trap| self.fault(at, trap))
    }
}
