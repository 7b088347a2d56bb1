//! The workloads that the benchmarks measure: tabletune as a library and as a command, and the yardsticks in Rust and
//! Python. Each function returns a closure that takes one measurement.

use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tabletune::Scenario;
use tempfile::TempDir;

/// The exact chance of winning the benchmark challenge.
const EXACT_WIN: f64 = 0.346_091_065;

/// Takes one measurement, of time or memory. Returns `None` if it cannot run here, as when a Python package is missing.
pub type Work = Box<dyn Fn() -> Option<f64>>;

fn nanoseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_nanos() as f64, result)
}

/// Asserts that a win rate is within five standard errors of the known one, to show that a yardstick plays the same
/// game.
fn check_win(win: f64, known: f64, trials: u64) {
    let standard_error = (known * (1.0 - known) / trials as f64).sqrt();
    assert!((win - known).abs() < 5.0 * standard_error, "a win rate of {win} is not that of the game, {known}");
}

/// Times a Rust version of the benchmark challenge, in nanoseconds per trial (or milliseconds per million trials).
pub fn yardstick(play: fn(u64) -> f64) -> Work {
    by_hand(play, EXACT_WIN, 1_000_000)
}

/// Times a game that is written directly in Rust, in nanoseconds per trial. `win` is its known win rate.
pub fn by_hand(play: fn(u64) -> f64, win: f64, trials: u64) -> Work {
    Box::new(move || Some(nanoseconds(|| check_win(play(trials), win, trials)).0 / trials as f64))
}

/// Times OpenSpiel's Pig between random bots, in nanoseconds per action (a roll or a choice).
pub fn open_spiel() -> Work {
    Box::new(|| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/open_spiel_pig.py");
        let output = Command::new("python3").args([script, "10000"]).output().ok()?;
        Some(1e9 / serde_json::from_slice::<serde_json::Value>(&output.stdout).ok()?["actions_per_second"].as_f64()?)
    })
}

/// Times `library/pig/duel` between novices, in nanoseconds per action (a roll or a choice). The actions are counted
/// beforehand, with an instrumented copy of the rules.
pub fn pig_actions() -> Work {
    let (folder, novice) = (TempDir::new().unwrap(), ["policy.name=novice"]);
    let counting = include_str!("../../scenarios/library/pig.game")
        .replace("let face = d6", "actions += 1\n        let face = d6")
        .replace("choose action", "actions += 1\n        choose action");
    std::fs::write(folder.path().join("pig.game"), counting + "\nmetric actions = 0\n").unwrap();
    let mut scenario = Scenario::load(folder.path().join("pig.game/duel")).unwrap();
    scenario.set("policy.name", "novice").unwrap();
    let actions = scenario.simulate().unwrap().estimate("actions").unwrap().value();
    let trial = simulation("library/pig/duel", &novice, 500_000, 1, None);
    Box::new(move || Some(trial()? / actions))
}

/// Times `baseline.py` with the engine `python` or `numba`, in nanoseconds per trial.
pub fn python(engine: &'static str, trials: u64) -> Work {
    Box::new(move || {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/baseline.py");
        let mut python = Command::new("python3");
        let output = python.args([script, engine, &trials.to_string()]).env("NUMBA_NUM_THREADS", "1").output().ok()?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
        check_win(report["win"].as_f64()?, EXACT_WIN, trials);
        Some(1e9 / report["trials_per_second"].as_f64()?)
    })
}

/// Times a simulation through the library API, with every metric and breakdown tallied. The result is in nanoseconds
/// per trial, or per unit of the metric `per`, such as per roll.
pub fn simulation(built_in: &str, changes: &[&str], trials: u64, threads: usize, per: Option<&'static str>) -> Work {
    let mut scenario = Scenario::load(built_in).unwrap();
    scenario.set("run.trials", trials).unwrap();
    for (key, value) in changes.iter().filter_map(|change| change.split_once('=')) {
        scenario.set(key, value).unwrap();
    }
    Box::new(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (time, results) = nanoseconds(|| pool.install(|| scenario.simulate().unwrap()));
        Some(time / trials as f64 / per.map_or(1.0, |metric| results.estimate(metric).unwrap().value()))
    })
}

/// Times parsing and checking a game file that has `functions` small functions, in milliseconds.
pub fn checking(functions: usize) -> Work {
    let folder = TempDir::new().unwrap();
    let chain: String =
        (1..=functions).map(|n| format!("def f{n}(n):\n    return f{}(n) + d6 * 2 - 7\n", n - 1)).collect();
    let game = format!("metric x = 0\ndef f0(n):\n    return n\n{chain}play:\n    x = f{functions}(0)\n");
    std::fs::write(folder.path().join("long.game"), game).unwrap();
    Box::new(move || Some(nanoseconds(|| Scenario::load(folder.path().join("long.game")).unwrap()).0 / 1e6))
}

/// Writes a game file of about this many lines, all of which are played, and returns the arguments that compile it and
/// play one trial. The folder must be kept until they have been run.
pub fn compiling(lines: usize) -> (TempDir, String) {
    let event = |n: usize| {
        format!(
            "def event_{n}(hero):\n    let faces = pool((2 + hero.hp % 3)d6)\n    for foe in party:\n        \
             if foe.hp > {n} % 7 and foe != hero: foe.hp -= count(face > 3 for face in faces)\n    \
             if len(hero.bag) < 5:\n        hero.bag.add(d8)\n    else:\n        gold += hero.bag.draw() * {n}\n    \
             hero.hp = min(20, hero.hp + d4)\n"
        )
    };
    let (events, folder) = (lines / 10, TempDir::new().unwrap());
    let calls: String = (0..events).map(|n| format!("    if d4 > 1: event_{n}(pick(party))\n")).collect();
    let game = "metric gold = 0\nrecord Hero:\n    hp = 12\n    bag = []\nlet party = [Hero() for seat in 1..4]\n";
    let path = folder.path().join("long.game");
    std::fs::write(&path, format!("{game}{}play:\n{calls}", String::from_iter((0..events).map(event)))).unwrap();
    (folder, format!("run {} --trials 1 --backend compiled", path.display()))
}

fn tabletune(arguments: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tabletune"));
    command.args(arguments.split_whitespace()).arg("--quiet").current_dir(folder).stdout(Stdio::null());
    // With no cache, every measurement includes any learning.
    command.env("TABLETUNE_CACHE", "");
    command
}

fn milliseconds(command: &mut Command) -> Option<f64> {
    let (time, status) = nanoseconds(|| command.status().unwrap());
    assert!(status.success(), "{command:?}");
    Some(time / 1e6)
}

/// Times a whole command on one thread, in milliseconds. It writes its files, but no charts.
pub fn program(arguments: &str) -> Work {
    let arguments = format!("{arguments} --threads 1 --no-plots");
    Box::new(move || milliseconds(&mut tabletune(&arguments, &TempDir::new().unwrap())))
}

/// Times another exact solver, `storm` or `icepool`, in milliseconds, and checks its answer against `known`.
pub fn exact_peer(name: &'static str, known: f64) -> Work {
    Box::new(move || {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/exact_peers.py");
        let output = Command::new("python3").args([script, name]).output().ok()?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
        assert!((report["answer"].as_f64()? - known).abs() < 1e-3, "{name} answers another question: {report}");
        report["milliseconds"].as_f64()
    })
}

/// Times a command without its start-up cost, in milliseconds per answer: subtracts the time of the `trivial` command,
/// and divides by `answers`. Each time is the best of nine.
pub fn beyond_start_up(arguments: &str, trivial: &str, answers: u32) -> Work {
    let [whole, trivial] = [arguments, trivial].map(|arguments| {
        let arguments = format!("{arguments} --no-plots");
        let once = move || milliseconds(tabletune(&arguments, &TempDir::new().unwrap()).env("RAYON_NUM_THREADS", "1"));
        move || (0..9).filter_map(|_| once()).reduce(f64::min)
    });
    Box::new(move || Some((whole()? - trivial()?) / f64::from(answers)))
}

/// Times `render` on a default run's results, in milliseconds: reading them, and drawing and writing every file on one
/// thread.
pub fn drawing(built_in: &'static str) -> Work {
    let folder = LazyLock::new(move || {
        let folder = TempDir::new().unwrap();
        milliseconds(&mut tabletune(&format!("run {built_in} --no-plots --out saved"), &folder));
        folder
    });
    Box::new(move || milliseconds(tabletune("render saved", &folder).env("RAYON_NUM_THREADS", "1")))
}

/// Measures a command's peak resident memory in megabytes, by polling `VmHWM` in `/proc`. It works only on Linux.
pub fn memory(arguments: &str) -> Work {
    let arguments = arguments.to_owned();
    Box::new(move || {
        let folder = TempDir::new().unwrap();
        let (mut child, mut peak) = (tabletune(&arguments, &folder).spawn().unwrap(), None);
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kilobytes = |line: &str| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok();
            peak = status.lines().find_map(kilobytes).or(peak);
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(child.wait().unwrap().success(), "{arguments}");
        peak.map(|kilobytes| kilobytes / 1000.0)
    })
}
