//! Dispatches the page's queries (sweep, tune, replay, report and so on): runs each as an experiment, and sends the
//! result as a JSON event.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::learning::without_learning;
use super::live::{Live, with_pin_names};
use super::studies::Study;
use super::work::Work;
use super::{Responder, view, wording};
use crate::dice::Seed;
use crate::error::Result;
use crate::experiment::{self, Question, Request, Watcher, WhichTrial};
use crate::model::{Simulation, Unsolved};
use crate::params::{Data, Param};
use crate::render::csv::Dialect;
use crate::render::html;
use crate::report::document::{Block, Section};
use crate::report::{self, number::Unit};
use crate::results::Results;
use crate::scenario::Scenario;

/// How many trials are played to get the line counts in the editor's margin.
const MARGIN_TRIALS: u64 = 2000;
/// The budget for each case of the sensitivity analysis that finds the levers: trials times the mode's `cost`.
const LEVER_BUDGET: u64 = 20_000;
/// How many keys are listed under "What matters most".
const MOST_LEVERS: usize = 6;

/// The JSON body of a request to the `ask` route.
#[derive(Deserialize)]
#[serde(tag = "question", rename_all = "snake_case")]
pub enum Query {
    Live(Live),
    Learn { work: Work, is_narrow: bool },
    Guide { work: Work },
    Sweep { work: Work, vary: String },
    Tune { work: Work, vary: String, target: String },
    Studies { work: Work },
    Study { work: Work, study: Study, dialect: Dialect },
    Replay { work: Work, condition: String },
    Trial { work: Work, trial: u64 },
    Report { work: Work },
    Levers { work: Work },
    Margin { work: Work },
    Dice { work: Work, expression: String },
}

impl Query {
    #[cfg(target_family = "wasm")]
    fn work(&self) -> &Work {
        match self {
            Self::Live(Live { work, .. })
            | Self::Learn { work, .. }
            | Self::Guide { work }
            | Self::Sweep { work, .. }
            | Self::Tune { work, .. }
            | Self::Studies { work }
            | Self::Study { work, .. }
            | Self::Replay { work, .. }
            | Self::Trial { work, .. }
            | Self::Report { work }
            | Self::Levers { work }
            | Self::Margin { work }
            | Self::Dice { work, .. } => work,
        }
    }

    /// Whether an agent plays that must solve the game. That may take a gigabyte, which peers would each take again.
    #[cfg(target_family = "wasm")]
    pub fn needs_a_solution(&self, page: &super::Page) -> bool {
        let solves = |scenario: &Scenario| scenario.agent().into_iter().chain(scenario.opponent()).any(|it| it.solves);
        page.scenarios(self.work()).is_ok_and(|scenarios| scenarios.iter().any(solves))
    }
}

impl Responder<'_> {
    /// Answers a question on the caller's thread pool.
    pub fn answer(&self, query: &Query) -> Result<()> {
        let play = |work: &Work, question| self.play(&work.request(self.page, question)?);
        let event = match query {
            Query::Live(live) => return self.live(live),
            Query::Learn { work, is_narrow } => return self.learn(work, view::width(*is_narrow)),
            Query::Guide { work } => return self.guide(work),
            Query::Sweep { work, vary } => view::answer(play(work, Question::Sweep { vary: vec![vary.clone()] })?)?,
            Query::Tune { work, vary, target } => {
                let (vary, target) = (vec![vary.clone()], vec![target.clone()]);
                view::answer(play(work, Question::Tune { vary, target, across: Vec::new(), each: false })?)?
            }
            Query::Studies { work } => self.studies_on_offer(work)?,
            Query::Study { work, study, dialect } => self.study(work, study, *dialect)?,
            Query::Replay { work, condition } => {
                view::answer(play(work, Question::Replay(WhichTrial::Where(condition.clone())))?)?
            }
            Query::Trial { work, trial } => {
                view::answer(play(work, Question::Replay(WhichTrial::Trial(trial.to_string())))?)?
            }
            Query::Report { work } => json!({ "files": { "report.html": self.report(work)? } }),
            Query::Levers { work } => json!({ "levers": self.levers(work)? }),
            Query::Margin { work } => json!({ "margin": self.margin(work)? }),
            Query::Dice { work, expression } => {
                let scenario = self.page.scenario(&work.source, &work.now);
                let expression = scenario.map_or(expression.clone(), |it| with_parameters(expression, &it));
                let (results, warnings) = experiment::dice(&[expression])?;
                view::answer(Results { warnings: warnings.iter().map(wording::sentence).collect(), ..results })?
            }
        };
        self.send(event);
        Ok(())
    }

    pub(super) fn play(&self, request: &Request) -> Result<Results> {
        experiment::answer(request, &Watcher::new(self.control))
    }

    /// The full report on the current settings, as HTML. It opens with how they compare with any pins.
    fn report(&self, work: &Work) -> Result<String> {
        let mut results = self.play(&work.request(self.page, Question::Report)?)?;
        if !self.page.open(&work.source, &work.now).drafts.is_empty() {
            let unsaved = "This was made from rules with unsaved edits. The command at its end gives the same figures \
                           only if they were then saved.";
            results.warnings.push(unsaved.to_owned());
        }
        let mut document = report::of(&results);
        if !work.pins.is_empty() {
            let compared = self.play(&self.page.comparison(work)?)?;
            let summaries =
                report::of(&with_pin_names(&compared, work)).sections.into_iter().filter(|it| it.is_summary);
            let described = work.pins.iter().map(|pin| Block::Paragraph(self.page.pin_in_words(work, pin)));
            let note = "“Now” is what the rest of this report is about. The command at its end leaves the pins out.";
            let blocks = described.chain(summaries.flat_map(|it| it.blocks)).chain([Block::Aside(note.to_owned())]);
            let pins = Section { title: "Against the pins".to_owned(), is_summary: true, blocks: blocks.collect() };
            document.sections.insert(document.sections.len().min(1), pins);
        }
        html::render(&document, true).map_err(view::render_error)
    }

    /// The levers: the keys for which a change of one step moves the headline metric most. They come from a short
    /// one-at-a-time sensitivity analysis, played by an agent that needs no training.
    fn levers(&self, work: &Work) -> Result<Vec<String>> {
        let mut request = work.request(self.page, Question::Sensitivity { origin: Vec::new() })?;
        let scenario = &request.scenarios[0];
        let plain = scenario.agent_key().zip(scenario.game.agents.iter().find(|agent| agent.follows_keys));
        request.options.set.extend(plain.map(|(param, agent)| format!("{}={}", param.key, agent.name)));
        request.options.trials = Some((LEVER_BUDGET / scenario.mode.cost).clamp(100, 4000).to_string());
        let results = self.play(&request)?;
        let differences = results.comparisons.iter().filter_map(|it| it.metrics.get(&results.headline().name));
        let mut steps: Vec<_> = results
            .steps
            .iter()
            .zip(differences)
            .filter(|(step, it)| it.is_significant() && !step.section.is_policy())
            .collect();
        steps.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
        let is_plain = |key: &String| scenario.catalog().iter().any(|param| param.key == *key && !param.is_table());
        let keys: indexmap::IndexSet<_> =
            steps.into_iter().map(|(step, _)| step.key.clone()).filter(is_plain).collect();
        Ok(keys.into_iter().take(MOST_LEVERS).collect())
    }

    /// The counts for the editor's margin: by file and line, the mean number of times that the line runs in a trial.
    fn margin(&self, work: &Work) -> Result<Value> {
        let scenario = without_learning(&self.page.scenario(&work.source, &work.now)?)?;
        let learnt = Unsolved::settle(Simulation::learn(scenario.bind()?, self.control))?;
        let annotated = learnt
            .and_then(|it| it.binding.annotate(&it.habits, Seed::new(scenario.seed()), MARGIN_TRIALS, self.control));
        let mut files = IndexMap::<&str, IndexMap<usize, u64>>::new();
        let Some(annotated) = annotated.as_ref().filter(|it| it.trials > 0) else { return Ok(json!({})) };
        for file in &annotated.files {
            for rule in file.uses.iter().filter(|it| it.offered.is_none()) {
                *files.entry(&file.name).or_default().entry(rule.line).or_default() += rule.times;
            }
        }
        let often = |times: u64| {
            if times == 0 { "never".to_owned() } else { Unit::Plain.short(times as f64 / annotated.trials as f64) }
        };
        let lines = |lines: IndexMap<usize, u64>| {
            Value::from_iter(lines.into_iter().map(|(line, times)| (line.to_string(), often(times))))
        };
        Ok(files.into_iter().map(|(name, counts)| (name, lines(counts))).collect())
    }
}

/// Writes out the value of each parameter that an expression names, as the rules would: `armour` for `rules.armour`.
fn with_parameters(expression: &str, scenario: &Scenario) -> String {
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_';
    let params = Vec::from_iter(scenario.params().into_iter().filter(|it| !it.section.is_policy()));
    let value_of = |name: &str| {
        let is_named =
            |param: &&Param| param.key.split_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(name));
        let value = scenario.value_of(params.iter().find(is_named)?);
        let is_a_word = value.text().is_some_and(|text| !text.contains(|c: char| c.is_ascii_digit()));
        let text = if is_a_word { value.to_string() } else { value.bare() };
        let stands_alone = is_a_word || matches!(value.data, Data::List(_)) || text.chars().all(is_in_a_name);
        Some(if stands_alone { text } else { format!("({text})") })
    };
    let (mut written, mut is_quoted) = (String::new(), false);
    for piece in expression.split_inclusive(|c| !is_in_a_name(c)) {
        let (name, after) = piece.split_at(piece.find(|c| !is_in_a_name(c)).unwrap_or(piece.len()));
        written += &value_of(name).filter(|_| !is_quoted && after != "(").unwrap_or(name.to_owned());
        written += after;
        is_quoted ^= after == "\"";
    }
    written
}
