//! Destination Dymaxion: explorers cross a globe of triangles, gaining flow (a bonus to later rolls) when they roll
//! well and curbers (afflictions such as fatigue) when they do not.
//!
//! This file registers the game, and implements [`Play`] for its two modes, `crawl` and `attempts`.

mod agents;
mod parameters;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use self::agents::choices::Choices;
use self::agents::players::Players;
use self::agents::{Policy, expert, solver};
use self::parameters::{RollRules, Rules, Session};
use self::report::counters::Counters;
use self::report::narration::Narrator;
use self::report::{glossary, odds, remarks, seats, session};
use self::rules::attempts::{self, Attempts};
use self::rules::crawl::{self, Crawl};
use self::rules::event::Log;
use self::rules::party::Party;
use super::agents::{Agent, describe};
use super::built_ins;
use crate::dice::{Dice, Streams};
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::model::{
    Binding, Breakdown, ExactTable, Game, Habit, Mode, Outcome, Play, Solution, Story, Unsolved, View, WhatIf,
};
use crate::params::{Section, Sheet};

pub fn game() -> Game {
    Game {
        name: "dymaxion".into(),
        title: "Destination Dymaxion".into(),
        credit: "Destination Dymaxion is by Martin Ackerfors.".into(),
        caveat: Some(
            "A crawl's goal and its travel tables are assumed, as the draft sets no goal and leaves those tables blank: \
             see `tabletune explain dymaxion`."
                .into(),
        ),
        modes: vec![
            Arc::new(Mode {
                name: "crawl".into(),
                noun: "expedition".into(),
                summary: "A party crosses the globe day by day, until it has seen enough zones".into(),
                cost: 40,
                metrics: crawl::Outcome::metrics(),
                // The expert wins nearly always, whatever the numbers are.
                starter_agent: Some(Agent::Steady.to_string()),
            }),
            Arc::new(Mode {
                name: "attempts".into(),
                noun: "session".into(),
                summary: "One explorer makes a session's worth of attempts, gaining and losing flow".into(),
                cost: 2,
                metrics: attempts::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "dymaxion/crawl",
            "dymaxion/attempts",
            "dymaxion/long-expedition",
            "dymaxion/no-caregiver",
            "dymaxion/ocean-and-drift",
            "dymaxion/spending-flow"
        ],
        agents: Agent::ladder(),
        glossaries: glossary::all(),
        rulebook: Box::new(bind),
    }
}

/// Reads a scenario's parameters and returns the mode, ready to play. Both modes' keys are always declared, and the
/// other mode's are marked as unused.
fn bind(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let is_crawl = mode == "crawl";
    let (rolls, policy) = (RollRules::read(is_crawl, sheet), Policy::read(is_crawl, sheet));
    let session = sheet.under(Section::Setup, |sheet| sheet.used_if(!is_crawl, |sheet| Session::read(rolls, sheet)));
    let rules = sheet.used_if(is_crawl, |sheet| Rules::read(rolls, sheet));
    sheet.verdict()?;
    let changed = sheet.changed_keys();
    if !is_crawl {
        return Ok(Arc::new(AttemptsMode { session, policy, changed }));
    }
    let rules = rules?;
    Ok(Arc::new(CrawlMode { party: Party::new(&rules), rules, policy, changed }))
}

/// Mode `crawl`, with one case's parameters.
struct CrawlMode {
    rules: Rules,
    policy: Policy,
    /// The starting party, built once and copied for each trial.
    party: Party,
    /// The keys that are not at their defaults.
    changed: Vec<String>,
}

impl CrawlMode {
    fn play(&self, habits: &Choices, streams: Streams, log: impl Log) -> crawl::Outcome {
        let (mut dice, starts) = (streams.scene(0), &self.rules.setup.starts);
        let (start, players) =
            (starts[dice.pick(starts.len())], Players::new(&self.policy, habits, streams.agent_dice(0)));
        // Each day has its own random streams, which keeps the dice of two cases in step (common random numbers).
        Crawl::new(&self.rules, &self.party, start, dice, players, log).play(|crawl, day| {
            (crawl.dice, crawl.player.agent_dice) = (streams.scene(day), streams.agent_dice(day));
        })
    }
}

impl Play for CrawlMode {
    type Outcome = crawl::Outcome;
    type Counters = Counters;
    type Habits = Choices;

    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        let Rules { setup, rolls, .. } = &self.rules;
        // The first day is played even if `setup.zones` is 1, so a second zone can always be reached.
        vec![("days", 0..=setup.days), ("zones", 1..=setup.zones.max(2)), ("peak_flow", 0..=rolls.max_flow)]
    }

    fn learn(&self, control: &Control) -> Result<Choices, Stopped> {
        match self.policy.agent {
            Agent::Expert => {
                expert::crawl_habits(&self.rules, control, |habits, streams| self.play(habits, streams, ()))
            }
            Agent::Novice | Agent::Fixed | Agent::Steady => Ok(Choices::CAREFUL),
        }
    }

    fn describe(&self, habits: &Choices) -> Vec<Habit> {
        if self.policy.agent == Agent::Expert { describe(habits, &expert::CRAWL_HABITS) } else { Vec::new() }
    }

    fn blind_spots(&self, habits: &Choices) -> Vec<String> {
        self.policy.agent.warnings(&self.policy.unmet_on_a_crawl(habits), &self.changed)
    }

    fn counters(&self) -> Counters {
        Counters::new(&self.rules)
    }

    fn count(&self, habits: &Choices, streams: Streams, counters: &mut Counters) -> Self::Outcome {
        self.play(habits, streams, counters)
    }

    fn narrate(&self, habits: &Choices, streams: Streams, story: &mut Story) -> Self::Outcome {
        self.play(habits, streams, Narrator::new(&self.rules, story))
    }

    fn breakdowns(&self, habits: &Choices, counters: Counters, trials: u64) -> Vec<Breakdown> {
        let mut breakdowns = counters.breakdowns(&self.rules, &self.policy.moods(habits), trials);
        breakdowns.extend(self.policy.tactics.breakdown(&counters.tactics, trials, "expedition"));
        breakdowns
    }

    fn views(&self) -> Vec<View> {
        Counters::views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules.rolls, self.rules.travel.difficulty.fixed().map(|difficulty| (difficulty, 0)), None)
    }

    fn remarks(&self) -> Vec<String> {
        remarks::on_rules(&self.rules)
    }

    fn not_modelled(&self) -> Vec<String> {
        remarks::unmodelled_options(&self.rules).map(|(_, name)| name).collect()
    }

    fn party_ablations(&self) -> Vec<WhatIf> {
        seats::without_each_part(&self.rules)
    }
}

/// Mode `attempts`, with one case's parameters.
struct AttemptsMode {
    session: Session,
    policy: Policy,
    /// The keys that are not at their defaults.
    changed: Vec<String>,
}

impl AttemptsMode {
    fn play(&self, habits: &Choices, streams: Streams, log: impl attempts::Log) -> attempts::Outcome {
        let players = Players::new(&self.policy, habits, streams.agent_dice(0));
        Attempts::new(&self.session, players, log).play(&mut streams.scene(0))
    }
}

impl Play for AttemptsMode {
    type Outcome = attempts::Outcome;
    type Counters = session::Counters;
    type Habits = Choices;

    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        let (attempts, flow) = (self.session.attempts, 0..=self.session.rolls.max_flow);
        vec![("successes", 0..=attempts), ("peak_flow", flow.clone()), ("final_flow", flow)]
    }

    fn learn(&self, control: &Control) -> Result<Choices, Stopped> {
        match self.policy.agent {
            Agent::Expert => {
                expert::session_habits(&self.session, control, |habits, streams| self.play(habits, streams, ()))
            }
            Agent::Novice | Agent::Fixed | Agent::Steady => Ok(Choices::CAREFUL),
        }
    }

    fn describe(&self, habits: &Choices) -> Vec<Habit> {
        if self.policy.agent == Agent::Expert { describe(habits, &expert::SESSION_HABITS) } else { Vec::new() }
    }

    fn blind_spots(&self, habits: &Choices) -> Vec<String> {
        self.policy.agent.warnings(&self.policy.unmet_in_a_session(habits), &self.changed)
    }

    fn counters(&self) -> Self::Counters {
        Self::Counters::default()
    }

    fn count(&self, habits: &Choices, streams: Streams, counters: &mut Self::Counters) -> Self::Outcome {
        self.play(habits, streams, counters)
    }

    fn narrate(&self, habits: &Choices, streams: Streams, story: &mut Story) -> Self::Outcome {
        self.play(habits, streams, session::Narrator(story))
    }

    fn breakdowns(&self, _: &Choices, counters: Self::Counters, trials: u64) -> Vec<Breakdown> {
        let tactics = self.policy.tactics.breakdown(&counters.tactics, trials, "session");
        [counters.flow_held.breakdown(&self.session.rolls)].into_iter().chain(tactics).collect()
    }

    fn views(&self) -> Vec<View> {
        Self::Counters::views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        let own = self.session.check;
        odds::tables(&self.session.rolls, Some((own.difficulty, own.advantage)), Some(own.bonus))
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.policy.agent.check_solvable(optimal)?;
        solver::solve(&self.session, &self.policy, &Play::learn(self, control)?, control)
    }
}
