//! `solve` and `odds` on game files.

use crate::{Workspace, assert_says};

#[track_caller]
fn assert_solves(workspace: &Workspace, arguments: &str, metric: &str, known: f64) {
    let found =
        workspace.json(&format!("solve {arguments}"))["cases"][0]["metrics"][metric]["estimate"].as_f64().unwrap();
    assert!((found - known).abs() < 1e-9 * known.abs().max(1.0), "{arguments}: {metric} is {found}, not {known}");
}

fn with(game: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("t.game", game);
    workspace
}

#[test]
fn the_known_answers_come_out() {
    let workspace = Workspace::new();
    for (arguments, metric, known) in [
        ("pig/solo", "turns", 12.636_769_490),
        ("pig/solo --optimal", "turns", 12.545_232_352),
        ("pig/solo --set policy.name=optimal", "turns", 12.545_232_352),
        ("pig/solo --set policy.name=expert", "turns", 12.545_232_352),
        ("pig/duel", "first_wins", 0.534_698_326),
        ("shut-the-box", "win", 0.069_582_930),
        ("shut-the-box --optimal", "win", 0.071_431_622),
        ("craps", "win", 244.0 / 495.0),
        ("opening-hand", "in_hand", 0.399_499_626),
    ] {
        assert_solves(&workspace, &format!("library/{arguments}"), metric, known);
    }
    let workspace = with(
        "metric critical = false\nmetric full = false\nmetric partial = false\nmetric stat = 0\nmetric best = 0\nplay:\n    \
         let faces = pool(4d6)\n    critical = faces[2] == 6\n    full = faces[1] == 6 and not critical\n    \
         partial = faces[1] in 4..5\n    stat = 4d6kh3\n    best = 10d10kh3\n",
    );
    let blades =
        [("critical", 171.0), ("full", 500.0), ("partial", 544.0)].map(|(metric, ways)| (metric, ways / 1296.0));
    for (metric, known) in blades.into_iter().chain([("stat", 12.244_598_765), ("best", 25.962_091_710)]) {
        assert_solves(&workspace, "t.game", metric, known);
    }
}

#[test]
#[ignore = "takes minutes: cargo test --release -- --ignored"]
fn the_large_known_answers_come_out() {
    assert_solves(&Workspace::new(), "library/pig/duel --optimal", "first_wins", 0.530_592_725);
    assert_solves(&Workspace::new(), "library/challenge", "win", 0.346_091_065);
}

#[test]
fn the_challenge_as_a_file_has_the_built_in_solvers_answer() {
    let workspace = Workspace::new();
    let built_in = workspace
        .json("solve bananas/challenge --set party.players=2 --set rules.pile_extra=6 --set policy.banana=never");
    let win = built_in["cases"][0]["metrics"]["win"]["estimate"].as_f64().unwrap();
    assert_solves(
        &workspace,
        "library/challenge --set party.players=2 --set rules.pile_size=14 --set rules.limit=8",
        "win",
        win,
    );
}

#[test]
fn cycles_are_solved_however_long_they_last() {
    let ruin = with(
        "ending rich\nending broke\nmetric bets = 0\nplay:\n    let purse = 300\n    while purse in 1..999:\n        \
         bets += 1\n        purse += 2 * d2 - 3\n    if purse > 0: end rich\n    end broke\n",
    );
    assert_solves(&ruin, "t.game", "rich", 0.3);
    assert_solves(&ruin, "t.game", "bets", 300.0 * 700.0);
    assert_says(&ruin.ok("solve t.game --no-plots").err, &["Only the mean is given for `bets`"]);
    let rare = with("metric tries = 1\nplay:\n    while not chance(1, 1000000000): tries += d3 - 1\n");
    assert_solves(&rare, "t.game", "tries", 1e9);
}

#[test]
fn what_is_never_read_again_is_left_out_of_a_position() {
    let workspace = with(
        "metric gold = 0\nplay:\n    let round = 0\n    while d6 > 1:\n        round += 1\n        gold += d100\n        \
         say \"Round {round}\"\n        track so_far = gold by round\n",
    );
    assert_solves(&workspace, "t.game", "gold", 5.0 * 50.5);
}

#[test]
fn a_finite_metric_has_its_odds_and_an_exploding_one_says_that_it_is_cut() {
    let workspace = with(
        "metric total = 0\nmetric wild = 0\nratio share = wild / total\nplay:\n    total += d6\n    \
         while d4 == 1: pass\n    total += d6\n    wild = d6!\n",
    );
    let ran = workspace.ok("solve t.game --no-plots --out o");
    assert_says(&ran.err, &["less than 10^-12"]);
    assert_says(&ran.out, &["total 7.000000", "wild 4.200000", "share 0.600000"]);
    let odds = workspace.read("o/probabilities.csv");
    let seven = odds.lines().find_map(|line| line.strip_prefix("total,7,")).unwrap();
    let figures: Vec<f64> = seven.split(',').map(|figure| figure.parse().unwrap()).collect();
    assert!(odds.starts_with("metric,value,probability,at_least\n"));
    assert!((figures[0] - 6.0 / 36.0).abs() < 1e-9 && (figures[1] - 21.0 / 36.0).abs() < 1e-9, "{seven}");
}

#[test]
fn perfect_play_takes_the_first_of_equal_options_unless_that_would_stall() {
    let workspace = with(
        "ending win\nending loss\nmetric lefts = 0\nplay:\n    maximise win\n    while true:\n        \
         choose way from [\"wait\", \"left\", \"right\"]\n        lefts += way == \"left\"\n        \
         if way == \"wait\": continue\n        if d4 == 1: end win\n        end loss\n",
    );
    assert_solves(&workspace, "t.game --optimal", "win", 0.25);
    assert_solves(&workspace, "t.game --optimal", "lefts", 1.0);
}

#[test]
fn an_opponent_plays_against_the_goal_and_perfect_play_makes_the_most_of_a_weak_one() {
    let workspace = with(
        "metric gain = 0\nplay:\n    maximise gain\n    choose bold\n    choose block opposed\n    \
         gain = if(bold, if(block, -4, 10), 1)\n",
    );
    assert_solves(&workspace, "t.game --optimal --set policy.opponent=novice", "gain", 1.0);
    assert_solves(&workspace, "t.game --set policy.name=optimal --set policy.opponent=novice", "gain", 3.0);
    assert_solves(&workspace, "t.game --set policy.name=novice --set policy.opponent=optimal", "gain", -1.5);
    assert_solves(&workspace, "t.game --set policy.name=expert --set policy.opponent=fixed", "gain", 1.0);
}

#[test]
fn what_cannot_be_solved_is_refused_by_its_cause() {
    let stuck = with("metric x = 0\nplay:\n    x = d6\n    while x == 6 and d2 > 0: pass\n");
    stuck.refuses("solve t.game", &["may never end", "t.game:4"]);
    let greedy = with(
        "metric x = 0\nplay:\n    maximise x\n    while true:\n        choose more\n        if not more: break\n        x += 1\n",
    );
    greedy.refuses("solve t.game --optimal", &["may never end", "go on gaining"]);
    let flawed = with("metric x = 0\nplay:\n    x = 100 / (d1000 - 7)\n");
    flawed.refuses("solve t.game", &["divides by zero", "t.game:3"]);
    let aimless = with("metric x = 0\nplay:\n    choose n from 1..3\n    x = n\n");
    for command in ["solve t.game --optimal", "run t.game --set policy.name=steady", "strategy t.game"] {
        aimless.refuses(command, &["must know what the players want", "maximise"]);
    }
    Workspace::new().refuses("solve library/skirmish", &["too large to solve", "`party`", "`foes`", "tabletune run"]);
}

#[test]
fn odds_lists_each_roll_in_each_form_that_comes_up() {
    let workspace = Workspace::new();
    let ran = workspace.ok("odds library/skirmish --no-plots --out o");
    assert_says(
        &ran.out,
        &[
            "hero_damage as 1d8+2 6.50",
            "foe.kind.damage as 2d6+2 9.00",
            "chance(ambush) as 25% 25.00%",
            "Goblin 50.00%",
        ],
    );
    let odds = workspace.read("o/odds.csv");
    let twenty = odds.lines().find_map(|line| line.strip_prefix("rolls,line 66: d20,20,")).unwrap();
    assert!((twenty.parse::<f64>().unwrap() - 0.05).abs() < 1e-15);
}
