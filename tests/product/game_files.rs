//! Every command, on game files.

use crate::{Workspace, assert_says};

const DUEL: &str = r#"game "Duel"
param armour = 12 in 1..20 "What a blow must roll"
table blows from "blows.csv"
ending win
ending loss
metric rounds = 0
play:
    maximise win
    let ours = 10
    let theirs = 10
    while true:
        rounds += 1
        track health = ours by rounds "Our health"
        choose stance from ["guard", "lunge"]
        let blow = blows.at(d6)
        track kind = blow
        track damage = theirs
        if d20 + (stance == "lunge") * 3 >= armour:
            theirs -= blow.damage
        if theirs <= 0:
            end win
        if rounds > 1000:
            say "Dusk falls."
        ours -= d4 - 1
        if ours <= 0:
            end loss
"#;
const BLOWS: &str = "roll,name,damage\n1-4,Cut,1d4\n5-6,Thrust,5\n7,Löwe,9\n";

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("duel.game", DUEL).write("blows.csv", BLOWS);
    workspace
}

fn figures(workspace: &Workspace, arguments: &str) -> serde_json::Value {
    workspace.json(&format!("run {arguments} --trials 300"))["cases"][0]["metrics"].take()
}

#[test]
fn the_library_gives_the_known_answers() {
    // The game, the metric, its value and the standard error of that.
    let answers = [
        ("pig/solo", "turns", 12.636769490, 0.0),
        ("pig/duel", "first_wins", 0.534698326, 0.0),
        ("shut-the-box", "win", 0.069582930, 0.0),
        ("challenge", "win", 0.346091065, 0.0),
        ("craps", "win", 244.0 / 495.0, 0.0),
        ("opening-hand", "in_hand", 0.399499626, 0.0),
        ("skirmish", "win", 0.8385, 0.0012),
        ("skirmish", "rounds", 7.825, 0.007),
        ("skirmish", "fallen", 0.799, 0.004),
    ];
    for (game, metric, known, doubt) in answers {
        let figure =
            Workspace::new().json(&format!("run library/{game} --trials 60k"))["cases"][0]["metrics"][metric].take();
        let [estimate, spread] = ["estimate", "sd"].map(|field| figure[field].as_f64().unwrap());
        assert!(
            (estimate - known).abs() < 3.5 * (spread / 60_000f64.sqrt()).hypot(doubt),
            "{game}: {metric} is {estimate}"
        );
    }
}

#[test]
fn every_command_takes_a_game_file() {
    let workspace = workspace();
    let commands = [
        ("run duel.game --raw", "rounds"),
        ("compare duel.game --variant policy.stance=lunge", "higher"),
        ("sweep duel.game --vary rules.blows.thrust.damage=1..3 policy.stance=all", "lunge"),
        ("tune duel.game --vary rules.armour=1..20 --target win=0.1..0.5", "meets the target"),
        ("sensitivity duel.game", "rules.blows.cut.damage"),
        ("check duel.game", "no mistakes"),
        (
            "run duel.game --set rules.blows.thrust.damage=6",
            "Changed from the defaults: rules.blows.thrust.damage = 6.",
        ),
        ("replay duel.game --where 'win and rounds > 3'", "It ends in win"),
    ];
    for (command, says) in commands {
        assert_says(&workspace.ok(&format!("{command} --trials 1000 --no-plots")).out, &[says]);
    }
    assert_says(&workspace.ok("explain duel.game").out, &["rules.armour", "rules.blows.cut.damage", "guard, lunge"]);
    assert!(workspace.ok("schema duel.game").out.contains("What a blow must roll"));
    workspace.write("tries/keep", "").ok("init duel.game --tables --out tries/mine.toml");
    assert_eq!(figures(&workspace, "tries/mine.toml"), figures(&workspace, "duel.game"));
    let mut scenario = tabletune::Scenario::load(workspace.path("duel.game")).unwrap();
    scenario.set("run.trials", 300).unwrap();
    assert_eq!(
        scenario.simulate().unwrap().estimate("win").unwrap().value(),
        figures(&workspace, "duel.game")["win"]["estimate"]
    );
}

#[test]
fn a_report_annotates_the_rules_finds_the_dead_ones_and_charts_what_is_tracked() {
    let workspace = workspace();
    assert_says(
        &workspace.ok("report duel.game --trials 500 --out o").out,
        &["Never came up", "`if rounds > 1000:` (line 22)", "“Löwe” in `blows`"],
    );
    assert_says(
        &workspace.read("o/report.md"),
        &["never │22│", "guard 100% and lunge 0%", "plots/health.png", "plots/kind.png", "plots/damage.png"],
    );
    assert_says(
        &workspace.read("o/breakdowns.csv"),
        &["base,health,1,mean,10.0,9.9", "base,kind,Thrust,share,0.3", "base,damage,10,share,"],
    );
}

#[test]
fn a_step_that_meets_a_fault_is_left_out_of_a_report_with_a_warning() {
    let workspace = Workspace::new();
    let ran = workspace
        .write("t.game", "param n = 1\nmetric x = 6 / n\nplay:\n    pass")
        .ok("report t.game --trials 50 --no-plots");
    assert_says(&ran.err, &["Left out", "rules.n=0", "divides by zero"]);
}

#[test]
fn a_summary_explains_counts_only_where_there_are_some() {
    let workspace = Workspace::new();
    for (game, has_counts) in [("metric heads = chance(50%)", false), ("metric face = d6", true)] {
        workspace.write("t.game", format!("{game}\nplay:\n    pass")).ok("run t.game --trials 50 --no-plots --out o");
        assert_eq!(workspace.read("o/report.md").contains("Counts are averages"), has_counts, "{game}");
    }
}

#[test]
fn skill_is_measured_against_one_opponent() {
    assert_says(
        &Workspace::new().ok("report pig/duel --set run.effort=quick --trials 1k --no-plots").out,
        &["Skill matters: against the fixed opponent"],
    );
}

#[test]
fn results_posts_and_tuned_scenarios_play_on_after_the_files_have_gone() {
    let (workspace, elsewhere) = (workspace(), Workspace::new());
    let before = figures(&workspace, "duel.game --set rules.armour=7");
    workspace.ok("tune duel.game --vary rules.armour=7 --target win=0..1 --trials 100 --no-plots --out t");
    workspace.ok("run duel.game --set rules.armour=7 --trials 300 --brief --out r");
    let post = workspace.read("r/brief.md");
    elsewhere.write("try.toml", post.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    elsewhere
        .write("tuned.toml", workspace.read("t/tuned.toml"))
        .write("results.json", workspace.read("r/results.json"));
    for source in ["try.toml", "tuned.toml", "results.json"] {
        assert_eq!(figures(&elsewhere, source), before, "{source}");
    }
    elsewhere.ok("render results.json --out again");
    assert_eq!(elsewhere.read("again/report.md"), workspace.read("r/report.md"));
}

#[test]
fn a_scenario_that_holds_older_rules_than_those_beside_it_says_so() {
    let workspace = workspace();
    workspace.ok("tune duel.game --vary rules.armour=7 --target win=0..1 --trials 100 --no-plots --out t");
    assert_eq!(workspace.ok("run t/tuned.toml --trials 5 --no-plots -q").err, "");
    workspace.write("blows.csv", BLOWS.replace("1d4", "1d8"));
    assert_says(&workspace.ok("run t/tuned.toml --trials 5 --no-plots -q").err, &["its own copy of blows.csv"]);
}

#[test]
fn shards_join_to_the_whole_run_unless_their_rules_differ() {
    let workspace = workspace();
    for (flags, out) in [("", "whole"), ("--shard 1/2", "a"), ("--shard 2/2", "b")] {
        workspace.ok(&format!("run duel.game --trials 40 --no-plots {flags} --out {out}"));
    }
    workspace.ok("render a b --no-plots --out joined");
    ["summary.csv", "breakdowns.csv"].iter().for_each(|file| {
        assert_eq!(workspace.read(&format!("joined/{file}")), workspace.read(&format!("whole/{file}")))
    });
    workspace
        .write("duel.game", DUEL.replace("d4 - 1", "d4"))
        .ok("run duel.game --trials 40 --no-plots --shard 2/2 --out b");
    workspace.refuses("render a b", &["its scenario differs"]);
}

#[test]
fn two_games_are_compared_on_the_metrics_that_they_share() {
    let workspace = workspace();
    let results = workspace.json("compare duel.game bananas/challenge library/skirmish --trials 300");
    assert_eq!(
        results["metrics"].as_array().unwrap().iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["win", "rounds"]
    );
    for (case, source) in
        results["cases"].as_array().unwrap().iter().zip(["duel.game", "bananas/challenge", "skirmish"])
    {
        assert_eq!(case["metrics"]["rounds"], figures(&workspace, source)["rounds"], "{source}");
    }
    workspace.refuses("compare duel.game pig", &["share no metric"]);
}

#[test]
fn a_fault_is_of_the_lowest_trial_on_any_threads_and_its_command_replays_it() {
    let workspace = Workspace::new();
    workspace.write("t.game", "param top = 1\nmetric x = 0\nplay:\n    x = 1 / (d1000 - top)");
    let [one, many] =
        [1, 7].map(|threads| workspace.run(&format!("sweep t.game --vary rules.top=0,5 --seed 3 --threads {threads}")));
    assert!(one.code == 2 && one.err == many.err, "{}\n{}", one.err, many.err);
    let replayed = workspace.run(one.err.split("this: tabletune ").nth(1).unwrap().trim());
    assert_eq!(replayed.code, 2);
    assert_says(&replayed.out, &["d1000: 5", "It stops here: 1 / 0 divides by zero"]);
}

#[test]
fn rules_copies_a_game_of_the_library_and_overwrites_nothing() {
    let workspace = Workspace::new();
    workspace.ok("rules pig --out mine.game");
    assert_eq!(figures(&workspace, "mine.game/duel"), figures(&workspace, "pig/duel"));
    workspace.refuses("rules skirmish --out mine.game", &["already exists"]);
    workspace.ok("rules dymaxion --out trip.game");
    assert_eq!(figures(&workspace, "trip.game"), figures(&workspace, "library/dymaxion"));
    workspace.refuses("run pig.game", &["no file called pig.game", "tabletune rules pig"]);
    workspace.write("saved.game.txt", DUEL).refuses("run saved.game", &["saved as saved.game.txt"]);
    workspace.refuses("run saved.game.txt", &["does not end in .game"]);
}

#[test]
fn files_saved_in_other_ways_give_the_same_figures_or_name_the_cause() {
    let (workspace, wide) = (workspace(), |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()
    });
    let clean = figures(&workspace, "duel.game");
    let either = |text: &str| {
        [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            text.trim_end().into(),
            wide(text),
        ]
    };
    let tables = [
        BLOWS.replace(',', ";"),
        BLOWS.replace(',', "\t"),
        BLOWS.replace(',', ", ").replace("roll, name, damage", "Roll, NAME , Damage"),
        format!("sep=;\n{}", BLOWS.replace(',', ";")),
        format!("Blows, second draft\n\n{BLOWS},,\n,,\n"),
        format!(
            ",Blows,,,\n,,,,\n,{}",
            BLOWS
                .replace('\n', ",\n,")
                .replace(",name", ",,name")
                .replace("4,C", "4,,C")
                .replace("6,T", "6,,T")
                .replace("7,L", "7,,L")
        ),
        BLOWS.replace("1-4", "1–4").replace("Cut", "\"Cut\"").replace(",5\n", ",5.0\n"),
    ];
    for table in tables.map(String::into_bytes).into_iter().chain(either(BLOWS)) {
        assert_eq!(
            figures(workspace.write("blows.csv", &table), "duel.game"),
            clean,
            "{}",
            String::from_utf8_lossy(&table)
        );
    }
    for game in [DUEL.replace("    ", "\t"), DUEL.replace("    ", "\u{a0}\u{a0}"), DUEL.replace('\n', "  \n\n")]
        .map(String::into_bytes)
        .into_iter()
        .chain(either(DUEL))
    {
        assert_eq!(
            figures(workspace.write("duel.game", &game), "duel.game"),
            clean,
            "{}",
            String::from_utf8_lossy(&game)
        );
    }
    let latin: Vec<u8> = BLOWS.chars().map(|letter| letter as u8).collect();
    workspace.write("blows.csv", latin).refuses("run duel.game", &["older encoding", "blows.csv:4"]);
    for date in ["04-Jan", "1/4/2026", "2026-01-04", "04.01.2026", "4. Jan"] {
        workspace
            .write("blows.csv", BLOWS.replace("1-4", date))
            .refuses("run duel.game", &["row 2, column `roll`", "is a date"]);
    }
    workspace.write("t.game", "table t from \"t.csv\"\nmetric x = pick(t).place == \"Mill\"\nplay:\n    pass");
    for slip in ["MILL", "Mill.", "Ｍｉｌｌ"] {
        let ran = workspace.write("t.csv", format!("place\nMill\n{slip}")).ok("check t.game --trials 5 --no-plots");
        assert_says(&ran.err, &["is not the same word as \"Mill\"", "t.csv:3"]);
    }
    let with_damage = |cell| figures(workspace.write("blows.csv", BLOWS.replace(",5\n", cell)), "duel.game");
    assert_eq!(with_damage(",\n"), with_damage(",0\n"));
}

#[test]
fn both_back_ends_write_the_same_files_and_meet_the_same_fault() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric x = 0\nplay:\n    let die = d1000\n    track it = die\n    x = 10 / (die - 1)\n");
    let tactic = "--set \"policy.rule=[{when='hero.hp<9',drink=true}]\"";
    let commands =
        [format!("run library/skirmish {tactic} --raw"), "sweep library/challenge --vary party.players=2..4".into()];
    let played = |backend: &str| {
        let flags = format!("--trials 3000 --no-plots -q {backend}");
        let files = commands.iter().flat_map(|command| {
            workspace.ok(&format!("{command} {flags} --out o"));
            workspace
                .list("o")
                .into_iter()
                .filter(|name| name.ends_with(".csv"))
                .map(|name| workspace.read(&format!("o/{name}")))
        });
        (files.collect::<Vec<_>>(), workspace.run(&format!("run t.game {flags}")).err)
    };
    let (files, fault) = played("--backend interpreted");
    assert!(files.len() > 4 && fault.contains("divides by zero"));
    for other in ["--backend compiled", "--backend compiled --threads 1", ""] {
        assert_eq!(played(other), (files.clone(), fault.clone()), "{other}");
    }
}
