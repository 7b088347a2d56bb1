//! Figures by group, from `track` lines: their values, their intervals, and their use as metrics.

use std::collections::BTreeMap;

use crate::{Workspace, assert_says};

const FACTIONS: &str = r#"
table factions:
    name     | edge
    Courtier | 2
    Old Guard | 4
ending win
ending loss
play:
    let faction = pick(factions)
    let won = d6 <= faction.edge
    track wins = won by faction "Wins by faction"
    if won: end win
    end loss
"#;

/// One line of `breakdowns.csv`.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub estimate: f64,
    pub interval: Option<(f64, f64)>,
    pub count: f64,
}

/// The figures that a command writes, by case, breakdown, row and column.
pub fn breakdowns(workspace: &Workspace, command: &str) -> BTreeMap<[String; 4], Figure> {
    workspace.ok(&format!("{command} --no-plots --out out"));
    let line = |line: csv::StringRecord| {
        let number = |at: usize| line[at].parse::<f64>().ok();
        let figure = Figure { estimate: number(4)?, interval: number(5).zip(number(6)), count: number(7)? };
        Some(([0, 1, 2, 3].map(|at| line[at].to_owned()), figure))
    };
    csv::Reader::from_path(workspace.path("out/breakdowns.csv")).unwrap().records().flatten().filter_map(line).collect()
}

#[test]
fn each_kind_of_track_gives_its_exact_figure() {
    let rules = r#"
metric x = 0
play:
    x = 1
    for n in 1..4:
        let kind = if(n < 4, "low", "high")
        track mean = n by kind
        track rate = n == 1 by kind
        track share = 1 by kind
        track total += n by kind
        track grid = 1 by kind, n % 2
        track row = if(n == 2, "two", "other") by kind
        track capped = 1 by min(n, 2)
        track halves = n * 0.5 split kind
"#;
    let figures = breakdowns(Workspace::new().write("t.game", rules), "run t.game --trials 10");
    let expected = [
        (["mean", "low", "mean"], 2.0, 30.0),
        (["rate", "low", "rate"], 1.0 / 3.0, 30.0),
        (["share", "high", "share"], 0.25, 10.0),
        (["total", "low", "mean"], 6.0, 30.0),
        (["grid", "low", "1"], 0.5, 20.0),
        (["row", "low", "two"], 1.0 / 3.0, 10.0),
        (["capped", "2+", "share"], 0.75, 30.0),
        (["halves", "high", "mean"], 2.0, 10.0),
    ];
    for ([name, row, column], estimate, count) in expected {
        let figure = figures[&["base", name, row, column].map(str::to_owned)];
        assert!((figure.estimate - estimate).abs() < 1e-6 && figure.count == count, "{name}: {figure:?}");
    }
}

/// One roll decides the odds of all of a trial's events, and how many there are, so an interval that took them for
/// independent would be several times too narrow.
#[test]
fn intervals_cover_when_a_trial_holds_many_correlated_events() {
    let rules = r#"
metric x = 0
play:
    x = 1
    for group in 1..100:
        let mood = d6
        for event in 1..5 * mood:
            let hit = d6 <= mood
            let damage = mood + d4
            track hits = hit by group
            track damages = damage by group
            track totals += hit by group
"#;
    let workspace = Workspace::new();
    workspace.write("t.game", rules);
    let runs =
        Vec::from_iter((1..=10).map(|seed| breakdowns(&workspace, &format!("run t.game --trials 200 --seed {seed}"))));
    for (name, exact) in [("hits", 91.0 / 126.0), ("damages", 91.0 / 21.0 + 2.5), ("totals", 5.0 * 91.0 / 36.0)] {
        let intervals = runs.iter().flatten().filter(|(key, _)| key[1] == name).map(|(_, it)| it.interval.unwrap());
        let covers = Vec::from_iter(intervals.map(|(low, high)| (low..=high).contains(&exact)));
        let covered = covers.iter().filter(|it| **it).count();
        // Three standard errors of a binomial count are 21.
        assert!(covers.len() == 1000 && (929..=971).contains(&covered), "{name}: {covered} of {}", covers.len());
    }
}

#[test]
fn the_figures_are_the_same_on_any_threads_shards_and_back_end() {
    let workspace = Workspace::new();
    let run = "run library/dungeonauts --trials 3000 --no-plots";
    let written = |flags: &str| {
        workspace.ok(&format!("{run} {flags} --out out"));
        workspace.read("out/breakdowns.csv")
    };
    let one = written("--threads 1 --backend interpreted");
    assert!(one.contains("bands_by_roll") && one == written("--threads 3"));
    for shard in 1..=2 {
        workspace.ok(&format!("{run} --shard {shard}/2 --out shard{shard}"));
    }
    workspace.ok("render shard1/results.json shard2/results.json --no-plots --out merged");
    assert!(one == workspace.read("merged/breakdowns.csv"));
}

#[test]
fn a_group_goes_wherever_a_metric_does() {
    let workspace = Workspace::new();
    workspace.write("t.game", FACTIONS);
    assert_says(&workspace.ok("run t.game --trials 1000 --no-plots").out, &["wins.courtier", "wins.old_guard"]);
    assert_says(
        &workspace.ok("solve t.game --metric wins.courtier").err,
        &["`wins.courtier` is not worked out exactly"],
    );

    let compared = workspace.json("compare t.game --variant rules.factions.courtier.edge=5 --trials 20k");
    let changed = |name: &str| compared["comparisons"][0]["metrics"][name]["estimate"].as_f64().unwrap();
    assert!((changed("wins.courtier") - 0.5).abs() < 0.02 && changed("wins.old_guard") == 0.0);

    workspace.ok("tune t.game --vary rules.factions.courtier.edge=0..6 --target wins.courtier=0.45..0.55 --out tuned");
    assert_says(&workspace.read("tuned/tuned.toml"), &["edge = 3"]);

    for (least, code) in [(0.6, 0), (0.7, 1)] {
        workspace
            .write("e.toml", format!("extends = \"t.game\"\n[[expect]]\nmetric = \"wins.old_guard\"\nmin = {least}"));
        assert_eq!(workspace.run("check e.toml --no-plots").code, code);
    }
}

#[test]
fn a_misspelt_group_and_an_expression_over_one_are_refused() {
    let workspace = Workspace::new();
    workspace.write("t.game", FACTIONS);
    workspace.refuses("run t.game --metric wins.cortier", &["no figure `wins.cortier`", "wins.courtier or"]);
    workspace.refuses("run t.game --metric 'wins.courtier * 2'", &["an expression cannot use it"]);
}

#[test]
fn a_star_makes_a_variant_for_each_row_and_sets_them_all() {
    let workspace = Workspace::new();
    workspace.write("t.game", FACTIONS);
    let cases = workspace.json("compare t.game --variant 'rules.factions.*.edge=0' --trials 100")["cases"].take();
    let names = Vec::from_iter(cases.as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap()));
    assert_eq!(names, ["base", "rules.factions.courtier.edge=0", "rules.factions.old_guard.edge=0"]);
    assert_eq!(workspace.solved("t.game --set 'rules.factions.*.edge=6'", "win"), 1.0);
}

#[test]
fn a_scene_brings_the_dice_of_two_variants_back_into_step() {
    let rules = "param n = 1\nmetric x = 0\nplay:\n    for i in 1..n: x += 0 * d6\n    scene\n    x += 10d100";
    let workspace = Workspace::new();
    let is_identical = |rules: &str| {
        let compared = workspace.write("t.game", rules).json("compare t.game --variant rules.n=40 --trials 100");
        compared["comparisons"][0]["metrics"]["x"]["identical"] == true
    };
    assert!(is_identical(rules) && !is_identical(&rules.replace("scene", "pass")));
}

#[test]
fn lists_and_take_are_solved_as_they_are_played() {
    let rules = r#"
metric x = 0
play:
    maximise x
    let pile = deck(1..6)
    let hand = order(-card for card in shuffled(pile.draw(3)))
    scene
    choose keep from hand take 0..2 default hand[2..3]
    x = sum(card - 3 for card in keep)
"#;
    let workspace = Workspace::new();
    workspace.write("t.game", rules);
    for agent in ["fixed", "novice", "optimal"] {
        workspace.plays_as_solved(&format!("t.game --set policy.name={agent}"), "x");
    }
    // The two lowest of three cards from six average 1.75 and 3.5. At best, the cards over 3 are kept: each is drawn half
    // the time, and the 4 is left in the one hand of twenty that has all three.
    assert!((workspace.solved("t.game", "x") + 0.75).abs() < 1e-9);
    assert!((workspace.solved("t.game --optimal", "x") - 2.95).abs() < 1e-9);
}
