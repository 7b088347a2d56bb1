//! What the agents of a game file learn where that is hard, and what is said about it.

use crate::{Workspace, assert_says};

const QUICK_EXPERT: &str = "--set policy.name=expert --set run.effort=quick";

fn game(text: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("t.game", text);
    workspace
}

fn win(workspace: &Workspace, arguments: &str) -> f64 {
    workspace.json(&format!("run {arguments}"))["cases"][0]["metrics"]["win"]["estimate"].as_f64().unwrap()
}

/// A game of a few choices that cannot be solved, as it has a secret. No rule reads `unread`, and `idle` dice are rolled
/// for nothing.
const WAGERS: &str = "param unread = 1\nparam idle = 0\nparam target = 9\nmetric score = 0\nhidden let wind = d2\n\
    play:\n    maximise score\n    let noise = (idle)d6\n    for round in 1..4:\n        let card = d20\n        \
    choose stake from 0..2\n        score += stake * (card - target) * wind + 0 * noise\n";

#[test]
fn a_win_that_random_play_never_reaches_is_found() {
    let workspace = game(
        "ending win\nending loss\nplay:\n    maximise win\n    let total = 0\n    for turn in 1..30:\n        \
         let hand = [d100 for i in 1..5]\n        choose card from hand\n        total += card\n    \
         if total >= 2400: end win\n    end loss\n",
    );
    assert_eq!(win(&workspace, "t.game --set policy.name=novice --trials 10k"), 0.0);
    assert!(win(&workspace, &format!("t.game {QUICK_EXPERT} --trials 10k")) > 0.9);
}

#[test]
fn a_secret_choice_is_mixed_so_that_it_cannot_be_guessed() {
    let workspace = game(
        "ending win\nending loss\nplay:\n    maximise win\n    hidden let sealed = 0\n    if true:\n        \
         choose mine from 1..2\n        sealed = mine\n    choose theirs from 1..2 opposed\n    \
         if sealed == theirs: end win\n    end loss\n",
    );
    assert!((workspace.solved("t.game --set policy.name=expert", "win") - 0.5).abs() < 0.01);
    assert!(
        (workspace.solved("t.game --set policy.name=expert --set policy.opponent=fixed", "win") - 0.5).abs() < 0.06
    );
    workspace.plays_as_solved("t.game --set policy.name=expert", "win");
}

#[test]
fn an_uneven_bluff_is_mixed_so_that_no_guess_does_better_than_another() {
    // In equilibrium each spot is used in inverse proportion to its prize, and every guess is worth 6/11.
    let workspace = game(
        "metric gain = 0\ndef hide():\n    choose spot from 1..3 opposed default 2\n    return spot\nplay:\n    maximise gain\n    \
         hidden let s = hide()\n    choose guess from 1..3 default 3\n    if guess == s: gain = s\n",
    );
    for guess in 1..=3 {
        let gain = workspace.solved(&format!("t.game --set policy.guess={guess} --set policy.opponent=expert"), "gain");
        assert!((gain - 6.0 / 11.0).abs() < 0.03, "{guess} gains {gain}");
    }
}

#[test]
fn no_agent_gives_up_a_rare_jackpot_that_the_default_plays_for() {
    let workspace = game(
        "metric m = 0\nplay:\n    maximise m\n    hidden let z = d2\n    for i in 1..3:\n        choose ticket default true\n        \
         if ticket:\n            if chance(1, 200000): m += 1000000\n        else: m += 1\n    m += z\n",
    );
    for agent in ["steady", "expert"] {
        assert!(
            (workspace.solved(&format!("t.game --set policy.name={agent} --set run.effort=quick"), "m") - 16.5).abs()
                < 1e-6
        );
    }
}

#[test]
fn no_agent_stalls_a_game_that_it_can_end() {
    let workspace = game(
        "metric m = 0\nplay:\n    maximise m\n    while true:\n        choose go\n        if go: break\n    m = -5\n",
    );
    for agent in ["steady", "expert"] {
        assert_eq!(workspace.solved(&format!("t.game --set policy.name={agent}"), "m"), -5.0);
    }
}

#[test]
fn an_exploit_is_the_first_finding_and_the_chart_shows_the_experts_own_picks() {
    let workspace = game(
        "ending win\nending loss\nplay:\n    maximise win\n    hidden let guard = d6\n    let hp = 12\n    for round in 1..6:\n        \
         let shield = d3 == 1\n        choose dice from 1..30 default 2\n        let roll = (dice)d6\n        \
         guard += roll\n        hp -= if(shield, 1, dice)\n        if guard >= 46: end win\n        if hp <= 0: end loss\n    end loss\n",
    );
    let results = workspace.json("report t.game --set run.effort=quick --trials 4000 --out o");
    let exploit = &results["strategy"]["exploit"];
    assert!(exploit["goal"]["estimate"].as_f64().unwrap() > 0.95, "{exploit}");
    assert_eq!(exploit["rules"][0][0], "dice");
    let report = workspace.read("o/report.md");
    assert!(
        report.lines().find(|line| line.starts_with("1. ")).unwrap().contains("may be an exploit: for `dice`"),
        "{report}"
    );
    assert_says(&report, &["The expert learnt by playing"]);
    for rule in results["strategy"]["choices"][0]["rules"].as_array().unwrap().iter().rev().skip(1) {
        assert!(rule["worth"]["ci_low"].as_f64().unwrap() > 0.0, "{rule}");
    }
}

#[test]
fn an_option_that_the_expert_has_no_need_of_is_not_called_useless() {
    // The map is worth half a win to a player who takes the default door, and nothing to one who takes the right door.
    let workspace = game(
        "ending win\nending loss\nplay:\n    maximise win\n    hidden let luck = d100\n    choose map default false\n    \
         choose door from 1..3 default 1\n    choose hat default false\n    if hat and luck > 90: end loss\n    \
         if (door == 3 and not map) or (map and luck > 50): end win\n    end loss\n",
    );
    let ran = workspace.ok("strategy t.game --set run.effort=quick --trials 2000 --no-plots");
    assert_says(
        &ran.out,
        &["This tactic is worth 50", "to players who otherwise keep to the defaults: say yes if you can"],
    );
    assert_says(&ran.out, &["Forcing “yes”, always or in simple conditions, showed no gain either"]);
    assert!(!ran.out.contains("never"), "{}", ran.out);
}

#[test]
fn a_change_that_no_rule_reads_is_no_difference() {
    let workspace = game(WAGERS);
    let variants = Vec::from_iter((2..5).map(|value| format!("--variant rules.unread={value}"))).join(" ");
    workspace.write("t.game", format!("{WAGERS}    say \"{{unread}}\"\n"));
    let results =
        workspace.json(&format!("compare t.game {QUICK_EXPERT} {variants} --variant rules.target=14 --trials 4000"));
    let differences = Vec::from_iter((0..4).map(|it| &results["comparisons"][it]["metrics"]["score"]));
    assert!(differences[..3].iter().all(|it| it["identical"] == true), "{differences:?}");
    assert!(differences[3]["ci_high"].as_f64().unwrap() < 0.0);
    let cases = results["cases"].as_array().unwrap();
    assert!(cases[1..4].iter().all(|case| case["habits"] == cases[0]["habits"]));
}

#[test]
fn a_variable_that_varies_only_in_a_variant_does_not_upset_the_base_policy() {
    let workspace = game(
        "param idle = 0\nmetric score = 0\nhidden let wind = d2\nplay:\n    maximise score\n    let noise = (idle)d6\n    \
         for round in 1..5:\n        let card = d20\n        choose stake from 0..2 default 1\n        \
         score += stake * (card - 10 + d6 - d6) * wind + 0 * noise\n",
    );
    let results = workspace.json(&format!("compare t.game {QUICK_EXPERT} --variant rules.idle=9 --trials 4000"));
    // The best play stakes 2 on each card over 10, for 41.25 in all. The base's policy, if it is shown, does so too.
    for case in results["cases"].as_array().unwrap() {
        assert!((case["metrics"]["score"]["estimate"].as_f64().unwrap() - 41.25).abs() < 2.5, "{}", case["name"]);
    }
}

#[test]
fn a_variant_is_learnt_from_a_base_that_came_to_observe_more_than_it_can() {
    // Only a player who has learnt to dig, against the default, ever holds a relic. The variant has no relics.
    let workspace = game(
        "param relics = true\nmetric score = 0\nhidden let wind = d2\nlet bag = []\nplay:\n    maximise score\n    let depth = 0\n    \
         for round in 1..14:\n        choose dig default false\n        depth = if(dig, depth + 1, 0)\n        score += dig * d20 * wind\n        \
         if relics and depth >= 9: bag.add(d100)\n    score += sum(bag)\n",
    );
    let results = workspace.json(&format!("compare t.game {QUICK_EXPERT} --variant rules.relics=false --trials 2000"));
    let scores = [0, 1].map(|it| results["cases"][it]["metrics"]["score"]["estimate"].as_f64().unwrap());
    assert!((scores[0] - 523.5).abs() < 10.0 && (scores[1] - 220.5).abs() < 10.0, "{scores:?}");
}

#[test]
fn a_case_depends_on_its_base_and_on_no_other_case() {
    let workspace = game(WAGERS);
    let last = |values: &str| {
        let results =
            workspace.json(&format!("sweep t.game {QUICK_EXPERT} --vary rules.target={values} --trials 2000"));
        results["cases"].as_array().unwrap().last().unwrap()["metrics"].clone()
    };
    assert_eq!(last("12"), last("7,12"));
}

#[test]
fn a_hit_a_miss_and_a_damaged_entry_in_the_cache_give_the_same_results() {
    let workspace = game(WAGERS);
    let run = |flags: &str| {
        let mut command =
            workspace.command(&format!("run t.game {QUICK_EXPERT} --trials 2000 --no-plots --out o {flags}"));
        assert!(command.env("TABLETUNE_CACHE", workspace.path("cache")).output().unwrap().status.success());
        workspace.read("o/summary.csv")
    };
    let missed = run("");
    let [entry] = &workspace.list("cache")[..] else { panic!("{:?}", workspace.list("cache")) };
    let (entry, read) = (workspace.path("cache").join(entry), |path: &std::path::Path| std::fs::read(path).unwrap());
    let whole = read(&entry);
    assert_eq!(run("--threads 1"), missed);
    std::fs::write(&entry, &whole[..whole.len() / 2]).unwrap();
    assert_eq!((run(""), read(&entry) == whole), (missed, true));

    run("--set run.learning_seed=2");
    run("--set rules.target=8");
    assert_eq!(workspace.list("cache").len(), 3);
}

/// An expert that has learnt the easy goal adapts to a hard one too slowly, at `quick` effort, to catch up with one that
/// learns it from scratch.
const LIGHTHOUSE: &str = r#"
param goal = 45 in 10..100
table cards:
    name    | cost | beam | wall | income | repair | flare
    Mirror  | 4    | 1    | 0    | 0      | 0      | 0
    Lens    | 5    | 4    | 0    | 0      | 0      | 0
    Bell    | 7    | 2    | 0    | 0      | 0      | 0
    Wall    | 5    | 0    | 2    | 0      | 0      | 0
    Pots    | 3    | 0    | 0    | 2      | 0      | 0
    Tar     | 3    | 0    | 0    | 0      | 5      | 0
    Rockets | 4    | 0    | 0    | 0      | 0      | 2d6
    Mate    | 18   | 1    | 1    | 1      | 0      | 0
ending win
ending toppled
ending sacked
metric ships = 0
let coins = 3
let beam = 0
let wall = 0
let income = 0
let damage = 0
play:
    maximise win
    let stock = deck(cards)
    for night in 1..7:
        coins += 3 + income
        let boat = stock.draw(min(3, len(stock)))
        choose buy from boat + [none] where buy == none or buy.cost <= coins
        if buy != none:
            coins -= buy.cost
            beam += buy.beam
            wall += buy.wall
            income += buy.income
            damage = max(0, damage - buy.repair)
            ships += buy.flare
            boat.remove(buy)
        stock += boat
        damage += max(0, d6 - wall)
        if damage >= 18: end toppled
        ships += d6 + beam
    if ships >= goal: end win
    end sacked
"#;

#[test]
fn a_tuned_setting_meets_its_target_when_it_is_learnt_from_scratch() {
    let workspace = game(LIGHTHOUSE);
    let tune = "tune t.game --vary rules.goal=51,54,57,60 --target win=0.62..0.75 --trials 10k --no-plots --out o";
    workspace.ok(&format!("{tune} {QUICK_EXPERT}"));
    let tuned = win(&workspace, "o/tuned.toml --trials 10k");
    assert!((0.62..0.75).contains(&tuned), "{tuned}");
}
