//! Tests of a crawl's day, with scripted dice: tasks, curbers, travel, sites, flow, experience and mishaps.

use super::*;
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::terms::{Perk, Property};

#[test]
fn the_ablest_standing_explorer_rolls_and_the_first_seat_wins_a_tie() {
    let mut game = game(&[]);
    assert_eq!(
        [Task::Navigate, Task::Race].map(|task| game.try_task(task, &[10])),
        [(PATHS, check(11, 4, 0)), (LEADER, check(11, 3, 0))]
    );
    assert_eq!(game.afflict(PATHS, Curber::Climate, 2).try_task(Task::Navigate, &[10]), (PREPPER, check(11, 1, 0)));
}

#[test]
fn with_nobody_standing_a_task_fails_with_no_roll() {
    let mut game = game(&["party.roles=[leader]"]);
    let job = game.job(Task::Drive, 1);
    assert!(!game.afflict(LEADER, Curber::Climate, 2).attempt(job).success);
    assert_eq!((game.outcome.rolls, game.night()), (0, Some(Ending::WipedOut)));
}

#[test]
fn helpers_follow_the_roller_round_the_table_on_tasks_that_take_them() {
    let mut game = game(&["policy.helpers=3", "rules.max_helpers=2"]);
    assert_eq!(game.try_task(Task::Shelter, &[9, 9, 9]), (PREPPER, check(11, 4, 2)));
    assert_eq!(game.state.party.deeds.who_did(Deed::Helped).iter().collect::<Vec<_>>(), [LEADER, MENDER]);
    // The roller's one deed is to have succeeded, and the helpers' to have helped.
    let deeds = game.state.party.deeds;
    assert_eq!([LEADER, PATHS, PREPPER, MENDER].map(|seat| deeds.count(seat)), [1, 0, 1, 1]);
    assert_eq!(game.try_task(Task::Drive, &[9]).1.advantage, 0);
}

#[test]
fn gear_counts_once_from_any_source() {
    assert_eq!(game(&["party.gear=[restock]", "party.vehicle=[large]"]).try_task(Task::Restock, &[9]).1.bonus, 4);
    assert_eq!(game(&["party.gear=[drive]"]).try_task(Task::Drive, &[9]).1.bonus, 5);
}

#[test]
fn switch_curbers_hinder_where_relevant_everywhere_or_nowhere() {
    for (reading, dice) in [("relevant", 3), ("all", 4), ("none", 1)] {
        let mut game = game(&[&format!("rules.curbers_hinder={reading}"), "rules.down_at=3"]);
        game.afflict(PATHS, Curber::Despair, 2).afflict(PATHS, Curber::Fatigue, 1).afflict(PATHS, Curber::Climate, 1);
        assert_eq!(game.try_task(Task::Navigate, &vec![9; dice]).1.advantage, 1 - dice as i32);
    }
}

#[test]
fn despair_is_resisted_with_vivid_trauma_with_agile_and_the_rest_with_enduring() {
    let bonus = |curber| {
        let mut game = game(&[]);
        game.with(&[19]).resist(LEADER, curber);
        game.last_roll().1.bonus
    };
    assert_eq!([Curber::Despair, Curber::Trauma, Curber::Radiation].map(bonus), [1, 2, 0]);
}

#[test]
fn the_second_step_puts_an_explorer_down_and_healing_one_stands_them() {
    let mut game = game(&[]);
    *game.flow(PATHS) = 3;
    game.afflict(PATHS, Curber::Despair, 1).afflict(PATHS, Curber::Climate, 3);
    assert_eq!((game.stands(PATHS), *game.flow(PATHS), game.steps(Curber::Climate)[PATHS]), (false, 0, 2));
    game.heal(PATHS, Curber::Despair, 1);
    assert!(!game.stands(PATHS));
    game.heal(PATHS, Curber::Climate, 1);
    assert!(game.stands(PATHS));
}

#[test]
fn trauma_rolls_its_own_die_which_worsens_with_each_step() {
    let stands_after = |steps: &[&[i32]]| {
        let mut game = game(&[]);
        steps.iter().for_each(|faces| game.with(faces).suffer(LEADER, Curber::Trauma));
        game.stands(LEADER)
    };
    assert!(!stands_after(&[&[1]]) && stands_after(&[&[2]]));
    assert!(!stands_after(&[&[2], &[20, 14]]) && stands_after(&[&[2], &[20, 15]]));
}

#[test]
fn the_third_night_down_an_explorer_is_gone_and_past_healing() {
    let mut game = game(&[]);
    game.afflict(PATHS, Curber::Climate, 2);
    let gone = [(); 3].map(|()| {
        game.night();
        game.outcome.gone
    });
    game.heal_all(Curber::Climate, 1);
    assert_eq!((gone, game.stands(PATHS), game.state.party.all_steps()), ([0, 0, 1], false, 0));
}

#[test]
fn the_party_rests_when_delayed_or_hurt_enough_and_never_by_choice_at_0() {
    let rests = |rest_at: &str, hurt: usize| {
        game(&[&format!("policy.rest_at={rest_at}")]).afflict(LEADER, Curber::Climate, hurt).rests()
    };
    assert_eq!([rests("2", 1), rests("1", 1), rests("9", 2), rests("0", 2)], [false, true, true, false]);
    let mut game = game(&["policy.rest_at=0"]);
    game.state.is_delayed = true;
    assert_eq!([game.rests(), game.rests()], [true, false]);
}

#[test]
fn treatment_heals_a_step_of_each_patients_worst_curber() {
    let mut game = game(&[]);
    game.afflict(LEADER, Curber::Fatigue, 1).afflict(LEADER, Curber::Radiation, 1).afflict(PATHS, Curber::Climate, 1);
    game.with(&[10, 2]).treat_everyone();
    assert_eq!(
        [Curber::Fatigue, Curber::Radiation, Curber::Climate].map(|curber| game.steps(curber).iter().sum::<i32>()),
        [1, 0, 1]
    );
}

#[test]
fn switch_restocking_follows_a_move_or_is_daily() {
    for (reading, faces) in [("zone", &[19][..]), ("daily", &[19, 19])] {
        let mut game = game(&[&format!("rules.restock={reading}")]);
        game.state.is_delayed = true;
        game.with(faces).day();
        assert_eq!(game.outcome.rolls as usize, faces.len());
    }
}

#[test]
fn a_failed_navigation_takes_any_exit_and_a_second_zone_earns_the_chronofile() {
    let mut game = game(&[]);
    assert_eq!((game.heading_out(&[2, 3]).navigate(), game.outcome.times_lost), (2, 1));
    assert_eq!(game.last_roll().1, check(13, 4, 0));
    game.state.world.enter(0, Landscape::Steppe);
    game.heading_out(&[10]).navigate();
    assert_eq!(game.last_roll().1, check(13, 5, 0));
}

/// An exit that is neither north nor south.
fn sideways(game: &Game) -> usize {
    game.state.world.zone().northward.iter().position(|step| *step == 0).unwrap()
}

/// The landscape rolled beyond a sideways exit, when the die shows `face`.
fn revealed(game: &mut Game, face: i32) -> Landscape {
    let exit = sideways(game);
    game.with(&[face]).reveal(exit)
}

#[test]
fn the_landscape_table_is_read_backwards_in_the_north() {
    let mut north = game(&[]);
    north.state.world.here = GLOBE.iter().position(|zone| zone.latitude > 0.0).unwrap();
    assert_eq!([revealed(&mut game(&[]), 17), revealed(&mut north, 17)], [Landscape::Desert, Landscape::Mountain]);
}

#[test]
fn switch_drift_adds_steps_or_the_streak_too_or_nothing() {
    let after_two_steps = |reading| {
        let mut game = game(&[&format!("rules.drift={reading}")]);
        (game.state.world.drift, game.state.world.streak) = (2, 3);
        revealed(&mut game, 15)
    };
    assert_eq!(
        ["none", "steps", "streak"].map(after_two_steps),
        [Landscape::Steppe, Landscape::Desert, Landscape::Ocean]
    );
}

#[test]
fn drift_is_kept_only_within_one_landscape() {
    let mut world = game(&[]).state.world;
    let (exit, step) = world.zone().northward.into_iter().enumerate().find(|(_, step)| *step != 0).unwrap();
    world.enter(exit, Landscape::Steppe);
    assert_eq!((world.drift, world.streak), (step, 2));
    world.enter(0, Landscape::Desert);
    assert_eq!((world.drift, world.streak), (0, 1));
}

#[test]
fn steering_applies_the_navigators_skill_bonus() {
    let steered = |steer| revealed(&mut game(&[&format!("policy.steer={steer}")]), 18);
    assert_eq!(["none", "add", "subtract"].map(steered), [Landscape::Desert, Landscape::Ocean, Landscape::Steppe]);
}

#[test]
fn switch_ocean_fills_its_continent_or_one_zone() {
    let oceans = |reading| {
        let mut game = game(&[&format!("rules.ocean={reading}")]);
        revealed(&mut game, 20);
        (0..GLOBE.len()).filter(|&zone| game.state.world.is_ocean(zone)).count()
    };
    assert!(oceans("zone") == 1 && oceans("continent") >= 20);
}

#[test]
fn ocean_on_every_side_strands_the_party() {
    let mut game = game(&["rules.ocean=zone", "rules.drift=none"]);
    let endings = [0, 1, 2].map(|exit| {
        game.with(&[20]).reveal(exit);
        game.night()
    });
    assert_eq!(endings, [None, None, Some(Ending::Stranded)]);
}

#[test]
fn the_mood_makes_driving_harder_and_racing_easier() {
    let mut game = game(&["policy.mood=careless"]);
    game.with(&[15]).drive();
    assert_eq!(game.last_roll().1, check(11, 4, 0));
    game.with(&[0, 5, 1, 0, 9, 9]).race();
    assert_eq!(game.last_roll().1, check(16, 5, -1));
}

#[test]
fn skipping_sleep_stops_at_a_failure_helps_the_race_and_forgoes_the_nights_healing() {
    let mut game = game(&["policy.push=2", "party.roles=[leader,paths]"]);
    game.with(&[11, 11, 12]).skip_sleep();
    game.with(&[1, 0, 9]).race();
    game.night();
    assert_eq!((game.steps(Curber::Fatigue), game.last_roll().1.advantage), (vec![1, 0], 0));
    game.morning();
    game.night();
    assert_eq!(game.steps(Curber::Fatigue), [0, 0]);
}

#[test]
fn a_won_race_gives_an_advantage_and_helping_rivals_one_each() {
    let mut game = game(&[]);
    game.with(&[2, 20, 2]).explore(true);
    assert_eq!(game.last_roll(), (LEADER, check(15, 2, 1)));
    game.with(&[2, 1, 20]).explore(false);
    assert_eq!(game.last_roll(), (LEADER, check(15, 6, 0)));
}

#[test]
fn switch_overdrive_costs_fatigue_unless_two_dice_of_the_first_roll_succeed() {
    for (faces, fatigue) in [(&[2, 0, 14, 14][..], 0), (&[2, 0, 14, 2, 14], 1)] {
        let mut game = game(&["policy.overdrive=true"]);
        assert!(game.with(faces).explore(false));
        assert_eq!(game.steps(Curber::Fatigue)[LEADER], fatigue);
    }
}

#[test]
fn flow_heals_every_step_of_the_worst_curber_of_whoever_is_down() {
    let mut game = game(&["policy.flow=heal"]);
    game.afflict(MENDER, Curber::Radiation, 2);
    (*game.flow(LEADER), *game.flow(PATHS)) = (4, 5);
    game.morning();
    assert_eq!((game.state.party.all_steps(), *game.flow(LEADER), *game.flow(PATHS)), (0, 1, 5));
}

#[test]
fn flow_assists_tasks_from_the_first_other_seat_and_buys_explorations() {
    let mut assisted = game(&["policy.flow=assist"]);
    (*assisted.flow(LEADER), *assisted.flow(PREPPER)) = (1, 1);
    assert_eq!((assisted.try_task(Task::Drive, &[9]).1.bonus, *assisted.flow(PREPPER)), (6, 0));
    let mut bought = game(&["policy.flow=auto"]);
    *bought.flow(LEADER) = 5;
    assert!(bought.with(&[2]).explore(true) && bought.outcome.flow_spent == 5 && bought.outcome.rolls == 0);
}

#[test]
fn experience_counts_each_deed_once_and_a_level_toughens_the_rivals() {
    let mut game = game(&["party.roles=[leader]", "rules.levels.1.xp=4"]);
    [20, 20, 1].into_iter().for_each(|face| _ = game.try_task(Task::Drive, &[face]));
    game.with(&[1, 1, 3]).count_experience();
    let leader = game.state.party.explorers[LEADER];
    assert_eq!((leader.xp, leader.skill_bonus, leader.skill(Task::Navigate)), (4, 2, 2));
    assert_eq!(game.state.rivals, [13, 13, 14, 8, 15]);
}

#[test]
fn a_starting_level_brings_all_that_the_levels_below_it_do() {
    let party =
        game(&["party.level=4", "party.later_vehicle=[fast,large]", "rules.roles.leader.later_perks=[rock,road]"])
            .state
            .party;
    let leader = party.explorers[LEADER];
    assert_eq!((leader.xp, leader.qualities, leader.skills), (140, [1, 2, 1, 1, 2, 1], [1, 2, 1, 1, 0, 1, 0, 0]));
    assert!(party.holds(LEADER, Perk::Rock) && !party.holds(LEADER, Perk::Road));
    assert!(party.vehicle_is(Property::Fast) && !party.vehicle_is(Property::Large));
}

/// The game after a mishap with these `effects`. Paths is driving and holds 3 flow, and the mender holds a step of
/// despair.
fn after_mishap(effects: &str, faces: &[i32]) -> Game {
    let mut game = game(&[&format!("rules.mishaps.purposeful=[{{roll='1-20', effects={effects}}}]")]);
    game.afflict(MENDER, Curber::Despair, 1);
    *game.flow(PATHS) = 3;
    game.with(&[&[10], faces].concat()).mishap(Some(PATHS));
    game
}

#[test]
fn a_mishap_row_plays_all_its_effects_on_the_driver_one_or_all() {
    let game = after_mishap("['driver suffers fatigue', 'one resists climate', 'all heal despair', 'delay']", &[3, 2]);
    assert_eq!(
        [Curber::Fatigue, Curber::Climate, Curber::Despair].map(|curber| game.steps(curber)),
        [[0, 1, 0, 0], [0, 0, 1, 0], [0; 4]]
    );
    assert!(game.state.is_delayed);
    assert_eq!(after_mishap("['one heals worst']", &[1]).state.party.all_steps(), 0);
}

#[test]
fn a_mishap_can_give_and_take_flow() {
    let flows = |effects| after_mishap(effects, &[]).state.party.explorers.map(|explorer| explorer.flow)[..2].to_vec();
    assert_eq!(
        ["['all gain 3 flow']", "['all lose 1 flow']", "['driver loses flow']"].map(flows),
        [[3, 5], [0, 2], [0, 0]]
    );
}

#[test]
fn a_mishap_can_spoil_the_next_navigation() {
    let mut game = after_mishap("['get lost']", &[]);
    assert_eq!((game.heading_out(&[2]).navigate(), game.outcome.times_lost, game.state.is_lost), (1, 1, false));
}

#[test]
fn a_mishap_can_turn_up_a_site() {
    let mut game = game(&["rules.mishaps.purposeful=[{weight=20, effects=['find a site']}]", "rules.site_rate=0"]);
    game.heading_out(&[15, 10, 1, 10, 1, 0, 2, 2, 0, 20]).travel();
    assert_eq!((game.outcome.sites, game.outcome.sites_explored), (1, 1));
}

#[test]
fn difficulties_and_tactics_can_follow_the_day_and_the_land() {
    let mut game = game(&[
        "rules.travel_difficulty=10 + day + level",
        "policy.rule=[{when='day > 1 and landscape == steppe', mood='careless'}]",
    ]);
    let difficulties = [(); 2].map(|()| {
        game.with(&[20]).drive();
        game.morning();
        game.last_roll().1.difficulty
    });
    assert_eq!(difficulties, [9, 12]);
}
