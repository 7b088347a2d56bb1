//! The advantage network: for each choice, a perceptron with one hidden layer of 32 ReLUs, which maps the features of
//! the state and of one option to that option's advantage. Training uses the same layer as its value network.
//!
//! It only adds, multiplies, divides and takes square roots, so its results are the same on every processor.

use wide::f32x8;

use super::eyes::Scene;
use super::stage::Price;
use super::vocabulary::{Measured, Topic, Vocabulary};
use crate::dice::{Dice, Stream};
use crate::language::types::Type;

/// In spreads from its centre: no fact counts as further out than this.
const FURTHEST: f32 = 8.0;
const EIGHTS: usize = 4;

/// A number for each hidden unit.
#[derive(Clone, Copy, Default)]
pub struct Units(pub [f32x8; EIGHTS]);

impl Units {
    #[inline(always)]
    pub fn zip(self, other: Self, each: impl Fn(f32x8, f32x8) -> f32x8) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([each(a, e), each(b, f), each(c, g), each(d, h)])
    }

    #[inline(always)]
    pub fn plus(self, other: Self, times: f32) -> Self {
        let times = f32x8::splat(times);
        self.zip(other, |own, other| own + other * times)
    }

    /// Adds a row for each input.
    #[inline(always)]
    pub fn fed(self, rows: &[Self], inputs: &[f32]) -> Self {
        rows.iter().zip(inputs).fold(self, |sum, (row, input)| sum.plus(*row, *input))
    }

    #[inline(always)]
    pub fn active(self) -> Self {
        self.zip(self, |unit, _| unit.fast_max(f32x8::ZERO))
    }
}

/// One hidden layer.
#[derive(Clone)]
pub struct Layer {
    /// What each unit gives out; then its weights for the facts of a position; then those for an option's.
    pub rows: Vec<Units>,
    pub facts: usize,
}

impl Layer {
    pub fn new(facts: usize, option_facts: usize, dice: &mut Stream) -> Self {
        let mut row = |size: f32| {
            Units([(); EIGHTS].map(|()| [(); 8].map(|()| size * (dice.roll(2001) - 1001) as f32 / 1000.0).into()))
        };
        let sizes =
            [(1, 0.0), (facts, 1.2 / (facts as f32).sqrt()), (option_facts, 1.0 / (option_facts as f32).sqrt())];
        Self { rows: sizes.into_iter().flat_map(|(count, size)| vec![size; count]).map(&mut row).collect(), facts }
    }

    #[inline]
    pub fn for_the_position(&self, facts: &[f32]) -> Units {
        Units::default().fed(&self.rows[1..], facts)
    }

    #[inline]
    pub fn with_option(&self, position: Units, facts: &[f32]) -> Units {
        position.fed(&self.rows[1 + self.facts..], facts)
    }

    #[inline]
    pub fn output(&self, units: Units) -> f32 {
        let [a, b, c, d] = units.active().zip(self.rows[0], |unit, weight| unit * weight).0;
        let [a, b, c, d, e, f, g, h] = ((a + b) + (c + d)).to_array();
        ((a + b) + (c + d)) + ((e + f) + (g + h))
    }

    /// Of each option in the inputs.
    pub fn outputs<'a>(&'a self, inputs: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        let (facts, options) = inputs.split_at(self.facts);
        let position = self.for_the_position(facts);
        options
            .chunks_exact(self.rows.len() - 1 - self.facts)
            .map(move |it| self.output(self.with_option(position, it)))
    }
}

/// For each topic: a layer, and what an output of 1 adds to the chooser's score.
pub struct Network(pub Vec<(Layer, f32)>);

impl Topic {
    /// Whether an option is much like its neighbours.
    pub fn is_a_scale(&self) -> bool {
        self.sort[0] == Type::Number
    }

    /// How many inputs a position has, and each option.
    pub fn widths(&self) -> (usize, usize) {
        (1 + self.paths.len() + self.facts.len(), 2 + self.option_facts.len())
    }

    /// Adds the position's, and then each option's.
    pub fn inputs(&self, scene: &Scene<'_>, inputs: &mut Vec<f32>) {
        let scaled = |it: &Measured, option: i64| {
            it.fact
                .value(scene, option)
                .map_or(0.0, |value| ((value as f32 - it.centre) / it.spread).clamp(-FURTHEST, FURTHEST))
        };
        inputs.push(1.0);
        inputs.extend(self.paths.iter().map(|path| f32::from(*path == scene.path)));
        inputs.extend(self.facts.iter().map(|fact| scaled(fact, 0)));
        for (place, &option) in scene.machine.options().iter().enumerate() {
            let steps =
                if self.is_a_scale() { (place as f32 - scene.usual as f32).clamp(-FURTHEST, FURTHEST) } else { 0.0 };
            inputs.extend([f32::from(place == scene.usual), steps / 2.0]);
            inputs.extend(self.option_facts.iter().map(|fact| scaled(fact, option)));
        }
    }
}

impl Vocabulary {
    /// Of asking a network, where an input costs so much.
    pub fn price(&self, input: u64) -> Price {
        let choices: f64 = self.topics.iter().map(|topic| topic.rate + 0.01).sum();
        let mean = |width: fn(&Topic) -> usize| {
            self.topics.iter().map(|it| (it.rate + 0.01) * width(it) as f64).sum::<f64>() / choices
        };
        let (position, option) = (mean(|it| it.widths().0) as u64, mean(|it| it.widths().1) as u64);
        Price(Price::LOW.0 + input * (2 + position), Price::LOW.1 + input * (2 + option))
    }
}
