//! Dispatches the page's queries (sweep, tune, replay, report and so on): runs each as an experiment, and sends the
//! result as a JSON event.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Responder;
use super::view;
use super::work::Work;
use crate::dice::Seed;
use crate::error::Result;
use crate::experiment::{self, Question, Request, Watcher, WhichTrial};
use crate::model::{Simulation, Unsolved};
use crate::render::html;
use crate::report::{self, number::Unit};
use crate::results::Results;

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
    Live { work: Work, is_narrow: bool },
    Sweep { work: Work, vary: String },
    Tune { work: Work, vary: String, target: String },
    Replay { work: Work, condition: String },
    Trial { work: Work, trial: u64 },
    Report { work: Work },
    Levers { work: Work },
    Margin { work: Work },
    Dice { expression: String },
}

impl Responder<'_> {
    pub fn answer(&self, query: &Query) -> Result<()> {
        let play = |work: &Work, question| self.play(&work.request(self.page, question)?);
        let event = match query {
            Query::Live { work, is_narrow } => return self.live(work, *is_narrow),
            Query::Sweep { work, vary } => view::answer(&play(work, Question::Sweep { vary: vec![vary.clone()] })?)?,
            Query::Tune { work, vary, target } => {
                let (vary, target) = (vec![vary.clone()], vec![target.clone()]);
                view::answer(&play(work, Question::Tune { vary, target, across: Vec::new(), each: false })?)?
            }
            Query::Replay { work, condition } => {
                view::answer(&play(work, Question::Replay(WhichTrial::Where(condition.clone())))?)?
            }
            Query::Trial { work, trial } => {
                view::answer(&play(work, Question::Replay(WhichTrial::Trial(trial.to_string())))?)?
            }
            Query::Report { work } => {
                let mut results = play(work, Question::Report)?;
                if !self.page.open(&work.source, &work.now).drafts.is_empty() {
                    let unsaved = "This was made from rules with unsaved edits. The command at its end gives the same \
                                   figures only if they were then saved.";
                    results.warnings.push(unsaved.to_owned());
                }
                let page = html::render(&report::of(&results), true).map_err(view::render_error)?;
                json!({ "files": { "report.html": page } })
            }
            Query::Levers { work } => json!({ "levers": self.levers(work)? }),
            Query::Margin { work } => json!({ "margin": self.margin(work)? }),
            Query::Dice { expression } => {
                let (results, warnings) = experiment::dice(std::slice::from_ref(expression))?;
                view::answer(&Results { warnings: warnings.iter().map(view::sentence).collect(), ..results })?
            }
        };
        self.send(event);
        Ok(())
    }

    fn play(&self, request: &Request) -> Result<Results> {
        experiment::answer(request, &Watcher::new(self.control))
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
        let scenario = self.page.scenario(&work.source, &work.now)?;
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
