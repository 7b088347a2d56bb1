//! `strategy`, and the agents that learn a game file.

use crate::{Workspace, assert_says};

/// The default, holding at 20, takes 12.637 turns, and perfect play takes 12.545.
#[test]
fn the_guide_to_pig_keeps_most_of_the_gain_of_perfect_play_and_its_file_plays_the_same() {
    let workspace = Workspace::new();
    let ran = workspace.ok("strategy library/pig --trials 3000 --out o");
    assert_says(&ran.out, &["Choose “hold” when the pot is", "Otherwise choose “roll”", "perfect play"]);
    assert!(workspace.solved("library/pig --set policy.name=steady", "turns") < (12.637 + 12.545) / 2.0);
    assert_says(&workspace.read("o/strategy.toml"), &["[[policy.rule]] when = \"pot >= ", "action = \"hold\""]);
    assert!(workspace.path("o/plots/best_option_1.png").exists());
    let figures = |scenario: &str| {
        workspace.json(&format!("run {scenario} --trials 2000 --seed 5"))["cases"][0]["metrics"].clone()
    };
    assert_eq!(figures("o/strategy.toml"), figures("library/pig --set policy.name=steady"));
    workspace.ok("render o --out again");
    assert_eq!(workspace.read("again/strategy.toml"), workspace.read("o/strategy.toml"));
}

#[test]
fn the_expert_clearly_beats_the_defaults_of_a_game_that_is_too_large_to_solve() {
    let results = Workspace::new()
        .json("compare library/skirmish --variant policy.name=expert --set run.effort=quick --trials 100k");
    assert!(results["comparisons"][0]["metrics"]["win"]["ci_low"].as_f64().unwrap() > 0.02);
}

#[test]
fn what_is_learnt_is_the_same_on_any_threads_and_its_changes_are_shown_as_habits() {
    let workspace = Workspace::new();
    let game = "param bust = 2 in 1..6\nmetric pot = 0\nplay:\n    maximise pot\n    while pot < 40:\n        choose stop\n        \
                if stop: return\n        pot += 3\n        if d6 <= bust:\n            pot = 0\n            return\n";
    workspace.write("t.game", game);
    let on = |threads| {
        workspace.ok(&format!("compare t.game --set policy.name=expert --variant rules.bust=1 --trials 2000 --no-plots --threads {threads}")).out
    };
    let told = on(1);
    assert_eq!(told, on(3));
    assert_says(&told, &["other habits", "(habits held)", "has adapted to these rules"]);
}

#[test]
fn a_report_finds_choices_that_are_none_and_options_and_seats_that_are_uneven() {
    let workspace = Workspace::new();
    let game = "ending first\nending second\nplay:\n    maximise first\n    let wind = d2\n    \
                choose sail from [\"north\", \"south\", \"anchor\"]\n    choose flag from [\"red\", \"blue\"]\n    choose chase opposed\n    \
                say \"{flag}\"\n    let speed = (sail == [\"north\", \"south\"][wind]) * 4\n    \
                if d10 + speed - chase > 5: end first\n    end second\n";
    workspace.write("t.game", game);
    let ran = workspace.ok("report t.game --trials 4000 --no-plots");
    assert_says(
        &ran.out,
        &[
            "perfect play had no use for “anchor”",
            "every option was as good as another",
            "“yes” is best in all",
            "The players' seat has the advantage",
        ],
    );
}

#[test]
fn a_strategy_needs_a_game_file_with_a_choice() {
    let workspace = Workspace::new();
    workspace.refuses("strategy bananas/challenge", &["made from a game file", "policy.name=expert"]);
    workspace.refuses("strategy library/craps", &["has no choices"]);
}
