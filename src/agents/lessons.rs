//! Collects the data set for policy distillation. At choices that are sampled from rollouts, it records the value of
//! each feature, and the regret that the teacher policy assigns to each action that a rule could prefer.

use super::clue::Fact;
use super::eyes::Scene;
use super::guide::Preference;
use super::players::Players;
use super::stage::{SECOND, Stage};
use super::vocabulary::{Topic, Vocabulary};
use crate::dice::{Chance, Dice, Stream};
use crate::engine::Stopped;
use crate::vm::interpreter::{Asked, Machine};

/// In one round, for all topics together.
const LESSONS: usize = 5000;
const WORK: u64 = SECOND / 8;
/// So many trials show how many more there is work for.
const FIRST_TRIALS: u64 = 20;
const MOST_TRIALS: u64 = 4000;

/// For one topic. Each list has an entry for each choice that was judged.
pub struct Lessons {
    pub facts: Vec<(Fact, Vec<Option<i64>>)>,
    /// What each wish loses. The sum over all lessons is the loss in a trial.
    pub preferences: Vec<(Preference, Vec<Option<f32>>)>,
    /// The same sum for choosing evenly.
    pub stake: f32,
}

impl Lessons {
    pub fn new(topic: &Topic) -> Self {
        let facts = topic.facts.iter().map(|it| (it.fact.clone(), Vec::new())).collect();
        let preferences = Preference::all(topic).into_iter().map(|wish| (wish, Vec::new())).collect();
        Self { facts, preferences, stake: 0.0 }
    }

    pub fn len(&self) -> usize {
        self.preferences[0].1.len()
    }

    fn add(&mut self, topic: &Topic, scene: &Scene<'_>, regrets: &[f32], weight: f32) {
        self.facts.iter_mut().for_each(|(fact, values)| values.push(fact.value(scene, 0)));
        self.preferences
            .iter_mut()
            .for_each(|(wish, losses)| losses.push(wish.option(topic, scene).map(|it| weight * regrets[it])));
        self.stake += weight * regrets.iter().sum::<f32>() / regrets.len() as f32;
    }
}

/// Adds a round of lessons, from trials in which the pupils now and then stray.
pub fn gather(
    stage: &mut Stage<'_>,
    lessons: &mut [Lessons],
    teacher: &Players,
    pupils: &Players,
    strays: f64,
) -> Result<(), Stopped> {
    let (vocabulary, price): (&Vocabulary, _) = (&teacher.vocabulary, pupils.price());
    let (mut judge, mut seated) = (teacher.seated(stage.problem.code), pupils.seated(stage.problem.code));
    let mut choose = |machine: &mut Machine<'_>, asked: Asked, dice: &mut Stream| {
        let own = seated.answer(machine, asked).filter(|_| !dice.chance(Chance::new(strays)));
        own.unwrap_or_else(|| dice.pick(machine.options().len()))
    };
    let (before, mut times) = (stage.work, vec![0.0; lessons.len()]);
    let first = stage.play_for((FIRST_TRIALS, WORK), price, &mut |machine, asked, dice| {
        judge.eyes.topic(asked).into_iter().for_each(|topic| times[topic] += 1.0);
        choose(machine, asked, dice)
    })?;
    let trials = (WORK * first / (stage.work - before)).clamp(1, MOST_TRIALS);
    let wanted = (LESSONS / lessons.len().max(1)).max(LESSONS / 8) as f64;
    let share = |(times, topic): (&f64, &Topic)| {
        (wanted / (trials as f64 * (times / first as f64).max(topic.rate / 4.0))).min(1.0)
    };
    let shares: Vec<_> = times.iter().zip(&vocabulary.topics).map(share).collect();
    stage.play_for((trials, 4 * WORK), price, &mut |machine, asked, dice| {
        let topic = judge.eyes.topic(asked).filter(|&topic| dice.chance(Chance::new(shares[topic])));
        if let Some(topic) = topic.filter(|&topic| (lessons[topic].len() as f64) < 8.0 * wanted)
            && judge.answer(machine, asked).is_some()
            && let Some(scene) = judge.eyes.look(machine, asked).filter(|_| !judge.regrets.is_empty())
        {
            let weight = 1.0 / (shares[topic] * trials as f64);
            lessons[topic].add(&vocabulary.topics[topic], &scene, &judge.regrets, weight as f32);
        }
        choose(machine, asked, dice)
    })?;
    Ok(())
}
