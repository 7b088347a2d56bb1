//! Finds the steady agent's guide. It distils a teacher into decision lists of several lengths, with one round of dataset
//! aggregation (DAgger), and keeps those that play best. Backward elimination then removes each rule that does not
//! pay in play, and hill climbing tunes the conditions. What is left is kept only if it beats the defaults on fresh dice.

use std::sync::Arc;

use rayon::prelude::*;

use super::changes::{Cut, Edit, cuts_of, unless_only_the_default};
use super::dataset::{Dataset, Loss, gather};
use super::induction::{Induction, MOST_RULES};
use super::vocabulary::{Choice, Vocabulary};
use super::{Guide, Rule};
use crate::agents::environment::{Draws, Environment, SECOND};
use crate::agents::evaluation::{Budget, Evaluator, Gain, MOST_TRIALS, PROOF};
use crate::agents::policy::{Players, Policy};
use crate::engine::Stopped;

/// What a rule must save in the teacher's judgement, as a share of what is at stake in its choice. Each gives a candidate.
const PENALTIES: [f32; 3] = [0.12, 0.04, 0.012];
/// Each round of examples is repeated for every so much work that the search is given.
const WORK_FOR_MORE_EXAMPLES: u64 = 15 * SECOND;
const MOST_REPEATS: u64 = 3;
/// A scenario has room for this many `[[policy.rule]]`s.
const RULES_IN_ALL: usize = 64;
/// The share of the score under which an exact gain counts as none.
const NEGLIGIBLE: f64 = 0.002;
/// A rival leaves a race when it is this many standard errors from the leader.
const DECISIVE: f64 = 4.0;

/// For each choice, its candidate lists of rules, from the plainest. Every choice has the same number.
type Candidates = Vec<Vec<Vec<Rule>>>;

/// Gives each side a guide, or else the defaults. An `incumbent` keeps its place unless another is clearly better.
pub fn find_guides(
    environment: &Environment<'_>,
    evaluator: &mut Evaluator,
    (vocabulary, teacher): (&Arc<Vocabulary>, &Players),
    incumbent: Option<&Players>,
    work: u64,
) -> Result<Players, Stopped> {
    let (candidates, sides, mut steady) =
        (distil(environment, vocabulary, teacher, work)?, vocabulary.sides(), Players::defaults());
    for &side in &sides {
        let mut selection = Selection { environment, evaluator, teacher, side, work: work / sides.len() as u64 };
        let is_its_own = |choice: &Choice| usize::from(choice.is_opposed) == side;
        let own = |(lists, choice): (&Vec<Vec<Rule>>, &Choice)| {
            if is_its_own(choice) { lists.clone() } else { vec![Vec::new(); lists.len()] }
        };
        let candidates = Vec::from_iter(candidates.iter().zip(&vocabulary.choices).map(own));
        let guide = selection.best_whole(vocabulary, &candidates)?;
        let guide = selection.improved(guide, &candidates)?;
        let guide = selection.pruned(guide, Draws::Pruning)?;
        let guide = selection.refined(guide)?;
        let guide = Policy::Guide(Arc::new(selection.confirmed(&guide)?));
        steady.sides[side] = selection.examine(guide, incumbent.map(|it| &it.sides[side]))?;
    }
    Ok(steady.shared_by_all(environment))
}

/// A first guide is made from the teacher's own play, and the teacher then judges that guide's play too.
fn distil(
    environment: &Environment<'_>,
    vocabulary: &Arc<Vocabulary>,
    teacher: &Players,
    work: u64,
) -> Result<Candidates, Stopped> {
    let repeats = (work / WORK_FOR_MORE_EXAMPLES).clamp(1, MOST_REPEATS);
    let collect = |datasets: &mut [Dataset], loss, players: &Players, epsilon, round: u64| {
        let rounds = MOST_REPEATS * round..MOST_REPEATS * round + repeats;
        rounds.into_iter().try_for_each(|round| {
            gather(environment, (vocabulary, datasets), (teacher, loss), (players, epsilon), round)
        })
    };
    let induce = |datasets: &[Dataset], stakes: &[f32], penalties: &[f32]| {
        induce(environment, (vocabulary, teacher), datasets, stakes, penalties)
    };
    let stakes_of = |datasets: &[Dataset]| {
        Vec::from_iter(datasets.iter().map(|it| it.stake.min(it.default_loss().max(it.stake / 20.0))))
    };
    let [mut careless, mut regrets, mut imitations] = [(); 3].map(|()| Dataset::for_each_choice(vocabulary));
    collect(&mut regrets, Loss::Regret, teacher, 0.03, 1)?;
    collect(&mut imitations, Loss::Imitation, teacher, 0.03, 2)?;
    let mut stakes = stakes_of(&regrets);
    // An exact solution can judge even careless play. A network knows only the states that good play comes to.
    if teacher.solution.is_some() {
        for side in vocabulary.sides() {
            collect(&mut careless, Loss::Regret, &teacher.with(side, Policy::Random), 0.0, 0)?;
        }
        stakes = careless.iter().map(|it| it.stake / 2.0).collect();
    }
    let first = induce(&regrets, &stakes, &PENALTIES[2..])?.into_iter().map(|lists| lists.concat()).collect();
    let first = Players::both(Policy::Guide(Arc::new(Guide { vocabulary: Arc::clone(vocabulary), rules: first })));
    collect(&mut regrets, Loss::Regret, &first, 0.0, 3)?;

    let mut candidates = induce(&regrets, &stakes, &PENALTIES.map(|penalty| 2.0 * penalty))?;
    // Where options tie, regrets cannot tell a rule that gets on with the game from one that stalls it.
    let imitating = induce(&imitations, &stakes_of(&imitations), &[PENALTIES[0], PENALTIES[2]])?;
    candidates.iter_mut().zip(imitating).for_each(|(lists, more)| lists.extend(more));
    Ok(candidates)
}

/// Gives each choice a list for each penalty. `stakes` has what is at stake in each choice.
fn induce(
    environment: &Environment<'_>,
    (vocabulary, teacher): (&Vocabulary, &Players),
    datasets: &[Dataset],
    stakes: &[f32],
    penalties: &[f32],
) -> Result<Candidates, Stopped> {
    let control = environment.problem.control;
    let lists = |((choice, dataset), stake): ((&Choice, &Dataset), &f32)| {
        let most = MOST_RULES
            .min(RULES_IN_ALL / vocabulary.choices.iter().filter(|it| it.is_opposed == choice.is_opposed).count());
        // A small game's guide reads best if it stands on its own. A large game's defaults are too good to start afresh.
        let mut induction = Induction::new(dataset, choice.has_a_default && teacher.solution.is_none());
        let rules = |penalty: &f32| match dataset.len() == 0 || most == 0 || control.is_stopped() {
            true => Vec::new(),
            false => unless_only_the_default(induction.rules(penalty * stake, most)),
        };
        Vec::from_iter(penalties.iter().map(rules))
    };
    let candidates = vocabulary.choices.par_iter().zip(datasets).zip(stakes).map(lists).collect();
    control.check_stopped().map(|()| candidates)
}

/// The search for one side's guide. The teacher plays the other side.
struct Selection<'s, 'a> {
    environment: &'s Environment<'a>,
    evaluator: &'s mut Evaluator,
    teacher: &'s Players,
    side: usize,
    work: u64,
}

impl Selection<'_, '_> {
    fn players(&self, policy: Policy) -> Players {
        self.teacher.against(self.environment, self.side, policy)
    }

    fn following(&self, guide: &Guide) -> Players {
        self.players(Policy::Guide(Arc::new(guide.clone())))
    }

    fn budget(&self, share: f64) -> Budget {
        Budget { work: (self.work as f64 * share) as u64, trials: MOST_TRIALS }
    }

    /// The best of the guides that take the same candidate for every choice, as rules may pay only together. A longer
    /// guide must beat a plainer one by a standard error.
    fn best_whole(&mut self, vocabulary: &Arc<Vocabulary>, candidates: &Candidates) -> Result<Guide, Stopped> {
        let whole = |it: usize| Guide {
            vocabulary: Arc::clone(vocabulary),
            rules: candidates.iter().map(|lists| lists[it].clone()).collect(),
        };
        let mut guides = Vec::from_iter((0..candidates[0].len()).map(whole).chain([Guide::empty(vocabulary)]));
        guides.dedup_by(|one, other| one.rules == other.rules);
        let entrants = Vec::from_iter(guides.iter().map(|guide| self.following(guide)));
        let scores = self.evaluator.compare(self.environment, &entrants, Draws::Candidates, self.budget(0.12))?;
        let better = |best: usize, rival: usize| {
            if scores[rival].gain_over(&scores[best], self.side).is_over(1.0) { rival } else { best }
        };
        Ok(guides.swap_remove((1..scores.len()).fold(0, better)))
    }

    /// Coordinate ascent: each round tries the other candidates of every choice, and takes up the best of each that
    /// gains. The second round tries only those that were promising.
    fn improved(&mut self, mut guide: Guide, candidates: &Candidates) -> Result<Guide, Stopped> {
        let mut changes = Vec::new();
        for (choice, lists) in candidates.iter().enumerate() {
            for rules in lists.iter().cloned().chain([Vec::new()]) {
                if rules != guide.rules[choice] && !changes.contains(&(choice, rules.clone())) {
                    changes.push((choice, rules));
                }
            }
        }
        for (share, least) in [(0.15, 3.0), (0.08, PROOF), (0.05, 1.5)] {
            let gains = self.gains_of(&guide, &changes, (Draws::Search, share))?;
            let mut ranked = Vec::from_iter(changes.into_iter().zip(gains).filter(|(_, gain)| gain.is_over(0.0)));
            ranked.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
            ranked.truncate(ranked.len().div_ceil(2).max(4));
            let mut changed = Vec::new();
            for ((choice, rules), gain) in &ranked {
                if gain.is_over(least) && !changed.contains(choice) {
                    changed.push(*choice);
                    guide.rules[*choice].clone_from(rules);
                }
            }
            changes =
                ranked.into_iter().map(|it| it.0).filter(|(choice, rules)| *rules != guide.rules[*choice]).collect();
        }
        Ok(guide)
    }

    /// Hill climbing on the conditions, which were fitted to the teacher and are now judged by play. Each round makes the
    /// best of the [`Edit`]s in each choice, if it is good enough.
    fn refined(&mut self, mut guide: Guide) -> Result<Guide, Stopped> {
        let mut open = Vec::from_iter(0..guide.rules.len());
        for share in [0.12, 0.08, 0.05, 0.05] {
            let edits = open.iter().flat_map(|&choice| Edit::all(&guide.rules[choice]).map(move |it| (choice, it)));
            let edits = Vec::from_iter(edits);
            let changes =
                Vec::from_iter(edits.iter().map(|(choice, it)| (*choice, it.applied_to(&guide.rules[*choice]))));
            let gains = self.gains_of(&guide, &changes, (Draws::Search, share))?;
            open.retain(|&choice| {
                let good = (0..edits.len()).filter(|&at| edits[at].0 == choice && edits[at].1.is_good(gains[at]));
                let best = good.max_by(|&a, &b| gains[a].mean.total_cmp(&gains[b].mean));
                best.inspect(|&at| guide.rules[choice].clone_from(&changes[at].1)).is_some()
            });
        }
        Ok(guide)
    }

    /// What the guide gains by each change, which gives one choice other rules.
    fn gains_of(
        &mut self,
        guide: &Guide,
        changes: &[(usize, Vec<Rule>)],
        (draws, share): (Draws, f64),
    ) -> Result<Vec<Gain>, Stopped> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let others = changes.iter().map(|(choice, rules)| self.following(&guide.with(*choice, rules.clone())));
        let entrants = Vec::from_iter([self.following(guide)].into_iter().chain(others));
        let scores = self.evaluator.race(self.environment, &entrants, (draws, DECISIVE), self.budget(share))?;
        // An exact gain has no noise, so a floor takes its place: a rule is not worth remembering for next to nothing.
        let mean = scores[0].mean().abs();
        let floor = NEGLIGIBLE * if self.environment.has_a_rate_goal() { mean.min(1.0 - mean) } else { mean };
        let gains = scores[1..].iter().map(|its| its.gain_over(&scores[0], self.side));
        Ok(gains
            .map(|gain| if gain.is_exact && gain.mean.abs() < floor { Gain { mean: 0.0, ..gain } } else { gain })
            .collect())
    }

    /// Each round tests the cuts of the choices that the last round changed, and makes at most one cut in each. A rule that
    /// has been shown to pay is not tested again, or sooner or later the noise would remove it.
    fn pruned(&mut self, mut guide: Guide, draws: Draws) -> Result<Guide, Stopped> {
        let mut open = Vec::from_iter((0..guide.rules.len()).filter(|&it| !guide.rules[it].is_empty()));
        let (mut share, mut proven) = (0.2, Vec::new());
        while !open.is_empty() {
            let subject = |&(choice, cut): &(usize, Cut)| (choice, cut.rule_in(&guide.rules[choice]).cloned());
            let cuts = open.iter().flat_map(|&choice| cuts_of(&guide.rules[choice]).map(move |cut| (choice, cut)));
            let cuts = Vec::from_iter(cuts.filter(|cut| !proven.contains(&subject(cut))));
            let changes =
                Vec::from_iter(cuts.iter().map(|&(choice, cut)| (choice, cut.applied_to(&guide.rules[choice]))));
            let gains = self.gains_of(&guide, &changes, (draws, share))?;
            let losses =
                Vec::from_iter(cuts.into_iter().zip(gains.into_iter().map(|gain| Gain { mean: -gain.mean, ..gain })));
            let is_proven = |loss: &Gain| loss.error > 0.0 && loss.is_over(PROOF);
            proven.extend(losses.iter().filter(|(_, loss)| is_proven(loss)).map(|(cut, _)| subject(cut)));
            open.retain(|&choice| {
                let own = losses.iter().filter(|((its, _), _)| *its == choice).map(|&((_, cut), loss)| (cut, loss));
                // Dropping a whole list is the last resort, as one bad exception can spoil it.
                let harmless = own.filter(|(cut, loss)| cut.is_harmless(*loss));
                let mildest =
                    harmless.min_by(|a, b| (a.0 == Cut::All).cmp(&(b.0 == Cut::All)).then(a.1.z().total_cmp(&b.1.z())));
                mildest.inspect(|(cut, _)| guide.rules[choice] = cut.applied_to(&guide.rules[choice]));
                mildest.is_some() && !guide.rules[choice].is_empty()
            });
            share = (0.6 * share).max(0.05);
        }
        Ok(guide)
    }

    /// Of many rules a few pass by luck, so the survivors are pruned again on other dice. A rule may also have paid only
    /// by keeping a worse one from deciding. So in a list that has lost a rule, those that now gain nothing go too.
    fn confirmed(&mut self, before: &Guide) -> Result<Guide, Stopped> {
        let mut guide = self.pruned(before.clone(), Draws::Confirmation)?;
        for choice in 0..guide.rules.len() {
            let mut has_changed = guide.rules[choice] != before.rules[choice];
            while has_changed {
                let rules = &guide.rules[choice];
                let without = |rule| (choice, Cut::Exception(rule).applied_to(rules));
                let changes = Vec::from_iter((0..rules.len().saturating_sub(1)).map(without));
                let gains = self.gains_of(&guide, &changes, (Draws::Confirmation, 0.1))?;
                let harmless = changes.into_iter().zip(gains).filter(|(_, gain)| gain.mean >= 0.0);
                let best = harmless.max_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
                has_changed = best.map(|((_, rules), _)| guide.rules[choice] = rules).is_some();
            }
        }
        Ok(guide)
    }

    /// The guide or the incumbent, unless the defaults are as good.
    fn examine(&mut self, guide: Policy, incumbent: Option<&Policy>) -> Result<Policy, Stopped> {
        let mut policies = vec![guide, Policy::Default];
        policies.extend(incumbent.cloned());
        let entrants = Vec::from_iter(policies.iter().map(|policy| self.players(policy.clone())));
        let scores =
            self.evaluator.race(self.environment, &entrants, (Draws::Examination, DECISIVE), self.budget(0.08))?;
        let gain = |one: usize, other: usize| scores[one].gain_over(&scores[other], self.side);
        let best = if Cut::All.is_harmless(gain(0, 1)) { 1 } else { 0 };
        let is_unbeaten = incumbent.is_some() && !gain(best, 2).is_over(PROOF) && !gain(1, 2).is_over(PROOF);
        Ok(policies.swap_remove(if is_unbeaten { 2 } else { best }))
    }
}

#[cfg(test)]
pub mod tests {
    use super::super::{Condition, Feature, Preference, Term, discover};
    use super::*;
    use crate::agents::pipeline::Task;

    /// The game has one choice, in which 1 is better than the default if `face` is under 3, and worse if it is over.
    pub fn assert_a_rule_goes_with_the_bad_one_that_it_hid(task: Task<'_>) {
        let (environment, teacher) = (task.environment().unwrap(), Players::defaults());
        let vocabulary = Arc::new(discover(&environment, &teacher).unwrap());
        let face = Feature { term: Term::Variable(vocabulary.names.get_index_of("face").unwrap()), is_a_test: false };
        let when =
            |within, preference| Rule { conditions: vec![Condition { feature: face.clone(), within }], preference };
        let (one, otherwise) = (Preference::For(Term::Number(1)), Rule::always(Preference::Default));
        let (good, bad) = (when(i64::MIN..=2, one.clone()), when(4..=i64::MAX, one));
        let rules = vec![vec![when(5..=i64::MAX, Preference::Default), bad, good.clone(), otherwise.clone()]];
        let evaluator = &mut Evaluator::default();
        let mut selection =
            Selection { environment: &environment, evaluator, teacher: &teacher, side: 0, work: SECOND };
        assert!(selection.confirmed(&Guide { vocabulary, rules }).unwrap().rules == [[good, otherwise]]);
    }
}
