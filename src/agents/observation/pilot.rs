//! Extends a [`Schema`] by two pilot runs. The first profiles the variables and choices that the schema lacks, to give
//! them encoders. The second measures the mean and the spread of each new feature, to standardise it.
//!
//! Good play reaches values that the first, poor play never did, and the network cannot tell those apart once they are
//! clipped. So a variable that has *outgrown* its features is given a second set, as if it were new.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::encoding::{Allocator, Detail, all};
use super::options::ChoiceSchema;
use super::ordinal::Ordinal;
use super::profile::{Profile, fields};
use super::visibility::{Site, Visible, choice_key, sites};
use super::{LANES, Schema};
use crate::agents::environment::{Draws, Environment, Outcome, SECOND};
use crate::agents::policy::{Players, Policy};
use crate::dice::{Chance, Dice};
use crate::engine::Stopped;
use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Address, Code, row};
use crate::vm::interpreter::index_of;
use crate::vm::observation::{Encoder, Observation, OptionEncoder, Relation, RelationKind};
use crate::vm::simulator::Decision;

/// The most episodes and work in each pilot run.
const PILOT: (u64, u64) = (4000, SECOND / 10);
/// The chance of a random option. Episodes take these in turn, so that both careless and careful play are seen.
const EPSILONS: [f64; 4] = [0.5, 0.2, 0.1, 0.03];
/// Each choice is looked at this many times, and after that at one decision in [`LOOK_INTERVAL`].
const FIRST_LOOKS: usize = 60;
const LOOK_INTERVAL: usize = 16;
/// The options that are looked at, at one decision.
const MOST_OPTIONS: usize = 64;
const MOST_RELATIONS: usize = 10;
/// The first of these that keeps the state within [`MOST_FEATURES`] is used.
const DETAILS: [(usize, usize); 4] = [(6, 3), (3, 3), (0, 2), (0, 1)];
const MOST_FEATURES: usize = 900;
/// A feature is outgrown if the mean square of its standardised value is above this. That is about 1 at first.
const OUTGROWN: f32 = 3.0;
/// A variable with more features than this is too costly to observe twice.
const MOST_FEATURES_TO_REPEAT: usize = 64;

struct VariableNotes {
    visible: Visible,
    profile: Profile,
    /// For a list of records: whether it ever held one that no earlier list did.
    has_its_own_records: bool,
}

/// A variable's key, and one of its fields or else the variable itself.
type Source = (String, Option<usize>);

#[derive(Default)]
struct ChoiceNotes {
    question: usize,
    profile: Profile,
    relations: IndexMap<Source, RelationNotes>,
    previews: IndexMap<String, Profile>,
}

/// How often an option was related to a value, in so many tries.
#[derive(Default)]
struct RelationNotes {
    tries: usize,
    is_a_list: bool,
    /// The option was the value or, for a list, one of its items.
    matches: usize,
    counts: Profile,
    /// The option was a position in the list. The list's items, and their type.
    positions: usize,
    items: (Profile, Option<TypeId>),
}

struct Notes<'a> {
    code: &'a Code,
    schema: &'a Schema,
    sites: BTreeMap<Address, Site>,
    /// Indices into the schema's variables.
    outgrown: Vec<usize>,
    /// By question.
    choice_keys: Vec<String>,
    visited: FxHashSet<Address>,
    variables: IndexMap<String, VariableNotes>,
    choices: IndexMap<String, ChoiceNotes>,
}

/// Plays `players` with some noise, and shows a sample of the decisions to `look`.
fn pilot_run(
    environment: &Environment<'_>,
    players: &Players,
    look: &mut dyn FnMut(&mut dyn Decision),
) -> Result<Vec<Outcome>, Stopped> {
    let code = environment.problem.code;
    let (mut seated, mut looks) = (players.seated_in(environment), vec![0; code.questions.len()]);
    environment.sample(environment.draws(Draws::Pilot), PILOT, &mut |decision, trial, dice| {
        looks[decision.question()] += 1;
        if looks[decision.question()] <= FIRST_LOOKS || dice.pick(LOOK_INTERVAL) == 0 {
            look(decision);
        }
        let (own, count) = (seated.choose(decision, dice), decision.options().len());
        let is_lost = code.questions[decision.question()].default.is_none() && players.schema().is_none();
        match dice.chance(Chance::new(EPSILONS[trial as usize % EPSILONS.len()])) {
            false if !is_lost => own,
            true if !is_lost && count > 8 && dice.pick(4) > 0 => (own + dice.pick(7)).saturating_sub(3).min(count - 1),
            _ => dice.pick(count),
        }
    })
}

impl Schema {
    /// The number of distinct observations in a pilot run, if that is so few that it has probably seen most of them.
    pub fn few_observations(&self, environment: &Environment<'_>) -> Result<Option<usize>, Stopped> {
        let (mut distinct, mut looks, mut observation) = (FxHashSet::default(), 0, Observation::default());
        pilot_run(&environment.observed_by(self), &Players::both(Policy::Random), &mut |decision| {
            decision.observe(&mut observation);
            distinct.insert((observation.state.clone(), observation.options.clone(), decision.options().len()));
            looks += 1;
        })?;
        Ok(Some(distinct.len()).filter(|count| 4 * count < looks))
    }

    /// The indices of the variables that outgrow their features when `players` play.
    pub fn outgrown(&self, environment: &Environment<'_>, players: &Players) -> Result<Vec<usize>, Stopped> {
        if self.spans.is_empty() {
            return Ok(Vec::new());
        }
        let (mut squares, mut looks, mut observation) = (vec![0.0; self.width()], 0.0, Observation::default());
        pilot_run(&environment.observed_by(self), players, &mut |decision| {
            decision.observe(&mut observation);
            for (feature, (sum, value)) in squares.iter_mut().zip(&observation.state).enumerate() {
                let [standardised, _] = self.standardised(feature, [*value; 2]);
                *sum += standardised * standardised;
            }
            looks += 1.0;
        })?;
        let is_outgrown = |variable: &usize| {
            let sums = &squares[self.spans[*variable].clone()];
            sums.len() <= MOST_FEATURES_TO_REPEAT && sums.iter().any(|sum| *sum > OUTGROWN * looks)
        };
        Ok((0..self.spans.len()).filter(is_outgrown).collect())
    }

    /// Returns this schema with whatever else comes up when `players` play, and the outcomes of those episodes.
    pub fn extended(&self, environment: &Environment<'_>, players: &Players) -> Result<(Self, Vec<Outcome>), Stopped> {
        let (code, liveness) = (environment.problem.code, environment.problem.liveness);
        let mut notes = Notes {
            code,
            schema: self,
            sites: sites(code, liveness),
            outgrown: self.outgrown(environment, players)?,
            choice_keys: code.questions.iter().map(|it| choice_key(code, it)).collect(),
            visited: FxHashSet::default(),
            variables: IndexMap::new(),
            choices: IndexMap::new(),
        };
        let outcomes = pilot_run(&environment.observed_by(self), players, &mut |decision| notes.look(decision))?;
        let attempts = DETAILS.iter().map(|&(thresholds, depth)| {
            notes.schema(Detail { thresholds, depth, is_repeated: false, is_a_field: false })
        });
        let fits =
            |(place, it): &(usize, Self)| it.width() <= self.width() + MOST_FEATURES || place + 1 == DETAILS.len();
        let (_, mut schema) = attempts.enumerate().find(fits).expect("the last attempt is always taken");
        if schema != *self {
            schema.standardise(self, environment, players)?;
        }
        Ok((schema, outcomes))
    }

    /// Measures the features that `old` does not have. None is scaled up, so a rare flag stays a small input.
    fn standardise(&mut self, old: &Self, environment: &Environment<'_>, players: &Players) -> Result<(), Stopped> {
        let mut state = vec![Moments::default(); self.width()];
        let mut options = Vec::from_iter(self.choices.values().map(|it| vec![Moments::default(); it.encoder.width]));
        let mut observation = Observation::default();
        pilot_run(&environment.observed_by(self), players, &mut |decision| {
            decision.observe(&mut observation);
            state.iter_mut().zip(&observation.state).for_each(|(moments, value)| moments.add(*value));
            let Some(features) = observation.choice.map(|it| &mut options[it]) else { return };
            for option in observation.options.chunks_exact(features.len().max(1)).take(MOST_OPTIONS) {
                features.iter_mut().zip(option).for_each(|(moments, value)| moments.add(*value));
            }
        })?;
        for (feature, moments) in state.iter().enumerate().skip(old.width()) {
            (self.centres[feature], self.scales[feature]) = (moments.mean().round() as i32, moments.scale());
        }
        for (choice, features) in self.choices.values_mut().zip(options).skip(old.choices.len()) {
            // The more features vary at once, the less each weighs, so that logits move at one pace in every choice.
            let variance: f32 = features.iter().map(|it| it.deviation().min(1.0)).map(|it| it * it).sum();
            let share = (4.0 / variance.max(4.0)).sqrt();
            choice.scales = features.iter().map(|it| share * it.scale()).collect();
        }
        Ok(())
    }
}

impl Notes<'_> {
    fn look(&mut self, decision: &dyn Decision) {
        let (program, mut stack) = (&*self.code.program, Vec::new());
        decision.call_stack(&mut stack);
        self.visited.extend(&stack);
        let mut in_scope = IndexMap::new();
        for visible in stack.iter().flat_map(|at| &self.sites[at].variables).filter(|it| it.is_wanted) {
            in_scope.insert(&visible.key, (visible, decision.register(visible.register)));
        }
        in_scope.sort_by_key(|_, (visible, _)| !visible.is_global);

        let mut records = FxHashSet::default();
        let needs_features = |key| self.schema.variables.get_index_of(key).is_none_or(|it| self.outgrown.contains(&it));
        for &(visible, value) in in_scope.values().filter(|(it, _)| needs_features(&it.key)) {
            let new =
                || VariableNotes { visible: visible.clone(), profile: Profile::default(), has_its_own_records: false };
            let (notes, type_id) = (self.variables.entry(visible.key.clone()).or_insert_with(new), visible.type_id());
            notes.profile.record(program, decision, type_id, value);
            if is_a_list_of_records(program, type_id) {
                notes.has_its_own_records |= decision.items(value).any(|record| !records.contains(&record));
                records.extend(decision.items(value));
            }
        }

        let (question, key) = (decision.question(), &self.choice_keys[decision.question()]);
        if !self.schema.choices.contains_key(key) {
            let notes =
                self.choices.entry(key.clone()).or_insert_with(|| ChoiceNotes { question, ..ChoiceNotes::default() });
            notes.look(self.code, decision, in_scope.values().copied());
        }
    }

    /// The old schema, with encoders for all that is new. The new features are not yet standardised.
    fn schema(&self, detail: Detail) -> Schema {
        let (code, mut schema) = (self.code, self.schema.clone());
        let mut allocator =
            Allocator { code, words: &mut schema.words, width: self.schema.width(), is_for_options: false };
        for (key, VariableNotes { visible, profile, has_its_own_records }) in &self.variables {
            let start = allocator.width;
            let encoder = match is_a_list_of_records(&code.program, visible.type_id()) && !has_its_own_records {
                true => profile.varies().then(|| allocator.length(profile, detail.thresholds)),
                false => allocator.encoder(visible.type_id(), profile, detail),
            };
            // One with no features is kept too, so that it is not taken for a new one later.
            let encoder = all([schema.variables.get(key).cloned(), encoder]).unwrap_or(Encoder::All(Vec::new()));
            let (index, _) = schema.variables.insert_full(key.clone(), encoder);
            schema.spans.resize(schema.variables.len(), 0..0);
            schema.spans[index] = start..allocator.width;
            schema.names.extend(visible.named.iter().map(|(name, _)| name.clone()));
        }
        let has_secrets = code.has_secrets();
        for (_, site) in self.sites.iter().filter(|(at, _)| self.visited.contains(at)) {
            let new = || ((!has_secrets).then(|| allocator.allocate(1)), Vec::new());
            let is_new = !self.schema.sites.contains_key(&site.key);
            let (_, observed) = schema.sites.entry(site.key.clone()).or_insert_with(new);
            let wanted = site
                .variables
                .iter()
                .filter(|it| it.is_wanted && (is_new || !self.schema.variables.contains_key(&it.key)));
            observed.extend(wanted.filter_map(|it| schema.variables.get_index_of(&it.key)));
        }
        let flags = Vec::from_iter(self.choices.iter().map(|_| allocator.allocate(1)));
        let width = allocator.width.next_multiple_of(LANES);
        schema.centres.resize(width, 0);
        schema.scales.resize(width, 1.0);
        for ((key, notes), flag) in self.choices.iter().zip(flags) {
            let choice =
                notes.schema(code, &mut schema, flag, Detail { thresholds: detail.thresholds.min(4), ..detail });
            schema.choices.insert(key.clone(), choice);
        }
        schema
    }
}

impl Visible {
    pub(super) fn type_id(&self) -> Option<TypeId> {
        self.named.as_ref().map(|(_, type_id)| *type_id)
    }
}

fn is_a_list_of_records(program: &Program, type_id: Option<TypeId>) -> bool {
    let item = type_id.filter(|id| !program.is_face_down(*id)).and_then(|id| program.types.get(id).item());
    item.is_some_and(|item| matches!(program.types.get(item), Type::Record(_)))
}

impl ChoiceNotes {
    fn look<'v>(&mut self, code: &Code, decision: &dyn Decision, variables: impl Iterator<Item = (&'v Visible, i64)>) {
        let (program, option_type) = (&*code.program, code.questions[self.question].option);
        let (kind, options) = (program.types.get(option_type), decision.options());
        let sampled =
            || options.iter().copied().step_by(options.len().div_ceil(MOST_OPTIONS)).chain(options.last().copied());
        sampled().for_each(|option| self.profile.record(program, decision, Some(option_type), option));
        for preview in &code.questions[decision.question()].previews {
            let profile = self.previews.entry(preview.text.clone()).or_default();
            decision
                .items(decision.register(preview.values))
                .for_each(|it| profile.record(program, decision, None, it));
        }
        if !matches!(kind, Type::Number | Type::Word | Type::Row(_) | Type::Record(_)) {
            return;
        }
        for (visible, value) in variables {
            let Some(id) = visible.type_id() else { continue };
            let is_a_record = matches!(program.types.get(id), Type::Record(_)) && value != 0;
            let fields = fields(program, program.types.get(id)).into_iter().filter(|_| is_a_record);
            let fields = fields.map(|(index, id)| (Some(index), id, decision.item(value, index).unwrap_or(0)));
            for (field, id, value) in [(None, id, value)].into_iter().chain(fields) {
                let is_comparable = program.types.get(id) == kind && kind != Type::Number;
                if is_comparable || (program.types.get(id).item().is_some() && !program.is_face_down(id)) {
                    let notes = self.relations.entry((visible.key.clone(), field)).or_default();
                    sampled().for_each(|option| notes.look(program, decision, (id, value), (kind, option)));
                }
            }
        }
    }

    fn schema(&self, code: &Code, schema: &mut Schema, flag: usize, detail: Detail) -> ChoiceSchema {
        let (question, first_row) = (&code.questions[self.question], schema.option_features());
        let kind = code.program.types.get(question.option);
        let mut allocator = Allocator { code, words: &mut schema.words, width: 0, is_for_options: true };
        let is_a_number = matches!(kind, Type::Number | Type::Fraction | Type::Chance);
        let own = if is_a_number { None } else { allocator.encoder(Some(question.option), &self.profile, detail) };
        let mut relations = Vec::new();
        for ((key, field), notes) in &self.relations {
            let Some(variable) = schema.variables.get_index_of(key).filter(|_| relations.len() < MOST_RELATIONS) else {
                continue;
            };
            let kinds = notes.kinds(&mut allocator, kind, detail);
            relations.extend(kinds.into_iter().map(|kind| Relation { variable, field: *field, kind }));
        }
        let previews = self.previews.iter();
        let previews = previews.filter_map(|(text, it)| Some((text.clone(), allocator.encoder(None, it, detail)?)));
        let previews = previews.collect();
        let width = allocator.width.next_multiple_of(LANES);
        let key = choice_key(code, question);
        ChoiceSchema {
            flag,
            has_a_default: code.questions.iter().any(|it| it.default.is_some() && choice_key(code, it) == key),
            ordinal: Ordinal::over(&self.profile.values).filter(|_| is_a_number),
            encoder: OptionEncoder { width, own: own.unwrap_or(Encoder::All(Vec::new())), relations, previews },
            scales: vec![1.0; width],
            first_row,
        }
    }
}

impl RelationNotes {
    fn look(
        &mut self,
        program: &Program,
        decision: &dyn Decision,
        (id, value): (TypeId, i64),
        (kind, option): (Type, i64),
    ) {
        // A number 0 usually stands for none of the items.
        if kind == Type::Number && option == 0 {
            return;
        }
        self.tries += 1;
        let Some(item_type) = program.types.get(id).item() else {
            return self.matches += usize::from(value == option);
        };
        self.is_a_list = true;
        if program.types.get(item_type) == kind {
            let count = decision.items(value).filter(|item| *item == option).count();
            self.matches += usize::from(count > 0);
            self.counts.record(program, decision, None, count as i64);
        }
        let position = if let Type::Row(_) = kind {
            decision.item(option, row::NUMBER).filter(|_| program.types.get(item_type).is_whole())
        } else {
            Some(option).filter(|_| kind == Type::Number)
        };
        let position = position.filter(|_| matches!(program.types.get(id), Type::List(_)));
        if let Some(item) = position.and_then(|position| decision.item(value, index_of(position))) {
            self.positions += 1;
            self.items.0.record(program, decision, Some(item_type), item);
            self.items.1 = Some(item_type);
        }
    }

    /// The relations that came up often enough to be more than a coincidence.
    fn kinds(&self, allocator: &mut Allocator<'_>, kind: Type, detail: Detail) -> Vec<RelationKind> {
        let (is_a_row, mut kinds) = (matches!(kind, Type::Row(_)), Vec::new());
        let is_common = if kind == Type::Number { 2 * self.matches > self.tries } else { self.matches > 0 };
        if !self.is_a_list && is_common {
            kinds.push(RelationKind::Equals { at: allocator.allocate(1) });
        } else if is_common && self.counts.varies() {
            kinds.push(RelationKind::CountIn(allocator.number(&self.counts.values, detail.thresholds.min(2))));
        }
        let is_a_position = if is_a_row { 3 * self.positions > self.tries } else { self.positions == self.tries };
        if is_a_position && let (profile, Some(item_type)) = &self.items {
            let is_constant = !profile.varies() && profile.parts.is_empty();
            let item = if is_constant {
                None
            } else {
                allocator.encoder(Some(*item_type), profile, Detail { depth: 1, ..detail })
            };
            kinds.extend(item.map(|item| RelationKind::Indexes { is_a_row, item }));
        }
        kinds
    }
}

#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: i32) {
        let value = f64::from(value);
        *self = Self { count: self.count + 1.0, sum: self.sum + value, squares: self.squares + value * value };
    }

    fn mean(&self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    fn deviation(&self) -> f32 {
        (self.squares / self.count.max(1.0) - self.mean() * self.mean()).max(0.0).sqrt() as f32
    }

    fn scale(&self) -> f32 {
        1.0 / self.deviation().max(1.0)
    }
}
