//! The odds of each roll in a game file. Where its dice depend on play, a sample of trials shows what they can be.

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

/// For each agent: forks and passes of loops, and trials.
const WORK: u64 = 500_000;
const TRIALS: u64 = 3000;
/// A roll with more than these is worked out afresh each time.
const MANY_WAYS: usize = 10_000;
/// The commonest forms that are listed for one roll, and the most that are counted.
const MOST_FORMS: usize = 12;
const MOST_COUNTED: usize = 200;

/// By where it is written and what it comes to there: how often it came up, and its odds.
type Rolls = BTreeMap<Span, BTreeMap<String, (u64, Spread)>>;

impl BoundMode {
    pub(super) fn each_roll(&self, control: &Control) -> Result<Vec<Spread>, Unsolved> {
        let mut rolls = Rolls::new();
        for agent in [Agent::Fixed, Agent::Novice] {
            let code = self.with_agent(agent, &self.code.program, Vec::new())?.code_to(Purpose::Enumerate)?;
            self.as_a_problem(&code, &[], control, |problem| look_for_rolls(problem, &mut rolls))?;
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

fn look_for_rolls(problem: Problem<'_>, rolls: &mut Rolls) -> Result<(), Unsolved> {
    let (code, mut stepper, mut dice, mut work) = (problem.code, problem.stepper(), Seed::new(0).trial(0).scene(0), 0);
    for at in (0..code.instructions.len()).filter(|&at| is_always_the_same(code, code.instructions[at])) {
        if let Ok(Some(ways)) = stepper.ways(at) {
            note(code, &stepper, at, &ways, rolls);
        }
    }
    for _ in 0..TRIALS {
        let mut stop = stepper.begin();
        while let Ok(Stop::At(at)) = stop
            && work + stepper.machine.work() < WORK
            && let Ok(Some(ways)) = stepper.ways(at)
        {
            note(code, &stepper, at, &ways, rolls);
            let mut left = 1.0;
            let comes_up = |(_, chance): &(&[i64], f64)| dice.chance(Chance::new(chance / (left, left -= chance).0));
            let (way, _) = ways.iter().find(comes_up).unwrap_or_else(|| ways.get(0));
            let price = if ways.len() > MANY_WAYS { ways.len() } else { 1 + ways.len() / 50 };
            (stop, work) = (stepper.take(at, way), work + price as u64);
        }
        // A roll that is too large to list takes long to give up on.
        work += if matches!(stop, Ok(Stop::At(_))) { WORK / 4 } else { 0 };
        work += stepper.machine.work();
        problem.control.go_on()?;
        if work >= WORK {
            break;
        }
    }
    Ok(())
}

fn is_always_the_same(code: &Code, instruction: Instruction) -> bool {
    let is_known =
        |register: &Register| code.constants.iter().chain(&code.parameters).any(|(known, _)| known == register);
    match instruction {
        Instruction::Die(..) => true,
        Instruction::Roll { count, sides, kept, least, .. } => [count, sides, kept, least].iter().all(is_known),
        Instruction::RollKept { dice: a, least: b, .. } | Instruction::Chance(_, a, b) => [a, b].iter().all(is_known),
        _ => false,
    }
}

fn note(code: &Code, stepper: &Stepper<'_>, at: usize, ways: &Outcomes, rolls: &mut Rolls) {
    let (machine, span) = (&stepper.machine, code.spans[at]);
    let (form, table) = match code.instructions[at] {
        Instruction::Chance(_, times, out_of) => match (machine.get(times), machine.get(out_of)) {
            (times, CERTAIN) => (percent(times), None),
            (times, out_of) => (format!("{times}, {out_of}"), None),
        },
        Instruction::OnList(ListOperation::Pick | ListOperation::PickByWeight, _, list, _) => {
            let Some(table) = code.tables.iter().position(|rows| *rows == machine.get(list)) else { return };
            (String::new(), Some(table))
        }
        _ if let Some(dice) = stepper.dice_in_words(at) => (dice, None),
        _ => return,
    };
    let forms = rolls.entry(span).or_default();
    if let Some((times, _)) = forms.get_mut(&form) {
        *times += 1;
    } else if forms.len() < MOST_COUNTED {
        forms.insert(form.clone(), (1, spread(code, at, &form, table, ways)));
    }
}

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
    let part = match code.instructions[at] {
        Instruction::Roll { reading, .. } | Instruction::RollKept { reading, .. } if reading.is_a_pool() => {
            ", highest die"
        }
        _ => "",
    };
    let (name, words) =
        (format!("line {line}{of_file}: {written}{form}{part}"), odds.keys().filter_map(word).collect());
    Spread { name, words, scale: Scale::Whole, outcomes: odds.into_iter().collect(), gaps: [false, ways.is_cut] }
}
