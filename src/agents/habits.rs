//! Describes in a few words how a policy makes each choice, from a sample of its own play.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::environment::{Draws, Environment, SECOND, SIDES};
use super::guide::English;
use super::policy::{Players, Policy};
use crate::engine::Stopped;
use crate::language::types::Type;
use crate::model::Habit;
use crate::vm::bytecode::Code;

const SAMPLE: (u64, u64) = (2000, SECOND / 10);
/// The shares of decisions for "nearly always" and "mostly".
const NEARLY_ALWAYS: f64 = 0.97;
const MOSTLY: f64 = 0.7;

#[derive(Default)]
struct Tally {
    decisions: u64,
    defaults: u64,
    /// By option, if the options have names.
    taken: BTreeMap<i64, u64>,
}

/// For each side: each choice that came up, as in "decides `blue`", and how it is made.
pub fn habits_of(environment: &Environment<'_>, players: &Players) -> Result<[Vec<(String, String)>; SIDES], Stopped> {
    let (code, mut seated) = (environment.problem.code, players.seated_in(environment));
    let kind = |question: usize| code.program.types.get(code.questions[question].option);
    // By side and name, in the order of the rules.
    let mut tallies = IndexMap::new();
    for (question, it) in code.questions.iter().enumerate() {
        tallies
            .entry((usize::from(it.is_opposed), &it.name.text, kind(question)))
            .or_insert((question, Tally::default()));
    }
    environment.sample(environment.draws(Draws::Study), SAMPLE, &mut |decision, _, dice| {
        let (option, question) = (seated.choose(decision, dice), decision.question());
        let key = (environment.side_of(decision), &code.questions[question].name.text, kind(question));
        let (_, tally) = &mut tallies[&key];
        tally.decisions += 1;
        tally.defaults += u64::from(option == decision.default_option());
        if !kind(question).is_on_the_heap() {
            *tally.taken.entry(decision.options()[option]).or_default() += 1;
        }
        option
    })?;
    let mut habits = [Vec::new(), Vec::new()];
    for ((side, name, kind), (question, tally)) in tallies.into_iter().filter(|(_, it)| it.1.decisions > 0) {
        let share = |times: u64| times as f64 / tally.decisions as f64;
        let label = |option: i64| label_of(code, option, kind);
        let way = match tally
            .taken
            .iter()
            .max_by_key(|(_, times)| **times)
            .map(|(&option, &times)| (label(option), share(times)))
        {
            Some((label, NEARLY_ALWAYS..)) => format!("nearly always with “{label}”"),
            _ if share(tally.defaults) >= NEARLY_ALWAYS && code.questions[question].default.is_some() => {
                "by its default".to_owned()
            }
            Some((label, MOSTLY..)) => format!("mostly with “{label}”"),
            _ if matches!(players.sides[side], Policy::Sampled(_)) => "partly by chance".to_owned(),
            _ => Habit::VARIES.to_owned(),
        };
        habits[side].push((format!("{} `{name}`", who_decides(side)), way));
    }
    Ok(habits)
}

/// An option as a sentence names it.
pub fn label_of(code: &Code, option: i64, kind: Type) -> String {
    if kind == Type::Truth { ["no", "yes"][usize::from(option != 0)].to_owned() } else { code.show(option, kind) }
}

fn who_decides(side: usize) -> &'static str {
    if side == 0 { "decides" } else { "meets an opponent who decides" }
}

impl Policy {
    /// A guide's rules in words, a choice at a time. Any other policy has none.
    pub fn rules_in_words(&self, side: usize) -> Vec<(String, String)> {
        let Self::Guide(guide) = self else { return Vec::new() };
        let choices = guide.vocabulary.choices.iter().zip(&guide.rules).filter(|(_, rules)| !rules.is_empty());
        let habit = |(choice, rules): (&super::guide::Choice, &Vec<_>)| {
            let said = English { vocabulary: &guide.vocabulary, choice }.rules(rules).join("; ");
            (format!("{} `{}` by rule", who_decides(side), choice.name), format!("({said})"))
        };
        choices.map(habit).collect()
    }
}
