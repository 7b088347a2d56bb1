//! Generates a JSON Schema (draft 7) of scenario files, for completion and hints in editors. The schema describes the
//! usual spellings; the program itself accepts more.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use crate::model::Game;
use crate::params::{Data, Field, Kind, Listing, Param};
use crate::scenario::{FORMAT, Scenario};

/// The name of the schema file that `init` writes beside a scenario of a built-in game.
pub const FILE_NAME: &str = "tabletune.schema.json";

/// The schema for scenarios of any of `games`. A key that several games have accepts what any of them accepts.
pub fn of(games: &[&Arc<Game>]) -> Json {
    let modes: indexmap::IndexSet<_> = games.iter().flat_map(|game| &game.modes).map(|mode| &mode.name).collect();
    let built_ins: Vec<_> = games.iter().flat_map(|game| &game.built_ins).map(|built_in| &built_in.name).collect();
    let mut schema = table(json!({
        "format": { "description": "The scenario format", "type": "integer", "minimum": 1, "maximum": FORMAT },
        "extends": { "description": "A built-in, or a path from this file", "type": "string", "examples": built_ins },
        "game": { "description": "The game to play", "enum": games.iter().map(|game| &game.name).collect::<Vec<_>>() },
        "mode": { "description": "What one trial is", "enum": Vec::from_iter(modes) },
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    if games.iter().any(|game| game.written().is_some()) {
        schema["properties"]["game"] =
            json!({ "description": "The game file, by its path from this one", "type": "string" });
    }
    schema["title"] = "A tabletune scenario".into();
    for game in games {
        let mut own = table(json!({}));
        for param in Scenario::new(game, &game.modes[0]).catalog() {
            let place = param.key.split('.').fold(&mut own, |heading, part| {
                if heading.is_null() {
                    *heading = table(json!({}));
                }
                &mut heading["properties"][part]
            });
            *place = described(param);
        }
        merge(&mut schema, own);
    }
    schema
}

/// Widens `schema` to accept what `other` does. One game's key may be another's heading.
fn merge(schema: &mut Json, other: Json) {
    *schema = match (schema.take(), other["properties"].as_object()) {
        (Json::Null, _) => other,
        (known, _) if known == other => known,
        (mut known, Some(properties)) if known["properties"].is_object() => {
            properties.iter().for_each(|(name, inner)| merge(&mut known["properties"][name], inner.clone()));
            known
        }
        (known, _) => json!({ "anyOf": [known, other] }),
    };
}

/// The schema of a TOML table that allows only these properties.
fn table(properties: Json) -> Json {
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

/// The schema of one parameter, with its description and its default.
fn described(param: &Param) -> Json {
    let mut schema = of_kind(&param.kind);
    schema["description"] = param.meaning.as_str().into();
    if let Some(rules) = schema.as_object_mut().filter(|_| param.listing == Listing::Cells) {
        // A table's rows may be addressed by name, and not only by number.
        rules.shift_remove("propertyNames");
    }
    if param.default.data != Data::Unset {
        schema["description"] = format!("{} ({})", param.meaning, param.origin).into();
        schema["default"] = param.default.to_json();
    }
    schema
}

fn of_kind(kind: &Kind) -> Json {
    const PERCENT: &str = "%$";
    match kind {
        Kind::Switch => json!({ "type": "boolean" }),
        Kind::Whole(range) if *range != Kind::ANY_NUMBER => {
            json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
        }
        Kind::Percent(range) => {
            json!({ "type": ["integer", "string"], "minimum": range.start(), "maximum": range.end(), "pattern": PERCENT })
        }
        Kind::Formula(range, _) => {
            json!({ "type": ["integer", "string"], "minimum": range.start(), "maximum": range.end() })
        }
        Kind::Preference(options) => json!({ "type": ["number", "boolean", "string"], "examples": options }),
        Kind::Whole(_) => json!({ "type": "integer" }),
        Kind::Expression(_) => json!({ "type": ["integer", "boolean", "string"] }),
        Kind::Rate => json!({ "type": ["number", "string"], "minimum": 0, "maximum": 1, "pattern": PERCENT }),
        Kind::Fraction(range) if *range != Kind::ANY_NUMBER => {
            let [least, most] = [range.start(), range.end()].map(|end| crate::fraction::to_float(*end));
            json!({ "type": ["number", "string"], "minimum": least, "maximum": most })
        }
        Kind::Fraction(_) => json!({ "type": ["number", "string"] }),
        Kind::Number => json!({ "type": ["number", "string"], "pattern": PERCENT }),
        Kind::Choice(names) => json!({ "enum": names }),
        Kind::Signed(names) => {
            json!({ "enum": names.iter().flat_map(|name| [name.to_string(), format!("-{name}")]).collect::<Vec<_>>() })
        }
        Kind::Dice | Kind::Roll | Kind::Faces(_) => json!({ "type": ["integer", "string"] }),
        Kind::Text => json!({ "type": "string" }),
        Kind::Phrase(vocabulary) => {
            json!({ "type": "string", "examples": vocabulary.forms.iter().map(|(example, _)| example).collect::<Vec<_>>() })
        }
        // A list may also be written as a table keyed by item number, to change single items.
        Kind::List(kind, length) => json!({
            "type": ["array", "object"],
            "items": of_kind(kind),
            "minItems": length.start(),
            "maxItems": length.end(),
            "propertyNames": { "pattern": "^[0-9]+$" },
            "additionalProperties": true,
        }),
        Kind::Record(fields) => {
            let field = |field: &Field| (field.name.to_owned(), of_kind(&field.kind));
            table(fields.iter().map(field).collect::<Map<_, _>>().into())
        }
        // Some editors refuse unlisted keys unless `additionalProperties` allows them explicitly.
        Kind::Changes => json!({ "type": "object", "additionalProperties": true }),
    }
}
