//! Times tabletune beside its yardsticks and prints ratios: `cargo bench`. Words after `--` pick rows by name.
//!
//! Each row is timed in turn with the `plain` yardstick, several times, and the median ratio is shown, so that a busy
//! or drifting machine moves both alike.

mod baseline;

use std::process::Command;
use std::time::Instant;

use tabletune::Scenario;

const ROUNDS: usize = 7;
const CHALLENGE: [&str; 2] = ["rules.pile_extra=12", "policy.banana=never"];
const EXPERT: &str = "policy.name=expert";
const TACTICS: &str = "policy.rule=[
    { when = 'has_banana and trouble + players > limit', banana = true, blue = 'min(4, pile - yellow)' },
    { when = 'pile <= yellow / 2', blue = 0 },
    { when = 'hindered', blue = 1 },
]";
const EXACT_WIN: f64 = 0.346_091_065;

/// Does some work, and returns the seconds that one trial of it took, or `None` if it cannot run here.
type Work = Box<dyn Fn() -> Option<f64>>;

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let rows: Vec<(&str, Work)> = vec![
        ("challenge, Python", python("python", 32_000)),
        ("challenge, Numba", python("numba", 640_000)),
        ("challenge, tuned yardstick", yardstick(baseline::tuned)),
        ("challenge, tabletune", product("bananas/challenge", &CHALLENGE, 2_000_000, 1)),
        ("challenge, tabletune, 2 threads", product("bananas/challenge", &CHALLENGE, 4_000_000, 2)),
        ("bananas/adventure", product("bananas/adventure", &[], 200_000, 1)),
        ("bananas/campaign", product("bananas/campaign", &[], 60_000, 1)),
        ("dymaxion/attempts", product("dymaxion/attempts", &[], 1_000_000, 1)),
        ("dymaxion/crawl", product("dymaxion/crawl", &[], 40_000, 1)),
        ("dungeonauts/moves", product("dungeonauts/moves", &[], 1_000_000, 1)),
        ("dungeonauts/season", product("dungeonauts/season", &[], 100_000, 1)),
        ("expert, bananas/challenge", product("bananas/challenge", &[CHALLENGE[0], EXPERT], 1_000_000, 1)),
        ("expert, bananas/adventure", product("bananas/adventure", &[EXPERT], 200_000, 1)),
        ("expert, dymaxion/crawl", product("dymaxion/crawl", &[EXPERT], 60_000, 1)),
        ("expert, dungeonauts/season", product("dungeonauts/season", &[EXPERT], 150_000, 1)),
        (
            "challenge, tabletune, three tactics",
            product("bananas/challenge", &[CHALLENGE[0], CHALLENGE[1], TACTICS], 1_000_000, 1),
        ),
    ];

    let plain = yardstick(baseline::plain);
    println!("{:44} {:>12} {:>14} {:>20}", "work", "ns a trial", "rate / plain's", "cost in plain trials");
    for (name, work) in
        rows.iter().filter(|(name, _)| filters.is_empty() || filters.iter().any(|word| name.contains(word)))
    {
        let rounds: Option<Vec<(f64, f64)>> = (0..ROUNDS).map(|_| work().zip(plain())).collect();
        let Some(mut rounds) = rounds else {
            println!("{name:44} cannot run here");
            continue;
        };
        rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (seconds, plain) = rounds[ROUNDS / 2];
        println!("{name:44} {:12.0} {:14.3} {:20.2}", seconds * 1e9, plain / seconds, seconds / plain);
    }
}

fn per_trial(trials: u64, work: impl FnOnce()) -> Option<f64> {
    let start = Instant::now();
    work();
    Some(start.elapsed().as_secs_f64() / trials as f64)
}

/// A yardstick counts only if it plays the same game.
fn check_win(win: f64, trials: u64) {
    assert!(
        (win - EXACT_WIN).abs() < 5.0 * 0.476 / (trials as f64).sqrt(),
        "a win rate of {win} is not the benchmark challenge's"
    );
}

fn yardstick(play: fn(u64) -> f64) -> Work {
    const TRIALS: u64 = 1_000_000;
    Box::new(move || per_trial(TRIALS, || check_win(play(TRIALS), TRIALS)))
}

fn python(engine: &'static str, trials: u64) -> Work {
    Box::new(move || {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/baseline.py");
        let output = Command::new("python3")
            .args([script, engine, &trials.to_string()])
            .env("NUMBA_NUM_THREADS", "1")
            .output()
            .ok()?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
        check_win(report["win"].as_f64()?, trials);
        Some(1.0 / report["trials_per_second"].as_f64()?)
    })
}

/// Simulates through the library, with every metric and breakdown tallied.
fn product(built_in: &str, changes: &[&str], trials: u64, threads: usize) -> Work {
    let mut scenario = Scenario::load(built_in).unwrap();
    scenario.set("run.trials", trials).unwrap();
    changes
        .iter()
        .filter_map(|change| change.split_once('='))
        .for_each(|(key, value)| scenario.set(key, value).unwrap());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    Box::new(move || per_trial(trials, || drop(pool.install(|| scenario.simulate().unwrap()))))
}
