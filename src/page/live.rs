//! Answers the `live` query, which the page sends after every change. It streams the files' names and the controls first,
//! then interim figures and charts as the trials come in, and last the final results and the downloads.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::learning::without_learning;
use super::work::{Work, as_typed};
use super::{Page, Responder, controls, view, wording};
use crate::error::{Error, Result};
use crate::experiment::{Options, Plan, Question, Request, Watcher};
use crate::render::chart::Width;
use crate::render::csv::{self, Dialect};
use crate::results::Results;
use crate::scenario::Scenario;

/// Drawing charts takes longer than playing the first trials, so interim charts are throttled: this is the delay before
/// the first ones, and [`CHART_INTERVAL`] is the gap between redraws.
const FIRST_CHART_DELAY: Duration = Duration::from_millis(60);
const CHART_INTERVAL: Duration = Duration::from_secs(1);
/// The name of the case for the current settings.
const CURRENT_LABEL: &str = "Now";
/// The trials of the fixed agent, whose figures are shown while another agent learns.
const STAND_IN_TRIALS: &str = "10000";

#[derive(Deserialize)]
pub struct Live {
    pub(super) work: Work,
    is_narrow: bool,
    /// Of the downloads.
    #[serde(default)]
    dialect: Dialect,
    /// The id of the [`Base`](super::learning::Base) that has been learnt for this tab, if any has.
    learnt: Option<u32>,
}

impl Responder<'_> {
    /// Plays the page's current settings. If the designer has pinned earlier settings, it plays those too, and compares
    /// them. If a base must be learnt first, it only says so.
    pub(super) fn live(&self, Live { work, is_narrow, dialect, learnt }: &Live) -> Result<()> {
        let (opened, width) = (self.page.open(&work.source, &work.now), view::width(*is_narrow));
        self.send(json!({ "inUse": Vec::from_iter(opened.files.iter().map(|(name, _)| name)) }));
        let unchanged = opened.scenario?;
        let (current, refused) = work.now.applied_to(&unchanged);
        let refused = refused.iter().map(|(key, error)| (*key, error));
        self.send(json!({ "setup": setup(self.page, &current, &unchanged, refused) }));

        let base = self.page.base_of(work)?;
        let work = &base.as_ref().map_or_else(|| work.clone(), |base| base.as_the_reference_of(work));
        let request = self.page.comparison(work)?;
        let plan = Plan::of(&request)?;
        let cautions = Vec::from_iter(plan.cautions.iter().map(view::problem));
        self.send(json!({ "cautions": cautions, "base": base.as_ref().map(|it| it.as_json(work)) }));
        if let Some(base) = base {
            // The fixed agent may meet a fault that the other would avoid.
            self.stand_in(work, &current, width).ok();
            if *learnt != Some(base.id) {
                return Ok(());
            }
        }

        let results = self.stream(plan, work, &current, (width, false))?;
        if results.partial {
            return Ok(());
        }
        let command = self.page.command(work, &request.scenarios);
        let reproduce = command.clone().unwrap_or_else(|_| format!("tabletune {} results.json", results.command));
        let files = files(&Results { reproduce, ..results }, *dialect)?;
        self.send(json!({ "command": command.as_ref().ok(), "noCommand": command.as_ref().err(), "files": files }));
        Ok(())
    }

    fn stand_in(&self, work: &Work, current: &Scenario, width: Width) -> Result<()> {
        let (plain, alone) = (without_learning(current)?, Work { pins: Vec::new(), ..work.clone() });
        let options = Options { trials: Some(STAND_IN_TRIALS.to_owned()), ..work.options(current) };
        let plan = Plan::of(&Request { options, ..Request::new(Question::Run, plain.clone()) })?;
        self.stream(plan, &alone, &plain, (width, true)).map(drop)
    }

    /// Plays a plan, and sends its figures and charts as they sharpen.
    fn stream(
        &self,
        plan: Plan,
        work: &Work,
        current: &Scenario,
        (width, stands_in): (Width, bool),
    ) -> Result<Results> {
        let views = OnceLock::new();
        let charts = |results: &Results| {
            let views = views.get_or_init(|| current.bind().map(|binding| binding.views()).unwrap_or_default());
            self.send(view::charts(results, views, width).unwrap_or_else(|error| view::error(&error)));
        };
        let next_charts = Mutex::new(self.control.now() + FIRST_CHART_DELAY);
        let show_interim = |results: &Results| {
            let results = with_pin_names(results, work);
            let mut next = next_charts.lock().unwrap_or_else(PoisonError::into_inner);
            self.send(view::figures(&results, stands_in));
            if self.control.now() > *next && !self.control.is_stopped() {
                charts(&results);
                *next = self.control.now() + CHART_INTERVAL;
            }
        };
        let results = plan.play(&Watcher { so_far: Some(&show_interim), ..Watcher::new(self.control) })?;
        if results.partial {
            return Ok(results);
        }
        let results = with_pin_names(&results, work).into_owned();
        self.send(view::figures(&results, stands_in));
        charts(&results);
        Ok(results)
    }
}

impl Page {
    /// The request that plays the current settings beside any pins.
    pub(super) fn comparison(&self, work: &Work) -> Result<Request> {
        let scenarios = self.scenarios(work)?;
        let current = &scenarios[work.pins.len().min(1)];
        let question = match work.pins.is_empty() {
            true => Question::Run,
            false => Question::Compare { variant: Vec::new(), across: Vec::new() },
        };
        let request = Request { options: work.options(current), ..Request::new(question, current.clone()) };
        // A built-in game that is compared with a game file is played from its own game-file version, on the same dice.
        Request { scenarios, ..request }.with_editions_matched(self.registry)
    }
}

/// The `setup` event: the scenario's titles, modes, variants and controls, and an error for each refused change.
fn setup<'a>(
    page: &Page,
    current: &Scenario,
    base: &Scenario,
    refused: impl Iterator<Item = (&'a str, &'a Error)>,
) -> Value {
    let game = &current.game;
    let modes = game.modes.iter().filter(|_| current.is_a_game_file()).map(|mode| &mode.name);
    let set_by_scenario =
        base.catalog().iter().filter(|it| !it.section.is_policy() && *base.value_of(it) != it.default);
    json!({
        "game": game.title,
        "title": current.title(),
        "noun": current.mode.noun,
        "mode": current.mode.name,
        "modes": Vec::from_iter(modes),
        "edition": page.edition_of(game).map(|_| &game.name),
        "learner": current.agent().filter(|agent| !agent.follows_keys).map(|agent| &agent.name),
        "variants": Vec::from_iter(current.variants().iter().flatten().map(|it| json!({ "name": it.name, "changes": as_typed(&it.changes) }))),
        "setInItsFile": Vec::from_iter(set_by_scenario.map(|param| &param.key)),
        "controls": controls::of(current, base),
        "refused": Value::from_iter(refused.map(|(key, error)| (key, wording::sentence(error)))),
    })
}

/// Gives each case the name of its pin, or [`CURRENT_LABEL`]. It drops any further cases, such as the scenario's variants.
pub fn with_pin_names<'a>(results: &'a Results, work: &Work) -> Cow<'a, Results> {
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
pub fn files(results: &Results, dialect: Dialect) -> Result<Value> {
    let table = |file: csv::File| {
        let mut bytes = Vec::new();
        file.write(results, dialect, &mut bytes).map(|()| (file.name, String::from_utf8_lossy(&bytes).into_owned()))
    };
    let json = serde_json::to_string(results).map(|json| ("results.json", json)).map_err(std::io::Error::from);
    csv::tables(results).map(table).chain([json]).collect::<std::io::Result<_>>().map_err(view::render_error)
}
