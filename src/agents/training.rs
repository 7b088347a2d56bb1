//! Trains the advantage [`Network`] by self-play, for both sides at once, with the Adam optimiser.
//!
//! Rollouts are epsilon-greedy. A value network for each choice learns from lambda-returns, as in TD(lambda), so a
//! choice is judged by the states that soon follow it and less by the luck of the whole episode. The value is the
//! baseline: each option's advantage moves by the prediction error, times (1 if the option was taken, else 0) minus its
//! probability of being taken. An error in the baseline therefore adds variance, but favours no option.

use std::ops::Range;

use wide::f32x8;

use super::eyes::Eyes;
use super::network::{Layer, Network, Units};
use super::stage::{Stage, score_so_far};
use super::vocabulary::{Topic, Vocabulary};
use crate::dice::{Chance, Dice, Seed, Stream};
use crate::engine::Stopped;
use crate::vm::interpreter::{Asked, Machine};

/// How much of a choice's verdict is left to what comes after the next. Facts say less where something is hidden.
const PATIENCE: f32 = 0.8;
const PATIENCE_WITH_SECRETS: f32 = 0.95;
/// The share of the work in which the players still go by the defaults.
const APPRENTICESHIP: f32 = 0.06;
/// At the start and at the end: how often another option is tried, at most; and how far a weight moves in a step.
const CURIOSITY: (f32, f32) = (0.8, 0.4);
const PACE: (f32, f32) = (0.005, 0.0001);
/// Choices that are played before they are learnt from, and that go into one step.
const BATCH: usize = 4096;
const STEP: usize = 32;
/// The most options that are tried at one choice.
pub const SHORTLIST: usize = 8;
/// What options differ by, as a share of what outcomes do.
const EDGE: f32 = 0.25;
const WORK_FOR_AN_INPUT: u64 = 45;

struct Move {
    topic: usize,
    inputs: Range<usize>,
    taken: usize,
    favourite: usize,
    curiosity: f32,
    /// The score so far, what it was expected to come to, and what taking another option was expected to add.
    score: f32,
    expected: f32,
    detour: f32,
    /// What the option turned out to add to the score.
    outcome: f32,
}

/// A layer that is being moved down its slopes, by the Adam method.
struct Learning {
    layer: Layer,
    slopes: Vec<Units>,
    /// Running means of the slopes, and of their squares.
    moments: Vec<(Units, Units)>,
    /// What the first zeros still weigh in those.
    youth: (f32, f32),
}

struct Pupil {
    worth: Learning,
    edge: Learning,
    /// -1 for the opponent.
    side: f32,
    /// Of the outcomes.
    mean: f32,
    spread: f32,
    lessons: usize,
}

pub fn train(stage: &mut Stage<'_>, vocabulary: &Vocabulary, work: u64) -> Result<Network, Stopped> {
    let (problem, started, mut dice) = (stage.problem, stage.work, Seed::new(u64::MAX - 1).trial(0).scene(0));
    let mut pupils: Vec<_> = vocabulary.topics.iter().map(|topic| Pupil::new(topic, &mut dice)).collect();
    let (mut eyes, mut moves, mut inputs) = (Eyes::new(problem.code, vocabulary), Vec::<Move>::new(), Vec::new());
    let patience = if problem.code.has_secrets() { PATIENCE_WITH_SECRETS } else { PATIENCE };

    let (price, mut edges, mut last_lesson) = (vocabulary.price(WORK_FOR_AN_INPUT), Vec::new(), started);
    let mut places = Vec::new();
    while stage.work < started + work {
        let (progress, first) = ((stage.work - started) as f32 / work as f32, moves.len());
        let between = |(first, last): (f32, f32)| first + (last - first) * progress;
        // Some trials are played nearly straight, so that the players see how a long game ends.
        let curiosity = between(CURIOSITY) * [1.0, 0.5, 0.25, 0.06][dice.pick(4)];
        let mut choose = |machine: &mut Machine<'_>, asked: Asked, dice: &mut Stream| {
            let Some(scene) = eyes.look(machine, asked) else { return 0 };
            let (topic, pupil, start) = (&vocabulary.topics[scene.topic], &pupils[scene.topic], inputs.len());
            topic.inputs(&scene, &mut inputs);
            edges.clear();
            edges.extend(pupil.edge.layer.outputs(&inputs[start..]));
            let (favourite, curiosity) = match progress < APPRENTICESHIP && topic.has_a_default {
                true => (scene.usual, curiosity),
                false => (first_best(&edges), if pupil.lessons == 0 { 1.0 } else { curiosity }),
            };
            let favourite = shortlist(topic, &mut edges, (&mut inputs, start), favourite, &mut places, dice);
            let taken = if dice.chance(Chance::new(curiosity.into())) { dice.pick(edges.len()) } else { favourite };
            let (score, detour) =
                (score_so_far(problem, machine) as f32, pupil.in_score(edges[taken] - edges[favourite]));
            let (topic, expected, inputs) =
                (scene.topic, score + pupil.worth_of(&inputs[start..]).0, start..inputs.len());
            moves.push(Move { topic, inputs, taken, favourite, curiosity, score, expected, detour, outcome: 0.0 });
            places[taken]
        };
        let mut verdict = stage.play(stage.fresh, price, &mut choose)? as f32;
        for made in moves[first..].iter_mut().rev() {
            made.outcome = verdict - made.score;
            verdict = (1.0 - patience) * made.expected + patience * (verdict - made.detour);
        }
        if moves.len() >= BATCH || stage.work > last_lesson + work / 200 {
            (1..moves.len()).rev().for_each(|last| moves.swap(last, dice.pick(last + 1)));
            for (topic, pupil) in pupils.iter_mut().enumerate() {
                let own: Vec<_> = moves.iter().filter(|made| made.topic == topic).collect();
                pupil.learn(&own, &inputs, between(PACE));
            }
            moves.clear();
            inputs.clear();
            last_lesson = stage.work;
        }
    }
    Ok(Network(pupils.into_iter().map(|pupil| (pupil.edge.layer, EDGE * pupil.spread)).collect()))
}

/// Of many options, keeps in the edges and the inputs only those that are worth a try: the favourite's neighbours on a
/// scale, or else the best; and one at random. Leaves their positions in `places`, and returns the favourite's among them.
fn shortlist(
    topic: &Topic,
    edges: &mut Vec<f32>,
    (inputs, start): (&mut Vec<f32>, usize),
    favourite: usize,
    places: &mut Vec<usize>,
    dice: &mut Stream,
) -> usize {
    places.clear();
    places.extend(0..edges.len());
    if edges.len() <= SHORTLIST {
        return favourite;
    }
    let distance = |place: usize| {
        if topic.is_a_scale() || place == favourite { place.abs_diff(favourite) as f32 } else { f32::MAX }
    };
    places.select_nth_unstable_by(SHORTLIST - 1, |&a, &b| {
        distance(a).total_cmp(&distance(b)).then(edges[b].total_cmp(&edges[a])).then(a.cmp(&b))
    });
    places[SHORTLIST - 1] = places[SHORTLIST - 1 + dice.pick(edges.len() + 1 - SHORTLIST)];
    places.truncate(SHORTLIST);
    places.sort_unstable();
    let (first, width) = (start + topic.widths().0, topic.widths().1);
    for (new, &old) in places.iter().enumerate() {
        edges[new] = edges[old];
        inputs.copy_within(first + old * width..first + (old + 1) * width, first + new * width);
    }
    edges.truncate(SHORTLIST);
    inputs.truncate(first + SHORTLIST * width);
    places.partition_point(|place| *place < favourite)
}

pub fn first_best(merits: &[f32]) -> usize {
    (1..merits.len()).fold(0, |best, place| if merits[place] > merits[best] { place } else { best })
}

impl Pupil {
    fn new(topic: &Topic, dice: &mut Stream) -> Self {
        let (facts, option_facts) = topic.widths();
        let [worth, edge] = [0, option_facts].map(|more| Learning::new(Layer::new(facts, more, dice)));
        Self { worth, edge, side: if topic.is_opposed { -1.0 } else { 1.0 }, mean: 0.0, spread: 0.0, lessons: 0 }
    }

    fn in_score(&self, edge: f32) -> f32 {
        self.side * EDGE * self.spread * edge
    }

    fn worth_of(&self, inputs: &[f32]) -> (f32, Units) {
        let units = self.worth.layer.for_the_position(&inputs[..self.worth.layer.facts]);
        (self.mean + self.spread * self.worth.layer.output(units), units)
    }

    fn learn(&mut self, moves: &[&Move], inputs: &[f32], pace: f32) {
        if moves.is_empty() {
            return;
        }
        let average =
            |of: &dyn Fn(f32) -> f32| moves.iter().map(|made| of(made.outcome)).sum::<f32>() / moves.len() as f32;
        self.lessons += 1;
        let weight = (1.0 / self.lessons as f32).max(0.1);
        self.mean += weight * (average(&|outcome| outcome) - self.mean);
        self.spread +=
            weight * (average(&|outcome| (outcome - self.mean) * (outcome - self.mean)).sqrt() - self.spread);
        let (mut options, varies) = (Vec::new(), self.spread > 0.0);
        for step in moves.chunks(STEP).filter(|_| varies) {
            step.iter().for_each(|made| self.judge(made, &inputs[made.inputs.clone()], &mut options));
            self.worth.step(pace);
            self.edge.step(pace);
        }
    }

    fn judge(&mut self, made: &Move, inputs: &[f32], options: &mut Vec<Units>) {
        let (layer, (worth, units)) = (&self.edge.layer, self.worth_of(inputs));
        let (facts, option_facts) = inputs.split_at(layer.facts);
        let (position, option_facts) =
            (layer.for_the_position(facts), option_facts.chunks_exact(layer.rows.len() - 1 - layer.facts));
        options.clear();
        options.extend(option_facts.clone().map(|facts| layer.with_option(position, facts)));
        let detour = self.in_score(layer.output(options[made.taken]) - layer.output(options[made.favourite]));
        let surprise = (made.outcome - worth - detour) / self.spread;

        let blame = self.worth.blame(units, surprise);
        self.worth.spread(1, facts, blame);
        let mut shared = Units::default();
        for (place, (&units, own)) in options.iter().zip(option_facts).enumerate() {
            let chance =
                made.curiosity / options.len() as f32 + (1.0 - made.curiosity) * f32::from(place == made.favourite);
            let blame = self.edge.blame(units, self.side * surprise * (f32::from(place == made.taken) - chance));
            self.edge.spread(1 + facts.len(), own, blame);
            shared = shared.plus(blame, 1.0);
        }
        self.edge.spread(1, facts, shared);
    }
}

impl Learning {
    fn new(layer: Layer) -> Self {
        let count = layer.rows.len();
        Self {
            layer,
            slopes: vec![Units::default(); count],
            moments: vec![Default::default(); count],
            youth: (1.0, 1.0),
        }
    }

    /// The output should have been higher by this much. Returns each unit's part in that.
    #[inline]
    fn blame(&mut self, units: Units, shortfall: f32) -> Units {
        self.slopes[0] = self.slopes[0].plus(units.active(), shortfall);
        let shortfall = f32x8::splat(shortfall);
        units.zip(self.layer.rows[0], |unit, weight| unit.simd_gt(f32x8::ZERO) & (weight * shortfall))
    }

    #[inline]
    fn spread(&mut self, first: usize, inputs: &[f32], blame: Units) {
        self.slopes[first..].iter_mut().zip(inputs).for_each(|(slope, input)| *slope = slope.plus(blame, *input));
    }

    fn step(&mut self, pace: f32) {
        const MEMORY: (f32, f32) = (0.9, 0.999);
        // It also keeps the means clear of the tiny numbers that processors are slow with.
        let least = f32x8::splat(1e-12);
        self.youth = (self.youth.0 * MEMORY.0, self.youth.1 * MEMORY.1);
        let pace = pace * (1.0 - self.youth.1).sqrt() / (1.0 - self.youth.0);
        for ((row, slope), (mean, square)) in self.layer.rows.iter_mut().zip(&mut self.slopes).zip(&mut self.moments) {
            let slope = std::mem::take(slope);
            *mean = mean.zip(slope, |mean, slope| mean * MEMORY.0 + slope * (1.0 - MEMORY.0) + least);
            *square = square.zip(slope, |square, slope| square * MEMORY.1 + slope * slope * (1.0 - MEMORY.1) + least);
            *row = row.plus(mean.zip(*square, |mean, square| mean / square.sqrt()), pace);
        }
    }
}
