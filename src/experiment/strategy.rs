//! The `strategy` command: reports the rules of thumb that the steady agent learns (the guide), compares that agent
//! with the others, and exports the guide as the tactics of `strategy.toml`.

use super::Watcher;
use super::candidate::Candidate;
use super::ladder::{Ladder, entry, same_opponent};
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
use super::plan::Experiment;
use super::run::Run;
use crate::error::Result;
use crate::model::{self, RuleOfThumb};
use crate::params::{Data, Entry, Kind, Section, Value};
use crate::results::{Command, Results};
use crate::scenario::Scenario;

/// The agent that plays by the guide.
const STEADY: &str = "steady";
/// The cap on the default number of trials.
const DEFAULT_TRIALS_CAP: u64 = 100_000;

pub struct Strategy {
    run: Run,
    ladder: Option<Ladder>,
}

impl Strategy {
    pub fn plan(scenario: &Scenario, options: &CheckedOptions) -> Result<Self> {
        scenario.bind()?.has_a_strategy()?;
        let changes = scenario.playing_as(STEADY);
        let steady = Candidate::base(scenario).changed(String::new(), &changes)?.scenario;
        let trials = trials_within_budget(scenario, scenario.game.agents.len(), BUDGET).min(DEFAULT_TRIALS_CAP);
        let run = Run::from_outline(Outline::new(Command::Strategy, &steady, trials, options)?)?;
        Ok(Self { ladder: Ladder::plan(&run.base.without_stopping_rule(), options)?, run })
    }
}

impl Experiment for Strategy {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut results, outline) = (self.run.results(watcher)?, &self.run.outline);
        let Some((trials, ladder)) = results.cases.first().map(|case| case.trials).zip(self.ladder) else {
            return Ok(results);
        };
        for (part, played) in ladder.play(&mut results, trials, watcher)?.into_iter().filter(|(_, it)| !it.partial) {
            results.warnings.extend(played.warnings.iter().cloned());
            results.parts.push(Results { part: Some(part), ..played.into_part() });
        }
        match results.strategy.as_ref().map(|strategy| by_tactics(&outline.scenario, strategy)).transpose() {
            Ok(scenario) => results.guided_scenario = scenario.map(|scenario| scenario.to_toml()),
            Err(error) => results.warnings.push(format!("There is no strategy.toml, as {}.", error.message())),
        }
        Ok(outline.conclude(results, true, watcher.control))
    }
}

/// The scenario for `strategy.toml`: the fixed agent plays, with the guide's rules appended to the scenario's tactics.
fn by_tactics(steady: &Scenario, strategy: &model::Strategy) -> Result<Scenario> {
    let (params, mut changes) = (steady.params(), Vec::from_iter(same_opponent(steady)));
    let row = |choice: &str, RuleOfThumb { when, wish, .. }: &RuleOfThumb| {
        let name = choice.to_lowercase();
        let kind = params.iter().find(|param| param.key == format!("policy.{name}")).map(|param| &param.kind);
        let wish = Entry { key: name, place: None, value: plainest_value(wish, kind) };
        Data::Table((!when.is_empty()).then(|| entry("when", when)).into_iter().chain([wish]).collect())
    };
    let own = strategy.choices.iter().filter(|advice| !advice.is_opposed);
    let rows =
        own.flat_map(|advice| advice.rules.iter().filter(|it| !it.wish.is_empty()).map(|it| row(&advice.choice, it)));
    let rows: Vec<Value> = rows.map(Value::from).collect();
    for param in &params {
        let value = match param.section {
            Section::Agent => {
                steady.game.agents.iter().find(|agent| agent.follows_keys).map(|it| it.name.as_str().into())
            }
            Section::Choices | Section::Seats => {
                (*steady.value_of(param) != param.default).then(|| param.default.clone())
            }
            Section::Tactics => Some(steady.value_of(param).items().iter().chain(&rows).cloned().collect()),
            Section::Scenario | Section::Party | Section::Setup | Section::Rules | Section::Opponent => None,
        };
        changes.extend(value.map(|value| Entry { key: param.key.clone(), place: None, value }));
    }
    let mut scenario = steady.clone();
    scenario.apply(&changes)?;
    scenario.bind().map(|_| scenario)
}

/// Turns the expression that a rule picks into the plainest TOML value: a number, a boolean, or a listed option without
/// its inner quotes. Any other expression stays as text.
fn plainest_value(wish: &str, kind: Option<&Kind>) -> Value {
    let options = if let Some(Kind::Preference(options)) = kind { &options[..] } else { &[] };
    let is_plain = |word: &&String| wish == format!("\"{word}\"") && word.chars().all(char::is_alphabetic);
    let word = options.iter().find(is_plain).filter(|_| options.iter().all(|option| option != "true"));
    match (wish.parse::<i64>(), wish.parse::<bool>()) {
        (Ok(number), _) => number.into(),
        (_, Ok(switch)) => switch.into(),
        _ => word.map_or(wish, String::as_str).into(),
    }
}
