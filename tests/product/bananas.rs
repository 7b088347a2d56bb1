//! What is said of Dungeons & Bananas: where its keys come from, and what its agents learn and miss.

use crate::{Workspace, assert_says};

#[test]
fn only_what_the_book_states_is_marked_as_printed() {
    let schema: serde_json::Value = serde_json::from_str(&Workspace::new().ok("schema bananas").out).unwrap();
    for (key, origin) in [
        ("rules.pile_per_player", "(printed)"),
        ("rules.pile_extra", "(assumed)"),
        ("rules.limit_extra", "(assumed)"),
        ("rules.tables.damage", "(printed)"),
        ("rules.tables.stuff", "(ruling)"),
    ] {
        let entry = key.split('.').fold(&schema, |table, name| &table["properties"][name]);
        assert_says(entry["description"].as_str().unwrap(), &[origin]);
    }
}

#[test]
fn a_cap_on_trouble_changes_the_experts_habits_and_is_worth_less_with_them_held() {
    let compare =
        "compare bananas/adventure --set policy.name=expert --variant rules.max_trouble_per_roll=3 --trials 2k";
    let workspace = Workspace::new();
    assert_says(
        &workspace.ok(&format!("{compare} --no-plots")).out,
        &["opens a close challenge with 10 blue dice or more, not up to 3 blue dice"],
    );
    let results = workspace.json(compare);
    let [base, adapted, held] =
        [0, 1, 2].map(|case| results["cases"][case]["metrics"]["win"]["estimate"].as_f64().unwrap());
    assert!(base < held && held + 0.02 < adapted, "{base} {held} {adapted}");
}

#[test]
fn a_rewritten_cell_that_the_agent_never_reaches_is_warned_of() {
    let warnings =
        |flags: &str| Workspace::new().ok(&format!("run bananas/challenge --trials 1 --no-plots -q {flags}")).err;
    assert_says(&warnings("--set rules.tables.general.5=[]"), &["more than 2 blue dice", "`rules.tables.general.5`"]);
    assert_eq!(warnings("--set rules.tables.general.5=[] --set policy.blue=4"), "");
}
