//! Tests that a crawl's `success_by_task` breakdown agrees with its metrics.

use crate::model::Cell;
use crate::results::Results;
use crate::scenario::Scenario;

use super::Task;

const TRIALS: u64 = 300;

/// How often the task succeeded, and how often it came up.
fn success(results: &Results, task: Task) -> (u64, u64) {
    let table = results.cases[0].counts.as_ref().unwrap().breakdown("success_by_task").unwrap();
    let Cell::Share(successes, all) = table.cells[task as usize] else { panic!("it is a table of shares") };
    (successes, all)
}

/// A metric's sum over all trials.
fn total(results: &Results, metric: &str) -> u64 {
    let metric = results.metrics.iter().find(|it| it.name == metric).unwrap();
    (results.cases[0].estimate(metric).estimate.unwrap() * TRIALS as f64).round() as u64
}

#[test]
fn success_by_task_counts_what_is_settled_without_a_roll() {
    let changes = [
        "rules.roles.leader.perk=multipass",
        "rules.roles.paths.perk=resources",
        "rules.restock=daily",
        "rules.mishaps.purposeful=[{weight=20, effects=['get lost']}]",
    ];
    let results = Scenario::with("dymaxion/crawl", &changes).run(TRIALS);
    let [sites, explored, days, rest_days, times_lost] =
        ["sites", "sites_explored", "days", "rest_days", "times_lost"].map(|metric| total(&results, metric));
    assert_eq!(success(&results, Task::Explore), (explored, sites));
    assert_eq!(success(&results, Task::Navigate), (days - rest_days - times_lost, days - rest_days));
    assert_eq!([Task::Restock, Task::Shelter].map(|task| success(&results, task).1), [days; 2]);
}
