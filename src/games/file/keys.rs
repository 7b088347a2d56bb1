//! Describes a game file's parameters, tables and choices as scenario keys, each with a type, a default and a meaning.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use strum::VariantArray;

use crate::error::Result;
use crate::games::fired::MAX_TACTICS;
use crate::language::ast::{self, Allowed};
use crate::language::data::Datum;
use crate::language::limits::SEATS;
use crate::language::link::key_of;
use crate::language::program::{Parameter, Program, REQUIREMENTS, SETUP};
use crate::language::table::{self, Holds, Table};
use crate::language::tree::{Expr, ExprKind, Node, Statement};
use crate::language::types::{Type, TypeId};
use crate::model::Agent;
use crate::params::{Data, Entry, Field, Kind, Listing, Origin, Section, Sheet, Value};
use crate::text;
use crate::vm::bytecode;

const MOST_ITEMS: usize = 1000;
/// The most options that a key lists.
const MOST_OPTIONS: usize = 12;

/// The value of `policy.opponent` when the opponent is the same agent.
const SAME: &str = "same";

pub struct Key {
    pub name: String,
    meaning: String,
    origin: Origin,
    pub section: Section,
    listing: Listing,
    pub kind: Kind,
    pub default: Value,
}

/// The parameters, then the tables, and then the policy.
pub struct Keys {
    pub all: Vec<Key>,
    /// By mode, the positions of those that it has a use for.
    used: Vec<BTreeSet<usize>>,
    /// The players' own choices, each with the options that are known before play.
    pub choices: IndexMap<String, Vec<String>>,
    /// Each word of the rules, by its folded spelling.
    pub words: HashMap<String, String>,
    /// The same words as they are written. Two of them may differ only in their capitals.
    pub spellings: HashSet<String>,
}

impl Keys {
    pub fn of(program: &Program) -> Result<Self> {
        let parameters = program.parameters.iter().map(|parameter| parameter_key(program, parameter));
        let all = parameters.chain(program.tables.iter().map(table_key)).collect();
        let words = program.lexicon.iter().map(|word| (text::fold(word), word.clone())).collect();
        let spellings = program.lexicon.iter().cloned().collect();
        let mut keys = Self { all, used: Vec::new(), choices: IndexMap::new(), words, spellings };
        keys.add_policy(program)?;
        let positions: HashMap<_, _> = keys.all.iter().enumerate().map(|(at, key)| (key.name.clone(), at)).collect();
        let named = |name: &str| positions.get(&format!("policy.{}", name.to_lowercase())).copied();
        for mode in &program.modes {
            let mut used: BTreeSet<_> = (0..keys.all.len())
                .filter(|&at| matches!(keys.all[at].section, Section::Agent | Section::Seats | Section::Tactics))
                .collect();
            for (_, node) in program.reach([SETUP, REQUIREMENTS, mode.routine]) {
                if let Node::Expr(Expr { kind: ExprKind::Parameter { index, .. }, .. }) = node {
                    used.insert(*index);
                } else if let Some(table) = node.as_expr().and_then(Expr::as_table) {
                    used.insert(program.parameters.len() + table);
                } else if let Some(choice) = node.as_statement().and_then(Statement::as_choice) {
                    used.extend(named(&choice.name.text));
                    used.extend(choice.opposed.as_ref().and_then(|_| named("opponent")));
                }
            }
            keys.used.push(used);
        }
        Ok(keys)
    }

    fn add_policy(&mut self, program: &Program) -> Result<()> {
        let (mut has_choices, mut has_an_opponent, mut spellings) = (false, false, HashMap::new());
        for (instance, choice) in program.choices(program.modes.iter().map(|mode| mode.routine).chain([SETUP])) {
            (has_choices, has_an_opponent) = (true, has_an_opponent || choice.opposed.is_some());
            let name = &choice.name.text;
            if *spellings.entry(name.to_lowercase()).or_insert(name) != name {
                let error =
                    choice.name.span.error(format!("`{name}` differs from another choice only in its capitals"));
                return Err(error.into_error(&program.sources));
            }
            if !choice.is_always_opposed() {
                let known = self.choices.entry(name.clone()).or_default();
                let mut options = known_options(program, choice.options.as_ref(), instance.locals[choice.variable]);
                options.retain(|it| !known.contains(it));
                known.extend(options);
            }
        }
        let mut add = |name: &str, meaning: &str, section, kind, default: Value| {
            let (name, meaning) = (format!("policy.{}", name.to_lowercase()), meaning.to_owned());
            self.all.push(Key {
                name,
                meaning,
                origin: Origin::Assumed,
                section,
                listing: Listing::Plain,
                kind,
                default,
            });
        };
        let agents = || bytecode::Agent::VARIANTS.iter().map(ToString::to_string);
        if has_choices {
            add(
                "name",
                "Who plays; the other policy keys are the fixed agent's",
                Section::Agent,
                Kind::Choice(agents().collect()),
                "fixed".into(),
            );
        }
        if has_choices && program.seats.is_some() {
            add(
                "seats",
                "An agent for each seat, in place of one for all",
                Section::Seats,
                Kind::Choice(agents().collect()).list(0..=SEATS),
                Data::List(Vec::new()).into(),
            );
        }
        if has_an_opponent {
            add(
                "opponent",
                "Who makes the opposed choices",
                Section::Opponent,
                Kind::Choice([SAME.to_owned()].into_iter().chain(agents()).collect()),
                SAME.into(),
            );
        }
        for (name, options) in &self.choices {
            add(
                name,
                &format!("How “{}” is decided", name.replace('_', " ")),
                Section::Choices,
                Kind::Preference(options.clone()),
                Kind::NO_PREFERENCE.into(),
            );
        }
        if !self.choices.is_empty() {
            let names: Vec<_> = self.choices.keys().map(|name| name.to_lowercase()).collect();
            let fields = ["when"]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .map(|name| Field::optional(name, Kind::Preference(Vec::new())));
            let meaning =
                format!("Your own tactics, over any agent: rows with `when` and any of {}", text::or_list(&names));
            add(
                "rule",
                &meaning,
                Section::Tactics,
                Kind::Record(fields.collect()).list(0..=MAX_TACTICS),
                Data::List(Vec::new()).into(),
            );
        }
        Ok(())
    }

    pub fn agents(&self) -> Vec<Agent> {
        let agent = |&agent: &bytecode::Agent| {
            let manner = match agent {
                bytecode::Agent::Novice => "picks any legal option",
                bytecode::Agent::Fixed => "takes each choice's default, or else its first option",
                bytecode::Agent::Steady => "follows a few rules of thumb that it has learnt",
                bytecode::Agent::Expert => "plays as well as it can learn to",
                bytecode::Agent::Optimal => "plays perfectly, where the game is small enough to solve",
            };
            let (follows_keys, solves) = (agent == bytecode::Agent::Fixed, agent == bytecode::Agent::Optimal);
            Agent { name: agent.to_string(), manner: manner.to_owned(), follows_keys, solves }
        };
        bytecode::Agent::VARIANTS
            .iter()
            .map(agent)
            .filter(|_| self.all.iter().any(|key| key.section == Section::Agent))
            .collect()
    }

    /// Returns each key's value.
    pub fn declare<'a>(&self, mode: usize, sheet: &mut Sheet<'a>) -> Vec<Cow<'a, Value>> {
        let mut is_fixed = true;
        let declare = |(at, key): (usize, &Key)| {
            let is_used = self.used[mode].contains(&at) && (is_fixed || key.section != Section::Choices);
            let read = |sheet: &mut Sheet<'a>| {
                sheet.declare(key.origin, &key.name, &key.meaning).value(key.default.clone(), key.kind.clone())
            };
            let value =
                sheet.used_if(is_used, |sheet| sheet.under(key.section, |sheet| sheet.listed_as(key.listing, read)));
            is_fixed &= key.section != Section::Agent || value.text() == Some("fixed");
            if key.section == Section::Seats && !value.items().is_empty() {
                is_fixed = value.items().iter().any(|agent| agent.text() == Some("fixed"));
            }
            value
        };
        self.all.iter().enumerate().map(declare).collect()
    }
}

fn parameter_key(
    program: &Program,
    Parameter { key, name, meaning, origin, default, allowed, type_id }: &Parameter,
) -> Key {
    let item = program.types.layers(*type_id).last().unwrap_or(*type_id);
    let folded = |words: &mut dyn Iterator<Item = &str>| Kind::Choice(words.map(text::fold).collect());
    let kind = match (program.types.get(item), allowed, program.types.words(item)) {
        (Type::Word, Allowed::Among(words), _) => folded(&mut words.iter().flat_map(Datum::words)),
        (Type::Word, _, Some(words)) if words.known.len() > 1 => folded(&mut words.known.iter().map(String::as_str)),
        (Type::Word, ..) => Kind::Text,
        (Type::Truth, ..) => Kind::Switch,
        (Type::Chance, ..) => Kind::Rate,
        (Type::Fraction, Allowed::Between(least, most), _) => Kind::Fraction(*least..=*most),
        (Type::Fraction, ..) => Kind::Fraction(Kind::ANY_NUMBER),
        (Type::Dice, ..) => Kind::Roll,
        (Type::Number | Type::Unknown, Allowed::Between(least, most), _) => Kind::Whole(*least..=*most),
        (Type::Number | Type::Unknown, ..) => Kind::Whole(Kind::ANY_NUMBER),
        // An empty list that the rules fill with what no scenario can write.
        _ => Kind::Text,
    };
    let is_plain = program.types.layers(*type_id).count() <= 2
        && !matches!(program.types.get(item), Type::Record(_) | Type::Row(_));
    let kind =
        if matches!(default, Datum::List(_)) { kind.list(0..=if is_plain { MOST_ITEMS } else { 0 }) } else { kind };
    let default = kind.check(key, &Value::from(default)).unwrap_or_else(|_| Value::from(default));
    let section = [("party.", Section::Party), ("setup.", Section::Setup), ("policy.", Section::Choices)]
        .into_iter()
        .find(|(heading, _)| key.starts_with(heading));
    Key {
        name: key.clone(),
        meaning: meaning_or(meaning, &name.text),
        origin: origin_of(*origin),
        section: section.map_or(Section::Rules, |(_, section)| section),
        listing: if *origin == ast::Origin::House { Listing::HouseRule } else { Listing::Plain },
        kind,
        default,
    }
}

fn origin_of(origin: ast::Origin) -> Origin {
    match origin {
        ast::Origin::Printed => Origin::Printed,
        ast::Origin::Ruling => Origin::Ruling,
        ast::Origin::Assumed | ast::Origin::House => Origin::Assumed,
    }
}

fn meaning_or(meaning: &str, name: &str) -> String {
    if meaning.trim().is_empty() {
        text::title(name.replace('.', " "))
    } else {
        meaning.trim().trim_end_matches('.').to_owned()
    }
}

/// A column that the rules do not read may be left out of a row, and is plain text if it has a flaw.
fn table_key(table: &Table) -> Key {
    let mut rows = vec![Vec::new(); table.rows.len()];
    let mut fields = Vec::new();
    for (at, column) in table.columns.iter().enumerate() {
        let cells: Option<Vec<Datum>> = table.rows.iter().map(|row| table.value(row, at).ok()).collect();
        let kind = match column.holds {
            _ if cells.is_none() => Kind::Text,
            Holds::Numbers if table.is_a_weighting(at) => Kind::Whole(0..=i32::MAX.into()),
            Holds::Fractions if table.is_a_weighting(at) => Kind::Fraction(0..=i64::MAX),
            Holds::Fractions => Kind::Fraction(Kind::ANY_NUMBER),
            Holds::ListsOfFractions => Kind::Fraction(Kind::ANY_NUMBER).list(0..=MOST_ITEMS),

            Holds::Numbers => Kind::Whole(Kind::ANY_NUMBER),
            Holds::Dice => Kind::Roll,
            Holds::Chances => Kind::Rate,
            Holds::Truths => Kind::Switch,
            Holds::Words => Kind::Text,
            Holds::Lists => Kind::Text.list(0..=MOST_ITEMS),
            Holds::ListsOfNumbers => Kind::Whole(Kind::ANY_NUMBER).list(0..=MOST_ITEMS),
        };
        let cells = cells.unwrap_or_else(|| {
            table.rows.iter().map(|row| Datum::Word(text::shorten(&row.cells[at].text, 2000))).collect()
        });
        for (row, cell) in rows.iter_mut().zip(&cells) {
            row.push(Entry { key: column.name.clone(), place: None, value: Value::from(cell) });
        }
        fields.push(Field {
            name: column.name.clone(),
            kind,
            as_a_cell: (!table.is_for_drawing(at)).then_some(column.holds),
            required: column.is_read && !matches!(column.holds, Holds::Words | Holds::Lists),
        });
    }
    Key {
        name: key_of(&table.name.text),
        meaning: meaning_or(&table.title, &table.name.text),
        origin: origin_of(table.origin),
        section: Section::Rules,
        listing: Listing::Cells,
        kind: Kind::Record(fields).list(1..=MOST_ITEMS),
        default: rows.into_iter().map(Data::Table).collect(),
    }
}

/// A choice's options, as a scenario would write them. There are none if they are many, or not known before play.
fn known_options(program: &Program, options: Option<&Expr>, option: TypeId) -> Vec<String> {
    let written = |expr: &Expr| Some(Value::from(&expr.constant()?).bare());
    let listed = options.and_then(Expr::as_list).and_then(|items| items.iter().map(written).collect::<Option<_>>());
    let range = options.and_then(Expr::as_range).and_then(|(first, last)| Some(first.number()?..=last.number()?));
    let all: Vec<String> = match program.types.get(option) {
        Type::Truth => vec!["false".into(), "true".into()],
        Type::Word => {
            listed.or_else(|| Some(program.types.words(option)?.known.iter().cloned().collect())).unwrap_or_default()
        }
        Type::Row(table) => {
            let (table, names) = (&program.tables[table], program.tables[table].column(table::NAME));
            let names = table.rows.iter().filter_map(|row| Some(row.cells[names?].text.clone()));
            names.filter(|name| !name.is_empty()).collect()
        }
        Type::Number | Type::Fraction => {
            let numbers = range.into_iter().flatten().take(MOST_OPTIONS + 1).map(|number| number.to_string());
            listed.unwrap_or_else(|| numbers.collect())
        }
        Type::Unknown | Type::Nothing | Type::Chance | Type::Dice | Type::List(_) | Type::Deck(_) | Type::Record(_) => {
            Vec::new()
        }
    };
    if all.len() > MOST_OPTIONS { Vec::new() } else { all }
}
