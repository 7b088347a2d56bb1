//! The `tiers` command: ranks the options of each choice by what a ban on each costs, and sorts them into tiers.

use super::Watcher;
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
use super::plan::Experiment;
use super::run::Run;
use crate::dice::Seed;
use crate::error::{Error, Place, Result};
use crate::model::{Bans, Binding, Method, OptionWorth, Rankable, Ranking, Simulation, Unsolved};
use crate::results::{Command, RankedOption, Results, Standing, TierList};
use crate::scenario::Scenario;
use crate::stats::{self, Estimate};
use crate::text;

/// The agent that ranks the options, unless another is set.
pub const RANKER: &str = "expert";
const DEFAULT_TRIALS_CAP: u64 = 100_000;
/// Each game's score is kept in memory.
const MOST_TRIALS: u64 = 2_000_000;
/// The least worth that matters, in standard deviations of the goal. For a rate near 50% it is 3 points.
pub const FLOOR: f64 = 0.06;
/// The least gap between two tiers, as a share of that. It keeps a long run from splitting hairs.
const GAP: f64 = 1.0 / 6.0;

pub struct Tiers {
    run: Run,
    choices: Vec<String>,
    trials: u64,
}

impl Tiers {
    pub fn plan(scenario: &Scenario, choice: Option<&str>, options: &CheckedOptions) -> Result<Self> {
        let choice = choice.map(|typed| Place::new("--choice", typed.trim()));
        let choices = rankable(&*scenario.bind()?)?.choices_to_rank(choice.as_ref())?;
        let outline = Outline::new(Command::Tiers, scenario, default_trials(scenario), options)?;
        Ok(Self { trials: outline.fixed_trials(MOST_TRIALS)?, run: Run::from_outline(outline)?, choices })
    }
}

pub fn default_trials(scenario: &Scenario) -> u64 {
    trials_within_budget(scenario, 4, BUDGET).min(DEFAULT_TRIALS_CAP)
}

pub fn rankable(binding: &dyn Binding) -> Result<&dyn Rankable> {
    let help = "a built-in game has one in the library, such as `library/bananas/adventure`";
    let binding = binding.wrapped().unwrap_or(binding);
    binding.as_rankable().ok_or_else(|| Error::new("only a game file's options can be ranked").help(help))
}

impl Experiment for Tiers {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut results, Run { outline, base, .. }) = (self.run.results(watcher)?, &self.run);
        let Some(Simulation { binding, habits }) = base.simulation(watcher.control)? else { return Ok(results) };
        for choice in &self.choices {
            let bans = Bans { choice, only: None, adapts: true, seed: Seed::new(results.seed), trials: 0..self.trials };
            let Some(ranking) = Unsolved::settle(rankable(&*binding)?.rank(&habits, &bans, watcher.control))? else {
                break;
            };
            if ranking.options.iter().all(|it| it.offered == 0) {
                results.warnings.push(format!("`{choice}` never came up with more than one legal option."));
            }
            results.tiers.push(tier_list(choice, self.trials, ranking));
        }
        let failed = results.tiers.iter().flat_map(|it| &it.options).filter(|it| it.standing == Standing::Needed);
        let failed = Vec::from_iter(failed.map(|it| it.name.as_str()));
        results.warnings.extend((!failed.is_empty()).then(|| {
            let names = text::some_of(&failed, 5);
            format!("A ban on {names} makes the game meet a fault or go on for ever, so its worth is unknown.")
        }));
        Ok(outline.conclude(results, true, watcher.control))
    }
}

fn tier_list(choice: &str, trials: u64, ranking: Ranking) -> TierList {
    let ranked = ranking.options.iter().map(|it| if it.can_be_ranked() { it.worth } else { Estimate::default() });
    let (floor, is_exact) = (FLOOR * ranking.deviation, ranking.options.iter().any(|it| it.method == Method::Solved));
    let tiers = stats::tiers(&Vec::from_iter(ranked), if is_exact { 0.0 } else { GAP * floor });
    let option = |(it, tier): (OptionWorth, Option<usize>)| {
        let standing = match (tier, it.method) {
            (Some(tier), _) => Standing::Tier(tier),
            (None, Method::Failed) => Standing::Needed,
            (None, Method::Unbannable) => Standing::Unbannable,
            (None, _) if it.is_seldom_offered => Standing::TooSeldomOffered,
            (None, _) => Standing::NotMeasured,
        };
        let OptionWorth { name, cost, offered, taken, still_taken, when_taken, worth, .. } = it;
        RankedOption { name, cost, offered, taken, still_taken, when_taken, worth, standing }
    };
    let Ranking { options, cost_column, is_opposed, adapts, .. } = ranking;
    let mut options = Vec::from_iter(options.into_iter().zip(tiers).map(option));
    let figure = |it: &RankedOption| it.worth.estimate.unwrap_or(f64::MIN);
    options.sort_by(|a, b| a.standing.cmp(&b.standing).then(figure(b).total_cmp(&figure(a))));
    TierList { choice: choice.to_owned(), trials, is_exact, adapts, is_opposed, floor, cost_column, options }
}
