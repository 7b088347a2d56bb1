//! Collects the data set for policy distillation. At decisions that are sampled from play, it records the value of each
//! feature, and the loss that a teacher policy assigns to each option that a rule could prefer.

use super::Preference;
use super::feature::Feature;
use super::state::{Scopes, State};
use super::vocabulary::{Choice, Vocabulary};
use crate::agents::environment::{Draws, Environment, SECOND};
use crate::agents::network::{first_best, logistic};
use crate::agents::policy::{Players, Seated};
use crate::dice::{Chance, Dice, Stream};
use crate::engine::Stopped;
use crate::language::types::Type;
use crate::vm::simulator::Decision;

/// The examples that one round aims at, for all choices together, and the limits on its episodes and its work.
const EXAMPLES: usize = 5000;
const ROUND: (u64, u64) = (4000, SECOND / 6);
/// A network's regret for an option levels off around this gap in logits, as a larger gap says little more.
const LARGE_GAP: f32 = 1.5;

/// How a teacher scores the options.
#[derive(Clone, Copy)]
pub enum Loss {
    /// By how much worse than the best each is, in the exact solution or by the network's logits.
    Regret,
    /// By whether each is the one that the teacher takes or, for numbers, near it.
    Imitation,
}

/// The examples of one choice. Each list has an entry for each example.
pub struct Dataset {
    pub features: Vec<(Feature, Vec<Option<i64>>)>,
    /// What each preference loses. The sum over one round's examples is the loss in an episode.
    pub preferences: Vec<(Preference, Vec<Option<f32>>)>,
    /// The same sum for choosing at random.
    pub stake: f32,
}

impl Dataset {
    pub fn for_each_choice(vocabulary: &Vocabulary) -> Vec<Self> {
        let new = |choice: &Choice| Self {
            features: choice.features.iter().map(|it| (it.clone(), Vec::new())).collect(),
            preferences: Preference::all(choice).into_iter().map(|preference| (preference, Vec::new())).collect(),
            stake: 0.0,
        };
        vocabulary.choices.iter().map(new).collect()
    }

    pub fn len(&self) -> usize {
        self.preferences[0].1.len()
    }

    /// What the default loses, in all the examples.
    pub fn default_loss(&self) -> f32 {
        self.preferences.last().map_or(0.0, |(_, losses)| losses.iter().flatten().sum())
    }

    fn add(&mut self, choice: &Choice, state: &State<'_>, losses: &[f32], weight: f32) {
        self.features.iter_mut().for_each(|(feature, values)| values.push(feature.value(state, 0)));
        for (preference, its) in &mut self.preferences {
            its.push(preference.option(choice, state).map(|option| weight * losses[option]));
        }
        self.stake += weight * losses.iter().sum::<f32>() / losses.len() as f32;
    }
}

impl Loss {
    /// The loss of each option. `None` if the teacher cannot weigh them.
    fn of(
        self,
        teacher: &mut Seated<'_>,
        (choice, has_a_rate_goal): (&Choice, bool),
        decision: &mut dyn Decision,
        dice: &mut Stream,
    ) -> Option<Vec<f32>> {
        match self {
            Self::Regret => teacher.look_up(decision).map(|(_, regrets)| regrets.to_vec()).or_else(|| {
                let logits = teacher.weigh(decision)?;
                let gaps = Vec::from_iter(logits.iter().map(|logit| logits[first_best(logits)] - logit));
                // Logits do not show how much is at stake, which is little once the game is all but won or lost.
                let chance = if has_a_rate_goal { logistic(teacher.critic_output) } else { 0.5 };
                Some(gaps.iter().map(|gap| chance * (1.0 - chance) * gap / (1.0 + gap / LARGE_GAP)).collect())
            }),
            Self::Imitation => {
                let (taken, is_a_scale) = (teacher.choose(decision, dice), choice.sort[0] == Type::Number);
                // On a logarithmic scale, 60 dice are about as good as 40, but 3 are not as good as 1.
                let (options, least) = (decision.options(), *decision.options().iter().min()?);
                let position = |option: usize| libm::log1pf(options[option].abs_diff(least) as f32);
                let apart = |option: usize| (position(option) - position(taken)).abs();
                let loss =
                    |option: usize| f32::from(option != taken) / 2.0 + if is_a_scale { apart(option) } else { 0.0 };
                Some((0..options.len()).map(loss).collect())
            }
        }
    }
}

/// Adds a round of examples, from episodes that `players` play. At a share `epsilon` of decisions they pick at random.
pub fn gather(
    environment: &Environment<'_>,
    (vocabulary, datasets): (&Vocabulary, &mut [Dataset]),
    (teacher, loss): (&Players, Loss),
    (players, epsilon): (&Players, f64),
    round: u64,
) -> Result<(), Stopped> {
    let (mut teacher, mut seated) = (teacher.seated_in(environment), players.seated_in(environment));
    let (mut scopes, draws) =
        (Scopes::new(environment.problem.code, vocabulary), environment.draws_in_round(Draws::Examples, round));
    let mut choose = |decision: &mut dyn Decision, dice: &mut Stream| match dice.chance(Chance::new(epsilon)) {
        true => dice.pick(decision.options().len()),
        false => seated.choose(decision, dice),
    };
    // A tenth of a round shows how often each choice comes up, and so what share of its decisions to keep.
    let mut times = vec![0.0; datasets.len()];
    let first = environment.sample(draws, (ROUND.0 / 10, ROUND.1 / 10), &mut |decision, _, dice| {
        scopes.choice(decision).into_iter().for_each(|choice| times[choice] += 1.0);
        choose(decision, dice)
    })?;
    let (episodes, wanted) = (10 * first.len() as u64, (EXAMPLES / datasets.len().max(1)).max(EXAMPLES / 8));
    let shares = Vec::from_iter(times.iter().map(|times: &f64| (wanted as f64 / (10.0 * times.max(1.0))).min(1.0)));
    environment.sample(draws, (episodes, 4 * ROUND.1), &mut |decision, _, dice| {
        let choice = scopes
            .choice(decision)
            .filter(|&it| dice.chance(Chance::new(shares[it])) && datasets[it].len() < 8 * wanted);
        if let Some(choice) = choice
            && let Some(losses) =
                loss.of(&mut teacher, (&vocabulary.choices[choice], environment.has_a_rate_goal()), decision, dice)
            && let Some(state) = scopes.state(decision)
        {
            let weight = 1.0 / (shares[choice] * episodes as f64);
            datasets[choice].add(&vocabulary.choices[choice], &state, &losses, weight as f32);
        }
        choose(decision, dice)
    })?;
    Ok(())
}
