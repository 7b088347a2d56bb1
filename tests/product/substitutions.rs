//! The game that is played, and solved, is the one that the designer wrote.

use crate::{Workspace, assert_says};

fn game(text: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("t.game", text);
    workspace
}

#[test]
fn a_misspelt_word_is_found_through_an_argument() {
    let workspace = game("extends \"dymaxion\"\ndef night():\n    heal_all(\"starvaton\")\n    previous()\n");
    workspace.refuses("check t.game", &["did you mean \"starvation\"?"]);
    let kinds = "metric m = 0\ndef hit(kind):\n    if kind == \"poison\": m += 1\nplay:\n    hit(\"poison\")\n";
    game(&format!("{kinds}    hit(\"poisson\")\n")).refuses("check t.game", &["did you mean \"poison\"?"]);
    assert!(!game(&format!("{kinds}    hit(\"frost\")\n")).ok("check t.game").err.contains("warning"));
}

#[test]
fn words_in_different_columns_may_differ_in_their_capitals() {
    let workspace = game(
        "table cards:\n    name | special\n    Catalyst | catalyst\n    Strike | plain\nmetric x = 0\nplay:\n    \
         if pick(cards).special == \"catalyst\": x = 1\n    if cards[\"Strike\"].special == \"plain\": x += 1\n",
    );
    assert!(!workspace.ok("check t.game").err.contains("warning"));
}

fn doors(has_key: &str, default: &str) -> Workspace {
    game(&format!(
        "metric gold = 0\nplay:\n    let has_key = {has_key}\n    \
         choose door from [\"trap\", \"hall\", \"vault\"] where door != \"vault\" or has_key {default}\n    \
         choose bet from 1..3\n    gold = bet * if(door == \"trap\", -10, if(door == \"hall\", 1, 10))\n"
    ))
}

#[test]
fn a_wish_that_is_never_legal_is_refused() {
    let never = ["\"vault\" is never a legal option for `door`"];
    doors("false", "default \"vault\"").refuses("run t.game", &never);
    let workspace = doors("false", "");
    workspace.refuses("run t.game --set policy.door=vault", &never);
    workspace.refuses("solve t.game --set policy.bet=4", &["4 is never a legal option for `bet`"]);
    workspace
        .write("s.toml", "extends = \"t.game\"\n[[policy.rule]]\ndoor = \"vault\"\n")
        .refuses("run s.toml", &never);
}

#[test]
fn a_wish_that_is_sometimes_illegal_falls_back_and_the_summary_says_how_often() {
    let workspace = doors("chance(25%)", "default \"vault\"");
    assert_eq!(workspace.solved("t.game", "gold"), -5.0);
    let said = "The default for `door` asks for an option that is not legal 0.75 times per game, and the first legal option is played instead.";
    for flags in ["--backend interpreted --no-plots", "--summary-only --no-plots", "--brief"] {
        assert_says(&workspace.ok(&format!("run t.game {flags}")).out, &[said]);
    }
    #[cfg(feature = "compiler")]
    assert_says(&workspace.ok("run t.game --no-plots --backend compiled").out, &[said]);
    assert_says(&workspace.ok("solve t.game").err, &["The default for `door` can ask for an option that is not legal"]);
    assert!(!doors("true", "default \"vault\"").ok("run t.game --trials 100").out.contains("not legal"));
}

#[test]
fn the_defaults_of_the_three_games_files_are_always_legal() {
    for scenario in
        ["bananas/adventure", "dymaxion/crawl", "dymaxion/crawl --set policy.flow=auto", "dungeonauts/season"]
    {
        let said = Workspace::new().ok(&format!("run library/{scenario} --trials 200 --no-plots")).out;
        assert!(!said.contains("not legal"), "{said}");
    }
}

#[test]
fn a_replacing_parameter_keeps_the_range_and_the_meaning() {
    let workspace = game("extends \"bananas\"\nparam party.players = 5\nparam max_blue = 10\n");
    workspace.refuses("run t.game/adventure --set party.players=0", &["must be a whole number from 1 to"]);
    let row = |game: &str| {
        let page = workspace.ok(&format!("explain {game}")).out;
        let line = page.lines().find(|line| line.contains("party.players")).unwrap().split_whitespace();
        line.skip(2).take(3).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(row("t.game"), row("library/bananas"));
    assert!(!workspace.ok("explain t.game").out.contains("the book states it"));
    workspace
        .write("base.game", "param n = 3 in 1..6\nmetric m = 0\nplay: m = n\n")
        .write("t.game", "extends \"base.game\"\nparam n = 9\n");
    workspace.refuses("run t.game --set rules.n=10", &["from 1 to 9"]);
}

#[test]
fn an_endless_trial_blames_the_loop_that_never_ends_and_the_choice_that_never_varies() {
    let workspace = game(
        "metric turns = 0\nplay:\n    minimise turns\n    let saved = 0\n    while saved < 20:\n        turns += 1\n        let pot = 0\n        \
         while count(f == 1 for f in pool(1d6)) == 0:\n            pot += 1\n            choose stop\n            if stop:\n                \
         saved += pot\n                break\n",
    );
    workspace.refuses("run t.game --trials 1", &["t.game:5:5", "the fixed agent always answers `stop` with false"]);
    game("metric m = 0\nplay:\n    for round in 1..3:\n        while m >= 0: m += 1\n")
        .refuses("run t.game --trials 1", &["t.game:4:9"]);
}

#[test]
fn a_chance_too_small_for_its_decimals_is_refused() {
    let workspace = game("param rare = 1%\nmetric m = false\nplay: m = chance(rare)\n");
    workspace
        .refuses("dice chance(0.00000001%)", &["more than the limit of seven decimals", "chance(1, 10_000_000_000)"]);
    workspace.refuses("run t.game --set rules.rare=0.00000001%", &["more than the limit of nine decimals"]);
    assert_says(&workspace.ok("dice \"chance(1, 10_000_000_000)\"").out, &["0.00000001"]);
}

#[test]
fn solve_keeps_the_digits_of_a_long_shot_and_prints_no_others() {
    let workspace = game("metric m = 0\nplay:\n    while 12d6 != 72: m += 1\n");
    assert_says(&workspace.ok("solve t.game --out o").out, &["m 2,176,782,335.00 M"]);
    assert_says(&workspace.read("o/summary.csv"), &["base,m,2176782335.0,"]);
    let stretch = game(
        "metric m = false\nplay:\n    let lucky = chance(1, 3_000_000_000_000)\n    m = d2 + d2 + d2 > 0 and lucky\n",
    );
    assert!((stretch.solved("t.game", "m") * 3e12 - 1.0).abs() < 1e-9);
    game("metric m = 0\nplay:\n    while d6! < 70: m += 1\n")
        .refuses("solve t.game", &["rarest results of its exploding dice"]);
}

#[test]
fn solve_refuses_a_game_whose_run_faults_in_what_no_figure_needs() {
    for rules in [
        "let x = 4000000000 * d2\n    let y = x * x",
        "let x = d2\n    say \"{1 / (x - 1)}\"",
        "let x = d2\n    track t = 1 / (x - 1)",
        "let x = 4000000000\n    if chance(1, 1000000000): x *= x",
    ] {
        game(&format!("metric m = 0\nplay:\n    {rules}\n    m = 1\n"))
            .refuses("solve t.game", &["so the game has no exact answer"]);
    }
}

#[test]
fn independent_metrics_do_not_multiply_the_positions() {
    let each = |line: &dyn Fn(u32) -> String| (1..=100).map(line).collect::<String>();
    let workspace =
        game(&format!("{}play:\n{}", each(&|n| format!("metric m{n} = 0\n")), each(&|n| format!("    m{n} += d6\n"))));
    assert!((workspace.solved("t.game", "m100") - 3.5).abs() < 1e-12);
}

#[test]
fn the_best_play_tells_huge_values_apart() {
    let workspace = game("metric m = 0\nplay:\n    maximise m\n    choose more\n    m = 5000000000000 + more\n");
    assert_eq!(workspace.solved("t.game --optimal", "m"), 5_000_000_000_001.0);
}

#[test]
fn a_metric_may_pass_its_limit_if_it_comes_back() {
    let workspace = game(
        "metric m = 0\nplay:\n    m += 90000000000000000\n    let roll = d2\n    while d2 == 1: pass\n    m -= 90000000000000000 - roll\n",
    );
    assert!((workspace.solved("t.game", "m") - 1.5).abs() < 1e-12);
    workspace.plays_as_solved("t.game", "m");
    let stays = game("metric m = 0\nplay:\n    m += 9000000000000\n    if chance(1, 1000000): m += 9000000000000\n");
    stays.refuses("solve t.game", &["ended at 18000000000000"]);
}

#[test]
fn exact_odds_are_written_without_rounding_noise() {
    let workspace = game("metric m = 0\nplay: m = d20\n");
    workspace.ok("odds t.game --no-plots --out o");
    assert!(
        workspace.read("o/odds.csv").lines().skip(1).all(|row| row.ends_with(",0.05")),
        "{}",
        workspace.read("o/odds.csv")
    );
}

#[test]
fn comparing_deeply_shared_lists_counts_towards_a_limit() {
    let nests: String = (1..=30)
        .map(|n| format!("    let a{n} = [a{0}, a{0}, a{0}]\n    let b{n} = [b{0}, b{0}, b{0}]\n", n - 1))
        .collect();
    let workspace =
        game(&format!("metric m = false\nplay:\n    let a0 = [1]\n    let b0 = [1]\n{nests}    m = a30 == b30\n"));
    workspace.refuses("run t.game --trials 1", &["compares lists within lists past the limit"]);
    #[cfg(feature = "compiler")]
    workspace.refuses("run t.game --trials 1 --backend compiled", &["compares lists within lists past the limit"]);
}

#[test]
fn a_position_or_a_value_past_32_bits_is_not_cut_short() {
    let workspace = game("metric m = 0\nplay:\n    m = 4294967296 + d6\n    track t = m\n");
    workspace.plays_as_solved("t.game", "m");
    game("metric m = 0\nplay: m = [7, 8][4294967296 + d2]\n").refuses("run t.game", &["there is no item 429496729"]);
}

#[cfg(all(target_os = "linux", feature = "compiler"))]
#[test]
fn the_compiled_back_end_runs_in_little_address_space_or_says_that_it_cannot() {
    let workspace = game("metric m = 0\nplay: m = d6\n");
    let script =
        "ulimit -v 3000000; exec \"$0\" run t.game --backend compiled --threads 1 --trials 1000 --no-plots --out small";
    let mut limited = std::process::Command::new("sh");
    assert!(
        limited
            .args(["-c", script, env!("CARGO_BIN_EXE_tabletune")])
            .current_dir(workspace.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    workspace.ok("run t.game --trials 1000 --no-plots --out usual");
    assert_eq!(workspace.read("small/summary.csv"), workspace.read("usual/summary.csv"));
    let long = game(&format!("metric m = 0\nplay:\n{}", "    m = (m * 3 + 1) % 7 * m % 5 + m - 2\n".repeat(15_000)));
    long.refuses("run t.game --backend compiled --trials 10", &["these rules cannot be compiled: they are too long"]);
}
