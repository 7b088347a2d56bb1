//! Rerolls, further dice and minimums, and what other rollers' notation is taken for.

use crate::{Workspace, assert_says};

/// Each mean is worked out by hand.
const MEANS: [(&str, f64); 17] = [
    ("2d6ro1", 2.0 * (20.0 + 3.5) / 6.0),
    ("2d6ro<3", 25.0 / 3.0),
    ("d6ro>=5", (10.0 + 7.0) / 6.0),
    ("2d6rr1", 8.0),
    ("2d6rr<3", 9.0),
    ("hits(5d10x, 8)", 1.5 / 0.9),
    ("hits(5d10x>=8, 8)", 1.5 / 0.7),
    ("len(pool(2d3x))", 3.0),
    ("2d6x=5", 8.4),
    ("d2xkh2", 0.5 + 0.25 * 3.0 + 0.25 * 4.0),
    ("d3x=2kl1", 0.5 + 1.0 + 2.0 / 6.0),
    ("3d6!!", 12.6),
    ("d6rr1!", 5.0),
    ("2d4k1", 3.125),
    ("8d6min2", 8.0 * 22.0 / 6.0),
    ("8d6mi2", 8.0 * 22.0 / 6.0),
    ("1d00", 50.5),
];

#[test]
fn each_modifier_has_its_mean_in_dice_in_solve_and_in_both_back_ends() {
    let workspace = Workspace::new();
    for (dice, mean) in MEANS {
        let exact = workspace.json(&format!("dice \"{dice}\""))["distributions"][0]["mean"].as_f64().unwrap();
        workspace.write("t.game", format!("metric m = 0\nplay: m = {dice}\n"));
        assert!(
            (exact - mean).abs() < 1e-9 && (workspace.solved("t.game", "m") - mean).abs() < 1e-9,
            "{dice} is {exact}"
        );
        workspace.plays_as_solved("t.game", "m");
    }
}

#[test]
fn modifiers_work_in_parameters_cells_and_the_built_in_games() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "param blow = d6ro<3\ntable t:\n    harm\n    2d6rr1min3\nmetric m = 0\nplay: m = blow + t[1].harm\n",
    );
    assert!((workspace.solved("t.game", "m") - (25.0 / 6.0 + 8.4)).abs() < 1e-9);
    assert!((workspace.solved("t.game --set \"rules.blow=d6x>=5\"", "m") - (5.25 + 8.4)).abs() < 1e-9);
    workspace.plays_as_solved("t.game", "m");
    let win = |extra: &str| {
        workspace.json(&format!("run bananas/challenge --trials 50k --set \"rules.pile_extra={extra}\""))["cases"][0]["metrics"]["win"]["estimate"].as_f64().unwrap()
    };
    assert!((win("2d6rr<6") - win("12")).abs() < 0.015 && (win("2d6min6") - win("12")).abs() < 0.015);
}

#[test]
fn what_rollers_disagree_about_is_refused_with_each_spelling() {
    let workspace = Workspace::new();
    for (typed, says) in [
        ("2d6r1", &["`2d6ro1`", "`2d6rr1`"][..]),
        ("6d4kh3!", &["out of order", "`6d4!kh3`"]),
        ("2d6x10", &["`* 10`", "`x=10`"]),
        ("2d6=6", &["`== 6`", "count(f == 6"]),
        ("3d6 // fire", &["a comment starts with `#`"]),
        ("3d6 [fire]", &["start a comment with `#`"]),
        ("d6rr<7", &["thrown for ever"]),
        ("d6ro7", &["none of the faces"]),
    ] {
        workspace.refuses(&format!("dice \"{typed}\""), says);
    }
    assert_says(&workspace.ok("dice \"3d6 # fire\"").out, &["10.50"]);
}

#[test]
fn what_means_something_else_in_other_rollers_gets_their_spelling() {
    let workspace = Workspace::new();
    for (typed, theirs) in [
        ("6d10<=4", "`count(f <= 4 for f in pool(6d10))`"),
        ("6d10>=8", "`hits(6d10, 8)`"),
        ("2d6!>4", "`2d6x>4`"),
        ("2d6!=5", "`2d6x=5`"),
        ("4d20/4", "`4d20 / 4.0`"),
        ("2d6ro<2", "`<=2`"),
    ] {
        assert_says(&workspace.ok(&format!("dice \"{typed}\" --no-plots")).err, &["warning", theirs]);
    }
    for meant in ["6d10 <= 4", "2d6 >= 7", "d20>=15", "2d20kh1>=15", "floor(4d20 / 4)"] {
        assert!(!workspace.ok(&format!("dice \"{meant}\" --no-plots")).err.contains("warning"), "{meant}");
    }
    workspace.write("t.game", "metric f = d6!=3\nmetric g = d6!==6\nplay: pass\n");
    assert!((workspace.solved("t.game", "f") - 5.0 / 6.0).abs() < 1e-9 && workspace.solved("t.game", "g") == 0.0);
}

#[test]
fn a_name_that_looks_like_a_modifier_is_still_a_name() {
    let workspace = Workspace::new();
    workspace.write("t.game", "param d6x = 2\nmetric m = 0\ndef twice(d8k1):\n    return 2 * d8k1\nplay:\n    let d20r = 5\n    m = twice(d20r) + (d6x>=2)\n");
    assert_eq!(workspace.solved("t.game", "m"), 11.0);
}
