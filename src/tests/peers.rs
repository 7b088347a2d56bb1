//! Peers that divide a command among themselves give the results that one program gives.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::engine::Control;
use crate::experiment::{self, Question, Request, Watcher};
use crate::host::{Disk, Host, Peers};
use crate::native::{HOST, REGISTRY, STACK_BYTES};
use crate::scenario::Scenario;

/// Peers on threads, with a channel from each to each.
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

fn alone() -> Control {
    Control::new(Host { cache: None, ..HOST }, None)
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
    let questions = [
        ("bananas/adventure", "run.trials=1001", compare),
        ("dymaxion/crawl", "run.trials=2", Question::Run),
        ("library/market", "run.trials=500", Question::Run),
        ("library/skirmish", "run.trials=300", Question::Sweep { vary: vec!["rules.potions=0..2".to_owned()] }),
    ];
    for (source, trials, question) in questions {
        let wanted = answer(fresh(source, &[trials]), &question, &alone());
        assert!(wanted.is_ok(), "{wanted:?}");
        let found = on_peers(3, |control, _| answer(fresh(source, &[trials]), &question, control));
        assert!(found.iter().all(|it| *it == wanted), "{source}");
    }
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
