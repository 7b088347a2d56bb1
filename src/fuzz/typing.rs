//! Scenario files and flags, mistyped.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::runner;
use crate::error::{Place, Result};
use crate::experiment::{Pick, Target};
use crate::games::GAMES;
use crate::games::suite::modes;
use crate::output::template;
use crate::scenario::{Grid, Scenario, decode, parse_changes};

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", "=", ".", "..", ",", ";", ":", "#", "%", "-", "+", "*", "/", "_", "\\", "\"", "'",
    "\"\"\"", "[", "]", "[[", "]]", "{", "}", "(", ")", "0", "1", "7", "-1", "0.5", "1e308", "1e-400", "nan", "inf", "2M",
    "9223372036854775807", "-9223372036854775808", "2147483648", "0x10", "1979-05-27", "d", "d6", "1-20", "all", "true",
    "if(", "min(", "not ", " and ", "==", "<", "win", "pile", "day", "é", "İ", "“", "\u{202e}", "\u{feff}", "🍌",
    "{a=1}", "[1,2]", "roll", "weight", "when", "set", "[[variant]]\n", "[[expect]]\n", "[[policy.rule]]\n",
];

fn scraps() -> impl Strategy<Value = String> {
    vec(select(SCRAPS), 0..5).prop_map(|scraps| scraps.concat())
}

/// What is accepted must be playable, and what is refused must say why.
fn accepted_or_explained<T>(result: Result<T>) -> Option<T> {
    result.map_err(|error| assert!(error.to_string().starts_with("error: ") && !error.message().is_empty())).ok()
}

fn use_up(scenario: &Scenario) {
    assert!(scenario.idle_settings().iter().all(|warning| warning.to_string().contains("no effect")));
    accepted_or_explained(scenario.validate().and_then(|()| scenario.simulation()));
    let written = Scenario::from_text("written", &scenario.to_toml()).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(written.resolved(), scenario.resolved());
}

#[test]
fn a_mangled_scenario_is_read_or_refused() {
    let built_ins = GAMES.iter().flat_map(|game| game.built_ins).map(|(_, text)| (*text).to_owned());
    let without_comments = |text: String| {
        text.lines().filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n")).collect::<String>()
    };
    let starters = modes().map(|scenario| template::starter(&scenario, true));
    let files: Vec<String> = built_ins.chain(starters).map(without_comments).collect();
    let slips = vec((any::<Index>(), 0..6usize, scraps()), 1..3);
    let fuzzed = runner(600).run(&(0..files.len(), slips), |(file, slips)| {
        let mut bytes = files[file].clone().into_bytes();
        for (at, lost, typed) in slips {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + lost), typed.bytes());
        }
        let read = decode("s.toml", &bytes).and_then(|text| Scenario::from_text("s.toml", &text));
        accepted_or_explained(read).iter().for_each(use_up);
        Ok(())
    });
    fuzzed.unwrap();
}

#[test]
fn a_mistyped_flag_is_read_or_refused() {
    let scenarios: Vec<Scenario> = modes().collect();
    let deeper =
        select(&["", "", "", ".1", ".2.1", ".1.effects", ".1.when", ".1.set", ".0", ".", ".99999999999999999999"][..]);
    let fuzzed =
        runner(1500).run(&(0..scenarios.len(), any::<Index>(), deeper, scraps()), |(mode, key, deeper, value)| {
            let mut scenario = scenarios[mode].clone();
            let argument = format!("{}{deeper}={value}", key.get(scenario.catalog()).key);
            accepted_or_explained(Grid::parse(&scenario, "--vary", std::slice::from_ref(&argument)));
            accepted_or_explained(
                parse_changes("--variant", &argument).and_then(|changes| scenario.variant(None, &changes)),
            );
            accepted_or_explained(Target::parse(&scenario, &format!("{}={value}", key.get(&scenario.metrics()).name)));
            accepted_or_explained(Pick::matching(&scenario, &Place::new("--where", &value)));
            if accepted_or_explained(scenario.set_flag("--set", &argument)).is_some() {
                use_up(&scenario);
            }
            Ok(())
        });
    fuzzed.unwrap();
}
