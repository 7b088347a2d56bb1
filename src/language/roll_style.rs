//! What dice notation says about a roll beside its numbers: faces, rerolls, explosions, a minimum and what is kept.
//!
//! The steps apply in that order. Every throw may be rerolled, also one that an explosion asks for.

use std::fmt;
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RollStyle {
    /// Empty if they count from 1.
    pub faces: Vec<i64>,
    pub reroll: Option<Reroll>,
    pub explosion: Option<Explosion>,
    /// Each die counts as at least this.
    pub minimum: Option<i64>,
    pub keep: Option<Keep>,
}

/// `ro1` or `rr<3`.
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

/// One die, once it has been thrown.
pub struct Thrown {
    pub value: i64,
    pub adds_a_die: bool,
}

impl RollStyle {
    /// The face on each side of the die.
    pub fn all_faces(&self, sides: i64) -> impl Iterator<Item = i64> + Clone {
        (1..=sides).map(|side| self.face(side))
    }

    /// `side` counts from 1.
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

    /// Whether there is no limit to the number of throws that it may take.
    pub fn is_unbounded(&self) -> bool {
        self.explosion.is_some() || self.reroll.as_ref().is_some_and(|reroll| !reroll.is_once)
    }

    /// Whether every face calls for another throw.
    pub fn never_ends(&self, sides: i64) -> bool {
        let rerolled = self.reroll.as_ref().filter(|reroll| !reroll.is_once).map(|reroll| &reroll.faces);
        let exploding = self.exploding_faces(sides);
        self.all_faces(sides).all(|face| rerolled.into_iter().chain(&exploding).any(|faces| faces.contains(&face)))
    }

    /// Throws one die to its end. `throw` gives a side, from 1, and is told whether it is a repeat. A die that never
    /// ends must be refused first.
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

/// All that follows the sides, but for what is kept.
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

    /// The places that count among so many dice, sorted from the highest.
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
