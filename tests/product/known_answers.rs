//! Agreement with figures from independent programs; see `tests/known-answers/README.md`.

use serde_json::Value;
use tabletune::Scenario;

pub fn simulate<'a>(
    built_in: &str,
    trials: u64,
    changes: impl IntoIterator<Item = (&'a str, String)>,
) -> tabletune::Results {
    let mut scenario = Scenario::load(built_in).unwrap();
    for (key, value) in changes.into_iter().chain([("run.trials", trials.to_string())]) {
        scenario.set(key, value).unwrap();
    }
    scenario.simulate().unwrap()
}

fn assert_sampled_answers(rows: &str) {
    for row in serde_json::from_str::<Vec<Value>>(rows).unwrap() {
        let trials = row["trials"].as_u64().unwrap();
        let changes = row["set"].as_object().unwrap().iter().map(|(key, value)| (key.as_str(), value.to_string()));
        let results = simulate(row["scenario"].as_str().unwrap(), 2 * trials, changes);
        for (metric, known) in row["mean_and_sd"].as_object().unwrap() {
            let (mean, sd) = (known[0].as_f64().unwrap(), known[1].as_f64().unwrap());
            let found = results.estimate(metric).unwrap();
            let (low, high) = found.interval().unwrap();
            let error = (sd / (trials as f64).sqrt()).hypot((high - low) / 2.0 / 1.96);
            assert!(
                (found.value() - mean).abs() <= 4.5 * error,
                "{} {}: {metric} is {found:?}, not {mean}",
                row["scenario"],
                row["set"]
            );
        }
    }
}

#[test]
fn bananas_agrees_with_the_sampled_answers() {
    assert_sampled_answers(include_str!("../known-answers/bananas.json"));
}

/// Players, extra stones, and the chance of winning under `fixed` and under optimal play with the best gear first.
pub const EXACT_CHALLENGES: [(u32, u32, f64, f64); 8] = [
    (1, 0, 0.952619, 0.982743),
    (1, 8, 0.128561, 0.383454),
    (2, 8, 0.598256, 0.749695),
    (2, 16, 0.043497, 0.283810),
    (3, 8, 0.870018, 0.926659),
    (3, 16, 0.219395, 0.571743),
    (4, 0, 0.999273, 0.999940),
    (4, 16, 0.598406, 0.796859),
];

#[test]
fn bananas_agrees_with_the_exact_chances_of_winning() {
    const TRIALS: u64 = 1_000_000;
    let rows = EXACT_CHALLENGES.map(|(players, extra, fixed, _)| (players, extra, "last_place", fixed));
    for (players, extra, banana, exact) in rows.into_iter().chain([(4, 12, "never", 0.346091065)]) {
        let changes = [
            ("party.players", players.to_string()),
            ("rules.pile_extra", extra.to_string()),
            ("policy.banana", banana.into()),
        ];
        let win = simulate("bananas/challenge", TRIALS, changes).estimate("win").unwrap().value();
        assert!(
            (win - exact).abs() <= 4.5 * (exact * (1.0 - exact) / TRIALS as f64).sqrt(),
            "{players}, {extra}: {win}, not {exact}"
        );
    }
}

#[test]
fn dymaxion_agrees_with_the_sampled_answers() {
    assert_sampled_answers(include_str!("../known-answers/dymaxion.json"));
}

#[test]
fn dungeonauts_agrees_with_the_sampled_answers() {
    assert_sampled_answers(include_str!("../known-answers/dungeonauts.json"));
}

#[test]
fn the_other_readings_agree_with_the_sampled_answers() {
    assert_sampled_answers(include_str!("../known-answers/readings.json"));
}
