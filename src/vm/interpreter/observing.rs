//! Carries out an observation [`Plan`] in the interpreter.

use super::{Asked, Machine, index_of};
use crate::vm::bytecode::{Address, row};
use crate::vm::observation::{Encoder, Observation, Plan, Relation, RelationKind};

fn add(feature: &mut i32, amount: i64) {
    *feature = feature.wrapping_add(amount as i32);
}

impl Machine<'_> {
    pub(super) fn observe_state(&mut self, plan: &Plan, asked: Asked, features: &mut Vec<i32>) {
        features.clear();
        features.resize(plan.width, 0);
        let mut values = std::mem::take(&mut self.observed);
        values.clear();
        values.resize(plan.variables.len(), None);
        for frame in self.calls().chain([asked.at as Address]).filter_map(|at| plan.frames.get(&at)) {
            frame.flags.iter().for_each(|&flag| features[flag] = 1);
            for &(variable, register, _) in &frame.variables {
                values[variable] = Some(self.get(register));
            }
        }
        for (encoder, value) in plan.variables.iter().zip(&values) {
            value.inspect(|&value| self.encode(plan, encoder, value, features));
        }
        self.observed = values;
    }

    pub(super) fn observe(&mut self, plan: &Plan, asked: Asked, observation: &mut Observation) {
        self.observe_state(plan, asked, &mut observation.state);
        observation.options.clear();
        plan.size(observation, asked.question, self.options.len());
        if let Some(encoder) = observation.choice.map(|it| &plan.choices[it]).filter(|it| it.width > 0) {
            for (&option, features) in self.options.iter().zip(observation.options.chunks_exact_mut(encoder.width)) {
                self.encode(plan, &encoder.own, option, features);
                for relation in &encoder.relations {
                    self.observed[relation.variable]
                        .and_then(|value| self.relate(plan, relation, value, option, features));
                }
            }
            for (text, preview) in &encoder.previews {
                let Some(values) = self.code.questions[asked.question].preview(text) else { continue };
                let values = self.items(self.get(values)).iter();
                for (&value, features) in values.zip(observation.options.chunks_exact_mut(encoder.width)) {
                    self.encode(plan, preview, value, features);
                }
            }
        }
    }

    /// `None` if there is nothing to relate the option to.
    fn relate(&self, plan: &Plan, relation: &Relation, value: i64, option: i64, features: &mut [i32]) -> Option<()> {
        let value = relation.field.map_or(Some(value), |field| self.items(value).get(field).copied())?;
        match &relation.kind {
            RelationKind::Equals { at } => add(&mut features[*at], (value == option).into()),
            RelationKind::CountIn(count) => {
                let times = self.items(value).iter().filter(|item| **item == option).count();
                self.encode(plan, count, times as i64, features);
            }
            RelationKind::Indexes { is_a_row, item } => {
                let position = if *is_a_row { *self.items(option).get(row::NUMBER)? } else { option };
                self.encode(plan, item, *self.items(value).get(index_of(position))?, features);
            }
        }
        Some(())
    }

    fn encode(&self, plan: &Plan, encoder: &Encoder, value: i64, features: &mut [i32]) {
        let items = || self.items(value).iter().copied();
        match encoder {
            Encoder::Number { at, shift } => add(&mut features[*at], value >> shift),
            Encoder::Thresholds { at, thresholds } => {
                features[*at..].iter_mut().zip(thresholds).for_each(|(it, limit)| add(it, (value > *limit).into()));
            }
            Encoder::OneHot { at, least, count } => {
                let index = value.wrapping_sub(*least) as u64;
                if index < *count as u64 {
                    add(&mut features[at + index as usize], 1);
                }
            }
            Encoder::Words { at, words } => {
                features[*at..]
                    .iter_mut()
                    .zip(words)
                    .for_each(|(it, word)| add(it, (value == plan.words[*word]).into()));
            }
            Encoder::Exists { at } => add(&mut features[*at], (value != 0).into()),
            Encoder::Seat { at, count } => {
                let Some(seats) = &self.code.program.seats else { return };
                let (all, chooser) = (self.items(self.global(seats.list)), self.global(seats.chooser) as usize);
                let distance =
                    all.iter().position(|it| *it == value).map(|it| (it + 1 + all.len() - chooser) % all.len());
                distance.filter(|it| it < count).into_iter().for_each(|it| add(&mut features[at + it], 1));
            }
            Encoder::All(encoders) => encoders.iter().for_each(|it| self.encode(plan, it, value, features)),
            Encoder::Fields(_) | Encoder::Grouped { .. } if value == 0 => {}
            Encoder::Fields(fields) => {
                fields.iter().for_each(|(field, it)| self.encode(plan, it, self.items(value)[*field], features));
            }
            Encoder::Length(length) => self.encode(plan, length, items().len() as i64, features),
            Encoder::Sum(sum) => self.encode(plan, sum, items().fold(0, i64::wrapping_add), features),
            Encoder::Max(max) => self.encode(plan, max, items().fold(0, i64::max), features),
            Encoder::Pooled(item) => items().for_each(|it| self.encode(plan, item, it, features)),
            Encoder::Positional { count, stride, item } => {
                (0..*count).zip(items()).for_each(|(n, it)| self.encode(plan, item, it, &mut features[n * stride..]));
            }
            Encoder::Grouped { field, count, stride, record } => {
                let group = self.items(self.items(value)[*field]).get(row::NUMBER).map(|number| index_of(*number));
                if let Some(group) = group.filter(|group| group < count) {
                    self.encode(plan, record, value, &mut features[group * stride..]);
                }
            }
        }
    }
}
