//! Agents that learn, in the page. A *base* is learnt once, while the fixed agent's figures stand in. Other settings are
//! then variants of that base, as in `compare`, so a slider's move costs only some fine-tuning.

use serde_json::{Value, json};

use super::work::{Settings, Work};
use super::{Page, Responder, view};
use crate::error::Result;
use crate::experiment::{Question, Request};
use crate::model::{Simulation, Unsolved};
use crate::params::{Param, Section};
use crate::render::chart::Width;
use crate::scenario::Scenario;

/// What the base is called beside the current settings, if no pin is the base.
const UNCHANGED: &str = "Before your changes";

/// What must be learnt before some work can be played.
pub struct Base {
    /// The reference pin's settings, or else the current ones without the changes to the rules.
    settings: Settings,
    /// The base, with the agents that are to learn it.
    scenario: Scenario,
    /// Tells one base from another.
    pub id: u32,
}

/// The keys that say who plays.
fn agent_keys(scenario: &Scenario) -> impl Iterator<Item = &Param> {
    scenario.catalog().iter().filter(|it| matches!(it.section, Section::Agent | Section::Opponent))
}

fn learns(scenario: &Scenario) -> bool {
    scenario.may_learn() && scenario.game.written().is_some() && scenario.bind().is_ok_and(|it| it.learns_from_a_base())
}

/// The scenario, with the fixed agent in place of any that would have to learn.
pub fn without_learning(scenario: &Scenario) -> Result<Scenario> {
    let (mut plain, fixed) = (scenario.clone(), scenario.game.agents.iter().find(|agent| agent.follows_keys));
    if let Some(fixed) = fixed.filter(|_| learns(scenario)) {
        for param in agent_keys(scenario).filter(|it| *scenario.value_of(it) != it.default) {
            plain.set(&param.key, None, &fixed.name.as_str().into())?;
        }
    }
    Ok(plain)
}

impl Page {
    /// `None` if no agent learns, in the current settings or in a pin.
    pub(super) fn base_of(&self, work: &Work) -> Result<Option<Base>> {
        let scenarios = self.scenarios(work)?;
        let Some(learner) = scenarios.iter().find(|it| learns(it)) else { return Ok(None) };
        let mut settings = work.pins.first().unwrap_or(&work.now).clone();
        if work.pins.is_empty() {
            settings.name = UNCHANGED.to_owned();
            settings.changes.retain(|key, _| learner.section_of(key).is_some_and(|section| section.is_policy()));
        }
        let mut scenario = self.scenario(&work.source, &settings)?;
        agent_keys(learner).try_for_each(|it| scenario.set(&it.key, None, learner.value_of(it)))?;
        let opened = self.open(&work.source, &settings);
        let agents = Vec::from_iter(agent_keys(learner).map(|it| learner.value_of(it).bare()));
        let identity = json!([work.source, settings.changes, opened.drafts, opened.files, agents]);
        Ok(Some(Base { settings, scenario, id: crc32fast::hash(identity.to_string().as_bytes()) }))
    }
}

impl Base {
    /// For the browser. It has a name unless the current settings are the base itself.
    pub fn as_json(&self, work: &Work) -> Value {
        let name = work.pins.first().map(|pin| &pin.name);
        json!({ "id": self.id, "name": name, "changes": self.settings.changes })
    }

    /// The work with this base as its reference, unless the current settings are the base itself.
    pub fn as_the_reference_of(&self, work: &Work) -> Work {
        let is_needed = work.pins.is_empty() && self.settings.changes != work.now.changes;
        Work { pins: if is_needed { vec![self.settings.clone()] } else { work.pins.clone() }, ..work.clone() }
    }
}

impl Responder<'_> {
    /// Learns the work's base, which the game then keeps for later questions.
    pub(super) fn learn(&self, work: &Work, width: Width) -> Result<()> {
        let Some(Base { scenario, .. }) = self.page.base_of(work)? else { return Ok(()) };
        self.progress.begin_a_curve(scenario.mode.metrics.objective(), width);
        Unsolved::settle(Simulation::learn(scenario.bind()?, self.control))?;
        self.progress.longer_curve(self.control).into_iter().for_each(self.send);
        Ok(())
    }

    /// Sends the strategy guide for the work's base.
    pub(super) fn guide(&self, work: &Work) -> Result<()> {
        let Some(Base { scenario, .. }) = self.page.base_of(work)? else { return Ok(()) };
        let mut request = Request::new(Question::Strategy, scenario);
        request.options.trials.clone_from(&work.trials);
        self.send(view::answer(self.play(&request)?)?);
        Ok(())
    }
}
