//! What a guide can speak of: a game's choices, and the features and options of each. Variables, words and
//! rows are identified as in the source text, so a learnt policy still plays under other parameters and tactics.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::feature::{Feature, Term};
use crate::agents::environment::SIDES;
use crate::exact::Problem;
use crate::language::program::Program;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Code, Instruction, Question, Variable, row};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    pub choices: Vec<Choice>,
    pub names: IndexSet<String>,
    pub labels: IndexSet<Label>,
    /// What an expression calls each item of a list: a name that the game does not use.
    pub item: String,
    pub has_none: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Label {
    Word(String),
    /// Its table, its place there, how an expression names it and how a person does.
    Row {
        table: usize,
        place: usize,
        written: String,
        said: String,
    },
}

/// One side's choices of one name.
#[derive(Clone, Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    pub is_opposed: bool,
    /// The kind of its options, then of their items, and so on.
    pub sort: Vec<Type>,
    /// What one option is called.
    pub noun: String,
    /// As the text has them, if there is only the one `choose`.
    pub default: Option<String>,
    pub as_a_loop: Option<String>,
    pub has_a_default: bool,
    /// Not if another choice of its name has options of another kind, as no tactic would fit both.
    pub takes_rules: bool,
    /// About the position, and about each option.
    pub features: Vec<Feature>,
    pub option_features: Vec<Feature>,
    /// Some options that have come up, if they are numbers, words or rows; and whether each was always legal.
    pub options: Vec<(Term, bool)>,
    /// Amounts that a number may be chosen to match: the variables that the `choose` itself names, and how far some
    /// numbers are from those that the rules compare them with.
    pub amounts: Vec<Term>,
    pub has_come_up: bool,
}

pub fn sort_of(program: &Program, id: TypeId) -> Vec<Type> {
    let alone = |layer| match program.types.get(layer) {
        Type::List(_) => Type::List(TypeId::default()),
        Type::Deck(_) => Type::Deck(TypeId::default()),
        other @ (Type::Unknown
        | Type::Nothing
        | Type::Number
        | Type::Truth
        | Type::Fraction
        | Type::Chance
        | Type::Dice
        | Type::Word
        | Type::Record(_)
        | Type::Row(_)) => other,
    };
    program.types.layers(id).map(alone).collect()
}

impl Vocabulary {
    /// With no features yet.
    pub fn of(code: &Code) -> Self {
        let (program, mut choices) = (&code.program, IndexMap::<_, Vec<&Question>>::new());
        for question in &code.questions {
            let key = (&question.name.text, question.is_opposed, sort_of(program, question.option));
            choices.entry(key).or_default().push(question);
        }
        let choice = |((name, is_opposed, sort), questions): (&(&String, bool, Vec<Type>), &Vec<&Question>)| {
            let namesakes = || code.questions.iter().filter(|it| it.name.text == **name);
            let only = namesakes().all(|it| it.name.span == questions[0].name.span).then_some(questions[0]);
            let noun = if let Type::Record(record) = sort[0] { &program.records[record].name.text } else { *name };
            Choice {
                name: (*name).clone(),
                is_opposed: *is_opposed,
                sort: sort.clone(),
                noun: noun.to_lowercase().replace('_', " "),
                default: only
                    .and_then(|it| it.default)
                    .map(|span| program.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ")),
                as_a_loop: only.and_then(|it| it.as_a_loop.clone()),
                has_a_default: questions.iter().any(|it| it.default.is_some()),
                takes_rules: namesakes().all(|it| sort_of(program, it.option) == *sort),
                features: Vec::new(),
                option_features: Vec::new(),
                options: Vec::new(),
                amounts: Vec::new(),
                has_come_up: false,
            }
        };
        let is_used = |name: &String| {
            program
                .sources
                .files()
                .iter()
                .any(|file| file.text().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
        };
        let mut items = ["one", "each", "item"].map(String::from).into_iter().chain((2..).map(|n| format!("item{n}")));
        let item = items.find(|name| !is_used(name)).unwrap_or_default();
        Self { choices: choices.iter().map(choice).collect(), item, has_none: code.has_none, ..Self::default() }
    }

    /// The sides that have been seen to have a choice.
    pub fn sides(&self) -> Vec<usize> {
        let has_one =
            |&side: &usize| self.choices.iter().any(|it| usize::from(it.is_opposed) == side && it.has_come_up);
        (0..SIDES).filter(has_one).collect()
    }

    pub fn choice_of(&self, code: &Code, question: &Question) -> Option<usize> {
        let sort = sort_of(&code.program, question.option);
        self.choices
            .iter()
            .position(|it| it.name == question.name.text && it.is_opposed == question.is_opposed && it.sort == sort)
    }

    /// `None` for `none`, and for what has no name.
    pub fn constant(&mut self, code: &Code, value: i64, kind: Type) -> Option<Term> {
        let label = match kind {
            Type::Number | Type::Truth => return Some(Term::Number(value)),
            Type::Word if value != 0 => Label::Word(code.show(value, kind)),
            Type::Row(table) if value != 0 => {
                let (rows, name) =
                    (&code.objects[code.tables[table] as usize].items, &code.program.tables[table].name.text);
                let (place, said) = (rows.iter().position(|row| *row == value)?, code.show(value, kind));
                let name_of = |row: &i64| code.objects[*row as usize].items[row::NAME];
                let is_named =
                    name_of(&value) != 0 && rows.iter().filter(|it| name_of(it) == name_of(&value)).count() == 1;
                let is_named = is_named && code.program.lexicon.contains(&said);
                let key = if is_named { quoted(&said) } else { (place + 1).to_string() };
                Label::Row { table, place, written: format!("{name}[{key}]"), said }
            }
            Type::Unknown
            | Type::Nothing
            | Type::Fraction
            | Type::Chance
            | Type::Dice
            | Type::Word
            | Type::List(_)
            | Type::Deck(_)
            | Type::Record(_)
            | Type::Row(_) => return None,
        };
        Some(Term::Label(self.labels.insert_full(label).0))
    }
}

pub fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
}

impl Label {
    pub fn value(&self, code: &Code) -> Option<i64> {
        match self {
            Self::Word(word) => code.words.iter().position(|known| known == word).map(|place| place as i64 + 1),
            Self::Row { table, place, .. } => code.objects[code.tables[*table] as usize].items.get(*place).copied(),
        }
    }

    pub fn said(&self) -> &str {
        let (Self::Word(said) | Self::Row { said, .. }) = self;
        said
    }
}

/// The variables that can bear on a choice of this name. Where something is hidden, one that the rules never read again
/// may still hint at it. A name that stands for different kinds of value is left out.
pub fn variables_at(problem: Problem<'_>, name: &str) -> Vec<Variable> {
    let (code, has_secrets) = (problem.code, problem.code.has_secrets());
    let places = code.paths_to(|question| question.name.text == name);
    // By name: the variable, whether it is wanted, and whether it is always of one kind.
    let mut all = IndexMap::<String, (Variable, bool, bool)>::new();
    let set = code.globals_set_at(&places);
    for at in places {
        let is_a_choice = matches!(code.instructions[at as usize], Instruction::Choose(_));
        let frame = &problem.liveness.frames[at as usize];
        for variable in code.locals_at(at).iter().rev().cloned().chain(code.globals().take(set).filter(|_| is_a_choice))
        {
            if !variable.is_hidden && variable.is_written() && variable.name != name {
                let is_wanted = frame.holds(variable.register)
                    || variable.is_a_copy
                    || code
                        .program
                        .types
                        .layers(variable.type_id)
                        .any(|it| code.program.is_a_seat(code.program.types.get(it)))
                    || (has_secrets && !frame.settled.contains(&variable.register));
                let (first, wanted, is_of_one_kind) =
                    all.entry(variable.name.clone()).or_insert((variable.clone(), false, true));
                *wanted |= is_wanted;
                *is_of_one_kind &= sort_of(&code.program, first.type_id) == sort_of(&code.program, variable.type_id);
            }
        }
    }
    all.into_values().filter(|(_, wanted, is_of_one_kind)| *wanted && *is_of_one_kind).map(|(it, ..)| it).collect()
}
