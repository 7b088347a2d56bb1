//! Tests of the rules of Dungeonauts, mostly with scripted dice.

use super::agents::choices::{Choices, Smuggle};
use super::agents::players::Players;
use super::agents::{Policy, expert};
use super::parameters::{Effects, Rules};
use super::report::odds;
use super::rules::employee::{Employee, HACKER, MANAGER, Purpose, Seat};
use super::rules::roll::{Band, Throw, two_dice};
use super::rules::season::Season;
use super::rules::staff::prospects;
use crate::dice::{Scripted, enumerate};
use crate::params::{Sheet, Word};
use crate::scenario::Scenario;

type Game = Season<'static, Scripted, Players<'static, Scripted>, ()>;
/// The first dungeonaut's seat.
const FIRST: Seat = HACKER + 1;

/// The scripted dice of a move by an employee with a stat of +1: no suggestion, no highlight, and two faces.
const STRONG: [i32; 4] = [0, 0, 6, 6];
const WEAK: [i32; 4] = [0, 0, 4, 4];
const MISS: [i32; 4] = [0, 0, 1, 1];

/// The company in a week with a weak job roll: gigs of three moves that pay 6.
fn game(changes: &[&str]) -> Game {
    let read = |sheet: &mut Sheet<'_>| (Rules::read(true, sheet), Policy::read(true, sheet));
    let (rules, policy) = &*Box::leak(Box::new(Scenario::with("dungeonauts/season", changes).read(read)));
    let players = Players::new(rules, policy, &Choices::THRIFTY, Scripted::new(&[]));
    let mut game = Season::new(rules, Scripted::new(&[4; 4]), players, ());
    game.open_week();
    game.company.payment = 0;
    game
}

impl Game {
    /// Scripts the next dice.
    fn with(&mut self, faces: &[i32]) -> &mut Self {
        self.dice = Scripted::new(faces);
        self
    }

    /// Works a gig in which a miss always injures, if it can.
    fn work(&mut self, moves: &[[i32; 4]]) -> Option<i64> {
        self.with(&moves.iter().flat_map(|faces| [&faces[..], &[1]].concat()).collect::<Vec<_>>()).gig()
    }

    fn staff(&mut self, seat: Seat) -> &mut Employee {
        &mut self.company.staff[seat]
    }

    /// Makes a move whose two dice total `dice`, and returns the employee afterwards.
    fn makes(&mut self, seat: Seat, dice: i32, followed: bool, highlighted: bool) -> Employee {
        let throw = Throw { dice, followed, highlighted };
        self.company.staff[seat].make_move(self.rules, &self.player, (seat, Purpose::Gig), 0, throw, &mut ());
        self.company.staff[seat]
    }
}

#[test]
fn the_bands_of_2d6_are_as_published() {
    let rules = game(&[]).rules;
    let published =
        [[0, 6, 30], [1, 9, 26], [3, 12, 21], [6, 15, 15], [10, 16, 10], [15, 15, 6], [21, 12, 3], [26, 9, 1]];
    for (modifier, in_36ths) in (-3..).zip(published) {
        assert_eq!(expert::bands(rules, modifier), in_36ths);
        assert_eq!(odds::ways(rules, modifier), in_36ths);
        let odds = enumerate(|dice| rules.band(two_dice(dice) + modifier));
        assert!(
            Band::all()
                .iter()
                .zip(in_36ths)
                .all(|(band, ways)| (odds.get(band).unwrap_or(&0.0) * 36.0 - f64::from(ways)).abs() < 1e-9)
        );
    }
}

#[test]
fn offers_come_never_one_time_in_6_and_5_times_in_8_at_gaps_1_2_and_3() {
    let rules = game(&[]).rules;
    for (gap, chance) in [(1, 0.0), (2, 1.0 / 6.0), (3, 5.0 / 8.0), (4, 1170.0 / 1296.0)] {
        let odds = enumerate(|dice| rules.band(prospects(rules, gap, dice)));
        assert!((odds.get(&Band::Strong).unwrap_or(&0.0) - chance).abs() < 1e-12, "gap {gap}");
    }
}

#[test]
fn xp_comes_from_a_strong_hit_on_a_suggestion_and_from_a_highlighted_miss() {
    let xp = |(dice, followed, highlighted)| game(&[]).makes(FIRST, dice, followed, highlighted).xp;
    assert_eq!(
        [(8, true, false), (7, true, true), (9, false, true), (5, false, true), (4, true, false)].map(xp),
        [1, 0, 0, 1, 0]
    );
}

#[test]
fn following_a_suggestion_is_the_policys_own_chance() {
    let game = game(&["policy.follow=0.5"]);
    let followed = |answer| {
        Throw::roll(
            game.rules,
            game.player.choices.follows(&mut Scripted::new(&[answer])),
            &mut Scripted::new(&[1, 0, 3, 3]),
        )
        .followed
    };
    assert_eq!([0, 1].map(followed), [false, true]);
}

#[test]
fn a_level_erases_the_xp_and_takes_the_first_advancement_that_applies() {
    let mut game = game(&["rules.xp_per_level=1", "rules.max_stat=2", "policy.advance=[heal,stat,retire,raise]"]);
    game.staff(FIRST).injuries = 1;
    let levels = [(); 4]
        .map(|()| game.makes(FIRST, 12, true, false))
        .map(|e| (e.xp, e.injuries, e.stat, e.is_retiring, e.raises));
    assert_eq!(levels, [(0, 0, 1, false, 0), (0, 0, 2, false, 0), (0, 0, 2, true, 0), (0, 0, 2, true, 1)]);
    assert!(![(); 2].map(|()| game.makes(HACKER, 12, true, false))[1].is_retiring, "only dungeonauts retire");
}

#[test]
fn a_strong_hit_adds_loot_and_a_weak_one_costs_cash_at_once() {
    let mut game = game(&[]);
    assert_eq!((game.work(&[STRONG, WEAK, STRONG]), game.company.cash), (Some(8), 9));
}

#[test]
fn the_second_miss_sinks_the_gig_and_only_dungeonauts_are_injured() {
    let mut game = game(&[]);
    assert_eq!(game.work(&[MISS, MISS]), None);
    assert_eq!([HACKER, FIRST].map(|seat| game.staff(seat).injuries), [0, 1]);
}

#[test]
fn the_rotation_runs_on_from_gig_to_gig_and_the_hacker_starts_each_week() {
    let mut game = game(&[]);
    game.work(&[MISS, MISS]);
    assert_eq!(game.company.next_up, FIRST + 1);
    game.with(&[1, 1, 6, 6]).open_week();
    assert_eq!((game.company.next_up, game.company.payment, game.company.jobs), (HACKER, 9, Band::Strong));
}

#[test]
fn an_injury_comes_after_the_advancement_and_not_past_the_most() {
    let mut game = game(&["rules.xp_per_level=1", "rules.max_injuries=1"]);
    game.staff(FIRST).injuries = 1;
    game.staff(FIRST + 1).injuries = 1;
    game.work(&[WEAK, [0, 1, 1, 1], MISS]);
    assert_eq!((game.outcome.injuries, game.staff(FIRST).injuries, game.staff(FIRST + 1).injuries), (1, 1, 1));
}

#[test]
fn a_retiring_dungeonaut_dies_instead_of_an_injury_even_at_the_most() {
    let mut game = game(&["rules.max_injuries=0"]);
    *game.staff(FIRST) = Employee { is_retiring: true, level: 4, raises: 2, ..*game.staff(FIRST) };
    game.work(&[STRONG, MISS, STRONG]);
    assert_eq!((game.outcome.retirements, game.outcome.injuries, game.company.cash), (1, 0, 8));
    assert_eq!(game.company.staff[FIRST], Employee::new(game.rules));
}

#[test]
fn duty_is_rounded_down_and_a_smugglers_half_is_rounded_up() {
    let takings = |smuggle: bool, moves: &[[i32; 4]]| {
        let mut game = game(&[&format!("policy.smuggle={smuggle}"), "setup.cash=0"]);
        game.with(&moves.concat()).bring_home(15);
        (game.company.cash, game.outcome.hauls_seized)
    };
    assert_eq!([takings(false, &[STRONG]), takings(false, &[MISS])], [(13, 0), (11, 0)]);
    assert_eq!(
        [takings(true, &[STRONG, WEAK]), takings(true, &[WEAK, WEAK]), takings(true, &[MISS])],
        [(15, 0), (13, 0), (0, 1)]
    );
}

#[test]
fn a_worthless_haul_is_still_sold_but_never_for_less_than_nothing() {
    let mut game = game(&["rules.gig_pay.weak=0", "party.ship=bare", "rules.gig_moves.weak=0"]);
    assert_eq!(game.work(&[]), Some(0));
    game.with(&[0, 1, 1, 1]).bring_home(0);
    assert_eq!((game.company.cash, game.staff(MANAGER).xp), (10, 1));
}

#[test]
fn gigs_are_limited_by_the_offers_the_crew_and_the_policy() {
    let gigs = |change: &str, worked: usize| {
        let mut game = game(&[change, "rules.gig_moves.strong=0", "setup.cash=-1000"]);
        game.with(&[vec![6; 4], WEAK.repeat(worked)].concat()).week();
        game.outcome.gigs_done
    };
    assert_eq!(
        [gigs("party.dungeonauts=5", 6), gigs("party.dungeonauts=2", 4), gigs("policy.max_gigs=1", 1)],
        [6, 4, 1]
    );
}

#[test]
fn cash_at_the_credit_limit_is_not_bankruptcy_and_expenses_are_never_income() {
    let solvent = |cash: i32| {
        let mut game = game(&[&format!("setup.cash={cash}"), "party.port=[cheap_fuel,cheap_rent]"]);
        game.staff(MANAGER).raises = 1;
        game.do_the_books()
    };
    assert_eq!([-15, -16].map(solvent), [true, false]);
}

#[test]
fn investment_stops_at_the_reserve_and_five_make_a_franchise_level() {
    let mut game = game(&["setup.cash=17", "policy.investments=9"]);
    game.invest();
    assert_eq!((game.company.cash, game.company.franchise_level, game.company.franchise_xp), (5, 1, 1));
}

/// The hacker, two levels above the franchise, gets an offer.
fn headhunted(changes: &[&str]) -> Game {
    let mut game = game(changes);
    game.staff(HACKER).level = 2;
    game.staff(MANAGER).level = 9;
    game.with(&[4, 6, 0, 0, 0]).review_staff();
    game
}

#[test]
fn notice_runs_from_the_week_after_the_offer_with_no_more_rolls() {
    let mut game = headhunted(&[]);
    let departures = [(); 2].map(|()| {
        game.with(&[0; 3]).review_staff();
        game.outcome.departures
    });
    assert_eq!((departures, game.outcome.offers, game.company.cash), ([0, 1], 1, 8));
    assert_eq!(headhunted(&["rules.notice_weeks=0"]).outcome.departures, 1);
}

#[test]
fn a_counter_offer_keeps_the_employee_for_a_raise() {
    let mut game = headhunted(&["policy.counter_offer=true"]);
    assert_eq!((game.outcome.offers, game.staff(HACKER).raises, game.staff(HACKER).notice), (1, 1, 0));
}

#[test]
fn the_badly_injured_are_fired_even_under_notice_and_the_rest_may_recover() {
    let mut game = game(&["policy.fire_at=2"]);
    (game.staff(FIRST).injuries, game.staff(FIRST).notice, game.staff(FIRST + 1).injuries) = (2, 2, 1);
    game.with(&[1, 1]).review_staff();
    assert_eq!((game.outcome.firings, game.outcome.departures, game.staff(FIRST + 1).injuries), (1, 0, 0));
}

#[test]
fn tags_add_up_even_twice_and_a_minus_tag_does_the_opposite() {
    let tags = game(&["party.ship=hauler", "party.dock=asteroid", "party.port=[crime,community,backwoods]"])
        .rules
        .party
        .tags
        .clone();
    assert_eq!(tags, Effects { jobs: -1, debt: 1, customs: 3, haul: 1, expenses: 2, ..Effects::default() });
}

#[test]
fn ships_and_tags_are_data_and_a_tags_effects_merge() {
    let tags = game(&["party.ship=bare", "rules.ships.bare=[agile,-Cramped]", "rules.tags.agile={debt=2}"])
        .rules
        .party
        .tags
        .clone();
    assert_eq!(tags, Effects { jobs: 1, debt: 2, customs: 1, ..Effects::default() });
}

#[test]
fn payments_pay_and_tactics_can_follow_the_week() {
    let mut game = game(&[
        "rules.payment.weak=10 * week",
        "rules.gig_pay.weak=cash - week",
        "policy.rule=[{when='week > 1 and jobs == weak', advance=['raise','heal'], follow=0.25, smuggle=true}]",
    ]);
    assert_eq!(game.player.choices.smuggle, Smuggle::Never);
    game.with(&[4; 4]).open_week();
    assert_eq!(
        (
            game.company.payment,
            game.company.gig_pay,
            game.player.choices.smuggle,
            game.player.choices.follow.probability()
        ),
        (20, 8, Smuggle::Always, 0.25)
    );
    assert_eq!(game.player.choices.advance.map(|advance| advance.to_string())[..3], ["raise", "heal", "other"]);
}
