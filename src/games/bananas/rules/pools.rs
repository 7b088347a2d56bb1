//! Rolls a whole pool of dice with one random number, by the alias method. Each pool's alias table is built from its
//! exact distribution on first use, and cached.

use std::sync::{Arc, LazyLock, OnceLock};

use quick_cache::sync::Cache;

use super::gear::MAX_RANK;
use super::roll::{MAX_BLUE, Pool, Roll, STANCES, Stance};
use crate::dice::{AliasTable, Dice, Seed, Stream};
use crate::games::bananas::parameters::DiceRules;

/// How many numbers of yellow dice a pool can have: from none to a trait and an item of the highest rank.
const YELLOWS: usize = 2 * MAX_RANK as usize + 1;
/// Pools with this many blue dice or more are rolled die by die, because a table's size grows with the square of the
/// number of dice, or faster.
const TABLED_BLUES: usize = 21;

type Odds = Vec<(Roll, f64)>;

/// The tables for one set of dice rules. Each is built when it is first needed.
pub struct Pools {
    rules: DiceRules,
    /// Indexed by `Pool::index`, and then by stance.
    tables: Box<[OnceLock<[AliasTable<Roll>; 3]>]>,
    likely_odds: OnceLock<Box<[OnceLock<Odds>]>>,
}

impl Pools {
    /// The tables for these dice rules, from a cache that all cases share.
    pub fn shared(rules: &DiceRules) -> Arc<Self> {
        static CACHE: LazyLock<Cache<DiceRules, Arc<Pools>>> = LazyLock::new(|| Cache::new(64));
        let build = || Self {
            rules: rules.clone(),
            likely_odds: OnceLock::new(),
            tables: (0..TABLED_BLUES * YELLOWS).map(|_| OnceLock::new()).collect(),
        };
        let Ok(pools) = CACHE.get_or_insert_with(rules, || Ok::<_, std::convert::Infallible>(Arc::new(build())));
        pools
    }

    /// Rolls a pool that has no table: builds the table first, or rolls die by die if the pool is too large for one.
    #[cold]
    #[inline(never)]
    fn roll_slowly(&self, blue: u8, yellow: u8, stance: Stance, bits: u64) -> Roll {
        let pool = Pool { blue, yellow, stance };
        let build = || STANCES.map(|stance| AliasTable::new(&self.rules.odds(Pool { stance, ..pool })));
        match self.tables.get(pool.index()) {
            Some(tables) => tables.get_or_init(build)[stance as usize].draw(bits),
            None => self.rules.roll(pool, &mut Seed::new(bits).trial(0).scene(0)),
        }
    }

    /// A pool's distribution for players who plan ahead. The rarest results, at most 0.2% in all, are dropped, and the
    /// rest are normalised.
    pub fn likely_odds(&self, pool: Pool) -> &[(Roll, f64)] {
        let all = self
            .likely_odds
            .get_or_init(|| (0..(MAX_BLUE as usize + 1) * YELLOWS * 3).map(|_| OnceLock::new()).collect());
        all[pool.index() * 3 + pool.stance as usize].get_or_init(|| {
            let odds = self.rules.odds(pool);
            let rare = 2e-3 / odds.len() as f64;
            let total: f64 = odds.iter().map(|(_, chance)| *chance).filter(|chance| *chance > rare).sum();
            odds.into_iter().filter(|(_, chance)| *chance > rare).map(|(roll, chance)| (roll, chance / total)).collect()
        })
    }
}

impl Pool {
    #[inline]
    fn index(self) -> usize {
        usize::from(self.blue) * YELLOWS + usize::from(self.yellow)
    }
}

/// Dice that can roll a whole pool.
pub trait PoolDice: Dice {
    fn roll_pool(&mut self, pools: &Pools, pool: Pool) -> Roll;
}

impl PoolDice for Stream {
    #[inline]
    fn roll_pool(&mut self, pools: &Pools, pool: Pool) -> Roll {
        let bits = self.bits();
        match pools.tables.get(pool.index()).and_then(OnceLock::get) {
            Some(tables) => tables[pool.stance as usize].draw(bits),
            None => pools.roll_slowly(pool.blue, pool.yellow, pool.stance, bits),
        }
    }
}

#[cfg(test)]
impl PoolDice for crate::dice::Scripted {
    fn roll_pool(&mut self, pools: &Pools, pool: Pool) -> Roll {
        pools.rules.roll(pool, self)
    }
}
