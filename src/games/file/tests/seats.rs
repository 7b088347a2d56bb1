//! A non-interference test on random programs with seats: if two trials differ only in one seat's secret, or in what it
//! has just done in a `together` block, another seat gets the same observation in both.

use super::secrets::{indented, leaks};
use crate::dice::{Dice, Seed};

/// Ways for the seat `me` to come by a secret number, each with an expression that then reads it.
const SOURCES: [(&str, &str); 14] = [
    ("me.card = d6", "me.card"),
    ("me.card = cards.draw()", "me.card"),
    ("let drawn = cards.draw()\nme.card = drawn", "drawn"),
    ("let rolled_ = d6\nlet same = rolled_\nme.card = same", "rolled_"),
    ("me.hand.add(cards.draw())", "sum(me.hand)"),
    ("let two = cards.draw(2)\nme.hand += two", "two[1]"),
    ("give(me, cards.draw())", "max(me.hand)"),
    ("let given = cards.draw()\ngive(me, given)", "given"),
    ("let picked = pick(cards)\ncards.remove(picked)\nme.card = picked", "picked"),
    ("me.box.v = d6", "me.box.v"),
    ("me.box = Box(cards.draw())", "me.box.v"),
    ("private choose plan by me from 1..6", "plan"),
    ("private choose plan by me from 1..6\nme.card = plan", "me.card"),
    ("private choose plan by me from [1, 2, 3] take 1", "plan[1]"),
];

/// Ways to work something out from the secret `S`, before the function `NEXT` is called with it and with the seats.
const CARRIERS: [&str; 12] = [
    "NEXT(me, you, S)",
    "let twice = 2 * S\nNEXT(me, you, twice)",
    "let is_high = false\nif S > 1: is_high = true\nNEXT(me, you, 1 + is_high)",
    "let steps = 0\nwhile steps < S: steps += 1\nNEXT(me, you, steps)",
    "let steps = 0\nfor n in 1..20:\n    if n > S: break\n    steps += 1\nNEXT(me, you, steps)",
    "let list = []\nlist.add(S)\nNEXT(me, you, list[1])",
    "let box = Box(S)\nNEXT(me, you, box.v)",
    "for item in [S]: NEXT(me, you, item)",
    "NEXT(me, you, same_as(S))",
    "NEXT(me, you, sign_of(S))",
    "let kept = S\nlet other = me\nother = you\nNEXT(me, other, kept)",
    "total += sum(NEXT(me, you, item) for item in [S])",
];

/// What the first seat does in a `together` block, before the second is asked to guess there.
const MOVES: [&str; 7] = [
    "me.coins += move",
    "me.shown.add(move)",
    "me.token.v = move",
    "total += move",
    "spend(me, move)",
    "let mine_too = me.shown\nmine_too.add(move)",
    "me.card = move",
];

fn game(seats: usize, functions: &str, play: &str) -> String {
    format!(
        "let mine = 0\nmetric total = 0\nrecord Box:\n    v = 0\nrecord Token:\n    v = 0\n\
         record Player:\n    private card = 0\n    private hand = deck([])\n    private box = Box()\n    \
         coins = 0\n    shown = [0]\n    token = Token()\n    metric score = 0\n\
         seats all = [Player() for n in 1..{seats}]\nlet cards = deck(1..6)\nlet on_the_table = all[1].shown\n\
         def same_as(value):\n    return value\ndef sign_of(value):\n    if value > 1: return 2\n    return 1\n\
         def give(who, card):\n    who.hand.add(card)\ndef spend(who, amount):\n    who.coins -= amount\n\
         def ask(who, x):\n    choose guess by who from 1..6 default mine\n    who.score += guess == x\n\
         {functions}play:\n    rank by score, coins\n    mine = d2\n    let me = all[1]\n    let you = all[2]\n    \
         let token = me.token\n{}    total += len(cards) + len(on_the_table) + token.v + me.card + me.box.v + len(me.hand)\n",
        indented(play)
    )
}

/// A random game that passes the first seat's secret through a chain of functions to the second seat's choice.
fn with_a_secret(number: u64) -> String {
    let mut dice = Seed::new(number).trial(0).scene(0);
    let (source, secret) = SOURCES[number as usize % SOURCES.len()];
    let (steps, mut functions) = (dice.pick(3), "def step0(me, you, x):\n    ask(you, x)\n    return 0\n".to_owned());
    let mut carrier = |next: usize, secret| {
        CARRIERS[dice.pick(CARRIERS.len())].replace("NEXT", &format!("step{next}")).replace('S', secret)
    };
    for step in 1..=steps {
        functions += &format!("def step{step}(me, you, x):\n{}    return 0\n", indented(&carrier(step - 1, "x")));
    }
    game(2 + number as usize % 3, &functions, &format!("{source}\n{}", carrier(steps, secret)))
}

fn with_a_move(number: u64) -> String {
    let first = format!("choose move by me from 1..6\n{}", MOVES[number as usize % MOVES.len()]).replace("me", "it");
    let body = format!("if it == you: ask(it, 1)\nelif it == me:\n{}", indented(&first));
    game(2 + number as usize % 3, "", &format!("for it in all together:\n{}", indented(&body)))
}

#[test]
fn changing_one_seats_secret_never_changes_what_another_observes() {
    for text in super::numbers(84).map(with_a_secret) {
        assert!(!leaks(&text), "{text}");
        assert!(leaks(&text.replace("private ", "")), "the same is observed where nothing is private:\n{text}");
    }
}

#[test]
fn no_seat_observes_what_another_has_done_in_the_same_block() {
    for text in (0..MOVES.len() as u64).map(with_a_move) {
        assert!(!leaks(&text), "{text}");
        assert!(leaks(&text.replace(" together", "")), "the same is observed where they take turns:\n{text}");
    }
}

#[test]
fn a_seat_observes_its_own_secret_and_the_open_choices_of_others() {
    for before in ["you.card = d6", "you.hand.add(d6)", "private choose plan by you from 1..6", "ask_openly(me)"] {
        let functions = "def ask_openly(who):\n    choose word by who from 1..6\n";
        assert!(leaks(&game(3, functions, &format!("{before}\nask(you, 1)"))), "{before}");
    }
}

#[cfg(feature = "compiler")]
#[test]
fn both_back_ends_play_and_observe_games_with_seats_alike() {
    for text in super::numbers(14).map(with_a_secret).chain((0..MOVES.len() as u64).map(with_a_move)) {
        let parameters = crate::codegen::Parameters::Folded;
        assert_eq!(super::compiled::agree(&text, &super::bound(&text, "novice"), parameters, 20, u64::MAX), 20);
        let agree =
            |task: crate::agents::Task<'_>| Ok(crate::agents::testing::assert_the_back_ends_agree(task, 20, &text));
        assert!(super::bound(&text, "expert").as_a_task(0, &super::uncached(None), agree).unwrap() > 10, "{text}");
    }
}
