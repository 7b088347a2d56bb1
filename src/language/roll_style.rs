//! The modifiers of dice notation, and how they act on a die: custom faces, rerolls (`ro1`), explosions (`!`), a
//! minimum (`min2`) and keeping or dropping dice (`kh3`).
//!
//! They apply in that order. Any throw may be rerolled, including the extra throw of an explosion.

use std::fmt;
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RollStyle {
    /// Custom faces, as in `d{0, 0, 2}`. Empty for an ordinary die, which is numbered from 1.
    pub faces: Vec<i64>,
    pub reroll: Option<Reroll>,
    pub explosion: Option<Explosion>,
    /// Each die counts as at least this.
    pub minimum: Option<i64>,
    pub keep: Option<Keep>,
}

/// Which faces are rerolled: `ro1` rerolls a 1 once, and `rr<3` rerolls until the die shows 3 or more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reroll {
    pub faces: RangeInclusive<i64>,
    /// Whether the second throw stands, whatever it shows.
    pub is_once: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Explosion {
    /// `!`: a die that shows its top face is thrown again and added to, and stays one die.
    Compound,
    /// `x`: a die that shows one of these faces, or else its top face, adds a further die to the pool.
    ExtraDie(Option<RangeInclusive<i64>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keep {
    Highest,
    Lowest,
    AllButHighest,
    AllButLowest,
}

/// The result of one die, after its rerolls, explosions and minimum.
pub struct Thrown {
    pub value: i64,
    /// Whether the die exploded with `x`, so that the caller must throw one more die.
    pub adds_a_die: bool,
}

impl RollStyle {
    /// The face on each side of the die.
    pub fn all_faces(&self, sides: i64) -> impl Iterator<Item = i64> + Clone {
        (1..=sides).map(|side| self.face(side))
    }

    /// The face on one side of the die. Sides are numbered from 1.
    #[inline]
    fn face(&self, side: i64) -> i64 {
        self.faces.get(side as usize - 1).copied().unwrap_or(side)
    }

    /// The faces that explode, if any do.
    pub fn exploding_faces(&self, sides: i64) -> Option<RangeInclusive<i64>> {
        Some(match self.explosion.as_ref()? {
            Explosion::ExtraDie(Some(faces)) => faces.clone(),
            Explosion::ExtraDie(None) | Explosion::Compound => {
                let top = self.faces.iter().copied().max().unwrap_or(sides);
                top..=top
            }
        })
    }

    pub fn adds_dice(&self) -> bool {
        matches!(self.explosion, Some(Explosion::ExtraDie(_)))
    }

    /// Whether one die can take any number of throws.
    pub fn is_unbounded(&self) -> bool {
        self.explosion.is_some() || self.reroll.as_ref().is_some_and(|reroll| !reroll.is_once)
    }

    /// Whether every face calls for another throw.
    pub fn never_ends(&self, sides: i64) -> bool {
        let rerolled = self.reroll.as_ref().filter(|reroll| !reroll.is_once).map(|reroll| &reroll.faces);
        let exploding = self.exploding_faces(sides);
        self.all_faces(sides).all(|face| rerolled.into_iter().chain(&exploding).any(|faces| faces.contains(&face)))
    }

    /// Throws one die, with all its rerolls and compounding explosions. The callback `throw` returns a random side,
    /// from 1, and its argument is true for every throw but the first. The caller must first rule out
    /// [`Self::never_ends`].
    #[inline]
    pub fn throw<E>(&self, sides: i64, mut throw: impl FnMut(bool) -> Result<i64, E>) -> Result<Thrown, E> {
        let (exploding, mut total, mut is_a_repeat) = (self.exploding_faces(sides), 0i64, false);
        loop {
            let mut face = self.face(throw(is_a_repeat)?);
            while let Some(reroll) = self.reroll.as_ref().filter(|reroll| reroll.faces.contains(&face)) {
                face = self.face(throw(true)?);
                if reroll.is_once {
                    break;
                }
            }
            // The parser limits a face, so that no run of explosions can overflow.
            (total, is_a_repeat) = (total.saturating_add(face), true);
            let explodes = exploding.as_ref().is_some_and(|faces| faces.contains(&face));
            if !explodes || self.adds_dice() {
                return Ok(Thrown { value: total.max(self.minimum.unwrap_or(i64::MIN)), adds_a_die: explodes });
            }
        }
    }
}

/// Writes the reroll, the explosion and the minimum in dice notation, such as `ro1!min2`. The faces and the keep
/// modifier are left to the caller.
impl fmt::Display for RollStyle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let test = |faces: &RangeInclusive<i64>, equals: &str| match (*faces.start(), *faces.end()) {
            (i64::MIN, highest) => format!("<={highest}"),
            (lowest, i64::MAX) => format!(">={lowest}"),
            (only @ ..0, _) => format!("={only}"),
            (only, _) => format!("{equals}{only}"),
        };
        if let Some(Reroll { faces, is_once }) = &self.reroll {
            write!(f, "{}{}", if *is_once { "ro" } else { "rr" }, test(faces, ""))?;
        }
        match &self.explosion {
            None => {}
            Some(Explosion::Compound) => f.write_str("!")?,
            Some(Explosion::ExtraDie(faces)) => {
                write!(f, "x{}", faces.as_ref().map_or(String::new(), |it| test(it, "=")))?
            }
        }
        self.minimum.map_or(Ok(()), |minimum| write!(f, "min{minimum}"))
    }
}

impl Keep {
    pub fn letters(self) -> &'static str {
        match self {
            Self::Highest => "kh",
            Self::Lowest => "kl",
            Self::AllButHighest => "dh",
            Self::AllButLowest => "dl",
        }
    }

    /// The indices of the kept dice, among `count` dice that are sorted from the highest. `number` is the 3 in `kh3` or
    /// `dl3`.
    pub fn places(self, count: usize, number: i64) -> Range<usize> {
        let number = number.clamp(0, count as i64) as usize;
        match self {
            Self::Highest => 0..number,
            Self::Lowest => count - number..count,
            Self::AllButHighest => number..count,
            Self::AllButLowest => 0..count - number,
        }
    }
}
