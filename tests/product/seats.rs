//! Games with seats: their known answers, self-play, and what is reported of them.

use crate::{Workspace, assert_says};

/// A metric's estimate and the ends of its interval, in the first case.
fn figure(results: &serde_json::Value, metric: &str) -> [f64; 3] {
    ["estimate", "ci_low", "ci_high"].map(|field| results["cases"][0]["metrics"][metric][field].as_f64().unwrap())
}

fn assert_wins(results: &serde_json::Value, shares: &[f64], within: f64) {
    for (seat, share) in (1..).zip(shares) {
        let [found, ..] = figure(results, &format!("win.{seat}"));
        assert!((found - share).abs() < within, "seat {seat} wins {found}, not {share}");
    }
    assert!(results["cases"][0]["metrics"].get(format!("win.{}", shares.len() + 1)).is_none());
}

#[test]
fn fixed_agents_come_to_the_known_answers() {
    let workspace = Workspace::new();
    assert_wins(&workspace.json("run library/pig-table --trials 400k"), &[0.372851, 0.331468, 0.295681], 0.003);
    let four = workspace.json("run library/pig-table --set party.players=4 --trials 400k");
    assert_wins(&four, &[0.289515, 0.260930, 0.235828, 0.213727], 0.003);
    let market = workspace.json("run library/market --trials 200k");
    assert!((figure(&market, "win.1")[0] - 0.541).abs() < 0.005);
    assert!((figure(&market, "win_by_faction.courtier")[0] - 0.639).abs() < 0.005);
    let all: f64 = (1..=4).map(|seat| figure(&market, &format!("win.{seat}"))[0]).sum();
    assert!((all - 1.0).abs() < 1e-8, "{all}");
    assert_eq!(workspace.solved("library/kuhn --set policy.name=novice", "chips.1"), 0.125);
}

#[test]
fn two_seats_of_pig_come_to_neller_and_pressers_answer() {
    let share = Workspace::new().solved("library/pig-table --set party.players=2 --optimal", "win.1");
    assert!((share - 0.530593).abs() < 1e-6, "{share}");
}

#[test]
fn three_experts_at_pig_come_near_the_best_that_is_known() {
    let results = Workspace::new().json("run library/pig-table --set policy.name=expert --trials 60k");
    assert_wins(&results, &[0.366, 0.332, 0.303], 0.01);
}

#[test]
fn experts_at_kuhn_poker_come_near_the_equilibrium() {
    let workspace = Workspace::new();
    let rules = std::fs::read_to_string(crate::in_repository("scenarios/library/kuhn.game")).unwrap();
    let tracked = |choice: &str| format!("    track {choice}s = {choice} by index_of(both, me), me.card\n");
    let rules = rules.replace("    me.stake += bet", &(tracked("bet") + "    me.stake += bet"));
    workspace.write("t.game", rules.replace("    if call:", &(tracked("call") + "    if call:")));
    workspace.ok("run t.game --set policy.name=expert --trials 300k --no-plots --out o");
    let rows = workspace.read("o/breakdowns.csv");
    let rate = |choice: &str, seat: usize, card: usize| {
        let row = rows.lines().find_map(|line| line.strip_prefix(&format!("base,{choice},{seat},{card},")));
        row.and_then(|row| row.split(',').next()?.parse().ok()).unwrap_or(1.0)
    };
    // By seat, the chance of betting with each card, and then of calling with it.
    let learnt = [1, 2].map(|seat| std::array::from_fn(|at| rate(["bets", "calls"][at / 3], seat, 1 + at % 3)));
    let value = |[first, second]: [[f64; 6]; 2]| {
        let deal = |(one, other): (usize, usize)| {
            let shown = if one > other { 1.0 } else { -1.0 };
            let after_a_bet = second[3 + other] * 2.0 * shown + 1.0 - second[3 + other];
            let answering = first[3 + one] * 2.0 * shown - (1.0 - first[3 + one]);
            let after_a_check = second[other] * answering + (1.0 - second[other]) * shown;
            (first[one] * after_a_bet + (1.0 - first[one]) * after_a_check) / 6.0
        };
        [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)].map(deal).iter().sum::<f64>()
    };
    assert!((value(learnt) + 1.0 / 18.0).abs() < 0.01, "{learnt:?}");
    for pure in (0..64).map(|bits| std::array::from_fn(|at| f64::from(bits >> at & 1))) {
        let gains = [value([pure, learnt[1]]) - value(learnt), value(learnt) - value([learnt[0], pure])];
        assert!(gains.iter().all(|gain| *gain < 0.03), "{pure:?} gains {gains:?} against {learnt:?}");
    }
}

#[test]
fn simultaneous_choices_are_mixed_unevenly_where_that_is_best() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "record P:\n    metric side = 0\n    gain = 0\nseats both = [P(), P()]\nplay:\n    maximise gain\n    \
         for me in both together:\n        choose pick by me from 0..1\n        me.side = pick\n    \
         both[1].gain = if(both[1].side != both[2].side, -2, 1 + 5 * both[1].side)\n    both[2].gain = -both[1].gain\n",
    );
    let results = workspace.json("run t.game --set policy.name=expert --trials 50k");
    for seat in ["side.1", "side.2"] {
        assert!((figure(&results, seat)[0] - 3.0 / 11.0).abs() < 0.03, "{:?}", figure(&results, seat));
    }
}

/// One seat that always dares, among others that never do, would be an equilibrium too.
#[test]
fn learning_invents_no_advantage_among_seats_that_are_alike() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "record P:\n    dared = false\n    score = 0\nseats all = [P(), P(), P()]\nplay:\n    rank by score\n    \
         for me in all together:\n        choose dare by me\n        me.dared = dare\n    \
         for me in all: me.score = if(me.dared, if(count(it.dared for it in all) == 1, 1, -1), 0)\n",
    );
    let [_, low, high] = figure(&workspace.json("run t.game --set policy.name=expert --trials 50k"), "seat_gap");
    assert!(low == 0.0 && high < 0.02, "{low} to {high}");
}

#[test]
fn a_sweep_over_the_players_shows_each_counts_seats_and_can_be_rendered_again() {
    let workspace = Workspace::new();
    let said = workspace.ok("sweep library/pig-table --vary party.players=2..3 --trials 2000 --no-plots --out o").out;
    assert_says(&said, &["Wins by seat", "seat 3", "33.3%"]);
    let summary = workspace.read("o/summary.csv");
    assert_eq!(["win.2,", "win.3,", "win.4,"].map(|name| summary.matches(name).count()), [2, 1, 0]);
    workspace.ok("render o/results.json --no-plots --out again");
    assert_eq!(workspace.read("again/summary.csv"), summary);
}

#[test]
fn the_difference_in_a_factions_wins_has_an_interval_around_it() {
    let results =
        Workspace::new().json("compare library/market --variant rules.factions.courtier.bid_bonus=0 --trials 2000");
    let difference = &results["comparisons"][0]["metrics"]["win_by_faction.courtier"];
    let [mean, low, high] = ["estimate", "ci_low", "ci_high"].map(|field| difference[field].as_f64().unwrap());
    assert!(
        mean < -0.2 && (0.01..0.05).contains(&(mean - low)) && (0.01..0.05).contains(&(high - mean)),
        "{difference}"
    );
}

#[test]
fn tuning_finds_the_compensation_that_evens_the_seats() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "param bonus = 0 in 0..10\nrecord P:\n    score = 0\nseats all = [P(), P(), P()]\nplay:\n    rank by score\n    \
         for n in 1..3: all[n].score = 3d6 + (bonus - 4) * n\n",
    );
    workspace.ok("tune t.game --vary rules.bonus=0..10 --target seat_gap=0 --trials 200k --no-plots --out o");
    assert_says(&workspace.read("o/tuned.toml"), &["bonus = 4"]);
}

#[test]
fn a_replay_says_who_chose_and_what_was_private() {
    let workspace = Workspace::new();
    assert_says(&workspace.ok("replay library/kuhn").out, &["Only seat 2 sees its card: ", "Seat 1 chooses bet: "]);
    let market = workspace.ok("replay library/market").out;
    assert_says(&market, &["Seat 4 chooses bid at the same time as the others: ", " wins."]);
}

#[test]
fn a_report_speaks_of_seats_factions_skill_and_trust() {
    let workspace = Workspace::new();
    workspace.ok("report library/market --set setup.rounds=3 --set run.effort=quick --trials 2000 --out o");
    let report = workspace.read("o/report.md");
    let findings = [
        "The seats are uneven with the fixed agent in each seat: seat 1 wins",
        "The faction matters",
        "among experts",
        "for one expert among fixed agents",
        "trained to beat the experts",
    ];
    assert_says(&report, &findings);
    assert!(!report.contains("win.5"), "{report}");
}

#[test]
fn perfect_play_is_refused_with_its_reason() {
    let workspace = Workspace::new();
    workspace.write(
        "t.game",
        "record P:\n    score = 0\nseats all = [P(), P()]\nplay:\n    maximise score\n    for me in all:\n        \
         choose gift by me from 0..1\n        me.score += gift\n",
    );
    for (game, reason) in
        [("library/pig-table", "only for two seats"), ("library/kuhn", "private"), ("t.game", "other's loss")]
    {
        let ran = workspace.run(&format!("solve {game} --optimal"));
        assert_eq!(ran.code, 2);
        assert_says(&ran.err, &[reason]);
    }
}
