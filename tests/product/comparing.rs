//! Cases that are set side by side differ only in what the designer changed, and the output says what it rests on.

use serde_json::Value as Json;

use crate::{Workspace, assert_says};

const BRIBE: &str = "extends \"bananas\"
metric bribes = 0 \"Bribes paid\"
ratio bribe_rate = bribes / turns
def make_trouble(me, roll):
    if roll.trouble > 0 and me.stones >= 3:
        me.stones -= 3
        roll.trouble -= 1
        bribes += 1
    previous(me, roll)
";

fn is_identical(results: &Json) -> bool {
    results["comparisons"][0]["metrics"].as_object().unwrap().values().all(|it| it["identical"] == true)
}

#[test]
fn an_empty_house_rule_makes_no_difference_to_a_built_in_game() {
    let workspace = Workspace::new();
    workspace.write("same.game", "extends \"bananas\"").write("further.game", "extends \"same.game\"");
    workspace.ok("rules bananas --out copy.game");
    for pair in [
        "bananas/challenge same.game/challenge --set policy.name=expert --set run.effort=quick",
        "further.game/adventure bananas/adventure",
        "bananas/adventure copy.game/adventure",
    ] {
        let results = workspace.json(&format!("compare {pair} --trials 300"));
        assert!(is_identical(&results), "{pair}");
        assert_says(
            results["warnings"][0].as_str().unwrap(),
            &["builds on library/bananas", "is played in that edition too"],
        );
    }
    assert_says(
        &workspace.ok("compare bananas/challenge same.game/challenge --trials 9 --no-plots").out,
        &["the same dice"],
    );
}

#[test]
fn a_scenario_keeps_its_settings_in_the_library_edition_or_is_refused() {
    let workspace = Workspace::new();
    workspace
        .write("five.game", "extends \"bananas\"\nparam party.players = 5")
        .ok("init bananas/adventure --out all.toml");
    workspace.write("five.toml", "extends = 'all.toml'\nparty.players = 5\npolicy.name = 'fixed'");
    let results = workspace.json("compare five.toml five.game/adventure --trials 300");
    assert!(is_identical(&results));
    assert!(is_identical(&workspace.write("r.json", results.to_string()).json("compare r.json")));

    for setting in ["rules.pile_extra = '1d6'", "policy.banana = 'first'"] {
        workspace.write("odd.toml", format!("extends = 'bananas/adventure'\n{setting}"));
        workspace.refuses(
            "compare odd.toml five.game/adventure",
            &["library/bananas cannot play this setting", "odd.toml:2"],
        );
    }
}

#[test]
fn different_games_and_editions_are_not_said_to_play_the_same_dice() {
    let workspace = Workspace::new();
    let editions = workspace
        .ok("compare bananas/challenge library/bananas/challenge --set policy.name=novice --trials 9 --no-plots");
    assert_says(&editions.err, &["A built-in game's novice agent is not a game file's"]);
    let games = workspace.ok("compare library/skirmish library/bananas/challenge --trials 9 --no-plots");
    assert!(!editions.out.contains("same dice") && !games.out.contains("same dice"));
}

#[test]
fn a_metric_that_only_some_cases_have_is_shown_for_those() {
    let workspace = Workspace::new();
    workspace.write("bribe.game", BRIBE);
    let asked = "--metric bribes --metric bribe_rate --metric 'bribes > 2' --trials 300";
    let alone = workspace.json(&format!("run bribe.game/adventure {asked}"));
    let (with, without) = ("bribe.game/adventure", "library/bananas/adventure");
    for (pair, place) in [([without, with], 1), ([with, without], 0)] {
        let results = workspace.json(&format!("compare {} {asked} --out o", pair.join(" ")));
        for metric in ["bribes", "bribe_rate", "bribes > 2"] {
            assert_eq!(results["cases"][place]["metrics"][metric], alone["cases"][0]["metrics"][metric]);
            assert!(results["cases"][1 - place]["metrics"][metric]["estimate"].is_null());
            assert!(results["comparisons"][0]["metrics"][metric]["estimate"].is_null());
        }
        assert!(results["comparisons"][0]["metrics"]["win"]["estimate"].is_number());
        assert_eq!(workspace.read("o/percentiles.csv").matches(",bribes,").count(), 1);
        assert_says(&workspace.ok("render o --no-plots").out, &["do not count `bribes`, so it has no figure there"]);
    }
    workspace.refuses(&format!("compare {without} {with} --metric brbes"), &["did you mean `bribes`?"]);
}

#[test]
fn a_metric_that_only_some_cases_have_can_have_a_condition_a_precision_and_shards() {
    let workspace = Workspace::new();
    workspace.write("a.game", "metric x = 0\nplay: x = d6\n");
    workspace.write("b.game", "metric x = 0\nmetric y = 0\nplay:\n    x = d6\n    y = x + 10\n");
    let given = workspace.json("compare a.game b.game --metric y --metric x --given 'x == 6' --trials 200");
    let figures = |name: &str| [0, 1].map(|case| given["cases"][case]["metrics"][name]["estimate"].as_f64());
    assert_eq!([figures("y given x == 6"), figures("x given x == 6")], [[None, Some(16.0)], [Some(6.0); 2]]);
    assert_eq!(workspace.json("compare a.game b.game --metric y --precision 0.1")["cases"][1]["trials"], 10_000);

    for shard in [1, 2] {
        workspace
            .ok(&format!("compare a.game b.game --metric y --trials 200 --no-plots --shard {shard}/2 --out s{shard}"));
    }
    assert_eq!(
        workspace.json("render s1 s2")["cases"],
        workspace.json("compare a.game b.game --metric y --trials 200")["cases"]
    );

    workspace.write("c.game", "metric x = 0\nmetric y = false\nplay:\n    x = d6\n    y = x > 3\n");
    workspace.refuses("compare b.game c.game --metric y", &["`y` is not the same kind of metric in b.game and c.game"]);
}

#[test]
fn shards_are_not_joined_if_a_compared_file_changed_between_them() {
    let workspace = Workspace::new();
    workspace.write("a.game", "metric x = 0\nplay: x = d6\n");
    for (shard, die) in [(1, "d8"), (2, "d20")] {
        workspace.write("b.game", format!("metric x = 0\nplay: x = {die}\n"));
        workspace.ok(&format!("compare a.game b.game --trials 20 --no-plots --shard {shard}/2 --out s{shard}"));
    }
    workspace.refuses("render s1 s2", &["a scenario that it compares differs"]);
}

#[test]
fn a_large_table_is_stepped_in_the_columns_that_are_read_and_its_most_used_rows() {
    let columns = Vec::from_iter((1..=18).map(|column| format!("c{column}")));
    // The first three rows come up least.
    let row = |number: u32| format!("Card {number},{},5{}\n", if number > 3 { 50 } else { 1 }, ",1".repeat(18));
    let sum = Vec::from_iter(columns.iter().skip(1).map(|column| format!("card.{column}"))).join(" + ");
    let workspace = Workspace::new();
    workspace.write(
        "cards.csv",
        format!("name,weight,unread,{}\n{}", columns.join(","), String::from_iter((1..=25).map(row))),
    );
    workspace.write(
        "t.game",
        format!("table cards from \"cards.csv\"\nmetric x = 0\nplay:\n    let card = pick(cards)\n    x = {sum}\n"),
    );
    let results = workspace.json("sensitivity t.game --trials 20");
    let keys = Vec::from_iter(results["steps"].as_array().unwrap().iter().map(|step| step["key"].as_str().unwrap()));
    assert_eq!(keys.len(), 2 * 22 * 18);
    assert!(keys.contains(&"rules.cards.card_25.c18") && keys.contains(&"rules.cards.card_4.weight"));
    assert!(!keys.iter().any(|key| key.contains("card_3.") || key.ends_with(".unread") || key.ends_with(".c1")));
    let left_out = ["No step was taken in 3 of the 25 rows of `rules.cards`", "`card_1`", "`card_2`", "`card_3`"];
    assert_says(results["warnings"][0].as_str().unwrap(), &left_out);

    assert_says(&workspace.ok("report t.game --trials 200 --no-plots --out o").err, &left_out);
    assert_says(&workspace.read("o/sensitivity.csv"), &["rules.cards.card_25.c18"]);
}

#[test]
fn a_post_carries_its_warnings_even_where_its_table_is_cut() {
    let workspace = Workspace::new();
    let variants: String = (0..60).map(|n| format!("[[variant]]\nset.rules.limit_extra = {n}\n")).collect();
    workspace.write(
        "s.toml",
        format!("extends = 'bananas/challenge'\nrules.pile_extra = 'd66'\nsetup.places = 3\n{variants}"),
    );
    workspace.ok("compare s.toml --metric turns --given 'turns < 0' --trials 9 --no-plots --out o");
    workspace.ok("render o --brief --out post");
    let post = workspace.read("post/brief.md");
    assert!(post.chars().count() < 2000, "{post}");
    let warnings = ["66 sides", "met the condition of", "In s.toml, line 3: `setup.places` has no effect"];
    assert_says(&post, &[&["and more, in the full report"][..], &warnings].concat());
}

#[test]
fn a_post_shows_the_metric_that_was_asked_about_though_it_is_the_last_of_many() {
    let workspace = Workspace::new();
    workspace.ok("run dymaxion/crawl --metric 'curbers + days' --trials 20 --brief --out o");
    assert_says(
        &workspace.read("o/brief.md"),
        &["- curbers + days: estimate", "and more, in the full report", "are assumed"],
    );
}

#[test]
fn two_numbers_with_a_dash_are_refused_wherever_they_would_be_subtracted() {
    let (workspace, offers) = (Workspace::new(), ["`1-6` could be a range or a subtraction", "`1d6`", "`1 - 6`"]);
    workspace.write("s.toml", "extends = 'bananas/adventure'\nrules.pile_extra = '1-6'").refuses("run s.toml", &offers);
    for (command, flag) in [("run", "--set"), ("compare", "--variant"), ("sweep", "--vary")] {
        workspace.refuses(&format!("{command} bananas/adventure {flag} rules.pile_extra=1-6"), &offers);
    }
    workspace.refuses("run bananas/adventure --set rules.travel=2-5", &["`1d4+1`"]);
    workspace.refuses("run library/bananas --set policy.blue=1-3", &["takes one answer", "`1 - 3`"]);

    let swept = workspace.json("sweep bananas/adventure --vary 'rules.pile_extra=1 - 6,-5' --trials 50");
    assert_eq!(swept["cases"][0]["metrics"], swept["cases"][1]["metrics"]);
}

#[test]
fn saved_results_with_such_a_subtraction_still_open_and_play_it() {
    let workspace = Workspace::new();
    let first = workspace.json(
        "compare bananas/adventure --set 'rules.pile_extra=1 - 6' --variant 'rules.limit_extra=1 - 3' --trials 50",
    );
    workspace
        .write("old.json", first.to_string().replace("1 - 6", "1-6").replace("1 - 3", "1-3"))
        .ok("render old.json --no-plots");
    assert_eq!(workspace.json("compare old.json")["cases"], first["cases"]);
}

#[test]
fn an_expression_that_is_always_out_of_range_is_refused_as_its_number_is() {
    Workspace::new()
        .refuses("run bananas/adventure --set 'rules.pile_per_player=1 - 6'", &["from 0 to", "that comes to -5"]);
}

#[test]
fn a_range_of_answers_to_a_choice_is_the_same_as_their_list() {
    let workspace = Workspace::new();
    let [range, list] = ["1..5", "1,2,3,4,5"].map(|values| {
        workspace.json(&format!("sweep library/bananas/challenge --vary policy.blue={values} --trials 20"))
    });
    assert_eq!((range["cases"].as_array().unwrap().len(), &range["cases"]), (5, &list["cases"]));
    let tuned =
        workspace.json("tune library/bananas/challenge --vary policy.blue=1..5 --target win=0.1.. --trials 200");
    assert_eq!(tuned["cases"].as_array().unwrap().len(), 5);
}
