//! Peers that divide a command among themselves give the results that one program gives.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use crate::dice::Seed;
use crate::engine::{Control, Job};
use crate::experiment::{self, Question, Request, Watcher};
use crate::host::{Clock, Disk, Host, Peers};
use crate::model::Simulation;
use crate::native::{HOST, REGISTRY, STACK_BYTES};
use crate::results::Results;
use crate::scenario::Scenario;

/// Peers on threads, with a channel from each to each. The first is told that it is always the slowest.
struct Channels {
    rank: usize,
    to: Vec<Sender<Vec<u8>>>,
    from: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Peers for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.to.len()
    }

    fn all_gather(&self, own: &[u8]) -> Option<Vec<Vec<u8>>> {
        self.to.iter().for_each(|peer| _ = peer.send(own.to_vec()));
        self.from.lock().unwrap().iter().map(|peer| peer.recv().ok()).collect()
    }

    fn is_awaited(&self) -> bool {
        self.rank == 0
    }
}

/// Goes on by a fixed step whenever it is read, so that work seems to take as long on any machine.
struct Ticks {
    readings: AtomicU32,
    step: Duration,
}

impl Clock for Ticks {
    fn now(&self) -> Duration {
        self.step * self.readings.fetch_add(1, Relaxed)
    }
}

/// What `work` gives on each of so many peers, each of which has one thread.
fn on_peers<T: Send>(count: usize, work: impl Fn(&Control, usize) -> T + Sync) -> Vec<T> {
    let mut peers = Vec::from_iter((0..count).map(|rank| Channels { rank, to: Vec::new(), from: Mutex::default() }));
    for (one, other) in (0..count * count).map(|pair| (pair / count, pair % count)) {
        let (sender, receiver) = channel();
        peers[one].to.push(sender);
        peers[other].from.get_mut().unwrap().push(receiver);
    }
    let run = |channels: Channels| {
        let (rank, mut control) = (channels.rank, alone());
        control.peers = Some(Box::new(channels));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap();
        pool.install(|| work(&control, rank))
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(peers.into_iter().map(|channels| scope.spawn(|| run(channels))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Its shares seem long enough to divide.
fn alone() -> Control {
    ticking(Duration::from_millis(1))
}

fn ticking(step: Duration) -> Control {
    let clock = Box::leak(Box::new(Ticks { readings: AtomicU32::new(0), step }));
    Control::new(Host { cache: None, clock, ..HOST }, None)
}

/// Loads a game afresh, so that it has learnt nothing.
fn fresh(source: &str, changes: &[&str]) -> Scenario {
    Scenario::load(&REGISTRY.on(Disk::new(HOST.files)), source).unwrap().changed(changes)
}

fn answer(scenario: Scenario, question: &Question, control: &Control) -> Result<String, String> {
    let results = experiment::answer(&Request::new(question.clone(), scenario), &Watcher::new(control));
    results.map(|it| serde_json::to_string(&it).unwrap()).map_err(|error| error.to_string())
}

/// The path of a game file with these rules, and its folder.
fn written(rules: &str) -> (String, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.game"), rules).unwrap();
    (folder.path().join("t.game").to_str().unwrap().to_owned(), folder)
}

#[test]
fn experiments_give_the_same_results_on_three_peers() {
    let compare = Question::Compare { variant: vec!["party.players=3".to_owned()], across: Vec::new() };
    let agents = ["policy.name=novice", "policy.name=fixed"];
    let questions = [
        ("bananas/adventure", "run.trials=1001", compare),
        ("dymaxion/crawl", "run.trials=2", Question::Run),
        ("library/market", "run.trials=500", Question::Run),
        ("library/market", "run.trials=200", Question::Tournament { variant: agents.map(str::to_owned).to_vec() }),
        ("library/skirmish", "run.trials=300", Question::Sweep { vary: vec!["rules.potions=0..2".to_owned()] }),
    ];
    for (source, trials, question) in questions {
        let wanted = answer(fresh(source, &[trials]), &question, &alone());
        assert!(wanted.is_ok(), "{wanted:?}");
        let found = on_peers(3, |control, _| answer(fresh(source, &[trials]), &question, control));
        assert!(found.iter().all(|it| *it == wanted), "{source}");
    }
}

/// The trials of each interim result, and the final results.
fn previewed(length: &str, control: &Control) -> (Vec<u64>, String) {
    let looks = Mutex::new(Vec::new());
    let note = |results: &Results| looks.lock().unwrap().push(results.cases[0].trials);
    let request = Request::new(Question::Run, fresh("bananas/challenge", &[length]));
    let results = experiment::answer(&request, &Watcher { so_far: Some(&note), ..Watcher::new(control) }).unwrap();
    (looks.into_inner().unwrap(), serde_json::to_string(&results).unwrap())
}

#[test]
fn quick_trials_are_previewed_less_often_but_no_look_that_may_end_them_is_missed() {
    let looks = |length, seconds| previewed(length, &ticking(Duration::from_secs(seconds))).0;
    assert_eq!(looks("run.trials=1000", 1), [40, 80, 160, 320, 640, 1000]);
    assert_eq!(looks("run.trials=50000", 0), [40, 320, 2560, 20_480, 50_000]);
    assert_eq!(looks("run.precision=0.0003", 0), [40, 320, 2560, 10_000, 20_000, 40_000]);
}

#[test]
fn peers_whose_clocks_differ_preview_the_same_trials_and_end_with_the_usual_results() {
    for length in ["run.trials=30000", "run.precision=0.0003"] {
        let wanted = answer(fresh("bananas/challenge", &[length]), &Question::Run, &alone()).unwrap();
        let found = on_peers(3, |control, _| previewed(length, control));
        assert!(found.iter().all(|(looks, results)| *looks == found[0].0 && *results == wanted), "{length}");
    }
}

#[test]
fn a_slow_peer_hands_its_trials_over_and_each_is_played_once() {
    let scenario = fresh("bananas/challenge", &[]);
    let found = on_peers(3, |control, rank| {
        let cases = &[Simulation::learn(scenario.bind().unwrap(), control).ok().unwrap()];
        let job = Job { cases, layout: &scenario.metrics().layout(), seed: Seed::new(1), trials: 100..3100, control };
        let shares = job.divided(|share, watch| {
            let count = share.run(watch)?.first().map_or(0, |counts| counts.tally.trials);
            Ok(Vec::from_iter(share.trials.clone().take(count as usize).map(|trial| (trial, rank))))
        });
        (shares.unwrap().concat(), control.played())
    });
    assert!(found.iter().all(|it| *it == found[0]));
    let (mut players, counted) = found[0].clone();
    players.sort_unstable();
    assert!(players.iter().map(|(trial, _)| *trial).eq(100..3100));
    assert_eq!(counted, 3000);
    assert!(players.iter().filter(|(_, rank)| *rank == 0).count() < 30);
}

#[test]
fn peers_learn_the_same_policy_though_one_of_them_knows_it_already() {
    let (path, _folder) = written(include_str!("../../scenarios/library/kuhn.game"));
    let load = || fresh(&path, &["policy.name=expert", "run.effort=quick", "run.trials=2000"]);
    let practised = load();
    let wanted = answer(practised.clone(), &Question::Run, &alone());
    let scenario = |rank| if rank == 1 { practised.clone() } else { load() };
    let found = on_peers(2, |control, rank| answer(scenario(rank), &Question::Run, control));
    assert!(wanted.is_ok() && found == [wanted.clone(), wanted]);
}

#[test]
fn every_peer_reports_the_earliest_fault() {
    let (path, _folder) = written("metric x = 0\nplay:\n    x = 1 / (d1000 - 1)\n");
    let run = |control: &Control| answer(fresh(&path, &["run.trials=6000"]), &Question::Run, control);
    let wanted = run(&alone());
    assert!(wanted.as_ref().is_err_and(|error| error.contains("trial")), "{wanted:?}");
    assert_eq!(on_peers(16, |control, _| run(control)), vec![wanted; 16]);
}

#[test]
fn when_one_peer_is_stopped_none_has_whole_results() {
    let are_whole = on_peers(2, |control, rank| {
        (rank == 1).then(|| control.stop());
        let results = answer(fresh("bananas/challenge", &["run.trials=1000"]), &Question::Run, control);
        (control.is_stopped(), results.is_ok_and(|json| json.contains("\"partial\":false")))
    });
    assert_eq!(are_whole, [(true, false); 2]);
}
