//! Reads the mishap tables, which say what a failed drive leads to, and parses their effects from phrases such as
//! "driver suffers fatigue". The game's draft rulebook leaves these tables blank, so the defaults are assumed.

use std::sync::{Arc, LazyLock};

use super::FLOW_LIMIT;
use crate::error::Result;
use crate::games::dymaxion::rules::terms::{Curber, Mood};
use crate::params::{Field, Kind, Listing, RolledTable, Sheet, Value, Vocabulary, Word};

static EFFECTS: LazyLock<Arc<Vocabulary>> =
    LazyLock::new(|| Vocabulary::new("dymaxion", "effect", FORMS, |words| Effect::parse(words).is_some()));

/// An example of each form of effect, with its explanation for users.
const FORMS: &[(&str, &str)] = &[
    ("malfunction", "A repair attempt, or the party is delayed. An enduring vehicle ignores some"),
    ("weather", "All resist climate. A streamlined vehicle ignores some"),
    ("obstacle", "The party is delayed. A powerful vehicle ignores some, and breaks down on the rest"),
    ("crash", "All resist trauma"),
    ("delay", "The next day is a rest day"),
    (
        "all resist despair",
        "`all`, the `driver` or `one` explorer, drawn evenly, rolls to resist climate, despair, fatigue, radiation, \
             starvation or trauma",
    ),
    ("driver suffers fatigue", "The same with no roll to resist. For two steps, list it twice"),
    ("one heals starvation", "Heals a step of any curber, or of the `worst`. `one` is drawn from those who hold it"),
    ("all gain flow", "Gains 1 flow, or as in `driver gains 2 flow`"),
    ("driver loses flow", "Loses all flow, or as in `all lose 1 flow`"),
    ("get lost", "The next navigation fails with no roll"),
    ("find a site", "There is a site in this zone today, visited or not"),
];

pub struct Mishap {
    pub name: String,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Incident(Incident),
    Delay,
    Resist(Who, Curber),
    Suffer(Who, Curber),
    /// Heals one step of a curber. `None` means the explorer's worst curber.
    Heal(Who, Option<Curber>),
    /// Adds this much flow, or takes it away if negative.
    Flow(Who, i32),
    GetLost,
    FindSite,
}

/// The mishaps that a vehicle can be built to ignore.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incident {
    Malfunction,
    Weather,
    Obstacle,
}

/// The explorers whom an effect applies to. `One` is drawn at random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who {
    Driver,
    One,
    All,
}

impl Effect {
    fn parse(words: &[&str]) -> Option<Self> {
        let (who, verb, object) = match *words {
            ["malfunction"] => return Some(Self::Incident(Incident::Malfunction)),
            ["weather"] => return Some(Self::Incident(Incident::Weather)),
            ["obstacle"] => return Some(Self::Incident(Incident::Obstacle)),
            ["crash"] => return Some(Self::Resist(Who::All, Curber::Trauma)),
            ["delay" | "delayed"] => return Some(Self::Delay),
            ["get", "lost"] => return Some(Self::GetLost),
            ["find", "a", "site"] | ["find", "site"] => return Some(Self::FindSite),
            ["driver", verb, ref object @ ..] => (Who::Driver, verb, object),
            ["one", verb, ref object @ ..] => (Who::One, verb, object),
            ["all" | "everyone", verb, ref object @ ..] => (Who::All, verb, object),
            _ => return None,
        };
        let amount = |word: &str| word.parse().ok().filter(|amount: &i32| (1..=FLOW_LIMIT).contains(amount));
        Some(match (verb.strip_suffix('s').unwrap_or(verb), object) {
            ("resist", [curber]) => Self::Resist(who, Curber::named(curber)?),
            ("suffer", [curber]) => Self::Suffer(who, Curber::named(curber)?),
            ("heal", ["worst"]) => Self::Heal(who, None),
            ("heal", [curber]) => Self::Heal(who, Some(Curber::named(curber)?)),
            ("gain", ["flow"]) => Self::Flow(who, 1),
            ("gain", [number, "flow"]) => Self::Flow(who, amount(number)?),
            ("lose", ["flow"]) => Self::Flow(who, -FLOW_LIMIT),
            ("lose", [number, "flow"]) => Self::Flow(who, -amount(number)?),
            _ => return None,
        })
    }
}

/// Reads one mishap table for each mood.
pub fn read(sheet: &mut Sheet<'_>) -> Result<Vec<RolledTable<Mishap>>> {
    let row = |(roll, effect): (&str, &str)| {
        Value::table([
            ("roll", roll.into()),
            ("name", crate::text::title(effect).into()),
            ("effects", [effect].into_iter().collect()),
        ])
    };
    let assumed: Value = [("1-8", "malfunction"), ("9-14", "weather"), ("15-17", "obstacle"), ("18-20", "crash")]
        .map(row)
        .into_iter()
        .collect();
    let kind = Kind::rolled_table(
        20,
        [Field::optional("name", Kind::Text), Field::optional("effects", Kind::Phrase(EFFECTS.clone()).list(0..=8))],
    );

    let read = |mood: &Mood| {
        let (key, meaning) = (format!("rules.mishaps.{mood}"), format!("What a failed drive leads to when {mood}"));
        let table =
            sheet.listed_as(Listing::Table, |sheet| sheet.assumed(&key, &meaning).value(assumed.clone(), kind.clone()));

        RolledTable::read(&key, 20, &table, Mishap::read)
    };
    let tables: Vec<_> = Mood::all().iter().map(read).collect();
    tables.into_iter().collect()
}

impl Mishap {
    fn read(row: &Value) -> Self {
        let phrases: Vec<&str> =
            row.field("effects").map_or(&[][..], Value::items).iter().filter_map(Value::text).collect();
        let unnamed = || if phrases.is_empty() { "nothing".to_owned() } else { phrases.join(", ") };
        Self {
            name: row.field("name").map_or_else(unnamed, Value::bare),
            effects: phrases
                .iter()
                .filter_map(|phrase| Effect::parse(&phrase.split(' ').collect::<Vec<_>>()))
                .collect(),
        }
    }
}
