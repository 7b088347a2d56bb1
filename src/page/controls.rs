//! Describes a form control (slider, switch, list, text box or grid) for each parameter, as JSON for `controls.js`.

use serde_json::{Value as Json, json};

use crate::params::{Data, Kind, Listing, Param, Section, Value};
use crate::scenario::Scenario;

/// The controls for the parameters that affect the scenario `now`, or whose values differ from those in `base`.
pub fn of(now: &Scenario, base: &Scenario) -> Vec<Json> {
    let control = |param: &Param| {
        let value = now.value_of(param);
        let was = if param.is_seat() { &base.value_at(&param.key) } else { base.value_of(param) };
        // A per-seat parameter that is still at its default inherits the party's value, so it is not a change.
        let was = if param.is_seat() && *value == param.default { value } else { was };
        (param.used || value != was).then(|| {
            json!({
                "key": param.key,
                "meaning": param.meaning,
                "origin": param.origin.to_string(),
                "group": group(param),
                "isIdle": !param.used,
                "isChanged": value != was,
                "value": value.bare(),
                "base": was.bare(),
                "input": input(&param.kind, was),
                "grid": grid(&param.kind, value),
            })
        })
    };
    let mut params = now.params();
    params.sort_by_key(|param| !param.section.selects_agents());
    params.iter().filter_map(control).collect()
}

/// The heading that a parameter's control is listed under.
fn group(param: &Param) -> &'static str {
    match (param.section, param.listing) {
        (Section::Agent | Section::Opponent | Section::Seats, _) => "Who plays",
        (_, Listing::Seat(_)) => "Seat by seat",
        (_, Listing::Table | Listing::Cells) => "Tables",
        (_, Listing::HouseRule) => "House rules",
        (Section::Party | Section::Setup, _) => "Party and setup",
        (Section::Choices | Section::Tactics, _) => "Choices and tactics",
        (Section::Rules | Section::Scenario, _) => "Rules",
    }
}

/// Chooses the widget for a kind of parameter. A slider covers only the values near `base`, as the whole range can be
/// thousands wide. The text box beside the slider takes any value.
fn input(kind: &Kind, base: &Value) -> Json {
    const REACH: i64 = 12;
    let (hint, near) = (kind.to_string(), base.whole().unwrap_or(0));
    let reach = near.saturating_abs().max(REACH);
    match (kind, kind.range()) {
        (_, Some(range)) => {
            let is_short = range.end().abs_diff(*range.start()) <= 2 * REACH as u64;
            let low = if is_short { *range.start() } else { near.saturating_sub(reach).max(*range.start()) };
            let high = if is_short { *range.end() } else { near.saturating_add(reach).min(*range.end()) };
            // A number with no declared range is assumed to be a count, so its slider starts at 0.
            let low = if *range == Kind::ANY_NUMBER && near >= 0 { 0 } else { low };
            json!({ "form": "slider", "low": low, "high": high, "step": 1, "hint": hint })
        }
        (Kind::Fraction(range), _) => {
            let value = base.number().unwrap_or(0.0);
            let near = (if value < 0.0 { 2.0 * value } else { 0.0 }, (2.0 * value).max(1.0));
            let [least, most] = [range.start(), range.end()].map(|end| crate::fraction::to_float(*end));
            let (low, high) = if *range.end() == i64::MAX { near } else { (least, most) };
            // The largest power of ten that gives over ten notches, with both the value and the low end on a notch.
            let steps = (0..=9).map(|decimals| 10f64.powi(-decimals));
            let is_on_a_notch = |step: f64, it: f64| (it / step - (it / step).round()).abs() < 1e-6;
            let step = steps
                .into_iter()
                .find(|&step| 10.0 * step < high - low && is_on_a_notch(step, value) && is_on_a_notch(step, low));
            json!({ "form": "slider", "low": low, "high": high, "step": step.unwrap_or(1e-9), "hint": hint })
        }
        (Kind::Rate, _) => json!({ "form": "slider", "low": 0, "high": 1, "step": 0.01, "hint": hint }),
        (Kind::Switch, _) => json!({ "form": "switch", "options": ["false", "true"] }),
        (Kind::Choice(names), _) => json!({ "form": "choice", "options": names }),
        _ => json!({ "form": "text", "options": suggestions(kind), "hint": hint }),
    }
}

/// The values that a text box offers for autocompletion.
fn suggestions(kind: &Kind) -> Vec<String> {
    match kind {
        Kind::Choice(names) | Kind::Signed(names) => names.clone(),
        Kind::Preference(options) => {
            [Kind::NO_PREFERENCE.to_owned()].into_iter().chain(options.iter().cloned()).collect()
        }
        Kind::Switch => vec!["true".into(), "false".into()],
        Kind::Dice | Kind::Roll => ["1d4", "1d6", "1d8", "2d6"].map(str::to_owned).into(),
        Kind::Phrase(vocabulary) => vocabulary.forms.iter().map(|(example, _)| example.clone()).collect(),
        Kind::Whole(_)
        | Kind::Percent(_)
        | Kind::Formula(..)
        | Kind::Expression(_)
        | Kind::Rate
        | Kind::Fraction(_)
        | Kind::Number
        | Kind::Faces(_)
        | Kind::Text
        | Kind::List(..)
        | Kind::Record(_)
        | Kind::Changes => Vec::new(),
    }
}

/// Describes the table editor for a list or a record: a row for each item, and a column for each field. Each cell is
/// given twice: as the designer would type it, and in TOML. Returns `None` for any other kind.
fn grid(kind: &Kind, value: &Value) -> Option<Json> {
    let (item, rows, keys, length) = if let Kind::List(item, length) = kind {
        (&**item, value.items(), value.row_keys(), length.clone())
    } else if matches!(kind, Kind::Record(_)) {
        (kind, std::slice::from_ref(value), vec![String::new()], 1..=1)
    } else {
        return None;
    };
    let columns: Vec<(&str, &Kind)> = if let Kind::Record(fields) = item {
        fields.iter().map(|field| (field.name.as_str(), &field.kind)).collect()
    } else {
        vec![("", item)]
    };
    let cells = |row: &Value| {
        let cell = |name: &str| if name.is_empty() { Some(row) } else { row.field(name) };
        Vec::from_iter(
            columns.iter().map(|(name, _)| cell(name).map_or_else(Default::default, |it| [it.bare(), it.to_string()])),
        )
    };
    Some(json!({
        "columns": Vec::from_iter(columns.iter().map(|(name, kind)| json!({ "name": name, "options": suggestions(kind) }))),
        "rows": Vec::from_iter(keys.iter().zip(rows).map(|(key, row)| json!({ "key": key, "cells": cells(row) }))),
        "fresh": (rows.len() < *length.end()).then(|| cells(&new_item(item, rows))),
        "mayShrink": rows.len() > *length.start(),
    }))
}

/// The item that the Add button appends to a list: an unused suggestion, or else a copy of the last item, or else a
/// minimal value of the kind.
fn new_item(kind: &Kind, items: &[Value]) -> Value {
    let unused = suggestions(kind).into_iter().map(Value::from).find(|option| !items.contains(option));
    unused.or_else(|| items.last().cloned()).unwrap_or_else(|| {
        if matches!(kind, Kind::Record(_)) {
            Data::Table(Vec::new()).into()
        } else if matches!(kind, Kind::List(..)) {
            Data::List(Vec::new()).into()
        } else {
            kind.range().map_or(1, |range| 1.clamp(*range.start(), *range.end())).into()
        }
    })
}
