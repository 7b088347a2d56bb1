//! Differential tests of the compiler: compiled code must give the same ending, metrics and events as the interpreter,
//! trial by trial.

use super::{BoundMode, GameFile, bound, modes, numbers, programs};
use super::{uncached, with_a_goal};
use crate::agents::testing::assert_the_back_ends_agree;
use crate::codegen::{Compiler, Parameters};
use crate::dice::Seed;
use crate::model::GameSource;
use crate::vm::interpreter::{Context, Observer};

/// The `track` and fallback events of one trial, in order.
#[derive(Debug, Default, PartialEq)]
struct Events(Vec<(usize, i64, [i64; 2])>);

impl Observer for Events {
    fn track(&mut self, track: usize, value: i64, keys: [i64; 2]) {
        self.0.push((track, value, keys));
    }

    fn fell_back(&mut self, preferred: usize) {
        self.0.push((usize::MAX, preferred as i64, [0; 2]));
    }
}

/// Asserts that the compiled code and the interpreter agree on each trial. Bailing out would hide a miscompilation, so
/// the compiled code may do that only at a fault, or in a trial of more than `step_limit` loop passes and calls.
/// Returns how many trials the compiled code finished.
fn agree(text: &str, mode: &BoundMode, parameters: Parameters, trials: u64, step_limit: u64) -> u64 {
    let (seed, mut machine, mut finished) = (Seed::new(7), mode.machine(&mode.code), 0);
    let runtime = crate::native::HOST.runtime.unwrap();
    let mut compiled = Compiler::default()
        .instantiate(runtime, (&mode.code, &Default::default()), parameters, || true)
        .unwrap_or_else(|cause| panic!("{cause:?}\n{text}"));
    let metrics: Vec<_> =
        (0..).zip(&mode.code.program.globals).filter(|(_, it)| it.is_metric).map(|(at, _)| at).collect();
    for trial in 0..trials {
        let (streams, mut interpreted_events, mut compiled_events) =
            (seed.trial(trial), Events::default(), Events::default());
        let played = machine.play(Context {
            dice: &mut streams.scene(0),
            agent_dice: streams.agent_dice(0),
            observer: &mut interpreted_events,
        });
        let wanted =
            played.ok().map(|ending| (ending, metrics.iter().map(|&it| machine.global(it)).collect::<Vec<_>>()));
        assert!(compiled.copy_tables(machine.cached_tables()));
        let outcome = compiled.play(seed, trial..trial + 1, &mut compiled_events).0.next();
        let found = outcome.map(|outcome| (outcome.ending(), metrics.iter().map(|&it| outcome.global(it)).collect()));
        if found.is_some() || machine.work() <= step_limit {
            assert_eq!(found, wanted, "trial {trial} of\n{text}");
            assert_eq!(
                compiled_events,
                if found.is_some() { interpreted_events } else { Events::default() },
                "trial {trial} of\n{text}"
            );
        }
        finished += u64::from(found.is_some());
    }
    finished
}

#[test]
fn random_programs_play_the_same_trials() {
    const TRIALS: u64 = 12;
    let try_out = |number: u64| {
        let text = if number % 8 == 7 { programs::small(number) } else { programs::large(number) };
        let mode = bound(&text, if number.is_multiple_of(3) { "novice" } else { "fixed" });
        agree(
            &text,
            &mode,
            if number.is_multiple_of(2) { Parameters::Folded } else { Parameters::Loaded },
            TRIALS,
            2000,
        )
    };
    let (all, finished) = (TRIALS * numbers(400).count() as u64, numbers(400).map(try_out).sum::<u64>());
    println!("{finished} of {all} trials were finished; the rest met faults");
    assert!((all / 2..all).contains(&finished));
}

#[test]
fn the_library_plays_the_same_trials_and_never_gives_up() {
    for bundle in super::super::library() {
        let (name, file) = GameFile::read(GameSource::Library(&bundle)).unwrap();
        for mode in ["fixed", "novice"].into_iter().flat_map(|agent| modes(&file, agent)) {
            assert_eq!(agree(&name, &mode, Parameters::Folded, 500, u64::MAX), 500);
        }
    }
}

#[test]
fn functions_that_are_too_large_to_write_out_share_the_dice_the_globals_and_the_ending() {
    let steps = "    x += d6 * n\n    if x > 500 + d100: end over\n    gold = gold + n\n".repeat(12);
    let text = format!(
        "ending over\nending under\nmetric x = 0\nmetric y = 0\nlet gold = 0\ndef inner(n):\n{steps}    return d4\n\
         def outer(n):\n{steps}    return inner(n) + inner(1)\nplay:\n    y = outer(d2) + inner(d3) + outer(2) + d6\n    y += gold\n    end under\n"
    );
    assert_eq!(agree(&text, &bound(&text, "fixed"), Parameters::Loaded, 200, u64::MAX), 200);
}

#[test]
fn a_trial_near_a_limit_is_left_to_the_interpreter() {
    for (body, finished) in [
        ("for i in 1..9000: kept = [i]", 1),
        ("for i in 1..11000: kept = [i]", 0),
        ("for i in 1..11000: x += pick([n for n in kept])", 1),
        ("for i in 1..2000: kept = [0] * 1000", 0),
        ("for i in 1..20000: track it = i", 0),
        ("for i in 1..10000001: x += 1", 0),
    ] {
        let text = format!("metric x = 0\nlet kept = [1]\nplay:\n    {body}\n    x += len(kept)\n");
        assert_eq!(agree(&text, &bound(&text, "fixed"), Parameters::Folded, 1, 1000), finished, "{body}");
    }
}

#[test]
fn an_agent_sees_the_same_on_both_back_ends_in_random_programs() {
    let decisions = |(text, file): (String, GameFile)| {
        let mode = modes(&file, "expert").remove(0);
        let agree =
            || mode.as_a_task(0, &uncached(None), |task| Ok(assert_the_back_ends_agree(task, 12, &text))).unwrap();
        mode.can_be_learnt().map_or(0, |()| agree())
    };
    assert!(numbers(40).filter_map(with_a_goal).map(decisions).sum::<usize>() > 200);
}

#[test]
fn an_agent_sees_the_same_on_both_back_ends_in_the_library() {
    for bundle in super::super::library() {
        let (name, file) = GameFile::read(GameSource::Library(&bundle)).unwrap();
        for mode in modes(&file, "expert").into_iter().filter(|mode| mode.can_be_learnt().is_ok()) {
            let decisions = mode.as_a_task(0, &uncached(None), |task| Ok(assert_the_back_ends_agree(task, 20, &name)));
            assert!(decisions.unwrap() >= 10, "{name}");
        }
    }
}
