//! Feature discovery. Episodes of a teacher's play, with some random choices, propose candidate features from the visible
//! variables and the options. More episodes then keep the simplest that vary and are not duplicates.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::comparisons;
use super::feature::{Feature, Fold, Term};
use super::state::{Scopes, State};
use super::vocabulary::{Choice, Vocabulary, variables_at};
use crate::agents::environment::{Draws, Environment, SECOND};
use crate::agents::policy::Players;
use crate::dice::Dice;
use crate::engine::Stopped;
use crate::language::table::Holds;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Code, Variable, row};
use crate::vm::interpreter::index_of;
use crate::vm::simulator::Decision;

const MOST_FEATURES: usize = 64;
const MOST_OPTION_FEATURES: usize = 28;
/// Of each kind, before it is known which vary.
const MOST_TRIED: usize = 600;
const MOST_OPTIONS: usize = 24;
/// The items of a list that are looked at by their position, and the most parts that a term has.
const FIRST_ITEMS: usize = 8;
const LARGEST: usize = 4;
/// Choices of each choice at which features are looked for, and at which they are measured.
const LOOKS: usize = 250;
const MEASURES: usize = 1000;
/// A larger number could overflow in a tactic.
const MODEST: u64 = 1 << 40;

/// What has come up at one choice.
#[derive(Default)]
struct Notes {
    /// The variables in sight, and what the rules work out from them.
    starts: Vec<(Term, TypeId)>,
    option: TypeId,
    features: IndexMap<Feature, usize>,
    /// How often each was legal, in so many choices.
    options: BTreeMap<i64, usize>,
    choices: usize,
    looks: usize,
}

pub fn discover(environment: &Environment<'_>, teacher: &Players) -> Result<Vocabulary, Stopped> {
    let (problem, code) = (environment.problem, environment.problem.code);
    let mut vocabulary = Vocabulary::of(code);
    let mut notes: Vec<Notes> = vocabulary.choices.iter().map(|_| Notes::default()).collect();
    for question in &code.questions {
        let choice = vocabulary.choice_of(code, question).expect("it was made from these questions");
        if notes[choice].starts.is_empty() {
            let variables = variables_at(problem, &question.name.text);
            let mut named = |name: &String| Term::Variable(vocabulary.names.insert_full(name.clone()).0);
            let mut starts: Vec<_> = variables.iter().map(|it| (named(&it.name), it.type_id)).collect();
            let Choice { default, as_a_loop, .. } = &vocabulary.choices[choice];
            let clauses =
                default.iter().chain(as_a_loop).flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
            let is_an_amount = |it: &Variable| {
                code.program.types.get(it.type_id) == Type::Number && clauses.clone().any(|word| word == it.name)
            };
            let named =
                variables.iter().zip(&starts).filter(|(it, _)| is_an_amount(it)).map(|(_, (term, _))| term.clone());
            let (compared, gaps) = comparisons::in_the_rules(problem, question, &variables, &vocabulary.names);
            vocabulary.choices[choice].amounts = named.chain(gaps).collect();
            starts.extend(compared);
            (notes[choice].starts, notes[choice].option) = (starts, question.option);
        }
    }

    let unlabelled = vocabulary.clone();
    wander(environment, (teacher, &unlabelled), LOOKS, &mut |state, is_looked_at| {
        let notes = &mut notes[state.choice];
        if notes.choices < 20 * LOOKS {
            state.decision.options().iter().for_each(|&option| *notes.options.entry(option).or_default() += 1);
            notes.choices += 1;
        }
        if is_looked_at && notes.looks < LOOKS {
            notes.look(code, &mut vocabulary, state);
        }
    })?;
    for (choice, notes) in notes.iter_mut().enumerate() {
        let (kind, step) =
            (code.program.types.get(notes.option), notes.options.len().div_ceil(MOST_OPTIONS / 2).max(1));
        let some: BTreeSet<_> = notes
            .options
            .iter()
            .step_by(step)
            .chain(notes.options.iter().take(MOST_OPTIONS / 2))
            .chain(notes.options.last_key_value())
            .collect();
        let named = |(&option, &times): (&i64, &usize)| {
            Some((vocabulary.constant(code, option, kind)?, times == notes.choices))
        };
        vocabulary.choices[choice].options = some.into_iter().filter_map(named).collect();
        vocabulary.choices[choice].has_come_up = notes.choices > 0;
    }
    measure(environment, teacher, &mut vocabulary, notes)?;
    Ok(vocabulary)
}

/// Plays the teacher with more or fewer random choices. `see` is told whether to look closely, which it does at about
/// `looks` decisions of each choice.
fn wander(
    environment: &Environment<'_>,
    (teacher, vocabulary): (&Players, &Vocabulary),
    looks: usize,
    see: &mut dyn FnMut(&State<'_>, bool),
) -> Result<(), Stopped> {
    let (mut scopes, mut seated) = (Scopes::new(environment.problem.code, vocabulary), teacher.seated_in(environment));
    let (mut times, limits) = (vec![0; vocabulary.choices.len()], (2 * looks as u64, SECOND / 12));
    let played = environment.sample(environment.draws(Draws::Pilot), limits, &mut |decision, episode, dice| {
        if let Some(state) = scopes.state(decision) {
            // About once in an episode, or less if that is its share.
            see(&state, dice.pick(1 + 2 * times[state.choice] / (episode as usize + 1)) == 0);
            times[state.choice] += 1;
        }
        let is_random = dice.pick([2, 30, 8, 30][episode as usize % 4]) == 0;
        if is_random { dice.pick(decision.options().len()) } else { seated.choose(decision, dice) }
    });
    played.map(drop)
}

/// Keeps the simplest features that vary, and that do not just repeat another.
fn measure(
    environment: &Environment<'_>,
    teacher: &Players,
    vocabulary: &mut Vocabulary,
    notes: Vec<Notes>,
) -> Result<(), Stopped> {
    let code = environment.problem.code;
    let tried = |mut notes: Notes| {
        // A plain variable may come to vary only in better play than this.
        for (term, id) in
            notes.starts.iter().cloned().chain([(Term::Option, notes.option)]).filter(|it| it.0.size() == 1)
        {
            let kind = code.program.types.get(id);
            notes
                .features
                .extend(kind.is_whole().then_some((Feature { term, is_a_test: kind == Type::Truth }, usize::MAX)));
        }
        notes.features.sort_by_cached_key(|feature, times| (feature.term.size(), std::cmp::Reverse(*times)));
        let (of_options, others): (Vec<_>, Vec<_>) =
            notes.features.into_keys().partition(|it| it.term.is_about_the_option());
        [others, of_options].map(|features| {
            features.into_iter().take(MOST_TRIED).map(|feature| (feature, Vec::new())).collect::<Vec<_>>()
        })
    };
    let mut columns = Vec::from_iter(notes.into_iter().map(tried));
    wander(environment, (teacher, vocabulary), MEASURES, &mut |state, is_looked_at| {
        let options = state.decision.options();
        let options: Vec<_> = options.iter().copied().step_by(options.len().div_ceil(FIRST_ITEMS)).collect();
        for (columns, options) in columns[state.choice].iter_mut().zip([&[0][..], &options]).filter(|_| is_looked_at) {
            for (feature, values) in columns.iter_mut().filter(|(_, values)| values.len() < 2 * MEASURES) {
                values.extend(options.iter().map(|&option| feature.value(state, option)));
            }
        }
    })?;
    for (choice, [features, option_features]) in vocabulary.choices.iter_mut().zip(columns) {
        (choice.features, choice.option_features) =
            (sifted(features, MOST_FEATURES), sifted(option_features, MOST_OPTION_FEATURES));
    }
    Ok(())
}

fn sifted(columns: Vec<(Feature, Vec<Option<i64>>)>, most: usize) -> Vec<Feature> {
    let mut seen = HashSet::new();
    let is_useful = |(feature, values): &(Feature, Vec<Option<i64>>)| {
        let is_modest = values.iter().flatten().all(|value| value.unsigned_abs() < MODEST);
        let is_news = values.iter().any(|value| *value != values[0]) && seen.insert(values.clone());
        is_modest && (is_news || feature.term.size() == 1)
    };
    columns.into_iter().filter(is_useful).map(|(feature, _)| feature).take(most).collect()
}

impl Notes {
    fn look(&mut self, code: &Code, vocabulary: &mut Vocabulary, state: &State<'_>) {
        let options = state.decision.options();
        let option = options[self.looks % options.len()];
        let mut looking = Looking { code, vocabulary, decision: state.decision, found: IndexSet::new() };
        let kind = code.program.types.get(self.option);
        looking.describe(Term::Option, kind, option);
        if kind == Type::Number && self.options.len() <= MOST_OPTIONS / 2 {
            looking.found.insert(Feature::test(Term::Option.is(Term::Number(option))));
        }
        let previews = state.question.previews.iter();
        looking
            .found
            .extend(previews.map(|it| Feature { term: Term::Preview(it.text.clone()), is_a_test: it.is_a_test }));
        for (term, id) in &self.starts {
            let Some(value) = term.value(state, option) else { continue };
            looking.describe(term.clone(), code.program.types.get(*id), value);
            looking.relate(term, (code.program.types.get(*id), value), (kind, option));
        }
        looking.found.into_iter().for_each(|feature| *self.features.entry(feature).or_default() += 1);
        self.looks += 1;
    }
}

struct Looking<'a> {
    code: &'a Code,
    vocabulary: &'a mut Vocabulary,
    decision: &'a dyn Decision,
    found: IndexSet<Feature>,
}

impl Looking<'_> {
    /// Finds what can be said of a value.
    fn describe(&mut self, term: Term, kind: Type, value: i64) {
        if term.size() > LARGEST || self.found.len() > 2 * MOST_TRIED {
            return;
        }
        let plain = if kind == Type::Fraction {
            Some(Feature::number(Term::Hundredths(term.clone().into())))
        } else if kind.is_whole() {
            Some(Feature { term: term.clone(), is_a_test: kind == Type::Truth })
        } else {
            self.vocabulary.constant(self.code, value, kind).map(|label| Feature::test(term.clone().is(label)))
        };
        self.found.extend(plain);
        for (field, kind, value) in self.fields(&term, kind, value) {
            self.describe(field, kind, value);
        }
        let Some(item) = kind.item().map(|item| self.code.program.types.get(item)) else { return };
        self.found.insert(Feature::number(Term::Len(term.clone().into())));
        // A player can find "no. 2" in a list that has a name, but hardly in one within something else.
        let has_positions = matches!(kind, Type::List(_)) && term.size() == 1;
        for (position, value) in (1..).zip(self.decision.items(value)) {
            self.sum_up(&term, Term::Item, item, value);
            if has_positions && position <= FIRST_ITEMS as i64 {
                self.describe(Term::At(term.clone().into(), Term::Number(position).into()), item, value);
            }
        }
    }

    /// Finds what can be said of a whole list, from one part of one of its items.
    fn sum_up(&mut self, list: &Term, part: Term, kind: Type, value: i64) {
        let mut add = |fold, each| self.found.extend([Feature::number(list.over(fold, each))]);
        match kind {
            Type::Truth => add(Fold::Count, part.clone()),
            Type::Number => [Fold::Sum, Fold::Min, Fold::Max].into_iter().for_each(|fold| add(fold, part.clone())),
            Type::Unknown
            | Type::Nothing
            | Type::Fraction
            | Type::Chance
            | Type::Dice
            | Type::Word
            | Type::List(_)
            | Type::Deck(_)
            | Type::Record(_)
            | Type::Row(_) => {}
        }
        if kind == Type::Number && part != Term::Item {
            add(Fold::Count, Term::IsPositive(part.clone().into()));
        } else if kind != Type::Truth
            && let Some(constant) = self.vocabulary.constant(self.code, value, kind)
        {
            add(Fold::Count, part.clone().is(constant));
        }
        for (field, kind, value) in self.fields(&part, kind, value).into_iter().filter(|_| part.size() < 2) {
            self.sum_up(list, field, kind, value);
        }
    }

    /// Finds what a value has to say about an option.
    fn relate(&mut self, term: &Term, (kind, value): (Type, i64), (option_kind, option): (Type, i64)) {
        let is_comparable = |kind: Type| {
            kind == option_kind && matches!(kind, Type::Number | Type::Word | Type::Row(_) | Type::Record(_))
        };
        if term.is_about_the_option() || term.size() > 2 {
            return;
        } else if is_comparable(kind) {
            self.found.insert(Feature::test(Term::Option.is(term.clone())));
        }
        for (field, kind, value) in self.fields(term, kind, value) {
            self.relate(&field, (kind, value), (option_kind, option));
        }
        let Some(item) = kind.item().map(|item| self.code.program.types.get(item)) else { return };
        if is_comparable(item) {
            self.found.insert(Feature::number(term.over(Fold::Count, Term::Item.is(Term::Option))));
        }
        let is_a_position = matches!(kind, Type::List(_)) && option_kind == Type::Number;
        if let Some(value) = self.decision.item(value, index_of(option)).filter(|_| is_a_position) {
            self.describe(Term::At(term.clone().into(), Term::Option.into()), item, value);
        }
    }

    /// Of a record; or a row's plain cells that the rules read, but for those that only say how it is drawn.
    fn fields(&self, owner: &Term, kind: Type, value: i64) -> Vec<(Term, Type, i64)> {
        let program = &self.code.program;
        let field = |(place, name, kind): (usize, &String, Type)| {
            Some((Term::Field(owner.clone().into(), place, name.clone()), kind, self.decision.item(value, place)?))
        };
        match kind {
            Type::Record(record) => {
                let fields =
                    program.records[record].fields.iter().enumerate().filter(|(_, it)| !it.name.is_generated());
                fields.filter_map(|(place, it)| field((place, &it.name.text, program.types.get(it.type_id)))).collect()
            }
            Type::Row(table) => {
                let kinds = [
                    (Holds::Numbers, Type::Number),
                    (Holds::Fractions, Type::Fraction),
                    (Holds::Truths, Type::Truth),
                    (Holds::Words, Type::Word),
                ];
                let kind = |holds| kinds.iter().find(|(known, _)| *known == holds).map(|(_, kind)| *kind);
                let columns = (row::CELLS..).zip(&program.tables[table].columns);
                let columns = columns
                    .filter(|(place, it)| it.is_read && !program.tables[table].is_for_drawing(place - row::CELLS));
                columns.filter_map(|(place, it)| field((place, &it.name, kind(it.holds)?))).collect()
            }
            Type::Unknown
            | Type::Nothing
            | Type::Number
            | Type::Truth
            | Type::Fraction
            | Type::Chance
            | Type::Dice
            | Type::Word
            | Type::List(_)
            | Type::Deck(_) => Vec::new(),
        }
    }
}
