//! Checks that each breakdown adds up to the metrics that count the same thing.

use crate::model::{Breakdown, Cell, Counts};
use crate::scenario::Scenario;

const TRIALS: u64 = 500;

struct Totals {
    names: Vec<String>,
    counts: Counts,
}

/// Runs the mode under four sets of agents and rulings, which between them reach every ending.
fn runs(mode: &str) -> impl Iterator<Item = Totals> {
    let cases: [&[&str]; 4] = [
        &[],
        &["policy.name=novice", "rules.pile_extra=8", "rules.max_losses=2"],
        &["policy.blue=7", "rules.finish=win_first", "rules.pile_extra=12"],
        &["policy.name=steady", "rules.finish=list_then_win", "party.players=2", "rules.max_rounds=2"],
    ];
    cases.into_iter().map(move |changes| Totals::of(mode, changes))
}

impl Totals {
    fn of(mode: &str, changes: &[&str]) -> Self {
        let mut results = Scenario::with(&format!("bananas/{mode}"), changes).run(TRIALS);
        let names = results.metrics.counted().map(str::to_owned).collect();
        Self { names, counts: results.cases.remove(0).counts.unwrap() }
    }

    fn metric(&self, name: &str) -> u64 {
        self.counts.tally.samples[self.names.iter().position(|it| it == name).unwrap()].sum as u64
    }

    fn breakdown(&self, name: &str) -> &Breakdown {
        self.counts.breakdown(name).unwrap()
    }

    fn counts(&self, name: &str) -> Vec<u64> {
        self.breakdown(name).cells.iter().map(Cell::count).collect()
    }

    fn count(&self, name: &str) -> u64 {
        self.counts(name).iter().sum()
    }

    fn sum(&self, name: &str) -> u64 {
        self.breakdown(name).cells.iter().map(|cell| cell.sample().unwrap().sum as u64).sum()
    }

    /// The sum of the denominators in a breakdown of rates.
    fn chances(&self, name: &str) -> u64 {
        let chances = |cell: &Cell| if let Cell::Rate(_, of) = cell { *of } else { panic!("{name} is not of rates") };
        self.breakdown(name).cells.iter().map(chances).sum()
    }
}

#[test]
fn a_challenges_breakdowns_add_up_to_its_metrics() {
    for run in runs("challenge") {
        assert_eq!(run.counts("final_trouble"), [run.metric("win"), TRIALS - run.metric("win")]);
        assert_eq!(run.sum("final_trouble"), run.metric("trouble"));
        assert_eq!(run.count("trouble_per_roll"), run.metric("turns"));
        assert_eq!(run.counts("trouble_list")[4], run.metric("lost_to_table"), "only General 5+ loses");
    }
}

#[test]
fn every_roll_with_trouble_lands_on_one_cell() {
    for run in ["challenge", "adventure", "campaign"].into_iter().flat_map(runs) {
        assert_eq!(run.count("trouble_list"), run.count("trouble_per_roll") - run.counts("trouble_per_roll")[0]);
    }
}

#[test]
fn the_trophies_are_the_stones_that_left_the_pile() {
    let run = Totals::of("challenge", &["rules.trouble_list=false", "rules.pile_extra=14"]);
    assert_eq!(run.sum("trophies_by_seat") + run.metric("pile_left"), 30 * TRIALS);
}

#[test]
fn an_adventures_breakdowns_add_up_to_its_metrics() {
    for run in runs("adventure") {
        let (challenges, losses) = (run.metric("challenges"), run.metric("losses"));
        assert_eq!(run.counts("final_trouble"), [challenges - losses, losses]);
        assert_eq!((run.count("win_by_challenge"), run.chances("win_by_challenge")), (challenges - losses, challenges));
        assert_eq!(
            (run.count("trouble_by_challenge"), run.sum("trouble_by_challenge")),
            (challenges, run.sum("final_trouble"))
        );
        assert_eq!(run.count("trouble_per_roll"), run.metric("turns"));

        let endings = run.counts("ending_by_place");
        let (on_the_way, at_last_place) = endings.split_at(endings.len() - 2);
        assert_eq!(at_last_place, [run.metric("win"), run.metric("lost_at_last_place")]);
        assert_eq!(on_the_way.iter().sum::<u64>(), run.metric("lost_to_losses"));
    }
}

#[test]
fn a_campaigns_breakdowns_add_up_to_its_metrics() {
    for run in runs("campaign") {
        let (won, lost) = (run.metric("adventures_won"), TRIALS - run.metric("win"));
        assert_eq!((run.count("win_by_adventure"), run.chances("win_by_adventure")), (won, won + lost));
        assert_eq!(run.counts("win_by_adventure").last(), Some(&run.metric("win")));
    }
}
