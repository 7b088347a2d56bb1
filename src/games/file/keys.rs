//! A game file's parameters, tables and choices as the keys of a scenario, and their values as its inputs.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::error::{Place, Result};
use crate::games::fired::MAX_TACTICS;
use crate::language::check::Tactic;
use crate::language::code::{self, Inputs};
use crate::language::data::{CERTAIN, Datum, percent};
use crate::language::link::key_of;
use crate::language::program::{Parameter, Program, REQUIREMENTS, SETUP};
use crate::language::table::{self, COPIES, Holds, ROLL, Table, WEIGHT};
use crate::language::tree::{self, Allowed, Node, Op};
use crate::language::types::{Type, TypeId};
use crate::model::Agent;
use crate::params::{Data, Entry, Field, Kind, Listing, Origin, Section, Sheet, Value};
use crate::text;

const MOST_ITEMS: usize = 1000;
/// The most options that a key lists.
const MOST_OPTIONS: usize = 12;

/// The value of `policy.opponent` when the opponent is the same agent.
const SAME: &str = "same";

struct Key {
    name: String,
    meaning: String,
    origin: Origin,
    section: Section,
    listing: Listing,
    kind: Kind,
    default: Value,
}

/// The parameters, then the tables, and then the policy.
pub struct Keys {
    all: Vec<Key>,
    /// By mode, the positions of those that it has a use for.
    used: Vec<BTreeSet<usize>>,
    /// The players' own choices, each with the options that are known before play.
    choices: IndexMap<String, Vec<String>>,
    /// Each word of the rules, by its folded spelling.
    words: HashMap<String, String>,
}

impl Keys {
    pub fn of(program: &Program) -> Result<Self> {
        let parameters = program.parameters.iter().map(|parameter| parameter_key(program, parameter));
        let all = parameters.chain(program.tables.iter().map(table_key)).collect();
        let words = program.lexicon.iter().map(|word| (text::fold(word), word.clone())).collect();
        let mut keys = Self { all, used: Vec::new(), choices: IndexMap::new(), words };
        keys.add_policy(program)?;
        for mode in &program.modes {
            let mut used: BTreeSet<_> = (0..keys.all.len())
                .filter(|&at| matches!(keys.all[at].section, Section::Agent | Section::Tactics))
                .collect();
            for (_, node) in program.reach([SETUP, REQUIREMENTS, mode.routine]) {
                let named =
                    |name: &str| keys.all.iter().rposition(|key| key.name == format!("policy.{}", name.to_lowercase()));
                match &node.op {
                    Op::Parameter(at) => used.extend([*at]),
                    Op::Table(at) => used.extend([program.parameters.len() + at]),
                    Op::Choose(choice) => used.extend(
                        named(&choice.name.text)
                            .into_iter()
                            .chain(node.parts[3].given().and_then(|_| named("opponent"))),
                    ),
                    _ => {}
                }
            }
            keys.used.push(used);
        }
        Ok(keys)
    }

    fn add_policy(&mut self, program: &Program) -> Result<()> {
        let (mut has_choices, mut has_an_opponent) = (false, false);
        for (instance, node) in program.reach(program.modes.iter().map(|mode| mode.routine).chain([SETUP])) {
            let (Op::Choose(choice), [options, _, _, opposed]) = (&node.op, &node.parts[..]) else { continue };
            (has_choices, has_an_opponent) = (true, has_an_opponent || opposed.given().is_some());
            let name = &choice.name.text;
            if self.choices.keys().any(|other| other != name && other.to_lowercase() == name.to_lowercase()) {
                return Err(choice
                    .name
                    .span
                    .says(format!("`{name}` differs from another choice only in its capitals"))
                    .placed(&program.sources));
            }
            if opposed.op != Op::Truth(true) {
                let known = self.choices.entry(name.clone()).or_default();
                let new: Vec<_> = known_options(program, options, instance.locals[choice.slot])
                    .into_iter()
                    .filter(|it| !known.contains(it))
                    .collect();
                known.extend(new);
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
        if has_choices {
            add(
                "name",
                "Who plays; the other policy keys are the fixed agent's",
                Section::Agent,
                Kind::choice(&["novice", "fixed"]),
                "fixed".into(),
            );
        }
        if has_an_opponent {
            add(
                "opponent",
                "Who makes the opposed choices",
                Section::Opponent,
                Kind::choice(&[SAME, "novice", "fixed"]),
                SAME.into(),
            );
        }
        for (name, options) in &self.choices {
            add(
                name,
                &format!("The choice of “{}”", name.replace('_', " ")),
                Section::Choices,
                Kind::Wish(options.clone()),
                Kind::NO_WISH.into(),
            );
        }
        if !self.choices.is_empty() {
            let names: Vec<_> = self.choices.keys().map(|name| name.to_lowercase()).collect();
            let fields = ["when"]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .map(|name| Field::optional(name, Kind::Wish(Vec::new())));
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
        let agent = |name: &str, manner: &str| Agent {
            name: name.to_owned(),
            manner: manner.to_owned(),
            follows_keys: name == "fixed",
        };
        let agents = [
            agent("novice", "picks any legal option"),
            agent("fixed", "takes each choice's default, or else its first option"),
        ];
        agents.into_iter().filter(|_| self.all.iter().any(|key| key.section == Section::Agent)).collect()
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
            value
        };
        self.all.iter().enumerate().map(declare).collect()
    }

    pub fn read(&self, program: &Program, values: &[Cow<'_, Value>]) -> Result<(Inputs, Vec<Tactic>)> {
        let (keyed, mut tactics) = (|| self.all.iter().zip(values), Vec::new());
        let parameters = program
            .parameters
            .iter()
            .zip(keyed())
            .map(|(parameter, (key, value))| self.parameter(parameter, key, value));
        let tables = keyed().skip(program.parameters.len()).take(program.tables.len()).enumerate();
        let policy = |name: &str| {
            keyed().find(|(key, _)| key.name == format!("policy.{}", name.to_lowercase())).map(|(_, value)| &**value)
        };
        let agent = |name: &str| match policy(name).and_then(Value::text) {
            Some("novice") => Some(code::Agent::Novice),
            Some("fixed") => Some(code::Agent::Fixed),
            _ => None,
        };
        let player = agent("name").unwrap_or(code::Agent::Fixed);

        for (choice, options) in &self.choices {
            let wish = policy(choice).filter(|wish| wish.text().is_none_or(|text| text::fold(text) != Kind::NO_WISH));
            tactics.extend(wish.map(|wish| Tactic {
                choice: choice.clone(),
                rule: None,
                when: None,
                wish: self.expression(wish, options),
            }));
        }
        for (rule, row) in policy("rule").map_or(&[][..], Value::items).iter().enumerate() {
            let (when, before) = (row.field("when").map(|when| self.expression(when, &["true".into()])), tactics.len());
            for (choice, options) in &self.choices {
                let wish = row.field(&choice.to_lowercase()).map(|wish| self.expression(wish, options));
                tactics.extend(wish.map(|wish| Tactic {
                    choice: choice.clone(),
                    rule: Some(rule),
                    when: when.clone(),
                    wish,
                }));
            }
            if tactics.len() == before {
                return Err(row
                    .error("this rule chooses nothing")
                    .help(format!("set one of {}", text::or_list(&Vec::from_iter(self.choices.keys())))));
            }
        }
        let inputs = Inputs {
            parameters: parameters.collect::<Result<_>>()?,
            tables: tables.map(|(at, (key, rows))| self.table(program, at, key, rows)).collect::<Result<_>>()?,
            player,
            opponent: agent("opponent").unwrap_or(player),
        };
        Ok((inputs, tactics))
    }

    /// An option needs no quotes.
    fn expression(&self, value: &Value, options: &[String]) -> Place {
        let (typed, name) = (value.bare().trim().to_owned(), value.place.as_ref().map_or("policy", Place::name));
        let (folded, is_a_truth) = (text::fold(&typed), options.iter().any(|option| option == "true"));
        let is_an_option = options.iter().any(|option| text::fold(option) == folded) || typed.contains([' ', '-']);
        match (self.words.get(&folded).filter(|_| is_an_option && typed.parse::<i64>().is_err()), folded.as_str()) {
            (_, "yes" | "on" | "true") if is_a_truth => Place::new(name, "true"),
            (_, "no" | "off" | "false") if is_a_truth => Place::new(name, "false"),
            (Some(word), _) => Place::new(name, format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))),
            (None, _) => {
                let within = value
                    .place
                    .as_ref()
                    .and_then(|place| place.text().find(&typed).map(|at| place.part(at..at + typed.len())));
                within.unwrap_or_else(|| Place::new(name, typed))
            }
        }
    }

    fn datum(&self, value: &Value, kind: &Kind) -> Datum {
        match (kind, &value.data) {
            (Kind::List(kind, _), _) => Datum::List(value.items().iter().map(|item| self.datum(item, kind)).collect()),
            (Kind::Roll, _) => Datum::Dice(table::dice(&value.bare()).unwrap_or_default()),
            (Kind::Rate, _) => Datum::Chance((value.number().unwrap_or(0.0) * CERTAIN as f64).round() as i64),
            (_, Data::Whole(number)) => Datum::Number(*number),
            (_, Data::Switch(truth)) => Datum::Truth(*truth),
            (_, Data::Text(word)) if word.is_empty() => Datum::Blank,
            (_, Data::Text(word)) => Datum::Word(
                self.words
                    .get(&text::fold(word))
                    .filter(|_| value.place.is_some() || matches!(kind, Kind::Choice(_)))
                    .unwrap_or(word)
                    .clone(),
            ),
            _ => Datum::Blank,
        }
    }

    fn parameter(&self, parameter: &Parameter, key: &Key, value: &Value) -> Result<Datum> {
        let datum = if *value == key.default { parameter.default.clone() } else { self.datum(value, &key.kind) };
        let wanted = match &parameter.allowed {
            allowed if datum.items().iter().all(|item| allowed.admits(item)) => return Ok(datum),
            Allowed::Between(least, most) => format!("a chance from {} to {}", percent(*least), percent(*most)),
            Allowed::Among(values) => text::or_list(&values.iter().map(|it| value_of(it).bare()).collect::<Vec<_>>()),
            Allowed::Any => return Ok(datum),
        };
        Err(value.error(format!("`{}` must be {wanted}, not {}", key.name, value.as_typed())))
    }

    fn table(&self, program: &Program, at: usize, key: &Key, rows: &Value) -> Result<Vec<Vec<Datum>>> {
        let Kind::List(row, _) = &key.kind else { return Ok(Vec::new()) };
        let Kind::Record(fields) = &**row else { return Ok(Vec::new()) };
        if *rows != key.default && program.is_rolled_on(at) {
            let cells: Vec<&Value> = rows.items().iter().map(|row| row.field(ROLL).unwrap_or(row)).collect();
            let results = |cell: &&Value| {
                let unreadable = || {
                    cell.error(format!("in `{}`, {} is no result of a roll", key.name, cell.as_typed()))
                        .help("write it like 5, \"1-8\" or \"17+\"")
                };
                table::results(&cell.bare()).ok_or_else(unreadable)
            };
            if let Some((row, cause)) = table::misfit(&cells.iter().map(results).collect::<Result<Vec<_>>>()?) {
                return Err(cells[row]
                    .error(format!("in `{}`, {cause}", key.name))
                    .at(&rows.place)
                    .help("each result needs exactly one row"));
            }
        }
        let cell = |row: &Value, field: &Field| match (row.field(&field.name), &field.kind) {
            (Some(cell), kind) => self.datum(cell, kind),
            (None, Kind::List(..)) => Datum::List(Vec::new()),
            (None, _) => Datum::Blank,
        };
        Ok(rows.items().iter().map(|row| fields.iter().map(|field| cell(row, field)).collect()).collect())
    }
}

fn value_of(datum: &Datum) -> Value {
    match datum {
        Datum::Number(number) => (*number).into(),
        Datum::Truth(truth) => (*truth).into(),
        Datum::Chance(chance) => (*chance as f64 / CERTAIN as f64).into(),
        Datum::Word(word) => word.as_str().into(),
        Datum::Dice(dice) => dice.to_string().into(),
        Datum::List(items) => items.iter().map(value_of).collect(),
        Datum::Blank => "".into(),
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
    let default = kind.check(key, &value_of(default)).unwrap_or_else(|_| value_of(default));
    let section = [("party.", Section::Party), ("setup.", Section::Setup)]
        .into_iter()
        .find(|(heading, _)| key.starts_with(heading));
    Key {
        name: key.clone(),
        meaning: meaning_or(meaning, &name.text),
        origin: match origin {
            tree::Origin::Printed => Origin::Printed,
            tree::Origin::Ruling => Origin::Ruling,
            tree::Origin::Assumed => Origin::Assumed,
        },
        section: section.map_or(Section::Rules, |(_, section)| section),
        listing: Listing::Plain,
        kind,
        default,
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
            Holds::Numbers if [WEIGHT, COPIES].contains(&column.name.as_str()) => Kind::Whole(0..=i32::MAX.into()),

            Holds::Numbers => Kind::Whole(Kind::ANY_NUMBER),
            Holds::Dice => Kind::Roll,
            Holds::Chances => Kind::Rate,
            Holds::Truths => Kind::Switch,
            Holds::Words => Kind::Text,
            Holds::Lists => Kind::Text.list(0..=MOST_ITEMS),
        };
        let cells = cells.unwrap_or_else(|| {
            table.rows.iter().map(|row| Datum::Word(text::shorten(&row.cells[at].text, 2000))).collect()
        });
        for (row, cell) in rows.iter_mut().zip(&cells) {
            row.push(Entry { key: column.name.clone(), place: None, value: value_of(cell) });
        }
        fields.push(Field {
            name: column.name.clone(),
            kind,
            required: column.is_read && !matches!(column.holds, Holds::Words | Holds::Lists),
        });
    }
    Key {
        name: key_of(&table.name.text),
        meaning: meaning_or(&table.title, &table.name.text),
        origin: Origin::Printed,
        section: Section::Rules,
        listing: Listing::Cells,
        kind: Kind::Record(fields).list(1..=MOST_ITEMS),
        default: rows.into_iter().map(Data::Table).collect(),
    }
}

/// As a scenario would write them. There are none if they are many, or not known before play.
fn known_options(program: &Program, options: &Node, option: TypeId) -> Vec<String> {
    let numbers = || options.parts.iter().map(Node::number).collect::<Option<Vec<_>>>();
    let all: Vec<String> = match (program.types.get(option), &options.op, numbers().as_deref()) {
        (Type::Truth, ..) => vec!["false".into(), "true".into()],
        (Type::Word, Op::List, _) if options.parts.iter().all(|it| matches!(it.op, Op::Word(_))) => {
            options.parts.iter().filter_map(Datum::of).map(|word| value_of(&word).bare()).collect()
        }
        (Type::Word, ..) => {
            program.types.words(option).into_iter().flat_map(|words| words.known.iter().cloned()).collect()
        }
        (Type::Row(table), ..) => {
            let (table, names) = (&program.tables[table], program.tables[table].column(table::NAME));
            table
                .rows
                .iter()
                .filter_map(|row| Some(row.cells[names?].text.clone()).filter(|name| !name.is_empty()))
                .collect()
        }
        (_, Op::Range, Some(&[first, last])) => {
            (first..=last).take(MOST_OPTIONS + 1).map(|number| number.to_string()).collect()
        }
        (_, Op::List, Some(numbers)) => numbers.iter().map(i64::to_string).collect(),
        _ => Vec::new(),
    };
    if all.len() > MOST_OPTIONS { Vec::new() } else { all }
}
