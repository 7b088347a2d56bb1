//! Feature discovery. Rollouts of a mix of the default and random policies propose candidate features from the visible
//! variables and the options. More rollouts then keep the simplest that vary and are not duplicates, and measure the
//! mean and standard deviation by which each is normalised.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::clue::{Clue, Fact, Fold};
use super::eyes::{Eyes, Scene};
use super::stage::{Price, SECOND, Stage};
use super::tested;
use super::vocabulary::{Measured, Vocabulary, variables_at};
use crate::dice::{Dice, Stream};
use crate::engine::Stopped;
use crate::language::table::Holds;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Code, row};
use crate::vm::interpreter::{Asked, Machine, index_of};

const MOST_FACTS: usize = 64;
const MOST_OPTION_FACTS: usize = 28;
/// Of each kind, before it is known which vary.
const MOST_TRIED: usize = 600;
const MOST_OPTIONS: usize = 24;
const MOST_PATHS: usize = 8;
/// The items of a list that are looked at by their position, and the most parts that a clue has.
const FIRST_ITEMS: usize = 8;
const LARGEST: usize = 5;
/// Choices of each topic at which facts are looked for, and at which they are measured.
const LOOKS: usize = 250;
const MEASURES: usize = 1000;
/// A larger number could overflow in a tactic.
const MODEST: u64 = 1 << 40;

/// What has come up at one topic.
#[derive(Default)]
struct Notes {
    /// The variables in sight, and what the rules work out from them.
    starts: Vec<(Clue, TypeId)>,
    option: TypeId,
    facts: IndexMap<Fact, usize>,
    /// How often each was legal, in so many choices.
    options: BTreeMap<i64, usize>,
    choices: usize,
    paths: IndexSet<u64>,
    looks: usize,
}

pub fn notice(stage: &mut Stage<'_>) -> Result<Vocabulary, Stopped> {
    let (problem, code) = (stage.problem, stage.problem.code);
    let mut vocabulary = Vocabulary::of(code);
    let mut notes: Vec<Notes> = vocabulary.topics.iter().map(|_| Notes::default()).collect();
    for question in &code.questions {
        let topic = vocabulary.topic_of(code, question).expect("it was made from these questions");
        if notes[topic].starts.is_empty() {
            let variables = variables_at(problem, &question.name.text);
            let mut named = |name: &String| Clue::Variable(vocabulary.names.insert_full(name.clone()).0);
            let mut starts: Vec<_> = variables.iter().map(|it| (named(&it.name), it.type_id)).collect();
            let (tested, gaps) = tested::by_the_rules(problem, question, &variables, &vocabulary.names);
            starts.extend(tested);
            vocabulary.topics[topic].gaps = gaps;
            (notes[topic].starts, notes[topic].option) = (starts, question.option);
        }
    }

    let mut eyes = Eyes::new(code, &vocabulary);
    wander(stage, LOOKS, &mut |machine, asked, is_looked_at| {
        let Some(scene) = eyes.look(machine, asked) else { return 0 };
        let notes = &mut notes[scene.topic];
        notes.paths.insert(scene.path);
        if notes.choices < 20 * LOOKS {
            machine.options().iter().for_each(|&option| *notes.options.entry(option).or_default() += 1);
            notes.choices += 1;
        }
        if is_looked_at && notes.looks < LOOKS {
            notes.look(code, &mut vocabulary, &scene);
        }
        scene.topic
    })?;
    for (topic, notes) in notes.iter_mut().enumerate() {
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
        vocabulary.topics[topic].options = some.into_iter().filter_map(named).collect();
        // The way here could give away what is hidden.
        let is_told = notes.paths.len() > 1 && !code.has_secrets();
        vocabulary.topics[topic].paths = notes.paths.iter().copied().take(MOST_PATHS).filter(|_| is_told).collect();
    }
    measure(stage, &mut vocabulary, notes)?;
    Ok(vocabulary)
}

/// Plays by the defaults and by chance, in every mix. `see` is told whether to look closely, which it does at about
/// `looks` choices of each topic, and returns the topic. Returns how often each comes up in a trial.
fn wander(
    stage: &mut Stage<'_>,
    looks: usize,
    see: &mut dyn FnMut(&Machine<'_>, Asked, bool) -> usize,
) -> Result<Vec<f64>, Stopped> {
    let (code, until, first) = (stage.problem.code, stage.work + SECOND / 15, stage.fresh);
    let (mut times, mut topics) = (vec![0; code.questions.len()], vec![0; code.questions.len()]);
    while stage.work < until && stage.fresh < first + 2 * looks as u64 {
        let (played, whim) = ((stage.fresh - first) as usize, [2, 1, 8, 4][stage.fresh as usize % 4]);
        let mut choose = |machine: &mut Machine<'_>, asked: Asked, dice: &mut Stream| {
            // About once in a trial, or less if that is its share.
            let is_looked_at = dice.pick(1 + 2 * times[topics[asked.question]] / (played + 1)) == 0;
            topics[asked.question] = see(machine, asked, is_looked_at);
            times[topics[asked.question]] += 1;
            let goes_by_chance = dice.pick(whim) == 0 || code.questions[asked.question].default.is_none() && whim < 8;
            if goes_by_chance { dice.pick(machine.options().len()) } else { machine.fixed_agent_option(asked) }
        };
        stage.play(stage.fresh, Price::LOW, &mut choose)?;
    }
    Ok(times.into_iter().map(|times| times as f64 / (stage.fresh - first) as f64).collect())
}

/// Keeps the simplest facts that vary, and that do not just repeat another.
fn measure(stage: &mut Stage<'_>, vocabulary: &mut Vocabulary, notes: Vec<Notes>) -> Result<(), Stopped> {
    let code = stage.problem.code;
    let tried = |mut notes: Notes| {
        // A plain variable may come to vary only in better play than this.
        for (clue, id) in
            notes.starts.iter().cloned().chain([(Clue::Option, notes.option)]).filter(|it| it.0.size() == 1)
        {
            let kind = code.program.types.get(id);
            notes.facts.extend(kind.is_whole().then_some((Fact { clue, is_a_test: kind == Type::Truth }, usize::MAX)));
        }
        notes.facts.sort_by_cached_key(|fact, times| (fact.clue.size(), std::cmp::Reverse(*times)));
        let (of_options, others): (Vec<_>, Vec<_>) =
            notes.facts.into_keys().partition(|it| it.clue.is_about_the_option());
        [others, of_options]
            .map(|facts| facts.into_iter().take(MOST_TRIED).map(|fact| (fact, Vec::new())).collect::<Vec<_>>())
    };
    let (mut columns, mut eyes) = (notes.into_iter().map(tried).collect::<Vec<_>>(), Eyes::new(code, vocabulary));
    let rates = wander(stage, MEASURES, &mut |machine, asked, is_looked_at| {
        let Some(scene) = eyes.look(machine, asked) else { return 0 };
        let options = machine.options();
        let options: Vec<_> = options.iter().copied().step_by(options.len().div_ceil(FIRST_ITEMS)).collect();
        for (columns, options) in columns[scene.topic].iter_mut().zip([&[0][..], &options]).filter(|_| is_looked_at) {
            for (fact, values) in columns.iter_mut().filter(|(_, values)| values.len() < 2 * MEASURES) {
                values.extend(options.iter().map(|&option| fact.value(&scene, option)));
            }
        }
        scene.topic
    })?;
    for ((topic, [facts, option_facts]), rate) in vocabulary.topics.iter_mut().zip(columns).zip(rates) {
        (topic.facts, topic.option_facts, topic.rate) =
            (sifted(facts, MOST_FACTS), sifted(option_facts, MOST_OPTION_FACTS), rate);
    }
    Ok(())
}

fn sifted(columns: Vec<(Fact, Vec<Option<i64>>)>, most: usize) -> Vec<Measured> {
    let mut seen = HashSet::new();
    let measured = |(fact, values): (Fact, Vec<Option<i64>>)| {
        let (known, count) = (values.iter().flatten(), values.iter().flatten().count().max(1) as f64);
        let centre = known.clone().map(|&value| value as f64).sum::<f64>() / count;
        let spread = (known.clone().map(|&value| (value as f64 - centre).powi(2)).sum::<f64>() / count).sqrt();
        let is_modest = known.clone().all(|value| value.unsigned_abs() < MODEST);
        let is_news = values.iter().any(|value| *value != values[0]) && seen.insert(values);
        let (centre, spread) = if fact.is_a_test { (0.0, 0.7) } else { (centre as f32, spread.max(0.7) as f32) };
        (is_modest && (is_news || fact.clue.size() == 1)).then_some(Measured { fact, centre, spread })
    };
    columns.into_iter().filter_map(measured).take(most).collect()
}

impl Notes {
    fn look(&mut self, code: &Code, vocabulary: &mut Vocabulary, scene: &Scene<'_>) {
        let options = scene.machine.options();
        let option = options[self.looks % options.len()];
        let mut looking = Looking { code, vocabulary, machine: scene.machine, found: IndexSet::new() };
        let kind = code.program.types.get(self.option);
        looking.describe(Clue::Option, kind, option);
        if kind == Type::Number && self.options.len() <= MOST_OPTIONS / 2 {
            looking.found.insert(Fact::test(Clue::Option.is(Clue::Number(option))));
        }
        for (clue, id) in &self.starts {
            let Some(value) = clue.value(scene, option) else { continue };
            looking.describe(clue.clone(), code.program.types.get(*id), value);
            looking.relate(clue, (code.program.types.get(*id), value), (kind, option));
        }
        looking.found.into_iter().for_each(|fact| *self.facts.entry(fact).or_default() += 1);
        self.looks += 1;
    }
}

struct Looking<'a> {
    code: &'a Code,
    vocabulary: &'a mut Vocabulary,
    machine: &'a Machine<'a>,
    found: IndexSet<Fact>,
}

impl Looking<'_> {
    /// Finds what can be said of a value.
    fn describe(&mut self, clue: Clue, kind: Type, value: i64) {
        if clue.size() > LARGEST || self.found.len() > 2 * MOST_TRIED {
            return;
        }
        let plain = if kind == Type::Fraction {
            Some(Fact::number(Clue::Hundredths(clue.clone().into())))
        } else if kind.is_whole() {
            Some(Fact { clue: clue.clone(), is_a_test: kind == Type::Truth })
        } else {
            self.vocabulary.constant(self.code, value, kind).map(|label| Fact::test(clue.clone().is(label)))
        };
        self.found.extend(plain);
        for (field, kind, value) in self.fields(&clue, kind, value) {
            self.describe(field, kind, value);
        }
        let Some(item) = kind.item().map(|item| self.code.program.types.get(item)) else { return };
        self.found.insert(Fact::number(Clue::Len(clue.clone().into())));
        for (position, &value) in (1..).zip(self.machine.items(value)) {
            self.sum_up(&clue, Clue::Item, item, value);
            if matches!(kind, Type::List(_)) && position <= FIRST_ITEMS as i64 {
                self.describe(Clue::At(clue.clone().into(), Clue::Number(position).into()), item, value);
            }
        }
    }

    /// Finds what can be said of a whole list, from one part of one of its items.
    fn sum_up(&mut self, list: &Clue, part: Clue, kind: Type, value: i64) {
        let mut add = |fold, each| self.found.extend([Fact::number(list.over(fold, each))]);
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
        if kind == Type::Number && part != Clue::Item {
            add(Fold::Count, Clue::IsPositive(part.clone().into()));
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
    fn relate(&mut self, clue: &Clue, (kind, value): (Type, i64), (option_kind, option): (Type, i64)) {
        let is_comparable = |kind: Type| {
            kind == option_kind && matches!(kind, Type::Number | Type::Word | Type::Row(_) | Type::Record(_))
        };
        if clue.is_about_the_option() || clue.size() > 2 {
            return;
        } else if is_comparable(kind) {
            self.found.insert(Fact::test(Clue::Option.is(clue.clone())));
        }
        for (field, kind, value) in self.fields(clue, kind, value) {
            self.relate(&field, (kind, value), (option_kind, option));
        }
        let Some(item) = kind.item().map(|item| self.code.program.types.get(item)) else { return };
        if is_comparable(item) {
            self.found.insert(Fact::number(clue.over(Fold::Count, Clue::Item.is(Clue::Option))));
        }
        let is_a_position = matches!(kind, Type::List(_)) && option_kind == Type::Number;
        if let Some(&value) = self.machine.items(value).get(index_of(option)).filter(|_| is_a_position) {
            self.describe(Clue::At(clue.clone().into(), Clue::Option.into()), item, value);
        }
    }

    /// Of a record; or a row's plain cells that the rules read, but for those that only say how it is drawn.
    fn fields(&self, owner: &Clue, kind: Type, value: i64) -> Vec<(Clue, Type, i64)> {
        let program = &self.code.program;
        let field = |(place, name, kind): (usize, &String, Type)| {
            Some((Clue::Field(owner.clone().into(), place, name.clone()), kind, *self.machine.items(value).get(place)?))
        };
        match kind {
            Type::Record(record) => {
                let fields = program.records[record].fields.iter().enumerate();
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
