//! What agents, defaults and tactics see is what a player at the table sees.

use crate::{Workspace, assert_says};

fn game(functions: &str, play: &str) -> Workspace {
    let workspace = Workspace::new();
    let play = play.replace('\n', "\n    ");
    workspace.write(
        "t.game",
        format!("ending win\nending loss\n{functions}\nplay:\n    maximise win\n    {play}\n    end loss\n"),
    );
    workspace
}

const FACE_DOWN: &str = "let cards = deck(1..6)\nhidden let s = cards.draw()\nlet mine = cards.draw()\nchoose higher DEFAULT\nif higher == (s > mine): end win";
const ASK: &str = "record B:\n    v = 0\ndef ask(b):\n    choose g from 1..4 DEFAULT\n    return g == b.v";

#[test]
fn the_expert_cannot_work_out_a_face_down_card_from_the_deck() {
    let workspace = game("", &FACE_DOWN.replace("DEFAULT", ""));
    assert!((workspace.solved("t.game --set policy.name=expert", "win") - 0.8).abs() < 1e-9);
    workspace.refuses("solve t.game --optimal", &["hidden variables"]);
    workspace.refuses(
        "run t.game --set \"policy.higher=21 - sum(cards) > 2 * mine\"",
        &["may not look into a list that a hidden variable is drawn from"],
    );
    game("", &FACE_DOWN.replace("DEFAULT", "default 6 in cards"))
        .refuses("check t.game", &["`default` may not look into"]);
    game("", &FACE_DOWN.replace("DEFAULT", "default mine < len(cards)")).ok("check t.game");
}

#[test]
fn a_secret_stays_hidden_when_it_is_passed_to_a_function() {
    let play = "hidden let s = B(d4)\nif ask(s): end win";
    let workspace = game(&ASK.replace("DEFAULT", ""), play);
    assert!((workspace.solved("t.game --set policy.name=expert", "win") - 0.25).abs() < 1e-9);
    workspace.refuses("run t.game --set policy.g=b.v", &["no choice of `g` has `b` in sight"]);
    game(&ASK.replace("DEFAULT", "default b.v"), play).refuses("check t.game", &["may not read a hidden variable"]);
}

#[test]
fn a_function_sees_an_argument_wherever_that_is_open() {
    let workspace = game(
        &ASK.replace("DEFAULT", ""),
        "hidden let s = B(d4)\nlet shown = B(d4)\nif ask(s) + ask(shown) == 2: end win",
    );
    assert!((workspace.solved("t.game --set policy.g=b.v", "win") - 0.25).abs() < 1e-9);
    let revealed =
        game(&ASK.replace("DEFAULT", "default b.v"), "hidden let s = B(d4)\nlet shown = s\nif ask(shown): end win");
    assert_eq!(revealed.solved("t.game", "win"), 1.0);
}

#[test]
fn check_says_which_lines_reveal_a_secret() {
    let reveals = |play: &str| {
        let play =
            format!("let shown = [0]\nhidden let s = d4\n{play}\nchoose g from 1..4\nif g == s + len(shown): end win");
        let said =
            game("def twice(n):\n    let v = n\n    return 2 * v", &play).ok("check t.game --trials 9 --no-plots").out;
        Vec::from_iter(
            said.lines().filter(|line| line.contains("reveals a secret")).map(|line| line[5..7].trim().to_owned()),
        )
    };
    assert_eq!(reveals("shown.add(s)"), ["10"]);
    assert_eq!(reveals("shown[1] += s"), ["10"]);
    assert_eq!(reveals("s = twice(s)"), ["4"]);
    assert_eq!(reveals("if s == 1: shown[1] = 1\nshown[1] += 2"), ["10"]);
    assert!(reveals("s += twice(1) + s").is_empty());
}

#[test]
fn a_secret_choice_cannot_be_guessed_and_one_that_is_left_in_sight_gets_a_warning() {
    let guessing = |hiding: &str| {
        let hide = if hiding.contains("hide()") {
            "def hide():\n    choose spot from 1..3 opposed\n    return spot"
        } else {
            ""
        };
        game(hide, &format!("{hiding}\nchoose g from 1..3\nif g == s: end win"))
    };
    let said = |hiding: &str| guessing(hiding).ok("check t.game --trials 9 --no-plots").err;
    assert_says(
        &said("choose spot from 1..3 opposed\nhidden let s = spot"),
        &["`spot` is stored as a secret, but is itself"],
    );
    assert!(!said("choose spot from 1..3 opposed\nhidden let s = d(spot)").contains("warning"));
    assert!(!said("hidden let s = hide()").contains("warning"));
    let found = guessing("hidden let s = hide()").solved("t.game --set policy.name=expert", "win");
    assert!((found - 1.0 / 3.0).abs() < 0.01, "{found}");
}

#[test]
fn options_that_depend_on_a_secret_get_a_warning() {
    for (clauses, word) in [("from 1..4 where g != s % 4 + 1", "`where`"), ("from 1..s", "`from`")] {
        let workspace = game("", &format!("hidden let s = d4\nchoose g {clauses}\nif g == s: end win"));
        assert_says(
            &workspace.ok("check t.game").err,
            &[&format!("{word} reads a secret here"), "tell the players something"],
        );
    }
}

#[test]
fn a_roll_that_is_made_before_a_choice_is_in_everybodys_sight() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "metric landed = 0\nlet tokens = 1\ndef boost():\n    choose spend where tokens > 0 or not spend\n    if spend: tokens -= 1\n    \
         return if(spend, 5, 0)\nplay:\n    maximise landed\n    for attack in 1..4:\n        if d20 + boost() >= 15: landed += 1\n",
    );
    assert_says(
        &workspace.ok("check t.game").err,
        &["`d20` is rolled before a choice", "put the choice on an earlier line"],
    );
    // The token is spent on the first roll from 10 to 14, if there is one.
    let best = 4.0 * 0.3 + 1.0 - 0.75f64.powi(4);
    for flags in ["--optimal", "--set policy.name=steady", "--set \"policy.spend=rolled in 10..14\""] {
        assert!((workspace.solved(&format!("t.game {flags}"), "landed") - best).abs() < 1e-9, "{flags}");
    }
}
