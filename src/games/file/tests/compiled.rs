//! Differential tests of the compiler: compiled code must give the same ending, metrics and events as the interpreter,
//! trial by trial.

use std::sync::Arc;

use super::{BoundMode, GameFile, bound, modes, numbers, programs};
use super::{uncached, with_a_goal};
use crate::agents::testing::assert_the_back_ends_agree;
use crate::codegen::{Compiler, Parameters, Tools, Unit};
use crate::dice::{Dice, Seed};
use crate::host::{Module, Runtime};
use crate::jit::Wasmtime;
use crate::model::GameSource;
use crate::vm::bytecode::Agent;
use crate::vm::event::{Event, EventKey, Notice};
use crate::vm::interpreter::Observer;
use crate::vm::observation::Plan;
use crate::vm::profile::{Branch, Extent, Profile};

/// The events of one trial, in order.
#[derive(Debug, Default, PartialEq)]
struct Events(Vec<Event>);

impl Observer for Events {
    fn track(&mut self, cell: EventKey, value: i64) {
        self.0.push([cell.0, value]);
    }

    fn notice(&mut self, notice: Notice, number: usize, value: i64) {
        self.0.push([EventKey::of_a_notice(notice, number).0, value]);
    }
}

/// What the compiler is told of the trials.
#[derive(Clone, Copy, PartialEq)]
enum Guesses {
    FromTheProfile,
    /// It is told truly how often the code runs, but that lists and loops are shorter than they are.
    Understated,
    /// It is told that lists are short and hold small numbers, so that its guesses fail. It is also told that most code
    /// runs often and branches evenly, so that it peels, inlines and speculates all that it can.
    Wrong,
}

fn understated_profile(mode: &BoundMode) -> Profile {
    let (mut profile, mut never) = (mode.machine(&mode.code).profile(), Branch::default());
    (0..40).for_each(|_| never.record(false));
    for (at, counts) in profile.counts.iter_mut().enumerate() {
        counts.iterations.truncate(at % 3);
        counts.iterations.push(never.clone());
        (counts.list, counts.lengths) = (Extent::of(&[1]), counts.lengths.map(|(least, _)| (least, least)));
    }
    profile
}

fn wrong_profile(mode: &BoundMode) -> Profile {
    let mut profile = Profile { trials: 1, steps: 1000, ..Profile::empty(mode.code.instructions.len()) };
    let mut dice = Seed::new(0).trial(0).scene(0);
    for (at, counts) in profile.counts.iter_mut().enumerate() {
        let mut at_random = Branch::default();
        (0..if at % 2 == 0 { 40 } else { 4 }).for_each(|_| at_random.record(dice.roll(2) == 1));
        let mut never = Branch::default();
        (0..at_random.runs).for_each(|_| never.record(false));
        counts.iterations = [vec![at_random.clone(); at % 3], vec![never]].concat();
        counts.branch = if at % 5 > 0 { at_random } else { Branch::default() };
        (counts.list, counts.lengths) = (Extent::of(&[1]), Some((at % 4, 2)));
    }
    profile
}

/// How many trials the compiled code finished, and how many times it had to be compiled again for that.
#[derive(Debug, Default, PartialEq)]
struct Agreement {
    finished: u64,
    recompiled: u64,
}

/// Asserts that the compiled code and the interpreter agree on each trial. Bailing out would hide a miscompilation, so
/// the compiled code may do that only at a fault, or in a trial of more than `step_limit` loop passes and calls. A
/// trial that outgrows a guess must be played once the guesses have been widened.
fn agreement(text: &str, mode: &BoundMode, how: (Parameters, Guesses), trials: u64, step_limit: u64) -> Agreement {
    let profile = match how.1 {
        Guesses::FromTheProfile => mode.machine(&mode.code).profile(),
        Guesses::Understated => understated_profile(mode),
        Guesses::Wrong => wrong_profile(mode),
    };
    agreement_by(text, mode, (mode.unit(&Plan::default(), how.0), &profile, &Wasmtime), trials, step_limit)
}

/// A runtime as a browser has it.
struct WithoutWideArithmetic;

impl Runtime for WithoutWideArithmetic {
    fn has_wide_arithmetic(&self) -> bool {
        false
    }

    fn compile(&self, wasm: &[u8]) -> Result<Arc<dyn Module>, String> {
        Wasmtime.compile(wasm)
    }
}

fn agreement_by(
    text: &str,
    mode: &BoundMode,
    (unit, profile, runtime): (Unit<'_>, &Profile, &'static dyn Runtime),
    trials: u64,
    step_limit: u64,
) -> Agreement {
    let (seed, mut machine, mut agreement) = (Seed::new(7), mode.machine(&mode.code), Agreement::default());
    let tools = Tools { runtime, tables: &mode.shared.tables };
    let compiled = Compiler::default().instantiate_by(tools, unit, || Some(profile.clone()));
    let mut compiled = compiled.unwrap_or_else(|cause| panic!("{cause:?}\n{text}"));
    let interpret = |trial| {
        let (mut row, mut events) = (Vec::new(), Events::default());
        let played = mode.trial(&mut machine, &mut (), (seed, trial), &mut events, &mut row);
        (trial, played.ok().map(|_| (row, events)), machine.work())
    };
    let mut waiting = Vec::from_iter((0..trials).map(interpret));
    while agreement.recompiled < 100 {
        waiting.retain(|(trial, wanted, work)| {
            assert!(compiled.catch_up(tools, unit, machine.cached_tables()));
            let found =
                compiled.play(seed, *trial..trial + 1).0.next().map(|it| (it.row.to_vec(), Events(it.events.to_vec())));
            let must_be_retried = wanted.is_some() && compiled.has_outgrown_a_guess();
            if found.is_some() || (*work <= step_limit && !must_be_retried) {
                assert_eq!(found, *wanted, "trial {trial} of\n{text}");
            }
            agreement.finished += u64::from(found.is_some());
            must_be_retried
        });
        if waiting.is_empty() {
            return agreement;
        }
        compiled.widen(tools, unit);
        agreement.recompiled += 1;
    }
    panic!("the guesses never come right in\n{text}")
}

/// Returns how many trials the compiled code finished.
pub fn agree(text: &str, mode: &BoundMode, parameters: Parameters, trials: u64, step_limit: u64) -> u64 {
    agreement(text, mode, (parameters, Guesses::FromTheProfile), trials, step_limit).finished
}

#[test]
fn random_programs_play_the_same_trials() {
    const TRIALS: u64 = 12;
    let try_out = |number: u64| {
        let is_small = number % 8 == 7;
        let text = if is_small { programs::small(number) } else { programs::large(number) };
        let mode = bound(&text, if number.is_multiple_of(3) { "novice" } else { "fixed" });
        let parameters = if number.is_multiple_of(2) { Parameters::Folded } else { Parameters::Loaded };
        // A large program takes fifteen times as long with a wholly wrong profile, so a long run has fewer of those.
        let guesses = match number % 5 {
            0 | 1 if number < 400 || is_small || number % 40 < 2 => Guesses::Wrong,
            2 => Guesses::Understated,
            _ => Guesses::FromTheProfile,
        };
        agreement(&format!("# program {number}\n{text}"), &mode, (parameters, guesses), TRIALS, 2000)
    };
    let agreements = Vec::from_iter(numbers(400).map(try_out));
    let (all, finished) = (TRIALS * agreements.len() as u64, agreements.iter().map(|it| it.finished).sum::<u64>());
    let outgrown = agreements.iter().filter(|it| it.recompiled > 0).count();
    println!("{finished} of {all} trials were finished, and the rest met faults; {outgrown} programs outgrew a guess");
    assert!((all / 2..all).contains(&finished) && outgrown > agreements.len() / 50);
}

#[test]
fn a_table_may_hold_what_a_guess_about_its_region_has_ruled_out() {
    let text = "metric x = 0\nmetric y = 0\nplay:\n    y = 1\n    for n in 1..d4:\n        if n > 1: y -= 2\n        x += d6\n";
    let (mode, plan) = (bound(text, "fixed"), Plan::default());
    let mut profile = mode.machine(&mode.code).profile();
    let mut never = Branch::default();
    (0..40).for_each(|_| never.record(false));
    profile.counts.iter_mut().for_each(|it| (it.branch, it.iterations) = (never.clone(), vec![never.clone()]));
    let agreement =
        agreement_by(text, &mode, (mode.unit(&plan, Parameters::Folded), &profile, &Wasmtime), 200, u64::MAX);
    assert_eq!(agreement, Agreement { finished: 200, recompiled: 1 });
}

#[test]
fn a_cell_of_dice_is_rolled_though_its_row_is_known_only_after_expansion() {
    let text = "metric x = 0\nlet hand = [1, 2, 2]\ntable perils:\n    roll | harm\n    1-3 | 2\n    4+ | 2d4+1\n\
                play:\n    x += perils.at(1 + len(hand) % 6).harm\n    hand.add(1)\n";
    assert_eq!(agree(text, &bound(text, "fixed"), Parameters::Folded, 50, u64::MAX), 50);
}

#[test]
fn products_and_dice_are_the_same_without_wide_arithmetic() {
    let whole = "pick([-9999999999999, -4294967296, -3037000500, -3037000499, -1, 0, 3, 2147483648, 4294967295, 9999999999999])";
    let fraction = "pick([-9223372036.5, -4808030390.25, -1.000000001, 0.000000003, 0.999999999, 2.5, 9000000000.75])";
    let products = [(whole, "a * b % 1000"), (fraction, "round(a * b)"), (fraction, "round(a / b)")];
    let products =
        products.map(|(it, x)| format!("metric x = 0\nplay:\n    let a = {it}\n    let b = {it}\n    x = {x}\n"));
    for (text, trials) in products.into_iter().map(|it| (it, 1000)).chain((0..20).map(|it| (programs::large(it), 12))) {
        let (mode, plan) = (bound(&text, "novice"), Plan::default());
        let (unit, profile) = (mode.unit(&plan, Parameters::Folded), mode.machine(&mode.code).profile());
        let agreement = agreement_by(&text, &mode, (unit, &profile, &WithoutWideArithmetic), trials, 2000);
        assert!(agreement.finished >= trials / 1000 * 300, "{text}");
    }
}

#[test]
fn fractions_are_multiplied_and_divided_up_to_their_limit() {
    let text = "metric x = 0\nplay:\n    let a = pick([-9223372036.5, -4808030390.25, 0.000000003, 2.5, 9000000000.75])\n    \
                let b = pick([-1.000000001, 0.999999999, 0.000000002, 3.0, 7000000000.5])\n    x = round(if(d2 == 1, a * b, a / b))\n";
    let finished = agree(text, &bound(text, "fixed"), Parameters::Folded, 1000, u64::MAX);
    assert!((500..1000).contains(&finished), "{finished}");
}

#[test]
fn the_library_plays_the_same_trials_and_never_gives_up() {
    for bundle in super::super::library() {
        let (name, file) = GameFile::read(GameSource::Library(&bundle)).unwrap();
        for mode in ["fixed", "novice"].into_iter().flat_map(|agent| modes(&file, agent)) {
            let parameters = if mode.inputs.player == Agent::Fixed { Parameters::Folded } else { Parameters::Loaded };
            assert_eq!(agree(&name, &mode, parameters, 500, u64::MAX), 500);
        }
    }
}

#[test]
fn a_deck_builder_plays_the_same_trials_whatever_is_guessed() {
    let text = include_str!("../../../../benches/ratios/deck-builder.game");
    for (agent, guesses) in [("fixed", Guesses::FromTheProfile), ("novice", Guesses::Wrong)] {
        assert_eq!(agreement(text, &bound(text, agent), (Parameters::Folded, guesses), 500, u64::MAX).finished, 500);
    }
}

#[test]
fn a_guess_that_often_fails_is_soon_widened_for_every_thread() {
    let (compiler, plan) = (Compiler::default(), Plan::default());
    let bail_outs = |n: &str| {
        let rules = "metric x = 0\nlet bag = []\nplay:\n    for i in 1..n: bag.add(i * n)\n    x = sum(bag)\n";
        let mode = bound(&format!("param n = {n}\n{rules}"), "fixed");
        let tools = Tools { runtime: crate::native::HOST.runtime.unwrap(), tables: &mode.shared.tables };
        let unit = mode.unit(&plan, Parameters::Loaded);
        let mut compiled = compiler.instantiate(tools, unit, || true).unwrap();
        let bails_out =
            |&trial: &u64| compiled.catch_up(tools, unit, &[]) && compiled.play(Seed::new(1), trial..trial + 1).1;
        (0..20_000).filter(bails_out).count()
    };
    assert_eq!(bail_outs("2"), 0);
    let while_it_widens = bail_outs("100");
    assert!((1..10_000).contains(&while_it_widens), "{while_it_widens}");
    assert_eq!(bail_outs("100"), 0);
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
        ("for i in 1..3000: kept = [10000000000] * 1000", 0),
        ("for i in 1..300000: track it = i", 0),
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
