//! What a report's findings say, and whether its own figures bear them out.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::{Workspace, assert_says};

/// Each finding as Markdown has it.
fn findings_on(workspace: &Workspace, scenario: &str, trials: &str) -> Vec<String> {
    workspace.write("s.toml", scenario).ok(&format!("report s.toml --trials {trials} --no-plots --out o"));
    let page = workspace.read("o/report.md");
    let list = page.split("## Findings\n\n").nth(1).unwrap().split("\n\n").next().unwrap();
    list.lines().map(|line| line.split_once(". ").unwrap().1.replace('\\', "")).collect()
}

fn findings(scenario: &str) -> Vec<String> {
    findings_on(&Workspace::new(), scenario, "3k")
}

const KINDS: [&str; 7] = [
    "the same way",
    "Skill matters",
    "breaks the game",
    "choice for",
    "almost never meets",
    "lever is",
    "The result rests on",
];

#[test]
fn a_rigged_scenario_triggers_each_kind_of_finding() {
    // The first seat is so strong that the last ones never roll, and no roll can reach row 4 of the Trouble List.
    let found = findings(
        "game = 'bananas'\nparty.players = 6\nparty.seats.1.traits = [6]\nparty.seats.1.items = [6]\n\
         [rules]\npile_extra = -6\nlimit_extra = -21\nmax_trouble_per_roll = 3\n\
         [[variant]]\nname = 'No limit'\nset.rules.limit_extra = 100",
    );
    assert!((5..=12).contains(&found.len()), "{found:#?}");
    assert_says(&found.join(" "), &KINDS);
    assert_says(&found.join(" "), &["General 4", "“No limit”", "`rules.finish`"]);
}

#[test]
fn a_neutral_scenario_triggers_none_and_its_ceiling_is_not_taken_for_nothing_mattering() {
    // No die makes trouble, there is no list to read, and the clock gives all the time in the world.
    let found = findings(
        "game = 'bananas'\nparty.players = 2\n\
         [rules]\npile_extra = 60\nlimit_extra = 900\ntrouble_list = false\ntrouble_on = 0\nbanana_trouble_on = 0\n\
         [[variant]]\nset.rules.pile_extra = 61",
    );
    let found = found.join(" ");
    KINDS.iter().chain(&["No single step"]).for_each(|kind| assert!(!found.contains(kind), "`{kind}` is in: {found}"));
    assert_says(&found, &["almost impossible to lose", "near the ceiling", "little room to move"]);
}

#[test]
fn the_designers_variants_come_first_each_by_name_and_the_largest_ahead() {
    let variant = |name: &str, set: &str| format!("[[variant]]\nname = '{name}'\nset.rules.{set}\n");
    let variants = [
        variant("Idle", "max_rounds = 99"),
        variant("Big boss", "boss_extra = 8"),
        variant("Grim", "limit_extra = -9"),
    ];
    let found = findings(&format!("extends = 'bananas/adventure'\n{}", variants.concat()));
    assert_says(&found[0], &["“Grim” lowers the win rate for the fixed agent"]);
    assert_says(&found[1], &["“Big boss” lowers"]);
    assert_says(&found[2], &["“Idle”", "less than 3 points"]);
    assert!(found.iter().any(|it| it.contains("`win_first`") && it.contains("for the expert agent")), "{found:#?}");
}

#[test]
fn a_role_is_measured_by_its_removal_and_a_count_is_called_a_count() {
    let found = findings_on(
        &Workspace::new(),
        "extends = 'dymaxion/crawl'\npolicy.name = 'steady'\nrules.travel_difficulty = 15",
        "500",
    );
    assert_says(&found.join(" "), &["without mender", "On this model's assumptions"]);
    assert!(!found.join(" ").contains("left out"));
}

#[test]
fn a_ruinous_choice_is_a_finding() {
    let found =
        findings("extends = 'dungeonauts/year'\npolicy.name = 'steady'\nrules.expenses = 2\nrules.investment = 4");
    assert!(found.iter().any(|it| it.starts_with("There is a ruinous choice") && it.contains("counter")), "{found:#?}");
}

type Row = HashMap<String, String>;

fn rows(workspace: &Workspace, name: &str) -> Vec<Row> {
    let rows = csv::Reader::from_path(workspace.path(&format!("o/{name}")))
        .map(|file| file.into_deserialize().map(Result::unwrap));
    rows.into_iter().flatten().filter(|row: &Row| row.get("metric").is_none_or(|metric| metric == "win")).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

#[track_caller]
fn assert_shows(shown: &str, row: &Row, column: &str, finding: &str) {
    let (shown, figure) =
        (shown.trim_matches(['%', '<', '>']).parse::<f64>().unwrap(), row[column].parse::<f64>().unwrap());
    assert!((shown - 100.0 * figure.abs()).abs() < 0.051, "{column} is {figure} in {row:?}, against: {finding}");
}

/// Checks a finding against the CSV files, and returns its size in points if it has one.
fn bear_out(workspace: &Workspace, finding: &str) -> Option<f64> {
    let summary = rows(workspace, "summary.csv");
    let case = |name: &str| summary.iter().find(|row| row["case"] == name);
    let played_by = |agent: &str| case(&format!("policy.name={agent}")).unwrap_or(&summary[0]);
    if let Some(gap) = between(finding, "a gap of ", " points") {
        for (start, (_, rest)) in ["runs from ", " agent to "].map(|start| (start, finding.split_once(start).unwrap()))
        {
            let agent = between(rest, " with the ", " agent").unwrap();
            assert_shows(between(finding, start, " with").unwrap(), played_by(agent), "estimate", finding);
        }
        return gap.parse().ok().filter(|_| finding.contains("matters:"));
    }
    if let Some(names) = between(finding, "less than once in 100 ", ".").filter(|_| finding.contains("almost never")) {
        let counts = rows(workspace, "breakdowns.csv");
        for name in names.split('“').skip(1).map(|rest| rest.split('”').next().unwrap().to_lowercase()) {
            let is_named = |row: &&Row| {
                [row["row"].clone(), format!("{} {}", row["row"], row["column"])]
                    .iter()
                    .any(|it| it.replace('_', " ").to_lowercase() == name)
            };
            let mut named = counts.iter().filter(|row| row["case"] == "base").filter(is_named);
            assert!(named.any(|row| row["count"].parse::<u64>().unwrap() * 100 < 400), "{name} in: {finding}");
        }
    }

    let (moves, rest) =
        [" raises ", " lowers "].into_iter().find_map(|moves| Some((moves, finding.split_once(moves)?.1)))?;
    let (agent, size) = (between(rest, " for the ", " agent")?, between(rest, " by ", " points").unwrap());
    let after = rest.split_once(" to ").unwrap().1.split('%').next().unwrap();
    assert_shows(
        between(rest, ", from ", " to ").expect("all parts play the same trials"),
        played_by(agent),
        "estimate",
        finding,
    );
    let name = between(finding, "The variant “", "”").or_else(|| between(finding, "Playing ", moves));
    let row = if let Some(name) = name {
        let row =
            rows(workspace, "comparison.csv").into_iter().find(|row| row["case"].replace('_', " ") == name).unwrap();
        assert_shows(after, case(&row["case"]).unwrap(), "estimate", finding);
        row
    } else {
        let key = between(finding, "(`", "`)").unwrap();
        let going = between(finding, "Going from ", moves).map(|going| going.rsplit(' ').next().unwrap());
        let turning = between(finding, "Turning it ", " ").map(|it| if it == "on" { "true" } else { "false" });
        let value = going.or(turning).or_else(|| between(finding, "`). `", "` in place of")).unwrap();
        let is_it = |row: &Row| [&row["agent"], &row["key"], &row["value"]] == [agent, key, value];
        let row =
            rows(workspace, "sensitivity_by_agent.csv").into_iter().find(is_it).unwrap_or_else(|| panic!("{finding}"));
        assert_shows(after, &row, "estimate", finding);
        row
    };
    assert_shows(size, &row, "difference", finding);
    let sign = if moves == " raises " { 1.0 } else { -1.0 };
    assert!(
        ["ci_low", "ci_high"].iter().all(|end| sign * row[*end].parse::<f64>().unwrap() > 0.0),
        "{row:?}: {finding}"
    );
    size.parse().ok()
}

fn scenarios() -> impl Strategy<Value = String> {
    let game = |mode: &'static str, key: &'static str, values: std::ops::Range<i32>| {
        (values.clone(), values, prop_oneof![Just("fixed"), Just("steady"), Just("novice")]).prop_map(move |(value, other, agent)| {
            format!("extends = '{mode}'\npolicy.name = '{agent}'\n{key} = {value}\n[[variant]]\nname = 'Mine'\nset.{key} = {other}")
        })
    };
    prop_oneof![
        game("bananas/challenge", "rules.pile_extra", 0..24),
        game("bananas/adventure", "rules.limit_extra", -8..8),
        game("dymaxion/crawl", "rules.travel_difficulty", 9..20),
        game("dungeonauts/season", "rules.expenses", 0..6),
    ]
}

#[test]
fn every_claim_about_a_random_scenario_is_in_its_csv_files_over_the_floor_and_in_order_of_size() {
    let config = Config { cases: 10, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let claims = std::cell::Cell::new(0);
    let check = |scenario: String| {
        let workspace = Workspace::new();
        let found = findings_on(&workspace, &scenario, "400");
        assert!(found[0].contains("“Mine”"), "{found:#?}");
        let sizes: Vec<_> = found.iter().map(|finding| bear_out(&workspace, finding)).collect();
        assert!(sizes.iter().flatten().all(|size| *size >= 3.0), "{found:#?}");
        // Kinds of finding are weighted by how likely a designer is to act on them. Within a kind, size decides.
        for kind in ["It suits fine-tuning", "too coarse", "Each group picks", "a better choice", "a ruinous choice"] {
            let of_the_kind = found.iter().zip(&sizes).filter(|(finding, _)| finding.contains(kind));
            assert!(of_the_kind.filter_map(|(_, size)| *size).is_sorted_by(|a, b| a >= b), "{found:#?}");
        }
        claims.set(claims.get() + sizes.iter().flatten().count());
        Ok(())
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
        .run(&scenarios(), check)
        .unwrap();
    assert!(claims.get() > 30, "only {} claims were checked", claims.get());
}
