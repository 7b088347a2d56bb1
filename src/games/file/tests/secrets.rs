//! A non-interference test on random programs: if two trials differ only in hidden values, an agent gets the same
//! observation in both.

use std::collections::HashMap;

use super::bound;
use crate::agents::testing::first_observations;
use crate::dice::{Dice, Seed};
use crate::engine::Control;

/// Ways to obtain a secret number `s`, each with the declarations that it needs outside `play`.
const SOURCES: [(&str, &str); 14] = [
    ("hidden let s = d6", ""),
    ("hidden let s = cards.draw()", ""),
    ("hidden let s = row.draw()", ""),
    ("hidden let s = 0\ns = cards.draw()", ""),
    ("hidden let s = board.pile.draw()", ""),
    ("hidden let s = piles[2].draw()", ""),
    ("let same = cards\nhidden let s = same.draw()", ""),
    ("hidden let s = top(cards)", "def top(from_):\n    return from_.draw()"),
    ("hidden let s = deal()", "def deal():\n    let card = cards.draw()\n    return card"),
    ("hidden let held = [cards.draw() for i in 1..2]\nhidden let s = held[1]", ""),
    (
        "hidden let held = []\nfill(held)\nhidden let s = held[1]",
        "def fill(hand):\n    let card = cards.draw()\n    hand.add(card)",
    ),
    ("put(board.pile.draw())\nhidden let s = sealed", "hidden let sealed = 0\ndef put(card):\n    sealed = card"),
    ("hidden let s = pick(cards)\ncards.remove(s)", ""),
    ("hidden let held = Box(cards.draw())\nhidden let s = held.v", ""),
];

/// Ways to pass the secret `S` on to the function `NEXT`. Each is the body of a function.
const CARRIERS: [&str; 11] = [
    "NEXT(S)",
    "NEXT(S + 1)",
    "hidden let box = Box(S)\nNEXT(box.v)",
    "hidden let list = [S]\nNEXT(list[1])",
    "for item in [S]: NEXT(item)",
    "hidden let boxes = [Box(S)]\nfor box in boxes: NEXT(box.v)",
    "for count_ in S..S: NEXT(count_)",
    "score += sum(NEXT(item) for item in [S])",
    "NEXT(same_as(S))",
    "score += S * d1 + NEXT(S)",
    "NEXT([10, 20, 30, 40, 50, 60, 70, 80, 90, 100][S] / 10)",
];

/// Ways to call the function `FIRST` with the secret, or with what is left in a list that it may have been drawn from.
const PEEKS: [&str; 4] =
    ["FIRST(s)", "FIRST(sum(cards) % 6 + 1)", "for left in cards: FIRST(left)", "FIRST(max(board.pile))"];

pub fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("    {line}\n")).collect()
}

/// A random game that passes a secret through a chain of functions to a choice. Its first global, `mine`, is the only
/// visible value that varies between trials.
fn game(number: u64) -> String {
    let mut dice = Seed::new(number).trial(0).scene(0);
    let (source, outside) = SOURCES[number as usize % SOURCES.len()];
    let mut text = format!(
        "let mine = 0\nmetric score = 0\nrecord Box:\n    v = 0\nrecord Board:\n    pile = deck(1..6)\nlet cards = deck(1..6)\n\
         let row = [1, 2, 3, 4, 5, 6]\nlet board = Board()\nlet piles = [deck(1..6), deck(1..6)]\n{outside}\n\
         def same_as(value):\n    return value\n\
         def step0(x):\n    choose guess from 1..6 default mine\n    score += (guess == x) + len(cards) + len(row) + len(board.pile) + len(piles)\n    return 0\n"
    );
    let steps = dice.pick(3);
    for step in 1..=steps {
        let carrier =
            CARRIERS[dice.pick(CARRIERS.len())].replace("NEXT", &format!("step{}", step - 1)).replace('S', "x");
        text += &format!("def step{step}(x):\n{}    return 0\n", indented(&carrier));
    }
    let peek = PEEKS[dice.pick(PEEKS.len())].replace("FIRST", &format!("step{steps}"));
    text + &format!("play:\n    maximise score\n    mine = d2\n{}{}    score += s\n", indented(source), indented(&peek))
}

/// Whether two trials with the same `mine` ever give the agent different observations.
pub fn leaks(text: &str) -> bool {
    let (mode, control) = (bound(text, "expert"), Control::default());
    let observations = mode.as_a_task(0, &control, |task| Ok(first_observations(task, 60))).unwrap();
    let mut by_sight = HashMap::new();
    observations.iter().any(|(mine, observed)| *by_sight.entry(mine).or_insert(observed) != observed)
}

#[test]
fn changing_a_secret_never_changes_an_observation() {
    let (mut tried, mut seen_when_open) = (0, 0);
    for text in super::numbers(70).map(game) {
        assert!(!leaks(&text), "{text}");
        (tried, seen_when_open) = (tried + 1, seen_when_open + u32::from(leaks(&text.replace("hidden ", ""))));
    }
    assert_eq!(seen_when_open, tried, "the same values are observed where nothing hides them");
}
