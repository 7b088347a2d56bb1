//! The Rust interface, as a program uses it.

use tabletune::Scenario;

use crate::{Workspace, assert_says};

#[test]
fn the_library_gives_the_figures_of_the_command() {
    let mut scenario = Scenario::from_toml("extends = 'dymaxion/attempts'\nrun.trials = 500").unwrap();
    scenario.set("setup.Difficulty", 15).unwrap();
    let results = scenario.simulate().unwrap();
    let ran = Workspace::new().json("run dymaxion/attempts --trials 500 --set setup.difficulty=15");
    assert_eq!((results.trials(), results.metrics().next()), (500, Some("successes")));
    for name in results.metrics() {
        let (estimate, shown) = (results.estimate(name).unwrap(), &ran["cases"][0]["metrics"][name]);
        assert_eq!(shown["estimate"], estimate.value());
        assert_eq!(shown["ci_low"].as_f64().zip(shown["ci_high"].as_f64()), estimate.interval());
    }
    assert_says(&results.estimate("sucesses").unwrap_err().to_string(), &["did you mean `successes`?"]);
}

#[test]
fn a_refused_change_leaves_the_scenario_as_it_was() {
    let mut scenario = Scenario::from_toml("game = 'bananas'\nrun.trials = 50").unwrap();
    let turns = |scenario: &Scenario| scenario.simulate().unwrap().estimate("turns").unwrap();
    let before = turns(&scenario);
    assert_says(&scenario.set("party.traits.2", 99).unwrap_err().to_string(), &["from 1 to 6"]);
    assert_eq!(turns(&scenario), before);
}
