//! What is said of the two unfinished games, Dymaxion and Dungeonauts: starters, caveats and origins.

use crate::{Workspace, assert_says};

#[test]
fn the_starter_is_played_by_steady_and_responds_to_its_numbers() {
    let workspace = Workspace::new();
    workspace.write("s.toml", workspace.ok("init dymaxion").out);
    let results = workspace.json("sweep s.toml --vary rules.travel_difficulty=11,17 --trials 3k");
    let [easy, hard] = [0, 1].map(|case| results["cases"][case]["metrics"]["win"]["estimate"].as_f64().unwrap());
    assert!(results["cases"][0]["agent"] == "steady" && easy < 0.9 && hard < easy - 0.04, "{easy} and {hard}");
}

#[test]
fn a_crawls_figures_come_with_the_caveat_that_its_goal_and_tables_are_assumed() {
    for command in ["run dymaxion/crawl --trials 10 --no-plots", "explain dymaxion"] {
        assert_says(&Workspace::new().ok(command).out, &["the draft sets no goal"]);
    }
}

/// The table of `explain` that lists this key.
fn origin(game: &str, key: &str) -> String {
    let page = std::fs::read_to_string(crate::in_repository(&format!("docs/reference/{game}.md"))).unwrap();
    let table = page.split("\n## ").find(|table| table.contains(&format!("\n| `{key}` |"))).unwrap();
    table.split(':').next().unwrap().to_owned()
}

#[test]
fn a_figure_that_rests_on_a_reading_is_a_ruling_and_one_that_the_draft_lacks_is_assumed() {
    for key in ["rules.flow_prices.heal", "rules.vehicles.fast", "rules.perk_figures.jester"] {
        assert_eq!(origin("dymaxion", key), "Ruling", "{key}");
    }
    assert_eq!(origin("dymaxion", "rules.prolonged_failures"), "Assumed");
    assert_eq!(origin("dungeonauts", "rules.docks.pontoon"), "Ruling");
}

#[test]
fn explain_says_what_the_model_makes_of_the_drafts_words() {
    let workspace = Workspace::new();
    assert_says(
        &workspace.ok("explain dymaxion").out,
        &[
            "buys only explorations",
            "healing_hands Heals everyone's trauma",
            "large The party has gear",
            "hot Not modelled",
        ],
    );
    assert_says(&workspace.ok("explain dungeonauts").out, &["The draft requires a dock", "are added up"]);
}
