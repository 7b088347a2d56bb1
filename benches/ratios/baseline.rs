//! Two hand-written Rust versions of the benchmark challenge, as speed baselines: [`plain`] rolls each die, and
//! [`tuned`] samples a whole roll by the alias method.
//!
//! The challenge is from Bananas: 4 players, pile 28, 2 blue dice, best gear, no banana. Both versions hard-code it,
//! and tally only wins and trouble, on one thread.

/// The xoshiro256++ random number generator.
pub struct Xoshiro(pub [u64; 4]);

impl Xoshiro {
    pub fn next(&mut self) -> u64 {
        let s = &mut self.0;
        let out = s[0].wrapping_add(s[3]).rotate_left(23).wrapping_add(s[0]);
        let t = s[1] << 17;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= t;
        s[3] = s[3].rotate_left(45);
        out
    }

    pub fn d6(&mut self) -> u32 {
        (((self.next() >> 32) * 6) >> 32) as u32 + 1
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Roll {
    red: u8,
    trouble: u8,
    successes: u8,
}

/// Counts a roll's successes. With two blue dice a roll makes at most three trouble, so rows 4 and 5 of the rules'
/// trouble table never apply.
fn read(red: u32, trouble: u32, [fours, fives, sixes]: [u32; 3], hindered: bool) -> Roll {
    let spoiled = |row| red == 5 && trouble >= row;
    let successes = fours * u32::from(!hindered && !spoiled(2)) + fives * u32::from(!spoiled(3)) + sixes;
    Roll { red: red as u8, trouble: trouble as u8, successes: successes as u8 }
}

fn roll_dice(mut die: impl FnMut() -> u32, yellow: usize, hindered: bool) -> Roll {
    let mut faces = [0; 7];
    let red = die();
    faces[red as usize] += 1;
    for _ in 0..2 {
        faces[die() as usize] += 1;
    }
    let trouble = faces[1] + faces[2] + faces[3];
    for _ in 0..yellow {
        faces[die() as usize] += 1;
    }
    read(red, trouble, [faces[4], faces[5], faces[6]], hindered)
}

/// A table for Walker's alias method, over the distinct results of one dice pool. Each of its 128 slots has a threshold
/// and two results.
struct Alias([(u32, [Roll; 2]); 128]);

impl Alias {
    fn new(yellow: usize, hindered: bool) -> Self {
        let ways = 6u32.pow(3 + yellow as u32);
        let mut outcomes: Vec<(Roll, f64)> = Vec::new();
        for mut code in 0..ways {
            let die = || {
                let face = code % 6 + 1;
                code /= 6;
                face
            };
            let mut roll = roll_dice(die, yellow, hindered);
            if roll.red == 1 || roll.trouble == 0 || roll.red == 5 || (roll.trouble == 1 && roll.red != 2) {
                roll.red = 1;
            }
            match outcomes.iter_mut().find(|(seen, _)| *seen == roll) {
                Some((_, weight)) => *weight += 128.0 / ways as f64,
                None => outcomes.push((roll, 128.0 / ways as f64)),
            }
        }
        assert!(outcomes.len() <= 128);
        outcomes.resize(128, (Roll::default(), 0.0));
        let mut slots = [(0, [Roll::default(); 2]); 128];
        let (mut small, mut large): (Vec<usize>, Vec<usize>) = (0..128).partition(|&i| outcomes[i].1 < 1.0);
        while let (Some(&s), Some(&l)) = (small.last(), large.last()) {
            small.pop();
            slots[s] = ((outcomes[s].1 * 4294967296.0) as u32, [outcomes[l].0, outcomes[s].0]);
            outcomes[l].1 -= 1.0 - outcomes[s].1;
            if outcomes[l].1 < 1.0 {
                small.push(large.pop().unwrap());
            }
        }
        for i in small.into_iter().chain(large) {
            slots[i] = (0, [outcomes[i].0; 2]);
        }
        Self(slots)
    }

    fn draw(&self, bits: u64) -> Roll {
        let (cut, pair) = &self.0[(bits >> 57) as usize];
        pair[usize::from((bits as u32) < *cut)]
    }
}

/// Plays one challenge, and returns whether it was won and the total trouble.
///
/// State is kept in bit sets by seat: `ready` and `held` have rank 1 items in bits 0-3, and rank 2 items in bits 4-7.
#[inline(always)]
fn challenge(mut roll: impl FnMut(usize, bool) -> Roll) -> (bool, u32) {
    let (mut ready, mut held) = (0xffu32, 0xffu32);
    let (mut pile, mut trouble, mut next_roll, mut lasting) = (28i32, 0u32, 0u32, 0u32);
    for round in 0usize.. {
        let (mut this_round, mut due) = (0u32, 0);
        for seat in 0..4 {
            let (me, big) = (1u32 << seat, 16u32 << seat);
            let (item, rank) = if ready & big != 0 { (big, 2) } else { (me, usize::from(ready & me != 0)) };
            ready &= !item;
            let r = roll(3usize.saturating_sub(round) + rank, (next_roll | this_round | lasting) & me != 0);
            next_roll &= !me;
            let cell = r.red * 4 + r.trouble;
            let is = |red: u8, row: u8| u32::from(cell == red * 4 + row);
            next_roll |= (is(3, 2) * me) | (is(6, 2) << ((seat + 1) & 3));
            lasting |= is(3, 3) * me;
            this_round |= is(6, 3) * 15;
            due += 3 * is(4, 2) as i32;
            pile += 3 * is(4, 3) as i32 - r.successes as i32;
            if r.red == 2 {
                let first = |set: u32| 1 << ((((set * 17) >> seat).trailing_zeros() + seat) & 3);
                if r.trouble == 1 && ready != 0 {
                    ready &= !if ready & 15 != 0 { first(ready & 15) } else { first(ready >> 4) << 4 };
                }
                let gone = match r.trouble {
                    1 => 0,
                    2 => [me & !ready, big & !ready, me, big].into_iter().find(|bit| bit & held != 0).unwrap_or(0),
                    _ if held & big != 0 => big,
                    _ => me,
                };
                held &= !gone;
                ready &= !gone;
            }
            trouble += r.trouble as u32;
            if trouble > 16 || pile <= 0 {
                return (trouble <= 16, trouble);
            }
        }
        trouble += 4;
        if trouble > 16 {
            return (false, trouble);
        }
        pile += due;
    }
    unreachable!()
}

/// Plays the trials die by die, as a competent engineer would first write it. Returns the win rate.
#[inline(never)]
pub fn plain(trials: u64) -> f64 {
    let mut rng = Xoshiro(SEED);
    win_rate(trials, || challenge(|yellow, hindered| roll_dice(|| rng.d6(), yellow, hindered)))
}

/// Plays the trials with one table look-up per roll: the practical limit for scalar code. Returns the win rate.
#[inline(never)]
pub fn tuned(trials: u64) -> f64 {
    static TABLES: std::sync::OnceLock<Vec<Alias>> = std::sync::OnceLock::new();
    let tables = TABLES.get_or_init(|| (0..12).map(|i| Alias::new(i / 2, i % 2 == 1)).collect());
    let mut rng = Xoshiro(SEED);
    win_rate(trials, || challenge(|yellow, hindered| tables[yellow * 2 + usize::from(hindered)].draw(rng.next())))
}

pub const SEED: [u64; 4] = [0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0x2545f4914f6cdd1d];

#[inline(always)]
fn win_rate(trials: u64, mut play: impl FnMut() -> (bool, u32)) -> f64 {
    let (mut wins, mut trouble) = (0u64, 0u64);
    for _ in 0..trials {
        let (won, total) = play();
        wins += u64::from(won);
        trouble += u64::from(total);
    }
    std::hint::black_box(trouble);
    wins as f64 / trials as f64
}
