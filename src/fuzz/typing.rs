//! Mutation fuzzing of scenario files and command-line flags: mistyped input must be either accepted, or rejected with
//! an error that points at the mistake.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::runner;
use crate::encoding::decode_written;
use crate::error::Result;
use crate::experiment::{Plan, Question, Request, WhichTrial};
use crate::help::template;
use crate::native::REGISTRY;
use crate::scenario::{Grid, Scenario, parse_changes};
use crate::tests::suite::modes;
use crate::tests::typed;

/// The fragments that are spliced into the input.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", "=", ".", "..", ",", ";", ":", "#", "%", "-", "+", "*", "/", "_", "\\", "\"", "'",
    "\"\"\"", "[", "]", "[[", "]]", "{", "}", "(", ")", "0", "1", "7", "-1", "0.5", "1e308", "1e-400", "nan", "inf", "2M",
    "9223372036854775807", "-9223372036854775808", "2147483648", "0x10", "1979-05-27", "d", "d6", "1-20", "all", "true",
    "if(", "min(", "not ", " and ", "==", "<", "win", "pile", "day", "é", "İ", "“", "\u{202e}", "\u{feff}", "🍌",
    "{a=1}", "[1,2]", "roll", "weight", "when", "set", "[[variant]]\n", "[[expect]]\n", "[[policy.rule]]\n",
];

fn fragments() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..5).prop_map(|fragments| fragments.concat())
}

/// Returns the value if the input was accepted. Otherwise asserts that the error locates the mistake, either by quoting
/// part of `typed` exactly or by naming the file.
fn accepted_or_explained<T>(result: Result<T>, typed: &str) -> Option<T> {
    let error = match result {
        Ok(accepted) => return Some(accepted),
        Err(error) => error,
    };
    match error.source_text() {
        Some(shown) => assert!(typed.contains(shown), "{typed:?} is shown as {shown:?}: {error}"),
        None => {
            let is_placed = ["s.toml", "cases, and the limit"].iter().any(|place| error.message().contains(place));
            assert!(is_placed, "{typed:?} is refused without a place: {error}");
        }
    }
    None
}

/// Exercises an accepted scenario: checks its warnings, validates and binds it, and round-trips it through TOML.
fn exercise(scenario: &Scenario, typed: &str) {
    assert!(scenario.ineffective_settings().iter().all(|warning| warning.to_string().contains("no effect")));
    accepted_or_explained(scenario.validate().and_then(|()| scenario.bind()), typed);
    let written =
        Scenario::from_text(&REGISTRY, "written", &scenario.to_toml()).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(written.resolved(), scenario.resolved());
}

#[test]
fn a_mangled_scenario_is_read_or_refused() {
    let built_ins = REGISTRY.games.iter().flat_map(|game| &game.built_ins).map(|built_in| built_in.text.clone());
    let without_comments = |text: String| {
        text.lines().filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n")).collect::<String>()
    };
    let starters = modes().map(|scenario| template::starter(&scenario, true));
    let files: Vec<String> = built_ins.chain(starters).map(without_comments).collect();
    let mutations = vec((any::<Index>(), 0..6usize, fragments()), 1..3);
    let fuzzed = runner(600).run(&(0..files.len(), mutations), |(file, mutations)| {
        let mut bytes = files[file].clone().into_bytes();
        for (at, lost, typed) in mutations {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + lost), typed.bytes());
        }
        let text = decode_written("s.toml", &bytes);
        let typed = text.clone().unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
        let read = text.and_then(|text| Scenario::from_text(&REGISTRY, "s.toml", &text));
        accepted_or_explained(read, &typed).iter().for_each(|scenario| exercise(scenario, &typed));
        Ok(())
    });
    fuzzed.unwrap();
}

#[test]
fn a_mistyped_flag_is_read_or_refused() {
    let scenarios: Vec<Scenario> = modes().filter(|scenario| scenario.agent().is_some()).collect();
    let deeper =
        select(&["", "", "", ".1", ".2.1", ".1.effects", ".1.when", ".1.set", ".0", ".", ".99999999999999999999"][..]);
    let fuzzed =
        runner(1500).run(&(0..scenarios.len(), any::<Index>(), deeper, fragments()), |(mode, key, deeper, value)| {
            let mut scenario = scenarios[mode].clone();
            let argument = format!("{}{deeper}={value}", key.get(scenario.catalog()).key);
            accepted_or_explained(Grid::parse(&scenario, "--vary", std::slice::from_ref(&argument)), &argument);
            let changes = parse_changes("--variant", &argument);
            accepted_or_explained(changes.and_then(|changes| scenario.variant(None, &changes)), &argument);

            let plan = |question| Plan::of(&Request::new(question, scenario.clone()));
            let target = format!("{}={value}", key.get(scenario.metrics()).name);
            let tune = Question::Tune {
                vary: typed(&["policy.name=fixed"]),
                target: typed(&[&target]),
                across: Vec::new(),
                each: false,
            };
            accepted_or_explained(plan(tune), &target);
            accepted_or_explained(plan(Question::Replay(WhichTrial::Where(value.clone()))), &value);
            if accepted_or_explained(scenario.set_flag("--set", &argument), &argument).is_some() {
                exercise(&scenario, &argument);
            }
            Ok(())
        });
    fuzzed.unwrap();
}
