//! Coverage tests for confidence intervals: over many seeds, about 95% of the 95% intervals must contain the exact
//! value. One more test checks that the charts of each kind of experiment are legible.

use super::typed;
use crate::engine::Control;
use crate::experiment::{self, Question, Request, Watcher};
use crate::results::Results;
use crate::scenario::Scenario;
use crate::stats::Estimate;

const SEEDS: u32 = 600;

fn compare(built_in: &str, changes: &[&str], variant: &str, seed: u32) -> Results {
    let scenario = Scenario::with(built_in, &[changes, &["run.trials=400", &format!("run.seed={seed}")]].concat());
    scenario.ask(Question::Compare { variant: typed(&[variant]), across: Vec::new() }).unwrap()
}

/// Asserts that the share of runs whose interval contains `exact` is within 3.3 binomial standard errors of 95%.
#[track_caller]
fn assert_covers(runs: &[Results], exact: f64, figure: impl Fn(&Results) -> Estimate) {
    let covering = runs
        .iter()
        .filter_map(|results| figure(results).interval())
        .filter(|(low, high)| (*low..=*high).contains(&exact));
    let share = covering.count() as f64 / f64::from(SEEDS);
    assert!(
        (share - 0.95).abs() < 3.3 * (0.95 * 0.05 / f64::from(SEEDS)).sqrt(),
        "{share} of the intervals cover {exact}"
    );
}

#[test]
fn intervals_of_a_rate_and_of_its_paired_difference_cover_the_exact_values() {
    let runs: Vec<_> = (0..SEEDS)
        .map(|seed| {
            compare("bananas/challenge", &["party.players=2", "rules.pile_extra=8"], "rules.pile_extra=16", seed)
        })
        .collect();
    assert_covers(&runs, 0.598256, |results| results.cases[0].metrics["win"]);
    assert_covers(&runs, 0.043497 - 0.598256, |results| results.comparisons[0].metrics["win"].estimate);
}

/// With no flow to hold, a roll at +3 against 11 succeeds 13 times in 20 and earns flow 4 times in 20; at +5, 15 and 6
/// times. The resistance makes the number of rolls vary along with the flow earned.
#[test]
fn intervals_of_a_mean_a_ratio_and_their_paired_differences_cover_the_exact_values() {
    let runs: Vec<_> = (0..SEEDS)
        .map(|seed| compare("dymaxion/attempts", &["rules.max_flow=0", "setup.resistance=2"], "setup.bonus=5", seed))
        .collect();
    let successes = |success: f64, flow: f64| 20.0 * (flow + (success - flow) * success);
    assert_covers(&runs, successes(0.65, 0.2), |results| results.cases[0].metrics["successes"]);
    assert_covers(&runs, 0.2, |results| results.cases[0].metrics["flow_rate"]);
    assert_covers(&runs, successes(0.75, 0.3) - successes(0.65, 0.2), |results| {
        results.comparisons[0].metrics["successes"].estimate
    });
    assert_covers(&runs, 0.1, |results| results.comparisons[0].metrics["flow_rate"].estimate);
}

#[test]
fn the_charts_of_every_experiment_are_legible() {
    let ask = |question| {
        let mut request = Request::new(question, Scenario::with("dymaxion/crawl", &["run.trials=30"]));
        request.options.max_trials = Some("30".into());
        experiment::answer(&request, &Watcher::new(&Control::default())).unwrap()
    };
    let sweeps: [&[&str]; _] = [
        &["rules.site_rate=0..1:0.02"],
        &["rules.roles.leader.perk=all"],
        &["setup.zones=1..70", "policy.flow=all"],
        &["policy.flow=all", "setup.zones=1..70"],
        &["party.roles.4=all", "party.vehicle.1=all", "rules.perks=all"],
    ];
    let mut all: Vec<_> = sweeps.map(|axes| ask(Question::Sweep { vary: typed(axes) })).into();
    all.push(ask(Question::Tune {
        vary: typed(&["rules.travel_difficulty=9..19"]),
        target: typed(&["win=0.5..0.6"]),
        across: typed(&["policy.mood=all"]),
        each: false,
    }));
    all.push(ask(Question::Sensitivity { origin: Vec::new() }));
    all.push(compare(
        "dungeonauts/season",
        &[],
        &format!("party.port=[{0},{0},{0}];rules.wage=1000", "dense_population"),
        1,
    ));
    for results in all {
        let page = crate::report::of(&results);
        assert!(page.charts().inspect(|chart| crate::render::chart::tests::assert_legible(chart)).count() > 0);
    }
}
