//! Tests of a single roll, flow and attempts, with scripted dice and by enumerating every throw.

use super::*;
use crate::dice::enumerate;
use crate::games::dymaxion::parameters::Session;
use crate::games::dymaxion::rules::attempts::{self, Attempts};

fn rules(changes: &[&str]) -> RollRules {
    Scenario::with("dymaxion/attempts", changes).read(|sheet| RollRules::read(false, sheet))
}

fn roll(rules: &RollRules, check: Check, flow: i32, faces: &[i32]) -> Roll {
    rules.resolve(check, rules.flow(flow, false), check.throw(flow, &mut Scripted::new(faces)))
}

fn session(changes: &[&str], faces: &[i32]) -> attempts::Outcome {
    let read = |sheet: &mut crate::params::Sheet<'_>| {
        (Session::read(RollRules::read(false, sheet), sheet), Policy::read(false, sheet))
    };
    let (session, policy) = Scenario::with("dymaxion/attempts", changes).read(read);
    let players = Players::new(&policy, &Choices::CAREFUL, Scripted::new(&[]));
    Attempts::new(&session, players, ()).play(&mut Scripted::new(faces))
}

#[test]
fn a_d20_reaches_11_and_15_as_often_as_published() {
    let rules = rules(&[]);
    for (difficulty, advantage, published) in
        [(11, 0, 0.5), (11, 1, 0.75), (11, -1, 0.25), (15, 0, 0.3), (15, 1, 0.51), (15, -1, 0.09)]
    {
        let check = check(difficulty, 0, advantage);
        assert!(
            (enumerate(|dice| rules.resolve(check, rules.flow(0, false), check.throw(0, dice)).success)[&true]
                - published)
                .abs()
                < 1e-12
        );
    }
}

#[test]
fn a_natural_20_always_succeeds_and_a_natural_1_never() {
    assert!(
        roll(&rules(&[]), check(99, -9, 0), 0, &[20]).success && !roll(&rules(&[]), check(2, 30, 0), 0, &[1]).success
    );
}

#[test]
fn flow_adds_to_the_total_and_is_gained_from_20_up_to_the_cap() {
    let rules = rules(&[]);
    let after = |flow, face| rules.flow_after(&roll(&rules, check(11, 3, 0), flow, &[face]), 1);
    assert_eq!([after(2, 14), after(2, 15), after(5, 20), after(2, 6), after(2, 5)], [2, 3, 5, 2, 0]);
}

#[test]
fn a_failure_resets_flow_whatever_its_total() {
    let (rules, roll) = (rules(&[]), roll(&rules(&[]), check(22, 0, 0), 3, &[18]));
    assert_eq!((rules.flow_after(&roll, 1), roll.earns_flow, roll.resets_flow()), (0, false, true));
}

#[test]
fn progress_counts_each_die_only_with_advantage_and_one_more_for_a_20_whatever_flow_on_is() {
    let progress =
        |advantage, faces: &[i32]| roll(&rules(&["rules.flow_on=30"]), check(11, 2, advantage), 0, faces).progress;
    assert_eq!(
        [
            progress(0, &[9]),
            progress(0, &[18]),
            progress(2, &[9, 3, 12]),
            progress(1, &[20, 19]),
            progress(-1, &[12, 15])
        ],
        [1, 2, 2, 3, 1]
    );
}

#[test]
fn a_prolonged_attempt_keeps_its_progress_until_its_last_failure() {
    let changes = ["setup.attempts=1", "setup.resistance=2", "rules.prolonged_failures=2"];
    assert_eq!(session(&changes, &[10, 2, 10]).successes, 1);
    assert_eq!(session(&changes[..2], &[10, 2]).successes, 0);
    assert_eq!(session(&[changes[0], changes[2]], &[2]).successes, 0);
}

#[test]
fn flow_is_spent_before_the_roll_so_it_neither_adds_nor_resets() {
    let outcome = session(&["setup.attempts=2", "policy.flow=advantage"], &[20, 7, 7]);
    assert_eq!((outcome.successes, outcome.flow_resets, outcome.peak_flow), (1, 0, 1));
}

#[test]
fn a_bought_success_is_no_roll_and_gains_no_flow() {
    let outcome = session(&["setup.attempts=6", "policy.flow=auto"], &[20; 5]);
    assert_eq!((outcome.successes, outcome.rolls, outcome.flow_gains, outcome.final_flow), (6, 5, 5, 0));
}

#[test]
fn the_odds_of_a_throw_are_those_of_rolling_die_by_die() {
    for check in [-3, -1, 0, 2, 3].map(|advantage| check(15, 2, advantage)) {
        let (worked_out, rolled) = (check.throws(1), enumerate(|dice| check.throw(1, dice)));
        assert!(
            worked_out.len() == rolled.len()
                && worked_out.iter().all(|(throw, chance)| (rolled[throw] - chance).abs() < 1e-12)
        );
    }
}
