//! The benchmarks, run by `cargo bench`. Words after `--` select rows by name.
//!
//! Each row times a workload and its yardstick (a baseline, such as hand-written Rust) alternately, several times, and
//! prints the median ratio. A busy or drifting machine slows both alike, so the ratio is steadier than either time.

#![allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod baseline;
mod games;
mod page;
mod work;

use work::{
    Work, beyond_start_up, by_hand, checking, compiling, drawing, exact_peer, memory, open_spiel, pig_actions, program,
    python, simulation, yardstick,
};

const ROUNDS: usize = 9;
/// The settings that make `bananas/challenge` the game that the yardsticks hard-code.
const CHALLENGE: &[&str] = &["rules.pile_extra=12", "policy.banana=never"];
const DECK_BUILDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/deck-builder.game");
const EXPERT: &[&str] = &["policy.name=expert"];
const BANANAS_TACTICS: &str = "policy.rule=[
    { when = 'has_banana and trouble + players > limit', banana = true, blue = 'min(4, pile - yellow)' },
    { when = 'pile <= yellow / 2', blue = 0 },
    { when = 'hindered', blue = 1 },
]";
const DYMAXION_TACTICS: &str = "policy.rule=[
    { when = 'days_left < zones_left + 2', rest_at = 0 },
    { when = 'landscape == mountain or landscape == tropics', mood = 'safe' },
    { when = 'down > 0', flow = 'heal' },
]";
const DUNGEONAUTS_TACTICS: &str = "policy.rule=[
    { when = 'cash < payment', smuggle = true },
    { when = 'weeks_left < 3', investments = 0 },
    { when = 'top_level > franchise_level + 1', investments = 'min(3, cash / 10)' },
]";
/// For each built-in mode: its name, enough trials to time it, and the metric that best counts its rolls.
const MODES: [(&str, u64, Option<&str>); 7] = [
    ("bananas/challenge", 2_000_000, Some("turns")),
    ("bananas/adventure", 200_000, Some("turns")),
    ("bananas/campaign", 60_000, None),
    ("dymaxion/attempts", 1_000_000, None),
    ("dymaxion/crawl", 40_000, Some("rolls")),
    ("dungeonauts/moves", 1_000_000, None),
    ("dungeonauts/season", 100_000, Some("weeks")),
];

/// A table of benchmarks under one title. Each row has a name, a workload and a yardstick.
struct Group {
    title: String,
    rounds: usize,
    /// Whether the ratio is a speed (the yardstick's time over the workload's) and not a cost (the inverse).
    is_speed: bool,
    rows: Vec<(String, Work, Work)>,
}

impl Group {
    fn new<S: ToString>(title: &str, rows: impl IntoIterator<Item = (S, Work, Work)>) -> Self {
        let rows = rows.into_iter().map(|(name, work, yardstick)| (name.to_string(), work, yardstick)).collect();
        Self { title: title.to_owned(), rounds: ROUNDS, is_speed: false, rows }
    }

    fn of_speeds(self) -> Self {
        Self { is_speed: true, ..self }
    }

    fn print(&self, filters: &[String]) {
        let is_wanted = |name: &str| filters.iter().all(|word| self.title.contains(word) || name.contains(word));
        for (index, (name, work, yardstick)) in self.rows.iter().filter(|(name, ..)| is_wanted(name)).enumerate() {
            if index == 0 {
                println!(
                    "\n{}\n  {:28} {:>8} {:>16} {:>12} {:>12}",
                    self.title, "", "ratio", "range", "it", "yardstick"
                );
            }
            let rounds: Option<Vec<(f64, f64)>> = (0..self.rounds).map(|_| work().zip(yardstick())).collect();
            let Some(mut rounds) = rounds else {
                println!("  {name:28} cannot run here");
                continue;
            };
            let ratio = |&(it, yardstick): &(f64, f64)| if self.is_speed { yardstick / it } else { it / yardstick };
            rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
            let (median, range) = (rounds[self.rounds / 2], [0, self.rounds - 1].map(|end| ratio(&rounds[end])));
            let range = format!("{:.2} to {:.2}", range[0], range[1]);
            println!("  {name:28} {:8.3} {range:>16} {:12.1} {:12.1}", ratio(&median), median.0, median.1);
        }
    }
}

fn groups() -> Vec<Group> {
    let plain = || yardstick(baseline::plain);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let speeds = [
        ("Python", python("python", 32_000), plain()),
        ("Numba", python("numba", 640_000), plain()),
        ("tuned", yardstick(baseline::tuned), plain()),
        ("tabletune", simulation("bananas/challenge", CHALLENGE, 2_000_000, 1, None), plain()),
        ("a game file", simulation("library/challenge", &[], 2_000_000, 1, None), plain()),
        ("a game file, interpreted", program("run library/challenge --trials 1e6 --backend interpreted"), plain()),
    ];
    let costs = MODES.map(|(mode, trials, _)| (mode, simulation(mode, &[], trials, 1, None), plain()));
    let threads = [2, 4, 8, 16].into_iter().filter(|threads| *threads <= cores).flat_map(|threads| {
        [MODES[0], MODES[4], ("library/skirmish", 300_000, None)].map(|(mode, trials, _)| {
            let on = |threads| simulation(mode, &[], 2 * trials * threads as u64, threads, None);
            (format!("{mode} on {threads}"), on(threads), on(1))
        })
    });
    let rolling = MODES.into_iter().filter(|(.., rolls)| rolls.is_some());
    let experts = rolling.clone().map(|(mode, trials, rolls)| {
        (mode, simulation(mode, EXPERT, 2 * trials, 1, rolls), simulation(mode, &[], trials, 1, rolls))
    });
    let tactics = rolling.zip([BANANAS_TACTICS, BANANAS_TACTICS, DYMAXION_TACTICS, DUNGEONAUTS_TACTICS]);
    let tactics = tactics.map(|((mode, trials, rolls), rules)| {
        (mode, simulation(mode, &[rules], trials, 1, rolls), simulation(mode, &[], trials, 1, rolls))
    });
    // No trial comes near either swept limit, so a trial of the sweep costs the same as a trial of the single run.
    let sweeps = [
        ("bananas/challenge", "--set rules.pile_extra=12 --set policy.banana=never", ROUNDS),
        ("bananas/adventure", "", 3),
    ]
    .map(|(mode, changes, rounds)| {
        let sweep = format!("sweep {mode} {changes} --vary rules.max_rounds=51..75 rules.max_blue=21..60 --trials 1e4");
        let row = (mode, program(&sweep), program(&format!("run {mode} {changes} --trials 1e7")));
        let title = "sweep of 1,000 cases of 10,000 trials: speed over one run's (ms)";
        Group { rounds, ..Group::new(title, [row]).of_speeds() }
    });
    let drawings = [MODES[1], MODES[4], MODES[6]].map(|(mode, ..)| (mode, drawing(mode), plain()));
    let memories = [("bananas/challenge", "", 100_000_000), ("bananas/challenge", " --raw", 10_000_000)].map(
        |(mode, flag, trials)| {
            let at = |trials: u64| memory(&format!("run {mode}{flag} --trials {trials}"));
            (format!("{trials:e} trials{flag}"), at(trials), at(100_000))
        },
    );

    let mut groups = vec![
        Group::new("the benchmark challenge: speed over plain's (ns a trial)", speeds).of_speeds(),
        Group::new("default modes: cost in plain trials (ns a trial)", costs),
        Group::new(
            "checking a game file ten times as long: cost over the short one's (ms)",
            [("15,000 functions", checking(15_000), checking(1500))],
        ),
        Group::new("threads: speed over one thread's (ns a trial)", threads).of_speeds(),
        Group::new("expert: cost over fixed's (ns a roll; in a season, a week)", experts),
        Group::new("three tactics: cost over fixed's (ns a roll; in a season, a week)", tactics),
        Group::new("drawing and writing a default run: cost in millions of plain trials (ms)", drawings),
        Group { rounds: 1, ..Group::new("peak memory over that at 1e5 trials (MB)", memories) },
    ];
    groups.extend(sweeps);
    groups.extend(game_files());
    groups.extend(compilation());
    groups.extend(exact_answers());
    groups.extend(live_page());
    groups
}

fn game_files() -> Vec<Group> {
    let by_hand = [
        ("skirmish", simulation("library/skirmish", &[], 500_000, 1, None), by_hand(games::skirmish, 0.8385, 300_000)),
        ("pig/duel", simulation("library/pig/duel", &[], 1_000_000, 1, None), by_hand(games::pig, 0.534_698, 500_000)),
    ];
    let editable = [MODES[0], MODES[1], MODES[4], MODES[6]].map(|(mode, trials, _)| {
        (mode, simulation(&format!("library/{mode}"), &[], 2 * trials, 1, None), simulation(mode, &[], trials, 1, None))
    });
    let others = [("encounter", "library/encounter"), ("deck-builder", DECK_BUILDER)]
        .map(|(name, source)| (name, simulation(source, &[], 500_000, 1, None), yardstick(baseline::plain)));
    // The first round learns the policy, and the later ones find it in memory, so the median is of play alone.
    let experts = [
        ("bananas/challenge", 200_000),
        ("bananas/adventure", 30_000),
        ("dymaxion", 15_000),
        ("dungeonauts", 30_000),
        ("skirmish", 100_000),
    ];
    let experts = experts.map(|(name, trials)| {
        let cost = |changes, trials| simulation(&format!("library/{name}"), changes, trials, 1, None);
        (name, cost(EXPERT, trials), cost(&[], 5 * trials))
    });
    let library = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/library")).unwrap();
    let mut library: Vec<_> =
        library.filter_map(|it| Some(it.ok()?.file_name().to_str()?.strip_suffix(".game")?.to_owned())).collect();
    library.sort();
    let starts = library
        .iter()
        .map(|name| (name, program(&format!("run library/{name} --trials 1e4")), yardstick(baseline::plain)));
    // The swept values lie on both sides of the defaults. On average their trials are a little longer.
    let sweeps = [
        ("challenge", "rules.pile_size=14..53 rules.limit=8..32"),
        ("skirmish", "rules.hero_hp=8..32 rules.potions=0..4 rules.monsters.ogre.hp=22..29"),
    ]
    .map(|(name, cases)| {
        let sweep = program(&format!("sweep library/{name} --vary {cases} --trials 1e4"));
        (name, sweep, program(&format!("run library/{name} --trials 1e7")))
    });
    let forced = |cases: &str| {
        memory(&format!(
            "sweep library/challenge --vary {cases} --trials 100 --backend compiled --summary-only --no-plots"
        ))
    };
    let memories = [
        (
            "1e8 trials over 1e5",
            memory("run library/challenge --trials 1e8"),
            memory("run library/challenge --trials 1e5"),
        ),
        (
            "1,000 compiled over 100",
            forced("rules.pile_size=1..100 rules.limit=1..10"),
            forced("rules.pile_size=1..100"),
        ),
    ];
    vec![
        Group::new("game files: speed over the same in plain Rust (ns a trial)", by_hand).of_speeds(),
        Group::new(
            "game files: speed over OpenSpiel's (ns a roll or choice)",
            [("pig/duel, novice", pig_actions(), open_spiel())],
        )
        .of_speeds(),
        Group { rounds: 5, ..Group::new("game files with many lists: cost in plain trials (ns a trial)", others) },
        Group { rounds: 5, ..Group::new("editable rules: cost over the built-in game's (ns a trial)", editable) },
        Group { rounds: 5, ..Group::new("game files: a trained expert's cost over fixed's (ns a trial)", experts) },
        Group::new("game files: a command of 10,000 trials, in millions of plain trials (ms)", starts),
        Group {
            rounds: 3,
            ..Group::new("game files: sweep of 1,000 cases of 10,000 trials: speed over one run's (ms)", sweeps)
                .of_speeds()
        },
        Group { rounds: 1, ..Group::new("game files: peak memory (MB)", memories) },
    ]
}

fn compilation() -> Vec<Group> {
    let on = |backend: &str| format!("run library/dymaxion --trials 1 --backend {backend}");
    let of_a_long_game = |lines: usize, measure: fn(&str) -> Work| -> Work {
        let (folder, arguments) = compiling(lines);
        let work = measure(&arguments);
        Box::new(move || work().filter(|_| folder.path().exists()))
    };
    let longer = |measure| ("5,000 lines over 500", of_a_long_game(5000, measure), of_a_long_game(500, measure));
    let dymaxion = ("dymaxion", beyond_start_up(&on("compiled"), &on("interpreted"), 1), yardstick(baseline::plain));
    vec![
        Group { rounds: 5, ..Group::new("compiling: cost in millions of plain trials (ms)", [dymaxion]) },
        Group { rounds: 3, ..Group::new("compiling a longer game: cost (ms)", [longer(program)]) },
        Group { rounds: 1, ..Group::new("compiling a longer game: peak memory (MB)", [longer(memory)]) },
    ]
}

fn exact_answers() -> Vec<Group> {
    let (pig, duel) = ("solve library/pig --optimal", "solve library/pig/duel --optimal");
    // Each answer's time includes writing it out, as the working out alone is too quick to time.
    let dice = (0..32).fold("dice".to_owned(), |all, plus| format!("{all} 10d10kh3+{plus}"));
    let peers = [
        (
            "pig/solo, Storm",
            beyond_start_up(pig, &format!("{pig} --set rules.goal=1"), 1),
            exact_peer("storm", 12.545_232),
        ),
        ("10d10kh3, icepool", beyond_start_up(&dice, "dice d2", 32), exact_peer("icepool", 25.962_092)),
    ];
    let learning = ["pig", "pig/duel", "shut-the-box", "skirmish", "flood"].map(|name| {
        (
            format!("learning {name}"),
            program(&format!("run library/{name} --set policy.name=expert --trials 1")),
            yardstick(baseline::plain),
        )
    });
    let long = [("solving pig/duel".to_owned(), program(duel), yardstick(baseline::plain))].into_iter().chain(learning);
    vec![
        Group::new("exact answers: speed over a peer's (ms)", peers).of_speeds(),
        Group { rounds: 3, ..Group::new("exact answers and learning: cost in millions of plain trials (ms)", long) },
        Group {
            rounds: 1,
            ..Group::new("exact answers: peak memory (MB)", [("pig/duel over pig/solo", memory(duel), memory(pig))])
        },
    ]
}

fn live_page() -> Vec<Group> {
    let games = [
        ("bananas/adventure", "party.players", ["3", "5"]),
        ("dymaxion/crawl", "setup.zones", ["19", "21"]),
        ("dungeonauts/season", "setup.weeks", ["11", "13"]),
        ("library/bananas/adventure", "party.players", ["3", "5"]),
        ("library/dymaxion", "setup.zones", ["19", "21"]),
        ("library/dungeonauts", "setup.weeks", ["11", "13"]),
        ("library/challenge", "party.players", ["3", "5"]),
        ("library/craps", "rules.twelve_loses", ["false", "true"]),
        ("library/flood", "party.players", ["2", "4"]),
        ("library/opening-hand", "setup.copies", ["3", "5"]),
        ("library/pig/duel", "rules.goal", ["99", "101"]),
        ("library/progress-clock", "party.rating", ["1", "3"]),
        ("library/push-your-luck", "rules.dives", ["2", "4"]),
        ("library/shut-the-box", "policy.name", ["fixed", "fixed"]),
        ("library/skirmish", "rules.hero_hp", ["13", "15"]),
    ];
    let waits = games
        .map(|(source, key, values)| (source, page::first_figure(source, key, values), yardstick(baseline::plain)));
    let memories = ["bananas/adventure", "library/bananas/adventure"]
        .map(|source| (source, page::memory_after(source, 1000), page::memory_after(source, 100)));
    vec![
        Group {
            rounds: 5,
            ..Group::new("the live page: from a change to the first figure, in millions of plain trials (ms)", waits)
        },
        Group {
            rounds: 1,
            ..Group::new("the live page: memory after 1,000 changes over that after 100 (MB)", memories)
        },
    ]
}

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    groups().iter().for_each(|group| group.print(&filters));
}
