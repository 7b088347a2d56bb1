//! Tests the rules between challenges: travel, payouts, spending and levelling up.

use super::*;
use crate::dice::Seed;
use crate::games::bananas::rules::adventure::Adventure;
use crate::games::bananas::rules::campaign;
use crate::games::bananas::rules::challenge::Played;
use crate::games::bananas::rules::event::Event;
use crate::games::bananas::rules::gear::{Ranks, TraitOrItem};
use crate::games::bananas::rules::spending::{self, Purchase};
use crate::model::Log;

struct Journey {
    rules: Rules,
    agent: Seated,
    adventure: Adventure,
}

fn journey(changes: &[&str]) -> Journey {
    let Game { rules, agent, .. } = game(changes);
    Journey { adventure: Adventure::new(&rules, rules.party, 1), rules, agent }
}

impl Journey {
    /// Ends a challenge with 11 trouble, 7 of it from dice. Returns whether the adventure goes on.
    fn finish_challenge(&mut self, win: bool) -> bool {
        self.adventure.position.trouble = 11;
        let played = Played { outcome: challenge::Outcome { win, ..Default::default() }, trouble_rolled: 7 };
        self.adventure.finish_challenge(&self.rules, &played, &self.agent.players(), &mut ())
    }

    /// Travels with these die faces, and returns the next place and its pile.
    fn travel(&mut self, faces: &[i32]) -> (i32, i32) {
        self.adventure.travel(&self.rules, &mut Scripted::new(faces));
        (self.adventure.position.challenge.place, self.adventure.position.pile)
    }
}

#[test]
fn travel_stops_at_the_last_place_and_piles_grow_from_their_starting_size() {
    let mut journey = journey(&[]);
    journey.adventure.position.pile = 0;
    assert_eq!([journey.travel(&[5, 2]), journey.travel(&[6, 3])], [(6, 18), (10, 21)]);
}

#[test]
fn travel_and_piles_are_at_least_one() {
    assert_eq!(journey(&["rules.travel=1d6-9", "rules.pile_growth=-99"]).travel(&[3]), (2, 1));
}

#[test]
fn house_rule_a_boss_waits_at_the_last_place_only() {
    let mut journey = journey(&["rules.boss_extra=10"]);
    assert_eq!([journey.travel(&[5, 1]), journey.travel(&[5, 1])], [(6, 17), (10, 28)]);
    assert_eq!(ChallengeSetup::first(&journey.rules, 1).starting_pile, 26);
}

#[test]
fn house_rule_growth_per_player_is_rolled_for_each() {
    assert_eq!(journey(&["rules.pile_growth_per_player=1d2"]).travel(&[1, 3, 1, 2, 2, 1]), (2, 25));
}

#[test]
fn a_win_shares_out_the_whole_trouble_pile_rounded_down_and_a_loss_nothing() {
    let stones = |changes: &[&str], win| {
        let mut journey = journey(changes);
        journey.finish_challenge(win);
        journey.adventure.stones[0]
    };
    assert_eq!([stones(&["policy.spend=none"], true), stones(&["policy.spend=none"], false)], [2, 0]);
    assert_eq!(stones(&["policy.spend=none", "rules.payout=rolled"], true), 1);
}

#[test]
fn the_third_loss_ends_the_adventure() {
    let mut journey = journey(&[]);
    assert_eq!([false, true, false, false].map(|win| journey.finish_challenge(win)), [true, true, true, false]);
    assert!(journey.adventure.outcome.lost_to_losses);
}

#[test]
fn the_last_place_decides_with_no_payout_and_no_spending() {
    for win in [true, false] {
        let mut journey = journey(&["setup.places=1", "rules.max_losses=1"]);
        journey.adventure.stones[2] = 9;
        assert!(!journey.finish_challenge(win));
        let outcome = journey.adventure.outcome;
        assert_eq!((outcome.win, outcome.lost_at_last_place, outcome.lost_to_losses), (win, !win, false));
        assert_eq!((outcome.stones_left, outcome.stones_spent, outcome.losses), (9, 0, i64::from(!win)));
    }
}

impl Log<Event<'_>> for Vec<(Seat, Purchase)> {
    fn tell(&mut self, event: Event<'_>) {
        if let Event::Bought { buyer, purchase, .. } = event {
            self.push((buyer, purchase));
        }
    }
}

impl Game {
    fn spend(&mut self, purses: &[i64]) -> Vec<(Seat, Purchase)> {
        let (mut stones, mut bought) = (Purses::default(), Vec::new());
        stones[..purses.len()].copy_from_slice(purses);
        spending::spend_in_turns(
            &self.rules.prices,
            &mut self.position.party,
            &mut stones,
            &self.agent.players(),
            &mut bought,
        );
        bought
    }
}

#[test]
fn spending_heals_lasting_then_grave_injuries_the_buyers_own_too() {
    let mut game = game(&[]);
    [(0, Span::Lasting), (0, Span::Grave), (2, Span::Grave)]
        .into_iter()
        .for_each(|(seat, span)| game.hinder(seat, span));
    assert_eq!(game.spend(&[15]), [(0, Purchase::HealLasting(0)), (0, Purchase::HealGrave(2))]);
    assert!(game.hindered().is_empty());
}

#[test]
fn nobody_heals_a_grave_injury_that_is_over_or_hidden_by_a_lasting_one() {
    let mut game = game(&["rules.max_items=0"]);
    game.hinder(1, Span::Grave);
    game.next_challenge();
    game.hinder(2, Span::Grave);
    game.hinder(2, Span::Lasting);
    assert_eq!(game.spend(&[9]), []);
}

#[test]
fn spending_unmarks_the_highest_affordable_rank_traits_before_items() {
    let mut game = game(&[]);
    game.mark_item(1, 2);
    game.mark_item(1, 1);
    game.position.party.gear[2].traits.mark(2);
    game.position.party.gear[3].traits.mark(3);
    let bought = [
        Purchase::Unmark(3, TraitOrItem::Trait, 3),
        Purchase::Unmark(2, TraitOrItem::Trait, 2),
        Purchase::Unmark(1, TraitOrItem::Item, 1),
    ];
    assert_eq!(game.spend(&[6]), bought.map(|purchase| (0, purchase)));
}

#[test]
fn spending_goes_one_purchase_a_lap_and_ties_start_after_the_buyer() {
    let mut game = game(&[]);
    (0..4).for_each(|seat| game.mark_item(seat, 1));
    let unmark = |buyer, seat| (buyer, Purchase::Unmark(seat, TraitOrItem::Item, 1));
    assert_eq!(game.spend(&[2, 0, 0, 1]), [unmark(0, 1), unmark(3, 0), unmark(0, 2)]);
}

#[test]
fn stones_are_for_others_unless_the_rules_say_anyone_or_the_player_is_alone() {
    let helps_self = |change| {
        let mut game = game(&[change]);
        game.mark_item(0, 1);
        game.spend(&[1]).len() == 1
    };
    assert_eq!(
        ["rules.spend_on=others", "rules.spend_on=anyone", "party.players=1"].map(helps_self),
        [false, true, true]
    );
}

#[test]
fn new_items_are_unmarked_and_go_to_whoever_has_fewest_up_to_the_most_allowed() {
    let mut game = game(&["rules.max_items=2", "party.seats.3.items=[]", "party.seats.4.items=[1]"]);
    assert_eq!(game.spend(&[7]), [(0, Purchase::Item(2, 2)), (0, Purchase::Item(2, 1))]);
    game.mark_item(3, 1);
    assert_eq!(game.spend(&[99]), [(0, Purchase::Unmark(3, TraitOrItem::Item, 1)), (0, Purchase::Item(3, 2))]);
    assert_eq!(game.items(), ["2 1"; 4]);
}

#[test]
fn marks_and_used_bananas_carry_over_between_challenges() {
    let mut game = game(&[]);
    game.turn(0, Choice { item_rank: 1, ..BANANA }, &[6, 6]);
    game.spend(&[99]);
    game.next_challenge();
    assert!(game.items()[0].contains("1*") && !game.position.party.has_banana(0));
}

/// A player's trait ranks after each of four levels, starting from 3, 2 and 1.
fn levels(style: &str) -> [Vec<i32>; 4] {
    let (Game { rules, agent, position }, mut traits) =
        (game(&[&format!("policy.level_up={style}")]), Ranks::of(&[3, 2, 1]));
    [(); 4].map(|()| {
        agent.players().level_up(&rules, &position, &mut ()).raise(&mut traits);
        traits.iter().collect()
    })
}

#[test]
fn levelling_wide_raises_the_lowest_trait_and_then_adds_one() {
    assert_eq!(levels("wide"), [vec![3, 2, 2], vec![3, 3, 2], vec![3, 3, 3], vec![3, 3, 3, 1]]);
}

#[test]
fn levelling_tall_raises_the_highest_trait_below_three() {
    assert_eq!(levels("tall"), [vec![3, 3, 1], vec![3, 3, 2], vec![3, 3, 3], vec![3, 3, 3, 1]]);
}

impl Log<Event<'_>> for Vec<Position> {
    fn tell(&mut self, event: Event<'_>) {
        if let Event::ChallengeBegins { position } = event {
            self.extend((position.challenge.number == 1).then_some(*position));
        }
    }
}

#[test]
fn each_adventure_of_a_campaign_resets_all_but_the_traits() {
    let Game { rules, agent, .. } = game(&["rules.limit_extra=500", "policy.blue=3", "setup.adventures=2"]);
    let mut starts = Vec::<Position>::new();
    let campaign = campaign::play(&rules, &agent.players(), Seed::new(1).trial(0), &mut starts);
    assert_eq!((campaign.win, campaign.adventures_won), (true, 2));
    starts[0].party.gear[..4].iter_mut().for_each(|gear| gear.traits.unmarked = Ranks::of(&[3, 2, 2]));
    starts[0].challenge.adventure = 2;
    assert_eq!(starts[0], starts[1]);
}

#[test]
fn rule_numbers_can_vary_by_challenge_and_are_cut_to_their_range() {
    let mut journey = journey(&[
        "rules.pile_extra=if(place > 5, 2 * players, 0)",
        "rules.limit_extra=challenge * 9999",
        "rules.round_trouble=place - 5",
    ]);
    assert_eq!(
        [journey.travel(&[2, 1]), journey.travel(&[4, 1]), journey.travel(&[1, 1])],
        [(3, 17), (7, 26), (8, 27)]
    );
    assert_eq!(
        (journey.adventure.position.challenge.limit, journey.adventure.position.challenge.round_trouble),
        (1016, 12)
    );
}
