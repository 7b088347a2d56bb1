//! `tabletune dice`.

use crate::{Workspace, assert_says};

fn shown(arguments: &str) -> String {
    Workspace::new().ok(&format!("dice {arguments} --no-plots")).out
}

#[test]
fn the_summary_has_the_mean_the_spread_and_the_percentiles() {
    let out = shown("4d6kh3 d6 '1000000000000 + d2'");
    assert_says(&out, &["4d6kh3 12.24 2.85 7 10 12 14 17", "d6 3.50 1.71 1 2 3 5 6", "1,000,000,000,001.50 0.50"]);
    assert_says(&out, &["3 0.08% 100%", "18 1.62% 1.62%"]);
    assert!(!out.contains("tails"), "{out}");
}

#[test]
fn the_csv_has_every_result_of_every_kind() {
    let workspace = Workspace::new();
    workspace.ok(r#"dice d2 'd4 > 1' 'pick(["hit", "miss"])' --no-plots"#);
    let expected = expect_test::expect![[r#"
        expression,value,probability,at_least
        d2,1,0.5,1.0
        d2,2,0.5,0.5
        d4 > 1,false,0.25,
        d4 > 1,true,0.75,
        "pick([""hit"", ""miss""])",hit,0.5,
        "pick([""hit"", ""miss""])",miss,0.5,
    "#]];
    expected.assert_eq(&workspace.read("reports/dice/dice.csv"));
}

#[test]
fn only_certainty_reads_as_0_or_100_percent() {
    let out = shown("'100d6 > 100' 'd6! > 500' 'd6 > 0' 'd6 > 6' '8d6 == 48'");
    assert_says(&out, &["100d6 > 100 >99.9999999999% <0.0000000001%", "d6! > 500 <0.0000000001% >99.9999999999%"]);
    assert_says(&out, &["d6 > 0 100% 0%", "d6 > 6 0% 100%", "8d6 == 48 0.000060% 99.999940%"]);
    assert!(!shown("100d6 '10 - d6!'").contains(" 100%"));
    assert_says(&shown("d6!"), &["1 16.67% 100%"]);
}

#[test]
fn cut_tails_are_owned_up_to_and_hold_under_a_trillionth() {
    assert_says(&shown("3d6 100d6 d6!"), &["The far tails of `100d6` and `d6!` are cut", "below 10^-12"]);
    let results = Workspace::new().json("dice d6!");
    let outcomes = results["distributions"][0]["outcomes"].as_array().unwrap();
    let last = outcomes.last().unwrap();
    let left_out = last["at_least"].as_f64().unwrap() - last["probability"].as_f64().unwrap();
    assert!(0.0 < left_out && left_out < 1e-12, "{left_out}");
}

#[test]
fn many_results_go_in_bands() {
    assert_says(&shown("d1000"), &["1 to 20 2.00% 100%", "981 to 1,000 2.00% 2.00%"]);
    assert_says(&shown("100d6"), &["or less", "350 to 354", "or more"]);
}

#[test]
fn an_expression_may_start_with_a_minus_among_flags() {
    let workspace = Workspace::new();
    assert_eq!(workspace.ok("dice -d4 -q '-1 + d2' -dF --no-plots --out o").out, "");
    assert_says(&workspace.read("o/report.md"), &["| `-d4` | -2.50 |", "| `-1 + d2` | 0.50 |", "`-dF`"]);
}

#[test]
fn mistakes_and_doubts_point_into_their_expression() {
    let workspace = Workspace::new();
    workspace
        .refuses("dice d6 '2d6 + bonus'", &["unknown name `bonus`", "expression 2:1:7", "write a number in its place"]);
    workspace.refuses("dice '100d6 / (d6 - 1)'", &["divides by zero"]);
    workspace.refuses("dice 3d6 + 2", &["`+` alone is no expression", "in quotes"]);
    workspace.refuses("dice 'pool(3d6)'", &["this is not one number"]);
    workspace.refuses("dice 'd10000 * d10000'", &["too large"]);
    workspace.refuses("dice 'd6 * 10000000000000'", &["±10^13"]);
    assert_says(&workspace.ok("dice d66 --no-plots").err, &["this die has 66 sides"]);
    assert_says(&workspace.ok("dice 3d6 -2 --no-plots").err, &["an expression of its own"]);
}

#[test]
fn saved_odds_redraw_as_they_were_and_damaged_ones_are_refused() {
    let workspace = Workspace::new();
    let first = workspace.ok(r#"dice 2d6 d8! 'chance(1, 3)' 'if(d4 > 1, "a", "b")' --brief --out a"#);
    assert_eq!(workspace.ok("render a --brief --out b").out, first.out);
    assert_eq!(workspace.list("a/plots").len(), 8);
    for file in ["results.json", "dice.csv", "report.html", "brief.md"] {
        assert_eq!(workspace.read(&format!("a/{file}")), workspace.read(&format!("b/{file}")), "{file}");
    }
    workspace.refuses("run a/results.json", &["holds no scenario"]);
    let mut results: serde_json::Value = serde_json::from_str(&workspace.read("a/results.json")).unwrap();
    results["distributions"][0]["outcomes"] = serde_json::json!([]);
    workspace.write("r.json", results.to_string()).refuses("render r.json", &["its odds do not add up"]);
}
