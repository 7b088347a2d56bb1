//! Lists the exact distribution of each roll in a game file.
//!
//! A roll such as `(n)d6` depends on the state of play, so sample trials are played to find the forms that it takes
//! (`2d6`, `3d6`), and each common form is listed.

use std::collections::BTreeMap;

use super::play::BoundMode;
use crate::dice::{Chance, Dice, Seed};
use crate::engine::Control;
use crate::exact::Problem;
use crate::fraction::Scale;
use crate::language::data::{CERTAIN, percent};
use crate::language::source::Span;
use crate::language::types::Type;
use crate::model::{Spread, Unsolved};
use crate::vm::bytecode::{Agent, Code, Instruction, ListOperation, Purpose, Register};
use crate::vm::interpreter::{Stepper, Stop};
use crate::vm::odds::Outcomes;

/// The most work that is spent on sampling with one agent, counted in rolls, choices, loop passes and calls.
const WORK_BUDGET: u64 = 500_000;
/// The most trials that are sampled with one agent.
const TRIALS: u64 = 3000;
/// A roll with more outcomes than this is computed again each time, so each outcome counts against the work budget.
const MOST_CACHED_OUTCOMES: usize = 10_000;
/// How many forms of one roll are listed. The commonest are chosen.
const MOST_FORMS: usize = 12;
/// How many different forms of one roll are counted while sampling.
const MOST_COUNTED: usize = 200;

/// By a roll's span and then by its form, such as `3d6`: how often that form came up, and its distribution.
type Rolls = BTreeMap<Span, BTreeMap<String, (u64, Spread)>>;

impl BoundMode {
    /// Returns the distribution of each roll, in source order. It samples with both the fixed agent and the novice, to
    /// reach more of the rules.
    pub(super) fn each_roll(&self, control: &Control) -> Result<Vec<Spread>, Unsolved> {
        let mut rolls = Rolls::new();
        for agent in [Agent::Fixed, Agent::Novice] {
            let code = self.with_agent(agent, &self.code.program, Vec::new())?.code_to(Purpose::Enumerate)?;
            self.as_a_problem(&code, &[], control, |problem| sample_rolls(problem, &mut rolls))?;
        }
        let commonest = |forms: BTreeMap<String, (u64, Spread)>| {
            let mut forms: Vec<_> = forms.into_values().collect();
            forms.sort_by_key(|(times, _)| std::cmp::Reverse(*times));
            forms.truncate(MOST_FORMS);
            forms.sort_by(|(_, a), (_, b)| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
            forms.into_iter().map(|(_, spread)| spread)
        };
        let (mut all, mut times) =
            (rolls.into_values().flat_map(commonest).collect::<Vec<_>>(), BTreeMap::<_, u32>::new());
        for roll in &mut all {
            if let time @ 2.. = *times.entry(roll.name.clone()).and_modify(|times| *times += 1).or_insert(1) {
                roll.name += &format!(" ({time})");
            }
        }
        Ok(all)
    }
}

/// Records every roll with constant operands, and then every roll that comes up in the sample trials.
fn sample_rolls(problem: Problem<'_>, rolls: &mut Rolls) -> Result<(), Unsolved> {
    let (code, mut stepper, mut dice, mut work) = (problem.code, problem.stepper(), Seed::new(0).trial(0).scene(0), 0);
    for at in (0..code.instructions.len()).filter(|&at| is_a_constant_roll(code, code.instructions[at])) {
        if let Ok(Some(ways)) = stepper.ways(at) {
            record_roll(code, &stepper, at, &ways, rolls);
        }
    }
    for _ in 0..TRIALS {
        let mut stop = stepper.begin();
        while let Ok(Stop::At(at)) = stop
            && work + stepper.machine.work() < WORK_BUDGET
            && let Ok(Some(ways)) = stepper.ways(at)
        {
            record_roll(code, &stepper, at, &ways, rolls);
            // Sample an outcome: each in turn is tried with its share of the probability that is left.
            let mut left = 1.0;
            let comes_up = |(_, chance): &(&[i64], f64)| dice.chance(Chance::new(chance / (left, left -= chance).0));
            let (way, _) = ways.iter().find(comes_up).unwrap_or_else(|| ways.get(0));
            let cost = if ways.len() > MOST_CACHED_OUTCOMES { ways.len() } else { 1 + ways.len() / 50 };
            (stop, work) = (stepper.take(at, way), work + cost as u64);
        }
        // A trial that stopped early may have met a roll with too many outcomes to list, which is slow to find out.
        work += if matches!(stop, Ok(Stop::At(_))) { WORK_BUDGET / 4 } else { 0 };
        work += stepper.machine.work();
        problem.control.check_stopped()?;
        if work >= WORK_BUDGET {
            break;
        }
    }
    Ok(())
}

/// Whether the instruction is a roll whose operands are all constants or parameters.
fn is_a_constant_roll(code: &Code, instruction: Instruction) -> bool {
    let is_known =
        |register: &Register| code.constants.iter().chain(&code.parameters).any(|(known, _)| known == register);
    if let Instruction::Roll { count, sides, kept, least, .. } = instruction {
        [count, sides, kept, least].iter().all(is_known)
    } else if let Instruction::RollStored { dice: a, least: b, .. } | Instruction::Chance(_, a, b) = instruction {
        [a, b].iter().all(is_known)
    } else {
        matches!(instruction, Instruction::Die(..))
    }
}

/// Counts the present form of the instruction at address `at`, if it is a roll, a `chance` or a pick from a table.
fn record_roll(code: &Code, stepper: &Stepper<'_>, at: usize, ways: &Outcomes, rolls: &mut Rolls) {
    let (machine, span) = (&stepper.machine, code.spans[at]);
    let instruction = code.instructions[at];
    let (form, table) = if let Instruction::Chance(_, times, out_of) = instruction {
        match (machine.get(times), machine.get(out_of)) {
            (times, CERTAIN) => (percent(times), None),
            (times, out_of) => (format!("{times}, {out_of}"), None),
        }
    } else if let Instruction::OnList(ListOperation::Pick | ListOperation::PickByWeight, _, list, _) = instruction {
        let Some(table) = code.tables.iter().position(|rows| *rows == machine.get(list)) else { return };
        (String::new(), Some(table))
    } else {
        let Some(dice) = stepper.dice_in_words(at) else { return };
        (dice, None)
    };
    let forms = rolls.entry(span).or_default();
    if let Some((times, _)) = forms.get_mut(&form) {
        *times += 1;
    } else if forms.len() < MOST_COUNTED {
        forms.insert(form.clone(), (1, spread(code, at, &form, table, ways)));
    }
}

/// Builds the distribution of one form of a roll, with a name such as `line 12: (n)d6 as 3d6`.
fn spread(code: &Code, at: usize, form: &str, table: Option<usize>, ways: &Outcomes) -> Spread {
    let (sources, span, mut odds) = (&code.program.sources, code.spans[at], BTreeMap::<i64, f64>::new());
    ways.iter().for_each(|(way, chance)| *odds.entry(way.first().copied().unwrap_or(0)).or_default() += chance);
    let word = |&value: &i64| match (code.instructions[at], table) {
        (Instruction::Chance(..), _) => Some((value == 1).to_string()),
        (_, table) => {
            Some(code.show(code.objects[code.tables[table?] as usize].items[value as usize], Type::Row(table?)))
        }
    };
    let (file, written) = (&sources.files()[span.file as usize], sources.quote(span));
    let line = 1 + file.text()[..span.start as usize].matches('\n').count();
    let of_file = if span.file == 0 { String::new() } else { format!(" of {}", file.name()) };
    let is_evident = written.contains(form) || form.strip_prefix('1').is_some_and(|die| written == die);
    let form = if is_evident { String::new() } else { format!(" as {form}") };
    let is_a_pool = matches!(
        code.instructions[at],
        Instruction::Roll { reading, .. } | Instruction::RollStored { reading, .. } if reading.is_a_pool()
    );
    let part = if is_a_pool { ", highest die" } else { "" };
    let (name, words) =
        (format!("line {line}{of_file}: {written}{form}{part}"), odds.keys().filter_map(word).collect());
    Spread { name, words, scale: Scale::Whole, outcomes: odds.into_iter().collect(), gaps: [false, ways.is_cut] }
}
