//! Tests of each modelled vehicle property, with scripted dice.

use super::*;

/// What a property adds to driving and to racing.
fn bonuses(property: &str, changes: &[&str]) -> (i32, i32) {
    let [with, without] = [property, ""].map(|held| {
        let mut game = game(&[&[&*format!("party.vehicle=[{held}]")], changes].concat());
        game.with(&[20]).drive();
        let drive = game.last_roll().1.bonus;
        game.with(&[1, 0, 10]).race();
        (drive, game.last_roll().1.bonus)
    });
    (with.0 - without.0, with.1 - without.1)
}

#[test]
fn versatile_adds_one_to_driving_and_racing() {
    assert_eq!(bonuses("versatile", &[]), (1, 1));
}

#[test]
fn fast_adds_three_to_racing_and_to_careless_driving() {
    assert_eq!([bonuses("fast", &[]), bonuses("fast", &["policy.mood=careless"])], [(0, 3), (3, 3)]);
}

#[test]
fn manoeuvrable_adds_three_in_difficult_terrain() {
    assert_eq!([bonuses("manoeuvrable", &[]), bonuses("manoeuvrable", &["setup.landscape=polar"])], [(0, 0), (3, 0)]);
}

#[test]
fn light_weight_adds_one_in_difficult_terrain() {
    assert_eq!([bonuses("light_weight", &[]), bonuses("light_weight", &["setup.landscape=tropics"])], [(0, 0), (1, 0)]);
}

#[test]
fn large_is_gear_for_restocking() {
    assert_eq!(
        ["party.vehicle=[large]", "party.vehicle=[]"]
            .map(|vehicle| game(&[vehicle]).try_task(Task::Restock, &[9]).1.bonus),
        [4, 3]
    );
}

/// Plays one mishap for each script of dice in `each`, and returns whether each mishap delayed the party.
fn mishaps(vehicle: &str, each: &[&[i32]]) -> Vec<bool> {
    let mut game = game(&[&format!("party.vehicle=[{vehicle}]"), "party.roles=[leader]"]);
    let delays = |faces: &&[i32]| {
        game.with(faces).mishap(Some(LEADER));
        std::mem::take(&mut game.state.is_delayed)
    };
    each.iter().map(delays).collect()
}

#[test]
fn a_plain_vehicle_is_delayed_by_a_failed_repair_and_by_an_obstacle() {
    assert_eq!(mishaps("", &[&[1, 2], &[8, 19], &[9, 19], &[15], &[18, 19]]), [true, false, false, true, false]);
}

#[test]
fn enduring_suffers_every_fourth_malfunction() {
    assert_eq!(mishaps("enduring", &[&[5], &[5], &[5], &[5, 2], &[5]]), [false, false, false, true, false]);
}

#[test]
fn streamlined_resists_only_every_fourth_weather() {
    assert_eq!(mishaps("streamlined", &[&[9], &[9], &[9], &[9, 19], &[9]]), [false; 5]);
}

#[test]
fn powerful_meets_every_fourth_obstacle_as_a_malfunction_which_enduring_may_ignore() {
    assert_eq!(mishaps("powerful", &[&[15], &[15], &[15], &[15, 2], &[15]]), [false, false, false, true, false]);
    assert_eq!(
        mishaps("powerful,enduring", &[&[15], &[15], &[15], &[15], &[5], &[5], &[5, 2]])
            .iter()
            .position(|delayed| *delayed),
        Some(6)
    );
}

#[test]
fn reliable_shrugs_off_a_1_or_2_which_enduring_does_not_count() {
    assert_eq!(mishaps("reliable", &[&[1], &[2], &[3, 2]]), [false, false, true]);
    assert_eq!(
        mishaps("reliable,enduring", &[&[1], &[5], &[5], &[5], &[2], &[5, 2]]).iter().position(|delayed| *delayed),
        Some(5)
    );
}
