//! What must hold for every game. Each test runs over the registry, so a new game gets them all.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::GAMES;
use super::agents::Agent;
use crate::dice::Seed;
use crate::engine::{Batch, Measure};
use crate::experiment::{Lab, Pick, Replaying, Run};
use crate::output::chart::tests::assert_legible;
use crate::output::{self, Folder, pages};
use crate::params::Word;
use crate::results::Results;
use crate::scenario::Scenario;

pub fn modes() -> impl Iterator<Item = Scenario> {
    GAMES.iter().flat_map(|game| game.modes.iter().map(move |mode| Scenario::new(game, mode)))
}

/// Every mode, with each agent.
fn ladders() -> impl Iterator<Item = Scenario> {
    modes().flat_map(|scenario| {
        Agent::names().iter().map(move |agent| changed(&scenario, &[&format!("policy.name={agent}")]))
    })
}

pub fn changed(scenario: &Scenario, changes: &[&str]) -> Scenario {
    let mut scenario = scenario.clone();
    changes.iter().for_each(|change| scenario.set_flag("--set", change).unwrap());
    scenario
}

pub fn run(scenario: &Scenario, trials: u64) -> Results {
    let lab = Lab::default();
    Run::plan(&changed(scenario, &[&format!("run.trials={trials}")]), &lab).unwrap().play(&lab).unwrap()
}

/// Each trial's row, as counted in a run.
fn rows(scenario: &Scenario, trials: u64) -> Vec<Vec<i64>> {
    let (lab, rows) = (Lab::default(), Mutex::new(BTreeMap::new()));
    let keep = |batch: &Batch<'_>| {
        rows.lock().unwrap().extend(batch.rows().map(|(trial, row)| (trial, row.to_vec())));
        ControlFlow::Continue(())
    };
    Run::plan(&changed(scenario, &[&format!("run.trials={trials}")]), &lab).unwrap().play_watched(&lab, &keep).unwrap();
    rows.into_inner().unwrap().into_values().collect()
}

fn files(results: &Results) -> Vec<Vec<u8>> {
    let out = tempfile::tempdir().unwrap();
    let folder = Folder::open(out.path()).unwrap();
    output::write(results, &pages::of(results), &folder, output::Options::default()).unwrap();
    folder.commit().unwrap().iter().map(|name| std::fs::read(out.path().join(name)).unwrap()).collect()
}

fn assert_current(file: &str, text: &str) {
    expect_test::expect_file![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file)].assert_eq(text);
}

pub fn assert_valid(results: &Results) {
    let case = &results.cases[0];
    for metric in &results.metrics {
        let figure = case.estimate(metric);
        assert!(figure.estimate.is_some_and(f64::is_finite) || !metric.is_counted(), "{}: {figure:?}", metric.name);
        if let (Some(value), Some((low, high))) = (figure.estimate, figure.interval()) {
            assert!(low <= value && value <= high && high.is_finite(), "{}: {figure:?}", metric.name);
        }
        if metric.is_rate() {
            assert!(figure.interval().is_some_and(|(low, high)| 0.0 <= low && low < high && high <= 1.0));
        }
    }
    let endings: Vec<_> = results.metrics.iter().filter(|metric| metric.measure == Measure::Ending).collect();
    let ended: f64 = endings.iter().filter_map(|metric| case.estimate(metric).estimate).sum();
    assert!(endings.is_empty() || (ended - 1.0).abs() < 1e-9, "each trial ends in exactly one way");
    assert!(results.charts.iter().all(|view| case.tally.as_ref().unwrap().breakdown(&view.name).is_some()));
    pages::of(results).charts().for_each(assert_legible);
}

#[test]
fn files_are_the_same_bytes_on_any_number_of_threads() {
    for (scenario, trials) in modes().flat_map(|scenario| [(scenario.clone(), 3), (scenario, 10_001)]) {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| files(&run(&scenario, trials)))
        };
        let alone = on(1);
        assert!(alone.len() >= 4 && alone == on(2) && alone == on(7), "{} at {trials}", scenario.source);
    }
}

#[test]
fn a_trial_alone_silent_or_narrated_equals_that_trial_in_a_batch() {
    for scenario in ladders() {
        let (simulation, mut alone) = (scenario.simulation().unwrap(), Vec::new());
        for (trial, counted) in (0..).zip(rows(&scenario, 200)) {
            simulation.worker().play(Seed::new(1), trial..trial + 1, &mut alone);
            assert_eq!(alone, counted, "{} trial {trial}", scenario.source);
            assert_eq!(
                simulation.replay(Seed::new(1), trial).1,
                counted,
                "{} trial {trial}, narrated",
                scenario.source
            );
        }
    }
}

#[test]
fn seeds_42_and_43_are_unrelated_at_any_offset() {
    const TRIALS: usize = 4000;
    for scenario in modes() {
        let [first, second] = ["run.seed=42", "run.seed=43"].map(|seed| {
            let totals: Vec<f64> = rows(&changed(&scenario, &[seed]), TRIALS as u64)
                .iter()
                .map(|row| row.iter().sum::<i64>() as f64)
                .collect();
            let mean = totals.iter().sum::<f64>() / TRIALS as f64;
            let spread = totals.iter().map(|total| (total - mean).powi(2)).sum::<f64>().sqrt();
            totals.iter().map(|total| (total - mean) / spread).collect::<Vec<_>>()
        });
        for (a, b) in [(&first[..], &second[..]), (&first[1..], &second[..]), (&first[..], &second[1..])] {
            let correlation: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
            assert!(correlation.abs() < 4.5 / (TRIALS as f64).sqrt(), "{}: {correlation}", scenario.source);
        }
    }
}

#[test]
fn each_mode_replays_as_recorded() {
    for scenario in modes() {
        let results = Replaying::plan(&scenario, &Lab::default()).unwrap().play(&Pick::Trial(0), &Lab::default());
        pages::of(&results).charts().for_each(assert_legible);
        let told = anstream::adapter::strip_str(&output::terminal::render(&pages::of(&results), 120)).to_string();
        assert_current(&format!("tests/replays/{}.txt", scenario.source.replace('/', "-")), &told);
    }
}

#[test]
fn each_games_reference_page_is_current() {
    for game in GAMES {
        let page = output::markdown::render(&pages::reference::explain(game, None), false);
        let notice =
            format!("<!-- `tabletune explain {}`, kept current by `UPDATE_EXPECT=1 cargo test`. -->", game.name);
        assert_current(&format!("docs/reference/{}.md", game.name), &format!("{notice}\n\n{page}"));
    }
}

#[test]
fn a_single_trial_gives_valid_numbers_and_charts() {
    modes().for_each(|scenario| assert_valid(&run(&scenario, 1)));
}

#[test]
fn all_wins_and_no_wins_give_valid_numbers_and_charts() {
    for scenario in modes().filter(|scenario| scenario.metrics()[0].is_rate()) {
        for (changes, win) in scenario.game.foregone.into_iter().zip([0.0, 1.0]) {
            let results = run(&changed(&scenario, changes), 200);
            assert_eq!(results.cases[0].metrics[0].estimate, Some(win), "{} with {changes:?}", scenario.source);
            assert_valid(&results);
        }
    }
}

#[test]
fn trials_allocate_nothing() {
    for scenario in ladders() {
        let (simulation, mut rows) = (scenario.simulation().unwrap(), Vec::new());
        let mut worker = simulation.worker();
        // The first pass builds the tables and stretches the histograms that these trials need.
        worker.play(Seed::new(1), 0..500, &mut rows);
        let again = allocation_counter::measure(|| worker.play(Seed::new(1), 0..500, &mut rows));
        assert_eq!(again.count_total, 0, "{}", scenario.source);
    }
}

#[test]
fn every_built_in_is_listed_and_runs_and_each_mode_has_its_defaults() {
    for game in GAMES {
        let folder = std::fs::read_dir(format!("{}/scenarios/{}", env!("CARGO_MANIFEST_DIR"), game.name)).unwrap();
        assert_eq!(folder.count(), game.built_ins.len(), "{}", game.name);
        game.built_ins.iter().for_each(|(name, _)| assert_valid(&run(&Scenario::built_in(name).unwrap(), 300)));
    }
    for scenario in modes() {
        let built_in = Scenario::built_in(&scenario.source).unwrap();
        assert_eq!(built_in.mode.name, scenario.mode.name);
        assert!(built_in.params().iter().all(|param| *built_in.value_of(param) == param.default));
    }
}

#[test]
fn every_default_is_valid_and_every_starter_holds_the_defaults() {
    for scenario in modes() {
        for param in scenario.params() {
            assert_eq!(param.kind.check(&param.key, &param.default).unwrap(), param.default, "{}", param.key);
        }
        for tables in [false, true] {
            let starter = Scenario::from_text("starter", &output::template::starter(&scenario, tables)).unwrap();
            assert_eq!(
                rows(&starter, 20),
                rows(&changed(&scenario, &["policy.name=expert"]), 20),
                "{}",
                scenario.source
            );
        }
    }
}
