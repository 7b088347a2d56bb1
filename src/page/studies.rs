//! The page's longer studies: tier lists, levelling, tournaments and playtests. Says which a game allows, and runs them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::work::Work;
use super::{Responder, live, view, wording};
use crate::error::Result;
use crate::experiment::{self, Question};
use crate::render::csv::Dialect;
use crate::results::Results;
use crate::scenario::Scenario;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    Tiers { choice: String },
    Even { even: String, vary: Vec<String>, target: Vec<String> },
    Tournament,
    Playtests { name: String, bytes: Vec<u8> },
}

impl Responder<'_> {
    /// What can be ranked, levelled and varied, and why a study cannot be made, if it cannot.
    pub(super) fn studies_on_offer(&self, work: &Work) -> Result<Value> {
        let scenario = self.page.scenario(&work.source, &work.now)?.measured()?;
        let choices = experiment::rankable(&*scenario.bind()?).and_then(|it| it.choices_to_rank(None));
        Ok(json!({ "studies": {
            "choices": choices.as_deref().unwrap_or_default(),
            "noTiers": choices.as_ref().err().map(wording::sentence),
            "figures": scenario.grouped_figures()?,
            "columns": Vec::from_iter(scenario.columns_of_numbers().iter().map(|key| column(&scenario, key))),
            "noTournament": scenario.rivals().err().as_ref().map(wording::sentence),
        } }))
    }

    pub(super) fn study(&self, work: &Work, study: &Study, dialect: Dialect) -> Result<Value> {
        let question = match study {
            Study::Tiers { choice } => Question::Tiers { choice: Some(choice.clone()) },
            Study::Even { even, vary, target } => {
                Question::Even { even: even.clone(), vary: vary.clone(), target: target.clone(), within: None }
            }
            Study::Tournament => Question::Tournament { variant: Vec::new() },
            Study::Playtests { name, bytes } => Question::Playtests(experiment::decode_sheet(name, bytes)?),
        };
        let results = self.play(&work.request(self.page, question)?)?;
        let (files, best) = (live::files(&results, dialect)?, changes(&results));
        let mut event = view::answer(results)?;
        (event["files"], event["best"]) = (files, best);
        Ok(event)
    }
}

/// A column's key, with a range to try: from its lowest cell or 0, to twice its highest.
fn column(scenario: &Scenario, key: &str) -> Value {
    let (table, name) = key.split_once(".*.").unwrap_or_default();
    let cells = Vec::from_iter(scenario.value_at(table).items().iter().filter_map(|row| row.field(name)?.number()));
    let [low, high] = [cells.iter().copied().fold(0.0, f64::min), cells.iter().copied().fold(1.0, f64::max)];
    let values = match cells.iter().all(|cell| cell.fract() == 0.0) {
        true if high - low <= 50.0 => format!("{low}..{}", 2.0 * high),
        true => format!("{low}..{}:{}", 2.0 * high, ((high - low) / 50.0).ceil()),
        false => format!("{}..{}:0.05", low.floor(), high.ceil()),
    };
    json!({ "key": key, "values": values })
}

/// The settings that levelling found, for the page to apply.
fn changes(results: &Results) -> Value {
    let changes = results.levelling.as_ref().map(|it| &it.changes).filter(|it| !it.is_empty());
    changes.map_or(Value::Null, |changes| changes.iter().map(|it| (it.key.clone(), it.after.clone())).collect())
}
