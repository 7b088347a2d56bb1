//! Dungeons & Bananas: a party rolls pools of red, blue and yellow dice to empty a pile of stones before trouble passes
//! its limit.
//!
//! This file registers the game and its three modes, and connects its rules, agents and reports to the simulator.

mod agents;
mod parameters;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use self::agents::{Habits, Players, Policy, blind_spots, solver};
use self::parameters::Rules;
use self::report::counters::Counters;
use self::report::narration::Narrator;
use self::report::odds;
use self::rules::adventure::{self, Adventure};
use self::rules::event::Log;
use self::rules::party::Purses;
use self::rules::player::Player;
use self::rules::position::{ChallengeSetup, Position};
use self::rules::{campaign, challenge};
use super::agents::Agent;
use super::built_ins;
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::model::{Binding, Breakdown, ExactTable, Game, Habit, Mode, Outcome, Play, Solution, Story, Unsolved, View};
use crate::params::{Sheet, Word};

pub fn game() -> Game {
    Game {
        name: "bananas".into(),
        title: "Dungeons & Bananas".into(),
        credit: "Dungeons & Bananas was designed by Simon Pettersson, with text by Jonatan Kilhamn.".into(),
        caveat: None,
        modes: vec![
            Arc::new(Mode {
                name: "challenge".into(),
                noun: "challenge".into(),
                summary: "One challenge, met by a fresh party".into(),
                cost: 1,
                metrics: challenge::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "adventure".into(),
                noun: "adventure".into(),
                summary: "Challenges along a list of places, with spending in between".into(),
                cost: 8,
                metrics: adventure::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "campaign".into(),
                noun: "campaign".into(),
                summary: "Adventures in a row, levelling up after each win".into(),
                cost: 25,
                metrics: campaign::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "bananas/challenge",
            "bananas/adventure",
            "bananas/campaign",
            "bananas/sleeping-king",
            "bananas/gorilla-god",
            "bananas/space-emperor",
            "bananas/sanctuary",
            "bananas/finishing-roll",
            "bananas/party-size",
        ],
        agents: Agent::ladder(),
        glossaries: Vec::new(),
        rulebook: Box::new(bind),
    }
}

/// Reads a scenario's rules and policy, and returns the named mode, ready to play.
fn bind(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    use parameters::Mode;

    let mode = Mode::named(mode).expect("a registered mode");
    let (rules, policy) = (Rules::read(mode, sheet), Policy::read(mode, sheet));
    sheet.verdict()?;
    Ok(match mode {
        Mode::Challenge => Arc::new(BoundMode { trial: OneChallenge(ChallengeSetup::first(&rules, 1)), rules, policy }),
        Mode::Adventure => Arc::new(BoundMode { trial: OneAdventure, rules, policy }),
        Mode::Campaign => Arc::new(BoundMode { trial: OneCampaign, rules, policy }),
    })
}

/// Plays one trial of a mode. This is the only way in which the three modes differ.
trait Trial: Send + Sync {
    type Outcome: Outcome;

    fn play(&self, rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Self::Outcome;
}

struct OneChallenge(ChallengeSetup);
struct OneAdventure;
struct OneCampaign;

impl Trial for OneChallenge {
    type Outcome = challenge::Outcome;

    #[inline]
    fn play(&self, rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Self::Outcome {
        let challenge = if rules.targets.have_dice() { self.0.set_up(rules, &mut streams.scene(1)) } else { self.0 };
        let (position, stones) = (&mut Position::new(rules.party, challenge), &mut Purses::default());
        challenge::play(rules, position, stones, player, &mut streams.scene(0), &mut streams.agent_dice(0), log).outcome
    }
}

impl Trial for OneAdventure {
    type Outcome = adventure::Outcome;

    fn play(&self, rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Self::Outcome {
        Adventure::new(rules, rules.party, 1).play(rules, player, streams, log)
    }
}

impl Trial for OneCampaign {
    type Outcome = campaign::Outcome;

    fn play(&self, rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Self::Outcome {
        campaign::play(rules, player, streams, log)
    }
}

/// A mode together with one scenario's rules and policy.
struct BoundMode<T> {
    trial: T,
    rules: Rules,
    policy: Policy,
}

impl<T: 'static + Trial> Play for BoundMode<T> {
    type Outcome = T::Outcome;
    type Counters = Counters;
    type Habits = Habits;

    fn learn(&self, control: &Control) -> Result<Habits, Stopped> {
        self.policy.learn(&self.rules, control)
    }

    fn bytes(habits: &Habits) -> usize {
        habits.bytes()
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        habits.describe()
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        blind_spots::warning(&self.rules, &self.policy, habits).into_iter().collect()
    }

    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        let Rules { players, max_rounds, setup, journey, .. } = &self.rules;
        vec![
            ("rounds", 1..=*max_rounds),
            ("idle_players", 0..=*players as i32 - 1),
            ("challenges", 1..=setup.places),
            ("losses", 0..=journey.max_losses),
            ("adventures_won", 0..=setup.adventures),
        ]
    }

    fn counters(&self) -> Counters {
        Counters::new(&self.rules)
    }

    #[inline]
    fn count(&self, habits: &Habits, streams: Streams, counters: &mut Counters) -> T::Outcome {
        let Self { trial, rules, policy } = self;
        let outcome = if policy.is_fixed_without_tactics() {
            trial.play(rules, &policy.fixed, streams, counters)
        } else {
            trial.play(rules, &Players { policy, habits }, streams, counters)
        };
        counters.end_trial();
        outcome
    }

    fn narrate(&self, habits: &Habits, streams: Streams, story: &mut Story) -> T::Outcome {
        let Self { trial, rules, policy } = self;
        trial.play(rules, &Players { policy, habits }, streams, &mut Narrator { rules, story })
    }

    fn breakdowns(&self, _: &Habits, counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.breakdowns(&self.rules, &self.policy, trials)
    }

    fn views(&self) -> Vec<View> {
        Counters::views(&self.rules)
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules, Some(self.policy.fixed.blue).filter(|_| self.policy.agent == Agent::Fixed))
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        if optimal {
            solver::optimum(&self.rules, control)
        } else {
            solver::under_policy(&self.rules, &self.policy, control)
        }
    }
}
