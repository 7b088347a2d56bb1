//! Tests the habits that the expert reports, its play under rules that it did not learn, and the warnings about changed
//! rules that an agent never triggers.

use super::*;
use crate::dice::{Dice, Seed};
use crate::games::bananas::agents::blind_spots;
use crate::games::bananas::rules::campaign::{self, LevelUp};
use crate::games::bananas::rules::event::{Event, Log};
use crate::games::bananas::rules::spending::{Purchase, Shop};

const EXPERT: &str = "policy.name=expert";
const FEW: &str = "up to 3 blue dice";
const SOME: &str = "4 to 9 blue dice";
const MANY: &str = "10 blue dice or more";

fn expert(changes: &[&str]) -> Habits {
    game(&[&[EXPERT], changes].concat()).agent.1
}

/// The expert's three habits under these changes, in words.
fn ways(changes: &[&str]) -> Vec<String> {
    expert(changes).describe().into_iter().map(|habit| habit.way).collect()
}

#[test]
fn only_the_expert_has_habits_to_tell() {
    for agent in ["novice", "fixed", "steady"] {
        assert_eq!(game(&[&format!("policy.name={agent}")]).agent.1.describe(), []);
    }
}

#[test]
fn the_expert_says_where_the_rules_make_blue_dice_free() {
    assert_eq!(ways(&[]), [FEW, SOME, FEW]);
    assert_eq!(ways(&["rules.finish=win_first"]), [FEW, SOME, MANY]);
    assert_eq!(ways(&["rules.max_trouble_per_roll=3"]), [MANY, MANY, FEW]);
}

#[test]
fn the_expert_opens_as_it_says() {
    for (changes, pile, said) in [(&[][..], 30, 0..=3), (&["rules.max_trouble_per_roll=3"], 60, 10..=60)] {
        let mut game = game(&[&[EXPERT], changes].concat());
        (game.position.pile, game.position.challenge.places_left, game.position.party.bananas) = (pile, 0, Seats::NONE);
        assert!(said.contains(&game.choice().blue), "{changes:?}: {:?}", game.choice());
    }
}

#[test]
fn a_change_that_cannot_alter_play_changes_no_habit() {
    let base = ["party.players=2", "rules.trouble_list=false"];
    let idle: [&[&str]; 5] = [
        &["rules.hindered_success_on=7", "rules.tables.general.2=[lose]", "rules.heal_grave=1"],
        &["rules.limit_extra=if(place > 99, 5, 0)"],
        &["rules.pile_per_player=1", "rules.pile_extra=6"],
        &["rules.max_trouble_per_roll=61", "rules.max_rounds=999"],
        &["party.seats.3.traits=[6]"],
    ];
    for changes in idle {
        assert_eq!(ways(&[&base, changes].concat()), ways(&base), "{changes:?}");
    }
}

#[test]
fn a_harder_case_is_not_taken_for_other_habits() {
    for change in ["rules.pile_extra=16", "setup.places=20", "party.players=3", "rules.limit_extra=-1"] {
        assert_eq!(ways(&[change]), ways(&[]), "{change}");
    }
}

/// Passes on the players' answers, and fails on one that the rules do not allow.
struct Refereed<'a>(Players<'a>);

impl Player for Refereed<'_> {
    fn choose(
        &self,
        rules: &Rules,
        at: &Position,
        seat: Seat,
        agent_dice: &mut impl Dice,
        log: &mut impl Log,
    ) -> Choice {
        let (choice, gear) = (self.0.choose(rules, at, seat, agent_dice, log), at.party.gear[seat]);
        assert!(choice.trait_rank == 0 || gear.traits.unmarked.has(choice.trait_rank), "{choice:?} in {at:?}");
        assert!(choice.item_rank == 0 || gear.items.unmarked.has(choice.item_rank), "{choice:?} in {at:?}");
        assert!((0..=rules.max_blue).contains(&choice.blue) && (!choice.banana || at.party.has_banana(seat)));
        choice
    }

    fn spends(&self, rules: &Rules, at: &Position, log: &mut impl Log) -> bool {
        self.0.spends(rules, at, log)
    }

    fn purchase(&self, shop: &Shop<'_>, buyer: Seat) -> Option<Purchase> {
        self.0.purchase(shop, buyer)
    }

    fn level_up(&self, rules: &Rules, at: &Position, log: &mut impl Log) -> LevelUp {
        self.0.level_up(rules, at, log)
    }
}

/// Random settings for the rules that the expert's table depends on.
fn any_case(dice: &mut impl Dice) -> Vec<String> {
    let keys: [(&str, &[&str]); 10] = [
        ("party.players", &["1", "2", "3", "5", "12"]),
        ("party.traits", &["[]", "[3,2,1]", "[6,6]"]),
        ("party.seats.1.items", &["[]", "[2,1]", "[6]"]),
        ("rules.limit_per_player", &["0", "1", "4", "1000", "place"]),
        ("rules.limit_extra", &["-1000", "0", "0", "3"]),
        ("rules.pile_extra", &["-1000", "0", "20", "1000"]),
        ("rules.round_trouble", &["0", "1", "1", "1000"]),
        ("rules.finish", &["trouble_first", "list_then_win", "win_first"]),
        ("rules.max_blue", &["0", "2", "5", "60"]),
        ("rules.trouble_list", &["true", "false"]),
    ];
    keys.iter().map(|(key, values)| format!("{key}={}", values[dice.pick(values.len())])).collect()
}

/// The total of adventures won in `campaigns` campaigns, with every roll's choice checked to be legal.
fn adventures_won(game: &Game, habits: &Habits, campaigns: u64) -> i64 {
    let players = Refereed(Players { policy: &game.agent.0, habits });
    (0..campaigns)
        .map(|trial| campaign::play(&game.rules, &players, Seed::new(1).trial(trial), &mut ()).adventures_won)
        .sum()
}

#[test]
fn habits_learnt_in_any_case_play_legally_in_any_other() {
    let dice = &mut Seed::new(1).trial(0).scene(0);
    for _ in 0..12 {
        // Kept to few dice, which are quick to learn.
        let learnt = any_case(dice);
        let learnt: Vec<_> = learnt.iter().map(String::as_str).chain(["rules.max_blue=3"]).collect();
        let habits = expert(&learnt);
        assert_eq!(habits.describe().len(), 3);
        for _ in 0..40 {
            let played = any_case(dice);
            adventures_won(&game(&played.iter().map(String::as_str).collect::<Vec<_>>()), &habits, 5);
        }
    }
}

#[test]
fn the_books_habits_beat_the_fixed_agent_in_other_cases_too() {
    let habits = expert(&[]);
    let cases =
        ["party.players=2", "party.players=7", "rules.limit_extra=-4", "rules.limit_extra=8", "rules.finish=win_first"];
    for change in cases {
        let game = game(&[change, "setup.adventures=1", "setup.places=20"]);
        let [held, fixed] = [&habits, &Habits::Fixed].map(|habits| adventures_won(&game, habits, 2000));
        assert!(held > fixed, "{change}: {held} against {fixed}");
    }
}

fn blind_spot(changes: &[&str]) -> Option<String> {
    let Game { rules, agent: Seated(policy, habits), .. } = game(changes);
    blind_spots::warning(&rules, &policy, &habits)
}

/// Whether any roll has landed on this red face and row.
struct Met((u8, u8), bool);

impl crate::model::Log<Event<'_>> for Met {
    fn tell(&mut self, event: Event<'_>) {
        if let Event::TroubleRead { roll, .. } = event {
            self.1 |= (roll.red, roll.trouble.min(5)) == self.0;
        }
    }
}

#[test]
fn a_rewritten_cell_is_warned_of_exactly_when_the_agent_never_meets_it() {
    for agent in ["policy.blue=0", "policy.blue=2", "policy.blue=4", "policy.name=novice"] {
        for (table, red) in [("damage", 3), ("going_south", 6)] {
            for row in 1..=5 {
                let changes = [agent, &format!("rules.tables.{table}.{row}=[add 1 stone now]")];
                let (game, mut met) = (game(&changes), Met((red, row), false));
                for trial in 0..200 {
                    campaign::play(&game.rules, &game.agent.players(), Seed::new(1).trial(trial), &mut met);
                }
                assert_eq!(blind_spot(&changes).is_none(), met.1, "{changes:?}");
            }
        }
    }
}

#[test]
fn the_experts_blind_spots_go_by_what_it_has_learnt() {
    let changes = [EXPERT, "party.players=1", "rules.tables.general.5=[]"];
    assert_eq!(blind_spot(&changes), None);
    let warning = blind_spot(&[&changes[..], &["rules.trouble_on=6", "rules.banana_trouble_on=6"]].concat());
    assert!(warning.is_some_and(|it| it.contains("`rules.tables.general.5`")), "four blue dice always pass the limit");
}

#[test]
fn a_cap_on_trouble_that_the_agent_never_passes_is_warned_of() {
    let warned = [2, 3, 60, 61].map(|cap| blind_spot(&[&format!("rules.max_trouble_per_roll={cap}")]).is_some());
    assert_eq!(warned, [false, true, true, false]);
}

#[test]
fn nothing_is_warned_of_in_the_book_as_printed_or_where_a_tactic_may_roll_more() {
    assert_eq!(blind_spot(&[]), None);
    assert_eq!(blind_spot(&["rules.tables.general.5=[]", "policy.rule=[{when='round > 1', blue=9}]"]), None);
}
