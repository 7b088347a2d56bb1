//! Checks an option before it is called useless. That the expert does not take it may only mean that the learner missed
//! its use, or has a better way to the same end. So the option is forced on the expert and on the defaults, always and
//! under simple conditions. The most promising of those is then measured on fresh dice.

use super::{Listed, Study};
use crate::agents::environment::Draws;
use crate::agents::guide::{Condition, Dataset, English, Loss, Preference, Rule};
use crate::agents::policy::Policy;
use crate::engine::Stopped;
use crate::model::Forced;
use crate::stats::Estimate;

/// An option is neglected if the expert takes it no more often than this when it is legal.
const NEGLECTED: f64 = 0.1;
/// An option that was legal fewer times than this is left alone, and nothing is claimed about it.
const FEWEST_OFFERS: u64 = 100;
const MOST_FORCED: usize = 8;
/// How many conditions are tried: those under which the network likes the option best, and those on the simplest features.
const FAVOURED_CONDITIONS: usize = 12;
const SIMPLE_CONDITIONS: usize = 14;
/// The share of the study's work for all of this.
const SHARE: f64 = 0.5;
/// A gain is believed if it is this many standard errors, as several options are tried.
const PROOF: f64 = 3.0;

impl Study<'_, '_> {
    /// Sets `forced` for the most neglected options, and for those of any choice that the expert gains nothing by.
    pub(super) fn force_neglected_options(
        &mut self,
        worths: &[Estimate],
        listed: &mut [Vec<Listed>],
    ) -> Result<(), Stopped> {
        let share = |option: &Listed| option.1.best as f64 / option.1.offered as f64;
        let all =
            listed.iter_mut().enumerate().flat_map(|(choice, options)| options.iter_mut().map(move |it| (choice, it)));
        let is_suspect = |(choice, option): &(usize, &mut Listed)| {
            let seems_idle = worths[*choice].ci_low.is_some_and(|low| low <= 0.0);
            option.1.offered >= FEWEST_OFFERS && (share(option) <= NEGLECTED || seems_idle)
        };
        let mut suspects = Vec::from_iter(all.filter(is_suspect));
        suspects.sort_by(|a, b| share(a.1).total_cmp(&share(b.1)));
        suspects.truncate(MOST_FORCED);
        if suspects.is_empty() {
            return Ok(());
        }
        let (datasets, each) =
            (self.examples(&self.learnt.teacher, Loss::Regret)?, SHARE / suspects.len().max(2) as f64);
        for (choice, (term, option)) in suspects {
            let rules = simply_conditioned(&datasets[choice], &Preference::IfLegal(term.clone()));
            option.forced = Some(self.force(choice, &rules, each)?);
        }
        Ok(())
    }

    fn force(&mut self, choice: usize, rules: &[Rule], share: f64) -> Result<Forced, Stopped> {
        let vocabulary = std::sync::Arc::clone(&self.vocabulary);
        let (english, side) = (
            English { vocabulary: &vocabulary, choice: &vocabulary.choices[choice] },
            vocabulary.choices[choice].side(),
        );
        let defaults = self.against_the_expert(side, Policy::Default);
        for (players, is_over_the_defaults) in [(self.learnt.expert.clone(), false), (defaults, true)] {
            let candidates = Vec::from_iter(rules.iter().map(|rule| self.overruled(&players, choice, rule.clone())));
            let best = self.best_by_halving(&candidates, side, 0.35 * share)?;
            let (entrants, budget) = ([players, candidates[best].clone()], self.share(0.15 * share));
            let scores = self.evaluator.compare(&self.environment, &entrants, Draws::Examination, budget)?;
            if scores[1].gain_over(&scores[0], side).is_over(PROOF) {
                let gain = scores[1].worth_over(&scores[0], side, &self.environment);
                return Ok(Forced { rule: english.rules(&rules[best..=best]).pop(), is_over_the_defaults, gain });
            }
        }
        Ok(Forced::default())
    }
}

/// The rule that always has this preference, and then those that have it under one simple condition.
pub(super) fn simply_conditioned(dataset: &Dataset, preference: &Preference) -> Vec<Rule> {
    let conditions = conditions(dataset, preference).into_iter().map(|it| vec![it]);
    let rule = |conditions| Rule { conditions, preference: preference.clone() };
    [Vec::new()].into_iter().chain(conditions).map(rule).collect()
}

/// Thresholds on the choice's features, at the values that split its examples into thirds.
fn conditions(dataset: &Dataset, preference: &Preference) -> Vec<Condition> {
    let known = |is_it: &dyn Fn(&Preference) -> bool| dataset.preferences.iter().find(|(it, _)| is_it(it));
    let regrets = known(&|it| it == preference).or_else(|| known(&|it| it.term() == preference.term())).map(|it| &it.1);
    let mut all = Vec::new();
    for (feature, values) in &dataset.features {
        let mut sorted = Vec::from_iter(values.iter().flatten().copied());
        sorted.sort_unstable();
        let (Some(&least), Some(&most)) = (sorted.first(), sorted.last()) else { continue };
        let (low, high) = (sorted[sorted.len() / 3].min(most - 1), sorted[2 * sorted.len() / 3].max(least + 1));
        for within in [i64::MIN..=low, high..=i64::MAX].into_iter().filter(|_| least < most) {
            let passing = values
                .iter()
                .zip(regrets.into_iter().flatten())
                .filter(|(it, _)| it.is_some_and(|it| within.contains(&it)));
            let (count, sum) =
                passing.filter_map(|(_, regret)| *regret).fold((0.0, 0.0), |all, it| (all.0 + 1.0, all.1 + it));
            all.push((
                if count > 0.0 { sum / count } else { f32::MAX },
                Condition { feature: feature.clone(), within },
            ));
        }
    }
    let mut others = all.split_off(SIMPLE_CONDITIONS.min(all.len()));
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().chain(others.into_iter().take(FAVOURED_CONDITIONS)).map(|(_, condition)| condition).collect()
}
