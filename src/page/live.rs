//! The answer to every change: the controls as they now stand, and then figures and charts that sharpen.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::Run;
use super::work::{Opened, Work, as_typed};
use super::{controls, view};
use crate::error::{Error, Result};
use crate::experiment::{Plan, Question, Request, Watcher};
use crate::render::chart::Width;
use crate::render::csv::{self, Dialect};
use crate::results::Results;
use crate::scenario::Scenario;

/// Charts take longer to draw than the first trials do to play, so they wait for this long, and then for the other.
const FIRST_CHARTS: Duration = Duration::from_millis(60);
const BETWEEN_CHARTS: Duration = Duration::from_millis(400);
const NOW: &str = "Now";

impl Run<'_> {
    pub fn live(&self, work: &Work, is_narrow: bool) -> Result<()> {
        let opened = self.page.open(&work.source, &work.now);
        self.send(json!({ "texts": self.texts(&opened) }));
        let base = opened.scenario?;
        let (now, refused) = work.now.laid_over(&base);
        self.send(json!({ "setup": setup(&now, &base, refused.iter().map(|(key, error)| (*key, error))) }));

        let scenarios = self.page.scenarios(work)?;
        let question = match work.pins.is_empty() {
            true => Question::Run,
            false => Question::Compare { variant: Vec::new(), across: Vec::new() },
        };
        let request = Request { options: work.options(&now), scenarios, ..Request::new(question, now.clone()) };
        let plan = Plan::of(&request.clone().with_editions_matched(self.page.registry)?)?;
        self.send(json!({ "cautions": Vec::from_iter(plan.cautions.iter().map(view::problem)) }));

        let (width, views) = (if is_narrow { Width::Phone } else { Width::Page }, OnceLock::new());
        let charts = |results: &Results| {
            let views = views.get_or_init(|| now.bind().map(|binding| binding.views()).unwrap_or_default());
            self.send(view::charts(results, views, width).unwrap_or_else(|error| view::error(&error)));
        };
        let next_charts = Mutex::new(self.control.now() + FIRST_CHARTS);
        let so_far = |results: &Results| {
            let (results, mut next) =
                (named(results, work), next_charts.lock().unwrap_or_else(PoisonError::into_inner));
            self.send(view::figures(&results));
            if self.control.now() > *next && !self.control.is_stopped() {
                charts(&results);
                *next = self.control.now() + BETWEEN_CHARTS;
            }
        };
        let results = plan.play(&Watcher { so_far: Some(&so_far), ..Watcher::new(self.control) })?;
        if results.partial {
            return Ok(());
        }
        let (mut results, command) = (named(&results, work).into_owned(), self.page.command(work, &request.scenarios));
        results.reproduce = command.clone().unwrap_or_else(|_| format!("tabletune {} results.json", results.command));
        self.send(view::figures(&results));
        charts(&results);
        self.send(
            json!({ "command": command.as_ref().ok(), "noCommand": command.as_ref().err(), "files": files(&results)? }),
        );
        Ok(())
    }

    /// Each file as it is on the disk, and then those of the library, which cannot be edited.
    fn texts(&self, opened: &Opened) -> Vec<Value> {
        let own = opened.files.iter().filter(|(name, stamp)| stamp.is_some() || opened.drafts.contains_key(name)).map(|(name, stamp)| {
            json!({ "name": name, "text": self.page.workspace.text(name).ok().flatten(), "stamp": stamp, "isFixed": false })
        });
        let written = opened.scenario.iter().filter_map(|scenario| scenario.game.written());
        let fixed = written
            .flat_map(|it| it.bundle.0.iter().filter(|(name, _)| it.is_built_in || name.starts_with("library:")));
        own.chain(fixed.map(|(name, text)| json!({ "name": name, "text": text, "stamp": null, "isFixed": true })))
            .collect()
    }
}

fn setup<'a>(now: &Scenario, base: &Scenario, refused: impl Iterator<Item = (&'a str, &'a Error)>) -> Value {
    let game = &now.game;
    let modes = game
        .modes
        .iter()
        .filter(|_| now.is_a_game_file())
        .map(|mode| [format!("{}/{}", game.name, mode.name), mode.name.clone()]);
    let in_its_file = base.catalog().iter().filter(|it| !it.section.is_policy() && *base.value_of(it) != it.default);
    json!({
        "game": game.title,
        "title": now.title(),
        "noun": now.mode.noun,
        "mode": now.mode.name,
        "modes": Vec::from_iter(modes),
        "copy": game.written().is_none_or(|it| it.is_built_in).then(|| format!("copy {}", game.name)),
        "learner": now.agent().filter(|agent| !agent.follows_keys).map(|agent| &agent.name),
        "variants": Vec::from_iter(now.variants().iter().flatten().map(|it| json!({ "name": it.name, "changes": as_typed(&it.changes) }))),
        "setInItsFile": Vec::from_iter(in_its_file.map(|param| &param.key)),
        "controls": controls::of(now, base),
        "refused": Value::from_iter(refused.map(|(key, error)| (key, view::sentence(error)))),
    })
}

/// With the page's names for its cases, and only those.
fn named<'a>(results: &'a Results, work: &Work) -> Cow<'a, Results> {
    if work.pins.is_empty() {
        return Cow::Borrowed(results);
    }
    let names: Vec<_> = work.in_order().map(|it| if it.name.is_empty() { NOW } else { &it.name }).collect();
    let mut results = results.clone();
    results.cases.truncate(names.len());
    results.comparisons.truncate(names.len() - 1);
    for (case, name) in results.cases.iter_mut().zip(&names) {
        (case.name, case.label) = ((*name).to_owned(), (*name).to_owned());
    }
    for (comparison, name) in results.comparisons.iter_mut().zip(&names[1..]) {
        (comparison.case, comparison.baseline) = ((*name).to_owned(), names[0].to_owned());
    }
    Cow::Owned(results)
}

fn files(results: &Results) -> Result<Value> {
    let table = |file: csv::File| {
        let mut bytes = Vec::new();
        file.write(results, Dialect::Plain, &mut bytes)
            .map(|()| (file.name, String::from_utf8_lossy(&bytes).into_owned()))
    };
    let json = serde_json::to_string(results).map(|json| ("results.json", json)).map_err(std::io::Error::from);
    csv::tables(results).map(table).chain([json]).collect::<std::io::Result<_>>().map_err(view::undrawn)
}
