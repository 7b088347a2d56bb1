//! Tests the engine and the experiments on a mock game that is built at run time. Unlike the built-in games, it has no
//! agents, its first metric is not a goal, and its trials can fault.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::typed;
use crate::dice::{Dice, Seed};
use crate::engine::{Control, Fault, Measure, Tally, Worker};
use crate::error::Error;
use crate::experiment::{self, Look, Question, Request, Watcher, WhichTrial};
use crate::model::*;
use crate::params::Sheet;
use crate::scenario::Scenario;
use crate::{render, report};

/// Each trial rolls a d1000. The player dies on `deadly` or less, and the trial faults on more than `sound`.
#[derive(Clone)]
struct Pit {
    deadly: i32,
    sound: i32,
    /// Counts the calls of `learn`, over all cases.
    learn_calls: Arc<AtomicUsize>,
}

fn die(trial: u64) -> i32 {
    Seed::new(1).trial(trial).scene(0).roll(1000)
}

impl Pit {
    fn trial(&self, trial: u64) -> Result<i64, Fault> {
        let fault = || Fault { trial, cause: Error::new("the pit has no bottom") };
        (die(trial) <= self.sound).then(|| (die(trial) <= self.deadly).into()).ok_or_else(fault)
    }
}

impl Worker<Counts> for Pit {
    fn play(&mut self, _: Seed, mut trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        trials.try_for_each(|trial| self.trial(trial).map(|died| rows.push(died)))
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        Counts { tally, breakdowns: Vec::new() }
    }
}

impl Binding for Pit {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        self.learn_calls.fetch_add(1, Relaxed);
        control.check_stopped()?;
        Ok(Habits { learnt: Arc::new(()), bytes: 0, is_fine_tuned: false })
    }

    fn describe(&self, _: &Habits) -> Vec<crate::model::Habit> {
        Vec::new()
    }

    fn blind_spots(&self, _: &Habits) -> Vec<String> {
        Vec::new()
    }

    fn worker<'a>(&'a self, _: &'a Habits, _: crate::engine::WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(self.clone())
    }

    fn replay(&self, _: &Habits, _: Seed, trial: u64, _: &mut Story, _: &Control) -> Result<Vec<i64>, Fault> {
        self.trial(trial).map(|died| vec![died])
    }

    fn views(&self) -> Vec<View> {
        Vec::new()
    }

    fn odds(&self) -> Vec<ExactTable> {
        Vec::new()
    }

    fn solve(&self, _: bool, _: &Control) -> Result<Solution, Unsolved> {
        Err(unsolvable("it is a test"))
    }

    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Returns a scenario of the mock game, and its counter of the calls of `learn`.
fn pit(changes: &[&str]) -> (Scenario, Arc<AtomicUsize>) {
    let learn_calls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&learn_calls);
    let rulebook = move |_: &str, sheet: &mut Sheet<'_>| {
        let deadly = sheet.printed("rules.deadly", "The highest face that kills").whole(900, 0..=1000);
        let sound = sheet.used_if(false, |sheet| sheet.assumed("rules.sound", "").whole(1000, 0..=1000));
        Ok(Arc::new(Pit { deadly, sound, learn_calls: Arc::clone(&counted) }) as Arc<dyn Binding>)
    };
    let died = Metric {
        name: "died".into(),
        meaning: "Fell in".into(),
        measure: Measure::Rate,
        seat: None,
        scale: Default::default(),
        leaves_out: Default::default(),
        goal: None,
    };
    let mode = Arc::new(Mode {
        name: "leap".into(),
        noun: "leap".into(),
        summary: String::new(),
        cost: 1,
        metrics: Metrics(vec![died]),
        starter_agent: None,
    });
    let game = Arc::new(Game {
        name: "pit".into(),
        title: "The Pit".into(),
        credit: String::new(),
        caveat: None,
        modes: vec![Arc::clone(&mode)],
        agents: Vec::new(),
        glossaries: Vec::new(),
        built_ins: Vec::new(),
        rulebook: Box::new(rulebook),
    });
    (Scenario::new(&game, &mode).changed(changes), learn_calls)
}

#[test]
fn a_first_metric_with_no_goal_is_no_win_rate_and_a_game_with_no_agents_names_none() {
    let results = pit(&["run.trials=2000"]).0.ask(Question::Report).unwrap();
    let page = render::markdown::render(&report::of(&results), false);
    assert!(page.contains("`died`"), "{page}");
    for word in ["win rate", " wins ", "forgiving", "agent"] {
        assert!(!page.contains(word), "`{word}` is in:\n{page}");
    }
}

#[test]
fn the_earliest_fault_is_reported_on_any_threads() {
    let (scenario, _) = pit(&["rules.sound=998", "run.trials=100000"]);
    let first = (0..).find(|&trial| die(trial) > 998).unwrap();
    for threads in [1, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let error = pool.install(|| scenario.ask(Question::Run)).unwrap_err();
        assert_eq!(error.message(), format!("in trial {first}: the pit has no bottom"));
        let found = pool.install(|| scenario.ask(Question::Replay(WhichTrial::Where("not died".into())))).unwrap();
        assert!(found.replays[0].trial < first);
    }
}

#[test]
fn a_case_is_learnt_once_however_many_looks_it_takes() {
    let questions = [
        (Question::Run, 1),
        (Question::Compare { variant: typed(&["rules.deadly=500"]), across: Vec::new() }, 2),
        (
            Question::Tune {
                vary: typed(&["rules.deadly=498..502"]),
                target: typed(&["died=0.5"]),
                each: false,
                across: Vec::new(),
            },
            6,
        ),
    ];
    for (question, cases) in questions {
        let (scenario, learn_calls) = pit(&["run.precision=0.002"]);
        assert!(scenario.ask(question).unwrap().total_trials > 40_000);
        assert_eq!(learn_calls.load(Relaxed), cases);
    }
}

#[test]
fn a_watcher_sees_the_estimates_narrow_and_changes_no_figure() {
    let (scenario, widths) = (pit(&["run.trials=50000"]).0, Mutex::new(Vec::new()));
    let look = |look: &Look<'_>| widths.lock().unwrap().push(look.estimate.half_width().unwrap());
    let control = Control::default();
    let watcher = Watcher { look: Some(&look), ..Watcher::new(&control) };
    let watched = experiment::answer(&Request::new(Question::Run, scenario.clone()), &watcher).unwrap();
    let widths = widths.into_inner().unwrap();
    assert!(widths.len() == 4 && widths.is_sorted_by(|a, b| a > b), "{widths:?}");
    assert_eq!(watched.cases[0].counts, scenario.run(50_000).cases[0].counts);
}

#[test]
fn learning_and_solving_can_be_stopped() {
    let control = Control::default();
    control.stop();
    for (built_in, question) in [
        ("bananas/challenge", Question::Solve { optimal: true }),
        ("dungeonauts/moves", Question::Solve { optimal: false }),
        ("dymaxion/crawl", Question::Run),
    ] {
        let scenario = Scenario::with(built_in, &["policy.name=expert"]);
        let results = experiment::answer(&Request::new(question, scenario), &Watcher::new(&control)).unwrap();
        assert!(results.partial && results.cases.is_empty(), "{built_in}");
    }
    for mode in ["bananas/adventure", "dymaxion/crawl", "dungeonauts/season"] {
        // Rules that no other test has put in a cache.
        let changes = if mode.starts_with("bananas") { &["rules.max_blue=37"][..] } else { &[] };
        let scenario = Scenario::with(mode, changes).changed(&["policy.name=expert"]);
        assert!(scenario.bind().unwrap().learn(&control).is_err(), "{mode}");
    }
}
