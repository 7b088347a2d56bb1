//! Measures what has been learnt, for the strategy guide and the report.
//!
//! Ablations on paired episodes (common random numbers) give what each choice is worth against choosing at random, and
//! what each rule of the guide adds. [`forcing`] checks the options that the expert neglects, [`exploit`] looks for a
//! short plan that does most of what the expert does, [`rivalry`] sets seats against each other, and [`chart`] draws the expert's policy.

mod chart;
mod exploit;
mod forcing;
mod rivalry;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::environment::{Draws, Environment, SECOND};
use super::evaluation::{Budget, Evaluator, Scores};
use super::guide::{
    Choice, Dataset, English, Guide, Loss, Preference, Rule, Scopes, Tactics, Term, Vocabulary, gather,
};
use super::pipeline::{Learnt, Task};
use super::policy::{Players, Policy};
use crate::engine::Stopped;
use crate::language::types::Type;
use crate::model::{Advice, Checkpoint, Effort, OptionUse, RuleOfThumb, Strategy, Training};
use crate::stats::Estimate;

/// The options of a choice are listed if they have names, and are no more than this.
const MOST_OPTIONS: usize = 12;
/// The rounds of examples behind a chart. Later rounds stray further from the expert's play, to fill more of the chart.
const CHART_ROUNDS: u64 = 5;
/// A measurement stops early once it is this many standard errors from 0.
const PRECISE_ENOUGH: f64 = 60.0;
/// The work of counting how often each option and rule is used.
const COUNTING: u64 = SECOND;

struct Study<'s, 'a> {
    environment: Environment<'a>,
    evaluator: Evaluator,
    learnt: &'s Learnt,
    /// The learnt vocabulary, with a label for every option that is listed.
    vocabulary: Arc<Vocabulary>,
    /// The whole study's work, and the most trials for any one figure.
    budget: Budget,
}

/// How the expert used one choice.
#[derive(Default)]
struct Usage {
    times: u64,
    /// How many of those times the exact solution showed a difference between the options.
    mattered: u64,
    /// By option: how often it was legal, and how often it was taken or known to be as good.
    options: BTreeMap<i64, (u64, u64)>,
}

pub fn study(task: Task<'_>, learnt: &Learnt, trials: u64) -> Result<Strategy, Stopped> {
    let (budget, code) = (Budget { work: task.budgets().study, trials }, task.problem.code);
    task.problem.control.expect_learning(budget.work);
    let environment = task.environment()?;
    let environment = environment.observed_by(learnt.teacher.schema().unwrap_or(&Default::default()));
    let (usages, episodes) = usages(&environment, learnt, trials)?;

    let mut vocabulary = Vocabulary::clone(&learnt.vocabulary);
    let mut listed = Vec::new();
    for (choice, usage) in learnt.vocabulary.choices.iter().zip(&usages) {
        let options = usage.options.iter().filter(|_| usage.options.len() <= MOST_OPTIONS);
        let option = |(&value, &(offered, best)): (&i64, &(u64, u64))| {
            let label = super::habits::label_of(code, value, choice.sort[0]);
            Some((
                vocabulary.constant(code, value, choice.sort[0])?,
                OptionUse { label, offered, best, ..OptionUse::default() },
            ))
        };
        listed.push(Vec::from_iter(options.filter_map(option)));
    }
    let mut study =
        Study { environment, evaluator: Evaluator::default(), learnt, vocabulary: Arc::new(vocabulary), budget };

    let datasets = study.examples(&learnt.expert, if learnt.is_solved() { Loss::Regret } else { Loss::Imitation })?;
    let worths = study.worth_of_choices(&usages, &mut listed)?;
    if !learnt.is_solved() {
        study.force_neglected_options(&worths, &mut listed)?;
    }
    let mut choices = Vec::new();
    let measured = usages.iter().zip(worths).zip(&listed).zip(study.rules()?);
    for ((choice, dataset), (((usage, worth), listed), (rules, over_default))) in
        learnt.vocabulary.choices.iter().zip(&datasets).zip(measured)
    {
        choices.push(Advice {
            choice: choice.name.clone(),
            is_opposed: choice.is_opposed,
            times: usage.times,
            trials: episodes,
            worth,
            rules,
            over_default,
            options: listed.iter().map(|(_, option)| option.clone()).collect(),
            is_a_tie: learnt.is_solved() && usage.times > 0 && usage.mattered == 0,
            map: chart::best_options(&English { vocabulary: &learnt.vocabulary, choice }, dataset),
        });
    }
    // A mode may share its rules with one that has an opponent, and have none itself.
    choices.retain(|advice| !advice.is_opposed || advice.times > 0);
    let optimum = learnt.teacher.solution.as_ref().map(|solution| solution.outcome);
    let (exploit, rivalry) = (study.exploit(&listed)?, study.rivalry(task.budgets().training)?);
    Ok(Strategy { choices, optimum, exploit, rivalry, training: study.training(task.effort) })
}

/// Plays the expert, and returns its use of each choice, and the number of episodes.
fn usages(environment: &Environment<'_>, learnt: &Learnt, trials: u64) -> Result<(Vec<Usage>, u64), Stopped> {
    let (choices, scopes) = (&learnt.vocabulary.choices, Scopes::new(environment.problem.code, &learnt.vocabulary));
    let (mut seated, mut usages) =
        (learnt.expert.seated_in(environment), Vec::from_iter(choices.iter().map(|_| Usage::default())));
    let outcomes =
        environment.sample(environment.draws(Draws::Study), (trials, COUNTING), &mut |decision, _, dice| {
            let taken = seated.choose(decision, dice);
            let Some(choice) = scopes.choice(decision) else { return taken };
            let (usage, regrets) = (&mut usages[choice], seated.look_up(decision).map(|(_, regrets)| regrets));
            usage.times += 1;
            usage.mattered += u64::from(regrets.is_none_or(|regrets| regrets.iter().any(|regret| *regret != 0.0)));
            let is_named = matches!(choices[choice].sort[0], Type::Number | Type::Truth | Type::Word | Type::Row(_));
            for (index, &option) in decision.options().iter().enumerate().filter(|_| is_named) {
                let (offered, best) = usage.options.entry(option).or_default();
                *offered += 1;
                *best += u64::from(index == taken || regrets.is_some_and(|regrets| regrets[index] == 0.0));
            }
            taken
        })?;
    Ok((usages, outcomes.len() as u64))
}

/// A listed option: the term that names it, and what is known of it.
type Listed = (Term, OptionUse);

impl Choice {
    fn side(&self) -> usize {
        self.is_opposed.into()
    }
}

impl Study<'_, '_> {
    fn share(&self, share: f64) -> Budget {
        Budget { work: (self.budget.work as f64 * share) as u64, ..self.budget }
    }

    /// These players, but for one rule at one choice.
    fn overruled(&self, players: &Players, choice: usize, rule: Rule) -> Players {
        Players {
            overrides: Some(Arc::new(Guide::empty(&self.vocabulary).with(choice, vec![rule]))),
            ..players.clone()
        }
    }

    fn against_the_expert(&self, side: usize, policy: Policy) -> Players {
        self.learnt.expert.against(&self.environment, side, policy)
    }

    fn examples(&self, teacher: &Players, loss: Loss) -> Result<Vec<Dataset>, Stopped> {
        let (vocabulary, mut datasets) = (&*self.learnt.vocabulary, Dataset::for_each_choice(&self.learnt.vocabulary));
        for round in 0..CHART_ROUNDS {
            let epsilon = if self.learnt.is_solved() { 0.05 } else { 0.01 } * round as f64;
            gather(
                &self.environment,
                (vocabulary, &mut datasets),
                (teacher, loss),
                (&self.learnt.expert, epsilon),
                16 + round,
            )?;
        }
        Ok(datasets)
    }

    /// What each of `others` loses in its side, against `baseline`.
    fn losses(
        &mut self,
        baseline: &Players,
        others: Vec<(usize, Players)>,
        share: f64,
    ) -> Result<Vec<Estimate>, Stopped> {
        let (sides, others): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        let (entrants, budget) = (Vec::from_iter([baseline.clone()].into_iter().chain(others)), self.share(share));
        let scores = if sides.is_empty() {
            Vec::new()
        } else {
            self.evaluator.race(&self.environment, &entrants, (Draws::Study, PRECISE_ENOUGH), budget)?
        };
        let loss = |(&side, its): (&usize, &Scores)| scores[0].worth_over(its, side, &self.environment);
        Ok(sides.iter().zip(scores.iter().skip(1)).map(loss).collect())
    }

    /// What the expert loses by leaving each choice to chance. Also sets what it loses by always taking its favourite.
    fn worth_of_choices(&mut self, usages: &[Usage], listed: &mut [Vec<Listed>]) -> Result<Vec<Estimate>, Stopped> {
        let (expert, choices) = (&self.learnt.expert, &self.learnt.vocabulary.choices);
        let (mut worths, mut others, mut targets) = (vec![Estimate::default(); choices.len()], Vec::new(), Vec::new());
        for ((choice, worth), listed) in
            worths.iter_mut().enumerate().zip(listed).filter(|((it, _), _)| usages[*it].times > 0)
        {
            let mut add = |preference, target| {
                others.push((choices[choice].side(), self.overruled(expert, choice, Rule::always(preference))));
                targets.push(target);
            };
            add(Preference::Random, worth);
            if let Some((term, favourite)) = listed.iter_mut().find(|(_, it)| 10 * it.best >= 8 * usages[choice].times)
            {
                add(Preference::IfLegal(term.clone()), &mut favourite.cost_of_always);
            }
        }
        targets.into_iter().zip(self.losses(expert, others, 0.25)?).for_each(|(target, loss)| *target = loss);
        Ok(worths)
    }

    /// For each choice: the steady agent's rules, and what they gain together over the default.
    fn rules(&mut self) -> Result<Vec<(Vec<RuleOfThumb>, Estimate)>, Stopped> {
        let vocabulary = &self.learnt.vocabulary;
        let mut all = vec![(Vec::new(), Estimate::default()); vocabulary.choices.len()];
        for side in self.environment.sides() {
            let guide =
                self.learnt.steady.sides[side].guide().map_or_else(|| Guide::empty(vocabulary), |it| Guide::clone(it));
            let following = |guide: Guide| self.against_the_expert(side, Policy::Guide(Arc::new(guide)));
            let (steady, mut simpler, mut careless) = (following(guide.clone()), Vec::new(), Vec::new());
            for (choice, rules) in guide.rules.iter().enumerate().filter(|(_, rules)| !rules.is_empty()) {
                let guides = (0..rules.len() - 1)
                    .map(|rule| guide.without(choice, rule))
                    .chain([guide.with(choice, Vec::new())]);
                simpler.extend(guides.map(|it| (side, following(it))));
                let at_random = [&rules[..rules.len() - 1], &[Rule::always(Preference::Random)]].concat();
                let overrides = Some(Arc::new(Guide::empty(vocabulary).with(choice, at_random)));
                careless.push((side, Players { overrides, ..steady.clone() }));
            }
            let shares = self.shares(&guide, &steady)?;
            let share = 0.25 / self.environment.sides().len() as f64;
            // Random play comes to far more positions, so the others may be exact even if it is not.
            self.evaluator = Evaluator::default();
            let mut simpler = self.losses(&steady, simpler, 0.85 * share)?.into_iter();
            let mut careless = self.losses(&steady, careless, 0.15 * share)?.into_iter();
            for (index, choice) in vocabulary.choices.iter().enumerate().filter(|(_, it)| it.side() == side) {
                let (tactics, rules) = (Tactics { vocabulary, choice }, &guide.rules[index]);
                for (number, said) in (English { vocabulary, choice }).rules(rules).into_iter().enumerate() {
                    let rule = rules.get(number).filter(|rule| rule.preference != Preference::Default);
                    let (when, wish) =
                        rule.map(|it| (tactics.when(it), tactics.preference(&it.preference))).unwrap_or_default();
                    let losses = if number + 1 < rules.len() { &mut simpler } else { &mut careless };
                    let worth = if rules.is_empty() { None } else { losses.next() }.unwrap_or_default();
                    all[index].0.push(RuleOfThumb { said, when, wish, share: shares[index][number], worth });
                }
                all[index].1 = if rules.is_empty() { None } else { simpler.next() }.unwrap_or_default();
            }
        }
        Ok(all)
    }

    /// For each choice, the share of its decisions that each rule makes. A choice with no rules has one share.
    fn shares(&self, guide: &Guide, players: &Players) -> Result<Vec<Vec<f64>>, Stopped> {
        let (environment, mut times) =
            (&self.environment, Vec::from_iter(guide.rules.iter().map(|it| vec![0u64; it.len().max(1)])));
        let (mut seated, mut scopes) =
            (players.seated_in(environment), Scopes::new(environment.problem.code, &guide.vocabulary));
        environment.sample(
            environment.draws(Draws::Study),
            (self.budget.trials, COUNTING / 2),
            &mut |decision, _, dice| {
                if let Some(choice) = scopes.choice(decision) {
                    let decider = guide.consult(&mut scopes, decision).map(|(rule, _)| rule);
                    let number = guide.rules[choice].iter().position(|rule| Some(rule) == decider);
                    let last = times[choice].len() - 1;
                    times[choice][number.unwrap_or(last)] += 1;
                }
                seated.choose(decision, dice)
            },
        )?;
        let shares =
            |times: &Vec<u64>| times.iter().map(|it| *it as f64 / times.iter().sum::<u64>().max(1) as f64).collect();
        Ok(times.iter().map(shares).collect())
    }

    fn training(&self, effort: Effort) -> Option<Training> {
        let (pretrained, sides) = (self.learnt.pretrained.as_ref()?, self.environment.sides());
        let played_by = |is_it: fn(&Policy) -> bool| sides.iter().all(|&side| is_it(&self.learnt.expert.sides[side]));
        Some(Training {
            curve: pretrained.curve.iter().copied().map(Checkpoint::from).collect(),
            was_still_rising: pretrained.was_still_rising,
            can_be_longer: effort != Effort::Long,
            keeps_the_defaults: played_by(|it| matches!(it, Policy::Default)),
            keeps_the_guide: played_by(|it| matches!(it, Policy::Guide(_))),
            mixes: sides.iter().any(|&side| matches!(self.learnt.expert.sides[side], Policy::Sampled(_))),
        })
    }

    /// Successive halving: keeps the better third of the candidates in each round. Returns the index of the last one left.
    fn best_by_halving(&mut self, candidates: &[Players], side: usize, share: f64) -> Result<usize, Stopped> {
        let mut left = Vec::from_iter(0..candidates.len());
        let rounds = std::iter::successors(Some(left.len()), |count| Some(count.div_ceil(3)))
            .take_while(|count| *count > 1)
            .count();
        while left.len() > 1 {
            let (entrants, budget) =
                (Vec::from_iter(left.iter().map(|&it| candidates[it].clone())), self.share(share / rounds as f64));
            let scores = self.evaluator.compare(&self.environment, &entrants, Draws::Search, budget)?;
            let mut ranked = Vec::from_iter(left.iter().copied().zip(&scores));
            ranked.sort_by(|a, b| b.1.rank_for(side).total_cmp(&a.1.rank_for(side)));
            left = ranked.iter().map(|it| it.0).take(left.len().div_ceil(3)).collect();
        }
        Ok(left[0])
    }
}
