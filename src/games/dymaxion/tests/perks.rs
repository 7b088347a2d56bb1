//! Tests of each modelled perk, with scripted dice. Most compare the same rolls with and without the perk.

use super::*;

/// The results of `play` when `role` has the perk, and when it has none. `play` is also told whether the perk is held.
fn with_and_without<T>(role: &str, perk: &str, changes: &[&str], play: impl Fn(&mut Game, bool) -> T) -> [T; 2] {
    [perk, "none"]
        .map(|held| play(&mut game(&[&[&*format!("rules.roles.{role}.perk={held}")], changes].concat()), held == perk))
}

/// What the perk adds to a task.
fn bonus_on(task: Task, role: &str, perk: &str, changes: &[&str]) -> i32 {
    let [with, without] = with_and_without(role, perk, changes, |game, _| game.try_task(task, &[10]).1.bonus);
    with - without
}

/// What the perk adds to a lone leader's exploration of a lock, a climb, rubble and a beast.
fn bonus_by_obstacle(changes: &[&str], perk: &str) -> [i32; 4] {
    [1, 2, 3, 4].map(|obstacle| {
        let [with, without] =
            with_and_without("leader", perk, &[&["party.roles=[leader]"], changes].concat(), |game, _| {
                game.with(&[obstacle, 0, 20]).explore(false);
                game.last_roll().1.bonus
            });
        with - without
    })
}

#[test]
fn switch_perks_off_and_a_down_holder_both_leave_a_perk_idle() {
    assert_eq!(bonus_on(Task::Drive, "mender", "road", &["rules.perks=false"]), 0);
    let mut game = game(&["rules.roles.mender.perk=road"]);
    assert_eq!(game.afflict(MENDER, Curber::Climate, 2).try_task(Task::Drive, &[10]).1.bonus, 4);
}

#[test]
fn inspirer_adds_their_skill_bonus_to_anothers_task() {
    assert_eq!(
        [("paths", Task::Drive), ("leader", Task::Drive), ("paths", Task::Race)].map(|(role, task)| bonus_on(
            task,
            role,
            "inspirer",
            &[]
        )),
        [1, 0, 0]
    );
}

#[test]
fn shield_takes_anothers_trauma_once_they_fail_to_resist() {
    let steps = with_and_without("prepper", "shield", &[], |game, _| {
        game.with(&[2, 15]).resist(LEADER, Curber::Trauma);
        game.steps(Curber::Trauma)
    });
    assert_eq!(steps, [[0, 0, 1, 0], [1, 0, 0, 0]]);
}

#[test]
fn adaptive_is_skilled_where_a_fallen_explorer_was_n3rded() {
    let rolls = with_and_without("mender", "adaptive", &[], |game, _| {
        game.afflict(PATHS, Curber::Climate, 2).try_task(Task::Navigate, &[10])
    });
    assert_eq!(rolls, [(MENDER, check(11, 2, 0)), (PREPPER, check(11, 1, 0))]);
}

#[test]
fn energy_starts_rolling_at_the_seventh_cycle() {
    let first = with_and_without("leader", "energy", &["party.roles=[leader]", "policy.push=8"], |game, _| {
        game.with(&[1]).skip_sleep();
        game.last_roll().1.difficulty
    });
    assert_eq!(first, [18, 12]);
}

#[test]
fn nose_trades_getting_lost_for_fatigue_unless_already_fatigued() {
    let mut game = game(&["rules.roles.mender.perk=nose"]);
    assert_eq!(
        (game.heading_out(&[2]).navigate(), game.outcome.times_lost, game.steps(Curber::Fatigue)[MENDER]),
        (0, 0, 1)
    );
    assert_eq!((game.heading_out(&[2, 3]).navigate(), game.outcome.times_lost), (2, 1));
}

#[test]
fn road_adds_two_whoever_drives() {
    assert_eq!(bonus_on(Task::Drive, "mender", "road", &[]), 2);
}

#[test]
fn nuclear_and_geiger_avoid_radiation_but_no_other_hazard() {
    for perk in ["nuclear", "geiger"] {
        let rolls = with_and_without("leader", perk, &["party.roles=[leader]"], |game, has| {
            game.with(if has { &[1] } else { &[1, 15] }).hazard();
            game.with(&[0, 15]).hazard();
            game.outcome.rolls
        });
        assert_eq!(rolls, [1, 2]);
    }
}

#[test]
fn stars_rolls_one_neighbour_and_leaves_the_drift() {
    let known = with_and_without("leader", "stars", &[], |game, has| {
        game.with(if has { &[2, 10] } else { &[] }).read_the_stars();
        (game.state.world.landscapes.iter().flatten().count(), game.state.world.drift)
    });
    assert_eq!(known, [(2, 0), (1, 0)]);
}

#[test]
fn secrets_adds_two_on_a_lock() {
    assert_eq!(bonus_by_obstacle(&[], "secrets"), [2, 0, 0, 0]);
}

#[test]
fn honey_adds_two_on_rubble() {
    assert_eq!(bonus_by_obstacle(&[], "honey"), [0, 0, 2, 0]);
}

#[test]
fn pests_and_traps_add_two_on_a_beast_but_only_once() {
    assert_eq!(["pests", "traps"].map(|perk| bonus_by_obstacle(&[], perk)), [[0, 0, 0, 2]; 2]);
    assert_eq!(bonus_by_obstacle(&["party.level=2", "rules.roles.leader.later_perks=[traps]"], "pests"), [0; 4]);
}

#[test]
fn macgyver_adds_two_to_their_own_repairs() {
    assert_eq!(["paths", "mender"].map(|role| bonus_on(Task::Repair, role, "macgyver", &[])), [2, 0]);
}

#[test]
fn multipass_opens_a_lock_from_six_up_and_else_leaves_the_attempt() {
    let mut game = game(&["rules.roles.mender.perk=multipass"]);
    assert_eq!([game.with(&[1, 0, 6]).explore(false), game.with(&[1, 0, 5, 2]).explore(false)], [true, false]);
    assert_eq!((game.outcome.sites_explored, game.outcome.rolls), (1, 1));
}

#[test]
fn resources_restocks_without_a_roll_after_an_explored_site() {
    let rolls = with_and_without("mender", "resources", &[], |game, has| {
        game.with(&[2, 0, 20]).explore(false);
        game.with(if has { &[] } else { &[0, 15] }).restock();
        game.log.0.len()
    });
    assert_eq!(rolls, [0, 1]);
}

#[test]
fn toolbox_is_gear_for_repair() {
    assert_eq!(
        [&[][..], &["party.gear=[repair]"]].map(|gear| bonus_on(Task::Repair, "mender", "toolbox", gear)),
        [1, 0]
    );
}

#[test]
fn burger_turns_a_felling_step_into_the_first_curber_not_held() {
    let after = with_and_without("mender", "burger", &[], |game, _| {
        game.afflict(LEADER, Curber::Fatigue, 1).afflict(LEADER, Curber::Despair, 2);
        (game.stands(LEADER), game.steps(Curber::Climate)[LEADER])
    });
    assert_eq!(after, [(true, 1), (false, 0)]);
}

#[test]
fn surstromming_knows_no_despair_and_nobody_starves() {
    let mut game = game(&["rules.roles.mender.perk=surstromming"]);
    game.with(&[2, 2, 2]).all_resist(Curber::Despair);
    game.afflict(MENDER, Curber::Despair, 1).with(&[2]).restock();
    assert_eq!([game.steps(Curber::Despair), game.steps(Curber::Starvation)], [[1, 1, 1, 0], [0; 4]]);
}

/// Each explorer's steps of `curber` after a night, with and without the leader's perk. Beforehand the leader holds one
/// step, paths two and the mender one.
fn overnight(perk: &str, curber: Curber) -> [Vec<i32>; 2] {
    with_and_without("leader", perk, &["rules.down_at=3", "rules.trauma.penalty=0"], |game, _| {
        for (seat, dice) in [(LEADER, 1), (PATHS, 1), (PATHS, 2), (MENDER, 1)] {
            game.with(&vec![20; if curber == Curber::Trauma { dice } else { 0 }]).suffer(seat, curber);
        }
        game.night();
        game.steps(curber)
    })
}

#[test]
fn healing_hands_heals_all_trauma_at_night() {
    assert_eq!(overnight("healing_hands", Curber::Trauma), [[0; 4], [1, 2, 0, 1]]);
}

#[test]
fn listener_heals_all_despair_of_the_first_other_who_has_any() {
    assert_eq!(overnight("listener", Curber::Despair), [[1, 0, 0, 1], [1, 2, 0, 1]]);
}

#[test]
fn insects_heals_all_starvation_at_night() {
    assert_eq!(overnight("insects", Curber::Starvation), [[0; 4], [1, 2, 0, 1]]);
}

#[test]
fn sacrifice_takes_anothers_second_step_as_their_own_first() {
    let mut game = game(&["rules.roles.mender.perk=sacrifice"]);
    assert_eq!(game.afflict(LEADER, Curber::Climate, 2).steps(Curber::Climate), [1, 0, 0, 1]);
    assert_eq!(game.afflict(LEADER, Curber::Climate, 1).steps(Curber::Climate), [2, 0, 0, 1]);
}

#[test]
fn sacrifice_with_surstromming_leaves_despair_where_it_is() {
    let mut game =
        game(&["party.level=2", "rules.roles.mender.perk=sacrifice", "rules.roles.mender.later_perks=[surstromming]"]);
    assert_eq!(game.afflict(LEADER, Curber::Despair, 2).steps(Curber::Despair), [2, 0, 0, 0]);
}

#[test]
fn read_it_adds_two_where_nobody_else_has_a_skill() {
    assert_eq!(
        [bonus_on(Task::Race, "leader", "read_it", &[]), bonus_on(Task::Drive, "leader", "read_it", &[])],
        [2, 0]
    );
}

#[test]
fn rock_gains_double_flow() {
    let flow = with_and_without("leader", "rock", &[], |game, _| {
        game.try_task(Task::Drive, &[20]);
        (*game.flow(LEADER), game.outcome.flow_gains, game.outcome.flow_earned)
    });
    assert_eq!(flow, [(2, 1, 2), (1, 1, 1)]);
}

#[test]
fn jester_adds_one_to_each_others_first_roll_of_the_day() {
    let mut game = game(&["rules.roles.mender.perk=jester"]);
    assert_eq!([Task::Drive, Task::Drive, Task::Treat].map(|task| game.try_task(task, &[10]).1.bonus), [5, 4, 4]);
    game.morning();
    assert_eq!(game.try_task(Task::Drive, &[10]).1.bonus, 5);
}

#[test]
fn rock_doubles_the_flow_that_a_mishap_gives() {
    let flow = with_and_without(
        "leader",
        "rock",
        &["rules.mishaps.purposeful=[{weight=20, effects=['driver gains 2 flow']}]"],
        |game, _| {
            game.with(&[10]).mishap(Some(LEADER));
            *game.flow(LEADER)
        },
    );
    assert_eq!(flow, [4, 2]);
}
