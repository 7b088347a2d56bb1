//! Differential tests of the exact solver on random programs: against exhaustive enumeration of the dice for small
//! programs, and against Monte Carlo trials for large ones.

use super::{BoundMode, bound, modes, numbers, programs, rows, tabulation, with_a_goal};
use crate::engine::Control;
use crate::exact::{Answer, Effort, Figures, Odds, Refusal};
use crate::model::Binding;
use crate::vm::bytecode::Purpose;

/// Solves the mode within the solver's small budget, with optimal play at any choice that the bytecode leaves open.
fn solve_quickly(mode: &BoundMode) -> Result<Figures, Refusal> {
    let own = mode.code_to(Purpose::Solve).unwrap();
    let solved = mode.as_a_problem(&own, &[], &Control::default(), |problem| {
        Ok(problem.solve(Effort::Quick, &|| Box::new(|_, _| Answer::Best)).and_then(|solved| solved.figures()))
    });
    solved.unwrap()
}

#[test]
fn small_random_programs_have_the_odds_of_their_dice() {
    let is_compared = |text: &String| {
        let mode = bound(text, "fixed");
        let Some(listed) = tabulation::odds(&mode, Purpose::Enumerate, 5000) else { return false };
        let figures = match solve_quickly(&mode) {
            Ok(figures) if !listed.contains_key(&None) => figures,
            // Only an overflow in a value that is never read goes unnoticed.
            Ok(_) => return (assert!(text.contains("9223372036854775807"), "{text}"), false).1,
            Err(_) => {
                return (
                    assert!(
                        listed.keys().any(|it| it.is_none_or(|it| it.iter().any(|it| it.unsigned_abs() > 1 << 43))),
                        "{text}"
                    ),
                    false,
                )
                    .1;
            }
        };
        let names = mode.mode().figures.iter().map(|&figure| &mode.code.program.figures[figure].name.text);
        for (name, odds) in names.zip(&figures.odds).filter(|(name, _)| ["x", "y"].contains(&name.as_str())) {
            let Odds::Listed(odds) = odds else { panic!("{text}") };
            for &(value, chance) in odds {
                let fitting = listed.iter().filter(|(both, _)| both.unwrap()[usize::from(name == "y")] == value);
                assert!(
                    (chance - fitting.map(|(_, chance)| chance).sum::<f64>()).abs() < 1e-10,
                    "{name} = {value} in\n{text}"
                );
            }
            assert!((odds.iter().map(|(_, chance)| chance).sum::<f64>() - 1.0).abs() < 1e-10, "{text}");
        }
        true
    };
    assert!(numbers(400).map(programs::small).filter(is_compared).count() > numbers(400).count() / 2);
}

/// Asserts that sampled trials agree with the solver on how often each figure is at most its median. Unlike a mean,
/// that share is robust to long tails. Returns false if the mode is not solved or a trial meets a fault.
fn agrees_with_play(text: &str, mode: &BoundMode) -> bool {
    const TRIALS: u64 = 2000;
    let Ok(Figures { means, odds, .. }) = solve_quickly(mode) else { return false };
    let Some(rows) = rows(mode, TRIALS).into_iter().collect::<Option<Vec<_>>>() else { return false };
    for (figure, (mean, odds)) in means.iter().zip(&odds).enumerate() {
        let Odds::Listed(odds) = odds else { continue };
        let (mut below, size) = (0.0, odds.iter().map(|(value, chance)| value.abs() as f64 * chance).sum::<f64>());
        assert!(
            (odds.iter().map(|&(value, chance)| value as f64 * chance).sum::<f64>() - mean).abs() < 1e-8 * (1.0 + size),
            "{text}"
        );
        let (median, _) = odds.iter().find(|(_, chance)| (below += chance, below >= 0.5).1).unwrap();
        let seen = rows.iter().filter(|row| row[figure] <= *median).count() as f64 / TRIALS as f64;
        let margin = 5.0 * ((below * (1.0 - below)).abs() / TRIALS as f64).sqrt() + 4.0 / TRIALS as f64;
        assert!((seen - below).abs() < margin, "figure {figure}: {seen}, not {below}, in\n{text}");
        assert!(
            rows.iter().all(|row| odds.binary_search_by_key(&row[figure], |it| it.0).is_ok()),
            "figure {figure} in\n{text}"
        );
    }
    true
}

#[test]
fn large_random_programs_agree_with_their_trials() {
    let agrees = |&number: &u64| {
        let text = programs::large(number);
        agrees_with_play(&text, &bound(&text, ["fixed", "novice"][number as usize % 2]))
    };
    assert!(numbers(80).filter(agrees).count() > numbers(80).count() / 3);
}

#[test]
fn perfect_play_agrees_with_its_trials_and_its_replays_and_no_agent_beats_it() {
    let is_compared = |(text, file): &(String, super::GameFile)| {
        let (optimal, control) = (modes(file, "optimal").remove(0), &Control::default());
        if !agrees_with_play(text, &optimal) {
            return false;
        }
        let habits = optimal.learn(control).unwrap();
        for (trial, row) in (0..).zip(rows(&optimal, 5)) {
            assert_eq!(
                optimal.replay(&habits, crate::dice::Seed::new(1), trial, &mut Default::default(), control).ok(),
                row,
                "{text}"
            );
        }
        let score = |mode: &BoundMode| solve_quickly(mode).ok().map(|figures| mode.mode().sign() * figures.means[0]);
        for other in ["fixed", "novice"]
            .into_iter()
            .filter(|_| !text.contains("opposed"))
            .filter_map(|it| score(&modes(file, it)[0]))
        {
            assert!(score(&optimal).unwrap() >= other - 1e-9 * (1.0 + other.abs()), "{text}");
        }
        true
    };
    assert!(numbers(120).filter_map(with_a_goal).filter(is_compared).count() > numbers(120).count() / 12);
}
