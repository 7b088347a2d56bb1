//! Destination Dymaxion: explorers cross a globe of triangles, gaining flow when they roll well and curbers when
//! they do not.

mod agents;
mod parameters;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::agents::choices::Choices;
use self::agents::players::Players;
use self::agents::{Policy, expert, solver};
use self::parameters::{RollRules, Rules, Session};
use self::report::counters::Counters;
use self::report::narration::Narrator;
use self::report::{odds, remarks, session};
use self::rules::attempts::{self, Attempts};
use self::rules::crawl::{self, Crawl};
use self::rules::event::Log;
use self::rules::party::Party;
use super::agents::Agent;
use super::built_ins;
use crate::dice::{Dice, Streams};
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::model::{Binding, Breakdown, ExactTable, Game, Mode, Outcome, Play, Solution, Story, Unsolved, View};
use crate::params::{Section, Sheet};

pub fn game() -> Game {
    Game {
        name: "dymaxion".into(),
        title: "Destination Dymaxion".into(),
        credit: "Destination Dymaxion is by Martin Ackerfors.".into(),
        caveat: None,
        modes: vec![
            Arc::new(Mode {
                name: "crawl".into(),
                noun: "expedition".into(),
                summary: "A party crosses the globe day by day, until it has seen enough zones".into(),
                cost: 40,
                metrics: crawl::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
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
        rulebook: Box::new(bind),
    }
}

fn bind(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let is_crawl = mode == "crawl";
    let (rolls, policy) = (RollRules::read(is_crawl, sheet), Policy::read(is_crawl, sheet));
    let session = sheet.under(Section::Setup, |sheet| sheet.used_if(!is_crawl, |sheet| Session::read(rolls, sheet)));
    let rules = sheet.used_if(is_crawl, |sheet| Rules::read(rolls, sheet));
    sheet.verdict()?;
    Ok(if is_crawl { Arc::new(CrawlMode::new(rules?, policy)) } else { Arc::new(AttemptsMode { session, policy }) })
}

struct CrawlMode {
    rules: Rules,
    policy: Policy,
    /// As it sets out.
    party: Party,
}

impl CrawlMode {
    fn new(rules: Rules, policy: Policy) -> Self {
        Self { party: Party::new(&rules), rules, policy }
    }

    fn play(&self, habits: &Choices, streams: Streams, log: impl Log) -> crawl::Outcome {
        let (mut dice, starts) = (streams.scene(0), &self.rules.setup.starts);
        let (start, players) =
            (starts[dice.pick(starts.len())], Players::new(&self.policy, habits, streams.agent_dice(0)));
        Crawl::new(&self.rules, &self.party, start, dice, players, log).play(|crawl, day| {
            (crawl.dice, crawl.player.agent_dice) = (streams.scene(day), streams.agent_dice(day));
        })
    }
}

impl Play for CrawlMode {
    type Outcome = crawl::Outcome;
    type Counters = Counters;
    type Habits = Choices;

    fn learn(&self, control: &Control) -> Result<Choices, Stopped> {
        match self.policy.agent {
            Agent::Expert => {
                expert::crawl_habits(&self.rules, control, |habits, streams| self.play(habits, streams, ()))
            }
            _ => Ok(Choices::CAREFUL),
        }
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
        odds::tables(&self.rules.rolls)
    }

    fn remarks(&self) -> Vec<String> {
        let unmet = remarks::unmet_mishaps(&self.rules, self.policy.agent, &self.policy.moods(&Choices::CAREFUL));
        remarks::on_rules(&self.rules).into_iter().chain(unmet).collect()
    }
}

struct AttemptsMode {
    session: Session,
    policy: Policy,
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

    fn learn(&self, control: &Control) -> Result<Choices, Stopped> {
        match self.policy.agent {
            Agent::Expert => {
                expert::session_habits(&self.session, control, |habits, streams| self.play(habits, streams, ()))
            }
            _ => Ok(Choices::CAREFUL),
        }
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
        odds::tables(&self.session.rolls)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.policy.agent.check_solvable(optimal)?;
        solver::solve(&self.session, &self.policy, &Play::learn(self, control)?, control)
    }
}
