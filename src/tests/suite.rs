//! The invariants that every game must pass, such as determinism on any number of threads, replays that match their
//! trials, and no allocation in a trial. Each test runs over the whole registry, so a new game is covered at once.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::dice::Seed;
use crate::engine::{Backend, Batch, Control, Measure, Source, WorkerContext};
use crate::experiment::{self, Question, Request, Watcher, WhichTrial};
use crate::help;
use crate::model::{Game, Story};
use crate::native::REGISTRY;
use crate::output::{self, Folder};
use crate::params::Section;
use crate::render::chart::tests::assert_legible;
use crate::results::Results;
use crate::scenario::Scenario;
use crate::{render, report};

fn modes_of(game: &Arc<Game>) -> Vec<Scenario> {
    game.modes.iter().map(|mode| Scenario::new(game, mode)).collect()
}

/// The default scenario for each mode of the games that are written in Rust.
pub fn modes_in_rust() -> impl Iterator<Item = Scenario> {
    REGISTRY.games.iter().flat_map(modes_of)
}

/// The default scenario for each mode of every game, including the library's game files.
pub fn modes() -> impl Iterator<Item = Scenario> {
    let library =
        REGISTRY.library.iter().map(|bundle| REGISTRY.named(Path::new(""), &bundle.library_name()).unwrap().game);
    modes_in_rust().chain(library.flat_map(|game| modes_of(&game)))
}

/// Every mode, once with each agent. A game file's agents take seconds to learn, so most game files are played only by
/// the novice and the fixed agent.
fn ladders() -> impl Iterator<Item = Scenario> {
    modes().flat_map(|scenario| {
        let played_by = |agent: &crate::model::Agent| {
            scenario.changed(&[&format!("policy.name={}", agent.name), "run.effort=quick"])
        };
        let alone = scenario.game.agents.is_empty().then(|| scenario.clone());
        let is_quick = |agent: &&crate::model::Agent| match (scenario.source.as_str(), agent.name.as_str()) {
            ("library/pig/solo" | "library/progress-clock/play", _) | ("library/pig/duel", "steady" | "expert") => true,
            (_, agent) => scenario.game.written().is_none() || ["novice", "fixed"].contains(&agent),
        };
        scenario.game.agents.iter().filter(is_quick).map(played_by).chain(alone).collect::<Vec<_>>()
    })
}

/// Changes under which no trial of the game is won, and changes under which all are.
fn hopeless_and_certain(game: &str) -> [&'static [&'static str]; 2] {
    match game {
        "bananas" => [&["rules.pile_extra=1000"], &["rules.limit_extra=1000"]],
        "dymaxion" => [&["setup.days=2"], &["setup.zones=1", "rules.down_at=9", "rules.trauma.down_on=-100"]],
        "dungeonauts" => [&["rules.wage=1000"], &["setup.cash=1000"]],
        _ => panic!("say how {game} is lost and won for certain"),
    }
}

/// The metrics of each trial of an ordinary run, in trial order.
fn rows(scenario: &Scenario, trials: u64) -> Vec<Vec<i64>> {
    let (control, rows) = (Control::default(), Mutex::new(BTreeMap::new()));
    let keep = |batch: &Batch<'_>| {
        rows.lock().unwrap().extend(batch.rows().map(|(trial, row)| (trial, row.to_vec())));
        ControlFlow::Continue(())
    };
    let request = Request::new(Question::Run, scenario.changed(&[&format!("run.trials={trials}")]));
    experiment::answer(&request, &Watcher { batch: Some(&keep), ..Watcher::new(&control) }).unwrap();
    rows.into_inner().unwrap().into_values().collect()
}

/// The contents of each file that is written for these results.
fn files(results: &Results) -> Vec<Vec<u8>> {
    let out = tempfile::tempdir().unwrap();
    let folder = Folder::open(out.path()).unwrap();
    output::write(results, &report::of(results), &folder, output::Options::default()).unwrap();
    folder
        .publish(output::RunOutcome::Finished)
        .unwrap()
        .names
        .iter()
        .map(|name| std::fs::read(out.path().join(name)).unwrap())
        .collect()
}

/// Asserts that a snapshot file in the repository holds `text`. `UPDATE_EXPECT=1` rewrites the file.
fn assert_current(file: &str, text: &str) {
    expect_test::expect_file![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file)].assert_eq(text);
}

/// Asserts that the first case's estimates are finite and inside their intervals, that its endings add up to 100%, and
/// that the report's charts are legible.
pub fn assert_valid(results: &Results) {
    let case = &results.cases[0];
    for metric in results.metrics.iter().filter(|metric| case.has(metric)) {
        let figure = case.estimate(metric);
        assert!(figure.estimate.is_some_and(f64::is_finite) || !metric.is_counted(), "{}: {figure:?}", metric.name);
        if let (Some(value), Some((low, high))) = (figure.estimate, figure.interval()) {
            assert!(low <= value && value <= high && high.is_finite(), "{}: {figure:?}", metric.name);
        }
        if metric.is_rate() {
            assert!(figure.interval().is_some_and(|(low, high)| 0.0 <= low && low < high && high <= 1.0));
        }
    }
    for (sample, range) in case.counts.iter().flat_map(|counts| counts.tally.samples.iter().zip(&counts.tally.ranges)) {
        let is_within = |(least, most)| sample.histogram.bins().all(|(value, _)| (least..=most).contains(&value));
        assert!(range.is_none_or(is_within), "{:?} leaves {range:?}", sample.histogram);
    }
    let endings: Vec<_> = results.metrics.iter().filter(|metric| metric.measure == Measure::Ending).collect();
    let ended: f64 = endings.iter().filter_map(|metric| case.estimate(metric).estimate).sum();
    assert!(endings.is_empty() || (ended - 1.0).abs() < 1e-9, "each trial ends in exactly one way");
    assert!(results.charts.iter().all(|view| case.counts.as_ref().unwrap().breakdown(&view.name).is_some()));
    report::of(results).charts().for_each(assert_legible);
}

#[test]
fn files_are_the_same_bytes_on_any_number_of_threads() {
    for (scenario, trials) in modes().flat_map(|scenario| [(scenario.clone(), 3), (scenario, 10_001)]) {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| files(&scenario.run(trials)))
        };
        let alone = on(1);
        assert!(alone.len() >= 4 && alone == on(2) && alone == on(7), "{} at {trials}", scenario.source);
    }
}

#[test]
fn a_trial_alone_silent_or_narrated_equals_that_trial_in_a_batch() {
    for scenario in ladders() {
        let (simulation, mut alone) = (scenario.clone().measured().unwrap().simulation(), Vec::new());
        for (trial, counted) in (0..).zip(rows(&scenario, 200)) {
            simulation
                .worker(WorkerContext { control: &Control::default(), trials: 1 })
                .play(Seed::new(1), trial..trial + 1, &mut alone)
                .unwrap();
            assert_eq!(alone, counted, "{} trial {trial}", scenario.source);
            assert_eq!(
                simulation.replay(Seed::new(1), trial, &mut Story::default(), &Control::default()).unwrap(),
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
            let totals: Vec<f64> = rows(&scenario.changed(&[seed]), TRIALS as u64)
                .iter()
                .map(|row| (row[0] + row.iter().sum::<i64>()) as f64)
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
        let results = scenario.ask(Question::Replay(WhichTrial::First)).unwrap();
        report::of(&results).charts().for_each(assert_legible);
        let told = anstream::adapter::strip_str(&render::terminal::render(&report::of(&results), 120)).to_string();
        assert_current(&format!("tests/replays/{}.txt", scenario.source.replace('/', "-")), &told);
    }
}

#[test]
fn each_games_reference_page_is_current() {
    for game in &REGISTRY.games {
        let page = render::markdown::render(&help::reference::explain(game, None), false);
        let notice =
            format!("<!-- `tabletune explain {}`, kept current by `UPDATE_EXPECT=1 cargo test`. -->", game.name);
        assert_current(&format!("docs/reference/{}.md", game.name), &format!("{notice}\n\n{page}"));
    }
}

#[test]
fn a_single_trial_gives_valid_numbers_and_charts() {
    modes().for_each(|scenario| assert_valid(&scenario.run(1)));
}

#[test]
fn all_wins_and_no_wins_give_valid_numbers_and_charts() {
    for scenario in modes_in_rust().filter(|scenario| scenario.metrics()[0].is_rate()) {
        for (changes, win) in hopeless_and_certain(&scenario.game.name).into_iter().zip([0.0, 1.0]) {
            let results = scenario.changed(changes).run(200);
            assert_eq!(results.cases[0].metrics[0].estimate, Some(win), "{} with {changes:?}", scenario.source);
            assert_valid(&results);
        }
    }
}

#[test]
fn trials_allocate_nothing() {
    for (scenario, backend) in ladders().flat_map(|it| [(it.clone(), Backend::Interpreted), (it, Backend::Compiled)]) {
        let (simulation, control, mut rows) =
            (scenario.simulation(), &Control::new(crate::native::HOST, Some(backend)), Vec::new());
        let mut worker = simulation.worker(WorkerContext { control, trials: 1000 });
        // The first pass warms up: it builds the outcome tables and grows the histograms that these trials need.
        worker.play(Seed::new(1), 0..500, &mut rows).unwrap();
        let again = allocation_counter::measure(|| worker.play(Seed::new(1), 0..500, &mut rows).unwrap());
        assert_eq!(again.count_total, 0, "{}", scenario.source);
    }
}

#[test]
fn every_built_in_is_listed_and_runs_and_each_mode_has_its_defaults() {
    for game in &REGISTRY.games {
        let folder = std::fs::read_dir(format!("{}/scenarios/{}", env!("CARGO_MANIFEST_DIR"), game.name)).unwrap();
        let rules = REGISTRY.in_library(&game.name).unwrap();
        assert_eq!(folder.count(), game.built_ins.len() + rules.0.len(), "{}", game.name);
        game.built_ins.iter().for_each(|it| assert_valid(&Scenario::built_in(&REGISTRY, &it.name).unwrap().run(300)));
    }
    for scenario in modes_in_rust() {
        let built_in = Scenario::built_in(&REGISTRY, &scenario.source).unwrap();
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
            let starter =
                Scenario::from_text(&REGISTRY, "starter", &help::template::starter(&scenario, tables)).unwrap();
            let agent = scenario.mode.starter_agent.as_ref().map(|agent| format!("policy.name={agent}"));
            assert_eq!(
                rows(&starter, 20),
                rows(&scenario.changed(agent.as_deref().as_slice()), 20),
                "{}",
                scenario.source
            );
        }
    }
}

#[test]
fn every_file_in_the_library_is_listed_and_has_no_warning() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/library")).unwrap();
    let others = REGISTRY
        .library
        .iter()
        .filter(|it| REGISTRY.games.iter().all(|game| it.root() != format!("{}.game", game.name)));
    assert_eq!(folder.count(), others.map(|bundle| bundle.0.len()).sum::<usize>());
    for bundle in &REGISTRY.library {
        let game = REGISTRY.held(bundle).unwrap().game;
        assert!(game.written().is_some_and(|it| it.cautions.is_empty() && it.about.is_some()), "{}", game.name);
    }
}

#[test]
fn every_key_stands_under_the_heading_of_its_section() {
    for param in modes().flat_map(|scenario| scenario.params()) {
        let heading = match param.section {
            Section::Party => "party.",
            Section::Setup => "setup.",
            Section::Rules => "rules.",
            Section::Agent => "policy.name",
            Section::Opponent => "policy.opponent",
            Section::Seats => "policy.seats",
            Section::Tactics => "policy.rule",
            Section::Choices => "policy.",
            Section::Scenario => panic!("a game declares {}", param.key),
        };
        assert!(param.key.starts_with(heading), "{} is under {:?}", param.key, param.section);
    }
}
