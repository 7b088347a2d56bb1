//! Rolling a pool: die by die as at the table, or in one draw from a table of its exact odds.

use std::sync::{Arc, LazyLock, OnceLock};

use quick_cache::sync::Cache;

use super::party::MAX_RANK;
use super::trouble_list::{Faces, ROWS, TroubleList};
use crate::dice::{AliasTable, Dice, Seed, Stream};
use crate::params::{Listing, Sheet};

pub const MAX_BLUE: i32 = 60;
const YELLOWS: usize = 2 * MAX_RANK as usize + 1;
/// Larger pools are rolled die by die, because their tables grow with the square of the dice or faster.
const TABLED_BLUES: usize = 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    Normal,
    Hindered,
    Banana,
}

pub const STANCES: [Stance; 3] = [Stance::Normal, Stance::Hindered, Stance::Banana];

/// The dice in a player's hand, beside the one red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Filled up to a word, and passed to the slow path field by field, so that the hot path need not pack it.
#[repr(C, align(4))]
pub struct Pool {
    pub blue: u8,
    pub yellow: u8,
    pub stance: Stance,
}

impl Pool {
    #[inline]
    fn index(self) -> usize {
        usize::from(self.blue) * YELLOWS + usize::from(self.yellow)
    }
}

type Odds = Vec<(Roll, f64)>;

/// What a roll came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(4))]
pub struct Roll {
    pub red: u8,
    pub trouble: u8,
    pub successes: u8,
    /// The successes that the roll's own cell of the Trouble List does not cancel.
    pub kept: u8,
}

/// Everything that decides how a pool reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiceRules {
    /// By stance.
    success_on: [i32; 3],
    trouble_on: [i32; 3],
    explode_on: i32,
    max_trouble: i32,
    /// By red face and trouble.
    cancels: [[Faces; ROWS + 1]; 6],
}

impl DiceRules {
    pub fn read(list: &TroubleList, sheet: &mut Sheet<'_>) -> Self {
        let success_on = [
            sheet.printed("rules.success_on", "The lowest face that succeeds").whole(4, 1..=7),
            sheet
                .printed("rules.hindered_success_on", "The lowest face that succeeds for a hindered player")
                .whole(5, 1..=7),
            sheet.printed("rules.banana_success_on", "The lowest face that succeeds with the banana").whole(3, 1..=7),
        ];
        let trouble_on =
            sheet.printed("rules.trouble_on", "The highest red or blue face that makes trouble").whole(3, 0..=6);
        let with_banana = sheet
            .printed("rules.banana_trouble_on", "The highest face that makes trouble with the banana")
            .whole(2, 0..=6);
        sheet.listed_as(Listing::HouseRule, |sheet| Self {
            success_on,
            trouble_on: [trouble_on, trouble_on, with_banana],
            explode_on: sheet
                .assumed(
                    "rules.explode_on",
                    "Each die from this face up adds a yellow die, which does not explode; 0 is off",
                )
                .whole(0, 0..=6),
            max_trouble: sheet
                .assumed(
                    "rules.max_trouble_per_roll",
                    "A roll's trouble is cut to this before the list is read; 0 is off",
                )
                .whole(0, 0..=1000),
            cancels: std::array::from_fn(|red| std::array::from_fn(|row| list.cell(red as u8 + 1, row as u8).cancels)),
        })
    }

    /// Rolls the red die, the blue dice and the yellow dice in that order, each followed by the die that it adds.
    pub fn roll(&self, pool: Pool, dice: &mut impl Dice) -> Roll {
        let (mut showing, mut red, mut troubled) = ([0; 7], 0, 0);
        for die in 0..=pool.blue + pool.yellow {
            let face = dice.roll(6);
            showing[face as usize] += 1;
            red = if die == 0 { face as u8 } else { red };
            troubled += u8::from(die <= pool.blue && self.troubles(face, pool.stance));
            if self.explodes(face) {
                showing[dice.roll(6) as usize] += 1;
            }
        }
        let trouble = self.cut(troubled);
        let count = |spoiled| {
            (1..=6).filter(|&face| self.counts(face, pool.stance, spoiled)).map(|face| showing[face as usize]).sum()
        };
        Roll { red, trouble, successes: count(0), kept: count(self.cancelled(red, trouble)) }
    }

    /// Every result of a pool with its probability, in order of trouble.
    pub fn odds(&self, pool: Pool) -> Vec<(Roll, f64)> {
        let mut odds = indexmap::IndexMap::<Roll, f64>::new();
        for (red, troubled_blue) in (1..=6).flat_map(|red| (0..=pool.blue).map(move |troubled| (red, troubled))) {
            let trouble = self.cut(troubled_blue + u8::from(self.troubles(red.into(), pool.stance)));
            let die = |shows: &dyn Fn(i32) -> bool| self.die(pool.stance, self.cancelled(red, trouble), shows);
            let orders = statrs::function::factorial::binomial(pool.blue.into(), troubled_blue.into());
            let spread = Spread::certain()
                .with(&die(&|face| face == i32::from(red)), 1)
                .with(&die(&|face| self.troubles(face, pool.stance)), troubled_blue)
                .with(&die(&|face| !self.troubles(face, pool.stance)), pool.blue - troubled_blue)
                .with(&die(&|_| true), pool.yellow);
            for (kept, lost, chance) in spread.outcomes() {
                *odds.entry(Roll { red, trouble, successes: (kept + lost) as u8, kept: kept as u8 }).or_default() +=
                    orders * chance;
            }
        }
        odds.sorted_by(|a, _, b, _| a.trouble.cmp(&b.trouble)).collect()
    }

    /// About how much trouble a pool makes.
    pub fn usual_trouble(&self, pool: Pool) -> f64 {
        f64::from(self.cut(pool.blue + 1))
            .min(f64::from(pool.blue + 1) * f64::from(self.trouble_on[pool.stance as usize]) / 6.0)
    }

    /// What one die and its explosion can add, counting only the faces that it `shows`.
    fn die(&self, stance: Stance, cancelled: Faces, shows: &dyn Fn(i32) -> bool) -> Vec<(usize, usize, f64)> {
        let worth = |face| {
            let kept = usize::from(self.counts(face, stance, cancelled));
            (kept, usize::from(self.counts(face, stance, 0)) - kept)
        };
        let mut chances = [[0.0; 3]; 3];
        for (face, extra) in
            (1..=6).filter(|&face| shows(face)).flat_map(|face| (1..=6).map(move |extra| (face, extra)))
        {
            let (own, added) = (worth(face), if self.explodes(face) { worth(extra) } else { (0, 0) });
            chances[own.0 + added.0][own.1 + added.1] += 1.0 / 36.0;
        }
        Spread { width: 3, chances: chances.concat() }.outcomes().collect()
    }

    fn troubles(&self, face: i32, stance: Stance) -> bool {
        face <= self.trouble_on[stance as usize]
    }

    fn counts(&self, face: i32, stance: Stance, cancelled: Faces) -> bool {
        face >= self.success_on[stance as usize] && cancelled >> face & 1 == 0
    }

    fn explodes(&self, face: i32) -> bool {
        self.explode_on > 0 && face >= self.explode_on
    }

    fn cut(&self, trouble: u8) -> u8 {
        if self.max_trouble > 0 { i32::from(trouble).min(self.max_trouble) as u8 } else { trouble }
    }

    fn cancelled(&self, red: u8, trouble: u8) -> Faces {
        self.cancels[usize::from(red - 1)][usize::from(trouble).min(ROWS)]
    }
}

/// Chances by successes kept (rows) and successes lost to the Trouble List (columns).
struct Spread {
    width: usize,
    chances: Vec<f64>,
}

impl Spread {
    fn certain() -> Self {
        Self { width: 1, chances: vec![1.0] }
    }

    /// After adding `count` of a die.
    fn with(self, die: &[(usize, usize, f64)], count: u8) -> Self {
        let (most_kept, most_lost) = die.iter().fold((0, 0), |most, side| (side.0.max(most.0), side.1.max(most.1)));
        (0..count).fold(self, |before, _| {
            let width = before.width + most_lost;
            let mut chances = vec![0.0; (before.chances.len() / before.width + most_kept) * width];
            for (kept, lost, chance) in before.outcomes() {
                for (more_kept, more_lost, side) in die {
                    chances[(kept + more_kept) * width + lost + more_lost] += chance * side;
                }
            }
            Self { width, chances }
        })
    }

    fn outcomes(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let possible = self.chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0);
        possible.map(|(index, chance)| (index / self.width, index % self.width, *chance))
    }
}

/// The tables for one set of dice rules. Each is built when it is first needed.
pub struct Pools {
    rules: DiceRules,
    /// By blue and yellow dice, and then by stance.
    tables: Box<[OnceLock<[AliasTable<Roll>; 3]>]>,
    likely_odds: OnceLock<Box<[OnceLock<Odds>]>>,
}

impl Pools {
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

    /// For a pool that has no table yet, or is too large for one.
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

    /// A pool's odds for planning, without the results that are too rare to matter.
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

/// Dice that can roll a whole pool.
pub trait PoolDice: Dice {
    fn roll_pool(&mut self, pools: &Pools, pool: Pool) -> Roll;
}

impl PoolDice for Stream {
    #[inline(always)]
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
