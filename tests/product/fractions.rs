//! Fractions in parameters, metrics, tracks and own metrics, through every command.

use crate::{Workspace, assert_says};

fn market() -> Workspace {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "param rate = 1.5 in 0.5..3\nmetric gold = 0.0\nmetric sales = 0\nratio each = gold / sales\nplay:\n    maximise gold\n    \
         sales = d4\n    choose stake from [0.25, 1] default 1\n    gold = sales * rate * stake\n    track price = rate * sales\n    \
         track takings = gold by sales\n",
    );
    workspace
}

fn figure(results: &serde_json::Value, case: usize, metric: &str) -> f64 {
    results["cases"][case]["metrics"][metric]["estimate"].as_f64().unwrap()
}

#[test]
fn a_metric_that_starts_as_a_fraction_is_one_in_every_file() {
    let workspace = market();
    assert_eq!([workspace.solved("t.game", "gold"), workspace.solved("t.game", "each")], [3.75, 1.5]);
    workspace.ok("solve t.game --no-plots --out solved");
    assert_says(&workspace.read("solved/probabilities.csv"), &["gold,1.5,0.25,1.0", "gold,6,0.25,0.25"]);
    workspace.plays_as_solved("t.game", "gold");
    assert_says(&workspace.ok("run t.game --trials 2000 --raw --out o").out, &["1.5 to 6"]);
    assert_says(&workspace.read("o/percentiles.csv"), &["base,gold,1.5,1.5,", ",6,6,0.5"]);
    assert_says(&workspace.read("o/distributions.csv"), &["base,gold,4.5,"]);
    assert_says(&workspace.read("o/breakdowns.csv"), &["base,price,4.5,share,", "base,takings,3,mean,4.5,"]);
    assert_says(&workspace.read("o/trials.csv"), &[",4.5,3"]);
    assert_says(&workspace.ok("replay t.game --where \"gold == 4.5\"").out, &["gold=4.5, sales=3"]);
}

#[test]
fn a_parameter_that_starts_as_a_fraction_takes_fractions() {
    let workspace = market();
    for (rate, gold) in [("2", 5.0), ("0.625", 1.5625), ("3/4", 1.875)] {
        assert_eq!(workspace.solved(&format!("t.game --set rules.rate={rate}"), "gold"), gold);
    }
    workspace.refuses("run t.game --set rules.rate=3.5", &["must be a number from 0.5 to 3"]);
    let swept = workspace.json("sweep t.game --vary rules.rate=0.5..1:0.25 --trials 100");
    assert!((figure(&swept, 1, "each") - 0.75).abs() < 1e-12);
    workspace.ok("compare t.game --variant rules.rate=3 --trials 1000 --no-plots --out c");
    assert_says(&workspace.read("c/comparison.csv"), &[",each,1.5,"]);
    workspace.ok("sensitivity t.game --trials 1000 --no-plots --out s");
    assert_says(&workspace.read("s/sensitivity.csv"), &["rules.rate,printed,1.4,", "rules.rate,printed,1.6,"]);
    assert_says(
        &workspace.ok("tune t.game --vary rules.rate=0.5..3:0.5 --target gold=5 --no-plots").out,
        &["rules.rate = 2"],
    );
}

#[test]
fn agents_choose_among_fractions_and_play_for_one() {
    let workspace = market();
    assert_eq!(workspace.solved("t.game --set policy.stake=0.25", "gold"), 0.9375);
    assert_eq!(workspace.solved("t.game --optimal", "gold"), 3.75);
    assert_eq!(workspace.json("strategy t.game")["strategy"]["optimum"], 3.75);
    workspace.ok("report t.game --trials 2000");
}

#[test]
fn a_wish_for_a_fraction_is_never_rounded_down_in_silence() {
    market().refuses("run t.game --set policy.stake=1/4", &["`1/4` rounds down here", "`1 / 4.0`"]);
    assert_eq!(market().solved("t.game --set policy.stake=1/4.0", "gold"), 0.9375);
}

#[test]
fn a_guide_speaks_of_fractions_as_they_are_written() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric gain = 0.0\nplay:\n    maximise gain\n    let luck = (2 * d4 - 5) / 4.0\n    choose bet from [-0.5, 0.25, 1.5]\n    gain = bet * luck\n");
    let guide = workspace.ok("strategy t.game --trials 500 --no-plots").out;
    assert!(guide.contains("the luck is") && guide.contains("0.") && !guide.contains("100 times"), "{guide}");
}

#[test]
fn large_and_tiny_fractions_keep_their_nine_decimals_across_shards() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "metric vast = 0.0\nmetric tiny = 0.0\nplay:\n    tiny = d2 * 0.000000001\n    vast = 999999999 + tiny\n",
    );
    workspace.ok("run t.game --trials 1000 --no-plots --out whole");
    (1..=2).for_each(|shard| {
        drop(workspace.ok(&format!("run t.game --trials 1000 --no-plots --shard {shard}/2 --out s{shard}")))
    });
    let joined = workspace.json("render s1 s2 --out joined");
    assert_eq!(workspace.read("joined/summary.csv"), workspace.read("whole/summary.csv"));
    assert!((figure(&joined, 0, "tiny") - 1.5e-9).abs() < 1e-10);
    assert!((joined["cases"][0]["metrics"]["vast"]["sd"].as_f64().unwrap() - 0.5e-9).abs() < 1e-11);
}

#[test]
fn a_whole_metric_is_compared_with_a_fraction_of_the_same_name() {
    let workspace = Workspace::new();
    workspace.write("a.game", "metric m = 0\nplay: m = d6\n").write("b.game", "metric m = 0.0\nplay: m = d6 + 0.5\n");
    workspace.ok("compare a.game b.game --trials 500 --no-plots --out o");
    assert_says(&workspace.read("o/comparison.csv"), &[",m,0.5,"]);
}

#[test]
fn an_own_metric_keeps_the_fraction_of_each_trial() {
    let results = Workspace::new().json("run dymaxion/crawl --metric \"curbers / days\" --trials 5000");
    assert!((figure(&results, 0, "curbers / days") - 0.46).abs() < 0.02);
}

#[test]
fn an_own_metric_leaves_out_the_trials_that_divide_by_zero_and_counts_them() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric a = 0\nmetric b = 0\nplay:\n    a = 3\n    b = 2 * d2 - 2\n");
    workspace.write("s.toml", "extends = \"t.game\"\n[[metric]]\nname = \"q\"\nvalue = \"a / b\"\n[[metric]]\nname = \"twice\"\nvalue = \"2 * q\"\n");
    let results = workspace.json("run s.toml --trials 1000");
    assert_eq!([figure(&results, 0, "q"), figure(&results, 0, "twice")], [1.5, 3.0]);
    let zeros = 1000.0 - 500.0 * figure(&results, 0, "b");
    let said = format!("`q` leaves out {zeros:.0} of the 1,000 trials, in which it divides by zero.");
    for flags in ["--no-plots", "--summary-only --no-plots", "--brief"] {
        assert_says(&workspace.ok(&format!("run s.toml --trials 1000 {flags}")).out, &[&said[4..]]);
    }
    assert_says(&workspace.ok("replay s.toml --min q").out, &["b=2, q=1.5, twice=3"]);
    let guarded = workspace.json("run t.game --metric \"if(b > 0, a / b, 0)\" --trials 1000");
    assert!((figure(&guarded, 0, "if(b > 0, a / b, 0)") - 0.75 * figure(&guarded, 0, "b")).abs() < 1e-12);
}

#[test]
fn dice_gives_the_odds_of_fractions() {
    let workspace = Workspace::new();
    assert_says(&workspace.ok("dice \"d4 * 1.5\" \"round(d6 / 4.0)\" \"d100 * d100 / 7.0\" --out o").out, &["3.75"]);
    assert_says(&workspace.read("o/dice.csv"), &["d4 * 1.5,4.5,0.25,0.5", "round(d6 / 4.0),2,0.166666666667,"]);
}
