//! Tests the effect of each cell of the Trouble List. A test's name gives the table and the row, as in `damage_2`.

use super::*;

/// Asserts that a cell is only narrative colour: play goes as it would with no Trouble List.
fn assert_colour_only(red: i32, trouble: usize) {
    let (mut played, mut unplayed) = (game(&[]), game(&["rules.trouble_list=false"]));
    let turn = played.roll(0, &[vec![red, 4], vec![1; trouble - usize::from(red <= 3)]].concat());
    unplayed.roll(0, &[vec![red, 4], vec![1; trouble - usize::from(red <= 3)]].concat());
    assert_eq!(played.position, unplayed.position);
    assert!(turn.ending.is_none() && !turn.ends_round);
}

#[test]
fn general_1_to_4_are_colour_only() {
    (1..=4).for_each(|trouble| assert_colour_only(1, trouble));
}

#[test]
fn row_1_of_the_last_four_tables_is_colour_only() {
    (3..=6).for_each(|red| assert_colour_only(red, 1));
}

#[test]
fn general_5_loses_the_challenge_as_does_more() {
    assert_eq!([5, 8].map(|trouble| game(&[]).cell(0, 1, trouble).ending), [Some(Ending::LostToTable); 2]);
}

#[test]
fn stuff_1_marks_the_lowest_unmarked_item_counting_from_the_roller() {
    let mut game = game(&[]);
    game.mark_item(3, 1);
    game.cell(3, 2, 1);
    assert_eq!(game.items(), ["2 1*", "2 1", "2 1", "2 1*"]);
}

#[test]
fn stuff_2_erases_the_rollers_cheapest_item_marked_before_lowest() {
    let mut game = game(&[]);
    game.mark_item(1, 2);
    assert_eq!([0, 1].map(|seat| game.cell(seat, 2, 2).items_erased), [1, 1]);
    assert_eq!(game.items(), ["2", "1", "2 1", "2 1"]);
}

#[test]
fn stuff_sees_this_rolls_item_as_marked() {
    let mut game = game(&[]);
    game.turn(0, Choice { item_rank: 2, blue: 1, ..BARE }, &[2, 1, 6, 6]);
    assert_eq!(game.items()[0], "1");
}

#[test]
fn stuff_3_erases_the_rollers_best_item_highest_before_marked() {
    let mut game = game(&["party.items=[2,2,1]"]);
    game.mark_item(0, 1);
    game.mark_item(1, 2);
    game.cell(0, 2, 3);
    game.cell(1, 2, 3);
    assert_eq!(game.items()[..2], ["2 1*", "2 1"]);
}

#[test]
fn stuff_4_erases_the_partys_best_item_marked_first_then_from_the_roller() {
    let mut game = game(&[]);
    game.mark_item(0, 2);
    game.cell(2, 2, 4);
    assert_eq!(game.items(), ["1", "2 1", "2 1", "2 1"]);
    game.cell(2, 2, 4);
    assert_eq!(game.items(), ["1", "2 1", "1", "2 1"]);
}

#[test]
fn stuff_5_erases_the_cheapest_items_and_may_overshoot() {
    let mut game = game(&[]);
    assert_eq!(game.cell(1, 2, 5).items_erased, 5);
    assert_eq!(game.items(), ["2", "", "2", "2"]);
}

#[test]
fn stuff_stops_when_nothing_is_left() {
    let mut game = game(&["party.items=[]", "party.seats.4.items=[1]"]);
    assert_eq!([3, 5, 4, 2, 1].map(|trouble| game.cell(0, 2, trouble).items_erased), [0, 1, 0, 0, 0]);
}

#[test]
fn damage_2_hinders_the_rollers_next_roll_only() {
    let mut game = game(&[]);
    game.cell(1, 3, 2);
    game.end_round();
    assert_eq!([game.roll(1, &[4]).trophies, game.roll(1, &[4]).trophies], [0, 1]);
}

/// Who is hindered in the next round, the next challenge and the one after that.
fn lingering(red: i32, trouble: usize) -> [Vec<Seat>; 3] {
    let mut game = game(&[]);
    game.cell(1, red, trouble);
    (0..4).for_each(|seat| _ = game.roll(seat, &[6]));
    game.end_round();
    [(); 3].map(|()| {
        let hindered = game.hindered();
        game.next_challenge();
        hindered
    })
}

#[test]
fn damage_3_hinders_the_roller_for_this_challenge() {
    assert_eq!(lingering(3, 3), [vec![1], vec![], vec![]]);
}

#[test]
fn damage_4_is_grave_for_this_challenge_and_the_next() {
    assert_eq!(lingering(3, 4), [vec![1], vec![1], vec![]]);
}

#[test]
fn a_second_grave_injury_restarts_the_count() {
    let mut game = game(&[]);
    for _ in 0..2 {
        game.cell(0, 3, 4);
        game.next_challenge();
    }
    assert_eq!(game.hindered(), [0]);
    game.next_challenge();
    assert!(game.hindered().is_empty());
}

#[test]
fn damage_5_lasts_the_adventure() {
    assert_eq!(lingering(3, 5), [vec![1], vec![1], vec![1]]);
}

/// Stones added at once and at the next round. The red 4 itself takes one.
fn reinforcements(trouble: usize) -> (i32, i32) {
    let mut game = game(&[]);
    game.cell(0, 4, trouble);
    let now = game.position.pile;
    game.end_round();
    (now - 15, game.position.pile - now)
}

#[test]
fn reinforcements_2_come_next_round() {
    assert_eq!(reinforcements(2), (0, 3));
}

#[test]
fn reinforcements_3_come_now() {
    assert_eq!(reinforcements(3), (3, 0));
}

#[test]
fn reinforcements_4_come_now_and_next_round() {
    assert_eq!(reinforcements(4), (3, 3));
}

#[test]
fn reinforcements_5_are_as_many_as_the_trouble() {
    assert_eq!(reinforcements(7), (7, 0));
}

#[test]
fn reinforcements_add_up_and_end_with_the_challenge() {
    let mut game = game(&["rules.pile_extra=-14"]);
    game.cell(0, 4, 2);
    assert_eq!((game.cell(1, 4, 2).ending, game.position.reinforcements), (Some(Ending::Won), 6));
    game.next_challenge();
    assert_eq!(game.position.reinforcements, 0);
}

#[test]
fn reinforcements_now_arrive_before_trophies_are_taken() {
    let turn = game(&["rules.pile_extra=-15"]).roll(0, &[4, 1, 1, 1, 6]);
    assert_eq!((turn.trophies, turn.ending), (2, None));
}

/// A turn on the table "It turns out", with a red 5, a blue 4, a yellow 4, 5 and 6, and `trouble` blue 1s.
fn turned_out(trouble: usize) -> Turn {
    let choice = Choice { trait_rank: 3, blue: trouble as i32 + 1, ..BARE };
    game(&[]).turn(0, choice, &[vec![5, 4], vec![1; trouble], vec![4, 5, 6]].concat())
}

#[test]
fn it_turns_out_2_cancels_fours_of_every_colour() {
    assert_eq!(turned_out(2).trophies, 3);
}

#[test]
fn it_turns_out_3_cancels_fours_and_fives_the_red_die_too() {
    assert_eq!(turned_out(3).trophies, 1);
}

#[test]
fn it_turns_out_4_cancels_fours_to_sixes_and_leaves_the_trouble() {
    assert_eq!((turned_out(4).trophies, turned_out(4).trouble), (0, 4));
}

#[test]
fn a_bananas_threes_survive_it_turns_out_4_but_not_5() {
    let trophies = |faces: &[i32]| game(&[]).turn(0, Choice { blue: faces.len() as i32 - 1, ..BANANA }, faces).trophies;
    assert_eq!([trophies(&[5, 3, 1, 1, 1, 1]), trophies(&[5, 3, 1, 1, 1, 1, 1])], [1, 0]);
}

#[test]
fn it_turns_out_5_ends_the_round_and_a_skipped_player_keeps_their_hindrance() {
    let mut game = game(&["policy.gear=none", "policy.blue=5", "rules.max_rounds=1"]);
    game.hinder(2, Span::NextRoll);
    let outcome = game.play(&[5, 1, 1, 1, 1, 1]);
    assert_eq!((outcome.turns, outcome.trouble, outcome.pile_left, game.hindered()), (1, 9, 16, vec![2]));
}

#[test]
fn going_south_2_hinders_the_next_player_who_after_the_last_is_the_first() {
    let mut game = game(&[]);
    game.cell(3, 6, 2);
    game.end_round();
    assert_eq!(game.hindered(), [0]);
    game.cell(0, 6, 2);
    assert_eq!(game.hindered(), [1]);
}

#[test]
fn going_south_3_hinders_all_for_the_rest_of_the_round() {
    let mut game = game(&[]);
    game.cell(1, 6, 3);
    assert_eq!(game.hindered(), [0, 1, 2, 3]);
    game.end_round();
    assert!(game.hindered().is_empty());
}

#[test]
fn going_south_4_hinders_everyones_next_roll_the_rollers_too() {
    let mut game = game(&[]);
    game.cell(2, 6, 4);
    game.roll(3, &[6]);
    game.end_round();
    assert_eq!(game.hindered(), [0, 1, 2]);
}

#[test]
fn going_south_5_hinders_all_for_this_challenge() {
    assert_eq!(lingering(6, 5), [vec![0, 1, 2, 3], vec![], vec![]]);
}

#[test]
fn without_the_list_trouble_only_counts() {
    let turn = game(&["rules.trouble_list=false"]).roll(0, &[5, 1, 1, 1, 1, 1]);
    assert_eq!((turn.trophies, turn.trouble, turn.ends_round), (1, 5, false));
}

#[test]
fn any_effect_can_go_in_any_cell() {
    let mut game = game(&[
        "rules.tables.general.1=[cancel 6s, add 2 stones now, erase party best item, hinder neighbour next roll, end round]",
    ]);
    let turn = game.roll(1, &[1, 6, 5]);
    assert_eq!((turn.trophies, turn.items_erased, turn.ends_round, game.position.pile), (1, 1, true, 17));
    assert_eq!(game.hindered(), [0], "the round ends, so the first seat is next to roll");
}
