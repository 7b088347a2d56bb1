//! Speed baselines for game files: Pig and Skirmish from the library, as a competent engineer would first write them in
//! Rust, with their defaults hard-coded. Each returns the rate of its game's first ending, which is a win.

use std::hint::black_box;

use super::baseline::{SEED, Xoshiro};

/// Plays `pig.game/duel`, with both players holding at 20. Returns the first player's win rate.
#[inline(never)]
pub fn pig(trials: u64) -> f64 {
    let (mut rng, mut wins, mut turns) = (Xoshiro(SEED), 0u64, 0u64);
    for _ in 0..trials {
        let (mut scores, mut seat) = ([0, 0], 0);
        loop {
            turns += 1;
            scores[seat] += pig_turn(scores[seat], &mut rng);
            if scores[seat] >= 100 {
                break;
            }
            seat = 1 - seat;
        }
        wins += u64::from(seat == 0);
    }
    black_box(turns);
    wins as f64 / trials as f64
}

fn pig_turn(banked: u32, rng: &mut Xoshiro) -> u32 {
    let mut pot = 0;
    while pot < 20 && banked + pot < 100 {
        match rng.d6() {
            1 => return 0,
            face => pot += face,
        }
    }
    pot
}

struct Monster {
    hp: i32,
    armour: i32,
    attack: i32,
    dice: u32,
    bonus: i32,
}

const GOBLIN: Monster = Monster { hp: 7, armour: 13, attack: 4, dice: 1, bonus: 1 };
const SKELETON: Monster = Monster { hp: 11, armour: 12, attack: 3, dice: 1, bonus: 2 };
const OGRE: Monster = Monster { hp: 26, armour: 11, attack: 5, dice: 2, bonus: 2 };
const HERO_HP: i32 = 14;

type Foes = [(&'static Monster, i32); 2];

struct Delve {
    rng: Xoshiro,
    party: [i32; 3],
    potions: u32,
    /// Rounds, fallen heroes, swings, hits, and the party's hit points in each room.
    totals: [i64; 7],
}

/// Plays `skirmish.game`. Returns the party's win rate.
#[inline(never)]
pub fn skirmish(trials: u64) -> f64 {
    let mut delve = Delve { rng: Xoshiro(SEED), party: [0; 3], potions: 0, totals: [0; 7] };
    let wins = (0..trials).filter(|_| delve.play().is_some()).count();
    black_box(delve.totals);
    wins as f64 / trials as f64
}

impl Delve {
    fn die(&mut self, sides: u64) -> i32 {
        (((self.rng.next() >> 32) * sides) >> 32) as i32 + 1
    }

    /// Plays one trial. Returns `None` if the party is wiped out.
    fn play(&mut self) -> Option<()> {
        (self.party, self.potions) = ([HERO_HP; 3], 2);
        for room in 0..3 {
            self.totals[4 + room] += i64::from(self.party.iter().map(|hp| *hp.max(&0)).sum::<i32>());
            let mut foes = [(); 2].map(|()| {
                let kind = [&GOBLIN, &GOBLIN, &GOBLIN, &SKELETON, &SKELETON, &OGRE][self.die(6) as usize - 1];
                (kind, kind.hp)
            });
            if self.die(4) == 1 {
                self.monsters_strike(&foes)?;
            }
            while foes.iter().any(|foe| foe.1 > 0) {
                self.totals[0] += 1;
                for hero in 0..3 {
                    if self.party[hero] > 0 && foes.iter().any(|foe| foe.1 > 0) {
                        self.act(hero, &mut foes);
                    }
                }
                self.monsters_strike(&foes)?;
            }
        }
        Some(())
    }

    fn act(&mut self, hero: usize, foes: &mut Foes) {
        if self.potions > 0 && self.party[hero] <= 4 {
            self.potions -= 1;
            self.party[hero] = HERO_HP.min(self.party[hero] + self.die(4) + self.die(4) + 2);
            return;
        }
        let (kind, hp) = foes.iter_mut().filter(|foe| foe.1 > 0).min_by_key(|foe| foe.1).unwrap();
        self.totals[2] += 1;
        let die = self.die(20);
        if die + 5 >= kind.armour {
            self.totals[3] += 1;
            *hp -= self.die(8) + 2 + if die == 20 { self.die(8) } else { 0 };
        }
    }

    fn monsters_strike(&mut self, foes: &Foes) -> Option<()> {
        for (kind, _) in foes.iter().filter(|foe| foe.1 > 0) {
            let (mut standing, mut count) = ([0; 3], 0);
            for hero in (0..3).filter(|&hero| self.party[hero] > 0) {
                standing[count] = hero;
                count += 1;
            }
            let victim = standing[self.die(count as u64) as usize - 1];
            if self.die(20) + kind.attack >= 14 {
                self.party[victim] -= (0..kind.dice).map(|_| self.die(6)).sum::<i32>() + kind.bonus;
                if self.party[victim] <= 0 {
                    self.totals[1] += 1;
                    (count > 1).then_some(())?;
                }
            }
        }
        Some(())
    }
}
