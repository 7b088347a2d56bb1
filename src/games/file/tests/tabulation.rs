//! Tabulation replaces a roll, or a region of code, with one draw from a table of its outcomes. These tests check by
//! exhaustive enumeration that the table has the same distribution as the dice that it replaces.

use indexmap::IndexMap;

use super::{BoundMode, bound, numbers, programs};
use crate::dice::{Seed, enumerate_within};
use crate::engine::Control;
use crate::model::{Binding, Story};
use crate::vm::bytecode::Purpose;
use crate::vm::interpreter::Context;
use crate::vm::tabulation::{TableKey, Tabulation};

/// The probability of each pair of values of the first two metrics, with `None` for a fault, found by enumerating every
/// sequence of rolls. Returns `None` if there are more than `ways` sequences.
pub fn odds(mode: &BoundMode, purpose: Purpose, ways: usize) -> Option<IndexMap<Option<[i64; 2]>, f64>> {
    let code = mode.code_to(purpose).unwrap();
    let mut machine = mode.machine(&code);
    enumerate_within(ways, |dice| {
        let played = machine.play(Context { dice, agent_dice: Seed::new(0).trial(0).agent_dice(0), observer: &mut () });
        Some(played.ok().map(|_| [0, 1].map(|metric| machine.global(metric))))
    })
}

/// Asserts that the tabulated code has the same distribution as the code that rolls each die. Returns false, having
/// checked nothing, if there are more than `ways` sequences of rolls.
fn has_the_odds_of_its_dice(text: &str, mode: &BoundMode, ways: usize) -> bool {
    let Some(written) = odds(mode, Purpose::Enumerate, ways) else { return false };
    let tabled = odds(mode, Purpose::Play, usize::MAX).unwrap();
    for outcome in written.keys().chain(tabled.keys()) {
        let [written, tabled] = [&written, &tabled].map(|odds| odds.get(outcome).copied().unwrap_or(-1.0));
        assert!((written - tabled).abs() < 1e-11, "{text}\n{outcome:?}: {written} as written, but {tabled}");
    }
    true
}

#[test]
fn every_kind_of_roll_has_the_odds_of_its_dice() {
    let readings =
        ["x = D", "x = hits(D, 3)", "x = hits(D, n)", "let faces = pool(D)\n    for f in faces: x = 10 * x + f"];
    for dice in ["4d6", "(n)d6", "3d(n + 1)", "4dF", "5d{0, 0, 1, 7}"] {
        for (keep, reading) in
            ["", "kh2", "kl(n)", "dh1", "dl3", "kh0"].into_iter().flat_map(|keep| readings.map(|it| (keep, it)))
        {
            let play = reading.replace('D', &format!("{dice}{keep}"));
            let text = format!("metric x = 0\nmetric y = 0\nplay:\n    let n = d5 - 1\n    track it = n\n    {play}\n");
            let mode = bound(&text, "fixed");
            let is_a_roll = |it: &Tabulation| matches!(*it.key, TableKey::Roll { .. });
            assert!(
                mode.code.tabulations.iter().any(is_a_roll) && has_the_odds_of_its_dice(&text, &mode, 10_000),
                "{text}"
            );
        }
    }
}

#[test]
fn the_tabulated_regions_of_random_programs_have_the_odds_of_their_dice() {
    let checks_a_region = |text: &String| {
        let mode = bound(text, "fixed");
        let has_a_region = mode.code.tabulations.iter().any(|it| matches!(*it.key, TableKey::Region { .. }));
        has_the_odds_of_its_dice(text, &mode, 20_000) && has_a_region
    };
    let tried = numbers(600).map(programs::small).filter(checks_a_region).count();
    assert!(tried > numbers(600).count() / 5, "only {tried} had a stretch");
}

#[test]
fn the_whole_roll_of_the_benchmark_challenge_is_one_table_with_the_odds_of_its_dice() {
    let library = include_str!("../../../../scenarios/library/challenge.game");
    let roll = &library[library.find("    let red = d6").unwrap()..library.find("    trouble += rolled").unwrap()];
    let text = format!(
        "metric pile = 0\nmetric y = 0\nplay:\n    turn(5, 1, d3 - 1)\n\
         def turn(need, trait, item):\n{roll}    track it = red\n    y = 10 * red + rolled\n"
    );
    let mode = bound(&text, "fixed");
    let regions: Vec<_> =
        mode.code.tabulations.iter().filter(|it| matches!(*it.key, TableKey::Region { .. })).collect();
    assert_eq!(regions.iter().map(|it| it.inputs.len()).collect::<Vec<_>>(), [3]);
    assert!(has_the_odds_of_its_dice(&text, &mode, 60_000));
}

#[test]
fn a_replay_of_a_random_program_comes_to_the_same_end_as_its_trial() {
    let control = &Control::default();
    for text in numbers(300).flat_map(|number| [programs::small(number), programs::large(number)]) {
        let mode = bound(&text, "novice");
        let (habits, mut machine) = (mode.learn(control).unwrap(), mode.machine(&mode.code));
        for trial in 0..4 {
            let mut row = Vec::new();
            let silent = mode.trial(&mut machine, &mut (), (Seed::new(1), trial), &mut (), &mut row).map(|_| row);
            let told = mode.replay(&habits, Seed::new(1), trial, &mut Story::default(), control);
            assert_eq!(silent.map_err(|it| it.cause.to_string()), told.map_err(|it| it.cause.to_string()), "{text}");
        }
    }
}
