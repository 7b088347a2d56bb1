//! Answers the `live` query, which the page sends after every change. It streams the files' texts and the controls
//! first, then interim figures and charts as the trials come in, and last the final results and the downloads.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::Responder;
use super::work::{Opened, Work, as_typed};
use super::{controls, view};
use crate::error::{Error, Result};
use crate::experiment::{Plan, Question, Request, Watcher};
use crate::render::chart::Width;
use crate::render::csv::{self, Dialect};
use crate::results::Results;
use crate::scenario::Scenario;

/// Drawing charts takes longer than playing the first trials, so interim charts are throttled: this is the delay before
/// the first ones, and [`CHART_INTERVAL`] is the gap between redraws.
const FIRST_CHART_DELAY: Duration = Duration::from_millis(60);
const CHART_INTERVAL: Duration = Duration::from_millis(400);
/// The name of the case for the current settings.
const CURRENT_LABEL: &str = "Now";

impl Responder<'_> {
    /// Plays the page's current settings. If the designer has pinned earlier settings, it plays those too, and compares them.
    /// Each call to `send` is one event for the browser.
    pub fn live(&self, work: &Work, is_narrow: bool) -> Result<()> {
        let opened = self.page.open(&work.source, &work.now);
        self.send(json!({ "texts": self.texts(&opened) }));
        let base = opened.scenario?;
        let (current, refused) = work.now.applied_to(&base);
        self.send(json!({ "setup": setup(&current, &base, refused.iter().map(|(key, error)| (*key, error))) }));

        let scenarios = self.page.scenarios(work)?;
        let question = match work.pins.is_empty() {
            true => Question::Run,
            false => Question::Compare { variant: Vec::new(), across: Vec::new() },
        };
        let request = Request { options: work.options(&current), scenarios, ..Request::new(question, current.clone()) };
        // A built-in game that is compared with a game file is played from its own game-file version, on the same dice.
        let plan = Plan::of(&request.clone().with_editions_matched(self.page.registry)?)?;
        self.send(json!({ "cautions": Vec::from_iter(plan.cautions.iter().map(view::problem)) }));

        let (width, views) = (if is_narrow { Width::Phone } else { Width::Page }, OnceLock::new());
        let charts = |results: &Results| {
            let views = views.get_or_init(|| current.bind().map(|binding| binding.views()).unwrap_or_default());
            self.send(view::charts(results, views, width).unwrap_or_else(|error| view::error(&error)));
        };
        let next_charts = Mutex::new(self.control.now() + FIRST_CHART_DELAY);
        let show_interim = |results: &Results| {
            let results = with_pin_names(results, work);
            let mut next = next_charts.lock().unwrap_or_else(PoisonError::into_inner);
            self.send(view::figures(&results));
            if self.control.now() > *next && !self.control.is_stopped() {
                charts(&results);
                *next = self.control.now() + CHART_INTERVAL;
            }
        };
        let results = plan.play(&Watcher { so_far: Some(&show_interim), ..Watcher::new(self.control) })?;
        if results.partial {
            return Ok(());
        }
        let mut results = with_pin_names(&results, work).into_owned();
        let command = self.page.command(work, &request.scenarios);
        results.reproduce = command.clone().unwrap_or_else(|_| format!("tabletune {} results.json", results.command));
        self.send(view::figures(&results));
        charts(&results);
        self.send(
            json!({ "command": command.as_ref().ok(), "noCommand": command.as_ref().err(), "files": files(&results)? }),
        );
        Ok(())
    }

    /// The files for the editor: the designer's own, as they are on the disk, and then the library's read-only ones.
    /// A file's `stamp` identifies its version on the disk, so that a save can tell if another program has changed it.
    fn texts(&self, opened: &Opened) -> Vec<Value> {
        let own = opened.files.iter().filter(|(name, stamp)| stamp.is_some() || opened.drafts.contains_key(name)).map(|(name, stamp)| {
            json!({ "name": name, "text": self.page.workspace.text(name).ok().flatten(), "stamp": stamp, "isFixed": false })
        });
        let game_files = opened.scenario.iter().filter_map(|scenario| scenario.game.written());
        let read_only = game_files
            .flat_map(|it| it.bundle.0.iter().filter(|(name, _)| it.is_built_in || name.starts_with("library:")));
        own.chain(read_only.map(|(name, text)| json!({ "name": name, "text": text, "stamp": null, "isFixed": true })))
            .collect()
    }
}

/// The `setup` event: the scenario's titles, modes, variants and controls, and an error for each refused change.
fn setup<'a>(current: &Scenario, base: &Scenario, refused: impl Iterator<Item = (&'a str, &'a Error)>) -> Value {
    let game = &current.game;
    let modes = game
        .modes
        .iter()
        .filter(|_| current.is_a_game_file())
        .map(|mode| [format!("{}/{}", game.name, mode.name), mode.name.clone()]);
    let set_by_scenario =
        base.catalog().iter().filter(|it| !it.section.is_policy() && *base.value_of(it) != it.default);
    json!({
        "game": game.title,
        "title": current.title(),
        "noun": current.mode.noun,
        "mode": current.mode.name,
        "modes": Vec::from_iter(modes),
        "copy": game.written().is_none_or(|it| it.is_built_in).then(|| format!("copy {}", game.name)),
        "learner": current.agent().filter(|agent| !agent.follows_keys).map(|agent| &agent.name),
        "variants": Vec::from_iter(current.variants().iter().flatten().map(|it| json!({ "name": it.name, "changes": as_typed(&it.changes) }))),
        "setInItsFile": Vec::from_iter(set_by_scenario.map(|param| &param.key)),
        "controls": controls::of(current, base),
        "refused": Value::from_iter(refused.map(|(key, error)| (key, view::sentence(error)))),
    })
}

/// Gives each case the name of its pin, or [`CURRENT_LABEL`]. It drops any further cases, such as the scenario's variants.
fn with_pin_names<'a>(results: &'a Results, work: &Work) -> Cow<'a, Results> {
    if work.pins.is_empty() {
        return Cow::Borrowed(results);
    }
    let names: Vec<_> = work.in_order().map(|it| if it.name.is_empty() { CURRENT_LABEL } else { &it.name }).collect();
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

/// The downloads, by file name: the CSV tables and `results.json`.
fn files(results: &Results) -> Result<Value> {
    let table = |file: csv::File| {
        let mut bytes = Vec::new();
        file.write(results, Dialect::Plain, &mut bytes)
            .map(|()| (file.name, String::from_utf8_lossy(&bytes).into_owned()))
    };
    let json = serde_json::to_string(results).map(|json| ("results.json", json)).map_err(std::io::Error::from);
    csv::tables(results).map(table).chain([json]).collect::<std::io::Result<_>>().map_err(view::render_error)
}
