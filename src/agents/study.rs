//! Evaluates the learnt policies for the strategy guide. Ablations on paired rollouts (common random numbers) measure
//! what each choice is worth against choosing at random, and what each rule of a decision list adds.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::guide::{Guide, Preference};
use super::lessons::{Lessons, gather};
use super::map::best_options;
use super::players::{Manner, Players};
use super::saying::Saying;
use super::schooling::Schooling;
use super::stage::{Choosing, SECOND, Stage};
use super::vocabulary::Topic;
use super::writing::Writing;
use crate::dice::{Dice, Stream};
use crate::engine::{Sample, Stopped};
use crate::exact::Problem;
use crate::language::types::Type;
use crate::model::{Advice, Habit, OptionUse, RuleOfThumb, Strategy};
use crate::stats::{Confidence, Estimate};
use crate::vm::interpreter::{Asked, Machine};

/// For all the worths together.
const WORK: u64 = 3 * SECOND;
/// No trial of a study is one that was learnt from.
const FIRST_TRIAL: u64 = 1 << 40;
const MOST_OPTIONS: usize = 12;
const ROUNDS_FOR_A_MAP: usize = 6;

impl Players {
    pub fn guide(&self, is_opposed: bool) -> Arc<Guide> {
        match &self.sides[usize::from(is_opposed)] {
            Manner::Guided(guide) => Arc::clone(guide),
            Manner::Careless | Manner::Usual | Manner::Trained(_) | Manner::Perfect(..) => Arc::default(),
        }
    }

    /// One side's guide, a choice at a time. `how` says how closely it is kept to.
    pub fn habits(&self, is_opposed: bool, how: &str) -> Vec<Habit> {
        let (vocabulary, guide) = (&*self.vocabulary, self.guide(is_opposed));
        let habit = |(place, topic): (usize, &Topic)| {
            let said = Saying { vocabulary, topic }.rules(guide.rules(place)).join("; ");
            let who = if is_opposed { "meets an opponent who decides" } else { "decides" };
            Habit::new(format!("{who} `{}` {how}", topic.name), format!("({said})"))
        };
        vocabulary
            .topics
            .iter()
            .enumerate()
            .filter(|(_, topic)| topic.is_opposed == is_opposed && topic.rate > 0.0)
            .map(habit)
            .collect()
    }
}

struct Study<'a> {
    stage: Stage<'a>,
    schooling: &'a Schooling,
    /// The most for each worth.
    work: u64,
    trials: u64,
}

pub fn study(problem: Problem<'_>, schooling: &Schooling, trials: u64) -> Result<Strategy, Stopped> {
    let (vocabulary, mut stage) = (schooling.vocabulary(), Stage::new(problem));
    let worths =
        |(place, topic): (usize, &Topic)| 3 + schooling.steady.guide(topic.is_opposed).rules(place).len() as u64;
    let work = WORK / vocabulary.topics.iter().enumerate().map(worths).sum::<u64>().max(1);
    stage.fresh = FIRST_TRIAL;
    let mut lessons: Vec<_> = vocabulary.topics.iter().map(Lessons::new).collect();
    for round in 0..ROUNDS_FOR_A_MAP {
        gather(&mut stage, &mut lessons, &schooling.teacher, &schooling.expert, 0.05 * round as f64)?;
    }
    let mut study = Study { stage, schooling, work, trials };
    let advice = |(place, (topic, lessons)): (usize, (&Topic, &Lessons))| {
        Ok(Advice { map: best_options(&Saying { vocabulary, topic }, lessons), ..study.advice(place, topic)? })
    };
    let choices = vocabulary.topics.iter().zip(&lessons).enumerate().map(advice);
    let mut choices = choices.collect::<Result<Vec<_>, _>>()?;
    // A mode may share its rules with one that has an opponent, and have none itself.
    choices.retain(|advice| !advice.is_opposed || advice.times > 0);
    Ok(Strategy { choices, optimum: schooling.solution().map(|solution| solution.outcome) })
}

impl Study<'_> {
    fn advice(&mut self, place: usize, topic: &Topic) -> Result<Advice, Stopped> {
        let (problem, expert) = (self.stage.problem, &self.schooling.expert);
        let (mut seated, mut careless) = (expert.seated(problem.code), expert.seated(problem.code));
        let (mut times, mut is_a_tie, mut uses) =
            (0, self.schooling.solution().is_some(), BTreeMap::<i64, (u64, u64)>::new());
        let is_named = matches!(topic.sort[0], Type::Number | Type::Truth | Type::Word | Type::Row(_));
        let (worth, trials) = self.gain(
            (topic, expert),
            &mut |machine, asked, dice| {
                let taken = seated.pick(machine, asked, dice);
                if seated.eyes.topic(asked) == Some(place) {
                    (times, is_a_tie) = (times + 1, is_a_tie && seated.regrets.iter().all(|regret| *regret == 0.0));
                    for (place, &option) in machine.options().iter().enumerate().filter(|_| is_named) {
                        let (offered, best) = uses.entry(option).or_default();
                        *offered += 1;
                        *best += u64::from(place == taken || seated.regrets.get(place) == Some(&0.0));
                    }
                }
                taken
            },
            &mut |machine, asked, dice| match careless.eyes.topic(asked) == Some(place) {
                true => dice.pick(machine.options().len()),
                false => careless.pick(machine, asked, dice),
            },
        )?;
        if uses.len() > MOST_OPTIONS {
            uses.clear();
        }
        let favourite = uses.iter().max_by_key(|(_, (_, best))| *best).map(|(&option, _)| option);
        let loss_in_a_rut = favourite.map(|option| self.loss_in_a_rut(place, topic, option)).transpose()?;
        let used = |(&option, &(offered, best))| OptionUse {
            label: problem.code.show(option, topic.sort[0]),
            offered,
            best,
            cost_of_always: loss_in_a_rut.filter(|_| favourite == Some(option)).unwrap_or_default(),
        };
        Ok(Advice {
            choice: topic.name.clone(),
            is_opposed: topic.is_opposed,
            times,
            trials,
            worth,
            rules: self.rules(place, topic)?,
            options: uses.iter().map(used).collect(),
            is_a_tie: is_a_tie && times > 0,
            map: None,
        })
    }

    /// What the expert loses by taking this option whenever it is legal.
    fn loss_in_a_rut(&mut self, place: usize, topic: &Topic, option: i64) -> Result<Estimate, Stopped> {
        let (code, expert) = (self.stage.problem.code, &self.schooling.expert);
        let (mut free, mut stuck) = (expert.seated(code), expert.seated(code));
        let mut in_a_rut = |machine: &mut Machine<'_>, asked: Asked, dice: &mut Stream| {
            let always =
                machine.options().iter().position(|it| *it == option && stuck.eyes.topic(asked) == Some(place));
            always.unwrap_or_else(|| stuck.pick(machine, asked, dice))
        };
        Ok(self.gain((topic, expert), &mut |machine, asked, dice| free.pick(machine, asked, dice), &mut in_a_rut)?.0)
    }

    fn rules(&mut self, place: usize, topic: &Topic) -> Result<Vec<RuleOfThumb>, Stopped> {
        // A guide is made for good play on the other side.
        let (problem, Schooling { steady, expert, .. }) = (self.stage.problem, self.schooling);
        let steady = &expert.with(topic.is_opposed, steady.sides[usize::from(topic.is_opposed)].clone());
        let (vocabulary, guide) = (&*steady.vocabulary, steady.guide(topic.is_opposed));
        let (writing, rules) = (Writing { vocabulary, topic }, guide.rules(place));
        let said = Saying { vocabulary, topic }.rules(rules);
        let (last, mut seated, mut times) = (said.len() - 1, steady.seated(problem.code), vec![0u64; said.len()]);
        self.stage.play_for((self.trials, self.work), steady.price(), &mut |machine, asked, dice| {
            if let Some(scene) = seated.eyes.look(machine, asked).filter(|scene| scene.topic == place) {
                times[guide.consult(topic, &scene).map_or(last, |(rule, _)| rule)] += 1;
            }
            seated.pick(machine, asked, dice)
        })?;
        let measured = |(number, said): (usize, String)| {
            let mut without = (*guide).clone();
            without.0.get_mut(place).filter(|rules| !rules.is_empty()).map(|rules| rules.remove(number));
            let mut other = steady.seated(problem.code);
            let (worth, _) = self.gain(
                (topic, steady),
                &mut |machine, asked, dice| seated.pick(machine, asked, dice),
                &mut |machine, asked, dice| {
                    let scene = other.eyes.look(machine, asked).filter(|scene| scene.topic == place);
                    match scene.map(|scene| without.consult(topic, &scene).ok_or(scene.usual)) {
                        Some(Ok((_, option))) => option,
                        Some(Err(_)) if number == last => dice.pick(machine.options().len()),
                        Some(Err(usual)) => usual,
                        None => other.pick(machine, asked, dice),
                    }
                },
            )?;
            let rule = rules.get(number).filter(|rule| rule.wish != Preference::Usual);
            let (when, wish) = rule.map(|rule| (writing.when(rule), writing.wish(&rule.wish))).unwrap_or_default();
            Ok(RuleOfThumb {
                said,
                when,
                wish,
                share: times[number] as f64 / times.iter().sum::<u64>().max(1) as f64,
                worth,
            })
        };
        said.into_iter().enumerate().map(measured).collect()
    }

    /// By how much the topic's side does better by one way of choosing than by another, and over how many trials.
    /// There is no figure if a trial stalled or met a fault.
    fn gain(
        &mut self,
        (topic, players): (&Topic, &Players),
        one: &mut Choosing<'_>,
        other: &mut Choosing<'_>,
    ) -> Result<(Estimate, u64), Stopped> {
        let (stage, price, mut gains) = (&mut self.stage, players.price(), Sample::default());
        gains.histogram.scale = stage.problem.goal_scale();
        let mut has_failed = false;
        let (until, side) = (stage.work + self.work, if topic.is_opposed { -1.0 } else { 1.0 });
        while stage.work < until && gains.count < self.trials {
            let trial = stage.fresh;
            let ((ours, has_ours_failed), theirs) =
                ((stage.play(trial, price, one)?, stage.has_failed), stage.play(trial, price, other)?);
            has_failed |= has_ours_failed || stage.has_failed;
            gains.add((side * (ours - theirs)) as i64, 1);
        }
        Ok((if has_failed { Estimate::default() } else { Estimate::mean(&gains, Confidence::USUAL) }, gains.count))
    }
}
