//! Tests the rules of a turn and a round: dice, hindrances, endings, house rules, the fixed agent and tactics.

use super::*;

#[test]
fn four_and_up_succeeds_and_only_red_and_blue_dice_make_trouble() {
    let turn = game(&[]).turn(0, Choice { trait_rank: 2, item_rank: 1, blue: 2, banana: false }, &[1, 3, 4, 1, 3, 6]);
    assert_eq!((turn.trophies, turn.trouble), (2, 2));
}

#[test]
fn all_that_is_picked_is_marked() {
    let mut game = game(&[]);
    game.turn(1, Choice { trait_rank: 3, item_rank: 1, blue: 0, banana: true }, &[6, 1, 1, 1, 1]);
    assert_eq!(game.items(), ["2 1", "2 1*", "2 1", "2 1"]);
    assert_eq!(game.position.party.gear[1].traits.unmarked.best(), 2);
    assert!(game.position.party.has_banana(0) && !game.position.party.has_banana(1));
}

#[test]
fn with_the_banana_a_three_succeeds_and_makes_no_trouble() {
    let turn = game(&[]).turn(0, Choice { blue: 2, ..BANANA }, &[1, 2, 3]);
    assert_eq!((turn.trophies, turn.trouble), (1, 2));
}

#[test]
fn hindered_a_four_is_neither_success_nor_trouble() {
    let mut game = game(&[]);
    game.hinder(0, Span::Challenge);
    let turn = game.roll(0, &[4, 5]);
    assert_eq!((turn.trophies, turn.trouble), (1, 0));
}

#[test]
fn hindrances_do_not_stack() {
    let mut game = game(&[]);
    [Span::NextRoll, Span::Round, Span::Lasting].into_iter().for_each(|span| game.hinder(0, span));
    assert_eq!(game.roll(0, &[5]).trophies, 1);
}

#[test]
fn banana_overrides_an_injury() {
    let mut game = game(&[]);
    game.hinder(0, Span::Lasting);
    assert_eq!(game.turn(0, BANANA, &[3]).trophies, 1);
}

#[test]
fn a_banana_roll_uses_up_a_next_roll_hindrance() {
    let mut game = game(&[]);
    game.hinder(0, Span::NextRoll);
    game.turn(0, BANANA, &[6]);
    assert!(game.hindered().is_empty());
}

#[test]
fn a_hindrance_never_touches_the_roll_that_caused_it() {
    assert_eq!(game(&[]).roll(0, &[3, 1, 1, 4]).trophies, 1);
}

#[test]
fn a_banana_roll_can_cause_a_hindrance_for_later() {
    let mut game = game(&[]);
    game.turn(0, Choice { blue: 2, ..BANANA }, &[3, 1, 2]);
    assert_eq!(game.hindered(), [0]);
}

#[test]
fn trouble_at_the_limit_is_not_a_loss() {
    let mut game = game(&[]);
    game.position.trouble = 15;
    assert_eq!(game.roll(0, &[1]).ending, None);
    assert_eq!(game.roll(1, &[1]).ending, Some(Ending::LostToRoll));
}

#[test]
fn trophies_stop_at_what_the_pile_holds() {
    let turn = game(&["rules.pile_extra=-14"]).roll(0, &[6, 6, 6]);
    assert_eq!((turn.trophies, turn.ending), (2, Some(Ending::Won)));
}

/// One stone from winning and at the limit: the endings of a success with one trouble, with a "lose" cell, and with
/// a cell that cancels it.
fn finishes(finish: &str) -> [Option<Ending>; 3] {
    [&[1, 6][..], &[1, 1, 1, 1, 1, 6], &[5, 1, 1, 1]].map(|faces| {
        let mut game = game(&[&format!("rules.finish={finish}")]);
        (game.position.pile, game.position.trouble) = (1, 16);
        game.roll(0, faces).ending
    })
}

#[test]
fn trouble_first_lets_the_finishing_roll_lose_every_way() {
    assert_eq!(finishes("trouble_first"), [Ending::LostToRoll, Ending::LostToTable, Ending::LostToRoll].map(Some));
}

#[test]
fn list_then_win_forgives_the_limit_but_not_the_list() {
    assert_eq!(finishes("list_then_win"), [Ending::Won, Ending::LostToTable, Ending::LostToRoll].map(Some));
}

#[test]
fn win_first_wins_before_any_trouble_is_made() {
    assert_eq!(finishes("win_first"), [Some(Ending::Won); 3]);
    let mut game = game(&["rules.finish=win_first", "rules.pile_extra=-15"]);
    let turn = game.roll(0, &[2, 1, 6, 6]);
    assert_eq!((turn.trophies, turn.items_erased, game.position.trouble), (1, 0, 0));
}

#[test]
fn the_clock_adds_trouble_in_full_and_loses_above_the_limit() {
    let mut game = game(&["rules.round_trouble=2"]);
    assert_eq!([game.end_round(), game.end_round(), game.end_round()], [None, None, Some(Ending::LostToClock)]);
    assert_eq!(game.position.trouble, 24);
}

#[test]
fn a_challenge_stalls_after_its_last_round_unless_the_clock_loses_it() {
    let mut stalling = game(&["rules.max_rounds=2"]);
    assert_eq!([stalling.end_round(), stalling.end_round()], [None, Some(Ending::Stalled)]);
    assert_eq!(game(&["rules.max_rounds=1", "rules.limit_extra=-13"]).end_round(), Some(Ending::LostToClock));
}

#[test]
fn the_first_pile_is_at_least_one_stone() {
    assert_eq!(game(&["rules.pile_extra=-99"]).position.pile, 1);
}

#[test]
fn the_fixed_policy_takes_its_best_gear_and_its_blue_dice_are_cut_to_the_most_allowed() {
    let game = game(&["policy.blue=9", "rules.max_blue=5"]);
    let choice = game.choice();
    assert_eq!(choice, Choice { trait_rank: 3, item_rank: 2, blue: 5, banana: false });
}

#[test]
fn the_fixed_policy_keeps_the_banana_as_told() {
    let uses = |when: &str, places_left| {
        let mut game = game(&[&format!("policy.banana={when}")]);
        game.position.challenge.places_left = places_left;
        game.choice().banana
    };
    assert_eq!(
        [uses("last_place", 1), uses("last_place", 0), uses("first", 1), uses("never", 0)],
        [false, true, true, false]
    );
}

const RED_DIE_ONLY: [&str; 2] = ["policy.gear=none", "policy.blue=0"];

#[test]
fn players_who_never_roll_are_idle() {
    let outcome = game(&[RED_DIE_ONLY[0], RED_DIE_ONLY[1], "rules.pile_extra=-15"]).play(&[1, 6]);
    assert_eq!((outcome.win, outcome.turns, outcome.rounds, outcome.idle_players, outcome.trouble), (true, 2, 1, 2, 1));
}

#[test]
fn a_close_call_is_a_win_that_the_round_would_have_lost() {
    let close_call = |trouble| {
        let mut game = game(&RED_DIE_ONLY);
        (game.position.pile, game.position.trouble) = (1, trouble);
        game.play(&[6]).close_call
    };
    assert_eq!([close_call(12), close_call(13)], [false, true]);
}

#[test]
fn house_rule_exploding_dice_add_one_yellow_die_each() {
    let turn = game(&["rules.explode_on=6"]).turn(0, Choice { blue: 1, ..BARE }, &[6, 6, 6, 1]);
    assert_eq!((turn.trophies, turn.trouble), (3, 0));
}

#[test]
fn house_rule_capped_trouble_is_cut_before_the_list_is_read() {
    let turn = game(&["rules.max_trouble_per_roll=3"]).cell(0, 1, 6);
    assert_eq!((turn.trouble, turn.ending), (3, None));
}

#[test]
fn house_rule_a_seat_can_have_its_own_ranks() {
    let game = game(&["party.seats.2.items=[6,6]", "party.seats.3.traits=[]", "party.items=[3]"]);
    assert_eq!(game.items(), ["3", "6 6", "3", "3"]);
    assert_eq!([1, 2].map(|seat| game.position.party.gear[seat].traits.unmarked.best()), [3, 0]);
}

#[test]
fn for_each_option_the_first_matching_tactic_wins_and_illegal_wishes_are_cut() {
    let rules = "policy.rule=[{when='pile < 5', blue=-3}, {when='trouble == 0', banana=true, gear='none'}, {blue='pile * 99', banana=false}]";
    let mut game = game(&[rules, "rules.max_blue=7"]);
    assert_eq!(game.choice(), Choice { blue: 7, ..BANANA });
    (game.position.pile, game.position.party.bananas) = (4, Seats::NONE);
    assert_eq!(game.choice(), BARE);
}
