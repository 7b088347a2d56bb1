//! What the steady agent and the expert learn, against the best play and against what they may not know.

use std::sync::Arc;

use super::{BoundMode, GameFile, modes, modes_with, numbers, read, rows, uncached, with_a_goal};
use crate::agents::testing::{
    assert_a_rule_goes_with_the_bad_one_that_it_hid, assert_gradients_match_finite_differences,
};
use crate::agents::{Learnt, Task, solve_quickly};
use crate::engine::{Backend, Control};
use crate::error::Place;
use crate::language::check::{Tactic, check};
use crate::model::{Binding, GameSource};
use crate::vm::bytecode::{Agent, Inputs};

fn without_defaults(name: &str) -> String {
    let library = super::super::library();
    let text = library.iter().find_map(|bundle| bundle.0.get(name)).unwrap();
    let line = |line: &str| match line.split_once("default ").filter(|_| !line.contains('#')) {
        Some((start, rest)) => format!("{start}{}\n", rest.find("opposed").map_or("", |at| &rest[at..])),
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

/// The mode, at the effort in the environment variable `EFFORT`, or else at the least.
fn at_effort(file: &GameFile, mode: usize, agent: &str) -> BoundMode {
    let effort = std::env::var("EFFORT").unwrap_or("quick".to_owned());
    modes_with(file, &[("policy.name", agent), ("run.effort", &effort)]).remove(mode)
}

fn exactly(file: &GameFile, mode: usize, player: Agent, opponent: Agent) -> f64 {
    let fixed = at_effort(file, mode, "fixed");
    let (inputs, shared) = (Inputs { player, opponent, ..fixed.inputs }, (fixed.shared, fixed.learning));
    let mode = BoundMode::new(Arc::clone(&file.program), mode, inputs, &[], shared).unwrap();
    mode.solve(false, &uncached(None)).unwrap().metrics[0].1
}

/// Has the agents learn this mode without solving it, and keep what they learn.
fn learn_from_play(file: &GameFile, mode: usize, control: &Control) -> Arc<Learnt> {
    let mode = at_effort(file, mode, "expert");
    let learn = |task: Task<'_>| Learnt::from_scratch(Task { may_solve: false, ..task });
    mode.cached(&mode.shared.bases, &mode.learning_key(), 0, control, &learn).unwrap()
}

fn assert_the_gap_closes(text: &str, mode: usize) {
    let (learnt, solved) = (read(text).unwrap(), read(text).unwrap());
    learn_from_play(&learnt, mode, &uncached(None));
    let [novice, best] = [Agent::Novice, Agent::Optimal].map(|agent| exactly(&solved, mode, agent, Agent::Optimal));
    for (file, agent, least) in
        [(&solved, Agent::Steady, 0.75), (&learnt, Agent::Steady, 0.75), (&learnt, Agent::Expert, 0.92)]
    {
        let closed = (exactly(file, mode, agent, Agent::Optimal) - novice) / (best - novice);
        println!("{agent} closes {closed:.4}");
        assert!((least..1.0 + 1e-9).contains(&closed), "{agent} closes {closed} of the gap in\n{text}");
    }
}

#[test]
fn the_gap_closes_in_pig() {
    assert_the_gap_closes(&without_defaults("pig.game"), 0);
}

#[test]
fn the_gap_closes_in_shut_the_box() {
    assert_the_gap_closes(&without_defaults("shut-the-box.game"), 0);
}

#[test]
fn the_gap_closes_in_the_progress_clock() {
    assert_the_gap_closes(&without_defaults("progress-clock.game"), 0);
}

#[test]
#[ignore = "takes minutes: cargo test --release -- --ignored"]
fn the_gap_closes_in_the_larger_games() {
    assert_the_gap_closes(&without_defaults("push-your-luck.game"), 0);
    assert_the_gap_closes(&without_defaults("pig.game"), 1);
}

#[test]
fn the_gap_closes_where_a_choice_pays_only_much_later() {
    let text = "metric score = 0\nplay:\n    maximise score\n    let gold = 3\n    let farms = 1\n    for round in 1..12:\n        \
        gold += hits((farms)d6, 3)\n        choose buy from [\"save\", \"farm\", \"statue\"] where buy == \"save\" or gold >= 3\n        \
        if buy != \"save\": gold -= 3\n        farms += buy == \"farm\"\n        score += 4 * (buy == \"statue\")\n        \
        if d6 == 6: gold = gold / 2\n";
    assert_the_gap_closes(text, 0);
}

#[test]
fn a_guide_keeps_no_rule_that_paid_only_by_hiding_a_bad_one() {
    // The noise makes the game too large to evaluate exactly.
    let file = read(
        "metric score = 0\nplay:\n    maximise score\n    let face = d6\n    choose stake from 0..1 default 0\n    \
         let noise = 0\n    for round in 1..9: noise = (noise * 7 + d1000) % 1000003\n    \
         score += stake * (3 - face) + noise % 2\n",
    );
    let checked = modes(&file.unwrap(), "expert").remove(0).as_a_task(0, &Control::default(), |task| {
        assert_a_rule_goes_with_the_bad_one_that_it_hid(task);
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn gradients_match_finite_differences_for_options_of_every_kind() {
    let library = super::super::library();
    for name in ["bananas.game", "skirmish.game"] {
        let (_, file) =
            GameFile::read(GameSource::Library(library.iter().find(|it| it.0.contains_key(name)).unwrap())).unwrap();
        let mode = modes(&file, "expert").remove(0);
        mode.as_a_task(0, &Control::default(), |task| {
            assert_gradients_match_finite_differences(task);
            Ok(())
        })
        .unwrap();
    }
}

#[test]
fn the_policy_is_the_same_bytes_on_any_threads_and_back_end() {
    let learnt = |threads: usize, backend: Backend| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let file = read(&without_defaults("skirmish.game")).unwrap();
        postcard::to_stdvec(&*pool.install(|| learn_from_play(&file, 0, &uncached(Some(backend))))).unwrap()
    };
    assert!(learnt(1, Backend::Compiled) == learnt(3, Backend::Interpreted));
}

#[test]
fn an_expert_that_has_nothing_to_add_keeps_the_default() {
    let file = read(&super::super::library()[6].0[0]).unwrap();
    learn_from_play(&file, 0, &uncached(None));
    let [fixed, expert, best] =
        [Agent::Fixed, Agent::Expert, Agent::Optimal].map(|agent| exactly(&file, 0, agent, agent));
    assert!((fixed - best).abs() < 1e-12 && (expert - best).abs() < 1e-12, "{fixed} {expert} {best}");
}

#[test]
fn no_agent_gains_from_what_is_hidden_or_not_yet_drawn() {
    // Each guess wins a point one time in three, but the last, which has a hint.
    let text = "metric points = 0\nhidden let prize = d3\ndef ask():\n    choose door from 1..3\n    return door\n\
        play:\n    maximise points\n    let cards = deck(1..3)\n    choose card from 1..3\n    points += card == cards.draw()\n    \
        points += prize == ask()\n    hidden let box = d3\n    match box:\n        1: points += ask() == 1\n        \
        2: points += ask() == 2\n        3: points += ask() == 3\n    hidden let last = d3\n    let hint = last * 10\n    \
        choose cup from 1..3\n    points += cup == last\n";
    let file = read(text).unwrap();
    for agent in [Agent::Steady, Agent::Expert] {
        let points = exactly(&file, 0, agent, agent);
        assert!((points - 2.0).abs() < 1e-9, "{agent} gets {points}");
    }
    let refusal = modes(&file, "fixed")[0].solve(true, &Control::default()).err().unwrap();
    assert!(format!("{refusal:?}").contains("hidden variables"));
}

/// Returns how many rules there were.
fn assert_its_guide_plays_the_same(text: &str, file: &GameFile) -> usize {
    let steady = modes(file, "steady").pop().unwrap();
    let strategy = steady.studied(2, &uncached(None)).unwrap();
    let own = strategy.choices.iter().filter(|advice| !advice.is_opposed);
    let rules =
        own.flat_map(|advice| advice.rules.iter().filter(|rule| !rule.wish.is_empty()).map(move |rule| (advice, rule)));
    let tactic = |(number, (advice, rule)): (usize, (&crate::model::Advice, &crate::model::RuleOfThumb))| Tactic {
        choice: advice.choice.clone(),
        rule: Some(number),
        when: (!rule.when.is_empty()).then(|| Place::new("when", &rule.when)),
        preferred: Place::new("wish", &rule.wish),
    };
    let tactics: Vec<_> = rules.enumerate().map(tactic).collect();
    let program = check(file.rules.clone(), &tactics).unwrap_or_else(|error| panic!("{text}\n{error}"));
    let inputs = Inputs { player: Agent::Fixed, ..steady.inputs.clone() };
    let guided =
        BoundMode::new(Arc::new(program), steady.mode, inputs, &tactics, (Arc::clone(&file.shared), steady.learning))
            .unwrap();
    assert!(rows(&guided, 300) == rows(&steady, 300), "{text}\n{strategy:#?}");
    tactics.len()
}

#[test]
fn the_guides_for_random_programs_play_the_same_as_tactics() {
    let is_quick = |(_, file): &(String, GameFile)| {
        let mode = modes(file, "expert").remove(0);
        let solved = mode.as_a_problem(&mode.code, &[], &Control::default(), |problem| Ok(solve_quickly(problem)?));
        mode.can_be_learnt().is_ok() && solved.unwrap().is_some()
    };
    let games = numbers(90).filter_map(with_a_goal).filter(is_quick);
    assert!(games.map(|(text, file)| assert_its_guide_plays_the_same(&text, &file)).sum::<usize>() > 10);
}

#[test]
fn a_guide_makes_sure_of_the_items_and_records_that_it_asks_about() {
    let text = "metric loot = 0\nrecord Chest:\n    gold = d6\nlet start = pick_one()\nlet bonus = [d2]\n\
        def pick_one():\n    choose side from [\"left\", \"right\"]\n    return side\n\
        play:\n    maximise loot\n    let row = [d4 for place in 1..d3 - 1]\n    let chest = if(d2 == 1, Chest(), none)\n    \
        choose take from 1..3\n    if take <= len(row): loot += row[take]\n    choose open\n    \
        if open: loot += if(chest == none, -1, chest.gold - 3)\n    loot += (start == \"right\") * bonus[1]\n";
    assert!(assert_its_guide_plays_the_same(text, &read(text).unwrap()) >= 5);
    let (name, file) = GameFile::read(GameSource::Library(&super::super::library()[1])).unwrap();
    assert_eq!(assert_its_guide_plays_the_same(&name, &file), 1);
}

#[test]
fn a_guide_finds_the_very_limit_in_a_number_of_many_values() {
    let text = "metric score = 0\nplay:\n    maximise score\n    let gold = d200\n    choose buys\n    \
        if buys: score = if(gold >= 138, 50, -50)\n";
    let file = read(text).unwrap();
    let [steady, best] = [Agent::Steady, Agent::Optimal].map(|agent| exactly(&file, 0, agent, agent));
    assert!((steady - best).abs() < 1e-9, "{steady} is not {best}");
}

#[test]
fn the_expert_tells_apart_values_that_only_good_play_comes_to() {
    // Random play climbs to about 4. The best play stops at 25.
    let text = "metric score = 0\nlet height = 0\nhidden let wind = d2\nplay:\n    maximise score\n    \
        for step in 1..50:\n        choose door from 1..8\n        height += door == 3 and d5 > wind\n    \
        score = if(height > 25, 15, height)\n";
    let total: i64 = rows(&at_effort(&read(text).unwrap(), 0, "expert"), 500).iter().flatten().map(|row| row[0]).sum();
    assert!(total > 24 * 500, "it scores {total} in 500 games");
}

/// The best crate is the one that `worth` says, which no variable or field shows.
const CRATES: &str = "metric gold = 0\nhidden let fog = d2\nlet key = 0\n\
    def worth(crate, tool):\n    return (crate * 7 + tool * 5) % 11\n\
    play:\n    maximise gold\n    for day in 1..3:\n        key = d20\n        \
    let crates = [d6, d6, d6, d6]\n        choose crate from crates\n        say \"Crate {crate}.\"\n        let luck = d4\n        \
    gold += luck + worth(crate, key)\n";

#[test]
fn a_guide_calls_the_function_that_the_rules_call_after_the_choice() {
    let file = read(CRATES).unwrap();
    let learnt = learn_from_play(&file, 0, &uncached(None));
    let said = learnt.steady.sides[0].rules_in_words(0);
    assert_eq!(said[0].1, "(choose the crate for which `worth(crate, key)` is highest)");
}

#[test]
fn only_a_call_that_is_sure_to_be_made_on_open_information_is_previewed() {
    let previews = |text: &str| {
        let mode = at_effort(&read(text).unwrap(), 0, "expert");
        Vec::from_iter(mode.code.questions[0].previews.iter().map(|it| it.text.clone()))
    };
    assert_eq!(previews(CRATES), ["worth(crate, key)"]);
    for (old, new) in [
        ("let luck = d4", "let luck = d4\n        key += 1"),
        ("luck + worth(crate, key)", "worth(crate, luck)"),
        ("luck + worth(crate, key)", "luck + worth(crate, fog)"),
        ("luck + worth(crate, key)", "if(crate > luck, worth(crate, key), 0)"),
        ("tool * 5)", "fog)"),
        ("tool * 5)", "d6)"),
        ("    return (crate", "    track seen = crate\n    return (crate"),
    ] {
        assert_eq!(previews(&CRATES.replace(old, new)), [""; 0], "{new}");
    }
}

#[test]
fn both_back_ends_show_the_same_previews_even_of_options_that_repeat() {
    let file = read(CRATES).unwrap();
    let agree = |task: Task<'_>| Ok(crate::agents::testing::assert_the_back_ends_agree(task, 50, CRATES));
    let compiled = at_effort(&file, 0, "expert").as_a_task(0, &uncached(Some(Backend::Compiled)), agree).unwrap();
    assert!(compiled > 100 || !cfg!(feature = "compiler"), "{compiled}");
}
