//! Fuzzes the game-file language with random tokens, mutated library games and generated expressions. Any text must be
//! either rejected with a line number or playable, and a trial must give the same result with and without narration.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::runner;
use crate::dice::Seed;
use crate::engine::{Control, Source, WorkerContext};
use crate::error::Result;
use crate::model::{Bundle, Story};
use crate::native::REGISTRY;
use crate::scenario::Scenario;

/// The tokens that random text is made of, separated by spaces.
const TOKENS: &str = "if elif else while for in not and or let hidden def play: end win return match choose from where default opposed seats private together rank \
    when track by say require param metric record table true none x y hand Hero hp roll dice deck pool hits chance pick copy least sum \
    .draw() .add( .pop() .at( ( ) [ ] { } , : . .. = == += *= < >= + - * / % ! | \" ' # 0 1 -1 3 25% 9223372036854775807 d6 2d 3d6! \
    4d6kh dF d% \"word\" \"{x}\" é \n \t";

fn load(text: &str) -> Result<Scenario> {
    let mut bundle = Bundle([("t.game".to_owned(), text.to_owned())].into());
    bundle.0.extend(REGISTRY.library.iter().flat_map(|bundle| bundle.0.clone()));
    REGISTRY.held(&bundle).map(|named| Scenario::new(&named.game, named.mode()))
}

/// Loads the text, plays three trials both silently and with narration, and asserts that the two agree, even in their
/// run-time faults. Returns whether the text is a valid game.
fn load_and_play(text: &str) -> bool {
    let scenario = match load(text).and_then(|scenario| scenario.bind().map(|_| scenario)) {
        Ok(scenario) => scenario,
        Err(error) => {
            assert!(error.to_string().contains("--> "), "this names no line:\n{error}");
            return false;
        }
    };
    let novice = (!scenario.game.agents.is_empty()).then(|| scenario.changed(&["policy.name=novice"]));
    for simulation in [scenario].into_iter().chain(novice).map(|scenario| scenario.simulation()) {
        let control = &Control::default();
        let (mut worker, mut row) = (simulation.worker(WorkerContext { control, trials: 3 }), Vec::new());
        for trial in 0..3 {
            let silent = worker.play(Seed::new(1), trial..trial + 1, &mut row).map(|()| row.clone());
            let narrated = simulation.replay(Seed::new(1), trial, &mut Story::default(), control);
            let [silent, narrated] = [silent, narrated].map(|played| played.map_err(|fault| fault.cause.to_string()));
            assert_eq!(silent, narrated, "{text}");
            if silent.is_err() {
                return true;
            }
        }
        assert!(simulation.binding.annotate(&simulation.habits, Seed::new(1), 3, control).is_some());
    }
    true
}

fn token() -> impl Strategy<Value = &'static str> {
    select(TOKENS.split(' ').filter(|token| !token.is_empty()).chain(["\n    ", "\n        "]).collect::<Vec<_>>())
}

#[test]
fn no_text_makes_the_front_end_panic() {
    let soup = prop::collection::vec((token(), select(&["", " ", " "][..])), 0..14);
    let soup = soup.prop_map(|tokens| tokens.into_iter().flat_map(<[_; 2]>::from).collect::<String>());
    let text = (
        select(&["", "metric x = 0\nplay:\n    ", "metric x = 0\nplay:\n    x = ", "table t:\n    "][..]),
        prop_oneof![4 => soup, 1 => "\\PC{0,30}"],
    );
    let check = |(start, rest): (&str, String)| {
        load_and_play(&format!("{start}{rest}"));
        Ok(())
    };
    runner(4000).run(&text, check).unwrap();
}

/// A mutation: the index of a word in the file, and its replacement, which is a token (`Ok`) or the index of another
/// word (`Err`).
type Mutation = (Index, Result<&'static str, Index>);

#[test]
fn a_library_game_with_slips_in_it_is_refused_or_played() {
    let games: Vec<String> = REGISTRY.library.iter().map(|bundle| bundle.0[0].clone()).collect();
    let mutation = (any::<Index>(), prop_oneof![token().prop_map(Ok), any::<Index>().prop_map(Err)]);
    let played = Cell::new(0);
    let check = |(game, mutations): (String, Vec<Mutation>)| {
        let mut words: Vec<&str> = game.split_inclusive([' ', '\n', '(', ',', '.']).collect();
        for (at, new) in mutations {
            let (at, new) = (at.index(words.len()), new.unwrap_or_else(|other| words[other.index(words.len())]));
            words[at] = new;
        }
        played.set(played.get() + u32::from(load_and_play(&words.concat())));
        Ok(())
    };
    runner(600).run(&(select(games), prop::collection::vec(mutation, 1..3)), check).unwrap();
    assert!(played.get() > 30, "only {} were games", played.get());
}

/// Generates numeric expressions, which may use dice, a list, a deck, a record and a function that changes a global.
fn any_number() -> impl Strategy<Value = String> {
    let leaves = [
        "0",
        "2",
        "-3",
        "x",
        "d6",
        "2d4!",
        "4d6kh3",
        "hero.hp",
        "len(hand)",
        "bump()",
        "blow",
        "roll(hero.weapon)",
        "chance(1, 3)",
    ];
    let forms = [
        "(A + B)",
        "(A * B)",
        "(A / B)",
        "(A % B)",
        "(A < B)",
        "(A and B)",
        "if(A, B, 1)",
        "max(A, B)",
        "hand[0 + A]",
        "pick([A, B])",
        "(abs(A) % 4)d6",
        "hits(3d6, A)",
        "sum(pool(3d6) + [A, B])",
        "count(n > A for n in hand)",
        "most(n * A for n in 1..3)",
        "deck([A, B]).draw()",
        "copy(Hero(hp = A)).hp",
        "(A in [B, 1])",
        "roll(dice(d6 + x))",
        "len(highest(hand, A))",
    ];
    select(leaves.to_vec()).prop_map(str::to_owned).prop_recursive(4, 20, 2, move |inner| {
        let fill = |(form, a, b): (&str, String, String)| form.replace('A', &a).replace('B', &b);
        (select(forms.to_vec()), inner.clone(), inner).prop_map(fill)
    })
}

#[test]
fn a_narrated_trial_equals_a_silent_one() {
    let check = |[a, b, c]: [String; 3]| {
        let game = format!(
            "param blow = 1d8+2\nmetric x = 0\nrecord Hero:\n    hp = d4\n    weapon = dice(2d6 - 1)\nlet hero = Hero()\nlet hand = [1, 2, 3]\n\
             def bump():\n    x += 1\n    return x\nplay:\n    hand.add({a})\n    choose card from hand where card != 2\n    \
             say \"{{card}} of {{hand}}, {{hero}}, {{10 / card}}\"\n    track held = card\n    x += {b}\n    for n in hand:\n        hero.hp -= {c}\n    x += hero.hp\n"
        );
        prop_assert!(load_and_play(&game), "{}", load(&game).err().unwrap());
        Ok(())
    };
    runner(400).run(&[any_number(), any_number(), any_number()], check).unwrap();
}

/// Makes a game file of `start`, `times` copies of `part`, and `end`. In each copy, `N` is replaced by the copy's
/// number and `M` by the number before. In `end`, `N` is the last number.
fn repeated([start, part, end]: [&str; 3], times: usize) -> String {
    let parts =
        (1..=times).map(|number| part.replace('N', &number.to_string()).replace('M', &(number - 1).to_string()));
    format!("metric x = 0\n{start}{}{}", parts.collect::<String>(), end.replace('N', &times.to_string()))
}

#[test]
fn nothing_that_is_long_or_deep_overflows_the_stack() {
    let chains = ["1 + ", "-", "not ", "(", "[", "abs(", "d(", "(1)d", "if(1, 1, ", "x.", "[1][", "[x for x in "];
    let texts = chains.map(|link| repeated(["play:\n    x = ", link, "1"], 50_000));
    let indented = (1..600).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect::<String>();
    let lists = repeated(["let a0 = [1]\n", "let aN = [aM]\n", "play:\n    x = 1"], 5000);
    let records =
        repeated(["record R0:\n    f = 1\n", "record RN:\n    f = RM()\n", "play:\n    x = RN().f == none"], 5000);
    for text in texts.into_iter().chain([format!("play:\n{indented}"), lists, records]) {
        assert!(!load_and_play(&text), "{}", &text[..60]);
    }
    let longest = repeated(["play:\n    x = ", "1 + ", "1"], 190);
    let calls = repeated(["def f0():\n    x += 1\n", "def fN():\n    fM()\n", "play:\n    fN()"], 20_000);
    assert!(load_and_play(&longest) && load_and_play(&calls));
}

/// Work is measured in bytes allocated, which is repeatable. Timing is left to the benchmarks.
#[test]
fn a_file_ten_times_as_long_takes_ten_times_the_work_to_check() {
    let shapes = [
        ["play:\n", "    let vN = d6\n    x += vN\n", ""],
        ["def f0(n):\n    return n\n", "def fN(n):\n    return fM(n) + 1\n", "play:\n    x = fN(1)"],
        ["let g0 = []\n", "let gN = gM\n", "play:\n    gN.add(1)\n    x = g0[1]"],
        ["", "param pN = 1\n", "play:\n    x = pN"],
        ["play:\n", "    x = typoN\n", ""],
        ["play:\n", "    vN = fN()\n", ""],
        ["play:\n", "    choose cN\n    x += cN\n", ""],
    ];
    for shape in shapes {
        let [short, long] = [300, 3000]
            .map(|times| repeated(shape, times))
            .map(|text| allocation_counter::measure(|| drop(load(&text))).bytes_total);
        assert!(long < 13 * short, "{shape:?}: {short} and {long}");
    }
}
