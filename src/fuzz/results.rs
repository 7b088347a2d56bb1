//! Mutation fuzzing of `results.json`: a damaged file must be either rejected with an error or rendered without a
//! panic.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value as Json, json};

use super::runner;
use crate::error::Result;
use crate::experiment::{Question, WhichTrial};
use crate::language::source::Source;
use crate::output::{self, Folder};
use crate::results::Results;
use crate::scenario::Scenario;
use crate::tests::typed;
use crate::{render, report};

/// Small results from the different commands, as the corpus to mutate.
fn samples() -> Result<Vec<Results>> {
    let more =
        ["run.trials=40", "rules.pile_extra=9", "variant=[{set.policy.blue=3}]", "expect=[{metric='win',min=0.1}]"];
    let (scenario, moves) = (Scenario::with("bananas/challenge", &more), Scenario::with("dungeonauts/moves", &[]));
    let (blue, players, crawl) = ("policy.blue=1..3", "party.players=3,4", Scenario::with("dymaxion/crawl", &[]));
    let market = Scenario::with("library/market", &["policy.name=fixed", "run.trials=200"]);
    let sheet = Source { name: "s.csv".into(), text: format!("{},notes\n1,x\n0,y\n", moves.metrics()[0].name) };
    let across = || typed(&[players]);
    Ok(vec![
        crawl.run(3),
        Scenario::with("dungeonauts/season", &[]).run(9),
        crawl.ask(Question::Replay(WhichTrial::First))?,
        scenario.ask(Question::Compare { variant: Vec::new(), across: across() })?,
        scenario.ask(Question::Sweep { vary: typed(&[blue]) })?,
        scenario.ask(Question::Sweep { vary: typed(&[blue, players, "policy.gear=all"]) })?,
        scenario.ask(Question::Tune {
            vary: typed(&[blue]),
            target: typed(&["win=0.2..1"]),
            across: across(),
            each: false,
        })?,
        scenario.ask(Question::Tune {
            vary: typed(&[blue]),
            target: typed(&["win=0.2.."]),
            across: across(),
            each: true,
        })?,
        scenario.ask(Question::Check { across: across() })?,
        scenario.ask(Question::Report)?,
        market.ask(Question::Tiers { choice: None })?,
        market.ask(Question::Tournament { variant: typed(&["policy.bid=0", "policy.bid=3", "policy.name=novice"]) })?,
        market.ask(Question::Even {
            even: "win_by_faction".into(),
            vary: typed(&["rules.factions.*.coins=4..5"]),
            target: typed(&["tie=..0.5"]),
            within: None,
        })?,
        moves.ask(Question::Playtests(sheet))?,
        moves.ask(Question::Odds)?,
        moves.ask(Question::Solve { optimal: false })?,
    ])
}

/// Collects a JSON Pointer to every value in `json`. Pointers are grouped by `shape`, their path with indices replaced
/// by `N`, so that a rare field is picked as often as a common one.
fn collect_pointers(json: &Json, pointer: &str, shape: &str, found: &mut BTreeMap<String, Vec<String>>) {
    found.entry(shape.to_owned()).or_default().push(pointer.to_owned());
    for (index, item) in json.as_array().into_iter().flatten().enumerate() {
        collect_pointers(item, &format!("{pointer}/{index}"), &format!("{shape}/N"), found);
    }
    for (key, value) in json.as_object().into_iter().flatten() {
        let name = if shape.ends_with("metrics") || shape.starts_with("/scenario") { "N" } else { key };
        collect_pointers(value, &format!("{pointer}/{key}"), &format!("{shape}/{name}"), found);
    }
}

/// Replaces a JSON value with an awkward one, such as an extreme number or a truncated array. `how` picks which.
fn damage(json: &mut Json, how: Index) {
    let options = match &*json {
        Json::Bool(on) => vec![json!(!on)],
        Json::Null | Json::Number(_) => [0, 1, -1, 2, 40, 5000, 1 << 40, i64::MAX, i64::MIN]
            .map(Json::from)
            .into_iter()
            .chain([json!(1e39), json!(1e-300), json!(u64::MAX), Json::Null])
            .collect(),
        Json::String(_) => [
            "",
            "0",
            "-1",
            "1e300",
            "base",
            "win",
            "run",
            "report",
            "tune",
            "rules",
            "`\0\n é",
            &"9".repeat(36),
            &"W".repeat(900),
        ]
        .map(Json::from)
        .into(),
        Json::Array(items) => {
            let half = &items[..items.len() / 2];
            vec![json!([]), json!(half), json!([items, half].concat()), items.iter().rev().cloned().collect()]
        }
        Json::Object(entries) => {
            let rest = entries.clone().into_iter().skip(1).collect();
            vec![json!({}), Json::Null, rest]
        }
    };
    *json = how.get(&options).clone();
}

#[test]
fn damaged_results_are_drawn_or_refused() {
    let mapped = |results: Results| {
        let (json, mut found) = (serde_json::to_value(results).unwrap(), BTreeMap::new());
        collect_pointers(&json, "", "", &mut found);
        (json, found.into_values().collect::<Vec<_>>())
    };
    let samples: Vec<_> = samples().unwrap().into_iter().map(mapped).collect();
    let edits = vec(any::<[Index; 3]>(), 1..3);
    let fuzzed = runner(150).run(&(0..samples.len(), edits), |(sample, edits)| {
        let (mut json, shapes) = (samples[sample].0.clone(), &samples[sample].1);
        for [shape, place, how] in edits {
            json.pointer_mut(place.get::<String>(shape.get::<Vec<_>>(shapes)))
                .into_iter()
                .for_each(|part| damage(part, how));
        }
        match Results::parse("r.json", &json.to_string()) {
            Err(error) => assert!(error.message().starts_with("r.json is ")),
            Ok(results) => {
                let (page, out) = (report::of(&results), tempfile::tempdir().unwrap());
                let options = output::Options { plots: true, brief: true, ..Default::default() };
                output::write(&results, &page, &Folder::open(out.path()).unwrap(), options).unwrap();
                assert!(!render::terminal::render(&page, 80).is_empty());
            }
        }
        Ok(())
    });
    fuzzed.unwrap();
}
