//! Translates an observation [`Plan`] into one function, which encodes a paused trial into memory. It agrees with the
//! interpreter's `observing`.

use super::Source;
use crate::codegen::ir::{
    Access, Builder, Emit, Expr, Function, ListOp, Op, Operand, Slot, Value, Variable, Width, max, min,
};
use crate::codegen::memory::{FEATURE, Map, PEEK, WORD, Word};
use crate::language::operators::Comparison;
use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Code, Member, Register, row};
use crate::vm::observation::{Encoder, Plan, Relation, RelationKind};

/// A value of the rules.
#[derive(Clone, Copy)]
struct Typed(Value, Type);

/// Where one of the plan's variables is read from.
#[derive(Clone, Copy)]
enum Home {
    /// No frame has it.
    Nowhere,
    Global(Register, TypeId),
    /// The innermost frame that has it copies it here.
    Local(Variable, Option<TypeId>),
}

struct Observer<'a> {
    code: &'a Code,
    program: &'a Program,
    plan: &'a Plan,
    map: &'a Map,
    builder: Builder,
    homes: Vec<Home>,
    /// A bit for each of the plan's variables, which is set if it is in scope.
    in_scope: Vec<Variable>,
    /// Whether the features being written are sums over a list. Any other is written at most once.
    is_pooling: bool,
}

impl Emit for Observer<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub fn observer(source: &Source<'_>) -> Function {
    let (code, plan, map, (mut builder, _)) =
        (source.unit.code, source.unit.plan, source.map, Builder::new("observe", 0));
    let in_scope = Vec::from_iter((0..plan.variables.len().div_ceil(64)).map(|_| builder.new_variable()));
    let homes = vec![Home::Nowhere; plan.variables.len()];
    let mut observer =
        Observer { code, program: &code.program, plan, map, builder, homes, in_scope, is_pooling: false };
    observer.state();
    observer.when(Word::Command.access().get().below(PEEK), 0.5, |this| {
        (0..code.questions.len()).for_each(|it| this.options(it))
    });
    observer.builder.finish()
}

impl Observer<'_> {
    fn state(&mut self) {
        let (plan, features) = (self.plan, self.bind(0));
        self.run(Op::Clear(Slot::Buffer).of([self.map.observation.into(), (FEATURE * plan.width as i64).into()]));
        self.map.suspending.iter().rev().for_each(|&routine| self.visit_frame(routine));
        for (variable, encoder) in plan.variables.iter().enumerate() {
            self.if_in_scope(variable, |this, value| this.encode(encoder, value, features));
        }
    }

    /// Sets the flags, and finds the variables, of the place that this routine has come to.
    fn visit_frame(&mut self, routine: usize) {
        let (place, done) = (self.bind(self.map.frame(routine).get()), self.label());
        self.jump_if(place.equals(0), done, 0.99);
        for (&at, frame) in self.plan.frames.range(self.code.addresses_of(routine)) {
            self.when(place.equals(i64::from(at) + 1), 0.01, |this| {
                frame.flags.iter().for_each(|&flag| this.run(this.feature(flag).put(1)));
                let mut masks = vec![0; this.in_scope.len()];
                for &(variable, register, type_id) in &frame.variables {
                    masks[variable / 64] |= 1 << (variable % 64);
                    if let Some(global) = this.program.globals.get(usize::from(register)) {
                        this.homes[variable] = Home::Global(register, global.type_id);
                        continue;
                    }
                    let copy = if let Home::Local(copy, _) = this.homes[variable] { copy } else { this.new_variable() };
                    this.homes[variable] = Home::Local(copy, type_id);
                    this.set(copy, this.map.published(at, register).get());
                }
                this.in_scope.clone().into_iter().zip(masks).for_each(|(bits, mask)| this.set(bits, bits | mask));
                this.jump(done);
            });
        }
        self.place(done);
    }

    fn if_in_scope(&mut self, variable: usize, body: impl FnOnce(&mut Self, Typed)) {
        let (value, type_id) = match self.homes[variable] {
            Home::Nowhere => return,
            Home::Global(register, type_id) => (self.map.global(register).get(), Some(type_id)),
            Home::Local(copy, type_id) => (copy.into(), type_id),
        };
        let chance = if matches!(self.homes[variable], Home::Global(..)) { 0.99 } else { 0.01 };
        self.when(self.in_scope[variable / 64] & 1 << (variable % 64), chance, |this| {
            let value = this.typed(value, type_id);
            body(this, value);
        });
    }

    fn options(&mut self, number: usize) {
        let (plan, question) = (self.plan, &self.code.questions[number]);
        let Some(encoder) = plan.choice_at(number).map(|it| &plan.choices[it]).filter(|it| it.width > 0) else {
            return;
        };
        let (first, stride) = (FEATURE * plan.width as i64, FEATURE * encoder.width as i64);
        self.when(Word::Question.access().get().equals(number as i64), 0.01, |this| {
            let count = this.bind(Word::OptionCount.access().get());
            this.run(Op::Clear(Slot::Buffer).of([(this.map.observation + first).into(), count * stride]));
            this.times(count, |this, index| {
                let option = Slot::Options(number as u32).at(this.map.options).load(0, index * WORD);
                let (option, features) = (this.typed(option, Some(question.option)), this.bind(index * stride + first));
                this.encode(&encoder.own, option, features);
                encoder.relations.iter().for_each(|relation| this.relate(relation, option, features));
                for (text, encoder) in &encoder.previews {
                    let Some(values) = question.preview(text) else { continue };
                    let value = this.typed(this.map.published(question.at, values).get().item(index), None);
                    this.encode(encoder, value, features);
                }
            });
            this.return_value(0);
        });
    }

    fn relate(&mut self, relation: &Relation, option: Typed, features: Value) {
        self.if_in_scope(relation.variable, |this, variable| {
            this.when(if relation.field.is_some() { variable.0.truth() } else { 1.into() }, 0.99, |this| {
                let value = relation.field.map_or(variable, |field| this.member(variable, field));
                match &relation.kind {
                    RelationKind::Equals { at } => this.add(features, *at, value.0.equals(option.0)),
                    RelationKind::CountIn(count) => {
                        let times =
                            Op::List(ListOp::Count(Comparison::Equal), None).of([value.0.into(), option.0.into()]);
                        this.encode_number(count, times, features);
                    }
                    RelationKind::Indexes { is_a_row, item } => {
                        let index = if *is_a_row { this.member(option, row::NUMBER).0 } else { option.0 } - 1;
                        this.when((&index).indexes(value.0.length()), 0.9, |this| {
                            let found = this.item(value, index);
                            this.encode(item, found, features);
                        });
                    }
                }
            })
        });
    }

    /// `features` is the offset of the vector from the start of the observation, in bytes.
    fn encode(&mut self, encoder: &Encoder, typed @ Typed(value, _): Typed, features: Value) {
        let shifted =
            |this: &mut Self, index: Expr, stride: usize| this.bind(features + index * (FEATURE * stride as i64));
        match encoder {
            Encoder::Number { at, shift } => self.add(features, *at, value.shifted_with_sign(i64::from(*shift))),
            Encoder::Thresholds { at, thresholds } => {
                (*at..).zip(thresholds).for_each(|(at, limit)| self.add(features, at, value.above(*limit)));
            }
            Encoder::OneHot { at, least, count } => {
                let is_known = (value - *least).indexes(*count as i64);
                let features = shifted(self, (&is_known).select(value - *least, 0), 1);
                self.add(features, *at, is_known);
            }
            Encoder::Words { at, words } => {
                (*at..).zip(words).for_each(|(at, word)| self.add(features, at, value.equals(self.plan.words[*word])));
            }
            Encoder::Exists { at } => self.add(features, *at, value.truth()),
            Encoder::Seat { at, count } => {
                let Some(seats) = &self.program.seats else { return };
                let [all, chooser] = [seats.list, seats.chooser].map(|it| self.map.global(it as Register).get());
                let number = self.bind(Op::List(ListOp::IndexOf, None).of([all, value.into()]));
                let distance = number - &chooser + number.below(&chooser) * self.code.seats as i64;
                let distance = self.typed(number.truth().select(distance, -1), None);
                self.encode(&Encoder::OneHot { at: *at, least: 0, count: *count }, distance, features);
            }
            Encoder::All(encoders) => encoders.iter().for_each(|it| self.encode(it, typed, features)),
            Encoder::Fields(fields) => self.when(value, 0.99, |this| {
                for (field, encoder) in fields {
                    let field = this.member(typed, *field);
                    this.encode(encoder, field, features);
                }
            }),
            Encoder::Length(encoder) => self.encode_number(encoder, value.length(), features),
            Encoder::Sum(inner) | Encoder::Max(inner) => {
                let (total, is_a_sum) = (self.variable(0), matches!(encoder, Encoder::Sum(_)));
                self.times(value.length(), |this, index| {
                    this.set(total, if is_a_sum { total + value.item(index) } else { max(total, value.item(index)) })
                });
                self.encode_number(inner, total.into(), features);
            }
            Encoder::Pooled(encoder) => {
                let was_pooling = std::mem::replace(&mut self.is_pooling, true);
                self.times(value.length(), |this, index| {
                    let item = this.item(typed, index.into());
                    this.encode(encoder, item, features);
                });
                self.is_pooling = was_pooling;
            }
            Encoder::Positional { count, stride, item: encoder } => {
                self.times(min(value.length(), *count as i64), |this, index| {
                    let (item, features) = (this.item(typed, index.into()), shifted(this, index.into(), *stride));
                    this.encode(encoder, item, features);
                });
            }
            Encoder::Grouped { field, count, stride, record } => self.when(value, 0.99, |this| {
                let row = this.member(typed, *field);
                let group = this.member(row, row::NUMBER).0 - 1;
                this.when((&group).indexes(*count as i64), 0.99, |this| {
                    let features = shifted(this, group, *stride);
                    this.encode(record, typed, features);
                });
            }),
        }
    }

    fn encode_number(&mut self, encoder: &Encoder, number: Expr, features: Value) {
        let number = self.typed(number, None);
        self.encode(encoder, number, features);
    }

    /// A value with no type is a number.
    fn typed(&mut self, value: Expr, type_id: Option<TypeId>) -> Typed {
        Typed(self.bind(value), type_id.map_or(Type::Number, |id| self.program.types.get(id)))
    }

    fn item(&mut self, Typed(list, kind): Typed, index: Expr) -> Typed {
        self.typed(list.item(index), kind.item())
    }

    /// A record's field or a row's cell. It is 0 for `none`.
    fn member(&mut self, Typed(owner, kind): Typed, offset: usize) -> Typed {
        if let Type::Record(record) = kind {
            let type_id = self.program.records[record].fields[offset].type_id;
            return self.typed(Member::new(record, offset).access().load(owner, 0), Some(type_id));
        }
        let Type::Row(table) = kind else { unreachable!("nothing else has fields") };
        let column = offset.checked_sub(row::CELLS).and_then(|at| self.program.tables[table].columns.get(at));
        self.typed(self.map.column(Member::new(table, offset)).load(0, owner * WORD), column.map(|it| it.type_id))
    }

    fn feature(&self, at: usize) -> Access {
        Access { width: Width::I32, ..Slot::Buffer.at(self.map.observation + FEATURE * at as i64) }
    }

    fn add(&mut self, features: Value, at: usize, amount: impl Operand) {
        let feature = self.feature(at);
        let so_far = if self.is_pooling { feature.load(0, features) } else { 0.into() };
        self.run(feature.store(0, features, so_far + amount));
    }
}
