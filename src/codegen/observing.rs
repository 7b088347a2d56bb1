//! Compiles an observation [`Plan`](crate::vm::observation::Plan) into one function, which encodes a paused trial into
//! memory. It agrees with the interpreter's `observing`.

use super::layout::FEATURE;
use super::lists::{item, length};
use super::module::Writer;
use super::wasm::Width::U32;
use super::wasm::{Operand, Value, Variable, max, min};
use crate::codegen::layout::WORD;
use crate::codegen::lists::items;
use crate::vm::bytecode::row;
use crate::vm::observation::{Encoder, Location, Relation, RelationKind};

/// The locals for one observed variable.
#[derive(Clone, Copy)]
struct Observed {
    is_in_scope: Variable,
    value: Variable,
}

impl Writer<'_> {
    /// Emits the body of [`Callee::Observe`](super::module::Callee::Observe).
    pub(super) fn observe(&mut self) {
        let (plan, features) = (self.plan, Value::from(self.layout.observation));
        self.body.fill_with_zeros(&features, FEATURE * plan.width as i64);
        let variables = self.find_variables(&features);
        for (encoder, Observed { is_in_scope, value }) in plan.variables.iter().zip(&variables) {
            self.when(is_in_scope.differs_from(0), |this| this.encode(encoder, *value, &features));
        }

        self.when(self.is_peeking(), |this| this.body.return_value(0));
        let (first, options) = (self.layout.observation + FEATURE * plan.width as i64, self.body.bind(self.options()));
        for (choice, encoder) in plan.choices.iter().enumerate().filter(|(_, it)| it.width > 0) {
            let questions = (0..).zip(&plan.questions).filter(|(_, its)| **its == Some(choice));
            let is_asked = questions.map(|(number, _)| self.question().equals(number)).reduce(|a, b| a.or(b));
            let (Some(is_asked), stride) = (is_asked, FEATURE * encoder.width as i64) else { continue };
            self.when(is_asked, |this| {
                this.body.fill_with_zeros(first, length(options) * stride);
                this.for_each_item(options, |this, option, index| {
                    let features = Value::from(this.body.bind(index * stride + first));
                    this.encode(&encoder.own, option, &features);
                    encoder.relations.iter().for_each(|it| this.relate(it, variables[it.variable], option, &features));
                });
            });
        }
        (0..self.code.questions.len()).for_each(|question| self.encode_previews(question, first));
    }

    /// `first` is the address of the first option's features.
    fn encode_previews(&mut self, question: usize, first: i64) {
        let (code, plan) = (self.code, self.plan);
        let Some(choice) = plan.choice_at(question).map(|it| &plan.choices[it]) else { return };
        for (text, encoder) in &choice.previews {
            let Some(values) = code.questions[question].preview(text) else { continue };
            self.when(self.question().equals(question as i64), |this| {
                let values = this.body.bind(this.in_memory(values));
                this.for_each_item(values, |this, value, index| {
                    let features = Value::from(this.body.bind(index * (FEATURE * choice.width as i64) + first));
                    this.encode(encoder, value, &features);
                });
            });
        }
    }

    /// Emits a walk over the paused routines, outermost first, which sets their flags and loads their variables.
    fn find_variables(&mut self, features: &Value) -> Vec<Observed> {
        let (code, plan) = (self.code, self.plan);
        let observed = |_| Observed { is_in_scope: self.body.local(), value: self.body.local() };
        let variables = Vec::from_iter(plan.variables.iter().map(observed));
        for routine in Vec::from_iter(self.inlining.suspending_routines(code)).into_iter().rev() {
            let resume_point = self.body.bind(self.resume_point(routine));
            for (at, frame) in code.addresses_of(routine).filter_map(|at| Some((at, plan.frames.get(&at)?))) {
                self.when(resume_point.equals(i64::from(at) + 1), |this| {
                    frame.flags.iter().for_each(|&flag| this.body.store(U32, features, FEATURE * flag as i64, 1));
                    for &(variable, location) in &frame.variables {
                        let value = match location {
                            Location::Register(register) => this.in_memory(register).into(),
                            Location::Loop { cursor, list } => {
                                (this.in_memory(cursor) - items(this.in_memory(list))) / WORD + 1
                            }
                        };
                        this.body.set(variables[variable].value, value);
                        this.body.set(variables[variable].is_in_scope, 1);
                    }
                });
            }
        }
        variables
    }

    fn relate(&mut self, relation: &Relation, variable: Observed, option: Variable, features: &Value) {
        let mut exists = variable.is_in_scope.differs_from(0);
        if relation.field.is_some() {
            exists = exists.and(variable.value.differs_from(0));
        }
        self.when(exists, |this| {
            let value = relation.field.map_or(variable.value, |it| this.body.bind(item(variable.value, it as i64)));
            match &relation.kind {
                RelationKind::Equals { at } => this.add(features, *at, value.equals(option)),
                RelationKind::CountIn(count) => {
                    let times = this.fold(value, |times, item| times + item.equals(option));
                    this.encode(count, times, features);
                }
                RelationKind::Indexes { is_a_row, item: encoder } => {
                    let index = this.body.bind(if *is_a_row { row_number(option) } else { option.into() } - 1);
                    this.when(index.at_least_unsigned(length(value)).negated(), |this| {
                        let item = this.body.bind(item(value, index));
                        this.encode(encoder, item, features);
                    });
                }
            }
        });
    }

    /// `features` is the address of the vector.
    fn encode(&mut self, encoder: &Encoder, value: Variable, features: &Value) {
        let shifted = |this: &mut Self, index: Variable, stride: usize| {
            Value::from(this.body.bind(features + index * (FEATURE * stride as i64)))
        };
        match encoder {
            Encoder::Number { at, shift } => self.add(features, *at, value.shifted_with_sign(i64::from(*shift))),
            Encoder::Thresholds { at, thresholds } => {
                (*at..).zip(thresholds).for_each(|(at, limit)| self.add(features, at, value.above(*limit)));
            }
            Encoder::OneHot { at, least, count } => {
                let index = self.body.bind(value - *least);
                self.when(index.at_least_unsigned(*count as i64).negated(), |this| {
                    let features = shifted(this, index, 1);
                    this.add(&features, *at, 1);
                });
            }
            Encoder::Words { at, words } => {
                (*at..).zip(words).for_each(|(at, word)| self.add(features, at, value.equals(self.plan.words[*word])));
            }
            Encoder::Exists { at } => self.add(features, *at, value.differs_from(0)),
            Encoder::All(encoders) => encoders.iter().for_each(|it| self.encode(it, value, features)),
            Encoder::Fields(fields) => self.when(value.differs_from(0), |this| {
                let first = this.body.bind(items(value));
                for (field, encoder) in fields {
                    let field = this.body.bind(first.load(super::wasm::Width::I64, WORD * *field as i64));
                    this.encode(encoder, field, features);
                }
            }),
            Encoder::Length(encoder) => {
                let length = self.body.bind(length(value));
                self.encode(encoder, length, features);
            }
            Encoder::Sum(encoder) => {
                let sum = self.fold(value, |sum, item| sum + item);
                self.encode(encoder, sum, features);
            }
            Encoder::Max(encoder) => {
                let greatest = self.fold(value, max);
                self.encode(encoder, greatest, features);
            }
            Encoder::Pooled(encoder) => self.for_each_item(value, |this, item, _| this.encode(encoder, item, features)),
            Encoder::Positional { count, stride, item: encoder } => {
                self.times(min(length(value), *count as i64), |this, index| {
                    let (item, features) = (this.body.bind(item(value, index)), shifted(this, index, *stride));
                    this.encode(encoder, item, &features);
                });
            }
            Encoder::Grouped { field, count, stride, record } => self.when(value.differs_from(0), |this| {
                let row = this.body.bind(item(value, *field as i64));
                let group = this.body.bind(row_number(row) - 1);
                this.when(group.at_least_unsigned(*count as i64).negated(), |this| {
                    let features = shifted(this, group, *stride);
                    this.encode(record, value, &features);
                });
            }),
        }
    }

    fn add(&mut self, features: &Value, at: usize, amount: impl Operand) {
        let offset = FEATURE * at as i64;
        self.body.store(U32, features, offset, features.load(U32, offset) + amount);
    }

    /// Emits a fold over a list's items, from 0.
    fn fold(&mut self, list: Variable, step: impl Fn(Variable, Variable) -> Value) -> Variable {
        let total = self.body.bind(0);
        self.for_each_item(list, |this, item, _| this.body.set(total, step(total, item)));
        total
    }
}

/// A row's number in its table, or 0 for `none`.
fn row_number(row: Variable) -> Value {
    row.differs_from(0).select(item(row, row::NUMBER as i64), 0)
}
