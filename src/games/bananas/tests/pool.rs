//! Checks the exact distributions of pools against brute-force enumeration, and the mean successes of large pools.

use super::*;
use crate::dice::{Seed, enumerate};
use crate::games::bananas::rules::pools::PoolDice;
use crate::games::bananas::rules::roll::{Pool, Stance};

#[test]
fn the_tabled_odds_are_those_of_rolling_die_by_die() {
    let rules: [(&[&str], u8, u8); 5] = [
        (&[], 5, 1),
        (&[], 0, 0),
        (&["rules.explode_on=5"], 2, 1),
        (&["rules.max_trouble_per_roll=2", "rules.tables.general.2=[cancel 6s]", "rules.trouble_on=5"], 3, 2),
        (
            &["rules.trouble_on=0", "rules.banana_trouble_on=6", "rules.success_on=7", "rules.hindered_success_on=1"],
            2,
            2,
        ),
    ];
    for (changes, blue, yellow) in rules {
        let dice = game(changes).rules.dice;
        for stance in [Stance::Normal, Stance::Hindered, Stance::Banana] {
            let pool = Pool { blue, yellow, stance };
            let (tabled, rolled) = (dice.odds(pool), enumerate(|odometer| dice.roll(pool, odometer)));
            assert_eq!(tabled.len(), rolled.len());
            assert!(tabled.iter().all(|(roll, chance)| (rolled[roll] - chance).abs() < 1e-12), "{changes:?} {pool:?}");
        }
    }
}

#[test]
fn pools_on_both_sides_of_the_tables_limit_average_half_their_dice() {
    let (pools, mut stream) = (game(&[]).rules.pools, Seed::new(1).trial(0).scene(0));
    for blue in [20, 21, 60] {
        let pool = Pool { blue, yellow: 12, stance: Stance::Normal };
        let total: f64 = (0..10_000).map(|_| f64::from(stream.roll_pool(&pools, pool).successes)).sum();
        let dice = f64::from(blue) + 13.0;
        assert!((total / 10_000.0 - dice / 2.0).abs() < 4.5 * dice.sqrt() / 200.0);
    }
}
